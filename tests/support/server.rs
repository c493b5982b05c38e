//! Commands that keep running, and talking to them.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use rps_client::random_bytes;
use serde_json::Value;

use super::Home;

/// A process that is killed when dropped.
pub(crate) struct Server {
    pub(crate) child: Child,
    /// Its first line, which for a node or a page is its URL.
    pub(crate) url: String,
}

impl Server {
    #[track_caller]
    pub(crate) fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let server = Self { child, url: line.trim().into() };
        assert!(!server.url.is_empty(), "{command:?} printed nothing");
        server
    }

    /// A process whose output is not waited for.
    pub(crate) fn quiet(command: &mut Command) -> Self {
        Self { child: command.stderr(Stdio::null()).spawn().unwrap(), url: String::new() }
    }

    #[track_caller]
    pub(crate) fn node(home: &Home) -> Self {
        Self::start(home.command("node --listen 127.0.0.1:0"))
    }

    /// A node with these options, which logs to `node.log`. `before` is run in its shell first.
    #[track_caller]
    pub(crate) fn logged_node(home: &Home, before: &str, options: &str) -> Self {
        let line = format!("{before}\nexec rps node --listen 127.0.0.1:0 {options} 2>node.log");
        let mut shell = home.program("sh");
        shell.args(["-c", &line]);
        Self::start(shell)
    }

    /// The sum of the node's metrics whose lines start with `name`.
    pub(crate) fn metric(&self, name: &str) -> f64 {
        let reply = http().get(format!("{}/metrics", self.url)).call().unwrap();
        let text = reply.into_body().read_to_string().unwrap();
        let lines = text.lines().filter_map(|line| line.strip_prefix(name));
        let lines = lines.filter(|rest| rest.starts_with([' ', '{']));
        lines.map(|rest| rest.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    /// A node on a port that no other test's connection can take while it is down.
    pub(crate) fn restartable_node(home: &Home) -> Self {
        Self::start(home.command(&format!("node --listen 127.0.0.1:{}", lasting_port())))
    }

    pub(crate) fn address(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }

    pub(crate) fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub(crate) fn restart(&mut self, home: &Home) {
        *self = Self::start(home.command(&format!("node --listen {}", self.address())));
    }

    pub(crate) fn terminate(&mut self) -> ExitStatus {
        signal("TERM", self.child.id().into());
        self.child.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A free port below those that the system hands out.
pub(crate) fn lasting_port() -> u16 {
    let ports =
        std::iter::repeat_with(|| 10_000 + u16::from_le_bytes(random_bytes().unwrap()) % 10_000);
    ports.take(100).find(|&port| std::net::TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// Sends a signal, and says whether the process was there.
pub(crate) fn signal(name: &str, pid: u64) -> bool {
    Command::new("sh")
        .args(["-c", &format!("kill -{name} {pid} 2>/dev/null")])
        .status()
        .unwrap()
        .success()
}

/// Whether a process exists on Linux, and is not one that has ended and awaits its parent.
pub(crate) fn is_running(pid: u64) -> bool {
    std::fs::read_link(format!("/proc/{pid}/exe")).is_ok()
}

pub(crate) fn http() -> ureq::Agent {
    let config =
        ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    config.timeout_global(Some(super::PATIENCE)).build().new_agent()
}

fn answer(reply: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> (u16, Value) {
    let mut reply = reply.unwrap();
    (reply.status().as_u16(), reply.body_mut().read_json().unwrap())
}

pub(crate) fn get(url: &str) -> (u16, Value) {
    answer(http().get(url).call())
}

pub(crate) fn post(url: &str, body: &Value) -> (u16, Value) {
    answer(http().post(url).send_json(body))
}

/// Posts a batch, and gives each transaction's error code, or `ok`.
pub(crate) fn post_batch(url: &str, batch: &[String]) -> Vec<String> {
    let body = serde_json::json!({ "transactions": batch });
    let (status, reply) = post(&format!("{url}/v1/transactions/batch"), &body);
    assert_eq!(status, 200, "{reply}");
    let code = |result: &Value| result["error"]["code"].as_str().unwrap_or("ok").to_owned();
    reply["results"].as_array().unwrap().iter().map(code).collect()
}
