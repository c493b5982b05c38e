//! Text in aligned columns.

use comfy_table::{Table, presets};

/// The lines of a table, or the one line `if_empty` if there are no rows. `header` may be empty.
pub(crate) fn table(
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    if_empty: &str,
) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    if table.is_empty() {
        return vec![if_empty.into()];
    }
    if !header.is_empty() {
        table.set_header(header);
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Labels with their values beside them.
pub(crate) fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Vec<String> {
    let rows = facts.into_iter().map(|(label, value)| vec![label.into(), value]);
    table(&[], rows, "")
}
