//! Questions and `play`, in a real terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::support::*;

pub(crate) fn terminal(home: &Home, line: &str) -> PtySession {
    let mut command = home.command(line);
    command.stdin(std::process::Stdio::inherit()).env("NO_COLOR", "1");
    spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap()
}

/// Answers the next prompt for a move, and checks that the answer is not shown.
#[track_caller]
fn play(terminal: &mut PtySession, gesture: &str) {
    terminal.exp_string("hidden): ").unwrap();
    terminal.send_line(gesture).unwrap();
    let shown = terminal.exp_string("\n").unwrap();
    assert!(!shown.contains(&format!(": {gesture}")) && !shown.starts_with(gesture), "{shown}");
}

#[test]
fn on_a_new_machine_play_gives_a_game_against_the_computer() {
    let home = Home::empty();
    let mut game = terminal(&home, "play --against constant --best-of 3");
    play(&mut game, "well");
    game.exp_string("that is not a move").unwrap();
    for (gesture, prompt) in [
        ("paper", "Round 2, you 1, opponent 0, 4m"),
        ("rock", "Round 3, you 1, opponent 0, "),
        ("p", "player wins 2 RPS"),
    ] {
        play(&mut game, gesture);
        game.exp_string(prompt).unwrap();
    }
    game.exp_string("You have 101 RPS.").unwrap();
    assert_eq!(home.json("key list")["keys"].as_array().unwrap().len(), 1);
}

#[test]
fn play_with_no_arguments_needs_nothing_set_up() {
    let home = Home::empty();
    let output = home.shell("yes rock | rps play --json");
    let game: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(game["outcome"], "won");
}

#[test]
fn two_friends_play_through_a_node_that_dies_and_one_of_them_leaves_and_resumes() {
    let (host, alice, bob) = (Home::empty(), Home::empty(), Home::empty());
    let mut node = Server::restartable_node(&host);
    let offer = format!("play --bet 5RPS --node {}", node.url);
    let mut first = terminal(&alice, &offer);
    first.exp_string(&format!("rps play 1 --node {}", node.url)).unwrap();
    let mut second = terminal(&bob, &format!("play 1 --node {}", node.url));
    second.exp_string("You can lose up to 5 RPS. Go ahead? [y/N]").unwrap();
    second.send_line("y").unwrap();

    first.exp_string("hidden): ").unwrap();
    first.send_control('c').unwrap();
    first.exp_string("To resume: rps play 1").unwrap();
    let mut first = terminal(&alice, &offer);
    first.exp_string("Resuming game 1.").unwrap();
    play(&mut first, "scissors");

    node.kill();
    play(&mut second, "paper");
    second.exp_string("no answer from the node").unwrap();
    node.restart(&host);
    first.exp_string("You have 105 RPS.").unwrap();
    second.exp_string("You have 95 RPS.").unwrap();
}

#[test]
fn leaving_withdraws_an_unanswered_offer() {
    let home = Home::new();
    let mut game = terminal(&home, "play --bet 5RPS --as alice");
    game.exp_string("anyone may join within 10m").unwrap();
    game.send_control('c').unwrap();
    game.exp_string("You have 100 RPS.").unwrap();
    assert_eq!(home.json("show 1")["outcome"], "cancelled");
}

#[test]
fn play_claims_a_timeout() {
    let home = Home::new();
    home.ok("create 1RPS --as bob");
    let mut game = terminal(&home, "play 1 --yes --as alice");
    play(&mut game, "rock");
    game.exp_string("bob must commit within 5m").unwrap();
    home.ok("time advance 6m");
    game.exp_string("alice won by forfeit").unwrap();
}

#[test]
fn join_asks_first_and_commit_asks_without_echo() {
    let home = Home::new();
    home.ok("create 1RPS --bond 2RPS --as alice");
    for (answer, result) in [("", "nothing was sent"), ("y", "bob joined game 1")] {
        let mut join = terminal(&home, "join 1 --as bob");
        join.exp_string("You can lose up to 3 RPS").unwrap();
        join.send_line(answer).unwrap();
        join.exp_string(result).unwrap();
    }
    let mut commit = terminal(&home, "commit 1 --as bob");
    play(&mut commit, "scissors");
    commit.exp_string("bob committed").unwrap();
    home.ok("commit 1 rock --as alice");
    assert!(home.ok("reveal 1 --as bob").contains("bob revealed scissors"));
}

#[test]
fn play_resumes_only_a_game_that_its_options_describe() {
    let home = Home::new();
    home.all(&["create 1RPS --as alice", "join 1 --as bob"]);
    assert!(
        home.shell("echo paper | rps play --against constant --bet 2RPS --as alice")
            .status
            .success()
    );
    assert_eq!(
        (home.balance("alice"), &home.json("show 1")["committed"][0]),
        (101 * COIN, &false.into())
    );
    assert!(home.fails("play --as alice", 1, "unfinished").contains("rps play 1"));
}

#[test]
fn export_asks_before_it_replaces_a_file() {
    let home = Home::new();
    home.write("notes.log", "mine");
    let mut export = terminal(&home, "export notes.log");
    export.exp_string("Replace it? [y/N]").unwrap();
    export.send_line("n").unwrap();
    export.exp_string("nothing was written").unwrap();
    assert_eq!(home.read("notes.log"), "mine");
}

#[test]
#[ignore = "needs Python"]
fn ctrl_c_stops_a_python_bot_without_a_traceback() {
    let home = Home::new();
    home.write("rock.py", "import sys\nfor line in sys.stdin:\n    print('rock')\n");
    home.ok("create 1RPS --as alice");
    let mut bot = terminal(&home, "bot --max-stake 1RPS --as bob -- rock.py");
    eventually("the program has moved", || home.json("show 1")["committed"][1] == true);
    bot.send_control('c').unwrap();
    let shown = bot.exp_eof().unwrap();
    assert!(shown.contains("Played 0 games") && !shown.contains("KeyboardInterrupt"), "{shown}");
}
