//! Generating actions on rooms.

use rps_contract::{Amount, RoomId};

use super::random::RandomDigits;
use super::terms::random_terms;
use crate::proof::reference::ReferenceModel;
use crate::scenario::accounts::AccountIndex;
use crate::scenario::step::{Intent, ScenarioStep};

const FIRST_ACCOUNT: AccountIndex = 0;

/// Each name is a text, and how many times it is repeated.
const ROOM_NAMES: [(&str, usize); 7] = [
    ("lunch", 1),
    ("lunch", 1),
    // Characters that a scenario must quote or escape.
    ("\"#\\", 1),
    // The longest name, of 64 bytes.
    ("é", 32),
    // The rest are invalid.
    ("é", 33),
    ("", 1),
    ("a\tb", 1),
];

pub(super) fn random_room_step(random: &mut RandomDigits, model: &ReferenceModel) -> ScenarioStep {
    let room_count = model.rooms.len();
    // The index `room_count` is a room that does not exist.
    let index = if random.one_in(10) { room_count } else { random.below(room_count) };
    let room = RoomId(index as u64 + 1);
    // Who sends an update or a close: usually the owner.
    let editor = match model.rooms.get(index) {
        Some(existing) if !random.one_in(3) => existing.owner,
        _ => FIRST_ACCOUNT,
    };
    let fee_bps = random.pick(&[0, 1, 250, 1_000]);
    match random.below(16) {
        0..9 => {
            let sender = random.account();
            let expected_bet = if random.one_in(8) { Some(Amount(100)) } else { None };
            ScenarioStep::Act(sender, Intent::Enter { room, expected_bet })
        }
        9..11 => {
            let terms = random_terms(random, fee_bps);
            ScenarioStep::Act(editor, Intent::UpdateRoom { room, terms })
        }
        11 => ScenarioStep::Act(editor, Intent::CloseRoom { room }),
        _ => {
            let (text, repetitions) = random.pick(&ROOM_NAMES);
            let sender = random.account();
            let terms = random_terms(random, fee_bps);
            ScenarioStep::Act(sender, Intent::CreateRoom { name: text.repeat(repetitions), terms })
        }
    }
}
