use super::*;

const TIMED: Terms = Terms { commit_timeout_ms: MINUTE, reveal_timeout_ms: 2 * MINUTE, ..BONDED };

#[test]
fn at_the_deadline_a_player_may_act_and_nobody_may_claim() {
    let mut table = Table::joined(TIMED);
    table.now_ms = MINUTE;
    table.commit(ALICE, Rock);
    table.refuses(ALICE, CLAIM, "deadline_not_reached");
    table.commit(BOB, Rock);

    table.now_ms = 3 * MINUTE;
    table.accept(ALICE, reveal(Rock));
    let early = Refusal::DeadlineNotReached { deadline_ms: 3 * MINUTE, now_ms: 3 * MINUTE };
    assert_eq!(table.refusal(ALICE, CLAIM), early);
}

#[test]
fn the_first_player_to_act_does_not_move_the_deadline() {
    let mut table = Table::joined(TIMED);
    table.now_ms = 500;
    table.commit(ALICE, Rock);
    assert_eq!(table.first().phase.deadline_ms(), Some(MINUTE));
    table.commit(BOB, Rock);
    table.now_ms = 900;
    table.accept(BOB, reveal(Rock));
    assert_eq!(table.first().phase.deadline_ms(), Some(2 * MINUTE + 500));
}

#[test]
fn the_only_player_to_commit_takes_everything_whoever_claims() {
    let mut table = Table::joined(TIMED);
    table.commit(BOB, Rock);
    table.now_ms = MINUTE + 1;
    let events = table.accept(CAROL, CLAIM);
    let payments = [
        paid(BOB, 200, Reason::Winnings),
        paid(BOB, 25, Reason::BondForfeited),
        paid(BOB, 25, Reason::BondReturned),
    ];
    assert_eq!(events[1..], payments);
    assert_eq!(table.ending(), (Some(Outcome::Forfeit), Some(BOB)));
    assert_eq!(table.first().phase.committed(), [false, true]);
}

#[test]
fn the_only_player_to_reveal_takes_everything_even_with_the_losing_move() {
    let mut table = Table::committed(TIMED, Rock, Paper);
    table.accept(ALICE, reveal(Rock));
    table.now_ms = 2 * MINUTE + 1;
    table.accept(BOB, CLAIM);
    assert_eq!(table.money(), [1_125, 875, 1_000, 0]);
    assert_eq!(table.first().phase.revealed(), [true, false]);
}

#[test]
fn a_game_in_which_neither_acts_is_abandoned_whatever_the_score() {
    let mut ahead = Table::joined(Terms { wins: 2, rounds: 3, ..TIMED });
    ahead.play(Rock, Scissors);
    for mut table in [ahead, Table::committed(TIMED, Rock, Paper)] {
        table.now_ms = 2 * MINUTE + 1;
        table.accept(CAROL, CLAIM);
        assert_eq!(table.ending(), (Some(Outcome::Abandoned), None));
        assert_eq!(table.money(), [1_000, 1_000, 1_000, 0]);
    }
}

#[test]
fn a_game_that_does_not_exist_cannot_be_claimed() {
    Table::new().refuses(ALICE, CLAIM, "no_such_game");
}
