//! The input of one case: who is honest, which moves are played, and a script of instructions.
//!
//! Random cases pick from a sorted set of instructions, so reordering the variants of
//! [`Instruction`], or of the types in it, changes the cases that a seed gives.

use rps_contract::beats;

use super::action::{Account, ActionKind, Hand, decode_move};

/// Who is honest, and which moves the two players choose in fair play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CaseSetup {
    pub(super) honest: Account,
    pub(super) honest_move: u8,
    pub(super) opponent_move: u8,
}

impl CaseSetup {
    /// Whether the honest player wins in fair play.
    pub(super) fn honest_wins(self) -> bool {
        self.rank_move(self.opponent_move) == HandRank::Loses
    }

    /// How a cheat's hand compares with the honest player's.
    pub(super) fn rank_hand(self, hand: Hand) -> HandRank {
        if hand.owner == self.honest {
            return HandRank::Copy;
        }
        self.rank_move(hand.gesture)
    }

    fn rank_move(self, gesture: u8) -> HandRank {
        let Some(cheat_move) = decode_move(gesture) else { return HandRank::OutOfRange };
        match decode_move(self.honest_move) {
            Some(honest_move) if beats(cheat_move, honest_move) => HandRank::Wins,
            Some(honest_move) if beats(honest_move, cheat_move) => HandRank::Loses,
            _ => HandRank::Draws,
        }
    }

    pub(super) fn account_of(self, cheat: Cheat) -> Account {
        match cheat {
            Cheat::Opponent => other_player(self.honest),
            Cheat::Outsider => Account::Carol,
        }
    }
}

/// Bob for Alice, and Alice for Bob.
pub(super) fn other_player(player: Account) -> Account {
    if player == Account::Alice { Account::Bob } else { Account::Alice }
}

/// How a cheat's hand does against the honest player's, the worst for the cheat first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HandRank {
    OutOfRange,
    Loses,
    Copy,
    Draws,
    Wins,
}

/// One of the two accounts that may send anything at any moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cheat {
    /// The honest player's opponent in fair play.
    Opponent,
    /// Carol, who has no part in fair play.
    Outsider,
}

impl Cheat {
    pub(super) const BOTH: [Self; 2] = [Self::Opponent, Self::Outsider];
}

/// Which hand an account sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HandChoice {
    /// The hand that it has committed to, or else its move in the [`CaseSetup`].
    Default,
    /// Its own hand, with this move.
    Own(u8),
    /// The honest player's hand.
    Copy,
}

/// One line of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Instruction {
    /// The honest player sends each action that is due, up to and including this kind.
    Honest(ActionKind),
    /// A cheat sends one action.
    Cheat(Cheat, ActionKind, HandChoice),
    /// So many milliseconds pass.
    Wait(u64),
    /// Everyone falls silent, the honest player too. The rest of the script is ignored.
    Silence,
}

impl Instruction {
    pub(super) fn action_kind(self) -> Option<ActionKind> {
        match self {
            Self::Honest(kind) | Self::Cheat(_, kind, _) => Some(kind),
            Self::Wait(_) | Self::Silence => None,
        }
    }

    pub(super) fn is_collect(self) -> bool {
        self.action_kind() == Some(ActionKind::Collect)
    }
}
