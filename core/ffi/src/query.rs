//! Queries: rays, shape casts and overlaps. A null filter sees every shape that is not a sensor.

use tickback::{Filter, Gap, Hit};

use crate::body::body_id;
use crate::event::tb_party;
use crate::glue::{Buffer, Def, Done, Fill, Maybe, OptionalDef, Out, Shared, call};
use crate::library::*;
use crate::math::{fx, tb_bool, tb_fx, tb_vec2};
use crate::shape::{tb_body_id, tb_shape_def};
use crate::world::tb_world;

/// A capacity that suits most queries' buffers. It is no limit: a query gives every result that its buffer has room for.
#[expect(dead_code, reason = "it is for the header")]
const TB_MAX_FOUND: usize = 1024;

/// Which shapes a query sees.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct tb_filter {
    size: u32,
    /// Only shapes in one of these layers. Default all.
    mask: u32,
    /// Not this body, such as the one that asks.
    excluding: tb_body_id,
    /// Sensors too.
    with_sensors: tb_bool,
    /// Not one-way shapes, which a query otherwise meets from every side.
    without_one_way: tb_bool,
}

impl Default for tb_filter {
    fn default() -> Self {
        Self { size: 0, mask: u32::MAX, excluding: 0, with_sensors: 0, without_one_way: 0 }
    }
}

impl OptionalDef<tb_filter> {
    pub(crate) fn filter(self) -> Done<Filter> {
        let def = self.or_default()?;
        let filter = Filter::new().mask(def.mask);
        let filter = if def.excluding != 0 { filter.excluding(body_id(def.excluding)) } else { filter };
        let filter = if def.with_sensors != 0 { filter.with_sensors() } else { filter };
        Ok(if def.without_one_way != 0 { filter.without_one_way() } else { filter })
    }
}

/// Where a query met a shape.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct tb_hit {
    /// What it met.
    target: tb_party,
    /// On the target's surface.
    point: tb_vec2,
    /// The unit vector out of the target there.
    normal: tb_vec2,
    /// How far the query went, in metres.
    distance: tb_fx,
    /// That distance as a share of the furthest that it could go.
    fraction: tb_fx,
    spare: [u64; 2],
}

impl From<Hit> for tb_hit {
    fn from(hit: Hit) -> Self {
        let (distance, fraction) = (hit.distance.to_bits(), hit.fraction.to_bits());
        Self {
            target: hit.target.into(),
            point: hit.point.into(),
            normal: hit.normal.into(),
            distance,
            fraction,
            spare: [0; _],
        }
    }
}

/// How far a shape is from another.
#[repr(C)]
struct tb_gap {
    /// In metres. Negative for an overlap: the shortest move that would part them.
    distance: tb_fx,
    /// On the other shape's surface.
    point: tb_vec2,
    /// The unit vector out of the other shape there.
    normal: tb_vec2,
}

impl From<Gap> for tb_gap {
    fn from(gap: Gap) -> Self {
        Self { distance: gap.distance.to_bits(), point: gap.point.into(), normal: gap.normal.into() }
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_filter_init(filter: Fill<tb_filter>, size: usize) -> tb_result {
    filter.init(size)
}

/// The first shape on the line from `origin` to `origin + travel`. One that holds the origin is at distance zero.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cast_ray(
    world: Shared<tb_world>,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hit: Maybe<tb_hit>,
) -> tb_result {
    world.read(|world| hit.find(|| Ok(world.cast_ray(origin.get(), travel.get(), filter.filter()?))))
}

/// Every shape on that line, nearest first.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cast_ray_all(
    world: Shared<tb_world>,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hits: Buffer<tb_hit>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| hits.fill(capacity, count, world.cast_ray_vec(origin.get(), travel.get(), filter.filter()?)))
}

/// As a ray, for a shape that moves without turning. Only its outline, offset and angle count.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cast_shape(
    world: Shared<tb_world>,
    shape: Def<tb_shape_def>,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hit: Maybe<tb_hit>,
) -> tb_result {
    world.read(|world| {
        hit.find(|| Ok(world.cast_shape(shape.get()?.shape()?, origin.get(), travel.get(), filter.filter()?)?))
    })
}

/// Every shape that such a cast could hit, nearest first.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cast_shape_all(
    world: Shared<tb_world>,
    shape: Def<tb_shape_def>,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hits: Buffer<tb_hit>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        let (shape, filter) = (shape.get()?.shape()?, filter.filter()?);
        hits.fill(capacity, count, world.cast_shape_vec(shape, origin.get(), travel.get(), filter)?)
    })
}

/// The shapes that hold a point, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_overlap_point(
    world: Shared<tb_world>,
    point: tb_vec2,
    filter: OptionalDef<tb_filter>,
    parties: Buffer<tb_party>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| parties.fill(capacity, count, world.overlap_point_vec(point.get(), filter.filter()?)))
}

/// The shapes that touch the upright box between two opposite corners, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_overlap_box(
    world: Shared<tb_world>,
    corner: tb_vec2,
    opposite: tb_vec2,
    filter: OptionalDef<tb_filter>,
    parties: Buffer<tb_party>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        parties.fill(capacity, count, world.overlap_box_vec(corner.get(), opposite.get(), filter.filter()?))
    })
}

/// The shapes that touch `shape` when it is at `position`, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_overlap_shape(
    world: Shared<tb_world>,
    shape: Def<tb_shape_def>,
    position: tb_vec2,
    filter: OptionalDef<tb_filter>,
    parties: Buffer<tb_party>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        parties.fill(capacity, count, world.overlap_shape_vec(shape.get()?.shape()?, position.get(), filter.filter()?)?)
    })
}

/// The shape nearest to a point, if any is within `range`.
#[unsafe(no_mangle)]
extern "C" fn tb_world_nearest(
    world: Shared<tb_world>,
    point: tb_vec2,
    range: tb_fx,
    filter: OptionalDef<tb_filter>,
    hit: Maybe<tb_hit>,
) -> tb_result {
    world.read(|world| hit.find(|| Ok(world.nearest(point.get(), fx(range), filter.filter()?))))
}

/// How far one shape at `position` is from another at `other_position`, with no world: for hitboxes.
#[unsafe(no_mangle)]
extern "C" fn tb_shape_def_gap(
    shape: Def<tb_shape_def>,
    position: tb_vec2,
    other: Def<tb_shape_def>,
    other_position: tb_vec2,
    gap: Out<tb_gap>,
) -> tb_result {
    call(|| gap.put(shape.get()?.shape()?.gap(position.get(), other.get()?.shape()?, other_position.get())?))
}

/// How far one shape can go from `position` along `travel` before it meets another, if it does.
#[unsafe(no_mangle)]
extern "C" fn tb_shape_def_cast(
    shape: Def<tb_shape_def>,
    position: tb_vec2,
    travel: tb_vec2,
    other: Def<tb_shape_def>,
    other_position: tb_vec2,
    gap: Maybe<tb_gap>,
) -> tb_result {
    call(|| {
        let (shape, other) = (shape.get()?.shape()?, other.get()?.shape()?);
        gap.find(|| Ok(shape.cast(position.get(), travel.get(), other, other_position.get())?))
    })
}

#[test]
fn the_defaults_are_those_of_rust() {
    assert_eq!(OptionalDef::<tb_filter>::NULL.filter().unwrap(), Filter::new());
}
