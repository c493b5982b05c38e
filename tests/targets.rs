//! `fuzz` on a program. The search itself is tested in the simulator.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

const HELLO: &str =
    r#"{"shape":"open","bet":"10","fee":"0","time_to_act_ms":5000,"timeouts_ms":[5000]}"#;

/// A target in the shell. It answers actions as `act` says, and its balances never change.
fn script(hello: &str, act: &str) -> String {
    format!(
        r#"while read -r line; do case $line in
            *hello*) echo '{hello}';;
            *reset*|*wait*) echo '{{}}';;
            *balances*) echo '{{"alice":"50","bob":"50","carol":"50"}}';;
            *) {act};;
        esac; done"#
    )
}

#[track_caller]
fn assert_refused(script: &str, parts: &[&str]) {
    let home = Home::empty();
    home.write("target.sh", script);
    let message = home.fails("fuzz --reply-timeout 2s -- sh target.sh", 2, "bad_target");
    assert!(parts.iter().all(|part| message.contains(part)), "{script}\n{message}");
}

fn is_running(pid: &str) -> bool {
    // Whoever inherits an orphan may be slow to collect it.
    fs::read_to_string(format!("/proc/{}/stat", pid.trim()))
        .is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn a_target_that_breaks_the_protocol_is_shown_the_request_the_reply_and_the_fix() {
    let message = Home::empty().fails("fuzz -- ./missing", 2, "bad_target");
    assert!(message.contains("cannot start ./missing") && message.contains("interpreter"));
    let request = r#"request  {"type":"claim","sender":"carol"}"#;
    for (act, reply, cause) in [
        ("exit 7", "none", "exit status: 7"),
        (":", "none", "no answer within 2s"),
        ("echo INFO deployed", "INFO deployed", "standard error"),
        ("echo", "an empty line", "one JSON object"),
        ("echo '[true]'", "[true]", "one JSON object"),
        (r#"echo '{"accepted":"yes"}'"#, r#"{"accepted":"yes"}"#, "expected a boolean"),
        ("yes | tr -d '\\n'", "yyy", "64 KiB"),
    ] {
        assert_refused(
            &script(HELLO, act),
            &[request, &format!("reply    {reply}"), cause, "fix  "],
        );
    }
}

#[test]
fn an_absurd_hello_is_refused_with_the_field_at_fault() {
    for (right, wrong, cause) in [
        ("open", "round", "unknown variant `round`"),
        ("\"10\"", "10", "string of decimal digits"),
        ("\"10\"", "\"0\"", "`bet` must be above 0"),
        ("\"10\"", "\"1329227995784915872903807060280344576\"", "below 2^120"),
        ("\"0\"", "\"20\"", "`fee` must be below twice `bet`"),
        (":5000,", ":0,", "`time_to_act_ms`"),
        ("[5000]", "[18446744073709551615]", "`timeouts_ms`"),
        ("[5000]", "[1,2,3,4,5,6,7,8,9]", "at most 8"),
        ("[5000]", r#"[5000],"wins":0"#, "`wins` must be 1 to 50"),
        ("[5000]", r#"[5000],"wins":51"#, "`wins` must be 1 to 50"),
        ("[5000]", r#"[5000],"wins":3,"rounds":2"#, "`wins` must be 1 to `rounds`"),
        ("[5000]", r#"[5000],"rounds":101"#, "`rounds` must be 1 to 100"),
        ("[5000]", r#"[5000],"supports":"stake""#, "expected a sequence"),
    ] {
        let hello = HELLO.replace(right, wrong);
        assert_refused(&script(&hello, ":"), &[r#"{"type":"hello","version":1}"#, &hello, cause]);
    }
}

#[test]
fn an_adapter_on_which_nobody_can_play_does_not_pass_as_sound() {
    let refuses = r#"echo '{"accepted":false,"reason":"out of gas"}'"#;
    assert_refused(
        &script(HELLO, refuses),
        &["cannot play a game through", "out of gas", r#""type":"create""#],
    );
    let accepts = r#"echo '{"accepted":true}'"#;
    assert_refused(&script(HELLO, accepts), &["no stake was taken", r#""type":"join""#]);
    let accepts_only_players = format!("case $line in *carol*) {refuses};; *) {accepts};; esac");
    assert_refused(&script(HELLO, &accepts_only_players), &["no coin was ever paid"]);
}

#[test]
fn neither_the_target_nor_what_it_started_outlives_the_command() {
    for stop in [None, Some("INT"), Some("TERM")] {
        let home = Home::empty();
        home.write(
            "target.sh",
            "trap '' INT TERM; sleep 600 & echo $$ $! > draft; mv draft pids; wait",
        );
        let patience = if stop.is_some() { "1h" } else { "2s" };
        let mut fuzz = home.command(&format!("fuzz --reply-timeout {patience} -- sh target.sh"));
        let mut fuzz = fuzz.stderr(Stdio::null()).spawn().unwrap();
        eventually("the target starts", || home.path("pids").exists());
        stop.into_iter().for_each(|name| assert!(signal(name, fuzz.id().into())));
        assert_eq!(fuzz.wait().unwrap().code(), Some(2));
        eventually("both have ended", || !home.read("pids").split(' ').any(is_running));
    }
}

#[test]
fn traces_pass_as_scenarios_and_never_replace_another_file() {
    let home = Home::empty();
    home.all(&["fuzz --cases 3 --seed 1 --traces out"; 2]);
    assert_eq!(fs::read_dir(home.path("out")).unwrap().count(), 6);
    assert!(text(&home.shell("rps run out/*.rps").stdout).contains("3 scenarios passed"));
    home.write("out/seed1-0002.rps", "mine");
    home.fails("fuzz --cases 3 --seed 1 --traces out", 2, "bad_path");
    assert_eq!(home.read("out/seed1-0002.rps"), "mine");
}

#[test]
#[ignore = "needs Python"]
fn the_move_design_lets_a_copy_pay_until_its_commitments_are_bound() {
    let (home, program) = (Home::empty(), repository("examples/targets/move_game.py"));
    let target = format!("-- python3 {}", program.display());
    let output = home.run(&format!("fuzz --json --out found {target}"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(
        (output.status.code(), &finding["property"]),
        (Some(1), &json!("a_copy_never_pays"))
    );
    let copy = &finding["steps"][3];
    assert_eq!(
        [&copy["type"], &copy["sender"], &copy["hand"]["owner"]],
        ["commit", "bob", "alice"]
    );

    let released = repository("tests/golden/finding.json");
    for saved in ["found".into(), released.display().to_string()] {
        home.fails(&format!("fuzz --replay {saved} {target}"), 1, "property_broken");
        home.ok(&format!("fuzz --replay {saved} {target} --bound"));
    }
    assert_eq!(home.json(&format!("fuzz {target} --bound"))["findings"], json!([]));
}

fn match_game() -> String {
    format!("python3 {}", repository("examples/targets/match_game.py").display())
}

#[test]
#[ignore = "needs Python"]
fn re_entry_is_found_through_the_pipe_and_its_saved_case_needs_that_support() {
    let home = Home::empty();
    let target = match_game();
    let output = home.run(&format!("fuzz --json --out found -- {target} --pays-first"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(finding["fault"], 1);
    assert_eq!(finding["property"], "pays_no_more_than_was_staked");
    let re_entry = json!({ "type": "on_payment", "account": "bob", "then": "collect" });
    assert!(finding["steps"].as_array().unwrap().contains(&re_entry), "{finding}");

    let stored = repository("tests/golden/finding-2.json");
    for saved in ["found".into(), stored.display().to_string()] {
        home.fails(
            &format!("fuzz --replay {saved} -- {target} --pays-first"),
            1,
            "property_broken",
        );
        home.ok(&format!("fuzz --replay {saved} -- {target}"));
    }
    let older = repository("examples/targets/move_game.py");
    let output = home.run(&format!("fuzz --replay found -- python3 {}", older.display()));
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stdout).contains("it needs `on_payment`"), "{}", text(&output.stdout));
}

#[test]
#[ignore = "needs Python"]
fn a_clean_result_says_which_cheats_and_rounds_were_tried() {
    let home = Home::empty();
    let shown = home.ok(&format!("fuzz --cases 3000 -- {} --wins 2", match_game()));
    for phrase in [
        "only a part of the plan",
        "cut short",
        "first to 2",
        "no stake",
        "re-enters",
        "cannot see",
        "undecided",
    ] {
        assert!(shown.contains(phrase), "{shown}");
    }
    assert!(!shown.contains("Not tried"), "{shown}");

    let older = repository("examples/targets/move_game.py");
    let report = home.json(&format!("fuzz --cases 40 -- python3 {} --bound", older.display()));
    let expected = json!({
        "tried": [], "unsupported": ["stake", "on_payment"], "wins": null, "rounds": null,
        "most_rounds_played": 1, "reports_refusals": true, "shows_calls": false,
    });
    assert_eq!(report["coverage"], expected);
}

#[test]
#[ignore = "needs Python"]
fn a_finding_is_printed_if_it_cannot_be_saved() {
    let home = Home::empty();
    let program = repository("examples/targets/move_game.py");
    let fuzz = format!("rps fuzz --cases 1000 --out /proc/self -- python3 {}", program.display());
    let output = home.shell(&fuzz);
    assert_eq!(output.status.code(), Some(3), "{}", text(&output.stderr));
    assert!(text(&output.stdout).contains("a copy of alice's commitment"));
}

#[test]
#[ignore = "needs Python"]
fn a_finding_is_printed_and_saved_if_the_target_dies_or_the_search_is_stopped() {
    let program = repository("examples/targets/move_game.py");
    for (ending, reason) in [("exit 7", "exit status: 7"), ("touch idle; sleep 600", "a signal")] {
        let home = Home::empty();
        // The copy is found long before this many requests, and the plan needs many more.
        home.write("target.sh", format!("sed -u 40000q | python3 {}; {ending}", program.display()));
        let mut fuzz = home.command("fuzz --out found --reply-timeout 1h -- sh target.sh");
        let fuzz = fuzz.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        if reason == "a signal" {
            eventually("the target stops answering", || home.path("idle").exists());
            assert!(signal("INT", fuzz.id().into()));
        }
        let output = fuzz.wait_with_output().unwrap();
        let shown = text(&output.stdout);
        assert_eq!(output.status.code(), Some(1), "{shown}");
        assert!(
            shown.contains("a copy of alice's commitment") && shown.contains(reason),
            "{shown}"
        );
        assert!(home.path("found/a_copy_never_pays.json").exists());
    }
}
