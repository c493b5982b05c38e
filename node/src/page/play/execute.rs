//! Carrying out a form's action on the ledger, at most once.

use std::thread;
use std::time::Duration;

use rps_client::reports::TxReport;
use rps_client::{Error, GameFilter, Paging};
use rps_contract::{Action, Address, GameId, Move, PhaseName, Terms};

use crate::page::shared::action::FormAction;
use crate::page::shared::player::PagePlayer;
use crate::page::shared::site::Site;

/// How much of a player's history is searched for an earlier submission of a form.
const MAX_TRANSACTIONS_SEARCHED: u32 = 200;
const COMMIT_RETRY_DELAY: Duration = Duration::from_millis(250);

/// Carries out `action`, unless the player's history shows it after `rendered_at_block`, the height
/// at which its form was rendered. Returns the game to show next.
pub(super) fn execute_unless_repeated(
    site: &Site,
    player: &dyn PagePlayer,
    action: FormAction,
    rendered_at_block: Option<u64>,
) -> Result<Option<GameId>, Error> {
    match find_earlier_submission(site, player.address(), action, rendered_at_block)? {
        Some(transaction) => Ok(transaction.game()),
        None => execute(site, player, action),
    }
}

fn find_earlier_submission(
    site: &Site,
    me: Address,
    action: FormAction,
    rendered_at_block: Option<u64>,
) -> Result<Option<TxReport>, Error> {
    // The contract itself refuses a second move.
    if action.is_move() {
        return Ok(None);
    }
    let Some(rendered_at_block) = rendered_at_block else { return Ok(None) };
    let newest_first = site.ledger.history(me, Paging::first(MAX_TRANSACTIONS_SEARCHED))?.history;
    let found = newest_first
        .into_iter()
        .map(|entry| entry.transaction)
        .take_while(|transaction| transaction.height > rendered_at_block)
        .find(|transaction| did_action(site, me, transaction, action));
    Ok(found)
}

/// Whether `transaction` did what `action` asks for.
fn did_action(site: &Site, me: Address, transaction: &TxReport, action: FormAction) -> bool {
    let sent = &transaction.action;
    match action {
        // The faucet sends this transaction. The player sends all the others.
        FormAction::Fund => matches!(*sent, Action::Transfer { to, .. } if to == me),
        _ if transaction.sender != me => false,
        FormAction::Practise { terms: wanted, .. } => {
            matches!(*sent, Action::CreateGame { terms, opponent: Some(_) } if terms == wanted)
        }
        FormAction::Offer { terms, opponent } => *sent == Action::CreateGame { terms, opponent },
        FormAction::Rematch { terms, opponent } => is_rematch(site, sent, terms, opponent),
        FormAction::Join { game, terms } => *sent == Action::JoinGame { game, terms },
        FormAction::Enter { room, terms } => *sent == Action::EnterRoom { room, terms },
        FormAction::Cancel { game } => *sent == Action::CancelGame { game },
        FormAction::Commit { .. } => false,
    }
}

/// Whether `sent` joined a game of `opponent`, or offered them one, on these terms.
fn is_rematch(site: &Site, sent: &Action, terms: Terms, opponent: Address) -> bool {
    if let Action::JoinGame { game, terms: joined_terms } = *sent {
        return joined_terms == terms
            && site.ledger.game_summary(game).is_ok_and(|game| game.player1 == opponent);
    }
    *sent == Action::CreateGame { terms, opponent: Some(opponent) }
}

fn execute(
    site: &Site,
    player: &dyn PagePlayer,
    action: FormAction,
) -> Result<Option<GameId>, Error> {
    match action {
        FormAction::Practise { strategy, terms } => player.play_computer(strategy, terms).map(Some),
        FormAction::Offer { terms, opponent } => {
            send(player, Action::CreateGame { terms, opponent })
        }
        FormAction::Rematch { terms, opponent } => rematch(site, player, terms, opponent),
        FormAction::Join { game, terms } => send(player, Action::JoinGame { game, terms }),
        FormAction::Enter { room, terms } => send(player, Action::EnterRoom { room, terms }),
        FormAction::Cancel { game } => send(player, Action::CancelGame { game }),
        FormAction::Commit { game, round, gesture } => {
            commit_with_retries(site, player, game, round, gesture)?;
            Ok(Some(game))
        }
        FormAction::Fund => {
            let grant = site.ledger.status()?.grant();
            site.ledger.fund(player.address(), grant)?;
            Ok(None)
        }
    }
}

fn send(player: &dyn PagePlayer, action: Action) -> Result<Option<GameId>, Error> {
    Ok(player.send(action)?.game())
}

/// Joins the opponent's offer of a rematch if there is one, and otherwise makes the offer.
fn rematch(
    site: &Site,
    player: &dyn PagePlayer,
    terms: Terms,
    opponent: Address,
) -> Result<Option<GameId>, Error> {
    let me = player.address();
    let _rematch_guard = site.rematch_lock.lock();
    let filter =
        GameFilter { phase: Some(PhaseName::Waiting), ..GameFilter::live_games_of(opponent) };
    let offers = site.ledger.games(&filter, Paging::default())?.games;
    let matching_offer = offers
        .iter()
        .find(|offer| offer.invited == Some(me) && offer.terms == terms && offer.is_open_to(me));
    let action = match matching_offer {
        Some(offer) => Action::JoinGame { game: offer.game, terms },
        None => Action::CreateGame { terms, opponent: Some(opponent) },
    };
    send(player, action)
}

/// Sends a move again for as long as the ledger is unavailable. That is safe because a move names
/// its round, and can land in no other.
fn commit_with_retries(
    site: &Site,
    player: &dyn PagePlayer,
    game: GameId,
    round: u16,
    gesture: Move,
) -> Result<(), Error> {
    let mut may_have_landed = false;
    loop {
        let Err(error) = player.commit(game, round, gesture) else { return Ok(()) };
        if error.is_unavailable() {
            may_have_landed = true;
            thread::sleep(COMMIT_RETRY_DELAY);
            continue;
        }
        // A retry is refused if an earlier attempt landed and only its reply was lost.
        if error.is_refused() && may_have_landed && has_moved(site, player.address(), game, round) {
            return Ok(());
        }
        return Err(error);
    }
}

fn has_moved(site: &Site, me: Address, game: GameId, round: u16) -> bool {
    let Ok(game) = site.ledger.game_summary(game) else { return false };
    game.round > round || game.seat_of(me).is_some_and(|seat| seat.pick(game.committed))
}
