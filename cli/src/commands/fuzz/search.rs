//! Reporting a search of someone else's contract.

use std::path::Path;

use rps_simulator::target::{Coverage, Finding, Property, SearchOptions, SearchReport, Support};
use serde_json::json;

use super::findings;
use crate::render::counts;
use crate::session::suggestions::quote_argument;
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;

const LIMITATIONS: &str = "The search cannot see front-running, gas, a weak salt, an administrator's powers, other \
                           games in the contract, or a function that the adapter never calls.";

const NO_CALLS: &str =
    "The target does not show its calls, so a commitment that gives its move away goes unseen.";

const NO_REFUSALS: &str = "The target accepts a commit or a reveal even with no game, so those were tried only one \
                           at a time. If the contract returns false, have the adapter refuse.";

const UNDECIDED_MATCH: &str = "A lead in an undecided match is owed only its stake, so it is no finding if the \
                               player behind can leave with a refund.";

/// Reports a search, and saves each finding in the folder `out`, if there is one.
pub(super) fn report(search: &SearchReport, out: Option<&Path>, target: &str) -> Report {
    if search.findings.is_empty() {
        return passing_report(search);
    }

    let report = failing_report(search);
    let Some(folder) = out else {
        return report.hint("To keep each finding as a regression test, add --out DIR");
    };
    let mut saved = Vec::new();
    for finding in &search.findings {
        match findings::save(folder, finding) {
            Ok(path) => saved.push(path.display().to_string()),
            // The stories are still worth printing.
            Err(error) => return report.with_failure(Some(error)),
        }
    }
    let hint = format!(
        "Saved {}. To run them again: rps fuzz --replay {} {target}",
        saved.join(", "),
        quote_argument(&folder.to_string_lossy())
    );
    report.with_fields(json!({ "files": saved })).hint(hint)
}

/// The progress bar is cleared when the options are dropped.
pub(super) fn options_with_progress(seed: u64, cases: Option<u32>) -> SearchOptions {
    let progress = progress_bar("fuzzing", cases.map(u64::from));
    let mut options = SearchOptions::new(seed);
    if let Some(cases) = cases {
        options = options.with_cases(cases);
    }
    options.with_progress(move |cases_played, fault_count| {
        progress.set_position(cases_played.into());
        let cases = counts::count(cases_played.into(), "case");
        let faults = counts::count(fault_count as u64, "fault");
        progress.set_message(format!("{cases}, {faults}"));
    })
}

fn passing_report(search: &SearchReport) -> Report {
    let is_judged = |property: &&Property| {
        search.coverage.shows_calls || **property != Property::AMoveStaysHidden
    };
    Report::new(search)
        .line(describe_cases(search))
        .line("No fault was found. These held in every case:")
        .lines(Property::ALL.iter().filter(is_judged).map(|property| format!("  {property}")))
        .lines(describe_coverage(&search.coverage, search.plan_complete))
        .line(LIMITATIONS)
}

fn failing_report(search: &SearchReport) -> Report {
    let faults = search.findings.chunk_by(|a, b| a.fault == b.fault);
    Report::new(search)
        .lines(faults.map(describe_fault))
        .line(describe_cases(search))
        .line("One fault can hide another: fix these, and search again.")
        .with_failure(findings::broken_properties_error(&search.findings))
}

/// All that one fault breaks, and its shortest story.
fn describe_fault(findings: &[Finding]) -> String {
    let [shortest, ..] = findings else { return String::new() };
    let properties: Vec<String> =
        findings.iter().map(|finding| finding.property.to_string()).collect();
    format!("Fault {} breaks {}.\n{shortest}\n", shortest.fault, properties.join(", "))
}

fn describe_coverage(coverage: &Coverage, plan_complete: bool) -> Vec<String> {
    let mut lines = vec!["Tried:".to_owned(), format!("  {}", describe_rounds(coverage))];
    if !plan_complete {
        lines.push("Tried only in part, or not at all, since the plan was cut short:".into());
    }
    lines.push("  actions added, left out, late, copied, or sent with another move or salt".into());
    let supported = Support::ALL.iter().filter(|support| !coverage.unsupported.contains(support));
    lines.extend(supported.map(|&support| format!("  {}", describe_cheat(support))));
    if !coverage.unsupported.is_empty() {
        let cause = match coverage.shows_calls {
            true => "the adapter's `join` has no `stake`",
            false => "the target's `supports` does not list it",
        };
        lines.push(format!("Not tried, since {cause}:"));
    }
    for &support in &coverage.unsupported {
        lines.push(format!("  {support}: {}", describe_cheat(support)));
    }
    if !coverage.shows_calls {
        lines.push(NO_CALLS.into());
    }
    if !coverage.reports_refusals {
        lines.push(NO_REFUSALS.into());
    }
    if coverage.most_rounds_played > 1 {
        lines.push(UNDECIDED_MATCH.into());
    }
    lines
}

fn describe_rounds(coverage: &Coverage) -> String {
    let terms = match (coverage.wins, coverage.rounds) {
        (None, None) => return "one round, since the target gives no `wins` or `rounds`".into(),
        (Some(wins), None) => format!("first to {wins}"),
        (None, Some(rounds)) => format!("a match of {}", counts::count(rounds.into(), "round")),
        (Some(wins), Some(rounds)) => {
            format!("first to {wins} in at most {}", counts::count(rounds.into(), "round"))
        }
    };
    let most_played = counts::count(coverage.most_rounds_played.into(), "round");
    format!("{terms}, with up to {most_played} played")
}

fn describe_cheat(support: Support) -> String {
    match support {
        Support::Stake => "a join with no stake, or half of it".into(),
        Support::OnPayment => "an account that rejects payments, or re-enters from one".into(),
        other => other.to_string(),
    }
}

fn describe_cases(search: &SearchReport) -> String {
    let SearchReport { seed, cases, planned, .. } = *search;
    let total = counts::count(cases.into(), "case");
    if let Some(error) = &search.stopped {
        return format!("The search ended early, after {total}: {error}");
    }
    if !search.plan_complete {
        return format!(
            "Played {total}, which is only a part of the plan: give --cases a higher number to try more."
        );
    }
    let random = cases - planned;
    format!(
        "Played {total}: {planned} that depart from fair play in at most two places, from both seats, and \
         {random} random ones from seed {seed}."
    )
}
