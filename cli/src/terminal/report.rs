//! A command's result, before it is printed.

use rps_client::Error;
use serde::Serialize;
use serde_json::Value;

/// What a command has to show: JSON for scripts, and lines for people.
pub(crate) struct Report {
    /// Null if the command has already printed all that it has. An error if a part could not be
    /// serialised, which fails the command under `--json`.
    pub(super) json: Result<Value, Error>,
    pub(super) lines: Vec<String>,
    pub(super) hints: Vec<String>,
    pub(super) failure: Option<Error>,
}

/// A report that prints nothing.
impl Default for Report {
    fn default() -> Self {
        Self { json: Ok(Value::Null), lines: Vec::new(), hints: Vec::new(), failure: None }
    }
}

impl Report {
    /// A report with this JSON, and no lines yet.
    pub(crate) fn new(json: impl Serialize) -> Self {
        Self { json: to_json(json), ..Self::default() }
    }

    /// Adds the fields of an object to the JSON object. `None` adds nothing.
    pub(crate) fn with_fields(mut self, object: impl Serialize) -> Self {
        match to_json(object) {
            Ok(added) => {
                if let Ok(Value::Object(fields)) = &mut self.json
                    && let Value::Object(added) = added
                {
                    fields.extend(added);
                }
            }
            Err(error) => self.json = Err(error),
        }
        self
    }

    /// Adds a line for standard output.
    pub(crate) fn line(self, line: impl Into<String>) -> Self {
        self.lines([line.into()])
    }

    /// Adds lines for standard output.
    pub(crate) fn lines(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.lines.extend(lines);
        self
    }

    /// Puts lines before those that it has.
    pub(crate) fn after_lines(mut self, lines: Vec<String>) -> Self {
        self.lines.splice(0..0, lines);
        self
    }

    /// Adds a hint, which goes to standard error after all the lines.
    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        self.hints([hint.into()])
    }

    /// Adds hints, which go to standard error after all the lines.
    pub(crate) fn hints(mut self, hints: impl IntoIterator<Item = String>) -> Self {
        self.hints.extend(hints);
        self
    }

    /// With `Some`, the report is still printed whole, but the command fails.
    pub(crate) fn with_failure(self, failure: Option<Error>) -> Self {
        Self { failure, ..self }
    }
}

fn to_json(value: impl Serialize) -> Result<Value, Error> {
    serde_json::to_value(value)
        .map_err(|error| Error::storage(format!("cannot write the result as JSON: {error}")))
}
