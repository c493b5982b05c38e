//! The built-in ways to play, and to misbehave.

mod iocaine;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rps_contract::{Hash, Move, beats};

use crate::values::{ValueError, error};
use iocaine::Iocaine;

/// How a simulated player behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Strategy {
    /// Any move, evenly.
    Random,
    /// Always rock.
    Constant,
    /// Beats the move that the opponent has played most.
    Frequency,
    /// Beats the move that most often followed the opponent's last.
    Markov,
    /// Takes a seat, and never commits.
    NeverCommits,
    /// Waits for the opponent's reveal, and stays silent if its own would lose the round.
    Withholds,
    /// Sends the opponent's commitment, and then the opponent's reveal, as its own.
    Copies,
    /// Follows whichever of many predictors has lately been right, and second-guesses them.
    Iocaine,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: &[Self] = &[
        Self::Random,
        Self::Constant,
        Self::Frequency,
        Self::Markov,
        Self::NeverCommits,
        Self::Withholds,
        Self::Copies,
        Self::Iocaine,
    ];

    /// Whether it commits and reveals as the rules intend.
    pub fn plays_fair(self) -> bool {
        !matches!(self, Self::NeverCommits | Self::Withholds | Self::Copies)
    }
}

impl std::str::FromStr for Strategy {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let names: Vec<String> = Self::ALL.iter().map(Self::to_string).collect();
        let wanted = text.trim().to_lowercase().replace('_', "-");
        let found = names.iter().position(|name| *name == wanted).map(|index| Self::ALL[index]);
        found.ok_or_else(|| error(format!("not a strategy: write one of {}", names.join(", "))))
    }
}

/// Chooses moves by a strategy, against one opponent.
#[derive(Clone, Debug)]
pub struct Bot {
    strategy: Strategy,
    seed: Hash,
    choices: u64,
    seen: [u32; 5],
    seen_after: [[u32; 5]; 5],
    last: Option<Move>,
    /// Boxed, since a tournament holds millions of bots that have none.
    iocaine: Option<Box<Iocaine>>,
}

impl Bot {
    /// A bot that has seen nothing. Whoever knows the seed can foresee its moves.
    pub fn new(strategy: Strategy, seed: Hash) -> Self {
        let iocaine = (strategy == Strategy::Iocaine).then(Box::default);
        Self {
            strategy,
            seed,
            choices: 0,
            seen: [0; 5],
            seen_after: [[0; 5]; 5],
            last: None,
            iocaine,
        }
    }

    /// Learns the opponent's move in the round just played.
    pub fn observe(&mut self, theirs: Move) {
        self.iocaine.iter_mut().for_each(|iocaine| iocaine.observe(theirs));
        let after_last = self.last.replace(theirs).map(|last| &mut self.seen_after[last as usize]);
        for counts in after_last.into_iter().chain([&mut self.seen]) {
            counts[theirs as usize] = counts[theirs as usize].saturating_add(1);
        }
    }

    /// Its next move in a game of three or five gestures.
    pub fn choose(&mut self, gestures: u32) -> Move {
        let moves = &Move::ALL[..if gestures == 5 { 5 } else { 3 }];
        let evidence = match (self.strategy, self.last) {
            (Strategy::Constant, _) => return Move::Rock,
            (Strategy::Frequency, _) => self.seen,
            (Strategy::Markov, Some(last)) => self.seen_after[last as usize],
            _ => [0; 5],
        };
        let expected = moves.iter().filter(|&&gesture| evidence[gesture as usize] > 0);
        let expected = expected.max_by_key(|&&gesture| evidence[gesture as usize]);
        let good = |&mine: &Move| expected.is_none_or(|&theirs| beats(mine, theirs));
        let candidates: Vec<Move> = moves.iter().copied().filter(good).collect();

        // A generator is 300 bytes, and a tournament holds a bot for each pair that has met.
        let mut dice = ChaCha8Rng::from_seed(self.seed.0);
        self.choices += 1;
        dice.set_stream(self.choices);
        let choice = candidates[dice.random_range(0..candidates.len())];
        self.iocaine.as_mut().map_or(choice, |iocaine| iocaine.choose(moves.len(), choice))
    }
}
