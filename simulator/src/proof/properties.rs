//! The list of properties, and checking a transition against it. The fuzzer and the exhaustive
//! search share it.

use std::sync::Arc;

use super::invariants;
use super::lookahead::{self, Lookahead, LookaheadResult};
use super::rules::Rules;
use super::transition::Transition;
use crate::scenario::step::ScenarioStep;

/// The property that `lockstep.rs` checks, after all the others.
pub(super) const AGREES_WITH_REFERENCE: &str = "the_contract_agrees_with_the_reference_model";

/// A property that a user of the library added.
#[derive(Clone)]
pub(super) struct CustomProperty {
    pub(super) name: String,
    pub(super) holds: Arc<dyn Fn(&Transition<'_>) -> bool + Send + Sync>,
}

/// A property that does not hold.
pub(super) struct Violation {
    pub(super) property: String,
    /// For a lookahead property, the further steps that show the fault.
    pub(super) further_steps: Vec<ScenarioStep>,
}

impl Violation {
    /// A violation that needs no further steps to show it.
    pub(super) fn new(property: &str) -> Self {
        Self { property: property.into(), further_steps: Vec::new() }
    }
}

struct BuiltInProperty<F> {
    name: &'static str,
    check: F,
}

/// A property that is reported under the name of its function.
macro_rules! property {
    ($module:ident :: $function:ident) => {
        BuiltInProperty { name: stringify!($function), check: $module::$function }
    };
}

type InvariantCheck = fn(&Transition<'_>) -> bool;
type LookaheadCheck = fn(&Lookahead<'_>) -> LookaheadResult;

/// Checked once for each action.
const INVARIANTS: &[BuiltInProperty<InvariantCheck>] = &[
    property!(invariants::a_refusal_changes_nothing),
    property!(invariants::balances_plus_escrow_equal_the_supply),
    property!(invariants::events_tell_every_change_of_balance),
    property!(invariants::phases_follow_the_diagram),
    property!(invariants::terms_and_finished_games_never_change),
    property!(invariants::a_game_pays_once_and_only_its_players_and_room_owner),
    property!(invariants::a_diligent_player_loses_only_the_bet_and_only_by_losing),
];

/// Checked for each unfinished game that an action wrote.
const LOOKAHEAD_PROPERTIES: &[BuiltInProperty<LookaheadCheck>] = &[
    property!(lookahead::a_claim_is_never_allowed_while_play_is),
    property!(lookahead::one_player_alone_can_end_any_game),
    property!(lookahead::a_forfeit_never_pays_better_than_revealing),
];

/// The name of each built-in property.
pub fn properties() -> Vec<&'static str> {
    let mut names = Vec::new();
    names.extend(INVARIANTS.iter().map(|property| property.name));
    names.extend(LOOKAHEAD_PROPERTIES.iter().map(|property| property.name));
    names.push(AGREES_WITH_REFERENCE);
    names
}

/// Fails with the first property that `transition` violates.
pub(super) fn check_transition(
    rules: &dyn Rules,
    transition: &Transition<'_>,
    custom_properties: &[CustomProperty],
) -> Result<(), Violation> {
    for property in INVARIANTS {
        if !(property.check)(transition) {
            return Err(Violation::new(property.name));
        }
    }
    for property in custom_properties {
        if !(property.holds)(transition) {
            return Err(Violation::new(&property.name));
        }
    }
    for change in transition.game_changes().filter(|change| !change.is_finished()) {
        let lookahead = Lookahead::new(rules, transition, change.id, change.after);
        for property in LOOKAHEAD_PROPERTIES {
            if let Err(further_steps) = (property.check)(&lookahead) {
                return Err(Violation { property: property.name.into(), further_steps });
            }
        }
    }
    Ok(())
}
