//! What the page keeps for one player between requests.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rps_contract::{GameId, Move};

use super::pending::{ActionBanner, PendingAction};
use super::player::PagePlayer;

pub(crate) struct PlayerSession {
    pub(crate) player: Arc<dyn PagePlayer>,
    /// The running and recently finished actions, oldest first.
    pub(crate) actions: Mutex<VecDeque<Arc<PendingAction>>>,
    revision: AtomicU64,
}

impl PlayerSession {
    pub(crate) fn new(player: Arc<dyn PagePlayer>) -> Arc<Self> {
        Arc::new(Self { player, actions: Mutex::default(), revision: AtomicU64::new(0) })
    }

    /// A number that rises when an action starts or finishes, so that open tabs know to refresh.
    pub(crate) fn revision(&self) -> u64 {
        self.revision.load(Ordering::Relaxed)
    }

    /// Raises the revision, which makes open tabs fetch their page again.
    pub(crate) fn mark_changed(&self) {
        self.revision.fetch_add(1, Ordering::Relaxed);
    }

    /// The move that is being sent for this round of this game.
    pub(crate) fn pending_move(&self, game: GameId, round: u16) -> Option<Move> {
        let actions = self.actions.lock();
        actions
            .iter()
            .filter(|pending| pending.is_running())
            .find_map(|pending| pending.move_in(game, round))
    }

    pub(crate) fn has_running_action(&self) -> bool {
        self.actions.lock().iter().any(|pending| pending.is_running())
    }

    pub(crate) fn banners(&self) -> Vec<ActionBanner> {
        self.actions.lock().iter().filter_map(|pending| pending.banner()).collect()
    }
}
