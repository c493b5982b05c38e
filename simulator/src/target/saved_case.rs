//! The stored form of a finding, and its conversion back into a script.

use serde::{Deserialize, Serialize};

use super::action::{Account, TargetStep};
use super::property::Property;
use super::script::{CaseSetup, Cheat, HandChoice, Instruction};
use super::violation::PropertyViolation;

/// The steps that led to a finding. What the players then do to get their coins is not kept, since
/// it depends on the contract, which is about to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedCase {
    version: SavedCaseVersion,
    property: Property,
    honest: HonestAccount,
    steps: Vec<TargetStep>,
    /// Whether the honest player also fell silent after these steps.
    all_fall_silent: bool,
}

impl SavedCase {
    pub(super) fn new(violation: &PropertyViolation) -> Self {
        let history = &violation.case.history;
        let honest = match history.setup.honest {
            Account::Alice => HonestAccount::Alice,
            _ => HonestAccount::Bob,
        };
        Self {
            version: SavedCaseVersion,
            property: violation.property,
            honest,
            steps: violation.steps_before_closing().iter().map(|sent| sent.step).collect(),
            all_fall_silent: history.all_fell_silent,
        }
    }

    /// The property that it broke when it was found.
    pub fn property(&self) -> Property {
        self.property
    }

    /// Each side's move is the first that it sent, or rock if it sent none.
    pub(super) fn setup(&self) -> CaseSetup {
        let honest = self.honest.account();
        let honest_move = self.first_move(|sender| sender == honest).unwrap_or(0);
        let opponent_move = self.first_move(|sender| sender != honest).unwrap_or(0);
        // The file may have been edited, and an honest move is never out of range.
        CaseSetup { honest, honest_move: honest_move % 3, opponent_move }
    }

    fn first_move(&self, is_wanted_sender: impl Fn(Account) -> bool) -> Option<u8> {
        let hand = self.steps.iter().find_map(|step| match *step {
            TargetStep::Act { sender, action } if is_wanted_sender(sender) => action.hand(),
            _ => None,
        })?;
        Some(hand.gesture)
    }

    pub(super) fn script(&self) -> Vec<Instruction> {
        let honest = self.honest.account();
        let mut script: Vec<_> =
            self.steps.iter().map(|&step| instruction_for(step, honest)).collect();
        if self.all_fall_silent {
            script.push(Instruction::Silence);
        }
        script
    }
}

fn instruction_for(step: TargetStep, honest: Account) -> Instruction {
    match step {
        TargetStep::Wait { ms } => Instruction::Wait(ms),
        TargetStep::Act { sender, action } if sender == honest => {
            Instruction::Honest(action.kind())
        }
        TargetStep::Act { sender, action } => {
            let cheat = if sender == Account::Carol { Cheat::Outsider } else { Cheat::Opponent };
            let choice = match action.hand() {
                None => HandChoice::Default,
                Some(hand) if hand.owner == sender => HandChoice::Own(hand.gesture),
                Some(_) => HandChoice::Copy,
            };
            Instruction::Cheat(cheat, action.kind(), choice)
        }
    }
}

/// The format's version. It is stored as the number 1, and any other number fails to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct SavedCaseVersion;

impl From<SavedCaseVersion> for u32 {
    fn from(_: SavedCaseVersion) -> Self {
        1
    }
}

impl TryFrom<u32> for SavedCaseVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version != u32::from(Self) {
            return Err(format!(
                "it has format version {version}, and this rps reads only version 1: upgrade rps"
            ));
        }
        Ok(Self)
    }
}

/// The accounts that can be the honest player. A file that names Carol fails to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum HonestAccount {
    Alice,
    Bob,
}

impl HonestAccount {
    fn account(self) -> Account {
        match self {
            Self::Alice => Account::Alice,
            Self::Bob => Account::Bob,
        }
    }
}
