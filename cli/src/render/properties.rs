//! How `check` and `fuzz` report on the properties of our own contract.

use std::path::Path;

use rps_client::{Code, Error};
use rps_simulator::proof::{self, Counterexample};
use serde::Serialize;

use crate::Result;
use crate::session::Session;
use crate::terminal::report::Report;

/// An indented line for each property that is checked.
pub(crate) fn property_lines() -> impl Iterator<Item = String> {
    proof::properties().into_iter().map(|name| format!("  {}", name.replace('_', " ")))
}

/// A failing report for a broken property, whose scenario is also written to `path` if given.
///
/// The scenario is all of standard output, so that it can be piped into `rps run -`. `qualifier`
/// follows "does not hold" in the error.
pub(crate) fn report_counterexample(
    session: &Session,
    json: impl Serialize,
    counterexample: &Counterexample,
    qualifier: &str,
    path: Option<&Path>,
) -> Result {
    let Counterexample { property, scenario, .. } = counterexample;
    if let Some(path) = path {
        session.write_text_file(path, scenario)?;
    }
    let message = format!(
        "{property} does not hold{qualifier}; `rps run` reproduces it from the scenario above"
    );
    let failure = Error::new(Code::PropertyBroken, message);
    Ok(Report::new(json).line(scenario.trim_end()).with_failure(Some(failure)))
}
