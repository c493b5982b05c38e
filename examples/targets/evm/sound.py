"""Sound.sol, which is played for an ERC-20 token, as a target. Copy this for one of your own."""

from pathlib import Path

from evm import Chain, Hand, Hello, keccak

BET, GAME = 10**18, 1

chain = Chain()
token = chain.use_token()
rps = chain.deploy(Path(__file__).with_name("Sound.sol"), token.address)
# Someone else's game, so that an overpayment has coins to take.
rps.send("dave", "create", 10 * BET, bytes(32))


def commitment(hand: Hand) -> bytes:
    return keccak(["address", "uint8", "bytes32"], [hand.owner, hand.move + 1, hand.salt])


chain.serve(
    Hello(shape="sealed", bet=BET, time_to_act_s=300),
    create=lambda sender, hand: rps.send(sender, "create", BET, commitment(hand)),
    join=lambda sender, hand: rps.send(sender, "join", GAME, commitment(hand)),
    reveal=lambda sender, hand: rps.send(sender, "reveal", GAME, hand.move + 1, hand.salt),
    claim=lambda sender: rps.send(sender, "claim", GAME),
    cancel=lambda sender: rps.send(sender, "cancel", GAME),
    collect=lambda sender: rps.send(sender, "withdraw"),
)
