//! The built-in strategies, both fair and cheating.
//!
//! A [`Strategy`] names one, and a [`Bot`] chooses moves by it. `iocaine` holds the predictors of
//! the strongest strategy.

mod iocaine;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rps_contract::{Hash, Move, beats};

use crate::values::ValueError;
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
        match names.iter().position(|name| *name == wanted) {
            Some(index) => Ok(Self::ALL[index]),
            None => {
                Err(ValueError::new(format!("not a strategy: write one of {}", names.join(", "))))
            }
        }
    }
}

/// A count for each move, indexed by `Move as usize`.
type MoveCounts = [u32; 5];

/// Chooses moves by a strategy, against one opponent.
#[derive(Clone, Debug)]
pub struct Bot {
    strategy: Strategy,
    seed: Hash,
    /// How many moves it has drawn. Each draw uses its own stream of the seed.
    draws: u64,
    /// How often the opponent has played each move.
    opponent_counts: MoveCounts,
    /// For each move of the opponent, how often each of their moves came next.
    opponent_counts_after: [MoveCounts; 5],
    last_opponent_move: Option<Move>,
    /// Boxed, since a tournament holds millions of bots that have none.
    iocaine: Option<Box<Iocaine>>,
}

impl Bot {
    /// A bot that has seen nothing. Whoever knows the seed can predict its moves.
    pub fn new(strategy: Strategy, seed: Hash) -> Self {
        Self {
            strategy,
            seed,
            draws: 0,
            opponent_counts: [0; 5],
            opponent_counts_after: [[0; 5]; 5],
            last_opponent_move: None,
            iocaine: (strategy == Strategy::Iocaine).then(Box::default),
        }
    }

    /// Learns the opponent's move in the round just played.
    pub fn observe(&mut self, opponent_move: Move) {
        if let Some(iocaine) = &mut self.iocaine {
            iocaine.observe(opponent_move);
        }
        if let Some(last_move) = self.last_opponent_move {
            count_move(&mut self.opponent_counts_after[last_move as usize], opponent_move);
        }
        count_move(&mut self.opponent_counts, opponent_move);
        self.last_opponent_move = Some(opponent_move);
    }

    /// Its next move in a game of three or five gestures.
    pub fn choose(&mut self, gestures: u32) -> Move {
        if self.strategy == Strategy::Constant {
            return Move::Rock;
        }
        let move_count = if gestures == 5 { 5 } else { 3 };
        let moves = &Move::ALL[..move_count];
        let mut candidates = moves.to_vec();
        if let Some(expected) = self.expected_opponent_move(moves) {
            candidates.retain(|&candidate| beats(candidate, expected));
        }
        let drawn = self.draw(&candidates);
        match &mut self.iocaine {
            Some(iocaine) => iocaine.choose(move_count, drawn),
            None => drawn,
        }
    }

    /// The move of `moves` with the highest count, if the strategy counts moves and has seen any.
    fn expected_opponent_move(&self, moves: &[Move]) -> Option<Move> {
        let counts = match self.strategy {
            Strategy::Frequency => self.opponent_counts,
            Strategy::Markov => self.opponent_counts_after[self.last_opponent_move? as usize],
            _ => return None,
        };
        moves
            .iter()
            .copied()
            .filter(|&gesture| counts[gesture as usize] > 0)
            .max_by_key(|&gesture| counts[gesture as usize])
    }

    /// One of `candidates`, at random.
    fn draw(&mut self, candidates: &[Move]) -> Move {
        // The generator is not stored: it is 300 bytes, and a tournament holds a bot for each pair
        // of players that has met.
        let mut rng = ChaCha8Rng::from_seed(self.seed.0);
        self.draws += 1;
        rng.set_stream(self.draws);
        candidates[rng.random_range(0..candidates.len())]
    }
}

fn count_move(counts: &mut MoveCounts, gesture: Move) {
    let count = &mut counts[gesture as usize];
    *count = count.saturating_add(1);
}
