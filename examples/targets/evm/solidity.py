"""Getting a contract's ABI and bytecode."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass
class Build:
    abi: list[dict[str, Any]]
    code: bytes


@cache
def build(path: Path, name: str | None, solc: str | None) -> Build:
    """Compiles a `.sol` file, or reads the `.json` that Foundry, Hardhat or Truffle made of one."""
    if path.suffix != ".json":
        return compile_source(path.resolve(), name or path.stem, solc)
    artifact = json.loads(path.read_bytes())
    code = artifact["bytecode"]
    digits = code if isinstance(code, str) else code["object"]
    return Build(artifact["abi"], bytes.fromhex(digits.removeprefix("0x")))


def compile_source(path: Path, name: str, solc: str | None) -> Build:
    """Uses the solc that `npm ci` put beside this file, or fetches the version asked for."""
    installed = Path(__file__).resolve().with_name("node_modules") / ".bin" / "solcjs"
    command = ["npx", "--yes", f"--package=solc@{solc}", "solcjs"] if solc else [str(installed)]
    if not solc and not installed.exists():
        sys.exit(f"solc is missing: run `npm ci` in {installed.parents[2]}")
    with tempfile.TemporaryDirectory() as out:
        command += ["--abi", "--bin", "--optimize", "--output-dir", out, path.name]
        packages = [str(p / "node_modules") for p in path.parents if (p / "node_modules").is_dir()]
        # Only the installed compiler is known to have these options.
        if packages and not solc:
            command += ["--base-path", ".", "--include-path", *packages]
        # Standard input and output belong to the protocol.
        done = subprocess.run(
            command, cwd=path.parent, input="", capture_output=True, text=True, check=False
        )
        built = {file.stem.rpartition("_sol_")[2]: file for file in Path(out).glob("*.bin")}
        if done.returncode or not built:
            sys.exit(
                f"{done.stdout}{done.stderr}{path} does not compile. For another compiler, give "
                '`deploy` its version, as in solc="0.5.17"; or give it your build\'s .json file.'
            )
        if name not in built:
            sys.exit(f"{path} has no contract {name}: give `deploy` name= one of {sorted(built)}")
        abi = json.loads(built[name].with_suffix(".abi").read_text())
        return Build(abi, bytes.fromhex(built[name].read_text()))
