//! Whatever a crowd does to a node, a move gets through.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::thread;

use rps_contract::{Action, Amount, Commitment, GameId, Hash, Terms};
use rps_simulator::Key;
use serde_json::{Value, json};

use crate::support::*;

fn ask(node: &Server, request: &str) -> TcpStream {
    let mut socket = TcpStream::connect(node.address()).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    socket
}

/// Alice and Bob, on a ledger whose game 1 is a finished match of 1,000 rounds.
fn after_a_long_match() -> Home {
    let home = Home::empty();
    home.ok("simulate --games 1 --strategies constant --bet 1 --rounds 1000 --out match.log");
    home.ok("import match.log --clock manual");
    for (name, player) in [("alice", "player-0"), ("bob", "player-1")] {
        home.write("key", &*Key::named(player).to_text());
        home.ok(&format!("key import {name} key"));
    }
    home
}

#[test]
fn readers_who_hold_every_long_reply_are_refused_while_a_game_is_played() {
    let mut home = after_a_long_match();
    let node = Server::logged_node(&home, "", "");
    home.node = Some(node.url.clone());
    let (url, mut readers) = (format!("{}/v1/games/1", node.url), Vec::new());
    // Each asks for more than the system will buffer, and takes none of it.
    let requests = "GET /v1/games/1 HTTP/1.1\r\nHost: node\r\n\r\n".repeat(20);
    eventually("a reader is refused", || {
        readers.push(ask(&node, &requests));
        let reply = http().get(&url).call().unwrap();
        reply.status() == 503 && reply.headers()["retry-after"] == "1"
    });
    home.all(&["create 1 --as alice", "join 2 --as bob", "commit 2 rock --as alice"]);
    let mut bot = home.command("bot --max-stake 1 --games 1 --strategy constant --as bob");
    let mut bot = Server::quiet(bot.stdout(Stdio::null()));
    eventually("the bot has revealed", || home.json("show 2")["revealed"][1] == true);
    assert!(home.json("reveal 2 --as alice")["outcome"].is_string());
    assert!(bot.child.wait().unwrap().success());
    eventually("it logs that", || home.read("node.log").contains("busy with long"));
    drop(readers);
    eventually("a reader is served", || get(&url).0 == 200);
}

#[test]
fn a_finished_game_and_a_block_are_served_again_without_being_read_again() {
    let home = after_a_long_match();
    let (node, expected) = (Server::node(&home), [home.json("show 1"), home.json("block 3")]);
    let served = || ["games/1", "blocks/3"].map(|path| get(&format!("{}/v1/{path}", node.url)).1);
    assert!(served() == expected);
    home.database().execute_batch("UPDATE transactions SET events = x'ff'").unwrap();
    assert!(served() == expected);
}

#[test]
fn idle_connections_make_way_for_a_player_and_leave_files_for_the_ledger() {
    let mut home = Home::new();
    let node = Server::logged_node(&home, "ulimit -n 256", "");
    home.node = Some(node.url.clone());
    let mut stream = ask(&node, "GET /v1/events/stream HTTP/1.1\r\nHost: node\r\n\r\n");
    stream.read_exact(&mut [0; 10]).unwrap();
    let stalled = "POST /v1/faucet HTTP/1.1\r\nHost: node\r\nContent-Length: 99\r\n\r\n";
    let _crowd =
        Vec::from_iter((0..400).map(|n| ask(&node, if n % 2 == 0 { "" } else { stalled })));
    home.won_game();
    assert_eq!(home.json("replay")["transactions"], 6);
    assert_eq!(node.metric("rps_connections_limit"), 156.0);
    assert!(node.metric("rps_connections_cut_short_total") >= 400.0 - 156.0);
    eventually("it logs that", || home.read("node.log").contains("closed connections"));

    let mut told = Vec::new();
    while !text(&told).contains("game_ended") {
        let mut chunk = [0; 4_096];
        let length = stream.read(&mut chunk).unwrap();
        assert!(length > 0, "the stream was closed");
        told.extend(&chunk[..length]);
    }
}

/// Fills the node with `batch`, beside a reveal, while nothing can be written.
fn flood(queue: &str, limit: f64, batch: impl Fn(&Home) -> Vec<String>) {
    let home = Home::new();
    let node = Server::node(&home);
    home.sealed_game("");
    let signed = home.json("reveal 1 --sign-only --as bob")["transaction"].clone();
    let (batch, database) = (batch(&home), home.database());
    let waiting = |queue: &str| node.metric(&format!("rps_queue{{name=\"{queue}\"}}"));
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    thread::scope(|scope| {
        let senders = Vec::from_iter((0..8).map(|_| scope.spawn(|| post_batch(&node.url, &batch))));
        eventually("the node is full", || waiting(queue) == limit);
        let kept = waiting("moves");
        assert!(kept <= 1.0, "the flood has {kept} places among the moves");
        let url = format!("{}/v1/transactions", node.url);
        let reveal = scope.spawn(move || post(&url, &json!({ "transaction": signed })).0);
        eventually("the reveal has a place", || waiting("moves") > kept);
        eventually("some are refused", || senders.iter().any(|sender| sender.is_finished()));
        database.execute_batch("ROLLBACK").unwrap();
        assert_eq!(reveal.join().unwrap(), 200);
        let mut codes = senders.into_iter().flat_map(|sender| sender.join().unwrap());
        assert!(codes.any(|code| code == "busy"));
    });
}

#[test]
fn a_flood_of_transfers_leaves_a_reveal_its_place() {
    flood("transactions", 5_000.0, |home| {
        let pay = Action::Transfer { to: Key::named("sink").address(), amount: Amount(1) };
        home.sign(&home.key("alice"), (2..1_002).map(|nonce| (nonce, pay.clone())))
    });
}

#[test]
fn a_flood_of_junk_commits_leaves_a_reveal_its_place() {
    flood("unawaited_moves", 4_000.0, |home| {
        let commitment = Commitment::Portable { digest: Hash([1; 32]) };
        let junk = |game| (0, Action::CommitMove { game: GameId(game), round: 1, commitment });
        home.sign(&Key::named("spammer"), (1..=1_000).map(junk))
    });
}

#[test]
fn copies_of_the_opponents_own_reveal_leave_a_reveal_its_place() {
    flood("unawaited_moves", 4_000.0, |home| {
        vec![string(&home.json("reveal 1 --sign-only --as alice")["transaction"]); 1_000]
    });
}

#[test]
fn a_bot_with_many_moves_due_lands_them_while_long_requests_are_refused() {
    let mut home = Home::new();
    let (node, terms) = (Server::node(&home), Terms::new(Amount(1)));
    home.node = Some(node.url.clone());
    let offers = (0..100).map(|nonce| (nonce, Action::CreateGame { terms, opponent: None }));
    let joins = (0..100).map(|nonce| (nonce, Action::JoinGame { game: GameId(nonce + 1), terms }));
    post_batch(&node.url, &home.sign(&home.key("alice"), offers));
    post_batch(&node.url, &home.sign(&home.key("bob"), joins));

    let head =
        "POST /v1/transactions/batch HTTP/1.1\r\nHost: node\r\nContent-Length: 1000000\r\n\r\n";
    let mut crowd = Vec::new();
    for bytes in [900_000, 100_000, 20_000] {
        let room = || (8 << 20) as f64 - node.metric("rps_queue{name=\"request_bytes\"}");
        while room() > bytes as f64 {
            let before = room();
            crowd.push(ask(&node, &format!("{head}{}", " ".repeat(bytes))));
            eventually("it is counted", || room() <= before - (bytes - (16 << 10)) as f64);
        }
    }
    let _bot = Server::quiet(home.command("bot --max-stake 1 --as bob").stdout(Stdio::null()));
    eventually("it has committed in all", || {
        let games: Vec<Value> = field(&home.json("games --live --player bob --limit 100"), "games");
        games.iter().all(|game| game["committed"][1] == true)
    });
    assert!(node.metric("rps_refusals_total{code=\"busy\"}") > 0.0);
}
