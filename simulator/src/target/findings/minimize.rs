//! Cutting a list down to the items that are needed.

use crate::target::protocol::TargetError;

/// Removes items, in ever smaller runs and the last first, until `is_enough` would fail without any
/// one of them.
pub(crate) fn minimize<T: Clone>(
    mut items: Vec<T>,
    mut is_enough: impl FnMut(&[T]) -> Result<bool, TargetError>,
) -> Result<Vec<T>, TargetError> {
    let mut run_length = items.len().max(1);
    loop {
        let length_before = items.len();
        for start in (0..length_before).step_by(run_length).rev() {
            let end = (start + run_length).min(items.len());
            let shorter = [&items[..start], &items[end..]].concat();
            if is_enough(&shorter)? {
                items = shorter;
            }
        }
        if run_length == 1 && items.len() == length_before {
            return Ok(items);
        }
        run_length = run_length.min(items.len()).div_ceil(2).max(1);
    }
}
