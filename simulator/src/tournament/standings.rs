//! Adding up the results of each strategy in a tournament.

use rps_contract::{Game, Outcome, Phase, Seat};

use crate::{Strategy, Tally};

/// A plot needs no more points than this.
const MAX_HISTORY_POINTS: u64 = 400;

/// One strategy's results, over all of its players.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StrategyStanding {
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
    /// How long those players' stakes were locked, in all, from their last move to their payout.
    pub stalled_ms: u64,
}

/// A finished game, with the strategy and the gain of each seat.
pub(super) struct FinishedGame<'a> {
    pub(super) game: &'a Game,
    pub(super) strategies: [Strategy; 2],
    pub(super) gains: [i128; 2],
    /// How long nobody had acted before it ended.
    pub(super) idle_ms: u64,
}

pub(super) struct Standings {
    /// One for each distinct strategy.
    pub(super) rows: Vec<StrategyStanding>,
    pub(super) games_finished: u64,
    total_games: u64,
}

impl Standings {
    pub(super) fn new(strategies: &[Strategy], total_games: u64) -> Self {
        let mut distinct = Vec::new();
        for &strategy in strategies {
            if !distinct.contains(&strategy) {
                distinct.push(strategy);
            }
        }
        let empty_row = |&strategy: &Strategy| StrategyStanding {
            strategy,
            net: 0,
            against: vec![Tally::default(); distinct.len()],
            history: vec![(0, 0)],
            bonds: 0,
            stalled_games: 0,
            stalled_ms: 0,
        };
        Self { rows: distinct.iter().map(empty_row).collect(), games_finished: 0, total_games }
    }

    pub(super) fn record(&mut self, finished: &FinishedGame<'_>, now_ms: u64) {
        let &FinishedGame { game, strategies, gains, idle_ms } = finished;
        let Phase::Complete { winner, outcome, .. } = game.phase else { return };
        let row_indexes = strategies.map(|strategy| self.row_index(strategy));
        for seat in Seat::BOTH {
            let row = &mut self.rows[seat.pick(row_indexes)];
            row.net += seat.pick(gains);
            row.against[seat.other().pick(row_indexes)].count(seat, winner);
        }
        if outcome == Outcome::Forfeit
            && let Some(winner) = winner
        {
            let bond = i128::from(game.terms.bond.0);
            self.rows[winner.pick(row_indexes)].bonds += bond;
            let loser_row = &mut self.rows[winner.other().pick(row_indexes)];
            loser_row.bonds -= bond;
            if winner.pick(strategies).plays_fair() {
                loser_row.stalled_games += 1;
                loser_row.stalled_ms += idle_ms;
            }
        }
        self.games_finished += 1;
        self.sample_history(now_ms);
    }

    #[expect(clippy::expect_used, reason = "players only have strategies that `new` was given")]
    fn row_index(&self, strategy: Strategy) -> usize {
        self.rows.iter().position(|row| row.strategy == strategy).expect("each strategy has a row")
    }

    /// Adds a point to each history at even intervals of games, and after the last game.
    fn sample_history(&mut self, now_ms: u64) {
        let games_per_point = self.total_games.div_ceil(MAX_HISTORY_POINTS);
        let is_last_game = self.games_finished == self.total_games;
        if self.games_finished.is_multiple_of(games_per_point) || is_last_game {
            for row in &mut self.rows {
                row.history.push((now_ms, row.net));
            }
        }
    }
}
