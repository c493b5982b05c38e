//! Reading from nodes that may be behind, or lying.

use std::thread;
use std::time::Duration;

use rps_client::reports::GameSummary;
use rps_client::{Clock, Error, Ledger, moves};
use rps_contract::{Address, GameId, PhaseName, Refusal};

use crate::Result;
use crate::session::Session;
use crate::terminal::output;

/// Each poll waits a second at most, and with a validator down a block can take five.
const MAX_POLLS: u32 = 10;
/// After this many polls, a validator that is behind has had time to notice.
const POLLS_TO_NOTICE_LAG: u32 = 2;
/// A validator that was several blocks behind gets the rest in a burst, within this time.
const BURST_DURATION: Duration = Duration::from_millis(500);

/// Reads something that another command has just made true. A validator may be a block behind the
/// one that took that command, so if it refuses, `read` is tried once more after it has caught up.
pub(crate) fn retry_after_catch_up<T>(
    ledger: &dyn Ledger,
    read: impl Fn() -> Result<T>,
) -> Result<T> {
    let first_result = read();
    if !first_result.as_ref().is_err_and(Error::is_refused) {
        return first_result;
    }
    let status = ledger.status()?;
    if status.clock != Clock::Consensus {
        return first_result;
    }
    await_catch_up(ledger, status.height)?;
    read()
}

/// Waits until a validator is past `height`, or has had time to report that it is behind and has
/// not.
fn await_catch_up(ledger: &dyn Ledger, height: u64) -> Result<()> {
    for poll in 1..=MAX_POLLS {
        let status = ledger.status_after(height)?;
        if status.height > height {
            thread::sleep(BURST_DURATION);
            break;
        }
        if poll >= POLLS_TO_NOTICE_LAG && status.trouble.is_none() {
            break;
        }
    }
    Ok(())
}

/// The state of a game, on which to decide whether `player` can safely reveal. With several nodes
/// in use, no single one is trusted for it.
pub(crate) fn confirmed_game_for_reveal(
    session: &Session,
    player: Address,
    id: GameId,
) -> Result<GameSummary> {
    let ledger = session.ledger()?.as_ref();
    if session.node_urls().len() < 2 {
        return ledger.game_summary(id);
    }
    let warn_of_wait = || {
        output::warn(
            "too few nodes show both commitments: waiting for more, for as long as that is safe",
        )
    };
    if let Some(game) = moves::confirmed(ledger, player, id, warn_of_wait)? {
        return Ok(game);
    }
    // The nodes agree that it is no live game of this player. What follows only picks the error.
    let game = ledger.game_summary(id)?;
    game.check_turn(player, PhaseName::Reveal)?;
    Err(Refusal::NoSuchGame { game: id }.into())
}
