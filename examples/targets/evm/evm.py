"""An EVM in this process, and the protocol of `rps fuzz`. An adapter need not change this file."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from eth_abi import abi as eth_abi
from eth_abi.packed import encode_packed
from eth_hash.auto import keccak as keccak256
from pyrevm import EVM, BlockEnv

from solidity import build

# The first three play. Dave deploys, and so takes any fee.
ADDRESSES = {
    name: "0x" + digit * 40
    for name, digit in (("alice", "a"), ("bob", "b"), ("carol", "c"), ("dave", "d"))
}
PLAYERS = list(ADDRESSES)[:3]
COINS = 10**24
START_S = 1_700_000_000

Json = dict[str, Any]


class Refused(Exception):
    """The action was refused. A call that reverts raises this, and so may an adapter."""


@dataclass(frozen=True)
class Hand:
    """`move` is rock 0, paper 1, scissors 2, or 3 for out of range. `owner` is an address."""

    owner: str
    move: int
    salt: bytes


@dataclass
class Hello:
    """`timeouts_s` lists any other waiting periods. A block is made every second."""

    shape: Literal["separate", "sealed", "open"]
    bet: int
    time_to_act_s: int
    timeouts_s: Sequence[int] = ()
    fee: int = 0

    def reply(self) -> Json:
        periods = sorted({1_000 * seconds for seconds in (self.time_to_act_s, *self.timeouts_s)})
        terms = {"shape": self.shape, "bet": str(self.bet), "fee": str(self.fee)}
        return {**terms, "time_to_act_ms": 1_000 * self.time_to_act_s, "timeouts_ms": periods}


def keccak(types: Sequence[str], values: Sequence[Any], packed: bool = False) -> bytes:
    """`keccak256(abi.encode(…))`, or with `packed`, `keccak256(abi.encodePacked(…))`."""
    return keccak256(encode(tuple(types), tuple(values), packed))


@cache
def encode(types: tuple[str, ...], values: tuple[Any, ...], packed: bool = False) -> bytes:
    """A search sends the same few values again and again, and encoding is slower than the EVM."""
    return (encode_packed if packed else eth_abi.encode)(types, values)


def types_of(parameters: list[Json]) -> tuple[str, ...]:
    def spelled(parameter: Json) -> str:
        members = ",".join(types_of(parameter.get("components", [])))
        return str(parameter["type"]).replace("tuple", f"({members})")

    return tuple(map(spelled, parameters))


@cache
def reason_of(failure: str, errors: tuple[tuple[bytes, str], ...]) -> str:
    """pyrevm gives a revert's data only inside its message."""
    found = re.search(r"output: 0x(\w*)", failure)
    data = bytes.fromhex(found[1]) if found else b""
    if data[:4] == keccak256(b"Error(string)")[:4]:
        return str(eth_abi.decode(["string"], data[4:], strict=False)[0])
    if data[:4] == keccak256(b"Panic(uint256)")[:4]:
        return f"panic {data[-1]:#x}"
    if "InvalidFEOpcode" in failure:
        return "an assert failed, or a value is out of range"
    return dict(errors).get(data[:4], "reverted" if found else failure)


class Contract:
    def __init__(self, evm: EVM, address: str, abi: list[Json]) -> None:
        def selector(entry: Json) -> bytes:
            return keccak256(f"{entry['name']}({','.join(types_of(entry['inputs']))})".encode())[:4]

        self.evm, self.address = evm, address
        self.errors = tuple((selector(e), e["name"]) for e in abi if e["type"] == "error")
        self.functions = {
            (e["name"], len(e["inputs"])): (selector(e), types_of(e["inputs"]), e["outputs"])
            for e in abi
            if e["type"] == "function"
        }

    def send(self, sender: str, function: str, *arguments: Any, value: int = 0) -> bytes:
        """Calls a function, as an account's name or address. Give arrays and structs as tuples."""
        if (function, len(arguments)) not in self.functions:
            known = ", ".join(f"{name} ({count})" for name, count in self.functions)
            sys.exit(f"no function {function} takes {len(arguments)} arguments; there are {known}")
        selector, types, _ = self.functions[function, len(arguments)]
        caller, data = ADDRESSES.get(sender, sender), selector + encode(types, arguments)
        try:
            return self.evm.message_call(caller, self.address, data, value)
        except RuntimeError as failure:
            raise Refused(reason_of(str(failure), self.errors)) from None

    def read(self, sender: str, function: str, *arguments: Any, value: int = 0) -> Any:
        """Calls a function as `send` does, and returns its result, or a tuple of several."""
        output = self.send(sender, function, *arguments, value=value)
        results = eth_abi.decode(types_of(self.functions[function, len(arguments)][2]), output)
        return results[0] if len(results) == 1 else results


WithHand = Callable[[str, Hand], object]
Plain = Callable[[str], object]


class Chain:
    def __init__(self) -> None:
        self.evm = EVM(spec_id="CANCUN")
        self.token: Contract | None = None
        self.set_time(START_S)
        for address in ADDRESSES.values():
            self.evm.set_balance(address, COINS)

    def set_time(self, now_s: int) -> None:
        self.now_s = now_s
        self.evm.set_block_env(BlockEnv(number=now_s, timestamp=now_s, prevrandao=bytes(32)))

    def deploy(
        self,
        path: str | Path,
        *arguments: Any,
        name: str | None = None,
        solc: str | None = None,
        sender: str = "dave",
        value: int = 0,
    ) -> Contract:
        """Deploys the contract `name`, by default the file's, with its constructor's arguments."""
        built = build(Path(path), name, solc)
        inputs = [i for e in built.abi if e["type"] == "constructor" for i in e["inputs"]]
        code = built.code + encode(types_of(inputs), arguments)
        address = self.evm.deploy(ADDRESSES.get(sender, sender), code, value)
        contract = Contract(self.evm, address, built.abi)
        if self.token:
            for account in ADDRESSES:
                self.token.send(account, "approve", contract.address, COINS)
        return contract

    def use_token(self) -> Contract:
        """Counts an ERC-20 token instead of ether. Contracts deployed after this may spend it."""
        token = self.deploy(Path(__file__).with_name("Token.sol"))
        for address in ADDRESSES.values():
            token.send(address, "mint", address, COINS)
        self.token = token
        return token

    def balance(self, account: str) -> int:
        if self.token:
            return int.from_bytes(self.token.send(account, "balanceOf", ADDRESSES[account]), "big")
        return self.evm.get_balance(ADDRESSES[account])

    def serve(
        self, hello: Hello, reset: Callable[[], object] = lambda: None, **actions: WithHand | Plain
    ) -> None:
        """Answers `rps fuzz`. Each case starts from the chain as it is now, and calls `reset`.

        `create`, `join`, `commit` and `reveal` get the sender's address and a hand; `claim`,
        `cancel` and `collect` get the address. An action that is left out is refused.
        """
        start, start_s = self.evm.snapshot(), self.now_s
        for line in sys.stdin:
            request, reply = json.loads(line), {}
            match request["type"]:
                case "hello":
                    reply = hello.reply()
                case "reset":
                    self.evm.revert(start)
                    start = self.evm.snapshot()
                    self.set_time(start_s)
                    reset()
                case "wait":
                    self.set_time(self.now_s + request["ms"] // 1_000)
                case "balances":
                    reply = {player: str(self.balance(player)) for player in PLAYERS}
                case action:
                    reply = act(actions.get(action), request)
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()


def act(action: Callable[..., object] | None, request: Json) -> Json:
    arguments: list[object] = [ADDRESSES[request["sender"]]]
    if hand := request.get("hand"):
        arguments.append(Hand(ADDRESSES[hand["owner"]], hand["move"], bytes.fromhex(hand["salt"])))
    try:
        if action is None:
            raise Refused("the contract has no such function")
        action(*arguments)
    except Refused as refusal:
        return {"accepted": False, "reason": str(refusal)}
    return {"accepted": True}
