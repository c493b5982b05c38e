//! The actions that the search sends to a contract, and the accounts that send them.

use rps_contract::{Hash, Move, MoveCode};
use serde::{Deserialize, Serialize};

/// Where a contract takes each player's commitment in the first round. In any later round, both
/// use [`Action::Commit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// Both players commit with [`Action::Commit`].
    Separate,
    /// The creator commits with [`Action::Create`], and the joiner with [`Action::Join`].
    Sealed,
    /// The creator commits with [`Action::Create`], and the joiner shows a move with
    /// [`Action::Join`], or in a later round with [`Action::Commit`]. Only the creator reveals.
    Open,
}

/// One of the three accounts that play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Account {
    /// The creator, in fair play.
    Alice,
    /// The joiner, in fair play.
    Bob,
    /// An outsider, who is never the honest one.
    Carol,
}

impl Account {
    /// Every account. Its index here is `account as usize`.
    pub const ALL: [Self; 3] = [Self::Alice, Self::Bob, Self::Carol];
}

/// A move and its salt. The target builds the commitment to them as their owner would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hand {
    /// Whose it is. A hand that another account sends is a copy.
    pub owner: Account,
    /// Rock 0, paper 1 or scissors 2; 3 stands for a value out of range.
    #[serde(rename = "move")]
    pub gesture: u8,
    /// The 32 bytes that hide the move.
    pub salt: Hash,
}

impl Hand {
    pub(crate) const OUT_OF_RANGE: u8 = 3;

    /// An owner uses one salt for every move of a round, to catch a contract that checks only the
    /// salt. The first round is number 0.
    pub(crate) fn new(owner: Account, gesture: u8, round: usize) -> Self {
        let mut salt = [0xa1 + 0x11 * owner as u8; 32];
        for (byte, round_byte) in salt.iter_mut().rev().zip(round.to_le_bytes()) {
            *byte ^= round_byte;
        }
        Self { owner, gesture, salt: Hash(salt) }
    }
}

/// The move that a [`Hand`]'s number stands for, unless the number is out of range.
pub(crate) fn decode_move(gesture: u8) -> Option<Move> {
    MoveCode(gesture).among(3)
}

/// What an account can send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// Offers the game. None is sent after one has been accepted.
    Create {
        /// The commitment, unless the shape is [`Shape::Separate`].
        hand: Hand,
    },
    /// Takes the second seat.
    Join {
        /// The commitment or the open move, unless the shape is [`Shape::Separate`].
        hand: Hand,
    },
    /// Commits to a move.
    Commit {
        /// What is hidden.
        hand: Hand,
    },
    /// Opens a commitment.
    Reveal {
        /// What is shown.
        hand: Hand,
    },
    /// Claims any timeout.
    Claim,
    /// Withdraws from the game.
    Cancel,
    /// Settles the game, or withdraws what it has paid.
    Collect,
}

impl Action {
    pub(crate) fn kind(self) -> ActionKind {
        match self {
            Self::Create { .. } => ActionKind::Create,
            Self::Join { .. } => ActionKind::Join,
            Self::Commit { .. } => ActionKind::Commit,
            Self::Reveal { .. } => ActionKind::Reveal,
            Self::Claim => ActionKind::Claim,
            Self::Cancel => ActionKind::Cancel,
            Self::Collect => ActionKind::Collect,
        }
    }

    /// The hand that it carries, if any.
    pub fn hand(self) -> Option<Hand> {
        match self {
            Self::Create { hand }
            | Self::Join { hand }
            | Self::Commit { hand }
            | Self::Reveal { hand } => Some(hand),
            Self::Claim | Self::Cancel | Self::Collect => None,
        }
    }
}

/// An action without its hand. The kinds are ordered as they occur in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ActionKind {
    Create,
    Join,
    Commit,
    Reveal,
    Claim,
    Cancel,
    Collect,
}

impl ActionKind {
    pub(crate) const ALL: [Self; 7] = [
        Self::Create,
        Self::Join,
        Self::Commit,
        Self::Reveal,
        Self::Claim,
        Self::Cancel,
        Self::Collect,
    ];

    /// The actions that carry no hand, and that can get coins out of a contract.
    pub(crate) const PAYOUTS: [Self; 3] = [Self::Claim, Self::Cancel, Self::Collect];

    /// The action of this kind. A kind that carries no hand ignores `hand`.
    pub(crate) fn with_hand(self, hand: Hand) -> Action {
        match self {
            Self::Create => Action::Create { hand },
            Self::Join => Action::Join { hand },
            Self::Commit => Action::Commit { hand },
            Self::Reveal => Action::Reveal { hand },
            Self::Claim => Action::Claim,
            Self::Cancel => Action::Cancel,
            Self::Collect => Action::Collect,
        }
    }

    pub(crate) fn is_payout(self) -> bool {
        Self::PAYOUTS.contains(&self)
    }

    pub(crate) fn takes_a_seat(self) -> bool {
        matches!(self, Self::Create | Self::Join)
    }

    /// Whether it fixes its sender's move, in a commitment or in the open.
    pub(crate) fn commits(self, shape: Shape) -> bool {
        self == Self::Commit || (self.takes_a_seat() && shape != Shape::Separate)
    }
}
