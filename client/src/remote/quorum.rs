//! Choosing among the answers of several nodes. Any group smaller than a quorum may be lying.

use crate::Error;
use crate::reports::GameSummary;

/// How many nodes must agree on something for it to be believed.
#[derive(Clone, Copy)]
pub(super) struct Quorum {
    /// At least two nodes, and more than a third; or 1, if there is only one node.
    pub(super) size: usize,
}

/// The best answer that any node gave.
pub(super) struct BestAnswer<T> {
    pub(super) result: Result<T, Error>,
    /// Whether a quorum gave this answer.
    pub(super) has_quorum: bool,
}

/// How good an answer is. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AnswerRank {
    has_quorum: bool,
    is_success: bool,
    /// Anything but "unavailable", which says nothing about the ledger.
    is_definite: bool,
}

impl Quorum {
    pub(super) fn for_nodes(node_count: usize) -> Self {
        Self { size: (node_count / 3 + 1).max(2).min(node_count) }
    }

    /// How many answers are sure to include a quorum of honest ones.
    pub(super) fn answers_to_outvote_liars(self) -> usize {
        2 * self.size - 1
    }

    /// For a counter that only rises, the highest value that a quorum has reached, or 0 for none.
    ///
    /// With too few values to outvote anyone, it is the highest of all: it is more likely that the
    /// others are behind than that it is false.
    pub(super) fn highest_reached(self, values: impl Iterator<Item = u64>) -> u64 {
        let mut values: Vec<u64> = values.collect();
        values.sort_unstable_by(|a, b| b.cmp(a));
        let index = if values.len() > self.size { self.size - 1 } else { 0 };
        values.get(index).copied().unwrap_or(0)
    }

    /// What a quorum says; or else a success, since the others may be behind; or else a refusal.
    /// Two successes agree if they have the same `key`, and two errors if they have the same code.
    pub(super) fn best_answer<T: Clone, K: PartialEq>(
        self,
        answers: &[&Result<T, Error>],
        key: impl Fn(&T) -> K,
    ) -> BestAnswer<T> {
        // `max_by_key` gives the last of equals, so reversing prefers the node named first.
        let best = answers.iter().rev().max_by_key(|answer| self.rank(answer, answers, &key));
        let Some(&best) = best else {
            return BestAnswer { result: Err(Error::busy()), has_quorum: false };
        };
        let has_quorum = self.size == 1 || self.rank(best, answers, &key).has_quorum;
        BestAnswer { result: best.clone(), has_quorum }
    }

    fn rank<T, K: PartialEq>(
        self,
        answer: &Result<T, Error>,
        all_answers: &[&Result<T, Error>],
        key: &impl Fn(&T) -> K,
    ) -> AnswerRank {
        let agrees = |other: &Result<T, Error>| match (answer, other) {
            (Ok(value), Ok(other)) => key(value) == key(other),
            (Err(error), Err(other)) => error.typed_code() == other.typed_code(),
            _ => false,
        };
        let votes = all_answers.iter().filter(|other| agrees(other)).count();
        let is_definite = !answer.as_ref().is_err_and(Error::is_unavailable);
        AnswerRank {
            has_quorum: is_definite && votes >= self.size,
            is_success: answer.is_ok(),
            is_definite,
        }
    }

    /// Given each node's summary of one game, the index of the latest state that a quorum shows.
    pub(super) fn latest_agreed(self, summaries: &[&GameSummary]) -> Option<usize> {
        let votes_for = |game| summaries.iter().filter(|other| is_same_state(game, other)).count();
        (0..summaries.len())
            .filter(|&index| votes_for(summaries[index]) >= self.size)
            .max_by_key(|&index| summaries[index].progress())
    }
}

/// Ignores the fields that depend on the time, since nodes are not all read at the same instant.
fn is_same_state(a: &GameSummary, b: &GameSummary) -> bool {
    let without_time =
        |game: &GameSummary| GameSummary { time_ms: 0, joinable: false, ..game.clone() };
    without_time(a) == without_time(b)
}
