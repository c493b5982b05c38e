//! A broken property, as a search reports it.

use std::fmt;

use serde::Serialize;

use super::diagnosis::Diagnosis;
use super::saved_case::SavedCase;
use super::story::write_story;
use super::violation::Violation;
use crate::target::play::history::{History, SentStep};
use crate::target::play::property::Property;
use crate::target::play::runner::TargetProfile;
use crate::target::protocol::{Account, Action, TargetStep};

/// A way in which one fault breaks one property. `Display` shows it as a story.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The number of its fault, from 1. A fault has one finding for each property that it breaks.
    pub fault: u32,
    /// What is broken.
    pub property: Property,
    /// Who played by the rules.
    pub honest: Account,
    /// What was sent after a reset. The balances after the last step break the property.
    pub steps: Vec<TargetStep>,
    /// For each step, the calls that it made. It is empty if the target does not show them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Vec<String>>,
    /// How many of its first actions are the moves of a fair game with no wait, whatever their stakes.
    #[serde(skip)]
    pub fair_action_count: usize,
    /// The least gain that the property allows, if it sets one: the honest player's, or for
    /// [`Property::NothingIsLeftBehind`] that of all accounts.
    #[serde(skip)]
    pub min_gain: Option<i128>,
    story: String,
    #[serde(skip)]
    case: SavedCase,
}

impl Finding {
    pub(super) fn new(
        fault: u32,
        profile: &TargetProfile,
        violation: &Violation,
        diagnosis: Diagnosis,
    ) -> Self {
        let steps = [&violation.play[..], &violation.closing].concat();
        let property = violation.property();
        let honest = violation.honest();
        Self {
            fault,
            property,
            honest,
            steps: steps.iter().map(|sent| sent.step).collect(),
            calls: calls_of(profile, &steps),
            fair_action_count: fair_action_count(profile, honest, &steps),
            min_gain: profile.bounds.min_gain(property, violation.reading),
            story: write_story(profile, violation, diagnosis),
            case: SavedCase::new(
                profile,
                property,
                honest,
                &violation.play,
                violation.all_fell_silent,
            ),
        }
    }

    /// The finding that a fair game breaks [`Property::AMoveStaysHidden`].
    pub(super) fn of_fair_game(
        fault: u32,
        profile: &TargetProfile,
        honest: Account,
        steps: &[SentStep],
        story: String,
    ) -> Self {
        let property = Property::AMoveStaysHidden;
        Self {
            fault,
            property,
            honest,
            steps: steps.iter().map(|sent| sent.step).collect(),
            calls: calls_of(profile, steps),
            fair_action_count: steps.len(),
            min_gain: None,
            story,
            case: SavedCase::new(profile, property, honest, steps, false),
        }
    }

    /// The steps of the game itself, without the attempts to get coins out afterwards.
    pub fn game_steps(&self) -> &[TargetStep] {
        &self.case.steps
    }

    /// The case, to be kept as a regression test and given to [`replay`](crate::target::replay).
    pub fn case(&self) -> &SavedCase {
        &self.case
    }
}

fn calls_of(profile: &TargetProfile, steps: &[SentStep]) -> Vec<Vec<String>> {
    if !profile.shows_calls {
        return Vec::new();
    }
    steps.iter().map(|sent| sent.calls.iter().map(|call| call.text.clone()).collect()).collect()
}

fn fair_action_count(profile: &TargetProfile, honest: Account, steps: &[SentStep]) -> usize {
    let mut history = History::new(&profile.hello, honest);
    let mut count = 0;
    for sent in steps {
        let step = match sent.step {
            TargetStep::OnPayment { .. } => continue,
            TargetStep::JoinWithStake { sender, hand, .. } => {
                TargetStep::Act { sender, action: Action::Join { hand } }
            }
            step => step,
        };
        if !history.is_fair_move(step) {
            break;
        }
        history.record(sent);
        count += 1;
    }
    count
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.story)
    }
}
