"""Naive.sol, which is played for ether, as a target. Copy this for a contract of your own."""

from pathlib import Path

from evm import Chain, Hand, Hello, keccak

BET, GAME = 10**18, 1

chain = Chain()
rps = chain.deploy(Path(__file__).with_name("Naive.sol"))
# Someone else's game, so that an overpayment has coins to take.
rps.send("dave", "create", bytes(32), value=10 * BET)


def commitment(hand: Hand) -> bytes:
    return keccak(["uint8", "bytes32"], [hand.move + 1, hand.salt])


chain.serve(
    Hello(shape="sealed", bet=BET, time_to_act_s=300),
    create=lambda sender, hand: rps.send(sender, "create", commitment(hand), value=BET),
    join=lambda sender, hand: rps.send(sender, "join", GAME, commitment(hand), value=BET),
    reveal=lambda sender, hand: rps.send(sender, "reveal", GAME, hand.move + 1, hand.salt),
    claim=lambda sender: rps.send(sender, "claim", GAME),
    cancel=lambda sender: rps.send(sender, "cancel", GAME),
)
