"""Running rps and timing it, for every section of the benchmark."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

RELEASE = Path(__file__).resolve().parent.parent / "target" / "release"
RPS, TOOLS = str(RELEASE / "rps"), str(RELEASE / "examples" / "bench-tools")

Round = dict[str, float]


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)

    @property
    def rate(self) -> float:
        return float(self.json["transactions"] / self.seconds)


def run(*command: str, status: int = 0) -> Run:
    """Times a whole process."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return Run(time.perf_counter() - start, 0, done.stdout)


def rps(*arguments: str, status: int = 0) -> Run:
    return run(RPS, "--json", *arguments, status=status)


def rps_with_memory(*arguments: str) -> Run:
    """A child's peak starts from its parent's, so GNU time, which is small, is the parent."""
    measured = run("/usr/bin/time", "-f", "%M", "-o", "peak", RPS, "--json", *arguments)
    measured.megabytes = int(Path("peak").read_text()) * 1024 / 1e6
    return measured


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def running(*command: str, stdout: int = subprocess.DEVNULL) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a process until the block ends."""
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*arguments: str) -> Iterator[Any]:
    """Runs a server, and gives its first line, with its `pid`."""
    with running(RPS, "--json", *arguments, stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield {**json.loads(server.stdout.readline()), "pid": server.pid}


def engine(folder: str) -> list[str]:
    """The command that runs a validator's engine, as the manual has it."""
    return ["sh", "-c", 'cd "$0" && rm -f rpc.sock && exec cometbft start --home .', folder]


def bot(*options: str) -> AbstractContextManager[subprocess.Popen[bytes]]:
    return running(RPS, "bot", "--max-stake", "1", *options)


def peak_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e6


def report(title: str, rounds: Sequence[Round], base: str | None = None) -> None:
    """Each ratio is taken within a round, where both sides met the same machine."""
    print(f"\n{title}" + (f", and as a ratio to {base}" if base else ""))
    for name in rounds[0]:
        values = [each[name] for each in rounds]
        ratio = f"{median(each[name] / each[base] for each in rounds):7.2f}x" if base else ""
        spread = f"({min(values):,.1f} to {max(values):,.1f})"
        print(f"  {name:42}{median(values):12,.1f}{ratio}  {spread}", flush=True)
