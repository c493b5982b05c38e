//! Least-squares ratings from the margins of a round robin, with their uncertainty.
//!
//! A match's margin is rounds won less rounds lost, over rounds played. The ratings whose
//! differences fit all margins best are each player's mean margin, counting 0 against itself.

use std::collections::HashMap;

use rps_contract::{Address, Game, Outcome, Phase, Score, Seat};

use crate::{Key, Tally};

/// 95% of a normal distribution lies within this many standard errors of its mean.
const Z_SCORE_95: f64 = 1.96;
/// It takes this many forfeits in a row to show that a player always fails.
const MIN_MATCHES_FOR_FORFEIT_RATE: f64 = 3.0;

/// One player's matches against another.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeadToHead {
    /// Matches won, lost and drawn.
    pub tally: Tally,
    /// The rounds that were completed in them.
    pub rounds: u64,
    /// How many of the matches this player lost by forfeit.
    forfeits: f64,
    margin_sum: f64,
    squared_margin_sum: f64,
    /// The sum over the matches of the variance that chance within each gives its margin.
    variance_sum: f64,
}

impl HeadToHead {
    /// The mean of its matches' margins, from -1 to 1.
    pub fn margin(&self) -> f64 {
        self.margin_sum / self.match_count().max(1.0)
    }

    fn match_count(&self) -> f64 {
        self.tally.games() as f64
    }

    /// The variance of the mean margin: estimated from the rounds within matches, or from how whole
    /// matches differed, whichever gives more.
    fn variance(&self) -> f64 {
        let count = self.match_count().max(1.0);
        let squared_deviations = self.squared_margin_sum - self.margin_sum * self.margin();
        let between_matches = squared_deviations / (count - 1.0).max(1.0);
        let within_matches = self.variance_sum / count;
        between_matches.max(within_matches) / count
    }

    /// Counts a finished match in which this player had `seat`.
    fn add_match(&mut self, game: &Game, seat: Seat) {
        let Phase::Complete { outcome, winner, play: Some(play), .. } = game.phase else { return };
        self.tally.count(seat, winner);
        let margin = if matches!(outcome, Outcome::Won | Outcome::Draw) {
            self.rounds += u64::from(play.round);
            MatchMargin::from_score(play.score, play.round, seat)
        } else {
            // The match ended in the middle of its last round.
            self.rounds += u64::from(play.round) - 1;
            MatchMargin::from_timeout(winner, seat)
        };
        if outcome == Outcome::Forfeit && winner != Some(seat) {
            self.forfeits += 1.0;
        }
        self.margin_sum += margin.value;
        self.squared_margin_sum += margin.value * margin.value;
        self.variance_sum += margin.variance;
    }
}

/// One player's margin in one match.
struct MatchMargin {
    value: f64,
    /// Its variance, if the rounds are independent.
    variance: f64,
}

impl MatchMargin {
    fn from_score(Score(rounds_won): Score, rounds: u16, seat: Seat) -> Self {
        let won = f64::from(seat.pick(rounds_won));
        let lost = f64::from(seat.other().pick(rounds_won));
        let rounds = f64::from(rounds);
        // For the variance, one round won and one lost are added, so that a few rounds which all
        // went one way do not look certain.
        let padded_rounds = rounds + 2.0;
        let mean_square = (won + lost + 2.0) / padded_rounds;
        let mean = (won - lost) / padded_rounds;
        let round_variance = mean_square - mean.powi(2);
        Self { value: (won - lost) / rounds, variance: round_variance / padded_rounds }
    }

    fn from_timeout(winner: Option<Seat>, seat: Seat) -> Self {
        let value = match winner {
            Some(winner) if winner == seat => 1.0,
            Some(_) => -1.0,
            None => 0.0,
        };
        Self { value, variance: 0.0 }
    }
}

/// A player's rating and results.
#[derive(Clone, Debug)]
pub struct PlayerRating {
    /// Its index into the league's names.
    pub player: usize,
    /// The margin that it is fitted to have over a player rated 0.
    pub rating: f64,
    /// Half of the width of the rating's 95% interval.
    pub uncertainty: f64,
    /// Its matches.
    pub tally: Tally,
    /// How it did against each player, in the order of the league's names.
    pub against: Vec<HeadToHead>,
    /// The variance of the rating.
    variance: f64,
}

impl PlayerRating {
    fn new(player: usize, against: Vec<HeadToHead>) -> Self {
        let mut tally = Tally::default();
        for meeting in &against {
            tally += meeting.tally;
        }
        let count = against.len() as f64;
        let mean_margin = against.iter().map(HeadToHead::margin).sum::<f64>() / count;
        let variance = against.iter().map(HeadToHead::variance).sum::<f64>() / (count * count);
        let rating = round_to_millionths(mean_margin);
        let uncertainty = round_to_millionths(Z_SCORE_95 * variance.sqrt());
        Self { player, rating, uncertainty, tally, against, variance }
    }

    /// Whether chance could well explain the gap between the ratings of two different players.
    pub fn is_close_to(&self, other: &Self) -> bool {
        // Their matches against each other move both ratings, in opposite directions.
        let player_count = self.against.len() as f64;
        let shared_variance = self.against[other.player].variance() / player_count.powi(2);
        let gap_variance = self.variance + other.variance + 2.0 * shared_variance;
        let gap = (self.rating - other.rating).abs();
        self.player != other.player && gap <= Z_SCORE_95 * gap_variance.sqrt()
    }
}

/// Rounding keeps the last bit of a sum from deciding a rank. Adding 0.0 turns -0.0 into 0.0.
fn round_to_millionths(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

/// Rates the owners of `keys` by their finished games, and sorts them, the best first.
pub(super) fn rate_players<'a>(
    keys: &[Key],
    games: impl Iterator<Item = &'a Game>,
) -> Vec<PlayerRating> {
    let mut table = cross_table(keys, games);
    add_forfeit_variances(&mut table);
    let mut ratings: Vec<PlayerRating> =
        table.into_iter().enumerate().map(|(player, row)| PlayerRating::new(player, row)).collect();
    ratings.sort_by(|a, b| b.rating.total_cmp(&a.rating).then(b.tally.wins.cmp(&a.tally.wins)));
    ratings
}

/// A row for each player, with a column for each opponent.
fn cross_table<'a>(keys: &[Key], games: impl Iterator<Item = &'a Game>) -> Vec<Vec<HeadToHead>> {
    let indexes: HashMap<Address, usize> = keys.iter().map(Key::address).zip(0..).collect();
    let mut table = vec![vec![HeadToHead::default(); keys.len()]; keys.len()];
    for game in games {
        let index_of = |seat| indexes.get(&game.player(seat)?).copied();
        if let Some(one) = index_of(Seat::One)
            && let Some(two) = index_of(Seat::Two)
        {
            table[one][two].add_match(game, Seat::One);
            table[two][one].add_match(game, Seat::Two);
        }
    }
    table
}

/// Adds to the variance of each match the chance that either player might have forfeited it.
fn add_forfeit_variances(table: &mut [Vec<HeadToHead>]) {
    let variances: Vec<f64> = table.iter().map(|row| forfeit_variance(row)).collect();
    for (row, own_variance) in table.iter_mut().zip(&variances) {
        for (meeting, opponent_variance) in row.iter_mut().zip(&variances) {
            meeting.variance_sum += meeting.match_count() * (own_variance + opponent_variance);
        }
    }
}

/// The variance that a player adds to each of its matches by forfeiting only sometimes.
fn forfeit_variance(row: &[HeadToHead]) -> f64 {
    let forfeits: f64 = row.iter().map(|meeting| meeting.forfeits).sum();
    let matches: f64 = row.iter().map(HeadToHead::match_count).sum();
    let forfeit_rate = forfeits / matches.max(MIN_MATCHES_FOR_FORFEIT_RATE);
    // This is the variance of a margin that is -1 at that rate, and otherwise +1.
    4.0 * forfeit_rate * (1.0 - forfeit_rate)
}
