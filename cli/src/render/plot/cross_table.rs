//! Each player's margin over each other player, as a grid of coloured cells.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use rps_client::Error;
use rps_simulator::league::wording::CROSS_TABLE_TITLE;

use super::COLOURS;

/// The side of a cell. All lengths are in pixels.
const CELL: i32 = 44;
/// Between a player's name and the grid.
const LABEL_GAP: i32 = 8;
const FONT: (&str, i32) = ("sans-serif", 17);
/// No font is available to measure, so this is generous.
const CHARACTER_WIDTH: i32 = 9;

/// An SVG of each player's margin, from -1 to 1, against each of the players in the same order.
pub(crate) fn cross_table(rows: &[(&str, Vec<f64>)]) -> Result<String, Error> {
    let mut svg = String::new();
    draw(&mut svg, rows).map_err(Error::storage)?;
    Ok(svg)
}

fn draw(svg: &mut String, rows: &[(&str, Vec<f64>)]) -> Result<(), Box<dyn std::error::Error>> {
    let max_name_length = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0) as i32;
    let grid_left = CELL / 2 + max_name_length * CHARACTER_WIDTH;
    let grid_top = grid_left + CELL;
    let grid_side = CELL * rows.len() as i32;
    let title_width = CROSS_TABLE_TITLE.len() as i32 * CHARACTER_WIDTH;
    let width = (grid_left + grid_side).max(title_width) + CELL / 2;
    let height = grid_top + grid_side + CELL / 2;

    let area = SVGBackend::with_string(svg, (width as u32, height as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    area.draw_text(CROSS_TABLE_TITLE, &text_style(HPos::Left), (CELL / 4, CELL / 2))?;
    for (row, (name, margins)) in (0..).zip(rows) {
        // A name may hold these two, and XML may not.
        let name = &name.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        // The name labels both the player's row and the player's column.
        let offset = CELL * row + CELL / 2;
        area.draw_text(name, &text_style(HPos::Right), (grid_left - LABEL_GAP, grid_top + offset))?;
        let rotated = text_style(HPos::Left).transform(FontTransform::Rotate270);
        area.draw_text(name, &rotated, (grid_left + offset, grid_top - LABEL_GAP))?;

        for (column, &margin) in (0..).zip(margins) {
            if column == row {
                continue;
            }
            let x = grid_left + CELL * column;
            let y = grid_top + CELL * row;
            let corners = [(x + 1, y + 1), (x + CELL - 1, y + CELL - 1)];
            area.draw(&Rectangle::new(corners, cell_colour(margin).filled()))?;
            let percent = format!("{:+}", (margin * 100.0).round() as i32);
            area.draw_text(&percent, &text_style(HPos::Center), (x + CELL / 2, y + CELL / 2))?;
        }
    }
    Ok(area.present()?)
}

fn text_style(alignment: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT).pos(Pos::new(alignment, VPos::Center))
}

/// One colour for a loss and another for a win, stronger for a larger margin.
fn cell_colour(margin: f64) -> RGBAColor {
    let colour = if margin < 0.0 { COLOURS[1] } else { COLOURS[0] };
    colour.mix(0.04 + 0.66 * margin.abs())
}
