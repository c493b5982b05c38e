//! What a league claims, and that its log gives the same.

use serde_json::{Value, json};

use super::{CONFINED, play_once, record, script, standing};
use crate::support::*;

fn margin(league: &Value, name: &str, opponent: &str) -> f64 {
    field(&standing(league, name)["against"][opponent], "margin")
}

#[test]
fn a_pair_meets_at_least_twice_and_more_in_a_small_field() {
    let home = Home::empty();
    for (players, repeat) in [(2, 30), (4, 10), (15, 3), (16, 2), (40, 2)] {
        let names = Vec::from_iter((0..players).map(|number| format!("bot{number}=constant")));
        let league = home.json(&format!("league {} --rounds 1", names.join(" ")));
        assert_eq!(league["repeat"], repeat);
        assert_eq!(league["matches"], players * (players - 1) / 2 * repeat);
    }
}

#[test]
fn one_match_for_each_pair_rules_nothing_out() {
    let home = Home::empty();
    let league = "league frequency constant --rounds 50";
    assert!(home.ok(league).contains("frequency is first, by more than chance"));
    assert!(home.ok(&format!("{league} --repeat 1")).contains("chance cannot be ruled out"));
    let once = home.json(&format!("{league} --repeat 1"));
    assert_eq!(once["standings"][0]["cannot_be_told_from"], json!(["constant"]));
}

#[test]
fn a_forfeit_costs_the_bot_a_point_and_gives_its_opponent_only_its_lead() {
    let home = Home::empty();
    script(&home, "ahead.sh", "for _ in 1 2 3 4 5; do read -r _; echo paper; done");
    script(&home, "behind.sh", "for _ in 1 2 3 4 5; do read -r _; echo scissors; done");
    let league = play_once(&home, "ahead.sh behind.sh constant --rounds 100");
    assert_eq!(record(&league, "constant"), [2, 0, 0]);
    assert_eq!(["ahead", "behind"].map(|other| margin(&league, "constant", other)), [-0.05, 0.05]);
    // They both fail in their match with each other.
    for (name, other) in [("ahead", "behind"), ("behind", "ahead")] {
        assert_eq!([other, "constant"].map(|other| margin(&league, name, other)), [-1.0; 2]);
        assert_eq!(standing(&league, name)["forfeits"], 2);
    }
}

#[test]
fn the_seed_is_drawn_at_random_and_repeats_the_league() {
    let home = Home::empty();
    let line = "league random markov --rounds 5 --repeat 2";
    let [first, second] = [(); 2].map(|()| home.json(line));
    let seed: u64 = field(&first, "seed");
    assert!(first["seed"] != second["seed"] && first["head"] != second["head"]);
    assert!(seed < 1 << 53, "JavaScript reads it exactly");
    assert_eq!(home.json(&format!("{line} --seed {seed}")), first);
    assert!(home.ok(&format!("{line} --seed {seed}")).contains(&format!("\nSeed {seed}\n")));
    let table = home.run(&format!("{line} --seed {seed} --csv"));
    assert!(text(&table.stderr).contains(&format!("Seed {seed}")));
}

#[test]
fn a_log_gives_the_standings_that_were_printed() {
    let home = Home::empty();
    script(&home, "quitter.sh", "read -r _; echo paper");
    let league = format!(
        "league iocaine markov quitter.sh copies --rounds 20 --repeat 3 --seed 5 {CONFINED}"
    );
    for log in ["league.log", "league.jsonl.gz"] {
        let mut played = home.json(&format!("{league} --out {log}"));
        let played_fields = played.as_object_mut().unwrap();
        for name in ["seed", "helpers", "not_entered"] {
            assert!(played_fields.remove(name).is_some());
        }
        for forfeit in played["forfeits"].as_array_mut().unwrap() {
            let in_a_log = ["name", "opponent", "game", "round"];
            forfeit.as_object_mut().unwrap().retain(|name, _| in_a_log.contains(&name.as_str()));
        }
        assert_eq!(home.json(&format!("league --log {log}")), played);
    }
    assert_eq!(home.ok("league --log league.log --csv"), home.ok(&format!("{league} --csv")));
    home.ok("league --log league.log --plot plot.svg --reports reports");
    assert!(home.read("plot.svg").contains("quitter"));
    assert!(home.read("reports/quitter.txt").contains("It forfeited 6 of 9 matches."));
}

#[test]
fn the_log_of_a_released_league_is_ranked_by_todays_method() {
    let log = repository("tests/golden/league.log");
    let league = Home::empty().json(&format!("league --log {}", log.display()));
    // Paper beats rock in 6 rounds of 10. The quitter wins one round from rock, draws one with paper,
    // and then forfeits to each.
    let ratings =
        ["paper", "constant", "quitter"].map(|name| standing(&league, name)["rating"].clone());
    assert_eq!(ratings, [0.333333, -0.366667, -0.666667]);
    assert!(league.get("seed").is_none() && league["forfeits"][0]["round"] == 2);
}

#[test]
fn a_log_that_is_changed_cut_short_or_no_leagues_is_refused() {
    let home = Home::new();
    home.ok("league markov constant random --rounds 2 --repeat 2 --out league.jsonl");
    let height: u64 = field(&home.json("replay league.jsonl"), "height");
    // Each of these is a whole log of a shorter history.
    for kept in [height - 1, height - 3] {
        home.ok(&format!("export cut.log --log league.jsonl --to-height {kept} --yes"));
        let message = home.fails("league --log cut.log", 2, "not_a_league");
        assert!(message.contains("5 of the league's 6"), "{message}");
    }
    let log = home.read("league.jsonl");
    home.write("changed.jsonl", log.replacen("markov", "markup", 1));
    assert_eq!(home.run("league --log changed.jsonl").status.code(), Some(1));

    home.won_game();
    home.all(&["room create alice 1 --as alice", "room create bob 1 --as bob", "export club.log"]);
    home.fails("league --log club.log", 2, "not_a_league");
    home.fails("league --log league.jsonl --to-height 3", 2, "bad_usage");
    home.fails("league --log league.jsonl --seed 3", 2, "bad_usage");
}

#[test]
fn every_table_of_a_league_has_names_that_no_spreadsheet_runs() {
    let home = Home::empty();
    let league = "league @sum=frequency Zoë=constant --rounds 20 --repeat 1 --out league.log";
    let cells = |line: &str, column: &str| {
        let table = home.ok(&format!("{line} --csv"));
        assert!(table.starts_with('\u{feff}'), "{table}");
        let mut reader = csv::Reader::from_reader(table.as_bytes());
        let index = reader.headers().unwrap().iter().position(|name| name == column).unwrap();
        Vec::from_iter(reader.records().map(|row| row.unwrap()[index].to_owned()))
    };
    assert_eq!(cells(league, "name"), ["'@sum", "Zoë"]);
    assert!(cells("league --log league.log", "rating")[1].starts_with("-0."));
    assert_eq!(cells("leaderboard --log league.log", "name"), ["'@sum", "Zoë"]);
    for (column, name) in
        [("player1_name", "'@sum"), ("player2_name", "Zoë"), ("winner_name", "'@sum")]
    {
        assert_eq!(cells("games --log league.log", column), [name]);
    }
}
