//! A small, configurable contract as a [`Target`]. It also checks that the search keeps to the
//! protocol: it panics at a request that should never be sent.
//!
//! `options` has the design choices and bugs that it can be given, and `state` what it stores.
//! `contract` and `payouts` hold its rules.

mod contract;
pub(super) mod options;
mod payouts;
mod state;

use rps_simulator::target::{
    Account, Action, Hand, Hello, OnPayment, Shape, Support, Target, TargetError, TargetStep,
    Verdict,
};

use options::{ToyDesign, Variation};
use state::{ToyContract, ToyState};

#[derive(Clone)]
pub(super) struct Toy {
    contract: ToyContract,
    /// The hand of every commitment that was accepted since the reset.
    public_commitments: Vec<Hand>,
    /// The hand of every reveal that was accepted since the reset.
    public_reveals: Vec<Hand>,
}

impl Toy {
    pub(super) fn new(design: &ToyDesign) -> Self {
        let contract = ToyContract { design: design.clone(), state: ToyState::default() };
        Self { contract, public_commitments: Vec::new(), public_reveals: Vec::new() }
    }

    /// What each account has gained since the reset.
    pub(super) fn gains(&self) -> [i128; 3] {
        self.contract.state.gains
    }

    pub(super) fn is_in_the_same_state_as(&self, other: &Self) -> bool {
        self.contract.state == other.contract.state
    }

    /// Takes a finding's step, and returns whether the contract did what it asks.
    pub(super) fn take(&mut self, step: TargetStep) -> bool {
        let bet = self.contract.design.bet;
        match step {
            TargetStep::Act { sender, action } => self.contract.call(sender, action, bet).is_ok(),
            TargetStep::JoinWithStake { sender, hand, stake } => {
                self.contract.call(sender, Action::Join { hand }, stake.cast_signed()).is_ok()
            }
            TargetStep::Wait { ms } => self.wait(ms).is_ok(),
            TargetStep::OnPayment { account, then } => self.on_payment(account, then).is_ok(),
            _ => unreachable!(),
        }
    }

    fn answer(&mut self, sender: Account, action: Action, stake: i128) -> Verdict {
        self.assert_copies_only_public_hands(sender, action);
        if let Err(reason) = self.contract.call(sender, action, stake)
            && !self.contract.design.uses(Variation::ReturnsFalse)
        {
            return Verdict::refused(reason);
        }
        self.publish_hand(action);
        Verdict::ACCEPTED
    }

    fn assert_copies_only_public_hands(&self, sender: Account, action: Action) {
        let (hand, public_hands) = match action {
            Action::Create { hand } | Action::Join { hand } | Action::Commit { hand } => {
                (hand, &self.public_commitments)
            }
            Action::Reveal { hand } => (hand, &self.public_reveals),
            _ => return,
        };
        assert!(hand.owner == sender || public_hands.contains(&hand), "{action:?} is still secret");
    }

    fn publish_hand(&mut self, accepted: Action) {
        let commits_on_taking_a_seat = self.contract.design.shape != Shape::Separate;
        match accepted {
            Action::Create { hand } | Action::Join { hand } if commits_on_taking_a_seat => {
                self.public_commitments.push(hand);
            }
            Action::Commit { hand } => self.public_commitments.push(hand),
            Action::Reveal { hand } => self.public_reveals.push(hand),
            _ => {}
        }
    }
}

impl Target for Toy {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        let design = &self.contract.design;
        Ok(Hello {
            shape: design.shape,
            bet: design.bet.cast_unsigned(),
            fee: design.fee().cast_unsigned(),
            time_to_act_ms: design.timeout_ms,
            timeouts_ms: design.timeouts_ms(),
            supports: design.supports.clone(),
            wins: design.length.wins,
            rounds: design.length.rounds,
        })
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.contract.state = ToyState::default();
        self.public_commitments.clear();
        self.public_reveals.clear();
        Ok(())
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        let periods_ms = self.contract.design.timeouts_ms();
        assert!(periods_ms.iter().any(|&period| ms == period || ms == period + 1_000));
        self.contract.state.now_ms += ms;
        Ok(())
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        Ok(self.answer(sender, action, self.contract.design.bet))
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        let initial_balance = 1_000 * self.contract.design.bet;
        Ok(self.gains().map(|gain| (initial_balance + gain).cast_unsigned()))
    }

    fn join_with_stake(
        &mut self,
        sender: Account,
        hand: Hand,
        stake: u128,
    ) -> Result<Verdict, TargetError> {
        assert!(self.contract.design.supports.contains(&Support::Stake));
        Ok(self.answer(sender, Action::Join { hand }, stake.cast_signed()))
    }

    fn on_payment(&mut self, account: Account, then: OnPayment) -> Result<(), TargetError> {
        assert!(self.contract.design.supports.contains(&Support::OnPayment));
        self.contract.state.on_payment[account as usize] = then;
        Ok(())
    }
}
