"""A client of an rps node, in one file. It needs Python 3.10 and `pip install pynacl`.

`python3 rps.py http://127.0.0.1:7070` has two fresh keys play a best-of-three. Import it to play
your own way. The bytes are those of docs/formats.md, and the routes those of docs/http.md.
"""

import hashlib
import json
import secrets
import struct
import sys
import time
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any

from nacl.signing import SigningKey

MOVES = ["rock", "paper", "scissors", "spock", "lizard"]
COIN = 100_000_000
ATTEMPTS = 10
TRY_LATER = (408, 429, 502, 503, 504)

Json = dict[str, Any]


class Refusal(Exception):
    """The node's final answer, which sending again would not change."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class InDoubt(Exception):
    """The transaction may have landed. Look in the account's history before you sign it anew."""


def sha3(*parts: bytes) -> bytes:
    return hashlib.sha3_256(b"".join(parts)).digest()


def terms_for(bet: int, wins: int = 1, **others: int | None) -> Json:
    """First to so many wins. The offer ends, so that nobody can join after its maker has left."""
    times = {"commit_timeout_ms": 300_000, "reveal_timeout_ms": 300_000, "join_timeout_ms": 600_000}
    usual = {"bet": bet, "bond": 0, "wins": wins, "rounds": 1000, "gestures": 3, "fee_bps": 0}
    return {**usual, **times, **others}


def encode_terms(terms: Json) -> bytes:
    names = ("bet", "bond", "wins", "rounds", "gestures", "commit_timeout_ms", "reveal_timeout_ms")
    join = terms["join_timeout_ms"]
    start = struct.pack("<QQIIIQQ", *(int(terms[name]) for name in names))
    offer = b"\0" if join is None else struct.pack("<BQ", 1, join)
    return start + offer + struct.pack("<I", terms["fee_bps"])


class Player:
    """One key on one node. The key never leaves this process."""

    def __init__(self, node: str, secret: bytes | None = None) -> None:
        self.node, self.secret = node.rstrip("/"), secret or secrets.token_bytes(32)
        self.key = SigningKey(self.secret)
        self.account = sha3(bytes(self.key.verify_key), b"\0")
        self.address = f"0x{self.account.hex()}"

    def request(self, path: str, body: Json | None = None) -> Json:
        """Sends the same bytes again when a reply is lost: signing anew could pay twice."""
        data = None if body is None else json.dumps(body).encode()
        call = urllib.request.Request(self.node + path, data, {"Content-Type": "application/json"})
        for attempt in range(1, ATTEMPTS + 1):
            pause = 0.2 * attempt
            try:
                with urllib.request.urlopen(call, timeout=30) as reply:
                    return dict(json.load(reply))
            except urllib.error.HTTPError as error:
                if error.code not in TRY_LATER:
                    problem = json.load(error)["error"]
                    raise Refusal(problem["code"], problem["message"]) from None
                asked = error.headers.get("Retry-After", "")
                pause = min(int(asked), 60) if asked.isdigit() else pause
            except (OSError, HTTPException):
                pass
            time.sleep(pause)
        raise ConnectionError(f"the node did not answer {path} in {ATTEMPTS} tries")

    def send(self, action: bytes) -> Json:
        nonce = self.request(f"/v1/accounts/{self.address}")["nonce"]
        status = self.request("/v1/status")
        body = bytes.fromhex(status["chain_id"]) + bytes(self.key.verify_key)
        body += struct.pack("<QQ", nonce, status["time_ms"] + 60_000) + action
        signed = body + self.key.sign(b"\x09rps/tx/v1" + body).signature
        try:
            return self.request("/v1/transactions", {"transaction": signed.hex()})
        except (Refusal, ConnectionError, ValueError) as why:
            # A node could say either of a transaction that it has landed, to be paid again.
            if isinstance(why, Refusal) and why.code not in ("bad_nonce", "expired"):
                raise
            raise InDoubt(f"{sha3(b'rps/tx-hash/v1', signed).hex()} may have landed") from why

    def fund(self) -> Json:
        call = {"address": self.address, "request_id": secrets.token_hex(32)}
        return self.request("/v1/faucet", call)

    def summary(self, game: int) -> Json:
        return self.request(f"/v1/games/{game}/summary")

    def create(self, terms: Json) -> int:
        return int(self.send(b"\1" + encode_terms(terms) + b"\0")["events"][0]["game"])

    def join(self, game: int, terms: Json) -> Json:
        """`terms` are those that you agree to, such as the ones that you read in the summary."""
        return self.send(struct.pack("<BQ", 2, game) + encode_terms(terms))

    def commit(self, game: int, move: str) -> Json:
        summary, hint = self.summary(game), secrets.token_bytes(16)
        # A move that the game lacks could be sealed, and never revealed.
        number = MOVES[: summary["terms"]["gestures"]].index(move)
        digest = self.seals(summary, hint)[1][number]
        return self.send(struct.pack("<BQHB", 3, game, summary["round"], 0) + digest + hint)

    def reveal(self, game: int) -> Json:
        """Needs nothing kept from the commit: the hint is on the ledger."""
        summary = self.summary(game)
        if None in summary["commitments"]:
            raise Refusal("wrong_phase", "a move is shown only once both commitments are in")
        mine = summary["commitments"][summary["player1"] != self.address]
        salt, digests = self.seals(summary, bytes.fromhex(mine["hint"]))
        number = digests.index(bytes.fromhex(mine["digest"]))
        return self.send(struct.pack("<BQBI", 4, game, number, len(salt)) + salt)

    def claim(self, game: int) -> Json:
        return self.send(struct.pack("<BQ", 5, game))

    def cancel(self, game: int) -> Json:
        return self.send(struct.pack("<BQ", 6, game))

    def seals(self, summary: Json, hint: bytes) -> tuple[bytes, list[bytes]]:
        """The salt for this round and hint, and the digest that each move would have."""
        chain_id = bytes.fromhex(self.request("/v1/status")["chain_id"])
        context = chain_id + struct.pack("<QH", summary["game"], summary["round"])
        salt = sha3(b"rps/salt/v1", self.secret, context, hint)
        start = b"rps/commitment/v1" + context + self.account
        return salt, [sha3(start, bytes([number]), salt) for number in range(len(MOVES))]


def main(node: str) -> None:
    one, two, terms = Player(node), Player(node), terms_for(COIN, wins=2)
    one.fund()
    two.fund()
    game = one.create(terms)
    two.join(game, terms)
    for moves in ["rock rock", "paper rock", "paper scissors", "rock scissors"]:
        for player, move in zip((one, two), moves.split(), strict=True):
            player.commit(game, move)
        one.reveal(game)
        two.reveal(game)
        print(f"{moves}: {one.summary(game)['score']}")
    print(f"Game {game} goes to {one.summary(game)['winner']}.")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit("usage: python3 rps.py URL"))
