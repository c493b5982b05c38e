//! What an operator can see and set, and backups.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rps_contract::{Action, Amount, Terms};
use rps_simulator::Key;
use serde_json::json;

use crate::support::*;

fn rooms(home: &Home, key: &Key, count: u64) -> Vec<String> {
    let room = Action::CreateRoom { name: "spam".into(), terms: Terms::new(Amount(1)) };
    home.sign(key, (0..count).map(|nonce| (nonce, room.clone())))
}

fn count(codes: &[String], code: &str) -> usize {
    codes.iter().filter(|found| *found == code).count()
}

#[test]
fn a_backup_of_a_busy_node_serves_as_the_original_did() {
    let home = Home::empty();
    home.ok("init alice bob");
    let (node, is_done) = (Server::node(&home), AtomicBool::new(false));
    home.sealed_game("");
    let (faucet, call) =
        (format!("{}/v1/faucet", node.url), json!({ "address": home.address("bob") }));
    let copied = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                post(&faucet, &call);
            }
        });
        eventually("it is busy", || field::<u64>(&home.json("status"), "height") > 10);
        let copied = home.run("backup backups/monday --json");
        is_done.store(true, Ordering::Relaxed);
        serde_json::from_slice::<serde_json::Value>(&copied.stdout).unwrap()
    });
    assert_eq!(copied["keys"], json!(["alice", "bob"]));
    assert_eq!(home.json(&format!("block {}", copied["height"]))["hash"], copied["head"]);
    for file in ["ledger.db", "keys/alice.key"] {
        let mode =
            fs::metadata(home.path("backups/monday").join(file)).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }

    drop(node);
    fs::remove_dir_all(home.path("home")).unwrap();
    home.ok("backup home --home backups/monday");
    let node = Server::node(&home);
    assert_eq!(Home::guest("carol", &node.url).balance("carol"), 100 * COIN);
    home.ok(&format!("reveal 1 --as alice --node {}", node.url));
    assert_eq!(home.json("reveal 1 --as bob")["winner"], home.address("alice"));
    home.ok("replay");
}

#[test]
fn a_backup_overwrites_nothing() {
    let home = Home::new();
    home.ok("backup copy");
    home.write("file", "mine");
    home.ok("transfer bob 1 --as alice");
    for taken in ["copy", "home", "file", "."] {
        home.fails(&format!("backup {taken}"), 2, "bad_path");
    }
    assert_eq!(
        (&home.json("status --home copy")["height"], home.read("file")),
        (&json!(0), "mine".into())
    );
    home.fails("backup other --home nowhere", 2, "no_ledger");
    home.fails("backup other --node 127.0.0.1:1", 2, "bad_usage");
    assert!(!home.path("other").exists());
}

#[test]
fn a_node_outwaits_a_held_write_lock_with_its_clock_stopped_and_says_why() {
    let home = Home::empty();
    home.ok("init alice bob");
    let mut node = Server::logged_node(&home, "", "");
    let (health, database) = (format!("{}/health", node.url), home.database());
    let remote = |line: &str| format!("{line} --node {}", node.url);
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    eventually("it is ill", || get(&health).0 == 503);
    assert!(string(&get(&health).1["error"]["message"]).contains("write lock"));
    eventually("it logs that", || home.read("node.log").contains("write lock"));
    let stopped_at = home.json(&remote("status"))["time_ms"].clone();
    let mut transfer = home.command(&remote("transfer bob 1 --as alice"));
    let mut transfer = Server::quiet(transfer.stdout(Stdio::null()));
    thread::sleep(Duration::from_secs(1));
    assert_eq!(
        (&home.json(&remote("status"))["time_ms"], node.metric("rps_healthy")),
        (&stopped_at, 0.0)
    );

    database.execute_batch("ROLLBACK").unwrap();
    assert!(transfer.child.wait().unwrap().success());
    assert_eq!((get(&health).0, node.metric("rps_transactions_total")), (200, 1.0));
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    eventually("it is ill again", || get(&health).0 == 503);
    assert!(node.terminate().success());
}

#[test]
fn the_write_ahead_log_shrinks_once_a_long_reader_has_gone() {
    let home = Home::new();
    let (node, reader) = (Server::node(&home), home.database());
    let size = || fs::metadata(home.path("home/ledger.db-wal")).unwrap().len();
    reader.execute_batch("BEGIN; SELECT * FROM tip").unwrap();
    let writer = home.database();
    writer
        .execute_batch("CREATE TABLE ballast AS SELECT zeroblob(10000000); DROP TABLE ballast")
        .unwrap();
    assert!(size() > 10_000_000);
    reader.execute_batch("ROLLBACK").unwrap();
    eventually("it shrinks", || size() < 1_000_000);
    assert_eq!(node.metric("rps_disk_bytes{file=\"wal\"}"), size() as f64);
}

#[test]
fn metrics_count_refusals_by_code_also_inside_a_batch() {
    let home = Home::new();
    let node = Server::node(&home);
    let claim = |nonce| (nonce, Action::ClaimTimeout { game: rps_contract::GameId(9) });
    post_batch(&node.url, &home.sign(&home.key("alice"), [0, 1, 2].map(claim)));
    get(&format!("{}/v1/games/9", node.url));
    get(&format!("{}/v1/games/nine", node.url));
    home.ok("transfer bob 1 --as alice");
    let refusals = ["no_such_game", "bad_nonce", "bad_request"]
        .map(|code| node.metric(&format!("rps_refusals_total{{code=\"{code}\"}}")));
    assert_eq!((refusals, node.metric("rps_height")), ([2.0, 2.0, 1.0], 1.0));
    assert_eq!(node.metric("rps_request_duration_seconds_count{route=\"/v1/games/{game}\"}"), 2.0);
}

#[test]
fn by_default_one_key_makes_a_hundred_rooms_and_one_caller_five_hundred() {
    let home = Home::new();
    let node = Server::node(&home);
    let made = ["a", "b", "c", "d", "e", "f"].map(|name| {
        let codes = post_batch(&node.url, &rooms(&home, &Key::named(name), 150));
        assert_eq!(count(&codes, "ok") + count(&codes, "rate_limited"), 150);
        count(&codes, "ok")
    });
    assert_eq!(made, [100, 100, 100, 100, 100, 0]);
    let why =
        home.fails(&format!("room create mine 1 --as bob --node {}", node.url), 3, "rate_limited");
    assert!(why.contains("500 in 1d") && !why.contains("doubt"), "{why}");
    // The limit is the node's, and no rule of the ledger.
    home.ok("room create mine 1 --as bob");
    assert_eq!(home.json("replay")["transactions"], 501);
}

#[test]
fn a_keys_allowance_is_not_spent_by_repeats_or_forgeries_and_never_stops_a_move() {
    let mut home = Home::new();
    let node = Server::logged_node(&home, "", "--transactions-per-key 2/1d");
    home.node = Some(node.url.clone());
    let pay = Action::Transfer { to: home.key("bob").address(), amount: Amount(1) };
    let signed = home.sign(&home.key("alice"), [(0, pay.clone()), (1, pay)]);
    let forged = format!("{}{}", &signed[1][..signed[1].len() - 64], "0".repeat(64));
    assert_eq!(post_batch(&node.url, &signed[..1]), ["ok"]);
    assert_eq!(post_batch(&node.url, &[signed[0].clone(), forged]), ["ok", "bad_signature"]);
    home.won_game();
    home.fails("transfer bob 1 --as alice", 3, "rate_limited");
    assert_eq!(post_batch(&node.url, &signed[..1]), ["ok"]);
    eventually("it logs that", || home.read("node.log").contains("transactions of one key"));
}

#[test]
fn the_faucet_gives_what_the_operator_says_or_nothing() {
    let home = Home::new();
    let node = Server::logged_node(&home, "", "--faucet-amount 5RPS --faucet-rate 2/1h");
    let carol = Home::guest("carol", &node.url);
    carol.fails("fund carol 6RPS", 2, "faucet_limit");
    let newcomer = Home::empty();
    let mut play = newcomer.command(&format!("play --bet 1 --node {}", node.url));
    let _play = Server::quiet(play.stdout(Stdio::null()));
    eventually("a newcomer can offer a game", || carol.json("status")["games"] == 1);
    assert!(carol.fails("fund", 3, "rate_limited").contains("to 2 in 1h"));
    assert_eq!(carol.balance("carol"), 5 * COIN);

    drop(node);
    let node = Server::logged_node(&home, "", "--no-faucet");
    assert!(
        carol.fails(&format!("fund --node {}", node.url), 2, "no_faucet").contains("turned off")
    );
    for bad in [
        "--faucet-rate 5",
        "--faucet-amount 0",
        "--no-faucet --faucet-amount 1",
        "--trusted-proxy x",
    ] {
        home.fails(&format!("node {bad}"), 2, "bad_usage");
    }
}

#[test]
fn a_forwarded_address_is_believed_only_from_a_trusted_proxy() {
    for (proxy, statuses) in [("127.0.0.1", [200, 429, 200]), ("192.0.2.9", [200, 429, 429])] {
        let home = Home::new();
        let node =
            Server::logged_node(&home, "", &format!("--faucet-rate 1/1h --trusted-proxy {proxy}"));
        let replies = ["192.0.2.1", "192.0.2.1", "192.0.2.2"].map(|caller| {
            let call =
                http().post(format!("{}/v1/faucet", node.url)).header("X-Forwarded-For", caller);
            call.send_json(json!({ "address": home.address("bob") })).unwrap()
        });
        let pause: u64 = replies[1].headers()["retry-after"].to_str().unwrap().parse().unwrap();
        assert!((3_000..=3_600).contains(&pause));
        assert_eq!(replies.map(|reply| reply.status().as_u16()), statuses);
    }
}

#[test]
fn a_backup_holds_every_stored_file_and_needs_no_ledger() {
    let home = crate::golden::golden_home();
    home.ok("backup copy --home club");
    let differences = home.shell("diff -r -x 'ledger.db*' club copy");
    assert!(differences.status.success(), "{}", text(&differences.stdout));

    home.ok("key new cold --home vault");
    assert!(
        home.shell("mkdir empty; cd empty; rps backup . --home ../vault; test -d keys")
            .status
            .success()
    );
    assert_eq!(home.address("cold --home empty"), home.address("cold --home vault"));
}
