//! Encrypted keys, removing a key, and signing on another machine.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;
use crate::terminal::terminal;

fn holds(home: &Home, secret: &str) -> bool {
    home.shell(&format!("grep -rq {} home", &secret.trim()[15..])).status.success()
}

#[test]
fn a_locked_key_leaves_no_clear_copy_and_asks_only_to_sign() {
    let home = Home::new().with_passphrase(" two words \r\n");
    let (secret, address) = (home.ok("key export alice"), home.address("alice"));
    home.write("home/keys/.unfinished-1-killed", home.read("home/keys/alice.key"));
    assert!(
        holds(&home, &secret)
            && home.json("key encrypt alice")["encrypted"] == true
            && !holds(&home, &secret)
    );

    fs::remove_file(home.path("passphrase")).unwrap();
    home.all(&[
        "balance --as alice",
        "history alice",
        "fund alice 1RPS",
        "transfer alice 1RPS --as bob",
        "create 1 --as alice --dry-run",
    ]);
    assert_eq!(home.json("key list")["keys"][0]["address"], address);
    for line in [
        "transfer bob 1 --as alice",
        "key export alice",
        "key decrypt alice",
        "play --as alice",
        "ui",
        "key new carol --encrypt",
    ] {
        assert!(home.fails(line, 2, "no_passphrase").contains("RPS_PASSPHRASE_FILE"));
    }
    for wrong in ["two words", "", "one\ntwo"] {
        home.write("passphrase", wrong);
        assert!(
            !home.fails("transfer bob 1 --as alice", 2, "bad_passphrase").contains("two words")
        );
    }
    home.write("passphrase", "\u{feff} two words ");
    home.all(&["transfer bob 2RPS --as alice", "key decrypt alice"]);
    assert_eq!(
        (home.balance("alice"), home.read("home/keys/alice.key")),
        (100 * COIN, format!("rps-key 1\n{secret}"))
    );
}

#[test]
fn a_key_can_be_locked_from_the_start_and_stays_so_when_it_moves() {
    let home = Home::new().with_passphrase("secret");
    home.write("bob.txt", home.ok("key export bob"));
    home.all(&["key new carol --encrypt", "key import twin bob.txt --encrypt --home other"]);
    let moved = home.json("key import carol home/keys/carol.key --home other");
    assert!(
        moved["encrypted"] == true && home.read("other/keys/twin.key").starts_with("rps-key 2\n")
    );

    let (own, twins) =
        (string(&moved["public_key"]), string(&home.json("key export bob")["public_key"]));
    home.write("other/keys/carol.key", home.read("other/keys/carol.key").replace(&own, &twins));
    home.fails("key export carol --home other", 2, "bad_key");
}

#[test]
fn a_change_that_cannot_be_written_loses_no_key() {
    let home = Home::new().with_passphrase("secret");
    let before = home.read("home/keys/alice.key");
    assert!(!home.shell("ulimit -f 0; rps key encrypt alice").status.success());
    assert_eq!(home.read("home/keys/alice.key"), before);
}

#[test]
fn a_key_that_is_replaced_while_a_passphrase_is_awaited_is_not_overwritten() {
    let home = Home::new();
    // Opening the pipe to write waits until `encrypt` has read the key, and asks.
    let race = "mkfifo pipe; RPS_PASSPHRASE_FILE=pipe rps key encrypt bob & exec 3> pipe
        rps key remove bob --yes; rps key new bob; rps fund bob 7RPS; echo pw >&3; exec 3>&-; wait $!";
    assert!(text(&home.shell(race).stderr).contains("key_changed"));
    assert_eq!(home.balance("bob"), 7 * COIN);
}

#[test]
fn a_piped_passphrase_serves_a_whole_command_and_locks_the_key_under_all_its_names() {
    let home = Home::new().with_passphrase("secret\n \n");
    let secret = home.ok("key export alice");
    home.write("home/keys/twin.key", home.read("home/keys/alice.key"));
    assert!(home.ok("key encrypt alice").contains("twin") && !holds(&home, &secret));
    let again = home.shell("echo secret | RPS_PASSPHRASE_FILE=/dev/stdin rps key encrypt alice");
    assert!(again.status.success(), "{}", text(&again.stderr));
    home.write("passphrase", "secret \n");
    assert!(home.fails("key export alice", 2, "bad_passphrase").contains("spaces"));
}

#[test]
fn on_a_terminal_a_passphrase_is_hidden_confirmed_and_asked_once_for_a_whole_game() {
    let home = Home::empty();
    let mut new = terminal(&home, "key new carol --encrypt");
    for question in ["New passphrase for carol", "The same again"] {
        new.exp_string(question).unwrap();
        new.send_line("hunter2").unwrap();
    }
    assert!(!new.exp_string("carol is 0x").unwrap().contains("hunter2"));

    let mut game = terminal(&home, "play --against constant --best-of 3");
    for (question, answer) in [
        ("Passphrase for", "oops"),
        ("not the passphrase", ""),
        ("Passphrase for", "hunter2"),
        ("Round 1", "paper"),
        ("Round 2, you 1, opponent 0", "paper"),
    ] {
        game.exp_string(question).unwrap();
        if !answer.is_empty() {
            game.exp_string("hidden): ").unwrap();
            game.send_line(answer).unwrap();
        }
    }
    game.exp_string("You have 101 RPS.").unwrap();
}

#[test]
#[ignore = "needs age, and script from util-linux"]
fn the_reference_tool_opens_a_locked_key() {
    let home = Home::new().with_passphrase("secret");
    let secret = home.ok("key export alice");
    home.ok("key encrypt alice");
    let open = "tail -n +4 home/keys/alice.key > alice.age; echo secret | script -qec 'age -d -o opened alice.age' /dev/null";
    assert!(home.shell(open).status.success());
    assert_eq!(home.read("opened"), secret);
}

#[test]
fn a_key_with_coins_or_a_live_game_is_removed_only_with_a_yes() {
    let home = Home::new();
    home.all(&["create 100RPS --as bob", "key new carol", "key remove carol"]);
    assert!(home.fails("key remove alice", 2, "key_in_use").contains("holds 100 RPS"));
    assert!(home.fails("key remove bob", 2, "key_in_use").contains("is in game 1"));
    home.fails("key remove carol", 2, "no_such_key");
    home.ok("key remove alice --yes");
    assert_eq!(home.json("key list")["keys"].as_array().unwrap().len(), 1);

    let node = Server::node(&home);
    let mut away = Home::guest("dave", &node.url);
    away.node = None;
    assert!(away.fails("key remove dave", 2, "key_in_use").contains("--node"));

    let other = Home::new();
    let elsewhere = format!("--node {}", node.url);
    assert!(
        other.fails(&format!("key remove bob {elsewhere}"), 2, "key_in_use").contains("100 RPS")
    );
    let second = Server::node(&other);
    away.fails(&format!("key remove dave --node {}", second.url), 2, "key_in_use");
}

#[test]
fn a_request_is_shown_in_words_and_signed_where_there_is_only_the_key() {
    let (home, vault) = (Home::new(), Home::empty());
    let (alice, bob) = (home.address("alice"), home.address("bob"));
    vault.write("alice.txt", home.ok("key export alice"));
    vault.ok("key import alice alice.txt");
    home.ok("key remove alice --yes");
    let request = home.ok(&format!("transfer bob 1.5RPS --as {alice} --unsigned --expires 1h"));
    let fields: Value = serde_json::from_str(&request).unwrap();
    assert_eq!((&fields["version"], &fields["expires_ms"]), (&json!(1), &json!(3_600_000)));

    vault.write("request.json", format!("\u{feff}{fields:#}").replace('\n', "\r\n"));
    let signed = vault.run("tx sign request.json --node 127.0.0.1:9");
    assert!(
        text(&signed.stderr).contains(&format!("pay 1.5 RPS to {bob}")),
        "{}",
        text(&signed.stderr)
    );
    home.all(&["time advance 59m", &format!("tx submit {}", text(&signed.stdout))]);
    assert_eq!(home.balance("bob"), 10_150_000_000);

    home.write("request.json", &request);
    home.fails("tx sign request.json", 2, "no_such_key");
    assert!(home.fails("tx submit request.json", 2, "bad_usage").contains("- < FILE"));
    assert!(text(&home.shell("rps tx submit - < request.json").stderr).contains("tx sign"));
    vault.ok("key new other");
    vault.fails("tx sign request.json --as other", 2, "bad_usage");
    vault.ok("tx sign request.json --as alice");
    vault.write("request.json", request.replace("\"amount\"", "\"tip\":\"1\",\"amount\""));
    vault.fails("tx sign request.json", 2, "unreadable");
    home.fails(&format!("transfer bob 1 --as {alice}"), 2, "no_such_key");
}

#[test]
fn what_is_public_is_not_imported_as_a_secret() {
    let home = Home::new();
    let bob = home.json("key export bob");
    let gone = home.json("key new gone");
    home.all(&["fund gone", "key remove gone --yes"]);
    let computer = home.key("bob").derive("computer").address().to_string();
    for (public, meaning) in [
        (string(&bob["address"]), "the address of bob"),
        (string(&bob["public_key"]), "the public key of bob"),
        (computer, "bob's computer"),
        (string(&gone["address"]), "the address of an account"),
        (string(&gone["public_key"]), "the public key of an account"),
    ] {
        home.write("key.txt", public);
        assert!(home.fails("key import carol key.txt", 2, "bad_key").contains(meaning));
    }
    assert!(!home.path("home/keys/carol.key").exists());
}

#[test]
fn a_key_is_not_imported_under_a_second_name() {
    let home = Home::new().with_passphrase("secret");
    home.write("alice.txt", home.ok("key export alice"));
    home.ok("key encrypt alice");
    for file in ["alice.txt", "home/keys/alice.key"] {
        assert!(home.fails(&format!("key import twin {file}"), 2, "key_exists").contains("alice"));
    }
}

#[test]
fn a_passphrase_opens_a_key_however_its_accents_were_typed() {
    let (composed, decomposed) = ("a\u{f1}o", "an\u{303}o");
    let home = Home::new().with_passphrase(composed);
    let secret = home.ok("key export alice");
    home.ok("key encrypt alice");
    home.write("passphrase", decomposed);
    assert_eq!(home.ok("key export alice"), secret);

    // Release 0.1.0 locked a key with the bytes that were typed.
    let mut recipient = age::scrypt::Recipient::new(decomposed.into());
    recipient.set_work_factor(2);
    let ciphertext = age::encrypt_and_armor(&recipient, secret.as_bytes()).unwrap();
    let locked = home.read("home/keys/alice.key");
    let (header, _) = locked.split_once("-----BEGIN").unwrap();
    home.write("home/keys/alice.key", format!("{header}{ciphertext}"));
    for typed in [decomposed, composed] {
        home.write("passphrase", typed);
        assert_eq!(home.ok("key export alice"), secret);
    }
}
