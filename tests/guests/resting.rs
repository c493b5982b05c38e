//! What guests cost while they wait, as Linux reports it.

use std::thread;

use serde_json::json;

use super::Host;
use crate::support::*;

/// How often the threads of a process have gone to sleep.
fn sleeps_by_thread(pid: u32) -> Vec<u64> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let statuses =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("status")).ok());
    let count = |status: String| {
        status
            .lines()
            .find_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse().ok())
    };
    statuses.filter_map(count).collect()
}

#[test]
fn guests_who_wait_in_games_rest_and_wake_for_what_concerns_them() {
    let (home, port) = (Home::new(), lasting_port());
    let mut host = Host::start(&home, port);
    let guests: Vec<String> = (0..20).map(|desk| host.welcome(&format!("desk+{desk}"))).collect();
    for pair in guests.chunks(2) {
        host.pair(&home, [&pair[0], &pair[1]], "5m");
    }
    host.commit(&guests[0], 1, "rock");
    host.ui.kill();
    let host = Host::start(&home, port);
    thread::sleep(std::time::Duration::from_secs(4));
    // A thread that polls the ledger sleeps 50 times a second. A few do, for all the guests.
    let polling =
        sleeps_by_thread(host.ui.child.id()).into_iter().filter(|&sleeps| sleeps > 100).count();
    assert!(polling < 10, "{polling} threads poll");

    home.ok("time advance 6m");
    eventually("every game is claimed", || home.json("games --live")["games"] == json!([]));
    assert_eq!(home.json("show 1")["outcome"], "forfeit");
}
