//! The script of fair play, and the ways to depart from it.
//!
//! A departure is made at a *slot*. Slot `n` holds whatever is added before fair step `n`, and then
//! that step. The last slot comes after all fair steps, and has none of its own.

use super::action::{Account, ActionKind, Hand, Shape};
use super::script::{CaseSetup, Cheat, HandChoice, Instruction, other_player};

/// Who acts first in each phase of fair play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TurnOrder {
    first_to_commit: Account,
    first_to_reveal: Account,
}

impl TurnOrder {
    pub(super) const ALL: [Self; 4] = [
        Self { first_to_commit: Account::Alice, first_to_reveal: Account::Alice },
        Self { first_to_commit: Account::Bob, first_to_reveal: Account::Bob },
        Self { first_to_commit: Account::Alice, first_to_reveal: Account::Bob },
        Self { first_to_commit: Account::Bob, first_to_reveal: Account::Alice },
    ];

    pub(super) fn reversed(self) -> Self {
        Self {
            first_to_commit: other_player(self.first_to_commit),
            first_to_reveal: other_player(self.first_to_reveal),
        }
    }
}

/// A change to fair play at one slot. Random cases pick from a sorted set of these, so their order
/// decides the cases that a seed gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Departure {
    pub(super) slot: usize,
    pub(super) change: SlotChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SlotChange {
    /// Runs this before the fair step.
    Add(Instruction),
    /// Runs this in place of the fair step.
    Replace(Instruction),
    /// Skips the fair step.
    LeaveOut,
}

impl Departure {
    pub(super) fn addition(slot: usize, instruction: Instruction) -> Self {
        Self { slot, change: SlotChange::Add(instruction) }
    }

    /// The first slot at which a further departure can follow this one. None can follow silence.
    pub(super) fn next_slot(self) -> usize {
        match self.change {
            SlotChange::Add(Instruction::Silence) => usize::MAX,
            SlotChange::Add(_) => self.slot,
            SlotChange::Replace(_) | SlotChange::LeaveOut => self.slot + 1,
        }
    }
}

/// What to run at one slot.
pub(super) struct SlotScript {
    pub(super) additions: Vec<Instruction>,
    /// The fair step or its replacement, which runs after the additions.
    pub(super) step: Option<Instruction>,
}

/// What was observed at one slot of a case, after the additions there.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotResult {
    /// The longest wait that could have passed before the honest player had to act.
    pub(super) time_left_ms: u64,
    /// Whether the fair step, or its replacement, had any effect.
    pub(super) step_had_effect: bool,
}

/// One case to play: fair play with one setup, and the departures from it.
#[derive(Clone, Debug)]
pub(super) struct CasePlan {
    pub(super) setup: CaseSetup,
    pub(super) fair_steps: Vec<Instruction>,
    pub(super) departures: Vec<Departure>,
}

impl CasePlan {
    /// Fair play with each of the nine pairs of moves.
    pub(super) fn for_all_move_pairs(
        shape: Shape,
        honest: Account,
        order: TurnOrder,
    ) -> impl Iterator<Item = Self> {
        (0..9).map(move |pair: u8| {
            let setup = CaseSetup { honest, honest_move: pair / 3, opponent_move: pair % 3 };
            Self::fair(shape, setup, order)
        })
    }

    /// The honest player's own `collect` is not among the steps: it is left to the closing.
    fn fair(shape: Shape, setup: CaseSetup, order: TurnOrder) -> Self {
        let step = |player, kind| {
            if player == setup.honest {
                Instruction::Honest(kind)
            } else {
                Instruction::Cheat(Cheat::Opponent, kind, HandChoice::Default)
            }
        };
        let both_players = |first, kind| [step(first, kind), step(other_player(first), kind)];
        let commits = both_players(order.first_to_commit, ActionKind::Commit);
        let reveals = both_players(order.first_to_reveal, ActionKind::Reveal);

        let mut fair_steps =
            vec![step(Account::Alice, ActionKind::Create), step(Account::Bob, ActionKind::Join)];
        match shape {
            Shape::Separate => {
                fair_steps.extend(commits);
                fair_steps.extend(reveals);
            }
            Shape::Sealed => fair_steps.extend(reveals),
            Shape::Open => fair_steps.push(step(Account::Alice, ActionKind::Reveal)),
        }
        fair_steps.push(step(other_player(setup.honest), ActionKind::Collect));
        Self { setup, fair_steps, departures: Vec::new() }
    }

    /// A copy of this plan with more departures.
    pub(super) fn with_departures(&self, departures: impl IntoIterator<Item = Departure>) -> Self {
        let mut plan = self.clone();
        plan.departures.extend(departures);
        plan
    }

    pub(super) fn slot_count(&self) -> usize {
        self.fair_steps.len() + 1
    }

    /// The slot of the first fair step that shows a move.
    pub(super) fn first_slot_showing_a_move(&self, shape: Shape) -> usize {
        let shows_move =
            |step: &Instruction| step.action_kind().is_some_and(|kind| kind.shows_move(shape));
        self.fair_steps.iter().take_while(|step| !shows_move(step)).count()
    }

    pub(super) fn script_at(&self, slot: usize) -> SlotScript {
        let mut additions = Vec::new();
        let mut step = self.fair_steps.get(slot).copied();
        for departure in self.departures.iter().filter(|departure| departure.slot == slot) {
            match departure.change {
                SlotChange::Add(instruction) => additions.push(instruction),
                SlotChange::Replace(instruction) => step = Some(instruction),
                SlotChange::LeaveOut => step = None,
            }
        }
        SlotScript { additions, step }
    }

    /// The waits, silence and omission at `slot` that would give a different case. `results` are
    /// those of playing this plan.
    pub(super) fn passive_departures(
        &self,
        slot: usize,
        results: &[SlotResult],
        waits_ms: &[u64],
    ) -> Vec<Departure> {
        let mut departures = Vec::new();
        if slot > 0 && results[slot - 1].step_had_effect {
            for &ms in waits_ms {
                if ms <= results[slot].time_left_ms {
                    departures.push(Departure::addition(slot, Instruction::Wait(ms)));
                }
            }
            // With no step left to take, silence would change nothing.
            if self.fair_steps.iter().skip(slot).any(|step| !step.is_collect()) {
                departures.push(Departure::addition(slot, Instruction::Silence));
            }
        }
        let is_opponents_step = matches!(self.fair_steps.get(slot), Some(Instruction::Cheat(..)));
        if is_opponents_step && results[slot].step_had_effect {
            departures.push(Departure { slot, change: SlotChange::LeaveOut });
        }
        departures
    }

    /// Every action that a cheat could add at `slot`, with every hand.
    pub(super) fn cheat_additions(&self, slot: usize, shape: Shape) -> Vec<Departure> {
        let mut additions = Vec::new();
        for cheat in Cheat::BOTH {
            for kind in ActionKind::ALL {
                let choices = if self.is_fair_step(slot, cheat, kind) {
                    self.hands_before_fair_step(kind, shape)
                } else if kind == ActionKind::Create {
                    // A cheat who creates the game is just the opponent under another name.
                    continue;
                } else {
                    all_hands(kind, shape)
                };
                for choice in choices {
                    let instruction = Instruction::Cheat(cheat, kind, choice);
                    additions.push(Departure::addition(slot, instruction));
                }
            }
        }
        additions
    }

    /// The hands worth trying in an action that is added just before the same action of fair play.
    ///
    /// The fair hand is left out, since that is the same case as adding it just after. So is a
    /// commitment to another valid move, which is fair play with another pair of moves.
    fn hands_before_fair_step(&self, kind: ActionKind, shape: Shape) -> Vec<HandChoice> {
        let mut choices = all_hands(kind, shape);
        choices.retain(|&choice| match choice {
            HandChoice::Default => false,
            HandChoice::Own(gesture) if kind == ActionKind::Reveal => {
                gesture != self.setup.opponent_move
            }
            HandChoice::Own(gesture) => gesture == Hand::OUT_OF_RANGE,
            HandChoice::Copy => true,
        });
        choices
    }

    /// If `addition` is the fair step of its slot with another hand, the departure that sends it in
    /// place of that step.
    pub(super) fn as_replacement(&self, addition: Departure) -> Option<Departure> {
        let SlotChange::Add(instruction) = addition.change else { return None };
        let Instruction::Cheat(cheat, kind, _) = instruction else { return None };
        if !self.is_fair_step(addition.slot, cheat, kind) {
            return None;
        }
        Some(Departure { slot: addition.slot, change: SlotChange::Replace(instruction) })
    }

    fn is_fair_step(&self, slot: usize, cheat: Cheat, kind: ActionKind) -> bool {
        self.fair_steps.get(slot) == Some(&Instruction::Cheat(cheat, kind, HandChoice::Default))
    }
}

/// Every hand that makes a difference to an action of this kind.
fn all_hands(kind: ActionKind, shape: Shape) -> Vec<HandChoice> {
    if !kind.commits(shape) && !kind.shows_move(shape) {
        return vec![HandChoice::Default];
    }
    (0..=Hand::OUT_OF_RANGE).map(HandChoice::Own).chain([HandChoice::Copy]).collect()
}
