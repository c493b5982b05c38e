//! Closing a case, and deciding which properties it breaks.

use crate::target::play::case::Case;
use crate::target::play::closing::RecoveryOrder;
use crate::target::play::history::{History, SentStep};
use crate::target::play::property::{Property, Reading};
use crate::target::play::runner::{CaseRunner, TargetProfile};
use crate::target::play::script::CaseSetup;
use crate::target::protocol::{Account, TargetError, TargetStep};

/// How a case goes wrong. An overpayment that shows only when everyone tries everything is kept
/// apart from an earlier one, since it shows in every case and would hide that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Symptom {
    pub(crate) property: Property,
    shows_when_all_try: bool,
}

/// A case that breaks one property, up to the reading that shows it.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub(crate) symptom: Symptom,
    /// The steps of the game itself.
    pub(crate) play: Vec<SentStep>,
    /// Whether the honest player also fell silent after those.
    pub(crate) all_fell_silent: bool,
    /// The attempts to get coins out afterwards.
    pub(crate) closing: Vec<SentStep>,
    pub(crate) reading: Reading,
}

impl Violation {
    pub(crate) fn property(&self) -> Property {
        self.symptom.property
    }

    pub(crate) fn honest(&self) -> Account {
        self.reading.honest
    }

    /// Whether the honest player sends each action that is due, in time, and no other.
    pub(super) fn honest_player_is_fair(&self, profile: &TargetProfile) -> bool {
        let mut history = History::new(&profile.hello, self.honest());
        for sent in &self.play {
            let is_fair = match sent.step {
                TargetStep::Wait { ms } => ms <= history.time_left_ms(),
                step => {
                    step.account() != Some(history.honest)
                        || step.action_kind() == history.due_action()
                }
            };
            if !is_fair {
                return false;
            }
            history.record(sent);
        }
        self.all_fell_silent || history.due_action().is_none()
    }

    /// Starts a case, and takes exactly these steps.
    pub(super) fn play_again<'a>(
        &self,
        runner: &'a mut CaseRunner<'_>,
    ) -> Result<Case<'a>, TargetError> {
        let mut case = runner.start_case(&CaseSetup::without_moves(self.honest()))?;
        for sent in self.play.iter().chain(&self.closing) {
            case.take(sent.step)?;
        }
        Ok(case)
    }
}

/// Closes a case whose script has been run, and returns what it breaks.
///
/// Showing that coins are left behind for good takes many steps. So they are taken only if
/// `is_of_interest` says so of the violation as it looks before them.
pub(crate) fn close_and_judge(
    case: &mut Case<'_>,
    is_of_interest: impl FnOnce(&Violation) -> bool,
) -> Result<Vec<Violation>, TargetError> {
    if !case.all_fell_silent {
        case.send_due_actions()?;
    }
    let play_length = case.steps.len();
    let violation = |case: &Case<'_>, symptom: Symptom, reading: Reading| {
        case.profile.bounds.is_beyond(symptom.property, reading).then(|| Violation {
            symptom,
            play: case.steps[..play_length].to_vec(),
            all_fell_silent: case.all_fell_silent,
            closing: case.steps[play_length..reading.step_count].to_vec(),
            reading,
        })
    };
    let when_all_try = |property| Symptom { property, shows_when_all_try: true };

    let mut violations = Vec::new();
    if !case.all_fell_silent {
        let reading = case.recover_honest_coins(RecoveryOrder::ClaimFirst)?;
        for &property in Property::ALL {
            if property != Property::NothingIsLeftBehind {
                let symptom = Symptom { property, shows_when_all_try: false };
                violations.extend(violation(case, symptom, reading));
            }
        }
    }

    let mut reading = case.let_everyone_try()?;
    let left_behind = when_all_try(Property::NothingIsLeftBehind);
    if violation(case, left_behind, reading).is_some_and(|so_far| is_of_interest(&so_far)) {
        reading = case.recover_all_coins(RecoveryOrder::ClaimFirst)?;
        violations.extend(violation(case, left_behind, reading));
    }
    let overpayment = Property::PaysNoMoreThanWasStaked;
    if violations.iter().all(|earlier| earlier.property() != overpayment) {
        violations.extend(violation(case, when_all_try(overpayment), reading));
    }
    // Such a game is not followed, and what it shows is shown by one with the honest player.
    if case.history.cheats_play_each_other() {
        violations.retain(|violation| violation.property().is_about_the_honest_player());
    }
    // A contract may rightly ask a creator who cancels to open the commitment.
    if case.history.offer_cannot_be_opened() {
        violations.retain(|violation| violation.property() != Property::NothingIsLeftBehind);
    }
    Ok(violations)
}
