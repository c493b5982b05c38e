//! How one match ended, and what each player scores for it.

use rps_contract::{Game, Outcome, Phase, Score, Seat};

/// A finished match.
#[derive(Clone, Copy, Debug)]
pub(super) struct MatchResult {
    /// Who sat in each seat, as an index into the league's names.
    pub(super) players: [usize; 2],
    pub(super) winner: Option<Seat>,
    pub(super) rounds_won: Score,
    pub(super) completed_rounds: u16,
    pub(super) scheduled_rounds: u32,
    /// Whether it ended because someone missed a deadline.
    pub(super) is_cut_short: bool,
}

impl MatchResult {
    /// `None` if the game was not played to an end.
    pub(super) fn of(game: &Game, players: [usize; 2]) -> Option<Self> {
        let Phase::Complete { outcome, winner, play: Some(play), .. } = game.phase else {
            return None;
        };
        let is_cut_short = matches!(outcome, Outcome::Forfeit | Outcome::Abandoned);
        Some(Self {
            players,
            winner,
            rounds_won: play.score,
            completed_rounds: play.round - u16::from(is_cut_short),
            scheduled_rounds: game.terms.rounds,
            is_cut_short,
        })
    }

    /// Whether the player missed a deadline. In an abandoned match, both did.
    pub(super) fn is_forfeited_by(&self, seat: Seat) -> bool {
        self.is_cut_short && self.winner != Some(seat)
    }

    /// The player's score, from -1 to 1.
    pub(super) fn score(&self, seat: Seat) -> f64 {
        if self.is_forfeited_by(seat) {
            return -1.0;
        }
        let Score(rounds_won) = self.rounds_won;
        let lead = f64::from(seat.pick(rounds_won)) - f64::from(seat.other().pick(rounds_won));
        if self.is_cut_short {
            // The rounds that the opponent's failure left unplayed say nothing about this player.
            return lead / f64::from(self.scheduled_rounds);
        }
        // A match ends as soon as it is decided, and then counts in full.
        lead / f64::from(self.completed_rounds)
    }
}
