//! Escaping the characters in users' text that could control a terminal or reorder a line.

/// Whether `c` is a control character, other than a newline or a tab, or changes the direction of
/// text.
pub fn is_control_or_bidi(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text, with each such character spelled out, as in `\u{1b}`.
pub fn printable(text: &str) -> String {
    let escaped =
        |c: char| if is_control_or_bidi(c) { c.escape_unicode().to_string() } else { c.into() };
    text.chars().map(escaped).collect()
}

/// The same for JSON, with JSON's own escapes, so that it parses to the same value.
pub fn printable_json(json: &str) -> String {
    let escaped =
        |c| if is_control_or_bidi(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escaped).collect()
}
