//! Starting an action on a thread of its own, so that it outlives its request.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::thread;

use axum::http::StatusCode;
use rps_client::Error;

use super::{execute, explain, repeats};
use crate::page::shared::action::{FormAction, PostedAction};
use crate::page::shared::form::FormError;
use crate::page::shared::pending::{ActionResult, PendingAction};
use crate::page::shared::player::PagePlayer;
use crate::page::shared::request::PageRequest;
use crate::page::shared::session::PlayerSession;
use crate::page::shared::site::Site;

/// How many actions a session keeps, and so how many can run at once.
const MAX_ACTIONS: usize = 32;

/// Starts `action`, or returns the earlier action that it repeats.
pub(super) fn start_action(
    request: &PageRequest,
    session: &Arc<PlayerSession>,
    posted: PostedAction,
) -> Result<Arc<PendingAction>, FormError> {
    let action = posted.action;
    // The lock is held throughout, so that a double click starts only one action.
    let mut actions = session.actions.lock();
    let repeated = actions.iter().rfind(|earlier| earlier.is_repeated_by(posted));
    if let Some(earlier) = repeated {
        return Ok(Arc::clone(earlier));
    }
    if !has_room_for(&actions, action) {
        let message = "What you last asked for is still on its way, so this was not sent.";
        return Err(FormError::new(StatusCode::SERVICE_UNAVAILABLE, message));
    }
    // While the ledger does not answer, a move is kept and sent later, since a stake depends on it.
    // Nothing new is staked.
    if !action.is_move() && !posted.only_asks() && request.site.outage().is_some() {
        return Err(FormError::new(StatusCode::SERVICE_UNAVAILABLE, explain::NOT_SENT_IN_OUTAGE));
    }

    let pending = Arc::new(PendingAction::new(posted));
    spawn(request, Arc::clone(session), Arc::clone(&pending), posted)
        .map_err(|error| FormError::from_error(&Error::storage(error)))?;
    if actions.len() >= MAX_ACTIONS {
        remove_oldest_finished(&mut actions);
    }
    actions.push_back(Arc::clone(&pending));
    session.mark_changed();
    Ok(pending)
}

/// Many moves can run at once, but only one action of any other kind. `actions` also holds those
/// that finished lately, so that a reload can show their results.
fn has_room_for(actions: &VecDeque<Arc<PendingAction>>, action: FormAction) -> bool {
    let running: Vec<_> = actions.iter().filter(|pending| pending.is_running()).collect();
    if running.len() == MAX_ACTIONS {
        return false;
    }
    action.is_move() || running.iter().all(|pending| pending.action.is_move())
}

fn remove_oldest_finished(actions: &mut VecDeque<Arc<PendingAction>>) {
    if let Some(index) = actions.iter().position(|pending| !pending.is_running()) {
        actions.remove(index);
    }
}

fn spawn(
    request: &PageRequest,
    session: Arc<PlayerSession>,
    pending: Arc<PendingAction>,
    posted: PostedAction,
) -> io::Result<()> {
    let site = Arc::clone(&request.site);
    let is_guest = request.visitor.is_guest();
    thread::Builder::new().spawn(move || {
        pending.finish(run(&site, &*session.player, is_guest, posted));
        session.mark_changed();
    })?;
    Ok(())
}

/// The body of an action's thread.
fn run(site: &Site, player: &dyn PagePlayer, is_guest: bool, posted: PostedAction) -> ActionResult {
    let explain = |error| explain::failure(site, player.address(), posted.action, &error);
    if let Some(earlier) = repeats::find_earlier(&*site.ledger, player, posted).map_err(explain)? {
        return Ok(earlier.game());
    }
    if posted.only_asks() {
        return Err(explain::never_arrived(posted.action));
    }
    let limits = site.guests.get().filter(|_| is_guest).map(|guests| &guests.limits);
    execute::execute(site, player, limits, posted).map_err(explain)
}
