//! The progress of one form's action, and what a screen says about it.
//!
//! An action outlives the request that started it. So a reload loses nothing, and posting the same
//! form again only asks for the result.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rps_contract::{GameId, Move};

use super::action::{FormAction, PostedAction};
use super::form::FormError;

/// How long every screen shows a result that no form has received.
const UNREPORTED_RESULT_LIFETIME: Duration = Duration::from_secs(30);
/// Most actions finish sooner than this, and get no banner.
const BANNER_DELAY: Duration = Duration::from_secs(1);
const RESULT_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// On success, the game to show next, if there is one.
pub(crate) type ActionResult = Result<Option<GameId>, FormError>;

/// An action that has been started. It is kept for a while after it finishes.
pub(crate) struct PendingAction {
    pub(crate) action: FormAction,
    seen_height: Option<u64>,
    submission: Option<u64>,
    started_at: Instant,
    finished: OnceLock<FinishedAction>,
    /// Whether the result has been given as the response to a form.
    is_reported: AtomicBool,
}

struct FinishedAction {
    result: ActionResult,
    at: Instant,
}

/// A message about an action, shown at the top of every screen.
pub(crate) struct ActionBanner {
    pub(crate) message: String,
    /// A game to link to.
    pub(crate) game: Option<GameId>,
}

impl PendingAction {
    pub(crate) fn new(posted: PostedAction) -> Self {
        Self {
            action: posted.action,
            seen_height: posted.seen_height,
            submission: posted.submission,
            started_at: Instant::now(),
            finished: OnceLock::new(),
            is_reported: AtomicBool::new(false),
        }
    }

    pub(crate) fn finish(&self, result: ActionResult) {
        self.finished.get_or_init(|| FinishedAction { result, at: Instant::now() });
    }

    pub(crate) fn is_running(&self) -> bool {
        self.finished.get().is_none()
    }

    /// The move that it plays, if it is a move in this round of this game.
    pub(super) fn move_in(&self, wanted_game: GameId, wanted_round: u16) -> Option<Move> {
        let FormAction::Commit { game, round, gesture } = self.action else { return None };
        (game == wanted_game && round == wanted_round).then_some(gesture)
    }

    /// Whether a newly posted form should get this action's result, and start nothing.
    pub(crate) fn is_repeated_by(&self, posted: PostedAction) -> bool {
        let PostedAction { action, seen_height, submission, .. } = posted;
        // One tap has one result, even if a slow network delivers its requests out of order.
        if submission.is_some() && submission == self.submission && action == self.action {
            return true;
        }
        let Some(finished) = self.finished.get() else {
            return match action {
                // A round takes one move, so a different gesture is a repeat too.
                FormAction::Commit { game, round, .. } => self.move_in(game, round).is_some(),
                _ => self.action == action,
            };
        };
        let is_same_form =
            self.action == action && seen_height.is_some() && self.seen_height == seen_height;
        if finished.result.is_ok() || posted.only_asks() {
            return is_same_form;
        }
        // Once a failure has been reported, posting the same form is a new attempt.
        is_same_form
            && !self.is_reported.load(Ordering::Relaxed)
            && finished.at.elapsed() < UNREPORTED_RESULT_LIFETIME
    }

    /// Returns the result and marks it as reported, or returns `None` after `timeout`.
    pub(crate) async fn wait_for_result(&self, timeout: Duration) -> Option<ActionResult> {
        let start = Instant::now();
        while self.is_running() && start.elapsed() < timeout {
            tokio::time::sleep(RESULT_POLL_INTERVAL).await;
        }
        let finished = self.finished.get()?;
        self.is_reported.store(true, Ordering::Relaxed);
        Some(finished.result.clone())
    }

    pub(super) fn banner(&self) -> Option<ActionBanner> {
        match self.finished.get() {
            None => self.running_banner(),
            Some(finished) => self.result_banner(finished),
        }
    }

    fn running_banner(&self) -> Option<ActionBanner> {
        if self.started_at.elapsed() < BANNER_DELAY {
            return None;
        }
        let description = self.action.description();
        let message = if self.action.is_move() {
            format!(
                "{description} is not confirmed. It is being sent again, and counts only if it arrives in time."
            )
        } else {
            format!(
                "{description} is in doubt: the ledger has not confirmed it yet. It cannot be applied twice."
            )
        };
        Some(ActionBanner { message, game: None })
    }

    fn result_banner(&self, finished: &FinishedAction) -> Option<ActionBanner> {
        let is_reported = self.is_reported.load(Ordering::Relaxed);
        if is_reported || finished.at.elapsed() > UNREPORTED_RESULT_LIFETIME {
            return None;
        }
        match &finished.result {
            Ok(_) if self.action.is_move() => None,
            Ok(game) => {
                let message = format!("{} is confirmed.", self.action.description());
                Some(ActionBanner { message, game: *game })
            }
            Err(error) => Some(ActionBanner { message: error.message.clone(), game: error.game }),
        }
    }
}
