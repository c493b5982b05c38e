//! `ui --guests`, without a browser.

use std::io::Write;
use std::thread;

use rps_client::bodies::Submission;
use rps_contract::{Action, Amount, Context, Terms};
use serde_json::{Value, json};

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
fn the_link_serves_as_a_node_for_the_hosts_ledger_or_for_their_node() {
    let operator = Home::empty();
    let node = Server::node(&operator);
    for home in [Home::empty(), Home::empty().with_node(&node.url)] {
        let host = Host::start(&home, 0);
        let laptop = host.laptop(&host.welcome("Ana"));
        let played = laptop.shell("yes paper | rps play --against constant --best-of 9 --bet 5RPS");
        assert!(played.status.success(), "{}", text(&played.stderr));
        assert_eq!(home.json("show 1")["score"], json!([5, 0]));
        assert_eq!(laptop.balance("me"), 105 * COIN);

        laptop.ok("room create lounge 1RPS");
        for question in ["games", "history", "leaderboard", "room list", "block 1"] {
            laptop.ok(question);
        }
        assert_eq!(laptop.json("replay")["transactions"], home.json("status")["transactions"]);
    }
}

#[test]
fn the_link_takes_any_funded_key_within_a_guests_limits_and_keeps_the_clock_closed() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let friend = Home::empty().with_node(&host.link);
    friend.ok("key new friend");
    friend.fails("room create free 1RPS", 2, "guest_limit");
    friend.fails("fund", 2, "no_faucet");
    friend.fails("time advance 1h", 2, "guest_limit");
    assert_eq!(home.json("status")["time_ms"], 0);

    let address = friend.address("friend");
    home.ok(&format!("transfer {address} 50RPS --yes --as alice"));
    for _ in 0..20 {
        friend.ok("create 1RPS");
    }
    assert!(friend.fails("create 1RPS", 2, "guest_limit").contains("20 games"));
    friend.all(&["cancel 1", "create 1RPS"]);

    let wrong_link = format!("{}/{}/", host.origin(), "0".repeat(32));
    assert!(
        friend.fails(&format!("status --node {wrong_link}"), 2, "bad_url").contains("has ended")
    );
}

#[test]
fn a_batch_through_the_link_is_counted_transaction_by_transaction() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let context = Context { chain_id: field(&home.json("status"), "chain_id"), now_ms: 0 };
    let send_all = |name: &str, count: u64, action: Action| {
        let key = home.key(name);
        let sign = |nonce| key.sign(key.draft(&context, nonce, action.clone()));
        let batch: Vec<String> =
            (0..count).map(|nonce| Submission::new(&sign(nonce)).transaction).collect();
        post_batch(host.link.trim_end_matches('/'), &batch)
    };
    let offers =
        send_all("alice", 21, Action::CreateGame { terms: Terms::new(Amount(1)), opponent: None });
    assert_eq!(offers, [vec!["ok"; 20], vec!["guest_limit"]].concat());

    let transfer = Action::Transfer { to: home.key("alice").address(), amount: Amount(1) };
    let transfers = send_all("bob", 100, transfer.clone());
    assert!(
        transfers[..60].iter().all(|result| result == "ok")
            && transfers.contains(&"rate_limited".into())
    );
    assert_eq!(send_all("bob", 60, transfer), ["ok"; 60], "a repeat is not counted");
}

#[test]
fn the_faucet_pays_a_guest_once_by_what_they_own() {
    let home = Home::new();
    let host = Host::start(&home, 0);
    let ana = host.welcome("Ana");
    let laptop = host.laptop(&ana);
    laptop.ok("create 95RPS");
    assert!(!host.page(&ana, "").1.contains("Get 100 RPS"));
    assert!(host.act(&ana, "do=fund").1.contains("owns 100 RPS"));
    laptop.fails("fund", 2, "faucet_limit");

    let give_away = |amount: &str| laptop.ok(&format!("transfer {} {amount}", home.address("bob")));
    laptop.ok("cancel 1");
    give_away("100RPS");
    let form = format!("do=fund&height={}", home.json("status")["height"]);
    home.all(&["transfer Ana 1RPS --as alice", "fund Ana 1RPS"]);
    assert_eq!([host.act(&ana, &form).0, host.act(&ana, &form).0], [303; 2]);
    assert_eq!(home.balance("Ana"), 102 * COIN);

    give_away("100RPS");
    laptop.fails("fund me 101RPS", 2, "faucet_limit");
    laptop.fails("fund me 1", 2, "faucet_limit");
    for _ in 0..9 {
        laptop.ok("fund");
        give_away("100RPS");
    }
    assert!(laptop.fails("fund", 2, "faucet_limit").contains("10 times, and then"));
}

#[test]
fn beating_the_computer_is_no_way_round_the_faucets_limit() {
    let home = Home::empty();
    let host = Host::start(&home, 0);
    let ana = host.welcome("Ana");
    let practise = |bet: u64| {
        host.act(
            &ana,
            &format!("do=practise&strategy=constant&bet={bet}&bond=&wins=1&gestures=3&timeout=5m"),
        )
    };
    for (game, bet) in (1..).zip([100, 200, 400, 300]) {
        assert_eq!(practise(bet).0, 303);
        host.commit(&ana, game, "paper");
        eventually("it is won", || home.json(&format!("show {game}"))["outcome"] == "won");
    }
    assert!(
        practise(1).1.contains("10 times, and then")
            && practise(1_001).1.contains("at most 1000 RPS")
    );
    assert_eq!(home.balance("Ana"), 1_100 * COIN);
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

/// How often the threads of a process have gone to sleep.
#[cfg(target_os = "linux")]
fn sleeps_by_thread(pid: u32) -> Vec<u64> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let statuses =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("status")).ok());
    let count = |status: String| {
        status
            .lines()
            .find_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse().ok())
    };
    statuses.filter_map(count).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn guests_who_wait_in_games_rest_and_wake_for_what_concerns_them() {
    let (home, port) = (Home::new(), lasting_port());
    let mut host = Host::start(&home, port);
    let guests: Vec<String> = (0..20).map(|desk| host.welcome(&format!("desk+{desk}"))).collect();
    for pair in guests.chunks(2) {
        host.pair(&home, [&pair[0], &pair[1]], "5m");
    }
    host.commit(&guests[0], 1, "rock");
    host.ui.kill();
    let host = Host::start(&home, port);
    thread::sleep(std::time::Duration::from_secs(4));
    // A thread that polls the ledger sleeps 50 times a second. A few do, for all the guests.
    let polling =
        sleeps_by_thread(host.ui.child.id()).into_iter().filter(|&sleeps| sleeps > 100).count();
    assert!(polling < 10, "{polling} threads poll");

    home.ok("time advance 6m");
    eventually("every game is claimed", || home.json("games --live")["games"] == json!([]));
    assert_eq!(home.json("show 1")["outcome"], "forfeit");
}
