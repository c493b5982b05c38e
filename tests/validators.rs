//! Keeping validators running: rest, health, their folders, and networks of earlier releases.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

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
fn validators_stay_awake_until_a_deadline_has_passed_and_then_rest() {
    let net = Net::start();
    let [alice, bob] = ["alice", "bob"].map(|name| Home::guest(name, &net.url(1)));
    alice.ok("create 1RPS --commit-timeout 10s");
    bob.all(&["join 1", "commit 1 rock"]);
    await_rest(&net);
    assert_eq!(bob.json("claim 1")["outcome"], "forfeit");
    net.assert_agreement();
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_transaction_that_is_refused_at_rest_expires_before_the_validators_rest_again() {
    let mut net = Net::start();
    let alice = Home::guest("alice", &net.url(1));
    await_rest(&net);
    let signed = alice.ok("transfer alice 150RPS --sign-only --expires 20s");
    alice.fails(&format!("tx submit {signed}"), 1, "insufficient_funds");
    net.devnet.terminate();
    (net.devnet, net.validators) = Net::launch(&net.home);
    let height = await_rest(&net);
    assert!((0..4).all(|index| net.health(index).0 == 200 && net.height(index) == height));

    alice.ok("fund alice");
    alice.fails(&format!("tx submit {signed}"), 1, "expired");
}

/// Calls the RPC of a validator's engine, as only the folder's owner can.
fn call_engine(net: &Net, index: usize, path: &str) -> Value {
    let mut socket =
        UnixStream::connect(net.home.path(&format!("net/node{index}/rpc.sock"))).unwrap();
    write!(socket, "GET /{path} HTTP/1.0\r\n\r\n").unwrap();
    let reply = io::read_to_string(socket).unwrap();
    let (_head, body) = reply.split_once("\r\n\r\n").unwrap();
    serde_json::from_str::<Value>(body).unwrap()["result"].clone()
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_wake_up_call_to_one_resting_validator_brings_one_empty_block() {
    let net = Net::start();
    let alice = Home::guest("alice", &net.url(0));
    let height = await_rest(&net);
    let wake_up = const_hex::encode([&b"rps/wake-up/"[..], &height.to_le_bytes()].concat());
    assert_eq!(call_engine(&net, 2, &format!("broadcast_tx_sync?tx=0x{wake_up}"))["code"], 0);
    assert_eq!((await_rest(&net), &alice.json("status")["transactions"]), (height + 1, &1.into()));
}

/// How many TCP ports a process listens on.
fn listening_ports(pid: u64) -> usize {
    const LISTEN: &str = "0A";
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).unwrap();
    let open: Vec<PathBuf> =
        descriptors.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok()).collect();
    let tables = ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")));
    let tables: String = tables.into_iter().flatten().collect();
    let rows = tables.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[3] == LISTEN && open.contains(&format!("socket:[{}]", row[9]).into()))
        .count()
}

#[track_caller]
fn assert_private(net: &Net) {
    for (index, validator) in net.validators.iter().enumerate() {
        assert_eq!(net.pids(index).map(listening_ports), [1, 1]);
        let folder = net.home.path(&string(&validator["dir"]));
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_validator_opens_two_ports_under_any_path_and_lets_in_no_stranger() {
    let home = Home::empty();
    let deep = home.path(&"año ".repeat(40));
    fs::create_dir(&deep).unwrap();
    std::os::unix::fs::symlink(deep, home.path("net")).unwrap();
    home.ok("devnet outside --hosts 127.0.0.1");
    let net = Net::in_home(home);
    assert_private(&net);

    // It has the network's genesis and knows a validator, which does not know it.
    let node_info = &call_engine(&net, 0, "status")["node_info"];
    let validator = format!(
        "{}@{}",
        string(&node_info["id"]),
        string(&node_info["listen_addr"]).trim_start_matches("tcp://")
    );
    let script = format!(
        "cd outside/node0; cp ../../net/node0/config/genesis.json config
         sed -i 's/^persistent_peers = .*/persistent_peers = \"{validator}\"/; s/:26656/:{}/' config/config.toml",
        lasting_port()
    );
    assert!(net.home.shell(&script).status.success());
    let _node =
        Server::start(net.home.command("node --validator outside/node0 --listen 127.0.0.1:0"));
    let mut engine = net.home.program("sh");
    engine.args(["-c", "cd outside/node0; exec cometbft start --home . > engine.log"]);
    let _engine = Server::quiet(&mut engine);
    eventually("the stranger has been cut off", || {
        let log = fs::read_to_string(net.home.path("outside/node0/engine.log"));
        log.is_ok_and(|log| log.contains("Stopping peer for error"))
    });

    // A network is ready once it has a quorum, so its last link may still be on the way.
    let node_id = |engine: &Value| string(&engine["node_info"]["id"]);
    let others: BTreeSet<String> =
        (1..4).map(|index| node_id(&call_engine(&net, index, "status"))).collect();
    eventually("its peers are exactly the other validators", || {
        let net_info = call_engine(&net, 0, "net_info");
        let peers: BTreeSet<String> =
            net_info["peers"].as_array().unwrap().iter().map(node_id).collect();
        peers == others
    });
}

#[test]
#[ignore = "needs cometbft on the PATH"]
fn a_devnet_that_is_killed_leaves_no_orphan_and_starts_again_only_with_its_own_processes() {
    let mut net = Net::start();
    let alice = Home::guest("alice", &net.url(0));
    net.home.fails("devnet net", 2, "being_served");
    let pids: Vec<u64> = (0..4).flat_map(|index| net.pids(index)).collect();
    net.devnet.kill();
    eventually("all have gone", || !pids.iter().any(|&pid| is_running(pid)));

    let address = net.url(2).replace("http://", "");
    let other_node = Server::start(net.home.command(&format!("node --listen {address}")));
    assert!(net.home.fails("devnet net", 3, "devnet_failed").contains(&address));
    drop(other_node);

    (net.devnet, net.validators) = Net::launch(&net.home);
    alice.ok("transfer alice 1");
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
        assert_private(&net);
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
    eventually("all have gone", || !(0..4).flat_map(|index| net.pids(index)).any(is_running));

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
        let [peer, http] = [(); 2].map(|()| lasting_port());
        run_in(index, &format!("sed -i 's/:26656/:{peer}/' config/config.toml"));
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
