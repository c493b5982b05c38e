//! Playing one match without a ledger, and recording the moves that were chosen in it.

use rps_contract::{Hash, Move, Score, Seat, Terms, beats};

use crate::{Bot, Strategy};

/// What a player does in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundAction {
    /// Commits to the move, and reveals it.
    Shows(Move),
    /// Commits to the move, and reveals only once it has seen that it does not lose.
    Withholds(Move),
    /// Sends the opponent's commitment, which it cannot open.
    Copies,
    /// Does not commit.
    Silent,
}

/// What both seats did in each round of a match.
#[derive(Clone, Debug)]
pub struct MatchTranscript {
    /// The rounds in which both moves were revealed.
    pub(super) completed_rounds: Vec<[Move; 2]>,
    /// The round after those, if the match ended with a timeout.
    pub(super) timed_out_round: Option<[RoundAction; 2]>,
}

impl MatchTranscript {
    /// Whether `seat` missed a deadline.
    pub(super) fn is_late(&self, seat: Seat) -> bool {
        let Some(plays) = self.timed_out_round else { return false };
        match seat.pick(plays) {
            RoundAction::Shows(_) => false,
            // It has committed, and no reveal is due unless the opponent commits too.
            RoundAction::Withholds(_) => seat.other().pick(plays) != RoundAction::Silent,
            RoundAction::Copies | RoundAction::Silent => true,
        }
    }
}

/// Plays rounds until the rules would end the match. `next_play` is called for each seat in each
/// round, and is given only the round before: that seat's own move, and then the opponent's.
pub fn record_match(
    terms: &Terms,
    mut next_play: impl FnMut(Seat, Option<[Move; 2]>) -> RoundAction,
) -> MatchTranscript {
    let mut completed_rounds: Vec<[Move; 2]> = Vec::new();
    let mut score = Score::default();
    while !terms.is_decided(score, completed_rounds.len() as u16) {
        let last_round = completed_rounds.last();
        let plays = Seat::BOTH.map(|seat| {
            let own_move_first =
                last_round.map(|&moves| [seat.pick(moves), seat.other().pick(moves)]);
            next_play(seat, own_move_first)
        });
        let Some(moves) = revealed_moves(plays) else {
            return MatchTranscript { completed_rounds, timed_out_round: Some(plays) };
        };
        score = score.after(moves.into());
        completed_rounds.push(moves);
    }
    MatchTranscript { completed_rounds, timed_out_round: None }
}

/// Both moves of a round, if both get revealed.
fn revealed_moves(plays: [RoundAction; 2]) -> Option<[Move; 2]> {
    match plays {
        [RoundAction::Shows(one), RoundAction::Shows(two)] => Some([one, two]),
        [RoundAction::Shows(one), RoundAction::Withholds(two)] if !beats(one, two) => {
            Some([one, two])
        }
        [RoundAction::Withholds(one), RoundAction::Shows(two)] if !beats(two, one) => {
            Some([one, two])
        }
        _ => None,
    }
}

/// A built-in strategy, as a player in one match.
pub struct BuiltInPlayer {
    strategy: Strategy,
    bot: Bot,
}

impl BuiltInPlayer {
    /// A player that has seen no round yet.
    pub fn new(strategy: Strategy, seed: Hash) -> Self {
        Self { strategy, bot: Bot::new(strategy, seed) }
    }

    /// What it does in the next round. `last_round` is its own move, and then the opponent's.
    pub fn next_action(&mut self, terms: &Terms, last_round: Option<[Move; 2]>) -> RoundAction {
        if let Some([_, opponent_move]) = last_round {
            self.bot.observe(opponent_move);
        }
        match self.strategy {
            Strategy::NeverCommits => RoundAction::Silent,
            Strategy::Copies => RoundAction::Copies,
            Strategy::Withholds => RoundAction::Withholds(self.bot.choose(terms.gestures)),
            _ => RoundAction::Shows(self.bot.choose(terms.gestures)),
        }
    }
}
