//! Searching or replaying on a contract in Solidity, and what that adds to the report.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rps_client::{Code, Error};
use rps_simulator::target::{Finding, TargetError};
use serde_json::json;

use super::adapter_file::{ContractArgument, LoadedAdapter};
use super::findings;
use super::job::{Job, Outcome};
use crate::Result;
use crate::session::suggestions::quote_argument;
use crate::solidity::{self, shown};
use crate::system::signals;
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;

pub(super) fn run(contract: &Path, job: &Job) -> Result {
    let argument = ContractArgument::parse(contract)?;
    let stop = signals::stop_gracefully()?;
    let progress = progress_bar("building", None);
    progress.enable_steady_tick(Duration::from_millis(100));
    let loaded = argument.load()?;
    drop(progress);

    let outcome = job
        .play(&mut loaded.adapter.target().stopping_at(stop))
        .map_err(|error| command_error(&loaded, &error))?;
    let contract = contract.to_string_lossy();
    let mut report =
        job.report(&outcome, &quote_argument(&contract)).after_lines(introduction(&loaded));
    report = report
        .with_fields(json!({ "adapter": shown(&loaded.path), "assumptions": loaded.assumptions }));
    let Outcome::Searched(search) = &outcome else { return Ok(report) };

    let never_called = loaded.adapter.functions_never_called();
    if search.findings.is_empty() {
        report = report.lines(describe_never_called(&never_called));
    }
    report = report.with_fields(json!({ "never_called": never_called }));
    match job.out.as_deref() {
        Some(folder) if !search.findings.is_empty() => {
            Ok(with_foundry_tests(report, &loaded, &search.findings, folder))
        }
        _ => Ok(report),
    }
}

fn command_error(loaded: &LoadedAdapter, error: &TargetError) -> Error {
    if signals::is_stop_requested() {
        return Error::new(Code::Interrupted, "the search was interrupted, and had found nothing");
    }
    Error::new(Code::BadTarget, format!("{}: {error}", shown(&loaded.path)))
}

fn introduction(loaded: &LoadedAdapter) -> Vec<String> {
    let path = shown(&loaded.path);
    let Some(assumptions) = &loaded.assumptions else {
        return vec![format!("Using the adapter {path}.")];
    };
    let mut lines = vec![format!(
        "Drafted the adapter {path}, which plays fair games. If any of this is wrong, edit it:"
    )];
    lines.extend(assumptions.iter().map(|assumption| format!("  {assumption}")));
    lines.push(String::new());
    lines
}

fn describe_never_called(functions: &[String]) -> Vec<String> {
    if functions.is_empty() {
        return vec!["Every function that can change the contract was called.".into()];
    }
    let mut lines = vec![
        "These can change a contract, and were never called, so read them yourself:".to_owned(),
    ];
    lines.extend(functions.iter().map(|function| format!("  {function}")));
    lines
}

/// Writes a test for each finding. The stories are worth printing even if that fails.
fn with_foundry_tests(
    report: Report,
    loaded: &LoadedAdapter,
    findings: &[Finding],
    folder: &Path,
) -> Report {
    let saved: Result<Vec<PathBuf>> =
        findings.iter().map(|finding| save_test(loaded, finding, folder)).collect();
    let paths: Vec<String> = match saved {
        Ok(paths) => paths.iter().map(|path| path.display().to_string()).collect(),
        Err(error) => {
            return report.hint(format!("Not every Foundry test could be written: {error}"));
        }
    };
    let folder = folder.to_string_lossy();
    let folder = quote_argument(&folder);
    let mut hint = format!(
        "Saved the Foundry tests {}. To run them: FOUNDRY_TEST={folder} forge test",
        paths.join(", ")
    );
    let contracts = loaded.compiled.build.contracts();
    if contracts.iter().any(|contract| solidity::is_build_json(Path::new(&contract.file))) {
        hint += "\nThey read the build's JSON. Unless that is in out/, foundry.toml needs: \
                 fs_permissions = [{ access = \"read\", path = \".\" }]";
    }
    report.with_fields(json!({ "tests": paths })).hint(hint)
}

fn save_test(loaded: &LoadedAdapter, finding: &Finding, folder: &Path) -> Result<PathBuf> {
    let absolute_folder = solidity::absolute(folder)?;
    let locate = |file: &str| {
        let path = loaded.compiled.path_of(file);
        if solidity::is_build_json(&path) {
            shown(&path)
        } else {
            solidity::relative_path(&absolute_folder, &path)
        }
    };
    let source =
        rps_evm::foundry_test(&loaded.adapter, finding, &locate).map_err(solidity::bad_contract)?;
    findings::save_numbered(folder, finding.property, "t.sol", &source)
}
