//! Shortening a violation, by playing it again with steps left out.

use super::action::ActionKind;
use super::history::SentStep;
use super::property::Property;
use super::protocol::TargetError;
use super::runner::CaseRunner;
use super::script::Instruction;
use super::violation::PropertyViolation;

/// The steps of a closing that its story shows.
pub(super) struct ClosingSummary {
    pub(super) steps: Vec<SentStep>,
    /// Whether the last step was accepted, and yet paid no coin.
    pub(super) last_step_paid_nothing: bool,
}

/// Drops lines of the script for as long as the same property breaks, with no more steps.
pub(super) fn shrink_script(
    runner: &mut CaseRunner<'_>,
    mut violation: PropertyViolation,
) -> Result<PropertyViolation, TargetError> {
    let executed = &violation.case.history.script;
    let whole_script: Vec<_> = executed.iter().map(|line| line.instruction).collect();
    let effective_lines: Vec<_> =
        executed.iter().filter(|line| line.had_effect).map(|line| line.instruction).collect();

    // A line that seemed to have no effect may still be needed, if a refusal changes the state.
    let script = if try_shorter_script(runner, &effective_lines, &mut violation)? {
        effective_lines
    } else {
        whole_script
    };
    minimize(script, |shorter| try_shorter_script(runner, shorter, &mut violation))?;
    Ok(violation)
}

/// Replaces `best` if `script` breaks the same property with no more steps. Returns whether it did.
fn try_shorter_script(
    runner: &mut CaseRunner<'_>,
    script: &[Instruction],
    best: &mut PropertyViolation,
) -> Result<bool, TargetError> {
    let case = runner.run_script(best.case.history.setup, script)?;
    let Some(violation) = PropertyViolation::find(best.property, runner.hello, &case) else {
        return Ok(false);
    };
    if violation.steps_before_closing().len() > best.steps_before_closing().len() {
        return Ok(false);
    }
    *best = violation;
    Ok(true)
}

/// Most steps of a closing achieve nothing. This keeps those that lead to its balances. If it moved
/// no coin, this keeps the attempt that was accepted all the same, or else one attempt of each
/// kind.
pub(super) fn summarize_closing(
    runner: &mut CaseRunner<'_>,
    violation: &PropertyViolation,
) -> Result<ClosingSummary, TargetError> {
    let closing = violation.closing_steps();
    let accepted = closing.iter().filter(|sent| sent.is_accepted()).cloned().collect();
    let needed = minimize(accepted, |shorter| gives_same_gains(runner, violation, shorter))?;
    if !needed.is_empty() || violation.property == Property::PaysNoMoreThanWasStaked {
        return Ok(ClosingSummary { steps: needed, last_step_paid_nothing: false });
    }
    if let Some(steps) = accepted_attempt(closing, &runner.accepted_without_game) {
        return Ok(ClosingSummary { steps, last_step_paid_nothing: true });
    }
    Ok(ClosingSummary { steps: last_attempts(violation), last_step_paid_nothing: false })
}

/// Whether the violation's balances also result if its closing is replaced by `closing`.
fn gives_same_gains(
    runner: &mut CaseRunner<'_>,
    violation: &PropertyViolation,
    closing: &[SentStep],
) -> Result<bool, TargetError> {
    let mut case = runner.start_case(violation.case.history.setup)?;
    for sent in violation.steps_before_closing().iter().chain(closing) {
        case.resend(sent.step)?;
    }
    Ok(case.gains()? == violation.reading.gains)
}

/// The first accepted action that should have released coins, with the waits before it.
fn accepted_attempt(
    closing: &[SentStep],
    accepted_without_game: &[ActionKind],
) -> Option<Vec<SentStep>> {
    let should_release_coins =
        |kind: ActionKind| kind != ActionKind::Collect && !accepted_without_game.contains(&kind);
    let index = closing.iter().position(|sent| {
        sent.is_accepted() && sent.action_kind().is_some_and(should_release_coins)
    })?;
    let mut steps: Vec<_> =
        closing[..index].iter().filter(|sent| sent.is_wait()).cloned().collect();
    steps.push(closing[index].clone());
    Some(steps)
}

/// The closing's last wait, and the last claim, cancel and collect that a seated account sent.
fn last_attempts(violation: &PropertyViolation) -> Vec<SentStep> {
    let closing = violation.closing_steps();
    let is_seated = |account| violation.case.history.progress(account).is_seated;
    let mut steps = Vec::new();
    if let Some(wait) = closing.iter().rfind(|sent| sent.is_wait()) {
        steps.push(wait.clone());
    }
    for kind in ActionKind::PAYOUTS {
        let attempt = closing
            .iter()
            .rfind(|sent| sent.action_kind() == Some(kind) && sent.sender().is_some_and(is_seated));
        if let Some(attempt) = attempt {
            steps.push(attempt.clone());
        }
    }
    steps
}

/// Removes single items, the last first, until `is_enough` would fail without any one of them.
fn minimize<T: Clone>(
    mut items: Vec<T>,
    mut is_enough: impl FnMut(&[T]) -> Result<bool, TargetError>,
) -> Result<Vec<T>, TargetError> {
    loop {
        let length_before = items.len();
        for index in (0..length_before).rev() {
            let shorter = [&items[..index], &items[index + 1..]].concat();
            if is_enough(&shorter)? {
                items = shorter;
            }
        }
        if items.len() == length_before {
            return Ok(items);
        }
    }
}
