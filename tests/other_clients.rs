//! Clients in other languages. `.ci/run` installs what they need.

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
#[ignore = "needs Python, with examples/python/requirements.txt"]
fn the_python_client_plays_a_match_and_pays_once_through_lost_replies() {
    let home = Home::empty();
    let node = Server::node(&home);
    let proxy = Proxy::new(node.address(), &[Fate::ReplyDropped, Fate::Answered]);
    let output = home
        .program("python3")
        .arg(repository("examples/python/rps.py"))
        .arg(&proxy.url)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let game = home.json("show 1");
    assert_eq!((&game["winner"], &game["score"]), (&game["player1"], &serde_json::json!([2, 1])));
    assert_eq!(
        (home.balance(&string(&game["winner"])), &home.json("replay")["transactions"]),
        (101 * COIN, &20.into())
    );
}
