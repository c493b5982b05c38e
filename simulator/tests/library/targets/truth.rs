//! Every finding, for toys with random bugs, is true as it is told.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use rps_simulator::target::Shape::{Open, Sealed, Separate};
use rps_simulator::target::{Finding, Property, SearchOptions, TargetError, search};

use super::referee::Referee;
use super::toy::Toy;
use super::toy::options::ToyBug::{self, *};
use super::toy::options::Variation::{self, *};
use super::toy::options::{BEST_OF_THREE, FIRST_TO_TWO, ONE_ROUND, THREE_ROUNDS, ToyDesign};

#[rustfmt::skip]
const VARIATIONS: &[Variation] = &[
    PullPayments, EmptyCollect, Fee, RefundWithoutCommit, ReplaceableCommitments, LazyDeadline,
    TwoClaims, SlowCancel, OutOfRangeLoses, UnboundCommitments, RefusesCopies,
    MatchesTheSmallerStake, PrizeMustBeAccepted, PlaysItOut,
];

#[rustfmt::skip]
const BUGS: &[ToyBug] = &[
    NoCancel, CancelKeepsTheStake, NoCommitTimeout, NoRevealTimeout, SilentPairIsLocked,
    CancelAfterJoin, ClaimAtTheDeadline, ClaimPaysTheClaimant, RevealIgnoresTheMove,
    CommitAfterAReveal, OutOfRangeWins, ScissorsBeatRock, DrawPaysNobody, JoinTakesTheSeat,
    CollectsTwice, ClaimsAfterTheEnd, LoserIsFined, RockCountsAsUnrevealed, DeadlineRunsFromTheJoin,
    RefusedRevealFreesTheCommitment, ClaimBurnsAnOffer, CancelsAfterTheEnd, DrawMustBeAccepted,
    TimeoutRefundMustBeAccepted, RejectedPaymentIsLost, CollectPaysBeforeItMarks,
    CancelPaysBeforeItMarks, ClaimPaysBeforeItMarks, RevealPaysBeforeItMarks, AnyStakeJoins,
    NoStakeJoins, HalfAStakeWinsTheWholePot, DeadlineIsNotReset, NoTimeoutInLaterRounds,
    TimeoutPaysTheLeader, CancelBetweenRounds, LaterCommitmentsAreUnbound,
    LaterRevealsIgnoreTheMove, DrawResetsTheScore, EndsOneWinEarly, NeedsOneMoreWin,
    LastRoundTakesAll, TimeoutRefundsADecidedMatch, TieGoesToTheCreator, OldGameCanBeCancelled,
    RevealTimeoutBurnsThePot, HiddenFee, PrizeIsDoubled, DrawScoresForTheJoiner,
    CollectSettlesAgain, EarlyRevealBlocksTheCommit,
];

fn random_design(bugs: impl Strategy<Value = Vec<ToyBug>>) -> impl Strategy<Value = ToyDesign> {
    let shapes = select(&[Separate, Sealed, Open][..]);
    let lengths =
        select(&[ONE_ROUND, ONE_ROUND, ONE_ROUND, FIRST_TO_TWO, THREE_ROUNDS, BEST_OF_THREE][..]);
    (shapes, lengths, subsequence(VARIATIONS, 0..=4), bugs).prop_map(
        |(shape, length, variations, bugs)| {
            ToyDesign::new(shape).lasting(length).with(&variations).with_bugs(&bugs)
        },
    )
}

fn assert_true_as_told(design: &ToyDesign, finding: &Finding) {
    let referee = Referee::follow(design, finding);
    let story = finding.to_string();
    assert!(referee.is_broken_for_good(finding.property), "{story}");
    let [alice, bob, carol] =
        referee.gains().map(|gain| if gain == 0 { "0".into() } else { format!("{gain:+}") });
    assert!(
        story.contains(&format!("In all: alice {alice}, bob {bob}, carol {carol}.")),
        "{story}"
    );
    assert_eq!(story.matches(": refused").count(), referee.refusals, "{story}");
}

#[test]
fn coins_that_claims_can_free_are_not_left_behind_though_a_cancel_would_burn_them() {
    let design =
        ToyDesign::new(Sealed).lasting(THREE_ROUNDS).with(&[TwoClaims, PrizeMustBeAccepted]);
    let bugs = [CancelKeepsTheStake, CancelAfterJoin, JoinTakesTheSeat, CancelBetweenRounds];
    let design = design.with_bugs(&bugs);
    let findings = super::default_search(&design).findings;
    assert!(findings.iter().any(|finding| finding.property == Property::NothingIsLeftBehind));
    findings.iter().for_each(|finding| assert_true_as_told(&design, finding));
}

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_referee_agrees_with_every_finding(
        design in random_design(subsequence(BUGS, 1..=4)),
        seed: u64,
    ) {
        let report = match search(&mut Toy::new(&design), &SearchOptions::new(seed)) {
            // Some sets of bugs leave no game that can be played.
            Err(TargetError::Unplayable(why)) if !why.contains("ended otherwise") => {
                return Err(TestCaseError::reject(why));
            }
            report => report.unwrap(),
        };
        let mut told = BTreeSet::new();
        for finding in &report.findings {
            assert_true_as_told(&design, finding);
            prop_assert!(told.insert((finding.fault, finding.property)));
        }
    }
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn a_toy_with_no_bug_has_no_finding(
        design in random_design(Just(Vec::new())),
        // The referee cannot follow these.
        variations in subsequence(&[TimeoutForfeitsTheRound, ReturnsFalse][..], 0..=2),
        seed: u64,
    ) {
        let design = design.with(&variations).fixed();
        let report = search(&mut Toy::new(&design), &SearchOptions::new(seed)).unwrap();
        prop_assert!(report.findings.is_empty(), "{}", super::stories(&report));
    }
}
