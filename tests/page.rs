//! The page, without a browser.

use crate::support::*;

const HOSTILE: &str = "<script>alert(1)</script>\"'&";

pub(crate) fn fetch(url: &str) -> (u16, String) {
    read(http().get(url).call().unwrap())
}

pub(crate) fn read(mut reply: ureq::http::Response<ureq::Body>) -> (u16, String) {
    let policy = reply.headers().get("content-security-policy").unwrap().to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    let target = reply.headers().get("location").map(|target| target.to_str().unwrap().to_owned());
    (reply.status().as_u16(), target.unwrap_or_else(|| reply.body_mut().read_to_string().unwrap()))
}

pub(crate) fn act(ui: &Server, origin: Option<&str>, form: &[(&str, &str)]) -> u16 {
    let request = http().post(&ui.url);
    let request =
        origin.into_iter().fold(request, |request, origin| request.header("Origin", origin));
    request.send_form(form.iter().copied()).unwrap().status().as_u16()
}

/// Where a browser at `url` would go.
fn resolve(url: &str, link: &str) -> String {
    let mut parts = Vec::from_iter(url.split('?').next().unwrap().split('/'));
    if link.starts_with(['?', '#']) {
        return parts.join("/") + link;
    }
    parts.truncate(if link.starts_with('/') { 3 } else { parts.len() - 1 });
    for part in link.trim_start_matches('/').split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// Posts a form as the page at `path` would, and gives the status and the page or its redirect.
fn submit(ui: &Server, path: &str, form: &str) -> (u16, String) {
    let request = http()
        .post(format!("{}{path}", ui.url))
        .header("Origin", format!("http://{}", ui.address()));
    read(request.content_type("application/x-www-form-urlencoded").send(form).unwrap())
}

/// Follows every link, and returns every page.
fn crawl(server: &Server) -> Vec<String> {
    let (mut seen, mut pages) =
        (vec![format!("{}/", server.url.trim_end_matches('/'))], Vec::new());
    while let Some(url) = seen.get(pages.len()).cloned() {
        let (status, page) = fetch(&url);
        assert_eq!(status, 200, "{url}");
        for link in page
            .split("href=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"))
        {
            assert!(link.starts_with(['/', '?', '#', '.']), "{link} leaves the site");
            let link = resolve(&url, &link);
            if !link.contains('#') && !seen.contains(&link) {
                seen.push(link);
            }
        }
        pages.push(page);
    }
    pages
}

#[test]
fn every_link_works_and_a_hostile_room_name_stays_text_however_the_page_is_served() {
    let home = Home::new();
    home.won_game();
    assert!(
        home.command("room create --as bob")
            .args([HOSTILE, "1RPS"])
            .output()
            .unwrap()
            .status
            .success()
    );
    home.all(&["room enter 1 --as alice", "export game.log"]);
    for (line, plays) in
        [("node --listen 127.0.0.1:0", false), ("ui --log game.log", false), ("ui --as bob", true)]
    {
        let pages = crawl(&Server::start(home.command(line)));
        assert!(pages.len() > 30 && pages.iter().all(|page| !page.contains("<script>alert")));
        assert!(pages.iter().any(|page| page.contains("alert(1)")));
        assert_eq!(pages.iter().any(|page| page.contains("name=\"do\"")), plays, "{line}");
    }
}

#[test]
fn a_game_can_be_stepped_through_without_showing_a_move_early() {
    let home = Home::new();
    home.won_game();
    let node = Server::node(&home);
    let at = |step| fetch(&format!("{}/games/1?step={step}", node.url)).1;
    for (step, phase, sealed, shown) in [
        (1, "waiting", 0, 0),
        (3, "commit", 1, 0),
        (4, "reveal", 2, 0),
        (5, "reveal", 1, 1),
        (6, "complete", 0, 2),
    ] {
        assert!(at(step).contains(&format!("aria-current=\"step\">{phase}<")));
        assert_eq!(
            (at(step).matches("hand sealed").count(), at(step).matches("hand shown").count()),
            (sealed, shown)
        );
    }
    assert!(at(6).contains("+2 RPS") && !at(5).contains("+2 RPS"));
    assert!(at(6).contains("wins 2 RPS.</p>"));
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
fn the_page_that_can_spend_needs_its_token_its_host_and_its_origin() {
    let home = Home::new();
    let ui = Server::start(home.command("ui --as alice"));
    let (own, fund) = (format!("http://{}", ui.address()), [("do", "fund")]);
    assert_eq!(
        [fetch(&format!("{own}/")).0, fetch(&format!("{own}/{}/1/", "0".repeat(32))).0],
        [403; 2]
    );
    assert_eq!(http().get(&ui.url).header("Host", "rebound.example").call().unwrap().status(), 403);
    for origin in
        [None, Some("null"), Some("http://127.0.0.1:1"), Some("https://elsewhere.example")]
    {
        assert_eq!(act(&ui, origin, &fund), 403);
    }
    assert_eq!(home.balance("alice"), 100 * COIN);
    assert_eq!((act(&ui, Some(&own), &fund), home.balance("alice")), (303, 200 * COIN));
    home.fails("ui --as alice --listen 0.0.0.0:0", 2, "not_loopback");
}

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

const NEW_GAME: &str = "bet=1&bond=&wins=2&gestures=3&timeout=5m";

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
fn a_name_is_shown_as_written_and_cannot_turn_the_text_around_it() {
    let home = Home::new();
    for (name, in_a_terminal, on_the_page) in [
        ("Party ❤️ ✌️", "Party ❤️ ✌️", "Party ❤️ ✌️"),
        ("हिन्दी น้ำ", "हिन्दी น้ำ", "हिन्दी น้ำ"),
        ("می\u{200c}خواهم", "می\u{200c}خواهم", "\u{2068}می\u{200c}خواهم\u{2069}"),
        ("a\u{202e}b", "a\\u{202e}b", "a\\u{202e}b"),
    ] {
        assert!(
            home.ok(&format!("room create '{name}' 1 --as bob"))
                .contains(&format!("\"{in_a_terminal}\"."))
        );
        let (ui, tx) = (
            Server::start(home.command("ui --as bob")),
            string(&home.json("history bob")["history"][0]["tx"]),
        );
        let page = fetch(&format!("{}transactions/{tx}", ui.url)).1;
        assert!(page.contains(on_the_page) && !page.contains('\u{202e}'), "{name}");
    }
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

#[test]
fn a_rooms_fee_its_closing_and_each_links_target_are_told_truly() {
    let host = Home::new();
    host.all(&["key new carol", "room create lounge 1RPS --fee 100 --as carol"]);
    host.all(&["room enter 1 --as alice", "room enter 1 --as bob", "commit 1 rock --as alice"]);
    host.all(&[
        "commit 1 paper --as bob",
        "reveal 1 --as alice",
        "reveal 1 --as bob",
        "room close 1 --as carol",
    ]);
    let node = Server::node(&host);
    let home = Home::guest("dave", &node.url);
    let ui = Server::start(home.command(&format!("ui --node {}", node.url)));
    let page = |path: &str| fetch(&format!("{}{path}", ui.url)).1;

    assert!(
        page(&format!("accounts/{}", host.address("carol")))
            .contains("gets 0.02 RPS: the room&#39;s fee.")
    );
    assert!(!page("rooms").contains("lounge") && page("rooms?closed=true").contains("lounge"));
    assert!(page("games/1").contains("/blocks/2\">block 2</a>"));
    submit(&ui, "", &format!("do=offer&{NEW_GAME}"));
    eventually("it is offered", || {
        page("games/2").contains(&format!("rps play 2 --node {}<", node.url))
    });
}

#[test]
fn a_league_has_the_commands_standings_and_a_bots_chart_covers_all_its_matches() {
    let home = Home::empty();
    let league = home
        .json("league markov frequency constant --repeat 2 --rounds 300 --seed 1 --out league.log");
    let ui = Server::start(home.command("ui --log league.log"));
    let page = |path: &str| fetch(&format!("{}{path}", ui.url)).1;
    let printed = home.ok("league --log league.log");
    for path in ["", "leaderboard"] {
        let mut rest = page(path);
        for row in league["standings"].as_array().unwrap() {
            let name = string(&row["name"]);
            let rating = format!(
                "{:+.3} ± {:.3}",
                row["rating"].as_f64().unwrap(),
                row["uncertainty"].as_f64().unwrap()
            );
            assert!(printed.contains(&rating));
            rest = rest.split_once(&format!("</span>{name}</a>")).unwrap().1.into();
            assert!(rest.split("</tr>").next().unwrap().contains(&rating), "{name}");
        }
    }

    // Each of a bot's four matches takes its stake, and each that it does not lose pays it.
    let best = &league["standings"][0];
    let changes = 8 - best["losses"].as_u64().unwrap() as usize;
    let address = string(
        &home.json(&format!("balance {} --log league.log", string(&best["name"])))["address"],
    );
    let account = page(&format!("accounts/{address}"));
    let points = account.split_once("points=\"").unwrap().1.split('"').next().unwrap();
    assert_eq!(points.split_whitespace().count(), 1 + changes);

    let cut_short = Server::start(home.command("ui --log league.log --to-height 3"));
    assert!(fetch(&format!("{}leaderboard", cut_short.url)).1.contains("has no standings"));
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

#[test]
fn a_form_that_was_said_not_to_have_arrived_stakes_nothing_if_it_then_does() {
    let home = Home::new();
    let ui = Server::start(home.command("ui --as alice"));
    let post = |fields: &str| submit(&ui, "", &format!("do=offer&{NEW_GAME}&height=0&{fields}")).0;
    assert_eq!([post("submission=7&resent"), post("submission=7")], [409; 2]);
    assert_eq!(home.json("status")["games"], 0);
    eventually("a new tap is taken", || post("submission=8") == 303);
}
