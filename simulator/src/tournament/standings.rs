//! How each strategy has done.

use rps_contract::{Game, Outcome, Phase, Seat};

use crate::{Strategy, Tally};

/// A plot needs no more points than this.
const MAX_SAMPLES: u64 = 400;

/// One strategy's results, over all of its players.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The strategy.
    pub strategy: Strategy,
    /// What its players gained or lost in finished games, in base units.
    pub net: i128,
    /// Its row of the cross-table: one tally for each standing, in the same order.
    pub against: Vec<Tally>,
    /// Its net result over time, as pairs of milliseconds and base units.
    pub history: Vec<(u64, i128)>,
    /// The part of `net` that is forfeited bonds. No strategy looks at the bond, so the rest is
    /// what it would have made without one.
    pub bonds: i128,
    /// The games in which it went silent on a player who plays fair.
    pub stalled_games: u64,
    /// How long those players' stakes lay locked, in all, from their last move to their payout.
    pub stalled_ms: u64,
}

/// A finished game, with the strategy and the gain of each seat.
pub(super) struct Ending<'a> {
    pub(super) game: &'a Game,
    pub(super) strategies: [Strategy; 2],
    pub(super) gains: [i128; 2],
    /// How long nobody had moved before it ended.
    pub(super) silence_ms: u64,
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
            bonds: 0,
            stalled_games: 0,
            stalled_ms: 0,
        };
        Self { rows: distinct.into_iter().map(row).collect(), finished: 0, games }
    }

    pub(super) fn record(&mut self, ending: &Ending<'_>, now_ms: u64) {
        let &Ending { game, strategies, gains, silence_ms } = ending;
        let Phase::Complete { winner, outcome, .. } = game.phase else { return };
        let places = strategies
            .map(|wanted| self.rows.iter().position(|row| row.strategy == wanted).unwrap_or(0));
        for seat in Seat::BOTH {
            let row = &mut self.rows[seat.pick(places)];
            row.net += seat.pick(gains);
            row.against[seat.other().pick(places)].count(seat, winner);
        }
        if let (Outcome::Forfeit, Some(winner)) = (outcome, winner) {
            let bond = i128::from(game.terms.bond.0);
            self.rows[winner.pick(places)].bonds += bond;
            let silent = &mut self.rows[winner.other().pick(places)];
            silent.bonds -= bond;
            if winner.pick(strategies).plays_fair() {
                silent.stalled_games += 1;
                silent.stalled_ms += silence_ms;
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
