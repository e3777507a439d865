//! The engine's debug drawing over a game's own, at the press of F1.

use macroquad::prelude::*;
use tickback::{Figure, World};

use crate::play::canvas::{BACKGROUND, arc, floats, line};

/// In metres.
const STROKE: f32 = 0.035;

#[derive(Default)]
pub(crate) struct DebugLayer {
    shown: bool,
}

impl DebugLayer {
    /// Reads its key, draws with the game's camera, and says whether it is shown. It shows the latest tick as it is,
    /// so it runs a little ahead of the smoothed picture.
    pub(crate) fn draw(&mut self, world: &World, camera: &Camera2D) -> bool {
        self.shown ^= is_key_pressed(KeyCode::F1);
        if self.shown {
            let half = camera.zoom.abs().recip();
            let corner = camera.target - half;
            draw_rectangle(corner.x, corner.y, 2.0 * half.x, 2.0 * half.y, BACKGROUND.with_alpha(0.75));
            world.draw(|figure, ink| {
                let [red, green, blue] = ink.rgb();
                draw_figure(figure, Vec2::ZERO, Color::from_rgba(red, green, blue, 255));
            });
        }
        self.shown
    }
}

pub(crate) fn draw_figure(figure: Figure, offset: Vec2, colour: Color) {
    match figure {
        Figure::Line { a, b } => line(offset + floats(a), offset + floats(b), STROKE, colour),
        Figure::Circle { center, radius } => arc(offset + floats(center), radius.to_f32(), STROKE, 0.0..1.0, colour),
    }
}
