//! Parsers for values as people type them, in command-line arguments, forms and scenarios.
//!
//! Each value may carry one of the Aptos prefixes `u64:`, `u8:`, `address:`, `hex:` and
//! `vector<u8>:`.
//!
//! The parsers are in this file. `terms.rs` fills in the terms that a user left out.

mod terms;

use std::str::FromStr;
use std::time::Duration;

use const_hex::FromHexError;
use humantime::DurationError;
use rps_contract::{Address, Amount, Hash, Move};

pub use terms::PartialTerms;

const APTOS_PREFIXES: [&str; 5] = ["u64:", "u8:", "address:", "hex:", "vector<u8>:"];
/// The decimal places of one coin.
const DECIMALS: usize = 8;
const NANOS_PER_MS: u32 = 1_000_000;

/// Why some text is not a value, and how to write it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(String);

impl ValueError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// The text in lower case, without surrounding space or an Aptos prefix.
fn normalize(text: &str) -> String {
    let text = text.trim().to_lowercase();
    let without_prefix = APTOS_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix));
    without_prefix.unwrap_or(&text).to_owned()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses an amount: `10000000` or `10_000_000` in base units, or `0.1RPS` in coins.
pub fn amount(text: &str) -> Result<Amount, ValueError> {
    const HINT: &str = "write coins like 0.1RPS, or base units like 10_000_000";
    let text = normalize(text).replace('_', "");
    if text.contains(',') {
        return Err(ValueError::new(format!("a comma could mean thousands or decimals: {HINT}")));
    }
    let coins = text.strip_suffix("rps").map(str::trim_end);
    let number = coins.unwrap_or(&text);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if !is_digits(&format!("{whole}{fraction}")) {
        return Err(ValueError::new(format!("not an amount: {HINT}")));
    }
    let base_units = if coins.is_some() {
        if fraction.len() > DECIMALS {
            return Err(ValueError::new(
                "RPS has 8 decimals: the smallest amount is 0.00000001RPS",
            ));
        }
        format!("{whole}{fraction:0<DECIMALS$}")
    } else {
        if number.contains('.') {
            return Err(ValueError::new(format!(
                "base units are whole: for coins, write {number}RPS"
            )));
        }
        whole.to_owned()
    };
    match base_units.parse() {
        Ok(units) => Ok(Amount(units)),
        Err(_) => Err(ValueError::new(format!("too large: the most is {}", Amount(u64::MAX)))),
    }
}

/// Parses a whole number, such as an id or a count.
pub fn number<T: FromStr>(text: &str) -> Result<T, ValueError> {
    let digits = normalize(text).replace('_', "");
    if !is_digits(&digits) {
        return Err(ValueError::new("not a whole number: write digits only, like 7"));
    }
    digits.parse().map_err(|_| ValueError::new("the number is out of range"))
}

/// Parses the number of a game, room or block, also as it is printed: `7`, `#7` or `Game 7:`.
///
/// `noun` is the word that may come first, in lower case.
pub fn id(text: &str, noun: &str) -> Result<u64, ValueError> {
    let text = normalize(text);
    let without_noun = text.strip_prefix(noun).unwrap_or(&text);
    let digits = without_noun.trim_start_matches([' ', '#']).trim_end_matches([':', ',', '.']);
    number(digits)
}

/// Parses a move by name, number or first letter. `s` is scissors.
pub fn gesture(text: &str) -> Result<Move, ValueError> {
    match normalize(text).as_str() {
        "rock" | "r" | "0" => Ok(Move::Rock),
        "paper" | "p" | "1" => Ok(Move::Paper),
        "scissors" | "s" | "2" => Ok(Move::Scissors),
        "spock" | "3" => Ok(Move::Spock),
        "lizard" | "l" | "4" => Ok(Move::Lizard),
        _ => Err(ValueError::new(
            "not a move: write rock, paper or scissors (or spock or lizard), or 0 to 4",
        )),
    }
}

/// Parses `90s`, `5m1s`, `1h`, `7d` or `1ms` to milliseconds. `5M` is five minutes, never months.
pub fn duration_ms(text: &str) -> Result<u64, ValueError> {
    let text = normalize(text);
    if text.is_empty() {
        return Err(not_a_duration());
    }
    // Each number and unit is parsed alone, because humantime can panic while adding them up.
    let mut total = Duration::ZERO;
    for part in text.as_bytes().chunk_by(|&previous, &next| !starts_number(previous, next)) {
        let duration = duration_part(&String::from_utf8_lossy(part))?;
        total = total.checked_add(duration).ok_or_else(duration_out_of_range)?;
    }
    if !total.subsec_nanos().is_multiple_of(NANOS_PER_MS) {
        return Err(ValueError::new("time is counted in whole milliseconds: the least is 1ms"));
    }
    u64::try_from(total.as_millis()).map_err(|_| duration_out_of_range())
}

/// Whether `next` is the first digit of a number, given the byte before it.
fn starts_number(previous: u8, next: u8) -> bool {
    next.is_ascii_digit() && !previous.is_ascii_digit() && previous != b'.'
}

/// Parses one number with its unit.
fn duration_part(text: &str) -> Result<Duration, ValueError> {
    match humantime::parse_duration(text) {
        Ok(duration) => Ok(duration),
        Err(DurationError::NumberOverflow) => Err(duration_out_of_range()),
        Err(_) => Err(not_a_duration()),
    }
}

fn not_a_duration() -> ValueError {
    ValueError::new("not a duration: write a number and a unit, like 90s, 5m, 1h or 7d")
}

fn duration_out_of_range() -> ValueError {
    ValueError::new("the duration is out of range")
}

/// Parses hex in either case, with or without `0x` and the `  -` that checksum tools append.
///
/// The error never repeats the text, which may be a secret.
pub fn bytes(text: &str) -> Result<Vec<u8>, ValueError> {
    let text = normalize(text);
    let without_suffix = text.strip_suffix(" -").or(text.strip_suffix(" *-"));
    let digits = without_suffix.unwrap_or(&text).trim_end();
    match const_hex::decode(digits) {
        Ok(bytes) => Ok(bytes),
        // The decoder checks the length first, so text that is not hex can give this error too.
        Err(FromHexError::OddLength) if looks_like_hex(digits) => {
            Err(ValueError::new("an odd number of hex digits: each byte takes two"))
        }
        Err(_) => Err(ValueError::new("not hex: write only the digits 0 to 9 and a to f")),
    }
}

/// Allows `x` for the sake of a `0x` prefix.
fn looks_like_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte == b'x' || byte.is_ascii_hexdigit())
}

/// Parses a hash: 32 bytes of hex.
pub fn hash(text: &str) -> Result<Hash, ValueError> {
    match <[u8; 32]>::try_from(bytes(text)?) {
        Ok(array) => Ok(Hash(array)),
        Err(bytes) => {
            Err(ValueError::new(format!("needs 64 hex digits, and has {}", bytes.len() * 2)))
        }
    }
}

/// Parses an address: 32 bytes of hex.
pub fn address(text: &str) -> Result<Address, ValueError> {
    hash(text).map(|hash| Address(hash.0))
}

/// Extends a parser to take the word `none` as well.
pub fn or_none<T>(
    parse: impl Fn(&str) -> Result<T, ValueError> + Clone,
) -> impl Fn(&str) -> Result<Option<T>, ValueError> + Clone {
    move |text| if text.eq_ignore_ascii_case("none") { Ok(None) } else { parse(text).map(Some) }
}
