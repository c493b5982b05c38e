//! The accounts and amounts that generated steps use. A repeated entry is picked more often.

const HALF_MAX: u64 = u64::MAX / 2;

/// Each name, and its balance in base units. Two balances are moderate, two are nearly half of the
/// largest amount, and one is below most bets.
pub(in crate::proof) const ACCOUNTS: &[(&str, u64)] = &[
    ("alice", 10_000),
    ("bob", 10_000),
    ("carol", HALF_MAX - 20_000),
    ("dave", HALF_MAX - 20_000),
    ("eve", 60),
];

pub(super) const BETS: [u64; 8] = [100, 100, 100, 1, 7, 50, 999, HALF_MAX - 30_000];
/// Amounts that are zero, just above a balance, or large enough to overflow a sum.
pub(super) const EXTREME_AMOUNTS: [u64; 5] = [0, 10_001, HALF_MAX, u64::MAX - 1, u64::MAX];
