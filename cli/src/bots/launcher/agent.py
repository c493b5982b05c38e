"""Plays a Kaggle agent's file for one match, a line for each move.

The first line that it reads holds the numbers of rounds and gestures. Each later one holds the
agent's last move and the opponent's. It runs once for every match, so it imports little.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Fields(dict):  # type: ignore[type-arg]
    """Agents read an observation both as a dictionary and by attribute."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__ = self


def get_score(left_move: int, right_move: int) -> int:
    """1 if the left move wins, and -1 if the right one does."""
    gap = (left_move - right_move) % 5
    return 0 if gap == 0 else 1 if gap % 2 else -1


def stub_kaggle_package() -> None:
    """Provides the one part of Kaggle's package that agents use, unless it is installed."""
    from importlib.util import find_spec

    if find_spec("kaggle_environments") is None:
        module = type(sys)("")  # `type(sys)` is `types.ModuleType`, without the import.
        for part in ("kaggle_environments", "envs", "rps", "utils"):
            name = f"{module.__name__}.{part}".lstrip(".")
            sys.modules[name] = vars(module)[part] = type(sys)(name)
            module = sys.modules[name]
        vars(module)["get_score"] = get_score


def load(path: str, seed: int | None) -> Callable[..., Any]:
    # Another player's random.py in the working folder must not shadow Python's.
    sys.path[:] = [*filter(None, sys.path), os.path.dirname(path)]
    sys.argv[:] = [path]
    with open(path, "rb") as file:
        source = file.read()
    if b"kaggle_environments" in source:
        stub_kaggle_package()

    __import__("random").seed(seed)
    names: dict[str, Any] = {}
    exec(compile(source, path, "exec"), names)
    if seed is not None and "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    callables: list[Callable[..., Any]] = [value for value in names.values() if callable(value)]
    return callables[-1] if callables else sys.exit(f"{path} defines nothing to call")


def play(path: str) -> None:
    # Whatever the agent prints goes to standard error, and cannot pass for a move.
    answers = os.dup(1)
    os.dup2(2, 1)
    seed = os.environ.get("RPS_SEED")
    agent = load(path, int(seed) if seed else None)
    arguments = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2

    observation = Fields(remainingOverageTime=60, step=0, reward=0)
    for step, line in enumerate(sys.stdin):
        first, second = map(int, line.split())
        if step == 0:
            configuration = Fields(
                episodeSteps=first + 1,
                actTimeout=1,
                runTimeout=1200,
                signs=second,
                tieRewardThreshold=20,
                agentTimeout=60,
                __raw_path__=path,
            )
        else:
            reward = observation["reward"] + get_score(first, second)
            observation.update(step=step, reward=reward, lastOpponentAction=second)
        action = agent(*(Fields(**observation), configuration)[:arguments])
        answer = str(action.__index__()) if hasattr(action, "__index__") else f"{action!a}"
        os.write(answers, f"{' '.join(answer.split())}\n".encode())


play(os.path.abspath(sys.argv[1]))
