//! A `TileMapLayer`'s physics layers.

use godot::classes::{TileData, TileMapLayer};
use godot::prelude::*;
use tickback::Shape;

use super::outline::points;
use super::{Material, Outline, solid};
use crate::units::{Placement, Units};
use tickback_hosting::Fallible;

/// One polygon of one cell, or a row of rectangles that has been joined.
struct Piece {
    corners: Vec<[f64; 2]>,
    is_one_way: bool,
    surface_speed: f32,
    cell: Vector2i,
}

impl Piece {
    /// Left, top, right and bottom, if it is an upright rectangle.
    fn as_box(&self) -> Option<[f64; 4]> {
        let &[a, b, c, d] = &self.corners[..] else { return None };
        let is_box = |[a, b, c, d]: [[f64; 2]; 4]| a[0] == b[0] && b[1] == c[1] && c[0] == d[0] && d[1] == a[1];
        (is_box([a, b, c, d]) || is_box([b, c, d, a]))
            .then(|| [a[0].min(c[0]), a[1].min(c[1]), a[0].max(c[0]), a[1].max(c[1])])
    }

    /// Takes in the next piece to the right, if the two make one rectangle of at most `longest`.
    fn absorb(&mut self, next: &Self, longest: f64) -> bool {
        let (Some([left, top, seam, bottom]), Some([start, next_top, right, next_bottom])) =
            (self.as_box(), next.as_box())
        else {
            return false;
        };
        let fits = [seam, top, bottom] == [start, next_top, next_bottom]
            && right - left <= longest
            && (self.is_one_way, self.surface_speed) == (next.is_one_way, next.surface_speed);
        if fits {
            self.corners = vec![[left, top], [right, top], [right, bottom], [left, bottom]];
        }
        fits
    }
}

/// `placement` is the map's place in its body's frame.
pub fn tile_shapes(map: &TileMapLayer, placement: Placement, units: Units) -> Fallible<Vec<Shape>> {
    let Some(tile_set) = map.get_tile_set().filter(|_| map.is_enabled() && map.is_collision_enabled()) else {
        return Ok(Vec::new());
    };
    // Godot lists cells in the order in which they were painted.
    let mut cells: Vec<_> = map.get_used_cells().iter_shared().collect();
    cells.sort_by_key(|cell| (cell.y, cell.x));
    let longest = 100.0 * units.pixels_per_meter;
    let mut shapes = Vec::new();
    for layer in 0..tile_set.get_physics_layers_count() {
        let mut pieces: Vec<Piece> = Vec::new();
        for (cell, tile) in cells.iter().filter_map(|&cell| Some((cell, map.get_cell_tile_data(cell)?))) {
            for polygon in 0..tile.get_collision_polygons_count(layer) {
                let piece = read_piece(map, cell, &tile, layer, polygon);
                if piece.corners.len() >= 3 && !pieces.last_mut().is_some_and(|last| last.absorb(&piece, longest)) {
                    pieces.push(piece);
                }
            }
        }
        let material = Material::new(tile_set.get_physics_layer_physics_material(layer));
        let layers = tile_set.get_physics_layer_collision_layer(layer);
        for Piece { corners, is_one_way, surface_speed, cell } in pieces {
            let parts = Outline::Solid(corners).shapes(placement, units);
            shapes.extend(parts.map_err(|fault| fault.at(format_args!("the tile at {cell}")))?.into_iter().map(
                |shape| {
                    let shape = solid(material.apply(shape), layers, u32::MAX)
                        .surface_speed(units.length(surface_speed.into()));
                    if is_one_way { shape.one_way() } else { shape }
                },
            ));
        }
    }
    Ok(shapes)
}

fn read_piece(map: &TileMapLayer, cell: Vector2i, tile: &TileData, layer: i32, polygon: i32) -> Piece {
    let sign = |is_flipped: bool| if is_flipped { -1.0 } else { 1.0 };
    let (across, down) = (sign(map.is_cell_flipped_h(cell)), sign(map.is_cell_flipped_v(cell)));
    let (x, y) = if map.is_cell_transposed(cell) { ([0.0, down], [across, 0.0]) } else { ([across, 0.0], [0.0, down]) };
    let frame = Placement { x, y, ..Placement::at(map.map_to_local(cell)) };
    let corners = points(tile.get_collision_polygon_points(layer, polygon).as_slice());
    Piece {
        corners: corners.into_iter().map(|corner| frame.apply(corner)).collect(),
        is_one_way: tile.is_collision_polygon_one_way(layer, polygon),
        surface_speed: tile.get_constant_linear_velocity(layer).x,
        cell,
    }
}
