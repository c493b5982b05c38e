//! How each strategy has done.

use rps_contract::{Game, Phase, Seat};

use crate::Strategy;

/// A plot needs no more points than this.
const MAX_SAMPLES: u64 = 400;

/// One strategy's results, over all of its players.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// The strategy.
    pub strategy: Strategy,
    /// What its players gained or lost in finished games, in base units.
    pub net: i128,
    /// Its row of the cross-table: one tally for each standing, in the same order.
    pub against: Vec<Tally>,
    /// Its net result over time, as pairs of milliseconds and base units.
    pub history: Vec<(u64, i128)>,
}

/// Games between two strategies. A forfeit is a win or a loss, and an abandoned game a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Pots taken.
    pub wins: u64,
    /// Pots that the opponent took.
    pub losses: u64,
    /// Pots that nobody took.
    pub draws: u64,
}

pub(super) struct Standings {
    pub(super) rows: Vec<Standing>,
    pub(super) finished: u64,
    games: u64,
}

impl Standings {
    pub(super) fn new(strategies: &[Strategy], games: u64) -> Self {
        let mut distinct = Vec::new();
        for &strategy in strategies {
            if !distinct.contains(&strategy) {
                distinct.push(strategy);
            }
        }
        let against = vec![Tally::default(); distinct.len()];
        let row = |strategy| Standing {
            strategy,
            net: 0,
            against: against.clone(),
            history: vec![(0, 0)],
        };
        Self { rows: distinct.into_iter().map(row).collect(), finished: 0, games }
    }

    /// Counts a finished game, in which each seat had this strategy and this gain.
    pub(super) fn record(
        &mut self,
        game: &Game,
        strategies: [Strategy; 2],
        gains: [i128; 2],
        now_ms: u64,
    ) {
        let Phase::Complete { winner, .. } = game.phase else { return };
        let places = strategies
            .map(|wanted| self.rows.iter().position(|row| row.strategy == wanted).unwrap_or(0));
        for seat in Seat::BOTH {
            let row = &mut self.rows[seat.pick(places)];
            row.net += seat.pick(gains);
            let tally = &mut row.against[seat.other().pick(places)];
            match winner {
                None => tally.draws += 1,
                Some(winner) if winner == seat => tally.wins += 1,
                Some(_) => tally.losses += 1,
            }
        }
        self.finished += 1;
        if self.finished.is_multiple_of(self.games.div_ceil(MAX_SAMPLES))
            || self.finished == self.games
        {
            self.rows.iter_mut().for_each(|row| row.history.push((now_ms, row.net)));
        }
    }
}
