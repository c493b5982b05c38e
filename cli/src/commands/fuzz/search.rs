//! Fuzzing someone else's contract, and running a saved finding against it again.

use std::fs;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_simulator::target::{
    self, Finding, Property, SavedCase, SearchOptions, SearchReport, TargetError,
};
use serde_json::json;

use super::process_target::Pipe;
use crate::Result;
use crate::render::present;
use crate::system::{files, signals};
use crate::terminal::output::{self, Report};

const MAX_CASE_BYTES: usize = 1 << 20;
const UNSEEN: &str = "This cannot see re-entrancy, front-running, gas, a weak salt, a join with the wrong \
                      stake, an administrator's powers, or matches of several rounds.";

/// Runs `work` on the target, which has ended by the time that anything is printed.
fn with_target<T>(
    mut pipe: Pipe,
    work: impl FnOnce(&mut Pipe) -> std::result::Result<T, TargetError>,
) -> Result<T> {
    let code = || if signals::stopped() { Code::Interrupted } else { Code::BadTarget };
    let value = work(&mut pipe).map_err(|error| Error::new(code(), pipe.explain(&error)))?;
    pipe.close();
    Ok(value)
}

pub(super) fn search(pipe: Pipe, seed: u64, cases: Option<u32>, out: Option<&Path>) -> Result {
    out.map_or(Ok(()), files::make_folder)?;
    let bar = output::progress("fuzzing", cases.map(u64::from));
    let options = cases.into_iter().fold(SearchOptions::new(seed), SearchOptions::with_cases);
    let options = options.with_progress(move |cases, findings| {
        bar.set_position(cases.into());
        bar.set_message(format!(
            "{}, {}",
            present::count(cases.into(), "case"),
            present::count(findings as u64, "finding")
        ));
    });
    let report = with_target(pipe, move |pipe| target::search(pipe, &options))?;
    if report.findings.is_empty() {
        let held = Property::ALL.iter().map(|property| format!("  {property}"));
        return Ok(Report::new(&report)
            .line(tried(&report))
            .line("No fault was found. These held in every case:")
            .lines(held)
            .line(UNSEEN));
    }
    let saved = out
        .into_iter()
        .flat_map(|folder| report.findings.iter().map(|finding| save(folder, finding)));
    let saved: Vec<String> = saved.collect::<Result<_>>()?;
    let hint = match out {
        Some(folder) => format!(
            "Saved {}. To run them again, add --replay {}",
            saved.join(", "),
            folder.display()
        ),
        None => "To keep each finding as a regression test, add --out DIR".into(),
    };
    Ok(Report::new(&report)
        .with(out.map(|_| json!({ "files": saved })))
        .lines(report.findings.iter().map(|finding| told(finding, &report.findings)))
        .line(tried(&report))
        .line(
            "One fault can break several properties, and hide another: mend it, and search again.",
        )
        .hints([hint])
        .failing(broken(&report.findings)))
}

/// A finding's story, or only its headline if an earlier one of `all` has the same steps.
fn told(finding: &Finding, all: &[Finding]) -> String {
    let (story, mut earlier) =
        (finding.to_string(), all.iter().take_while(|other| *other != finding));
    match earlier.find(|other| other.steps == finding.steps) {
        Some(same) => format!(
            "{}\n  By the same steps as {}.\n",
            story.lines().next().unwrap_or_default(),
            same.property
        ),
        None => format!("{story}\n"),
    }
}

fn tried(report: &SearchReport) -> String {
    let SearchReport { seed, cases, planned, .. } = *report;
    let (all, random) = (present::count(cases.into(), "case"), cases - planned);
    if !report.plan_complete {
        return format!(
            "Played {all}, which is only a part of the plan: leave out --cases to try all of it."
        );
    }
    format!(
        "Played {all}: {planned} that depart from fair play in at most two places, from both seats, and \
         {random} random ones from seed {seed}."
    )
}

fn broken<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Option<Error> {
    let properties =
        std::collections::BTreeSet::from_iter(findings.into_iter().map(|finding| finding.property));
    let names: Vec<String> = properties.iter().map(Property::to_string).collect();
    (!names.is_empty()).then(|| {
        Error::new(Code::PropertyBroken, format!("the contract breaks {}", names.join(", ")))
    })
}

/// An earlier finding may be someone's regression test, so a different one gets a new name.
fn save(folder: &Path, finding: &Finding) -> Result<String> {
    let text = format!("{:#}\n", json!(finding.case()));
    let mut path = folder.join(format!("{}.json", finding.property));
    for number in 2.. {
        if files::keep(&path, &text)? {
            break;
        }
        path.set_file_name(format!("{}-{number}.json", finding.property));
    }
    Ok(path.display().to_string())
}

/// The cases in these files, and in the `.json` files of these folders.
pub(super) fn read_cases(paths: &[PathBuf]) -> Result<Vec<(PathBuf, SavedCase)>> {
    let mut found = Vec::new();
    for path in paths {
        let Ok(entries) = fs::read_dir(path) else {
            found.push(path.clone());
            continue;
        };
        let mut inside: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        inside.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        if inside.is_empty() {
            return Err(Error::new(
                Code::Unreadable,
                format!(
                    "{} holds no .json file: `rps fuzz --out DIR` saves findings",
                    path.display()
                ),
            ));
        }
        inside.sort();
        found.append(&mut inside);
    }
    found.into_iter().map(|path| read_case(&path).map(|case| (path, case))).collect()
}

fn read_case(path: &Path) -> Result<SavedCase> {
    let bytes = files::read(path, MAX_CASE_BYTES)?;
    let unreadable = |why: &dyn std::fmt::Display| {
        Error::new(
            Code::BadFinding,
            format!("{} is not a finding as `rps fuzz --out DIR` saves one: {why}", path.display()),
        )
    };
    if bytes.len() > MAX_CASE_BYTES {
        return Err(unreadable(&"it is over 1 MiB"));
    }
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|why| unreadable(&why))
}

pub(super) fn replay(pipe: Pipe, saved: Vec<(PathBuf, SavedCase)>) -> Result {
    let (paths, cases): (Vec<_>, Vec<_>) = saved.into_iter().unzip();
    let results = with_target(pipe, |pipe| target::replay(pipe, &cases))?;
    let (mut lines, mut entries) = (Vec::new(), Vec::new());
    for ((path, case), findings) in paths.iter().zip(&cases).zip(&results) {
        let file = path.display().to_string();
        lines.push(format!("{} {file}", if findings.is_empty() { "ok    " } else { "FAILED" }));
        // One story is enough, and the one that the file was saved for is the best.
        let told = findings
            .iter()
            .find(|finding| finding.property == case.property())
            .or(findings.first());
        lines.extend(told.map(|finding| format!("{finding}\n")));
        entries.push(json!({ "file": file, "passed": findings.is_empty() }));
    }
    let findings: Vec<&Finding> = results.iter().flatten().collect();
    let failed = results.iter().filter(|findings| !findings.is_empty()).count();
    Ok(Report::new(json!({ "cases": cases.len(), "findings": findings, "replayed": entries }))
        .lines(lines)
        .line(format!(
            "{} passed, and {failed} failed.",
            present::count((cases.len() - failed) as u64, "case")
        ))
        .failing(broken(findings)))
}
