//! Parsing JSON from a node that may be newer: unknown fields, events and actions are left out.
//!
//! The types that get signed reject unknown fields, since a log must. A response is only read, so
//! such fields are removed from it before it is parsed.

use rps_contract::{Action, Commitment, Event, Terms};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_value::DeserializerError;

/// The most that are removed from one object. Each costs a pass over that object.
const MAX_UNKNOWN_FIELDS: usize = 64;

/// `None` means that `body` is not a `T`, even without its unknown parts.
pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    if let Ok(parsed) = serde_json::from_slice(body) {
        return Some(parsed);
    }
    let mut value = serde_json::from_slice(body).ok()?;
    remove_unknown_parts(&mut value);
    T::deserialize(value).ok()
}

/// Works from the inside out, so that an action is judged after its terms have been cleaned.
fn remove_unknown_parts(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                remove_unknown_parts(item);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                remove_unknown_parts(field);
                clean_field(name, field);
            }
        }
        _ => {}
    }
}

/// A field's name says which type it holds, in every report.
fn clean_field(name: &str, value: &mut Value) {
    match (name, value) {
        ("terms", terms) => remove_unknown_fields::<Terms>(terms),
        ("commitment", commitment) => remove_unknown_fields::<Commitment>(commitment),
        ("commitments", Value::Array(commitments)) => {
            for commitment in commitments {
                remove_unknown_fields::<Commitment>(commitment);
            }
        }
        ("action", action) => remove_unknown_fields::<Action>(action),
        ("events" | "story", Value::Array(events)) => events.retain(parses_as::<Event>),
        ("history" | "transactions", Value::Array(receipts)) => {
            receipts.retain(|receipt| parses_as::<Action>(&receipt["action"]));
        }
        _ => {}
    }
}

fn parses_as<T: DeserializeOwned>(value: &Value) -> bool {
    T::deserialize(value).is_ok()
}

fn remove_unknown_fields<T: DeserializeOwned>(value: &mut Value) {
    for _ in 0..MAX_UNKNOWN_FIELDS {
        let Some(name) = first_unknown_field::<T>(value) else { return };
        let Some(fields) = value.as_object_mut() else { return };
        if fields.remove(&name).is_none() {
            return;
        }
    }
}

/// The name of the field for which `T` rejects `value`, if an unknown field is the cause.
fn first_unknown_field<T: DeserializeOwned>(value: &Value) -> Option<String> {
    // The errors of serde_json hold only a message, while those of serde_value hold the name.
    let value = serde_value::to_value(value).ok()?;
    match T::deserialize(value) {
        Err(DeserializerError::UnknownField(name, _)) => Some(name),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rps_contract::{Amount, GameId, Hash, Hint};
    use rps_simulator::{Key, Simulator};
    use serde_json::json;

    use super::*;
    use crate::reports::{BlockReport, GameSummary, TxReport};

    fn parse_value<T: DeserializeOwned>(value: &Value) -> Option<T> {
        parse(value.to_string().as_bytes())
    }

    /// Adds fields to every object. They sort both before and after the real ones.
    fn add_unknown_fields(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(add_unknown_fields),
            Value::Object(fields) => {
                fields.values_mut().for_each(add_unknown_fields);
                fields.insert("added".into(), json!({ "list": [1, -2.5, null] }));
                fields.insert("zone".into(), json!("north"));
            }
            _ => {}
        }
    }

    fn commitment() -> Commitment {
        Commitment::Bound { digest: Hash([1; 32]), hint: Hint([2; 16]) }
    }

    fn receipt(action: Action) -> TxReport {
        let sender = Key::named("alice").address();
        let tx = Hash([3; 32]);
        TxReport { tx, height: 1, time_ms: 0, sender, nonce: 0, action, events: Vec::new() }
    }

    fn ledger_with_one_offer() -> Simulator {
        let alice = Key::named("alice");
        let mut ledger = Simulator::new([(&alice, Amount(100))]).unwrap();
        ledger.create(&alice, Terms::new(Amount(10))).unwrap();
        ledger
    }

    #[test]
    fn unknown_fields_of_a_game_are_left_out() {
        let ledger = ledger_with_one_offer();
        let (id, game) = ledger.state().games().next().unwrap();
        let commitments = [Some(commitment()), None];
        let summary = GameSummary { commitments, ..GameSummary::new(id, game, 0) };
        let mut value = json!(summary);
        add_unknown_fields(&mut value);
        assert_eq!(parse_value(&value), Some(summary));
    }

    #[test]
    fn unknown_fields_events_and_actions_of_a_block_are_left_out() {
        let ledger = ledger_with_one_offer();
        let mut receipts = ledger.blocks_from(0).flat_map(|(_, receipts)| receipts);
        let events = receipts.next().unwrap().events.clone();
        assert!(!events.is_empty());
        let create = Action::CreateGame { terms: Terms::new(Amount(10)), opponent: None };
        let commit = Action::CommitMove { game: GameId(1), round: 1, commitment: commitment() };
        let block = BlockReport {
            height: 1,
            hash: Hash([4; 32]),
            time_ms: 0,
            parent: None,
            state_hash: Hash([5; 32]),
            transactions: vec![TxReport { events, ..receipt(create) }, receipt(commit)],
        };

        let mut value = json!(block);
        let transactions = value["transactions"].as_array_mut().unwrap();
        transactions[0]["events"].as_array_mut().unwrap().push(json!({ "type": "cheered" }));
        let mut newer_transaction = transactions[1].clone();
        newer_transaction["action"] = json!({ "type": "cheer" });
        transactions.push(newer_transaction);
        add_unknown_fields(&mut value);
        assert_eq!(parse_value(&value), Some(block));
    }

    #[test]
    fn a_known_field_with_a_wrong_value_is_not_left_out() {
        let create = Action::CreateGame { terms: Terms::new(Amount(10)), opponent: None };
        let mut value = json!(receipt(create));
        // The field is optional, so the receipt would parse without it.
        value["action"]["opponent"] = json!(7);
        add_unknown_fields(&mut value);
        assert_eq!(parse_value::<TxReport>(&value), None);
    }
}
