//! The rules for guests' nicknames, which keep one player from passing for another.

use rps_client::{Code, Error, Shortened};
use unicode_bidi::BidiInfo;
use unicode_normalization::UnicodeNormalization;
use unicode_security::general_security_profile::IdentifierType;
use unicode_security::{GeneralSecurityProfile, skeleton};

use crate::Result;

const MAX_CHARS: usize = 24;
/// Words that the page itself uses for someone.
const RESERVED: [&str; 9] = [
    "computer",
    "the computer",
    "faucet",
    "the faucet",
    "host",
    "the host",
    "you",
    "anyone",
    "nobody",
];

/// What follows a nickname that looks like the name of one of the host's keys.
pub(crate) const GUEST_MARK: &str = " (guest)";
/// How the name of each player's computer opponent ends.
const COMPUTER_SUFFIX: &str = "'s computer";
/// Invisible, and needed to write Persian, the scripts of India, and emoji. None changes direction.
const JOINERS_AND_SELECTORS: [char; 4] = ['\u{200c}', '\u{200d}', '\u{fe0e}', '\u{fe0f}'];

/// Unicode counts these as letters, and they are drawn as spaces.
const BLANK_HIEROGLYPHS: [char; 2] = ['\u{13441}', '\u{13442}'];

/// Returns `typed` with its white space tidied, if it is allowed and looks like no name in `taken`.
pub(crate) fn validate<'a>(typed: &str, taken: impl Iterator<Item = &'a str>) -> Result<String> {
    let words: Vec<&str> = typed.split_whitespace().collect();
    let name = words.join(" ");
    let message = if name.chars().count() > MAX_CHARS {
        "a nickname is at most 24 characters"
    } else if name.contains(is_hidden) {
        "a nickname cannot have hidden characters: type it, and do not paste it"
    } else if !name.contains(char::is_alphanumeric) {
        "a nickname needs a letter or a digit"
    } else if plain_form(&name).chars().any(|c| matches!(c, '(' | '[')) {
        "a nickname cannot have brackets, which are for the page's own remarks"
    } else if looks_like_address(&name) || Shortened::parse(&name).is_some() {
        "that looks like an address: pick a name"
    } else if visual_form(&name).ends_with(&visual_form(COMPUTER_SUFFIX)) {
        "that looks like the name of someone's computer opponent: pick another"
    } else if taken.chain(RESERVED).any(|other| are_confusable(other, &name)) {
        "that name is taken, or looks too like one that is: pick another"
    } else {
        return Ok(name);
    };
    Err(Error::new(Code::BadNickname, message))
}

/// The name to show for a guest. It is marked if the host has since given a key a similar name.
/// Release 0.1.0 allowed some hidden characters, and those are spelled out.
pub(crate) fn display_name(nickname: &str, host_names: &[String]) -> String {
    let spell_out = |c: char| if is_hidden(c) { c.escape_unicode().to_string() } else { c.into() };
    let name: String = nickname.chars().map(spell_out).collect();
    let clashes = host_names.iter().any(|other| are_confusable(other, &name));
    if clashes { name + GUEST_MARK } else { name }
}

/// Unicode's default ignorable characters include all that change the direction of text.
fn is_hidden(c: char) -> bool {
    let is_invisible = matches!(
        c.identifier_type(),
        Some(IdentifierType::Default_Ignorable | IdentifierType::Deprecated)
    );
    c.is_control()
        || BLANK_HIEROGLYPHS.contains(&c)
        || (is_invisible && !JOINERS_AND_SELECTORS.contains(&c))
}

/// Whether a name starts like `0x`. One such as `Oxana` passes, having neither a zero nor the dots
/// of a shortened address.
fn looks_like_address(name: &str) -> bool {
    let has_zero_or_dots = name.starts_with('0') || name.contains('…') || name.contains("..");
    has_zero_or_dots && visual_form(name).starts_with("ox")
}

fn are_confusable(first: &str, second: &str) -> bool {
    visual_form(first) == visual_form(second)
        || visual_form(&in_display_order(first)) == visual_form(&in_display_order(second))
        || first.to_lowercase() == second.to_lowercase()
}

/// The characters from left to right. Even a mark of punctuation from a right-to-left script turns
/// around the letters on either side of it.
fn in_display_order(name: &str) -> String {
    let info = BidiInfo::new(name, None);
    info.paragraphs
        .iter()
        .map(|paragraph| info.reorder_line(paragraph, paragraph.range.clone()))
        .collect()
}

/// The name with characters that look alike made equal, by Unicode's own tables.
fn plain_form(name: &str) -> String {
    skeleton(&name.nfkc().collect::<String>()).collect()
}

/// The letters and digits of that form, whatever their case.
fn visual_form(name: &str) -> String {
    let lowercase = plain_form(name).to_lowercase();
    // The table maps a capital I to l, so i must follow it for `Ian` to equal `ian`.
    skeleton(&lowercase.replace('i', "l")).filter(|c| c.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepted(typed: &str) -> Option<String> {
        validate(typed, ["alice", "Ian", "Zoë", "Дима"].into_iter()).ok()
    }

    #[test]
    fn names_in_any_script_are_kept_as_typed() {
        for name in [
            "Bob",
            "Oxana",
            "Oxford 2020",
            "Ana María",
            "李雷",
            "प्रिया",
            "سمیرا",
            "น้ำ",
            "ຄຳ",
            "Sam 🎉",
            "<b>x</b>",
            "alice 2",
            "Mª José",
            "𠮷田",
            "ᏍᏏᏉᏯ",
            "ﾀﾛｳ",
            "می\u{200c}نا",
            "Bo ❤\u{fe0f}",
        ] {
            assert_eq!(accepted(name).as_deref(), Some(name));
        }
        assert_eq!(accepted("  Bo \t\n Li ").as_deref(), Some("Bo Li"));
    }

    #[test]
    fn a_stored_nickname_shows_its_hidden_characters() {
        assert_eq!(display_name("\u{200f}m\u{200f}aS", &[]), "\\u{200f}m\\u{200f}aS");
    }

    #[test]
    fn nothing_passes_for_another_player_an_address_or_the_page_itself() {
        let of_alice = [
            "ALICE",
            "aIice",
            "a1ice",
            "a|ice",
            "\u{430}lice",
            "ali\u{200b}ce",
            "alice\u{3164}",
            "a l i c e",
            "alice.",
            "alice (host)",
            "ａｌｉｃｅ",
            "\u{13aa}lice",
            "\u{202e}ecila",
            "\u{200f}e\u{200f}c\u{200f}ali",
            "\u{61c}ce\u{61c}ali",
            "\u{5be}ce\u{5be}ali",
            "ªlice",
            "𝐚𝐥𝐢𝐜𝐞",
            "alice's computer",
        ];
        let others = [
            "lan",
            "ian",
            "Zoe\u{308}",
            "дима",
            "Computer",
            "You",
            "\u{200f}m\u{200f}a\u{200f}S",
            "Bob’s Computer",
            "0x2804db…2981",
            "2804db…2981",
            "Bob\u{13441}",
            "",
            " ",
            "🎉",
            "abcdefghijklmnopqrstuvwxy",
        ];
        for name in of_alice.into_iter().chain(others) {
            assert_eq!(accepted(name), None, "{name:?}");
        }
    }
}
