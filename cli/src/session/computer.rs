//! Starting a game against the computer, which is the built-in opponent of `rps play` and the page.

use rps_client::reports::TxReport;
use rps_client::{Code, Error, ErrorKind, GameFilter, OutageTracker, Paging};
use rps_contract::{Action, Amount, GameId, Terms};
use rps_simulator::Key;

use crate::Result;
use crate::home::keys::computer_key;
use crate::session::sender::{Sender, game_of_receipt};
use crate::system::signals;

/// The limit on calls to a node's faucet for one game.
const MAX_FAUCET_CALLS: u64 = 20;

/// Starts a game between `owner` and its computer, which must have its stake. `send_offer` sends
/// the owner's offer.
pub(crate) fn start_game(
    sender: &Sender,
    owner: &Key,
    terms: Terms,
    send_offer: impl FnOnce(Action) -> Result<TxReport>,
) -> Result<GameId> {
    let computer = computer_key(owner);
    let offer = Action::CreateGame { terms, opponent: Some(computer.address()) };
    let game = game_of_receipt(&send_offer(offer)?)?;

    match sender.send(&computer, Action::JoinGame { game, terms }) {
        Ok(_) => Ok(game),
        // The owner's stake is in escrow, so the error must not read as if nothing had been sent.
        Err(error) if error.is_transient() => {
            Err(error.with_code(Code::NotJoined).reworded(|cause| {
                format!("game {game} is offered, and the computer could not join it: {cause}")
            }))
        }
        Err(error) => Err(error),
    }
}

/// Like [`start_game`], but once the offer may have landed, it outlasts any outage.
pub(crate) fn start_game_patiently(
    sender: &Sender,
    owner: &Key,
    terms: Terms,
    send_offer: impl FnOnce(Action) -> Result<TxReport>,
) -> Result<GameId> {
    let earlier_games = sender.ledger.status()?.games;
    let first_error = match start_game(sender, owner, terms, send_offer) {
        Err(error) if error.is_in_doubt() || error.typed_code() == Code::NotJoined => error,
        result => return result,
    };
    let mut outages = OutageTracker::default();
    while !signals::is_stop_requested() {
        let attempt = resume_start(sender, owner, earlier_games);
        if let Some(game) = outages.tolerate(attempt, |_| ())? {
            return game.ok_or(first_error);
        }
    }
    Err(first_error)
}

/// Finds an offer to the computer among the games after the first `earlier_games`, and has the
/// computer join it if that is still to do.
fn resume_start(sender: &Sender, owner: &Key, earlier_games: u64) -> Result<Option<GameId>> {
    let computer = computer_key(owner);
    let filter = GameFilter { player: Some(owner.address()), ..GameFilter::default() };
    let games = sender.ledger.games(&filter, Paging::default())?.games;
    let found = games
        .iter()
        .find(|game| game.game.0 > earlier_games && game.invited == Some(computer.address()));
    let Some(game) = found else { return Ok(None) };
    if game.joinable {
        sender.send(&computer, Action::JoinGame { game: game.game, terms: game.terms })?;
    }
    Ok(Some(game.game))
}

/// Has the faucet pay the computer of `owner` until it can afford the stake.
pub(crate) fn fund_stake(sender: &Sender, owner: &Key, terms: Terms) -> Result<()> {
    let ledger = &sender.ledger;
    let computer = computer_key(owner).address();
    // The faucet is not called for an offer that would be refused.
    ledger.dry_run(owner.address(), &Action::CreateGame { terms, opponent: Some(computer) })?;
    // A stake that overflows is more than anyone has.
    let stake = terms.stake().unwrap_or(Amount(u64::MAX));
    let balance = ledger.account(computer)?.balance;
    let shortfall = stake.0.saturating_sub(balance.0);

    // A node's faucet pays one grant at a time, while a local one pays any amount.
    let grant = ledger.status()?.grant();
    let per_call = if sender.is_remote() { grant } else { grant.max(Amount(shortfall)) };
    let calls = shortfall.div_ceil(per_call.0.max(1));
    if calls > MAX_FAUCET_CALLS {
        let max_stake = Amount(per_call.0.saturating_mul(MAX_FAUCET_CALLS));
        let message =
            format!("on this node the computer plays for at most {max_stake}: lower the bet");
        return Err(Error::new(Code::StakeTooHigh, message).with_kind(ErrorKind::Usage));
    }
    for _ in 0..calls {
        ledger.fund(computer, per_call)?;
    }
    Ok(())
}
