//! Python files as players: line programs, and agents written for Kaggle.

use serde_json::{Value, json};

use crate::league::standing;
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
        home.json("league bots/witness.py constant --rounds 6 --gestures 5 --repeat 2 --threads 1");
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
        let players =
            format!("bots/{name}.py 'command=python3 bots/{name}.py' constant --rounds 5");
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
    let league = home.json("league lines.py 'agent=bare/bin/python agent.py' --rounds 2");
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
        ("def f(o, c):\n    pass", 1, "None"),
    ] {
        home.write("broken.py", source);
        let forfeit = &home.json("league broken.py constant")["forfeits"][0];
        assert!(forfeit["round"] == round && forfeit.to_string().contains(told), "{forfeit}");
    }
}

#[test]
#[ignore = "needs Python"]
fn an_agents_random_follows_the_seed() {
    let home = Home::empty();
    home.write("dice.py", "import random\ndef f(o, c):\n    return random.randrange(c.signs)");
    let rounds = |seed| {
        home.ok(&format!(
            "league dice.py constant --rounds 50 --seed {seed} --out league.log --yes"
        ));
        let story = home.json("show 1 --log league.log")["story"].clone();
        Vec::from_iter(
            story.as_array().unwrap().iter().filter_map(|event| event.get("moves").cloned()),
        )
    };
    assert!(rounds(1) == rounds(1) && rounds(1) != rounds(2));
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
