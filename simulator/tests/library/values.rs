//! Parsing amounts, moves, durations and hex, and the defaults of terms.

use proptest::prelude::*;
use rps_simulator::contract::Move;
use rps_simulator::values::{self, PartialTerms};

use super::*;

#[test]
fn every_spelling_of_an_amount_means_the_same() {
    for text in
        ["10000000", "10_000_000", "0.1RPS", "0.1 rps", ".1rps", "0.10000000RPS", "u64:10000000"]
    {
        assert_eq!(values::amount(text), Ok(Amount(10_000_000)), "{text}");
    }
}

#[test]
fn an_ambiguous_or_invalid_amount_is_refused_with_a_hint() {
    let cases = [
        ("0.1", "0.1RPS"),
        ("1,000", "10_000_000"),
        ("0,1RPS", "0.1RPS"),
        ("0.000000001RPS", "0.00000001RPS"),
        ("18446744073709551616", "184467440737.09551615 RPS"),
        ("184467440738RPS", "184467440737.09551615"),
        ("-1", "0.1RPS"),
        ("1e8", "0.1RPS"),
        ("RPS", "0.1RPS"),
    ];
    for (text, hint) in cases {
        let message = values::amount(text).unwrap_err().to_string();
        assert!(message.contains(hint), "{text}: {message}");
    }
}

#[test]
fn a_move_is_parsed_from_its_name_letter_or_number() {
    let cases = [
        ("rock", 0),
        ("Rock", 0),
        ("r", 0),
        ("0", 0),
        ("u8:1", 1),
        ("s", 2),
        ("SPOCK", 3),
        ("4", 4),
    ];
    for (text, code) in cases {
        assert_eq!(values::gesture(text).unwrap() as u8, code, "{text}");
    }
    assert_eq!(values::gesture("lizard"), Ok(Move::Lizard));
    assert!(values::gesture("5").is_err());
}

#[test]
fn durations_need_a_unit_and_5m_is_never_months() {
    let cases = [
        ("90s", 90_000),
        ("5m", 300_000),
        ("5M", 300_000),
        ("5m1s", 301_000),
        ("1h", 3_600_000),
        ("7d", 604_800_000),
        ("1ms", 1),
    ];
    for (text, ms) in cases {
        assert_eq!(values::duration_ms(text), Ok(ms), "{text}");
    }
    for text in ["90", "1us", "-5s", "", "99999999999999999999s", "18446744073709551615s999ms1ms"] {
        assert!(values::duration_ms(text).is_err(), "{text}");
    }
}

#[test]
fn bytes_are_hex_however_they_were_pasted() {
    for text in [
        "12ab",
        "12AB",
        "0x12ab",
        "0X12AB",
        "hex:12ab",
        "vector<u8>:0x12ab",
        "12ab  -",
        "12ab *-\n",
    ] {
        assert_eq!(values::bytes(text), Ok(vec![0x12, 0xab]), "{text}");
    }
    assert_eq!(values::bytes("1234"), Ok(vec![0x12, 0x34]));
    assert!(values::bytes("123").unwrap_err().to_string().contains("odd"));
    assert!(values::hash("12ab").unwrap_err().to_string().contains("64 hex digits"));
}

#[test]
fn wins_and_rounds_default_to_each_other() {
    let wins_and_rounds = |wins, rounds| {
        let terms = PartialTerms { wins, rounds, ..PartialTerms::default() }.with_bet(Amount(1));
        (terms.wins, terms.rounds)
    };
    assert_eq!(wins_and_rounds(None, None), (1, 1));
    assert_eq!(wins_and_rounds(Some(2), None), (2, 1_000));
    assert_eq!(wins_and_rounds(None, Some(3)), (3, 3));
    assert_eq!(wins_and_rounds(Some(2), Some(3)), (2, 3));
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn an_amount_reads_back_as_it_is_shown(units: u64) {
        prop_assert_eq!(values::amount(&Amount(units).to_string()), Ok(Amount(units)));
    }

    #[test]
    fn parsers_never_panic_and_ignore_surrounding_space(text in "\\PC{0,12}|([0-9._,]{0,22}(rps|ms|ns|s|m|d|y| |0x|u64:)){0,3}") {
        let spaced = format!(" {text}\t");
        prop_assert_eq!(values::amount(&text), values::amount(&spaced));
        prop_assert_eq!(values::duration_ms(&text), values::duration_ms(&spaced));
        prop_assert_eq!(values::bytes(&text), values::bytes(&spaced));
        prop_assert_eq!(values::gesture(&text), values::gesture(&spaced));
        prop_assert_eq!(values::number::<u64>(&text), values::number(&spaced));
    }
}
