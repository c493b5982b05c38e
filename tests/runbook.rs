//! The recipes of `docs/hosting.md`, run as they are printed but for their paths and ports.

use std::fs;
use std::process::Stdio;

use crate::manual::blocks;
use crate::support::*;

pub(crate) fn recipes(page: &str, kind: &str) -> Vec<String> {
    let page = fs::read_to_string(repository(page)).unwrap();
    blocks(&page, kind).into_iter().map(str::to_owned).collect()
}

/// A machine inside a test's folder.
struct Host {
    home: Home,
    port: u16,
}

impl Host {
    fn new() -> Self {
        let host = Self { home: Home::empty(), port: lasting_port() };
        host.run(&format!("mkdir -p bin target/release; ln -s {RPS} target/release; cp {RPS} bin"));
        host
    }

    fn recipe(&self, kind: &str, containing: &str) -> String {
        let mut recipes = recipes("docs/hosting.md", kind).into_iter();
        let recipe = recipes.find(|recipe| recipe.contains(containing)).unwrap();
        let places = [("/usr/local/bin", "bin"), ("/var/lib/rps", "home"), ("/etc/ssl/rps", ".")];
        let place = |recipe: String, (there, here)| {
            recipe.replace(there, self.home.path(here).to_str().unwrap())
        };
        places.into_iter().fold(recipe, place).replace("7070", &self.port.to_string())
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        let output = self.home.shell(&format!("set -e\n{script}"));
        assert!(output.status.success(), "{script}: {}", text(&output.stderr));
        text(&output.stdout) + &text(&output.stderr)
    }

    fn start_service(&self, more: &str) -> Server {
        let unit = self.recipe("systemd", "[Service]");
        let line = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
        let mut shell = self.home.program("sh");
        shell.args(["-c", &format!("exec {line} {more}")]);
        Server::start(shell)
    }
}

#[test]
#[ignore = "needs systemd-analyze and curl"]
fn the_unit_is_sound_and_an_upgrade_keeps_a_live_game() {
    let host = Host::new();
    host.home.write("rps.service", host.recipe("systemd", "[Service]"));
    assert_eq!(host.run("systemd-analyze verify ./rps.service"), "");

    let mut node = host.start_service("");
    let [alice, bob] = crate::network::sealed_game([&node.url, &node.url], "");
    let upgrade = host.recipe("sh", "systemctl restart");
    let (before, after) = upgrade.split_once("systemctl restart rps").unwrap();
    host.run(before);
    assert!(node.terminate().success());
    let _node = host.start_service("");
    assert!(host.run(after).contains(r#""status":"ok""#));
    alice.ok("reveal 1");
    assert_eq!(bob.json("reveal 1")["winner"], alice.address("alice"));
    assert!(host.run("rps replay --home before-upgrade-*").contains("6 transactions"));
}

#[test]
#[ignore = "needs nginx, openssl and curl"]
fn behind_the_proxy_a_client_works_over_tls_and_each_caller_has_an_allowance() {
    let (host, port) = (Host::new(), lasting_port());
    let _node = host.start_service("--faucet-rate 1/1h");
    host.run(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem -subj /CN=rps \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    let site = host.recipe("nginx", "proxy_pass").replace("443", &format!("127.0.0.1:{port}"));
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let folders = folders.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let frame = "daemon off; master_process off; pid nginx.pid; events {}";
    host.home.write("nginx.conf", format!("{frame} http {{ access_log off; {folders} {site} }}"));
    let mut nginx = host.home.program("nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(host.home.path(""));
    let _nginx = Server::quiet(nginx.stdout(Stdio::null()));
    eventually("it listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());

    let url = format!("https://127.0.0.1:{port}");
    let player = format!("export SSL_CERT_FILE=fullchain.pem RPS_HOME=player RPS_NODE={url}");
    host.run(&format!("{player}; rps key new alice; rps fund; rps create 1RPS"));
    let curl = "curl -s -o /dev/null -w '%{http_code}' --cacert fullchain.pem";
    let call = |from: &str| {
        let (body, lie) =
            (format!(r#"{{"address": "0x{:064}"}}"#, 1), "X-Forwarded-For: 192.0.2.1");
        host.run(&format!("{curl} --interface {from} -H '{lie}' --json '{body}' {url}/v1/faucet"))
    };
    assert_eq!(["127.0.0.2", "127.0.0.2", "127.0.0.3"].map(call), ["200", "429", "200"]);
    assert_eq!(host.run(&format!("{curl} {url}/metrics")), "404");
}

#[test]
#[ignore = "needs promtool and curl"]
fn prometheus_reads_the_metrics_and_the_alerts_and_every_name_in_the_manual_exists() {
    let host = Host::new();
    let node = host.start_service("");
    assert_eq!(get(&format!("{}/v1/games/1", node.url)).0, 404);
    host.home.write("rules.yml", host.recipe("yaml", "groups:"));
    assert!(host.run("promtool check rules rules.yml").contains("4 rules"));
    host.run(&format!("curl -sf {}/metrics > metrics; promtool check metrics < metrics", node.url));
    let (page, metrics) =
        (fs::read_to_string(repository("docs/hosting.md")), host.home.read("metrics"));
    let page = page.unwrap();
    let words = page.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let names = Vec::from_iter(words.filter(|word| word.starts_with("rps_")));
    let is_served =
        |name: &&str| metrics.lines().any(|line| line.split([' ', '{']).next() == Some(name));
    assert!(names.len() > 10 && names.iter().all(is_served), "{names:?} {metrics}");
}
