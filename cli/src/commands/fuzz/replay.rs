//! Running saved findings against someone's contract again.

use std::path::PathBuf;

use rps_simulator::target::{self, Finding, SavedCase};
use serde_json::json;

use super::findings;
use super::process_target::ProcessTarget;
use crate::Result;
use crate::render::counts;
use crate::terminal::report::Report;

/// Plays each case, and reports it under the path at the same index.
pub(super) fn run(target: ProcessTarget, paths: &[PathBuf], cases: &[SavedCase]) -> Result {
    let findings_by_case = target.run(|target| target::replay(target, cases))?;

    let mut lines = Vec::new();
    let mut entries = Vec::new();
    let mut failed = 0;
    for ((path, case), findings) in paths.iter().zip(cases).zip(&findings_by_case) {
        let file = path.display().to_string();
        match finding_to_show(case, findings) {
            None => lines.push(format!("ok     {file}")),
            Some(finding) => {
                failed += 1;
                lines.push(format!("FAILED {file}"));
                lines.push(format!("{finding}\n"));
            }
        }
        entries.push(json!({ "file": file, "passed": findings.is_empty() }));
    }
    let passed = counts::count((cases.len() - failed) as u64, "case");
    lines.push(format!("{passed} passed, and {failed} failed."));

    let all_findings: Vec<&Finding> = findings_by_case.iter().flatten().collect();
    let json = json!({ "cases": cases.len(), "findings": all_findings, "replayed": entries });
    Ok(Report::new(json).lines(lines).with_failure(findings::broken_properties_error(all_findings)))
}

/// One finding is enough for a case, and that for which it was saved is the best.
fn finding_to_show<'a>(case: &SavedCase, findings: &'a [Finding]) -> Option<&'a Finding> {
    let original = findings.iter().find(|finding| finding.property == case.property());
    original.or(findings.first())
}
