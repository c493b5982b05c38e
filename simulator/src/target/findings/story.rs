//! Putting a violation into words.

use super::diagnosis::Diagnosis;
use super::fix::usual_fix;
use super::violation::Violation;
use crate::target::play::property::{Property, Reading};
use crate::target::play::runner::TargetProfile;
use crate::target::play::score::{HandRank, MatchResult};
use crate::target::play::timeline::{Timeline, format_amount, format_gain};
use crate::target::protocol::{Account, ActionKind};

/// A headline, a line for each step, the balances, and the usual fix if the steps show one.
pub(super) fn write_story(
    profile: &TargetProfile,
    violation: &Violation,
    diagnosis: Diagnosis,
) -> String {
    let hello = &profile.hello;
    let property = violation.property();
    let honest = violation.honest();
    let mut timeline = Timeline::new(hello, honest);
    let mut lines = vec![format!("{property}: {}", headline(property, honest))];
    lines.extend(timeline.lines(&violation.play));
    let closing = timeline.lines(&violation.closing);
    if !closing.is_empty() {
        lines.push(format!("  {}", closing_introduction(property, honest)));
        lines.extend(closing);
    }
    if ends_with_empty_payout(violation) {
        lines.push("  That is accepted, and no coin comes of it.".into());
    }

    let gain =
        |account| format!("{account} {}", format_gain(hello, violation.reading.gain(account)));
    let gains = Account::ALL.map(gain).join(", ");
    lines.push(format!("  {} In all: {gains}.", expected_and_actual(profile, violation)));
    if let Some(fix) = usual_fix(violation, diagnosis, &profile.bounds) {
        lines.push(format!("  The usual fix: {fix}"));
    }
    lines.join("\n")
}

pub(super) fn headline(property: Property, honest: Account) -> String {
    match property {
        Property::NoLossBeyondTheBet => format!("{honest} plays fair, and loses more than the bet"),
        Property::StakeComesBack => {
            format!("{honest} plays fair and is not beaten, yet loses coins")
        }
        Property::AWinIsPaid => format!("{honest} plays fair and wins, yet is not paid"),
        Property::ACopyNeverPays => format!("a copy of {honest}'s commitment takes the win away"),
        Property::PaysNoMoreThanWasStaked => "the contract pays out more than went in".into(),
        Property::NothingIsLeftBehind => "coins stay in the contract for good".into(),
        Property::AMoveStaysHidden => format!("anyone can read {honest}'s move before it is shown"),
    }
}

fn closing_introduction(property: Property, honest: Account) -> String {
    if property.is_about_the_honest_player() {
        format!("The others fall silent, and {honest} is left to act.")
    } else {
        "Play stops here, and later anyone may try anything.".into()
    }
}

fn ends_with_empty_payout(violation: &Violation) -> bool {
    violation.closing.last().is_some_and(|last| {
        let is_payout = last.step.action_kind().is_some_and(ActionKind::is_payout);
        is_payout && last.is_accepted() && last.moved_no_coin
    })
}

/// A sentence that compares the gain that the property demands with the actual gain.
fn expected_and_actual(profile: &TargetProfile, violation: &Violation) -> String {
    let hello = &profile.hello;
    let property = violation.property();
    let reading = violation.reading;
    let actual = format_gain(hello, reading.gain_for(property));
    let expected = match profile.bounds.min_gain(property, reading) {
        Some(min_gain) => format!("{} or more", format_gain(hello, min_gain)),
        None => "0 or less".into(),
    };
    if !property.is_about_the_honest_player() {
        return format!("Together they should be at {expected}, and are at {actual}.");
    }
    let mut reason = if profile.length.has_later_rounds() {
        describe_match(reading)
    } else {
        describe_round(reading).into()
    };
    let is_about_a_prize = matches!(property, Property::AWinIsPaid | Property::ACopyNeverPays);
    if is_about_a_prize && reading.short_stake.is_some() {
        let risk = format_amount(hello, profile.bounds.stake_at_risk(reading).unsigned_abs());
        reason += &format!(" and stood to lose {risk}");
    }
    format!("{} {reason}, so should be at {expected}, and is at {actual}.", reading.honest)
}

fn describe_round(reading: Reading) -> &'static str {
    match reading.score.last_faced {
        None => "was not beaten",
        Some(HandRank::OutOfRange) => "faced a move out of range",
        Some(HandRank::Loses) => "faced a losing move",
        Some(HandRank::Copy) => "faced a copy",
        Some(HandRank::Draws) => "faced the same move",
        Some(HandRank::Wins) => "was beaten",
    }
}

fn describe_match(reading: Reading) -> String {
    let score = reading.score;
    let result = match score.result() {
        MatchResult::Undecided => "is in an undecided match at",
        MatchResult::Beaten => "lost the match",
        MatchResult::Drawn => "drew the match",
        MatchResult::Won => "won the match",
    };
    let copies = if score.faced_a_copy { " if a copy loses its round" } else { "" };
    format!("{result} {}-{}{copies}", score.won, score.lost)
}
