//! The map and all that is on it, in metres.

use macroquad::prelude::*;
use tickback::view::Drawn;
use tickback_games::arena::{Arena, Piece, map};

use super::colour;
use crate::games::common::own_seat;
use crate::play::Moment;
use crate::play::canvas::{BACKGROUND, INK, PANEL, arc, disc, floats, line, mix};

const WALL: Color = Color::from_hex(0x4a5480);
pub(super) const MONSTER: Color = Color::from_hex(0xb6d94c);

pub(super) fn draw(moment: &Moment<Arena>) {
    draw_map();
    for body in moment.view.bodies() {
        match Piece::from_tag(body.tag) {
            Piece::Player(seat) => draw_player(moment, seat.into(), body),
            Piece::Monster(number) => draw_monster(moment, number.into(), body),
            Piece::Grenade(seat) => {
                disc(floats(body.position), 0.24, colour(seat.into()));
                disc(floats(body.position), 0.15, if get_time() % 0.2 < 0.1 { INK } else { BACKGROUND });
            }
            Piece::Wall => {}
        }
    }
    for arrow in moment.view.projectiles() {
        let (tip, back) = (floats(arrow.position), -floats(arrow.facing.direction()));
        line(tip, tip + back * 0.8, 0.07, colour(arrow.word as usize));
        let head = tip + back * 0.2;
        draw_triangle(tip - back * 0.1, head + back.perp() * 0.13, head - back.perp() * 0.13, INK);
    }
}

fn draw_map() {
    let block = |center: Vec2, half: Vec2, colour| {
        draw_rectangle(center.x - half.x, center.y - half.y, 2.0 * half.x, 2.0 * half.y, colour);
    };
    block(Vec2::ZERO, floats(map::HALF_SIZE), PANEL);
    map::walls().for_each(|wall| block(floats(wall.center), floats(wall.half), WALL));
}

/// The disc is exactly what a shot can hit.
fn draw_player(moment: &Moment<Arena>, seat: usize, body: Drawn) {
    let (tuning, at) = (moment.sim.assets(), floats(body.position));
    let (radius, facing) = (tuning.radius.to_f32(), floats(moment.view.angle(seat).unwrap_or_default().direction()));
    line(at, at + facing * (radius + 0.3), 0.16, INK);
    disc(at, radius, colour(seat));
    if own_seat(moment) == Some(seat) {
        disc(at, 0.18, INK);
        arc(at, radius + 0.4, 0.05, 0.0..1.0, INK.with_alpha(0.6));
    }
    let health = moment.view.game_of(seat).players.get(seat).map_or(0, |player| player.life.health);
    draw_health(at, radius, health, tuning.player_health, colour(seat));
}

fn draw_monster(moment: &Moment<Arena>, number: usize, body: Drawn) {
    let (tuning, at) = (moment.sim.assets(), floats(body.position));
    let (radius, heading) = (tuning.radius.to_f32(), floats(body.velocity).normalize_or(Vec2::X));
    for leg in 0..8 {
        let out = Vec2::from_angle(leg as f32 * std::f32::consts::FRAC_PI_4 + 0.4).rotate(heading);
        line(at, at + out * (radius + 0.16), 0.07, MONSTER);
    }
    disc(at, radius, mix(MONSTER, BACKGROUND, 0.65));
    for side in [-0.16, 0.16] {
        disc(at + heading * 0.2 + heading.perp() * side, 0.09, MONSTER);
    }
    let monsters = &moment.view.game_of(Arena::MONSTER_SEAT).monsters;
    draw_health(at, radius, monsters.get(number).map_or(0, |one| one.life.health), tuning.monster_health, MONSTER);
}

fn draw_health(at: Vec2, radius: f32, health: u8, full: u8, colour: Color) {
    if health < full {
        let corner = at + vec2(-0.5, radius + 0.2);
        draw_rectangle(corner.x, corner.y, 1.0, 0.12, BACKGROUND);
        draw_rectangle(corner.x, corner.y, f32::from(health) / f32::from(full), 0.12, colour);
    }
}
