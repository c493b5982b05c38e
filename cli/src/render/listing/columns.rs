//! JSON rows as CSV that a spreadsheet reads as data.

use rps_client::Error;
use rps_client::describe::printable;
use serde_json::Value;

use crate::Result;

const TERMS: &str =
    "bet bond wins rounds gestures commit_timeout_ms reveal_timeout_ms join_timeout_ms fee_bps";
const COMMITMENT: &str = "scheme digest hint";
/// The fields that hold what someone wrote. `events` is a list of any length, and stays JSON.
const WRITTEN: [&str; 3] = ["name", "action.name", "events"];

/// Every field that a row of one list can have, so that the header can come before any row.
pub(crate) struct Columns(Vec<String>);

impl Columns {
    /// The names, with spaces between. Terms, commitments and pairs are spread out.
    pub(crate) fn of(names: &str) -> Self {
        Self(names.split_whitespace().flat_map(spread).collect())
    }

    /// Without a byte-order mark, Excel takes anything but ASCII for its own code page.
    pub(super) fn header(&self) -> String {
        let has_text = self.0.iter().any(|name| WRITTEN.contains(&name.as_str()));
        format!("{}{}\r\n", if has_text { "\u{feff}" } else { "" }, self.0.join(","))
    }

    pub(super) fn rows(&self, rows: impl Iterator<Item = Value>) -> Result<String> {
        let mut writer =
            csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        for row in rows {
            writer
                .write_record(self.0.iter().map(|name| cell(&row, name)))
                .map_err(Error::storage)?;
        }
        String::from_utf8(writer.into_inner().map_err(Error::storage)?).map_err(Error::storage)
    }
}

fn spread(name: &str) -> Vec<String> {
    let parts = match name.rsplit('.').next().unwrap_or(name) {
        "terms" => TERMS,
        "score" | "committed" | "revealed" | "commitments" => "0 1",
        _ if name == "action.commitment"
            || (name.starts_with("commitments.") && name.ends_with(['0', '1'])) =>
        {
            COMMITMENT
        }
        _ => return vec![name.into()],
    };
    parts.split(' ').flat_map(|part| spread(&format!("{name}.{part}"))).collect()
}

fn cell(row: &Value, name: &str) -> String {
    let step = |value, part: &str| {
        part.parse::<usize>()
            .map_or_else(|_| Value::get(value, part), |place| Value::get(value, place))
    };
    let text = match name.split('.').try_fold(row, step) {
        None | Some(Value::Null) => return String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    if WRITTEN.contains(&name) { inert(&printable(&text)) } else { text }
}

/// Puts an apostrophe wherever a formula could start. Where a comma is the decimal point,
/// spreadsheets start a new cell at each semicolon.
fn inert(text: &str) -> String {
    let guarded = text.split(';').map(|part| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        format!(
            "{}{part}",
            if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
                "'"
            } else {
                ""
            }
        )
    });
    Vec::from_iter(guarded).join(";")
}
