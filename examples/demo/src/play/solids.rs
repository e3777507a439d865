//! Draws the engine's outlines as filled shapes, in metres.

use macroquad::prelude::*;
use tickback::Geometry;

use super::canvas::{arc, disc, floats, line, mix};

pub(crate) fn capsule(from: Vec2, to: Vec2, radius: f32, colour: Color) {
    disc(from, radius, colour);
    disc(to, radius, colour);
    line(from, to, 2.0 * radius, colour);
}

/// The sides of an outline that has any. A world's polygons run anticlockwise.
pub(crate) fn edges(geometry: Geometry) -> Vec<[tickback::Vec2; 2]> {
    let mut edges = Vec::new();
    geometry.draw(|figure| {
        if let tickback::Figure::Line { a, b } = figure {
            edges.push([a, b]);
        }
    });
    edges
}

pub(crate) fn fill(geometry: Geometry, colour: Color) {
    match geometry {
        Geometry::Circle { center, radius } => disc(floats(center), radius.to_f32(), colour),
        Geometry::Capsule { a, b, radius } => capsule(floats(a), floats(b), radius.to_f32(), colour),
        Geometry::Segment { a, b } => capsule(floats(a), floats(b), 0.06, colour),
        _ => {
            let edges = edges(geometry);
            edges.iter().for_each(|&[a, b]| draw_triangle(floats(edges[0][0]), floats(a), floats(b), colour));
        }
    }
}

/// Fills an outline, and gives it a darker rim.
pub(crate) fn draw_solid(geometry: Geometry, colour: Color) {
    let rim = mix(colour, BLACK, 0.4);
    fill(geometry, colour);
    match geometry {
        Geometry::Circle { center, radius } => arc(floats(center), radius.to_f32() - 0.03, 0.06, 0.0..1.0, rim),
        _ => edges(geometry).into_iter().for_each(|[a, b]| capsule(floats(a), floats(b), 0.03, rim)),
    }
}
