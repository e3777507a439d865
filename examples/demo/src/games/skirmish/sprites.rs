//! The pieces' pictures, painted from a few shapes into one texture, so that thousands take only a few draw calls.

use macroquad::prelude::*;
use tickback_games::skirmish::{Kind, MAX_PLAYERS};

use crate::play::canvas::{mix, seat_colour};

/// A picture's side in texels.
const TILE: usize = 48;
const COLUMNS: usize = 4;
const OUTLINE: Color = Color::from_hex(0x14161f);
const STEEL: Color = Color::from_hex(0xe6ebf2);
const WOOD: Color = Color::from_hex(0xd9b073);
pub(super) const STONE: Color = Color::from_hex(0xb9b4a8);

#[derive(Clone, Copy)]
pub(super) enum Sprite {
    /// A seat's soldier, facing along x. Its body takes about half of the picture's width.
    Soldier(u8, Kind),
    Wall(u8),
    /// These three are white, to be tinted.
    Ring,
    Blot,
    Block,
}

impl Sprite {
    /// Its column and row in the texture.
    fn place(self) -> (usize, usize) {
        match self {
            Self::Soldier(seat, kind) => (kind as usize, seat.into()),
            Self::Wall(seat) => (3, seat.into()),
            Self::Ring => (0, MAX_PLAYERS),
            Self::Blot => (1, MAX_PLAYERS),
            Self::Block => (2, MAX_PLAYERS),
        }
    }

    /// Its colour at a point from -1 to 1.
    fn paint(self, at: Vec2) -> Color {
        let capsule = |from: Vec2, to: Vec2, radius: f32| {
            let along = ((at - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
            at.distance(from.lerp(to, along)) - radius
        };
        let disc = |x: f32, y: f32, radius: f32| at.distance(vec2(x, y)) - radius;
        let block = |half: f32| at.abs().max_element() - half;
        let team = |seat: u8| seat_colour(seat.into()).0;
        match self {
            Self::Soldier(seat, Kind::Spearman) => stack(&[
                (capsule(vec2(-0.5, -0.36), vec2(0.6, -0.3), 0.05), WOOD),
                (capsule(vec2(0.62, -0.3), vec2(0.82, -0.29), 0.075), STEEL),
                (disc(0.0, 0.0, 0.44), team(seat)),
                (capsule(vec2(0.42, 0.02), vec2(0.22, 0.42), 0.1), mix(team(seat), WHITE, 0.5)),
                (disc(0.0, 0.0, 0.14), STEEL),
            ]),
            Self::Soldier(seat, Kind::Archer) => stack(&[
                ((disc(0.05, 0.0, 0.62).abs() - 0.055).max(0.3 - at.x), WOOD),
                (disc(0.0, 0.0, 0.42), mix(team(seat), WHITE, 0.35)),
                (capsule(vec2(0.1, 0.0), vec2(0.82, 0.0), 0.035), STEEL),
            ]),
            Self::Soldier(seat, Kind::Knight) => stack(&[
                (capsule(vec2(0.3, 0.0), vec2(0.66, 0.0), 0.13), Color::from_hex(0x8a6244)),
                (capsule(vec2(-0.3, 0.0), vec2(0.12, 0.0), 0.34), mix(team(seat), BLACK, 0.12)),
                (capsule(vec2(-0.2, -0.3), vec2(0.86, -0.22), 0.035), STEEL),
                (disc(-0.08, 0.0, 0.15), STEEL),
            ]),
            Self::Wall(seat) => {
                let bevel = if block(0.68) < 0.0 { 0.0 } else { 0.25 * (at.y - at.x).signum() };
                let stone = mix(STONE, if bevel > 0.0 { WHITE } else { BLACK }, bevel.abs());
                stack(&[(block(0.9), stone), (block(0.22), team(seat))])
            }
            Self::Ring => WHITE.with_alpha(cover(disc(0.0, 0.0, 0.86).abs() - 0.08)),
            Self::Blot => WHITE.with_alpha((2.0 - 2.1 * at.length()).clamp(0.0, 1.0)),
            Self::Block => WHITE,
        }
    }
}

/// How much of a texel lies in a shape, from its distance to the outline.
fn cover(distance: f32) -> f32 {
    (0.5 - distance * TILE as f32 / 2.0).clamp(0.0, 1.0)
}

/// Lays outlined shapes over each other, each given as a distance and a colour.
fn stack(shapes: &[(f32, Color)]) -> Color {
    shapes.iter().fold(OUTLINE.with_alpha(0.0), |below, &(distance, colour)| {
        mix(mix(below, OUTLINE, 0.85 * cover(distance - 0.06)), colour, cover(distance))
    })
}

pub(super) struct Sprites(Texture2D);

impl Sprites {
    pub(super) fn new() -> Self {
        let mut image = Image::gen_image_color((COLUMNS * TILE) as u16, ((MAX_PLAYERS + 1) * TILE) as u16, BLANK);
        let of_seat = |seat| Kind::ALL.map(|kind| Sprite::Soldier(seat, kind)).into_iter().chain([Sprite::Wall(seat)]);
        for sprite in (0..MAX_PLAYERS as u8).flat_map(of_seat).chain([Sprite::Ring, Sprite::Blot, Sprite::Block]) {
            let (column, row) = sprite.place();
            for (x, y) in (0..TILE).flat_map(|x| (0..TILE).map(move |y| (x, y))) {
                let at = (vec2(x as f32, y as f32) + 0.5) / TILE as f32 * 2.0 - 1.0;
                image.set_pixel((column * TILE + x) as u32, (row * TILE + y) as u32, sprite.paint(at));
            }
        }
        Self(Texture2D::from_image(&image))
    }

    /// Draws a picture that reaches `half` from its middle.
    pub(super) fn draw(&self, sprite: Sprite, at: Vec2, half: f32, radians: f32, tint: Color) {
        self.stretch(sprite, at, Vec2::splat(half), radians, tint);
    }

    pub(super) fn stretch(&self, sprite: Sprite, at: Vec2, half: Vec2, rotation: f32, tint: Color) {
        // A texel is left out on each side, or filtering would bring in the neighbours.
        let ((column, row), side) = (sprite.place(), TILE as f32);
        let source = Rect::new(column as f32 * side + 1.0, row as f32 * side + 1.0, side - 2.0, side - 2.0);
        let params =
            DrawTextureParams { dest_size: Some(2.0 * half), source: Some(source), rotation, ..Default::default() };
        draw_texture_ex(&self.0, at.x - half.x, at.y - half.y, tint, params);
    }
}
