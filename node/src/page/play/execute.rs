//! Carrying out a form's action on the ledger.

use std::thread;
use std::time::Duration;

use rps_client::Error;
use rps_contract::{Action, Address, GameId, Move, RefusalCode};

use super::rematch::rematch;
use crate::page::shared::action::{FormAction, PostedAction};
use crate::page::shared::guest_limits::{self, GuestLimits};
use crate::page::shared::player::PagePlayer;
use crate::page::shared::site::Site;

const COMMIT_RETRY_DELAY: Duration = Duration::from_millis(250);

/// Returns the game to show next. `limits` are given if the player is a guest.
pub(super) fn execute(
    site: &Site,
    player: &dyn PagePlayer,
    limits: Option<&GuestLimits>,
    posted: PostedAction,
) -> Result<Option<GameId>, Error> {
    let action = posted.action;
    if let Some(limits) = limits {
        check_limits(site, limits, player.address(), action)?;
    }
    let send = |action| Ok(player.send(action)?.game());
    match action {
        FormAction::Practise { strategy, terms } => {
            if let Some(limits) = limits {
                limits.fund_computer(&*site.ledger, player.computer_address(), &terms)?;
            }
            player.play_computer(strategy, terms).map(Some)
        }
        FormAction::Offer { terms, opponent } => send(Action::CreateGame { terms, opponent }),
        FormAction::Rematch { terms, opponent } => rematch(&*site.ledger, player, terms, opponent),
        FormAction::Join { game, terms } => send(Action::JoinGame { game, terms }),
        FormAction::Enter { room, terms } => send(Action::EnterRoom { room, terms }),
        FormAction::Cancel { game } => send(Action::CancelGame { game }),
        FormAction::Decline { game } => {
            decline(site, player.address(), game)?;
            Ok(Some(game))
        }
        FormAction::Commit { game, round, gesture } => {
            commit_with_retries(site, player, game, round, gesture, posted.is_resent)?;
            Ok(Some(game))
        }
        FormAction::Fund => {
            match limits {
                Some(limits) => limits.pay_guest(&*site.ledger, player.address())?,
                None => site.ledger.fund(player.address(), site.ledger.status()?.grant())?,
            };
            Ok(None)
        }
    }
}

fn check_limits(
    site: &Site,
    limits: &GuestLimits,
    guest: Address,
    action: FormAction,
) -> Result<(), Error> {
    match action {
        FormAction::Commit { .. } | FormAction::Cancel { .. } | FormAction::Decline { .. } => {
            Ok(())
        }
        FormAction::Fund => limits.count_action(guest),
        FormAction::Practise { .. }
        | FormAction::Offer { .. }
        | FormAction::Rematch { .. }
        | FormAction::Join { .. }
        | FormAction::Enter { .. } => {
            limits.count_action(guest)?;
            guest_limits::check_live_games(&*site.ledger, guest, 0)
        }
    }
}

/// The rules let only a challenger end a challenge. So it is withdrawn for them if they play
/// through this page, and otherwise only hidden.
fn decline(site: &Site, me: Address, id: GameId) -> Result<(), Error> {
    let game = site.ledger.game_summary(id)?;
    if game.invited != Some(me) || !game.joinable {
        return Err(Error::new(
            RefusalCode::WrongPhase,
            format!("game {id} is no open challenge to you"),
        ));
    }
    site.declined_games.insert(id, ());
    if let Some(challenger) = site.player(game.player1)
        && let Err(error) = challenger.send(Action::CancelGame { game: id })
    {
        site.declined_games.remove(&id);
        return Err(error);
    }
    Ok(())
}

/// Sends a move again for as long as the ledger is unavailable. That is safe because a move names
/// its round, and can land in no other.
fn commit_with_retries(
    site: &Site,
    player: &dyn PagePlayer,
    game: GameId,
    round: u16,
    gesture: Move,
    mut may_have_landed: bool,
) -> Result<(), Error> {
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
