//! Nicknames that cannot pass for one another.

use rps_client::describe::is_active;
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

/// The letters and digits of a name, with all that look alike made the same, by Unicode's own table.
fn looks(name: &str) -> String {
    let small = String::from_iter(skeleton(name)).to_lowercase();
    // The table has a capital I as an l, and `Ian` must not differ from `ian`.
    skeleton(&small.replace('i', "l")).filter(|c| c.is_alphanumeric()).collect()
}

/// Whether `c` is hidden, or a letter that no language writes names with.
fn is_odd(c: char) -> bool {
    // Unicode's profile for identifiers omits the Thai and Lao vowel am, which keyboards do type.
    let is_plain = c.identifier_allowed() || matches!(c, '\u{e33}' | '\u{eb3}');
    is_active(c) || (c.is_alphanumeric() && !is_plain)
}

fn is_alike(one: &str, other: &str) -> bool {
    looks(one) == looks(other) || one.to_lowercase() == other.to_lowercase()
}

/// How a guest is shown. The host may have given a key the same name since they chose theirs.
pub(crate) fn shown(nickname: String, host_names: &[String]) -> String {
    let is_shared = host_names.iter().any(|name| is_alike(name, &nickname));
    if is_shared { format!("{nickname} (guest)") } else { nickname }
}

/// The nickname that was meant by `typed`, if none of those `taken` could be mistaken for it.
pub(crate) fn choose<'a>(typed: &str, taken: impl Iterator<Item = &'a str>) -> Result<String> {
    let name = Vec::from_iter(typed.split_whitespace()).join(" ");
    let is_numeric = name.starts_with('0') || name.contains('…') || name.contains("..");
    let why = match () {
        () if name.chars().count() > MAX_CHARS => "a nickname is at most 24 characters",
        () if name.contains(is_odd) => {
            "a nickname cannot have hidden characters or decorative letters: type it plainly"
        }
        () if !name.contains(char::is_alphanumeric) => "a nickname needs a letter or a digit",
        () if skeleton(&name).any(|c| matches!(c, '(' | '[')) => {
            "a nickname cannot have brackets, which are for the page's own remarks"
        }
        () if is_numeric && looks(&name).starts_with("ox") => {
            "that looks like an address: pick a name"
        }
        () if taken.chain(RESERVED).any(|other| is_alike(other, &name)) => {
            "that name is taken, or looks too like one that is: pick another"
        }
        () => return Ok(name),
    };
    Err(Error::new(Code::BadNickname, why))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(typed: &str) -> Option<String> {
        choose(typed, ["alice", "Ian", "Zoë", "Дима"].into_iter()).ok()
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
            assert_eq!(judge(name).as_deref(), Some(name));
        }
        assert_eq!(judge("  Bo \t\n Li ").as_deref(), Some("Bo Li"));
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
            assert_eq!(judge(name), None, "{name:?}");
        }
    }
}
