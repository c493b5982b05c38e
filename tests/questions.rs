//! Asking a log: quick answers, what-ifs, and logs under other names.

use std::fs;

use serde_json::json;

use crate::golden::golden_home;
use crate::support::*;

#[test]
fn a_question_to_a_log_gets_the_answer_of_the_ledger_that_the_log_restores() {
    let home = golden_home();
    let (tx, bob) = (string(&home.json("block 9")["transactions"][0]["tx"]), home.address("bob"));
    let mut questions = Vec::from_iter((1..=8).map(|game| format!("show {game}")));
    questions
        .extend([format!("tx show {tx}"), format!("history {}…{} --all", &bob[..8], &bob[62..])]);
    questions.extend(
        [
            "block 0",
            "block 9",
            "balance carol",
            "view get_game_state 2",
            "watch --game 1",
            "room list",
            "leaderboard",
        ]
        .map(String::from),
    );
    questions.extend(
        [
            "history alice --all",
            "history --as carol",
            "games",
            "games --player bob",
            "games --player bob --live",
            "games --room 1",
        ]
        .map(String::from),
    );
    for height in [9, 20, home.json("status")["height"].as_u64().unwrap()] {
        assert!(home.shell("rm home/ledger.db*").status.success());
        let mut status =
            home.json(&format!("import ledger.log --clock manual --to-height {height}"));
        status["clock"] = "stopped".into();
        let of_the_log = format!("--log ledger.log --to-height {height}");
        assert_eq!(
            (home.json(&format!("status {of_the_log}")), &status["height"]),
            (status.clone(), &json!(height))
        );
        for question in &questions {
            let [logged, stored] = [&of_the_log, ""]
                .map(|source| text(&home.run(&format!("--json {question} {source}")).stdout));
            assert_eq!(logged, stored, "{question} at {height}");
        }
    }
    home.fails("import ledger.log --to-height 99 --home other", 1, "no_such_block");
}

#[test]
fn anyone_can_ask_what_a_player_could_have_done_at_any_block() {
    let home = Home::new();
    home.all(&["create 1RPS --bond 0.5RPS --as alice", "join 1 --as bob"]);
    let [alices, bobs] = ["rock", "paper"].map(|gesture| home.json(&format!("hash {gesture}")));
    home.all(&[
        &format!("commit 1 {} --as bob", string(&bobs["hash"])),
        "commit 1 rock --as alice",
        "reveal 1 --as alice",
    ]);
    home.all(&["time advance 301s", "claim 1 --as bob", "export game.log"]);
    let ask = |who: &str, words: &str, height: u64| {
        format!(
            "{words} --dry-run --as {} --log game.log --to-height {height} --home nowhere",
            home.address(who)
        )
    };
    home.fails(&ask("alice", "claim 1", 5), 1, "deadline_not_reached");
    let claimed = home.json(&ask("bob", "claim 1", 6));
    assert_eq!(
        claimed["balance_changes"],
        json!([{ "address": home.address("alice"), "change": "300000000" }])
    );
    let revealed = home.json(&ask("bob", &format!("reveal 1 paper {}", string(&bobs["salt"])), 5));
    assert_eq!(revealed["events"][2]["winner"], home.address("bob"));
    assert_eq!(
        home.json(&ask("alice", &format!("commit 1 {}", string(&alices["hash"])), 2))["events"][0]
            ["type"],
        "move_committed"
    );
    for (words, height) in [("commit 1 rock", 2), ("reveal 1", 4)] {
        assert!(home.fails(&ask("alice", words, height), 2, "needs_key").contains("portable"));
    }
    home.fails("claim 1 --as bob --log game.log", 2, "bad_usage");
    assert!(!home.path("nowhere").exists());
}

#[test]
fn a_dry_run_on_a_log_refuses_a_revealed_salt_as_the_ledger_does() {
    let home = Home::new();
    let first = home.json("hash rock");
    let salt = string(&first["salt"]);
    let second = home.json(&format!("hash paper {salt}"));
    home.all(&[
        "create 1RPS --rounds 2 --as alice",
        "join 1 --as bob",
        &format!("commit 1 {} --as alice", string(&first["hash"])),
        "commit 1 rock --as bob",
        &format!("reveal 1 rock {salt} --as alice"),
        "reveal 1 --as bob",
        "export game.log",
    ]);
    let commit = format!("commit 1 {} --as alice --dry-run", string(&second["hash"]));
    home.fails(&commit, 2, "weak_commitment");
    home.fails(&format!("{commit} --log game.log"), 2, "weak_commitment");
}

#[test]
fn a_logs_name_is_honoured_or_refused_and_gzip_is_read_under_any_name() {
    let home = golden_home();
    for format in ["log", "jsonl"] {
        home.ok(&format!("export packed.{format}.gz"));
        let check = format!(
            "gzip -dc packed.{format}.gz | cmp - ledger.{format} && gzip -c ledger.{format} | rps replay -"
        );
        assert!(home.shell(&check).status.success());
    }
    assert_eq!(home.json("diff packed.jsonl.gz ledger.log")["same"], true);
    let mut packed = fs::read(home.path("packed.log.gz")).unwrap();
    home.write("cut.gz", &packed[..packed.len() / 2]);
    home.fails("replay cut.gz", 1, "incomplete");
    let checksum = packed.len() - 6;
    packed[checksum] ^= 1;
    home.write("damaged.gz", packed);
    home.fails("replay damaged.gz", 1, "malformed");

    assert!(home.fails("export games.csv", 2, "bad_path").contains("--csv"));
    for line in [
        "export x.json",
        "export x.log.zst",
        "simulate --games 1 --out x.CSV.gz",
        "league random markov --out x.xlsx",
    ] {
        home.fails(line, 2, "bad_path");
    }
}
