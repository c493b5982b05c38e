//! A balance over time. Only the line is drawn, so that its labels keep their size on any screen.

use rps_client::reports::History;
use rps_contract::Amount;

pub(crate) struct Chart {
    /// In a square of 100.
    pub(crate) points: String,
    pub(crate) low: Amount,
    pub(crate) high: Amount,
    pub(crate) first_block: u64,
    pub(crate) last_block: u64,
}

impl Chart {
    pub(crate) fn of(list: &History) -> Option<Self> {
        let (newest, oldest) = (list.history.first()?, list.history.last()?);
        let start =
            u64::try_from(i128::from(oldest.balance.0).saturating_sub(oldest.change.0)).ok()?;
        let balances =
            [start].into_iter().chain(list.history.iter().rev().map(|entry| entry.balance.0));
        let (low, high) = (balances.clone().min()?, balances.clone().max()?);
        let point = |(step, balance): (usize, u64)| {
            let x = 100.0 * step as f64 / list.history.len() as f64;
            format!(
                "{x:.1},{:.1} ",
                100.0 - 100.0 * (balance - low) as f64 / (high - low).max(1) as f64
            )
        };
        Some(Self {
            points: balances.enumerate().map(point).collect(),
            low: Amount(low),
            high: Amount(high),
            first_block: oldest.transaction.height,
            last_block: newest.transaction.height,
        })
    }
}
