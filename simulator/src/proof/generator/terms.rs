//! Generating the terms of a game or a room.

use rps_contract::{Amount, Terms};

use super::random::RandomDigits;
use super::tables::{BETS, EXTREME_AMOUNTS};

const WEEK_MS: u64 = 604_800_000;
const TIMEOUTS_MS: [u64; 4] = [300_000, 300_000, 10_000, WEEK_MS];
const INVALID_TIMEOUTS_MS: [u64; 4] = [0, 9_000, 10_001, WEEK_MS + 1_000];
/// Each is the wins that take the match, and its number of rounds.
const MATCH_LENGTHS: [(u32, u32); 8] =
    [(1, 1), (1, 1), (1, 1), (2, 3), (2, 2), (3, 3), (1, 1_000), (4, 5)];
const INVALID_MATCH_LENGTHS: [(u32, u32); 4] = [(0, 1), (2, 1), (1, 0), (1, 1_001)];

/// Valid terms, except that one time in four a single value is extreme or invalid.
pub(super) fn random_terms(random: &mut RandomDigits, fee_bps: u32) -> Terms {
    let (wins, rounds) = random.pick(&MATCH_LENGTHS);
    let mut terms = Terms {
        bet: Amount(random.pick(&BETS)),
        bond: Amount(random.pick(&[0, 25, 1])),
        wins,
        rounds,
        gestures: random.pick(&[3, 3, 5]),
        commit_timeout_ms: random.pick(&TIMEOUTS_MS),
        reveal_timeout_ms: random.pick(&TIMEOUTS_MS),
        join_timeout_ms: if random.one_in(3) { Some(random.pick(&TIMEOUTS_MS)) } else { None },
        fee_bps,
    };
    match random.below(32) {
        24 => terms.bet = Amount(random.pick(&EXTREME_AMOUNTS)),
        25 => terms.bond = Amount(random.pick(&EXTREME_AMOUNTS)),
        26 => {
            let (wins, rounds) = random.pick(&INVALID_MATCH_LENGTHS);
            terms.wins = wins;
            terms.rounds = rounds;
        }
        27 => terms.gestures = random.pick(&[0, 4, 7]),
        28 => terms.commit_timeout_ms = random.pick(&INVALID_TIMEOUTS_MS),
        29 => terms.reveal_timeout_ms = random.pick(&INVALID_TIMEOUTS_MS),
        30 => terms.join_timeout_ms = Some(random.pick(&INVALID_TIMEOUTS_MS)),
        31 => terms.fee_bps = random.pick(&[1, 1_001, u32::MAX]),
        _ => {}
    }
    terms
}
