//! The JSON that scripts rely on. `SNAPSHOTS=overwrite` rewrites the files; a diff may only add.

use serde_json::Value;
use snapbox::{Data, assert_data_eq};

use crate::golden::golden_home;
use crate::support::*;

const COMMANDS: &[&str] = &[
    "status",
    "balance alice",
    "show 4",
    "block 1",
    "games --limit 1",
    "history bob --limit 1",
    "leaderboard --limit 1",
    "room list",
    "view get_game_state 1",
    "view get_game_players 6",
    "view is_game_joinable 6",
    "view get_commitment_status 7",
    "view get_reveal_status 8",
    "view compute_hash rock 00",
    "hash rock",
    "watch --game 3",
    "export out.log",
    "replay out.log",
    "replay",
    "diff out.log ledger.jsonl",
    "import out.log --clock manual --home restored",
    "init dave --clock manual --home fresh",
    "key new erin",
    "key import frank home/keys/bob.key --home fresh",
    "key export erin",
    "key list --home fresh",
    "fund erin 5",
    "transfer bob 1 --as erin",
    "transfer bob 1 --as alice --dry-run",
    "transfer bob 1 --as erin --sign-only",
    "create 1 --as erin",
    "cancel --as erin",
    "join 6 --as bob",
    "commit 6 rock --as bob",
    "reveal 8 --as alice",
    "time advance 6m",
    "claim 6 --as bob",
    "room create den 1 --as erin",
    "room update 3 2 --as erin",
    "room enter 3 --as bob",
    "room close 3 --as erin",
    "play 3 --as alice",
    "bot --max-stake 1 --games 0 --as erin",
    "demo",
    "run one.rps",
    "simulate --games 2 --strategies constant",
    "league constant never-commits --rounds 1 --repeat 1 --seed 0",
    "fuzz --cases 1 --seed 1",
    "check --rounds 1",
    "transfer bob 1 --as alice --unsigned",
    "evidence list --home club",
    "evidence check proof.json",
    "key remove frank --home fresh --yes",
    "show 99",
    "create 0.1",
    "replay cut.jsonl",
    "export later.log",
    "diff out.log later.log",
];

/// Hashes, keys and addresses are pinned by the golden files. Here only their form matters.
fn redact(value: &mut Value) {
    match value {
        Value::String(text) if text.len() >= 32 => {
            let digits = text.len() - text.trim_end_matches(|c: char| c.is_ascii_hexdigit()).len();
            if digits >= 32 {
                *text = format!("{}<{digits} hex>", &text[..text.len() - digits]);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(redact),
        Value::Object(fields) => {
            // Words for people, and the size of a search, may change.
            for name in ["message", "bounds", "properties", "states", "script"] {
                fields.get_mut(name).into_iter().for_each(|value| *value = "<any>".into());
            }
            fields.values_mut().for_each(redact);
        }
        _ => {}
    }
}

fn snapshot(name: &str, actual: &str) {
    assert_data_eq!(actual, Data::read_from(&repository("tests/snapshots").join(name), None).raw());
}

/// Runs command lines, one after another, in a copy of the golden home. Each gives its JSON
/// documents and its exit status. `HEX` stands for a signed transaction, and `HASH` for a past one.
fn runner() -> impl Fn(&str) -> (Vec<Value>, i32) {
    let home = golden_home();
    home.write("one.rps", "account alice 1");
    home.write("cut.jsonl", &home.read("ledger.jsonl")[..1_500]);
    let signed = string(&home.json("fund bob 1 --sign-only")["transaction"]);
    let tx = string(&home.json("block 1")["transactions"][0]["tx"]);
    move |line| {
        let output =
            home.run(&format!("--json {}", line.replace("HEX", &signed).replace("HASH", &tx)));
        let documents =
            text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        (documents, output.status.code().unwrap())
    }
}

#[test]
fn the_json_of_each_command_is_unchanged() {
    let run = runner();
    let with_values = ["tx decode HEX", "tx submit HEX", "tx show HASH", "completions fish"];
    let record = |line: &&str| {
        let (documents, status) = run(line);
        let documents: String = documents
            .into_iter()
            .map(|mut json| (redact(&mut json), format!("{json:#}\n")).1)
            .collect();
        format!("$ rps {line}\n{documents}exit {status}\n\n")
    };
    snapshot("commands.txt", &with_values.iter().chain(COMMANDS).map(record).collect::<String>());
}

#[test]
fn the_openapi_description_is_unchanged_and_whole() {
    let home = Home::empty();
    let node = Server::start(home.command("node --listen 127.0.0.1:0 --json"));
    let url = string(&serde_json::from_str::<Value>(&node.url).unwrap()["url"]);
    let description = get(&format!("{url}/openapi.json")).1;
    let printed = format!("{description:#}\n");
    for name in
        printed.split("#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap())
    {
        assert!(description["components"]["schemas"][name].is_object(), "{name} is not described");
    }
    snapshot("openapi.json", &printed);
}
