//! Values as people type them, in arguments and in scenarios alike.
//!
//! Each may carry one of the Aptos prefixes `u64:`, `u8:`, `address:`, `hex:` and `vector<u8>:`.

use std::str::FromStr;

use rps_contract::{Address, Amount, Hash, Move, Terms};

const APTOS_PREFIXES: [&str; 5] = ["u64:", "u8:", "address:", "hex:", "vector<u8>:"];
const DECIMALS: usize = 8;

/// Why some text is not a value, and how to write it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(String);

pub(crate) fn error(message: impl Into<String>) -> ValueError {
    ValueError(message.into())
}

/// The text in lower case, without surrounding space or an Aptos prefix.
fn bare(text: &str) -> String {
    let text = text.trim().to_lowercase();
    APTOS_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text).to_owned()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `10000000` or `10_000_000` in base units, or `0.1RPS` in coins.
pub fn amount(text: &str) -> Result<Amount, ValueError> {
    const SPELLING: &str = "write coins like 0.1RPS, or base units like 10_000_000";
    let text = bare(text).replace('_', "");
    if text.contains(',') {
        return Err(error(format!("a comma could mean thousands or decimals: {SPELLING}")));
    }
    let coins = text.strip_suffix("rps").map(str::trim_end);
    let number = coins.unwrap_or(&text);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if !is_digits(&format!("{whole}{fraction}")) {
        return Err(error(format!("not an amount: {SPELLING}")));
    }
    let units = match coins {
        None if number.contains('.') => {
            return Err(error(format!("base units are whole: for coins, write {number}RPS")));
        }
        None => whole.to_owned(),
        Some(_) if fraction.len() > DECIMALS => {
            return Err(error("RPS has 8 decimals: the smallest amount is 0.00000001RPS"));
        }
        Some(_) => format!("{whole}{fraction:0<DECIMALS$}"),
    };
    let too_large =
        |_| error(format!("too large: the most is {} or {}", u64::MAX, Amount(u64::MAX)));
    units.parse().map(Amount).map_err(too_large)
}

/// A whole number, such as an id or a count.
pub fn number<T: FromStr>(text: &str) -> Result<T, ValueError> {
    let digits = bare(text).replace('_', "");
    if !is_digits(&digits) {
        return Err(error("not a whole number: write digits only, like 7"));
    }
    digits.parse().map_err(|_| error("the number is out of range"))
}

/// The number of a game, room or block, also as it is printed: `7`, `#7` or `Game 7:`.
pub fn id(text: &str, noun: &str) -> Result<u64, ValueError> {
    let text = bare(text);
    let digits = text.strip_prefix(noun).unwrap_or(&text).trim_start_matches([' ', '#']);
    number(digits.trim_end_matches([':', ',', '.']))
}

/// A move by name, number or first letter. `s` is scissors.
pub fn gesture(text: &str) -> Result<Move, ValueError> {
    match bare(text).as_str() {
        "rock" | "r" | "0" => Ok(Move::Rock),
        "paper" | "p" | "1" => Ok(Move::Paper),
        "scissors" | "s" | "2" => Ok(Move::Scissors),
        "spock" | "3" => Ok(Move::Spock),
        "lizard" | "l" | "4" => Ok(Move::Lizard),
        _ => {
            Err(error("not a move: write rock, paper or scissors (or spock or lizard), or 0 to 4"))
        }
    }
}

/// `90s`, `5m1s`, `1h`, `7d` or `1ms`, in milliseconds. `5M` is five minutes, never months.
pub fn duration_ms(text: &str) -> Result<u64, ValueError> {
    let misspelled = || error("not a duration: write a number and a unit, like 90s, 5m, 1h or 7d");
    let too_long = || error("the duration is out of range");
    // Each number and unit is read alone, because humantime can panic while adding them up.
    let text = bare(text);
    let mut total = None;
    for part in
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() || *a == b'.' || !b.is_ascii_digit())
    {
        let part =
            humantime::parse_duration(&String::from_utf8_lossy(part)).map_err(|why| match why {
                humantime::DurationError::NumberOverflow => too_long(),
                _ => misspelled(),
            })?;
        total = Some(part.checked_add(total.unwrap_or_default()).ok_or_else(too_long)?);
    }
    let total = total.ok_or_else(misspelled)?;
    if !total.subsec_nanos().is_multiple_of(1_000_000) {
        return Err(error("time is counted in whole milliseconds: the least is 1ms"));
    }
    u64::try_from(total.as_millis()).map_err(|_| too_long())
}

/// Hex in either case, with or without `0x` and the `  -` that checksum tools append.
///
/// The error never repeats the text, which may be a secret.
pub fn bytes(text: &str) -> Result<Vec<u8>, ValueError> {
    let text = bare(text);
    let digits = text.strip_suffix(" -").or(text.strip_suffix(" *-")).unwrap_or(&text).trim_end();
    const_hex::decode(digits).map_err(|why| match why {
        const_hex::FromHexError::OddLength
            if digits.bytes().all(|b| b == b'x' || b.is_ascii_hexdigit()) =>
        {
            error("an odd number of hex digits: each byte takes two")
        }
        _ => error("not hex: write only the digits 0 to 9 and a to f"),
    })
}

/// 32 bytes of hex.
pub fn hash(text: &str) -> Result<Hash, ValueError> {
    let wrong_length =
        |bytes: Vec<u8>| error(format!("needs 64 hex digits, and has {}", bytes.len() * 2));
    bytes(text)?.try_into().map(Hash).map_err(wrong_length)
}

/// 32 bytes of hex.
pub fn address(text: &str) -> Result<Address, ValueError> {
    hash(text).map(|hash| Address(hash.0))
}

/// The terms that someone stated. What they left out takes its default.
///
/// Nothing is checked here: judging terms is the contract's job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatedTerms {
    /// By default 0.
    pub bond: Option<Amount>,
    /// By default, `rounds`.
    pub wins: Option<u32>,
    /// By default 1, or 1,000 if only `wins` is stated.
    pub rounds: Option<u32>,
    /// By default 3.
    pub gestures: Option<u32>,
    /// By default 5 minutes.
    pub commit_timeout_ms: Option<u64>,
    /// By default 5 minutes.
    pub reveal_timeout_ms: Option<u64>,
    /// By default none.
    pub join_timeout_ms: Option<u64>,
    /// By default 0.
    pub fee_bps: Option<u32>,
}

impl StatedTerms {
    /// The full terms for this bet.
    pub fn with_bet(&self, bet: Amount) -> Terms {
        let default = Terms::new(bet);
        let rounds = self.rounds.or(self.wins.map(|_| Terms::MAX_ROUNDS)).unwrap_or(default.rounds);
        Terms {
            bet,
            bond: self.bond.unwrap_or(default.bond),
            wins: self.wins.unwrap_or(rounds),
            rounds,
            gestures: self.gestures.unwrap_or(default.gestures),
            commit_timeout_ms: self.commit_timeout_ms.unwrap_or(default.commit_timeout_ms),
            reveal_timeout_ms: self.reveal_timeout_ms.unwrap_or(default.reveal_timeout_ms),
            join_timeout_ms: self.join_timeout_ms,
            fee_bps: self.fee_bps.unwrap_or(default.fee_bps),
        }
    }
}
