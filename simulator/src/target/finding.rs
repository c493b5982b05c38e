//! A case that breaks a property, and the form in which it is kept.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::case::{Cheat, Choice, Cue, Entry, Setting};
use super::closing::{Ending, Reading};
use super::property::Property;
use super::protocol::{Account, Hello, Step};

/// A way to break a property. `Display` tells it as a story, with the usual cure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What is broken.
    pub property: Property,
    /// Who played by the rules.
    pub honest: Account,
    /// What was sent after the reset. The balances after the last step break the property.
    pub steps: Vec<Step>,
    pub(super) story: String,
    #[serde(skip)]
    pub(super) case: SavedCase,
}

impl Finding {
    /// The case, to be kept as a regression test and given to [`replay`](super::replay).
    pub fn case(&self) -> &SavedCase {
        &self.case
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.story)
    }
}

/// The play that led to a finding. What the players then do to get their coins is not kept, since
/// it depends on the contract, which is about to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedCase {
    version: Version,
    property: Property,
    honest: Honest,
    steps: Vec<Step>,
    /// Whether the honest player also fell silent after these steps.
    all_fall_silent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == u32::from(Self)).then_some(Self).ok_or_else(|| {
            format!(
                "it has format version {version}, and this rps reads only version 1: upgrade rps"
            )
        })
    }
}

/// The outsider is never the honest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Honest {
    Alice,
    Bob,
}

impl SavedCase {
    /// The property that it broke when it was found.
    pub fn property(&self) -> Property {
        self.property
    }

    pub(super) fn script(&self) -> (Setting, Vec<Cue>) {
        let honest = if self.honest == Honest::Alice { Account::Alice } else { Account::Bob };
        let first_move = |is_honest: bool| {
            let own_move = |step: &Step| match *step {
                Step::Act { sender, action } if (sender == honest) == is_honest => {
                    Some(action.parts().1?.gesture)
                }
                _ => None,
            };
            self.steps.iter().find_map(own_move).unwrap_or(0)
        };
        let setting =
            Setting { honest, honest_move: first_move(true) % 3, other_move: first_move(false) };
        let cues = self.steps.iter().map(|&step| cue(honest, step));
        (setting, cues.chain(self.all_fall_silent.then_some(Cue::Silence)).collect())
    }
}

fn cue(honest: Account, step: Step) -> Cue {
    let (sender, (verb, hand)) = match step {
        Step::Wait { ms } => return Cue::Wait(ms),
        Step::Act { sender, action } => (sender, action.parts()),
    };
    let choice = match hand {
        None => Choice::Usual,
        Some(hand) if hand.owner == sender => Choice::Own(hand.gesture),
        Some(_) => Choice::Copy,
    };
    match sender {
        _ if sender == honest => Cue::Honest(verb),
        Account::Carol => Cue::Cheat(Cheat::Outsider, verb, choice),
        _ => Cue::Cheat(Cheat::Opponent, verb, choice),
    }
}

/// A case that breaks one property, and the balances that show it.
#[derive(Clone, Debug)]
pub(super) struct Breach {
    pub(super) property: Property,
    pub(super) ending: Ending,
    pub(super) reading: Reading,
}

/// What a story tells of the time after play has stopped.
pub(super) struct Sequel {
    pub(super) entries: Vec<Entry>,
    /// Whether the last was accepted, and yet no coin came of it.
    pub(super) ends_in_vain: bool,
}

impl Breach {
    pub(super) fn of(property: Property, hello: &Hello, ending: &Ending) -> Option<Self> {
        let reading = match property {
            Property::PaysNoMoreThanWasStaked => {
                ending.honest.into_iter().chain([ending.last]).find(|reading| reading.total() > 0)
            }
            Property::NothingIsLeftBehind => {
                Some(ending.last).filter(|reading| reading.total() < -hello.fee.cast_signed())
            }
            _ => {
                let promised = property.promise(hello, &ending.record)?;
                let honest = ending.record.setting.honest as usize;
                ending.honest.filter(|reading| reading.gains[honest] < promised)
            }
        }?;
        Some(Self { property, ending: ending.clone(), reading })
    }

    pub(super) fn play(&self) -> &[Entry] {
        &self.ending.record.entries[..self.ending.played]
    }

    pub(super) fn saved(&self) -> SavedCase {
        let record = &self.ending.record;
        SavedCase {
            version: Version,
            property: self.property,
            honest: if record.setting.honest == Account::Alice {
                Honest::Alice
            } else {
                Honest::Bob
            },
            steps: self.play().iter().map(|entry| entry.step).collect(),
            all_fall_silent: record.fell_silent,
        }
    }
}
