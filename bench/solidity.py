"""Searching Solidity contracts, beside the Python adapter of release 0.1.0."""

import shutil
import sys
from pathlib import Path

from harness import RELEASE, Round, report, rps, run

REPOSITORY = RELEASE.parent.parent
EXAMPLES = "examples/targets/evm"
RELEASE_COMMIT = "48087a1"


def solidity(rounds: int, _: Path) -> None:
    archive = str(Path("release.tar").resolve())
    run("git", "-C", str(REPOSITORY), "archive", "-o", archive, f"{RELEASE_COMMIT}:{EXAMPLES}")
    shutil.unpack_archive(archive, "release")
    run("npm", "ci", "--prefix", "release")
    shutil.copytree(REPOSITORY / EXAMPLES, "today")
    shutil.copy(REPOSITORY / "tests" / "contracts" / "Match.sol", "today")
    searches = {
        "one round, sound": ("today/Sound.sol", 0),
        "one round, faulty": ("today/Naive.sol", 1),
        "first to 2, sound": ("today/Match.sol", 0),
    }

    def seconds() -> Round:
        return {
            name: rps("fuzz", contract, status=status).seconds
            for name, (contract, status) in searches.items()
        }

    def rates() -> Round:
        # The Python adapter compiles at each start, so the time of one case is taken off.
        python = ["--", sys.executable, "release/sound.py"]
        start_seconds = rps("fuzz", "--cases", "1", *python).seconds
        before = rps("fuzz", "--seed", "1", *python)
        today = rps("fuzz", "--seed", "1", "today/Sound.sol")
        return {
            "Python adapter": before.json["cases"] / (before.seconds - start_seconds),
            "Solidity adapter": today.json["cases"] / today.seconds,
        }

    # This drafts and compiles, so that no timed run does.
    seconds()
    report(
        "Searching Sound.sol, cases a second", [rates() for _ in range(rounds)], "Python adapter"
    )
    report("Searching a Solidity contract, seconds", [seconds() for _ in range(rounds)])
