"""Runs a bot's Python file, as a Kaggle agent or as a line program.

A call of `main` is appended to this source. It runs once for every match, so it imports little.
"""

import os
import sys
from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType, TracebackType
    from typing import Any

ACT_TIMEOUT = 1
OVERAGE_TIME = 60


class Fields(dict):  # type: ignore[type-arg]
    """Agents read an observation both as a dictionary and by attribute."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__ = self


def get_score(left_move: int, right_move: int) -> int:
    """1 if the left move wins, and -1 if the right one does."""
    gap = (left_move - right_move) % 5
    return 0 if gap == 0 else 1 if gap % 2 else -1


class UnlistedFinder:
    """Finds modules in a folder that cannot be listed, which Python's own finder needs.

    A file that cannot be read is not found. Python's own modules try to import some that may not
    exist, and a rival may have given its file such a name.
    """

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def find_spec(self, name: str, _target: object = None) -> "ModuleSpec | None":
        from importlib.machinery import ModuleSpec
        from importlib.util import spec_from_file_location

        path = os.path.join(self.folder, name)
        for file in (os.path.join(path, "__init__.py"), f"{path}.py"):
            if can_read(file):
                return spec_from_file_location(name, file)
        if not can_list(path):
            return None
        namespace = ModuleSpec(name, None)
        namespace.submodule_search_locations = [path]
        return namespace


class KaggleStandIn:
    """Provides what agents import from Kaggle's package, if that is not installed."""

    PACKAGES = ("", ".envs", ".envs.rps", ".envs.rps.utils", ".envs.rps.agents")

    def __init__(self, source: str) -> None:
        self.source = source

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name not in [f"kaggle_environments{package}" for package in self.PACKAGES]:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, _spec: object) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        if module.__name__.endswith((".utils", ".agents")):
            vars(module)["get_score"] = get_score
        if module.__name__.endswith(".agents"):
            exec(self.source, vars(module))
        if module.__name__ == "kaggle_environments":
            vars(module).update(make=needs_kaggle, evaluate=needs_kaggle)


def needs_kaggle(*_arguments: object, **_keywords: object) -> None:
    raise ModuleNotFoundError("this function needs the package kaggle-environments")


class NumpySeeder:
    """Seeds `numpy.random` as it is imported, before the agent can draw from it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name != "numpy.random":
            return None
        from importlib.util import find_spec

        sys.meta_path.remove(self)
        spec = find_spec(name)
        if spec is None or spec.loader is None:
            return None
        exec_module = spec.loader.exec_module

        def exec_and_seed(module: "ModuleType") -> None:
            exec_module(module)
            module.seed(self.seed)

        vars(spec.loader)["exec_module"] = exec_and_seed
        return spec


def can_read(file: str) -> bool:
    try:
        open(file, "rb").close()
    except OSError:
        return False
    return True


def can_list(folder: str) -> bool:
    try:
        os.scandir(folder).close()
    except OSError:
        return False
    return True


def add_to_path(folder: str, is_first: bool) -> None:
    """Lets the bot import its neighbours, and nothing from the working folder."""
    others = [entry for entry in sys.path if entry]
    sys.path[:] = [folder, *others] if is_first else [*others, folder]
    if not can_list(folder):
        sys.path_importer_cache[folder] = UnlistedFinder(folder)


def run_file(path: str, names: "dict[str, Any]") -> None:
    with open(path, "rb") as file:
        source = file.read()
    names["__file__"] = path
    exec(compile(source, path, "exec"), names)


def run_line_program(path: str) -> None:
    module = type(sys)("__main__")  # `type(sys)` is `types.ModuleType`, without the import.
    # The bot takes this module's name, and this one must not be freed while it runs.
    sys.modules["rps_runner"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    run_file(path, vars(module))


def load_agent(path: str) -> "Callable[..., Any]":
    seed = os.environ.get("RPS_SEED")
    if seed:
        __import__("random").seed(int(seed))
        sys.meta_path.insert(0, NumpySeeder(int(seed)))
    names: dict[str, Any] = {}
    run_file(path, names)
    callables: list[Callable[..., Any]] = [value for value in names.values() if callable(value)]
    return callables[-1] if callables else sys.exit(f"{path} defines nothing to call")


def as_answer(action: "Any") -> bytes:
    if action is None:
        # Kaggle gives a missing action its default, which is rock.
        return b"0\n"
    if hasattr(action, "__index__"):
        return b"%d\n" % action.__index__()
    return " ".join(ascii(action).split()).encode() + b"\n"


def run_agent(path: str) -> None:
    """The first line that it reads holds the numbers of rounds and gestures. Each later one holds
    the agent's last move and the opponent's."""
    # The agent can neither read the questions, nor print something that passes for a move.
    questions = open(os.dup(0), "rb")
    answers = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    started = perf_counter()
    agent = load_agent(path)
    loading_time = perf_counter() - started
    argument_count = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2

    observation: dict[str, float] = {"remainingOverageTime": OVERAGE_TIME, "step": 0, "reward": 0}
    for step, line in enumerate(questions):
        first, second = map(int, line.split())
        if step == 0:
            configuration = Fields(
                episodeSteps=first + 1,
                actTimeout=ACT_TIMEOUT,
                runTimeout=1200,
                signs=second,
                tieRewardThreshold=20,
                agentTimeout=OVERAGE_TIME,
                __raw_path__=path,
            )
        else:
            observation["step"] = step
            observation["reward"] += get_score(first, second)
            observation["lastOpponentAction"] = second
        started = perf_counter()
        action = agent(*(Fields(**observation), configuration)[:argument_count])
        thinking_time = perf_counter() - started + (loading_time if step == 0 else 0)
        if thinking_time > ACT_TIMEOUT:
            observation["remainingOverageTime"] -= thinking_time - ACT_TIMEOUT
        os.write(answers, as_answer(action))


def print_without_own_frames(
    kind: "type[BaseException]", error: BaseException, frames: "TracebackType | None"
) -> None:
    """Prints a traceback that holds only the author's code."""
    if kind is KeyboardInterrupt:
        # Ctrl-C was meant for rps, and is no fault of the bot's.
        return
    import traceback

    report = traceback.TracebackException(kind, error, frames)
    hidden = (main.__code__.co_filename, "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(hidden)]
    sys.stderr.write("".join(report.format()))


def main(is_agent: bool, is_folder_first: bool) -> None:
    """The arguments are the source of `kaggle_agents.py`, the bot's file, and the bot's own."""
    sys.meta_path.append(KaggleStandIn(sys.argv[1]))
    sys.argv[:] = sys.argv[2:]
    sys.excepthook = print_without_own_frames
    path = os.path.abspath(sys.argv[0])
    add_to_path(os.path.dirname(os.path.realpath(path)), is_folder_first)
    if is_agent:
        run_agent(path)
    else:
        run_line_program(path)
