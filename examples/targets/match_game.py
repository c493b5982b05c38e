"""A target for `rps fuzz` with every optional part: matches, short stakes, and accounts that act
when they are paid. The contract is modelled in memory, and pays as one on the EVM does.

    rps fuzz -- python3 match_game.py               # one round, finds nothing
    rps fuzz -- python3 match_game.py --wins 2      # a first to 2, finds nothing
    rps fuzz -- python3 match_game.py --pays-first  # finds that a withdrawal can be re-entered
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable
from typing import Any

BET = 10**18
TIMEOUT_MS = 300_000
ACCOUNTS = ("alice", "bob", "carol")

Json = dict[str, Any]


class Revert(Exception):
    """A refusal. It comes before anything has changed."""


def require(holds: bool, reason: str) -> None:
    if not holds:
        raise Revert(reason)


def digest(player: str, move: int, salt: str) -> bytes:
    return hashlib.sha3_256(f"{player} {move} {salt}".encode()).digest()


class Game:
    """The contract. A payment that is rejected becomes a credit, which its owner can withdraw."""

    def __init__(
        self, wins: int | None, pays_first: bool, send: Callable[[str, int], bool]
    ) -> None:
        self.wins = wins
        self.pays_first = pays_first
        self.send = send
        self.now_ms = self.deadline_ms = 0
        self.phase = "none"
        self.scores: dict[str, int] = {}
        self.commitments: dict[str, bytes] = {}
        self.moves: dict[str, int] = {}
        self.credits = dict.fromkeys(ACCOUNTS, 0)

    def take_seat(self, sender: str, stake: int, phase: str, next_phase: str) -> None:
        require(self.phase == phase and sender not in self.scores, "no free seat")
        require(stake == BET, "wrong stake")
        self.scores[sender] = 0
        self.enter(next_phase)

    def commit(self, sender: str, commitment: bytes) -> None:
        self.check_turn(sender, "commit")
        require(sender not in self.commitments, "committed already")
        self.commitments[sender] = commitment
        if len(self.commitments) == 2:
            self.enter("reveal")

    def reveal(self, sender: str, move: int, salt: str) -> None:
        self.check_turn(sender, "reveal")
        require(sender not in self.moves and move < 3, "cannot be revealed")
        require(digest(sender, move, salt) == self.commitments[sender], "wrong reveal")
        self.moves[sender] = move
        if len(self.moves) == 2:
            self.end_round()

    def end_round(self) -> None:
        first, second = self.scores
        lead = (self.moves[first] - self.moves[second]) % 3
        winners = [[first, second], [first], [second]][lead]
        if lead != 0:
            self.scores[winners[0]] += 1
        if self.wins is None or self.wins in self.scores.values():
            self.settle(winners)
        else:
            self.commitments.clear()
            self.moves.clear()
            self.enter("commit")

    def claim(self) -> None:
        require(self.phase in ("commit", "reveal"), "wrong phase")
        require(self.now_ms > self.deadline_ms, "too early")
        acted = list(self.commitments) if self.phase == "commit" else list(self.moves)
        self.settle(acted or list(self.scores))

    def cancel(self, sender: str) -> None:
        require(self.phase == "waiting" and sender in self.scores, "cannot be cancelled")
        self.settle([sender])

    def withdraw(self, sender: str) -> None:
        amount = self.credits[sender]
        require(amount > 0, "nothing is owed")
        if not self.pays_first:
            self.credits[sender] = 0
        is_paid = self.send(sender, amount)
        self.credits[sender] = 0 if is_paid else amount
        require(is_paid, "the payment failed")

    def enter(self, phase: str) -> None:
        self.phase = phase
        self.deadline_ms = self.now_ms + TIMEOUT_MS

    def check_turn(self, sender: str, phase: str) -> None:
        require(sender in self.scores, "not a player")
        require(self.phase == phase, "wrong phase")
        require(self.now_ms <= self.deadline_ms, "too late")

    def settle(self, takers: list[str]) -> None:
        self.phase = "complete"
        share = BET * len(self.scores) // len(takers)
        for taker in takers:
            if not self.send(taker, share):
                self.credits[taker] += share


class Chain:
    """The three accounts, and a fresh contract."""

    def __init__(self, wins: int | None, pays_first: bool) -> None:
        self.game = Game(wins, pays_first, self.pay)
        self.coins = dict.fromkeys(ACCOUNTS, 10 * BET)
        self.on_payment = dict.fromkeys(ACCOUNTS, "accept")
        self.is_reentered = False

    def pay(self, account: str, amount: int) -> bool:
        """Returns whether the account takes the payment."""
        then = self.on_payment[account]
        if then == "refuse":
            return False
        self.coins[account] += amount
        if then != "accept" and not self.is_reentered:
            self.is_reentered = True
            self.answer({"type": then, "sender": account})
            self.is_reentered = False
        return True

    def answer(self, request: Json) -> Json:
        match request["type"]:
            case "wait":
                self.game.now_ms += request["ms"]
            case "on_payment":
                self.on_payment[request["account"]] = request["then"]
            case "balances":
                return {name: str(coins) for name, coins in self.coins.items()}
            case _:
                try:
                    self.act(request)
                except Revert as refusal:
                    return {"accepted": False, "reason": str(refusal)}
                return {"accepted": True}
        return {}

    def act(self, request: Json) -> None:
        sender = request["sender"]
        hand = request.get("hand", {})
        match request["type"]:
            case "create":
                self.game.take_seat(sender, BET, "none", "waiting")
                self.coins[sender] -= BET
            case "join":
                stake = int(request.get("stake", BET))
                self.game.take_seat(sender, stake, "waiting", "commit")
                self.coins[sender] -= stake
            case "commit":
                self.game.commit(sender, digest(hand["owner"], hand["move"], hand["salt"]))
            case "reveal":
                self.game.reveal(sender, hand["move"], hand["salt"])
            case "claim":
                self.game.claim()
            case "cancel":
                self.game.cancel(sender)
            case "collect":
                self.game.withdraw(sender)


def hello(wins: int | None) -> Json:
    terms = {"shape": "separate", "bet": str(BET), "fee": "0"}
    periods = {"time_to_act_ms": TIMEOUT_MS, "timeouts_ms": [TIMEOUT_MS]}
    length = {} if wins is None else {"wins": wins}
    return {**terms, **periods, **length, "supports": ["stake", "on_payment"]}


def main() -> None:
    parser = argparse.ArgumentParser(description="A match for ether, as a target for rps fuzz")
    parser.add_argument("--wins", type=int, help="play until someone has won so many rounds")
    parser.add_argument("--pays-first", action="store_true", help="clear a credit after paying it")
    options = parser.parse_args()
    chain = Chain(options.wins, options.pays_first)
    for line in sys.stdin:
        request = json.loads(line)
        reply: Json = {}
        if request["type"] == "hello":
            reply = hello(options.wins)
        elif request["type"] == "reset":
            chain = Chain(options.wins, options.pays_first)
        else:
            reply = chain.answer(request)
        sys.stdout.write(json.dumps(reply) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
