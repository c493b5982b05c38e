//! Lists: a page or all of them, as a table, JSON or CSV, printed as they are read.

mod columns;

use clap::Args;
use rps_client::describe::printable_json;
use rps_client::{Code, Error, Paging};
use rps_simulator::values;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Result;
use crate::render::present;
use crate::terminal::output::{Output, Report};
pub(crate) use columns::Columns;

#[derive(Args, Clone, Copy)]
pub(crate) struct ListArgs {
    /// The most rows, 1 to 1000 [default: 20]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    limit: Option<u32>,
    /// Go on from the `next` of the page before
    #[arg(long, value_name = "NEXT", value_parser = values::number::<u64>)]
    cursor: Option<u64>,
    #[command(flatten)]
    form: Form,
}

#[derive(Args, Clone, Copy)]
pub(crate) struct Form {
    /// Every row, and not one page
    #[arg(long)]
    all: bool,
    /// Print CSV, with a column for each JSON field
    #[arg(long)]
    csv: bool,
}

impl From<Form> for ListArgs {
    fn from(form: Form) -> Self {
        Self { limit: None, cursor: None, form }
    }
}

/// How one kind of list is shown.
pub(crate) struct Listing<'a, T> {
    /// The JSON's other fields.
    pub(crate) about: Value,
    /// The JSON field that holds the rows.
    pub(crate) name: &'a str,
    pub(crate) columns: Columns,
    pub(crate) header: &'a [&'a str],
    pub(crate) row: &'a dyn Fn(&T) -> Vec<String>,
    pub(crate) if_empty: &'a str,
}

impl<T: Serialize> Listing<'_, T> {
    /// `read` gives one page's rows, and the cursor of the next.
    pub(crate) fn show(
        &self,
        output: Output,
        args: ListArgs,
        read: impl Fn(Paging) -> Result<(Vec<T>, Option<u64>)>,
    ) -> Result {
        let Form { all, csv } = args.form;
        if csv && output.json {
            return Err(Error::new(Code::BadUsage, "choose one of --csv and --json"));
        }
        let size =
            args.limit.map_or(if all { Paging::LARGEST } else { Paging::default() }, Paging::first);
        let (mut cursor, mut shown) = (args.cursor, 0);
        let (mut rows, mut next) = read(size.at(cursor))?;
        output.print(&self.opening(output, csv))?;
        loop {
            output.print(&self.page(output, csv, &rows, shown == 0)?)?;
            shown += rows.len();
            if !all || next.is_none() || next == cursor {
                break;
            }
            cursor = next;
            // A list that is cut short must not look whole, so its JSON stays open.
            (rows, next) = read(size.at(cursor))
                .inspect_err(|_| _ = output.print(if output.json { "\n" } else { "" }))?;
        }
        if output.json {
            output.print(&format!("],\"next\":{}}}\n", json!(next)))?;
        }
        let more = next.map(|cursor| format!("There is more: add --all, or --cursor {cursor}"));
        Ok(Report::default().lines((shown == 0 && !csv).then(|| self.if_empty.into())).hints(more))
    }

    fn opening(&self, output: Output, csv: bool) -> String {
        if !output.json {
            return if csv { self.columns.header() } else { String::new() };
        }
        let mut empty = self.about.clone();
        empty[self.name] = json!([]);
        printable_json(empty.to_string().trim_end_matches("]}"))
    }

    fn page(&self, output: Output, csv: bool, rows: &[T], is_first: bool) -> Result<String> {
        if csv {
            return self.columns.rows(rows.iter().map(|row| json!(row)));
        }
        if output.json {
            let comma = |place| if is_first && place == 0 { "" } else { "," };
            let items = rows
                .iter()
                .enumerate()
                .map(|(place, row)| format!("{}{}", comma(place), json!(row)));
            return Ok(printable_json(&String::from_iter(items)));
        }
        // Every page is laid out under the header, so that its columns seldom move.
        let lines = present::table(self.header, rows.iter().map(self.row), "");
        let skipped =
            if rows.is_empty() { 1 } else { usize::from(!is_first && !self.header.is_empty()) };
        Ok(lines
            .iter()
            .skip(skipped)
            .map(|line| rps_client::describe::printable(line) + "\n")
            .collect())
    }
}
