//! Forms that come twice, late or out of order, and what outlasts a restart.

use super::{NEW_GAME, act, fetch, submit};
use crate::support::*;

#[test]
fn a_newcomer_plays_the_computer_and_the_process_reveals_with_no_tab_open() {
    let home = Home::empty();
    let mut ui = Server::start(home.command("ui"));
    let own = format!("http://{}", ui.address());
    let terms = [
        ("bet", "0.5"),
        ("bond", ""),
        ("wins", "1"),
        ("gestures", "3"),
        ("timeout", "5m"),
        ("strategy", "constant"),
    ];
    assert_eq!(act(&ui, Some(&own), &[&terms[..], &[("do", "practise")]].concat()), 303);
    let commit = |round| {
        act(
            &ui,
            Some(&own),
            &[("do", "commit"), ("game", "1"), ("round", round), ("move", "paper")],
        )
    };
    assert_eq!([commit("2"), commit("1")], [422, 303]);
    eventually("the game is won", || home.balance("player") == 100 * COIN + COIN / 2);

    assert_eq!(act(&ui, Some(&own), &[&terms[..], &[("do", "offer")]].concat()), 303);
    assert!(ui.terminate().success());
    assert_eq!(home.json("show 2")["outcome"], "cancelled");
}

#[test]
fn a_form_that_is_sent_again_stakes_once_even_after_a_restart() {
    let home = Home::new();
    home.ok("room create lounge 1RPS --as bob");
    let terms = home.json("room list")["rooms"][0]["terms"].to_string();
    let forms = [
        format!("do=offer&{NEW_GAME}&height=1"),
        format!("do=practise&strategy=constant&{NEW_GAME}&height=1"),
        format!("do=enter&room=1&terms={terms}&height=1"),
    ];
    for _run in 0..2 {
        let ui = Server::start(home.command("ui --as alice"));
        for (game, form) in (1..).zip(&forms).flat_map(|each| [each; 2]) {
            let mut reply = submit(&ui, "", form);
            eventually("it has an answer", || {
                reply.0 != 202 || {
                    reply = submit(&ui, "", form);
                    false
                }
            });
            assert!(
                reply.0 == 303 && reply.1.ends_with(&format!("/games/{game}")),
                "{form}: {reply:?}"
            );
        }
    }
    assert_eq!(home.json("status")["games"], 3);
}

#[test]
fn a_form_that_was_said_not_to_have_arrived_stakes_nothing_if_it_then_does() {
    let home = Home::new();
    let ui = Server::start(home.command("ui --as alice"));
    let post = |fields: &str| submit(&ui, "", &format!("do=offer&{NEW_GAME}&height=0&{fields}")).0;
    assert_eq!([post("submission=7&resent"), post("submission=7")], [409; 2]);
    assert_eq!(home.json("status")["games"], 0);
    eventually("a new tap is taken", || post("submission=8") == 303);
}

#[test]
fn a_form_that_comes_too_late_gets_the_game_back_with_the_reason() {
    let home = Home::new();
    home.all(&[
        "key new carol",
        "fund carol",
        "create 1RPS --rounds 3 --as bob",
        "join 1 --as carol",
    ]);
    home.all(&["room create lounge 1RPS --as bob", "room enter 1 --as alice"]);
    let ui = Server::start(home.command("ui --as alice"));
    let [offered, of_room] =
        [1, 2].map(|game| home.json(&format!("show {game}"))["terms"].to_string());
    let (status, page) = submit(&ui, "games/1", &format!("do=join&game=1&terms={offered}"));
    assert!(
        status == 422
            && page.contains("carol joined first, so you staked nothing")
            && page.contains("class=\"duel")
    );
    let page = submit(&ui, "rooms/1", &format!("do=enter&room=1&terms={of_room}")).1;
    assert!(page.contains("You are already waiting in this room.") && page.contains("See game 2"));
    let page = submit(&ui, "", "do=offer&bet=1,000&bond=7&wins=3&gestures=3&timeout=1h").1;
    assert!(
        ["thousands or decimals", "value=\"1,000\"", "value=\"7\"", "\"1h\" selected"]
            .iter()
            .all(|kept| page.contains(kept))
    );
    assert_eq!(home.balance("alice"), 99 * COIN);
}

#[test]
fn each_game_keeps_its_strategy_over_a_restart_and_the_computer_matches_any_bet_on_a_node() {
    let host = Home::empty();
    let node = Server::node(&host);
    let home = Home::guest("alice", &node.url);
    home.all(&["fund", "fund"]);
    let mut ui = Server::start(home.command("ui"));
    for (strategy, bet) in [("constant", 101), ("iocaine", 1)] {
        let form =
            format!("do=practise&strategy={strategy}&bet={bet}&bond=&wins=5&gestures=3&timeout=5m");
        assert!(matches!(submit(&ui, "", &form).0, 202 | 303));
        eventually("it has begun", || {
            home.json("games")["games"][0]["terms"]["bet"] == (bet * COIN).to_string().as_str()
                && home.json("games")["games"][0]["phase"] == "commit"
        });
    }
    ui.kill();
    let ui = Server::start(home.command("ui"));
    assert!(fetch(&format!("{}games/2", ui.url)).1.contains("plays iocaine"));
    for round in 1..=5 {
        eventually("the round begins", || home.json("show 1")["round"] == round);
        submit(&ui, "games/1", &format!("do=commit&game=1&round={round}&move=paper"));
    }
    eventually("it ends", || home.json("show 1")["outcome"] == "won");
    assert_eq!(home.json("show 1")["score"], serde_json::json!([5, 0]));
}

#[test]
fn a_rematch_of_a_game_from_the_terminal_is_against_the_default_strategy() {
    let home = Home::empty();
    assert!(home.shell("echo rock | rps play --rounds 1").status.success());
    let ui = Server::start(home.command("ui"));
    let page = fetch(&format!("{}games/1", ui.url)).1;
    assert!(page.contains(r#"name="strategy" value="markov""#), "{page}");
}

#[test]
fn an_offer_that_could_not_be_withdrawn_is_named_and_withdrawn_at_the_next_start() {
    let host = Home::empty();
    let mut node = Server::restartable_node(&host);
    let home = Home::guest("alice", &node.url);
    home.ok("create 2RPS");
    let mut shell = home.program("sh");
    shell.args(["-c", "exec rps ui 2>ui.log"]);
    let mut ui = Server::start(shell);
    submit(&ui, "", &format!("do=offer&{NEW_GAME}"));
    eventually("it is offered", || home.json("status")["games"] == 2);
    node.kill();
    ui.terminate();
    assert!(
        ["the offer of game 2 may still stand", "never confirmed may still stand"]
            .iter()
            .any(|told| home.read("ui.log").contains(told))
    );

    node.restart(&host);
    let _ui = Server::start(home.command("ui"));
    eventually("it is withdrawn", || home.json("show 2")["outcome"] == "cancelled");
    assert_eq!(home.json("show 1")["phase"], "waiting", "the page did not make this one");
}

#[test]
fn a_restart_keeps_each_players_address_and_gives_it_to_no_other_key() {
    let home = Home::new();
    let player_at = |url: &str| {
        let (status, page) = fetch(url);
        page.split_once("class=\"clip\">")
            .map_or(status.to_string(), |(_, rest)| rest.split('<').next().unwrap().into())
    };
    let mut ui = Server::start(home.command("ui"));
    let [alices, bobs] = [ui.url.clone(), ui.url.replace("/1/", "/2/")];
    ui.kill();
    home.ok("key new aaron");
    let mut ui = Server::start(home.command("ui"));
    assert_eq!(
        [player_at(&alices), player_at(&bobs), player_at(&ui.url)],
        ["alice", "bob", "alice"]
    );
    ui.terminate();
    let mut ui = Server::start(home.command("ui --as bob"));
    assert_eq!([player_at(&alices), player_at(&bobs)], ["403", "bob"]);
    ui.terminate();

    let token = bobs.split('/').nth(3).unwrap();
    let holders = text(
        &home
            .shell(&format!("rps backup copy >/dev/null && grep -rl {token} . | xargs ls -l"))
            .stdout,
    );
    assert!(
        holders.lines().count() == 3 && holders.lines().all(|file| file.starts_with("-rw-------")),
        "{holders}"
    );

    // Whoever takes the port is sent the token by any open tab.
    let _other_program = std::net::TcpListener::bind(ui.address()).unwrap();
    assert!(!Server::start(home.command("ui --as bob")).url.contains(token));
}
