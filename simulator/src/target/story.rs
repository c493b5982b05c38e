//! Putting a violation into words.

use std::time::Duration;

use super::action::{Account, Action, ActionKind, Shape, TargetStep, decode_move};
use super::cure::usual_cure;
use super::history::SentStep;
use super::property::Property;
use super::protocol::{Hello, Verdict};
use super::script::HandRank;
use super::shrink::ClosingSummary;
use super::violation::PropertyViolation;

/// A contract's reason for a refusal is its own text, of any length, so it is cut to this.
const MAX_REASON_CHARS: usize = 120;

/// A headline, a line for each action, the balances, and the usual cure.
pub(super) fn write_story(
    violation: &PropertyViolation,
    hello: &Hello,
    closing: &ClosingSummary,
) -> String {
    let property = violation.property;
    let honest = violation.case.history.setup.honest;
    let mut lines = vec![format!("{property}: {}", headline(property, honest))];
    let mut now_ms = 0;
    lines.extend(timeline(hello.shape, violation.steps_before_closing(), &mut now_ms));
    if !closing.steps.is_empty() {
        lines.push(format!("  {}", closing_introduction(property, honest)));
        lines.extend(timeline(hello.shape, &closing.steps, &mut now_ms));
        if closing.last_step_paid_nothing {
            lines.push("  That is accepted, and no coin comes of it.".into());
        }
    }
    let gains = Account::ALL
        .map(|account| format!("{account} {}", format_gain(violation.reading.gain(account))));
    lines.push(format!(
        "  {} In all: {}.",
        expected_and_actual(violation, hello),
        gains.join(", ")
    ));
    lines.push(format!("  The usual cure: {}", usual_cure(violation, hello, closing)));
    lines.join("\n")
}

fn headline(property: Property, honest: Account) -> String {
    match property {
        Property::NoLossBeyondTheBet => format!("{honest} plays fair, and loses more than the bet"),
        Property::StakeComesBack => {
            format!("{honest} plays fair and is not beaten, yet loses coins")
        }
        Property::AWinIsPaid => format!("{honest} plays fair and wins, yet is not paid"),
        Property::ACopyNeverPays => format!("a copy of {honest}'s commitment takes the win away"),
        Property::PaysNoMoreThanWasStaked => "the contract pays out more than went in".into(),
        Property::NothingIsLeftBehind => "coins stay in the contract for good".into(),
    }
}

fn closing_introduction(property: Property, honest: Account) -> String {
    match property {
        Property::PaysNoMoreThanWasStaked | Property::NothingIsLeftBehind => {
            "Play stops here, and later anyone may try anything.".into()
        }
        _ => format!("The others fall silent, and {honest} is left to act."),
    }
}

/// A sentence that compares the gain that the property demands with the actual gain.
fn expected_and_actual(violation: &PropertyViolation, hello: &Hello) -> String {
    let history = &violation.case.history;
    let Some(min_gain) = violation.property.min_honest_gain(hello, history) else {
        let bound = match violation.property {
            Property::PaysNoMoreThanWasStaked => "0 or less".into(),
            _ => format!("{} or more", format_gain(hello.min_total_gain())),
        };
        let total = format_gain(violation.reading.total_gain());
        return format!("Together they should be at {bound}, and are at {total}.");
    };
    let honest = history.setup.honest;
    let reason = match history.faced_hand() {
        None => "showed no move",
        Some(HandRank::OutOfRange) => "faced a move out of range",
        Some(HandRank::Loses) => "faced a losing move",
        Some(HandRank::Copy) => "faced a copy",
        Some(HandRank::Draws) => "faced the same move",
        Some(HandRank::Wins) => "was beaten",
    };
    let expected = format_gain(min_gain);
    let actual = format_gain(violation.reading.gain(honest));
    format!("{honest} {reason}, so should be at {expected} or more, and is at {actual}.")
}

fn format_gain(gain: i128) -> String {
    if gain == 0 { "0".into() } else { format!("{gain:+}") }
}

/// A line for each action, with its time. Each wait advances `now_ms`.
pub(super) fn timeline(shape: Shape, steps: &[SentStep], now_ms: &mut u64) -> Vec<String> {
    let mut lines = Vec::new();
    for sent in steps {
        match sent.step {
            TargetStep::Wait { ms } => *now_ms = now_ms.saturating_add(ms),
            TargetStep::Act { sender, action } => {
                let time = humantime::format_duration(Duration::from_millis(*now_ms)).to_string();
                let description = describe_action(shape, sender, action);
                let refusal = refusal_suffix(&sent.verdict);
                lines.push(format!("  {time:>10}  {sender} {description}{refusal}"));
            }
        }
    }
    lines
}

fn describe_action(shape: Shape, sender: Account, action: Action) -> String {
    let kind = action.kind();
    let verb = describe_kind(kind);
    let Some(hand) = action.hand() else { return verb.into() };
    let owner = hand.owner;
    let is_copy = owner != sender;
    let gesture = match decode_move(hand.gesture) {
        Some(gesture) => gesture.to_string(),
        None => "a move out of range".into(),
    };
    if kind == ActionKind::Reveal && is_copy {
        format!("{verb} {owner}'s {gesture} and salt")
    } else if kind == ActionKind::Reveal {
        format!("{verb} {gesture}")
    } else if kind.shows_move(shape) {
        format!("{verb}, and shows {gesture}")
    } else if !kind.commits(shape) {
        verb.into()
    } else if is_copy {
        format!("{verb} with a copy of {owner}'s commitment")
    } else if kind == ActionKind::Commit {
        format!("{verb} to {gesture}")
    } else {
        format!("{verb}, committed to {gesture}")
    }
}

fn describe_kind(kind: ActionKind) -> &'static str {
    match kind {
        ActionKind::Create => "creates the game",
        ActionKind::Join => "joins",
        ActionKind::Commit => "commits",
        ActionKind::Reveal => "reveals",
        ActionKind::Claim => "claims a timeout",
        ActionKind::Cancel => "cancels",
        ActionKind::Collect => "collects",
    }
}

fn refusal_suffix(verdict: &Verdict) -> String {
    if verdict.accepted {
        return String::new();
    }
    let Some(reason) = &verdict.reason else { return ": refused".into() };
    let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
    format!(": refused, {reason:?}")
}
