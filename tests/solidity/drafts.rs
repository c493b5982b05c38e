//! Adapters that the command drafts.

use serde_json::json;

use super::*;

/// Enough for every single departure from fair play, and most pairs.
const SHORT_SEARCH: &str = "--seed 1 --cases 2500";
const CLAIM: &str = "function claim(uint256 id) external {";
const DEADLINE: &str = "game.deadline = block.timestamp + TIMEOUT;";

fn fuzz_fixed(replacements: &[(&str, &str)]) -> Fuzzed {
    Project::with(&[("Game.sol", &fixed_with(replacements))])
        .fuzz(&format!("Game.sol {SHORT_SEARCH}"))
}

fn assumptions(fuzzed: &Fuzzed) -> String {
    field::<Vec<String>>(&fuzzed.json, "assumptions").join("\n")
}

#[test]
#[ignore = "needs Node.js"]
fn a_draft_finds_the_examples_faults_and_is_never_overwritten() {
    let project = Project::with(&[("Naive.sol", &example("Naive.sol"))]);
    let drafted = project.fuzz("Naive.sol --seed 1");
    assert_eq!((drafted.status, drafted.faults().len()), (1, 4));
    assert_eq!(drafted.json["adapter"], "NaiveAdapter.sol");
    assert_has(
        &assumptions(&drafted),
        &["keccak256(abi.encode(move, salt))", "Rock is 1", "has 5 minutes"],
    );

    let without_cancel =
        edited(&project.home.read("NaiveAdapter.sol"), &[("game.cancel(id);", "revert();")]);
    project.write("NaiveAdapter.sol", &without_cancel);
    let again = project.fuzz(&format!("Naive.sol {SHORT_SEARCH}"));
    assert_eq!(
        (&again.json["assumptions"], &again.json["never_called"]),
        (&Value::Null, &json!(["Naive.cancel(uint256)"]))
    );
    assert_eq!(project.home.read("NaiveAdapter.sol"), without_cancel);
}

#[test]
#[ignore = "needs Node.js"]
fn a_draft_is_not_searched_once_the_contract_breaks_an_assumption() {
    let project = Project::with(&[("Game.sol", &fixed_with(&[]))]);
    project.fuzz(&format!("Game.sol {SHORT_SEARCH}")).assert_sound();
    let draft = project.home.read("GameAdapter.sol");
    let changes = [
        ("TIMEOUT = 5 minutes", "TIMEOUT = 1 days", "Now: A player has 1 day"),
        ("abi.encode(move, salt)", "abi.encode(salt, move)", "Now: A commitment is"),
        (
            CLAIM,
            &format!("{CLAIM} require(block.timestamp > games[id].deadline + 7 days);"),
            "Now:",
        ),
    ];
    for (old, new, difference) in changes {
        project.write("Game.sol", &fixed_with(&[(old, new)]));
        for file in ["Game.sol", "GameAdapter.sol"] {
            let refused = project.fuzz(&format!("{file} {SHORT_SEARCH}"));
            refused.assert_refused(&["Naive has changed", difference, "Delete GameAdapter.sol"]);
        }
    }
    assert_eq!(project.home.read("GameAdapter.sol"), draft);

    // An editor on Windows may save it like this.
    project.write("GameAdapter.sol", &draft.replace('\n', " \r\n"));
    project.fuzz(&format!("Game.sol {SHORT_SEARCH}")).assert_refused(&["Naive has changed"]);
    project.write("Game.sol", &fixed_with(&[("\"too late\"", "\"it is too late\"")]));
    project.fuzz(&format!("Game.sol {SHORT_SEARCH}")).assert_sound();

    project.write("Game.sol", &fixed_with(&[("TIMEOUT = 5 minutes", "TIMEOUT = 1 days")]));
    let updated = [("timeToAct = 5 minutes", "timeToAct = 1 days"), ("has 5 minutes", "has 1 day")];
    project.write("GameAdapter.sol", &edited(&draft, &updated));
    project.fuzz(&format!("Game.sol {SHORT_SEARCH}")).assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn a_match_with_a_library_a_deposit_and_a_fee_is_measured() {
    let fuzzed = Project::with(&[("Match.sol", &contract("Match.sol"))])
        .fuzz(&format!("Match.sol {SHORT_SEARCH}"));
    fuzzed.assert_sound();
    assert_has(
        &assumptions(&fuzzed),
        &[
            "first to 2 for 0.5 ether, with a fee of 0.02 ether",
            "Rock is 2, paper 3 and scissors 1",
            "abi.encode(address(game), block.chainid, id, player, move, uint256(salt))",
            "has 10 minutes",
        ],
    );
    assert_eq!(
        fuzzed.json["never_called"],
        json!(["Match.concede(uint256)", "Match.withdrawFees(address)"])
    );
}

#[test]
#[ignore = "needs Node.js"]
fn a_contract_for_each_game_is_drafted_in_solidity_0_4() {
    let fuzzed = Project::with(&[("Duel.sol", &contract("Duel.sol"))]).fuzz("Duel.sol --seed 1");
    assert_eq!(fuzzed.faults(), ["stake_comes_back"]);
    assert_has(&assumptions(&fuzzed), &["sha256(", "has 40 seconds"]);
    assert_has(
        &fuzzed.stories(),
        &["rejects every payment", "new Duel{value: 1 ether}(0x", ", bob)", "(Move.Rock"],
    );
}

#[test]
#[ignore = "needs Node.js"]
fn a_function_named_receive_is_not_taken_for_a_plain_transfer() {
    let duel = edited(&contract("Duel.sol"), &[("function answer(", "function receive(")]);
    let fuzzed = Project::with(&[("Duel.sol", &duel)]).fuzz("Duel.sol --seed 1");
    assert_eq!(fuzzed.faults(), ["stake_comes_back"]);
}

#[test]
#[ignore = "needs Node.js"]
fn a_token_and_a_proxy_are_supplied() {
    let project = Project::with(&[
        ("Sound.sol", &example("Sound.sol")),
        ("Token.sol", &example("Token.sol")),
    ]);
    let fuzzed = project.fuzz(&format!("Sound.sol {SHORT_SEARCH}"));
    fuzzed.assert_sound();
    assert_has(&assumptions(&fuzzed), &["in a test token"]);

    let upgradeable = "uint256 TIMEOUT; bool isSet; constructor() { isSet = true; }
        function initialize() external { require(!isSet); isSet = true; TIMEOUT = 7 minutes; }";
    let fuzzed = fuzz_fixed(&[("uint256 public constant TIMEOUT = 5 minutes;", upgradeable)]);
    fuzzed.assert_sound();
    assert_has(&assumptions(&fuzzed), &["has 7 minutes"]);
}

#[test]
#[ignore = "needs Node.js"]
fn the_withdrawal_of_a_rejected_payment_is_found_whatever_its_name() {
    for header in ["takeFunds()", "transferOwed()", "send(address payable to)"] {
        let payee = if header.contains(" to") { "to.call" } else { "msg.sender.call" };
        let fuzzed = fuzz_fixed(&[("withdraw()", header), ("msg.sender.call", payee)]);
        fuzzed.assert_sound();
        assert_eq!(fuzzed.json["never_called"], json!([]), "{header}");
    }
}

#[test]
#[ignore = "needs Node.js"]
fn no_design_of_a_way_out_becomes_a_finding() {
    let resigns = "function giveUp(uint256 id) external { Game storage game = live(id);
        require(msg.sender == game.players[0] || msg.sender == game.players[1]);
        if (game.players[1] == address(0)) return refund(game);
        award(game, msg.sender == game.players[0] ? 1 : 0); }
        function cancel(uint256 id) private {";
    let starts_a_timer = "function nudge(uint256 id) external { Game storage game = live(id);
        require(game.deadline == type(uint256).max); game.deadline = block.timestamp + TIMEOUT; }";
    let designs: [&[(&str, &str)]; 6] = [
        &[(CLAIM, "function setWinnerByDefault(uint256 id) external {")],
        &[(
            CLAIM,
            "function slash(uint256 id, uint8 who) external { require(games[id].moves[who] == 0);",
        )],
        &[("function cancel(uint256 id) external {", resigns)],
        &[
            (DEADLINE, "game.deadline = type(uint256).max;"),
            (CLAIM, &format!("{starts_a_timer} {CLAIM}")),
        ],
        &[
            (CLAIM, &format!("uint256 constant CANCEL_FEE = 0.01 ether; {CLAIM}")),
            (
                "pay(game.players[0], game.bet);",
                "pay(game.players[0], game.bet - (game.players[1] == address(0) ? CANCEL_FEE : 0));",
            ),
        ],
        &[(
            "uint256 public constant TIMEOUT = 5 minutes;",
            "uint256 TIMEOUT; constructor(uint256 t) { TIMEOUT = t; }",
        )],
    ];
    for design in designs {
        fuzz_fixed(design).assert_sound();
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_creator_who_cannot_open_their_own_offer_is_no_finding() {
    let opens = "function cancel(uint256 id, uint8 move, bytes32 salt) external {
        require(move >= 1 && move <= 3 && keccak256(abi.encode(move, salt)) == games[id].commitments[0]);";
    let fuzzed = fuzz_fixed(&[("function cancel(uint256 id) external {", opens)]);
    fuzzed.assert_sound();
    assert_has(&assumptions(&fuzzed), &["To cancel, a player calls cancel."]);
}

#[test]
#[ignore = "needs Node.js"]
fn a_salt_that_shares_the_moves_argument_is_not_reported_as_missing() {
    let with_one_argument = |parameter: &str, gesture: &str| {
        let reveal = format!("{parameter} moveAndSalt) external {{ uint8 move = {gesture};");
        fuzz_fixed(&[
            ("uint8 move, bytes32 salt) external {", &reveal),
            ("abi.encode(move, salt)", "abi.encodePacked(moveAndSalt)"),
            ("commitment != game.commitments[0]", "true"),
        ])
    };
    let in_a_string = with_one_argument("string calldata", "uint8(bytes(moveAndSalt)[0]) - 48");
    assert_eq!(in_a_string.faults(), ["a_copy_never_pays"]);
    with_one_argument("uint256", "uint8(moveAndSalt)").assert_refused(&["no salt was found"]);
}

#[test]
#[ignore = "needs Node.js"]
fn an_id_that_only_an_event_tells_is_worked_out() {
    let hashed_id =
        "bytes32 key = keccak256(abi.encodePacked(block.timestamp, msg.sender, commitment));
        Game storage game = games[key]; require(game.bet == 0);";
    fuzz_fixed(&[
        ("Game[] private games;", "mapping(bytes32 => Game) private games;"),
        (" returns (uint256 id) {\n        id = games.length;\n        Game storage game = games.push();", &format!("{{ {hashed_id}")),
        ("(uint256 id", "(bytes32 id"),
        ("require(!game.over,", "require(!game.over && game.players[0] != address(0),"),
    ])
    .assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn a_draft_that_holds_a_guess_is_not_searched_until_it_is_finished() {
    let takes_a_list = "function expire(uint256[] calldata ids) external { claim(ids[0]); } function claim(uint256 id) private {";
    let project = Project::with(&[("Game.sol", &fixed_with(&[(CLAIM, takes_a_list)]))]);
    for file in ["Game.sol", "Game.sol", "GameAdapter.sol"] {
        project.fuzz(file).assert_refused(&[
            "GameAdapter.sol:",
            "game.expire(uint256[] ids)",
            "delete each TODO(rps)",
        ]);
    }
    let claim = "function claim() public { uint256[] memory ids = new uint256[](1); ids[0] = id; game.expire(ids); }";
    let finished =
        [("TODO(rps)", ""), ("function cancel()", &format!("{claim} function cancel()"))];
    project.write("GameAdapter.sol", &edited(&project.home.read("GameAdapter.sol"), &finished));
    project.fuzz(&format!("Game.sol {SHORT_SEARCH}")).assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn fair_play_that_goes_wrong_is_marked_and_not_reported() {
    fuzz_fixed(&[("if (lead == 0) refund(game);", "if (lead == 0) award(game, 0);")])
        .assert_refused(&["rock against rock is not paid as a draw"]);
    fuzz_fixed(&[("2 * game.bet", "3 * game.bet / 2")])
        .assert_refused(&["leaves 0.5 ether unpaid", "set `fee`"]);
    // A named fee does not explain a loss that is too large for one.
    fuzz_fixed(&[
        ("2 * game.bet", "3 * game.bet / 2"),
        (CLAIM, &format!("uint256 constant CANCEL_FEE = 0.01 ether; {CLAIM}")),
        (
            "pay(game.players[0], game.bet);",
            "pay(game.players[0], game.bet - (game.players[1] == address(0) ? CANCEL_FEE : 0));",
        ),
    ])
    .assert_refused(&["leaves 0.5 ether unpaid", "set `fee`"]);
    // The contract names no fee, so even a small loss is not taken for one.
    fuzz_fixed(&[("2 * game.bet", "199 * game.bet / 100")])
        .assert_refused(&["leaves 0.01 ether unpaid", "set `fee`"]);

    // A draft of something that is no game still compiles.
    let project = Project::with(&[(
        "Safe.sol",
        "pragma solidity ^0.8.0; contract Safe { constructor(uint256[2] memory) {} }",
    )]);
    project.fuzz("Safe.sol").assert_refused(&["deploy the contract", "new Safe(uint256[2] )"]);
    project
        .write("SafeAdapter.sol", &project.home.read("SafeAdapter.sol").replace("TODO(rps)", ""));
    project.fuzz("Safe.sol").assert_refused(&["is not an adapter for Safe"]);
}

#[test]
#[ignore = "needs Node.js"]
fn the_adapter_of_another_contract_is_not_used() {
    let heir =
        "pragma solidity ^0.8.0; import {Naive} from \"./Naive.sol\"; contract Heir is Naive {}";
    let adapter = edited(
        &example("NaiveAdapter.sol"),
        &[("{Naive} from \"./Naive.sol\"", "{Heir as Naive} from \"./Heir.sol\"")],
    );
    let project = Project::with(&[
        ("Naive.sol", &example("Naive.sol")),
        ("Heir.sol", heir),
        ("NaiveAdapter.sol", &adapter),
    ]);
    project
        .fuzz("Naive.sol")
        .assert_refused(&["NaiveAdapter.sol is not an adapter for Naive", "move it away"]);
}
