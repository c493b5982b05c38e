//! Toys with bugs: each is found by the plan, told once, and given its fix.

use std::collections::BTreeSet;

use rps_simulator::target::Property::{self, *};
use rps_simulator::target::Shape::{Open, Sealed, Separate};
use rps_simulator::target::{
    Finding, Replayed, SavedCase, SearchOptions, SearchReport, replay, search,
};

use super::toy::Toy;
use super::toy::options::ToyBug::{self, *};
use super::toy::options::Variation::*;
use super::toy::options::{BEST_OF_THREE, FIRST_TO_TWO, THREE_ROUNDS, ToyDesign};
use super::{default_search, stories};

/// Searches with no random case. The seed then changes nothing.
fn search_the_plan(design: &ToyDesign) -> SearchReport {
    let with_random_cases = default_search(design);
    let options = SearchOptions::new(2).with_cases(with_random_cases.planned);
    let report = search(&mut Toy::new(design), &options).unwrap();
    assert_eq!(
        fault_count(&report),
        fault_count(&with_random_cases),
        "{}",
        stories(&with_random_cases)
    );
    report
}

fn fault_count(report: &SearchReport) -> usize {
    report.findings.iter().map(|finding| finding.fault).collect::<BTreeSet<_>>().len()
}

/// The toy has one fault, which breaks `property` in a story with `phrase`. Each of its findings
/// fails on a replay until the toy is fixed.
#[track_caller]
fn assert_one_fault(design: &ToyDesign, property: Property, phrase: &str) {
    let report = search_the_plan(design);
    let is_expected =
        |finding: &Finding| finding.property == property && finding.to_string().contains(phrase);
    let is_found = report.findings.iter().any(is_expected);
    assert!(is_found && fault_count(&report) == 1, "{design:?}\n{}", stories(&report));

    for finding in &report.findings {
        let json = serde_json::to_string(finding.case()).unwrap();
        let saved: [SavedCase; 1] = [serde_json::from_str(&json).unwrap()];
        let replayed = replay(&mut Toy::new(design), &saved).unwrap();
        let [Replayed::Failed(again)] = &replayed[..] else { panic!("{finding}\n{replayed:?}") };
        assert!(again.iter().any(|again| again.property == finding.property), "{finding}");
        let after_the_fix = replay(&mut Toy::new(&design.fixed()), &saved).unwrap();
        assert_eq!(after_the_fix, [Replayed::Passed], "{finding}");
    }
}

#[test]
fn a_copied_commitment_is_found() {
    for shape in [Separate, Sealed] {
        let design = ToyDesign::new(shape).with(&[UnboundCommitments]);
        assert_one_fault(&design, ACopyNeverPays, "sender's address");
    }
    let design = ToyDesign::new(Separate).with(&[UnboundCommitments, RefusesCopies]);
    assert_one_fault(
        &design.with_bugs(&[OnlyTheCreatorCanCopy]),
        ACopyNeverPays,
        "sender's address",
    );
}

#[test]
fn each_missing_or_wrong_way_out_is_found() {
    for (shape, bug, property, phrase) in [
        (Open, NoCancel, StakeComesBack, "take back an offer"),
        (Sealed, CancelKeepsTheStake, StakeComesBack, "no coin comes of it"),
        (Sealed, ClaimBurnsAnOffer, StakeComesBack, "return the stakes that it releases"),
        (Separate, NoCommitTimeout, StakeComesBack, "commit phase a deadline"),
        (Open, NoRevealTimeout, AWinIsPaid, "reveal a deadline"),
        (Sealed, NoRevealTimeout, NothingIsLeftBehind, "reveal a deadline"),
        (Sealed, SilentPairIsLocked, NothingIsLeftBehind, "neither player reveals"),
        (Separate, CancelAfterJoin, AWinIsPaid, "only until someone has joined"),
        (Sealed, OldGameCanBeCancelled, AWinIsPaid, "only until someone has joined"),
        (Separate, ClaimAtTheDeadline, StakeComesBack, "not `>=`"),
        (Open, ClaimAtTheDeadline, StakeComesBack, "not `>=`"),
        (Sealed, ClaimPaysTheClaimant, StakeComesBack, "not whoever claims"),
        (Separate, ClaimPaysTheClaimant, StakeComesBack, "not whoever claims"),
        (Separate, RockCountsAsUnrevealed, AWinIsPaid, "showed a move takes the pot"),
        (Separate, DeadlineRunsFromTheJoin, StakeComesBack, "whole time to act"),
    ] {
        assert_one_fault(&ToyDesign::new(shape).with_bugs(&[bug]), property, phrase);
    }
    let design = ToyDesign::new(Separate).with(&[LazyDeadline]);
    assert_one_fault(&design.with_bugs(&[DeadlineRunsFromTheJoin]), StakeComesBack, "whole time");
}

#[test]
fn each_unchecked_action_or_wrong_payout_is_found() {
    for (shape, variations, bug, property, phrase) in [
        (Open, &[][..], RevealIgnoresTheMove, AWinIsPaid, "both hash"),
        (Separate, &[ReplaceableCommitments], CommitAfterAReveal, AWinIsPaid, "has been shown"),
        (Sealed, &[], OutOfRangeWins, AWinIsPaid, "out of range"),
        (Separate, &[], ScissorsBeatRock, AWinIsPaid, "rock scissors"),
        (Separate, &[ReplaceableCommitments], ScissorsBeatRock, AWinIsPaid, "rock scissors"),
        (Separate, &[PullPayments], HiddenFee, AWinIsPaid, "raise the adapter's `fee`"),
        (Separate, &[], PrizeIsDoubled, PaysNoMoreThanWasStaked, "no more than the stakes"),
        (Sealed, &[KeepsHalfOfADraw], CollectSettlesAgain, PaysNoMoreThanWasStaked, "as spent"),
        (Sealed, &[], JoinsBeforeTheGame, NothingIsLeftBehind, "has not been created"),
        (Separate, &[], LateJoinIsKept, StakeComesBack, "second seat is taken"),
        (Sealed, &[], DrawPaysNobody, StakeComesBack, "in a draw"),
        (Sealed, &[], JoinTakesTheSeat, StakeComesBack, "second seat is taken"),
        (Separate, &[PullPayments], CollectsTwice, PaysNoMoreThanWasStaked, "as spent"),
        (Open, &[], ClaimsAfterTheEnd, PaysNoMoreThanWasStaked, "as over"),
        (Sealed, &[PullPayments], CancelsAfterTheEnd, PaysNoMoreThanWasStaked, "as over"),
        (Open, &[OutOfRangeLoses], LoserIsFined, NoLossBeyondTheBet, "`bet`"),
        (Separate, &[], RefusedRevealFreesTheCommitment, AWinIsPaid, "before it changes anything"),
    ] {
        assert_one_fault(
            &ToyDesign::new(shape).with(variations).with_bugs(&[bug]),
            property,
            phrase,
        );
    }
}

#[test]
fn each_fault_that_needs_a_rejected_payment_or_re_entry_is_found() {
    let rejects = "rejects every payment";
    for (shape, variations, bug, property, phrase) in [
        (Sealed, &[][..], DrawMustBeAccepted, StakeComesBack, rejects),
        (Open, &[PullPayments], DrawMustBeAccepted, StakeComesBack, rejects),
        (Separate, &[RefundWithoutCommit], TimeoutRefundMustBeAccepted, StakeComesBack, rejects),
        (Sealed, &[], RejectedPaymentIsLost, NothingIsLeftBehind, rejects),
        (
            Open,
            &[PullPayments],
            CollectPaysBeforeItMarks,
            PaysNoMoreThanWasStaked,
            "collects from inside",
        ),
        (Open, &[], CollectPaysBeforeItMarks, PaysNoMoreThanWasStaked, "collects from inside"),
        (Sealed, &[], CancelPaysBeforeItMarks, PaysNoMoreThanWasStaked, "cancels from inside"),
        (
            Sealed,
            &[SlowCancel],
            CancelPaysBeforeItMarks,
            PaysNoMoreThanWasStaked,
            "cancels from inside",
        ),
        (Sealed, &[], ClaimPaysBeforeItMarks, PaysNoMoreThanWasStaked, "timeout from inside"),
        (
            Sealed,
            &[LazyDeadline],
            RevealPaysBeforeItMarks,
            PaysNoMoreThanWasStaked,
            "timeout from inside",
        ),
    ] {
        assert_one_fault(
            &ToyDesign::new(shape).with(variations).with_bugs(&[bug]),
            property,
            phrase,
        );
    }
}

#[test]
fn each_fault_that_needs_a_short_stake_is_found() {
    for (shape, bug, property, phrase) in [
        (Separate, AnyStakeJoins, AWinIsPaid, "stood to lose 1000"),
        (Open, NoStakeJoins, AWinIsPaid, "stakes 0 in place of 1000"),
        (Sealed, HalfAStakeWinsTheWholePot, PaysNoMoreThanWasStaked, "stakes 500 in place of 1000"),
    ] {
        assert_one_fault(&ToyDesign::new(shape).with_bugs(&[bug]), property, phrase);
    }
}

/// A match whose target supports no further cheat, which makes its search shorter.
fn match_with(design: ToyDesign, bug: ToyBug) -> ToyDesign {
    ToyDesign { supports: Vec::new(), ..design.with_bugs(&[bug]) }
}

#[test]
fn each_fault_of_a_later_round_is_found() {
    for (shape, variations, bug, property, phrase) in [
        (Sealed, &[][..], DeadlineIsNotReset, StakeComesBack, "whole time to act"),
        (Sealed, &[LazyDeadline], DeadlineIsNotReset, StakeComesBack, "whole time to act"),
        (Sealed, &[], LaterCommitmentsAreUnbound, ACopyNeverPays, "sender's address"),
        (Sealed, &[], EarlyRevealBlocksTheCommit, StakeComesBack, "until both"),
        (Open, &[], LaterRevealsIgnoreTheMove, AWinIsPaid, "both hash"),
    ] {
        let design = ToyDesign::new(shape).lasting(FIRST_TO_TWO).with(variations);
        assert_one_fault(&match_with(design, bug), property, phrase);
    }
}

#[test]
fn each_fault_at_a_lead_is_found() {
    for (shape, variations, bug, property, phrase) in [
        (Sealed, &[][..], TimeoutPaysTheLeader, StakeComesBack, "whatever the score"),
        (Open, &[], CancelBetweenRounds, StakeComesBack, "only until someone has joined"),
        (Open, &[], DrawResetsTheScore, AWinIsPaid, "count each round"),
        (Open, &[PullPayments], DrawScoresForTheJoiner, StakeComesBack, "count each round"),
        (Open, &[], EndsOneWinEarly, StakeComesBack, "count each round"),
        (Sealed, &[ReplaceableCommitments], CommitAfterARevealAtMatchPoint, AWinIsPaid, "at 1-1"),
    ] {
        let design = ToyDesign::new(shape).lasting(FIRST_TO_TWO).with(variations);
        assert_one_fault(&match_with(design, bug), property, phrase);
    }
}

#[test]
fn each_fault_of_a_decided_match_is_found() {
    for (length, variations, bug, property, phrase) in [
        (FIRST_TO_TWO, &[][..], NeedsOneMoreWin, AWinIsPaid, "was decided"),
        (THREE_ROUNDS, &[PlaysItOut], LastRoundTakesAll, AWinIsPaid, "count each round"),
        (THREE_ROUNDS, &[PlaysItOut], TimeoutRefundsADecidedMatch, AWinIsPaid, "match is decided"),
        (BEST_OF_THREE, &[], TieGoesToTheCreator, StakeComesBack, "drew the match 1-1"),
    ] {
        let design = ToyDesign::new(Open).lasting(length).with(variations);
        assert_one_fault(&match_with(design, bug), property, phrase);
    }
}

#[test]
fn faults_that_break_one_property_are_each_told_with_all_that_they_break() {
    for (shape, bugs, shared_property) in [
        (Separate, &[NoCancel, NoCommitTimeout, NoRevealTimeout][..], StakeComesBack),
        (Separate, &[ClaimPaysTheClaimant, RevealTimeoutBurnsThePot], StakeComesBack),
        (Sealed, &[CancelAfterJoin, NoRevealTimeout], AWinIsPaid),
        (Sealed, &[CancelAfterJoin, RevealIgnoresTheMove, AnyStakeJoins], AWinIsPaid),
        (Sealed, &[DrawPaysNobody, ScissorsBeatRock, ClaimAtTheDeadline], StakeComesBack),
        (Open, &[ClaimsAfterTheEnd, CancelsAfterTheEnd], PaysNoMoreThanWasStaked),
        (Sealed, &[CancelPaysBeforeItMarks, ClaimPaysBeforeItMarks], PaysNoMoreThanWasStaked),
        (Sealed, &[NoCancel, SilentPairIsLocked, RejectedPaymentIsLost], NothingIsLeftBehind),
    ] {
        let report = search_the_plan(&ToyDesign::new(shape).with_bugs(bugs));
        let mut sharing = report.findings.clone();
        sharing.retain(|finding| finding.property == shared_property);
        let numbers: Vec<usize> = sharing.iter().map(|finding| finding.fault as usize).collect();
        assert_eq!(numbers, Vec::from_iter(1..=bugs.len()), "{bugs:?}\n{}", stories(&report));
        assert_eq!(fault_count(&report), bugs.len(), "{bugs:?}\n{}", stories(&report));
    }

    let report = search_the_plan(&ToyDesign::new(Sealed).with_bugs(&[NoRevealTimeout]));
    let properties: BTreeSet<_> = report.findings.iter().map(|finding| finding.property).collect();
    let expected = [StakeComesBack, AWinIsPaid, ACopyNeverPays, NothingIsLeftBehind];
    assert_eq!((properties, report.findings.len()), (expected.into(), expected.len()));
}

#[test]
fn one_faults_departure_is_not_blamed_for_another_fault() {
    let stories_of = |design: &ToyDesign, property| -> Vec<String> {
        let mut findings = search_the_plan(design).findings;
        findings.retain(|finding| finding.property == property);
        findings.iter().map(Finding::to_string).collect()
    };
    let copies = ToyDesign::new(Sealed).with(&[UnboundCommitments, KeepsHalfOfADraw]);
    let stories = stories_of(&copies.with_bugs(&[CollectSettlesAgain]), PaysNoMoreThanWasStaked);
    assert!(matches!(&stories[..], [story] if story.contains("as spent")), "{stories:?}");

    // A third player's join costs only the one who is left without a seat.
    let locks = ToyDesign::new(Separate).with_bugs(&[NoCommitTimeout, LateJoinIsKept]);
    let [late_join, no_timeout] = &stories_of(&locks, StakeComesBack)[..] else { panic!() };
    assert!(late_join.contains("bob plays fair") && late_join.contains("second seat is taken"));
    assert!(no_timeout.contains("commit phase a deadline") && !no_timeout.contains("carol joins"));
}

#[test]
fn a_match_with_no_timeout_after_its_first_round_lacks_one_in_each_phase() {
    let design = ToyDesign::new(Open).lasting(FIRST_TO_TWO);
    let report = search_the_plan(&match_with(design, NoTimeoutInLaterRounds));
    let stories = stories(&report);
    assert_eq!(fault_count(&report), 2, "{stories}");
    assert!(stories.contains("commit phase a deadline") && stories.contains("reveal a deadline"));
}
