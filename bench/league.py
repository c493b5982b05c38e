"""The same Python agents in a league, in the release and in Kaggle, and a league's memory."""

import itertools
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from harness import RPS, Round, one_core, report, rps_with_memory, run

AGENTS = {
    "dice": "random.randrange(configuration.signs)",
    "mirror": "observation.get('lastOpponentAction', 0)",
    "counter": "(observation.get('lastOpponentAction', 0) + 1) % 3",
    "cycle": "observation.step % 3",
    "biased": "random.choice([0, 0, 1, 2])",
    "moody": "observation.step // 50 % 3 if observation.reward > 0 else random.randrange(3)",
}
FILES = [f"{name}.py" for name in AGENTS]


def kaggle_match(pair: tuple[str, str]) -> int:
    environment = import_module("kaggle_environments").make("rps")
    steps = environment.run(list(pair))
    assert [agent.status for agent in steps[-1]] == ["DONE", "DONE"]
    return len(steps) - 1


def kaggle_rate() -> float:
    """With a process on each core. Its import, which each inherits, is not timed."""
    import_module("kaggle_environments")
    start = time.perf_counter()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        rounds = sum(pool.map(kaggle_match, itertools.combinations(FILES, 2)))
    return rounds / (time.perf_counter() - start)


def league_rate(program: str) -> float:
    """Six matches for each pair is the default for six players. The release has no sandbox."""
    options = ["--repeat", "6", "--seed", "0", "--out", "league.log", "--yes"]
    played = run(program, "--json", "league", *FILES, *options)
    assert not played.json["forfeits"]
    return float(played.json["rounds_played"] / played.seconds)


def compare(title: str, rounds: int, release: str) -> None:
    rates: list[Round] = [
        {"Kaggle": kaggle_rate(), "0.1.0": league_rate(release), "league": league_rate(RPS)}
        for _ in range(rounds)
    ]
    report(title, rates, "Kaggle")
    report(title, rates, "0.1.0")


def league(rounds: int, peers: Path) -> None:
    for name, move in AGENTS.items():
        agent = f"import random\ndef agent(observation, configuration):\n    return {move}\n"
        Path(f"{name}.py").write_text(agent)
    # So that the agents run under the same Python as in Kaggle.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    release = str(peers / "release" / "bin" / "rps")
    compare("Rounds a second", rounds, release)
    with one_core():
        compare("The same on one core", rounds, release)

    bots = [f"bot{number}=random" for number in range(30)]
    whole = rps_with_memory("league", *bots, "--out", "class.log", "--yes")
    few, many = (
        rps_with_memory("league", *bots, "--rounds", "1", "--repeat", str(repeat))
        for repeat in (50, 500)
    )
    more = many.json["matches"] - few.json["matches"]
    figures = {"seconds": whole.seconds, "peak MB": whole.megabytes}
    figures["bytes kept for each further match"] = (many.megabytes - few.megabytes) * 1e6 / more
    report("Thirty built-in bots", [figures])
