//! The actions that the search sends to a contract, and the accounts that send them.

use rps_contract::{Hash, Move, MoveCode};
use serde::{Deserialize, Serialize};

/// Where a contract takes each player's commitment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// Both players commit with [`Action::Commit`].
    Separate,
    /// The creator commits with [`Action::Create`], and the joiner with [`Action::Join`].
    Sealed,
    /// The creator commits with [`Action::Create`], and the joiner shows a move with
    /// [`Action::Join`]. Only the creator reveals.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(super) const OUT_OF_RANGE: u8 = 3;

    /// An owner uses the same salt for every move, to catch a contract that checks only the salt.
    pub(super) fn new(owner: Account, gesture: u8) -> Self {
        Self { owner, gesture, salt: Hash([0xa1 + 0x11 * owner as u8; 32]) }
    }
}

/// The move that a [`Hand`]'s number stands for, unless the number is out of range.
pub(super) fn decode_move(gesture: u8) -> Option<Move> {
    MoveCode(gesture).among(3)
}

/// What an account can send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(super) fn kind(self) -> ActionKind {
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

    pub(super) fn hand(self) -> Option<Hand> {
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
pub(super) enum ActionKind {
    Create,
    Join,
    Commit,
    Reveal,
    Claim,
    Cancel,
    Collect,
}

impl ActionKind {
    pub(super) const ALL: [Self; 7] = [
        Self::Create,
        Self::Join,
        Self::Commit,
        Self::Reveal,
        Self::Claim,
        Self::Cancel,
        Self::Collect,
    ];

    /// The actions that carry no hand, and that can get coins out of a contract.
    pub(super) const PAYOUTS: [Self; 3] = [Self::Claim, Self::Cancel, Self::Collect];

    /// The action of this kind. A kind that carries no hand ignores `hand`.
    pub(super) fn with_hand(self, hand: Hand) -> Action {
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

    pub(super) fn takes_a_seat(self) -> bool {
        matches!(self, Self::Create | Self::Join)
    }

    /// Whether it fixes its sender's move, in a commitment or in the open.
    pub(super) fn commits(self, shape: Shape) -> bool {
        self == Self::Commit || (self.takes_a_seat() && shape != Shape::Separate)
    }

    /// Whether it lets everyone see its sender's move.
    pub(super) fn shows_move(self, shape: Shape) -> bool {
        self == Self::Reveal || (self == Self::Join && shape == Shape::Open)
    }
}

/// One step of a story. Its JSON is the request that a target's program is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", expecting = "a step is a wait or an action")]
#[non_exhaustive]
pub enum TargetStep {
    /// Time passes.
    Wait {
        /// How much.
        ms: u64,
    },
    /// An account acts.
    #[serde(untagged)]
    Act {
        /// What it sends.
        #[serde(flatten)]
        action: Action,
        /// Who.
        sender: Account,
    },
}
