//! The stored form of a finding.

use serde::{Deserialize, Serialize};

use crate::target::play::history::SentStep;
use crate::target::play::property::Property;
use crate::target::play::runner::TargetProfile;
use crate::target::play::score::MatchLength;
use crate::target::protocol::{Account, ActionKind, Shape, TargetStep};

/// Version 2 adds `shape`, `length`, `honest_was_refused`, `on_payment` steps, joins with a
/// `stake`, and the property `a_move_stays_hidden`.
const VERSION: u32 = 2;

/// The steps that led to a finding. What the players then do to get their coins is not kept, since
/// it depends on the contract, which is about to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedCase {
    version: SavedCaseVersion,
    property: Property,
    honest: HonestAccount,
    /// Version 1 does not say.
    shape: Option<Shape>,
    #[serde(default = "one_round")]
    pub(crate) length: MatchLength,
    pub(crate) steps: Vec<TargetStep>,
    /// Whether the honest player also fell silent after these steps.
    pub(crate) all_fall_silent: bool,
    /// Whether the contract refused one of the honest player's steps. If not, a replay in which it
    /// does cannot reach the fault.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) honest_was_refused: bool,
}

/// Every case of version 1 has one round.
fn one_round() -> MatchLength {
    MatchLength::ONE_ROUND
}

impl SavedCase {
    pub(super) fn new(
        profile: &TargetProfile,
        property: Property,
        honest: Account,
        play: &[SentStep],
        all_fall_silent: bool,
    ) -> Self {
        let is_honest_and_refused =
            |sent: &SentStep| sent.step.account() == Some(honest) && !sent.is_accepted();
        Self {
            version: SavedCaseVersion(VERSION),
            property,
            honest: if honest == Account::Alice {
                HonestAccount::Alice
            } else {
                HonestAccount::Bob
            },
            shape: Some(profile.hello.shape),
            length: profile.length,
            steps: play.iter().map(|sent| sent.step).collect(),
            all_fall_silent,
            honest_was_refused: play.iter().any(is_honest_and_refused),
        }
    }

    /// The property that it broke when it was found.
    pub fn property(&self) -> Property {
        self.property
    }

    pub(crate) fn honest(&self) -> Account {
        self.honest.account()
    }

    /// Whether it can be for this shape. In version 1, only the honest player's steps tell.
    pub(crate) fn fits(&self, shape: Shape) -> bool {
        let honest_sends = |kind| {
            let mut steps = self.steps.iter();
            steps.any(|step| {
                step.account() == Some(self.honest()) && step.action_kind() == Some(kind)
            })
        };
        match self.shape {
            Some(saved_shape) => shape == saved_shape,
            None if honest_sends(ActionKind::Commit) => shape == Shape::Separate,
            None => !honest_sends(ActionKind::Reveal) || shape != Shape::Separate,
        }
    }
}

/// The format's version. One that this release does not know fails to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct SavedCaseVersion(u32);

impl TryFrom<u32> for SavedCaseVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if !(1..=VERSION).contains(&version) {
            return Err(format!(
                "it has format version {version}, and this rps reads versions 1 to {VERSION}: upgrade rps"
            ));
        }
        Ok(Self(version))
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
