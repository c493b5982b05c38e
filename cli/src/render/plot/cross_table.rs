//! Who exploits whom, as a grid of coloured cells.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use rps_client::Error;

use super::COLOURS;

const CELL: i32 = 44;
const FONT: (&str, i32) = ("sans-serif", 17);
/// No font is at hand to measure, so this is generous.
const CHARACTER_WIDTH: i32 = 9;
const TITLE: &str = "Margin of the row over the column, in % of rounds played";

/// An SVG of each player's margin, from -1 to 1, against each of the players in the same order.
pub(crate) fn cross_table(rows: &[(&str, Vec<f64>)]) -> Result<String, Error> {
    let mut svg = String::new();
    draw(&mut svg, rows).map_err(Error::storage)?;
    Ok(svg)
}

fn draw(svg: &mut String, rows: &[(&str, Vec<f64>)]) -> Result<(), Box<dyn std::error::Error>> {
    let longest = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0) as i32;
    let (left, grid) = (CELL / 2 + longest * CHARACTER_WIDTH, CELL * rows.len() as i32);
    let top = left + CELL;
    let width = (left + grid).max(TITLE.len() as i32 * CHARACTER_WIDTH) + CELL / 2;
    let area = SVGBackend::with_string(svg, (width as u32, (top + grid + CELL / 2) as u32))
        .into_drawing_area();
    let font = |across| TextStyle::from(FONT).pos(Pos::new(across, VPos::Center));
    area.fill(&WHITE)?;
    area.draw_text(TITLE, &font(HPos::Left), (CELL / 4, CELL / 2))?;
    for (row, (name, margins)) in (0..).zip(rows) {
        let middle = CELL * row + CELL / 2;
        area.draw_text(name, &font(HPos::Right), (left - 8, top + middle))?;
        area.draw_text(
            name,
            &font(HPos::Left).transform(FontTransform::Rotate270),
            (left + middle, top - 8),
        )?;
        for (column, margin) in (0..).zip(margins).filter(|&(column, _)| column != row) {
            let (x, y) = (left + CELL * column, top + CELL * row);
            let colour = COLOURS[usize::from(*margin < 0.0)].mix(0.04 + 0.66 * margin.abs());
            area.draw(&Rectangle::new(
                [(x + 1, y + 1), (x + CELL - 1, y + CELL - 1)],
                colour.filled(),
            ))?;
            let percent = format!("{:+}", (margin * 100.0).round() as i32);
            area.draw_text(&percent, &font(HPos::Center), (x + CELL / 2, y + CELL / 2))?;
        }
    }
    Ok(area.present()?)
}
