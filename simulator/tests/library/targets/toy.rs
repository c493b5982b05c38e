//! A small, configurable contract as a [`Target`]. It also checks that the search keeps to the
//! protocol: it panics at a request that should never be sent.
//!
//! `contract` holds its rules, and `options` the design choices and bugs that it can be given.

mod contract;
mod options;

use rps_simulator::target::{Account, Action, Hand, Hello, Shape, Target, TargetError, Verdict};

pub(super) use contract::BET;
use contract::{CANCEL_DELAY_MS, TIMEOUT_MS, ToyContract, ToyState};
pub(super) use options::{ToyBug, Variation};

const INITIAL_BALANCE: i128 = 1_000 * BET;

pub(super) struct Toy {
    contract: ToyContract,
    /// The hand of every commitment that was accepted since the reset.
    public_commitments: Vec<Hand>,
    /// The hand of every reveal that was accepted since the reset.
    public_reveals: Vec<Hand>,
}

impl Toy {
    pub(super) fn new(shape: Shape, variations: &[Variation], bug: Option<ToyBug>) -> Self {
        let contract =
            ToyContract { shape, variations: variations.into(), bug, state: ToyState::default() };
        Self { contract, public_commitments: Vec::new(), public_reveals: Vec::new() }
    }

    /// Makes the contract sound.
    pub(super) fn fix(&mut self) {
        self.contract.bug = None;
        self.contract.variations.retain(|&variation| variation != Variation::UnboundCommitments);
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
        let commits_on_taking_a_seat = self.contract.shape != Shape::Separate;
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
        let mut timeouts_ms = vec![TIMEOUT_MS];
        if self.contract.uses(Variation::SlowCancel) {
            timeouts_ms.push(CANCEL_DELAY_MS);
        }
        Ok(Hello {
            shape: self.contract.shape,
            bet: BET.cast_unsigned(),
            fee: self.contract.fee().cast_unsigned(),
            time_to_act_ms: TIMEOUT_MS,
            timeouts_ms,
        })
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.contract.state = ToyState::default();
        self.public_commitments.clear();
        self.public_reveals.clear();
        Ok(())
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        let periods_ms = self.hello()?.timeouts_ms;
        assert!(periods_ms.iter().any(|&period| ms == period || ms == period + 1_000));
        self.contract.state.now_ms += ms;
        Ok(())
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        self.assert_copies_only_public_hands(sender, action);
        if let Err(reason) = self.contract.execute(sender, action) {
            return Ok(Verdict::refused(reason));
        }
        self.publish_hand(action);
        Ok(Verdict::ACCEPTED)
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        Ok(self.contract.state.gains.map(|gain| (INITIAL_BALANCE + gain).cast_unsigned()))
    }
}
