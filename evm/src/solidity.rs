//! Writing Solidity source, for every compiler from 0.4 on.

use std::fmt::{self, Write};
use std::str::FromStr;

use revm::primitives::{U256, hex};

use crate::Error;

pub(crate) const WEI_PER_ETHER: u64 = 10_u64.pow(18);
/// An amount is written in ether if it is a whole number of these.
pub(crate) const WEI_PER_MICROETHER: u64 = 10_u64.pow(12);

/// A version of solc. They all begin with 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SolcVersion {
    /// The 8 of 0.8.30.
    pub minor: u64,
    /// The 30 of 0.8.30.
    pub patch: u64,
}

impl SolcVersion {
    pub(crate) fn is_at_least(self, minor: u64, patch: u64) -> bool {
        self >= Self { minor, patch }
    }

    /// The first lines of a file that is compiled with the game.
    pub(crate) fn file_header(self) -> String {
        format!("// SPDX-License-Identifier: UNLICENSED\npragma solidity ^0.{}.0;\n", self.minor)
    }
}

/// Reads `0.8.30`, with anything after a `+` or a `-`.
impl FromStr for SolcVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers: Vec<&str> = text.trim().split(['.', '+', '-']).collect();
        if let ["0", minor, patch, ..] = numbers[..]
            && let (Ok(minor), Ok(patch)) = (minor.parse(), patch.parse())
        {
            return Ok(Self { minor, patch });
        }
        Err(Error(format!("{text:?} is not a version of solc, such as 0.8.30")))
    }
}

impl fmt::Display for SolcVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0.{}.{}", self.minor, self.patch)
    }
}

pub(crate) fn is_identifier(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$');
    name.chars().all(is_allowed) && name.starts_with(|first: char| !first.is_ascii_digit())
}

/// A string literal that holds exactly this text.
pub(crate) fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            // Writing to a string cannot fail.
            _ => drop(write!(literal, "\\x{byte:02x}")),
        }
    }
    literal + "\""
}

/// The text as `//` comments. Solidity ends a line at several characters outside ASCII, so those
/// are escaped.
pub(crate) fn comment(text: &str) -> Vec<String> {
    let escape = |letter: char| match letter {
        ' '..='~' => letter.to_string(),
        _ => letter.escape_default().to_string(),
    };
    let line = |line: &str| format!("// {}", line.chars().map(escape).collect::<String>());
    text.lines().map(|text| line(text).trim_end().to_owned()).collect()
}

/// A number: in ether if it is a round amount of wei, and in hexadecimal if it looks like a hash.
pub(crate) fn number_literal(number: U256) -> String {
    if number.bit_len() > 128 {
        return format!("{number:#066x}");
    }
    if number.is_zero() || !(number % U256::from(WEI_PER_MICROETHER)).is_zero() {
        return number.to_string();
    }
    let (whole, fraction) = number.div_rem(U256::from(WEI_PER_ETHER));
    let decimal = format!("{whole}.{:0>18}", fraction.to_string());
    format!("{} ether", decimal.trim_end_matches('0').trim_end_matches('.'))
}

/// A period, in the largest unit that divides it.
pub(crate) fn period_literal(seconds: u64) -> String {
    let units = [(86_400, "days"), (3_600, "hours"), (60, "minutes")];
    match units.into_iter().find(|(length, _)| seconds.is_multiple_of(*length)) {
        Some((length, unit)) => format!("{} {unit}", seconds / length),
        None => format!("{seconds} seconds"),
    }
}

/// The lines, one level further in.
pub(crate) fn indented(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let indent = |line: String| if line.is_empty() { line } else { format!("    {line}") };
    lines.into_iter().map(indent).collect()
}

/// A header, and a body in braces.
pub(crate) fn block(header: &str, body: impl IntoIterator<Item = String>) -> Vec<String> {
    [vec![format!("{header} {{")], indented(body), vec!["}".into()]].concat()
}

/// The parts that have any lines, with an empty line between each two.
pub(crate) fn separated(parts: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let parts: Vec<Vec<String>> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(&String::new())
}

/// The lines of a fixed piece of source.
pub(crate) fn lines_of(source: &str) -> Vec<String> {
    source.lines().map(str::to_owned).collect()
}

pub(crate) fn hex_literal(bytes: &[u8]) -> String {
    format!("hex\"{}\"", hex::encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_a_literal_or_a_comment() {
        assert_eq!(string_literal("a\"\\\né"), r#""a\"\\\x0a\xc3\xa9""#);
        assert_eq!(comment("a\nb\rc\u{2028}d"), ["// a", r"// b\rc\u{2028}d"]);
    }

    #[test]
    fn numbers_and_periods_are_written_in_their_usual_units() {
        let number = |wei: u128| number_literal(U256::from(wei));
        assert_eq!(number(0), "0");
        assert_eq!(number(10 * 10_u128.pow(18)), "10 ether");
        assert_eq!(number(25 * 10_u128.pow(15)), "0.025 ether");
        assert_eq!(number(10_u128.pow(18) + 1), "1000000000000000001");
        assert_eq!(
            [86_400, 5_400, 299].map(period_literal),
            ["1 days", "90 minutes", "299 seconds"]
        );
    }
}
