//! How long a player waits for a quorum on a game, before it acts on the word of fewer nodes.

use std::collections::HashMap;
use std::time::Duration;

use rps_contract::{GameId, Hash, PhaseName};

use crate::reports::GameSummary;

/// With too few nodes answering, a move is revealed after a third of the time that was left, within
/// these bounds. The minimum means that a liar gains nothing by saying that time is nearly up.
const MIN_REVEAL_WAIT: Duration = Duration::from_secs(3);
const MAX_REVEAL_WAIT: Duration = Duration::from_secs(30);
/// How long to wait for a quorum to confirm that a game has ended.
const ENDING_WAIT: Duration = Duration::from_secs(10);

/// The state of those waits, for each game. All times are readings of the client's timer.
#[derive(Default)]
pub(super) struct QuorumWaits {
    chain_id: Option<Hash>,
    reveals: HashMap<GameId, RevealWait>,
    /// When a game was first said to have ended, by fewer nodes than a quorum.
    ending_reported_at: HashMap<GameId, Duration>,
}

#[derive(Clone, Copy, Default)]
struct RevealWait {
    /// The deadline to reveal cannot come before this, whatever one node says.
    earliest_deadline: Duration,
    /// When to stop waiting for a quorum, if a wait has begun.
    ends_at: Option<Duration>,
}

impl QuorumWaits {
    /// Forgets every wait if the chain is a new one, whose games have the old one's ids.
    pub(super) fn follow_chain(&mut self, chain_id: Hash) {
        if self.chain_id != Some(chain_id) {
            *self = Self { chain_id: Some(chain_id), ..Self::default() };
        }
    }

    /// Records that enough nodes answered about a game, though they may differ. Any wait is reset.
    pub(super) fn record_enough_answers(&mut self, game: GameId) {
        self.reveals.entry(game).or_default().ends_at = None;
        self.ending_reported_at.remove(&game);
    }

    /// Records that a quorum shows this state of a game. Any wait is reset.
    pub(super) fn record_agreement(&mut self, game: &GameSummary, now: Duration) {
        self.record_enough_answers(game.game);
        if game.phase != PhaseName::Reveal {
            let reveal_timeout = Duration::from_millis(game.terms.reveal_timeout_ms);
            self.reveals.entry(game.game).or_default().earliest_deadline = now + reveal_timeout;
        }
    }

    /// Records that too few nodes answered, and says whether to reveal without a quorum.
    ///
    /// The wait must have been over by `requested_at`, and not just by `now`: the network may have
    /// recovered while the requests were timing out.
    pub(super) fn should_reveal_anyway(
        &mut self,
        game: &GameSummary,
        requested_at: Duration,
        now: Duration,
    ) -> bool {
        let wait = self.reveals.entry(game.game).or_default();
        if game.phase != PhaseName::Reveal {
            wait.ends_at = None;
            return false;
        }
        let time_left = game.time_left().max(wait.earliest_deadline.saturating_sub(now));
        let duration = (time_left / 3).clamp(MIN_REVEAL_WAIT, MAX_REVEAL_WAIT);
        let ends_at = *wait.ends_at.get_or_insert(now + duration);
        requested_at >= ends_at
    }

    /// Records that too few nodes say that a game has ended, and says whether to believe them.
    pub(super) fn should_accept_ending_anyway(&mut self, game: GameId, now: Duration) -> bool {
        let first_reported_at = *self.ending_reported_at.entry(game).or_insert(now);
        now >= first_reported_at + ENDING_WAIT
    }

    /// Drops what is kept for a game that has ended.
    pub(super) fn forget(&mut self, game: GameId) {
        self.ending_reported_at.remove(&game);
        self.reveals.remove(&game);
    }
}
