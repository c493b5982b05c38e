//! Playing through a real node, from two homes, while things go wrong.

use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::*;

/// Game 1 through `url`, in which Alice has committed to rock and Bob to scissors.
pub(crate) fn sealed_game(urls: [&str; 2], terms: &str) -> [Home; 2] {
    let (alice, bob) = (Home::guest("alice", urls[0]), Home::guest("bob", urls[1]));
    alice.ok(&format!("create 1RPS {terms}"));
    bob.all(&["join 1", "commit 1 scissors"]);
    alice.ok("commit 1 rock");
    [alice, bob]
}

fn time_ms(home: &Home) -> u64 {
    home.json("status")["time_ms"].as_u64().unwrap()
}

/// A command's exit status and output, without the digests and salts, which are new each time.
fn comparable(home: &Home, line: &str) -> (Option<i32>, Vec<String>, String) {
    let output = home.run(line);
    let without_value = |line: &str| match line.split_whitespace().next() {
        Some(label @ ("Digest" | "Salt")) => label.to_owned(),
        _ => line.to_owned(),
    };
    let lines = text(&output.stdout).lines().map(without_value).collect();
    (output.status.code(), lines, text(&output.stderr))
}

#[test]
fn every_command_gives_the_same_output_through_a_node() {
    let (local, mut remote) = (Home::new(), Home::empty());
    assert!(
        remote.program("cp").arg("-R").arg(local.path("home")).arg(".").status().unwrap().success()
    );
    let node = Server::node(&remote);
    remote.node = Some(node.url.clone());
    let lines = [
        "fund bob 5RPS",
        "transfer bob 1RPS --as alice",
        "create 1RPS --dry-run --as alice",
        "create 1RPS --as alice",
        "join 1 --as alice",
        "join 1 --as bob",
        "commit 1 rock --as alice",
        "reveal 1 --as alice",
        "commit 1 paper --as bob",
        "reveal 1 --as bob",
        "time advance 6m",
        "claim 1 --as bob",
        "room create lunch 5 --as bob",
        "room enter 1 --as alice",
        "cancel --as alice",
        "room list",
        "show 1",
        "show 9",
        "view get_game_state 1",
        "games --player bob",
        "history bob",
        "leaderboard",
        "balance alice",
        "block 99",
        "watch --game 1",
        "fund alice --dry-run",
        "transfer bob 1 --as alice --sign-only",
    ];
    for line in lines {
        assert_eq!(comparable(&remote, line), comparable(&local, line), "rps {line}");
    }
    remote
        .all(&["export game.jsonl", &format!("replay game.jsonl --expect-head {}", remote.head())]);
    assert_eq!(remote.json("replay")["head"], remote.head());
}

#[test]
fn the_time_that_a_node_is_dead_counts_against_no_deadline() {
    let host = Home::empty();
    let mut node = Server::restartable_node(&host);
    let [alice, bob] = sealed_game([&node.url; 2].map(String::as_str), "");
    bob.ok("reveal 1");
    node.kill();
    alice.fails("reveal 1", 3, "network");
    let stopped_at = time_ms(&host);
    thread::sleep(Duration::from_secs(3));
    assert_eq!(time_ms(&host), stopped_at);
    let restarted = Instant::now();
    node.restart(&host);
    assert!(u128::from(time_ms(&alice) - stopped_at) <= restarted.elapsed().as_millis());
    assert_eq!(alice.json("reveal 1")["outcome"], "won");
    assert_eq!(bob.json("replay")["transactions"], 8);
}

#[test]
fn a_deadline_that_has_passed_is_fixed_by_a_block_and_stays_passed() {
    let host = Home::empty();
    let mut node = Server::restartable_node(&host);
    let [alice, _] = sealed_game([&node.url; 2].map(String::as_str), "--reveal-timeout 10s");
    let deadline_ms = alice.json("show 1")["deadline_ms"].as_u64();
    eventually("a block is made after it", || {
        let height = &alice.json("status")["height"];
        alice.json(&format!("block {height}"))["time_ms"].as_u64() > deadline_ms
    });
    node.kill();
    // As if the unsynced clock had been lost with the power.
    host.database().execute_batch("UPDATE settings SET clock_ms = 0").unwrap();
    node.restart(&host);
    alice.fails("reveal 1", 1, "deadline_passed");
}

#[test]
fn with_replies_dropped_a_game_is_played_and_nobody_pays_twice() {
    let host = Home::empty();
    let node = Server::node(&host);
    let proxy =
        Proxy::new(node.address(), &[Fate::ReplyDropped, Fate::ReplyDropped, Fate::Answered]);
    let [alice, bob] = sealed_game([&proxy.url; 2].map(String::as_str), "");
    alice.all(&["reveal 1", &format!("transfer {} 5", bob.address("bob"))]);
    bob.ok("reveal 1");
    assert_eq!([alice.balance("alice"), bob.balance("bob")], [101 * COIN - 5, 99 * COIN + 5]);
    assert_eq!(host.json("replay")["transactions"], 9);
    assert!(proxy.posts() > 2 * 9, "the replies were not dropped");
}

#[test]
fn a_move_and_salt_stay_on_this_machine_until_both_commitments_are_in() {
    let host = Home::empty();
    let node = Server::node(&host);
    let proxy = Proxy::new(node.address(), &[Fate::Answered]);
    let (alice, bob, salt) =
        (Home::guest("alice", &proxy.url), Home::guest("bob", &node.url), "5a".repeat(16));
    alice.ok("create 1");
    bob.ok("join 1");
    alice.ok(&format!("commit 1 {}", string(&alice.json(&format!("hash rock {salt}"))["hash"])));
    for mode in ["", "--dry-run", "--sign-only"] {
        alice.fails(&format!("reveal 1 rock {salt} {mode}"), 1, "wrong_phase");
    }
    // Nor can it leave by a slip of the game's number.
    alice.ok("create 1");
    bob.all(&["join 2", "commit 2 rock"]);
    alice.ok(&format!("commit 2 {}", string(&alice.json("hash paper")["hash"])));
    alice.fails(&format!("reveal 2 rock {salt}"), 1, "commitment_mismatch");
    alice.all(&[&format!("view compute_hash rock {salt}"), "transfer alice 1 --dry-run"]);
    let sent = proxy.sent();
    assert!(!sent.contains(&salt) && !sent.contains(&alice.ok("key export alice").trim()[15..]));
    assert!(!sent.rsplit("POST").next().unwrap().contains("transaction"));
}

#[test]
fn commands_at_once_through_a_node_and_beside_it_all_land() {
    let host = Home::empty();
    host.ok("init alice bob");
    let node = Server::node(&host);
    let via = format!("--node {}", node.url);
    let lines = [
        format!("transfer bob 1 --as alice {via}"),
        format!("fund bob 10 {via}"),
        "transfer bob 100 --as alice".into(),
        "fund bob 1000".into(),
    ];
    let spawn = |line: &String| {
        host.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let children: Vec<Child> = lines.iter().cycle().take(32).map(spawn).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(host.balance("bob"), 100 * COIN + 8 * 1_111);
    assert_eq!(host.json("replay")["head"], host.json(&format!("replay {via}"))["head"]);
}

#[test]
fn nothing_jumps_the_clock_of_a_running_node() {
    let host = Home::empty();
    let mut node = Server::node(&host);
    host.fails("time advance 1h", 2, "clock_not_manual");
    host.fails(&format!("time advance 1h --node {}", node.url), 2, "clock_not_manual");
    host.fails("node --listen 127.0.0.1:0", 2, "being_served");
    eventually("the clock runs", || time_ms(&host) > 0);
    assert!(time_ms(&host) < 3_600_000 && node.terminate().success());
    assert_eq!(host.json("time advance 1h")["clock"], "served");
}

#[test]
fn an_audit_does_not_take_a_nodes_word() {
    for (edit, code) in [
        ("UPDATE genesis SET supply = '5'", "state_mismatch"),
        ("DELETE FROM transactions WHERE id = 2", "bad_transactions_hash"),
    ] {
        let host = Home::new();
        host.won_game();
        host.database().execute_batch(edit).unwrap();
        let node = Server::node(&host);
        Home::empty().fails(&format!("replay --node {}", node.url), 1, code);
    }
}

#[test]
fn a_transaction_is_sent_again_if_its_connection_dies_in_silence() {
    let host = Home::empty();
    let node = Server::node(&host);
    let [mut alice, bob] = sealed_game([&node.url; 2].map(String::as_str), "");
    bob.ok("reveal 1");
    alice.node = Some(Proxy::new(node.address(), &[Fate::Swallowed, Fate::Answered]).url);
    assert_eq!(alice.json("reveal 1")["outcome"], "won");
}

#[test]
fn a_node_that_denies_what_has_landed_cannot_get_it_paid_again() {
    let host = Home::new();
    let node = Server::node(&host);
    for code in ["expired", "bad_nonce"] {
        let proxy = Proxy::new(node.address(), &[Fate::Denied(code)]);
        host.ok(&format!("transfer bob 1 --as alice --node {}", proxy.url));
    }
    assert_eq!(host.balance("bob"), 100 * COIN + 2);
}

#[test]
fn a_faucet_call_that_is_repeated_after_a_restart_pays_once() {
    let host = Home::new();
    let call = json!({ "address": host.address("bob"), "request_id": "ab".repeat(32) });
    let [first, second] = [0, 1].map(|_| {
        let node = Server::node(&host);
        post(&format!("{}/v1/faucet", node.url), &call)
    });
    assert_eq!((first.0, &first.1, host.balance("bob")), (200, &second.1, 200 * COIN));
}
