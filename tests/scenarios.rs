//! `run`, `simulate`, `fuzz`, `check` and `demo`.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn every_scenario_passes_and_its_log_replays_in_both_formats() {
    let (home, mut count) = (Home::empty(), 0);
    for entry in fs::read_dir(repository("tests/scenarios")).unwrap() {
        fs::copy(entry.unwrap().path(), home.path("game.rps")).unwrap();
        for log in ["game.log", "game.jsonl"] {
            let head = home.json(&format!("run game.rps --out {log} --yes"))["head"].clone();
            assert_eq!(home.json(&format!("replay {log}"))["head"], head);
        }
        count += 1;
    }
    assert!(count >= 14);
}

#[test]
fn a_wrong_expectation_fails_with_its_line_and_leaves_a_log_to_look_at() {
    let home = Home::empty();
    let win = fs::read_to_string(repository("tests/scenarios/win.rps")).unwrap();
    home.write("wrong.rps", win.replace("balance bob 900", "balance bob 901"));
    let message = home.fails("run wrong.rps --out wrong.log", 1, "scenario_failed");
    assert_eq!(
        message,
        "wrong.rps:15: expected balance bob 0.00000901 RPS, but found balance bob 0.000009 RPS"
    );
    assert_eq!(home.json("show 1 --log wrong.log")["outcome"], "won");

    home.write("typo.rps", win.replace("bob join", "bob joins"));
    assert!(
        home.fails("run typo.rps", 2, "bad_scenario")
            .starts_with("typo.rps:6: `joins` is not an action")
    );
}

#[test]
fn a_simulation_gives_the_same_bytes_on_any_number_of_threads() {
    let home = Home::empty();
    let run = |seed: u32, threads: &str| {
        let line = format!(
            "simulate --games 150 --players 60 --seed {seed} --out season.log --plot plot.svg --yes"
        );
        let output = home.command(&line).env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert!(output.status.success());
        (output.stdout, fs::read(home.path("season.log")).unwrap(), home.read("plot.svg"))
    };
    let first = run(1, "1");
    assert!(first == run(1, "3") && first.1 != run(2, "1").1);
    assert!(first.2.starts_with("<svg") && first.2.contains("never-commits"));
    assert_eq!(home.json("status --log season.log")["escrow"], "0");
}

#[test]
fn a_simulation_that_cannot_be_played_says_why() {
    let home = Home::empty();
    assert!(home.fails("simulate --games 1 --players 1", 2, "bad_usage").contains("2 to 250,000"));
    assert!(home.fails("simulate --games 1 --strategies lucky", 2, "bad_usage").contains("markov"));
    home.fails("simulate --games 1 --gestures 4 --out season.log", 2, "bad_terms");
    assert!(!home.path("season.log").exists());
}

#[test]
fn the_whole_search_passes() {
    let report = Home::empty().json("check");
    assert_eq!(report["outcomes"], json!(["won", "draw", "forfeit", "abandoned", "cancelled"]));
    assert!(report["states"].as_u64().unwrap() > 10_000 && report["counterexample"].is_null());
}

#[test]
fn the_demo_shows_each_ending_and_touches_no_home() {
    let home = Home::empty();
    assert_eq!(
        home.json("demo")["outcomes"],
        json!(["won", "draw", "cancelled", "forfeit", "forfeit", "forfeit"])
    );
    let told = home.ok("demo");
    assert!(told.contains("Refused, commitment_mismatch"));
    let guesses = Vec::from_iter(told.lines().filter(|line| line.contains("bob hashes")));
    assert!(guesses.len() == 3 && guesses[2].ends_with("That is hers."), "{told}");
    assert!(!home.path("home").exists());
}
