//! What goes wrong in one run, and when. A seed determines all of it.

use std::ops::Range;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use super::RngStream;
use super::lies::Lie;

/// If a node lies, the honest ones must be back before a player reveals without a quorum, which it
/// does after 3 s at the earliest.
const MAX_OUTAGE_WITH_A_LIAR: Duration = Duration::from_millis(2_500);
/// No outage starts after this many game timeouts.
const OUTAGE_HORIZON_TIMEOUTS: u32 = 16;
const MIN_LATENCY: Duration = Duration::from_millis(2);

/// How a node, or the network path to it, is failing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeFailure {
    /// Requests and responses are lost, delayed and duplicated.
    Lossy,
    /// Connections are refused.
    Down,
    /// Nothing is answered.
    Hung,
    /// Reads are this far behind.
    Lagging(Duration),
    /// It has lost its consensus engine: reads stand still, and transactions do not land.
    Stalled,
    /// Reads are right, but transactions do not land.
    DropsTransactions,
    /// It serves another chain.
    OtherChain,
    Lying(Lie),
}

/// A time during which one node fails in one way.
#[derive(Clone, Debug)]
pub(super) struct FailurePeriod {
    node: usize,
    pub(super) during: Range<Duration>,
    pub(super) failure: NodeFailure,
}

#[derive(Clone, Debug)]
pub(super) struct FailurePlan {
    pub(super) seed: u64,
    pub(super) node_count: usize,
    /// The commit timeout and the reveal timeout of every game.
    pub(super) game_timeout: Duration,
    /// For each node, the most that a message takes one way while nothing fails.
    pub(super) latencies: Vec<Duration>,
    /// If two of these overlap on a node, the earlier in this list applies.
    periods: Vec<FailurePeriod>,
    /// The player's process is killed at the start of each of these, and restarted at its end.
    pub(super) player_downtimes: Vec<Range<Duration>>,
    /// When every node starts again on a new chain.
    pub(super) reset_at: Option<Duration>,
}

impl FailurePlan {
    /// Enough honest nodes can be reached in time. Fewer than a quorum fail permanently, in any
    /// way. The rest, and the player, fail in outages that last a quarter of a game timeout at
    /// most, and are at least a game timeout apart.
    pub(super) fn tolerable(seed: u64) -> Self {
        let rng = &mut RngStream::TolerablePlan.rng(seed);
        let mut plan = Self::without_failures(seed, rng);
        let faulty_count = rng.random_range(0..=(plan.node_count - 1) / 3);
        plan.add_permanent_failures(faulty_count, rng);
        let mut max_outage = plan.game_timeout / 4;
        if plan.has_liar() {
            max_outage = max_outage.min(MAX_OUTAGE_WITH_A_LIAR);
        }
        plan.add_outages(max_outage, rng);
        if faulty_count == 0 && rng.random_ratio(1, 3) {
            plan.add_reset(rng);
        }
        plan
    }

    /// Any number of nodes fail permanently, and outages outlast deadlines.
    pub(super) fn severe(seed: u64) -> Self {
        let rng = &mut RngStream::SeverePlan.rng(seed);
        let mut plan = Self::without_failures(seed, rng);
        let faulty_count = rng.random_range(0..=plan.node_count);
        plan.add_permanent_failures(faulty_count, rng);
        plan.add_outages(plan.game_timeout * 4, rng);
        plan
    }

    /// Every node is fast, and none fails.
    pub(super) fn healthy(node_count: usize) -> Self {
        let base = Self::without_failures(0, &mut RngStream::TolerablePlan.rng(0));
        Self { node_count, latencies: vec![MIN_LATENCY; node_count], ..base }
    }

    fn without_failures(seed: u64, rng: &mut ChaCha8Rng) -> Self {
        let node_count = *[1, 1, 2, 4, 4, 4, 7].choose(rng).unwrap();
        let game_timeout = Duration::from_secs(*[10, 10, 20, 60].choose(rng).unwrap());
        let latencies =
            (0..node_count).map(|_| Duration::from_millis(rng.random_range(2..200))).collect();
        Self {
            seed,
            node_count,
            game_timeout,
            latencies,
            periods: Vec::new(),
            player_downtimes: Vec::new(),
            reset_at: None,
        }
    }

    /// The faulty nodes are the first in the list, since a client prefers those.
    fn add_permanent_failures(&mut self, faulty_count: usize, rng: &mut ChaCha8Rng) {
        for node in 0..faulty_count {
            let failure = match rng.random_range(0..8) {
                0 => NodeFailure::OtherChain,
                1..4 => honest_failure(self.game_timeout * 2, rng),
                4 => NodeFailure::Lying(Lie::BothCommitted),
                _ => NodeFailure::Lying(*Lie::VARIANTS.choose(rng).unwrap()),
            };
            let possible_starts = match failure {
                NodeFailure::OtherChain => Duration::from_secs(4)..self.game_timeout * 2,
                NodeFailure::Lying(_) => Duration::ZERO..Duration::from_secs(2),
                _ => Duration::ZERO..self.game_timeout * 2,
            };
            let start = rng.random_range(possible_starts);
            // A liar does the most harm by answering first.
            self.latencies[node] = MIN_LATENCY;
            self.periods.push(FailurePeriod { node, during: start..Duration::MAX, failure });
        }
    }

    /// Adds outages of up to `max_length`, in which most nodes fail and the player may be killed.
    fn add_outages(&mut self, max_length: Duration, rng: &mut ChaCha8Rng) {
        // A player that restarts among nodes of two chains refuses them, as it should.
        let may_kill_player = self.has_one_chain();
        let mut start = rng.random_range(Duration::from_secs(1)..self.game_timeout);
        while start < self.game_timeout * OUTAGE_HORIZON_TIMEOUTS {
            let end = start + rng.random_range(max_length / 4..max_length);
            self.fail_nodes(start..end, max_length, rng);
            if may_kill_player && rng.random_ratio(1, 3) {
                self.player_downtimes.push(start..rng.random_range(start..end));
            }
            start = end + rng.random_range(self.game_timeout..self.game_timeout * 3 / 2);
        }
    }

    fn fail_nodes(&mut self, during: Range<Duration>, max_lag: Duration, rng: &mut ChaCha8Rng) {
        // When the player's own link fails, every node fails in the same way.
        let link_failure = rng.random_ratio(1, 2).then(|| honest_failure(max_lag, rng));
        for node in 0..self.node_count {
            let failure = match link_failure {
                Some(failure) => failure,
                None if rng.random_ratio(3, 4) => honest_failure(max_lag, rng),
                None => continue,
            };
            self.periods.push(FailurePeriod { node, during: during.clone(), failure });
        }
    }

    fn add_reset(&mut self, rng: &mut ChaCha8Rng) {
        let reset_at = rng.random_range(self.game_timeout / 2..self.game_timeout * 3);
        // A player that restarts during the reset finds two chains, and rightly refuses them.
        let margin = self.game_timeout / 2;
        self.player_downtimes.retain(|downtime| downtime.end.abs_diff(reset_at) > margin);
        self.reset_at = Some(reset_at);
    }

    pub(super) fn period_at(&self, node: usize, time: Duration) -> Option<&FailurePeriod> {
        self.periods.iter().find(|period| period.node == node && period.during.contains(&time))
    }

    /// Whether no node lies, or serves another chain.
    pub(super) fn has_only_honest_nodes(&self) -> bool {
        !self.has_liar() && self.has_one_chain()
    }

    fn has_one_chain(&self) -> bool {
        self.periods.iter().all(|period| period.failure != NodeFailure::OtherChain)
    }

    fn has_liar(&self) -> bool {
        self.periods.iter().any(|period| matches!(period.failure, NodeFailure::Lying(_)))
    }
}

/// A random failure in which the node says nothing false.
fn honest_failure(max_lag: Duration, rng: &mut ChaCha8Rng) -> NodeFailure {
    use NodeFailure::{Down, DropsTransactions, Hung, Lagging, Lossy, Stalled};
    let lag = rng.random_range(Duration::ZERO..max_lag);
    let failures = [Lossy, Lossy, Lossy, Down, Hung, Lagging(lag), Stalled, DropsTransactions];
    *failures.choose(rng).unwrap()
}
