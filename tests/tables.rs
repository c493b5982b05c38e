//! Lists as CSV, and whole.

use serde_json::Value;

use crate::golden::golden_home;
use crate::support::*;

type Row = std::collections::BTreeMap<String, String>;

fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Every value in some JSON, under its dotted name.
fn flatten(name: &str, value: &Value, into: &mut Row) {
    let mut inner =
        |key: &str, value| flatten(format!("{name}.{key}").trim_start_matches('.'), value, into);
    match value {
        Value::Null => {}
        Value::Object(fields) => fields.iter().for_each(|(key, value)| inner(key, value)),
        Value::Array(items) if name != "events" => {
            (0..).zip(items).for_each(|(place, item): (u32, _)| inner(&place.to_string(), item))
        }
        other => {
            drop(into.insert(name.into(), other.as_str().map_or(other.to_string(), str::to_owned)))
        }
    }
}

#[test]
fn each_list_has_a_column_for_every_json_field_and_all_its_rows_at_any_page_size() {
    let home = golden_home();
    let histories =
        ["alice", "bob", "carol"].map(|name| (format!("history {name} --limit 2"), "history"));
    let others = [
        ("games --limit 3", "games"),
        ("leaderboard --limit 1", "leaderboard"),
        ("room list", "rooms"),
        ("key list", "keys"),
        ("evidence list --home club", "heads"),
    ];
    for (list, name) in histories.into_iter().chain(others.map(|(list, name)| (list.into(), name)))
    {
        let whole = home.json(
            &list
                .split_once("--limit")
                .map_or(list.clone(), |(bare, _)| format!("{bare} --limit 1000")),
        );
        assert_eq!(home.json(&format!("{list} --all")), whole, "{list}");
        let items = whole[name].as_array().unwrap();
        let table = rows(&home.ok(&format!("{list} --all --csv")));
        assert!(table.len() == items.len() && !items.is_empty(), "{list}");
        for (mut row, item) in table.into_iter().zip(items) {
            let mut expected = Row::new();
            flatten("", item, &mut expected);
            row.retain(|_, cell| !cell.is_empty());
            assert_eq!(row, expected, "{list}");
        }
    }
    assert_eq!(home.ok("games --all --limit 3").lines().count(), 1 + 8);
    assert_eq!(
        home.ok("games --room 99 --csv").lines().count(),
        1,
        "an empty table has its header"
    );
    home.fails("games --csv", 2, "bad_usage");
}

#[test]
fn no_name_runs_as_a_formula_and_a_loss_stays_a_number() {
    let home = Home::new();
    home.won_game();
    let names = [
        ("=1+1", "'=1+1"),
        ("+a", "'+a"),
        ("-2", "'-2"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("a;=1", "a;'=1"),
        ("Zoë, \"Z\"", "Zoë, \"Z\""),
    ];
    for (name, _) in names {
        assert!(
            home.command("room create --as bob --")
                .args([name, "1"])
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    for (list, column) in [("room list", "name"), ("history bob --limit 6", "action.name")] {
        let text = home.ok(&format!("{list} --csv"));
        let cells = Vec::from_iter(rows(&text).iter().rev().map(|row| row[column].clone()));
        assert!(
            cells == names.map(|(_, cell)| cell)
                && text.starts_with('\u{feff}')
                && !text.contains(";="),
            "{text}"
        );
    }
    assert_eq!(rows(&home.ok("leaderboard --csv"))[1]["net"], "-100000000");
}

#[test]
fn games_are_found_by_outcome_on_any_ledger_and_past_many_others() {
    let home = golden_home();
    let node = Server::node(&home);
    for source in ["", "--log ledger.log", &format!("--node {}", node.url)] {
        for (game, outcome) in (1..).zip(["won", "draw", "cancelled", "forfeit", "abandoned"]) {
            let found = rows(
                &home.ok(&format!("games --outcome {outcome} --all --limit 2 --csv {source}")),
            );
            assert_eq!(
                Vec::from_iter(found.iter().map(|row| row["game"].clone())),
                [format!("{game}")],
                "{source}"
            );
        }
    }
    assert_eq!(get(&format!("{}/v1/games?outcome=forfeit", node.url)).1["games"][0]["game"], 4);

    // One pair of the three has no cheat.
    home.ok("league constant twin=constant never-commits --rounds 1 --repeat 400 --out long.log");
    let count = |outcome| {
        rows(&home.ok(&format!("games --outcome {outcome} --all --limit 300 --csv --log long.log")))
            .len()
    };
    assert_eq!(["draw", "forfeit", "won"].map(count), [400, 800, 0]);
}
