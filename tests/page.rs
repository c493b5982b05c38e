//! The page, without a browser: what its screens show, and who may open them.

mod finding;
mod forms;

use crate::support::*;

const NEW_GAME: &str = "bet=1&bond=&wins=2&gestures=3&timeout=5m";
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
