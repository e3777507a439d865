//! The wells, the buildings and the soldiers.

use macroquad::prelude::*;
use tickback::view::Drawn;
use tickback_games::skirmish::{Army, Map, Name, Piece, Skirmish, Well};

use super::GOLD;
use super::camera::Camera;
use super::effects::Effects;
use super::fog::Eyes;
use super::sprites::{STONE, Sprite, Sprites};
use crate::play::Moment;
use crate::play::canvas::{BACKGROUND, INK, arc, disc, floats, mix, seat_colour, square};

const SHADOW: Color = Color::new(0.0, 0.0, 0.0, 0.3);
/// From further than this many metres a pixel, soldiers are dots.
const DOT_HAIRLINE: f32 = 0.15;

/// The pieces that the player may see.
pub(super) fn shown<'m>(moment: &'m Moment<Skirmish>, eyes: Eyes<'m>) -> impl Iterator<Item = (Name, Drawn)> + 'm {
    let named = moment.view.bodies().filter_map(|body| Some((Name::from_tag(body.tag)?, body)));
    named.filter(move |(name, body)| eyes.shows(*name, body.position))
}

pub(super) fn well_colour(well: &Well) -> Color {
    well.owner.map_or(INK, |seat| seat_colour(seat.into()).0)
}

pub(super) fn draw_wells(game: &Skirmish) {
    for well in &game.wells {
        let (at, colour, radius) = (floats(well.at), well_colour(well), Well::RADIUS.to_f32());
        disc(at, radius, colour.with_alpha(0.16));
        for dash in (0..12).map(|dash| dash as f32 / 12.0 + get_time() as f32 * 0.01) {
            arc(at, radius, 0.14, dash..dash + 0.055, colour.with_alpha(0.8));
        }
        disc(at + vec2(0.15, -0.15), 1.2, SHADOW);
        disc(at, 1.15, mix(STONE, BLACK, 0.5));
        disc(at, 1.05, STONE);
        disc(at, 0.75, mix(GOLD, BLACK, 0.45));
        disc(at, 0.58 + 0.05 * (get_time() as f32 * 3.0).sin(), GOLD);
    }
}

pub(super) fn draw_buildings(moment: &Moment<Skirmish>, eyes: Eyes, sprites: &Sprites) {
    let (game, tuning) = (moment.view.game(), moment.sim.assets());
    let walls: Vec<_> = shown(moment, eyes).filter(|(name, _)| name.piece == Piece::Wall).collect();
    for (_, body) in &walls {
        sprites.draw(Sprite::Block, floats(body.position) + vec2(0.25, -0.25), 0.5, 0.0, SHADOW);
    }
    for (name, body) in walls {
        let health = game.armies[usize::from(name.seat)].wall_health(name.slot);
        let wear = 1.0 - f32::from(health) / f32::from(tuning.wall_health.max(1));
        sprites.draw(Sprite::Wall(name.seat), floats(body.position), 0.5, 0.0, mix(WHITE, DARKBROWN, 0.8 * wear));
    }
    for army in &game.armies {
        let health = army.keep_health as f32 / Army::full_keep_health(&game.rules, tuning) as f32;
        draw_keep(floats(game.map.keep(army.seat)), seat_colour(army.seat.into()).0, health, sprites);
    }
}

fn draw_keep(at: Vec2, colour: Color, health: f32, sprites: &Sprites) {
    let (half, dark) = (Map::KEEP_HALF.to_f32(), mix(STONE, BLACK, 0.65));
    if health == 0.0 {
        return sprites.draw(Sprite::Blot, at, 1.6 * half, 0.0, BLACK.with_alpha(0.5));
    }
    square(at + vec2(0.45, -0.45), half, 0.0, SHADOW);
    for (share, colour) in [(0.95, dark), (0.9, STONE), (0.68, mix(STONE, BLACK, 0.4))] {
        square(at, half * share, 0.0, colour);
    }
    let corners = [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)];
    // The roof's faces, from the north round to the east.
    for (index, tint) in
        [mix(colour, WHITE, 0.3), colour, mix(colour, BLACK, 0.35), mix(colour, BLACK, 0.2)].into_iter().enumerate()
    {
        draw_triangle(at, at + corners[index] * half * 0.52, at + corners[(index + 1) % 4] * half * 0.52, tint);
        for (radius, colour) in [(0.68, dark), (0.6, mix(STONE, WHITE, 0.25)), (0.36, colour)] {
            disc(at + corners[index] * half * 0.76, radius, colour);
        }
    }
    if health < 1.0 {
        draw_bar(at + vec2(0.0, half + 0.7), vec2(half, 0.16), health, sprites);
    }
}

fn draw_bar(at: Vec2, half: Vec2, share: f32, sprites: &Sprites) {
    let colour = mix(Color::from_hex(0xff5a47), Color::from_hex(0xa8f06a), share);
    sprites.stretch(Sprite::Block, at, half + 0.025, 0.0, BACKGROUND);
    sprites.stretch(Sprite::Block, at - vec2(half.x * (1.0 - share), 0.0), half * vec2(share, 1.0), 0.0, colour);
}

pub(super) fn draw_soldiers(
    moment: &Moment<Skirmish>,
    eyes: Eyes,
    camera: &Camera,
    effects: &mut Effects,
    sprites: &Sprites,
) {
    let (window, mut wounded) = (camera.bounds(), Vec::new());
    for (name, body) in shown(moment, eyes) {
        let (Piece::Soldier(kind), at) = (name.piece, floats(body.position)) else { continue };
        if !window.overlaps(&Rect::new(at.x - 1.0, at.y - 1.0, 2.0, 2.0)) {
            continue;
        }
        let (stats, (facing, lunge)) = (moment.sim.assets().stats(kind), effects.pose(name, at, floats(body.velocity)));
        let radius = stats.radius.to_f32();
        if camera.hairline() > DOT_HAIRLINE {
            sprites.draw(Sprite::Blot, at, 1.8 * radius, 0.0, mix(seat_colour(name.seat.into()).0, WHITE, 0.6 * lunge));
            continue;
        }
        sprites.draw(Sprite::Blot, at + vec2(0.1, -0.12), 1.45 * radius, 0.0, SHADOW);
        sprites.draw(
            Sprite::Soldier(name.seat, kind),
            at + facing * 0.22 * lunge,
            2.1 * radius,
            facing.to_angle(),
            WHITE,
        );
        let soldier = moment.view.game().armies[usize::from(name.seat)].soldier(name.slot);
        if let Some(soldier) = soldier.filter(|soldier| soldier.health < stats.health) {
            wounded.push((at + vec2(0.0, radius + 0.2), f32::from(soldier.health) / f32::from(stats.health)));
        }
    }
    wounded.into_iter().for_each(|(at, share)| draw_bar(at, vec2(0.3, 0.04), share, sprites));
}
