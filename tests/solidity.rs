//! `fuzz` on a contract in Solidity.
//!
//! `adapters` tests those that are written by hand, `drafts` those that the command writes,
//! `builds` how a contract is compiled, and `exported` the Foundry tests, under the real `forge`.

mod adapters;
mod builds;
mod drafts;
mod exported;

use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::support::*;

/// The `solc` and `forge` of `npm ci --prefix tests/contracts`.
const TOOLS: &str = "tests/contracts/node_modules";

/// Replacements that fix the four faults of `Naive.sol`, and leave its commitment as it is.
const FIXES: [(&str, &str); 4] = [
    ("address(0) || block.timestamp <= game.deadline, \"too late\"", "address(0), \"too late\""),
    ("msg.value == game.bet,", "msg.value == game.bet && commitment != game.commitments[0],"),
    (
        "require(game.moves[0] + game.moves[1] != 0, \"nobody has revealed\");",
        "require(game.players[1] != address(0)); if (game.moves[0] + game.moves[1] == 0) return refund(game);",
    ),
    (
        "require(paid, \"the payment failed\");",
        "if (!paid) owed[player] += amount; }
        mapping(address => uint256) owed;
        function withdraw() external {
            uint256 amount = owed[msg.sender];
            owed[msg.sender] = 0;
            (bool paid,) = msg.sender.call{value: amount}(\"\");
            require(paid);",
    ),
];

fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/targets/evm/{name}"))).unwrap()
}

fn contract(name: &str) -> String {
    fs::read_to_string(repository(&format!("tests/contracts/{name}"))).unwrap()
}

#[track_caller]
fn edited(source: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "no `{old}` in\n{source}");
        source.replace(old, new)
    })
}

/// `Naive.sol` with its fixes, and then these changes.
fn fixed_with(replacements: &[(&str, &str)]) -> String {
    edited(&edited(&example("Naive.sol"), &FIXES), replacements)
}

/// A folder of contracts.
struct Project {
    home: Home,
}

/// What the command printed with `--json`.
struct Fuzzed {
    status: i32,
    json: Value,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self { home: Home::empty() };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.home.path(name).parent().unwrap()).unwrap();
        self.home.write(name, text);
    }

    /// A program for which `forge` is on the PATH, and compiles with npm's solc.
    fn program(&self, program: &str) -> Command {
        let mut command = self.home.program(program);
        let path = env::var_os("PATH").unwrap();
        let tools = [repository(TOOLS).join(".bin")].into_iter().chain(env::split_paths(&path));
        command.env("PATH", env::join_paths(tools).unwrap()).env("FOUNDRY_OFFLINE", "true");
        command.env("FOUNDRY_SOLC", repository("tests/contracts/solc"));
        command
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(RPS);
        command.args(["--json", "fuzz"]).args(shlex::split(arguments).unwrap());
        command
    }

    fn fuzz(&self, arguments: &str) -> Fuzzed {
        Fuzzed::of(&mut self.command(arguments))
    }
}

impl Fuzzed {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let json = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", text(&output.stderr)));
        Self { status: output.status.code().unwrap(), json }
    }

    fn findings(&self) -> &[Value] {
        self.json["findings"].as_array().unwrap_or_else(|| panic!("{:#}", self.json))
    }

    /// The first property that each fault breaks.
    fn faults(&self) -> Vec<String> {
        let faults = self.findings().chunk_by(|a, b| a["fault"] == b["fault"]);
        faults.map(|findings| string(&findings[0]["property"])).collect()
    }

    fn stories(&self) -> String {
        self.findings().iter().map(|finding| string(&finding["story"]) + "\n").collect()
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(self.status, 0, "{}{}", self.stories(), self.json["assumptions"]);
    }

    #[track_caller]
    fn assert_refused(&self, parts: &[&str]) {
        assert_eq!(self.status, 2, "{:#}", self.json);
        assert_has(&string(&self.json["error"]["message"]), parts);
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}
