//! Making many small random draws from one number.

use super::tables::ACCOUNTS;
use crate::scenario::accounts::AccountIndex;

/// A random number, read one digit at a time in whatever base each draw needs.
///
/// Zero gives the first choice of every draw, so shrinking the number gives a simpler step.
pub(super) struct RandomDigits(u64);

impl RandomDigits {
    pub(super) fn new(number: u64) -> Self {
        Self(number)
    }

    /// The part of the number that no draw has used.
    pub(super) fn remainder(self) -> u64 {
        self.0
    }

    /// A number in `0..limit`, or 0 if that range is empty.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        let base = limit.max(1) as u64;
        let digit = self.0 % base;
        self.0 /= base;
        digit as usize
    }

    /// True once in `n` draws.
    pub(super) fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == n - 1
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(super) fn account(&mut self) -> AccountIndex {
        self.below(ACCOUNTS.len())
    }
}
