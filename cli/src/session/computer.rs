//! The practice partner in `rps play` and on the page.

use rps_client::reports::TxReport;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::{Action, Amount, GameId, Terms};
use rps_simulator::{Key, Strategy};

use crate::Result;
use crate::session::sender::{Sender, game_of};

/// The key of the computer that `owner` plays against. It is derived, so it needs no file and
/// does not count among a home's keys.
pub(crate) fn key(owner: &Key) -> Key {
    owner.derive("computer")
}

pub(crate) const USUAL_STRATEGY: Strategy = Strategy::Markov;
/// The most calls on a node's faucet for one game.
const MAX_FAUCET_CALLS: u64 = 20;

/// Starts a game between `owner` and its computer. `send` sends the owner's offer.
pub(crate) fn practise(
    sender: &Sender,
    owner: &Key,
    terms: Terms,
    send: impl FnOnce(Action) -> Result<TxReport>,
) -> Result<GameId> {
    let game = game_of(&send(offer(sender, owner, terms)?)?)?;
    let joined = sender.send(&key(owner), Action::JoinGame { game, terms });
    // The stake is down by now, so this must not read as if nothing had been sent.
    let unjoined = |why: Error| {
        why.with_code(Code::NotJoined).reworded(|why| {
            format!("game {game} is offered, and the computer could not join it: {why}")
        })
    };
    joined.map(|_| game).map_err(|why| if why.is_transient() { unjoined(why) } else { why })
}

/// The offer to the computer, once the faucet has given that enough to take it.
fn offer(sender: &Sender, owner: &Key, terms: Terms) -> Result<Action> {
    let (ledger, computer) = (&sender.ledger, key(owner).address());
    let offer = Action::CreateGame { terms, opponent: Some(computer) };
    ledger.dry_run(owner.address(), &offer)?;
    let (stake, held) =
        (terms.stake().unwrap_or(Amount(u64::MAX)), ledger.account(computer)?.balance);
    let (lacking, grant) = (stake.0.saturating_sub(held.0), ledger.status()?.grant());
    let each = if sender.is_remote { grant } else { grant.max(Amount(lacking)) };
    let calls = lacking.div_ceil(each.0.max(1));
    if calls > MAX_FAUCET_CALLS {
        let most = Amount(each.0.saturating_mul(MAX_FAUCET_CALLS));
        return Err(Error::new(
            Code::StakeTooHigh,
            format!("on this node the computer plays for at most {most}: lower the bet"),
        )
        .with_kind(ErrorKind::Usage));
    }
    (0..calls).try_for_each(|_| ledger.fund(computer, each).map(drop)).map(|()| offer)
}
