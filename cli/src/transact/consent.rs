//! Joining a game or entering a room, only on terms that the user has seen and agreed to.

use rps_client::{Code, Error, describe};
use rps_contract::{Action, Address, Amount, GameId, Refusal, RoomId, Terms};

use crate::Result;
use crate::session::Session;
use crate::session::checked_reads::retry_after_catch_up;
use crate::terminal::{output, prompt};

/// The action that joins a game, once the user has agreed to its terms.
pub(crate) fn agree_to_join(
    session: &Session,
    actor: Address,
    id: GameId,
    max_stake: Option<Amount>,
) -> Result<Action> {
    let ledger = session.ledger()?.as_ref();
    let game = retry_after_catch_up(ledger, || ledger.game_summary(id))?;
    let join = Action::JoinGame { game: id, terms: game.terms };
    // If the offer cannot be taken, a dry run gives the reason before any question is asked.
    if !game.joinable && session.sends_transactions() {
        ledger.dry_run(actor, &join).map_err(|error| session.add_advice(error, actor, Some(id)))?;
    }
    agree_to_terms(session, &format!("game {id}"), &game.terms, max_stake)?;
    Ok(join)
}

/// The action that enters a room, once the user has agreed to its terms.
pub(crate) fn agree_to_enter(
    session: &Session,
    id: RoomId,
    max_stake: Option<Amount>,
) -> Result<Action> {
    let ledger = session.ledger()?.as_ref();
    let room = retry_after_catch_up(ledger, || ledger.room(id))?;
    if room.closed {
        return Err(Refusal::RoomClosed { room: id }.into());
    }
    // With no game waiting, entering makes an offer.
    if room.waiting_game.is_none() && room.terms.join_timeout_ms.is_none() {
        output::warn("this room has no join-timeout, so your offer stands until it is cancelled");
    }
    agree_to_terms(session, &format!("room {id}"), &room.terms, max_stake)?;
    Ok(Action::EnterRoom { room: id, terms: room.terms })
}

/// Shows the terms of `subject`, such as "game 7", and on a terminal asks whether to take them.
fn agree_to_terms(
    session: &Session,
    subject: &str,
    terms: &Terms,
    max_stake: Option<Amount>,
) -> Result<()> {
    // A stake that overflows counts as the largest amount.
    let stake = terms.stake().unwrap_or(Amount(u64::MAX));
    if let Some(max_stake) = max_stake
        && stake > max_stake
    {
        let message = format!(
            "the bet and bond of {subject} come to {stake}, which is more than --max-stake, \
             {max_stake}"
        );
        return Err(Error::new(Code::StakeTooHigh, message));
    }
    let description = format!("Terms of {subject}: {}.", describe::terms(terms));
    if session.options.yes || !session.sends_transactions() || !prompt::can_ask() {
        session.output.hint(&description);
        return Ok(());
    }
    if !prompt::confirm(&format!("{description}\nYou can lose up to {stake}. Go ahead?"))? {
        return Err(Error::new(Code::Declined, "nothing was sent"));
    }
    Ok(())
}
