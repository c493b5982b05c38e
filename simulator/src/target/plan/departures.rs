//! The ways to depart from fair play at one slot.

use super::case_plan::{CasePlan, Departure, SlotChange, SlotResult};
use crate::target::play::script::{Cheat, HandChoice, Instruction, ShortStake};
use crate::target::protocol::{ActionKind, Hand, Hello, OnPayment, Shape, Support};

impl CasePlan {
    /// The waits, silence and omission at `slot` that would give a different case. `results` are
    /// those of playing this plan.
    pub(crate) fn passive_departures(
        &self,
        slot: usize,
        results: &[SlotResult],
        hello: &Hello,
    ) -> Vec<Departure> {
        let mut departures = Vec::new();
        if slot > 0 && results[slot - 1].step_had_effect {
            for ms in hello.boundary_waits_ms() {
                if ms <= results[slot].time_left_ms {
                    departures.push(Departure::addition(slot, Instruction::Wait(ms)));
                }
            }
            // With no step left to take, silence would change nothing.
            if self.fair_steps.iter().skip(slot).any(|step| step.kind != ActionKind::Collect) {
                departures.push(Departure::addition(slot, Instruction::Silence));
            }
        }
        if self.opponents_step(slot).is_some() && results[slot].step_had_effect {
            departures.push(Departure { slot, change: SlotChange::LeaveOut });
        }
        departures
    }

    /// A wait for the whole time to act at the start of each phase, up to `last_slot`. It shows a
    /// deadline that runs on from an earlier phase or round.
    pub(crate) fn slow_play(&self, last_slot: usize, hello: &Hello) -> Vec<Departure> {
        let wait = Instruction::Wait(hello.time_to_act_ms);
        let mut waits = Vec::new();
        for (slot, pair) in (1..=last_slot).zip(self.fair_steps.windows(2)) {
            let [previous, step] = pair else { continue };
            let is_timed = matches!(step.kind, ActionKind::Commit | ActionKind::Reveal);
            if is_timed && step.kind != previous.kind {
                waits.push(Departure::addition(slot, wait));
            }
        }
        waits
    }

    /// Every action that a cheat could add at `slot`, with every hand and stake.
    pub(crate) fn cheat_additions(&self, slot: usize, hello: &Hello) -> Vec<Departure> {
        let mut instructions = Vec::new();
        for cheat in Cheat::BOTH {
            for kind in ActionKind::ALL {
                let choices = if cheat == Cheat::Opponent && self.opponents_step(slot) == Some(kind)
                {
                    self.hands_before_fair_step(slot, kind, hello.shape)
                } else if kind == ActionKind::Create {
                    // A cheat who creates the game is just the opponent under another name.
                    continue;
                } else {
                    all_hands(kind, hello.shape)
                };
                instructions.extend(
                    choices.into_iter().map(|choice| Instruction::Cheat(cheat, kind, choice)),
                );
            }
            if hello.supports.contains(&Support::Stake) {
                let short_join = |stake| Instruction::ShortJoin(cheat, stake, HandChoice::Default);
                instructions.extend(ShortStake::BOTH.map(short_join));
            }
        }
        instructions.into_iter().map(|instruction| Departure::addition(slot, instruction)).collect()
    }

    /// The hands worth trying in an action that is added just before the same action of fair play.
    ///
    /// The fair hand is left out, since that is the same case as adding it just after. So is a
    /// commitment to another valid move, which is fair play with another pair of moves.
    fn hands_before_fair_step(
        &self,
        slot: usize,
        kind: ActionKind,
        shape: Shape,
    ) -> Vec<HandChoice> {
        let fair_move = self.setup.rounds[self.fair_steps[slot].round].opponent;
        let mut choices = all_hands(kind, shape);
        choices.retain(|&choice| match choice {
            HandChoice::Default | HandChoice::Saved(_) => false,
            HandChoice::Own(gesture) if kind == ActionKind::Reveal => gesture != fair_move,
            HandChoice::Own(gesture) => gesture == Hand::OUT_OF_RANGE,
            HandChoice::Copy => true,
        });
        choices
    }

    /// If `addition` is the fair step of its slot with another hand or stake, the departure that
    /// sends it in place of that step.
    pub(crate) fn as_replacement(&self, addition: Departure) -> Option<Departure> {
        let instruction = addition.instruction()?;
        let kind = match instruction {
            Instruction::Cheat(Cheat::Opponent, kind, _) => kind,
            Instruction::ShortJoin(Cheat::Opponent, ..) => ActionKind::Join,
            _ => return None,
        };
        let replacement =
            Departure { slot: addition.slot, change: SlotChange::Replace(instruction) };
        (self.opponents_step(addition.slot) == Some(kind)).then_some(replacement)
    }

    /// The fair step at `slot`, if it is the opponent's.
    fn opponents_step(&self, slot: usize) -> Option<ActionKind> {
        let step = self.fair_steps.get(slot)?;
        matches!(step.instruction, Instruction::Cheat(..)).then_some(step.kind)
    }
}

/// Each thing that a cheat's account can start to do at `slot` when it is paid.
pub(crate) fn payment_departures(slot: usize, cheat: Cheat, hello: &Hello) -> Vec<Departure> {
    if !hello.supports.contains(&Support::OnPayment) {
        return Vec::new();
    }
    let departure = |then| Departure::addition(slot, Instruction::OnPayment(cheat, then));
    OnPayment::CHEATS.map(departure).into()
}

/// Every hand that makes a difference to an action of this kind.
fn all_hands(kind: ActionKind, shape: Shape) -> Vec<HandChoice> {
    if !kind.commits(shape) && kind != ActionKind::Reveal {
        return vec![HandChoice::Default];
    }
    (0..=Hand::OUT_OF_RANGE).map(HandChoice::Own).chain([HandChoice::Copy]).collect()
}
