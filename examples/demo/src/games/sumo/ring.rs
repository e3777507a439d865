//! Draws the ring and what stands in it, in metres.

use macroquad::prelude::*;
use tickback_games::sumo::{Ability, Phase, Piece, Stance, Sumo, Tuning, Wrestler};

use super::ability_colour;
use crate::games::common::own_seat;
use crate::play::Moment;
use crate::play::canvas::{BACKGROUND, INK, PANEL, arc, disc, floats, line, mix, seat_colour, square};

const CLAY: Color = Color::from_hex(0xd9b98a);
const STRAW: Color = Color::from_hex(0xf1dfae);
const WOOD: Color = Color::from_hex(0xa8703c);
const SKIN: Color = Color::from_hex(0xffd9b8);
const HAIR: Color = Color::from_hex(0x22202e);
const DANGER: Color = Color::from_hex(0xff5a4d);
const SHADOW: Color = Color::new(0.2, 0.1, 0.05, 0.25);
const SHADOW_OFFSET: Vec2 = vec2(0.1, -0.14);

pub(super) fn draw(moment: &Moment<Sumo>) {
    let (view, tuning) = (moment.view, moment.sim.assets());
    draw_floor(view.game(), view.number(Sumo::RING_VALUE).unwrap_or_default(), tuning);
    let mut marker = None;
    for body in view.bodies() {
        let at = floats(body.position);
        match Piece::from_tag(body.tag) {
            Piece::Crate(_) => {
                let (half, radians) = (tuning.crate_half.to_f32(), body.angle.to_radians().to_f32());
                square(at + SHADOW_OFFSET, half, radians, SHADOW);
                draw_crate(at, half, radians);
            }
            Piece::Wrestler(seat) => {
                let seat = usize::from(seat);
                let wrestler = &view.game_of(seat).wrestlers[seat];
                let facing = view.angle(Sumo::facing_value(seat)).map_or(wrestler.facing, |angle| angle.direction());
                draw_wrestler(wrestler, seat, at, floats(body.velocity), floats(facing), tuning);
                if own_seat(moment) == Some(seat) {
                    marker = Some(at + Vec2::Y * (wrestler.radius().to_f32() + 0.35));
                }
            }
        }
    }
    if let Some(tip) = marker {
        draw_marker(tip);
    }
}

fn draw_floor(sumo: &Sumo, radius: f32, tuning: &Tuning) {
    let full = sumo.full_ring(tuning).to_f32();
    disc(Vec2::ZERO, full + 0.55, mix(BACKGROUND, PANEL, 0.7));
    arc(Vec2::ZERO, full + 0.55, 0.05, 0.0..1.0, mix(PANEL, INK, 0.12));
    disc(vec2(0.0, -0.3), radius + 0.15, mix(CLAY, BLACK, 0.55));
    disc(Vec2::ZERO, radius + 0.15, mix(CLAY, BLACK, 0.25));
    disc(Vec2::ZERO, radius, CLAY);
    for raked in (1..).map(|ring| ring as f32 * 1.3).take_while(|&raked| raked < radius - 0.2) {
        arc(Vec2::ZERO, raked, 0.05, 0.0..1.0, mix(CLAY, BLACK, 0.05));
    }
    for x in [-0.6, 0.6].into_iter().filter(|_| radius > 1.0) {
        line(vec2(x, -0.55), vec2(x, 0.55), 0.12, mix(CLAY, WHITE, 0.7));
    }
    let closing = sumo.phase == Phase::Fight && radius < full;
    let alarm = if closing { 0.45 + 0.25 * (get_time() as f32 * 5.0).sin() } else { 0.0 };
    const BALES: u32 = 28;
    for bale in 0..BALES {
        let turns = bale as f32 / BALES as f32..(bale as f32 + 0.93) / BALES as f32;
        arc(Vec2::ZERO, radius, 0.26, turns, mix(STRAW, DANGER, alarm));
    }
}

pub(super) fn draw_crate(at: Vec2, half: f32, radians: f32) {
    let frame = mix(WOOD, BLACK, 0.35);
    square(at, half, radians, frame);
    square(at, half * 0.78, radians, WOOD);
    for corner in [vec2(0.8, 0.8), vec2(0.8, -0.8)] {
        let reach = Vec2::from_angle(radians).rotate(corner * half);
        line(at - reach, at + reach, half * 0.2, frame);
    }
}

/// A wrestler from above: shoulders in the seat's colour, two fists, a head and a topknot.
pub(super) fn draw_figure(at: Vec2, radius: f32, facing: Vec2, colour: Color, fists_forward: f32) {
    let place = |forward: f32, left: f32| at + (facing * forward + facing.perp() * left) * radius;
    let outline = mix(colour, BLACK, 0.45);
    for side in [-1.0, 1.0] {
        let fist = place(0.55 + 0.4 * fists_forward, side * (0.78 - 0.25 * fists_forward));
        disc(fist, radius * 0.27, outline);
        disc(fist, radius * 0.21, SKIN);
    }
    disc(at, radius, outline);
    disc(at, radius * 0.91, colour);
    disc(at + vec2(-0.1, 0.12) * radius, radius * 0.7, mix(colour, WHITE, 0.14));
    disc(place(0.22, 0.0), radius * 0.47, SKIN);
    disc(place(0.04, 0.0), radius * 0.43, HAIR);
    disc(place(-0.12, 0.0), radius * 0.19, mix(HAIR, WHITE, 0.25));
    for side in [-0.17, 0.17] {
        disc(place(0.54, side), radius * 0.05, HAIR);
    }
}

fn draw_wrestler(wrestler: &Wrestler, seat: usize, at: Vec2, velocity: Vec2, facing: Vec2, tuning: &Tuning) {
    let (radius, colour) = (wrestler.radius().to_f32(), seat_colour(seat).0);
    let charge = wrestler.charge(tuning).to_f32();
    let blur = ((velocity.length() - 6.0) / 8.0).clamp(0.0, 1.0);
    for ghost in (1..=4).map(|ghost| ghost as f32).filter(|_| blur > 0.0) {
        disc(at - velocity * 0.025 * ghost, radius * (1.0 - 0.12 * ghost), colour.with_alpha(0.22 * blur));
    }
    disc(at + SHADOW_OFFSET, radius, SHADOW);
    let launching = matches!(wrestler.stance, Stance::Launching { .. });
    draw_figure(at, radius, facing, colour, if launching { 1.0 } else { -charge });

    match wrestler.stance {
        Stance::Charging { .. } => draw_charge(at, radius, facing, charge, colour),
        Stance::Shielding { .. } => {
            disc(at, radius * 1.3, ability_colour(Ability::Shield).with_alpha(0.3));
            arc(at, radius * 1.3, 0.1, 0.0..1.0, ability_colour(Ability::Shield));
        }
        Stance::Frozen { .. } => {
            draw_poly(at.x, at.y, 6, radius * 1.35, 15.0, ability_colour(Ability::Freeze).with_alpha(0.65));
            draw_poly_lines(at.x, at.y, 6, radius * 1.3, 15.0, 0.07, WHITE);
        }
        Stance::Dazed { .. } => {
            for star in 0..3 {
                let orbit = Vec2::from_angle(get_time() as f32 * 9.0 + star as f32 * 2.1);
                square(at + orbit * radius * 0.75, 0.1, orbit.to_angle(), YELLOW);
            }
        }
        _ => {}
    }
}

/// A gauge that closes round the wrestler, and an arrow that grows along the aim.
fn draw_charge(at: Vec2, radius: f32, facing: Vec2, charge: f32, colour: Color) {
    let bearing = facing.to_angle() / std::f32::consts::TAU;
    let gauge = if charge < 1.0 { colour } else { WHITE };
    arc(at, radius + 0.22, 0.12, bearing - charge / 2.0..bearing + charge / 2.0, gauge);
    let neck = at + facing * (radius + 0.4 + 1.3 * charge);
    let barb = facing.perp() * 0.3;
    line(at + facing * (radius + 0.35), neck, 0.2, colour.with_alpha(0.7));
    draw_triangle(neck + barb, neck - barb, neck + facing * 0.45, colour.with_alpha(0.7));
}

/// Points down at the local player.
fn draw_marker(tip: Vec2) {
    for (grown, colour) in [(0.07, HAIR), (0.0, WHITE)] {
        let corner = vec2(0.22 + 1.6 * grown, 0.32 + grown);
        draw_triangle(tip - Vec2::Y * 1.7 * grown, tip + corner, tip + corner * vec2(-1.0, 1.0), colour);
    }
}
