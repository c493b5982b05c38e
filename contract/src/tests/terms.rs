use super::*;

const WEEK: u64 = 7 * 24 * 60 * MINUTE;

#[track_caller]
fn check(allowed: &[Terms], refused: &[Terms]) {
    for &terms in allowed {
        Table::new().accept(ALICE, create(terms));
    }
    for &terms in refused {
        Table::new().refuses(ALICE, create(terms), "bad_terms");
    }
}

fn check_timeouts(with: fn(u64) -> Terms) {
    check(&[10_000, WEEK].map(with), &[0, 9_000, 10_500, WEEK + 1_000, u64::MAX].map(with));
}

#[test]
fn the_default_is_one_round_of_three_gestures_with_five_minute_timeouts() {
    let Terms { bond, wins, rounds, gestures, fee_bps, .. } = PLAIN;
    assert_eq!((bond, wins, rounds, gestures, fee_bps), (Amount(0), 1, 1, 3, 0));
    let timeouts = (PLAIN.commit_timeout_ms, PLAIN.reveal_timeout_ms, PLAIN.join_timeout_ms);
    assert_eq!(timeouts, (5 * MINUTE, 5 * MINUTE, None));
}

#[test]
fn a_bet_of_nothing_is_refused_before_any_other_term() {
    let terms = Terms { rounds: 0, ..Terms::new(Amount::ZERO) };
    Table::new().refuses(ALICE, create(terms), "zero_amount");
}

#[test]
fn a_match_has_1_to_1000_rounds() {
    let with = |rounds| Terms { rounds, ..PLAIN };
    check(&[1, 1_000].map(with), &[0, 1_001].map(with));
}

#[test]
fn wins_are_1_to_the_number_of_rounds() {
    let with = |wins| Terms { wins, rounds: 3, ..PLAIN };
    check(&[1, 3].map(with), &[0, 4].map(with));
}

#[test]
fn a_game_has_three_or_five_gestures() {
    let with = |gestures| Terms { gestures, ..PLAIN };
    check(&[3, 5].map(with), &[0, 2, 4, 6, 7].map(with));
}

#[test]
fn every_timeout_is_whole_seconds_from_ten_to_a_week() {
    check_timeouts(|commit_timeout_ms| Terms { commit_timeout_ms, ..PLAIN });
    check_timeouts(|reveal_timeout_ms| Terms { reveal_timeout_ms, ..PLAIN });
    check_timeouts(|timeout_ms| Terms { join_timeout_ms: Some(timeout_ms), ..PLAIN });
}

#[test]
fn a_game_outside_a_room_has_no_fee() {
    let refusal = Table::new().refusal(ALICE, create(Terms { fee_bps: 1, ..PLAIN }));
    assert_eq!(refusal.to_string(), "fee is 1, and must be 0 outside a room");
}

#[test]
fn a_bet_and_bond_that_overflow_are_insufficient_funds() {
    let terms = Terms { bond: Amount(1), ..Terms::new(Amount(u64::MAX)) };
    let refusal = Table::new().refusal(ALICE, create(terms));
    assert_eq!(refusal, Refusal::InsufficientFunds { needed: None, held: Amount(1_000) });
    assert!(refusal.to_string().contains("more than any balance can hold"));
}
