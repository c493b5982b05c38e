//! Writing a step as the line of a scenario that parses back to it.

use std::fmt::Display;

use rps_contract::{Amount, Terms, format_duration_argument};

use super::accounts::{AccountIndex, ScenarioAccounts};
use super::step::{CommitSource, Intent, RevealSource, ScenarioStep};

/// The line that takes `step`, without a line ending.
pub(crate) fn format_step(step: &ScenarioStep, accounts: &ScenarioAccounts) -> String {
    match step {
        ScenarioStep::Wait(ms) => format!("wait {}", format_duration_argument(*ms)),
        ScenarioStep::Act(sender, intent) => {
            format!("{} {}", accounts.name(*sender), format_intent(*sender, intent, accounts))
        }
    }
}

fn format_intent(sender: AccountIndex, intent: &Intent, accounts: &ScenarioAccounts) -> String {
    match intent {
        Intent::Transfer { to, amount } => format!("transfer {} {}", accounts.name(*to), amount.0),
        Intent::Create { terms, opponent } => {
            let opponent = opponent.map(|account| accounts.name(account));
            format!("create {}{}", format_terms(terms), format_option("opponent", opponent))
        }
        Intent::Join { game, expected_bet } => {
            format!("join {game}{}", format_expected_bet(*expected_bet))
        }
        Intent::Commit { game, source, round } => {
            let source = match source {
                CommitSource::Bound(code) => code.to_string(),
                CommitSource::Portable(digest) => format!("hash={digest}"),
                CommitSource::CopyOf(owner) => format!("copy={}", accounts.name(*owner)),
            };
            format!("commit {game} {source}{}", format_option("round", *round))
        }
        Intent::Reveal { game, source } => match source {
            RevealSource::CommitBy(owner) if *owner == sender => format!("reveal {game}"),
            RevealSource::CommitBy(owner) => {
                format!("reveal {game} copy={}", accounts.name(*owner))
            }
            RevealSource::Explicit(code, salt) => format!("reveal {game} {code} salt={salt}"),
        },
        Intent::Claim { game } => format!("claim {game}"),
        Intent::Cancel { game } => format!("cancel {game}"),
        Intent::CreateRoom { name, terms } => {
            let escaped_name = name.replace('\\', "\\\\").replace('"', "\\\"");
            format!("create-room \"{escaped_name}\" {}", format_terms(terms))
        }
        Intent::UpdateRoom { room, terms } => format!("update-room {room} {}", format_terms(terms)),
        Intent::CloseRoom { room } => format!("close-room {room}"),
        Intent::Enter { room, expected_bet } => {
            format!("enter {room}{}", format_expected_bet(*expected_bet))
        }
    }
}

/// The bet, and an option for each term that differs from its default.
fn format_terms(terms: &Terms) -> String {
    let default = Terms::new(terms.bet);
    // As in `PartialTerms`, the defaults of `wins` and `rounds` depend on each other.
    let wins = unless_default(terms.wins, terms.rounds);
    let default_rounds = if wins.is_some() { Terms::MAX_ROUNDS } else { default.rounds };
    let commit_timeout_ms = unless_default(terms.commit_timeout_ms, default.commit_timeout_ms);
    let reveal_timeout_ms = unless_default(terms.reveal_timeout_ms, default.reveal_timeout_ms);
    [
        terms.bet.0.to_string(),
        format_option("bond", unless_default(terms.bond.0, default.bond.0)),
        format_option("wins", wins),
        format_option("rounds", unless_default(terms.rounds, default_rounds)),
        format_option("gestures", unless_default(terms.gestures, default.gestures)),
        format_option("commit-timeout", commit_timeout_ms.map(format_duration_argument)),
        format_option("reveal-timeout", reveal_timeout_ms.map(format_duration_argument)),
        format_option("join-timeout", terms.join_timeout_ms.map(format_duration_argument)),
        format_option("fee", unless_default(terms.fee_bps, default.fee_bps)),
    ]
    .concat()
}

fn unless_default<T: PartialEq>(value: T, default: T) -> Option<T> {
    if value == default { None } else { Some(value) }
}

fn format_expected_bet(bet: Option<Amount>) -> String {
    format_option("saw", bet.map(|bet| bet.0))
}

/// `name=value` after a space, or nothing if there is no value.
fn format_option(name: &str, value: Option<impl Display>) -> String {
    match value {
        Some(value) => format!(" {name}={value}"),
        None => String::new(),
    }
}
