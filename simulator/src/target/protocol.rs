//! The trait that a contract under test implements, and the answers that it gives.
//!
//! `hello` is a contract's description of itself. `action` has what the accounts can send it, and
//! `step` everything that can happen in a case.

mod action;
mod hello;
mod step;

use serde::Deserialize;

pub use action::{Account, Action, Hand, Shape};
pub(crate) use action::{ActionKind, decode_move};
use hello::AMOUNT_LIMIT;
pub use hello::{Hello, Support};
pub use step::{OnPayment, TargetStep};

/// A contract under test, with one game between resets.
pub trait Target {
    /// What kind of contract this is. It is asked once, before anything else.
    fn hello(&mut self) -> Result<Hello, TargetError>;
    /// Starts again with a fresh contract, and enough coins for each [`Account`]. Every account
    /// accepts payments.
    fn reset(&mut self) -> Result<(), TargetError>;
    /// Lets time pass.
    fn wait(&mut self, ms: u64) -> Result<(), TargetError>;
    /// Sends an action. One that the contract lacks is refused.
    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError>;
    /// What each account holds, without gas, in the order of [`Account::ALL`].
    fn balances(&mut self) -> Result<[u128; 3], TargetError>;

    /// Sends [`Action::Join`] with `stake` in place of the bet. It is called only if the [`Hello`]
    /// lists [`Support::Stake`].
    #[expect(unused_variables, reason = "the names are documentation")]
    fn join_with_stake(
        &mut self,
        sender: Account,
        hand: Hand,
        stake: u128,
    ) -> Result<Verdict, TargetError> {
        Err(TargetError::BadHello("`supports` lists `Stake`: implement `join_with_stake`".into()))
    }

    /// Sets what an account does whenever the contract pays it. It is called only if the [`Hello`]
    /// lists [`Support::OnPayment`].
    #[expect(unused_variables, reason = "the names are documentation")]
    fn on_payment(&mut self, account: Account, then: OnPayment) -> Result<(), TargetError> {
        Err(TargetError::BadHello("`supports` lists `OnPayment`: implement `on_payment`".into()))
    }

    /// The calls that the contract was sent for the latest action, if the target can see its calls.
    /// Stories then show them, and `a_move_stays_hidden` is judged.
    fn latest_calls(&self) -> Option<Vec<Call>> {
        None
    }

    /// An independent copy that answers as this target does. With one, a search uses every core.
    fn fork(&self) -> Option<Box<dyn Target + Send>> {
        None
    }
}

/// One call that an action made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The call as the contract's own language writes it, on one line.
    pub text: String,
    /// What everyone can read of it. This is empty if it changed nothing, and so need not be sent.
    pub public_bytes: Vec<u8>,
}

/// Why a target cannot be searched. A fault in its contract is a finding, not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// The target could not answer, for this reason of its own.
    #[error("{0}")]
    Failed(String),
    /// Its [`Hello`] describes no game that could be played.
    #[error("{0}")]
    BadHello(String),
    /// Two honest players cannot play rock-paper-scissors on it.
    #[error("{0}")]
    Unplayable(String),
}

/// Whether a contract accepted an action.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Verdict {
    /// Whether it took effect.
    pub accepted: bool,
    /// Why not, in the contract's own words. It is only ever shown.
    pub reason: Option<String>,
}

impl Verdict {
    /// The action took effect.
    pub const ACCEPTED: Self = Self { accepted: true, reason: None };

    /// The action was refused.
    pub fn refused(reason: impl ToString) -> Self {
        Self { accepted: false, reason: Some(reason.to_string()) }
    }
}

/// Sends one step. One that is no action counts as accepted.
pub(crate) fn send_step(target: &mut dyn Target, step: TargetStep) -> Result<Verdict, TargetError> {
    match step {
        TargetStep::Act { sender, action } => target.act(sender, action),
        TargetStep::JoinWithStake { sender, hand, stake } => {
            target.join_with_stake(sender, hand, stake)
        }
        TargetStep::Wait { ms } => target.wait(ms).and(Ok(Verdict::ACCEPTED)),
        TargetStep::OnPayment { account, then } => {
            target.on_payment(account, then).and(Ok(Verdict::ACCEPTED))
        }
    }
}

/// Reads the balances as signed numbers, so that they can be subtracted.
pub(crate) fn signed_balances(target: &mut dyn Target) -> Result<[i128; 3], TargetError> {
    let balances = target.balances()?;
    if let Some(balance) = balances.into_iter().find(|&balance| balance >= AMOUNT_LIMIT) {
        return Err(TargetError::Failed(format!(
            "a balance is {balance}, and must be below 2^120: give the accounts fewer coins"
        )));
    }
    Ok(balances.map(u128::cast_signed))
}
