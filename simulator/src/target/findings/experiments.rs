//! Telling apart causes whose stories look alike, by playing a story with one thing changed.

use super::cause::Cause;
use super::confirm::is_final;
use super::diagnosis::diagnose;
use super::violation::Violation;
use crate::target::play::runner::CaseRunner;
use crate::target::play::script::CaseSetup;
use crate::target::protocol::{Account, ActionKind, TargetError, TargetStep};

/// The cause of a violation whose steps alone suggest `apparent`.
pub(super) fn tested_cause(
    runner: &mut CaseRunner<'_>,
    violation: &Violation,
    apparent: Cause,
) -> Result<Cause, TargetError> {
    if runner.profile.length.has_later_rounds() && match_ends_too_soon(runner, violation)? {
        return Ok(Cause::FairMatch);
    }
    Ok(match apparent {
        Cause::CopyOpened if opens_without_the_copy(runner, violation)? => Cause::ForgedReveal,
        Cause::OneStops(_) | Cause::TimeoutLosesTheStake => {
            match needed_payout_of_a_cheat(runner, violation)? {
                Some(ActionKind::Cancel) => Cause::EarlyPayout(ActionKind::Cancel),
                Some(_) => Cause::TimeoutFavoursTheClaimant,
                None => apparent,
            }
        }
        _ => apparent,
    })
}

/// Whether a match has ended too soon. That may show only once the cheats collect.
fn match_ends_too_soon(
    runner: &mut CaseRunner<'_>,
    violation: &Violation,
) -> Result<bool, TargetError> {
    let mut case = violation.play_again(runner)?;
    for cheat in Account::ALL.into_iter().filter(|&account| account != violation.honest()) {
        case.send_up_to_twice(cheat, ActionKind::Collect)?;
    }
    let collected = Violation { reading: case.read_balances()?, ..violation.clone() };
    Ok(diagnose(&runner.profile, &collected).cause == Cause::FairMatch)
}

/// Whether the story ends the same if the cheat commits to a hand of their own, and still reveals
/// the copy. If so, it is the reveal that goes unchecked, whatever a commitment names.
fn opens_without_the_copy(
    runner: &mut CaseRunner<'_>,
    violation: &Violation,
) -> Result<bool, TargetError> {
    let mut case = runner.start_case(&CaseSetup::without_moves(violation.honest()))?;
    let mut is_accepted = true;
    for sent in violation.play.iter().chain(&violation.closing) {
        match sent.step {
            TargetStep::Act { sender, action } if sent.step.is_copy() => {
                is_accepted &= match action.kind() {
                    ActionKind::Reveal => case.take(sent.step)?,
                    kind => case.send(sender, kind)?,
                };
            }
            step => {
                case.take(step)?;
            }
        }
    }
    Ok(is_accepted && case.read_balances()?.gains == violation.reading.gains)
}

/// The kind of a cheat's last claim or cancel, if the honest player could still have got their
/// coins just before it.
fn needed_payout_of_a_cheat(
    runner: &mut CaseRunner<'_>,
    violation: &Violation,
) -> Result<Option<ActionKind>, TargetError> {
    let last_payout = violation.play.iter().rposition(|sent| {
        let ends_a_game =
            matches!(sent.step.action_kind(), Some(ActionKind::Claim | ActionKind::Cancel));
        ends_a_game && sent.is_accepted()
    });
    let is_about_the_honest_player = violation.property().is_about_the_honest_player();
    let Some(index) = last_payout.filter(|_| is_about_the_honest_player) else { return Ok(None) };
    let play = violation.play[..index].to_vec();
    let before = Violation { play, closing: Vec::new(), ..violation.clone() };
    let is_needed = !is_final(runner, &before)?;
    Ok(violation.play[index].step.action_kind().filter(|_| is_needed))
}
