//! Keeping validators running: rest, health, their folders, and networks of earlier releases.

use std::fs;
use std::thread;
use std::time::Duration;

use rps_contract::Hash;
use serde_json::Value;

use crate::golden::golden_home;
use crate::runbook::recipes;
use crate::support::*;

/// The height at which the network makes no block for three times as long as one takes.
fn await_rest(net: &Net) -> u64 {
    let mut height = 0;
    eventually("it rests", || {
        height = net.height(0);
        thread::sleep(Duration::from_secs(4));
        net.height(0) == height
    });
    height
}

fn await_trouble(net: &Net, index: usize, cause: &str) {
    eventually(cause, || {
        let (status, health) = net.health(index);
        status == 503 && string(&health["error"]["message"]).contains(cause)
    });
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn validators_rest_refuse_at_rest_and_stay_awake_until_a_deadline_has_passed() {
    let net = Net::start();
    let [alice, bob] = ["alice", "bob"].map(|name| Home::guest(name, &net.url(1)));
    alice.ok("create 1RPS --commit-timeout 10s");
    let height = await_rest(&net);
    bob.fails("create 500RPS", 1, "insufficient_funds");
    bob.fails("join 2", 1, "no_such_game");
    assert!((0..4).all(|index| net.health(index).0 == 200 && net.height(index) == height));

    bob.all(&["join 1", "commit 1 rock"]);
    await_rest(&net);
    assert_eq!(bob.json("claim 1")["outcome"], "forfeit");
    net.assert_agreement();
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_wake_up_call_to_one_resting_validator_brings_one_empty_block() {
    let net = Net::start();
    let alice = Home::guest("alice", &net.url(0));
    let config = |index| net.home.read(&format!("net/node{index}/config/config.toml"));
    let rpc = |index| config(index).split("laddr = \"tcp://").nth(1).unwrap()[..15].to_owned();
    let offer = |index, bytes: &str| {
        get(&format!("http://{}/broadcast_tx_sync?tx=0x{bytes}", rpc(index))).1["result"]["code"]
            == 0
    };
    let height = await_rest(&net);
    let wake_up = const_hex::encode([&b"rps/wake-up/"[..], &height.to_le_bytes()].concat());
    assert!(offer(2, &wake_up));
    assert_eq!((await_rest(&net), &alice.json("status")["transactions"]), (height + 1, &1.into()));
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn at_rest_health_and_a_clients_choice_follow_the_engines() {
    let mut net = Net::start();
    await_rest(&net);
    signal("KILL", net.pids(0)[0]);
    await_trouble(&net, 0, "engine does not answer");
    assert!(net.home.ok(&format!("status --node {}", net.url(0))).contains("cometbft"));
    // Only one validator is asked for coins, and the first in the list cannot give any.
    assert_eq!(Home::guest("alice", &net.list()).balance("alice"), 100 * COIN);

    net.kill(1);
    await_trouble(&net, 2, "only 2 of the 4 validators");
    net.restart(1);
    eventually("it is healthy again", || net.health(2).0 == 200);
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_node_has_its_engine_dial_the_validators_that_the_engine_has_given_up_on() {
    let mut net = Net::start();
    (0..4).for_each(|index| net.kill(index));
    (0..4).for_each(|index| net.restart_with(index, &["--p2p.persistent_peers", ""]));
    assert_eq!(Home::guest("alice", &net.url(3)).balance("alice"), 100 * COIN);
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_network_of_each_released_version_plays_on_and_rebuilds_a_replica() {
    for (version, rests) in [(1, false), (2, true)] {
        let home = golden_home();
        fs::rename(home.path(&format!("devnet-{version}")), home.path("net")).unwrap();
        // The engine checks each block's app hash as it fills this again.
        fs::remove_dir_all(home.path("net/node1/data/rps")).unwrap();
        let net = Net::in_home(home);
        net.home.ok(&format!("reveal 1 --as alice --node {}", net.url(0)));
        let game = net.home.json(&format!("reveal 1 --as bob --node {}", net.url(1)));
        assert_eq!(game["winner"], net.home.address("alice"));
        match rests {
            true => assert!(await_rest(&net) <= field::<u64>(&game, "height") + 2),
            false => eventually("it runs on", || net.height(0) > field::<u64>(&game, "height") + 3),
        }
        net.assert_agreement();
    }
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_devnet_signalled_twice_leaves_no_orphan_and_never_resets_a_validator_unasked() {
    let mut net = Net::start();
    Home::guest("alice", &net.url(0));
    let devnet = net.devnet.child.id().into();
    signal("TERM", devnet);
    thread::sleep(Duration::from_millis(25));
    signal("INT", devnet);
    net.devnet.child.wait().unwrap();
    let is_alive = |pid| fs::read_link(format!("/proc/{pid}/exe")).is_ok();
    eventually("all have gone", || !(0..4).flat_map(|index| net.pids(index)).any(is_alive));

    fs::remove_file(net.home.path("net/node0/data/priv_validator_state.json")).unwrap();
    assert!(net.home.fails("devnet net", 2, "bad_validator").contains("priv_validator_state.json"));
    assert_eq!(net.home.json("status --home net/node0/data/rps")["transactions"], 1);
}

#[test]
#[ignore = "needs cometbft and jq on the PATH"]
fn operators_who_follow_the_manual_share_no_key_with_the_folders_maker() {
    let (home, steps) = (Home::empty(), recipes("docs/validators.md", "sh"));
    let step = |start| steps.iter().find(|step| step.starts_with(start)).unwrap();
    home.ok("devnet net --hosts 127.0.0.1,127.0.0.1");
    let secrets = |index| {
        ["priv_validator_key.json", "node_key.json", "faucet.key"]
            .map(|file| home.read(&format!("net/node{index}/config/{file}")))
    };
    let (given, mut listen) = ([0, 1].map(secrets), Vec::new());
    let run_in = |index, script: &str| {
        let output = home.shell(&format!("set -e; cd net/node{index}\n{script}"));
        assert!(output.status.success(), "{}", text(&output.stderr));
    };
    for index in 0..2 {
        // Two machines' worth of ports on one.
        let [peer, rpc, abci, http] = [(); 4].map(|()| lasting_port());
        let ports = format!("s/:26656/:{peer}/; s/:26657/:{rpc}/; s/:26658/:{abci}/");
        run_in(index, &format!("sed -i '{ports}' config/config.toml"));
        run_in(index, &format!("HOST=127.0.0.1 PORT={peer}\n{}", step("# In your own")));
        run_in(index, &format!("mkdir -p ../cards; cp card.json ../cards/{index}.json"));
        listen.push(format!("127.0.0.1:{http}"));
    }
    (0..2).for_each(|index| run_in(index, &format!("cp -r ../cards .\n{}", step("# In the same"))));
    for (index, given) in given.iter().enumerate() {
        assert!(secrets(index).iter().zip(given).all(|(own, given)| own != given));
    }

    home.write(
        "net/devnet.json",
        serde_json::json!({ "version": 1, "listen": listen }).to_string(),
    );
    let net = Net::in_home(home);
    let chains = [0, 1].map(|index| {
        let status: Value = Home::guest("alice", &net.url(index)).json("status");
        let own = net.home.json(&format!("key export faucet --home net/node{index}/own"));
        assert_eq!(status["faucet"], own["address"]);
        field::<Hash>(&status, "chain_id")
    });
    assert_eq!(chains[0], chains[1]);
}
