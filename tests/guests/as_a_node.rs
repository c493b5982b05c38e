//! The guests' link as a node's address, and its faucet.

use rps_client::bodies::Submission;
use rps_contract::{Action, Amount, Context, Terms};
use serde_json::json;

use super::Host;
use crate::support::*;

#[test]
fn the_link_serves_as_a_node_for_the_hosts_ledger_or_for_their_node() {
    let operator = Home::empty();
    let node = Server::node(&operator);
    for home in [Home::empty(), Home::empty().with_node(&node.url)] {
        let host = Host::start(&home, 0);
        let laptop = host.laptop(&host.welcome("Ana"));
        let played = laptop.shell("yes paper | rps play --against constant --best-of 9 --bet 5RPS");
        assert!(played.status.success(), "{}", text(&played.stderr));
        assert_eq!(home.json("show 1")["score"], json!([5, 0]));
        assert_eq!(laptop.balance("me"), 105 * COIN);

        laptop.ok("room create lounge 1RPS");
        for question in ["games", "history", "leaderboard", "room list", "block 1"] {
            laptop.ok(question);
        }
        assert_eq!(laptop.json("replay")["transactions"], home.json("status")["transactions"]);
    }
}

#[test]
fn the_link_takes_any_funded_key_within_a_guests_limits_and_keeps_the_clock_closed() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let friend = Home::empty().with_node(&host.link);
    friend.ok("key new friend");
    friend.fails("room create free 1RPS", 2, "guest_limit");
    friend.fails("fund", 2, "no_faucet");
    friend.fails("time advance 1h", 2, "guest_limit");
    assert_eq!(home.json("status")["time_ms"], 0);

    let address = friend.address("friend");
    home.ok(&format!("transfer {address} 50RPS --yes --as alice"));
    for _ in 0..20 {
        friend.ok("create 1RPS");
    }
    assert!(friend.fails("create 1RPS", 2, "guest_limit").contains("20 games"));
    friend.all(&["cancel 1", "create 1RPS"]);

    let wrong_link = format!("{}/{}/", host.origin(), "0".repeat(32));
    assert!(
        friend.fails(&format!("status --node {wrong_link}"), 2, "bad_url").contains("has ended")
    );
}

#[test]
fn a_batch_through_the_link_is_counted_transaction_by_transaction() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let context = Context { chain_id: field(&home.json("status"), "chain_id"), now_ms: 0 };
    let send_all = |name: &str, count: u64, action: Action| {
        let key = home.key(name);
        let sign = |nonce| key.sign(key.draft(&context, nonce, action.clone()));
        let batch: Vec<String> =
            (0..count).map(|nonce| Submission::new(&sign(nonce)).transaction).collect();
        post_batch(host.link.trim_end_matches('/'), &batch)
    };
    let offers =
        send_all("alice", 21, Action::CreateGame { terms: Terms::new(Amount(1)), opponent: None });
    assert_eq!(offers, [vec!["ok"; 20], vec!["guest_limit"]].concat());

    let transfer = Action::Transfer { to: home.key("alice").address(), amount: Amount(1) };
    let transfers = send_all("bob", 100, transfer.clone());
    assert!(
        transfers[..60].iter().all(|result| result == "ok")
            && transfers.contains(&"rate_limited".into())
    );
    assert_eq!(send_all("bob", 60, transfer), ["ok"; 60], "a repeat is not counted");
}

#[test]
fn the_faucet_pays_a_guest_once_by_what_they_own() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let ana = host.welcome("Ana");
    let laptop = host.laptop(&ana);
    laptop.ok("create 95RPS");
    assert!(!host.page(&ana, "").1.contains("Get 100 RPS"));
    assert!(host.act(&ana, "do=fund").1.contains("owns 100 RPS"));
    laptop.fails("fund", 2, "faucet_limit");

    let give_away = |amount: &str| laptop.ok(&format!("transfer {} {amount}", home.address("bob")));
    laptop.ok("cancel 1");
    give_away("100RPS");
    let form = format!("do=fund&height={}", home.json("status")["height"]);
    home.all(&["transfer Ana 1RPS --as alice", "fund Ana 1RPS"]);
    assert_eq!([host.act(&ana, &form).0, host.act(&ana, &form).0], [303; 2]);
    assert_eq!(home.balance("Ana"), 102 * COIN);

    give_away("100RPS");
    laptop.fails("fund me 101RPS", 2, "faucet_limit");
    laptop.fails("fund me 1", 2, "faucet_limit");
    for _ in 0..9 {
        laptop.ok("fund");
        give_away("100RPS");
    }
    assert!(laptop.fails("fund", 2, "faucet_limit").contains("10 times, and then"));
}

#[test]
fn beating_the_computer_is_no_way_round_the_faucets_limit() {
    let home = Home::empty();
    let host = Host::start(&home, 0);
    let ana = host.welcome("Ana");
    let practise = |bet: u64| {
        host.act(
            &ana,
            &format!("do=practise&strategy=constant&bet={bet}&bond=&wins=1&gestures=3&timeout=5m"),
        )
    };
    for (game, bet) in (1..).zip([100, 200, 400, 300]) {
        assert_eq!(practise(bet).0, 303);
        host.commit(&ana, game, "paper");
        eventually("it is won", || home.json(&format!("show {game}"))["outcome"] == "won");
    }
    assert!(
        practise(1).1.contains("10 times, and then")
            && practise(1_001).1.contains("at most 1000 RPS")
    );
    assert_eq!(home.balance("Ana"), 1_100 * COIN);
}
