//! One case, as the script of fair play and the departures from it.
//!
//! A departure is made at a *slot*. Slot `n` holds whatever is added before fair step `n`, and then
//! that step. The last slot comes after all fair steps, and has none of its own.

use std::iter;

use crate::target::play::case::Case;
use crate::target::play::script::{CaseSetup, Cheat, HandChoice, Instruction, other_player};
use crate::target::protocol::{Account, ActionKind, Shape, TargetError};

/// Who acts first in each phase of fair play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TurnOrder {
    first_to_commit: Account,
    first_to_reveal: Account,
}

impl TurnOrder {
    pub(crate) const ALL: [Self; 4] = [
        Self { first_to_commit: Account::Alice, first_to_reveal: Account::Alice },
        Self { first_to_commit: Account::Bob, first_to_reveal: Account::Bob },
        Self { first_to_commit: Account::Alice, first_to_reveal: Account::Bob },
        Self { first_to_commit: Account::Bob, first_to_reveal: Account::Alice },
    ];

    pub(crate) fn reversed(self) -> Self {
        Self {
            first_to_commit: other_player(self.first_to_commit),
            first_to_reveal: other_player(self.first_to_reveal),
        }
    }

    /// Who sends what in one round.
    fn turns(self, shape: Shape, round: usize) -> Vec<(Account, ActionKind)> {
        let both_players = |first, kind| [(first, kind), (other_player(first), kind)];
        let mut turns = Vec::new();
        if round == 0 {
            turns.extend([(Account::Alice, ActionKind::Create), (Account::Bob, ActionKind::Join)]);
        }
        if round > 0 || shape == Shape::Separate {
            let first = if shape == Shape::Open { Account::Alice } else { self.first_to_commit };
            turns.extend(both_players(first, ActionKind::Commit));
        }
        if shape == Shape::Open {
            turns.push((Account::Alice, ActionKind::Reveal));
        } else {
            turns.extend(both_players(self.first_to_reveal, ActionKind::Reveal));
        }
        turns
    }
}

/// One step of fair play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FairStep {
    /// The step is skipped if the game has not reached this round.
    pub(crate) round: usize,
    pub(crate) kind: ActionKind,
    pub(crate) instruction: Instruction,
}

/// A change to fair play at one slot. Random cases pick from a sorted set of these, so their order
/// decides the cases that a seed gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Departure {
    pub(crate) slot: usize,
    pub(crate) change: SlotChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SlotChange {
    /// Runs this before the fair step.
    Add(Instruction),
    /// Runs this in place of the fair step.
    Replace(Instruction),
    /// Skips the fair step.
    LeaveOut,
}

impl Departure {
    pub(crate) fn addition(slot: usize, instruction: Instruction) -> Self {
        Self { slot, change: SlotChange::Add(instruction) }
    }

    pub(crate) fn instruction(self) -> Option<Instruction> {
        match self.change {
            SlotChange::Add(instruction) | SlotChange::Replace(instruction) => Some(instruction),
            SlotChange::LeaveOut => None,
        }
    }

    /// The action that it has a cheat send with the full stake, if any.
    pub(crate) fn action_kind(self) -> Option<ActionKind> {
        let Instruction::Cheat(_, kind, _) = self.instruction()? else { return None };
        Some(kind)
    }

    pub(crate) fn with_instruction(self, instruction: Instruction) -> Self {
        let change = match self.change {
            SlotChange::Add(_) => SlotChange::Add(instruction),
            SlotChange::Replace(_) | SlotChange::LeaveOut => SlotChange::Replace(instruction),
        };
        Self { change, ..self }
    }

    /// The first slot at which a further departure can follow this one. None can follow silence.
    pub(crate) fn next_slot(self) -> usize {
        match self.change {
            SlotChange::Add(Instruction::Silence) => usize::MAX,
            SlotChange::Add(_) => self.slot,
            SlotChange::Replace(_) | SlotChange::LeaveOut => self.slot + 1,
        }
    }
}

/// What was observed at one slot of a case, after the additions there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotResult {
    /// The longest wait that could have passed before the honest player had to act.
    pub(crate) time_left_ms: u64,
    /// Whether the fair step, or its replacement, had any effect.
    pub(crate) step_had_effect: bool,
}

/// What playing a plan showed.
pub(crate) struct PlanResult {
    pub(crate) slots: Vec<SlotResult>,
    /// The index of the candidate addition that took effect, if any did.
    pub(crate) accepted_candidate: Option<usize>,
}

/// One case to play: fair play with one setup, and the departures from it.
#[derive(Clone, Debug)]
pub(crate) struct CasePlan {
    pub(crate) setup: CaseSetup,
    pub(crate) fair_steps: Vec<FairStep>,
    pub(crate) departures: Vec<Departure>,
}

impl CasePlan {
    /// The honest player's own `collect` is not among the steps: it is left to the closing.
    pub(crate) fn fair(shape: Shape, setup: CaseSetup, order: TurnOrder) -> Self {
        let step = |round, player, kind| {
            let instruction = if player == setup.honest {
                Instruction::Honest(kind)
            } else {
                Instruction::Cheat(Cheat::Opponent, kind, HandChoice::Default)
            };
            FairStep { round, kind, instruction }
        };
        let mut fair_steps = Vec::new();
        for round in 0..setup.rounds.len() {
            for (player, kind) in order.turns(shape, round) {
                fair_steps.push(step(round, player, kind));
            }
        }
        fair_steps.push(step(0, other_player(setup.honest), ActionKind::Collect));
        Self { setup, fair_steps, departures: Vec::new() }
    }

    /// A copy of this plan with more departures.
    pub(crate) fn with_departures(&self, departures: impl IntoIterator<Item = Departure>) -> Self {
        let mut plan = self.clone();
        plan.departures.extend(departures);
        plan
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.fair_steps.len() + 1
    }

    /// The slots of one round's steps, and the slot after them.
    pub(crate) fn slots_of_round(&self, round: usize) -> Vec<usize> {
        let steps = iter::zip(0.., &self.fair_steps);
        let mut slots: Vec<usize> = steps
            .filter(|(_, step)| step.round == round && step.kind != ActionKind::Collect)
            .map(|(slot, _)| slot)
            .collect();
        slots.extend(slots.last().map(|last| last + 1));
        slots
    }

    /// Plays the plan, with each of `candidates` added until one takes effect. They are additions,
    /// in the order of their slots.
    pub(crate) fn play(
        &self,
        case: &mut Case<'_>,
        candidates: &[Departure],
    ) -> Result<PlanResult, TargetError> {
        let mut result = PlanResult { slots: Vec::new(), accepted_candidate: None };
        let mut candidates = candidates.iter().enumerate().peekable();
        for slot in 0..self.slot_count() {
            let fair_step = self.fair_steps.get(slot);
            let mut instruction = fair_step.map(|step| step.instruction);
            for departure in self.departures.iter().filter(|departure| departure.slot == slot) {
                match departure.change {
                    SlotChange::Add(addition) => {
                        case.execute(addition)?;
                    }
                    SlotChange::Replace(replacement) => instruction = Some(replacement),
                    SlotChange::LeaveOut => instruction = None,
                }
            }
            while result.accepted_candidate.is_none()
                && let Some((index, candidate)) = candidates.next_if(|(_, next)| next.slot == slot)
            {
                if let Some(addition) = candidate.instruction()
                    && case.execute(addition)?
                {
                    result.accepted_candidate = Some(index);
                }
            }
            let time_left_ms = case.history.time_left_ms();
            let is_reached = fair_step.is_some_and(|step| step.round <= case.history.round);
            let step_had_effect = match instruction {
                Some(instruction) if is_reached => case.execute(instruction)?,
                _ => false,
            };
            result.slots.push(SlotResult { time_left_ms, step_had_effect });
        }
        Ok(result)
    }
}
