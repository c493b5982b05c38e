//! Nothing is lost: to other commands, to kills, to the disk or to the clock.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{iter, thread};

use serde_json::Value;

use crate::support::*;

fn spawn(home: &Home, line: &str) -> Child {
    home.command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

/// Moments spread unevenly from the start of a command to well after its usual end.
fn moments(home: &Home, line: &str, count: u32) -> impl Iterator<Item = Duration> + use<> {
    let start = Instant::now();
    home.ok(line);
    let span = start.elapsed().mul_f64(1.5);
    (0..count).map(move |index| span.mul_f64((f64::from(index) * 0.618_034).fract()))
}

/// What the command had printed when it was killed.
fn kill_after(moment: Duration, mut child: Child) -> Vec<u8> {
    thread::sleep(moment);
    child.kill().unwrap();
    child.wait_with_output().unwrap().stdout
}

#[test]
fn thirty_two_commands_at_once_from_one_key_all_land() {
    let home = Home::new();
    let children: Vec<Child> =
        iter::repeat_with(|| spawn(&home, "transfer bob 1 --as alice")).take(32).collect();
    assert!(children.into_iter().all(|child| child.wait_with_output().unwrap().status.success()));
    assert_eq!(
        (home.balance("bob"), &home.json("replay")["transactions"]),
        (100 * COIN + 32, &32.into())
    );
}

#[test]
fn after_hundreds_of_kills_the_ledger_replays_and_holds_all_that_was_acknowledged() {
    let (home, line) = (Home::new(), "transfer bob 1 --as alice --json");
    let printed = moments(&home, line, 300).map(|moment| kill_after(moment, spawn(&home, line)));
    let receipts: Vec<Value> =
        printed.filter_map(|printed| serde_json::from_slice(&printed).ok()).collect();
    let (landed, history) = (
        home.json("replay")["transactions"].as_u64().unwrap(),
        home.ok("history bob --limit 1000 --json"),
    );
    assert!(!receipts.is_empty(), "every command was killed before it printed a receipt");
    assert!(receipts.iter().all(|receipt| history.contains(&string(&receipt["tx"]))));
    assert!(landed < 301 && home.balance("bob") == 100 * COIN + landed);
}

#[test]
fn an_interrupted_export_or_import_leaves_nothing_that_looks_whole() {
    let home = Home::empty();
    let head = home.json("simulate --games 60 --out season.log")["head"].clone();
    for (attempt, moment) in moments(&home, "import season.log", 15).enumerate() {
        kill_after(moment, spawn(&home, &format!("import season.log --home copy{attempt}")));
        if !home.path(&format!("copy{attempt}/ledger.db")).exists() {
            home.ok(&format!("import season.log --home copy{attempt}"));
        }
        assert_eq!(home.json(&format!("replay --home copy{attempt}"))["head"], head);
    }
    for moment in moments(&home, "export out.jsonl", 15) {
        kill_after(moment, spawn(&home, "export out.jsonl"));
        assert_eq!(home.json("replay out.jsonl")["head"], head);
    }
}

#[test]
fn an_export_or_import_that_is_stopped_leaves_no_hidden_file() {
    let home = Home::new();
    home.won_game();
    home.ok("export game.log");
    let (node, log) = (Server::node(&home), fs::read(home.path("game.log")).unwrap());
    // Each has its draft open, and waits for the rest of the log.
    let stalled = Proxy::with(node.address(), |request| {
        thread::sleep(if request.path == "/v1/log" { PATIENCE } else { Duration::ZERO });
        request.forward()
    });
    let lines = [
        (format!("export a/copy.log --node {}", stalled.url), "a"),
        ("import - --home b".into(), "b"),
    ];
    for (line, folder) in lines {
        fs::create_dir(home.path(folder)).unwrap();
        let files = || fs::read_dir(home.path(folder)).unwrap().count();
        let mut command = Server::quiet(home.command(&line).stdin(Stdio::piped()));
        command.child.stdin.as_mut().unwrap().write_all(&log[..log.len() - 200]).unwrap();
        eventually("a draft is begun", || files() > 0);
        signal("INT", command.child.id().into());
        eventually("it ends", || command.child.try_wait().unwrap().is_some());
        assert_eq!(files(), 0, "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_node_under_nohup_outlives_a_hang_up() {
    let home = Home::new();
    let mut nohup = home.program("nohup");
    nohup.args(["rps", "node", "--listen", "127.0.0.1:0"]);
    let mut node = Server::start(nohup);
    signal("HUP", node.child.id().into());
    thread::sleep(Duration::from_secs(1));
    home.ok(&format!("transfer bob 1 --as alice --node {}", node.url));
    assert!(node.terminate().success());
}

#[test]
fn a_full_disk_is_read_and_gives_exit_3_for_a_write() {
    let home = Home::new();
    home.won_game();
    home.ok("export game.jsonl");
    let (head, log) = (home.head(), home.read("game.jsonl"));
    // In blocks of 512 bytes: too few for the WAL's index, and then too few for the WAL.
    for (blocks, line) in [
        (1, "create 1 --as alice"),
        (64, "create 1 --as alice"),
        (1, "export game.jsonl"),
        (64, "import game.jsonl --home other"),
    ] {
        let output = home.shell(&format!("trap '' XFSZ; ulimit -f {blocks}; rps {line}"));
        assert_eq!(output.status.code(), Some(3), "{line}: {}", text(&output.stderr));
    }
    for line in ["status", "replay", "export - >/dev/null"] {
        let output = home.shell(&format!("trap '' XFSZ; ulimit -f 0; rps {line}"));
        assert!(output.status.success(), "{line}: {}", text(&output.stderr));
    }
    assert_eq!((string(&home.json("replay")["head"]), home.read("game.jsonl")), (head, log));
    home.fails("status --home other", 2, "no_ledger");
}

#[test]
fn a_read_only_home_is_read_and_gives_exit_3_for_a_write() {
    const NOBODY: u32 = 65_534;
    let home = Home::new();
    let head = home.head();
    fs::copy(RPS, home.path("rps")).unwrap();
    assert!(home.shell("chmod 755 . && chmod -R a+rX,a-w home").status.success());
    assert!(home.shell("mkdir -m 777 out").status.success());
    let reads = ["status", "replay", "export out/game.log"].map(|line| (line, 0));
    for (line, status) in
        [("create 1 --as alice", 3), ("key new carol", 3)].into_iter().chain(reads)
    {
        let mut command = home.program("sh");
        // Permissions do not bind root.
        if home.path("home").metadata().unwrap().uid() == 0 {
            command.uid(NOBODY);
        }
        // A program that was just written cannot run while another thread's fork holds it open.
        let output =
            iter::repeat_with(|| command.args(["-c", &format!("./rps {line}")]).output().unwrap())
                .take(50)
                .find(|output| output.status.code() != Some(126));
        assert_eq!(output.unwrap().status.code(), Some(status), "{line}");
    }
    fs::set_permissions(home.path("home"), Permissions::from_mode(0o755)).unwrap();
    home.shell("chmod -R u+w home");
    assert_eq!(string(&home.json("replay")["head"]), head);
}

#[test]
fn a_wall_clock_that_steps_back_and_returns_does_no_harm() {
    let home = Home::empty();
    home.all(&["init alice bob", "time advance 1h"]);
    home.sealed_game("");
    let step_back = |ms: i64| {
        home.database().execute("UPDATE settings SET clock_ms = clock_ms + ?", [ms]).unwrap()
    };
    step_back(86_400_000);
    home.ok("reveal 1 --as alice");
    assert_eq!(home.json("block 6")["time_ms"], home.json("block 5")["time_ms"]);
    step_back(-86_400_000);
    assert_eq!(home.json("reveal 1 --as bob")["outcome"], "won");
    home.ok("replay");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hostile_log_is_refused_under_a_memory_cap() {
    let home = Home::new();
    home.won_game();
    home.all(&["export game.log", "export game.jsonl"]);
    let (binary, json) = (fs::read(home.path("game.log")).unwrap(), home.read("game.jsonl"));
    home.write("frame.log", [&binary[..12], &[0xff; 4], &binary[16..]].concat());
    home.write(
        "count.jsonl",
        json.replacen("\"transactions\":1", "\"transactions\":4000000000", 1),
    );
    home.write("accounts.jsonl", json.replacen("\"accounts\":3", "\"accounts\":4000000000", 1));
    let cases = [
        ("rps replay game.log", 0, ""),
        ("rps replay frame.log", 2, "4294967295 bytes"),
        ("rps replay count.jsonl", 1, "limit is 10000"),
        ("rps replay accounts.jsonl", 1, "at most 250000"),
        ("rps replay /dev/zero", 2, "longer than"),
        ("(head -n 5 game.jsonl; cat /dev/zero) | rps replay -", 1, "longer than"),
        ("rps run /dev/zero", 2, "16 MiB"),
    ];
    for (script, status, cause) in cases {
        let output = home.shell(&format!("ulimit -d 100000; {script}"));
        assert_eq!(output.status.code(), Some(status), "{script}: {}", text(&output.stderr));
        assert!(text(&output.stderr).contains(cause), "{script}: {}", text(&output.stderr));
    }
}
