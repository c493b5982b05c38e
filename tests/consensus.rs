//! Playing through four real validators under CometBFT.

use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rps_contract::{Action, Amount};
use serde_json::Value;

use crate::network::sealed_game;
use crate::support::*;

#[test]
#[ignore = "needs cometbft on the PATH"]
fn play_goes_on_with_a_validator_killed_which_then_catches_up() {
    let mut net = Net::start();
    let [alice, mut bob] = sealed_game([&net.url(0), &net.url(3)], "");
    bob.fails("commit 1 rock", 1, "wrong_phase");
    bob.fails("create 500RPS", 1, "insufficient_funds");
    net.kill(3);
    bob.node = Some(net.url(1));
    bob.ok("reveal 1");
    assert_eq!(alice.json("reveal 1")["winner"], alice.address("alice"));

    net.restart(3);
    net.await_step(3);
    net.assert_agreement();

    net.kill(3);
    fs::remove_dir_all(net.home.path("net/node3/data")).unwrap();
    assert!(net.home.shell("cometbft unsafe-reset-all --home net/node3").status.success());
    net.restart(3);
    net.await_step(3);
    bob.node = Some(net.url(3));
    assert_eq!(bob.balance("bob"), 99 * COIN);
    bob.ok("transfer bob 1");
    net.assert_agreement();
    net.home.ok("replay --home net/node3/data/rps");
    net.home.fails("fund 0x0000000000000000000000000000000000000000000000000000000000000000 --home net/node3/data/rps", 2, "read_only");
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_halt_longer_than_the_reveal_timeout_forfeits_nobody() {
    let mut net = Net::start();
    let [alice, bob] = sealed_game([&net.url(0), &net.url(1)], "--reveal-timeout 20s");
    bob.ok("reveal 1");
    net.kill(2);
    net.kill(3);
    thread::sleep(Duration::from_secs(3));
    let halted_at = net.height(0);
    let reveal = alice.command("reveal 1 --json").stdout(Stdio::piped()).spawn().unwrap();
    thread::sleep(Duration::from_secs(27));
    assert_eq!(net.height(0), halted_at);

    net.restart(2);
    net.restart(3);
    let game: Value = serde_json::from_slice(&reveal.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(
        (&game["outcome"], &game["winner"]),
        (&"won".into(), &alice.address("alice").into()),
        "{game}"
    );
    net.await_step(3);
    let times = (halted_at..net.height(0))
        .map(|height| alice.json(&format!("block {height}"))["time_ms"].as_u64().unwrap());
    assert!(times.collect::<Vec<_>>().windows(2).all(|pair| pair[1] - pair[0] <= 3_000));
    net.assert_agreement();
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn calls_at_once_all_land_and_a_stopped_devnet_starts_again() {
    let mut net = Net::start();
    let alice = Home::guest("alice", &net.url(0));
    alice.ok("key new bob");
    let signed = string(&alice.json("transfer bob 1000 --as alice --sign-only")["transaction"]);
    let submit = |index| {
        post(
            &format!("{}/v1/transactions", net.url(index)),
            &serde_json::json!({ "transaction": signed }),
        )
    };
    assert_eq!([submit(0).0, submit(2).0, submit(0).0], [200; 3]);
    let lines = (0..12).map(|index| {
        format!(
            "{} --node {}",
            if index < 3 { "transfer bob 1 --as alice" } else { "fund bob 10" },
            net.url(index % 2)
        )
    });
    let children: Vec<Child> = lines
        .map(|line| {
            alice.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        })
        .collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));

    assert!(net.devnet.terminate().success());
    assert!((0..4).flat_map(|index| net.pids(index)).all(|pid| !signal("0", pid)));
    fs::remove_dir_all(net.home.path("net/node1/data")).unwrap();
    (net.devnet, net.validators) = Net::launch(&net.home);
    net.await_step(1);
    assert_eq!(alice.balance("bob"), 1_093);
    net.assert_agreement();
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_client_that_moves_to_a_validator_that_is_behind_still_succeeds() {
    let net = Net::start();
    let [mut alice, mut bob] = ["alice", "bob"].map(|name| Home::guest(name, &net.url(0)));
    net.await_step(3);
    let [engine, _] = net.pids(3);
    signal("STOP", engine);
    let created = alice.run("create 1RPS");
    // One reads a game that is not there yet, and the other a nonce that is used.
    let late = [(&bob, "join 1"), (&alice, "create 2RPS")].map(|(home, line)| {
        home.command(&format!("{line} --node {}", net.url(3)))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    });
    thread::sleep(Duration::from_secs(1));
    signal("CONT", engine);
    assert!(
        created.status.success()
            && late.into_iter().all(|mut child| child.wait().unwrap().success())
    );
    net.await_step(3);
    // The validator that gave the receipts may by now be a block ahead of the first.
    [alice.node, bob.node] = [3, 3].map(|index| Some(net.url(index)));
    assert_eq!([alice.balance("alice"), bob.balance("bob")], [97 * COIN, 99 * COIN]);
    net.assert_agreement();
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_player_who_lists_four_validators_plays_on_when_the_first_is_killed() {
    let mut net = Net::start();
    let list = net.list();
    let [alice, bob] = ["alice", "bob"].map(|name| Home::guest(name, &list));
    alice.ok("create 1RPS --wins 3");
    let _bot = Server::quiet(
        bob.command("bot --max-stake 1RPS --strategy constant").stdout(Stdio::null()),
    );
    let mut play = alice.program("sh");
    let mut play = Server::quiet(play.args(["-c", "yes paper | rps play 1"]).stdout(Stdio::null()));
    eventually("a round is played", || alice.json("show 1")["round"] != 1);
    net.kill(0);
    assert!(play.child.wait().unwrap().success());
    assert_eq!(
        (&alice.json("show 1")["outcome"], alice.balance("alice")),
        (&"won".into(), 101 * COIN)
    );
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn each_of_a_thousand_transfers_gets_a_result_when_the_second_overdraws() {
    let net = Net::start();
    let alice = Home::guest("alice", &net.url(0));
    let key = alice.key("alice");
    let pay = |nonce| {
        let amount = Amount::coins(if nonce == 1 { 500 } else { 1 });
        (nonce, Action::Transfer { to: key.address(), amount })
    };
    let codes = post_batch(&net.url(0), &alice.sign(&key, (0..1_000).map(pay)));
    assert_eq!(codes, [vec!["ok", "insufficient_funds"], vec!["bad_nonce"; 998]].concat());
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_devnet_whose_validators_have_all_died_exits() {
    let mut net = Net::start();
    for index in 0..4 {
        net.kill(index);
    }
    eventually("it exits", || net.devnet.child.try_wait().unwrap().is_some());
    assert_eq!(net.devnet.child.wait().unwrap().code(), Some(3));
}
