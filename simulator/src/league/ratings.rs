//! Least-squares ratings from the margins of a round robin, with their uncertainty.
//!
//! A match's margin is rounds won less rounds lost, over rounds played. The ratings whose
//! differences fit all margins best are each player's mean margin, counting 0 against itself.

use std::collections::HashMap;

use rps_contract::{Game, Outcome, Phase, Score, Seat};

use crate::{Key, Tally};

/// So many standard errors hold 95% of a normal distribution.
const CONFIDENCE: f64 = 1.96;

/// One player's matches against another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meeting {
    /// Matches won, lost and drawn.
    pub tally: Tally,
    /// The rounds that were played out in them.
    pub rounds: u64,
    /// Those of the matches that this player lost by forfeit.
    forfeits: f64,
    margins: f64,
    squared_margins: f64,
    /// What chance within each match adds to the variance of its margin.
    variances: f64,
}

/// A player's place in the league.
#[derive(Clone, Debug)]
pub struct Rated {
    /// Its place among the league's names.
    pub player: usize,
    /// The margin that it is fitted to have over a player rated 0.
    pub rating: f64,
    /// Half of the width of the rating's 95% interval.
    pub uncertainty: f64,
    /// Its matches.
    pub tally: Tally,
    /// How it did against each player, by their place among the names.
    pub against: Vec<Meeting>,
    variance: f64,
}

impl Meeting {
    fn matches(&self) -> f64 {
        self.tally.games() as f64
    }

    /// The mean of its matches' margins, from -1 to 1.
    pub fn margin(&self) -> f64 {
        self.margins / self.matches().max(1.0)
    }

    /// The variance of that mean: by the rounds within matches, or by how whole matches differed,
    /// whichever is more.
    fn variance(&self) -> f64 {
        let count = self.matches().max(1.0);
        let between =
            (self.squared_margins - self.margins * self.margin()) / (count - 1.0).max(1.0);
        between.max(self.variances / count) / count
    }

    fn add(&mut self, game: &Game, seat: Seat) {
        let Phase::Complete { outcome, winner, play: Some(play), .. } = game.phase else { return };
        let was_played_out = matches!(outcome, Outcome::Won | Outcome::Draw);
        let (margin, variance) = match winner {
            _ if was_played_out => margin_of(play.score, play.round, seat),
            Some(winner) => (if winner == seat { 1.0 } else { -1.0 }, 0.0),
            None => (0.0, 0.0),
        };
        self.tally.count(seat, winner);
        self.rounds += u64::from(play.round) - u64::from(!was_played_out);
        self.forfeits += f64::from(outcome == Outcome::Forfeit && winner != Some(seat));
        self.margins += margin;
        self.squared_margins += margin * margin;
        self.variances += variance;
    }
}

/// A margin, and its variance if the rounds were independent. For that, one round won and one
/// lost are added, so that a few rounds which all went one way do not look certain.
fn margin_of(Score(score): Score, rounds: u16, seat: Seat) -> (f64, f64) {
    let [won, lost] = [seat, seat.other()].map(|side| f64::from(side.pick(score)));
    let (rounds, padded) = (f64::from(rounds), f64::from(rounds) + 2.0);
    let variance = (won + lost + 2.0) / padded - ((won - lost) / padded).powi(2);
    ((won - lost) / rounds, variance / padded)
}

impl Rated {
    fn new(player: usize, against: Vec<Meeting>) -> Self {
        let (count, mut tally) = (against.len() as f64, Tally::default());
        for meeting in &against {
            tally += meeting.tally;
        }
        let rating = against.iter().map(Meeting::margin).sum::<f64>() / count;
        let variance = against.iter().map(Meeting::variance).sum::<f64>() / (count * count);
        // Rounding keeps the last bit of a sum from deciding a rank.
        let [rating, uncertainty] =
            [rating, CONFIDENCE * variance.sqrt()].map(|value| (value * 1e6).round() / 1e6 + 0.0);
        Self { player, rating, uncertainty, tally, against, variance }
    }

    /// Whether chance could well explain the gap between the two ratings.
    pub fn is_close_to(&self, other: &Self) -> bool {
        // Their own matches move both ratings, in opposite ways.
        let shared = self.against[other.player].variance() / (self.against.len() as f64).powi(2);
        let variance = self.variance + other.variance + 2.0 * shared;
        self.player != other.player
            && (self.rating - other.rating).abs() <= CONFIDENCE * variance.sqrt()
    }
}

/// What a player's failing only sometimes adds to the variance of each of its matches. It takes a
/// few forfeits in a row to show that it always fails.
fn unreliability(row: &[Meeting]) -> f64 {
    let forfeits: f64 = row.iter().map(|meeting| meeting.forfeits).sum();
    let rate = forfeits / row.iter().map(Meeting::matches).sum::<f64>().max(3.0);
    4.0 * rate * (1.0 - rate)
}

pub(super) fn rate<'a>(keys: &[Key], games: impl Iterator<Item = &'a Game>) -> Vec<Rated> {
    let places: HashMap<_, _> = keys.iter().map(Key::address).zip(0..).collect();
    let mut table = vec![vec![Meeting::default(); keys.len()]; keys.len()];
    for game in games {
        let place = |seat| places.get(&game.player(seat)?).copied();
        for seat in Seat::BOTH {
            if let Some((own, other)) = place(seat).zip(place(seat.other())) {
                let row: &mut Vec<Meeting> = &mut table[own];
                row[other].add(game, seat);
            }
        }
    }
    let unreliabilities = Vec::from_iter(table.iter().map(|row| unreliability(row)));
    for (row, own) in table.iter_mut().zip(&unreliabilities) {
        for (meeting, other) in row.iter_mut().zip(&unreliabilities) {
            meeting.variances += meeting.matches() * (own + other);
        }
    }
    let mut rated =
        Vec::from_iter(table.into_iter().enumerate().map(|(player, row)| Rated::new(player, row)));
    rated.sort_by(|a, b| b.rating.total_cmp(&a.rating).then(b.tally.wins.cmp(&a.tally.wins)));
    rated
}
