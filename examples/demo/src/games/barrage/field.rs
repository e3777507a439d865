//! The field, the ships and the boss, in metres.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use tickback::Rng;
use tickback_games::barrage::{Barrage, FIELD, Phase, Ship};

use super::ACTS;
use super::shots::Sprite;
use crate::games::common::own_seat;
use crate::play::Moment;
use crate::play::canvas::{BACKGROUND, INK, PANEL, arc, disc, floats, mix, seat_colour};

const SPACE: Color = Color::from_hex(0x090b18);
const STARS: u32 = 120;

fn seconds(moment: &Moment<Barrage>) -> f32 {
    moment.view.time(None) as f32 / 60.0
}

pub(super) fn draw_backdrop(moment: &Moment<Barrage>, sprite: &Sprite) {
    let (half, mut rng) = (floats(FIELD), Rng::new(1));
    draw_rectangle(-half.x, -half.y, 2.0 * half.x, 2.0 * half.y, SPACE);
    for _ in 0..STARS {
        let [x, y, nearness] = [(); 3].map(|()| rng.unit().to_f32());
        let at = (vec2(x, (y - seconds(moment) * (0.01 + 0.05 * nearness)).rem_euclid(1.0)) * 2.0 - 1.0) * half;
        sprite.draw(at, vec2(0.03, 0.04 + 0.1 * nearness), 0.0, INK.with_alpha(0.12 + 0.25 * nearness));
    }
}

/// Covers what reaches out of the field.
pub(super) fn draw_frame() {
    const FAR: f32 = 200.0;
    let half = floats(FIELD);
    for side in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
        let corner = side * (side.dot(half).abs() + FAR) - FAR;
        draw_rectangle(corner.x, corner.y, 2.0 * FAR, 2.0 * FAR, BACKGROUND);
    }
    draw_rectangle_lines(-half.x, -half.y, 2.0 * half.x, 2.0 * half.y, 0.15, PANEL);
}

/// Each seat, with its ship as it is at the moment when it is drawn, and its place and velocity.
fn ships<'a>(moment: &'a Moment<Barrage>) -> impl Iterator<Item = (usize, &'a Ship, Vec2, Vec2)> {
    (0..moment.sim.game().ships.len()).filter_map(|seat| {
        let ship = moment.view.game_of(seat).ships.get(seat)?;
        moment.view.body(ship.body).map(|body| (seat, ship, floats(body.position), floats(body.velocity)))
    })
}

pub(super) fn draw_ships(moment: &Moment<Barrage>, sprite: &Sprite) {
    for (seat, ship, at, velocity) in ships(moment) {
        let colour = seat_colour(seat).0;
        let flame = 0.35 + 0.015 * velocity.y + 0.05 * (seconds(moment) * 40.0).sin();
        sprite.draw(at - vec2(0.0, 0.7), vec2(0.13, flame), 0.0, Color::from_hex(0xffd9a0));
        for side in [-1.0, 1.0] {
            let (nose, tail, wing) = (vec2(0.0, 1.1), vec2(0.0, -0.45), vec2(0.85 * side, -0.8));
            draw_triangle(at + nose, at + tail, at + wing, mix(colour, SPACE, 0.15 + 0.15 * side));
        }
        if ship.shield > 0 {
            arc(at, 1.3, 0.08, 0.0..1.0, mix(colour, WHITE, 0.5).with_alpha((f32::from(ship.shield) / 40.0).min(0.9)));
        }
    }
}

/// The points that can be hit go over everything.
pub(super) fn draw_cores(moment: &Moment<Barrage>) {
    let tuning = moment.sim.assets();
    for (seat, ship, at, _) in ships(moment) {
        disc(at, tuning.core_radius.to_f32() + 0.12, SPACE);
        disc(at, tuning.core_radius.to_f32() + 0.03, WHITE);
        if own_seat(moment) == Some(seat) {
            arc(
                at,
                tuning.graze_radius.to_f32(),
                0.05,
                0.0..1.0,
                WHITE.with_alpha(if ship.focused { 0.9 } else { 0.4 }),
            );
        }
    }
}

pub(super) fn draw_boss(moment: &Moment<Barrage>, sprite: &Sprite) {
    let (game, tuning) = (moment.view.game(), moment.sim.assets());
    let Some(body) = moment.view.body(game.boss.body).filter(|_| moment.confirmed.phase != Phase::Won) else { return };
    let (at, radius, colour) = (floats(body.position), tuning.boss_radius.to_f32(), ACTS[game.boss.act as usize].1);
    let turn = seconds(moment) * 25.0;
    sprite.draw(at, Vec2::splat(radius), 0.0, SPACE);
    for (sides, size, degrees, shade) in
        [(6, 1.05, turn, 0.0), (6, 0.96, turn, 0.8), (3, 0.8, -turn, 0.45), (3, 0.8, 60.0 - turn, 0.3)]
    {
        draw_poly(at.x, at.y, sides, radius * size, degrees, mix(colour, SPACE, shade));
    }
    disc(at, radius * 0.36, SPACE);
    let glow = if game.phase == Phase::Lull { 0.1 } else { 0.2 + 0.03 * (seconds(moment) * TAU).sin() };
    sprite.draw(at, Vec2::splat(radius * glow), 0.0, WHITE);
    let health = game.boss.health as f32 / game.boss.act.health(&game.rules, tuning).max(1) as f32;
    arc(at, radius * 1.3, 0.3, 0.0..1.0, SPACE.with_alpha(0.8));
    arc(at, radius * 1.3, 0.14, 0.25..0.25 + health, INK);
}
