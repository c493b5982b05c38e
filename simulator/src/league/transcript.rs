//! One match, as the moves that were chosen in it.

use rps_contract::{Hash, Move, Score, Seat, Terms, beats, judge};

use crate::{Bot, Strategy};

/// What a player does in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Play {
    /// Commits to the move, and reveals it.
    Shows(Move),
    /// Commits to the move, and reveals only once it has seen that it does not lose.
    Withholds(Move),
    /// Sends the opponent's commitment, which it cannot open.
    Copies,
    /// Does not commit.
    Silent,
}

/// How a match went.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// The rounds in which both moves were shown.
    pub(super) rounds: Vec<[Move; 2]>,
    /// The round after those, if it ran out of time.
    pub(super) broken_round: Option<[Play; 2]>,
}

/// Asks both seats for round after round, until the rules would end the match. A seat hears only
/// the round before: its own move, and the opponent's.
pub fn referee(terms: &Terms, mut ask: impl FnMut(Seat, Option<[Move; 2]>) -> Play) -> Transcript {
    let (mut rounds, mut score) = (Vec::<[Move; 2]>::new(), Score::default());
    while !terms.is_decided(score, rounds.len() as u16) {
        let last = |seat: Seat| {
            rounds.last().map(|&moves| [seat, seat.other()].map(|side| side.pick(moves)))
        };
        let moves = match Seat::BOTH.map(|seat| ask(seat, last(seat))) {
            [Play::Shows(one), Play::Shows(two)] => [one, two],
            [Play::Shows(one), Play::Withholds(two)] if !beats(one, two) => [one, two],
            [Play::Withholds(one), Play::Shows(two)] if !beats(two, one) => [one, two],
            plays => return Transcript { rounds, broken_round: Some(plays) },
        };
        if let Some(winner) = judge(moves[0], moves[1]) {
            *winner.pick(score.0.each_mut()) += 1;
        }
        rounds.push(moves);
    }
    Transcript { rounds, broken_round: None }
}

impl Transcript {
    /// The round in which `seat` let a deadline pass, if it did.
    pub fn missed_round(&self, seat: Seat) -> Option<usize> {
        let plays = self.broken_round?;
        let did_its_part = match [seat, seat.other()].map(|side| side.pick(plays)) {
            [Play::Shows(_), _] => true,
            [Play::Withholds(_), theirs] => theirs == Play::Silent,
            _ => false,
        };
        (!did_its_part).then_some(self.rounds.len() + 1)
    }
}

/// A strategy at the table.
pub struct BuiltIn(Strategy, Bot);

impl BuiltIn {
    /// One that has seen nothing.
    pub fn new(strategy: Strategy, seed: Hash) -> Self {
        Self(strategy, Bot::new(strategy, seed))
    }

    /// What it does after the round `last`.
    pub fn play(&mut self, terms: &Terms, last: Option<[Move; 2]>) -> Play {
        let Self(strategy, bot) = self;
        last.into_iter().for_each(|[_, theirs]| bot.observe(theirs));
        match strategy {
            Strategy::NeverCommits => Play::Silent,
            Strategy::Copies => Play::Copies,
            Strategy::Withholds => Play::Withholds(bot.choose(terms.gestures)),
            _ => Play::Shows(bot.choose(terms.gestures)),
        }
    }
}
