//! Playing saved cases again, on a contract that may have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use super::findings::cause::Cause;
use super::findings::exposed_move::ExposedMove;
use super::findings::faults::{Faults, unrepeatable_error};
use super::findings::finding::Finding;
use super::findings::saved_case::SavedCase;
use super::findings::violation::close_and_judge;
use super::plan::case_plan::TurnOrder;
use super::plan::fair_play::FairPlayCheck;
use super::play::case::Case;
use super::play::history::SentStep;
use super::play::property::Property;
use super::play::runner::{CaseRunner, TargetProfile};
use super::play::script::{CaseSetup, Cheat, HandChoice, Instruction, RoundMoves, ShortStake};
use super::play::timeline::Timeline;
use super::protocol::{Account, Hand, Hello, Target, TargetError, TargetStep};

/// The most ways in which one case's waits are tried. It allows three waits with eight timeouts.
const MAX_TIMINGS: usize = 6_000;

/// What became of one saved case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replayed {
    /// It was played, and broke nothing.
    Passed,
    /// It still breaks a property.
    Failed(Vec<Finding>),
    /// It could not be played, for this reason, and so shows nothing.
    NotPlayed(String),
}

/// Plays saved cases again.
///
/// The cheats send what they sent before, and wait as long as the contract now needs. The honest
/// player responds to the contract as it is now. If the target fails after a case has failed, the
/// remaining cases are not played.
pub fn replay(target: &mut dyn Target, cases: &[SavedCase]) -> Result<Vec<Replayed>, TargetError> {
    let mut runner = CaseRunner::new(target)?;
    let fair_play = FairPlayCheck::run(&mut runner)?;
    let mut numbered_causes = Vec::new();
    let mut results = Vec::new();
    for saved in cases {
        let result = if saved.property() == Property::AMoveStaysHidden {
            judge_commitments(&mut runner, fair_play.order, &mut numbered_causes)
        } else {
            replay_case(&mut runner, saved, &mut numbered_causes)
        };
        let result = result.and_then(|result| {
            if result == Replayed::Passed {
                fair_play.require_no_refusal(&runner.profile.hello)?;
            }
            Ok(result)
        });
        match result {
            Ok(result) => results.push(result),
            Err(error) if numbered_causes.is_empty() => return Err(error),
            Err(error) => {
                results.resize(cases.len(), Replayed::NotPlayed(error.to_string()));
                break;
            }
        }
    }
    Ok(results)
}

/// Such a case has no cheat, so every commitment of a fair game is judged again.
fn judge_commitments(
    runner: &mut CaseRunner<'_>,
    order: TurnOrder,
    numbered_causes: &mut Vec<Cause>,
) -> Result<Replayed, TargetError> {
    if !runner.profile.shows_calls {
        return Ok(Replayed::NotPlayed("it needs a target that shows its calls".into()));
    }
    let Some(exposed) = ExposedMove::find(runner, order)? else { return Ok(Replayed::Passed) };
    let fault = Cause::ExposedMove.number(numbered_causes);
    Ok(Replayed::Failed(vec![exposed.finding(fault, &runner.profile)]))
}

fn replay_case(
    runner: &mut CaseRunner<'_>,
    saved: &SavedCase,
    numbered_causes: &mut Vec<Cause>,
) -> Result<Replayed, TargetError> {
    let hello = runner.profile.hello.clone();
    let mut needs = saved.steps.iter().filter_map(|step| step.needs());
    if let Some(missing) = needs.find(|support| !hello.supports.contains(support)) {
        return Ok(Replayed::NotPlayed(format!("it needs `{missing}` in the target's `supports`")));
    }

    let setup = saved_setup(saved);
    let Some(timings) = timings(saved, &hello.boundary_waits_ms()) else {
        return Ok(Replayed::NotPlayed("it has too many waits to fit them to new timeouts".into()));
    };
    let mut faults = Faults::default();
    let mut obstacle = None;
    for waits_ms in &timings {
        let mut case = runner.start_case(&setup)?;
        obstacle = play_saved_steps(&mut case, saved, waits_ms)?;
        for violation in close_and_judge(&mut case, |_| true)? {
            faults.add(runner, &violation, 0)?;
        }
        if faults.count() > 0 {
            return Ok(Replayed::Failed(faults.findings(&runner.profile, numbered_causes)));
        }
    }
    if faults.was_unrepeatable {
        return Err(unrepeatable_error());
    }
    let obstacle = obstacle.map(|step| describe_obstacle(&hello, saved, step));
    let reason = changed_terms(&runner.profile, saved).or(obstacle);
    Ok(reason.map_or(Replayed::Passed, Replayed::NotPlayed))
}

fn describe_obstacle(hello: &Hello, saved: &SavedCase, step: TargetStep) -> String {
    let step = Timeline::new(hello, saved.honest()).describe_step(step);
    let step = step.unwrap_or("the players wait".into());
    format!("fair play stops before its first cheat, where {step}")
}

fn changed_terms(profile: &TargetProfile, saved: &SavedCase) -> Option<String> {
    let shape = profile.hello.shape;
    if !saved.fits(shape) {
        return Some(format!("it is for another shape than the target's `{shape}`"));
    }
    (saved.length != profile.length)
        .then(|| "it is for other `wins` or `rounds` than the target's".into())
}

/// Every way to fill the case's waits with those that the contract has now, the saved way first. A
/// file does not say which timeout a wait was for, and any of them may have changed.
///
/// If there are too many ways, waits that were equal stay equal. `None` if that is still too many.
fn timings(saved: &SavedCase, waits_ms: &[u64]) -> Option<Vec<Vec<u64>>> {
    let saved_waits_ms: Vec<u64> = saved
        .steps
        .iter()
        .filter_map(|step| if let TargetStep::Wait { ms } = *step { Some(ms) } else { None })
        .collect();
    if let Some(timings) = every_replacement(&saved_waits_ms, waits_ms) {
        return Some(timings);
    }
    let distinct_ms: BTreeSet<u64> = saved_waits_ms.iter().copied().collect();
    let distinct_ms = Vec::from_iter(distinct_ms);
    let timing = |replacements: Vec<u64>| {
        let replaced: BTreeMap<u64, u64> = iter::zip(distinct_ms.clone(), replacements).collect();
        saved_waits_ms.iter().map(|ms| replaced[ms]).collect()
    };
    Some(every_replacement(&distinct_ms, waits_ms)?.into_iter().map(timing).collect())
}

/// Every way to replace each of `saved_waits_ms` by one of `waits_ms`, unless there are too many.
fn every_replacement(saved_waits_ms: &[u64], waits_ms: &[u64]) -> Option<Vec<Vec<u64>>> {
    let mut replacements = vec![Vec::new()];
    for &saved_ms in saved_waits_ms {
        if replacements.len() * waits_ms.len() > MAX_TIMINGS {
            return None;
        }
        let mut choices = waits_ms.to_vec();
        choices.sort_by_key(|&ms| ms != saved_ms);
        let with_each_choice = |earlier: &Vec<u64>| -> Vec<Vec<u64>> {
            choices.iter().map(|&ms| [&earlier[..], &[ms]].concat()).collect()
        };
        replacements = replacements.iter().flat_map(with_each_choice).collect();
    }
    Some(replacements)
}

/// The honest player's moves are those of their saved hands, which have one salt for each round.
fn saved_setup(saved: &SavedCase) -> CaseSetup {
    let honest = saved.honest();
    let honest_steps = saved.steps.iter().filter(|step| step.account() == Some(honest));
    let mut hands: Vec<Hand> = honest_steps.filter_map(|step| step.hand()).collect();
    hands.dedup_by_key(|hand| hand.salt);
    // The file may have been edited, and an honest move is never out of range.
    let moves = hands.iter().map(|hand| hand.gesture % 3);
    let rounds = moves.map(|honest| RoundMoves { honest, opponent: (honest + 1) % 3 });
    CaseSetup { honest, rounds: rounds.collect() }
}

/// Runs the saved steps with these waits. If fair play does not get as far as the first departure,
/// returns the step at which it stops.
fn play_saved_steps(
    case: &mut Case<'_>,
    saved: &SavedCase,
    waits_ms: &[u64],
) -> Result<Option<TargetStep>, TargetError> {
    let honest = saved.honest();
    let mut waits_ms = waits_ms.iter().copied();
    let mut is_fair_so_far = true;
    let mut obstacle = None;
    let mut refused_fair_step = None;
    for &saved_step in &saved.steps {
        let step = match saved_step {
            TargetStep::Wait { ms } => TargetStep::Wait { ms: waits_ms.next().unwrap_or(ms) },
            step => step,
        };
        is_fair_so_far &= case.history.is_fair_move(step);
        let had_effect = case.execute(instruction_for(step, honest))?;
        // The honest player sends some steps unasked, when they retry.
        let is_same_action = |sent: &SentStep| {
            sent.step.account() == Some(honest) && sent.step.action_kind() == step.action_kind()
        };
        let was_sent_before =
            step.account() == Some(honest) && case.steps.iter().any(is_same_action);
        if is_fair_so_far && !had_effect && !was_sent_before {
            obstacle = obstacle.or(Some(step));
        }
        if is_fair_so_far && !saved.honest_was_refused {
            refused_fair_step = refused_honest_step(case);
        }
    }
    if saved.all_fall_silent {
        case.execute(Instruction::Silence)?;
    }
    Ok(obstacle.or(refused_fair_step))
}

/// The honest player's latest step, if it was refused.
fn refused_honest_step(case: &Case<'_>) -> Option<TargetStep> {
    let honest = case.history.honest;
    let latest = case.steps.iter().rfind(|sent| sent.step.account() == Some(honest))?;
    (!latest.is_accepted()).then_some(latest.step)
}

fn instruction_for(step: TargetStep, honest: Account) -> Instruction {
    let cheat = |account| if account == Account::Carol { Cheat::Outsider } else { Cheat::Opponent };
    let choice = |sender, hand: Option<Hand>| match hand {
        None => HandChoice::Default,
        Some(hand) if hand.owner == sender => HandChoice::Saved(hand),
        Some(_) => HandChoice::Copy,
    };
    match step {
        TargetStep::Wait { ms } => Instruction::Wait(ms),
        TargetStep::Act { sender, action } if sender == honest => {
            Instruction::Honest(action.kind())
        }
        TargetStep::Act { sender, action } => {
            Instruction::Cheat(cheat(sender), action.kind(), choice(sender, action.hand()))
        }
        TargetStep::JoinWithStake { sender, hand, stake } => Instruction::ShortJoin(
            cheat(sender),
            ShortStake::nearest(stake),
            choice(sender, Some(hand)),
        ),
        TargetStep::OnPayment { account, then } => Instruction::OnPayment(cheat(account), then),
    }
}
