//! Reading from nodes that may be behind, or false.

use rps_client::reports::GameSummary;
use rps_client::{Clock, Error, Ledger, moves};
use rps_contract::{Address, GameId, PhaseName};

use crate::Result;
use crate::session::Session;
use crate::terminal::output;

/// Reads something that another command has just made true. A validator may be a block behind the
/// one that took that command, so there a refusal stands only once the next block has come, or the
/// validator has had time to notice that it is behind, and has not.
pub(crate) fn once_caught_up<T>(ledger: &dyn Ledger, read: impl Fn() -> Result<T>) -> Result<T> {
    let first = read();
    if !first.as_ref().is_err_and(Error::is_refused) {
        return first;
    }
    let status = ledger.status()?;
    if status.clock != Clock::Consensus {
        return first;
    }
    // Each call waits a second at most, and with a validator down a block can take five.
    for seconds in 1..=10 {
        let later = ledger.status_after(status.height)?;
        if later.height > status.height {
            // One that was further behind takes the rest of its blocks in a burst.
            std::thread::sleep(std::time::Duration::from_millis(500));
            break;
        }
        if seconds >= 2 && later.trouble.is_none() {
            break;
        }
    }
    read()
}

/// The game by which a reveal of `player` is judged. One of several nodes is not believed alone.
pub(crate) fn game_to_reveal_in(
    session: &Session,
    player: Address,
    id: GameId,
) -> Result<GameSummary> {
    let ledger = &**session.ledger()?;
    if session.nodes().len() < 2 {
        return ledger.game_summary(id);
    }
    let waiting = || {
        output::warn(
            "too few nodes show both commitments: waiting for more, for as long as that is safe",
        )
    };
    match moves::confirmed(ledger, player, id, waiting)? {
        Some(game) => Ok(game),
        // They agree that it is no live game of this player, and this only finds the words for that.
        None => ledger.game_summary(id).and_then(|game| {
            match game.check_turn(player, PhaseName::Reveal) {
                Ok(()) => Err(rps_contract::Refusal::NoSuchGame { game: id }.into()),
                Err(refusal) => Err(refusal.into()),
            }
        }),
    }
}
