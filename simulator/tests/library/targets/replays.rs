//! Saved cases, on a contract that has changed.

use rps_simulator::target::Shape::{Open, Sealed, Separate};
use rps_simulator::target::{Replayed, SavedCase, Support, replay};
use serde_json::json;

use super::default_search;
use super::toy::Toy;
use super::toy::options::ToyBug::*;
use super::toy::options::Variation::*;
use super::toy::options::{FIRST_TO_TWO, ONE_ROUND, ToyDesign};

fn first_case(design: &ToyDesign) -> SavedCase {
    default_search(design).findings[0].case().clone()
}

fn replay_on(design: &ToyDesign, case: &SavedCase) -> Replayed {
    replay(&mut Toy::new(design), std::slice::from_ref(case)).unwrap().remove(0)
}

#[track_caller]
fn assert_not_played(design: &ToyDesign, case: &SavedCase, phrase: &str) {
    let result = replay_on(design, case);
    assert!(matches!(&result, Replayed::NotPlayed(why) if why.contains(phrase)), "{result:?}");
}

/// The toy also panics at a wait that is not one of its own.
#[test]
fn a_fault_is_still_found_when_a_timeout_or_the_bet_has_changed() {
    for design in [
        ToyDesign::new(Sealed).with_bugs(&[ClaimPaysTheClaimant]),
        ToyDesign::new(Separate).with_bugs(&[ClaimAtTheDeadline]),
        ToyDesign::new(Separate).with_bugs(&[DeadlineRunsFromTheJoin]),
        ToyDesign::new(Sealed).with(&[SlowCancel]).with_bugs(&[CancelAfterJoin]),
        ToyDesign::new(Sealed).with_bugs(&[HalfAStakeWinsTheWholePot]),
    ] {
        let case = first_case(&design);
        for changed in [
            ToyDesign { timeout_ms: 3_600_000, long_timeout_ms: 86_400_000, ..design.clone() },
            ToyDesign { timeout_ms: 5_000, long_timeout_ms: 60_000, ..design.clone() },
            ToyDesign { long_timeout_ms: 86_400_000, ..design.clone() },
            ToyDesign { bet: 100, ..design.clone() },
        ] {
            assert!(matches!(replay_on(&changed, &case), Replayed::Failed(_)), "{changed:?}");
            assert_eq!(replay_on(&changed.fixed(), &case), Replayed::Passed, "{changed:?}");
        }
    }
}

#[test]
fn a_case_with_many_waits_follows_a_changed_timeout_too() {
    let design = ToyDesign::new(Sealed).with(&[SlowCancel]).with_bugs(&[CancelAfterJoin]);
    let mut saved = json!(first_case(&design));
    let mut steps = vec![json!({ "type": "wait", "ms": 60_000 }); 6];
    steps.append(saved["steps"].as_array_mut().unwrap());
    saved["steps"] = json!(steps);
    let saved: SavedCase = serde_json::from_value(saved).unwrap();
    let changed = ToyDesign { timeout_ms: 3_600_000, long_timeout_ms: 86_400_000, ..design };
    assert!(matches!(replay_on(&changed, &saved), Replayed::Failed(_)));
}

#[test]
fn a_case_that_cannot_be_played_does_not_pass() {
    let rejects = ToyDesign::new(Sealed).with_bugs(&[DrawMustBeAccepted]);
    let without_support = ToyDesign { supports: vec![Support::Stake], ..rejects.clone() };
    assert_not_played(&without_support, &first_case(&rejects), "`on_payment`");

    let in_a_match = ToyDesign::new(Open).lasting(FIRST_TO_TWO).with_bugs(&[TimeoutPaysTheLeader]);
    assert_not_played(&in_a_match.clone().lasting(ONE_ROUND), &first_case(&in_a_match), "`wins`");

    let copies = ToyDesign::new(Separate).with(&[UnboundCommitments]);
    let sealed = ToyDesign { shape: Sealed, ..copies.clone() };
    assert_not_played(&sealed, &first_case(&copies), "another shape");

    // In this case Alice, a cheat, reveals before Bob.
    let step = |kind, sender| {
        let hand = json!({ "owner": sender, "move": 0, "salt": "a1".repeat(32) });
        json!({ "type": kind, "sender": sender, "hand": hand })
    };
    let saved = json!({
        "version": 2, "property": "stake_comes_back", "honest": "bob", "all_fall_silent": false,
        "steps": [step("create", "alice"), step("join", "bob"), step("reveal", "alice"), step("reveal", "bob")],
    });
    let saved: SavedCase = serde_json::from_value(saved).unwrap();
    assert_not_played(
        &ToyDesign::new(Sealed).with(&[JoinerRevealsFirst]),
        &saved,
        "fair play stops before its first cheat, where alice reveals rock",
    );

    // Here it is the honest player who cannot reveal, and so shows Alice nothing to back out of.
    let backs_out = ToyDesign::new(Sealed).with_bugs(&[CancelAfterJoin]);
    let mut saved = json!(saved);
    saved["honest"] = json!("alice");
    saved["steps"][3] = json!({ "type": "cancel", "sender": "bob" });
    let saved: SavedCase = serde_json::from_value(saved).unwrap();
    assert_not_played(&backs_out.with(&[JoinerRevealsFirst]), &saved, "fair play stops");
}

#[test]
fn a_case_of_version_1_is_replayed_on_its_own_shape() {
    let design = ToyDesign::new(Separate).with(&[UnboundCommitments]);
    let released = include_str!("../../../../tests/golden/finding.json");
    let case: SavedCase = serde_json::from_str(released).unwrap();
    assert!(matches!(replay_on(&design, &case), Replayed::Failed(_)));
    assert_eq!(replay_on(&design.fixed(), &case), Replayed::Passed);
    assert_not_played(&ToyDesign { shape: Sealed, ..design }, &case, "another shape");
}

#[test]
fn a_stake_that_cannot_be_read_is_not_taken_for_the_bet() {
    let saved = json!(first_case(&ToyDesign::new(Sealed).with_bugs(&[AnyStakeJoins])));
    assert_eq!(saved["steps"][1]["stake"], "0");
    for stake in [json!(500), json!("half")] {
        let mut edited = saved.clone();
        edited["steps"][1]["stake"] = stake;
        assert!(serde_json::from_value::<SavedCase>(edited).is_err());
    }
}
