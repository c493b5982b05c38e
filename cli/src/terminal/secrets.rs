//! Keeping secret keys out of error messages.

const KEY_PREFIX: &str = "ed25519-priv-";
/// After the prefix, this many characters of hex are too few to be a key, and are left as they are.
const MAX_SHOWN_HEX_CHARS: usize = 8;

/// Hides the digits of each secret key, so that one pasted in the wrong place is not printed back.
pub(super) fn redact_keys(message: &str) -> String {
    let mut redacted = String::new();
    let mut rest = message;
    while let Some((before, key_onward)) = rest.split_once(KEY_PREFIX) {
        redacted.push_str(before);
        redacted.push_str(KEY_PREFIX);
        // The next prefix starts with hex digits, which are not part of this key.
        let end = key_onward.find(KEY_PREFIX).unwrap_or(key_onward.len());
        let key_length = leading_hex_length(&key_onward[..end]);
        rest = key_onward;
        if key_length > MAX_SHOWN_HEX_CHARS {
            redacted.push('…');
            rest = &key_onward[key_length..];
        }
    }
    redacted + rest
}

/// The length of the hex that `text` starts with, including any `0x`.
fn leading_hex_length(text: &str) -> usize {
    let rest = text.trim_start_matches("0x").trim_start_matches(|c: char| c.is_ascii_hexdigit());
    text.len() - rest.len()
}
