//! What to believe when nodes differ. Any that are fewer than a quorum may be lying.

use std::collections::HashMap;
use std::time::Duration;

use rps_contract::{GameId, PhaseName};

use crate::Error;
use crate::reports::GameSummary;

/// With too few nodes answering, a move is shown after a third of the time that was left, within
/// these bounds. The least is so that a liar gains nothing by saying that time is nearly up.
const LEAST_PATIENCE: Duration = Duration::from_secs(3);
const MOST_PATIENCE: Duration = Duration::from_secs(30);
/// How long the end of a game waits for enough nodes to confirm it.
const PATIENCE_WITH_AN_ENDING: Duration = Duration::from_secs(10);

/// The best answer that any node gave, and whether a quorum gave it.
pub(super) type Verdict<T> = (Result<T, Error>, bool);

#[derive(Clone, Copy)]
pub(super) struct Quorum {
    /// At least two nodes, and more than a third; or the only one.
    pub(super) needed: usize,
}

impl Quorum {
    pub(super) fn of(nodes: usize) -> Self {
        Self { needed: (nodes / 3 + 1).max(2).min(nodes) }
    }

    /// So many answers hold a quorum of honest ones.
    pub(super) fn outvoting(self) -> usize {
        2 * self.needed - 1
    }

    /// The greatest value of a rising count that a quorum has reached. With too few answers to
    /// outvote anyone, the greatest of all: the others are more likely behind than it is false.
    pub(super) fn vouched(self, values: impl Iterator<Item = u64>) -> u64 {
        let mut values: Vec<u64> = values.collect();
        values.sort_unstable_by(|a, b| b.cmp(a));
        let place = if values.len() > self.needed { self.needed - 1 } else { 0 };
        values.get(place).copied().unwrap_or(0)
    }

    /// What a quorum says; or else a success, since the others may be behind; or else a refusal.
    /// Two successes agree if they have the same `gist`.
    pub(super) fn best<T: Clone, G: PartialEq>(
        self,
        answers: &[&Result<T, Error>],
        gist: impl Fn(&T) -> G,
    ) -> Verdict<T> {
        let gist =
            |answer: &Result<T, Error>| answer.as_ref().map(&gist).map_err(Error::typed_code);
        let rank = |answer: &Result<T, Error>| {
            let is_final = !answer.as_ref().is_err_and(Error::is_unavailable);
            let support = answers.iter().filter(|other| gist(other) == gist(answer)).count();
            (is_final && support >= self.needed, answer.is_ok(), is_final)
        };
        let best = answers.iter().rev().max_by_key(|answer| rank(answer));
        best.map_or((Err(Error::busy()), false), |&answer| {
            (answer.clone(), rank(answer).0 || self.needed == 1)
        })
    }

    /// The furthest state of a game that a quorum shows, as its place among `shown`.
    pub(super) fn agreed(self, shown: &[&GameSummary]) -> Option<usize> {
        // The nodes were not all read at the same instant.
        let timeless =
            |game: &GameSummary| GameSummary { time_ms: 0, joinable: false, ..game.clone() };
        let support = |game| shown.iter().filter(|other| timeless(other) == timeless(game)).count();
        let places = (0..shown.len()).filter(|&place| support(shown[place]) >= self.needed);
        places.max_by_key(|&place| shown[place].progress())
    }
}

/// The games on which too few nodes can be heard, and how long that is put up with.
#[derive(Default)]
pub(super) struct Doubts {
    games: HashMap<GameId, Doubt>,
    /// When each ending was first heard of, without a quorum.
    endings: HashMap<GameId, Duration>,
}

#[derive(Clone, Copy, Default)]
struct Doubt {
    /// A deadline to reveal cannot come before this, whatever one node says.
    safe_until: Duration,
    /// When a lone node's word will be taken.
    relent_at: Option<Duration>,
}

impl Doubts {
    /// Notes that enough nodes answered about this game, whether or not they `agree`.
    pub(super) fn heard(&mut self, game: &GameSummary, agree: bool, now: Duration) {
        let doubt = self.games.entry(game.game).or_default();
        doubt.relent_at = None;
        self.endings.remove(&game.game);
        if agree && game.phase != PhaseName::Reveal {
            doubt.safe_until = now + Duration::from_millis(game.terms.reveal_timeout_ms);
        }
    }

    /// Notes that too few answered, and says whether it is now better to reveal than to wait.
    /// It goes by when they were asked, since the network may have mended during the wait for them.
    pub(super) fn relents(
        &mut self,
        game: &GameSummary,
        asked_at: Duration,
        now: Duration,
    ) -> bool {
        let doubt = self.games.entry(game.game).or_default();
        if game.phase != PhaseName::Reveal {
            doubt.relent_at = None;
            return false;
        }
        let left = game.time_left().max(doubt.safe_until.saturating_sub(now));
        asked_at
            >= *doubt.relent_at.get_or_insert(now + (left / 3).clamp(LEAST_PATIENCE, MOST_PATIENCE))
    }

    /// Whether to believe that a game has ended, given whether a quorum says so.
    pub(super) fn accepts_ending(&mut self, game: GameId, has_quorum: bool, now: Duration) -> bool {
        let accepts =
            has_quorum || now >= *self.endings.entry(game).or_insert(now) + PATIENCE_WITH_AN_ENDING;
        if accepts {
            self.endings.remove(&game);
            self.games.remove(&game);
        }
        accepts
    }
}
