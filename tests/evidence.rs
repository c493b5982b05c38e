//! Holding a node to the history that it signed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rps_contract::{Hash, PublicKey, Signature};
use serde_json::Value;

use crate::support::*;

fn warnings(home: &Home, line: &str) -> String {
    let output = home.run(line);
    assert!(output.status.success(), "{line}: {}", text(&output.stderr));
    text(&output.stderr).lines().filter(|line| line.starts_with("warning: the node")).collect()
}

fn kept_height(home: &Home) -> Value {
    home.json("evidence list")["heads"][0]["height"].clone()
}

fn restore(host: &Home, node: &mut Server) {
    node.kill();
    assert!(host.shell("rm -r home && mv backup home").status.success());
    node.restart(host);
}

#[test]
fn a_node_signs_any_block_as_the_manual_says() {
    let home = Home::new();
    home.won_game();
    let node = Server::node(&home);
    for height in [0u64, 3, 6] {
        let head = get(&format!("{}/v1/blocks/{height}/signature", node.url)).1;
        let [chain_id, hash]: [Hash; 2] = [
            field(&home.json("status"), "chain_id"),
            field(&home.json(&format!("block {height}")), "hash"),
        ];
        let message =
            [&[11], &b"rps/head/v1"[..], &chain_id.0, &height.to_le_bytes(), &hash.0].concat();
        let (key, signature): (PublicKey, Signature) =
            (field(&head, "public_key"), field(&head, "signature"));
        assert_eq!(rps_simulator::verify_signatures(&[(key, &message, signature)]), [true]);
    }
    assert_eq!(get(&format!("{}/v1/blocks/7/signature", node.url)).0, 404);
}

#[test]
fn a_rollback_is_named_and_a_rewrite_gives_a_proof_that_anyone_can_check() {
    let host = Home::new();
    let mut node = Server::restartable_node(&host);
    let player = Home::guest("carol", &node.url);
    host.ok("backup backup");
    assert_eq!(
        warnings(&player, "create 1RPS")
            + &warnings(&player, "cancel")
            + &warnings(&player, "replay"),
        ""
    );
    assert_eq!(kept_height(&player), 3);
    player.fails("evidence save proof.json", 1, "no_proof");

    restore(&host, &mut node);
    assert!(player.fails("replay", 1, "history_rewritten").contains("signed block 3"));
    player.ok("replay --to-height 1");
    assert!(warnings(&player, "fund").contains("no longer has block 3"));
    host.all(&["transfer bob 1 --as alice"; 3]);
    assert!(warnings(&player, "fund").contains("two different blocks at height 3"));
    assert!(player.fails("replay", 1, "history_rewritten").contains("evidence save"));
    assert_eq!(kept_height(&player), 3, "an unconfirmed head is not replaced");

    node.kill();
    player.ok("evidence save proof.json");
    let (stranger, proof) = (Home::empty(), player.read("proof.json"));
    stranger.write("proof.json", &proof);
    let checked = stranger.json("evidence check proof.json");
    assert_eq!(checked["height"], 3);
    let [first, second] = [0, 1].map(|place| string(&checked["hashes"][place]));
    for forged in [
        proof.replace(&first, &"0".repeat(64)),
        proof.replace(&first, &second),
        proof.replace(": 3", ": 4"),
    ] {
        stranger.write("proof.json", forged);
        stranger.fails("evidence check proof.json", 1, "bad_proof");
    }

    node.restart(&host);
    player.fails("evidence forget", 2, "declined");
    player.ok("evidence forget --yes");
    assert_eq!(warnings(&player, "fund") + &warnings(&player, "replay"), "");
}

#[test]
fn a_history_is_held_to_its_heads_under_a_new_key_and_at_a_new_address() {
    let host = Home::new();
    let mut node = Server::node(&host);
    let mut player = Home::guest("carol", &node.url);
    host.ok("backup backup");
    player.ok("fund");
    node.kill();
    assert!(host.shell("rm -r home && mv backup home && rm home/node.key").status.success());
    host.ok("transfer bob 1 --as alice");
    let node = Server::node(&host);
    player.node = Some(node.url.clone());
    assert!(warnings(&player, "fund").contains("changed its key"));
    let failure = player.fails(&format!("replay --node {}", node.url), 1, "history_rewritten");
    assert!(failure.contains("signed block 2"), "{failure}");
    assert!(failure.contains(&format!("`rps evidence forget --node {}`", node.url)), "{failure}");
}

#[test]
fn a_node_that_never_signed_works_without_a_word_and_one_that_stops_is_warned_of() {
    let host = Home::new();
    let (node, signs) = (Server::node(&host), Arc::new(AtomicBool::new(false)));
    let is_signing = Arc::clone(&signs);
    let proxy = Proxy::with(node.address(), move |request| {
        let is_unknown =
            request.path.ends_with("/signature") && !is_signing.load(Ordering::Relaxed);
        if is_unknown { Some(Reply::error(404, "bad_request")) } else { request.forward() }
    });
    let player = Home::guest("carol", &proxy.url);
    for (is_signing, warning) in [(false, ""), (true, ""), (false, "has stopped signing")] {
        signs.store(is_signing, Ordering::Relaxed);
        for told in ["fund", "replay"].map(|line| warnings(&player, line)) {
            assert!(told.contains(warning) && told.is_empty() == warning.is_empty(), "{told}");
        }
    }
}

#[test]
fn a_bot_keeps_the_head_of_its_last_receipt() {
    let host = Home::new();
    let node = Server::node(&host);
    let player = Home::guest("carol", &node.url);
    host.ok("create 1 --rounds 5 --as alice");
    let _rival = Server::quiet(
        host.command("bot --max-stake 1 --as alice").stdout(std::process::Stdio::null()),
    );
    player.ok("bot --max-stake 1 --games 1");
    let history = player.json("history")["history"].clone();
    let last =
        history.as_array().unwrap().iter().find(|entry| entry["sender"] == player.address("carol"));
    assert_eq!(kept_height(&player), last.unwrap()["height"]);
}

#[test]
fn a_node_that_keeps_its_key_and_drops_its_ledger_fails_until_that_is_accepted() {
    let host = Home::new();
    let mut node = Server::restartable_node(&host);
    let player = Home::guest("carol", &node.url);
    node.kill();
    assert!(host.shell("rm home/ledger.db*").status.success());
    node.restart(&host);
    player.fails("replay", 1, "history_rewritten");
    assert!(warnings(&player, "fund").contains("another chain"));
    assert!(player.fails("replay", 1, "history_rewritten").contains("signed block 1"));
    player.all(&["evidence forget", "replay"]);

    player.write("home/evidence.json", "");
    assert!(player.fails("replay", 2, "unreadable").contains("move it away"));
}

#[test]
fn of_two_proofs_the_one_against_the_named_node_is_saved() {
    let (player, hosts) = (Home::new(), [Home::new(), Home::new()]);
    let mut nodes = hosts.each_ref().map(Server::restartable_node);
    for (host, node) in hosts.iter().zip(&mut nodes) {
        host.ok("backup backup");
        player.ok(&format!("fund alice --node {}", node.url));
        restore(host, node);
        player.ok(&format!("fund bob --node {}", node.url));
    }
    player.fails("evidence save proof.json", 2, "bad_usage");
    let urls = nodes.each_ref().map(|node| node.url.clone());
    player.write("proof.json", player.ok(&format!("evidence save - --node {}", urls[0])));
    let verdict = |url: &String| {
        player.json(&format!("evidence check proof.json --node {url}"))["nodes"][0]["is_its_key"]
            .clone()
    };
    assert_eq!(urls.each_ref().map(verdict), [true, false]);
    nodes[0].kill();
    assert_eq!(verdict(&urls[0]), Value::Null);
}

#[test]
fn two_nodes_under_one_host_are_told_apart_without_showing_their_paths() {
    let hosts = [Home::new(), Home::new()];
    let nodes = hosts.each_ref().map(Server::node);
    let addresses = nodes.each_ref().map(|node| node.address().to_owned());
    let gateway = Proxy::with("", move |request| {
        let index = usize::from(request.path.starts_with("/secret1"));
        request.forward_path_to(&request.path["/secret0".len()..], &addresses[index])
    });
    let player = Home::empty();
    player.ok("key new carol");
    for index in [0, 1, 0] {
        assert_eq!(warnings(&player, &format!("fund --node {}/secret{index}", gateway.url)), "");
    }
    assert!(!player.read("home/evidence.json").contains("secret"));
    let forgotten = player.json(&format!("evidence forget --node {}/secret1", gateway.url));
    assert_eq!(forgotten["forgotten"], 1);
}
