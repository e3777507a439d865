//! The list of samples, with a column for each group.

use macroquad::prelude::*;

use super::super::pen::YELLOW;
use super::super::scenes::GROUPS;
use super::widgets::{MARGIN, is_clicked, pointer};
use crate::play::canvas::{Align, FAINT_INK, INK, PANEL, mix, use_layout, write};

const TOP: f32 = 150.0;
const ROW_HEIGHT: f32 = 38.0;

/// Draws the list and moves the selection, an index into all the samples. Says whether to open that one.
pub(super) fn show(selected: &mut usize) -> bool {
    let size = use_layout();
    write("Tickback samples", vec2(MARGIN, 52.0), 34.0, Align::Left, INK);
    let help = "Click one, or use the arrows and Enter. Esc quits.";
    write(help, vec2(MARGIN, 82.0), 17.0, Align::Left, FAINT_INK);
    *selected = moved_by_arrows(*selected);

    let (width, pointer_moved) = ((size.x - 2.0 * MARGIN) / GROUPS.len() as f32, mouse_delta_position() != Vec2::ZERO);
    let (mut index, mut opens) = (0, is_key_pressed(KeyCode::Enter));
    for (column, (heading, samples)) in GROUPS.iter().enumerate() {
        let left = MARGIN + width * column as f32;
        write(heading, vec2(left + 10.0, TOP - 14.0), 20.0, Align::Left, YELLOW);
        for (row, sample) in samples.iter().enumerate() {
            let area = Rect::new(left, TOP + ROW_HEIGHT * row as f32, width - 8.0, ROW_HEIGHT - 4.0);
            if is_clicked(area) || pointer_moved && area.contains(pointer()) {
                *selected = index;
                opens |= is_clicked(area);
            }
            let glow = if *selected == index { 0.25 } else { 0.0 };
            draw_rectangle(area.x, area.y, area.w, area.h, mix(PANEL, INK, glow));
            write(&sample.title(), vec2(left + 10.0, area.y + 23.0), 17.0, Align::Left, INK);
            index += 1;
        }
    }
    let hint = super::catalogue::all()[*selected].hint;
    write(hint, vec2(MARGIN, size.y - 36.0), 17.0, Align::Left, INK);
    opens
}

fn moved_by_arrows(selected: usize) -> usize {
    let height = |column: usize| GROUPS[column].1.len();
    let (mut column, mut row) = (0, selected);
    while row >= height(column) {
        row -= height(column);
        column += 1;
    }
    match get_last_key_pressed() {
        Some(KeyCode::Left) => column = column.saturating_sub(1),
        Some(KeyCode::Right) => column = (column + 1).min(GROUPS.len() - 1),
        Some(KeyCode::Up) => row = row.saturating_sub(1),
        Some(KeyCode::Down) => row += 1,
        _ => {}
    }
    (0..column).map(height).sum::<usize>() + row.min(height(column) - 1)
}
