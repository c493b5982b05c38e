//! Fair play, and the ways to depart from it.

use super::case::{Cheat, Choice, Cue, Setting};
use super::protocol::{Account, Hand, Shape, Verb};

/// Who commits first, and who reveals first.
pub(super) type Order = [Account; 2];

pub(super) const ORDERS: [Order; 4] = [
    [Account::Alice, Account::Alice],
    [Account::Bob, Account::Bob],
    [Account::Alice, Account::Bob],
    [Account::Bob, Account::Alice],
];

pub(super) fn other(player: Account) -> Account {
    if player == Account::Alice { Account::Bob } else { Account::Alice }
}

/// A change to fair play at one slot: before the fair step of that number, or after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Departure {
    pub(super) slot: usize,
    pub(super) change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Add(Cue),
    Replace(Cue),
    LeaveOut,
}

/// What a run met at one slot, after its departures there.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotFacts {
    /// The longest wait that the honest player would have sat through.
    pub(super) patience_ms: u64,
    /// Whether the fair step took effect.
    pub(super) effective: bool,
}

/// Fair play in one setting, and departures from it.
#[derive(Clone, Debug)]
pub(super) struct Game {
    pub(super) setting: Setting,
    pub(super) fair: Vec<Cue>,
    pub(super) departures: Vec<Departure>,
}

impl Game {
    /// The honest player's own collecting is left to the closing.
    pub(super) fn fair(shape: Shape, setting: Setting, [committer, revealer]: Order) -> Self {
        let both = |first, verb| [(first, verb), (other(first), verb)];
        let mut steps = vec![(Account::Alice, Verb::Create), (Account::Bob, Verb::Join)];
        match shape {
            Shape::Separate => {
                steps.extend(both(committer, Verb::Commit));
                steps.extend(both(revealer, Verb::Reveal));
            }
            Shape::Sealed => steps.extend(both(revealer, Verb::Reveal)),
            Shape::Open => steps.push((Account::Alice, Verb::Reveal)),
        }
        steps.push((other(setting.honest), Verb::Collect));
        let cue = |(player, verb)| match player == setting.honest {
            true => Cue::Honest(verb),
            false => Cue::Cheat(Cheat::Opponent, verb, Choice::Usual),
        };
        Self { setting, fair: steps.into_iter().map(cue).collect(), departures: Vec::new() }
    }

    /// Fair play with each pair of moves.
    pub(super) fn all_pairs(
        shape: Shape,
        honest: Account,
        order: Order,
    ) -> impl Iterator<Item = Self> {
        let setting =
            move |pair: u8| Setting { honest, honest_move: pair / 3, other_move: pair % 3 };
        (0..9).map(move |pair| Self::fair(shape, setting(pair), order))
    }

    pub(super) fn with(&self, departures: impl IntoIterator<Item = Departure>) -> Self {
        let mut game = self.clone();
        game.departures.extend(departures);
        game
    }

    pub(super) fn slots(&self) -> std::ops::Range<usize> {
        0..self.fair.len() + 1
    }

    /// The slot of the first step that shows a move.
    pub(super) fn first_open_slot(&self, shape: Shape) -> usize {
        self.fair.iter().take_while(|cue| !cue.verb().is_some_and(|verb| verb.shows(shape))).count()
    }

    /// What is added at `slot`, and then its fair step or whatever stands in for that.
    pub(super) fn at(&self, slot: usize) -> (Vec<Cue>, Option<Cue>) {
        let (mut added, mut step) = (Vec::new(), self.fair.get(slot).copied());
        for departure in self.departures.iter().filter(|departure| departure.slot == slot) {
            match departure.change {
                Change::Add(cue) => added.push(cue),
                Change::Replace(cue) => step = Some(cue),
                Change::LeaveOut => step = None,
            }
        }
        (added, step)
    }

    /// The waits, silences and omissions at `slot` that would make another game of this one.
    pub(super) fn pauses(
        &self,
        slot: usize,
        facts: &[SlotFacts],
        waits_ms: &[u64],
    ) -> Vec<Departure> {
        let mut changes = Vec::new();
        if slot > 0 && facts[slot - 1].effective {
            let waits = waits_ms.iter().filter(|&&ms| ms <= facts[slot].patience_ms);
            changes.extend(waits.map(|&ms| Change::Add(Cue::Wait(ms))));
            // With no step left to take, silence would change nothing.
            let steps_left =
                self.fair.iter().skip(slot).any(|cue| cue.verb() != Some(Verb::Collect));
            changes.extend(steps_left.then_some(Change::Add(Cue::Silence)));
        }
        let is_cheats = matches!(self.fair.get(slot), Some(Cue::Cheat(..)));
        changes.extend((is_cheats && facts[slot].effective).then_some(Change::LeaveOut));
        changes.into_iter().map(|change| Departure { slot, change }).collect()
    }

    /// Every action that a cheat could add at `slot`, with every hand.
    pub(super) fn additions(&self, slot: usize, shape: Shape) -> Vec<Departure> {
        use Verb::{Cancel, Claim, Collect, Commit, Create, Join, Reveal};
        let mut cues = Vec::new();
        for cheat in [Cheat::Opponent, Cheat::Outsider] {
            for verb in [Create, Join, Commit, Reveal, Claim, Cancel, Collect] {
                let is_fair_step =
                    self.fair.get(slot) == Some(&Cue::Cheat(cheat, verb, Choice::Usual));
                // Whoever creates a game of their own is its opponent under another name.
                if verb != Create || is_fair_step {
                    let choices = self.choices(verb, shape, is_fair_step);
                    cues.extend(choices.into_iter().map(|choice| Cue::Cheat(cheat, verb, choice)));
                }
            }
        }
        cues.into_iter().map(|cue| Departure { slot, change: Change::Add(cue) }).collect()
    }

    /// Just before the fair step, its own hand is the same as that hand just after it; and a
    /// commitment to another move is fair play with another pair of moves.
    fn choices(&self, verb: Verb, shape: Shape, is_fair_step: bool) -> Vec<Choice> {
        let is_new = |&gesture: &u8| match verb {
            _ if !is_fair_step => true,
            Verb::Reveal => gesture != self.setting.other_move,
            _ => gesture == Hand::OUT_OF_RANGE,
        };
        if verb.commits(shape) || verb.shows(shape) {
            let own = (0..=Hand::OUT_OF_RANGE).filter(is_new).map(Choice::Own);
            return own.chain([Choice::Copy]).collect();
        }
        Vec::from_iter((!is_fair_step).then_some(Choice::Usual))
    }

    /// The fair step sent with the hand of `addition` instead, if that is the same action.
    pub(super) fn replacement(&self, addition: Departure) -> Option<Departure> {
        let Change::Add(cue @ Cue::Cheat(cheat, verb, _)) = addition.change else { return None };
        let is_fair_step =
            self.fair.get(addition.slot) == Some(&Cue::Cheat(cheat, verb, Choice::Usual));
        is_fair_step.then_some(Departure { change: Change::Replace(cue), ..addition })
    }
}

impl Departure {
    /// The first slot at which a further departure can follow this one.
    pub(super) fn next_slot(self) -> usize {
        match self.change {
            Change::Add(Cue::Silence) => usize::MAX,
            Change::Add(_) => self.slot,
            Change::Replace(_) | Change::LeaveOut => self.slot + 1,
        }
    }
}
