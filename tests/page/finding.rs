//! Lists, their pages and tabs, and the search box.

use super::{fetch, read, resolve};
use crate::support::*;

/// The target of the page's link with this `rel`, if it has one.
fn link_of(page: &str, rel: &str) -> Option<String> {
    let (_, rest) = page.split_once(&format!("rel=\"{rel}\" href=\""))?;
    Some(rest.split('"').next()?.replace("&#38;", "&"))
}

/// The numbers of the games that a page lists.
fn listed_games(page: &str) -> Vec<u64> {
    let rows = page.split("<li data-key=\"").skip(1);
    rows.map(|row| row.split('"').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn lists_keep_their_filters_and_a_sloppy_address_still_gets_its_page() {
    let home = Home::new();
    home.won_game();
    home.all(&[
        "create 1 --as alice",
        "join 2 --as bob",
        "commit 2 rock --as bob",
        "create 1 --join-timeout 10s --as bob",
    ]);
    home.all(&["time advance 1h", "claim 2 --as bob", "claim 3 --as alice"]);
    let (ui, alice) = (Server::start(home.command("ui --as alice")), home.address("alice"));
    let page = |path: &str| fetch(&format!("{}{path}", ui.url));
    let forfeits = page(&format!("games?outcome=forfeit&player={alice}")).1;
    assert!(forfeits.contains("games/2\"") && !forfeits.contains("games/1\""));
    assert!(forfeits.contains(&format!("games?phase=waiting&#38;player={alice}")));
    assert!(
        page("games/3").1.contains("The time to join ran out at +10s, and alice ended the game.")
    );
    assert_eq!(page("games/1?step=x"), page("games/1"));
    assert_eq!(resolve(&ui.url, &fetch(ui.url.trim_end_matches('/')).1), ui.url);
}

#[test]
fn a_list_goes_back_as_well_as_on_and_a_players_tabs_are_about_that_player() {
    let home = Home::new();
    for (game, bobs_move) in
        (1..).zip(["scissors", "paper", "scissors", "scissors", "paper", "scissors", "scissors"])
    {
        home.all(&["create 1 --as alice", &format!("join {game} --as bob")]);
        home.all(&[
            &format!("commit {game} rock --as alice"),
            &format!("commit {game} {bobs_move} --as bob"),
        ]);
        home.all(&[&format!("reveal {game} --as alice"), &format!("reveal {game} --as bob")]);
    }
    let node = Server::node(&home);
    let page = |query: &str| fetch(&format!("{}/games{query}", node.url)).1;
    let alice = home.address("alice");
    assert_eq!(listed_games(&page(&format!("?player={alice}&result=lost"))), [5, 2]);
    assert_eq!(listed_games(&page(&format!("?player={alice}&outcome=won"))), [7, 6, 4, 3, 1]);

    let mut shown = page(&format!("?player={alice}&result=won&limit=2"));
    assert_eq!(link_of(&shown, "prev"), None);
    for (rel, games) in
        [("next", &[4, 3][..]), ("next", &[1]), ("prev", &[4, 3]), ("prev", &[7, 6])]
    {
        shown = page(&link_of(&shown, rel).unwrap());
        assert_eq!(listed_games(&shown), games);
    }
}

#[test]
fn one_box_finds_an_id_an_address_or_a_hash() {
    let home = Home::new();
    let (tx, bob) = (string(&home.json("create 1 --as alice")["tx"]), home.address("bob"));
    let node = Server::node(&home);
    let find = |query: &str| fetch(&format!("{}/search?q={query}", node.url));
    let places = [
        ("1", "games/1"),
        ("Room+2", "rooms/2"),
        (&home.head(), "blocks/1"),
        (&tx, &format!("transactions/{tx}")),
        (&bob[2..], &format!("accounts/{bob}")),
        ("Game+1:", "games/1"),
        ("%231", "games/1"),
        (&format!("{}%E2%80%A6{}", &bob[..8], &bob[62..]), &format!("accounts/{bob}")),
        (&format!("{}...{}", &tx[..8], &tx[60..]), &format!("transactions/{tx}")),
        (&format!("0x{tx}"), &format!("transactions/{tx}")),
    ];
    for (query, place) in places {
        assert_eq!(find(query), (303, format!("./{place}")));
    }
    assert_eq!(
        [
            find("%3Cb%3E").0,
            find(&format!("0x{:064}", 0)).0,
            fetch(&format!("{}/games/9", node.url)).0
        ],
        [404; 3]
    );
    let short = format!("{}…{}", &bob[..8], &bob[62..]);
    assert_eq!(
        home.json(&format!("balance {short} --home elsewhere --node {}", node.url))["address"],
        bob
    );
    assert_eq!(home.json(&format!("tx show {}…{}", &tx[..8], &tx[60..]))["tx"], tx);
    assert_eq!(home.json("show 'Game 1:'")["game"], 1);
}

#[test]
fn the_box_finds_what_a_command_printed_a_rooms_name_and_a_name_that_is_a_number() {
    let home = Home::new();
    let tx = string(&home.json("room create 'Friday night' 1RPS --as bob")["tx"]);
    home.all(&[
        "room create Old 1RPS --as bob",
        "room close 2 --as bob",
        "key new 20231",
        "key new 1",
        "create 1 --as bob",
    ]);
    let ui = Server::start(home.command("ui --as bob"));
    let find =
        |text: &str| read(http().get(format!("{}search", ui.url)).query("q", text).call().unwrap());
    let bob = home.address("bob");
    let account = format!("accounts/{bob}");
    for (text, place) in [
        (format!("{bob}."), account.clone()),
        (format!("bob, {bob}"), account.clone()),
        (format!("Address: {bob}."), account.clone()),
        (format!("bob ({}…{}).", &bob[..8], &bob[62..]), account),
        (format!("Transaction {tx}"), format!("transactions/{tx}")),
        ("friday night".into(), "rooms/1".into()),
        ("night".into(), "rooms/1".into()),
        ("ALI".into(), format!("accounts/{}", home.address("alice"))),
        ("\"Old\".".into(), "rooms/2".into()),
        ("20231".into(), format!("accounts/{}", home.address("20231"))),
    ] {
        let (status, target) = find(&text);
        assert!(status == 303 && target.ends_with(&place), "{text}: {status}");
    }
    let (status, both) = find("1");
    assert!(status == 200 && both.contains(">Game 1<") && both.contains("The account of 1"));
}
