//! Logs, lists and signed transactions.

use serde_json::{Value, json};

use crate::support::*;

fn column(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn a_log_in_either_format_restores_a_ledger_on_which_a_key_alone_reveals() {
    let home = Home::empty();
    home.ok("init alice bob");
    home.sealed_game("");
    home.ok("time advance 1m");
    for log in ["game.log", "game.jsonl"] {
        home.ok(&format!("export {log}"));
        home.ok(&format!("replay {log} --threads 1 --expect-head {}", home.head()));
        let restored = Home::empty();
        // The name says nothing: a format is told by content.
        std::fs::copy(home.path(log), restored.path("received")).unwrap();
        let status = restored.json("import received --clock manual");
        assert_eq!(
            (&status["head"], &status["time_ms"]),
            (&json!(home.head()), &home.json("block 5")["time_ms"])
        );
        for name in ["alice", "bob"] {
            restored.write("key.txt", home.ok(&format!("key export {name}")));
            restored
                .all(&[&format!("key import {name} key.txt"), &format!("reveal 1 --as {name}")]);
        }
        assert_eq!(restored.balance("alice"), 101 * COIN);
        restored.fails("fund bob", 2, "no_faucet");
    }
}

#[test]
fn an_edited_log_is_refused_by_block_transaction_and_rule() {
    let home = Home::new();
    home.won_game();
    home.ok("export game.jsonl");
    let log = home.read("game.jsonl");
    let signature = log.split("\"signature\":\"").nth(2).unwrap()[..128].to_owned();
    let edits = [
        ("\"move\":\"scissors\"", "\"move\":\"paper\"", "bad_signature", "block 6, transaction 1"),
        (
            "\"bet\":\"100000000\"",
            "\"bet\":\"100000001\"",
            "bad_signature",
            "block 1, transaction 1",
        ),
        ("6,\"time_ms\":0", "6,\"time_ms\":300001", "expired", "block 6, transaction 1"),
        ("6,\"time_ms\":0", "6,\"time_ms\":1", "bad_block_hash", "block 6:"),
        (
            &signature,
            &format!("{}{}", &signature[64..], &signature[..64]),
            "bad_signature",
            "block 2, transaction 1",
        ),
    ];
    for (from, to, code, place) in edits {
        home.write("edited.jsonl", log.replacen(from, to, 1));
        assert!(home.fails("replay edited.jsonl", 1, code).contains(place));
        home.fails("show 1 --log edited.jsonl", 1, code);
        home.fails("import edited.jsonl --home other", 1, code);
        home.fails("status --home other", 2, "no_ledger");
    }
    home.fails(&format!("replay game.jsonl --expect-head {}", "00".repeat(32)), 1, "head_mismatch");
}

#[test]
fn a_json_log_that_another_tool_rewrote_has_the_same_head() {
    let home = Home::new();
    home.all(&[
        "room create 'café ✂' 18446744073709551615 --as bob",
        "time advance 9007199254000s",
    ]);
    home.won_game();
    // As `jq -cS` does: keys sorted, and every number through a double.
    fn rewrite(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64().unwrap() as u64),
            Value::Object(fields) => fields.values_mut().for_each(rewrite),
            _ => {}
        }
        value.sort_all_objects();
    }
    let lines = home
        .ok("export -")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect::<Vec<Value>>();
    let lines =
        lines.into_iter().map(|mut record| (rewrite(&mut record), format!("{record}\r\n\r\n")).1);
    home.write("rewritten", format!("\u{feff}{}", lines.collect::<String>()));
    assert_eq!(home.json("replay rewritten")["head"], home.head());
}

#[test]
fn every_reading_command_answers_from_a_log_as_of_a_height() {
    let home = Home::new();
    home.ok("room create lunch 1 --as bob");
    home.sealed_game("");
    let tx = string(&home.json("reveal 1 --as alice")["tx"]);
    let reads = [
        "show 1",
        "view get_reveal_status 1",
        "balance bob",
        "block 3",
        "games",
        "history alice",
        "leaderboard",
        "room list",
        &format!("tx show {tx}"),
    ];
    let then = reads.map(|line| home.json(line));
    home.all(&["reveal 1 --as bob", "export game.log"]);
    assert_eq!(reads.map(|line| home.json(&format!("{line} --log game.log --to-height 6"))), then);
    assert_eq!(home.json("status --log game.log")["head"], home.head());
    assert_eq!(home.ok("watch --json --from 7 --log game.log").lines().count(), 4);
    home.fails("status --log game.log --to-height 8", 1, "no_such_block");
    home.fails("replay game.log --to-height 8", 1, "no_such_block");
}

#[test]
fn lists_filter_and_page() {
    let home = Home::new();
    home.won_game();
    home.all(&[
        "key new carol",
        "fund carol",
        "room create lunch 5 --as bob",
        "room enter 1 --as carol",
        "create 7 --as alice",
    ]);
    let games = |filter: &str| column(&home.json(&format!("games {filter}"))["games"], "game");
    assert_eq!(games(""), [3, 2, 1]);
    assert_eq!([games("--phase waiting"), games("--live")], [[3, 2], [3, 2]]);
    assert_eq!(
        [
            games("--phase COMPLETE"),
            games("--player bob"),
            games("--room 1"),
            games("--live --player alice")
        ],
        [[1], [1], [2], [3]]
    );
    assert_eq!(home.json("games --limit 2")["next"], 1);
    assert_eq!(
        (games("--limit 2 --cursor 1"), &home.json("games --limit 3")["next"]),
        (vec![json!(1)], &Value::Null)
    );

    let history = home.json("history alice --limit 2");
    assert_eq!(column(&history["history"], "change"), ["-7", "200000000"]);
    let older = home.json(&format!("history alice --cursor {}", history["next"]));
    assert_eq!(column(&older["history"], "balance"), ["9900000000"; 3]);

    assert_eq!(
        column(&home.json("leaderboard")["leaderboard"], "net"),
        ["100000000", "-100000000"]
    );
    let second = json!([{ "rank": 2, "address": home.address("bob"), "wins": 0, "losses": 1, "draws": 0, "net": "-100000000" }]);
    assert_eq!(home.json("leaderboard --cursor 1")["leaderboard"], second);
}

#[test]
fn diff_names_where_two_logs_part() {
    let home = Home::new();
    home.all(&[
        "transfer bob 1 --as alice",
        "export short.log",
        "import short.log --home fork --clock manual",
    ]);
    home.all(&[
        "key import alice home/keys/alice.key --home fork",
        "create 1 --home fork",
        "export fork.log --home fork",
    ]);
    home.all(&[
        "create 2 --as alice",
        "export long.log",
        "export long.jsonl",
        "diff long.log long.jsonl",
    ]);
    for (other, transaction) in [("fork.log", json!(1)), ("short.log", Value::Null)] {
        let output = home.run(&format!("diff long.jsonl {other} --json"));
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &found["height"], &found["transaction"]),
            (Some(1), &json!(2), &transaction)
        );
    }
}

#[test]
fn a_signed_transaction_lands_once_in_its_turn_and_before_it_expires() {
    let home = Home::new();
    let sign = |options: &str| {
        string(
            &home.json(&format!("transfer bob 5 --as alice --sign-only {options}"))["transaction"],
        )
    };
    let (first, second, brief) = (sign(""), sign("--nonce 1 --expires 2h"), sign("--nonce 1"));
    let decoded = Home::empty().json(&format!("tx decode 0x{first}"));
    assert_eq!(
        (&decoded["action"]["amount"], &decoded["expires_ms"]),
        (&json!("5"), &json!(60_000))
    );
    home.fails(&format!("tx submit {second}"), 1, "bad_nonce");
    let receipt = home.json(&format!("tx submit {first}"));
    home.ok("time advance 1h");
    assert_eq!(
        (home.json(&format!("tx submit {first}")), &receipt["tx"]),
        (receipt.clone(), &decoded["tx"])
    );
    home.fails(&format!("tx submit {brief}"), 1, "expired");
    home.fails(&format!("tx submit {second}00"), 1, "malformed");
    Home::new().fails(&format!("tx submit {second}"), 1, "wrong_chain");
    home.all(&[&format!("tx submit {second} --dry-run"), &format!("tx submit {second}")]);
    assert_eq!(home.balance("bob"), 100 * COIN + 10);
}

#[test]
fn an_audit_catches_any_table_edited_in_the_database() {
    let edits = [
        (
            "UPDATE accounts SET balance = '20000000000' WHERE balance = '9900000000'",
            "state_mismatch",
        ),
        ("INSERT INTO accounts VALUES (zeroblob(32), '1', 0)", "state_mismatch"),
        ("UPDATE games SET phase = 'waiting'", "state_mismatch"),
        ("UPDATE standings SET wins = 9", "state_mismatch"),
        ("UPDATE transactions SET events = x'00000000' WHERE id = 6", "state_mismatch"),
        ("DELETE FROM transactions WHERE id = 6", "bad_transactions_hash"),
        ("UPDATE genesis_balances SET amount = '1'", "bad_parent"),
    ];
    for (edit, code) in edits {
        let home = Home::new();
        home.won_game();
        home.ok("replay");
        home.database().execute_batch(edit).unwrap();
        home.fails("replay", 1, code);
    }
}
