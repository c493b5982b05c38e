//! Ratings from the scores of a round robin, with their uncertainty.
//!
//! A rating is the mean of a player's margins against all players, counting 0 against itself.
//! Without forfeits, those are the ratings whose differences fit all margins best by least squares.
//!
//! The rounds of a match depend on each other, since bots lock into patterns. So each match is one
//! sample, and chance is measured by how the matches of one pair differ.

#[cfg(test)]
mod tests;

use rps_contract::Seat;

use super::result::MatchResult;
use crate::Tally;

/// 95% of a normal distribution lies within this many standard errors of its mean.
const Z_SCORE_95: f64 = 1.96;
/// A few matches can all agree by luck, and then show no variance. So every player's variance
/// also counts one upset that was not seen: a score of 1 that might have been -1.
const UPSET_SIZE: f64 = 2.0;

/// One player's matches against another.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeadToHead {
    /// Matches won, lost and drawn.
    pub tally: Tally,
    /// The rounds that were completed in them.
    pub rounds: u64,
    /// How many of them this player forfeited.
    pub forfeits: u64,
    score_sum: f64,
    squared_score_sum: f64,
}

impl HeadToHead {
    /// The mean of the player's scores in them, from -1 to 1.
    pub fn margin(&self) -> f64 {
        self.score_sum / self.match_count().max(1.0)
    }

    fn match_count(&self) -> f64 {
        self.tally.games() as f64
    }

    /// The variance of the margin, as far as the matches show it.
    fn variance(&self) -> f64 {
        let count = self.match_count();
        if count < 2.0 {
            return 0.0;
        }
        let squared_deviations = self.squared_score_sum - self.score_sum * self.margin();
        squared_deviations.max(0.0) / (count - 1.0) / count
    }

    /// Counts a match in which this player had `seat`.
    fn add_match(&mut self, result: &MatchResult, seat: Seat) {
        let score = result.score(seat);
        self.tally.count(seat, result.winner);
        self.rounds += u64::from(result.completed_rounds);
        self.forfeits += u64::from(result.is_forfeited_by(seat));
        self.score_sum += score;
        self.squared_score_sum += score * score;
    }
}

/// A player's rating and results.
#[derive(Clone, Debug)]
pub struct PlayerRating {
    /// Its index into the league's names.
    pub player: usize,
    /// Its mean margin against all players, itself included.
    pub rating: f64,
    /// Half of the width of the rating's 95% interval.
    pub uncertainty: f64,
    /// Its matches.
    pub tally: Tally,
    /// How many of them it forfeited.
    pub forfeits: u64,
    /// How it did against each player, in the order of the league's names.
    pub against: Vec<HeadToHead>,
    /// The variance of the sum of its margins.
    variance_sum: f64,
    size: LeagueSize,
}

impl PlayerRating {
    fn new(player: usize, against: Vec<HeadToHead>, size: LeagueSize) -> Self {
        let mut tally = Tally::default();
        for meeting in &against {
            tally += meeting.tally;
        }
        let forfeits = against.iter().map(|meeting| meeting.forfeits).sum();
        let margin_sum: f64 = against.iter().map(HeadToHead::margin).sum();
        let seen_variance: f64 = against.iter().map(HeadToHead::variance).sum();
        let variance_sum = seen_variance + (UPSET_SIZE / size.matches_per_pair).powi(2);
        let rating = round_to_millionths(margin_sum / size.players);

        let measured = size.half_width(variance_sum);
        let half_width = measured.unwrap_or(f64::INFINITY).min(size.widest_half_width());
        let uncertainty = round_to_millionths(half_width);
        Self { player, rating, uncertainty, tally, forfeits, against, variance_sum, size }
    }

    /// Whether chance could well explain the gap between the ratings of two different players.
    /// With one match for each pair, it always could.
    pub fn is_close_to(&self, other: &Self) -> bool {
        if self.player == other.player {
            return false;
        }
        // Their matches against each other move both ratings, in opposite directions.
        let own_variance = self.against[other.player].variance();
        let their_variance = other.against[self.player].variance();
        let shared = 2.0 * (own_variance * their_variance).sqrt();
        let gap_variance = self.variance_sum + other.variance_sum + shared;
        let gap = (self.rating - other.rating).abs();
        self.size.half_width(gap_variance).is_none_or(|half_width| gap <= half_width)
    }
}

/// The counts that turn a variance into an interval.
#[derive(Clone, Copy, Debug)]
struct LeagueSize {
    players: f64,
    matches_per_pair: f64,
}

impl LeagueSize {
    /// Half of the 95% interval, in units of rating, of a sum of margins with this variance.
    /// With one match for each pair, no variance has been measured.
    fn half_width(self, variance: f64) -> Option<f64> {
        let degrees_of_freedom = (self.players - 1.0) * (self.matches_per_pair - 1.0);
        if degrees_of_freedom < 1.0 {
            return None;
        }
        Some(student_t_95(degrees_of_freedom) * variance.sqrt() / self.players)
    }

    /// The half width if every match were the toss of a coin between -1 and 1.
    fn widest_half_width(self) -> f64 {
        let variance = (self.players - 1.0) / self.matches_per_pair;
        Z_SCORE_95 * variance.sqrt() / self.players
    }
}

/// The same as [`Z_SCORE_95`] for Student's t distribution, within 1% from 3 degrees of freedom.
/// With fewer, the unseen upset alone makes an interval wider than any gap.
fn student_t_95(degrees_of_freedom: f64) -> f64 {
    Z_SCORE_95 + 2.4 / degrees_of_freedom + 3.6 / degrees_of_freedom.powi(2)
}

/// Rounding keeps the last bit of a sum from deciding a rank. Adding 0.0 turns -0.0 into 0.0.
fn round_to_millionths(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

/// Rates the players of a whole round robin, and sorts them, the best first.
pub(super) fn rate_players(
    player_count: usize,
    matches_per_pair: u64,
    results: &[MatchResult],
) -> Vec<PlayerRating> {
    let mut table = vec![vec![HeadToHead::default(); player_count]; player_count];
    for result in results {
        let [one, two] = result.players;
        table[one][two].add_match(result, Seat::One);
        table[two][one].add_match(result, Seat::Two);
    }
    let size =
        LeagueSize { players: player_count as f64, matches_per_pair: matches_per_pair as f64 };
    let rows = table.into_iter().enumerate();
    let mut ratings: Vec<_> =
        rows.map(|(player, row)| PlayerRating::new(player, row, size)).collect();
    ratings.sort_by(|a, b| b.rating.total_cmp(&a.rating).then(b.tally.wins.cmp(&a.tally.wins)));
    ratings
}
