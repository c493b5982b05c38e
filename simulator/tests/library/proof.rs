use rps_simulator::contract::{Action, Event, Outcome};
use rps_simulator::proof::{CheckOptions, FuzzOptions, check, fuzz};
use rps_simulator::scenario;

#[test]
fn five_hundred_cases_break_nothing_and_reach_every_outcome_and_refusal() {
    let report = fuzz(&FuzzOptions::new(500, 1));
    assert_eq!((report.cases, &report.counterexample), (500, &None));
    assert_eq!((report.outcomes.len(), report.refusals.len()), (5, 21));
    assert!(
        report.outcomes.values().chain(report.refusals.values()).all(|&count| count > 0),
        "{report:?}"
    );
}

#[test]
fn a_seed_repeats_its_run() {
    let run = |seed| fuzz(&FuzzOptions::new(10, seed));
    assert_eq!(run(7), run(7));
    assert_ne!(run(7).steps, run(8).steps);
}

#[test]
fn a_broken_property_is_shrunk_to_a_scenario_that_reaches_it() {
    let forfeits =
        |event: &Event| matches!(event, Event::GameEnded { outcome: Outcome::Forfeit, .. });
    let options = FuzzOptions::new(100, 1).with_property("nobody_forfeits", move |step| {
        !step.result.unwrap_or_default().iter().any(forfeits)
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
        assert_eq!(scenario::run(&text).err().map(|why| why.to_string()), None, "{text}");
    }
}

#[test]
fn every_one_round_game_keeps_every_property_and_each_outcome_is_reachable() {
    let mut options = CheckOptions::default();
    options.rounds = 1;
    let report = check(&options);
    assert!(report.passed() && report.states > 1_000, "{report:?}");
}
