//! A class's folder as a list of players, and the feedback for each author.

use std::fs;

use serde_json::{Value, json};

use super::{CONFINED, PAPER, play_once, record, script};
use crate::support::*;

const AGENT: &str = "def agent(observation, configuration):\n    return 1\n";

/// An agent that runs another contest's bot.
const WRAPPER: &str = "CODE = 'if input == 0: output = 1'
class Wrapper:
    def act(self, observation, configuration):
        return 1
    __call__ = act
agent = Wrapper()";

/// Writes files, and the folders that they are in.
pub(super) fn write_all(home: &Home, files: &[(&str, &str)]) {
    for (name, content) in files {
        fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
        home.write(name, content);
    }
}

fn names(league: &Value) -> Vec<String> {
    let rows = league["standings"].as_array().unwrap();
    let mut names = Vec::from_iter(rows.iter().map(|row| string(&row["name"])));
    names.sort();
    names
}

#[track_caller]
fn assert_not_entered(league: &Value, expected: &[(&str, &str)]) {
    let entries = league["not_entered"].as_array().unwrap();
    assert_eq!(entries.len(), expected.len(), "{entries:?}");
    for (entry, (path, fix)) in entries.iter().zip(expected) {
        assert!(entry["path"] == *path && string(&entry["reason"]).contains(fix), "{entry}");
    }
}

#[test]
fn each_program_and_subfolder_is_a_player_and_the_rest_is_named_with_its_fix() {
    let home = Home::empty();
    write_all(
        &home,
        &[
            ("class/README.md", ""),
            ("class/.DS_Store", ""),
            ("class/__MACOSX/ana.sh", ""),
            ("class/moves.sh", "MOVE=paper"),
            ("class/bo/notes.txt", ""),
            ("class/cy/cy-v2/README", ""),
            ("class/dee/essay.docx", ""),
            ("class/eve.ipynb", "{}"),
            ("class/fay.sh", "#!/bin/sh\n"),
            ("class/gus/README", ""),
            ("class/hal.zip", ""),
            ("class/ida/main.c", ""),
        ],
    );
    script(&home, "class/ana.sh", ". \"${0%/*}/moves.sh\"; while read -r _; do echo $MOVE; done");
    script(&home, "class/bo/main.sh", PAPER);
    script(&home, "class/bo/try.sh", "exit 1");
    script(&home, "class/cy/cy-v2/mine", PAPER);
    script(&home, "class/gus/one.sh", PAPER);
    script(&home, "class/gus/two.sh", PAPER);
    std::os::unix::fs::symlink("ana.sh", home.path("class/jo.sh")).unwrap();

    let league = play_once(&home, "class constant --rounds 3");
    assert_eq!(names(&league), ["ana", "bo", "constant", "cy"]);
    assert_eq!(record(&league, "constant"), [0, 3, 0], "{league}");
    assert_not_entered(
        &league,
        &[
            ("class/dee", "main.py"),
            ("class/eve.ipynb", "notebook"),
            ("class/fay.sh", "chmod +x"),
            ("class/gus", "one.sh and two.sh"),
            ("class/hal.zip", "unpack"),
            ("class/ida", "compiled"),
            ("class/jo.sh", "link"),
        ],
    );
    let warnings = text(&home.run(&format!("league class --rounds 1 {CONFINED}")).stderr);
    assert!(warnings.contains("class/eve.ipynb is not entered"), "{warnings}");
    assert!(warnings.contains("class/moves.sh is a helper"), "{warnings}");

    fs::remove_file(home.path("class/bo/try.sh")).unwrap();
    let by_name = play_once(&home, "class/bo/ second=class/cy class/jo.sh --rounds 3");
    assert_eq!(names(&by_name), ["bo", "jo", "second"]);
}

#[test]
fn a_missing_interpreter_stops_the_league_and_costs_nobody_a_match() {
    let home = Home::empty();
    home.write("ana.js", "process.stdin");
    let output = home.command("league ana.js constant").env("PATH", "").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains("ana.js needs node"));
}

#[test]
fn a_name_that_is_taken_stops_no_class_and_a_link_to_a_key_is_not_followed() {
    let home = Home::new();
    write_all(&home, &[("class/ana/README", ""), ("class/ana /README", "")]);
    for file in ["ana.sh", "ana.sh.sh", "ana/main.sh", "ana /main.sh", "constant.sh"] {
        script(&home, &format!("class/{file}"), PAPER);
    }
    let league = play_once(&home, "class constant --rounds 1");
    assert_eq!(names(&league), ["ana /", "ana.sh", "ana.sh.sh", "ana/", "constant", "constant.sh"]);

    std::os::unix::fs::symlink("../home/keys/alice.key", home.path("class/eve.py")).unwrap();
    let globbed = play_once(&home, "class/eve.py class/ana.sh constant --rounds 1");
    assert_not_entered(&globbed, &[("class/eve.py", "link")]);
}

#[test]
#[ignore = "needs Python"]
fn a_python_helper_is_not_entered_and_no_import_makes_a_bot_one() {
    let home = Home::empty();
    write_all(
        &home,
        &[
            ("class/ana.py", "from tools import beats\nagent = lambda o, c: beats(0)"),
            ("class/tools.py", "from table import N\ndef beats(move):\n    return (move + 1) % N"),
            ("class/table.py", "N = 3\ndef unfinished(move):\n    return 0"),
            ("class/lines.py", "import tools\nwhile input():\n    print(tools.beats(0))"),
            ("class/short.py", "def f(o, c):\n    return 1"),
            ("class/getter.py", "def f(o, c):\n    return 1 + 0 * o.get('step')"),
            ("class/opener.py", "for line in open(0):\n    print('paper')"),
            ("class/sly.py", "def agent(o, c):\n    return 1\n    import short, getter, opener"),
            (
                "class/uses.py",
                "from lib.deep.m import M\nagent = lambda o, c: M\n# After scratch.py.",
            ),
            ("class/lib/__init__.py", ""),
            ("class/lib/deep/m.py", "M = 1"),
            ("class/eve/main.py", "print('a test of my agent')"),
            ("class/eve/submission.py", "import random\nagent = lambda o, c: random.choice([1])"),
            ("class/eve/random.py", "exit()"),
            ("class/fay/main.py", "import RPS"),
            ("class/fay/RPS.py", "def player(prev_play):\n    return 'R'"),
            ("class/dice.py", "import random\noutput = random.choice('RPS')"),
            ("class/wrap.py", WRAPPER),
            ("class/dee/pyvenv.cfg", ""),
            ("class/dee/main.py", AGENT),
            ("class/bo/agent.py", "from lib.random import ONE\nagent = lambda o, c: ONE"),
            ("class/bo/lib/random.py", "ONE = 1"),
            ("class/bo/train.py", "input()"),
            ("class/cy/model.py", AGENT),
            ("class/cy/util.py", "X = 1"),
            ("class/old.py", "if input == '':\n    output = 'R'\nprint output"),
            ("class/camp.py", "def player(prev_play, history=[]):\n    return 'R'"),
            ("class/scratch.py", "def add(a, b):\n    return a + b"),
        ],
    );
    let league = play_once(&home, "class constant --rounds 3");
    assert_eq!(
        names(&league).join(" "),
        "ana bo constant cy dee eve getter lines opener short sly uses wrap"
    );
    assert_eq!(record(&league, "constant"), [0, 12, 0], "{league}");
    assert_not_entered(
        &league,
        &[
            ("class/camp.py", "another contest"),
            ("class/dice.py", "another contest"),
            ("class/fay", "another contest"),
            ("class/old.py", "another contest"),
            ("class/scratch.py", "no agent"),
        ],
    );
    assert_eq!(league["helpers"], json!(["class/lib", "class/table.py", "class/tools.py"]));
    let globbed =
        play_once(&home, "class/ana.py class/table.py class/tools.py constant --rounds 3");
    assert_eq!(names(&globbed), ["ana", "constant"]);
    assert_eq!(globbed["forfeits"], json!([]));
}

#[test]
#[ignore = "needs Node.js and Java"]
fn javascript_and_java_files_play_under_their_interpreters() {
    let home = Home::empty();
    let java = |name: &str| {
        format!(
            "public class {name} {{ public static void main(String[] a) {{
                var lines = new java.util.Scanner(System.in);
                while (lines.hasNextLine()) {{ lines.nextLine(); System.out.println(1); }} }} }}"
        )
    };
    let node = "require('readline').createInterface({ input: process.stdin })
        .on('line', () => console.log(require('./moves').best + require('zero')));";
    write_all(
        &home,
        &[
            ("class/ana.js", node),
            ("class/moves.js", "exports.best = 1;"),
            ("node_modules/zero/index.js", "module.exports = 0;"),
            ("class/Bo.java", &java("Bo")),
            ("class/cy/Main.java", &java("Main")),
            ("Dee.java", &java("Dee")),
        ],
    );
    assert!(home.shell("javac -d build Dee.java").status.success());
    let commands = "'dee=java -cp build:absent Dee' 'eve=node class/ana.js'";
    let league = play_once(&home, &format!("class {commands} constant --rounds 3"));
    assert_eq!(record(&league, "constant"), [0, 5, 0], "{league}");
}

#[test]
fn each_author_gets_their_own_results_prints_and_hash() {
    let home = Home::empty();
    script(&home, "ana.sh", &format!("printf 'thinking \\033[2J\\n' >&2; {PAPER}"));
    script(&home, "bo.sh", "seq 30000 >&2; echo my secret >&2; exit 3");
    let league = format!("league ana.sh bo.sh ../up=constant --rounds 5 --repeat 2 {CONFINED}");
    home.ok(&format!("{league} --reports out/week1"));

    let hash = const_hex::encode(<sha2::Sha256 as sha2::Digest>::digest(home.read("ana.sh")));
    let ana = home.read("out/week1/ana.txt");
    let words = ana.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "Rank 1 of 3",
        "../up +1.000 2-0-0",
        "bo +0.000 2-0-0",
        "forfeited 0 of 4",
        "for 8 moves",
        &format!("{hash} ana.sh"),
        "against bo: | thinking \\u{1b}[2J",
    ] {
        assert!(words.contains(expected), "{expected} in {ana}");
    }
    assert!(!ana.contains("secret"));

    let bo = home.read("out/week1/bo.txt");
    assert!(bo.contains("forfeited 4 of 4") && bo.contains("exit status: 3)"), "{bo}");
    assert!(bo.contains("| my secret") && bo.contains("The first 65536 of") && bo.len() < 100_000);
    assert!(home.read("out/week1/..%2Fup.txt").contains("built-in"));

    home.fails(&format!("{league} --reports out/week1"), 2, "declined");
    assert_eq!(home.read("out/week1/ana.txt"), ana);
}

#[test]
fn no_report_is_written_through_a_link_or_into_a_players_folder() {
    let home = Home::empty();
    write_all(&home, &[("profile", ""), ("class/out/README", ""), ("linked/README", "")]);
    script(&home, "class/out/main.sh", PAPER);
    script(&home, "class/ana.sh", PAPER);
    std::os::unix::fs::symlink("../profile", home.path("linked/ana.txt")).unwrap();
    std::os::unix::fs::symlink("class", home.path("link")).unwrap();
    for folder in ["class/out", "linked", "link"] {
        home.fails(
            &format!("league class --rounds 1 --reports {folder} {CONFINED}"),
            2,
            "bad_path",
        );
    }
    assert_eq!(home.read("profile"), "");
}
