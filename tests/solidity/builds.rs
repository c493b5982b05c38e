//! How a contract is compiled.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;

/// Enough to show that the game is built, drafted and played.
const FAIR_PLAY: &str = "--cases 20";

/// `Sound.sol`, which imports its token in this way.
fn importing(path: &str) -> String {
    edited(&example("Sound.sol"), &[("./Token.sol", path)])
}

impl Project {
    /// Runs the command with only this folder on the PATH.
    fn fuzz_with_path(&self, folder: &str, arguments: &str) -> Fuzzed {
        Fuzzed::of(self.command(arguments).env("PATH", self.home.path(folder)))
    }
}

#[test]
fn what_stops_a_build_is_named_with_its_fix_before_any_compiler_is_needed() {
    let project = Project::with(&[
        ("Old.sol", "pragma solidity 0.4.11; contract Old {}"),
        ("Odd.sol", "pragma solidity newest; contract Odd {}"),
        ("Mixed.sol", "pragma solidity ^0.8.0; import './Old.sol';"),
        ("Package.sol", "import '@open/zeppelin/Token.sol';"),
        ("Remix.sol", "import 'https://example.com/Token.sol';"),
        ("Rare.sol", "pragma solidity 0.7.1; contract Rare {}"),
        ("Huge.sol", &" ".repeat(5 << 20)),
        ("foundry/foundry.toml", ""),
        ("foundry/src/Game.sol", "contract Game {}"),
        ("abi.json", "[]"),
        ("torn.json", "{\"abi\":"),
    ]);
    for (arguments, parts) in [
        ("Old.sol", ["0.4.11 in Old.sol", "widen a pragma"]),
        ("Odd.sol", ["`pragma solidity newest`", "^0.8.20"]),
        ("Mixed.sol", ["0.4.11 in Old.sol", "^0.8.0 in Mixed.sol"]),
        ("Package.sol", ["imports @open/zeppelin/Token.sol", "`npm install @open/zeppelin`"]),
        ("Remix.sol", ["https://example.com", "install the package with npm"]),
        ("Rare.sol", ["`npm` is not on the PATH", "install Node.js, or solc 0.7.1"]),
        ("Huge.sol", ["Huge.sol", "over 4 MiB"]),
        ("foundry/src/Game.sol", ["`forge` is not on the PATH", "install Foundry"]),
        ("abi.json", ["no contract with an `abi`", "vyper -f combined_json"]),
        ("torn.json", ["is not JSON", "build it again"]),
        ("Absent.sol", ["cannot read Absent.sol", "No such file"]),
        ("Game.vy", ["neither a .sol file", "vyper -f combined_json"]),
        ("adapter.py", ["neither a .sol file", "after `--`"]),
        ("--replay foundry", ["needs a contract", "rps fuzz Game.sol --replay DIR"]),
    ] {
        project.fuzz_with_path("nothing", arguments).assert_refused(&parts);
    }
}

#[test]
#[ignore = "needs Node.js"]
fn imports_are_found_above_and_in_node_modules_and_a_build_is_kept() {
    let project = Project::with(&[
        (
            "a b=c:d/contracts/Sound.sol",
            &format!("\u{feff}{}", importing("../lib/All.sol").replace('\n', "\r\n")),
        ),
        ("a b=c:d/lib/All.sol", "pragma solidity >=0.5.0; import \"@coins/erc20/Token.sol\";"),
        ("node_modules/@coins/erc20/Token.sol", &example("Token.sol")),
    ]);
    let arguments = format!("'a b=c:d/contracts/Sound.sol' {FAIR_PLAY}");
    project.fuzz(&arguments).assert_sound();
    project.fuzz_with_path("nothing", &arguments).assert_sound();

    project.write("node_modules/@coins/erc20/Token.sol", "contract Token { oops }");
    project.fuzz(&arguments).assert_refused(&[
        "does not compile with solc 0.8.",
        "--> node_modules/@coins/erc20/Token.sol:1:",
    ]);
}

#[test]
#[ignore = "needs Node.js"]
fn an_installed_solc_is_used_if_it_fits() {
    let project = Project::with(&[("Game.sol", &fixed_with(&[])), ("bin/empty", "")]);
    let node = text(&project.home.shell("command -v node").stdout);
    symlink(node.trim(), project.home.path("bin/node")).unwrap();
    symlink(repository("tests/contracts/solc"), project.home.path("bin/solc")).unwrap();
    let with_empty_cache = |file: &str| {
        let mut command = project.command(&format!("{file} {FAIR_PLAY}"));
        Fuzzed::of(
            command
                .env("PATH", project.home.path("bin"))
                .env("XDG_CACHE_HOME", project.home.path("cache")),
        )
    };
    with_empty_cache("Game.sol").assert_sound();
    project.write("Duel.sol", &contract("Duel.sol"));
    with_empty_cache("Duel.sol").assert_refused(&["`npm` is not on the PATH", "solc 0.4.26"]);
}

#[test]
#[ignore = "needs Node.js"]
fn a_wide_pragma_gets_the_series_in_which_it_compiles() {
    let old = edited(&contract("Duel.sol"), &[("^0.4.24", "^0.4.24 || ^0.8.0")]);
    let fuzzed = Project::with(&[("Duel.sol", &old)]).fuzz(&format!("Duel.sol {FAIR_PLAY}"));
    fuzzed.assert_sound();
}

#[test]
#[ignore = "needs Node.js"]
fn of_several_games_in_a_file_one_is_named() {
    let source = example("Naive.sol")
        + "contract Twin is Naive {} contract Coin { function mint() external {} }";
    let project = Project::with(&[("Games.sol", &source)]);
    project
        .fuzz("Games.sol")
        .assert_refused(&["several contracts (Naive, Twin)", "`rps fuzz Games.sol:Naive`"]);
    project.fuzz("Games.sol:Third").assert_refused(&["no contract Third", "Coin, Naive, Twin"]);
    assert_eq!(
        project.fuzz(&format!("Games.sol:Twin {FAIR_PLAY}")).json["adapter"],
        "TwinAdapter.sol"
    );
}

#[test]
#[ignore = "needs Node.js and forge"]
fn a_foundry_project_is_built_with_its_own_settings() {
    let settings = "[profile.default]\nvia_ir = true\noptimizer = true\ndynamic_test_linking = true\nremappings = ['coin/=vendor/erc20/']\n";
    let project = Project::with(&[
        ("foundry.toml", settings),
        ("src/Sound.sol", &importing("coin/Token.sol")),
        ("vendor/erc20/Token.sol", &example("Token.sol")),
        ("test/README", ""),
    ]);
    let fuzzed = project.fuzz(&format!("src/Sound.sol {FAIR_PLAY}"));
    fuzzed.assert_sound();
    assert_eq!(fuzzed.json["adapter"], "test/SoundAdapter.sol");
    assert_eq!(
        text(&project.home.shell("ls -d out cache test/*").stdout),
        "test/README\ntest/SoundAdapter.sol\n"
    );

    project.write("vendor/erc20/Token.sol", "contract Token { oops }");
    project
        .fuzz("src/Sound.sol")
        .assert_refused(&["forge cannot build", "vendor/erc20/Token.sol:1:"]);
}

#[test]
#[ignore = "needs Node.js and forge"]
fn a_builds_json_stands_in_for_its_source_and_is_read_anew() {
    let project = Project::with(&[
        ("foundry.toml", ""),
        ("src/Match.sol", &contract("Match.sol")),
        ("src/Naive.sol", &example("Naive.sol")),
    ]);
    let build = || {
        assert!(project.program("forge").args(["build", "src"]).output().unwrap().status.success())
    };
    build();
    project.fuzz(&format!("out/Match.sol/Match.json {FAIR_PLAY}")).assert_sound();

    let artifact: Value =
        serde_json::from_str(&project.home.read("out/Naive.sol/Naive.json")).unwrap();
    let [abi, code] = [&artifact["abi"], &artifact["bytecode"]["object"]];
    let hardhat =
        json!({ "contractName": "Naive", "abi": abi, "bytecode": code, "linkReferences": {} });
    let vyper =
        json!({ "version": "0.4.3", "contracts/my-game.vy": { "abi": abi, "bytecode": code } });
    project.write("hardhat.json", &hardhat.to_string());
    project.write("vyper.json", &vyper.to_string());
    for (file, call) in [
        ("out/Naive.sol/Naive.json", "Naive.cancel("),
        ("hardhat.json", "Naive.cancel("),
        ("vyper.json", "my_game.cancel("),
    ] {
        assert_has(&project.fuzz(&format!("{file} --cases 600")).stories(), &[call]);
    }

    project.write("src/Naive.sol", &edited(&example("Naive.sol"), &FIXES[..1]));
    build();
    assert!(
        !project.fuzz("out/Naive.sol/Naive.json --cases 600").stories().contains("alice cancels\n")
    );
}
