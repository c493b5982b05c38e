//! Lists: one page or all of them, as a table, JSON or CSV, printed as they are read.
//!
//! `columns.rs` flattens the rows for CSV.

mod columns;

use clap::Args;
use rps_client::Paging;
use rps_client::describe::{printable, printable_json};
use rps_simulator::values;
use serde::Serialize;
use serde_json::{Value, json};

use super::tables;
use crate::Result;
use crate::terminal::output::Output;
use crate::terminal::report::Report;
pub(crate) use columns::CsvColumns;

#[derive(Args, Clone, Copy)]
pub(crate) struct ListArgs {
    /// The number of rows on a page, 1 to 1000 [default: 20]
    #[arg(long, value_name = "N", value_parser = values::number::<u32>)]
    limit: Option<u32>,
    /// Continue from the `next` value of the previous page
    #[arg(long, value_name = "NEXT", value_parser = values::number::<u64>)]
    cursor: Option<u64>,
    #[command(flatten)]
    output: ListOutputArgs,
}

#[derive(Args, Clone, Copy)]
pub(crate) struct ListOutputArgs {
    /// Print every row, instead of one page
    #[arg(long)]
    all: bool,
    /// Print CSV, with a column for each JSON field
    #[arg(long)]
    csv: bool,
}

/// For a list that has no pages.
impl From<ListOutputArgs> for ListArgs {
    fn from(output: ListOutputArgs) -> Self {
        Self { limit: None, cursor: None, output }
    }
}

impl ListArgs {
    fn format(self, output: Output) -> Result<ListFormat> {
        output.check_csv(self.output.csv)?;
        if self.output.csv {
            Ok(ListFormat::Csv)
        } else if output.json {
            Ok(ListFormat::Json)
        } else {
            Ok(ListFormat::Table)
        }
    }

    fn page_size(self) -> Paging {
        match self.limit {
            Some(limit) => Paging::first(limit),
            None if self.output.all => Paging::LARGEST,
            None => Paging::default(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ListFormat {
    Table,
    Json,
    Csv,
}

/// How one kind of list is shown.
pub(crate) struct Listing<'a, T> {
    /// An object with the JSON's other fields.
    pub(crate) other_fields: Value,
    /// The JSON field that holds the rows.
    pub(crate) rows_field: &'a str,
    /// The columns of the CSV.
    pub(crate) columns: CsvColumns,
    /// The header of the table, which may be empty.
    pub(crate) header: &'a [&'a str],
    /// Makes the cells of one row of the table.
    pub(crate) table_row: &'a dyn Fn(&T) -> Vec<String>,
    /// Printed instead of a table with no rows.
    pub(crate) if_empty: &'a str,
}

impl<T: Serialize> Listing<'_, T> {
    /// Prints the list. `read_page` returns one page's rows, and the cursor of the next.
    pub(crate) fn print(
        &self,
        output: Output,
        args: ListArgs,
        read_page: impl Fn(Paging) -> Result<(Vec<T>, Option<u64>)>,
    ) -> Result {
        let format = args.format(output)?;
        let page_size = args.page_size();
        let mut cursor = args.cursor;
        let mut rows_printed = 0;
        // Nothing is printed before the first read, so that its error can be the only output.
        let mut page = read_page(page_size.at(cursor))?;
        output.print_raw(&self.preamble(format))?;
        let next_cursor = loop {
            let (rows, next_cursor) = page;
            output.print_raw(&self.render_page(format, &rows, rows_printed)?)?;
            rows_printed += rows.len();
            if !args.output.all || next_cursor.is_none() || next_cursor == cursor {
                break next_cursor;
            }
            cursor = next_cursor;
            page = read_page(page_size.at(cursor)).inspect_err(|_| {
                // A list that is cut short must not look whole, so its JSON stays open, and only
                // the line is ended. The read's error matters more than one from this write.
                if format == ListFormat::Json {
                    let _ = output.print_raw("\n");
                }
            })?;
        };
        if format == ListFormat::Json {
            output.print_raw(&format!("],\"next\":{}}}\n", json!(next_cursor)))?;
        }

        let mut report = Report::default();
        if rows_printed == 0 && format == ListFormat::Table {
            report = report.line(self.if_empty);
        }
        if let Some(cursor) = next_cursor {
            report = report.hint(format!("There is more: add --all, or --cursor {cursor}"));
        }
        Ok(report)
    }

    /// What comes before the first page. For JSON, that is the document up to the rows' `[`.
    fn preamble(&self, format: ListFormat) -> String {
        match format {
            ListFormat::Table => String::new(),
            ListFormat::Csv => self.columns.header(),
            ListFormat::Json => {
                let mut document = self.other_fields.clone();
                document[self.rows_field] = json!([]);
                printable_json(document.to_string().trim_end_matches("]}"))
            }
        }
    }

    fn render_page(&self, format: ListFormat, rows: &[T], rows_before: usize) -> Result<String> {
        match format {
            ListFormat::Table => Ok(self.table_page(rows, rows_before)),
            ListFormat::Json => Ok(json_page(rows, rows_before)),
            ListFormat::Csv => self.columns.rows(rows.iter().map(|row| json!(row))),
        }
    }

    fn table_page(&self, rows: &[T], rows_before: usize) -> String {
        if rows.is_empty() {
            return String::new();
        }
        // Every page is laid out under the header, so that its columns seldom move.
        let lines = tables::table(self.header, rows.iter().map(self.table_row), "");
        let repeats_header = rows_before > 0 && !self.header.is_empty();
        let lines = if repeats_header { &lines[1..] } else { &lines[..] };
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

fn json_page(rows: &[impl Serialize], rows_before: usize) -> String {
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        if rows_before + index > 0 {
            text.push(',');
        }
        text += &json!(row).to_string();
    }
    printable_json(&text)
}
