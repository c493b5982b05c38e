//! One step of a case, and its JSON form.

use serde::{Deserialize, Serialize};

use super::action::{Account, Action, ActionKind, Hand};
use super::hello::Support;

/// What an account does when the contract pays it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnPayment {
    /// It takes the payment, as every account does after a reset.
    #[default]
    Accept,
    /// It rejects the payment.
    Refuse,
    /// It takes the payment, and sends [`Action::Claim`] from inside it.
    Claim,
    /// It takes the payment, and sends [`Action::Cancel`] from inside it.
    Cancel,
    /// It takes the payment, and sends [`Action::Collect`] from inside it.
    Collect,
}

impl OnPayment {
    pub(crate) const CHEATS: [Self; 4] = [Self::Refuse, Self::Claim, Self::Cancel, Self::Collect];

    /// The action that the account sends from inside a payment, if it sends one. A payment that
    /// this action causes is simply taken.
    pub fn action(self) -> Option<Action> {
        match self {
            Self::Accept | Self::Refuse => None,
            Self::Claim => Some(Action::Claim),
            Self::Cancel => Some(Action::Cancel),
            Self::Collect => Some(Action::Collect),
        }
    }
}

/// One step of a story. Its JSON is the request that a target's program is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "StepJson", into = "StepJson")]
#[non_exhaustive]
pub enum TargetStep {
    /// Time passes.
    Wait {
        /// How much.
        ms: u64,
    },
    /// An account acts.
    Act {
        /// What it sends.
        action: Action,
        /// Who.
        sender: Account,
    },
    /// An account joins with less than the bet.
    JoinWithStake {
        /// Who.
        sender: Account,
        /// As in [`Action::Join`].
        hand: Hand,
        /// What it sends in place of the bet.
        stake: u128,
    },
    /// An account changes what it does when it is paid.
    OnPayment {
        /// Which.
        account: Account,
        /// What it does from now on.
        then: OnPayment,
    },
}

impl TargetStep {
    /// The request, on one line.
    #[expect(clippy::expect_used, reason = "only a map with keys that are not strings can fail")]
    pub fn to_json(self) -> String {
        serde_json::to_string(&self).expect("every step has a JSON form")
    }

    /// The account whose step it is, unless it is a wait.
    pub fn account(self) -> Option<Account> {
        match self {
            Self::Wait { .. } => None,
            Self::Act { sender, .. } | Self::JoinWithStake { sender, .. } => Some(sender),
            Self::OnPayment { account, .. } => Some(account),
        }
    }

    /// What the contract is sent, if anything.
    pub fn action(self) -> Option<Action> {
        match self {
            Self::Act { action, .. } => Some(action),
            Self::JoinWithStake { hand, .. } => Some(Action::Join { hand }),
            Self::Wait { .. } | Self::OnPayment { .. } => None,
        }
    }

    pub(crate) fn action_kind(self) -> Option<ActionKind> {
        self.action().map(Action::kind)
    }

    pub(crate) fn hand(self) -> Option<Hand> {
        self.action()?.hand()
    }

    /// Whether it sends another account's hand.
    pub fn is_copy(self) -> bool {
        self.hand().is_some_and(|hand| Some(hand.owner) != self.account())
    }

    /// What a target must list to be sent this.
    pub(crate) fn needs(self) -> Option<Support> {
        match self {
            Self::Wait { .. } | Self::Act { .. } => None,
            Self::JoinWithStake { .. } => Some(Support::Stake),
            Self::OnPayment { .. } => Some(Support::OnPayment),
        }
    }

    pub(crate) fn is_wait(self) -> bool {
        matches!(self, Self::Wait { .. })
    }
}

/// In JSON, a join with a stake is a `join` with one more field.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[serde(expecting = "a step is a wait, an action or an `on_payment`")]
enum StepJson {
    Wait {
        ms: u64,
    },
    OnPayment {
        account: Account,
        then: OnPayment,
    },
    #[serde(untagged)]
    Act {
        #[serde(flatten)]
        action: Action,
        sender: Account,
        #[serde(skip_serializing_if = "Option::is_none")]
        stake: Option<String>,
    },
}

impl From<TargetStep> for StepJson {
    fn from(step: TargetStep) -> Self {
        match step {
            TargetStep::Wait { ms } => Self::Wait { ms },
            TargetStep::Act { action, sender } => Self::Act { action, sender, stake: None },
            TargetStep::JoinWithStake { sender, hand, stake } => {
                Self::Act { action: Action::Join { hand }, sender, stake: Some(stake.to_string()) }
            }
            TargetStep::OnPayment { account, then } => Self::OnPayment { account, then },
        }
    }
}

impl TryFrom<StepJson> for TargetStep {
    type Error = &'static str;

    fn try_from(json: StepJson) -> Result<Self, Self::Error> {
        match json {
            StepJson::Wait { ms } => Ok(Self::Wait { ms }),
            StepJson::OnPayment { account, then } => Ok(Self::OnPayment { account, then }),
            StepJson::Act { action, sender, stake: None } => Ok(Self::Act { action, sender }),
            StepJson::Act { action: Action::Join { hand }, sender, stake: Some(digits) } => {
                let stake = digits.parse().or(Err("a `stake` is a string of decimal digits"))?;
                Ok(Self::JoinWithStake { sender, hand, stake })
            }
            StepJson::Act { .. } => Err("only a `join` can have a `stake`"),
        }
    }
}
