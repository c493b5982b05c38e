//! How `check` and `fuzz` report on the properties of our own contract.

use std::path::Path;

use rps_client::{Code, Error};
use rps_simulator::proof::{self, Counterexample};
use serde::Serialize;

use crate::session::Session;
use crate::terminal::output;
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
) -> Report {
    let Counterexample { property, scenario, .. } = counterexample;
    if let Some(path) = path
        && let Err(error) = session.write_text_file(path, scenario)
    {
        // The scenario is still printed, and the broken property is the failure that matters.
        output::warn(&format!("the scenario was not saved: {error}"));
    }
    let message = format!(
        "{property} does not hold{qualifier}; `rps run` reproduces it from the scenario above"
    );
    let failure = Error::new(Code::PropertyBroken, message);
    Report::new(json).line(scenario.trim_end()).with_failure(Some(failure))
}
