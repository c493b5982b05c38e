//! Judging cases, and making the best story of each property that they break.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;

use super::case::{Case, Cue, Entry, Played, Setting};
use super::closing::{Ending, Reading};
use super::finding::{Breach, Finding, Sequel};
use super::property::Property;
use super::protocol::{Account, Hello, Step, Target, Verb};

pub(super) struct Referee<'a> {
    target: &'a mut dyn Target,
    pub(super) hello: &'a Hello,
    idle: Vec<Verb>,
    /// The shortest breach of each property so far.
    pub(super) breaches: BTreeMap<Property, Breach>,
}

impl<'a> Referee<'a> {
    /// First learns which actions the contract accepts with no game, such as a withdrawal of
    /// nothing. Taking each of those for a departure would triple the plan, and find nothing.
    pub(super) fn new(target: &'a mut dyn Target, hello: &'a Hello) -> Played<Self> {
        let setting = Setting { honest: Account::Alice, honest_move: 0, other_move: 0 };
        let (mut case, mut idle) = (Case::start(target, hello, &[], setting)?, Vec::new());
        for verb in [Verb::Claim, Verb::Cancel, Verb::Collect] {
            idle.extend(case.send_usual(Account::Carol, verb)?.then_some(verb));
        }
        Ok(Self { target, hello, idle, breaches: BTreeMap::new() })
    }

    pub(super) fn start(&mut self, setting: Setting) -> Played<Case<'_>> {
        Case::start(self.target, self.hello, &self.idle, setting)
    }

    pub(super) fn play(&mut self, setting: Setting, script: &[Cue]) -> Played<Ending> {
        let mut case = self.start(setting)?;
        script.iter().try_for_each(|&cue| case.follow(cue).map(drop))?;
        case.close(usize::MAX)
    }

    pub(super) fn judge(&mut self, ending: &Ending) {
        let breaches =
            Property::ALL.iter().filter_map(|&property| Breach::of(property, self.hello, ending));
        for breach in breaches {
            match self.breaches.entry(breach.property) {
                Slot::Vacant(none) => drop(none.insert(breach)),
                Slot::Occupied(mut best) if ending.length < best.get().ending.length => {
                    drop(best.insert(breach))
                }
                Slot::Occupied(_) => {}
            }
        }
    }

    pub(super) fn take_findings(&mut self) -> Played<Vec<Finding>> {
        let breaches = std::mem::take(&mut self.breaches).into_values();
        let finding = |breach| {
            let breach = self.shrink(breach)?;
            Ok(breach.finding(self.hello, &self.abridge(&breach)?))
        };
        breaches.map(finding).collect()
    }

    /// Drops lines of the script for as long as the same property breaks, with no more steps.
    fn shrink(&mut self, mut breach: Breach) -> Played<Breach> {
        let mut script = breach.ending.record.script.clone();
        let mut retry = |script: &[Cue], best: &mut Breach| -> Played<bool> {
            let ending = self.play(best.ending.record.setting, script)?;
            let again = Breach::of(best.property, self.hello, &ending);
            Ok(again
                .filter(|again| again.play().len() <= best.play().len())
                .map(|again| *best = again)
                .is_some())
        };
        let effective = script.iter().filter(|(_, effective)| *effective).map(|(cue, _)| *cue);
        if retry(&effective.collect::<Vec<_>>(), &mut breach)? {
            script.retain(|(_, effective)| *effective);
        }
        let script = script.into_iter().map(|(cue, _)| cue).collect();
        minimize(script, |shorter| retry(shorter, &mut breach))?;
        Ok(breach)
    }

    /// A closing tries much in vain. This keeps the steps that lead to its balances; or, if it
    /// moved no coin, the attempt that was accepted all the same, or else one of each kind.
    fn abridge(&mut self, breach: &Breach) -> Played<Sequel> {
        let Breach { ending, reading: Reading { after, gains }, .. } = breach;
        let closing = &ending.record.entries[ending.played..*after];
        let accepted = closing.iter().filter(|entry| entry.verdict.accepted).cloned().collect();
        let needed = minimize(accepted, |shorter| {
            let mut case = self.start(ending.record.setting)?;
            breach.play().iter().chain(shorter).try_for_each(|entry| case.repeat(entry.step))?;
            Ok(case.gains()? == *gains)
        })?;
        if !needed.is_empty() || breach.property == Property::PaysNoMoreThanWasStaked {
            return Ok(Sequel { entries: needed, ends_in_vain: false });
        }
        let is_wait = |entry: &&Entry| matches!(entry.step, Step::Wait { .. });
        let is_way_out = |(_, verb)| verb != Verb::Collect && !self.idle.contains(&verb);
        let in_vain = |entry: &Entry| entry.verdict.accepted && entry.act().is_some_and(is_way_out);
        if let Some(place) = closing.iter().position(in_vain) {
            let entries = closing[..place].iter().filter(is_wait).chain(&closing[place..=place]);
            return Ok(Sequel { entries: entries.cloned().collect(), ends_in_vain: true });
        }
        let wait = closing.iter().rfind(is_wait);
        let attempt = |wanted| {
            let fits = |(sender, verb)| verb == wanted && ending.record.seat(sender).taken;
            closing.iter().rfind(|entry| entry.act().is_some_and(fits))
        };
        let attempts = [Verb::Claim, Verb::Cancel, Verb::Collect].map(attempt);
        let entries = [wait].into_iter().chain(attempts).flatten().cloned().collect();
        Ok(Sequel { entries, ends_in_vain: false })
    }
}

/// Removes single items, the last first, until `holds` would fail without any one of them.
fn minimize<T: Clone>(
    mut items: Vec<T>,
    mut holds: impl FnMut(&[T]) -> Played<bool>,
) -> Played<Vec<T>> {
    loop {
        let before = items.len();
        for place in (0..before).rev() {
            let shorter = [&items[..place], &items[place + 1..]].concat();
            if holds(&shorter)? {
                items = shorter;
            }
        }
        if items.len() == before {
            return Ok(items);
        }
    }
}
