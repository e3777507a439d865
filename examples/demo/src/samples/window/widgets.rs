//! Things to click, in layout units.

use macroquad::prelude::*;

use crate::play::canvas::{Align, FAINT_INK, INK, PANEL, mix, use_layout, write};

pub(super) const MARGIN: f32 = 24.0;

pub(super) fn pointer() -> Vec2 {
    (mouse_position_local() + 1.0) / 2.0 * use_layout()
}

pub(super) fn is_clicked(area: Rect) -> bool {
    is_mouse_button_pressed(MouseButton::Left) && area.contains(pointer())
}

/// Buttons from left to right.
pub(super) struct ButtonRow {
    /// The top left corner of the next.
    pub(super) corner: Vec2,
}

impl ButtonRow {
    /// Draws a button with the name of its key, and says whether either was pressed.
    pub(super) fn button(&mut self, text: &str, key_name: &str, key: KeyCode) -> bool {
        let area = Rect::new(self.corner.x, self.corner.y, 74.0 + 8.0 * key_name.len() as f32, 26.0);
        self.corner.x = area.right() + 6.0;
        let glow = if area.contains(pointer()) { 0.2 } else { 0.05 };
        draw_rectangle(area.x, area.y, area.w, area.h, mix(PANEL, INK, glow));
        write(text, vec2(area.x + 8.0, area.y + 18.0), 15.0, Align::Left, INK);
        write(key_name, vec2(area.right() - 8.0, area.y + 18.0), 15.0, Align::Right, FAINT_INK);
        is_key_pressed(key) || is_clicked(area)
    }
}
