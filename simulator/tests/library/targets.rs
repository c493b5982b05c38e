//! The search for faults in other contracts.
//!
//! `toy` is a contract into which bugs can be planted, and `ours` searches the contract of rps.

mod ours;
mod toy;

use std::collections::BTreeSet;

use rps_simulator::target::Property::{
    self, ACopyNeverPays, AWinIsPaid, NoLossBeyondTheBet, NothingIsLeftBehind,
    PaysNoMoreThanWasStaked, StakeComesBack,
};
use rps_simulator::target::Shape::{self, Open, Sealed, Separate};
use rps_simulator::target::{
    Finding, SavedCase, SearchOptions, SearchReport, Target, TargetStep, replay, search,
};
use toy::ToyBug::{self, *};
use toy::Variation::{self, *};
use toy::{BET, Toy};

/// A faulty contract, and what the search must report about it.
struct FaultyToy {
    shape: Shape,
    variations: &'static [Variation],
    bug: Option<ToyBug>,
    broken_property: Property,
    /// A phrase that the story must contain.
    story_phrase: &'static str,
}

const fn faulty(
    shape: Shape,
    variations: &'static [Variation],
    bug: Option<ToyBug>,
    broken_property: Property,
    story_phrase: &'static str,
) -> FaultyToy {
    FaultyToy { shape, variations, bug, broken_property, story_phrase }
}

const FAULTY_TOYS: &[FaultyToy] = &[
    faulty(Separate, &[UnboundCommitments], None, ACopyNeverPays, "sender's address"),
    faulty(Sealed, &[UnboundCommitments], None, ACopyNeverPays, "sender's address"),
    faulty(
        Separate,
        &[UnboundCommitments, RefusesCopies],
        Some(OnlyTheCreatorCanCopy),
        ACopyNeverPays,
        "sender's address",
    ),
    faulty(Open, &[], Some(NoCancel), StakeComesBack, "take back an offer"),
    faulty(Sealed, &[], Some(CancelKeepsTheStake), StakeComesBack, "no coin comes of it"),
    faulty(Separate, &[], Some(NoCommitTimeout), StakeComesBack, "commit phase a deadline"),
    faulty(Open, &[], Some(NoRevealTimeout), AWinIsPaid, "reveal a deadline"),
    faulty(Sealed, &[], Some(SilentPairIsLocked), NothingIsLeftBehind, "neither player reveals"),
    faulty(Separate, &[], Some(CancelAfterJoin), AWinIsPaid, "only until someone has joined"),
    faulty(Separate, &[], Some(ClaimAtTheDeadline), StakeComesBack, "not `>=`"),
    faulty(Open, &[], Some(ClaimAtTheDeadline), StakeComesBack, "not `>=`"),
    faulty(Sealed, &[], Some(ClaimPaysTheClaimant), StakeComesBack, "not whoever claims"),
    faulty(Open, &[], Some(RevealIgnoresTheMove), AWinIsPaid, "both hash"),
    faulty(
        Separate,
        &[ReplaceableCommitments],
        Some(CommitAfterAReveal),
        AWinIsPaid,
        "once a move has been shown",
    ),
    faulty(Sealed, &[], Some(OutOfRangeWins), AWinIsPaid, "out of range"),
    faulty(Separate, &[], Some(ScissorsBeatRock), AWinIsPaid, "rock scissors"),
    faulty(Sealed, &[], Some(DrawPaysNobody), StakeComesBack, "in a draw"),
    faulty(Sealed, &[], Some(JoinTakesTheSeat), StakeComesBack, "second seat is taken"),
    faulty(Separate, &[PullPayments], Some(CollectsTwice), PaysNoMoreThanWasStaked, "as spent"),
    faulty(Open, &[], Some(ClaimsAfterTheEnd), PaysNoMoreThanWasStaked, "as over"),
    faulty(Open, &[], Some(LoserIsFined), NoLossBeyondTheBet, "`bet`"),
    faulty(Separate, &[], Some(RockCountsAsUnrevealed), AWinIsPaid, "showed a move takes the pot"),
    faulty(Separate, &[], Some(DeadlineRunsFromTheJoin), StakeComesBack, "whole time to act"),
    faulty(
        Separate,
        &[],
        Some(RefusedRevealFreesTheCommitment),
        AWinIsPaid,
        "once a move has been shown",
    ),
];

fn default_search(toy: &mut Toy) -> SearchReport {
    search(toy, &SearchOptions::new(1)).unwrap()
}

/// What each account has gained after the finding's steps are sent straight to the contract.
fn gains_after(toy: &mut Toy, finding: &Finding) -> [i128; 3] {
    toy.reset().unwrap();
    let start = toy.balances().unwrap();
    for step in &finding.steps {
        match *step {
            TargetStep::Act { sender, action } => {
                toy.act(sender, action).unwrap();
            }
            TargetStep::Wait { ms } => toy.wait(ms).unwrap(),
            _ => unreachable!(),
        }
    }
    let end = toy.balances().unwrap();
    std::array::from_fn(|account| end[account].cast_signed() - start[account].cast_signed())
}

fn assert_replay_fails_until_fixed(toy: &mut Toy, finding: &Finding) {
    let json = serde_json::to_string(finding.case()).unwrap();
    let saved: [SavedCase; 1] = [serde_json::from_str(&json).unwrap()];
    let replayed = replay(toy, &saved).unwrap().concat();
    assert!(replayed.iter().any(|again| again.steps == finding.steps), "{finding}");
    toy.fix();
    assert_eq!(replay(toy, &saved).unwrap(), [[]], "{finding}");
}

#[test]
fn the_plan_alone_finds_each_planted_fault_and_tells_a_short_true_story() {
    for &FaultyToy { shape, variations, bug, broken_property, story_phrase } in FAULTY_TOYS {
        let mut toy = Toy::new(shape, variations, bug);
        let planned = default_search(&mut toy).planned;
        let report = search(&mut toy, &SearchOptions::new(2).with_cases(planned)).unwrap();
        let finding = report.findings.iter().find(|finding| finding.property == broken_property);
        let finding = finding.unwrap_or_else(|| panic!("{bug:?} gave {:#?}", report.findings));
        assert!(finding.steps.len() <= 12, "{bug:?}: {finding}");
        assert!(finding.to_string().contains(story_phrase), "{bug:?}: {finding}");

        let gains = gains_after(&mut toy, finding);
        let honest_gain = gains[finding.honest as usize];
        let total_gain: i128 = gains.iter().sum();
        let is_broken = match broken_property {
            NoLossBeyondTheBet => honest_gain < -BET,
            StakeComesBack => honest_gain < 0,
            AWinIsPaid | ACopyNeverPays => honest_gain < BET,
            PaysNoMoreThanWasStaked => total_gain > 0,
            _ => total_gain < 0,
        };
        assert!(is_broken, "{bug:?} leaves {gains:?}: {finding}");
        assert_replay_fails_until_fixed(&mut toy, finding);
    }
    let covered: BTreeSet<_> = FAULTY_TOYS.iter().map(|toy| toy.broken_property).collect();
    assert_eq!(covered.into_iter().collect::<Vec<_>>(), Property::ALL);
}

fn assert_no_finding(shape: Shape, variations: &[Variation]) {
    let findings = default_search(&mut Toy::new(shape, variations, None)).findings;
    assert!(findings.is_empty(), "{shape:?} {variations:?}: {}", findings[0]);
}

#[test]
fn sound_contracts_of_every_variation_give_no_finding() {
    let variation_sets: &[&[Variation]] = &[
        &[],
        &[PullPayments, Fee],
        &[PullPayments, EmptyCollect, RefundWithoutCommit, OutOfRangeLoses],
        &[ReplaceableCommitments, LazyDeadline],
        &[TwoClaims, SlowCancel],
        &[UnboundCommitments, RefusesCopies, Fee],
    ];
    for variations in variation_sets {
        for shape in [Separate, Sealed, Open] {
            assert_no_finding(shape, variations);
        }
    }
    // The joiner of an open game shows a move, and so cannot copy a commitment.
    assert_no_finding(Open, &[UnboundCommitments]);
}

#[test]
fn a_contract_whose_players_take_turns_is_played_in_its_order() {
    assert_no_finding(Sealed, &[JoinerRevealsFirst]);
}

#[test]
fn a_case_limit_is_respected_and_the_report_says_whether_the_plan_was_complete() {
    let mut toy = Toy::new(Open, &[], None);
    let unlimited = default_search(&mut toy);
    assert_eq!(unlimited.cases, unlimited.planned + 500);

    let cut_short = search(&mut toy, &SearchOptions::new(1).with_cases(10)).unwrap();
    assert_eq!(cut_short.cases, 10);
    assert_eq!(cut_short.planned, 10);
    assert!(!cut_short.plan_complete);

    let limit = unlimited.planned + 7;
    let past_the_plan = search(&mut toy, &SearchOptions::new(1).with_cases(limit)).unwrap();
    assert_eq!(past_the_plan.cases, limit);
    assert_eq!(past_the_plan.planned, unlimited.planned);
    assert!(past_the_plan.plan_complete);
}
