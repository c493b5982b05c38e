//! The exported tests, under the real `forge`.

use super::*;

/// A project whose game is `source`, with a test in `findings` for each of its findings.
fn with_exported_tests(source: &str, options: &str) -> (Project, usize) {
    let project =
        Project::with(&[("src/Game.sol", source), ("src/Token.sol", &example("Token.sol"))]);
    let fuzzed = project.fuzz(&format!("src/Game.sol --seed 1 --out findings {options}"));
    let tests: Vec<String> = field(&fuzzed.json, "tests");
    assert_eq!(tests.len(), fuzzed.findings().len());
    (project, tests.len())
}

/// The status of each test when the game is `source`, in the order of their files.
fn statuses(project: &Project, source: &str) -> Vec<String> {
    project.write("src/Game.sol", source);
    let output = project
        .program("forge")
        .env("FOUNDRY_TEST", "findings")
        .args(["test", "--json"])
        .output()
        .unwrap();
    let suites: serde_json::Map<String, Value> = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", text(&output.stderr)));
    let results = suites.values().flat_map(|suite| suite["test_results"].as_object().unwrap());
    let status = |(name, result): (&String, &Value)| {
        // A test must fail by its own assertion, and not by a mistake in it.
        if result["status"] == "Failure" {
            let property = name.trim_start_matches("test_").trim_end_matches("()");
            assert!(
                string(&result["reason"]).starts_with(property),
                "{name}: {}",
                result["reason"]
            );
        }
        string(&result["status"])
    };
    results.map(status).collect()
}

#[track_caller]
fn assert_fails_until_fixed(faulty: &str, fixed: &str, options: &str) -> usize {
    let (project, count) = with_exported_tests(faulty, options);
    assert_eq!(statuses(&project, faulty), vec!["Failure"; count]);
    assert_eq!(statuses(&project, fixed), vec!["Success"; count]);
    count
}

#[test]
#[ignore = "needs Node.js and forge"]
fn each_test_of_the_example_fails_until_its_own_fault_is_fixed() {
    let naive = example("Naive.sol");
    let (project, _) = with_exported_tests(&naive, "");
    assert_eq!(statuses(&project, &naive), ["Failure"; 4]);
    assert_eq!(statuses(&project, &fixed_with(&[])), ["Success"; 4]);
    // The files are a_copy_never_pays, a_win_is_paid, nothing_is_left_behind and stake_comes_back.
    assert_eq!(
        statuses(&project, &edited(&naive, &FIXES[2..3])),
        ["Failure", "Failure", "Success", "Failure"]
    );

    // With another hash, a test that reveals says nothing more, unless that hash is its fix.
    let bound = edited(&naive, &[("abi.encode(move, salt)", "abi.encode(msg.sender, move, salt)")]);
    assert_eq!(statuses(&project, &bound), ["Success", "Skipped", "Failure", "Skipped"]);
}

#[test]
#[ignore = "needs Node.js and forge"]
fn re_entry_a_short_stake_and_an_open_move_fail_until_they_are_fixed() {
    let faulty = fixed_with(&[
        (
            "game.over = true;\n        pay(game.players[seat], 2 * game.bet);",
            "pay(game.players[seat], 2 * game.bet); game.over = true;",
        ),
        ("msg.value == game.bet &&", "msg.value > 0 &&"),
    ]);
    assert!(assert_fails_until_fixed(&faulty, &fixed_with(&[]), "") >= 2);

    let unsalted = fixed_with(&[("abi.encode(move, salt)", "abi.encode(move)")]);
    let salted = fixed_with(&[]);
    let (project, _) = with_exported_tests(
        &unsalted.replace(" && commitment != game.commitments[0]", ""),
        "--cases 1",
    );
    assert_eq!(statuses(&project, &unsalted), ["Failure"]);
    assert_eq!(statuses(&project, &salted), ["Success"]);
}

#[test]
#[ignore = "needs Node.js and forge"]
fn tokens_libraries_and_withdrawals_of_an_amount_fail_until_they_are_fixed() {
    let sound = example("Sound.sol");
    let no_way_out =
        edited(&sound, &[("game.moves[1] == 0) refund(game);", "game.moves[1] == 0) revert();")]);
    assert_eq!(assert_fails_until_fixed(&no_way_out, &sound, ""), 1);

    let sound = contract("Match.sol");
    let refunds = edited(
        &sound,
        &[("forfeit(game, game.commitments[0] != 0, game.commitments[1] != 0);", "revert();")],
    );
    assert!(assert_fails_until_fixed(&refunds, &sound, "--cases 2500") >= 1);
}
