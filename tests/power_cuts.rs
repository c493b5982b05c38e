//! What a command says that it has stored is on the disk by then, and a kill leaves nothing that
//! only looks whole.
#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// Runs a command, and cuts the power as it begins to print its result.
fn cut_at_result(home: &Home, line: &str) -> Home {
    let trace = Trace::new(home);
    let output = trace.command(home, line).output().unwrap();
    assert!(output.status.success(), "{line}: {}", text(&output.stderr));
    trace.cut_power(|call| call.name == "write" && call.arguments[0].starts_with("1<"))
}

fn writes(words: &str) -> impl Fn(&SystemCall) -> bool {
    move |call| text(&call.data()).contains(words)
}

/// Ends the program that `strace` runs, and then waits for the trace to be complete.
fn stop_traced(mut strace: Server) {
    let id = strace.child.id();
    let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap();
    signal("TERM", children.trim().parse().unwrap());
    strace.child.wait().unwrap();
}

#[test]
#[ignore = "needs strace"]
fn a_new_ledger_and_a_transaction_survive() {
    let home = Home::empty();
    let survivor = cut_at_result(&home, "init alice bob --home new/home");
    survivor.ok("transfer bob 1 --as alice --home new/home");

    let survivor = cut_at_result(&Home::new(), "transfer bob 1 --as alice");
    assert_eq!(survivor.balance("bob"), 100 * COIN + 1);
    survivor.ok("replay");
}

#[test]
#[ignore = "needs strace"]
fn what_the_key_commands_change_survives() {
    let home = Home::empty().with_passphrase("secret");
    home.write("key.txt", "07".repeat(32));
    for line in [
        "key new alice",
        "key import bob key.txt --home new/home",
        "key encrypt alice",
        "key decrypt alice",
        "key remove alice",
    ] {
        let survivor = cut_at_result(&home, line);
        for list in ["key list", "key list --home new/home"] {
            assert_eq!(survivor.json(list), home.json(list), "{line}");
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_backup_an_export_and_an_import_survive() {
    let home = Home::new();
    home.won_game();
    fs::create_dir(home.path("empty")).unwrap();
    for copy in ["backups/monday", "empty"] {
        let survivor = cut_at_result(&home, &format!("backup {copy}"));
        assert_eq!(survivor.json(&format!("replay --home {copy}"))["head"], home.head());
        survivor.ok(&format!("transfer bob 1 --as alice --home {copy}"));
    }
    let survivor = cut_at_result(&home, "export game.log");
    assert_eq!(survivor.json("replay game.log")["head"], home.head());
    let survivor = cut_at_result(&home, "import game.log --home new/home");
    assert_eq!(survivor.json("replay --home new/home")["head"], home.head());
}

#[test]
#[ignore = "needs strace"]
fn a_nodes_receipt_and_its_key_survive() {
    let home = Home::empty();
    let trace = Trace::new(&home);
    let node = Server::start(trace.command(&home, "node --listen 127.0.0.1:0"));
    let signing_key = |node: &Server| -> Value {
        get(&format!("{}/v1/blocks/0/signature", node.url)).1["public_key"].clone()
    };
    let key_before = signing_key(&node);
    let address = format!("0x{:064}", 1);
    assert_eq!(post(&format!("{}/v1/faucet", node.url), &json!({ "address": address })).0, 200);
    stop_traced(node);

    let survivor = trace.cut_power(writes("\"events\""));
    assert_eq!(survivor.balance(&address), 100 * COIN);
    assert_eq!(signing_key(&Server::node(&survivor)), key_before);
}

#[test]
#[ignore = "needs strace"]
fn a_new_guest_survives() {
    let home = Home::empty();
    let trace = Trace::new(&home);
    let port = lasting_port();
    let ui = Server::start(trace.command(&home, &format!("ui --json --guests 127.0.0.1:{port}")));
    let host = crate::guests::Host::of(ui);
    let cookie = host.welcome("Sam");
    let link = host.link.clone();
    stop_traced(host.ui);

    let survivor = trace.cut_power(writes("set-cookie"));
    let host = crate::guests::Host::start(&survivor, port);
    let (_, page) = host.page(&cookie, "");
    assert!(host.link == link && page.contains("Sam") && page.contains("100 RPS"), "{page}");
}

#[test]
#[ignore = "needs strace and cometbft"]
fn the_folders_of_validators_survive() {
    let home = Home::empty();
    let trace = Trace::new(&home);
    stop_traced(Server::start(trace.command(&home, "devnet net --validators 1 --json")));
    let opens_log = |call: &SystemCall| call.data().ends_with(b"node.log");
    let net = Net::in_home(trace.cut_power(opens_log));
    assert_eq!(net.validators.len(), 1);
    assert_eq!(Home::guest("alice", &net.url(0)).balance("alice"), 100 * COIN);
    let genesis = "net/node0/config/genesis.json";
    assert_eq!(net.home.read(genesis), home.read(genesis));

    let home = Home::empty();
    let trace = Trace::new(&home);
    assert!(
        trace.command(&home, "devnet far --hosts a.test,b.test").output().unwrap().status.success()
    );
    let survivor = trace.cut_power(writes("Folder"));
    let mut diff = home.program("diff");
    let differences = diff.arg("-r").arg("far").arg(survivor.path("far")).output().unwrap();
    assert!(differences.status.success(), "{}", text(&differences.stdout));
}

/// Runs a command once for each rename and sync that it makes, and kills it there. `prepare` gives
/// each run its working folder, and `check` sees what is left.
fn kill_at_each_step(line: &str, prepare: impl Fn() -> Home, check: impl Fn(&Home)) {
    let mut kills = 0;
    for call in ["?rename", "?renameat", "renameat2", "fsync"] {
        for count in 1.. {
            let home = prepare();
            let inject = format!("-e trace={call} -e inject={call}:signal=KILL:when={count}");
            if home.shell(&format!("set -f; strace {inject} rps {line}")).status.success() {
                break;
            }
            check(&home);
            kills += 1;
        }
    }
    assert!(kills > 3, "{kills}");
}

#[test]
#[ignore = "needs strace"]
fn a_backup_that_is_killed_is_whole_or_can_be_made_again() {
    for folder_exists in [false, true] {
        let prepare = || {
            let home = Home::new();
            if folder_exists {
                fs::create_dir(home.path("copy")).unwrap();
            }
            home
        };
        kill_at_each_step("backup copy", prepare, |home| {
            assert!(
                !home.path("copy/ledger.db").exists() || home.path("copy/keys/bob.key").exists()
            );
            if !home.run("status --home copy").status.success() {
                home.ok("backup copy");
            }
            home.ok("transfer bob 1 --as alice --home copy");
        });
    }
}

#[test]
#[ignore = "needs strace and cometbft"]
fn a_set_up_of_validators_that_is_killed_is_whole_or_can_be_run_again() {
    let line = "devnet net --hosts a.test";
    kill_at_each_step(line, Home::empty, |home| {
        let again = home.run(line);
        assert!(again.status.success() || text(&again.stderr).contains("holds other files"));
        assert_eq!(text(&home.shell("ls -A net").stdout), "node0\n");
        assert!(home.path("net/node0/config/faucet.key").exists());
    });
}
