//! Cutting a violation down to the steps that matter, and playing exactly those on a fresh contract.

use super::failed_attempt::with_failed_attempt;
use super::ignored_moves::without_ignored_moves;
use super::minimize::minimize;
use super::violation::Violation;
use crate::target::play::closing::RecoveryOrder;
use crate::target::play::history::{History, SentStep};
use crate::target::play::property::{Property, Reading};
use crate::target::play::runner::{CaseRunner, TargetProfile};
use crate::target::play::script::CaseSetup;
use crate::target::protocol::{ActionKind, TargetError};

/// What came of playing a violation again.
pub(crate) enum Confirmation {
    /// The last run, whose steps, answers and balances are the story.
    Confirmed(Box<Violation>),
    /// It is no fault: the players can still get their coins, or a step only seemed to be accepted.
    Refuted,
    /// The same steps gave other answers or balances.
    NotRepeatable,
}

/// Shortens the violation for as long as its balances stay the same and its loss stays final.
pub(crate) fn confirm(
    runner: &mut CaseRunner<'_>,
    found: &Violation,
) -> Result<Confirmation, TargetError> {
    if !repeats(runner, found)? {
        return Ok(Confirmation::NotRepeatable);
    }
    let Some(mut violation) = without_ignored_moves(runner, found)? else {
        return Ok(Confirmation::Refuted);
    };
    if !is_final(runner, &violation)? {
        return Ok(Confirmation::Refuted);
    }
    drop_needless_unfair_moves(runner, &mut violation)?;
    drop_needless_steps(runner, &mut violation, |sent| !sent.is_accepted())?;
    drop_needless_steps(runner, &mut violation, |_| true)?;

    let with_attempt = with_failed_attempt(&runner.profile, &violation);
    for candidate in [&with_attempt, &violation] {
        let run = play_measured(runner, candidate)?;
        if is_same_reading(&runner.profile, &violation, run.reading) && is_final(runner, &run)? {
            return Ok(Confirmation::Confirmed(Box::new(run)));
        }
    }
    Ok(Confirmation::NotRepeatable)
}

/// Drops each unfair move that the loss does not need, so that it is not taken for the fault.
fn drop_needless_unfair_moves(
    runner: &mut CaseRunner<'_>,
    violation: &mut Violation,
) -> Result<(), TargetError> {
    let property = violation.property();
    for index in unfair_moves(&runner.profile, violation).into_iter().rev() {
        let mut shorter = violation.clone();
        shorter.play.remove(index);
        shorter.reading = shorter.play_again(runner)?.read_balances()?;
        let loses_as_much = property == Property::PaysNoMoreThanWasStaked
            || shorter.reading.gain_for(property) == violation.reading.gain_for(property);
        if loses_as_much
            && shorter.honest_player_is_fair(&runner.profile)
            && repeats(runner, &shorter)?
            && is_final(runner, &shorter)?
        {
            *violation = shorter;
        }
    }
    Ok(())
}

/// The index of each accepted move of a cheat that a sound contract might refuse.
fn unfair_moves(profile: &TargetProfile, violation: &Violation) -> Vec<usize> {
    let mut history = History::new(&profile.hello, violation.honest());
    let mut unfair = Vec::new();
    for (index, sent) in violation.play.iter().enumerate() {
        let is_cheats_move =
            sent.step.hand().is_some() && sent.step.account() != Some(history.honest);
        if is_cheats_move && sent.is_accepted() && !history.is_fair_move(sent.step) {
            unfair.push(index);
        }
        history.record(sent);
    }
    unfair
}

/// Drops each step that `is_candidate` picks, if neither fair play nor the violation needs it.
fn drop_needless_steps(
    runner: &mut CaseRunner<'_>,
    violation: &mut Violation,
    is_candidate: impl Fn(&SentStep) -> bool,
) -> Result<(), TargetError> {
    let steps = [&violation.play[..], &violation.closing].concat();
    let play_length = violation.play.len();
    let mut history = History::new(&runner.profile.hello, violation.honest());
    let mut droppable = Vec::new();
    for (index, sent) in steps.iter().enumerate() {
        if is_candidate(sent) && (index >= play_length || !is_part_of_the_game(&history, sent)) {
            droppable.push(index);
        }
        history.record(sent);
    }

    let with_only = |kept: &[usize]| {
        let mut shorter = Violation { play: Vec::new(), closing: Vec::new(), ..violation.clone() };
        for (index, sent) in steps.iter().enumerate() {
            if kept.binary_search(&index).is_ok() || droppable.binary_search(&index).is_err() {
                let part =
                    if index < play_length { &mut shorter.play } else { &mut shorter.closing };
                part.push(sent.clone());
            }
        }
        shorter
    };
    let needed = minimize(droppable.clone(), |kept| {
        let shorter = with_only(kept);
        Ok(repeats(runner, &shorter)? && is_final(runner, &shorter)?)
    })?;
    *violation = with_only(&needed);
    Ok(())
}

/// Whether a story needs this step whatever the balances: to show that the honest player did all
/// that was due, or which moves were played.
fn is_part_of_the_game(history: &History, sent: &SentStep) -> bool {
    if sent.step.account() == Some(history.honest) {
        return sent.is_accepted() || !history.is_offer_to_play_on(sent.step);
    }
    sent.is_accepted() && sent.step.hand().is_some()
}

/// Plays the violation's steps, and returns that run, with its calls and which of its payouts moved
/// coins.
fn play_measured(
    runner: &mut CaseRunner<'_>,
    violation: &Violation,
) -> Result<Violation, TargetError> {
    let mut case = runner.start_case(&CaseSetup::without_moves(violation.honest()))?;
    case.keeps_calls = true;
    for sent in violation.play.iter().chain(&violation.closing) {
        if sent.step.action_kind().is_some_and(ActionKind::is_payout) {
            case.take_step(sent.step, true)?;
        } else {
            case.take(sent.step)?;
        }
    }
    let reading = case.read_balances()?;
    let closing = case.steps.split_off(violation.play.len());
    Ok(Violation { play: case.steps, closing, reading, ..violation.clone() })
}

/// Whether the steps get the answers and the balances that the violation has.
fn repeats(runner: &mut CaseRunner<'_>, violation: &Violation) -> Result<bool, TargetError> {
    let mut case = violation.play_again(runner)?;
    let expected = violation.play.iter().chain(&violation.closing).map(SentStep::is_accepted);
    let has_same_answers = case.steps.iter().map(SentStep::is_accepted).eq(expected);
    let reading = case.read_balances()?;
    Ok(has_same_answers && is_same_reading(case.profile, violation, reading))
}

fn is_same_reading(profile: &TargetProfile, violation: &Violation, reading: Reading) -> bool {
    let property = violation.property();
    // An overpayment can often be repeated, and once is enough to show it.
    let may_differ = property == Property::PaysNoMoreThanWasStaked;
    profile.bounds.is_beyond(property, reading)
        && (may_differ || reading.gains == violation.reading.gains)
}

/// Whether the property stays broken, whatever those who are owed coins try after the last step.
pub(super) fn is_final(
    runner: &mut CaseRunner<'_>,
    violation: &Violation,
) -> Result<bool, TargetError> {
    let property = violation.property();
    if property == Property::PaysNoMoreThanWasStaked {
        return Ok(true);
    }
    for order in RecoveryOrder::ALL {
        let mut case = violation.play_again(runner)?;
        let reading = if property.is_about_the_honest_player() {
            case.recover_honest_coins(order)?
        } else {
            case.recover_all_coins(order)?
        };
        if !case.profile.bounds.is_beyond(property, reading) {
            return Ok(false);
        }
    }
    Ok(true)
}
