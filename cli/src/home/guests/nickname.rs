//! The rules for guests' nicknames, which keep one player from passing for another.

use rps_client::describe::is_control_or_bidi;
use rps_client::{Code, Error};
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

/// Returns `typed` with its white space tidied, if it is allowed and looks like no name in `taken`.
pub(crate) fn validate<'a>(typed: &str, taken: impl Iterator<Item = &'a str>) -> Result<String> {
    let words: Vec<&str> = typed.split_whitespace().collect();
    let name = words.join(" ");
    let message = if name.chars().count() > MAX_CHARS {
        "a nickname is at most 24 characters"
    } else if name.contains(is_hidden_or_decorative) {
        "a nickname cannot have hidden characters or decorative letters: type it plainly"
    } else if !name.contains(char::is_alphanumeric) {
        "a nickname needs a letter or a digit"
    } else if skeleton(&name).any(|c| matches!(c, '(' | '[')) {
        "a nickname cannot have brackets, which are for the page's own remarks"
    } else if looks_like_address(&name) {
        "that looks like an address: pick a name"
    } else if taken.chain(RESERVED).any(|other| are_confusable(other, &name)) {
        "that name is taken, or looks too like one that is: pick another"
    } else {
        return Ok(name);
    };
    Err(Error::new(Code::BadNickname, message))
}

/// The name to show for a guest. It is marked if the host has since given a key a similar name.
pub(crate) fn display_name(nickname: String, host_names: &[String]) -> String {
    let clashes = host_names.iter().any(|name| are_confusable(name, &nickname));
    if clashes { format!("{nickname} (guest)") } else { nickname }
}

/// Whether `c` is invisible, or a letter that no language writes names with.
fn is_hidden_or_decorative(c: char) -> bool {
    // Unicode's profile for identifiers omits the Thai and Lao vowel am, which keyboards do type.
    let is_ordinary = c.identifier_allowed() || matches!(c, '\u{e33}' | '\u{eb3}');
    is_control_or_bidi(c) || (c.is_alphanumeric() && !is_ordinary)
}

/// Whether a name starts like `0x`. One such as `Oxana` passes, having neither a zero nor the dots
/// of a shortened address.
fn looks_like_address(name: &str) -> bool {
    let has_zero_or_dots = name.starts_with('0') || name.contains('…') || name.contains("..");
    has_zero_or_dots && visual_form(name).starts_with("ox")
}

fn are_confusable(first: &str, second: &str) -> bool {
    visual_form(first) == visual_form(second) || first.to_lowercase() == second.to_lowercase()
}

/// The letters and digits of a name, with those that look alike made equal, by Unicode's own table.
fn visual_form(name: &str) -> String {
    let lowercase = skeleton(name).collect::<String>().to_lowercase();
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
        ] {
            assert_eq!(accepted(name).as_deref(), Some(name));
        }
        assert_eq!(accepted("  Bo \t\n Li ").as_deref(), Some("Bo Li"));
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
        ];
        let others = [
            "lan",
            "ian",
            "Zoe\u{308}",
            "дима",
            "Computer",
            "You",
            "0x2804db…2981",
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
