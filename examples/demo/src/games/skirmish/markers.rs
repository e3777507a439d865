//! What shows the player's own intent on the map: the selection, the drag, the last order and the rally point.

use macroquad::prelude::*;
use tickback_games::skirmish::{Name, Skirmish, wall_cells};

use super::camera::Camera;
use super::controls::{Controls, Tool, cell_at};
use super::sprites::{Sprite, Sprites};
use crate::play::Moment;
use crate::play::canvas::{INK, arc, floats, line, seat_colour, square};

const PING_SECONDS: f64 = 0.5;
const GOOD: Color = Color::from_hex(0x9dffb0);
const BAD: Color = Color::from_hex(0xff6b5e);

/// A ring under each selected soldier.
pub(super) fn draw_selection(moment: &Moment<Skirmish>, controls: &Controls, sprites: &Sprites) {
    for name in controls.selection.iter().filter_map(|&tag| Name::from_tag(tag)) {
        let Some(soldier) = moment.view.game().armies[usize::from(name.seat)].soldier(name.slot) else { continue };
        if let Some(body) = moment.view.body(soldier.body) {
            let radius = moment.sim.assets().stats(soldier.kind).radius.to_f32();
            sprites.draw(Sprite::Ring, floats(body.position), radius + 0.2, 0.0, INK);
        }
    }
}

pub(super) fn draw_orders(moment: &Moment<Skirmish>, seat: usize, controls: &Controls, camera: &Camera) {
    let (sim, stroke) = (moment.sim, 1.5 * camera.hairline());
    let (game, army) = (sim.game(), &sim.game().armies[seat]);
    let (foot, top) = (floats(game.map.center(army.rally)), vec2(0.0, 1.6));
    line(foot, foot + top, 0.1, INK);
    draw_triangle(foot + top, foot + top * 0.55, foot + vec2(1.0, 1.25), seat_colour(seat).0);

    if let Some(ping) = controls.ping.filter(|ping| get_time() - ping.time < PING_SECONDS) {
        let left = 1.0 - ((get_time() - ping.time) / PING_SECONDS) as f32;
        arc(ping.at, stroke * (3.0 + 14.0 * left), 2.0 * stroke, 0.0..1.0, if ping.is_attack { BAD } else { GOOD });
    }
    let (pointer, anchor) = (camera.pointer(), controls.anchor.unwrap_or(camera.pointer()));
    if controls.tool == Tool::Select {
        let (low, size) = (anchor.min(pointer), (anchor - pointer).abs());
        draw_rectangle(low.x, low.y, size.x, size.y, INK.with_alpha(0.12));
        if controls.anchor.is_some() {
            draw_rectangle_lines(low.x, low.y, size.x, size.y, 2.0 * stroke, INK);
        }
        return;
    }
    for cell in wall_cells(cell_at(game.map, anchor), cell_at(game.map, pointer)) {
        let builds = controls.tool == Tool::Build && game.can_build(army, cell, sim.world(), sim.assets()).is_ok();
        square(floats(game.map.center(cell)), 0.46, 0.0, if builds { GOOD } else { BAD }.with_alpha(0.6));
    }
}
