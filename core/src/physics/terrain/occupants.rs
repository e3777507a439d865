//! The bodies that a fill must leave room for.

use super::brush::Brush;
use super::ground::Ground;
use super::raster::Raster;
use crate::physics::collide::tree::{CoarseBounds, Tree};
use crate::physics::model::shape_record::{SENSOR, ShapeRecord};
use crate::{BodyKind, Fx, Shape, World, fx};

/// The world does not know a character until its first move, so any kinematic shape up to this wide and tall counts as one.
const MAX_CHARACTER_SIZE: Fx = fx!(3);

/// Paints the dynamic bodies and characters that ground of `material` would collide with, and a cell and a half around
/// them. That is more than a cell's diagonal, so it holds every corner of each cell that they touch.
pub(super) fn paint_occupants(
    world: &World<'_>,
    ground: &Ground,
    material: &Shape,
    cell_size: Fx,
    chunk: u32,
    raster: &mut Raster,
) {
    let (Ground { lattice, origin, .. }, state) = (ground, &world.state);
    let near = lattice.bounds_of(chunk).moved(*origin).grown(cell_size * 2);
    world.scene().broad_phase.neighbours.trees.query(Tree::Moving, CoarseBounds::around(&near), |index| {
        let shape = &state.shapes[index];
        let (body, motion) = (&state.bodies[shape.links.body], &state.motions[shape.links.body]);
        let needs_room = match body.kind() {
            BodyKind::Dynamic => true,
            BodyKind::Kinematic => motion.character != 0 || could_be_character(shape),
            BodyKind::Static => false,
        };
        if needs_room && collides(world, ground, material, index) {
            let place = |point| motion.locate(point, &body.mass_data) - *origin;
            Brush::new(lattice, &shape.hull, cell_size * 3 / 2, place).paint(raster);
        }
    });
}

fn could_be_character(ShapeRecord { hull, .. }: &ShapeRecord) -> bool {
    (hull.half.x.max(hull.half.y) + hull.radius) * 2 <= MAX_CHARACTER_SIZE
}

fn collides(world: &World<'_>, ground: &Ground, material: &Shape, index: u32) -> bool {
    let shape = &world.state.shapes[index];
    let shares_group =
        material.group != 0 && world.shape(world.state.shape_id(index)).is_ok_and(|it| it.group() == material.group);
    shape.layers & material.mask != 0
        && shape.mask & material.layers != 0
        && !shape.has(SENSOR)
        && !shares_group
        && world.state.filter_joint(shape.links.body, ground.body.index()).is_none()
}
