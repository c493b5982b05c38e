//! Moves, and who wins with them.

use core::cmp::Ordering;
use core::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

/// A gesture. A three-gesture game has only the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Move {
    /// Move 0: beats scissors and lizard.
    Rock,
    /// Move 1: beats rock and Spock.
    Paper,
    /// Move 2: beats paper and lizard.
    Scissors,
    /// Move 3: beats rock and scissors.
    Spock,
    /// Move 4: beats paper and Spock.
    Lizard,
}

impl Move {
    /// Every move, in the order of its number.
    pub const ALL: [Self; 5] = [Self::Rock, Self::Paper, Self::Scissors, Self::Spock, Self::Lizard];
}

/// A move's number as a transaction carries it, which may name no move at all.
///
/// JSON holds the move's name if it has one, and the number otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = Move))]
#[serde(from = "Spelling", into = "Spelling")]
pub struct MoveCode(pub u8);

impl MoveCode {
    /// The move that this number names in a game of so many gestures.
    pub fn among(self, gestures: u32) -> Option<Move> {
        Move::ALL.get(usize::from(self.0)).copied().filter(|_| u32::from(self.0) < gestures)
    }
}

impl From<Move> for MoveCode {
    fn from(gesture: Move) -> Self {
        Self(gesture as u8)
    }
}

impl fmt::Display for MoveCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Spelling::from(*self) {
            Spelling::Name(gesture) => gesture.fmt(f),
            Spelling::Number(number) => number.fmt(f),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a move is rock, paper, scissors, spock or lizard")]
enum Spelling {
    Name(Move),
    Number(u8),
}

impl From<MoveCode> for Spelling {
    fn from(code: MoveCode) -> Self {
        code.among(5).map_or(Self::Number(code.0), Self::Name)
    }
}

impl From<Spelling> for MoveCode {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Name(gesture) => gesture.into(),
            Spelling::Number(number) => Self(number),
        }
    }
}

/// A side of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Seat {
    /// The player who made the game.
    One,
    /// The player who joined it.
    Two,
}

impl Seat {
    /// Both seats, player one first.
    pub const BOTH: [Self; 2] = [Self::One, Self::Two];

    /// The opponent's seat.
    pub fn other(self) -> Self {
        self.pick([Self::Two, Self::One])
    }

    /// This seat's half of a pair that lists player one first.
    pub fn pick<T>(self, [one, two]: [T; 2]) -> T {
        match self {
            Self::One => one,
            Self::Two => two,
        }
    }
}

/// Rounds won by player one and by player two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Score(pub [u32; 2]);

impl Score {
    /// Who is ahead, if anyone.
    pub fn leader(self) -> Option<Seat> {
        match self.0[0].cmp(&self.0[1]) {
            Ordering::Greater => Some(Seat::One),
            Ordering::Less => Some(Seat::Two),
            Ordering::Equal => None,
        }
    }

    /// The score once a round with these moves is counted.
    #[must_use]
    pub fn after(mut self, (one, two): (Move, Move)) -> Self {
        if let Some(winner) = judge(one, two) {
            let tally = winner.pick(self.0.each_mut());
            *tally = tally.saturating_add(1);
        }
        self
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0[0], self.0[1])
    }
}

/// Whether `a` beats `b`.
pub fn beats(a: Move, b: Move) -> bool {
    // With n gestures, `a` wins when (n + a - b) % n is odd. On the first three moves n = 5 gives
    // the same verdicts as n = 3, so one formula serves both games.
    (5 + a as u8 - b as u8) % 5 % 2 == 1
}

/// Who wins a round in which player one shows `a` and player two shows `b`. `None` is a draw.
pub fn judge(a: Move, b: Move) -> Option<Seat> {
    (a != b).then(|| if beats(a, b) { Seat::One } else { Seat::Two })
}

/// Both tallies over all of `rounds`, and the winner. `None` is a tie.
pub fn play_match(rounds: impl IntoIterator<Item = (Move, Move)>) -> (Score, Option<Seat>) {
    let score = rounds.into_iter().fold(Score::default(), Score::after);
    (score, score.leader())
}
