//! With no option given, nothing is lost and no answer is wrong.

use std::process::Stdio;

use rps_contract::{Action, Amount};
use serde_json::json;

use crate::support::*;

#[test]
fn an_offer_ends_after_ten_minutes_unless_it_is_asked_to_stand() {
    let home = Home::new();
    home.all(&["create 1RPS --as alice", "create 1RPS --join-timeout none --as alice"]);
    home.all(&["room create club 1RPS --as bob", "room enter 1 --as alice", "time advance 10m"]);
    assert_eq!(home.json("view is_game_joinable 1")["joinable"], true);
    home.ok("time advance 1ms");
    for game in [1, 3] {
        home.fails(&format!("join {game} --as bob"), 1, "deadline_passed");
    }
    home.ok("join 2 --as bob");

    home.ok("room update 1 --join-timeout None --as bob");
    assert!(text(&home.run("room enter 1 --as alice").stderr).contains("until it is cancelled"));
}

#[test]
fn a_room_keeps_the_terms_that_an_update_leaves_out() {
    let home = Home::new();
    let flags = "--fee 250 --bond 7 --wins 2 --rounds 9 --gestures 5 --commit-timeout 20s \
                 --reveal-timeout 30s --join-timeout 40s";
    let mut terms = home.json(&format!("room create club 1 {flags} --as alice"))["terms"].clone();
    terms["bet"] = json!("2");
    assert_eq!(home.json("room update 1 2 --as alice")["terms"], terms);

    for (change, wins, rounds) in [
        ("--wins 3", 3, 9),
        ("--rounds 5", 3, 5),
        ("--rounds 2", 2, 2),
        ("--rounds 4", 4, 4),
        ("--best-of 3", 2, 1000),
        ("--wins 1 --rounds 1", 1, 1),
        ("--wins 2", 2, 1000),
    ] {
        terms["wins"] = json!(wins);
        terms["rounds"] = json!(rounds);
        let updated = home.json(&format!("room update 1 {change} --as alice"));
        assert_eq!(updated["terms"], terms, "{change}");
    }
}

#[test]
fn a_bot_chooses_no_move_above_its_stake_and_still_reveals_there() {
    let home = Home::new();
    home.all(&["create 50RPS --as alice", "join 1 --as bob", "create 1RPS --as alice"]);
    let mut bot = home.program("sh");
    bot.args(["-c", "exec rps bot --max-stake 1RPS --as bob 2>bot.log"]).stdout(Stdio::null());
    let _bot = Server::quiet(&mut bot);
    let has_committed =
        |game| home.json(&format!("view get_commitment_status {game}"))["p2_committed"] == true;
    eventually("it moves in the small game", || has_committed(2));
    assert!(!has_committed(1));
    assert_eq!(home.read("bot.log").matches("game 1 is for more than --max-stake").count(), 1);

    home.all(&["commit 1 paper --as bob", "commit 1 rock --as alice", "reveal 1 --as alice"]);
    eventually("it reveals", || home.json("show 1")["winner"] == home.address("bob"));
}

#[test]
fn a_log_is_replaced_only_with_a_yes_or_by_a_longer_one_of_its_history() {
    let home = Home::new();
    home.all(&[
        "backup fork",
        "transfer bob 1 --as alice",
        "export game.jsonl",
        "init --home other",
    ]);
    home.all(&["transfer bob 2 --as alice", "export game.jsonl", "export game.jsonl"]);
    home.all(&["transfer bob 3 --as alice --home fork"; 3]);
    home.write("win.rps", "account alice 1");
    let history = home.read("game.jsonl");
    let losing = [
        "export game.jsonl --home other",
        "export game.jsonl --home fork",
        "export game.jsonl --log game.jsonl --to-height 1",
        "league random constant --rounds 1 --out game.jsonl",
        "simulate --games 1 --out game.jsonl",
        "run win.rps --out game.jsonl",
    ];
    for line in losing {
        assert!(home.fails(line, 2, "declined").contains("--yes"));
        assert_eq!(home.read("game.jsonl"), history, "{line}");
        home.ok(&format!("{line} --yes"));
        assert_ne!(home.read("game.jsonl"), history, "{line}");
        home.write("game.jsonl", &history);
    }

    home.all(&["export game.log.gz", "transfer bob 4 --as alice", "export game.log.gz"]);
    home.write("empty.log", "");
    home.ok("export empty.log");
    home.write("notes.log", "mine");
    home.fails("export notes.log", 2, "declined");
}

#[test]
fn a_plot_replaces_only_a_plot() {
    let home = Home::empty();
    for line in ["simulate --games 1", "league random constant --rounds 1"] {
        home.write("logo.svg", "<svg>mine</svg>");
        home.fails(&format!("{line} --plot logo.svg"), 2, "declined");
        assert_eq!(home.read("logo.svg"), "<svg>mine</svg>");
        home.ok(&format!("{line} --plot plot.svg"));
        home.fails(&format!("{line} --out both.log --plot ./both.log"), 2, "bad_usage");
    }
}

#[test]
fn a_source_file_is_never_replaced_whatever_the_case_of_its_name() {
    let home = Home::new();
    home.write("Bot.PY", "print('rock')");
    home.fails("export Bot.PY --yes", 2, "bad_path");
    assert_eq!(home.read("Bot.PY"), "print('rock')");
}

#[test]
fn a_search_of_no_cases_gives_no_verdict() {
    let home = Home::empty();
    home.fails("fuzz --cases 0", 2, "bad_usage");
    home.fails("fuzz --cases 0 -- cat", 2, "bad_usage");
}

#[test]
fn a_parameter_that_a_route_does_not_take_is_refused_by_name() {
    let home = Home::new();
    let node = Server::node(&home);
    for (path, name) in [
        ("games?outcom=won", "`outcom`"),
        ("events?game=99", "`game`"),
        ("events/stream?from=1&game=99", "`game`"),
        ("games/1/summary?from=1", "`from`"),
    ] {
        let (status, reply) = get(&format!("{}/v1/{path}", node.url));
        assert!(status == 400 && string(&reply["error"]["message"]).contains(name), "{reply}");
    }
    assert_eq!(get(&format!("{}/v1/games?outcome=won&limit=1&", node.url)).0, 200);
    let stream = http().get(format!("{}/v1/events/stream", node.url));
    assert_eq!(stream.header("Last-Event-ID", "seven").call().unwrap().status(), 400);
}

#[test]
fn a_revealed_salt_is_found_without_reading_the_whole_history() {
    let mut home = Home::new();
    let salt = "ab".repeat(16);
    let digest = |gesture| string(&home.json(&format!("hash {gesture} {salt}"))["hash"]);
    let (first, reused) = (digest("rock"), digest("paper"));
    let fresh = string(&home.json("hash rock")["hash"]);
    home.all(&["create 1 --wins 1 --as alice", "join 1 --as bob", "commit 1 rock --as bob"]);
    home.ok(&format!("commit 1 {first} --as alice"));
    home.all(&["reveal 1 --as bob", &format!("reveal 1 rock {salt} --as alice")]);
    // As in a ledger of release 0.1.0.
    home.database().execute_batch("DROP INDEX IF EXISTS portable_commits").unwrap();

    let node = Server::node(&home);
    let pay = Action::Transfer { to: home.key("bob").address(), amount: Amount(1) };
    let payments = home.sign(&home.key("alice"), (3..2_003).map(|nonce| (nonce, pay.clone())));
    for batch in payments.chunks(1_000) {
        assert!(post_batch(&node.url, batch).iter().all(|code| code == "ok"));
    }
    home.ok("export game.log");
    let refused = format!("commit 1 {reused} --as alice");
    home.fails(&refused, 2, "weak_commitment");
    home.fails(&format!("{refused} --dry-run --log game.log"), 2, "weak_commitment");

    let proxy = Proxy::new(node.address(), &[Fate::Answered]);
    home.node = Some(proxy.url.clone());
    home.fails(&refused, 2, "weak_commitment");
    home.ok(&format!("commit 1 {fresh} --as alice"));
    // Each payment takes over 500 bytes.
    assert!(proxy.bytes() < 200_000, "{}", proxy.bytes());
}

#[test]
fn play_off_a_terminal_stops_at_a_signal_and_at_endless_junk() {
    let home = Home::empty();
    home.ok("init alice");
    let mut play = Server::start({
        let mut command = home.command("play");
        command.stdin(Stdio::piped());
        command
    });
    signal("TERM", play.child.id().into());
    eventually("it ends", || play.child.try_wait().unwrap().is_some());

    let output = home.shell("yes junk | timeout 100 rps play");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).lines().count() < 20);
}

#[test]
fn a_claim_that_is_too_early_says_when_waiting_will_not_help() {
    let start_game = || {
        let home = Home::empty();
        home.all(&["init alice bob", "create 1 --as alice", "join 1 --as bob"]);
        home
    };
    let claim = "claim 1 --as alice";
    let follow_advice = |home: &Home, cause: &str| {
        let message = home.fails(claim, 1, "deadline_not_reached");
        assert!(message.contains("stands still") && message.contains(cause), "{message}");
        let (_, advance) = message.split_once("`rps time ").unwrap();
        home.ok(&format!("time {}", advance.split('`').next().unwrap()));
        home.ok(claim);
    };

    let served = start_game();
    let mut node = Server::node(&served);
    assert!(!served.fails(claim, 1, "deadline_not_reached").contains("stands still"));
    node.terminate();
    follow_advice(&served, "rps node");

    let stepped_back = start_game();
    assert!(!stepped_back.fails(claim, 1, "deadline_not_reached").contains("stands still"));
    let a_year_back = "UPDATE settings SET clock_ms = clock_ms + 31536000000";
    stepped_back.database().execute_batch(a_year_back).unwrap();
    follow_advice(&stepped_back, "gone back");
    let time_ms = || field::<u64>(&stepped_back.json("status"), "time_ms");
    let before = time_ms();
    eventually("the clock runs again", || time_ms() > before);
}

#[test]
fn a_second_page_for_one_key_is_refused() {
    let home = Home::new();
    let _first = Server::start(home.command("ui --as alice"));
    let second = home.shell("timeout 20 rps ui");
    assert!(text(&second.stderr).contains("being_served"), "{}", text(&second.stderr));
    assert!(Server::start(home.command("ui --as bob")).url.starts_with("http"));
}
