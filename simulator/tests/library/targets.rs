//! The search for faults in other contracts.

mod ours;
mod toy;

use std::collections::BTreeSet;

use rps_simulator::target::Property::{
    self, ACopyNeverPays, AWinIsPaid, NoLossBeyondTheBet, NothingIsLeftBehind,
    PaysNoMoreThanWasStaked, StakeComesBack,
};
use rps_simulator::target::Shape::{self, Open, Sealed, Separate};
use rps_simulator::target::{
    Finding, SavedCase, SearchOptions, SearchReport, Step, Target, replay, search,
};
use toy::Fault::{self, *};
use toy::Habit::{self, *};
use toy::{BET, Toy};

/// A contract, the property that it breaks, and a word of the cure.
type Planted = (Shape, &'static [Habit], Option<Fault>, Property, &'static str);

const PLANTED: &[Planted] = &[
    (Separate, &[Unbound], None, ACopyNeverPays, "sender's address"),
    (Sealed, &[Unbound], None, ACopyNeverPays, "sender's address"),
    (
        Separate,
        &[Unbound, RefusesCopies],
        Some(OnlyTheCreatorCanCopy),
        ACopyNeverPays,
        "sender's address",
    ),
    (Open, &[], Some(NoCancel), StakeComesBack, "take back an offer"),
    (Sealed, &[], Some(CancelKeepsTheStake), StakeComesBack, "no coin comes of it"),
    (Separate, &[], Some(NoCommitTimeout), StakeComesBack, "commit phase a deadline"),
    (Open, &[], Some(NoRevealTimeout), AWinIsPaid, "reveal a deadline"),
    (Sealed, &[], Some(SilentPairIsLocked), NothingIsLeftBehind, "neither player reveals"),
    (Separate, &[], Some(CancelAfterJoin), AWinIsPaid, "only until someone has joined"),
    (Separate, &[], Some(ClaimAtTheDeadline), StakeComesBack, "not `>=`"),
    (Open, &[], Some(ClaimAtTheDeadline), StakeComesBack, "not `>=`"),
    (Sealed, &[], Some(ClaimPaysTheClaimant), StakeComesBack, "not whoever claims"),
    (Open, &[], Some(RevealIgnoresTheMove), AWinIsPaid, "both hash"),
    (Separate, &[Replaceable], Some(CommitAfterAReveal), AWinIsPaid, "once a move has been shown"),
    (Sealed, &[], Some(OutOfRangeWins), AWinIsPaid, "out of range"),
    (Separate, &[], Some(ScissorsBeatRock), AWinIsPaid, "rock scissors"),
    (Sealed, &[], Some(DrawPaysNobody), StakeComesBack, "in a draw"),
    (Sealed, &[], Some(JoinTakesTheSeat), StakeComesBack, "second seat is taken"),
    (Separate, &[Pulled], Some(CollectsTwice), PaysNoMoreThanWasStaked, "as spent"),
    (Open, &[], Some(ClaimsAfterTheEnd), PaysNoMoreThanWasStaked, "as over"),
    (Open, &[], Some(LoserIsFined), NoLossBeyondTheBet, "`bet`"),
    (Separate, &[], Some(RockCountsAsUnrevealed), AWinIsPaid, "showed a move takes the pot"),
    (Separate, &[], Some(DeadlineRunsFromTheJoin), StakeComesBack, "whole time to act"),
    (
        Separate,
        &[],
        Some(RefusedRevealFreesTheCommitment),
        AWinIsPaid,
        "once a move has been shown",
    ),
];

fn searched(toy: &mut Toy) -> SearchReport {
    search(toy, &SearchOptions::new(1)).unwrap()
}

/// What each account has gained after the finding's steps, sent to the contract by hand.
fn gains_after(toy: &mut Toy, finding: &Finding) -> [i128; 3] {
    toy.reset().unwrap();
    let start = toy.balances().unwrap();
    for step in &finding.steps {
        match *step {
            Step::Act { sender, action } => drop(toy.act(sender, action).unwrap()),
            Step::Wait { ms } => toy.wait(ms).unwrap(),
            _ => unreachable!(),
        }
    }
    let end = toy.balances().unwrap();
    std::array::from_fn(|account| end[account].cast_signed() - start[account].cast_signed())
}

fn fails_until_mended(toy: &mut Toy, finding: &Finding) {
    let saved: [SavedCase; 1] =
        [serde_json::from_str(&serde_json::to_string(finding.case()).unwrap()).unwrap()];
    let again = replay(toy, &saved).unwrap().concat();
    assert!(again.iter().any(|again| again.steps == finding.steps), "{finding}");
    toy.mend();
    assert_eq!(replay(toy, &saved).unwrap(), [[]], "{finding}");
}

#[test]
fn the_plan_alone_finds_each_planted_fault_and_tells_a_short_true_story() {
    for &(shape, habits, fault, property, cure) in PLANTED {
        let mut toy = Toy::new(shape, habits, fault);
        let planned = searched(&mut toy).planned;
        let report = search(&mut toy, &SearchOptions::new(2).with_cases(planned)).unwrap();
        let finding = report.findings.iter().find(|finding| finding.property == property);
        let finding = finding.unwrap_or_else(|| panic!("{fault:?} gave {:#?}", report.findings));
        assert!(
            finding.steps.len() <= 12 && finding.to_string().contains(cure),
            "{fault:?}: {finding}"
        );

        let gains = gains_after(&mut toy, finding);
        let (mine, total) = (gains[finding.honest as usize], gains.iter().sum::<i128>());
        let is_broken = match property {
            NoLossBeyondTheBet => mine < -BET,
            StakeComesBack => mine < 0,
            AWinIsPaid | ACopyNeverPays => mine < BET,
            PaysNoMoreThanWasStaked => total > 0,
            _ => total < 0,
        };
        assert!(is_broken, "{fault:?} leaves {gains:?}: {finding}");
        fails_until_mended(&mut toy, finding);
    }
    let broken = BTreeSet::from_iter(PLANTED.iter().map(|planted| planted.3));
    assert_eq!(Vec::from_iter(broken), Property::ALL);
}

#[test]
fn sound_contracts_of_every_habit_raise_no_alarm() {
    let habits: &[&[Habit]] = &[
        &[],
        &[Pulled, Fee],
        &[Pulled, IdleCollect, RefundWithoutCommit, OutOfRangeLoses],
        &[Replaceable, LazyDeadline],
        &[TwoClaims, SlowCancel],
        &[Unbound, RefusesCopies, Fee],
    ];
    let every_shape =
        habits.iter().flat_map(|&habits| [Separate, Sealed, Open].map(|shape| (shape, habits)));
    for (shape, habits) in every_shape.chain([(Open, &[Unbound][..])]) {
        let findings = searched(&mut Toy::new(shape, habits, None)).findings;
        assert!(findings.is_empty(), "{shape:?} {habits:?}: {}", findings[0]);
    }
}

#[test]
fn a_contract_whose_players_take_turns_is_played_in_its_order() {
    let findings = searched(&mut Toy::new(Sealed, &[JoinerRevealsFirst], None)).findings;
    assert!(findings.is_empty(), "{}", findings[0]);
}

#[test]
fn a_number_of_cases_is_kept_to_and_says_whether_the_plan_was_whole() {
    let mut toy = Toy::new(Open, &[], None);
    let whole = searched(&mut toy);
    assert_eq!(whole.cases, whole.planned + 500);
    let mut run = |cases| search(&mut toy, &SearchOptions::new(1).with_cases(cases)).unwrap();
    let tried = |report: SearchReport| (report.cases, report.planned, report.plan_complete);
    assert_eq!(tried(run(10)), (10, 10, false));
    assert_eq!(tried(run(whole.planned + 7)), (whole.planned + 7, whole.planned, true));
}
