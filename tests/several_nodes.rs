//! `--node` with a list. Each node here is a proxy in front of one ledger.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::*;

fn honest(node: &Server) -> Proxy {
    Proxy::new(node.address(), &[Fate::Answered])
}

/// Makes any game in which one player has committed look ready for their reveal.
fn bait(game: &mut Value) {
    if game["phase"] == "commit" && game["committed"] == json!([true, false]) {
        (game["phase"], game["committed"]) = (json!("reveal"), json!([true, true]));
        game["commitments"][1] = game["commitments"][0].clone();
    }
}

#[test]
fn a_list_may_be_repeated_or_joined_by_commas_and_a_dead_or_dropping_node_is_passed_over() {
    let mut home = Home::new();
    let node = Server::node(&home);
    let (dead, dropping) =
        (Proxy::with(node.address(), |_| None), Proxy::new(node.address(), &[Fate::Swallowed]));
    home.ok(&format!("transfer bob 1 --as alice --node {} --node {}", dead.url, node.url));
    home.node = Some(format!("{}, {},{},{},", dead.url, dropping.url, node.url, honest(&node).url));
    home.won_game();
    assert_eq!(home.balance("bob"), 99 * COIN + 1);
}

#[test]
fn one_false_node_cannot_learn_a_move() {
    let home = Home::new();
    let node = Server::node(&home);
    let liar = Proxy::with(node.address(), |request| Some(request.forward()?.edited(bait)));
    let via = format!("--as alice --node {},{},{}", liar.url, node.url, honest(&node).url);
    home.all(&["create 1RPS --as alice", "join 1 --as bob", "commit 1 rock --as alice"]);
    home.fails(&format!("reveal 1 {via}"), 1, "wrong_phase");
    let mut play = Server::quiet(home.command(&format!("play 1 {via}")).stdout(Stdio::null()));
    eventually("play has looked often", || liar.sent().matches("player=").count() > 5);
    assert_eq!(liar.posts(), 0);

    home.all(&["commit 1 scissors --as bob", "reveal 1 --as bob"]);
    assert!(play.child.wait().unwrap().success());
    assert_eq!(home.balance("alice"), 101 * COIN);
}

#[test]
fn with_only_one_node_left_a_move_is_shown_late_sooner_than_forfeited() {
    let home = Home::new();
    let node = Server::node(&home);
    home.sealed_game("--reveal-timeout 10s");
    home.ok("reveal 1 --as bob");
    let dead = [0; 3].map(|_| Proxy::with(node.address(), |_| None).url).join(",");
    assert_eq!(
        home.json(&format!("reveal 1 --as alice --node {dead},{}", node.url))["outcome"],
        "won"
    );
}

#[test]
fn a_node_of_another_chain_is_refused_by_name_at_the_start_and_dropped_later() {
    let (home, other) = (Home::new(), Home::new());
    let (node, stranger) = (Server::node(&home), Server::node(&other));
    let twin = honest(&node);
    let line = format!("create 1RPS --as alice --node {},{},{}", stranger.url, node.url, twin.url);
    assert!(home.fails(&line, 2, "wrong_chain").contains(&stranger.url));

    let (has_turned, elsewhere) = (Arc::new(AtomicBool::new(false)), stranger.address().to_owned());
    let turns = Arc::clone(&has_turned);
    let turncoat =
        Proxy::with(node.address(), move |request| match turns.load(Ordering::Relaxed) {
            true => request.forward_to(&elsewhere),
            false => request.forward(),
        });
    home.all(&["create 1RPS --as alice", "join 1 --as bob", "commit 1 rock --as alice"]);
    let mut play = home
        .command(&format!("play 1 --as alice --node {},{},{}", turncoat.url, node.url, twin.url));
    let play = play.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("play has begun", || turncoat.sent().contains("after="));
    has_turned.store(true, Ordering::Relaxed);
    home.all(&["commit 1 scissors --as bob", "reveal 1 --as bob"]);
    assert!(text(&play.wait_with_output().unwrap().stderr).contains(&turncoat.url));
    assert_eq!(home.balance("alice"), 101 * COIN);
}

#[test]
fn with_one_of_two_nodes_dead_a_bot_enters_its_room_and_a_refusal_is_in_doubt() {
    let mut home = Home::new();
    let node = Server::node(&home);
    home.node = Some(format!("{},{}", Proxy::with(node.address(), |_| None).url, node.url));
    let refusal = home.fails("transfer bob 500RPS --as alice", 3, "insufficient_funds");
    assert!(refusal.contains("in doubt"), "{refusal}");
    home.ok("room create arena 1RPS --as alice");
    let _bot = Server::quiet(&mut home.command("bot --room 1 --max-stake 1RPS --as bob"));
    eventually("it enters", || home.balance("bob") == 99 * COIN);
}

#[test]
fn two_nodes_that_stand_still_do_not_hold_up_two_that_run() {
    let home = Home::empty();
    home.ok("init alice bob");
    let node = Server::node(&home);
    let [first, second] = [0; 2].map(|_| {
        let replies = std::sync::Mutex::new(std::collections::HashMap::new());
        Proxy::with(node.address(), move |request| {
            let route = request.path.split("?after").next().filter(|_| !request.is_post)?;
            let mut replies = replies.lock().unwrap();
            let first_reply = replies.entry(route.to_owned()).or_insert_with(|| request.forward());
            Some(Reply::new(200, first_reply.as_ref()?.body.clone()))
        })
    });
    home.sealed_game("");
    home.ok("reveal 1 --as bob");
    let list =
        [&first.url, &second.url, &node.url, &honest(&node).url].map(String::as_str).join(",");
    let mut play = home.command(&format!("play 1 --as alice --node {list}"));
    let mut play = Server::quiet(play.stdout(Stdio::null()));
    eventually("play sees the end", || play.child.try_wait().unwrap().is_some());
    assert_eq!(home.balance("alice"), 101 * COIN);
}
