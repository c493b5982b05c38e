//! A finding in words.

use std::time::Duration;

use rps_contract::MoveCode;

use super::case::{Entry, Rival};
use super::cure::cure;
use super::finding::{Breach, Finding, Sequel};
use super::property::Property;
use super::protocol::{Account, Hand, Hello, Shape, Step, Verb};

/// A contract's reason is its own text, of any length.
const MAX_REASON_CHARS: usize = 120;

impl Breach {
    pub(super) fn finding(&self, hello: &Hello, sequel: &Sequel) -> Finding {
        Finding {
            property: self.property,
            honest: self.ending.record.setting.honest,
            steps: self.play().iter().chain(&sequel.entries).map(|entry| entry.step).collect(),
            story: self.story(hello, sequel),
            case: self.saved(),
        }
    }

    fn story(&self, hello: &Hello, sequel: &Sequel) -> String {
        let record = &self.ending.record;
        let mut lines = vec![format!("{}: {}", self.property, self.headline())];
        let mut now_ms = 0;
        lines.extend(timeline(hello.shape, self.play(), &mut now_ms));
        if !sequel.entries.is_empty() {
            let who = match self.property {
                Property::PaysNoMoreThanWasStaked | Property::NothingIsLeftBehind => {
                    "Play stops here, and later anyone may try anything.".into()
                }
                _ => {
                    format!("The others fall silent, and {} is left to act.", record.setting.honest)
                }
            };
            lines.push(format!("  {who}"));
            lines.extend(timeline(hello.shape, &sequel.entries, &mut now_ms));
            lines.extend(
                sequel.ends_in_vain.then(|| "  That is accepted, and no coin comes of it.".into()),
            );
        }
        let gains = Account::ALL.map(|account| format!("{account} {}", coins(self.gain(account))));
        lines.push(format!("  {} In all: {}.", self.shortfall(hello), gains.join(", ")));
        lines.push(format!("  The usual cure: {}", cure(self, hello, sequel)));
        lines.join("\n")
    }

    fn gain(&self, account: Account) -> i128 {
        self.reading.gains[account as usize]
    }

    fn headline(&self) -> String {
        let honest = self.ending.record.setting.honest;
        match self.property {
            Property::NoLossBeyondTheBet => {
                format!("{honest} plays fair, and loses more than the bet")
            }
            Property::StakeComesBack => {
                format!("{honest} plays fair and is not beaten, yet loses coins")
            }
            Property::AWinIsPaid => format!("{honest} plays fair and wins, yet is not paid"),
            Property::ACopyNeverPays => {
                format!("a copy of {honest}'s commitment takes the win away")
            }
            Property::PaysNoMoreThanWasStaked => "the contract pays out more than went in".into(),
            Property::NothingIsLeftBehind => "coins stay in the contract for good".into(),
        }
    }

    /// What should have been, and what is.
    fn shortfall(&self, hello: &Hello) -> String {
        let (record, total) = (&self.ending.record, coins(self.reading.total()));
        let Some(promised) = self.property.promise(hello, record) else {
            let bound = match self.property {
                Property::PaysNoMoreThanWasStaked => "0 or less".into(),
                _ => format!("{} or more", coins(-hello.fee.cast_signed())),
            };
            return format!("Together they should be at {bound}, and are at {total}.");
        };
        let honest = record.setting.honest;
        let because = match record.rival.filter(|_| record.honest().shown) {
            None => "showed no move",
            Some(Rival::OutOfRange) => "faced a move out of range",
            Some(Rival::Loses) => "faced a losing move",
            Some(Rival::Copy) => "faced a copy",
            Some(Rival::Draws) => "faced the same move",
            Some(Rival::Wins) => "was beaten",
        };
        let (promised, gain) = (coins(promised), coins(self.gain(honest)));
        format!("{honest} {because}, so should be at {promised} or more, and is at {gain}.")
    }
}

fn coins(gain: i128) -> String {
    if gain == 0 { "0".into() } else { format!("{gain:+}") }
}

/// A line for each action, with its time. `now_ms` moves with the waits.
pub(super) fn timeline(shape: Shape, entries: &[Entry], now_ms: &mut u64) -> Vec<String> {
    let line = |entry: &Entry| match entry.step {
        Step::Wait { ms } => {
            *now_ms = now_ms.saturating_add(ms);
            None
        }
        Step::Act { sender, action } => {
            let when = humantime::format_duration(Duration::from_millis(*now_ms)).to_string();
            let (verb, hand) = action.parts();
            let words =
                hand.map_or(plain(verb).into(), |hand| with_hand(shape, sender, verb, hand));
            Some(format!("  {when:>10}  {sender} {words}{}", refusal(entry)))
        }
    };
    entries.iter().filter_map(line).collect()
}

fn plain(verb: Verb) -> &'static str {
    match verb {
        Verb::Create => "creates the game",
        Verb::Join => "joins",
        Verb::Commit => "commits",
        Verb::Reveal => "reveals",
        Verb::Claim => "claims a timeout",
        Verb::Cancel => "cancels",
        Verb::Collect => "collects",
    }
}

fn with_hand(shape: Shape, sender: Account, verb: Verb, hand: Hand) -> String {
    let (words, owner) = (plain(verb), hand.owner);
    let gesture = MoveCode(hand.gesture).among(3);
    let gesture = gesture.map_or("a move out of range".into(), |gesture| gesture.to_string());
    match verb {
        Verb::Reveal if owner != sender => format!("{words} {owner}'s {gesture} and salt"),
        Verb::Reveal => format!("{words} {gesture}"),
        _ if verb.shows(shape) => format!("{words}, and shows {gesture}"),
        _ if !verb.commits(shape) => words.into(),
        _ if owner != sender => format!("{words} with a copy of {owner}'s commitment"),
        Verb::Commit => format!("{words} to {gesture}"),
        _ => format!("{words}, committed to {gesture}"),
    }
}

fn refusal(entry: &Entry) -> String {
    match &entry.verdict.reason {
        _ if entry.verdict.accepted => String::new(),
        None => ": refused".into(),
        Some(reason) => {
            let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
            format!(": refused, {reason:?}")
        }
    }
}
