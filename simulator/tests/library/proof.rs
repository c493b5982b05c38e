//! The fuzzer, its traces, and the exhaustive search.

use std::collections::BTreeSet;

use rps_simulator::contract::{Action, Commitment, Event, Outcome, Terms};
use rps_simulator::proof::{CheckOptions, FuzzOptions, check, fuzz, traces};
use rps_simulator::{Key, scenario};
use serde::Deserialize;
use serde_json::Value;

#[test]
fn five_hundred_cases_break_nothing_and_reach_every_outcome_and_refusal() {
    let report = fuzz(&FuzzOptions::new(500, 1));
    assert_eq!(report.cases, 500);
    assert_eq!(report.counterexample, None);
    assert_eq!(report.outcomes.len(), 5);
    assert_eq!(report.refusals.len(), 21);
    assert!(report.outcomes.values().all(|&count| count > 0), "{report:?}");
    assert!(report.refusals.values().all(|&count| count > 0), "{report:?}");
}

#[test]
fn a_seed_repeats_its_run() {
    let run = |seed| fuzz(&FuzzOptions::new(10, seed));
    assert_eq!(run(7), run(7));
    assert_ne!(run(7).steps, run(8).steps);
}

#[test]
fn a_broken_property_is_shrunk_to_a_scenario_that_reaches_it() {
    let is_forfeit =
        |event: &Event| matches!(event, Event::GameEnded { outcome: Outcome::Forfeit, .. });
    let options = FuzzOptions::new(100, 1).with_property("nobody_forfeits", move |step| {
        !step.result.unwrap_or_default().iter().any(is_forfeit)
    });
    let failure = fuzz(&options).counterexample.unwrap();
    assert_eq!(failure.property, "nobody_forfeits");
    // The shortest forfeit is a create, a join, a commit, a wait and a claim.
    let ledger = scenario::run(&failure.scenario).unwrap();
    assert!(ledger.head().height <= 8, "{}", failure.scenario);
    assert!(ledger.state().games().any(|(_, game)| game.phase.outcome() == Some(Outcome::Forfeit)));
}

#[test]
fn whatever_the_fuzzer_can_do_can_be_written_as_a_scenario() {
    for seed in 0..40 {
        let options =
            FuzzOptions::new(20, seed).with_property("nothing_happens_late", move |step| {
                let of_interest = match step.action {
                    Action::CreateRoom { .. } | Action::UpdateRoom { .. } => seed % 2 == 0,
                    Action::RevealMove { .. } => step.result.is_ok(),
                    _ => false,
                };
                !of_interest || step.after.games().count() < 2
            });
        let text = fuzz(&options).counterexample.unwrap().scenario;
        assert_eq!(scenario::run(&text).err().map(|error| error.to_string()), None, "{text}");
    }
}

#[test]
fn every_one_round_game_keeps_every_property_and_each_outcome_is_reachable() {
    let report = check(&CheckOptions { rounds: 1 });
    assert!(report.passed(), "{report:?}");
    assert!(report.states > 1_000, "{report:?}");
}

#[test]
fn a_report_is_the_same_on_any_number_of_threads() {
    // One run has more cases than fit in a batch. The other fails, but not in its first case.
    let passing = FuzzOptions::new(1_100, 3);
    let failing = FuzzOptions::new(200, 3).with_property("everyone_is_invited", |step| {
        step.result.err().is_none_or(|error| error.code() != "not_invited")
    });
    let reports_on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [fuzz(&passing), fuzz(&failing)])
    };
    let reports = reports_on_threads(1);
    assert_eq!(reports[0].cases, 1_100, "{reports:?}");
    assert!((1..200).contains(&reports[1].cases), "{reports:?}");
    assert_eq!(reports, reports_on_threads(3));
}

fn is_action_line(line: &str) -> bool {
    !["#", "account", "wait", "expect"].iter().any(|word| line.starts_with(word))
}

#[test]
fn a_trace_passes_as_a_scenario_and_its_json_holds_the_same_steps() {
    let mut refused = 0;
    for trace in traces(&FuzzOptions::new(5, 1)) {
        let ledger = scenario::run(&trace.scenario).unwrap();
        let json: Value = serde_json::from_str(&trace.json).unwrap();
        let lines: Vec<&str> = trace.scenario.lines().filter(|line| is_action_line(line)).collect();
        let steps = json["steps"].as_array().unwrap();
        assert_eq!(lines.len(), steps.len());
        for (line, step) in lines.iter().zip(steps) {
            assert_eq!(line.split(' ').next(), step["sender"].as_str());
            assert_eq!(line.rsplit_once(" ! ").map_or("ok", |(_, code)| code), step["result"]);
            if step["result"] != "ok" {
                refused += 1;
            }
        }
        let alice_balance = ledger.balance(&Key::named("alice")).0.to_string();
        assert_eq!(steps.last().unwrap()["balances"]["alice"], alice_balance);
    }
    assert!(refused > 0);
}

#[test]
fn the_move_games_traces_keep_to_its_six_actions_and_reach_every_outcome() {
    let options = FuzzOptions::new(20, 1).within_move_game();
    assert!(fuzz(&options).outcomes.values().all(|&games| games > 0));
    let mut action_types = BTreeSet::new();
    for trace in traces(&options) {
        let json: Value = serde_json::from_str(&trace.json).unwrap();
        for step in json["steps"].as_array().unwrap() {
            action_types.insert(step["action"]["type"].as_str().unwrap().to_owned());
            match Action::deserialize(&step["action"]).unwrap() {
                Action::CreateGame { terms, opponent } => {
                    assert_eq!(terms, Terms::new(terms.bet));
                    assert_eq!(opponent, None);
                }
                Action::CommitMove { round, commitment, .. } => {
                    assert_eq!(round, 1);
                    assert!(matches!(commitment, Commitment::Portable { .. }));
                }
                _ => {}
            }
        }
    }
    let expected_types =
        ["cancel_game", "claim_timeout", "commit_move", "create_game", "join_game", "reveal_move"];
    assert_eq!(action_types.into_iter().collect::<Vec<_>>(), expected_types);
}
