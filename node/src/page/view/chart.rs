//! The chart of an account's balance over its transactions.

use std::iter;

use rps_client::reports::History;
use rps_contract::Amount;

/// The width and height of the SVG's `viewBox`.
const SIZE: f64 = 100.0;

/// Only the line is in the SVG. The labels are HTML, so that they keep their size on any screen.
pub(super) struct BalanceChart {
    /// The `points` of an SVG `polyline`.
    pub(super) points: String,
    pub(super) min_balance: Amount,
    pub(super) max_balance: Amount,
    pub(super) first_block: u64,
    pub(super) last_block: u64,
}

impl BalanceChart {
    /// `None` if the history is empty, or implies an impossible opening balance.
    pub(super) fn new(list: &History) -> Option<Self> {
        let entries = &list.history;
        let newest = entries.first()?;
        let oldest = entries.last()?;
        let opening_balance = i128::from(oldest.balance.0).saturating_sub(oldest.change.0);
        let opening_balance = u64::try_from(opening_balance).ok()?;
        let later_balances = entries.iter().rev().map(|entry| entry.balance.0);
        let balances = iter::once(opening_balance).chain(later_balances);

        let min = balances.clone().min()?;
        let max = balances.clone().max()?;
        let range = (max - min).max(1);
        let mut points = String::new();
        for (index, balance) in balances.enumerate() {
            let x = SIZE * index as f64 / entries.len() as f64;
            // In SVG, y grows downwards.
            let y = SIZE - SIZE * (balance - min) as f64 / range as f64;
            points.push_str(&format!("{x:.1},{y:.1} "));
        }
        Some(Self {
            points,
            min_balance: Amount(min),
            max_balance: Amount(max),
            first_block: oldest.transaction.height,
            last_block: newest.transaction.height,
        })
    }
}
