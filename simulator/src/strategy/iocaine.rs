//! The `iocaine` strategy, after the idea of Dan Egnor's Iocaine Powder.
//!
//! Several predictors each name a move: some the opponent's next, and some this player's own, as
//! an opponent who studies it would. Every predictor is tried with every shift around the circle of
//! gestures, which covers "they expect me to expect that" to any depth. The predictor and shift
//! that would lately have won most are followed.

use std::collections::HashMap;

use rps_contract::{Move, beats};

const PATTERNS: [Pattern; 6] = [
    Pattern::OneSide(0),
    Pattern::OneSide(1),
    Pattern::OneSide(2),
    Pattern::OneSide(3),
    Pattern::BothSides(1),
    Pattern::BothSides(2),
];
/// The most rounds that any pattern looks at.
const ROUNDS_REMEMBERED: usize = 3;
/// The share of a count that is left each time its situation recurs: a long memory, and a short
/// one.
const COUNT_DECAYS: [f32; 2] = [1.0, 0.7];
/// The share of a score that is left after a round. A change in the opponent's play is followed
/// within tens of rounds.
const SCORE_DECAY: f32 = 0.96;
/// Up to this score, a predictor has done no better than chance would, and a random move is safer.
const MIN_TRUSTED_SCORE: f32 = 1.5;

/// Whose move a predictor predicts.
#[derive(Clone, Copy, Debug)]
enum PredictedSide {
    Own,
    Opponent,
}

#[derive(Clone, Copy, Debug)]
struct RoundMoves {
    own: Move,
    opponent: Move,
}

impl RoundMoves {
    fn of(self, side: PredictedSide) -> Move {
        match side {
            PredictedSide::Own => self.own,
            PredictedSide::Opponent => self.opponent,
        }
    }
}

/// Which recent moves a predictor looks at.
#[derive(Clone, Copy, Debug)]
enum Pattern {
    /// Those of the side that it predicts, in this many rounds.
    OneSide(usize),
    /// Those of both sides, in this many rounds.
    BothSides(usize),
}

#[derive(Clone, Debug)]
struct Predictor {
    side: PredictedSide,
    pattern: Pattern,
    count_decay: f32,
    /// How often each move has followed each situation.
    counts: HashMap<u32, [f32; 5]>,
    /// For each shift, what playing the prediction shifted by that much would have won.
    scores: [f32; 5],
}

impl Predictor {
    /// The recent moves that its pattern looks at, as the digits 1 to 5 of a number in base 6.
    fn situation(&self, recent: &[RoundMoves]) -> u32 {
        let (Pattern::OneSide(rounds) | Pattern::BothSides(rounds)) = self.pattern;
        let mut situation = 0;
        let mut push_digit = |gesture: Move| situation = situation * 6 + gesture as u32 + 1;
        for round in recent.iter().rev().take(rounds) {
            match self.pattern {
                Pattern::OneSide(_) => push_digit(round.of(self.side)),
                Pattern::BothSides(_) => {
                    push_digit(round.own);
                    push_digit(round.opponent);
                }
            }
        }
        situation
    }

    /// The index of the move that has most often followed this situation, if it has occurred.
    fn predict(&self, recent: &[RoundMoves], gestures: usize) -> Option<usize> {
        let counts = self.counts.get(&self.situation(recent))?;
        (0..gestures).max_by(|&a, &b| counts[a].total_cmp(&counts[b]))
    }

    /// Scores what it would have predicted for `round`, and then counts that round.
    fn learn(&mut self, recent: &[RoundMoves], round: RoundMoves, gestures: usize) {
        let prediction = self.predict(recent, gestures);
        for (shift, score) in self.scores.iter_mut().enumerate().take(gestures) {
            let points = match prediction {
                Some(prediction) => points(shifted(prediction, shift, gestures), round.opponent),
                None => 0.0,
            };
            *score = *score * SCORE_DECAY + points;
        }
        let counts = self.counts.entry(self.situation(recent)).or_default();
        *counts = counts.map(|count| count * self.count_decay);
        counts[round.of(self.side) as usize] += 1.0;
    }
}

/// The move that is `shift` steps after the one with index `prediction`, around the circle.
fn shifted(prediction: usize, shift: usize, gestures: usize) -> Move {
    Move::ALL[(prediction + shift) % gestures]
}

fn points(own: Move, opponent: Move) -> f32 {
    if beats(own, opponent) {
        1.0
    } else if beats(opponent, own) {
        -1.0
    } else {
        0.0
    }
}

/// The predictors' order decides between equal scores.
fn all_predictors() -> Vec<Predictor> {
    let mut predictors = Vec::with_capacity(2 * PATTERNS.len() * COUNT_DECAYS.len());
    for side in [PredictedSide::Opponent, PredictedSide::Own] {
        for pattern in PATTERNS {
            for count_decay in COUNT_DECAYS {
                let counts = HashMap::new();
                predictors.push(Predictor { side, pattern, count_decay, counts, scores: [0.0; 5] });
            }
        }
    }
    predictors
}

#[derive(Clone, Copy, Debug)]
struct ChosenMove {
    gesture: Move,
    /// How many gestures the game has.
    gestures: usize,
}

/// The strategy's state. Its size is bounded by the number of situations, however long it plays.
#[derive(Clone, Debug, Default)]
pub(super) struct Iocaine {
    /// Empty until the first move is chosen.
    predictors: Vec<Predictor>,
    /// The last rounds, the oldest first.
    recent: Vec<RoundMoves>,
    last_chosen: Option<ChosenMove>,
}

impl Iocaine {
    /// The move of the best predictor and shift, or `fallback` if none can be trusted.
    pub(super) fn choose(&mut self, gestures: usize, fallback: Move) -> Move {
        if self.predictors.is_empty() {
            self.predictors = all_predictors();
        }
        let mut best_score = MIN_TRUSTED_SCORE;
        let mut best_move = fallback;
        for predictor in &self.predictors {
            for (shift, &score) in predictor.scores.iter().enumerate().take(gestures) {
                if score > best_score
                    && let Some(prediction) = predictor.predict(&self.recent, gestures)
                {
                    best_score = score;
                    best_move = shifted(prediction, shift, gestures);
                }
            }
        }
        self.last_chosen = Some(ChosenMove { gesture: best_move, gestures });
        best_move
    }

    /// Learns from the round in which the opponent answered the move last chosen.
    pub(super) fn observe(&mut self, opponent_move: Move) {
        let Some(chosen) = self.last_chosen else { return };
        let round = RoundMoves { own: chosen.gesture, opponent: opponent_move };
        for predictor in &mut self.predictors {
            predictor.learn(&self.recent, round, chosen.gestures);
        }
        self.recent.push(round);
        if self.recent.len() > ROUNDS_REMEMBERED {
            self.recent.remove(0);
        }
    }
}
