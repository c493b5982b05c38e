//! A node's HTTP, as another client meets it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::thread;

use rps_contract::{Action, Amount};
use rps_simulator::Key;
use serde_json::{Value, json};

use crate::support::*;

fn served() -> (Home, Server) {
    let home = Home::new();
    let node = Server::node(&home);
    (home, node)
}

fn payments(home: &Home, nonces: impl IntoIterator<Item = u64>) -> Vec<String> {
    let pay = Action::Transfer { to: Key::named("sink").address(), amount: Amount(1) };
    home.sign(&home.key("alice"), nonces.into_iter().map(|nonce| (nonce, pay.clone())))
}

#[test]
fn a_batch_is_one_block_with_a_result_for_each_transaction() {
    let (home, node) = served();
    let mut batch = payments(&home, [0, 1, 1, 7, 2, 2]);
    batch[4] = batch[4].replace(&batch[4][batch[4].len() - 100..], &"00".repeat(50));
    batch.insert(1, "not hex".into());
    let (status, reply) =
        post(&format!("{}/v1/transactions/batch", node.url), &json!({ "transactions": batch }));
    let results = reply["results"].as_array().unwrap().iter();
    let told: Vec<Value> = results
        .map(|result| result.get("nonce").unwrap_or(&result["error"]["code"]).clone())
        .collect();
    assert_eq!(
        (status, json!(told)),
        (200, json!([0, "malformed", 1, 1, "bad_nonce", "bad_signature", 2]))
    );
    assert_eq!(
        (&home.json("status")["height"], home.balance("alice")),
        (&json!(1), 100 * COIN - 3)
    );
}

#[test]
fn a_bad_request_gets_the_same_json_error_as_the_command_line() {
    let (home, node) = served();
    let url = |path: &str| format!("{}{path}", node.url);
    let (status, error) = get(&url("/v1/games/9"));
    assert_eq!(
        (status, error),
        (404, serde_json::from_slice(&home.run("show 9 --json").stdout).unwrap())
    );
    let cases = [
        (get(&url("/v1/games/one")), 400, "bad_request"),
        (get(&url("/v1/games?limit=1001")), 400, "bad_request"),
        (get(&url("/v1/games?phase=over")), 400, "bad_request"),
        (get(&url("/v1/accounts/0x12")), 400, "bad_request"),
        (get(&url("/v1/nothing")), 404, "bad_request"),
        (get(&url("/v1/faucet")), 405, "bad_request"),
        (post(&url("/v1/transactions"), &json!({ "tx": "00" })), 400, "bad_request"),
        (post(&url("/v1/transactions"), &json!({ "transaction": "00" })), 422, "malformed"),
        (
            post(&url("/v1/transactions"), &json!({ "transaction": "0".repeat(1 << 20) })),
            413,
            "too_large",
        ),
        (
            post(&url("/v1/transactions/batch"), &json!({ "transactions": vec![""; 1_001] })),
            400,
            "too_large",
        ),
        (
            post(
                &url("/v1/faucet"),
                &json!({ "address": home.address("bob"), "amount": "10000000001" }),
            ),
            400,
            "faucet_limit",
        ),
    ];
    for ((status, reply), expected_status, code) in cases {
        assert_eq!((status, &reply["error"]["code"]), (expected_status, &json!(code)), "{reply}");
    }
    assert_eq!(get(&url("/health")), (200, json!({ "status": "ok", "height": 0 })));
}

#[test]
fn a_class_calls_the_faucet_at_once_and_a_greedy_caller_is_slowed() {
    let (home, node) = served();
    let (url, body) =
        (format!("{}/v1/faucet", node.url), json!({ "address": home.address("bob") }));
    thread::scope(|scope| {
        (0..30).for_each(|_| _ = scope.spawn(|| assert_eq!(post(&url, &body).0, 200)))
    });
    assert_eq!(home.balance("bob"), 31 * 100 * COIN);
    let refused =
        (0..2_000).map(|_| post(&url, &body)).enumerate().find(|(_, (status, _))| *status != 200);
    let (allowed, (status, reply)) = refused.unwrap();
    assert!(allowed >= 270 && status == 429 && reply["error"]["code"] == "rate_limited");
}

#[test]
fn the_event_stream_resumes_from_a_height_and_then_follows() {
    let (home, node) = served();
    home.sealed_game("");
    let url = format!("{}/v1/events/stream?from=1", node.url);
    let reply = http().get(&url).header("Last-Event-ID", "3").call().unwrap();
    let mut lines = BufReader::new(reply.into_body().into_reader()).lines().map(Result::unwrap);
    let mut until_id = |id: &str| -> Vec<String> {
        let data = lines
            .by_ref()
            .take_while(|line| line != id)
            .filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
        data.map(|event| string(&event["type"])).collect()
    };
    assert_eq!(until_id("id: 4"), ["move_committed", "reveal_started"]);
    home.ok("reveal 1 --as bob");
    assert_eq!(until_id("id: 5"), ["move_revealed"]);
}

#[test]
fn a_stream_with_no_start_opens_with_the_id_to_resume_from() {
    let (home, node) = served();
    home.sealed_game("");
    // This waits until the node has seen the last of those blocks.
    get(&format!("{}/v1/status?after=3", node.url));
    let reply = http().get(format!("{}/v1/events/stream", node.url)).call().unwrap();
    let first = BufReader::new(reply.into_body().into_reader()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "id: 4");
}

#[test]
fn watch_follows_a_game_to_its_end() {
    let (mut home, node) = served();
    home.node = Some(node.url.clone());
    home.sealed_game("");
    let mut watcher =
        home.command("watch --game 1 --json").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(lines.next().unwrap()["type"], "game_created");
    home.all(&["create 5 --as bob", "reveal 1 --as alice", "reveal 1 --as bob"]);
    let rest: Vec<Value> = lines.collect();
    assert!(watcher.wait().unwrap().success() && rest.iter().all(|event| event["game"] == 1));
    assert_eq!((rest.len(), &rest[11]["amount"]), (12, &json!("200000000")));
}

#[test]
fn streams_are_limited_and_a_silent_client_is_cut_off() {
    let (_home, node) = served();
    let mut silent = TcpStream::connect(node.address()).unwrap();
    silent.write_all(b"GET /health HTTP/1.1\r\n").unwrap();
    let url = format!("{}/v1/events/stream", node.url);
    let streams: Vec<_> = (0..200).map(|_| http().get(&url).call().unwrap()).collect();
    assert!(streams.iter().all(|stream| stream.status() == 200));
    assert_eq!(get(&url).0, 503);
    assert_eq!(get(&format!("{}/health", node.url)).0, 200);

    let mut reply = String::new();
    silent.set_read_timeout(Some(PATIENCE)).unwrap();
    silent.read_to_string(&mut reply).unwrap();
    assert!(!reply.contains("200"));
}

#[test]
fn a_node_whose_disk_fails_stops_and_acknowledges_nothing() {
    let (home, mut node) = served();
    home.database().execute_batch("DROP TABLE history").unwrap();
    let payment = json!({ "transaction": payments(&home, [0])[0] });
    assert_eq!(post(&format!("{}/v1/transactions", node.url), &payment).0, 503);
    assert_eq!((node.child.wait().unwrap().code(), home.balance("alice")), (Some(3), 100 * COIN));
}

#[test]
fn other_sites_may_call_the_node_as_far_as_its_operator_lets_them_and_never_the_page() {
    const CLUB: &str = "https://club.example";
    let home = Home::new();
    let allows = |url: String, origin: &str| {
        let preflight = http()
            .options(url)
            .header("Origin", origin)
            .header("Access-Control-Request-Method", "POST");
        let reply =
            preflight.header("Access-Control-Request-Headers", "content-type").call().unwrap();
        reply.headers().get("access-control-allow-origin").is_some_and(|allowed| allowed == origin)
    };
    let paths =
        ["/v1/transactions", "/v1/games/9", "/openapi.json", "/v1/time", "/metrics", "/games"];
    for (options, origin, expected) in [
        ("", CLUB, [true, true, true, false, false, false]),
        ("--allow-origin '*'", CLUB, [true, true, true, false, false, false]),
        ("--allow-origin https://Club.example:443/", CLUB, [true, true, true, true, false, false]),
        ("--allow-origin https://club.example", "https://other.example", [false; 6]),
    ] {
        let node = Server::logged_node(&home, "", options);
        assert_eq!(
            paths.map(|path| allows(format!("{}{path}", node.url), origin)),
            expected,
            "{options}"
        );
        let missing =
            http().get(format!("{}/v1/games/9", node.url)).header("Origin", origin).call().unwrap();
        assert_eq!(missing.headers().contains_key("access-control-allow-origin"), expected[1]);
        let jump = http()
            .post(format!("{}/v1/time", node.url))
            .header("Origin", origin)
            .send_json(json!({ "to_ms": 1 }));
        assert_eq!(jump.unwrap().status() == 200, expected[3]);
    }
    let ui = Server::start(home.command("ui --as alice"));
    assert!(!allows(format!("{}pulse", ui.url), CLUB));
    home.fails("node --allow-origin club.example", 2, "bad_usage");
}
