//! Plots, as SVG.
//!
//! `line_chart.rs` draws balances over time, and `cross_table.rs` a league's results. `file.rs`
//! writes either.

mod cross_table;
mod file;
mod line_chart;

use plotters::style::RGBColor;

pub(crate) use cross_table::cross_table;
pub(crate) use file::PlotFile;
pub(crate) use line_chart::{Series, line_chart};

const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
];
