//! A devnet of real validators.

use std::process::{Child, Stdio};

use serde_json::Value;

use super::*;

pub(crate) struct Net {
    pub(crate) home: Home,
    pub(crate) devnet: Server,
    pub(crate) validators: Vec<Value>,
    /// The processes of validators that were started again by hand.
    restarted: Vec<(usize, Server, Child)>,
}

impl Net {
    pub(crate) fn start() -> Self {
        Self::in_home(Home::empty())
    }

    /// Runs the devnet in the folder `net`, which is made if need be.
    pub(crate) fn in_home(home: Home) -> Self {
        let (devnet, validators) = Self::launch(&home);
        Self { home, devnet, validators, restarted: Vec::new() }
    }

    pub(crate) fn launch(home: &Home) -> (Server, Vec<Value>) {
        let devnet = Server::start(home.command("devnet net --json"));
        let validators =
            serde_json::from_str::<Value>(&devnet.url).unwrap()["validators"].as_array().cloned();
        let validators = validators.unwrap_or_else(|| panic!("{}", devnet.url));
        (devnet, validators)
    }

    pub(crate) fn url(&self, index: usize) -> String {
        string(&self.validators[index]["url"])
    }

    pub(crate) fn pids(&self, index: usize) -> [u64; 2] {
        ["engine_pid", "node_pid"].map(|name| self.validators[index][name].as_u64().unwrap())
    }

    pub(crate) fn height(&self, index: usize) -> u64 {
        self.health(index).1["height"].as_u64().unwrap()
    }

    pub(crate) fn health(&self, index: usize) -> (u16, Value) {
        get(&format!("{}/health", self.url(index)))
    }

    /// All the validators, for `--node`.
    pub(crate) fn list(&self) -> String {
        string(&serde_json::from_str::<Value>(&self.devnet.url).unwrap()["nodes"])
    }

    pub(crate) fn kill(&mut self, index: usize) {
        if let Some(place) = self.restarted.iter().position(|(known, ..)| *known == index) {
            let (_, _node, mut engine) = self.restarted.remove(place);
            engine.kill().unwrap();
            engine.wait().unwrap();
        } else {
            for pid in self.pids(index) {
                signal("KILL", pid);
                eventually("it has gone", || !signal("0", pid));
            }
        }
    }

    pub(crate) fn restart(&mut self, index: usize) {
        self.restart_with(index, &[]);
    }

    pub(crate) fn restart_with(&mut self, index: usize, engine_options: &[&str]) {
        let listen = self.url(index).replace("http://", "");
        let node = Server::start(
            self.home.command(&format!("node --validator net/node{index} --listen {listen}")),
        );
        let folder = self.home.path(&format!("net/node{index}"));
        let _ = fs::remove_file(folder.join("rpc.sock"));
        let mut engine = self.home.program("cometbft");
        engine.args(["start", "--home", "."]).args(engine_options);
        engine.current_dir(folder).stdout(Stdio::null());
        self.restarted.push((index, node, engine.spawn().unwrap()));
    }

    pub(crate) fn await_step(&self, index: usize) {
        let target = self.height(0);
        eventually("it catches up", || self.height(index) >= target && self.health(index).0 == 200);
    }

    /// Exports each validator's log, and replays them all offline to one height.
    pub(crate) fn assert_agreement(&self) {
        let all = || 0..self.validators.len();
        let height = all().map(|index| self.height(index)).min().unwrap();
        let heads = all().map(|index| {
            self.home.ok(&format!("export chain.log --yes --node {}", self.url(index)));
            self.home.json(&format!("replay chain.log --to-height {height}"))["head"].clone()
        });
        let heads: Vec<Value> = heads.collect();
        assert!(heads.iter().all(|head| *head == heads[0]), "{heads:?}");
    }
}

impl Drop for Net {
    fn drop(&mut self) {
        while let Some(&(index, ..)) = self.restarted.last() {
            self.kill(index);
        }
        if self.devnet.child.try_wait().unwrap().is_none() {
            self.devnet.terminate();
        }
    }
}
