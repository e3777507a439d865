//! The island's grass, beach and rocks, painted once into a texture.

use macroquad::prelude::*;
use tickback::{Cell, Simulation};
use tickback_games::skirmish::{Map, Name, Piece, Skirmish};

use super::controls::cell_at;
use crate::play::canvas::{BACKGROUND, floats, mix};

/// Texels along a cell.
const GRAIN: usize = 4;
const GRASS: [Color; 2] = [Color::from_hex(0x56704a), Color::from_hex(0x7b8a56)];
const SAND: Color = Color::from_hex(0xc4b283);
const SHALLOWS: Color = Color::from_hex(0x3f7f96);
const ROCK: Color = Color::from_hex(0x6b6f7c);

pub(super) struct Terrain {
    texture: Texture2D,
    map: Map,
}

/// Stretches a texture over the map, with its first row in the south.
pub(super) fn draw_over_map(texture: &Texture2D, map: Map) {
    let side = f32::from(map.side());
    let params = DrawTextureParams { dest_size: Some(Vec2::splat(side)), ..Default::default() };
    draw_texture_ex(texture, -side / 2.0, -side / 2.0, WHITE, params);
}

/// From 0 to 1, and unrelated to its neighbours.
fn speckle(x: i32, y: i32) -> f32 {
    let bits = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca6b);
    ((bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) >> 24) as f32 / 255.0
}

/// Value noise: speckles a unit apart, blended.
fn noise(at: Vec2) -> f32 {
    let (corner, share) = (at.floor(), at - at.floor());
    let (x, y) = (corner.x as i32, corner.y as i32);
    let row = |y| speckle(x, y).lerp(speckle(x + 1, y), share.x);
    row(y).lerp(row(y + 1), share.y)
}

/// Which cells are rock. The grid's walls are also the sea and whatever has been built.
fn find_rocks(sim: &Simulation<Skirmish>) -> Vec<bool> {
    let (map, side) = (sim.game().map, usize::from(sim.game().map.side()));
    let costs = sim.world().grid().map_or(&[][..], |grid| grid.costs());
    let is_inland = |index: usize| {
        let cell = Cell::new((index % side) as u16, (index / side) as u16);
        floats(map.center(cell)).length() < map.shore().to_f32() - 1.0
    };
    let mut rocks: Vec<_> = (0..side * side).map(|index| costs.get(index) == Some(&0) && is_inland(index)).collect();
    for body in sim.world().bodies() {
        let reach = match Name::from_tag(body.tag()).map(|name| name.piece) {
            Some(Piece::Keep) => Map::KEEP_HALF.to_f32(),
            Some(Piece::Wall) => 0.0,
            _ => continue,
        };
        let [low, high] = [-reach, reach].map(|offset| cell_at(map, floats(body.position()) + offset));
        for row in (low.y..=high.y).map(|y| usize::from(y) * side) {
            rocks[row + usize::from(low.x)..=row + usize::from(high.x)].fill(false);
        }
    }
    rocks
}

impl Terrain {
    pub(super) fn new(sim: &Simulation<Skirmish>) -> Self {
        let (map, rocks) = (sim.game().map, find_rocks(sim));
        let (side, shore) = (usize::from(map.side()), map.shore().to_f32());
        let texels = side * GRAIN;
        let is_rock = |x: usize, y: usize| x < texels && y < texels && rocks[y / GRAIN * side + x / GRAIN];
        let paint = |x: usize, y: usize| {
            let at = (vec2(x as f32, y as f32) + 0.5) / GRAIN as f32 - side as f32 / 2.0;
            let (inland, grit) = (shore - at.length(), speckle(x as i32, y as i32));
            if inland < 0.0 {
                return mix(SHALLOWS, BACKGROUND, (-inland).min(1.0));
            }
            // The sun is in the north-west.
            let (ground, light) = if is_rock(x, y) {
                let is_lit = !is_rock(x.wrapping_sub(1), y) || !is_rock(x, y + 1);
                let is_shaded = !is_rock(x + 1, y) || !is_rock(x, y.wrapping_sub(2));
                let crags = 0.8 + 0.12 * (noise(at * 0.8) * 4.0).floor();
                (
                    ROCK,
                    if is_shaded {
                        0.62
                    } else if is_lit {
                        1.4
                    } else {
                        crags
                    },
                )
            } else {
                let grass = mix(GRASS[0], GRASS[1], 0.7 * noise(at / 11.0) + 0.3 * noise(at / 2.5));
                let beach = (2.2 + 2.0 * noise(at / 4.0) - inland).clamp(0.0, 1.0);
                let is_in_shadow = is_rock(x.wrapping_sub(2), y + 2);
                (
                    mix(grass, SAND, beach),
                    if is_in_shadow {
                        0.68
                    } else if grit > 0.99 {
                        1.14
                    } else {
                        1.0
                    },
                )
            };
            Color::from_vec((ground.to_vec().truncate() * (light + 0.04 * grit)).extend(1.0))
        };
        let mut image = Image::gen_image_color(texels as u16, texels as u16, BACKGROUND);
        for (index, texel) in image.get_image_data_mut().iter_mut().enumerate() {
            *texel = paint(index % texels, index / texels).into();
        }
        let texture = Texture2D::from_image(&image);
        texture.set_filter(FilterMode::Nearest);
        Self { texture, map }
    }

    pub(super) fn draw(&self) {
        draw_over_map(&self.texture, self.map);
    }
}
