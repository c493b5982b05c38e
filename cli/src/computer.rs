//! The practice partner in `rps play` and on the page.

use rps_contract::{Action, Amount, GameId, Terms};
use rps_node::LocalLedger;
use rps_simulator::Key;

use crate::Result;
use crate::sender::Sender;

/// The key of the computer that `owner` plays against. It is derived, so it needs no file and
/// does not count among a home's keys.
pub(crate) fn key(owner: &Key) -> Key {
    owner.derive("computer")
}

/// Starts a game between `owner` and its computer, which the faucet pays for.
pub(crate) fn practise(sender: &Sender, owner: &Key, terms: Terms) -> Result<GameId> {
    let (ledger, computer) = (&sender.ledger, key(owner));
    let offer = Action::CreateGame { terms, opponent: Some(computer.address()) };
    ledger.dry_run(owner.address(), &offer)?;
    let stake = terms.stake().unwrap_or(Amount(u64::MAX));
    if ledger.account(computer.address())?.balance < stake {
        ledger.fund(computer.address(), stake.max(LocalLedger::GRANT))?;
    }
    let game = sender.take_seat(owner, offer)?;
    sender.send(&computer, Action::JoinGame { game, terms })?;
    Ok(game)
}
