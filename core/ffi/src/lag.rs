//! Lag compensation: queries against the world as a player saw it. `tb_capacity` says how far back they can go.

use tickback::{Past, World};

use crate::body::body_id;
use crate::glue::{Buffer, Def, Done, Handle, Maybe, OptionalDef, Out, Shared};
use crate::library::*;
use crate::math::{fx, tb_angle, tb_fx, tb_vec2};
use crate::query::{tb_filter, tb_hit};
use crate::shape::{tb_body_id, tb_shape_def};
use crate::world::tb_world;

/// A recent moment. Rewindable bodies have the poses and shapes that they had then, and all others are as they are now.
/// One in the future, or further back than the world keeps, is out of range.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_moment {
    /// How many steps the world had taken.
    step: u64,
    /// How far it was to the next, from 0 to 1.
    fraction: tb_fx,
}

impl tb_moment {
    fn of<'w>(self, world: &'w World) -> Done<Past<'w>> {
        Ok(world.past(self.step, fx(self.fraction))?)
    }
}

/// Where a body's origin was, and how it was turned.
#[repr(C)]
struct tb_past_pose {
    position: tb_vec2,
    angle: tb_angle,
    reserved: u32,
}

/// Takes the rewindable bodies as they now are for the present step. A step ends with this; call it again if bodies
/// were then moved, added, reshaped or removed.
#[unsafe(no_mangle)]
extern "C" fn tb_world_record_poses(world: Handle<tb_world>) -> tb_result {
    world.write(|world| {
        world.record_poses();
        Ok(())
    })
}

/// A rewindable body's pose at a moment, if it was in the world.
#[unsafe(no_mangle)]
extern "C" fn tb_past_body_pose(
    world: Shared<tb_world>,
    moment: tb_moment,
    body: tb_body_id,
    pose: Maybe<tb_past_pose>,
) -> tb_result {
    let convert = |(position, angle): (tickback::Vec2, tickback::Angle)| tb_past_pose {
        position: position.into(),
        angle: angle.to_bits(),
        reserved: 0,
    };
    world.read(|world| pose.find(|| Ok(moment.of(world)?.pose(body_id(body)).map(convert))))
}

/// As `tb_world_cast_ray`, at a moment.
#[unsafe(no_mangle)]
extern "C" fn tb_past_cast_ray(
    world: Shared<tb_world>,
    moment: tb_moment,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hit: Maybe<tb_hit>,
) -> tb_result {
    world.read(|world| hit.find(|| Ok(moment.of(world)?.cast_ray(origin.get(), travel.get(), filter.filter()?))))
}

/// As `tb_world_cast_ray_all`, at a moment.
#[unsafe(no_mangle)]
extern "C" fn tb_past_cast_ray_all(
    world: Shared<tb_world>,
    moment: tb_moment,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hits: Buffer<tb_hit>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        hits.fill(capacity, count, moment.of(world)?.cast_ray_vec(origin.get(), travel.get(), filter.filter()?))
    })
}

/// As `tb_world_cast_shape`, at a moment.
#[unsafe(no_mangle)]
extern "C" fn tb_past_cast_shape(
    world: Shared<tb_world>,
    moment: tb_moment,
    shape: Def<tb_shape_def>,
    origin: tb_vec2,
    travel: tb_vec2,
    filter: OptionalDef<tb_filter>,
    hit: Maybe<tb_hit>,
) -> tb_result {
    world.read(|world| {
        let (shape, filter) = (shape.get()?.shape()?, filter.filter()?);
        hit.find(|| Ok(moment.of(world)?.cast_shape(shape, origin.get(), travel.get(), filter)?))
    })
}

/// As `tb_world_cast_shape_all`, at a moment.
#[unsafe(no_mangle)]
extern "C" fn tb_past_cast_shape_all(
    world: Shared<tb_world>,
    moment: tb_moment,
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
        hits.fill(capacity, count, moment.of(world)?.cast_shape_vec(shape, origin.get(), travel.get(), filter)?)
    })
}
