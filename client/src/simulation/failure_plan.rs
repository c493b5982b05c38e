//! What goes wrong in one run, and when.

use std::ops::Range;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use strum::VariantArray;

use super::lies::Lie;
use super::{Dice, dice};

/// With a liar about, the honest nodes are never out of reach for as long as a player's least
/// patience with too few of them.
const LONGEST_STORM_WITH_A_LIAR: Duration = Duration::from_millis(2_500);
/// So many timeouts of weather are made. After them the network is calm.
const HORIZON: u32 = 16;

/// How a node, or the way to it, is failing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trouble {
    /// Requests and replies are lost, delayed and repeated.
    Lossy,
    /// Connections are refused.
    Down,
    /// Nothing is answered.
    Hung,
    /// Reads are this far behind.
    Lagging(Duration),
    /// It has lost its engine: reads stand still, and transactions go nowhere.
    Stalled,
    /// Reads are right, and transactions go nowhere.
    Dropping,
    /// It serves another chain.
    Foreign,
    Lying(Lie),
}

#[derive(Clone, Debug)]
pub(super) struct Spell {
    node: usize,
    pub(super) span: Range<Duration>,
    pub(super) trouble: Trouble,
}

#[derive(Clone, Debug)]
pub(super) struct Weather {
    pub(super) seed: u64,
    pub(super) nodes: usize,
    /// Of every game's commit and reveal.
    pub(super) timeout: Duration,
    /// The most that each node's messages take one way, when all is well.
    pub(super) latencies: Vec<Duration>,
    /// Of two at once on a node, the earlier in this list holds.
    spells: Vec<Spell>,
    /// When the player's process is dead.
    pub(super) deaths: Vec<Range<Duration>>,
    /// When every node starts again on a new chain.
    pub(super) reset_at: Option<Duration>,
}

impl Weather {
    /// Enough honest nodes can be reached in time. Fewer than a quorum fail for good, in any way.
    /// The rest, and the player, fail in storms that last a quarter of a timeout at most, and are
    /// at least a timeout apart.
    pub(super) fn bearable(seed: u64) -> Self {
        let dice = &mut dice(seed, 0);
        let mut weather = Self::calm(seed, dice);
        let faulty = dice.random_range(0..=(weather.nodes - 1) / 3);
        weather.spoil(faulty, dice);
        let longest = if weather.has_liar() { LONGEST_STORM_WITH_A_LIAR } else { Duration::MAX };
        weather.brew(longest.min(weather.timeout / 4), dice);
        if faulty == 0 && dice.random_ratio(1, 3) {
            let reset_at = dice.random_range(weather.timeout / 2..weather.timeout * 3);
            // One that starts as the nodes change over finds two chains, and rightly refuses them.
            weather.deaths.retain(|death| death.end.abs_diff(reset_at) > weather.timeout / 2);
            weather.reset_at = Some(reset_at);
        }
        weather
    }

    /// Any number of nodes fail for good, and storms outlast deadlines.
    pub(super) fn foul(seed: u64) -> Self {
        let dice = &mut dice(seed, 1);
        let mut weather = Self::calm(seed, dice);
        weather.spoil(dice.random_range(0..=weather.nodes), dice);
        weather.brew(weather.timeout * 4, dice);
        weather
    }

    /// So many nodes, all near and well.
    pub(super) fn perfect(nodes: usize) -> Self {
        let latencies = vec![Duration::from_millis(2); nodes];
        Self { nodes, latencies, ..Self::calm(0, &mut dice(0, 0)) }
    }

    fn calm(seed: u64, dice: &mut Dice) -> Self {
        let nodes = *[1, 1, 2, 4, 4, 4, 7].choose(dice).unwrap();
        let timeout = Duration::from_secs(*[10, 10, 20, 60].choose(dice).unwrap());
        let latencies = (0..nodes).map(|_| Duration::from_millis(dice.random_range(2..200)));
        let latencies = latencies.collect();
        Self { seed, nodes, timeout, latencies, spells: vec![], deaths: vec![], reset_at: None }
    }

    /// Has the first so many nodes, which a client prefers, fail for good.
    fn spoil(&mut self, faulty: usize, dice: &mut Dice) {
        for node in 0..faulty {
            let (trouble, from) = match dice.random_range(0..8) {
                0 => (Trouble::Foreign, Duration::from_secs(4)..self.timeout * 2),
                1..4 => (passing_trouble(self.timeout * 2, dice), Duration::ZERO..self.timeout * 2),
                4 => (Trouble::Lying(Lie::Baits), Duration::ZERO..Duration::from_secs(2)),
                _ => (
                    Trouble::Lying(*Lie::VARIANTS.choose(dice).unwrap()),
                    Duration::ZERO..Duration::from_secs(2),
                ),
            };
            // A liar does best by answering first.
            self.latencies[node] = Duration::from_millis(2);
            self.spells.push(Spell { node, span: dice.random_range(from)..Duration::MAX, trouble });
        }
    }

    fn brew(&mut self, longest: Duration, dice: &mut Dice) {
        // A player that starts among nodes of two chains refuses them, as it should.
        let may_die = self.has_one_chain();
        let mut start = dice.random_range(Duration::from_secs(1)..self.timeout);
        while start < self.timeout * HORIZON {
            let span = start..start + dice.random_range(longest / 4..longest);
            // The player's own link fails the same way for every node.
            let shared = dice.random_ratio(1, 2).then(|| passing_trouble(longest, dice));
            for node in 0..self.nodes {
                if shared.is_some() || dice.random_ratio(3, 4) {
                    let trouble = shared.unwrap_or_else(|| passing_trouble(longest, dice));
                    self.spells.push(Spell { node, span: span.clone(), trouble });
                }
            }
            if may_die && dice.random_ratio(1, 3) {
                self.deaths.push(span.start..dice.random_range(span.clone()));
            }
            start = span.end + dice.random_range(self.timeout..self.timeout * 3 / 2);
        }
    }

    pub(super) fn spell(&self, node: usize, now: Duration) -> Option<&Spell> {
        self.spells.iter().find(|spell| spell.node == node && spell.span.contains(&now))
    }

    /// Whether no node lies, or speaks of another chain.
    pub(super) fn is_honest(&self) -> bool {
        !self.has_liar() && self.has_one_chain()
    }

    fn has_one_chain(&self) -> bool {
        self.spells.iter().all(|spell| spell.trouble != Trouble::Foreign)
    }

    fn has_liar(&self) -> bool {
        self.spells.iter().any(|spell| matches!(spell.trouble, Trouble::Lying(_)))
    }
}

fn passing_trouble(most_lag: Duration, dice: &mut Dice) -> Trouble {
    use Trouble::{Down, Dropping, Hung, Lagging, Lossy, Stalled};
    let lag = dice.random_range(Duration::ZERO..most_lag);
    *[Lossy, Lossy, Lossy, Down, Hung, Lagging(lag), Stalled, Dropping].choose(dice).unwrap()
}
