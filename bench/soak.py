"""Half an hour of bots, payments and spectators, while the servers are killed and started again."""

import json
import random
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from harness import RPS, TOOLS, Round, bot, engine, peak_megabytes, report, rps, running, serving
from hosting import get, moves, room_of_two

SECONDS = 1_800
LONGEST_OUTAGE_SECONDS = 20
SPECTATORS = {"tabs": 50, "streams": 20}
THINKER = "import sys, random, time\nfor _ in sys.stdin: time.sleep(0.3); "
THINKER += "print(random.choice(['rock', 'paper', 'scissors']), flush=True)"


class Server:
    """A node, with its engine if it has one."""

    def __init__(self, url: str, folder: Path, *commands: list[str]) -> None:
        self.url, self.folder, self.commands = url, folder, commands
        self.peaks = [0.0 for _ in commands]
        self.start()

    def start(self) -> None:
        self.stack = ExitStack()
        self.processes = [self.stack.enter_context(running(*line)) for line in self.commands]

    def kill(self) -> None:
        self.peaks = [
            max(peak, peak_megabytes(process.pid))
            for peak, process in zip(self.peaks, self.processes, strict=True)
        ]
        for process in self.processes:
            process.kill()
        self.stack.close()

    def await_health(self) -> None:
        while True:
            with suppress(OSError):
                get(f"{self.url}/health")
                return
            time.sleep(0.2)


def pay(nodes: str, until: float, receipts: list[str]) -> None:
    """Sends a transfer a second, and keeps the hash of each that is acknowledged."""
    while time.monotonic() < until:
        command = [RPS, "--json", "transfer", "payer", "1", "--node", nodes, "--home", "payer"]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode == 0:
            receipts.append(json.loads(done.stdout)["tx"])
        time.sleep(1)


def play(servers: list[Server]) -> tuple[list[str], int]:
    """Gives the acknowledged payments, and the number of kills."""
    nodes, chance = ",".join(server.url for server in servers), random.Random(1)
    rps("key", "new", "payer", "--home", "payer")
    rps("fund", "--node", nodes, "--home", "payer")
    until, kills = time.monotonic() + SECONDS, 0
    receipts: list[str] = []
    with ExitStack() as stack:
        players = [options for rounds in (1, 5, 100) for options in room_of_two(nodes, rounds)]
        bots = [
            stack.enter_context(bot(*each, "--", sys.executable, "-c", THINKER)) for each in players
        ]
        for kind, count in SPECTATORS.items():
            crowd = [TOOLS, "crowd", servers[0].url, kind, str(count), str(SECONDS)]
            stack.enter_context(running(*crowd))
        payer = threading.Thread(target=pay, args=(nodes, until, receipts))
        payer.start()
        while time.monotonic() + 90 < until:
            time.sleep(chance.uniform(20, 60))
            victim, kills = chance.choice(servers), kills + 1
            victim.kill()
            time.sleep(chance.uniform(0, LONGEST_OUTAGE_SECONDS))
            victim.start()
            victim.await_health()
        payer.join()
        assert all(player.poll() is None for player in bots), "a bot has stopped"
    return receipts, kills


def soak(title: str, servers: list[Server]) -> None:
    try:
        for server in servers:
            server.await_health()
        receipts, kills = play(servers)
        figures: Round = {"kills": kills, **moves(servers[0].url, 0)}
        time.sleep(2)
        for server in servers:
            # This fails on any that is missing.
            assert all(get(f"{server.url}/v1/transactions/{tx}")["tx"] == tx for tx in receipts)
            figures["transactions"] = rps("replay", "--node", server.url).json["transactions"]
    finally:
        for server in servers:
            server.kill()
    figures["acknowledged payments, all found"] = len(receipts)
    for place, name in enumerate(("node", "engine")[: len(servers[0].commands)]):
        figures[f"{name}'s peak MB"] = max(server.peaks[place] for server in servers)
    files = filter(Path.is_file, servers[0].folder.rglob("*"))
    figures["MB on disk"] = sum(file.stat().st_size for file in files) / 1e6
    report(title, [figures])


def soak_node(_: int, __: Path) -> None:
    # Below the ports that the system hands out, so that it stays free while the node is down.
    with socket.create_server(("127.0.0.1", random.randrange(10_000, 20_000))) as free:
        listen = f"127.0.0.1:{free.getsockname()[1]}"
    node = [RPS, "node", "--listen", listen, "--home", "soaked"]
    soak("A node for half an hour", [Server(f"http://{listen}", Path("soaked"), node)])


def soak_devnet(_: int, __: Path) -> None:
    with serving("devnet", "soaked-net") as ready:
        validators = [(each["url"], each["dir"]) for each in ready["validators"]]
    servers = [
        Server(
            url,
            Path(folder),
            [RPS, "node", "--validator", folder, "--listen", url.removeprefix("http://")],
            engine(folder),
        )
        for url, folder in validators
    ]
    soak("Four validators for half an hour", servers)
