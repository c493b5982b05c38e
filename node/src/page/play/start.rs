//! Starting an action on a thread of its own, so that it outlives its request.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::thread;

use axum::http::StatusCode;
use rps_client::Error;

use super::{execute, explain};
use crate::page::shared::action::FormAction;
use crate::page::shared::form::FormError;
use crate::page::shared::pending::PendingAction;
use crate::page::shared::session::PlayerSession;
use crate::page::shared::site::Site;

/// How many actions a session keeps, and so how many can run at once.
const MAX_ACTIONS: usize = 32;

/// Starts `action`, or returns the earlier action that it repeats.
///
/// `rendered_at_block` is the ledger's height when the form was rendered, if the form says. The
/// same action from the same height is a repeat.
pub(super) fn start_action(
    site: &Arc<Site>,
    session: &Arc<PlayerSession>,
    action: FormAction,
    rendered_at_block: Option<u64>,
) -> Result<Arc<PendingAction>, FormError> {
    // The lock is held throughout, so that a double click starts only one action.
    let mut actions = session.actions.lock();
    let repeated = actions.iter().find(|earlier| earlier.is_repeated_by(action, rendered_at_block));
    if let Some(earlier) = repeated {
        return Ok(Arc::clone(earlier));
    }
    if !has_room_for(&actions, action) {
        let message = "What you last asked for is still on its way, so this was not sent.";
        return Err(FormError::new(StatusCode::SERVICE_UNAVAILABLE, message));
    }
    // While the ledger does not answer, a move is kept and sent later, since a stake depends on it.
    // Nothing new is staked.
    if !action.is_move() && site.outage().is_some() {
        return Err(FormError::new(StatusCode::SERVICE_UNAVAILABLE, explain::NOT_SENT_IN_OUTAGE));
    }

    let pending = Arc::new(PendingAction::new(action, rendered_at_block));
    spawn(Arc::clone(site), Arc::clone(session), Arc::clone(&pending))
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
    site: Arc<Site>,
    session: Arc<PlayerSession>,
    pending: Arc<PendingAction>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        let player = &*session.player;
        let result = execute::execute_unless_repeated(
            &site,
            player,
            pending.action,
            pending.rendered_at_block,
        );
        let explained = result
            .map_err(|error| explain::failure(&site, player.address(), pending.action, &error));
        pending.finish(explained);
        session.mark_changed();
    })?;
    Ok(())
}
