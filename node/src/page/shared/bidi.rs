//! Keeping a right-to-left name from reordering the text around it.

use rps_client::describe::printable;

const FIRST_STRONG_ISOLATE: char = '\u{2068}';
const POP_DIRECTIONAL_ISOLATE: char = '\u{2069}';

/// Makes `text` printable, and wraps it in Unicode isolates if any of it runs from right to left.
/// Without them, a score beside a name would be reordered as part of the name.
pub(crate) fn isolate(text: &str) -> String {
    let escaped = printable(text);
    if text.contains(is_right_to_left) {
        format!("{FIRST_STRONG_ISOLATE}{escaped}{POP_DIRECTIONAL_ISOLATE}")
    } else {
        escaped
    }
}

fn is_right_to_left(character: char) -> bool {
    matches!(
        character,
        '\u{590}'..='\u{8ff}' // Hebrew, Arabic and the scripts between them
            | '\u{200f}' // The right-to-left mark
            | '\u{fb1d}'..='\u{fdff}' // Hebrew and Arabic presentation forms
            | '\u{fe70}'..='\u{fefc}' // More Arabic presentation forms
            | '\u{10800}'..='\u{10fff}' // Mostly historic scripts
            | '\u{1e800}'..='\u{1efff}' // Adlam and others
    )
}
