// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.4.24;

/// One contract for each game, in an old Solidity. The guest shows a move at once, and time is
/// counted in blocks. Its one fault is that a guest who rejects a draw's refund blocks the reveal.
contract Duel {
    enum Move { Rock, Paper, Scissors }

    uint256 private constant PERIOD = 40;
    address private host;
    address private guest;
    bytes32 private commitment;
    uint256 private stake;
    uint256 private lastBlock;
    Move private guestMove;
    bool private hasAnswered;

    constructor(bytes32 digest, address opponent) public payable {
        host = msg.sender;
        guest = opponent;
        commitment = digest;
        stake = msg.value;
    }

    function answer(Move move) external payable {
        require(msg.sender == guest && !hasAnswered && stake != 0, "not invited");
        require(msg.value == stake, "wrong stake");
        guestMove = move;
        hasAnswered = true;
        lastBlock = block.number + PERIOD;
    }

    function solve(Move move, string password) external {
        require(hasAnswered && stake != 0, "not now");
        require(sha256(abi.encodePacked(password, move)) == commitment, "wrong reveal");
        uint256 amount = release();
        if (move == guestMove) {
            host.transfer(amount);
            guest.transfer(amount);
        } else if (uint8(move) == (uint8(guestMove) + 1) % 3) {
            host.transfer(2 * amount);
        } else {
            guest.transfer(2 * amount);
        }
    }

    function hostTimeout() external {
        require(hasAnswered && block.number > lastBlock, "too early");
        guest.transfer(2 * release());
    }

    function retract() external {
        require(msg.sender == host && !hasAnswered, "too late");
        host.transfer(release());
    }

    function release() private returns (uint256 amount) {
        amount = stake;
        stake = 0;
    }
}
