//! What a release stored must open, whole, for ever.

use std::fs;

use rps_contract::{Context, Hash, Salt, SignedTransaction, Transaction};
use rps_simulator::{Genesis, Key, PendingBlock, Simulator, Verified};
use serde_json::{Value, json};

use crate::support::*;

const HEAD: &str = "99a862c1661a9847c38c593a490e2ab2e810e9dbf34a5199beb520b007f312c7";

/// A copy of the golden home, with both logs beside it.
pub(crate) fn golden_home() -> Home {
    let home = Home::empty();
    assert!(
        home.program("cp")
            .arg("-R")
            .arg(repository("tests/golden/."))
            .arg(".")
            .status()
            .unwrap()
            .success()
    );
    home
}

/// Checks what the ledger held, and plays its three live games to their ends.
fn finish(home: &Home) {
    assert_eq!(home.json("replay")["head"], HEAD);
    let games = home.json("games")["games"].as_array().unwrap().clone();
    let ends: Vec<&Value> = games
        .iter()
        .rev()
        .map(|game| if game["outcome"].is_null() { &game["phase"] } else { &game["outcome"] })
        .collect();
    assert_eq!(
        ends,
        ["won", "draw", "cancelled", "forfeit", "abandoned", "waiting", "commit", "reveal"]
    );
    assert_eq!(home.json("history carol")["history"][3]["events"][2]["reason"], "fee");

    home.all(&[
        "join 6 --as bob",
        "commit 6 rock --as alice",
        "commit 6 rock --as bob",
        "commit 7 paper --as bob",
    ]);
    home.all(&[
        "reveal 6 --as alice",
        "reveal 6 --as bob",
        "reveal 7 --as alice",
        "reveal 7 --as bob",
        "reveal 8 --as alice",
    ]);
    // Alice won games 1 and 8, lost 7, and forfeited 11 RPS in 4, of which Carol took 0.2.
    assert_eq!(
        ["alice", "bob", "carol"].map(|name| home.balance(name)),
        [90 * COIN, 10_980_000_000, 10_020_000_000]
    );
    assert_eq!(
        (&home.json("status")["escrow"], &home.json("replay")["height"]),
        (&json!("0"), &json!(45))
    );
}

#[test]
fn the_database_and_keys_open_and_export_the_same_bytes() {
    let home = golden_home();
    for format in ["log", "jsonl"] {
        home.ok(&format!("export again.{format}"));
        assert!(
            fs::read(home.path(&format!("again.{format}"))).unwrap()
                == fs::read(home.path(&format!("ledger.{format}"))).unwrap()
        );
    }
    finish(&home);
    home.ok("fund alice");
}

#[test]
fn both_logs_restore() {
    for log in ["ledger.log", "ledger.jsonl"] {
        let home = golden_home();
        fs::remove_file(home.path("home/ledger.db")).unwrap();
        home.ok(&format!("import {log} --clock manual"));
        finish(&home);
    }
}

#[test]
fn a_locked_key_signs_a_request_and_a_proof_and_kept_heads_still_count() {
    let home = golden_home().with_passphrase("correct horse");
    let signed = home.json("tx sign request.json --home club");
    assert_eq!(
        home.json(&format!("tx submit {} --home club", string(&signed["transaction"])))["nonce"],
        1
    );
    assert_eq!(home.json("evidence check proof.json")["height"], 6);
    let kept = &home.json("evidence list --home club")["heads"][0];
    assert_eq!((&kept["height"], &kept["contradicted"]), (&json!(6), &json!(true)));

    let node = Server::start(home.command("node --listen 127.0.0.1:0 --home club"));
    assert_eq!(
        get(&format!("{}/v1/blocks/0/signature", node.url)).1["public_key"],
        kept["public_key"]
    );
}

#[test]
fn a_guest_comes_back_to_their_game_with_the_same_link_and_cookie() {
    let home = golden_home().with_passphrase("correct horse");
    assert!(home.shell("rm -r home && mv club home").status.success());
    let host = crate::guests::Host::start(&home, 0);
    let (status, page) = host.page(home.read("cookie.txt").trim(), "games/1");
    assert!(host.link.ends_with("/00112233445566778899aabbccddeeff/"));
    assert!(
        status == 200
            && ["Ana", "plays iocaine", "Your move for round 1"]
                .iter()
                .all(|told| page.contains(told))
    );
}

#[test]
fn a_pages_address_is_taken_up_again_until_it_expires() {
    let home = golden_home();
    let status = home.json("status");
    let path =
        format!("home/ui/{:.16}-{:.18}.address", string(&status["chain_id"]), home.address("bob"));
    let port = lasting_port().to_string();
    let soon = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 300;
    fs::create_dir_all(home.path("home/ui")).unwrap();
    for (expires_s, is_current) in [(soon, true), (soon - 600, false), (soon + 3_600, false)] {
        let stored = home.read("page.address").replace("47171", &port);
        home.write(&path, stored.replace("1798761600", &expires_s.to_string()));
        let url = Server::start(home.command("ui --as bob")).url.clone();
        assert!(url.starts_with(&format!("http://127.0.0.1:{port}/")));
        assert_eq!(url.ends_with("/ffeeddccbbaa99887766554433221100/2/"), is_current);
    }
}

#[test]
fn the_scenario_of_a_trace_still_passes() {
    assert_eq!(golden_home().json("run trace.rps")["passed"], 1);
}

#[test]
fn each_format_refuses_a_newer_version_by_name() {
    let home = golden_home();
    let mut binary = fs::read(home.path("ledger.log")).unwrap();
    binary[8] = 2;
    home.write("ledger.log", binary);
    home.write(
        "ledger.jsonl",
        home.read("ledger.jsonl").replacen("\"version\":1", "\"version\":2", 1),
    );
    home.write("home/keys/bob.key", "rps-key 3\nsomething");
    assert!(home.fails("key export bob", 2, "newer_version").contains("format version 3"));
    home.write("home/evidence.json", r#"{"version": 2}"#);
    home.database().execute_batch("PRAGMA user_version = 2").unwrap();
    home.write("devnet.json", r#"{"version": 2}"#);
    let others = ["evidence list", "evidence check devnet.json", "tx sign devnet.json"];
    for line in
        ["replay ledger.log", "replay ledger.jsonl", "status", "devnet ."].iter().chain(&others)
    {
        assert!(home.fails(line, 2, "newer_version").contains("format version 2"));
    }
}

#[test]
fn the_bytes_of_a_genesis_each_action_and_a_block_are_those_of_the_manual() {
    let vectors: Value =
        serde_json::from_slice(&fs::read(repository("tests/golden/vectors.json")).unwrap())
            .unwrap();
    let (keys, start, block) = (&vectors["key"], &vectors["genesis"], &vectors["block"]);
    let key = Key::from_text(&string(&keys["secret"])).unwrap();
    assert_eq!(
        [json!(key.public_key()), json!(key.address())],
        [keys["public_key"].clone(), keys["address"].clone()]
    );
    assert_eq!(Hash(*key.derive("computer").secret()), field(keys, "computer_secret"));
    assert_eq!(Hash(*Key::named("alice").secret()), field(keys, "secret_named_alice"));

    let genesis = Genesis::new(field(start, "seed"), field::<Vec<_>>(start, "balances")).unwrap();
    assert_eq!(
        (genesis.chain_id(), genesis.head().state_hash),
        (field(start, "chain_id"), field(start, "state_hash"))
    );

    let rows = vectors["transactions"].as_array().unwrap();
    assert_eq!(rows.len(), 12);
    for row in rows {
        let draft = key.draft(
            &Context { chain_id: genesis.chain_id(), now_ms: 0 },
            field(row, "nonce"),
            field(row, "action"),
        );
        let signed = key.sign(Transaction { expires_ms: field(row, "expires_ms"), ..draft });
        assert_eq!(
            (Salt(signed.to_bytes()), signed.hash()),
            (field(row, "signed"), field(row, "tx"))
        );
    }

    let mut pending = PendingBlock::new(genesis.head(), field(block, "time_ms")).unwrap();
    let ledger = Simulator::from_genesis(genesis);
    for Salt(bytes) in field::<Vec<Salt>>(block, "transactions") {
        pending
            .push(
                ledger.state(),
                Verified::new(SignedTransaction::from_bytes(&bytes).unwrap()).unwrap(),
            )
            .unwrap();
    }
    let head = pending.seal().head;
    assert_eq!((head.state_hash, head.hash), (field(block, "state_hash"), field(block, "hash")));
}
