//! The charts of an account's balance, and of the lead in a match.
//!
//! Only the lines are in an SVG. The labels are HTML, so that they keep their size on any screen.

use std::iter;

use rps_client::reports::History;
use rps_contract::{Amount, Score};

/// The width and height of an SVG's `viewBox`.
const SIZE: f64 = 100.0;
/// A match with fewer finished rounds is read as easily from its list.
const MIN_CHARTED_ROUNDS: usize = 6;

/// A line through values that are evenly spaced from left to right.
struct Line {
    values: Vec<i128>,
    min: i128,
    max: i128,
}

impl Line {
    fn new(values: Vec<i128>) -> Option<Self> {
        let min = *values.iter().min()?;
        let max = *values.iter().max()?;
        Some(Self { values, min, max })
    }

    fn x(&self, index: usize) -> f64 {
        SIZE * index as f64 / (self.values.len() - 1).max(1) as f64
    }

    /// In SVG, y grows downwards. A flat line is drawn in the middle.
    fn y(&self, value: i128) -> f64 {
        if self.min == self.max {
            return SIZE / 2.0;
        }
        SIZE * (self.max - value) as f64 / (self.max - self.min) as f64
    }

    /// The `points` of an SVG `polyline`.
    fn points(&self) -> String {
        let points = self.values.iter().enumerate();
        points
            .map(|(index, &value)| format!("{:.1},{:.1} ", self.x(index), self.y(value)))
            .collect()
    }
}

pub(super) struct BalanceChart {
    pub(super) points: String,
    pub(super) min_balance: Amount,
    pub(super) max_balance: Amount,
    pub(super) first_block: u64,
    pub(super) last_block: u64,
}

impl BalanceChart {
    /// `None` if the history is empty, or implies an impossible opening balance.
    pub(super) fn new(list: &History) -> Option<Self> {
        let newest = list.history.first()?;
        let oldest = list.history.last()?;
        let opening_balance = i128::from(oldest.balance.0).saturating_sub(oldest.change.0);
        let later_balances = list.history.iter().rev().map(|entry| i128::from(entry.balance.0));
        let line = Line::new(iter::once(opening_balance).chain(later_balances).collect())?;
        Some(Self {
            min_balance: Amount(line.min.try_into().ok()?),
            max_balance: Amount(line.max.try_into().ok()?),
            points: line.points(),
            first_block: oldest.transaction.height,
            last_block: newest.transaction.height,
        })
    }
}

/// Player one's wins less player two's, after each round.
pub(super) struct LeadChart {
    pub(super) points: String,
    pub(super) rounds: usize,
    /// The greatest lead that each seat has had.
    pub(super) best_leads: [i128; 2],
    /// Where the score is level.
    pub(super) level_y: f64,
    /// Where the round that is on the board is.
    pub(super) shown_x: f64,
}

impl LeadChart {
    /// `scores` has the score after each finished round.
    pub(super) fn new(scores: &[Score], shown_round: usize) -> Option<Self> {
        if scores.len() < MIN_CHARTED_ROUNDS {
            return None;
        }
        let leads = scores.iter().map(|&Score([one, two])| i128::from(one) - i128::from(two));
        let line = Line::new(iter::once(0).chain(leads).collect())?;
        Some(Self {
            points: line.points(),
            rounds: scores.len(),
            best_leads: [line.max, -line.min],
            level_y: line.y(0),
            shown_x: line.x(shown_round.min(scores.len())),
        })
    }
}
