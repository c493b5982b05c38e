/// Runs another contract's code on its own storage.
contract TestProxy {
    address private immutable IMPLEMENTATION;

    constructor(address implementation) {
        IMPLEMENTATION = implementation;
    }

    receive() external payable {}

    fallback() external payable {
        (bool accepted, bytes memory output) = IMPLEMENTATION.delegatecall(msg.data);
        assembly {
            if accepted { return(add(output, 32), mload(output)) }
            revert(add(output, 32), mload(output))
        }
    }
}
