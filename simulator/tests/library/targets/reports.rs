//! What a search says: its stories, its coverage, and why it refuses a target or ends early.

use rps_simulator::target::Property::*;
use rps_simulator::target::Shape::{Open, Sealed, Separate};
use rps_simulator::target::{
    Account, Action, Hand, Hello, SearchOptions, Support, Target, TargetError, TargetStep, Verdict,
    search,
};

use super::toy::Toy;
use super::toy::options::ToyBug::*;
use super::toy::options::Variation::*;
use super::toy::options::{FIRST_TO_TWO, ToyDesign};
use super::{default_search, stories};

/// A toy that supports no further cheat, behind an adapter that changes each action or fails.
struct Adapter<F> {
    toy: Toy,
    /// Gets the number of resets so far, and the action.
    change: F,
    resets: usize,
}

impl<F: FnMut(usize, Action) -> Result<Action, TargetError>> Adapter<F> {
    fn new(design: ToyDesign, change: F) -> Self {
        Self { toy: Toy::new(&ToyDesign { supports: Vec::new(), ..design }), change, resets: 0 }
    }
}

impl<F: FnMut(usize, Action) -> Result<Action, TargetError>> Target for Adapter<F> {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        self.toy.hello()
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.resets += 1;
        self.toy.reset()
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        self.toy.wait(ms)
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        let action = (self.change)(self.resets, action)?;
        self.toy.act(sender, action)
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        self.toy.balances()
    }
}

#[test]
fn a_case_limit_is_respected_and_the_report_says_whether_the_plan_was_complete() {
    let design = ToyDesign::new(Open);
    let unlimited = default_search(&design);
    assert_eq!(unlimited.cases, unlimited.planned + 500);
    let with_cases =
        |cases| search(&mut Toy::new(&design), &SearchOptions::new(1).with_cases(cases)).unwrap();

    let cut_short = with_cases(10);
    assert_eq!((cut_short.cases, cut_short.planned), (10, 10));
    assert!(!cut_short.plan_complete);
    assert_eq!(cut_short.coverage.tried, []);

    let past_the_plan = with_cases(unlimited.planned + 7);
    assert_eq!(past_the_plan.cases, unlimited.planned + 7);
    assert_eq!(past_the_plan.planned, unlimited.planned);
    assert!(past_the_plan.plan_complete);
}

#[test]
fn coverage_says_which_cheats_and_how_many_rounds_were_tried() {
    let all = default_search(&ToyDesign::new(Open)).coverage;
    assert_eq!((&all.tried[..], &all.unsupported[..]), (Support::ALL, &[][..]));
    assert_eq!((all.most_rounds_played, all.reports_refusals), (1, true));

    let design = ToyDesign { supports: vec![Support::Stake], ..ToyDesign::new(Open) };
    let some = default_search(&design.lasting(FIRST_TO_TWO)).coverage;
    assert_eq!((some.tried, some.unsupported), (vec![Support::Stake], vec![Support::OnPayment]));
    // Four draws, and then two wins against one.
    assert_eq!((some.wins, some.most_rounds_played), (Some(2), 7));
}

#[test]
fn a_contract_that_returns_false_is_judged_truly_in_as_few_cases() {
    for shape in [Separate, Sealed, Open] {
        let design = ToyDesign::new(shape).with(&[ReturnsFalse, RefundWithoutCommit]);
        let report = default_search(&design);
        assert!(report.findings.is_empty(), "{}", stories(&report));
        assert!(report.plan_complete && report.cases < 10_000, "{}", report.cases);
        assert!(!report.coverage.reports_refusals);
    }
    for (variations, bugs, phrase) in [
        (&[ReturnsFalse, UnboundCommitments][..], &[][..], "sender's address"),
        (&[ReturnsFalse], &[CancelAfterJoin], "only until someone has joined"),
        (&[ReturnsFalse], &[RevealIgnoresTheMove], "both hash"),
        (&[ReturnsFalse], &[NoRevealTimeout], "reveal a deadline"),
    ] {
        let report = default_search(&ToyDesign::new(Separate).with(variations).with_bugs(bugs));
        let stories = stories(&report);
        let is_one_fault = report.findings.iter().all(|finding| finding.fault == 1);
        assert!(is_one_fault && stories.contains(phrase), "{bugs:?}\n{stories}");
    }
}

#[test]
fn a_contract_with_no_timeouts_is_judged_by_the_moves_that_its_story_shows() {
    let design = ToyDesign::new(Separate).with(&[LazyDeadline]);
    let report = default_search(&design.with_bugs(&[NoCommitTimeout, NoRevealTimeout]));
    let stories = stories(&report);
    let win = report.findings.iter().find(|finding| finding.property == AWinIsPaid).unwrap();
    assert!(win.to_string().contains(&format!("{} reveals", win.honest)), "{win}");
    for wrong_fix in ["sender's address", "pay both stakes", "adapter"] {
        assert!(!stories.contains(wrong_fix), "{stories}");
    }
}

#[test]
fn a_story_goes_on_to_the_step_that_makes_the_loss_final() {
    let report = default_search(&ToyDesign::new(Sealed).with_bugs(&[ClaimBurnsAnOffer]));
    let finding =
        report.findings.iter().find(|finding| finding.property == StakeComesBack).unwrap();
    let [_, TargetStep::Wait { ms }, TargetStep::Act { action, .. }] = finding.steps[..] else {
        panic!("{finding}");
    };
    assert_eq!((ms, action), (501_000, Action::Claim));
}

#[test]
fn a_story_of_lost_coins_ends_with_an_attempt_by_their_owner() {
    let report = default_search(&ToyDesign::new(Sealed).with_bugs(&[RejectedPaymentIsLost]));
    let story = report.findings[0].to_string();
    assert!(story.contains("bob collects: refused") && story.contains("bob -1000"), "{story}");
}

#[test]
fn a_fee_of_half_a_drawn_pot_excuses_no_other_loss() {
    for (bug, property) in [(CancelAfterJoin, AWinIsPaid), (NoCancel, StakeComesBack)] {
        let design = ToyDesign::new(Sealed).with(&[KeepsHalfOfADraw]).with_bugs(&[bug]);
        let findings = default_search(&design).findings;
        assert!(findings.iter().any(|finding| finding.property == property), "{bug:?}");
    }
}

#[test]
fn a_bet_in_wei_is_told_in_ether() {
    let design = ToyDesign { bet: 250_000_000_000_000_000, ..ToyDesign::new(Sealed) };
    let report = default_search(&design.with_bugs(&[HalfAStakeWinsTheWholePot]));
    let story = report.findings[0].to_string();
    assert!(story.contains("stakes 0.125 ether in place of 0.25 ether"), "{story}");
    assert!(story.contains("and are at +0.125 ether."), "{story}");
}

#[test]
fn moves_that_are_paid_by_other_rules_are_another_game() {
    // With paper and scissors swapped, the loser of each of six pairs is paid.
    let swap = |hand: Hand| Hand { gesture: [0, 2, 1, 3][usize::from(hand.gesture)], ..hand };
    for design in [ToyDesign::new(Open), ToyDesign::new(Open).lasting(FIRST_TO_TWO)] {
        let mut adapter = Adapter::new(design, |_, action| {
            Ok(match action {
                Action::Create { hand } => Action::Create { hand: swap(hand) },
                Action::Join { hand } => Action::Join { hand: swap(hand) },
                Action::Commit { hand } => Action::Commit { hand: swap(hand) },
                Action::Reveal { hand } => Action::Reveal { hand: swap(hand) },
                other => other,
            })
        });
        let message = search(&mut adapter, &SearchOptions::new(1)).unwrap_err().to_string();
        assert!(message.contains("another game") && message.contains("6 of the 9"), "{message}");
        assert!(message.contains("alice plays rock and bob paper: alice wins"), "{message}");
    }
}

#[test]
fn what_was_found_is_kept_if_the_target_then_fails() {
    let died = TargetError::Failed("died".into());
    let dies_later = |resets, action| if resets < 1_500 { Ok(action) } else { Err(died.clone()) };
    let mut faulty = Adapter::new(ToyDesign::new(Separate).with_bugs(&[NoCancel]), dies_later);
    let report = search(&mut faulty, &SearchOptions::new(1)).unwrap();
    assert_eq!(report.findings[0].property, StakeComesBack);
    assert_eq!((report.stopped, report.plan_complete), (Some(died.clone()), false));

    let mut sound = Adapter::new(ToyDesign::new(Separate), dies_later);
    assert_eq!(search(&mut sound, &SearchOptions::new(1)), Err(died.clone()));
}

#[test]
fn a_loss_that_does_not_recur_is_neither_a_finding_nor_a_pass() {
    let mut adapter = Adapter::new(ToyDesign::new(Sealed), |resets, action| {
        let is_dropped = (100..150).contains(&resets) && resets % 7 == 0;
        let is_payout = matches!(action, Action::Claim | Action::Cancel);
        Ok(if is_dropped && is_payout { Action::Collect } else { action })
    });
    let message = search(&mut adapter, &SearchOptions::new(1)).unwrap_err().to_string();
    assert!(message.contains("the same steps then ended otherwise"), "{message}");
}
