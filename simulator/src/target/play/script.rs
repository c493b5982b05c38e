//! The input of one case: who is honest, which moves are played, and a script of instructions.
//!
//! Random cases pick from a sorted set of instructions, so reordering the variants of
//! [`Instruction`], or of the types in it, changes the cases that a seed gives.

use crate::target::protocol::{Account, ActionKind, Hand, OnPayment};

/// The moves that the two players choose for one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RoundMoves {
    pub(crate) honest: u8,
    pub(crate) opponent: u8,
}

/// Who is honest, and which moves the two players choose in fair play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CaseSetup {
    pub(crate) honest: Account,
    pub(crate) rounds: Vec<RoundMoves>,
}

impl CaseSetup {
    /// A case that chooses no moves of its own.
    pub(crate) fn without_moves(honest: Account) -> Self {
        Self { honest, rounds: Vec::new() }
    }

    /// An account's hand in fair play. The opponent wins each round that has no moves chosen, so
    /// that every match comes to an end.
    pub(crate) fn fair_hand(&self, account: Account, round: usize) -> Hand {
        let rock_and_paper = RoundMoves { honest: 0, opponent: 1 };
        let moves = self.rounds.get(round).copied().unwrap_or(rock_and_paper);
        let gesture = if account == self.honest { moves.honest } else { moves.opponent };
        Hand::new(account, gesture, round)
    }

    pub(crate) fn account_of(&self, cheat: Cheat) -> Account {
        match cheat {
            Cheat::Opponent => other_player(self.honest),
            Cheat::Outsider => Account::Carol,
        }
    }
}

/// Bob for Alice, and Alice for Bob.
pub(crate) fn other_player(player: Account) -> Account {
    if player == Account::Alice { Account::Bob } else { Account::Alice }
}

/// One of the two accounts that may send anything at any moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cheat {
    /// The honest player's opponent in fair play.
    Opponent,
    /// Carol, who has no part in fair play.
    Outsider,
}

impl Cheat {
    pub(crate) const BOTH: [Self; 2] = [Self::Opponent, Self::Outsider];
}

/// Which hand an account sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum HandChoice {
    /// The hand that it has committed to, or else its hand in the [`CaseSetup`].
    Default,
    /// Its own hand, with this move.
    Own(u8),
    /// The honest player's hand.
    Copy,
    /// Its own hand, as a saved case has it.
    Saved(Hand),
}

/// What a cheat joins with in place of the bet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ShortStake {
    Nothing,
    Half,
}

impl ShortStake {
    pub(crate) const BOTH: [Self; 2] = [Self::Nothing, Self::Half];

    pub(crate) fn nearest(stake: u128) -> Self {
        if stake == 0 { Self::Nothing } else { Self::Half }
    }

    pub(crate) fn amount(self, bet: u128) -> u128 {
        match self {
            Self::Nothing => 0,
            Self::Half => bet / 2,
        }
    }
}

/// One line of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Instruction {
    /// The honest player sends each action of this round that is due, up to and including this
    /// kind.
    Honest(ActionKind),
    /// A cheat sends one action.
    Cheat(Cheat, ActionKind, HandChoice),
    /// A cheat joins with less than the bet.
    ShortJoin(Cheat, ShortStake, HandChoice),
    /// A cheat's account changes what it does when it is paid.
    OnPayment(Cheat, OnPayment),
    /// So many milliseconds pass.
    Wait(u64),
    /// Everyone falls silent, the honest player too. The rest of the script is ignored.
    Silence,
}
