//! The projectiles. All but the beams are quads of one texture, so thousands take only a few draw calls.

use macroquad::prelude::*;
use tickback::view::DrawnProjectile;
use tickback_games::barrage::Shot;

use super::ACTS;
use crate::play::canvas::{floats, line, seat_colour};

const ORBS: [u32; 3] = [0xff5fa2, 0xffc94d, 0x5fe0c0];
const NEEDLES: [u32; 2] = [0x4fd8ff, 0xa98bff];
const PETALS: [u32; 6] = [0xff5fa2, 0xff9a4d, 0xffd95a, 0x5fe0a0, 0x4fc3ff, 0xb48cff];

/// A white disc in a halo.
pub(super) struct Sprite(Texture2D);

impl Sprite {
    /// The halo's radius over the disc's.
    const HALO: f32 = 2.2;

    pub(super) fn new() -> Self {
        const SIDE: u16 = 32;
        let mut image = Image::gen_image_color(SIDE, SIDE, WHITE);
        for (x, y) in (0..SIDE.into()).flat_map(|x| (0..SIDE.into()).map(move |y| (x, y))) {
            let radius = ((vec2(x as f32, y as f32) + 0.5) / f32::from(SIDE) * 2.0 - 1.0).length() * Self::HALO;
            let halo = 0.35 * ((Self::HALO - radius) / (Self::HALO - 1.0)).clamp(0.0, 1.0).powi(2);
            image.set_pixel(x, y, WHITE.with_alpha(((1.15 - radius) / 0.3).clamp(halo, 1.0)));
        }
        Self(Texture2D::from_image(&image))
    }

    /// Draws an ellipse with these two radii.
    pub(super) fn draw(&self, at: Vec2, radii: Vec2, rotation: f32, colour: Color) {
        let half = radii * Self::HALO;
        let params = DrawTextureParams { dest_size: Some(2.0 * half), rotation, ..Default::default() };
        draw_texture_ex(&self.0, at.x - half.x, at.y - half.y, colour, params);
    }
}

pub(super) fn draw(shot: &DrawnProjectile, sprite: &Sprite) {
    let Some(sort) = Shot::from_kind(shot.kind) else { return };
    let (at, facing) = (floats(shot.position), shot.facing.to_radians().to_f32());
    let pick = |colours: &[u32]| Color::from_hex(colours[shot.word as usize % colours.len()]);
    let (colour, stretch) = match sort {
        Shot::Warning | Shot::Beam => return draw_beam(shot, sort),
        Shot::Dart => {
            return sprite.draw(at, vec2(0.5, 0.07), facing, seat_colour(shot.word as usize >> 24).0.with_alpha(0.6));
        }
        Shot::Orb => (pick(&ORBS), 1.0),
        Shot::Needle => (pick(&NEEDLES), 1.9),
        Shot::Petal => (pick(&PETALS), 1.25),
        Shot::Pod => (ACTS[2].1, 1.0 + 0.1 * (shot.age.to_f32() * 0.4).sin()),
        Shot::Shard => (ACTS[2].1, 1.6),
        Shot::Seeker => {
            let colour = Color::from_hex(0xff4f5e);
            sprite.draw(at - floats(shot.velocity) * 0.09, vec2(0.8, 0.12), facing, colour.with_alpha(0.4));
            (colour, 1.5)
        }
    };
    // The white heart is about the part that hurts, and the colour round it is grace.
    let radii = vec2(stretch, 1.0) * shot.radius.to_f32();
    sprite.draw(at, radii * 1.4, facing, colour);
    sprite.draw(at, radii * 0.6, facing, WHITE.with_alpha(0.9));
}

fn draw_beam(shot: &DrawnProjectile, sort: Shot) {
    let (from, age, colour) = (floats(shot.position), shot.age.to_f32(), ACTS[3].1);
    let to = from + floats(shot.facing.direction() * shot.length);
    if sort == Shot::Warning {
        return line(from, to, 0.08, colour.with_alpha(0.55 + 0.25 * (age * 0.6).sin()));
    }
    let swell = (age.min(shot.lifetime as f32 - age) / 5.0).clamp(0.3, 1.0);
    for (width, colour) in [(5.0, colour.with_alpha(0.15)), (2.6, colour.with_alpha(0.8)), (1.3, WHITE)] {
        line(from, to, width * swell * shot.radius.to_f32(), colour);
    }
}
