//! Keeping users' text from acting on what is around it.

/// Whether a screen would obey `c`, or reorder the text around it, instead of showing it.
pub fn is_active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text, with each active character spelled out.
pub fn printable(text: &str) -> String {
    let escaped = |c: char| if is_active(c) { c.escape_unicode().to_string() } else { c.into() };
    text.chars().map(escaped).collect()
}

/// The same for JSON, which keeps its meaning.
pub fn printable_json(json: &str) -> String {
    let escaped = |c| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escaped).collect()
}
