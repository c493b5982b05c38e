"""Runs rps, the floor and the peers in turn, and prints medians. See docs/performance.md."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import peers
from harness import (
    RELEASE,
    RPS,
    TOOLS,
    Round,
    Run,
    bot,
    one_core,
    report,
    rps,
    rps_with_memory,
    run,
    serving,
)
from hosting import crowds, idle, partition
from league import league
from soak import soak_devnet, soak_node
from solidity import solidity

TARGETS = RELEASE.parent.parent / "examples" / "targets"
GAMES = 30_000
SEASON = ["--players", "1000", "--strategies", "random,frequency,markov", "--seed", "1"]


def season(games: int, log: str) -> Run:
    return rps("simulate", "--games", str(games), *SEASON, "--out", log, "--yes")


def replay(rounds: int, _: Path) -> None:
    season(GAMES, "season.jsonl")
    run(TOOLS, "distinct-keys", str(6 * GAMES), "distinct.log")

    def measure() -> Round:
        return {
            "LiteSVM": peers.litesvm(20_000),
            "simulate": season(GAMES, "season.log").rate,
            "floor": run(TOOLS, "floor", str(6 * GAMES)).json["rate"],
            "replay, binary": rps("replay", "season.log").rate,
            "replay, JSON Lines": rps("replay", "season.jsonl").rate,
            "replay, all keys distinct": rps("replay", "distinct.log").rate,
        }

    report("Transactions a second", [measure() for _ in range(rounds)], "LiteSVM")
    with one_core():
        report("The same on one core", [measure() for _ in range(rounds)], "LiteSVM")


def questions(rounds: int, _: Path) -> None:
    season(GAMES, "season.log")
    player = rps("show", "7", "--log", "season.log").json["player1"]
    asked = ["status", "show 7", "block 99", "games --outcome forfeit", "leaderboard"]
    asked += [f"{words} {player}" for words in ("balance", "history", "games --player")]
    asked += [f"create 1 --dry-run --as {player}"]

    def measure() -> Round:
        times = {"replay": rps("replay", "season.log").seconds * 1e3}
        for words in asked:
            answer = rps(*words.split(), "--log", "season.log")
            times[words.replace(player, "ACCOUNT")] = answer.seconds * 1e3
        return times

    report("Milliseconds for one question to a log", [measure() for _ in range(rounds)], "replay")


def scale(rounds: int, _: Path) -> None:
    sizes = {f"{games:,} games": games for games in (GAMES, 10 * GAMES)}
    for games in sizes.values():
        season(games, f"{games}.log")
    runs = [
        {name: rps_with_memory("replay", f"{games}.log") for name, games in sizes.items()}
        for _ in range(rounds)
    ]
    rates = [{name: each.rate for name, each in pair.items()} for pair in runs]
    report("Replay, transactions a second", rates, next(iter(sizes)))
    report("Replay, peak MB", [{name: each.megabytes for name, each in r.items()} for r in runs])


def proofs(rounds: int, _: Path) -> None:
    def fuzzing(seed: int) -> Round:
        with one_core():
            alone = rps("fuzz", "--cases", "10000", "--seed", str(seed))
        both = rps("fuzz", "--cases", "10000", "--seed", str(seed))
        return {
            "one core": alone.json["steps"] / alone.seconds,
            "all cores": both.json["steps"] / both.seconds,
        }

    def searching() -> Round:
        return {
            name: rps(
                "fuzz", "--", sys.executable, str(TARGETS / program), *flags, status=status
            ).seconds
            for name, (program, flags, status) in {
                "plain Python, sound": ("move_game.py", ["--bound"], 0),
                "plain Python, faulty": ("move_game.py", [], 1),
                "every cheat, one round": ("match_game.py", [], 0),
                "every cheat, first to 2": ("match_game.py", ["--wins", "2"], 0),
            }.items()
        }

    report("Fuzzing, steps a second", [fuzzing(seed) for seed in range(rounds)], "one core")
    report("Checking", [{"seconds": rps("check").seconds} for _ in range(rounds)])
    report("Searching another contract, seconds", [searching() for _ in range(rounds)])


def commands(rounds: int, packages: Path) -> None:
    """Both homes import a season, and get the key of one of its players."""
    lines: dict[str, list[str]] = {}
    for home, games in (("small", 100), ("million", 166_667)):
        season(games, "import.log")
        rps("import", "import.log", "--home", home)
        Path("key").write_text(run(TOOLS, "secret", "player-0").json)
        rps("key", "import", "player", "key", "--home", home)
        for words in ("transfer player 1", "show 7", "history"):
            lines[f"{words.split()[0]}, {home}"] = [RPS, *words.split(), "--home", home]
    os.sync()
    with peers.anvil(packages) as url:
        lines["cast send"] = peers.cast_send(packages, url)
        times = [
            {name: run(*line).seconds * 1e3 for name, line in lines.items()}
            for _ in range(rounds * 20)
        ]

    def only(*names: str) -> list[Round]:
        return [{name: each[name] for name in names} for each in times]

    report("Milliseconds", only("cast send", "transfer, small"), "cast send")
    for verb in ("transfer", "show", "history"):
        report("Milliseconds", only(f"{verb}, small", f"{verb}, million"), f"{verb}, small")


def node(rounds: int, packages: Path) -> None:
    rates, waits = [], []
    for index in range(rounds):
        with serving("node", "--listen", "127.0.0.1:0", "--home", f"node{index}") as ready:
            ours = run(TOOLS, "batches", ready["url"], "100000", "500").json["rate"]
            waits.append(run(TOOLS, "players", ready["url"], "40").json)
        rates.append({"Anvil": peers.anvil_batched(packages, 10_000), "node": ours})
    report("Batched transfers a second", rates, "Anvil")
    report("100 players through one node", waits)


def validators(rounds: int, _: Path) -> None:
    rates, waits = [], []
    for index in range(rounds):
        with serving("devnet", f"net{index}") as ready:
            url = ready["validators"][0]["url"]
            rate = run(TOOLS, "batches", url, "40000", "1000").json["rate"]
            rates.append({"four validators": rate})
            waits.append(run(TOOLS, "players", url, "4").json)
    report("Batched transfers a second", rates)
    report("100 players through one of four validators", waits)


def host_of_offers(url: str, count: int, timeout_s: int) -> tuple[list[str], list[str]]:
    """The options of a host who has made so many offers, and those of a guest."""
    shared = ["--node", url, "--home", tempfile.mkdtemp(dir=".")]
    for name in ("host", "guest"):
        Path("key").write_text(run(TOOLS, "secret", name).json)
        rps("key", "import", name, "key", *shared)
        rps("fund", name, *shared)
    run(TOOLS, "offers", url, "host", str(count), str(timeout_s))
    return [*shared, "--as", "host"], [*shared, "--as", "guest"]


def many_offers(index: int) -> Round:
    with serving("devnet", f"offers{index}") as ready:
        host, guest = host_of_offers(ready["validators"][0]["url"], 50, 10)
        with bot(*host):
            played = rps("bot", "--max-stake", "1", "--at-once", "10", "--games", "50", *guest)
        games = rps("games", "--limit", "50", *guest).json["games"]
    missed = [game for game in games if game["outcome"] not in ("won", "draw")]
    return {"seconds": played.seconds, "forfeited or unfinished": len(missed)}


def backlog(rounds: int) -> list[Round]:
    """By the ledger's clock, from a join to the commitment of the bot whose offer it was."""

    def delay(game: int) -> float:
        joined_ms = rps("join", str(game), *guest).json["time_ms"]
        time.sleep(1)
        last = rps("show", str(game), *guest).json["story"][-1]
        assert last["type"] == "move_committed", last
        return float(last["time_ms"] - joined_ms)

    with serving("node", "--listen", "127.0.0.1:0", "--home", "backlog") as ready:
        host, guest = host_of_offers(ready["url"], 2_500, 300)
        with bot(*host):
            time.sleep(1)
            return [{"newest": delay(2_500 - n), "oldest": delay(1 + n)} for n in range(rounds)]


def bots(rounds: int, _: Path) -> None:
    report("Milliseconds to move in one of 2,500 live games", backlog(4 * rounds), "newest")
    games = [many_offers(index) for index in range(rounds)]
    report("50 games with 10 s timeouts, 10 at once", games)


Section = Callable[[int, Path], None]
USUAL: list[Section] = [replay, questions, scale, proofs, commands, node, validators, bots]
USUAL += [solidity, league, crowds, idle, partition]
SECTIONS = {section.__name__: section for section in [*USUAL, soak_node, soak_devnet]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = f"any of {', '.join(SECTIONS)}; by default all but the soaks"
    parser.add_argument("sections", nargs="*", help=names)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", type=Path, default=RELEASE.parent / "peers")
    options = parser.parse_args()
    chosen = [SECTIONS[name] for name in options.sections] or USUAL
    packages = options.peers.resolve()
    os.environ.update(RPS_NODE="", RPS_ACCOUNT="", NO_PROXY="127.0.0.1")
    # Beside the build and not in /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=RELEASE) as scratch:
        os.chdir(scratch)
        os.environ["RPS_HOME"] = "home"
        for section in chosen:
            section(options.rounds, packages)


if __name__ == "__main__":
    main()
