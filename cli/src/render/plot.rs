//! Balances as a line plot, and a league as a cross-table.

mod cross_table;

use plotters::prelude::*;
use rps_client::Error;

pub(crate) use cross_table::cross_table;

const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
];

/// A named line, whose points are an x and a number of base units.
pub(crate) type Series = (String, Vec<(f64, i128)>);

/// An SVG of so many pixels, with amounts in RPS. More than one series gets a legend.
pub(crate) fn amounts(series: &[Series], x_label: &str, size: (u32, u32)) -> Result<String, Error> {
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, size), series, x_label).map_err(Error::storage)?;
    Ok(svg)
}

fn draw(
    backend: SVGBackend<'_>,
    series: &[Series],
    x_label: &str,
) -> Result<(), Box<dyn std::error::Error>> {
    let coins = |&(x, units): &(f64, i128)| (x, units as f64 / 1e8);
    let points = || series.iter().flat_map(|(_, points)| points).map(coins);
    let right = points().map(|(x, _)| x).fold(1e-3, f64::max);
    let (low, high) =
        points().fold((f64::MAX, f64::MIN), |(low, high), (_, y)| (low.min(y), high.max(y)));
    let (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
    let margin = ((high - low) * 0.08).max(high.abs() * 1e-4).max(1e-8);

    let area = backend.into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(72)
        .build_cartesian_2d(0.0..right, low - margin..high + margin)?;
    let whole_or_not = |value: &f64| format!("{}", (value * 1e8).round() / 1e8);
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x_label).y_desc("RPS").label_style(("sans-serif", 16)).x_labels(6).y_labels(6);
    mesh.x_label_formatter(&whole_or_not).y_label_formatter(&whole_or_not);
    mesh.disable_x_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.12)).draw()?;
    for ((name, points), colour) in series.iter().zip(COLOURS.iter().cycle()) {
        let style = colour.stroke_width(2);
        let line = chart.draw_series(LineSeries::new(points.iter().map(coins), style))?;
        line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    if series.len() > 1 {
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerLeft).label_font(("sans-serif", 16));
        legend.background_style(WHITE.mix(0.85)).draw()?;
    }
    Ok(area.present()?)
}
