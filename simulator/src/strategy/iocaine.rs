//! Guessing, and second-guessing: the idea of Dan Egnor's Iocaine Powder.
//!
//! Several predictors each name a move: some the opponent's next, and some this player's own, as
//! an opponent who studies it would. Every predictor is tried with every shift around the circle of
//! gestures, which covers "they expect me to expect that" to any depth. Whichever pair would lately
//! have won most is followed.

use std::collections::HashMap;

use rps_contract::{Move, beats};

/// What a predictor looks at in the last rounds: only the moves that it predicts, or both.
#[derive(Clone, Copy, Debug)]
enum Clue {
    Own(usize),
    Both(usize),
}

const CLUES: [Clue; 6] =
    [Clue::Own(0), Clue::Own(1), Clue::Own(2), Clue::Own(3), Clue::Both(1), Clue::Both(2)];
const ROUNDS_REMEMBERED: usize = 3;
/// How much of a count is left after each further sighting: a long memory, and a short one.
const MEMORIES: [f32; 2] = [1.0, 0.7];
/// How much of a score is left after a round, so that a change of habit is followed within tens.
const SCORE_KEPT: f32 = 0.96;
/// Below this, no guess has done better than chance would, and a random move is safer.
const SCORE_WORTH_TRUSTING: f32 = 1.5;

#[derive(Clone, Debug)]
struct Predictor {
    /// 0 to predict this player, and 1 the opponent.
    side: usize,
    clue: Clue,
    memory: f32,
    /// How often each move has followed each situation.
    counts: HashMap<u32, [f32; 5]>,
    /// What playing so many places on from the prediction would have won.
    scores: [f32; 5],
}

impl Predictor {
    fn situation(&self, recent: &[[Move; 2]]) -> u32 {
        let last = |count| recent.iter().rev().take(count);
        let number = |so_far, gesture: &Move| so_far * 6 + *gesture as u32 + 1;
        match self.clue {
            Clue::Own(count) => last(count).map(|round| &round[self.side]).fold(0, number),
            Clue::Both(count) => last(count).flatten().fold(0, number),
        }
    }

    /// The move that is `shift` places on from the one it expects.
    fn advice(
        &self,
        recent: &[[Move; 2]],
        gestures: usize,
    ) -> Option<impl Fn(usize) -> Move + use<>> {
        let counts = self.counts.get(&self.situation(recent))?;
        let expected = (0..gestures).max_by(|&a, &b| counts[a].total_cmp(&counts[b]))?;
        Some(move |shift| Move::ALL[(expected + shift) % gestures])
    }

    fn learn(&mut self, recent: &[[Move; 2]], round: [Move; 2], gestures: usize) {
        let advice = self.advice(recent, gestures);
        for (shift, score) in self.scores.iter_mut().enumerate().take(gestures) {
            let worth = |mine| i8::from(beats(mine, round[1])) - i8::from(beats(round[1], mine));
            let won = advice.as_ref().map_or(0, |advice| worth(advice(shift)));
            *score = *score * SCORE_KEPT + f32::from(won);
        }
        let counts = self.counts.entry(self.situation(recent)).or_default();
        *counts = counts.map(|count| count * self.memory);
        counts[round[self.side] as usize] += 1.0;
    }
}

/// Its memory is bounded by the number of situations, however long it plays.
#[derive(Clone, Debug, Default)]
pub(super) struct Iocaine {
    predictors: Vec<Predictor>,
    /// This player's move and the opponent's, the latest last.
    recent: Vec<[Move; 2]>,
    /// The move last chosen, and among how many.
    chosen: Option<(Move, usize)>,
}

impl Iocaine {
    /// The best advice, or `otherwise` if none is good.
    pub(super) fn choose(&mut self, gestures: usize, otherwise: Move) -> Move {
        if self.predictors.is_empty() {
            self.predictors = every_predictor().collect();
        }
        let mut best = (SCORE_WORTH_TRUSTING, otherwise);
        for predictor in &self.predictors {
            for (shift, &score) in predictor.scores.iter().enumerate().take(gestures) {
                if score > best.0
                    && let Some(advice) = predictor.advice(&self.recent, gestures)
                {
                    best = (score, advice(shift));
                }
            }
        }
        self.chosen = Some((best.1, gestures));
        best.1
    }

    pub(super) fn observe(&mut self, theirs: Move) {
        let Some((mine, gestures)) = self.chosen else { return };
        for predictor in &mut self.predictors {
            predictor.learn(&self.recent, [mine, theirs], gestures);
        }
        self.recent.push([mine, theirs]);
        self.recent.drain(..self.recent.len().saturating_sub(ROUNDS_REMEMBERED));
    }
}

fn every_predictor() -> impl Iterator<Item = Predictor> {
    let views = [1, 0].into_iter().flat_map(|side| CLUES.map(|clue| (side, clue)));
    views.flat_map(|(side, clue)| {
        MEMORIES.map(|memory| Predictor {
            side,
            clue,
            memory,
            counts: HashMap::new(),
            scores: [0.0; 5],
        })
    })
}
