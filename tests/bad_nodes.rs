//! Commands against a node that is newer, lies, is reset, or stands behind a proxy.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

/// Alice and Bob, whose node is reached through a proxy that answers as it likes.
fn behind(answer: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> (Home, Server) {
    let mut home = Home::new();
    let node = Server::node(&home);
    home.node = Some(Proxy::with(node.address(), answer).url);
    (home, node)
}

#[test]
fn a_node_that_shows_a_refused_signature_for_the_nonce_gets_one_payment_and_no_exit_0() {
    let refused = Mutex::new(None);
    let (home, _node) = behind(move |request| {
        let mut refused = refused.lock().unwrap();
        match (request.is_post, &*refused) {
            (true, None) => {
                *refused = Some(request.body.clone());
                request.forward()
            }
            (true, Some(_)) => request.forward().and(Some(Reply::error(422, "bad_nonce"))),
            (false, Some(signed)) if request.path.ends_with("/transactions/0") => {
                Some(Reply::new(200, &**signed))
            }
            _ if request.path.starts_with("/v1/transactions/") => {
                Some(Reply::error(404, "no_such_transaction"))
            }
            _ => request.forward(),
        }
    });
    home.fails("transfer bob 500RPS --as alice", 1, "insufficient_funds");
    assert!(home.fails("transfer bob 1 --as alice", 3, "in_doubt").contains("rps history"));
    assert_eq!(home.balance("bob"), 100 * COIN + 1);
}

#[test]
fn a_newer_nodes_fields_and_events_are_passed_over() {
    let (home, _node) = behind(|request| {
        Some(request.forward()?.edited(|value| {
            for list in ["events", "story"] {
                let event = json!({ "type": "cheered", "height": 1, "time_ms": 0, "game": 1 });
                value
                    .get_mut(list)
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .for_each(|list| list.push(event.clone()));
            }
            value
                .as_object_mut()
                .into_iter()
                .for_each(|fields| drop(fields.insert("colour".into(), "red".into())));
        }))
    });
    home.all(&["transfer bob 1 --as alice", "history bob"]);
    home.sealed_game("");
    home.ok("reveal 1 --as bob");
    assert_eq!(home.json("play 1 --as alice")["outcome"], "won");
    assert_eq!(home.balance("alice"), 101 * COIN - 1);
}

#[test]
fn a_reply_to_a_send_that_cannot_be_read_is_in_doubt() {
    let (home, _node) = behind(|request| {
        let reply = request.forward()?;
        Some(if request.path.starts_with("/v1/transactions") {
            Reply::new(200, "{}")
        } else {
            reply
        })
    });
    assert!(home.fails("transfer bob 1 --as alice", 3, "not_a_node").contains("in doubt"));
    assert_eq!(home.balance("bob"), 100 * COIN + 1);
}

#[test]
fn a_client_that_is_told_to_slow_down_waits_as_told_and_tries_again() {
    let refusals: [fn() -> Reply; 2] =
        [|| Reply::new(429, "<h1>Slow down</h1>"), || Reply::error(429, "rate_limited")];
    for (refusal, line) in refusals.into_iter().zip(["transfer bob 1 --as alice", "fund bob 1"]) {
        let told_at = Mutex::new(None);
        let (home, _node) = behind(move |request| {
            let since = request.is_post.then(|| told_at.lock().unwrap().replace(Instant::now()));
            if since.is_none_or(|at| at.is_some_and(|at| at.elapsed() >= Duration::from_secs(2))) {
                return request.forward();
            }
            let mut reply = refusal();
            reply.headers += "retry-after: 2\r\n";
            Some(reply)
        });
        home.ok(line);
        assert_eq!(home.balance("bob"), 100 * COIN + 1);
    }
}

#[test]
fn a_download_that_is_cut_blames_the_network_and_writes_nothing() {
    let (home, _node) = behind(|request| {
        let mut reply = request.forward()?;
        reply.body.truncate(reply.body.len() - if request.path == "/v1/log" { 200 } else { 0 });
        Some(reply)
    });
    home.won_game();
    home.fails("export game.log", 3, "network");
    home.fails("replay", 3, "network");
    assert!(!home.path("game.log").exists());
}

#[test]
fn loopback_is_never_proxied_and_a_proxy_that_fails_is_named_without_its_password() {
    let home = Home::new();
    let (node, asked) = (Server::node(&home), std::sync::Arc::new(AtomicUsize::new(0)));
    let counter = asked.clone();
    let proxy = Proxy::with(node.address(), move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        Some(Reply::new(502, ""))
    });
    let status = |url: &str| {
        let mut command = home.command(&format!("status --node {url}"));
        let address = proxy.url.replace("//", "//me:proxy-secret@");
        command.envs(
            ["http_proxy", "https_proxy", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, &address)),
        );
        command.env_remove("NO_PROXY").env_remove("no_proxy").output().unwrap()
    };
    assert!(status(node.address()).status.success() && asked.load(Ordering::Relaxed) == 0);
    let told = text(&status("http://you:node-secret@node.invalid/path-secret").stderr);
    assert!(told.contains("http_proxy") && !told.contains("secret"), "{told}");
    assert!(told.contains("CONNECT") && !told.contains("`rps node`"), "{told}");
    assert!(asked.load(Ordering::Relaxed) > 0);
}

/// Answers as RFC 1928 says, and then connects the client to `node`, whatever host it asked for.
fn serve_socks(mut client: TcpStream, node: &str) -> io::Result<()> {
    let mut request = [0; 512];
    for reply in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
        assert!(client.read(&mut request)? > 0);
        client.write_all(reply)?;
    }
    let node = TcpStream::connect(node)?;
    let (mut from_client, mut to_node) = (client.try_clone()?, node.try_clone()?);
    thread::spawn(move || io::copy(&mut from_client, &mut to_node));
    io::copy(&mut &node, &mut client).map(drop)
}

#[test]
fn a_node_is_reached_through_a_socks_proxy() {
    let home = Home::new();
    let node = Server::node(&home);
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy_url = format!("socks5h://{}", proxy.local_addr().unwrap());
    let node_address = node.address().to_owned();
    thread::spawn(move || serve_socks(proxy.accept()?.0, &node_address));

    let mut status = home.command("status --node http://node.invalid");
    let output = status.env("all_proxy", proxy_url).env_remove("http_proxy").output().unwrap();
    assert!(text(&output.stdout).contains(&home.head()), "{}", text(&output.stderr));

    let dead_proxy = format!("socks5h://127.0.0.1:{}", lasting_port());
    let told = text(&status.env("all_proxy", dead_proxy).output().unwrap().stderr);
    assert!(told.contains("all_proxy") && told.contains("check that proxy"), "{told}");
}

#[test]
fn a_download_goes_on_to_the_next_node_when_one_is_busy() {
    let home = Home::new();
    let node = Server::node(&home);
    let busy = Proxy::with(node.address(), |request| match request.path.as_str() {
        "/v1/log" => Some(Reply::error(503, "busy")),
        _ => request.forward(),
    });
    home.ok(&format!("export game.log --node {},{}", busy.url, node.url));
}

#[test]
fn a_password_in_the_address_is_sent_as_a_header() {
    let home = Home::new();
    let node = Server::node(&home);
    let proxy = Proxy::new(node.address(), &[Fate::Answered]);
    // The example of RFC 7617.
    home.ok(&format!("status --node {}", proxy.url.replace("//", "//Aladdin:open%20sesame@")));
    assert!(proxy.sent().contains("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="));
}

#[test]
#[ignore = "needs openssl"]
fn a_private_authority_is_trusted_once_ssl_cert_file_names_it() {
    let home = Home::new();
    let make = "openssl req -x509 -newkey rsa:2048 -nodes -days 2";
    let script = format!(
        "{make} -subj /CN=ca -keyout ca.key -out ca.pem && mkdir v1 && rps --json status > v1/status &&
         {make} -subj /CN=node -keyout node.key -out node.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    );
    assert!(home.shell(&script).status.success());
    let mut server = home.program("openssl");
    server
        .args("s_server -accept 127.0.0.1:0 -WWW -no_dhe -key node.key -cert node.pem".split(' '));
    let server = Server::start(server);
    let line = format!("status --node https://{}", server.url.trim_start_matches("ACCEPT "));
    assert!(home.fails(&line, 3, "network").contains("SSL_CERT_FILE"));
    let output = home.command(&line).env("SSL_CERT_FILE", "ca.pem").output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));

    let other = format!("{make} -subj /CN=other -keyout other.key -out other.pem 2>/dev/null");
    let overruled = format!("{other}; CURL_CA_BUNDLE=other.pem SSL_CERT_FILE=ca.pem rps {line}");
    let advice = text(&home.shell(&overruled).stderr);
    assert!(advice.contains("CURL_CA_BUNDLE can name"), "{advice}");

    let mut authority = home.program("openssl");
    authority.args("s_server -accept 127.0.0.1:0 -WWW -no_dhe -key ca.key -cert ca.pem".split(' '));
    let authority = Server::start(authority);
    let url = format!("https://{}", authority.url.trim_start_matches("ACCEPT "));
    let advice =
        text(&home.shell(&format!("CURL_CA_BUNDLE=ca.pem rps status --node {url}")).stderr);
    assert!(advice.contains("CA:FALSE") && !advice.contains("`rps node`"), "{advice}");
}

#[test]
fn a_bot_a_page_and_a_watcher_follow_their_node_to_a_new_chain() {
    let (old, new) = (Home::empty(), Home::empty());
    let mut node = Server::restartable_node(&old);
    let [alice, bob] = ["alice", "bob"].map(|name| Home::guest(name, &node.url));
    let ui = Server::start(alice.command("ui"));
    let _bot = Server::quiet(
        bob.command("bot --max-stake 1RPS --strategy constant").stdout(Stdio::null()),
    );
    let _watcher = Server::quiet(
        alice.command("watch --json").stdout(std::fs::File::create(alice.path("seen")).unwrap()),
    );
    let paper_wins = |transactions: u64| {
        eventually("the bot commits", || alice.json("show 1")["committed"][1] == true);
        let form = [("do", "commit"), ("game", "1"), ("round", "1"), ("move", "paper")];
        assert_eq!(crate::page::act(&ui, Some(&format!("http://{}", ui.address())), &form), 303);
        eventually("both reveal", || alice.json("show 1")["outcome"] == "won");
        assert_eq!(alice.json("status")["transactions"], transactions);
    };
    alice.ok("create 1RPS");
    paper_wins(8);

    node.kill();
    node.restart(&new);
    bob.ok("fund bob");
    alice.all(&["fund alice", "create 12345"]);
    paper_wins(8);
    eventually("the watcher shows the new chain's offer", || {
        alice.read("seen").contains("\"12345\"")
    });
}

#[test]
fn play_outlasts_an_outage_that_begins_as_its_offer_lands() {
    let landed_at = Mutex::new(None);
    let (home, _node) = behind(move |request| {
        if landed_at
            .lock()
            .unwrap()
            .is_some_and(|at: Instant| at.elapsed() < Duration::from_secs(4))
        {
            return Some(Reply::new(502, ""));
        }
        if request.is_post {
            landed_at.lock().unwrap().get_or_insert_with(Instant::now);
        }
        request.forward()
    });
    let mut play = home.command("play --bet 1RPS --as alice");
    let mut play = Server::quiet(play.stdout(std::fs::File::create(home.path("told")).unwrap()));
    eventually("it waits for an opponent", || home.read("told").contains("anyone may join"));
    assert!(play.terminate().success());
    assert_eq!(home.balance("alice"), 100 * COIN);
}

#[test]
fn play_that_is_stopped_while_its_node_is_down_names_the_game_at_risk() {
    let home = Home::new();
    let mut node = Server::restartable_node(&home);
    let mut play = home.command(&format!("play --bet 1RPS --as alice --node {}", node.url));
    play.stdout(std::fs::File::create(home.path("told")).unwrap());
    let play = play.stderr(Stdio::piped()).spawn().unwrap();
    eventually("it waits for an opponent", || home.read("told").contains("anyone may join"));
    node.kill();
    signal("TERM", play.id().into());
    let output = play.wait_with_output().unwrap();
    assert!(text(&output.stderr).contains("forfeits it. To resume: rps play 1"), "{output:?}");
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn after_a_restore_a_bot_finds_offers_whose_ids_it_has_seen_and_play_gives_up_a_lost_game() {
    let (mut home, restored) = (Home::new(), Home::empty());
    home.ok("export backup.log");
    restored.ok(&format!("import {}", home.path("backup.log").display()));
    home.all(&["create 9 --as alice", "create 9 --as alice", "create 9 --as alice"]);
    let mut node = Server::restartable_node(&home);
    let proxy = Proxy::new(node.address(), &[Fate::Answered]);
    home.node = Some(proxy.url.clone());
    let _bot = Server::quiet(&mut home.command("bot --max-stake 1 --as bob"));
    let mut play = Server::start(home.command("play 3 --as alice"));
    eventually("the bot has looked twice", || proxy.sent().matches("phase=waiting").count() > 3);

    node.kill();
    restored.write("alice.txt", home.ok("key export alice"));
    restored.all(&["key import alice alice.txt", "create 1", "create 9"]);
    node.restart(&restored);
    eventually("the bot joins", || home.json("show 1")["phase"] == "commit");
    assert_eq!(play.child.wait().unwrap().code(), Some(1));
}
