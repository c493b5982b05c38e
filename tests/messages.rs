//! What commands tell people: commitments in full, and values in the units that they type.

use crate::support::*;

const SALT: &str = "000102030405060708090a0b0c0d0e0f";
/// Of rock and `SALT`, by `openssl dgst -sha3-256`: first as bytes, and then as text.
const HASH: &str = "8da19a125ba7a402cb7b06af41e133f8bee74f0cf7d99951d3bece0c7b7688b7";
const TEXT_HASH: &str = "925c100bf615caa4de71311fcd2f05b5f572b25cbbbb3673429f0bf387181a11";

fn home_with_a_joined_game() -> Home {
    let home = Home::new();
    home.all(&["create 1RPS --as alice", "join 1 --as bob"]);
    home
}

#[test]
fn commit_prints_the_digest_on_the_ledger_and_no_secret() {
    let home = home_with_a_joined_game();
    let output = home.run("commit 1 rock --as alice");
    let printed = text(&output.stdout) + &text(&output.stderr);
    let digest = string(&home.json("show 1")["commitments"][0]["digest"]);
    assert!(printed.contains(&format!("Digest {digest}\n")), "{printed}");

    home.ok("commit 1 paper --as bob");
    let salt = string(&home.json("reveal 1 --as alice")["events"][0]["salt"]);
    assert!(!printed.contains(&salt) && !printed.contains("rock"), "{printed}");
}

#[test]
fn reveal_prints_the_salt_and_show_has_both() {
    let home = home_with_a_joined_game();
    home.all(&[&format!("commit 1 {HASH} --as alice"), "commit 1 paper --as bob"]);
    let revealed = home.ok(&format!("reveal 1 rock {SALT} --as alice"));
    assert!(revealed.contains(&format!("Salt {SALT}\n")), "{revealed}");
    assert!(revealed.contains("match the digest"), "{revealed}");

    let shown = home.ok("show 1");
    assert!(shown.contains(&format!("Digest {HASH}\n")), "{shown}");
    assert!(shown.contains(&format!("Salt {SALT}\n")), "{shown}");
}

#[test]
fn hash_says_how_each_digest_is_made() {
    let printed = Home::empty().ok(&format!("hash rock {SALT}"));
    assert!(printed.contains(HASH) && printed.contains(TEXT_HASH), "{printed}");
    assert!(printed.contains("Move game"), "{printed}");
    assert!(printed.contains(&format!("printf 0{SALT} | openssl dgst -sha3-256")), "{printed}");
}

#[test]
fn times_are_in_the_units_that_people_type() {
    let home = home_with_a_joined_game();
    let early = home.fails("claim 1 --as alice", 1, "deadline_not_reached");
    assert!(early.starts_with("the deadline is still 5m away"), "{early}");
    assert!(early.contains("`rps time advance 5m1s`"), "{early}");

    let signed = home.ok("transfer bob 1RPS --as alice --sign-only");
    home.ok("time advance 5m");
    let on_time = home.fails("claim 1 --as alice", 1, "deadline_not_reached");
    assert!(on_time.starts_with("the deadline is now"), "{on_time}");
    home.ok("time advance 1m");
    let late = home.fails("commit 1 rock --as alice", 1, "deadline_passed");
    assert!(late.starts_with("the deadline was 1m ago"), "{late}");
    let expired = home.fails(&format!("tx submit {signed}"), 1, "expired");
    assert!(expired.contains(" 5m ago"), "{expired}");

    let short = home.fails("create 1RPS --commit-timeout 2s --as alice", 1, "bad_terms");
    assert!(short.contains("is 2s, and must be 10s to 7d"), "{short}");
    let long = home.fails("create 1RPS --commit-timeout 40d --as alice", 1, "bad_terms");
    assert!(long.contains("is 40d,"), "{long}");
}

#[test]
fn amounts_are_in_rps() {
    let home = Home::new();
    home.write("a.rps", "account a 10RPS\na create 1.5RPS\nexpect balance a 5RPS\n");
    let failure = home.fails("run a.rps", 1, "scenario_failed");
    assert!(
        failure.ends_with("expected balance a 5 RPS, but found balance a 8.5 RPS"),
        "{failure}"
    );

    let signed = home.ok("transfer bob 1.5RPS --as alice --sign-only");
    assert!(home.ok(&format!("tx decode {signed}")).contains("pay 1.5 RPS to bob"));
    let tx = string(&home.json(&format!("tx submit {signed}"))["tx"]);
    assert!(home.ok(&format!("tx show {tx}")).contains("pay 1.5 RPS to bob"));

    home.ok("export a.jsonl");
    home.write("b.jsonl", home.read("a.jsonl").replace("\"150000000\"", "\"250000000\""));
    let difference = text(&home.run("diff a.jsonl b.jsonl").stdout);
    assert!(difference.contains("pay 2.5 RPS to "), "{difference}");
}

#[test]
fn a_bet_that_lacks_its_unit_is_pointed_out() {
    let home = Home::new();
    for line in
        ["room create r 5 --as bob", "room update 1 5 --as bob", "simulate --games 1 --bet 5"]
    {
        assert!(text(&home.run(line).stderr).contains("write 5RPS"), "{line}");
    }
}

#[test]
fn an_expected_amount_that_lacks_its_unit_is_pointed_out() {
    let home = Home::empty();
    let failure_of = |expectation: &str| {
        home.write("a.rps", format!("account a 12RPS\na create 2RPS\nexpect {expectation}\n"));
        home.fails("run a.rps", 1, "scenario_failed")
    };
    for expectation in ["balance a 10", "escrow 2", "game 1 phase=waiting pot=2"] {
        assert!(failure_of(expectation).contains("base units"), "{expectation}");
    }
    for expectation in ["balance a 9", "balance a 9RPS", "game 1 phase=commit"] {
        assert!(!failure_of(expectation).contains("base units"), "{expectation}");
    }
}

#[test]
fn a_player_without_coins_is_told_how_to_get_some() {
    let home = Home::new();
    assert!(text(&home.run("key new carol").stderr).contains("rps fund carol"));
    home.ok("room create arena 1RPS --as alice");
    let failure = home.fails("bot --room 1 --max-stake 1RPS --as carol", 1, "insufficient_funds");
    assert!(failure.contains("`rps fund carol`"), "{failure}");

    let without_ledger = Home::empty();
    let hint = text(&without_ledger.run("key new cold").stderr);
    assert!(hint.contains(&format!("rps fund {}", without_ledger.address("cold"))), "{hint}");
}

#[test]
fn a_second_node_for_one_ledger_is_told_what_to_do() {
    let home = Home::new();
    let _node = Server::node(&home);
    let failure = home.fails("node --listen 127.0.0.1:0", 2, "being_served");
    assert!(failure.contains("stop it first"), "{failure}");
}

#[test]
fn the_command_to_resume_another_game_names_its_home_and_key() {
    let home = home_with_a_joined_game();
    let stderr = text(&home.run("play --against constant --as alice --home home").stderr);
    assert!(stderr.contains("`rps play 1 --as alice --home home` resumes it"), "{stderr}");
}

#[test]
fn help_gives_the_defaults_of_simulate_and_the_languages_of_league() {
    let words = |line| Home::empty().ok(line).split_whitespace().collect::<Vec<_>>().join(" ");
    let simulate = words("simulate --help");
    assert!(simulate.contains("[default: a quarter of the bet]"), "{simulate}");
    assert!(!simulate.contains("[default: 10m]"), "{simulate}");
    let league = words("league --help");
    assert!(league.contains("Python") && league.contains("Kaggle"), "{league}");
}
