//! Adapters that are written by hand.

use serde_json::json;

use super::*;

/// `NaiveAdapter.sol` with a `collect` for the fixed contract, and then these changes.
fn adapter_with(replacements: &[(&str, &str)]) -> String {
    let collect =
        ("function claim()", "function collect() public { game.withdraw(); }\n function claim()");
    edited(&edited(&example("NaiveAdapter.sol"), &[collect]), replacements)
}

fn fuzz_fixed(game: &[(&str, &str)], adapter: &[(&str, &str)], options: &str) -> Fuzzed {
    let project =
        Project::with(&[("Naive.sol", &fixed_with(game)), ("Adapter.sol", &adapter_with(adapter))]);
    project.fuzz(&format!("Adapter.sol --seed 1 {options}"))
}

#[test]
#[ignore = "needs Node.js"]
fn the_examples_have_four_faults_and_none_on_any_number_of_cores() {
    let project = Project::with(&[]);
    let folder = repository("examples/targets/evm").display().to_string();
    let [alone, together] = ["1", "5"].map(|threads| {
        let mut command = project.command(&format!("'{folder}/Naive.sol' --seed 3 --out findings"));
        Fuzzed::of(command.env("RAYON_NUM_THREADS", threads))
    });
    assert_eq!(alone.json, together.json);
    assert_eq!(alone.status, 1);
    assert_eq!(
        alone.faults(),
        ["a_win_is_paid", "a_copy_never_pays", "stake_comes_back", "nothing_is_left_behind"]
    );
    assert_eq!(alone.findings()[0]["calls"][3], json!(["Naive.cancel(1)"]));
    assert_has(
        &alone.stories(),
        &["Naive.create{value: 1 ether}(0x", r#"refused, "the payment failed""#],
    );

    assert_eq!(project.fuzz(&format!("'{folder}/Naive.sol' --replay findings")).status, 1);
    project.fuzz(&format!("--replay findings '{folder}/Sound.sol'")).assert_sound();
    let sound = project.fuzz(&format!("'{folder}/SoundAdapter.sol'"));
    sound.assert_sound();
    assert_eq!(sound.json["coverage"]["tried"], json!(["stake", "on_payment"]));
    assert_eq!(sound.json["never_called"], json!([]));
}

#[test]
#[ignore = "needs Node.js"]
fn a_payment_before_the_game_is_marked_as_over_is_re_entered() {
    let pays_first = (
        "game.over = true;\n        pay(game.players[seat], 2 * game.bet);",
        "pay(game.players[seat], 2 * game.bet); game.over = true;",
    );
    let fuzzed = fuzz_fixed(&[pays_first], &[], "");
    assert_eq!(fuzzed.faults(), ["pays_no_more_than_was_staked"]);
    assert_has(&fuzzed.stories(), &["from inside a payment: Naive.claim(1)"]);

    // With the 2,300 gas of `send`, it cannot be.
    let sends = (
        r#"(bool paid,) = player.call{value: amount}("");"#,
        "bool paid = payable(player).send(amount);",
    );
    fuzz_fixed(&[pays_first, sends], &[], "").assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn a_contract_that_keeps_out_accounts_with_code_is_not_blamed_for_them() {
    let must_pay = ("if (!paid) owed[player] += amount;", "require(paid);");
    assert_eq!(fuzz_fixed(&[must_pay], &[], "").faults(), ["stake_comes_back"]);
    let guard = "require(msg.sender.code.length == 0 && msg.sender == tx.origin);";
    let [in_create, in_join] = ["id = games.length;", "game.deadline = block.timestamp + TIMEOUT;"]
        .map(|line| (line, format!("{guard} {line}")));
    fuzz_fixed(&[must_pay, (in_create.0, &in_create.1), (in_join.0, &in_join.1)], &[], "")
        .assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn transient_storage_is_gone_after_each_action() {
    let writes = (
        "game.deadline = block.timestamp + TIMEOUT;",
        "game.deadline = block.timestamp + TIMEOUT; assembly { tstore(0, 1) }",
    );
    let reads = (
        "game.moves[seat] = move;",
        "uint256 kept; assembly { kept := tload(0) } require(kept == 1, \"forgotten\"); game.moves[seat] = move;",
    );
    fuzz_fixed(&[writes, reads], &[], "").assert_refused(&[
        "two honest players cannot",
        "forgotten",
        "Naive.reveal(1, ",
    ]);
}

#[test]
#[ignore = "needs Node.js"]
fn an_endless_loop_or_a_memory_bomb_costs_one_action() {
    // Before a join, the same function rightly uses more gas than most.
    let busy = "for (uint256 i; i < 30; i++) games[id].commitments[1] = bytes32(uint256(i)); uint256[] memory kept = new uint256[](15000); kept[0] = 1;";
    for harm in ["while (true) {}", "bytes memory bomb = new bytes(2 ** 40); bomb[0] = 0;"] {
        let cancel = format!("if (game.players[1] != address(0)) {{ {harm} }} {busy}");
        let old = "require(game.players[1] == address(0), \"too late\");";
        fuzz_fixed(&[(old, &cancel)], &[], "--cases 150").assert_sound();
    }
    let claim =
        ("require(block.timestamp > game.deadline, \"too early\");", "while (gasleft() > 0) {}");
    assert_has(&fuzz_fixed(&[claim], &[], "--cases 80").stories(), &[r#"refused, "out of gas""#]);
}

#[test]
#[ignore = "needs Node.js"]
fn a_commitment_that_gives_its_move_away_is_found_however_it_does() {
    let with_extra = (
        "function create(bytes32 commitment)",
        "function create(bytes32 commitment, bytes memory)",
    );
    for (extra, cause) in [
        ("abi.encode(move)", "holds the move itself"),
        ("abi.encodePacked(uint64(uint256(salt)))", "holds the salt"),
    ] {
        let sends = format!("(seal(move, salt), {extra});\n    }}\n\n    function join");
        let adapter = [
            ("10 ether}(0)", "10 ether}(0, \"\")"),
            ("(seal(move, salt));\n    }\n\n    function join", &sends),
        ];
        let fuzzed = fuzz_fixed(&[with_extra], &adapter, "--cases 1");
        assert_eq!(fuzzed.faults(), ["a_move_stays_hidden"]);
        assert_has(&fuzzed.stories(), &[cause]);
    }

    let project = Project::with(&[
        ("Naive.sol", &fixed_with(&[("abi.encode(move, salt)", "abi.encode(msg.sender, move)")])),
        (
            "Adapter.sol",
            &adapter_with(&[
                ("abi.encode(move + 1, salt)", "abi.encode(msg.sender, move + 1)"),
                ("private pure", "private view"),
            ]),
        ),
    ]);
    assert_has(
        &project.fuzz("Adapter.sol --cases 1 --out findings").stories(),
        &["is the same for every salt"],
    );
    assert_eq!(project.fuzz("Adapter.sol --replay findings").status, 1);
    project.write("Naive.sol", &fixed_with(&[]));
    project.write("Adapter.sol", &adapter_with(&[]));
    project.fuzz("Adapter.sol --replay findings").assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn custom_errors_and_panics_are_decoded_and_stay_text() {
    let reveal = "game.moves[seat] = move;";
    let declares = (
        "Game[] private games;",
        "Game[] private games; error Shy(address who, string why, uint256 bet);",
    );
    for (revert, shown) in [
        (
            r#"if (move > 0) revert Shy(msg.sender, "\x1b[2J", game.bet);"#,
            r#"Shy(alice, \"\\u{1b}[2J\", 1 ether)"#,
        ),
        ("games[7].over = true;", "Panic(0x32): an index is out of bounds"),
    ] {
        fuzz_fixed(&[declares, (reveal, revert)], &[], "").assert_refused(&[shown]);
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_mistake_in_an_adapter_names_its_cause_and_its_fix() {
    for (mistake, parts) in [
        (("function cancel()", "function Cancel()"), ["`Cancel()`", "`function cancel() public`"]),
        (
            ("reveal(address, uint8", "reveal(uint8"),
            ["`reveal(uint8,bytes32)`", "address owner, uint8 move"],
        ),
        (("public bet", "private bet"), ["needs a line", "public bet"]),
        (("\"sealed\"", "\"Sealed\""), ["`shape` must be", "\"open\""]),
        (("= 5 minutes", "= 0"), ["`timeToAct` gives 0", "1 second to 10 years"]),
        (
            ("id = game.create{value: 10 ether}(0) + 1;", "game.cancel(5);"),
            ["`setUp` reverts in Naive.cancel(5)", "out of bounds"],
        ),
    ] {
        fuzz_fixed(&[], &[mistake], "").assert_refused(&parts);
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_game_that_is_too_large_for_a_chain_is_not_passed() {
    let padding = format!(
        "Game[] private games; function pad() external pure returns (bytes memory) {{ return hex\"{}\"; }}",
        "ab".repeat(25_000)
    );
    fuzz_fixed(&[("Game[] private games;", &padding)], &[], "")
        .assert_refused(&["Naive is too large to deploy", "24576"]);
}

#[test]
#[ignore = "needs Node.js"]
fn a_draft_of_release_0_2_0_still_finds_each_fault() {
    let draft = fs::read_to_string(repository("tests/golden/NaiveAdapter.sol")).unwrap();
    let files = [("Naive.sol", &*example("Naive.sol")), ("NaiveAdapter.sol", &draft)];
    // A code hash covers the source's path, so here the assumptions are compared, word for word.
    let project = Project::with(&files);
    let fuzzed = project.fuzz("Naive.sol --seed 1");
    assert_eq!(fuzzed.faults().len(), 4, "{}", fuzzed.stories());

    project.write("Naive.sol", &edited(&example("Naive.sol"), &[("5 minutes", "1 hours")]));
    project.fuzz("Naive.sol").assert_refused(&["Was: A player has 5 minutes"]);
}
