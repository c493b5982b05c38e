//! The playing commands on a local ledger.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

const SALT: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

#[test]
fn a_best_of_three_replays_a_draw_and_pays_the_winner() {
    let home = Home::new();
    home.all(&["create 1RPS --best-of 3 --bond 0.5RPS --gestures 5 --as alice", "join 1 --as bob"]);
    for (alice, bob) in [("rock", "Rock"), ("spock", "s"), ("0", "p"), ("lizard", "u8:1")] {
        home.all(&[&format!("commit 1 {alice} --as alice"), &format!("commit 1 {bob} --as bob")]);
        home.all(&["reveal 1 --as bob", "reveal 1 --as alice"]);
    }
    let game = home.json("show 1");
    assert_eq!(
        (&game["round"], &game["score"], &game["winner"]),
        (&json!(4), &json!([2, 1]), &json!(home.address("alice")))
    );
    assert_eq!([home.balance("alice"), home.balance("bob")], [101 * COIN, 99 * COIN]);
}

#[test]
fn each_step_says_who_is_next_and_gives_a_command_that_works() {
    let home = Home::new();
    let mut line = "create 1RPS --as alice".to_owned();
    let mut steps = 0;
    while let Some(next) =
        text(&home.run(&line).stderr).lines().find_map(|line| line.strip_prefix("Next: rps "))
    {
        (line, steps) = (next.replace("MOVE", "rock"), steps + 1);
        assert!(steps < 10);
    }
    assert_eq!((steps, &home.json("show 1")["outcome"]), (5, &json!("draw")));
}

#[test]
fn a_timeout_is_claimed_only_after_the_deadline() {
    let home = Home::new();
    home.sealed_game("--bond 1RPS --reveal-timeout 90s");
    home.all(&["reveal_move 1 --as bob", "time advance 90s"]);
    home.fails("claim 1 --as bob", 1, "deadline_not_reached");
    home.ok("time advance 1ms");
    assert!(home.fails("reveal 1 --as alice", 1, "deadline_passed").contains("rps claim 1"));
    assert_eq!(home.json("claim_timeout u64:1 --as alice")["outcome"], "forfeit");
    assert_eq!(home.balance("bob"), 102 * COIN);
    assert!(home.ok("show 1").contains("The time to reveal ran out at +1m 30s, and alice ended"));
}

#[test]
fn a_dry_run_and_a_bare_signature_keep_nothing() {
    let home = Home::new();
    let head = home.head();
    let changes = home.json("create 1RPS --bond 5 --dry-run --as alice")["balance_changes"].clone();
    assert_eq!(changes, json!([{ "address": home.address("alice"), "change": "-100000005" }]));
    home.all(&[
        "fund bob --dry-run",
        "fund bob --sign-only",
        "transfer bob 1 --sign-only --as alice",
    ]);
    home.fails("create 101RPS --dry-run --as alice", 1, "insufficient_funds");
    assert_eq!(home.head(), head);
}

#[test]
fn a_portable_commitment_needs_its_salt_and_never_uses_one_twice() {
    let home = Home::new();
    let digests = home.json(&format!("hash rock {SALT}"));
    home.all(&["create 1RPS --wins 1 --as alice", "join 1 --as bob"]);
    // The SHA3-256 of the byte 0 and of the text "0".
    for unsalted in [
        "5d53469f20fef4f8eab52b88044ede69c77a6a68a60728609fc4a65ff531e7d0",
        "f9e2eaaa42d9fe9e558a9b8ef1bf366f190aacaa83bad2641ee106e9041096e4",
    ] {
        home.fails(&format!("commit 1 {unsalted} --as alice"), 2, "weak_commitment");
    }
    home.ok(&format!("commit 1 {} - --as alice", string(&digests["text_hash"])));
    home.ok("commit 1 rock --as bob");
    home.fails("reveal 1 --as alice", 2, "needs_salt");
    home.fails(&format!("reveal 1 paper {SALT} --as alice"), 1, "commitment_mismatch");
    home.all(&[
        &format!("reveal 1 rock 0x{} --as alice", SALT.to_uppercase()),
        "reveal 1 --as bob",
    ]);

    let reused = string(&home.json(&format!("hash paper {SALT}"))["hash"]);
    home.fails(&format!("commit 1 {reused} --as alice"), 2, "weak_commitment");
}

#[test]
fn hash_makes_a_fresh_salt_and_refuses_a_short_one() {
    let home = Home::empty();
    let [one, two] = [0, 1].map(|_| string(&home.json("hash rock")["salt"]));
    assert!(one.len() == 64 && one != two);
    home.fails(&format!("hash rock {}", &SALT[..30]), 2, "bad_salt");
}

#[test]
fn a_room_pairs_players_and_pays_its_owner() {
    let home = Home::new();
    home.all(&["key new carol", "room create 'Friday night' 10RPS --fee 250 --as carol"]);
    home.fails("room enter 1 --max-stake 9RPS --as alice", 1, "stake_too_high");
    assert_eq!(home.json("room enter 1 --max-stake 10RPS --as alice")["phase"], "waiting");
    assert_eq!(home.json("room list")["rooms"][0]["waiting_game"], 1);
    assert_eq!(home.json("room enter 1 --as bob")["phase"], "commit");
    assert_eq!(home.json("room update 1 5 --as carol")["terms"]["bet"], "5");
    home.all(&[
        "commit 1 r --as alice",
        "commit 1 p --as bob",
        "reveal 1 --as alice",
        "reveal 1 --as bob",
    ]);
    assert_eq!([home.balance("bob"), home.balance("carol")], [10_950_000_000, 50_000_000]);
    home.ok("room close 1 --as carol");
    home.fails("room enter 1 --as bob", 1, "room_closed");
    assert_eq!(home.json("room list")["rooms"], json!([]));
}

#[test]
fn join_counts_the_bond_against_the_maximum_stake() {
    let home = Home::new();
    home.ok("create 1RPS --bond 1 --as alice");
    home.fails("join 1 --max-stake 1RPS --as bob", 1, "stake_too_high");
    home.ok("join 1 --max-stake 100_000_001 --as bob");
}

#[test]
fn cancel_alone_takes_the_only_waiting_game() {
    let home = Home::new();
    home.fails("cancel --as alice", 1, "no_such_game");
    home.all(&["create 1 --as alice", "create 1 --as bob", "create 1 --as alice"]);
    assert!(home.fails("cancel --as alice", 2, "which_game").contains("1, 3"));
    assert_eq!(home.json("cancel_game --as bob")["game"], 2);
}

#[test]
fn a_transfer_to_a_stranger_needs_a_yes_once() {
    let (home, stranger) = (Home::new(), "ab".repeat(32));
    home.fails(&format!("transfer {stranger} 1 --as alice"), 2, "unknown_account");
    home.all(&[
        &format!("transfer {stranger} 1 --yes --as alice"),
        &format!("transfer address:0x{stranger} 2 --as alice"),
    ]);
    home.all(&["key new carol", "transfer carol '0.5 rps' --as alice"]);
    assert_eq!([home.balance(&stranger), home.balance("carol")], [3, COIN / 2]);
}

#[test]
fn keys_are_private_never_overwritten_and_read_however_they_were_saved() {
    let home = Home::empty();
    // The key pair of test 1 in RFC 8032.
    let secret = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
    let utf16: Vec<u8> =
        format!("\u{feff}{secret}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        secret.into(),
        format!("ed25519-priv-0x{secret}\n").into(),
        format!("\u{feff}0X{}\r\n", secret.to_uppercase()).into(),
        utf16,
    ];
    for (index, saved) in spellings.iter().enumerate() {
        home.write("key.txt", saved);
        let public_key =
            &home.json(&format!("key import k0 key.txt --home saved{index}"))["public_key"];
        assert_eq!(public_key, "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
    }
    home.ok("key import k0 key.txt");
    home.fails("key new k0", 2, "key_exists");
    assert_eq!(home.ok("key export k0"), format!("ed25519-priv-0x{secret}\n"));
    assert!(home.shell("rps key export k0 | rps key import k0 - --home piped").status.success());
    home.ok("key import k0 home/keys/k0.key --home copied");
    for other in ["piped", "copied"] {
        assert_eq!(home.address(&format!("k0 --home {other}")), home.address("k0"));
    }
    assert_eq!(
        home.path("home/keys/k0.key").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn the_signer_is_the_only_key_or_the_one_that_is_named() {
    let home = Home::empty();
    home.all(&["init solo", "create 1"]);
    home.ok("key new other");
    assert!(home.fails("create 1", 2, "which_key").contains("other, solo"));
    assert!(home.shell("RPS_ACCOUNT=solo rps create 1").status.success());
    home.ok(&format!("create 1 --as {}", home.address("solo")));
}

#[test]
fn a_tilde_that_the_shell_left_is_the_users_own_folder() {
    let home = Home::empty();
    assert!(home.shell("HOME=$PWD/me rps init x --home=~/game").status.success());
    assert!(home.path("me/game/ledger.db").exists() && !home.path("~").exists());
}

#[test]
fn the_winners_score_comes_first_from_either_seat() {
    let home = Home::new();
    home.ok("create 1RPS --wins 2 --as alice");
    home.ok("join 1 --as bob");
    for _ in 0..2 {
        home.all(&["commit 1 rock --as alice", "commit 1 paper --as bob"]);
        home.all(&["reveal 1 --as alice", "reveal 1 --as bob"]);
    }
    let story = home.ok("show 1");
    assert!(story.contains("won (2-0)") && !story.contains("won (0-2)"), "{story}");
}

#[test]
fn one_unreadable_key_file_hides_no_other_key() {
    let home = Home::new();
    home.write("home/keys/broken.key", "not a key");
    let listed = home.json("key list");
    assert_eq!([&listed["keys"][0]["name"], &listed["keys"][1]["name"]], ["alice", "bob"]);
    assert!(listed["unreadable"].to_string().contains("broken"));
    assert!(home.ok("transfer bob 1 --as alice").contains("bob"));
}
