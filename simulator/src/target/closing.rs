//! The end of a case: the honest player gets what they can, and much later so does everyone.

use std::iter;

use super::case::{Case, Entry, Played, Record};
use super::property::least_gain;
use super::protocol::{Account, Verb};

/// A deadline may be several timeouts from the start, and a claim may only start a timer.
const EXTRA_WAITS: usize = 2;

/// A case that has been played to its end.
#[derive(Clone, Debug)]
pub(super) struct Ending {
    pub(super) record: Record,
    /// How many of the entries came before the closing.
    pub(super) played: usize,
    /// How many of those would stay in a story, from which the cheats' refused actions are dropped.
    pub(super) length: usize,
    /// When the honest player had done all that they could, unless they fell silent.
    pub(super) honest: Option<Reading>,
    pub(super) last: Reading,
}

/// The balances at one point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// How many entries came before.
    pub(super) after: usize,
    pub(super) gains: [i128; 3],
}

impl Reading {
    pub(super) fn total(self) -> i128 {
        self.gains.iter().sum()
    }
}

impl Case<'_> {
    /// Proving that coins are lost for good takes many requests, so it is done only for a story
    /// shorter than `length_to_beat`.
    pub(super) fn close(mut self, length_to_beat: usize) -> Played<Ending> {
        let is_active = !self.record.fell_silent;
        if is_active {
            self.take_due_steps(Verb::Reveal)?;
        }
        let played = self.record.entries.len();
        let me = self.record.setting.honest;
        let stays = |entry: &&Entry| {
            entry.verdict.accepted || entry.act().is_some_and(|(sender, _)| sender == me)
        };
        let length = self.record.entries.iter().filter(stays).count();
        let honest = is_active.then(|| self.recover()).transpose()?;
        let last = self.sweep(length < length_to_beat)?;
        Ok(Ending { record: self.record, played, length, honest, last })
    }

    fn read(&mut self) -> Played<Reading> {
        Ok(Reading { gains: self.gains()?, after: self.record.entries.len() })
    }

    /// Sends an action, and once more if it is accepted: a `collect` may settle before it pays,
    /// and a faulty one may pay twice.
    fn insist(&mut self, sender: Account, verb: Verb) -> Played {
        if self.send_usual(sender, verb)? {
            self.send_usual(sender, verb)?;
        }
        Ok(())
    }

    /// The honest player goes on until they have what they are owed, or nothing is left to try.
    /// They cancel last, since that may take a refund in place of a win.
    fn recover(&mut self) -> Played<Reading> {
        let (me, owed) = (self.record.setting.honest, least_gain(self.hello, &self.record));
        let longest_ms = self.hello.longest_wait_ms();
        let waits = self.hello.expiries_ms().into_iter().chain([longest_ms; EXTRA_WAITS]);
        let is_decided =
            self.record.honest().shown && self.record.opponents().any(|seat| seat.shown);
        let attempts = iter::once((None, None))
            .filter(|_| is_decided)
            .chain(waits.map(|ms| (Some(ms), Some(Verb::Claim))))
            .chain([(None, Some(Verb::Cancel))])
            .chain([Verb::Cancel, Verb::Claim].map(|verb| (Some(longest_ms), Some(verb))));

        let mut reading = self.read()?;
        for (wait_ms, verb) in attempts {
            if reading.gains[me as usize] >= owed {
                break;
            }
            wait_ms.map_or(Ok(()), |ms| self.wait(ms))?;
            verb.map_or(Ok(false), |verb| self.send_usual(me, verb))?;
            self.insist(me, Verb::Collect)?;
            reading = self.read()?;
        }
        Ok(reading)
    }

    /// Everyone tries everything, and if `persists`, again for as long as coins are left behind.
    fn sweep(&mut self, persists: bool) -> Played<Reading> {
        let mut rounds_left =
            if persists { self.hello.expiries_ms().len() + EXTRA_WAITS } else { 0 };
        loop {
            self.wait(self.hello.longest_wait_ms())?;
            for verb in [Verb::Claim, Verb::Cancel, Verb::Collect] {
                Account::ALL.into_iter().try_for_each(|sender| self.insist(sender, verb))?;
            }
            let reading = self.read()?;
            if reading.total() >= -self.hello.fee.cast_signed() || rounds_left == 0 {
                return Ok(reading);
            }
            self.play_on()?;
            rounds_left -= 1;
        }
    }

    /// Coins are not lost if the players can still free them by finishing the game.
    fn play_on(&mut self) -> Played {
        for verb in [Verb::Commit, Verb::Reveal] {
            for sender in Account::ALL {
                let seat = self.record.seat(sender);
                let next = if seat.committed.is_some() { Verb::Reveal } else { Verb::Commit };
                if seat.taken && !seat.shown && verb == next {
                    self.send_usual(sender, verb)?;
                }
            }
        }
        Ok(())
    }
}
