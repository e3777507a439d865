//! The notes that a sample adds to the picture. They are only collected here, so `--check` can run that code with no
//! window.

use macroquad::color::Color;
use tickback::{BodyId, Fx, Geometry, Shape, Vec2};

pub(super) const RED: Color = Color::from_hex(0xff6b61);
pub(super) const GREEN: Color = Color::from_hex(0x6fd98a);
pub(super) const BLUE: Color = Color::from_hex(0x5cb3ff);
pub(super) const YELLOW: Color = Color::from_hex(0xffd75e);
pub(super) const GREY: Color = Color::from_hex(0x9aa1bd);

/// Places and lengths are the world's.
#[derive(Default)]
pub(super) struct Pen {
    pub(super) paints: Vec<(BodyId, Color)>,
    pub(super) areas: Vec<(Geometry, Color)>,
    pub(super) lines: Vec<(Vec2, Vec2, Color)>,
    pub(super) labels: Vec<(Vec2, String)>,
}

impl Pen {
    /// Gives a body a colour in place of its usual one.
    pub(super) fn paint(&mut self, body: BodyId, colour: Color) {
        self.paints.push((body, colour));
    }

    /// Shades a shape that is not in the world.
    pub(super) fn area(&mut self, shape: Shape, at: Vec2, colour: Color) {
        self.areas.push((shape.geometry().transformed(at, tickback::Angle::ZERO), colour));
    }

    pub(super) fn line(&mut self, from: Vec2, to: Vec2, colour: Color) {
        self.lines.push((from, to, colour));
    }

    pub(super) fn arrow(&mut self, from: Vec2, reach: Vec2, colour: Color) {
        let (tip, head) = (from + reach, (reach / 3).clamp_length(Fx::from_ratio(1, 4)));
        for tail in [from, tip - head + head.perp() / 2, tip - head - head.perp() / 2] {
            self.line(tail, tip, colour);
        }
    }

    /// Writes a line of text, centred on a point.
    pub(super) fn label(&mut self, at: Vec2, text: impl Into<String>) {
        self.labels.push((at, text.into()));
    }
}
