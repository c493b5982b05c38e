//! JSON rows as CSV that a spreadsheet reads as data.
//!
//! A column's name is a path into the row, such as `terms.bet` or `score.0`.

use rps_client::Error;
use rps_client::describe::printable;
use serde_json::Value;

use crate::Result;

const TERMS_FIELDS: &str =
    "bet bond wins rounds gestures commit_timeout_ms reveal_timeout_ms join_timeout_ms fee_bps";
const COMMITMENT_FIELDS: &str = "scheme digest hint";
const PAIR_FIELDS: &str = "0 1";
/// The columns that hold what a user wrote. A list of any length, such as `events`, stays JSON.
const USER_TEXT_COLUMNS: [&str; 7] = [
    "name",
    "action.name",
    "events",
    "player1_name",
    "player2_name",
    "winner_name",
    "cannot_be_told_from",
];
/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Every field that a row of one list can have, so that the header can come before any row.
pub(crate) struct CsvColumns {
    names: Vec<String>,
    may_be_beyond_ascii: bool,
}

impl CsvColumns {
    /// From names with spaces between. Terms, commitments and pairs get a column for each part.
    pub(crate) fn of(names: &str) -> Self {
        let names: Vec<String> = names.split_whitespace().flat_map(expand).collect();
        Self { may_be_beyond_ascii: names.iter().any(|column| is_user_text(column)), names }
    }

    /// For rows in which all that users wrote is among `texts`.
    pub(crate) fn with_known_text(self, texts: &[String]) -> Self {
        Self { may_be_beyond_ascii: !texts.iter().all(|text| text.is_ascii()), ..self }
    }

    /// The first line of the CSV.
    pub(crate) fn header(&self) -> String {
        // Without a byte-order mark, Excel takes anything but ASCII for its own code page.
        let byte_order_mark = if self.may_be_beyond_ascii { "\u{feff}" } else { "" };
        format!("{byte_order_mark}{}\r\n", self.names.join(","))
    }

    /// A line of CSV for each row.
    pub(crate) fn rows(&self, rows: impl Iterator<Item = Value>) -> Result<String> {
        let mut writer =
            csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        for row in rows {
            let cells = self.names.iter().map(|column| cell(&row, column));
            writer.write_record(cells).map_err(Error::storage)?;
        }
        let bytes = writer.into_inner().map_err(Error::storage)?;
        String::from_utf8(bytes).map_err(Error::storage)
    }
}

fn is_user_text(column: &str) -> bool {
    USER_TEXT_COLUMNS.contains(&column)
}

/// The columns for the field at `path`: itself, or those of each of its parts.
fn expand(path: &str) -> Vec<String> {
    let field = path.rsplit_once('.').map_or(path, |(_, field)| field);
    let is_commitment = matches!(path, "action.commitment" | "commitments.0" | "commitments.1");
    let parts = match field {
        "terms" => TERMS_FIELDS,
        "score" | "committed" | "revealed" | "commitments" => PAIR_FIELDS,
        _ if is_commitment => COMMITMENT_FIELDS,
        _ => return vec![path.into()],
    };
    parts.split(' ').flat_map(|part| expand(&format!("{path}.{part}"))).collect()
}

fn cell(row: &Value, column: &str) -> String {
    let text = match value_at(row, column) {
        None | Some(Value::Null) => return String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    if is_user_text(column) { escape_formulas(&printable(&text)) } else { text }
}

fn value_at<'a>(row: &'a Value, path: &str) -> Option<&'a Value> {
    let mut value = row;
    for part in path.split('.') {
        value = match part.parse::<usize>() {
            Ok(index) => value.get(index)?,
            Err(_) => value.get(part)?,
        };
    }
    Some(value)
}

/// Puts an apostrophe wherever a formula could start. Where a comma is the decimal point,
/// spreadsheets start a new cell at each semicolon.
fn escape_formulas(text: &str) -> String {
    let mut escaped = String::new();
    for part in text.split_inclusive(';') {
        let content = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if content.starts_with(FORMULA_STARTS) {
            escaped.push('\'');
        }
        escaped.push_str(part);
    }
    escaped
}
