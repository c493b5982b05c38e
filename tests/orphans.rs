//! Killing a command, even outright, ends the programs that it started.
#![cfg(target_os = "linux")]

use std::process::Stdio;

use crate::support::*;

/// It never answers, and ignores its input's end. It starts one program with no environment, and
/// one that leaves both its parent and its process group.
const STUBBORN: &str = "env -i sleep 600 & first=$!
second=$(setsid sleep 600 >/dev/null 2>&1 & echo $!)
echo $$ $first $second > pids.new; mv pids.new pids; exec sleep 600";

#[test]
fn what_a_league_a_bot_or_a_search_has_started_ends_when_it_is_killed() {
    for line in [
        "league 'slow=sh stubborn.sh' constant --start-timeout 10m --repeat 1 --no-sandbox",
        "bot --max-stake 1 --as bob -- sh stubborn.sh",
        "fuzz --reply-timeout 10m -- sh stubborn.sh",
    ] {
        let home = Home::new();
        home.write("stubborn.sh", STUBBORN);
        let mut command = Server::quiet(home.command(line).stdout(Stdio::null()));
        eventually("they have started", || home.path("pids").exists());
        let pids: Vec<u64> =
            home.read("pids").split_whitespace().map(|pid| pid.parse().unwrap()).collect();
        assert!(pids.len() == 3 && pids.iter().all(|&pid| is_running(pid)));

        command.kill();
        eventually(line, || !pids.iter().any(|&pid| is_running(pid)));
    }
}
