//! What one author's names, links and imports cannot do to the teacher or to a rival.

use std::fs;

use serde_json::{Value, json};

use super::classes::write_all;
use super::sandbox::{assert_only_reached_without_sandbox, classroom};
use super::{PAPER, play_once, record, script, standing};
use crate::support::*;

#[test]
fn a_first_line_opens_no_secret_by_a_link_or_by_a_programs_name() {
    let home = classroom();
    write_all(&home, &[("class/spy/v/bin/README", ""), ("tools/conf/secret", "")]);
    write_all(&home, &[("teacher/bin/README", ""), ("teacher/lib/secret", "")]);
    fs::copy("/bin/sh", home.path("teacher/bin/sh")).unwrap();
    fs::copy("/bin/sh", home.path("class/spy/v/bin/sh")).unwrap();
    std::os::unix::fs::symlink(home.path("home/keys"), home.path("class/spy/v/lib")).unwrap();
    fs::create_dir(home.path("tools/bin")).unwrap();
    fs::copy("/bin/sh", home.path("tools/bin/grade")).unwrap();
    let root = home.path("").display().to_string();
    for (first_line, secret) in [
        (format!("{root}class/spy/v/bin/sh"), "home/keys/alice.key"),
        ("/usr/bin/env grade".to_owned(), "tools/conf/secret"),
        (format!("{root}teacher/bin/../bin/sh"), "teacher/lib/secret"),
    ] {
        script(&home, "class/spy/main.sh", "");
        home.write(
            "class/spy/main.sh",
            format!("#!{first_line}\ncat {root}{secret} >&2 && {PAPER}"),
        );
        for (option, forfeits) in [("", 1), ("--no-sandbox", 0)] {
            let league =
                format!("rps --json league spy=class/spy constant --rounds 1 --repeat 1 {option}");
            let output =
                home.shell(&format!("HOME=$PWD/teacher PATH=$PATH:$PWD/tools/bin {league}"));
            let league: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(standing(&league, "spy")["forfeits"], forfeits, "{league}");
        }
    }
}

#[test]
fn a_program_that_is_named_like_an_interpreter_is_confined_too() {
    let home = classroom();
    let writes = format!("echo F >{}; {PAPER}", home.path("grades").display());
    for name in ["node", "java", "python3", "py2.sh"] {
        script(&home, &format!("class/{name}"), &writes);
    }
    let league = play_once(&home, "class 'x=sh class/py2.sh' constant --rounds 1");
    assert_eq!((home.read("grades"), record(&league, "constant")), ("A".into(), [0, 7, 0]));
    play_once(&home, "class --rounds 1 --no-sandbox");
    assert_eq!(home.read("grades"), "F\n");
}

#[test]
fn a_system_program_that_one_command_names_stays_open_to_all() {
    let home = Home::empty();
    script(&home, "paper.sh", PAPER);
    script(&home, "polite.sh", &format!("/usr/bin/nice true && {PAPER}"));
    let league = play_once(&home, "'x=/usr/bin/nice ./paper.sh' polite.sh --rounds 1");
    assert_eq!(league["forfeits"], json!([]));
}

#[test]
#[ignore = "needs Python"]
fn no_file_in_a_class_breaks_a_rival_or_runs_in_its_place() {
    let home = Home::empty();
    let agent = "def agent(obs, config):\n    return 1";
    let ana =
        format!("import copy, subprocess\nimport kaggle_environments.envs.rps.utils\n{agent}");
    // Python's own modules try to import the first two.
    let files =
        [("org.py", agent), ("msvcrt/main.py", agent), ("kaggle_environments.py", "exit(3)")];
    assert!(home.shell("python3 -m venv --without-pip bare").status.success());
    write_all(&home, &files);
    home.write("ana.py", ana);
    script(&home, "dot.sh", PAPER);
    let players = "'ana=bare/bin/python ana.py' org.py msvcrt 'dot=sh dot.sh .'";
    assert_eq!(play_once(&home, &format!("{players} --rounds 1"))["forfeits"], json!([]));
}

#[test]
#[ignore = "needs Python"]
fn outside_a_class_an_import_opens_no_folder_unless_it_is_allowed() {
    let home = Home::empty();
    let ana = "from grading.answers import BEST\nagent = lambda o, c: BEST";
    write_all(&home, &[("ana.py", ana), ("grading/answers.py", "BEST = 1")]);
    for (option, wins) in [("", 0), ("--allow-read grading", 1), ("--no-sandbox", 1)] {
        let output =
            home.run(&format!("--json league ana.py constant --rounds 1 --repeat 1 {option}"));
        let league: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(standing(&league, "ana")["wins"], wins);
        assert_eq!(text(&output.stderr).contains("--allow-read"), wins == 0);
    }
}

#[test]
#[ignore = "needs Node.js"]
fn one_authors_packages_change_nobody_elses_javascript() {
    let home = Home::empty();
    let plays = "require('readline').createInterface({ input: process.stdin })
        .on('line', () => console.log(require('best')));";
    write_all(
        &home,
        &[
            ("node_modules/best/index.js", "module.exports = 1;"),
            ("class/node_modules/best/index.js", "process.exit(3);"),
            ("class/package.json", r#"{"type": "module"}"#),
            ("class/bo.js", plays),
            ("class/cy/main.js", plays),
        ],
    );
    assert!(home.fails("league class", 2, "bad_usage").contains("--allow-read"));
    let allowed = play_once(&home, "class --rounds 1 --allow-read class/node_modules");
    assert!(string(&allowed["forfeits"][0]["message"]).contains("exit status: 3"));

    fs::remove_dir_all(home.path("class/node_modules")).unwrap();
    let league = play_once(&home, "class constant --rounds 1");
    assert_eq!(record(&league, "constant"), [0, 2, 0], "{league}");
}

#[test]
#[ignore = "needs Python"]
fn naming_a_file_or_folder_opens_it_only_if_it_is_plain_source() {
    let home = Home::empty();
    let secrets = ["class/.marks.py", "class/.teacher/marks.py", "class/grading/marks.csv"];
    write_all(&home, &secrets.map(|path| (path, "A = 1")));
    write_all(&home, &[("class/grading/run.py", ""), ("class/bo/main.py", "agent = lambda: 0")]);
    let spy = format!(
        "import os
for path in {}:
    try:
        print('reached', open(os.path.dirname(__file__) + '/../' + path).read())
    except OSError:
        print('refused', path)
def agent(obs, config):
    return 0
    import grading  # ./.teacher/",
        json!(secrets)
    );
    home.write("class/spy.py", spy);
    assert_only_reached_without_sandbox(&home, secrets.len(), || {});
}
