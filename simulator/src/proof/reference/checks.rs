//! The reference model's validation of terms and room names.
//!
//! The limits are written out on purpose, and not taken from the contract's constants.

use rps_contract::Terms;

/// The error is a refusal's code.
pub(in crate::proof) type ModelResult<T = ()> = Result<T, &'static str>;

pub(super) fn refuse_if(condition: bool, code: &'static str) -> ModelResult {
    if condition { Err(code) } else { Ok(()) }
}

pub(super) fn check_terms(terms: &Terms, max_fee_bps: u32) -> ModelResult {
    refuse_if(terms.bet.0 == 0, "zero_amount")?;
    let is_invalid = terms.wins == 0
        || terms.wins > terms.rounds
        || terms.rounds > 1_000
        || (terms.gestures != 3 && terms.gestures != 5)
        || terms.fee_bps > max_fee_bps
        || is_invalid_timeout(terms.commit_timeout_ms)
        || is_invalid_timeout(terms.reveal_timeout_ms)
        || terms.join_timeout_ms.is_some_and(is_invalid_timeout);
    refuse_if(is_invalid, "bad_terms")
}

/// A timeout is a whole number of seconds, from 10 seconds to a week.
fn is_invalid_timeout(ms: u64) -> bool {
    let seconds = ms / 1_000;
    seconds * 1_000 != ms || !(10..=7 * 24 * 3_600).contains(&seconds)
}

pub(super) fn check_room_name(name: &str) -> ModelResult {
    let has_control_character = name.chars().any(|c| c < ' ' || ('\x7f'..='\u{9f}').contains(&c));
    refuse_if(name.is_empty() || name.len() > 64 || has_control_character, "bad_name")
}
