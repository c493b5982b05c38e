"""A whole target for `rps fuzz`, in plain Python: the usual Move design, modelled in memory.

    rps fuzz -- python3 move_game.py            # finds what the design allows
    rps fuzz -- python3 move_game.py --bound    # with the fix, finds nothing

To test a real contract on any chain, keep `Adapter`, and have it call that chain instead of `Game`.
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable
from typing import Any

BET = 1_000
TIMEOUT_MS = 300_000
ACCOUNTS = ("alice", "bob", "carol")

Json = dict[str, Any]


class Abort(Exception):
    """A refusal. As in Move, it comes before anything has changed."""


def require(holds: bool, code: str) -> None:
    if not holds:
        raise Abort(code)


def digest(player: str, move: int, salt: bytes, bound: bool) -> bytes:
    """`sha3_256(move ‖ salt)` names no player, so anyone can open a copy of it. Binding does."""
    return hashlib.sha3_256((player.encode() if bound else b"") + bytes([move]) + salt).digest()


class Game:
    """The contract: six actions, with five minutes to commit and five to reveal."""

    def __init__(self, bound: bool) -> None:
        self.bound = bound
        self.coins = dict.fromkeys(ACCOUNTS, 10 * BET)
        self.now_ms = self.deadline_ms = 0
        self.phase = "none"
        self.players: list[str] = []
        self.commitments: dict[str, bytes] = {}
        self.moves: dict[str, int] = {}

    def create_game(self, sender: str) -> None:
        require(self.phase == "none", "E_GAME_EXISTS")
        self.seat(sender, "waiting")

    def join_game(self, sender: str) -> None:
        require(self.phase == "waiting", "E_WRONG_PHASE")
        require(sender not in self.players, "E_SELF_PLAY")
        self.seat(sender, "commit")

    def commit_move(self, sender: str, commitment: bytes) -> None:
        self.check_turn(sender, "commit")
        require(sender not in self.commitments, "E_ALREADY_COMMITTED")
        self.commitments[sender] = commitment
        if len(self.commitments) == 2:
            self.enter("reveal")

    def reveal_move(self, sender: str, move: int, salt: bytes) -> None:
        self.check_turn(sender, "reveal")
        require(sender not in self.moves, "E_ALREADY_REVEALED")
        require(move < 3, "E_INVALID_MOVE")
        require(digest(sender, move, salt, self.bound) == self.commitments[sender], "E_BAD_REVEAL")
        self.moves[sender] = move
        if len(self.moves) == 2:
            first, second = self.players
            lead = (self.moves[first] - self.moves[second]) % 3
            self.settle([[first, second], [first], [second]][lead])

    def claim_timeout(self) -> None:
        require(self.phase in ("commit", "reveal"), "E_WRONG_PHASE")
        require(self.now_ms > self.deadline_ms, "E_TOO_EARLY")
        acted = list(self.commitments) if self.phase == "commit" else list(self.moves)
        self.settle(acted or self.players)

    def cancel_game(self, sender: str) -> None:
        require(self.phase == "waiting", "E_WRONG_PHASE")
        require(sender in self.players, "E_NOT_CREATOR")
        self.settle(self.players)

    def seat(self, sender: str, phase: str) -> None:
        self.coins[sender] -= BET
        self.players.append(sender)
        self.enter(phase)

    def enter(self, phase: str) -> None:
        self.phase, self.deadline_ms = phase, self.now_ms + TIMEOUT_MS

    def check_turn(self, sender: str, phase: str) -> None:
        require(sender in self.players, "E_NOT_A_PLAYER")
        require(self.phase == phase, "E_WRONG_PHASE")
        require(self.now_ms <= self.deadline_ms, "E_TOO_LATE")

    def settle(self, takers: list[str]) -> None:
        for taker in takers:
            self.coins[taker] += BET * len(self.players) // len(takers)
        self.phase = "complete"


class Adapter:
    """Turns each request into calls of the contract."""

    def __init__(self, bound: bool) -> None:
        self.bound = bound
        self.game = Game(bound)

    def answer(self, request: Json) -> Json:
        match request["type"]:
            case "hello":
                terms = {"shape": "separate", "bet": str(BET), "fee": "0"}
                return terms | {"time_to_act_ms": TIMEOUT_MS, "timeouts_ms": [TIMEOUT_MS]}
            case "reset":
                self.game = Game(self.bound)
            case "wait":
                self.game.now_ms += request["ms"]
            case "balances":
                return {name: str(coins) for name, coins in self.game.coins.items()}
            case action:
                try:
                    self.act(action, request["sender"], request.get("hand", {}))
                except Abort as refusal:
                    return {"accepted": False, "reason": str(refusal)}
                return {"accepted": True}
        return {}

    def act(self, action: str, sender: str, hand: Json) -> None:
        game, salt = self.game, bytes.fromhex(hand.get("salt", ""))
        calls: dict[str, Callable[[], None]] = {
            "create": lambda: game.create_game(sender),
            "join": lambda: game.join_game(sender),
            # As the hand's owner would make it: a sender who is someone else is copying.
            "commit": lambda: game.commit_move(
                sender, digest(hand["owner"], hand["move"], salt, self.bound)
            ),
            "reveal": lambda: game.reveal_move(sender, hand["move"], salt),
            "claim": game.claim_timeout,
            "cancel": lambda: game.cancel_game(sender),
        }
        require(action in calls, "the contract has no such function")
        calls[action]()


def main() -> None:
    parser = argparse.ArgumentParser(description="The usual Move design, as a target for rps fuzz")
    parser.add_argument("--bound", action="store_true", help="hash the player into a commitment")
    adapter = Adapter(parser.parse_args().bound)
    for line in sys.stdin:
        sys.stdout.write(json.dumps(adapter.answer(json.loads(line))) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
