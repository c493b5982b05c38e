//! `league`, with built-in strategies and shell scripts.
//!
//! A bot that must leave a trace in the test's folder runs with `--no-sandbox`.

mod agents;
mod classes;
#[cfg(target_os = "linux")]
mod sandbox;
mod standings;
#[cfg(target_os = "linux")]
mod submissions;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

/// A script's body that always plays paper.
const PAPER: &str = "while read -r _; do echo paper; done";
/// The default, where the system has a sandbox.
const CONFINED: &str = if cfg!(target_os = "linux") { "" } else { "--no-sandbox" };

/// The JSON of a league in which each pair meets once.
#[track_caller]
fn play_once(home: &Home, arguments: &str) -> Value {
    home.json(&format!("league {arguments} --repeat 1 --yes {CONFINED}"))
}

fn standing<'a>(league: &'a Value, name: &str) -> &'a Value {
    league["standings"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

fn record(league: &Value, name: &str) -> [u64; 3] {
    ["wins", "losses", "draws"].map(|count| field(standing(league, name), count))
}

fn script(home: &Home, name: &str, body: &str) {
    home.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(home.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

fn always(home: &Home, gesture: &str) {
    script(home, &format!("{gesture}.sh"), &format!("while read -r _; do echo {gesture}; done"));
}

#[test]
fn every_pair_plays_until_its_match_is_decided_and_the_log_replays_to_the_head() {
    let home = Home::empty();
    always(&home, "paper");
    let league = play_once(&home, "paper.sh constant twin=constant --rounds 10 --out league.log");
    // Paper leads by 6 with 4 rounds left, twice, and the two rocks draw all 10.
    assert_eq!((&league["matches"], &league["rounds_played"]), (&json!(3), &json!(22)));
    assert_eq!(league["transactions"], 3 + 3 * 2 + 22 * 4);
    assert_eq!([record(&league, "paper"), record(&league, "twin")], [[2, 0, 0], [0, 1, 1]]);
    // Ratings are mean margins over three players: (1 + 1 + 0) / 3, and (-1 + 0 + 0) / 3.
    let ratings = [0, 1, 2].map(|place| league["standings"][place]["rating"].clone());
    assert_eq!(ratings, [0.666667, -0.333333, -0.333333]);
    assert_eq!(standing(&league, "twin")["against"]["paper"]["margin"], -1.0);

    assert_eq!(home.json("replay league.log")["head"], league["head"]);
    let best = &home.json("leaderboard --log league.log")["leaderboard"][0];
    assert_eq!((&best["address"], &best["wins"]), (&league["standings"][0]["address"], &json!(2)));
    assert!(!home.path("home").exists());
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_threads_and_in_any_order_of_players() {
    let home = Home::empty();
    script(
        &home,
        "dice.sh",
        "n=$RPS_SEED; while read -r _; do n=$((n * 75 % 65537)); echo $((n % 3)); done",
    );
    let log = |options: &str| {
        home.ok(&format!(
            "league {options} --rounds 30 --repeat 2 --out league.log --yes {CONFINED}"
        ));
        fs::read(home.path("league.log")).unwrap()
    };
    let first = log("random iocaine dice.sh markov --threads 1 --seed 0");
    assert!(first == log("markov dice.sh iocaine random --threads 7 --seed 0"));
    assert!(first != log("random iocaine dice.sh markov --seed 1"));
}

#[test]
fn a_program_starts_afresh_hears_the_last_move_and_is_told_the_terms() {
    let home = Home::empty();
    always(&home, "lizard");
    let diary = "echo start $RPS_ROUNDS $RPS_GESTURES >>diary; while read -r last; do echo $last >>diary; echo lizard; done";
    script(&home, "my bot.sh", diary);
    home.ok(
        "league lizard.sh 'my bot.sh' --rounds 3 --gestures 5 --repeat 2 --threads 1 --no-sandbox",
    );
    assert_eq!(home.read("diary"), "start 3 5\nnone\nlizard\nlizard\n".repeat(2));
}

#[test]
fn a_broken_bot_forfeits_on_the_ledger_and_the_report_says_when_and_why() {
    let home = Home::empty();
    let two_rounds = "read -r _; echo rock; read -r _; echo rock; read -r _";
    let cases = [
        ("seq 100000 >&2; echo oops >&2; exit 7", "ended", "exit status: 7", "100000\noops"),
        ("printf '\\033[2Jbanana\\n'; sleep 100", "not_a_move", "banana", ""),
        ("echo spock; sleep 100", "not_a_move", "spock", ""),
        ("cat /dev/zero", "flooded", "256 bytes", ""),
        ("yes rock", "flooded", "nobody had asked for", ""),
        ("echo thinking >&2; sleep 100", "timed_out", "within 3s", "thinking"),
    ];
    for (fault, reason, message, stderr) in cases {
        script(&home, "broken.sh", &format!("{two_rounds}; {fault}"));
        let league = play_once(&home, "broken.sh constant --move-timeout 3s --out league.log");
        let forfeit = &league["forfeits"][0];
        let told = ["name", "opponent", "round", "reason"].map(|name| forfeit[name].clone());
        assert_eq!(
            told,
            [json!("broken"), json!("constant"), json!(3), json!(reason)],
            "{forfeit}"
        );
        assert!(string(&forfeit["message"]).contains(message), "{forfeit}");
        assert!(string(&forfeit["stderr"]).ends_with(stderr) && forfeit.to_string().len() < 1_000);
        let game = home.json("show 1 --log league.log");
        assert_eq!((&game["outcome"], &game["round"]), (&json!("forfeit"), &json!(3)));
        assert_eq!(game["winner"], standing(&league, "constant")["address"]);
    }
}

#[test]
fn bots_that_cannot_start_or_cheat_hurt_only_themselves() {
    let home = Home::empty();
    always(&home, "paper");
    home.write("no-run-bit.sh", "#!/bin/sh\n");
    let players = "ghost=./missing no-run-bit.sh never-commits copies withholds paper.sh constant";
    let league = play_once(&home, &format!("{players} --rounds 100 --out league.log"));
    assert_eq!([record(&league, "paper"), record(&league, "constant")], [[6, 0, 0], [5, 1, 0]]);
    // Two who both fail abandon their game, which is a draw.
    assert_eq!(record(&league, "ghost"), [0, 3, 3]);
    assert_eq!(home.json("replay league.log")["head"], league["head"]);
    let report = home.ok(&format!("league {players} --rounds 1 {CONFINED}"));
    assert!(
        report.contains("ghost could not start")
            && report.contains("missing: No such file")
            && report.contains("chmod +x"),
        "{report}"
    );
}

#[test]
fn a_slow_bot_is_held_to_its_time_for_the_whole_match() {
    let home = Home::empty();
    script(&home, "slow.sh", "while read -r _; do sleep 0.1; echo rock; done");
    let league = play_once(&home, "slow.sh constant --move-timeout 1m --match-timeout 1s");
    assert_eq!(league["forfeits"][0]["message"], "used up its 1s for the match");
}

#[test]
fn a_bot_that_keeps_hanging_is_not_started_again() {
    let home = Home::empty();
    let options = "--repeat 10 --threads 1 --start-timeout 2s --move-timeout 50ms --no-sandbox";
    for (body, starts, last_message) in [
        ("exec sleep 100", 3, "after 3 failed starts"),
        ("read -r _; echo rock; exec sleep 100", 3, "in 3 matches in a row"),
        ("exit 1", 10, "exit status: 1"),
    ] {
        home.write("starts", "");
        script(&home, "hangs.sh", &format!("echo >>starts; {body}"));
        let league = home.json(&format!("league hangs.sh constant {options}"));
        assert_eq!((home.read("starts").len(), record(&league, "hangs")), (starts, [0, 10, 0]));
        assert!(string(&league["forfeits"][9]["message"]).contains(last_message), "{league}");
    }
}

#[test]
fn time_that_the_league_is_suspended_counts_against_no_bot() {
    let home = Home::empty();
    let pause = "kill -STOP $PPID; sleep 3; kill -CONT $PPID; sleep 0.1";
    script(&home, "pauser.sh", &format!("read -r _; {pause}; echo paper"));
    let league = home
        .json("league pauser.sh constant --rounds 1 --repeat 1 --match-timeout 2s --no-sandbox");
    assert_eq!(record(&league, "pauser"), [1, 0, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_descendant_outlives_the_command_however_it_ends() {
    let home = Home::empty();
    let brood = "sleep 600 & echo $! >>pids; setsid sh -c 'echo $$ >>pids; exec sleep 600' & echo $$ >>pids";
    let born = "until [ $(wc -l <pids) = 3 ]; do sleep 0.05; done; touch born";
    for (then, stop) in [
        ("echo rock", None),
        ("sleep 600", Some("INT")),
        ("sleep 600", Some("TERM")),
        ("sleep 600", Some("QUIT")),
    ] {
        assert!(home.shell("rm -f pids born league.log").status.success());
        script(&home, "parent.sh", &format!("{brood}; {born}; {then}"));
        let mut command =
            home.command("league parent.sh constant --rounds 1 --repeat 1 --move-timeout 1h --out league.log --no-sandbox");
        let mut league = Server::quiet(command.stdout(Stdio::null()));
        eventually("the bot has children", || home.path("born").exists());
        stop.into_iter().for_each(|name| assert!(signal(name, league.child.id().into())));
        assert_eq!(league.child.wait().unwrap().success(), stop.is_none());
        assert!(home.read("pids").lines().all(|pid| !signal("0", pid.parse().unwrap())));
        let files = fs::read_dir(home.path("")).unwrap().count();
        assert_eq!(files, 3 + usize::from(stop.is_none()), "only a finished league leaves a log");
    }
}

#[test]
fn a_mistake_in_the_arguments_is_refused_before_any_play() {
    let home = Home::empty();
    script(&home, "markov.sh", "touch played");
    home.write("mine.py", "");
    always(&home, "paper");
    fs::rename(home.path("paper.sh"), home.path("frequency")).unwrap();
    fs::create_dir(home.path("empty")).unwrap();
    for (arguments, code, told) in [
        ("", "bad_usage", "at least two"),
        ("markov", "duplicate_name", "markov2="),
        ("absent.py", "no_such_player", "iocaine"),
        ("x=absent.py", "no_such_player", "absent.py"),
        ("x=empty", "no_such_player", "no program"),
        ("frequency", "bad_usage", "builtin:frequency or ./frequency"),
        ("x=frequency", "bad_usage", "ambiguous"),
        ("random --memory 512", "bad_usage", "512MB"),
        ("random --csv", "bad_usage", "--csv"),
        ("--log mine.py", "bad_usage", "--out"),
        ("random --reports mine.py", "bad_path", "folder"),
        ("=random", "bad_name", "64 bytes"),
        ("x=", "bad_usage", "not a command"),
        ("random --rounds 1001", "bad_usage", "--repeat"),
        ("random --repeat 0", "bad_usage", "--repeat"),
        ("random --gestures 4", "bad_usage", "3 or 5"),
        ("random --plot nowhere/plot.svg", "bad_path", "folder"),
        ("random --out mine.py", "bad_path", "a program"),
    ] {
        let no_sandbox = if arguments.contains("--memory") { "" } else { "--no-sandbox" };
        let message = home.fails(&format!("league markov.sh {arguments} {no_sandbox}"), 2, code);
        assert!(message.contains(told), "{message}");
    }
    assert!(!home.path("played").exists());
    let league = play_once(&home, "file=./frequency builtin:frequency --rounds 9");
    assert_eq!(record(&league, "frequency"), [1, 0, 0]);
}

#[test]
fn a_log_shows_a_name_only_if_the_key_of_that_name_owns_its_room() {
    let home = Home::new();
    home.ok("league '<b>Zoë=markov' constant --rounds 3 --out league.log --plot plot.svg");
    assert!(home.read("plot.svg").contains("&lt;b&gt;Zoë"));
    home.ok("league a\u{ffff}=markov constant --rounds 1 --plot plot.svg");
    assert!(!home.read("plot.svg").contains('\u{ffff}'));
    assert!(home.ok("games --player '<b>Zoë' --log league.log").contains("<b>Zoë  "));
    let ui = Server::start(home.command("ui --log league.log"));
    let page = http()
        .get(format!("{}games/1", ui.url))
        .call()
        .unwrap()
        .into_body()
        .read_to_string()
        .unwrap();
    assert!(page.contains("Zoë") && page.contains("constant") && !page.contains("<b>Zoë"));

    home.all(&["room create markov 1 --as alice", "create 1 --as alice", "export forged.log"]);
    assert!(!home.ok("games --log forged.log --home elsewhere").contains("markov"));
}
