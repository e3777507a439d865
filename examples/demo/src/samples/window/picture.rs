//! Draws a world, and a sample's notes on it.

use macroquad::prelude::*;
use tickback::{BodyKind, BodyRef, Geometry, Ink, ShapeRef, World};

use super::super::pen::{self, Pen};
use crate::games::debug::draw_figure;
use crate::play::canvas::{Align, BACKGROUND, INK, floats, line, mix, use_layout, write};
use crate::play::solids::{draw_solid, fill};

/// The room and its walls, in metres.
const ROOM: Rect = Rect { x: -12.5, y: -0.5, w: 25.0, h: 13.0 };
const STATIC: Color = Color::from_hex(0x4a5378);
const KINEMATIC: Color = Color::from_hex(0x5fd0d8);
const ONE_WAY: Color = Color::from_hex(0xb9824a);
const DYNAMIC: [u32; 5] = [0xf2a65a, 0xe9c46a, 0xb3a4e6, 0xd9a5d0, 0xf0d3a8];

/// A camera that fits the room into a part of the window, which is given in layout units.
pub(super) fn camera(area: Rect) -> Camera2D {
    let size = use_layout();
    let units_per_metre = (area.size() / ROOM.size()).min_element().max(0.01);
    let flip = vec2(1.0, -1.0);
    let target = ROOM.center() + (size / 2.0 - area.center()) * flip / units_per_metre;
    Camera2D { zoom: 2.0 * units_per_metre / size * flip, target, ..Camera2D::default() }
}

pub(super) fn draw(world: &World, pen: &Pen, camera: &Camera2D) {
    set_camera(camera);
    for body in world.bodies() {
        let paint = pen.paints.iter().rfind(|(painted, _)| *painted == body.id()).map(|&(_, colour)| colour);
        body.shapes().for_each(|shape| draw_shape(body, shape, paint));
    }
    world.draw(|figure, ink| match ink {
        Ink::Joint => draw_figure(figure, Vec2::ZERO, INK.with_alpha(0.75)),
        Ink::Projectile => draw_figure(figure, Vec2::ZERO, pen::YELLOW),
        _ => {}
    });
    pen.areas.iter().for_each(|&(geometry, colour)| draw_area(geometry, colour));
    pen.lines.iter().for_each(|&(from, to, colour)| line(floats(from), floats(to), 0.06, colour));

    let size = use_layout();
    for (at, text) in &pen.labels {
        let at = camera.world_to_screen(floats(*at)) / vec2(screen_width(), screen_height()) * size;
        write(text, at + vec2(0.0, 6.0), 17.0, Align::Centre, INK);
    }
}

/// Draws the whole room small, over what is in a part of the window.
pub(super) fn draw_inset(world: &World, pen: &Pen, area: Rect) {
    let camera = camera(area);
    draw_rectangle(area.x - 3.0, area.y - 3.0, area.w + 6.0, area.h + 6.0, pen::YELLOW);
    draw_rectangle(area.x, area.y, area.w, area.h, BACKGROUND);
    draw(world, pen, &camera);
}

fn draw_area(geometry: Geometry, colour: Color) {
    fill(geometry, colour.with_alpha(0.2));
    geometry.draw(|figure| draw_figure(figure, Vec2::ZERO, colour));
}

pub(crate) fn draw_shape(body: BodyRef, shape: ShapeRef, paint: Option<Color>) {
    let geometry = shape.geometry().transformed(body.position(), body.angle());
    if !body.is_enabled() {
        return draw_area(geometry, pen::GREY.with_alpha(0.4));
    }
    if shape.is_sensor() {
        return draw_area(geometry, paint.unwrap_or(if shape.fluid().is_some() { pen::BLUE } else { pen::YELLOW }));
    }
    let colour = paint.unwrap_or(match body.kind() {
        _ if shape.is_one_way() => ONE_WAY,
        BodyKind::Static => STATIC,
        BodyKind::Kinematic => KINEMATIC,
        _ => Color::from_hex(DYNAMIC[body.id().index() as usize % DYNAMIC.len()]),
    });
    if let Geometry::Segment { .. } = geometry {
        // It is too thin to have a rim, and needs a lighter colour to show.
        return fill(geometry, mix(colour, INK, 0.25));
    }
    draw_solid(geometry, colour);
    // A spoke shows how a circle turns.
    if let Geometry::Circle { center, radius } = geometry {
        let rim = center + body.angle().direction() * radius;
        line(floats(center), floats(rim), 0.05, mix(colour, BACKGROUND, 0.5));
    }
}
