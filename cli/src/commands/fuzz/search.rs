//! Searching someone else's contract for faults, and reporting what was found.

use std::path::Path;

use rps_simulator::target::{self, Finding, Property, SearchOptions, SearchReport};
use serde_json::json;

use super::findings;
use super::process_target::ProcessTarget;
use crate::Result;
use crate::render::counts;
use crate::system::files;
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;

const LIMITATIONS: &str = "This cannot see re-entrancy, front-running, gas, a weak salt, a join with the wrong \
                           stake, an administrator's powers, or matches of several rounds.";

/// Searches the target, and saves each finding in the folder `out`, if there is one.
pub(super) fn run(
    target: ProcessTarget,
    seed: u64,
    cases: Option<u32>,
    out: Option<&Path>,
) -> Result {
    if let Some(folder) = out {
        files::make_folder(folder)?;
    }
    let options = options_with_progress(seed, cases);
    // The options are moved, so that their progress bar is cleared as soon as the search ends.
    let search = target.run(move |target| target::search(target, &options))?;
    if search.findings.is_empty() {
        return Ok(passing_report(&search));
    }

    let report = failing_report(&search);
    let Some(folder) = out else {
        return Ok(
            report.hints(["To keep each finding as a regression test, add --out DIR".into()])
        );
    };
    let mut saved = Vec::new();
    for finding in &search.findings {
        let path = findings::save(folder, finding)?;
        saved.push(path.display().to_string());
    }
    let hint =
        format!("Saved {}. To run them again, add --replay {}", saved.join(", "), folder.display());
    Ok(report.with_fields(json!({ "files": saved })).hints([hint]))
}

fn options_with_progress(seed: u64, cases: Option<u32>) -> SearchOptions {
    let progress = progress_bar("fuzzing", cases.map(u64::from));
    let mut options = SearchOptions::new(seed);
    if let Some(cases) = cases {
        options = options.with_cases(cases);
    }
    options.with_progress(move |cases_played, finding_count| {
        progress.set_position(cases_played.into());
        let cases = counts::count(cases_played.into(), "case");
        let findings = counts::count(finding_count as u64, "finding");
        progress.set_message(format!("{cases}, {findings}"));
    })
}

fn passing_report(search: &SearchReport) -> Report {
    Report::new(search)
        .line(describe_cases(search))
        .line("No fault was found. These held in every case:")
        .lines(Property::ALL.iter().map(|property| format!("  {property}")))
        .line(LIMITATIONS)
}

fn failing_report(search: &SearchReport) -> Report {
    let advice =
        "One fault can break several properties, and hide another: mend it, and search again.";
    Report::new(search)
        .lines(search.findings.iter().map(|finding| describe_finding(finding, &search.findings)))
        .line(describe_cases(search))
        .line(advice)
        .with_failure(findings::broken_properties_error(&search.findings))
}

/// A finding in full, or only its first line if an earlier one of `all` has the same steps.
fn describe_finding(finding: &Finding, all: &[Finding]) -> String {
    let story = finding.to_string();
    let mut earlier = all.iter().take_while(|other| *other != finding);
    let Some(same) = earlier.find(|other| other.steps == finding.steps) else {
        return format!("{story}\n");
    };
    let headline = story.lines().next().unwrap_or_default();
    format!("{headline}\n  By the same steps as {}.\n", same.property)
}

fn describe_cases(search: &SearchReport) -> String {
    let SearchReport { seed, cases, planned, .. } = *search;
    let total = counts::count(cases.into(), "case");
    if !search.plan_complete {
        return format!(
            "Played {total}, which is only a part of the plan: leave out --cases to try all of it."
        );
    }
    let random = cases - planned;
    format!(
        "Played {total}: {planned} that depart from fair play in at most two places, from both seats, and \
         {random} random ones from seed {seed}."
    )
}
