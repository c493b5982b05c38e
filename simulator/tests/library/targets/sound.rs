//! Toys with no bug, on which the search must raise no alarm.

use rps_simulator::target::Shape::{self, Open, Sealed, Separate};

use super::toy::options::Variation::{self, *};
use super::toy::options::{
    BEST_OF_THREE, FIRST_TO_TWO, Length, ONE_ROUND, THREE_ROUNDS, ToyDesign,
};
use super::{default_search, stories};

#[track_caller]
fn assert_no_finding(shape: Shape, length: Length, variations: &[Variation]) {
    let design = ToyDesign::new(shape).lasting(length).with(variations);
    let report = default_search(&design);
    assert!(report.plan_complete && report.findings.is_empty(), "{design:?}\n{}", stories(&report));
}

#[test]
fn one_round_of_every_variation_gives_no_finding() {
    let variation_sets: &[&[Variation]] = &[
        &[],
        &[PullPayments, Fee],
        &[PullPayments, EmptyCollect, RefundWithoutCommit, OutOfRangeLoses],
        &[ReplaceableCommitments, LazyDeadline],
        &[TwoClaims, SlowCancel],
        &[UnboundCommitments, RefusesCopies, Fee],
        &[MatchesTheSmallerStake, Fee],
        &[PrizeMustBeAccepted],
        &[KeepsHalfOfADraw],
    ];
    for variations in variation_sets {
        for shape in [Separate, Sealed, Open] {
            assert_no_finding(shape, ONE_ROUND, variations);
        }
    }
    // The joiner of an open game shows a move, and so cannot copy a commitment.
    assert_no_finding(Open, ONE_ROUND, &[UnboundCommitments]);
}

#[test]
fn a_contract_whose_players_take_turns_is_played_in_its_order() {
    assert_no_finding(Sealed, ONE_ROUND, &[JoinerRevealsFirst]);
    assert_no_finding(Sealed, FIRST_TO_TWO, &[JoinerRevealsFirst]);
}

#[test]
fn a_match_that_ends_as_soon_as_it_is_decided_gives_no_finding() {
    assert_no_finding(Separate, FIRST_TO_TWO, &[PrizeMustBeAccepted, RefundWithoutCommit]);
    assert_no_finding(
        Open,
        BEST_OF_THREE,
        &[PullPayments, MatchesTheSmallerStake, OutOfRangeLoses],
    );
    assert_no_finding(Sealed, Length { wins: Some(1), rounds: None }, &[KeepsHalfOfADraw]);
    assert_no_finding(Open, Length { wins: None, rounds: Some(2) }, &[Fee]);
}

#[test]
fn a_match_that_is_played_out_gives_no_finding() {
    assert_no_finding(Sealed, THREE_ROUNDS, &[PlaysItOut, Fee]);
    assert_no_finding(Open, BEST_OF_THREE, &[PlaysItOut, PullPayments, RefundWithoutCommit]);
}

#[test]
fn a_match_whose_timeouts_do_not_end_it_at_once_gives_no_finding() {
    assert_no_finding(Sealed, FIRST_TO_TWO, &[TimeoutForfeitsTheRound]);
    assert_no_finding(Open, FIRST_TO_TWO, &[TimeoutForfeitsTheRound]);
    let needs_a_commit = [TimeoutForfeitsTheRound, FirstCommitStartsTheTimer];
    assert_no_finding(Separate, Length { wins: Some(3), rounds: Some(5) }, &needs_a_commit);
    assert_no_finding(Open, THREE_ROUNDS, &[TwoClaims, ReplaceableCommitments, LazyDeadline]);
}

#[test]
fn a_match_that_returns_false_in_place_of_refusing_gives_no_finding() {
    assert_no_finding(Sealed, THREE_ROUNDS, &[ReturnsFalse]);
    assert_no_finding(Open, FIRST_TO_TWO, &[ReturnsFalse, PullPayments, TimeoutForfeitsTheRound]);
}
