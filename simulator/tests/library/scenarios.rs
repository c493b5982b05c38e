//! Parsing and running scenarios, and the errors that they give.

use proptest::prelude::*;
use rps_simulator::scenario::{ScenarioError, run};

use super::*;

const ACCOUNTS: &str = "account alice 1000\naccount bob 1000\n";

fn run_with_accounts(lines: &str) -> Result<Simulator, ScenarioError> {
    run(format!("{ACCOUNTS}{lines}"))
}

#[test]
fn a_failure_names_its_line_what_was_expected_and_what_happened() {
    let cases = [
        (
            "expect balance bob 5",
            "line 3: expected balance bob 0.00000005 RPS, but found balance bob 0.00001 RPS",
        ),
        ("expect game 1", "line 3: expected game 1, but there is no game 1"),
        (
            "\nalice create 1 ! self_play",
            "line 4: expected the refusal self_play, but it was accepted",
        ),
        (
            "bob claim 9",
            "line 3: expected it to be accepted, but it was refused with no_such_game: there is no game 9",
        ),
        (
            "bob create 1\nexpect game 1 winner=bob",
            "line 4: expected game 1 winner=bob, but found game 1 winner=none",
        ),
    ];
    for (lines, message) in cases {
        let error = run_with_accounts(lines).unwrap_err();
        assert!(matches!(error, ScenarioError::Failed { .. }));
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn an_invalid_line_is_unreadable_and_the_message_names_the_cause() {
    let cases = [
        ("alice reveal 1", "nothing to open"),
        ("alice commit 1 copy=bob", "no accepted commitment"),
        ("carol create 1", "declares that name"),
        ("alice create 0.1", "0.1RPS"),
        ("alice create 1 bnod=1", "this line takes bond, wins"),
        ("alice create 1 bond=1 bond=2", "twice"),
        ("alice create 1 bond = 1", "no space around"),
        ("alice create 1 ! wrong-thing", "wrong_phase"),
        ("alice dance", "not an action"),
        ("alice create-room \"open 1", "not closed"),
        ("wait 1s ! expired", "only an action"),
        ("wait 1s 2s", "unexpected `2s`"),
        ("wait 400000y", "285,000 years"),
        ("account Bob 1", "declared twice"),
        ("account carol 18446744073709551615", "add up to more"),
    ];
    for (text, cause) in cases {
        let error = run_with_accounts(text).unwrap_err();
        assert!(
            matches!(&error, ScenarioError::Unreadable { line: 3, message } if message.contains(cause)),
            "{error}"
        );
    }
    assert!(run("# nothing yet").unwrap_err().to_string().contains("account alice 10RPS"));
}

#[test]
fn out_of_range_values_are_left_for_the_contract_to_refuse() {
    let lines = format!(
        "alice create 1 rounds=70000 ! bad_terms\n\
         alice create 1 gestures=300 ! bad_terms\n\
         alice create 1 commit-timeout=10s1ms ! bad_terms\n\
         alice enter 0 ! no_such_room\n\
         alice create-room \"\" 1 ! bad_name\n\
         alice commit 4 rock ! no_such_game\n\
         alice reveal 1 rock salt={} ! malformed\n\
         alice create 1\n\
         bob join 1\n\
         alice commit 1 rock round=2 ! wrong_phase\n\
         alice commit 1 200\n\
         bob commit 1 r\n\
         alice reveal 1 ! bad_move",
        "00".repeat(65)
    );
    assert_eq!(run_with_accounts(&lines).unwrap().head().height, 4);
}

#[test]
fn the_way_a_file_is_typed_or_saved_changes_nothing() {
    let clean = "account alice 100000000\nalice create-room \"a #1 = b!\" 50000000 bond=1 wins=2\n";
    let typed = "\u{feff}ACCOUNT\tAlice 1 RPS# rich\r\n\r\n  alice\u{a0}Create-Room “a #1 = b!” \"0.5 rps\" WINS=2 bond=1";
    let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1_comment = [clean.as_bytes(), b"# caf\xe9"].concat();
    for text in [typed.as_bytes(), &utf16, &latin1_comment] {
        assert_eq!(run(text).unwrap().head(), run(clean).unwrap().head());
    }
    let unit_after_option = clean.replace("50000000 bond=1", "bond=1 0.5 RPS");
    assert_eq!(run(unit_after_option).unwrap().head(), run(clean).unwrap().head());
    let latin1_name = b"account a 1\na create-room caf\xe9 1";
    assert!(run(latin1_name).unwrap_err().to_string().contains("UTF-8"));
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn any_text_passes_or_fails_on_one_of_its_lines(
        text in "((alice|bob|wait|expect|account) (create|join|commit|reveal|enter|game|create-room|1s)( (1|rock|!|#|\"|wins=2|copy=bob|\\PC{0,3})){0,3}\n){0,5}"
    ) {
        let line = match run_with_accounts(&text) {
            Err(ScenarioError::Unreadable { line, .. } | ScenarioError::Failed { line, .. }) => line,
            _ => 1,
        };
        let line_count = ACCOUNTS.lines().count() + text.lines().count();
        prop_assert!((1..=line_count).contains(&line));
    }
}
