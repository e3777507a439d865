//! Draws whatever stage the assets describe, and the items on it, in metres.

use std::collections::HashSet;
use std::f32::consts::TAU;

use macroquad::prelude::*;
use tickback::view::Drawn;
use tickback::{Angle, ShapeRef};
use tickback_games::brawl::{Brawl, Bridge, Hazard, Piece, Prop};

use crate::play::Moment;
use crate::play::canvas::{disc, floats, line, mix};
use crate::play::solids::{capsule, draw_solid, edges, fill};

const ROCK: Color = Color::from_hex(0x5c4638);
const GRASS: Color = Color::from_hex(0x6fc276);
const WOOD: Color = Color::from_hex(0xb9824a);
const ROPE: Color = Color::from_hex(0xd9c08c);
const IRON: Color = Color::from_hex(0x8189a8);
const LIFT: Color = Color::from_hex(0x5fd0d8);
const DANGER: Color = Color::from_hex(0xff5a4d);
const ITEMS: [u32; 4] = [0xe0a458, 0xffe066, 0x9be28f, 0xf4a6d7];
/// How far a bridge's hand rope is above its planks.
const RAIL: Vec2 = vec2(0.0, 0.85);

pub(super) fn draw(moment: &Moment<Brawl>) {
    let assets = moment.sim.assets();
    let (stage, zone) = (&assets.stage, assets.stage.blast_zone);
    let (corner, size) = (floats(zone.min), floats(zone.max - zone.min));
    draw_rectangle_lines(corner.x, corner.y, size.x, size.y, 0.16, DANGER.with_alpha(0.35));
    for (number, bridge) in (0..).zip(stage.bridges.iter()) {
        draw_bridge(moment, bridge, number);
    }
    draw_ground(moment);
    for body in moment.view.bodies() {
        match Piece::from_tag(body.tag) {
            Piece::Lift(number) => stage.lifts.get(usize::from(number)).into_iter().for_each(|lift| {
                draw_prop(&lift.prop, body.position, body.angle, LIFT);
            }),
            Piece::Hazard(number) => stage.hazards.get(usize::from(number)).into_iter().for_each(|hazard| {
                draw_ball(hazard, &body);
            }),
            Piece::Item(kind) => {
                if moment.sim.game().items.get(body.id).is_some_and(|item| item.thrown_by.is_some()) {
                    let at = floats(body.position);
                    line(at, at - floats(body.velocity) * 0.07, 0.3, WHITE.with_alpha(0.25));
                }
                draw_item(moment, kind, body.position, body.angle);
            }
            _ => {}
        }
    }
}

fn draw_prop(prop: &Prop, at: tickback::Vec2, angle: Angle, colour: Color) {
    prop.shapes().for_each(|shape| draw_solid(shape.geometry().transformed(at, angle), colour));
}

pub(super) fn draw_item(moment: &Moment<Brawl>, kind: u8, at: tickback::Vec2, angle: Angle) {
    if let Some((kind, hex)) = moment.sim.assets().items.kinds.iter().zip(ITEMS).nth(kind.into()) {
        let (colour, mark) = (Color::from_hex(hex), floats(angle.direction()) * 0.13);
        draw_prop(&kind.prop, at, angle, colour);
        for stroke in [mark + mark.perp(), mark - mark.perp()] {
            line(floats(at) - stroke, floats(at) + stroke, 0.05, mix(colour, BLACK, 0.4));
        }
    }
}

/// Rock with grass on top, and wood for what can be jumped through.
fn draw_ground(moment: &Moment<Brawl>) {
    let mut rock = Vec::new();
    for body in moment.sim.world().bodies().filter(|body| Piece::from_tag(body.tag()) == Piece::Ground) {
        let placed = |shape: ShapeRef| shape.geometry().transformed(body.position(), body.angle());
        for shape in body.shapes().filter(|shape| !shape.is_sensor()) {
            if shape.is_one_way() {
                draw_solid(placed(shape), WOOD);
            } else {
                fill(placed(shape), ROCK);
                rock.extend(edges(placed(shape)));
            }
        }
    }
    // An edge that two convex pieces share is inside the rock.
    let all: HashSet<_> = rock.iter().copied().collect();
    let outer = rock.iter().filter(|&&[a, b]| !all.contains(&[b, a])).map(|edge| edge.map(floats));
    let (tops, sides): (Vec<_>, Vec<_>) = outer.partition(|[a, b]| (*a - *b).normalize_or_zero().x > 0.6);
    sides.into_iter().for_each(|[a, b]| capsule(a, b, 0.05, mix(ROCK, BLACK, 0.4)));
    for (depth, radius, colour) in [(0.3, 0.14, mix(GRASS, ROCK, 0.65)), (0.12, 0.14, GRASS)] {
        tops.iter().for_each(|&[a, b]| capsule(a - Vec2::Y * depth, b - Vec2::Y * depth, radius, colour));
    }
}

fn draw_bridge(moment: &Moment<Brawl>, bridge: &Bridge, number: u8) {
    let planks: Vec<_> =
        moment.view.bodies().filter(|body| Piece::from_tag(body.tag) == Piece::Plank(number)).collect();
    let [left, right] = [0, 1].map(|end| floats(bridge.ends[end]));
    let deck: Vec<_> =
        [left].into_iter().chain(planks.iter().map(|plank| floats(plank.position))).chain([right]).collect();
    for pair in deck.windows(2) {
        line(pair[0], pair[1], 0.05, ROPE);
        line(pair[0] + RAIL, pair[1] + RAIL, 0.05, ROPE);
        line(pair[0], pair[0] + RAIL, 0.025, ROPE.with_alpha(0.6));
    }
    let half_length = 0.44 * left.distance(right) / f32::from(bridge.planks);
    for plank in planks {
        let (at, half) = (floats(plank.position), floats(plank.angle.direction()) * half_length);
        line(at - half, at + half, 0.2, WOOD);
        line(at - half - Vec2::Y * 0.08, at + half - Vec2::Y * 0.08, 0.06, mix(WOOD, BLACK, 0.4));
    }
    for post in [left, right] {
        capsule(post, post + RAIL * 1.2, 0.09, mix(WOOD, BLACK, 0.2));
    }
}

fn draw_ball(hazard: &Hazard, ball: &Drawn) {
    let (pivot, at, radius) = (floats(hazard.pivot), floats(ball.position), hazard.radius.to_f32());
    let dark = mix(IRON, BLACK, 0.55);
    line(pivot, at, 0.09, IRON);
    disc(pivot, 0.3, IRON);
    disc(pivot, 0.14, dark);
    for spike in 0..10 {
        let outward = Vec2::from_angle(spike as f32 * TAU / 10.0).rotate(floats(ball.angle.direction())) * radius;
        let (root, half_base) = (at + outward * 0.75, outward.perp() * 0.2);
        draw_triangle(root - half_base, root + half_base, at + outward * 1.2, DANGER);
    }
    disc(at, radius * 0.88, dark);
    disc(at + vec2(-0.25, 0.28) * radius, radius * 0.25, mix(dark, WHITE, 0.22));
}
