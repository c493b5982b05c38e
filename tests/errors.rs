//! Mistakes get a clear error, and change nothing.

use crate::support::*;

#[test]
fn each_mistake_gets_its_status_its_code_and_its_fix() {
    let home = Home::new();
    home.all(&["create 1RPS --as alice", "join 1 --as bob", "export game.log"]);
    home.write("notes.txt", "hello");
    let head = home.head();
    let cases = [
        ("create 0.1 --as alice", 2, "bad_usage", "0.1RPS"),
        ("create -1 --as alice", 2, "bad_usage", "not an amount"),
        ("create 1 --commit-timeout 90 --as alice", 2, "bad_usage", "90s"),
        ("create 1 --best-of 0 --as alice", 2, "bad_usage", "at least one round"),
        ("create 1 --rounds 1001 --as alice", 1, "bad_terms", "1 to 1000"),
        ("create 200RPS --as alice", 1, "insufficient_funds", "rps fund alice"),
        ("create 1 --as carol", 2, "no_such_key", "rps key new carol"),
        ("fund 50RPS --as alice", 2, "bad_usage", "rps fund NAME 50RPS"),
        ("balance 0x12ab…cdef", 2, "bad_address", "shortened"),
        ("status --node http:/127.0.0.1:1", 2, "bad_url", "http://"),
        ("crate 1", 2, "bad_usage", "create"),
        ("commit 1 well --as alice", 2, "bad_usage", "rock, paper or scissors"),
        ("commit 1 spock --as alice", 2, "bad_move", "could never be revealed"),
        ("commit 1 --as alice", 2, "bad_usage", "give a move"),
        ("reveal 1 --as alice", 1, "wrong_phase", "rps commit 1 MOVE --as bob"),
        ("reveal 1 rock --as alice", 2, "bad_usage", "salt"),
        ("join 1 --as bob", 1, "wrong_phase", "commit phase"),
        ("show 18446744073709551615", 1, "no_such_game", "no game"),
        ("block 99", 1, "no_such_block", "the last is 2"),
        ("balance 0x12", 2, "bad_address", "64 hex digits"),
        ("games --limit 0", 2, "bad_request", "1 to 1000"),
        ("play 1 --bond 1RPS --as bob", 2, "bad_usage", "cannot be used with"),
        ("play --room 1 --best-of 3 --as bob", 2, "bad_usage", "cannot be used with"),
        ("init carol", 2, "ledger_exists", "--home"),
        ("import game.log", 2, "ledger_exists", "--home"),
        ("key new ../evil", 2, "bad_name", "letters"),
        ("key import carol notes.txt", 2, "bad_key", "notes.txt"),
        ("replay missing.log", 2, "unreadable", "missing.log"),
        ("replay home", 2, "unreadable", "directory"),
        ("replay notes.txt", 2, "not_a_log", "not an rps log"),
        ("export home/ledger.db", 2, "bad_path", "another name"),
        ("export nowhere/game.log", 2, "bad_path", "folder"),
        ("time advance 1h --dry-run", 2, "bad_usage", "one transaction"),
        ("time advance 400000y", 2, "bad_time", "285,000 years"),
        ("create 1 --as alice --log game.log", 2, "bad_usage", "only read"),
        ("status --to-height 1", 2, "bad_usage", "--log"),
        ("create 1 --nonce 4 --as alice", 2, "bad_usage", "--sign-only"),
        ("status --node ftp://example", 2, "bad_url", "http://"),
    ];
    for (line, status, code, fix) in cases {
        let message = home.fails(line, status, code);
        assert!(message.contains(fix), "rps {line}: {message}");
        let plain = home.run(line);
        assert!(plain.stdout.is_empty() && text(&plain.stderr).contains(fix), "rps {line}");
    }
    assert_eq!((home.head(), home.json("key list")["keys"].as_array().unwrap().len()), (head, 2));
}

#[test]
fn a_missing_ledger_is_named_and_not_made() {
    let home = Home::empty();
    for line in [
        "status",
        "balance alice",
        "create 1",
        "commit 1 rock --as alice",
        "replay",
        "export game.log",
        "play 1",
    ] {
        assert!(home.fails(line, 2, "no_ledger").contains("rps init"));
    }
    assert!(!home.path("home").exists());
}

#[test]
fn a_damaged_key_or_database_is_reported() {
    let home = Home::new();
    home.write("home/keys/bob.key", "rps-key 1\ned25519-priv-0x1234");
    assert!(home.fails("create 1 --as bob", 2, "bad_key").contains("bob.key"));
    home.ok("create 1 --as alice");
    home.database().execute_batch("UPDATE games SET record = x'00'").unwrap();
    home.fails("cancel 1 --as alice", 3, "storage");
    home.write(
        "home/ledger.db",
        "this is no database, although it is long enough to have a header",
    );
    home.fails("status", 3, "storage");
}

#[test]
fn a_secret_in_the_wrong_place_is_not_repeated() {
    let (home, secret) =
        (Home::new(), "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
    home.write("short.txt", &secret[1..]);
    let lines = [
        "key import carol KEY",
        "key import carol ed25519-priv-0xKEY",
        "key import carol short.txt",
        "key new KEY",
        "create 1 --as KEY",
        "create ed25519-priv-0xKEY",
        "hash rock KEYz",
        "reveal 1 rock KEYz --as bob",
    ];
    for line in lines {
        let output = home.run(&line.replace("KEY", secret));
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(!text(&output.stderr).contains(&secret[8..24]), "{line}");
    }
}

#[test]
fn a_rooms_name_and_a_files_name_stay_text_in_the_terminal() {
    let home = Home::new();
    home.ok("room create 'pay\u{202e}me' 1 --as alice");
    home.fails("room create '\u{1b}[2J' 1 --as alice", 1, "bad_name");
    assert!(
        !home.ok("room list").contains('\u{202e}')
            && !home.ok("room list --json").contains('\u{202e}')
    );
    assert_eq!(home.json("room list")["rooms"][0]["name"], "pay\u{202e}me");
    assert!(!home.run("replay '\u{1b}]0;title\u{7}'").stderr.contains(&0x1b));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let home = Home::new();
    for line in ["demo", "status --json", "export -", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(line).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), text(&output.stderr)),
            (Some(0), String::new()),
            "{line}"
        );
    }
}

#[test]
fn a_file_that_is_empty_or_lacks_a_field_is_told_which() {
    let home = crate::golden::golden_home();
    for (file, pointer, field, line, code) in [
        ("request.json", "", "nonce", "tx sign edited.json", "unreadable"),
        ("request.json", "/action", "amount", "tx sign edited.json", "unreadable"),
        ("request.json", "", "version", "tx sign edited.json", "unreadable"),
        ("proof.json", "/heads/1", "signature", "evidence check edited.json", "unreadable"),
        ("finding.json", "", "steps", "fuzz --replay edited.json -- true", "bad_finding"),
    ] {
        let mut json: serde_json::Value = serde_json::from_str(&home.read(file)).unwrap();
        json.pointer_mut(pointer).unwrap().as_object_mut().unwrap().remove(field).unwrap();
        home.write("edited.json", json.to_string());
        let message = home.fails(line, 2, code);
        assert!(message.contains(&format!("`{field}`")), "{message}");
        home.write("edited.json", "\n");
        assert!(home.fails(line, 2, code).contains("it is empty"));
    }
}

#[test]
fn a_value_that_is_wrong_is_located_and_not_repeated() {
    let home = crate::golden::golden_home();
    let mut json: serde_json::Value = serde_json::from_str(&home.read("request.json")).unwrap();
    json["nonce"] = "hunter2".into();
    home.write("edited.json", json.to_string());
    let message = home.fails("tx sign edited.json", 2, "unreadable");
    assert!(message.contains("`nonce`") && !message.contains("hunter2"), "{message}");
}

/// A folder in a file's place fails for root too, as a file of root's does for anyone else.
#[test]
fn a_file_that_cannot_be_used_is_named() {
    let node = "node --listen 127.0.0.1:0";
    for (file, line) in [
        ("node.lock", node),
        ("node.key", node),
        ("node.key", "backup copy"),
        ("ledger.db", "status"),
        ("keys.lock", "key remove bob --yes"),
        ("evidence.json", "backup copy"),
    ] {
        let home = Home::new();
        assert!(home.shell(&format!("rm -f home/{file}; mkdir home/{file}")).status.success());
        let output = home.run(line);
        let message = text(&output.stderr);
        assert!(!output.status.success() && message.contains(file), "{line}: {message}");
    }
}
