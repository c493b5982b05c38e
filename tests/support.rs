//! Running the real binary in a home of its own.

mod net;
mod power_cut;
mod proxy;
mod server;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rps_contract::{Action, Context};
use rps_simulator::Key;
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT};

pub(crate) use net::Net;
pub(crate) use power_cut::{SystemCall, Trace};
pub(crate) use proxy::{Fate, Proxy, Reply, Request};
pub(crate) use server::{Server, get, http, is_running, lasting_port, post, post_batch, signal};

pub(crate) const RPS: &str = env!("CARGO_BIN_EXE_rps");
pub(crate) const COIN: u64 = 100_000_000;
/// Only for giving up on something that will never happen. No test passes by being quick.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// A path in the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A JSON string as a `String`.
#[track_caller]
pub(crate) fn string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}")).to_owned()
}

/// A field of a JSON object, as whatever type it is compared with.
#[track_caller]
pub(crate) fn field<T: serde::de::DeserializeOwned>(object: &Value, name: &str) -> T {
    T::deserialize(&object[name]).unwrap()
}

#[track_caller]
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

/// Tests that run in the background inherit ignored signals, and would pass them on. A handler is
/// not passed on, so this gives every child the default.
fn heed_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [SIGINT, SIGHUP, SIGQUIT] {
            signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
        }
    });
}

/// Whether a message has its error's code as a label, which the terminal has already printed.
fn repeats_code(message: &str, code: &str) -> bool {
    let label = format!("{}:", code.replace('_', " "));
    message.replace('_', " ").contains(&label)
}

/// A working folder, with an rps home inside it.
pub(crate) struct Home {
    folder: tempfile::TempDir,
    /// The node that its commands use.
    pub(crate) node: Option<String>,
}

impl Home {
    pub(crate) fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), node: None }
    }

    /// Alice and Bob with 100 RPS each, on a manual clock.
    pub(crate) fn new() -> Self {
        let home = Self::empty();
        home.ok("init alice bob --clock manual");
        home
    }

    /// The same home, whose commands are given this passphrase.
    pub(crate) fn with_passphrase(self, passphrase: &str) -> Self {
        self.write("passphrase", passphrase);
        self
    }

    pub(crate) fn with_node(self, url: &str) -> Self {
        Self { node: Some(url.into()), ..self }
    }

    /// One funded key, on someone else's node.
    pub(crate) fn guest(name: &str, url: &str) -> Self {
        let home = Self::empty().with_node(url);
        home.all(&[&format!("key new {name}"), &format!("fund {name}")]);
        home
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("home/ledger.db")).unwrap()
    }

    /// Any program, set up so that `rps` means this home.
    pub(crate) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        heed_signals();
        let path = env::var_os("PATH").unwrap_or_default();
        let folders =
            Path::new(RPS).parent().map(PathBuf::from).into_iter().chain(env::split_paths(&path));
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("PATH", env::join_paths(folders).unwrap()).env("RPS_HOME", self.path("home"));
        command.env("RPS_NODE", self.node.clone().unwrap_or_default()).env_remove("RPS_ACCOUNT");
        let passphrase = Some(self.path("passphrase")).filter(|file| file.exists());
        command.env("RPS_PASSPHRASE_FILE", passphrase.unwrap_or_default());
        command.env("NO_PROXY", "127.0.0.1").env_remove("CLICOLOR_FORCE");
        command.env_remove("CURL_CA_BUNDLE");
        // The tests share one cache of compilers, which is not the user's.
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = self.program(RPS);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub(crate) fn shell(&self, script: &str) -> Output {
        self.program("sh").args(["-c", script]).output().unwrap()
    }

    pub(crate) fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(
            output.status.success(),
            "rps {line}: {}{}",
            text(&output.stdout),
            text(&output.stderr)
        );
        text(&output.stdout)
    }

    #[track_caller]
    pub(crate) fn all(&self, lines: &[&str]) {
        for line in lines {
            self.ok(line);
        }
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("--json {line}"))).unwrap()
    }

    /// The message of a command that must fail with this status and code.
    #[track_caller]
    pub(crate) fn fails(&self, line: &str, status: i32, code: &str) -> String {
        let output = self.run(&format!("--json {line}"));
        let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let found = (output.status.code(), json["error"]["code"].as_str());
        assert_eq!(
            found,
            (Some(status), Some(code)),
            "rps {line}: {json} {}",
            text(&output.stderr)
        );
        let message = string(&json["error"]["message"]);
        assert!(!repeats_code(&message, code), "rps {line}: error[{code}]: {message}");
        message
    }

    #[track_caller]
    pub(crate) fn balance(&self, account: &str) -> u64 {
        string(&self.json(&format!("balance {account}"))["balance"]).parse().unwrap()
    }

    #[track_caller]
    pub(crate) fn address(&self, name: &str) -> String {
        string(&self.json(&format!("key export {name}"))["address"])
    }

    pub(crate) fn key(&self, name: &str) -> Key {
        Key::from_text(&self.ok(&format!("key export {name}"))).unwrap()
    }

    /// Each action at its nonce, signed for this home's ledger, as hex.
    pub(crate) fn sign(
        &self,
        key: &Key,
        actions: impl IntoIterator<Item = (u64, Action)>,
    ) -> Vec<String> {
        let status = self.json("status");
        let context =
            Context { chain_id: field(&status, "chain_id"), now_ms: field(&status, "time_ms") };
        let sign = |(nonce, action)| key.authorize(&context, nonce, action).to_bytes();
        actions.into_iter().map(sign).map(const_hex::encode).collect()
    }

    #[track_caller]
    pub(crate) fn head(&self) -> String {
        string(&self.json("status")["head"])
    }

    /// Game 1, in which Alice has committed to rock and Bob to scissors.
    #[track_caller]
    pub(crate) fn sealed_game(&self, terms: &str) {
        self.ok(&format!("create 1RPS {terms} --as alice"));
        self.all(&["join 1 --as bob", "commit 1 rock --as alice", "commit 1 scissors --as bob"]);
    }

    /// The same, played to Alice's win.
    #[track_caller]
    pub(crate) fn won_game(&self) {
        self.sealed_game("");
        self.all(&["reveal 1 --as alice", "reveal 1 --as bob"]);
    }
}
