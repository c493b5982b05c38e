//! Arranging one game when both players ask for a rematch at once, perhaps on different machines.

use std::thread;
use std::time::{Duration, Instant};

use rps_client::{Error, GameFilter, Ledger, Paging};
use rps_contract::{Action, Address, GameId, PhaseName, Terms};

use crate::page::shared::player::PagePlayer;

/// How long one of the two waits for the other's offer before making their own.
const WAIT_FOR_OFFER: Duration = Duration::from_millis(600);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Joins the opponent's offer of a rematch if there is one, and otherwise makes the offer.
pub(super) fn rematch(
    ledger: &dyn Ledger,
    player: &dyn PagePlayer,
    terms: Terms,
    opponent: Address,
) -> Result<Option<GameId>, Error> {
    let me = player.address();
    let find_their_offer = || find_offer(ledger, opponent, me, terms);
    let join = |game| Ok(player.send(Action::JoinGame { game, terms })?.game());

    // Both sides compare the same addresses, so exactly one of them waits.
    let wait = if me > opponent { WAIT_FOR_OFFER } else { Duration::ZERO };
    let start = Instant::now();
    loop {
        if let Some(theirs) = find_their_offer()? {
            return join(theirs);
        }
        if start.elapsed() >= wait {
            break;
        }
        thread::sleep(POLL_INTERVAL);
    }

    let offer = Action::CreateGame { terms, opponent: Some(opponent) };
    let Some(mine) = player.send(offer)?.game() else { return Ok(None) };
    // If two offers crossed all the same, the later one is withdrawn. If that cannot be done, this
    // one stands or has been joined, and is the game to show.
    if let Ok(Some(theirs)) = find_their_offer()
        && theirs < mine
        && player.send(Action::CancelGame { game: mine }).is_ok()
    {
        return join(theirs);
    }
    Ok(Some(mine))
}

fn find_offer(
    ledger: &dyn Ledger,
    from: Address,
    to: Address,
    terms: Terms,
) -> Result<Option<GameId>, Error> {
    let filter = GameFilter { phase: Some(PhaseName::Waiting), ..GameFilter::live_games_of(from) };
    let offers = ledger.games(&filter, Paging::default())?.games;
    let found = offers
        .iter()
        .find(|offer| offer.invited == Some(to) && offer.terms == terms && offer.is_open_to(to));
    Ok(found.map(|offer| offer.game))
}
