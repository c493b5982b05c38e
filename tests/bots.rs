//! `bot`.

use std::path::Path;
use std::process::{Child, Stdio};

use rps_client::{Arena, Key, RemoteLedger};
use rps_contract::{Action, Amount, Context, Terms};
use serde_json::{Value, json};

use crate::support::*;

fn bot(home: &Home, options: &str) -> Child {
    home.command(&format!("--json bot {options}"))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn result(bot: Child) -> (Option<i32>, Value) {
    let output = bot.wait_with_output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

/// Has a key make so many offers of this bet through a node.
fn offer_many(home: &Home, node: &Server, name: &str, count: u64, bet: u64) {
    let key = Key::from_text(&home.ok(&format!("key export {name}"))).unwrap();
    let ledger = RemoteLedger::new(&node.url).unwrap();
    let view = ledger.view(key.address()).unwrap();
    let context = Context { chain_id: view.chain_id, now_ms: view.time_ms };
    let offer = Action::CreateGame { terms: Terms::new(Amount(bet)), opponent: None };
    let signed =
        (0..count).map(|place| key.authorize(&context, view.account.nonce + place, offer.clone()));
    for batch in Vec::from_iter(signed).chunks(1_000) {
        assert!(ledger.submit_all(batch).unwrap().iter().all(Result::is_ok));
    }
}

#[test]
fn a_program_hears_the_opponents_last_move_and_beats_a_constant_bot_in_a_room() {
    let mut home = Home::new();
    let node = Server::node(&home);
    home.node = Some(node.url.clone());
    home.write("bot.sh", "while read last; do echo $last >> heard; [ $last = rock ] && echo paper || echo rock; done");
    home.ok("room create arena 1RPS --wins 1 --as alice");
    let constant = bot(&home, "--room 1 --max-stake 1RPS --games 2 --strategy constant --as alice");
    let program = bot(&home, "--room 1 --max-stake 1RPS --games 2 --as bob -- sh bot.sh");
    assert_eq!(
        result(program),
        (Some(0), json!({ "games": 2, "wins": 2, "losses": 0, "draws": 0, "net": "200000000" }))
    );
    assert_eq!(result(constant).1["losses"], 2);
    assert_eq!(
        (home.read("heard").as_str(), &home.json("status")["escrow"]),
        ("none\nrock\nrock\n", &json!("0"))
    );
}

#[test]
fn a_bot_takes_only_offers_within_its_limits_and_claims_a_timeout() {
    let home = Home::new();
    home.all(&[
        "key new carol",
        "create 1RPS --bond 1 --as alice",
        "create 1RPS --reveal-timeout 7d --as alice",
    ]);
    home.all(&["create 1RPS --opponent carol --as alice", "create 1RPS --as alice"]);
    let player = bot(&home, "--max-stake 1RPS --games 1 --as bob");
    eventually("the bot commits", || {
        home.json("view get_commitment_status 4")["p2_committed"] == true
    });
    home.ok("time advance 6m");
    assert_eq!(result(player).1["wins"], 1);
    assert_eq!(home.json("games --phase waiting")["games"].as_array().unwrap().len(), 3);
}

#[test]
fn a_program_that_hangs_dies_or_babbles_is_reported_and_forfeits_nothing() {
    let cases = [
        ("exec sleep 600", "no answer within 1s"),
        ("read last", "ended without answering"),
        ("echo spock; cat", "\"spock\""),
    ];
    for (script, cause) in cases {
        let home = Home::new();
        home.ok("create 1RPS --as alice");
        let player =
            bot(&home, &format!("--max-stake 1RPS --move-timeout 1s --as bob -- sh -c '{script}'"));
        assert!(home.shell("echo rock | rps play 1 --as alice").status.success());
        let (status, report) = result(player);
        assert!(
            status == Some(1) && string(&report["error"]["message"]).contains(cause),
            "{report}"
        );
        assert_eq!(report["games"], 1);
        assert_eq!(home.json("show 1")["revealed"], json!([true, true]));
    }
}

#[test]
fn a_program_that_never_started_stakes_nothing() {
    let home = Home::new();
    home.fails("bot --max-stake 1RPS --as bob -- ./missing", 2, "bad_program");
    home.fails("bot --max-stake 1RPS --as bob -- sh missing.sh", 1, "program_failed");
    assert_eq!(home.json("balance bob")["nonce"], 0);
}

#[test]
fn a_bot_that_is_stopped_withdraws_its_offer() {
    let home = Home::new();
    home.ok("room create arena 2RPS --as alice");
    home.fails("bot --room 1 --max-stake 1RPS --as bob", 1, "stake_too_high");
    let player = bot(&home, "--room 1 --max-stake 2RPS --as bob");
    eventually("the bot enters", || home.balance("bob") == 98 * COIN);
    signal("TERM", player.id().into());
    assert_eq!((result(player).0, home.balance("bob")), (Some(0), 100 * COIN));
}

#[test]
fn a_program_is_never_waited_for_past_a_deadline() {
    let home = Home::new();
    home.ok("create 1RPS --commit-timeout 10s --as alice");
    let player = bot(&home, "--max-stake 1RPS --move-timeout 1h --as bob -- sleep 600");
    assert!(home.shell("echo rock | rps play 1 --as alice").status.success());
    assert!(string(&result(player).1["error"]["message"]).contains("no answer within 7s"));
}

#[test]
fn a_bot_moves_in_the_oldest_of_2500_games_and_takes_an_offer_behind_20000() {
    let home = Home::new();
    let node = Server::node(&home);
    home.all(&["create 1 --as bob", "join 1 --as alice", "create 1 --as alice"]);
    offer_many(&home, &node, "bob", 2_499, 1);
    offer_many(&home, &node, "alice", 18_000, 2);
    for (game, options) in [(1, format!("--node {}", node.url)), (2, "--at-once 2".into())] {
        let _bot =
            Server::quiet(&mut home.command(&format!("bot --max-stake 1 --as bob {options}")));
        eventually("the bot commits", || {
            home.json(&format!("show {game}"))["committed"][game - 1] == true
        });
    }
}

#[test]
fn a_round_costs_as_many_bytes_in_a_long_match_as_in_a_short_one() {
    let [short, long] = [10, 100].map(|rounds| {
        let mut home = Home::new();
        let node = Server::node(&home);
        home.ok(&format!("create 1RPS --wins 1 --rounds {rounds} --as alice"));
        let proxy = Proxy::new(node.address(), &[Fate::Answered]);
        home.node = Some(proxy.url.clone());
        let player = bot(&home, "--max-stake 1RPS --games 1 --strategy constant --as bob");
        assert!(home.shell("yes rock | rps play 1 --as alice").status.success());
        assert_eq!(
            (&result(player).1["draws"], &home.json("show 1")["round"]),
            (&json!(1), &json!(rounds))
        );
        proxy.bytes() / rounds
    });
    assert!(long * 2 <= short * 3, "{short} bytes a round, and then {long}");
}

#[test]
fn a_program_is_not_blamed_for_a_backlog() {
    let home = Home::new();
    for game in 1..=12 {
        home.all(&["create 1 --commit-timeout 10s --as alice", &format!("join {game} --as bob")]);
    }
    home.ok("time advance 8s");
    let mut player = bot(
        &home,
        "--max-stake 1 --at-once 50 --as bob -- sh -c 'while read _; do sleep 0.5; echo rock; done'",
    );
    eventually("it has committed in all", || home.json("balance bob")["nonce"] == 24);
    // Were the program dropped, the bot would take no more games.
    home.ok("create 1 --as alice");
    eventually("it takes another", || home.json("show 13")["committed"][1] == true);
    signal("TERM", player.id().into());
    assert!(player.wait().unwrap().success());
}

#[test]
#[ignore = "needs `cargo build --workspace --examples`"]
fn the_example_bot_plays_on_a_node() {
    let home = Home::new();
    let node = Server::node(&home);
    home.write("bob.txt", home.ok("key export bob"));
    let copycat = Path::new(RPS).with_file_name("examples").join("copycat");
    let mut bot = home.program(copycat);
    let _bot = Server::quiet(bot.arg(&node.url).arg(home.path("bob.txt")).stdout(Stdio::null()));
    // It opens with rock, and then copies: a loss for it, a draw and another loss.
    home.ok("create 1RPS --wins 2 --as alice");
    assert!(
        home.shell("printf 'paper\\npaper\\nscissors\\n' | rps play 1 --as alice").status.success()
    );
    let game = home.json("show 1");
    assert_eq!((&game["score"], &game["round"]), (&json!([2, 0]), &json!(3)));
}
