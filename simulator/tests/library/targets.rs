//! The search for faults in other contracts.
//!
//! `toy` is a contract into which bugs can be planted. `planted` searches it with bugs, and `sound`
//! without. `truth` checks the findings for random toys against `referee`. `replays` and `reports`
//! test what else a user is told, `forks` the search on several cores, and `ours`
//! searches the contract of rps.

mod forks;
mod ours;
mod planted;
mod referee;
mod replays;
mod reports;
mod sound;
mod toy;
mod truth;

use rps_simulator::target::{SearchOptions, SearchReport, search};
use toy::Toy;
use toy::options::ToyDesign;

fn default_search(design: &ToyDesign) -> SearchReport {
    search(&mut Toy::new(design), &SearchOptions::new(1)).unwrap()
}

/// Every story of a report, for a failed assertion to show.
fn stories(report: &SearchReport) -> String {
    let stories = report.findings.iter().map(|finding| format!("{}. {finding}\n", finding.fault));
    stories.collect()
}
