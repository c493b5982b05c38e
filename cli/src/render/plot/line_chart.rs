//! Amounts as lines.

use std::ops::Range;

use plotters::prelude::*;
use rps_client::Error;

use super::COLOURS;

const SIZE_PIXELS: (u32, u32) = (900, 520);
const FONT: (&str, i32) = ("sans-serif", 16);
const UNITS_PER_COIN: f64 = 1e8;

/// One line of a chart.
pub(crate) struct Series {
    /// Its label in the legend.
    pub(crate) name: String,
    /// Each is an x, and a number of base units.
    pub(crate) points: Vec<(f64, i128)>,
}

impl Series {
    fn points_in_coins(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().map(|&(x, units)| (x, units as f64 / UNITS_PER_COIN))
    }
}

/// An SVG with amounts in RPS. More than one series gets a legend.
pub(crate) fn line_chart(all_series: &[Series], x_label: &str) -> Result<String, Error> {
    let mut svg = String::new();
    draw(&mut svg, all_series, x_label).map_err(Error::storage)?;
    Ok(svg)
}

fn draw(
    svg: &mut String,
    all_series: &[Series],
    x_label: &str,
) -> Result<(), Box<dyn std::error::Error>> {
    let area = SVGBackend::with_string(svg, SIZE_PIXELS).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(72)
        .build_cartesian_2d(x_range(all_series), y_range(all_series))?;
    chart
        .configure_mesh()
        .x_desc(x_label)
        .y_desc("RPS")
        .label_style(FONT)
        .x_labels(6)
        .y_labels(6)
        .x_label_formatter(&tick_label)
        .y_label_formatter(&tick_label)
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.12))
        .draw()?;
    for (series, colour) in all_series.iter().zip(COLOURS.iter().cycle()) {
        let style = colour.stroke_width(2);
        chart
            .draw_series(LineSeries::new(series.points_in_coins(), style))?
            .label(&series.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    if all_series.len() > 1 {
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerLeft)
            .label_font(FONT)
            .background_style(WHITE.mix(0.85))
            .draw()?;
    }
    Ok(area.present()?)
}

/// From zero to the last point. It is never empty.
fn x_range(all_series: &[Series]) -> Range<f64> {
    let xs = all_series.iter().flat_map(Series::points_in_coins).map(|(x, _)| x);
    0.0..xs.fold(1e-3, f64::max)
}

/// Every amount, with a margin. It is never empty.
fn y_range(all_series: &[Series]) -> Range<f64> {
    let ys = || all_series.iter().flat_map(Series::points_in_coins).map(|(_, y)| y);
    let min_y = ys().reduce(f64::min).unwrap_or(0.0);
    let max_y = ys().reduce(f64::max).unwrap_or(0.0);
    let margin = ((max_y - min_y) * 0.08).max(max_y.abs() * 1e-4).max(1e-8);
    min_y - margin..max_y + margin
}

/// Rounds to eight decimal places, and shows no trailing zeros.
fn tick_label(value: &f64) -> String {
    ((value * UNITS_PER_COIN).round() / UNITS_PER_COIN).to_string()
}
