//! Keeping a name that runs from right to left from reordering the page's text around it.

use rps_client::describe::printable;

/// Printable, and fenced off if it runs from right to left, which would draw in the score beside it.
pub(crate) fn isolated(text: &str) -> String {
    let runs_leftward = |c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{200f}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}');
    let shown = printable(text);
    if text.contains(runs_leftward) { format!("\u{2068}{shown}\u{2069}") } else { shown }
}
