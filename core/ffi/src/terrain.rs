//! Ground that can be carved and filled during play. It is static shapes in the world, and rolls back with it.

use tickback::{BodyId, Fx, Shape, Terrain, TerrainTracker, fx as metres};

use crate::body::vectors;
use crate::glue::{Array, Buffer, Def, Defs, Done, Fill, Handle, New, Optional, OptionalDef, Out, Shared};
use crate::library::*;
use crate::math::{fx, tb_bool, tb_fx, tb_vec2};
use crate::shape::{tb_body_id, tb_shape_def};
use crate::world::tb_world;

/// Names a terrain. It never changes, so give the same one to every call.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_terrain_def {
    size: u32,
    reserved: u32,
    /// A static body that starts with no shapes. The terrain's lower left corner is its origin.
    body: tb_body_id,
    /// The width and the height, each up to 16,384 cells and 10,000 m.
    extent: tb_vec2,
    /// The finest detail, from 0.02 to 10 m. Default 0.1.
    cell_size: tb_fx,
}

impl Default for tb_terrain_def {
    fn default() -> Self {
        Self { size: 0, reserved: 0, body: 0, extent: tb_vec2::default(), cell_size: metres!(0.1).to_bits() }
    }
}

fn terrain(def: Def<tb_terrain_def>) -> Done<Terrain> {
    let def = def.get()?;
    Ok(Terrain::new(BodyId::from_bits(def.body), def.extent.get(), fx(def.cell_size))?)
}

fn made_of(def: Def<tb_terrain_def>, material: OptionalDef<tb_shape_def>) -> Done<Terrain> {
    Ok(terrain(def)?.made_of(material.or_default()?.dress(Shape::circle(Fx::ONE))?)?)
}

/// Remembers a terrain as it was last drawn. It is the renderer's, and does not roll back.
struct tb_terrain_tracker {
    tracker: TerrainTracker,
    /// What the last update found. It is kept, since a caller may ask twice to learn the count.
    changed: Vec<u32>,
}

/// Fills in the defaults. The body and the extent are left for the caller.
#[unsafe(no_mangle)]
extern "C" fn tb_terrain_def_init(def: Fill<tb_terrain_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Removes the ground inside some shapes, which are placed in the world by their `offset`, and gives the square metres.
/// Give every carve and fill the same `material`, whose geometry is ignored: the ground near an edit is made anew from it.
#[unsafe(no_mangle)]
extern "C" fn tb_world_carve(
    world: Handle<tb_world>,
    def: Def<tb_terrain_def>,
    material: OptionalDef<tb_shape_def>,
    shapes: Defs<tb_shape_def>,
    shape_count: usize,
    area: Optional<tb_fx>,
) -> tb_result {
    world.write(|world| {
        let shapes = shapes.each(shape_count, |def| def.shape())?;
        area.put(made_of(def, material)?.carve_shapes(world, shapes)?.to_bits())
    })
}

/// As `tb_world_carve`, but adds ground. It adds none within a cell of a dynamic body or a character.
#[unsafe(no_mangle)]
extern "C" fn tb_world_fill(
    world: Handle<tb_world>,
    def: Def<tb_terrain_def>,
    material: OptionalDef<tb_shape_def>,
    shapes: Defs<tb_shape_def>,
    shape_count: usize,
    area: Optional<tb_fx>,
) -> tb_result {
    world.write(|world| {
        let shapes = shapes.each(shape_count, |def| def.shape())?;
        area.put(made_of(def, material)?.fill_shapes(world, shapes)?.to_bits())
    })
}

/// As `tb_world_carve`, for an outline that may be concave.
#[unsafe(no_mangle)]
extern "C" fn tb_world_carve_outline(
    world: Handle<tb_world>,
    def: Def<tb_terrain_def>,
    material: OptionalDef<tb_shape_def>,
    points: Array<tb_vec2>,
    point_count: usize,
    area: Optional<tb_fx>,
) -> tb_result {
    world.write(|world| {
        let points = vectors(points, point_count)?;
        area.put(made_of(def, material)?.carve_shapes(world, Shape::outline(&points)?)?.to_bits())
    })
}

/// As `tb_world_fill`, for an outline that may be concave.
#[unsafe(no_mangle)]
extern "C" fn tb_world_fill_outline(
    world: Handle<tb_world>,
    def: Def<tb_terrain_def>,
    material: OptionalDef<tb_shape_def>,
    points: Array<tb_vec2>,
    point_count: usize,
    area: Optional<tb_fx>,
) -> tb_result {
    world.write(|world| {
        let points = vectors(points, point_count)?;
        area.put(made_of(def, material)?.fill_shapes(world, Shape::outline(&points)?)?.to_bits())
    })
}

/// Whether a point is in a terrain's ground or on its surface.
#[unsafe(no_mangle)]
extern "C" fn tb_world_terrain_is_solid(
    world: Shared<tb_world>,
    def: Def<tb_terrain_def>,
    point: tb_vec2,
    is_solid: Out<tb_bool>,
) -> tb_result {
    world.read(|world| is_solid.put(terrain(def)?.is_solid(world, point.get())?))
}

/// The square metres of ground in a terrain. It visits every piece.
#[unsafe(no_mangle)]
extern "C" fn tb_world_terrain_area(world: Shared<tb_world>, def: Def<tb_terrain_def>, area: Out<tb_fx>) -> tb_result {
    world.read(|world| area.put(terrain(def)?.area(world)?.to_bits()))
}

/// The surface within a chunk of 32 x 32 cells: two points for each segment, which has the ground on its left.
#[unsafe(no_mangle)]
extern "C" fn tb_world_terrain_outline(
    world: Shared<tb_world>,
    def: Def<tb_terrain_def>,
    chunk: u32,
    points: Buffer<tb_vec2>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        let mut all = Vec::new();
        terrain(def)?.chunk_outline(world, chunk, |ends| all.extend(ends))?;
        points.fill(capacity, count, all)
    })
}

/// The ground within a chunk: three points for each triangle, anticlockwise.
#[unsafe(no_mangle)]
extern "C" fn tb_world_terrain_triangles(
    world: Shared<tb_world>,
    def: Def<tb_terrain_def>,
    chunk: u32,
    points: Buffer<tb_vec2>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        let mut all = Vec::new();
        terrain(def)?.chunk_polygons(world, chunk, |polygon| {
            all.extend(polygon[1..].windows(2).flat_map(|edge| [polygon[0], edge[0], edge[1]]));
        })?;
        points.fill(capacity, count, all)
    })
}

/// A tracker that has seen nothing.
#[unsafe(no_mangle)]
extern "C" fn tb_terrain_tracker_new(tracker: New<tb_terrain_tracker>) -> tb_result {
    tracker.create(|| Ok(tb_terrain_tracker { tracker: TerrainTracker::new(), changed: Vec::new() }))
}

/// Frees a tracker.
#[unsafe(no_mangle)]
extern "C" fn tb_terrain_tracker_free(tracker: Handle<tb_terrain_tracker>) -> tb_result {
    tracker.free()
}

/// Finds the chunks that differ from the last update, whether by edits, a rollback or a load. The first finds them all.
#[unsafe(no_mangle)]
extern "C" fn tb_terrain_tracker_update(
    tracker: Handle<tb_terrain_tracker>,
    world: Shared<tb_world>,
    def: Def<tb_terrain_def>,
) -> tb_result {
    tracker.with(|tb_terrain_tracker { tracker, changed }| {
        tracker.changed(world.lock()?.get()?, &terrain(def)?)?.clone_into(changed);
        Ok(())
    })
}

/// The chunks that the last update found, in order.
#[unsafe(no_mangle)]
extern "C" fn tb_terrain_tracker_changed(
    tracker: Shared<tb_terrain_tracker>,
    chunks: Buffer<u32>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    tracker.with(|tracker| chunks.fill(capacity, count, tracker.changed.iter().copied()))
}
