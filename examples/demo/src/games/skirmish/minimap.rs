//! The whole island in a corner of the window.

use macroquad::prelude::*;
use tickback_games::skirmish::{Map, Piece, Skirmish};

use super::camera::Camera;
use super::field::{shown, well_colour};
use super::fog::{Eyes, Fog};
use super::hud::{MARGIN, layout_pointer};
use super::sprites::STONE;
use super::terrain::Terrain;
use crate::play::Moment;
use crate::play::canvas::{BACKGROUND, INK, PANEL, floats, mix, seat_colour, use_layout};

/// In layout units.
const SIDE: f32 = 190.0;

fn middle(window: Vec2) -> Vec2 {
    vec2(window.x - MARGIN - SIDE / 2.0, MARGIN + SIDE / 2.0)
}

/// The point of the map that the mouse is on, if it is on the minimap.
pub(super) fn pointer(map: Map) -> Option<Vec2> {
    let share = (layout_pointer() - middle(use_layout())) / SIDE;
    (share.abs().max_element() <= 0.5).then(|| share * vec2(1.0, -1.0) * f32::from(map.side()))
}

pub(super) fn draw(moment: &Moment<Skirmish>, eyes: Eyes, camera: &Camera, terrain: &Terrain, fog: &Fog) {
    let (game, window) = (moment.view.game(), use_layout());
    // A camera in metres that puts the map in the corner. `unit` is a layout unit in metres.
    let (side, flip) = (f32::from(game.map.side()), vec2(1.0, -1.0));
    let unit = side / SIDE;
    let target = (window / 2.0 - middle(window)) * flip * unit;
    set_camera(&Camera2D { target, zoom: 2.0 * flip / window / unit, ..Camera2D::default() });
    let dot =
        |at: Vec2, width: f32, colour| draw_rectangle(at.x - width / 2.0, at.y - width / 2.0, width, width, colour);

    dot(Vec2::ZERO, side + 6.0 * unit, mix(PANEL, INK, 0.15));
    terrain.draw();
    fog.draw();
    for well in &game.wells {
        let at = floats(well.at);
        draw_poly(at.x, at.y, 4, 6.0 * unit, 0.0, BACKGROUND);
        draw_poly(at.x, at.y, 4, 4.5 * unit, 0.0, well_colour(well));
    }
    for (name, body) in shown(moment, eyes) {
        let (at, colour) = (floats(body.position), seat_colour(name.seat.into()).0);
        match name.piece {
            Piece::Soldier(_) => dot(at, 2.0 * unit, mix(colour, WHITE, 0.15)),
            Piece::Wall => dot(at, 2.0 * unit, STONE),
            Piece::Keep => [(10.0, INK), (8.0, colour)].into_iter().for_each(|(width, ink)| dot(at, width * unit, ink)),
        }
    }
    if let Some(seen) = camera.bounds().intersect(Rect::new(-side / 2.0, -side / 2.0, side, side)) {
        draw_rectangle_lines(seen.x, seen.y, seen.w, seen.h, 2.5 * unit, INK);
    }
}
