"""A node under a crowd, and validators at rest, rebuilt and cut off from each other."""

import json
import re
import shutil
import socket
import tempfile
import threading
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness import (
    RPS,
    TOOLS,
    Round,
    bot,
    engine,
    peak_megabytes,
    report,
    rps,
    run,
    running,
    serving,
)

CROWDS = {"readers": 200, "tabs": 2_000, "streams": 200, "junk": 50}
CROWD_SECONDS = 15
SPELL_SECONDS = 300


def get(url: str) -> Any:
    with urllib.request.urlopen(url, timeout=30) as reply:
        return json.load(reply)


def events(url: str, start: int) -> Iterator[Any]:
    while page := get(f"{url}/v1/events?from={start}"):
        if not page["events"]:
            return
        yield from page["events"]
        start = page["next"]


def room_of_two(nodes: str, rounds: int) -> list[list[str]]:
    """The options of two bots who meet in a room of their own, with the shortest timeouts."""
    shared = ["--node", nodes, "--home", tempfile.mkdtemp(dir=".")]
    for name in ("first", "second"):
        rps("key", "new", name, *shared)
        rps("fund", name, *shared)
    terms = ["--rounds", str(rounds), "--commit-timeout", "10s", "--reveal-timeout", "10s"]
    room = rps("room", "create", "bench", "1", *terms, "--as", "first", *shared).json["room"]
    return [[*shared, "--room", str(room), "--as", name] for name in ("first", "second")]


def moves(url: str, start: int) -> Round:
    """By the ledger's clock, from the start of each phase to each move in it."""
    began: dict[int, int] = {}
    waits: list[int] = []
    outcomes: Counter[str] = Counter()
    for event in events(url, start):
        if event["type"] in ("round_started", "reveal_started"):
            began[event["game"]] = event["time_ms"]
        elif event["type"] in ("move_committed", "move_revealed"):
            waits.append(event["time_ms"] - began[event["game"]])
        elif event["type"] == "game_ended":
            outcomes[event["outcome"]] += 1
    return {
        "moves": len(waits),
        "median move, ms": sorted(waits)[len(waits) // 2],
        "slowest move, ms": max(waits),
        "games played out": outcomes["won"] + outcomes["draw"],
        "games timed out": outcomes["forfeit"] + outcomes["abandoned"],
    }


def under_crowd(kind: str) -> Round:
    home = tempfile.mkdtemp(dir=".")
    with serving("node", "--listen", "127.0.0.1:0", "--home", home) as node:
        url = node["url"]
        run(TOOLS, "long-match", url)
        first, second = room_of_two(url, rounds=20)
        start = rps("status", "--node", url).json["height"]
        with bot(*first), bot(*second):
            crowd = run(TOOLS, "crowd", url, kind, str(CROWDS[kind]), str(CROWD_SECONDS)).json
            # A move that the crowd held up lands now, and is counted.
            time.sleep(1)
            peak = peak_megabytes(node["pid"])
        return {**moves(url, start), "node's peak MB": peak, **crowd}


def crowds(rounds: int, _: Path) -> None:
    for kind, count in CROWDS.items():
        report(f"Two bots, and {count} {kind}", [under_crowd(kind) for _ in range(rounds)])


def idle(_: int, __: Path) -> None:
    """Measures stops five minutes apart, and scales the growth to a day."""
    data = Path("idle/node0/data")

    def after(seconds: int, *command: str) -> Round:
        with serving("devnet", "idle") as ready:
            if command:
                for words in (("key", "new", "idler"), ("fund", "idler"), command):
                    rps(*words, "--node", ready["nodes"], "--home", "idler")
            time.sleep(seconds)
        # Opening the replica folds its write-ahead log in.
        sizes: Round = defaultdict(float)
        sizes["blocks"] = rps("status", "--home", str(data / "rps")).json["height"]
        for file in filter(Path.is_file, Path("idle/node0").rglob("*")):
            part = file.relative_to(data).parts[0] if file.is_relative_to(data) else "the rest"
            for name in (f"MB in {part}", "MB in all"):
                sizes[name] += file.stat().st_size / 1e6
        return sizes

    def daily(before: Round, later: Round) -> list[Round]:
        scale = 86_400 / SPELL_SECONDS
        return [{name: (later[name] - before[name]) * scale for name in sorted(later)}]

    first, rested = after(5), after(SPELL_SECONDS)
    report("One validator's growth in a day at rest", daily(first, rested))
    awake = after(SPELL_SECONDS, "create", "1", "--join-timeout", "1h")
    report("The same with a deadline ahead", daily(rested, awake))
    report("Rebuilding its replica", [rebuild(data, int(awake["blocks"])) for _ in range(5)])


def rebuild(data: Path, blocks: int) -> Round:
    """From the engine's start until the replica has every block again."""
    shutil.rmtree(data / "rps")
    with serving("node", "--listen", "127.0.0.1:0", "--validator", str(data.parent)) as node:
        start = time.perf_counter()
        with running(*engine(str(data.parent))):
            while get(f"{node['url']}/v1/status")["height"] < blocks:
                time.sleep(0.02)
            return {"blocks": blocks, "a second": blocks / (time.perf_counter() - start)}


class Link:
    """A relay to a port on loopback, which can be cut."""

    def __init__(self, target: int) -> None:
        self.target, self.is_cut = target, False
        self.sockets: list[socket.socket] = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while near := self.listener.accept()[0]:
            with suppress(OSError):
                if not self.is_cut:
                    far = socket.create_connection(("127.0.0.1", self.target))
                    self.sockets += [near, far]
                    for ends in ((near, far), (far, near)):
                        threading.Thread(target=self.pump, args=ends, daemon=True).start()
                    continue
            near.close()

    @staticmethod
    def pump(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while chunk := source.recv(65_536):
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self) -> None:
        self.is_cut = True
        while self.sockets:
            with suppress(OSError):
                self.sockets.pop().shutdown(socket.SHUT_RDWR)


def partition(_: int, __: Path) -> None:
    """Cuts every link for five minutes, and times the first block after they are back."""
    with serving("devnet", "split"):
        pass
    links: list[Link] = []

    def relay(peer: re.Match[str]) -> str:
        links.append(Link(int(peer[1])))
        return f"@127.0.0.1:{links[-1].listener.getsockname()[1]}"

    for config in Path("split").glob("node*/config/config.toml"):
        config.write_text(re.sub(r"@127\.0\.0\.1:(\d+)", relay, config.read_text()))
    with serving("devnet", "split") as ready:
        url = ready["validators"][0]["url"]
        for link in links:
            link.cut()
        time.sleep(SPELL_SECONDS - 5)
        with running(RPS, "fund", "0x" + "11" * 32, "--node", url) as payment:
            time.sleep(5)
            assert payment.poll() is None, "the links were not cut"
            for link in links:
                link.is_cut = False
            start = time.perf_counter()
            assert payment.wait() == 0
        report("After a partition heals", [{"seconds to a block": time.perf_counter() - start}])
