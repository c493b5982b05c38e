//! Judging a target that accepts a commit or a reveal even with no game, as one does whose contract
//! returns `false` in place of reverting. Only the balances show whether such a step had an effect.

use std::iter;

use super::minimize::minimize;
use super::violation::Violation;
use crate::target::play::history::History;
use crate::target::play::runner::{CaseRunner, TargetProfile};
use crate::target::protocol::{ActionKind, TargetError};

/// The violation without the cheats' moves that the contract may have ignored. `None` if it rests
/// on one of those: the honest player then answered a move that was never made.
pub(super) fn without_ignored_moves(
    runner: &mut CaseRunner<'_>,
    found: &Violation,
) -> Result<Option<Violation>, TargetError> {
    let mut violation = found.clone();
    // Without one move, a later one may become doubtful: the reveal of an ignored commit.
    while let Some(shorter) = without_some_ignored_moves(runner, &violation)? {
        violation = shorter;
    }
    if violation.play.len() == found.play.len() {
        return Ok(Some(violation));
    }
    // Without those moves, a later step may get another answer.
    let mut case = violation.play_again(runner)?;
    violation.reading = case.read_balances()?;
    for (sent, again) in
        iter::zip(violation.play.iter_mut().chain(&mut violation.closing), case.steps)
    {
        sent.verdict = again.verdict;
    }
    let is_broken = runner.profile.bounds.is_beyond(violation.property(), violation.reading);
    Ok((is_broken && violation.honest_player_is_fair(&runner.profile)).then_some(violation))
}

/// `None` if the balances depend on every doubtful move.
fn without_some_ignored_moves(
    runner: &mut CaseRunner<'_>,
    found: &Violation,
) -> Result<Option<Violation>, TargetError> {
    let doubtful = doubtful_moves(&runner.profile, found);
    let with_only = |kept: &[usize]| {
        let is_kept = |index: &usize| kept.contains(index) || !doubtful.contains(index);
        let play = (0..found.play.len()).filter(is_kept).map(|index| found.play[index].clone());
        Violation { play: play.collect(), ..found.clone() }
    };
    let effective = minimize(doubtful.clone(), |kept| {
        Ok(with_only(kept).play_again(runner)?.read_balances()?.gains == found.reading.gains)
    })?;
    Ok((effective != doubtful).then(|| with_only(&effective)))
}

/// The index of each move that a sound contract might not take, and whose answer says nothing. A
/// claim is among them, since only the answer to the next commit tells if it has ended a round.
fn doubtful_moves(profile: &TargetProfile, violation: &Violation) -> Vec<usize> {
    let mut history = History::new(&profile.hello, violation.honest());
    let mut may_be_late = false;
    let mut doubtful = Vec::new();
    for (index, sent) in violation.play.iter().enumerate() {
        let is_cheats = sent.step.account() != Some(history.honest);
        let is_unanswered = match sent.step.action_kind() {
            Some(kind) if history.may_claim(kind) => profile.may_ignore(ActionKind::Commit),
            Some(kind) => profile.may_ignore(kind),
            None => false,
        };
        if is_cheats && is_unanswered && (may_be_late || !history.is_fair_move(sent.step)) {
            doubtful.push(index);
        }
        may_be_late |= sent.step.is_wait();
        history.record(sent);
    }
    doubtful
}
