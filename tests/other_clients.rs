//! A client in another language, and a real browser. `.ci/run` installs what they need.

use crate::support::*;

#[track_caller]
fn npm(home: &Home, folder: &str, arguments: &[&str]) -> String {
    let output = home
        .program("npm")
        .current_dir(repository(folder))
        .args(["run", "--silent"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

#[test]
#[ignore = "needs Node.js, and `npm ci` in examples/typescript"]
fn the_typescript_client_plays_a_match() {
    let home = Home::empty();
    let node = Server::node(&home);
    let printed = npm(&home, "examples/typescript", &["play", "--", &node.url]);
    let told: serde_json::Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    let game = home.json("show 1");
    assert_eq!((&game["winner"], &game["score"]), (&told["player1"], &serde_json::json!([2, 1])));
    assert_eq!(
        (home.balance(&string(&told["player1"])), &home.json("replay")["transactions"]),
        (101 * COIN, &20.into())
    );
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` at the top of the repository"]
fn two_players_finish_a_match_in_a_browser() {
    let host = Home::new();
    let node = Server::node(&host);
    let [alice, bob] = ["alice", "bob"].map(|name| Home::guest(name, &node.url));
    alice.ok("room create '<img src=x onerror=alert(1)><script>alert(2)</script>' 1RPS");
    let [first, second] = [&alice, &bob].map(|home| Server::start(home.command("ui")));
    npm(&host, ".", &["browser", "--", &node.url, &first.url, &second.url]);

    // Alice wins the match for 2 RPS, and Bob the forfeit for 1 RPS and a bond of 0.5.
    assert_eq!(
        [host.json("show 1")["outcome"].clone(), host.json("show 2")["outcome"].clone()],
        ["won", "forfeit"]
    );
    assert_eq!([alice.balance("alice"), bob.balance("bob")], [10_050_000_000, 9_950_000_000]);
}
