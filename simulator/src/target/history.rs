//! What has happened in one case: the steps taken, and how far each account has got.

use super::action::{Account, Action, ActionKind, Hand, Shape, TargetStep};
use super::protocol::Verdict;
use super::script::{CaseSetup, Cheat, HandRank, Instruction};

/// A step that was sent to the contract, and its answer. A wait counts as accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SentStep {
    pub(super) step: TargetStep,
    pub(super) verdict: Verdict,
}

impl SentStep {
    pub(super) fn is_accepted(&self) -> bool {
        self.verdict.accepted
    }

    pub(super) fn is_wait(&self) -> bool {
        matches!(self.step, TargetStep::Wait { .. })
    }

    pub(super) fn sender(&self) -> Option<Account> {
        let TargetStep::Act { sender, .. } = self.step else { return None };
        Some(sender)
    }

    pub(super) fn action_kind(&self) -> Option<ActionKind> {
        self.action().map(Action::kind)
    }

    pub(super) fn hand(&self) -> Option<Hand> {
        self.action()?.hand()
    }

    fn action(&self) -> Option<Action> {
        let TargetStep::Act { action, .. } = self.step else { return None };
        Some(action)
    }
}

/// A line of the script that has been run.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExecutedInstruction {
    pub(super) instruction: Instruction,
    pub(super) had_effect: bool,
}

/// What the contract has accepted from one account.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AccountProgress {
    pub(super) is_seated: bool,
    /// The latest hand that it committed to.
    pub(super) commitment: Option<Hand>,
    pub(super) has_shown_move: bool,
}

/// Everything, apart from the balances, by which a case is judged.
#[derive(Clone, Debug)]
pub(super) struct CaseHistory {
    pub(super) setup: CaseSetup,
    pub(super) steps: Vec<SentStep>,
    pub(super) script: Vec<ExecutedInstruction>,
    /// The best hand that a cheat committed to before the honest player showed theirs.
    pub(super) best_cheat_hand: Option<HandRank>,
    /// Whether [`Instruction::Silence`] has been run.
    pub(super) all_fell_silent: bool,
    /// In the order of [`Account::ALL`].
    accounts: [AccountProgress; 3],
}

impl CaseHistory {
    pub(super) fn new(setup: CaseSetup) -> Self {
        Self {
            setup,
            steps: Vec::new(),
            script: Vec::new(),
            best_cheat_hand: None,
            all_fell_silent: false,
            accounts: Default::default(),
        }
    }

    pub(super) fn progress(&self, account: Account) -> AccountProgress {
        self.accounts[account as usize]
    }

    pub(super) fn honest_progress(&self) -> AccountProgress {
        self.progress(self.setup.honest)
    }

    /// The progress of each account that has taken a seat.
    pub(super) fn seated_accounts(&self) -> impl Iterator<Item = AccountProgress> {
        self.accounts.into_iter().filter(|progress| progress.is_seated)
    }

    /// The progress of each cheat that has taken a seat.
    pub(super) fn seated_cheats(&self) -> impl Iterator<Item = AccountProgress> {
        Cheat::BOTH
            .into_iter()
            .map(|cheat| self.progress(self.setup.account_of(cheat)))
            .filter(|progress| progress.is_seated)
    }

    /// The hand that the honest player's move is compared with, if they have shown it.
    pub(super) fn faced_hand(&self) -> Option<HandRank> {
        if self.honest_progress().has_shown_move { self.best_cheat_hand } else { None }
    }

    /// Updates the sender's progress after the contract has accepted an action.
    pub(super) fn record_accepted(
        &mut self,
        shape: Shape,
        sender: Account,
        kind: ActionKind,
        hand: Hand,
    ) {
        let is_cheat = sender != self.setup.honest;
        if is_cheat && kind.commits(shape) && !self.honest_progress().has_shown_move {
            self.best_cheat_hand = self.best_cheat_hand.max(Some(self.setup.rank_hand(hand)));
        }
        let progress = &mut self.accounts[sender as usize];
        if kind.takes_a_seat() {
            progress.is_seated = true;
        }
        if kind.commits(shape) {
            progress.commitment = Some(hand);
        }
        if kind.shows_move(shape) {
            progress.has_shown_move = true;
        }
    }
}
