use std::io::{self, Read};
use std::num::NonZeroUsize;

use proptest::prelude::*;
use rps_simulator::log::{Fault, diff};
use rps_simulator::scenario;

use super::*;

const STORY: &str = "account alice 1000\naccount bob 1000\nalice create 100\nbob join 1\nwait 1m\n\
    alice commit 1 rock\nbob commit 1 scissors\nalice reveal 1\nbob reveal 1\n";

fn log(format: Format) -> Vec<u8> {
    export(&scenario::run(STORY).unwrap(), format)
}

fn json() -> String {
    String::from_utf8(log(Format::JsonLines)).unwrap()
}

#[track_caller]
fn fault(log: &[u8]) -> (u64, Option<usize>, String) {
    match replay(log) {
        Err(LogError::Wrong(Fault { height, transaction, code, .. })) => {
            (height, transaction, code.to_string())
        }
        other => panic!("expected a fault, got {other:?}"),
    }
}

#[track_caller]
fn edited(from: &str, to: &str) -> (u64, Option<usize>, String) {
    assert!(json().contains(from));
    fault(json().replacen(from, to, 1).as_bytes())
}

#[test]
fn no_format_thread_count_or_batch_size_changes_the_head() {
    let ledger = scenario::run(STORY).unwrap();
    for (format, size) in
        FORMATS.into_iter().flat_map(|format| [1, 2, 3, 100].map(|size| (format, size)))
    {
        let size = NonZeroUsize::new(size);
        let options = ReplayOptions { threads: size, batch_size: size, to_height: None };
        assert_eq!(replay_with(&log(format)[..], options).unwrap(), ledger.head());
    }
}

#[test]
fn an_edit_is_named_by_block_transaction_and_rule() {
    assert_eq!(
        edited(r#""move":"scissors""#, r#""move":"paper""#),
        (7, Some(1), "bad_signature".into())
    );
    assert_eq!(edited(r#""bet":"100""#, r#""bet":"1""#), (1, Some(1), "bad_signature".into()));
    assert_eq!(edited(r#""amount":"1000""#, r#""amount":"1001""#), (0, None, "bad_genesis".into()));
    assert_eq!(
        edited(r#"3,"time_ms":60000"#, r#"3,"time_ms":59999"#),
        (3, None, "bad_block_hash".into())
    );
    assert_eq!(
        edited(r#"4,"time_ms":60000"#, r#"4,"time_ms":59999"#),
        (4, None, "bad_time".into())
    );
    assert_eq!(
        edited(r#"4,"time_ms":60000"#, r#"4,"time_ms":999999"#),
        (4, Some(1), "expired".into())
    );
    assert_eq!(edited(r#"2,"time_ms":0"#, r#"2,"time_ms":1"#), (2, None, "bad_state_hash".into()));
    assert_eq!(edited(r#""height":2"#, r#""height":3"#), (2, None, "bad_height".into()));
    assert_eq!(edited(r#""blocks":7"#, r#""blocks":6"#), (7, None, "bad_end".into()));
}

#[test]
fn a_field_that_no_signature_covers_cannot_mislead_a_reader() {
    let [alice, bob] =
        ["alice", "bob"].map(|name| format!(r#""sender":"{}""#, Key::named(name).address()));
    assert_eq!(edited(&alice, &bob), (1, Some(1), "malformed".into()));
    assert_eq!(
        edited(r#""nonce":0"#, r#""nonce":0,"note":"won""#),
        (1, Some(1), "malformed".into())
    );
}

#[test]
fn a_log_cut_between_blocks_is_incomplete_and_one_that_goes_on_is_wrong() {
    let text = json();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(
        fault(lines[..lines.len() - 3].join("\n").as_bytes()),
        (7, None, "incomplete".into())
    );
    assert_eq!(fault(format!("{text}{text}").as_bytes()), (7, None, "bad_end".into()));
}

#[test]
fn every_cut_and_every_flipped_bit_of_a_binary_log_is_caught() {
    let short = scenario::run("account a 9\na create 5\nwait 1s").unwrap();
    let log = export(&short, Format::Binary);
    for place in 0..log.len() {
        assert!(replay(&log[..place]).is_err(), "cut at {place}");
        for bit in 0..8 {
            let mut flipped = log.clone();
            flipped[place] ^= 1 << bit;
            assert!(replay(&flipped).is_err(), "bit {bit} of byte {place}");
        }
    }
}

#[test]
fn replay_to_a_height_ignores_what_comes_after() {
    let broken = json().replace(r#""move":"rock""#, "junk");
    for height in [0, 5] {
        let options = ReplayOptions { to_height: Some(height), ..ReplayOptions::default() };
        assert_eq!(replay_with(broken.as_bytes(), options).unwrap().height, height);
    }
}

#[test]
fn endless_input_is_refused_without_reading_it_all() {
    let first_line = json().lines().next().unwrap().to_owned() + "\n";
    for (start, filler) in [
        (&b""[..], b'x'),
        (first_line.as_bytes(), b' '),
        (first_line.as_bytes(), b'\n'),
        (&log(Format::Binary)[..12], 0xff),
    ] {
        assert!(replay_with(start.chain(io::repeat(filler)), ReplayOptions::default()).is_err());
    }
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    let mut binary = log(Format::Binary);
    binary[8] = 2;
    let text = br#"{"genesis":{"version":2,"novelty":true}}"#;
    for newer in [&binary[..], text] {
        assert!(matches!(replay(newer), Err(LogError::NewerVersion(2))));
    }
}

#[test]
fn a_json_log_survives_editors() {
    let (text, head) = (json(), replay(&log(Format::Binary)).unwrap());
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n\r\n"));
    for saved in [&utf16, windows.as_bytes(), text.trim_end().as_bytes()] {
        assert_eq!(replay(saved).unwrap(), head);
    }
}

#[test]
fn diff_finds_the_first_block_and_transaction_that_differ() {
    let place = |other: &str| {
        let other = export(&scenario::run(other).unwrap(), Format::JsonLines);
        diff(&log(Format::Binary)[..], &other[..])
            .unwrap()
            .map(|found| (found.height, found.transaction))
    };
    assert_eq!(place(STORY), None);
    let whole = log(Format::Binary);
    assert_eq!(diff(&whole[..], &whole[..whole.len() - 100]).unwrap().unwrap().height, 7);
    assert_eq!(place(&STORY.replace("scissors", "paper")), Some((5, Some(1))));
    assert_eq!(place(&STORY.replace("1m", "2m")), Some((3, None)));
    assert_eq!(place(&STORY.replace("bob reveal 1", "")), Some((7, None)));
    assert_eq!(place(&STORY.replace("bob 1000", "bob 999")), Some((0, None)));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_damaged_log_fails_or_means_the_same(place: prop::sample::Index, junk: Vec<u8>, cut in 0..40usize, binary: bool) {
        let whole = log(FORMATS[usize::from(!binary)]);
        let start = place.index(whole.len());
        let damaged = [&whole[..start], &junk, &whole[(start + cut).min(whole.len())..]].concat();
        if let Ok(head) = replay(&damaged) {
            prop_assert_eq!(head, replay(&whole).unwrap());
        }
    }

    #[test]
    fn any_room_name_and_amount_survive_both_formats(name in "\\PC{1,16}", bet in 1..=u64::MAX) {
        let (mut ledger, alice, _) = table();
        let terms = Terms::new(Amount(bet));
        ledger.send(&alice, rps_simulator::contract::Action::CreateRoom { name, terms }).unwrap();
        for format in FORMATS {
            prop_assert_eq!(replay(&export(&ledger, format)).unwrap(), ledger.head());
        }
    }
}
