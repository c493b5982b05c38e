//! The parts that every exported test has, in the words of its compiler.

use crate::SolcVersion;
use crate::solidity::{lines_of, separated};

const SEND: &str = "\
function send(address sender, uint256 value, address target, bytes memory data) internal returns (bool accepted) {
    vm.prank(sender, sender);
    assembly {
        accepted := call(16777216, target, value, add(data, 32), mload(data), 0, 0)
    }
}";

const DEPLOY: &str = "\
function deploy(address sender, uint256 value, bytes memory code) internal returns (address deployed) {
    vm.prank(sender, sender);
    assembly {
        deployed := create(value, add(code, 32), mload(code))
    }
}";

const READ: &str = "\
function read(address target, bytes memory data) internal view returns (uint256 word) {
    assembly {
        if staticcall(gas(), target, add(data, 32), mload(data), 0, 32) { word := mload(0) }
    }
}";

const WAIT: &str = "\
function wait(uint256 period) internal {
    vm.warp(vm.getBlockTimestamp() + period);
    vm.roll(vm.getBlockNumber() + period);
}";

pub(super) const TRY_STORY: &str = "
// Forge cannot skip a test once a call in it has reverted, so the story is first tried here.
uint256 snapshot = vm.snapshotState();
Ending ending = playStory();
vm.revertToState(snapshot);
isOutdated = ending == Ending.FairStepIsRefused;";

pub(super) const SKIP_IF_OUTDATED: &str =
    r#"vm.skip(isOutdated, "these calls no longer fit the contract: use `rps fuzz --replay`");"#;

const GIVE_CODE: &str = "\
function giveCode(address account) internal {
    address model = address(new CheatingAccount());
    uint256 size;
    assembly {
        size := extcodesize(model)
    }
    bytes memory code = new bytes(size);
    assembly {
        extcodecopy(model, add(code, 32), 0, size)
    }
    vm.etch(account, code);
}";

const CHEAT: &str = "\
function cheat(address account) internal pure returns (CheatingAccount) {
    return CheatingAccount($PAYABLE_ACCOUNT);
}";

const CHEATING_ACCOUNT: &str = "\
// A player's account that rejects payments, or calls back from inside one.
contract CheatingAccount {
    bool rejectsPayments;
    bool isCallingBack;
    address[] targets;
    bytes[] calls;

    // This also ends any calling back.
    function setRejectsPayments(bool rejects) public {
        rejectsPayments = rejects;
        delete targets;
        delete calls;
    }

    function callWhenPaid(address target, bytes memory data) public {
        targets.push(target);
        calls.push(data);
    }

    $FALLBACK external payable {
        require(!rejectsPayments);
        if (gasleft() < 10000 || isCallingBack) return;
        isCallingBack = true;
        for (uint256 i = 0; i < calls.length; i++) {
            address target = targets[i];
            bytes memory data = calls[i];
            assembly {
                pop(call(gas(), target, 0, add(data, 32), mload(data), 0, 0))
            }
        }
        isCallingBack = false;
    }
}";

const VM: &str = "\
interface Vm {
    function chainId(uint256) external;
    function deal(address, uint256) external;
    function etch(address, bytes $CALLDATA) external;
    function getBlockNumber() external view returns (uint256);
    function getBlockTimestamp() external view returns (uint256);
    function getCode(string $CALLDATA) external view returns (bytes memory);
    function parseJsonBytes(string $CALLDATA, string $CALLDATA) external pure returns (bytes memory);
    function prank(address, address) external;
    function readFile(string $CALLDATA) external view returns (string memory);
    function revertToState(uint256) external returns (bool);
    function roll(uint256) external;
    function skip(bool, string $CALLDATA) external;
    function snapshotState() external returns (uint256);
    function warp(uint256) external;
}";

/// The functions that these lines call.
pub(super) fn functions(compiler: SolcVersion, callers: &[String]) -> Vec<String> {
    let all = [
        ("send(", SEND),
        ("deploy(", DEPLOY),
        ("read(", READ),
        ("wait(", WAIT),
        ("giveCode(", GIVE_CODE),
        ("cheat(", CHEAT),
    ];
    let needed = all.into_iter().filter(|(call, _)| callers.iter().any(|line| line.contains(call)));
    separated(needed.map(|(_, source)| for_compiler(source, compiler)))
}

pub(super) fn cheating_account(compiler: SolcVersion) -> Vec<String> {
    for_compiler(CHEATING_ACCOUNT, compiler)
}

pub(super) fn vm_interface(compiler: SolcVersion) -> Vec<String> {
    for_compiler(VM, compiler)
}

fn for_compiler(source: &str, compiler: SolcVersion) -> Vec<String> {
    let [calldata, fallback, payable_account] = match compiler.minor {
        ..=4 => ["", "function()", "account"],
        5 => [" calldata", "function()", "address(uint160(account))"],
        _ => [" calldata", "receive()", "payable(account)"],
    };
    // From 0.8.13 on, the IR pipeline needs this promise.
    let assembly =
        if compiler.is_at_least(8, 13) { r#"assembly ("memory-safe") {"# } else { "assembly {" };
    let source = source.replace(" $CALLDATA", calldata).replace("$FALLBACK", fallback);
    lines_of(&source.replace("$PAYABLE_ACCOUNT", payable_account).replace("assembly {", assembly))
}
