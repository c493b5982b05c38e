//! The page, without a browser.

use crate::support::*;

const HOSTILE: &str = "<script>alert(1)</script>\"'&";

fn fetch(url: &str) -> (u16, String) {
    let mut reply = http().get(url).call().unwrap();
    let policy = reply.headers().get("content-security-policy").unwrap().to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    let target = reply.headers().get("location").map(|target| target.to_str().unwrap().to_owned());
    (reply.status().as_u16(), target.unwrap_or_else(|| reply.body_mut().read_to_string().unwrap()))
}

pub(crate) fn act(ui: &Server, origin: Option<&str>, form: &[(&str, &str)]) -> u16 {
    let request = http().post(format!("{}act", ui.url));
    let request =
        origin.into_iter().fold(request, |request, origin| request.header("Origin", origin));
    request.send_form(form.iter().copied()).unwrap().status().as_u16()
}

/// Follows every link, and returns every page.
fn crawl(server: &Server) -> Vec<String> {
    let root = format!("http://{}", server.address());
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
            assert!(link.starts_with(['/', '?', '#']), "{link} leaves the site");
            let link = if link.starts_with('?') {
                format!("{}{link}", url.split('?').next().unwrap())
            } else {
                format!("{root}{link}")
            };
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
    ];
    for (query, place) in places {
        assert_eq!(find(query), (303, format!("/{place}")));
    }
    assert_eq!(
        [find("%3Cb%3E").0, find(&"00".repeat(32)).0, fetch(&format!("{}/games/9", node.url)).0],
        [404; 3]
    );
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
