//! A player's wishes while they are under way. Each outlives the request that made it, so a reload
//! loses none, and a repeat of its form only asks how it went.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use parking_lot::Mutex;
use rps_contract::{GameId, Move};

use crate::page::Player;
use crate::page::shared::site::Site;
use crate::page::play::execute::{Setback, Wish};

/// The most that are kept for one player, and so the most under way.
const KEPT: usize = 32;
/// An ending that no form has asked for is shown on every page for so long.
const NEWS_FOR: Duration = Duration::from_secs(30);
/// Most are done before this, and need no word.
const SLOW: Duration = Duration::from_secs(1);

pub(crate) type Ending = Result<Option<GameId>, Setback>;

/// One player, as the page knows them.
pub(crate) struct Seat {
    pub(crate) player: Arc<dyn Player>,
    errands: Mutex<VecDeque<Arc<Errand>>>,
    changes: AtomicU64,
}

pub(crate) struct Errand {
    wish: Wish,
    /// The height at which its form was drawn.
    drawn: Option<u64>,
    started: Instant,
    ending: OnceLock<(Ending, Instant)>,
    is_told: AtomicBool,
}

/// What a page says of an errand.
pub(crate) struct Notice {
    pub(crate) message: String,
    pub(crate) game: Option<GameId>,
}

impl Seat {
    pub(crate) fn new(player: Arc<dyn Player>) -> Arc<Self> {
        Arc::new(Self { player, errands: Mutex::default(), changes: AtomicU64::new(0) })
    }

    pub(crate) fn news(&self) -> u64 {
        self.changes.load(Ordering::Relaxed)
    }

    /// The errand for this wish: a new one, or the one that it repeats.
    pub(crate) fn undertake(
        self: &Arc<Self>,
        site: &Arc<Site>,
        wish: Wish,
        drawn: Option<u64>,
    ) -> Result<Arc<Errand>, Setback> {
        let mut errands = self.errands.lock();
        if let Some(same) = errands.iter().find(|errand| errand.answers(wish, drawn)) {
            return Ok(Arc::clone(same));
        }
        let pending = Vec::from_iter(errands.iter().filter(|errand| errand.is_pending()));
        let not_now = |message: &str| Setback {
            status: StatusCode::SERVICE_UNAVAILABLE,
            ..Setback::of_field("", message)
        };
        if pending.len() == KEPT
            || (!wish.is_a_move() && pending.iter().any(|other| !other.wish.is_a_move()))
        {
            return Err(not_now(
                "What you last asked for is still on its way, so this was not sent.",
            ));
        }
        if !wish.is_a_move() && site.outage().is_some() {
            return Err(not_now(
                "The ledger is not answering, so nothing was sent. Try again in a moment.",
            ));
        }
        let errand = Arc::new(Errand {
            wish,
            drawn,
            started: Instant::now(),
            ending: OnceLock::new(),
            is_told: false.into(),
        });
        let (seat, site, running) = (Arc::clone(self), Arc::clone(site), Arc::clone(&errand));
        let run = move || {
            running
                .ending
                .get_or_init(|| (wish.fulfil(&site, &*seat.player, drawn), Instant::now()));
            seat.changes.fetch_add(1, Ordering::Relaxed);
        };
        thread::Builder::new().spawn(run).map_err(|why| Setback::of_error("", &why.into()))?;
        let oldest_done = errands
            .iter()
            .position(|errand| !errand.is_pending())
            .filter(|_| errands.len() >= KEPT);
        oldest_done.and_then(|place| errands.remove(place));
        errands.push_back(Arc::clone(&errand));
        self.changes.fetch_add(1, Ordering::Relaxed);
        Ok(errand)
    }

    pub(crate) fn sending(&self, game: GameId, round: u16) -> Option<Move> {
        self.errands
            .lock()
            .iter()
            .filter(|errand| errand.is_pending())
            .find_map(|errand| errand.move_in(game, round))
    }

    pub(crate) fn notices(&self) -> Vec<Notice> {
        self.errands.lock().iter().filter_map(|errand| errand.notice()).collect()
    }
}

impl Errand {
    fn is_pending(&self) -> bool {
        self.ending.get().is_none()
    }

    fn move_in(&self, game: GameId, round: u16) -> Option<Move> {
        let Wish::Commit(its_game, its_round, gesture) = self.wish else { return None };
        ((its_game, its_round) == (game, round)).then_some(gesture)
    }

    /// Whether a form with this wish needs nothing more done. After a failure has been told, the
    /// same form is a new try.
    fn answers(&self, wish: Wish, drawn: Option<u64>) -> bool {
        let is_repeat = (self.wish, self.drawn) == (wish, drawn) && drawn.is_some();
        match (self.ending.get(), wish) {
            (None, Wish::Commit(game, round, _)) => self.move_in(game, round).is_some(),
            (None, _) => self.wish == wish,
            (Some((Ok(_), _)), _) => is_repeat,
            (Some((Err(_), at)), _) => {
                is_repeat && !self.is_told.load(Ordering::Relaxed) && at.elapsed() < NEWS_FOR
            }
        }
    }

    /// How it ended, if it does within `patience`.
    pub(crate) async fn ending(&self, patience: Duration) -> Option<Ending> {
        let start = Instant::now();
        while self.is_pending() && start.elapsed() < patience {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        let (ending, _) = self.ending.get()?;
        self.is_told.store(true, Ordering::Relaxed);
        Some(ending.clone())
    }

    fn notice(&self) -> Option<Notice> {
        let subject = self.wish.subject();
        let (message, game) = match self.ending.get() {
            None if self.started.elapsed() < SLOW => return None,
            None if self.wish.is_a_move() => {
                (format!("{subject} is kept, and is sent as soon as the ledger answers."), None)
            }
            None => (
                format!(
                    "{subject} is in doubt: the ledger has not confirmed it yet. It is being sent again, and can land only once."
                ),
                None,
            ),
            Some((_, at)) if self.is_told.load(Ordering::Relaxed) || at.elapsed() > NEWS_FOR => {
                return None;
            }
            Some((Ok(_), _)) if self.wish.is_a_move() => return None,
            Some((Ok(game), _)) => (format!("{subject} has landed."), *game),
            Some((Err(setback), _)) => (setback.message.clone(), setback.game),
        };
        Some(Notice { message, game })
    }
}
