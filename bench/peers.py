"""The peers, each running signed transfers with its signature checks on."""

import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from eth_account import Account
from solders.keypair import Keypair
from solders.litesvm import LiteSVM
from solders.message import Message
from solders.system_program import TransferParams, transfer
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import TransactionMetadata

SENDERS = 100
BATCH = 500
ETH_KEYS = [(index + 1).to_bytes(32) for index in range(SENDERS)]


def litesvm(count: int) -> float:
    """Transfers a second, signed beforehand. LiteSVM uses one thread."""
    machine, keys = LiteSVM().with_sigverify(True), [Keypair() for _ in range(SENDERS)]
    for key in keys:
        machine.airdrop(key.pubkey(), 10**10)

    def signed(index: int) -> VersionedTransaction:
        payer, payee = keys[index % SENDERS], keys[(index + 1) % SENDERS].pubkey()
        pay = TransferParams(from_pubkey=payer.pubkey(), to_pubkey=payee, lamports=index + 1)
        blockhash = machine.latest_blockhash()
        message = Message.new_with_blockhash([transfer(pay)], payer.pubkey(), blockhash)
        return VersionedTransaction(message, [payer])

    transactions = [signed(index) for index in range(count)]
    start = time.perf_counter()
    results = [machine.send_transaction(transaction) for transaction in transactions]
    elapsed = time.perf_counter() - start
    assert all(isinstance(result, TransactionMetadata) for result in results)
    return count / elapsed


def foundry(packages: Path, tool: str) -> Path:
    """The tool's own binary, since its npm wrapper would add Node's start-up to each call."""
    return next(packages.glob(f"node_modules/@foundry-rs/{tool}-*/bin/{tool}"))


def rpc(url: str, calls: list[tuple[str, list[Any]]]) -> list[Any]:
    batch = [
        {"jsonrpc": "2.0", "id": index, "method": method, "params": params}
        for index, (method, params) in enumerate(calls)
    ]
    headers = {"content-type": "application/json"}
    request = urllib.request.Request(url, json.dumps(batch).encode(), headers)
    with urllib.request.urlopen(request, timeout=120) as reply:
        return [answer["result"] for answer in json.load(reply)]


@contextmanager
def anvil(packages: Path, *options: str) -> Iterator[str]:
    """A running Anvil on loopback, with every sender funded."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(foundry(packages, "anvil")), "--silent", "--port", str(port), *options]
    with subprocess.Popen(command) as process:
        try:
            for _ in range(200):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            url = f"http://127.0.0.1:{port}"
            owners = [Account.from_key(key).address for key in ETH_KEYS]
            rpc(url, [("anvil_setBalance", [owner, hex(10**24)]) for owner in owners])
            yield url
        finally:
            process.kill()


@cache
def eth_transfers(count: int) -> list[str]:
    payee = Account.from_key(ETH_KEYS[0]).address
    common = {"to": payee, "value": 1, "gas": 21_000, "gasPrice": 10**11, "chainId": 31337}
    drafts = [({**common, "nonce": n // SENDERS}, ETH_KEYS[n % SENDERS]) for n in range(count)]
    return [Account.sign_transaction(*draft).raw_transaction.to_0x_hex() for draft in drafts]


def anvil_batched(packages: Path, count: int) -> float:
    """Transfers a second. Blocks are mined by hand, as automatic mining stalls on batches."""
    signed = eth_transfers(count)
    with anvil(packages, "--no-mining") as url:
        start = time.perf_counter()
        for first in range(0, count, BATCH):
            rpc(url, [("eth_sendRawTransaction", [raw]) for raw in signed[first : first + BATCH]])
            rpc(url, [("evm_mine", [])])
        elapsed = time.perf_counter() - start
        last = Account.from_key(ETH_KEYS[-1]).address
        assert int(rpc(url, [("eth_getTransactionCount", [last, "latest"])])[0], 16) == (
            count // SENDERS
        )
    return count / elapsed


def cast_send(packages: Path, url: str) -> list[str]:
    """The command that signs and sends one transfer, and waits for its receipt."""
    payee, key = Account.from_key(ETH_KEYS[1]).address, ETH_KEYS[0].hex()
    cast = str(foundry(packages, "cast"))
    return [cast, "send", payee, "--value", "1", "--private-key", key, "--rpc-url", url]
