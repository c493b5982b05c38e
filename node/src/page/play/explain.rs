//! Saying why an action failed in the player's terms, and which field to correct.

use axum::http::StatusCode;
use rps_client::reports::GameSummary;
use rps_client::{Code, Error};
use rps_contract::{Address, Outcome, RefusalCode};

use crate::http::http_status_of;
use crate::page::shared::action::FormAction;
use crate::page::shared::form::FormError;
use crate::page::shared::site::Site;

pub(super) const NOT_SENT_IN_OUTAGE: &str =
    "The ledger did not answer, so nothing was sent. Try again once it does.";

/// For a form whose reply was lost, and which has left no trace.
pub(super) fn never_arrived(action: FormAction) -> FormError {
    let message = format!(
        "{} is not on the ledger: the connection broke, and it was not sent again. Try again if you still want it.",
        action.description()
    );
    FormError::new(StatusCode::CONFLICT, message)
}

/// What to show the player `me`, whose `action` failed with `error`. It may read the ledger.
pub(super) fn failure(site: &Site, me: Address, action: FormAction, error: &Error) -> FormError {
    let form_error = |message: &str| FormError::new(http_status_of(error), message);
    match (action, error.refusal()) {
        (_, Some(RefusalCode::InsufficientFunds)) if action != FormAction::Fund => {
            let message = match site.ledger.account(me) {
                Ok(account) => {
                    format!("You have {}, which is less than the bet and bond.", account.balance)
                }
                Err(_) => "You have less than the bet and bond.".into(),
            };
            form_error(&message).at_field("bet")
        }
        (_, Some(RefusalCode::ZeroAmount)) => {
            form_error("The bet must be above 0.").mistyped_in("bet")
        }
        (FormAction::Offer { .. }, Some(RefusalCode::SelfPlay)) => {
            form_error("That is you. Name someone else.").mistyped_in("opponent")
        }
        (FormAction::Enter { room, .. }, Some(RefusalCode::SelfPlay)) => {
            let game = site.ledger.room(room).ok().and_then(|room| room.waiting_game);
            FormError { game, ..form_error("You are already waiting in this room.") }
        }
        (FormAction::Enter { .. }, Some(RefusalCode::TermsMismatch)) => {
            form_error("The room's terms had changed, so nothing was staked. Read them again.")
        }
        (
            FormAction::Join { game, .. }
            | FormAction::Commit { game, .. }
            | FormAction::Cancel { game },
            Some(_),
        ) => {
            let summary = site.ledger.game_summary(game).ok();
            match summary.and_then(|summary| what_changed(site, me, action, &summary)) {
                Some(message) => FormError { game: Some(game), ..form_error(&message) },
                None => FormError::from_error(error),
            }
        }
        _ if error.is_in_doubt() => {
            let description = action.description();
            form_error(&format!(
                "{description} is in doubt: it was sent, and the ledger never confirmed it. If it was accepted, it will show among your games."
            ))
        }
        _ if error.is_transient() && error.typed_code() != Code::RateLimited => {
            form_error(NOT_SENT_IN_OUTAGE)
        }
        _ => FormError::from_error(error),
    }
}

/// What happened to the game while the form was on the screen, if that explains the refusal.
fn what_changed(
    site: &Site,
    me: Address,
    action: FormAction,
    game: &GameSummary,
) -> Option<String> {
    let is_in_game = game.seat_of(me).is_some();
    let joiner = game.player2.map(|player| site.names_for(Some(me)).of(&player));
    let message = match (action, joiner) {
        (FormAction::Join { .. }, Some(_)) if is_in_game => "You are in this game already.".into(),
        (FormAction::Join { .. }, Some(joiner)) => {
            format!("{joiner} joined first, so you staked nothing.")
        }
        (FormAction::Cancel { .. }, Some(joiner)) if game.player1 == me => {
            format!("{joiner} had just joined, so the offer could not be withdrawn.")
        }
        (FormAction::Join { .. } | FormAction::Cancel { .. }, None) if !game.joinable => {
            "This offer has ended, and nothing of yours is staked on it.".into()
        }
        (FormAction::Commit { round, .. }, _) if is_in_game && round <= game.round => {
            late_move_message(game, round)
        }
        _ => return None,
    };
    Some(message)
}

fn late_move_message(game: &GameSummary, round: u16) -> String {
    let has_timed_out =
        game.is_overdue() || matches!(game.outcome, Some(Outcome::Forfeit | Outcome::Abandoned));
    if has_timed_out && round == game.round {
        "Time ran out before your move reached the ledger.".into()
    } else {
        format!("You had already moved in round {round}, so that click played nothing.")
    }
}
