//! Reporting saved findings that were played again.

use std::path::PathBuf;

use rps_client::{Code, Error};
use rps_simulator::target::{Finding, Replayed, SavedCase};
use serde_json::json;

use super::findings;
use crate::render::counts;
use crate::terminal::report::Report;

/// Reports what became of each case, under the path at the same index.
pub(super) fn report(paths: &[PathBuf], cases: &[SavedCase], results: &[Replayed]) -> Report {
    let mut lines = Vec::new();
    let mut entries = Vec::new();
    let mut all_findings = Vec::new();
    let mut failed = 0;
    let mut not_played = 0;
    for ((path, case), result) in paths.iter().zip(cases).zip(results) {
        let file = path.display().to_string();
        let mut entry = json!({ "file": file, "passed": *result == Replayed::Passed });
        match result {
            Replayed::Passed => lines.push(format!("ok     {file}")),
            Replayed::Failed(findings) => {
                failed += 1;
                lines.push(format!("FAILED {file}"));
                lines.extend(finding_to_show(case, findings).map(|finding| format!("{finding}\n")));
                all_findings.extend(findings);
            }
            Replayed::NotPlayed(reason) => {
                not_played += 1;
                lines.push(format!("NOT PLAYED {file}: {reason}"));
                entry["not_played"] = json!(reason);
            }
        }
        entries.push(entry);
    }
    let passed = counts::count(cases.len() as u64 - failed - not_played, "case");
    lines.push(match not_played {
        0 => format!("{passed} passed, and {failed} failed."),
        _ => format!("{passed} passed, {failed} failed, and {not_played} could not be played."),
    });

    let json = json!({ "cases": cases.len(), "findings": all_findings, "replayed": entries });
    let failure = findings::broken_properties_error(all_findings).or(not_played_error(not_played));
    Report::new(json).lines(lines).with_failure(failure)
}

fn not_played_error(count: u64) -> Option<Error> {
    let message = format!(
        "{} could not be played on this target: replay it with the adapter that found it, or search \
         again and replace it",
        counts::count(count, "case")
    );
    (count > 0).then(|| Error::new(Code::BadFinding, message))
}

/// One finding is enough for a case, and that for which it was saved is the best.
fn finding_to_show<'a>(case: &SavedCase, findings: &'a [Finding]) -> Option<&'a Finding> {
    let original = findings.iter().find(|finding| finding.property == case.property());
    original.or(findings.first())
}
