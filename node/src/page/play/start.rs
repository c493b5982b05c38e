//! Starting an action on a thread of its own, so that it outlives its request.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::thread;

use axum::http::StatusCode;

use super::{execute, explain};
use crate::page::shared::action::FormAction;
use crate::page::shared::form::FormError;
use crate::page::shared::pending::PendingAction;
use crate::page::shared::session::PlayerSession;
use crate::page::shared::site::Site;

/// How many actions a session keeps, and so how many can run at once.
const MAX_ACTIONS: usize = 32;

/// Starts `action`, or returns the earlier action that it repeats.
pub(super) fn start_action(
    site: &Arc<Site>,
    session: &Arc<PlayerSession>,
    action: FormAction,
    form_height: Option<u64>,
) -> Result<Arc<PendingAction>, FormError> {
    // The lock is held throughout, so that a double click starts only one action.
    let mut actions = session.actions.lock();
    let repeated = actions.iter().find(|earlier| earlier.is_repeated_by(action, form_height));
    if let Some(earlier) = repeated {
        return Ok(Arc::clone(earlier));
    }
    if !has_room_for(&actions, action) {
        let message = "What you last asked for is still on its way, so this was not sent.";
        return Err(FormError::new(StatusCode::SERVICE_UNAVAILABLE, message));
    }
    if !action.is_move() && site.outage().is_some() {
        return Err(FormError::new(StatusCode::SERVICE_UNAVAILABLE, explain::NOT_SENT_IN_OUTAGE));
    }

    let pending = Arc::new(PendingAction::new(action, form_height));
    spawn(Arc::clone(site), Arc::clone(session), Arc::clone(&pending))
        .map_err(|error| FormError::from_error(&error.into()))?;
    if actions.len() >= MAX_ACTIONS {
        remove_oldest_finished(&mut actions);
    }
    actions.push_back(Arc::clone(&pending));
    session.increment_revision();
    Ok(pending)
}

/// Many moves can run at once, but only one action of any other kind.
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
    site: Arc<Site>,
    session: Arc<PlayerSession>,
    pending: Arc<PendingAction>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        let player = &*session.player;
        let result = execute::execute_once(&site, player, pending.action, pending.form_height)
            .map_err(|error| explain::failure(&site, player.address(), pending.action, &error));
        pending.finish(result);
        session.increment_revision();
    })?;
    Ok(())
}
