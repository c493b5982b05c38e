//! The recipes of `docs/hosting.md` and `docs/validators.md`, run as they are printed but for their paths and ports.

use std::fs;
use std::process::{Command, Stdio};

use crate::manual::blocks;
use crate::support::*;

pub(crate) fn recipes(page: &str, kind: &str) -> Vec<String> {
    let page = fs::read_to_string(repository(page)).unwrap();
    blocks(&page, kind).into_iter().map(str::to_owned).collect()
}

/// A test for `promtool`, in which every batch takes 5 to 10 s.
const SLOW_BATCHES: &str = r#"
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'rps_request_duration_seconds_bucket{route="/v1/transactions/batch",le="5"}', values: 0+0x20 }
      - { series: 'rps_request_duration_seconds_bucket{route="/v1/transactions/batch",le="10"}', values: 0+9x20 }
      - { series: 'rps_request_duration_seconds_bucket{route="/v1/transactions/batch",le="+Inf"}', values: 0+9x20 }
    alert_rule_test:
      - { eval_time: 20m, alertname: SlowTransactions, exp_alerts: [exp_labels: { route: /v1/transactions/batch }] }
"#;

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
        let pages = ["docs/hosting.md", "docs/validators.md"];
        let mut recipes = pages.into_iter().flat_map(|page| recipes(page, kind));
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

    /// What systemd would run for the unit that contains these words, with `more` arguments.
    fn service(&self, containing: &str, more: &str) -> Command {
        let unit = self.recipe("systemd", containing);
        let setting = |name| unit.lines().find_map(|line| line.strip_prefix(name));
        let folder = setting("WorkingDirectory=").unwrap_or("/");
        let before = setting("ExecStartPre=").unwrap_or("true");
        let start = setting("ExecStart=").unwrap();
        let mut shell = self.home.program("sh");
        shell.args(["-c", &format!("cd {folder} && {before} && exec {start} {more}")]);
        shell
    }

    fn start_service(&self, more: &str) -> Server {
        Server::start(self.service("[Service]", more))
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
fn a_restore_brings_back_the_backup() {
    let host = Host::new();
    let mut node = host.start_service("");
    let alice = Home::guest("alice", &node.url);
    host.run("rps backup backups/monday");
    alice.ok("fund alice");

    let restore = host.recipe("sh", "systemctl stop").replace("-R rps:", "-R $(id -u)");
    let (_, steps) = restore.split_once("systemctl stop rps").unwrap();
    assert!(node.terminate().success());
    host.run(steps.trim().strip_suffix("systemctl start rps").unwrap());
    let _node = host.start_service("");
    assert_eq!(alice.balance("alice"), 100 * COIN);
    // With this, the home would be a link, and the recipe would move only that.
    assert!(!host.recipe("systemd", "[Service]").contains("DynamicUser"));
}

#[test]
#[ignore = "needs systemd-analyze and cometbft"]
fn a_validators_units_are_sound_and_restart_an_engine_that_was_killed() {
    let host = Host::new();
    host.run(&format!(
        "rps devnet net --hosts 127.0.0.1; mv net/node0 home-validator; ln -s $(command -v cometbft) bin
         sed -i s/:26656/:{}/ home-validator/config/config.toml",
        lasting_port()
    ));
    for name in ["rps-validator.service", "rps-engine.service"] {
        host.home.write(name, host.recipe("systemd", &format!("# {name}")));
    }
    assert_eq!(host.run("systemd-analyze verify ./rps-validator.service ./rps-engine.service"), "");

    let node = Server::start(host.service("# rps-validator", ""));
    for _ in 0..2 {
        let mut engine = Server::quiet(host.service("# rps-engine", "").stdout(Stdio::null()));
        assert_eq!(Home::guest("alice", &node.url).balance("alice"), 100 * COIN);
        engine.kill();
    }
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
    host.home.write("slow.yml", SLOW_BATCHES);
    host.run("promtool test rules slow.yml");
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
