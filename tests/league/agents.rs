//! Python files as players: line programs, and agents written for Kaggle.

use serde_json::{Value, json};

use super::{CONFINED, play_once, record, standing};
use crate::support::*;

/// Writes down all that it is told, and checks that its globals last for one match exactly.
const WITNESS: &str = r#"
import json
from kaggle_environments.envs.rps.utils import get_score
from helper import MOVES

calls = 0

def unused(a, b, c):
    raise AssertionError

def witness(observation, configuration):
    global calls
    assert observation.step == observation["step"] == calls
    assert vars(observation)["step"] == calls
    assert hasattr(observation, "lastOpponentAction") == (calls > 0)
    calls += 1
    print("chatter")
    told = {**observation, **configuration, "score": int(get_score(calls % 5, calls // 2 % 5))}
    told["__raw_path__"] = told["__raw_path__"].rsplit("/")[-1]
    with open("told", "a") as file:
        print(json.dumps(told, sort_keys=True), file=file)
    return MOVES[observation.step]
"#;

fn home_with_witness(home: Home) -> Home {
    std::fs::create_dir(home.path("bots")).unwrap();
    home.write("bots/witness.py", WITNESS);
    // Against rock: won, lost, drawn, won, lost, drawn.
    home.write("bots/helper.py", "MOVES = [1, 2, 0, 1, 2, 0]");
    home
}

#[test]
#[ignore = "needs Python with kaggle-environments"]
fn an_agent_is_told_exactly_what_kaggles_own_environment_tells_it() {
    let home = home_with_witness(Home::empty());
    let run = "from kaggle_environments import make\n\
               make('rps', configuration={'episodeSteps': 7, 'signs': 5}).run(['bots/witness.py', 'rock'])";
    assert!(home.program("python3").args(["-c", run]).output().unwrap().status.success());
    let theirs = home.read("told");
    assert_eq!(theirs.lines().count(), 6);

    home.write("told", "");
    let league =
        home.json("league bots/witness.py constant --rounds 6 --gestures 5 --repeat 2 --threads 1 --no-sandbox");
    assert_eq!((&league["forfeits"], home.read("told")), (&json!([]), theirs.repeat(2)));
}

#[test]
#[ignore = "needs Python"]
fn each_way_to_write_a_python_bot_plays_with_no_run_bit() {
    let home = Home::empty();
    let files = [
        ("stdin", "import sys\nfor line in sys.stdin:\n    print('paper')"),
        (
            "input",
            "def choose(a, b):\n    return 'paper'\nwhile True:\n    print(choose(input(), 0))",
        ),
        (
            "both",
            "def agent(obs, config):\n    return 0\nif __name__ == '__main__':\n    while input():\n        print(1)",
        ),
        (
            "tried",
            "def agent(obs, config):\n    return 1\nif __name__ == '__main__':\n    while True:\n        print(agent(int(input()), None))",
        ),
        ("asks", "def agent(obs, config):\n    return 1\nif __name__ == '__main__':\n    input()"),
        ("unused", "def human():\n    return input()\ndef agent(obs, config):\n    return 1"),
        ("short", "def f(o, c):\n    return 1\n'The end.'"),
        ("greeter", "def f(o, c):\n    return 1\nprint('loaded')"),
        ("one", "agent = lambda obs: 1"),
        (
            "object",
            "class Agent:\n    def __call__(self, o, c):\n        return 1\nagent = Agent()",
        ),
        (
            "tested",
            "input = ''\ndef f(obs, c):\n    return 1\nif __name__ == '__main__':\n    exit(1)",
        ),
        ("notepad", "\u{feff}# é\r\ndef f(o, c):\r\n\treturn 1\r\n"),
    ];
    // An agent must get Python's own module, and not this.
    home.write("random.py", "raise SystemExit");
    std::fs::create_dir(home.path("bots")).unwrap();
    for (name, source) in files {
        home.write(&format!("bots/{name}.py"), source);
        let players = format!(
            "bots/{name}.py 'command=python3 bots/{name}.py' constant --rounds 5 --repeat 1 {CONFINED}"
        );
        let output = home
            .command(&format!("--json league {players}"))
            .env_remove("PYTHONUNBUFFERED")
            .output();
        let league: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        assert_eq!(
            (&league["forfeits"], &standing(&league, "constant")["losses"]),
            (&json!([]), &json!(2)),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn a_player_named_like_a_module_breaks_nobody_and_kaggle_need_not_be_installed() {
    let home = Home::empty();
    home.write("colorsys.py", "raise SystemExit");
    home.write("lines.py", "import colorsys\nwhile input():\n    print('paper')");
    let import = "import kaggle_environments.envs.rps.utils as u\nfrom kaggle_environments.envs.rps import utils";
    home.write(
        "agent.py",
        format!("import colorsys\n{import}\ndef f(o, c):\n    return u.get_score(1, 0)"),
    );
    assert!(home.shell("python3 -m venv --without-pip bare").status.success());
    let league = play_once(&home, "lines.py 'agent=bare/bin/python agent.py' --rounds 2");
    assert_eq!((&league["forfeits"], &league["rounds_played"]), (&json!([]), &json!(2)));
}

#[test]
#[ignore = "needs Python"]
fn a_broken_agent_forfeits_with_pythons_own_words() {
    let home = Home::empty();
    for (source, round, told) in [
        ("def f(o, c):\n    return 1 // (4 - o.step) * 0", 5, "ZeroDivisionError"),
        ("def f(o, c)\n    return 1", 1, "SyntaxError"),
        ("import absent\ndef f(o, c):\n    return 1", 1, "No module named"),
        ("def f(o, c):\n    return 3", 1, "not a move"),
        ("def f(o, c):\n    return 'R'", 1, "'R'"),
        ("for line in open(0):\n    print(input.missing)", 1, "AttributeError"),
    ] {
        home.write("broken.py", source);
        let forfeit = &play_once(&home, "broken.py constant")["forfeits"][0];
        assert!(forfeit["round"] == round && forfeit.to_string().contains(told), "{forfeit}");
        assert!(!string(&forfeit["stderr"]).contains("<string>"), "only its own frames: {forfeit}");
    }
}

/// Both moves of each round of the first match.
fn moves(home: &Home, players: &str) -> Vec<Value> {
    let league = play_once(home, &format!("{players} --out league.log"));
    assert_eq!(league["forfeits"], json!([]));
    let story = home.json("show 1 --log league.log")["story"].clone();
    story.as_array().unwrap().iter().filter_map(|event| event.get("moves").cloned()).collect()
}

#[test]
#[ignore = "needs Python with numpy"]
fn an_agents_randomness_follows_the_seed_from_its_first_line() {
    let home = Home::empty();
    for draw in [
        "import random\nM = random.choices(range(3), k=50)",
        "import numpy\nM = numpy.random.randint(3, size=50)",
    ] {
        home.write("dice.py", format!("{draw}\ndef f(o, c):\n    return M[o.step]"));
        let rounds = |seed| moves(&home, &format!("dice.py constant --rounds 50 --seed {seed}"));
        assert!(rounds(1) == rounds(1) && rounds(1) != rounds(2), "{draw}");
    }
}

#[test]
#[ignore = "needs Python with kaggle-environments"]
fn kaggles_seven_agents_make_the_same_moves_whether_or_not_it_is_installed() {
    let home = Home::empty();
    assert!(home.shell("python3 -m venv --without-pip bare").status.success());
    for agent in [
        "rock",
        "paper",
        "scissors",
        "copy_opponent",
        "reactionary",
        "counter_reactionary",
        "statistical",
    ] {
        home.write("sample.py", format!("from kaggle_environments.envs.rps.agents import {agent}"));
        for gestures in [3, 5] {
            let [installed, absent] = ["python3", "bare/bin/python"].map(|python| {
                let options = format!("--rounds 60 --gestures {gestures} --seed 3");
                moves(&home, &format!("'a={python} sample.py' random {options}"))
            });
            assert!(installed == absent && installed.len() > 30, "{agent} with {gestures}");
            if agent == "statistical" {
                assert_eq!(installed[0][0], "rock", "it returns None");
            }
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn an_agent_plays_wherever_it_would_in_kaggle() {
    let home = Home::empty();
    assert!(home.shell("python3 -m venv --without-pip bare").status.success());
    let agent = "def agent(obs, config):\n    return 1";
    home.write("loads.py", format!("import time\ntime.sleep(7)\n{agent}"));
    let pauses = "import time
def agent(obs, config):
    time.sleep(6 if obs.step == 1 else 0)
    assert obs.remainingOverageTime < 56 if obs.step > 1 else obs.remainingOverageTime > 59
    return 1";
    home.write("pauses.py", pauses);
    home.write("scores.py", "from kaggle_environments.envs.rps.utils import get_score");
    home.write("neighbour.py", "import scores\nagent = lambda o, c: scores.get_score(1, 0)");
    home.write("plain.py", agent);
    for player in [
        "loads.py",
        "pauses.py",
        "'x=bare/bin/python neighbour.py'",
        "'x=python3 -I plain.py'",
        "'x=nice -n 1 python3 -W ignore plain.py extra'",
    ] {
        let league = play_once(&home, &format!("{player} constant --rounds 5"));
        assert_eq!(record(&league, "constant"), [0, 1, 0], "{league}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_helper_below_the_agent_plays_and_is_warned_of() {
    let home = Home::empty();
    let agent = "def agent(obs, config):\n    return 1\n";
    for (below, is_warned_of) in [
        ("def helper(a, b):\n    return 2", true),
        ("class Helper:\n    pass", true),
        ("def safely(o, c):\n    return agent(o, c)", false),
        ("def helper(a):\n    return a\nmain = agent", false),
    ] {
        home.write("ana.py", format!("{agent}{below}"));
        let output = home.run(&format!("league ana.py constant --rounds 1 --repeat 1 {CONFINED}"));
        assert_eq!(text(&output.stderr).contains("`agent` does not"), is_warned_of, "{below}");
    }
}

#[test]
#[ignore = "needs Python"]
fn rps_bot_gives_an_agent_a_process_for_each_game_and_catches_it_up_on_a_resumed_one() {
    let home = home_with_witness(Home::new());
    home.all(&["create 1 --rounds 6 --as alice", "join 1 --as bob"]);
    home.all(&[
        "commit 1 rock --as alice",
        "commit 1 paper --as bob",
        "reveal 1 --as alice",
        "reveal 1 --as bob",
    ]);
    home.all(&["create 1 --rounds 6 --as alice"; 2]);
    let _alice = Server::quiet(
        home.command("bot --max-stake 1 --strategy constant --as alice")
            .stdout(std::process::Stdio::null()),
    );
    let played = home.json("bot --max-stake 1 --games 3 --at-once 3 --as bob -- bots/witness.py");
    assert_eq!((&played["draws"], home.read("told").lines().count()), (&json!(3), 18));
}
