//! `ui --guests`, without a browser.

mod as_a_node;
#[cfg(target_os = "linux")]
mod resting;

use std::io::Write;
use std::thread;

use serde_json::Value;

use crate::page::{fetch, read};
use crate::support::*;

pub(crate) struct Host {
    pub(crate) ui: Server,
    own_url: String,
    pub(crate) link: String,
}

impl Host {
    pub(crate) fn start(home: &Home, port: u16) -> Self {
        Self::of(Server::start(home.command(&format!("ui --json --guests 127.0.0.1:{port}"))))
    }

    pub(crate) fn of(ui: Server) -> Self {
        let urls: Value = serde_json::from_str(&ui.url).unwrap();
        Self { own_url: string(&urls["url"]), link: string(&urls["guest_url"]), ui }
    }

    fn origin(&self) -> String {
        Vec::from_iter(self.link.split('/').take(3)).join("/")
    }

    fn post(&self, cookie: &str, path: &str, form: &str) -> ureq::http::Response<ureq::Body> {
        let request = http().post(format!("{}{path}", self.link)).header("Origin", self.origin());
        request
            .header("Cookie", cookie)
            .content_type("application/x-www-form-urlencoded")
            .send(form)
            .unwrap()
    }

    /// Sends a form until it has an answer, as the page's script does.
    fn act(&self, cookie: &str, form: &str) -> (u16, String) {
        std::iter::repeat_with(|| read(self.post(cookie, "", form)))
            .find(|reply| reply.0 != 202)
            .unwrap()
    }

    pub(crate) fn page(&self, cookie: &str, path: &str) -> (u16, String) {
        read(http().get(format!("{}{path}", self.link)).header("Cookie", cookie).call().unwrap())
    }

    pub(crate) fn welcome(&self, nickname: &str) -> String {
        let reply = self.post("", "", &format!("do=welcome&nickname={nickname}"));
        reply.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
    }

    /// Has the second join an offer of the first's, and gives the game.
    fn pair(&self, home: &Home, [one, two]: [&str; 2], timeout: &str) -> u64 {
        let height = home.json("status")["height"].clone();
        let offer =
            format!("do=offer&bet=1&bond=&wins=1&gestures=3&timeout={timeout}&height={height}");
        let game = self.act(one, &offer).1.rsplit('/').next().unwrap().parse().unwrap();
        let terms = &home.json(&format!("show {game}"))["terms"];
        assert_eq!(
            self.act(two, &format!("do=join&game={game}&terms={terms}&height={height}")).0,
            303
        );
        game
    }

    /// A home with the key that this guest downloads, which uses the link as its node.
    fn laptop(&self, cookie: &str) -> Home {
        let laptop = Home::empty().with_node(&self.link);
        laptop.write("rps-key.txt", read(self.post(cookie, "key", "")).1);
        laptop.ok("key import me rps-key.txt");
        laptop
    }

    fn commit(&self, cookie: &str, game: u64, gesture: &str) -> u16 {
        self.act(cookie, &format!("do=commit&game={game}&round=1&move={gesture}&height=0")).0
    }
}

#[test]
fn a_guest_is_known_beside_another_sites_cookie_that_is_not_ascii() {
    let home = Home::empty();
    let host = Host::start(&home, 0);
    let cookies = format!("town=Málaga; {}", host.welcome("Sam"));
    let mut connection = std::net::TcpStream::connect(&host.origin()["http://".len()..]).unwrap();
    let path = &host.link[host.origin().len()..];
    write!(connection, "GET {path} HTTP/1.0\r\nCookie: {cookies}\r\n\r\n").unwrap();
    let page = std::io::read_to_string(connection).unwrap();
    assert!(page.contains("Sam") && !page.contains("Start playing"), "{page}");
}

#[test]
fn a_class_of_forty_joins_and_plays_at_once() {
    let home = Home::empty();
    let host = Host::start(&home, 0);
    thread::scope(|scope| {
        for desk in 0..20 {
            let (host, home) = (&host, &home);
            scope.spawn(move || {
                let [left, right] =
                    ["left", "right"].map(|side| host.welcome(&format!("{side}+{desk}")));
                let game = host.pair(home, [&left, &right], "5m");
                assert_eq!(
                    [host.commit(&left, game, "paper"), host.commit(&right, game, "rock")],
                    [303; 2]
                );
                eventually("it is won", || {
                    host.page(&left, &format!("games/{game}")).1.contains("You won")
                });
            });
        }
    });
    let board = home.json("leaderboard --limit 100")["leaderboard"].clone();
    let nets = Vec::from_iter(board.as_array().unwrap().iter().map(|row| string(&row["net"])));
    assert_eq!(nets, [["100000000"; 20], ["-100000000"; 20]].concat());
    assert_eq!(home.json("key list")["keys"].as_array().unwrap().len(), 1);
}

#[test]
fn a_guest_is_nobody_else_and_reaches_nothing_of_the_hosts() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let [ana, ben, eve] = ["Ana", "Ben", "Eve"].map(|name| host.welcome(name));
    let game = host.pair(&home, [&ana, &ben], "5m");
    assert_eq!(
        [
            host.commit(&eve, game, "rock"),
            host.commit("rps_guest=00", game, "rock"),
            host.commit("", game, "rock")
        ],
        [422, 403, 403]
    );
    assert_eq!(host.post("", "key", "").status(), 403);
    for origin in ["null", "http://127.0.0.1:1", "https://elsewhere.example"] {
        let forged = http()
            .post(format!("{}key", host.link))
            .header("Cookie", &ana)
            .header("Origin", origin);
        assert_eq!(forged.send_empty().unwrap().status(), 403);
    }

    let token = host.own_url.split('/').nth(3).unwrap();
    for path in [
        "/",
        "/games",
        "/pulse",
        "/v1/status",
        &format!("/{token}/1/"),
        &format!("/{}/", "0".repeat(32)),
    ] {
        assert_eq!(fetch(&format!("{}{path}", host.origin())).0, 403, "{path}");
    }
    for path in [
        "",
        "games/1",
        "nowhere",
        &format!("{token}/1/"),
        &format!("accounts/{}", home.address("alice")),
    ] {
        let page = host.page(&ana, path).1;
        assert!(
            !page.contains(token) && !page.contains("Play as") && !page.contains("ed25519"),
            "{path}"
        );
    }
    assert!(
        fetch(&format!("{}games/1", host.own_url)).1.contains("Ana"),
        "the host sees nicknames"
    );
}

#[test]
fn nicknames_and_requests_have_limits_that_are_told() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let ana = host.welcome("Ana");
    for (nickname, told) in
        [("ANA", "taken"), ("%D0%B0lice", "taken"), ("", "needs a letter"), (&"x".repeat(25), "24")]
    {
        let (status, page) = host.act("", &format!("do=welcome&nickname={nickname}"));
        assert!(status == 400 && page.contains(told), "{nickname}");
    }
    let twice = [(); 2].map(|()| host.welcome(&format!("Ben&token={:064}", 7)));
    assert_eq!(twice[0], twice[1], "a double click makes one guest");

    assert!(host.act(&ana, "do=fund").1.contains("under 10 RPS"));
    assert_eq!(host.post(&ana, "", &"x".repeat(9_000)).status(), 413);
    let offer = |bet: u32| {
        host.act(
            &ana,
            &format!("do=offer&bet=0.{bet:03}&bond=&wins=1&gestures=3&timeout=5m&height=0"),
        )
    };
    assert!((1..=20).all(|bet| offer(bet).0 == 303) && offer(21).1.contains("20 games"));
    let refused = (0..100_000).map(|_| host.page(&ana, "pulse").0).find(|&status| status != 200);
    assert_eq!((refused, host.page(&twice[0], "").0), (Some(429), 200));
    home.fails("ui --guests 127.0.0.1:0", 2, "being_served");
}

#[test]
fn the_link_the_guests_and_their_games_outlast_any_time_that_the_host_is_down() {
    let (home, port) = (Home::empty(), lasting_port());
    let mut host = Host::start(&home, port);
    let [ana, ben] = ["Ana", "Ben"].map(|name| host.welcome(name));
    let game = host.pair(&home, [&ana, &ben], "1m");
    host.commit(&ana, game, "paper");
    host.ui.kill();
    let stopped = home.json("status")["time_ms"].clone();
    thread::sleep(std::time::Duration::from_millis(1_500));
    assert_eq!(home.json("status")["time_ms"], stopped);

    // A backup is the same home.
    home.ok("backup copy");
    assert!(home.shell("rm -r home && mv copy home").status.success());
    let again = Host::start(&home, port);
    assert_eq!((&again.link, again.commit(&ben, game, "rock")), (&host.link, 303));
    eventually("Ana wins", || again.page(&ben, "games/1").1.contains("Ana won"));
    eventually("the clock runs", || {
        home.json("status")["time_ms"].as_u64() > stopped.as_u64().map(|ms| ms + 1_000)
    });
}

#[test]
fn a_challenge_reaches_the_one_person_that_it_names() {
    let (home, port) = (Home::new(), lasting_port());
    let mut host = Host::start(&home, port);
    let [_, ben] = ["Ana", "Ben"].map(|name| host.welcome(name));
    host.ui.kill();
    assert!(text(&home.run("key new Ana").stderr).contains("now called \"Ana (guest)\""));
    let host = Host::start(&home, port);
    let challenge = |name: &str| {
        let terms = "bet=1&bond=&wins=1&gestures=3&timeout=5m&height=99";
        host.act(&ben, &format!("do=challenge&opponent={name}&{terms}")).0
    };
    assert_eq!(["computer", "faucet", "Ana", "Ana+(guest)"].map(challenge), [400, 400, 303, 303]);
    let invited = [1, 2].map(|game| home.json(&format!("show {game}"))["invited"].clone());
    assert!(invited[0] == home.address("Ana") && invited[1] != invited[0]);
}

#[test]
fn a_move_that_is_sent_again_after_a_restart_is_not_said_to_have_played_nothing() {
    let (home, port) = (Home::empty(), lasting_port());
    let mut host = Host::start(&home, port);
    let [ana, ben] = ["Ana", "Ben"].map(|name| host.welcome(name));
    let game = host.pair(&home, [&ana, &ben], "5m");
    host.commit(&ana, game, "paper");
    host.ui.kill();
    let host = Host::start(&home, port);
    assert_eq!(
        [host.commit(&ana, game, "paper&resent"), host.commit(&ana, game, "rock")],
        [303, 422]
    );
}

#[test]
fn a_sign_in_link_is_shown_only_to_its_guest_and_the_host_and_outlasts_a_new_link() {
    let (home, port) = (Home::empty(), lasting_port());
    let mut host = Host::start(&home, port);
    let [ana, ben] = ["Ana", "Ben"].map(|name| host.welcome(name));
    let address = string(&home.json("balance Ana")["address"]);
    let account = format!("accounts/{address}");
    let qr_code = format!("invitation.svg?guest={address}");
    let page = host.page(&ana, &account).1;
    let token = &page.split_once("signin/").unwrap().1[..64];
    assert!(fetch(&format!("{}{account}", host.own_url)).1.contains(token));
    for other in [ben.as_str(), ""] {
        assert!(!host.page(other, &account).1.contains(token));
        assert_eq!(host.page(other, &qr_code).0, 404);
    }

    host.ui.kill();
    std::fs::remove_file(home.path("home/guests/link.json")).unwrap();
    let again = Host::start(&home, port);
    assert_eq!(host.page("", &format!("signin/{token}")).0, 303);
    assert_eq!(host.page("", &format!("signin/{:064}", 0)).0, 403);
    assert_eq!([host.page(&ana, "").0, host.page("", "").0], [200, 403]);

    // The cookie that every port of the host is sent opens nothing without the current link.
    let reply = host.post(&ana, "", "do=welcome");
    let cookie = reply.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("Path=/;") && !cookie.contains(token), "{cookie}");
    let returning = cookie.split(';').next().unwrap();
    assert!(again.page(returning, "").1.contains("class=\"clip\">Ana"));
    let renamed = format!("rps_guest={}", returning.split_once('=').unwrap().1);
    assert_eq!([host.page(returning, "").0, host.page(&renamed, "").0], [403; 2]);
}

#[test]
fn the_hosts_commands_know_guests_and_each_computer_is_known_by_its_key() {
    let home = Home::empty();
    home.ok("init computer --clock manual");
    let host = Host::start(&home, 0);
    let terms = "bet=1&bond=&wins=1&gestures=3&timeout=5m";
    let guests = ["Sam", "Ana+Mar%C3%ADa"].map(|name| host.welcome(name));
    for (game, guest) in (1..).zip(&guests) {
        host.act(guest, &format!("do=practise&strategy=constant&{terms}"));
        host.commit(guest, game, "paper");
        eventually("it is won", || home.json(&format!("show {game}"))["outcome"] == "won");
    }
    assert!(home.ok("show 1").contains("Sam's computer joined game 1."));
    assert_eq!([home.balance("Sam"), home.balance("'ana maría'")], [101 * COIN; 2]);
    assert!(home.fails("create 1RPS --as Sam", 2, "no_such_key").contains("Sam is a guest"));
    let leaders = host.page("", "leaderboard").1;
    assert!(leaders.contains("Sam&#39;s computer") && leaders.contains("Ana María&#39;s computer"));

    assert_eq!(host.act(&guests[0], &format!("do=challenge&opponent=computer&{terms}")).0, 303);
    assert_eq!(home.json("show 3")["invited"], home.address("computer"));
    home.all(&["join 3", "commit 3 rock"]);
    host.commit(&guests[0], 3, "paper");
    eventually("it is over", || host.page(&guests[0], "games/3").1.contains("value=\"rematch\""));
}
