//! Bodies: spawning, reading and changing them. Any real change wakes a body.

use tickback::{Body, BodyId, BodyKind, BodyMut, BodyRef, Error, Fx, Shape, Vec2};

use crate::glue::{Array, Buffer, Def, Defs, Done, Fill, Handle, Optional, OptionalDef, Out, Shared, fail, unknown};
use crate::library::*;
use crate::math::{self, fx, nonzero, tb_angle, tb_bool, tb_fx, tb_vec2};
use crate::shape::{tb_body_id, tb_shape_def, tb_shape_id};
use crate::world::tb_world;

/// What moves a body.
pub(crate) type tb_body_kind = u32;
/// Nothing: it is part of the level.
const TB_BODY_KIND_STATIC: tb_body_kind = 0;
/// Only the velocity that the game gives it. It pushes dynamic bodies and is not pushed back.
const TB_BODY_KIND_KINEMATIC: tb_body_kind = 1;
/// Gravity, forces and contacts.
const TB_BODY_KIND_DYNAMIC: tb_body_kind = 2;

/// The definition of a body.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_body_def {
    size: u32,
    /// Default static.
    kind: tb_body_kind,
    /// Where its origin starts, within ±1,000,000 m.
    position: tb_vec2,
    /// Of its centre of mass, up to 400 m/s.
    velocity: tb_vec2,
    /// Anticlockwise, up to 200 rad/s.
    spin: tb_fx,
    /// Velocity decays as exp(-damping * seconds). From 0 to 1,000.
    linear_damping: tb_fx,
    /// The same for spin.
    angular_damping: tb_fx,
    /// A factor on gravity, within ±100. Default 1.
    gravity_scale: tb_fx,
    /// From 0.0001 to 10,000,000 kg, or zero for the sum over its shapes.
    mass: tb_fx,
    /// A number of the game's own. Tags that are never reused tell bodies apart across a rollback.
    tag: u64,
    /// How it is turned.
    angle: tb_angle,
    /// Keeps it from turning.
    lock_rotation: tb_bool,
    /// Guards it against passing through other dynamic bodies.
    fast: tb_bool,
    /// Its poses are kept for lag compensation: see `tb_moment`.
    rewindable: tb_bool,
}

impl Default for tb_body_def {
    fn default() -> Self {
        Self {
            size: 0,
            kind: TB_BODY_KIND_STATIC,
            position: tb_vec2::default(),
            velocity: tb_vec2::default(),
            spin: 0,
            linear_damping: 0,
            angular_damping: 0,
            gravity_scale: Fx::ONE.to_bits(),
            mass: 0,
            tag: 0,
            angle: 0,
            lock_rotation: 0,
            fast: 0,
            rewindable: 0,
        }
    }
}

impl tb_body_def {
    fn body(&self) -> Done<Body> {
        let body = (Body::new(to_kind(self.kind)?).at(self.position.get()).angle(math::angle(self.angle)))
            .velocity(self.velocity.get())
            .spin(fx(self.spin))
            .damping(fx(self.linear_damping), fx(self.angular_damping))
            .gravity_scale(fx(self.gravity_scale))
            .tag(self.tag);
        let body = nonzero(self.mass).map_or(body, |mass| body.mass(mass));
        let body = if self.lock_rotation != 0 { body.lock_rotation() } else { body };
        let body = if self.rewindable != 0 { body.rewindable() } else { body };
        Ok(if self.fast != 0 { body.fast() } else { body })
    }
}

/// A body as it now is. The fields that it shares with `tb_body_def` mean the same.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_body_info {
    position: tb_vec2,
    /// In the world.
    center_of_mass: tb_vec2,
    velocity: tb_vec2,
    spin: tb_fx,
    linear_damping: tb_fx,
    angular_damping: tb_fx,
    gravity_scale: tb_fx,
    /// Zero unless it is dynamic.
    mass: tb_fx,
    /// Its inertia is its mass times the square of this.
    gyration_radius: tb_fx,
    tag: u64,
    /// How many times it has been teleported. Do not blend across a change in this.
    teleports: u64,
    kind: tb_body_kind,
    angle: tb_angle,
    lock_rotation: tb_bool,
    fast: tb_bool,
    /// See `tb_body_set_frozen`.
    frozen: tb_bool,
    /// It has been still for half a second, and is not being simulated.
    asleep: tb_bool,
}

impl From<BodyRef<'_>> for tb_body_info {
    fn from(body: BodyRef) -> Self {
        Self {
            position: body.position().into(),
            center_of_mass: body.center_of_mass().into(),
            velocity: body.velocity().into(),
            spin: body.spin().to_bits(),
            linear_damping: body.damping().0.to_bits(),
            angular_damping: body.damping().1.to_bits(),
            gravity_scale: body.gravity_scale().to_bits(),
            mass: body.mass().to_bits(),
            gyration_radius: body.gyration_radius().to_bits(),
            tag: body.tag(),
            teleports: body.teleports(),
            kind: from_kind(body.kind()),
            angle: body.angle().to_bits(),
            lock_rotation: body.is_rotation_locked().into(),
            fast: body.is_fast().into(),
            frozen: body.is_frozen().into(),
            asleep: body.is_asleep().into(),
        }
    }
}

pub(crate) const fn body_id(bits: tb_body_id) -> BodyId {
    BodyId::from_bits(bits)
}

fn to_kind(kind: tb_body_kind) -> Done<BodyKind> {
    match kind {
        TB_BODY_KIND_STATIC => Ok(BodyKind::Static),
        TB_BODY_KIND_KINEMATIC => Ok(BodyKind::Kinematic),
        TB_BODY_KIND_DYNAMIC => Ok(BodyKind::Dynamic),
        other => unknown("tb_body_kind", other),
    }
}

fn from_kind(kind: BodyKind) -> tb_body_kind {
    match kind {
        BodyKind::Dynamic => TB_BODY_KIND_DYNAMIC,
        BodyKind::Kinematic => TB_BODY_KIND_KINEMATIC,
        _ => TB_BODY_KIND_STATIC,
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_body_def_init(def: Fill<tb_body_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Adds a body with one shape.
#[unsafe(no_mangle)]
extern "C" fn tb_world_spawn(
    world: Handle<tb_world>,
    def: Def<tb_body_def>,
    shape: Def<tb_shape_def>,
    body: Optional<tb_body_id>,
) -> tb_result {
    world.write(|world| body.put(world.spawn(def.get()?.body()?, shape.get()?.shape()?)?.to_bits()))
}

/// Adds a body with any number of shapes, up to 16,384 if it can move.
#[unsafe(no_mangle)]
extern "C" fn tb_world_spawn_compound(
    world: Handle<tb_world>,
    def: Def<tb_body_def>,
    shapes: Defs<tb_shape_def>,
    shape_count: usize,
    body: Optional<tb_body_id>,
) -> tb_result {
    world.write(|world| {
        let shapes = shapes.each(shape_count, |def| def.shape())?;
        body.put(world.spawn_shapes(def.get()?.body()?, shapes)?.to_bits())
    })
}

fn spawn_pieces<I: Iterator<Item = Shape> + Clone>(
    world: &mut tickback::World,
    def: Def<tb_body_def>,
    material: OptionalDef<tb_shape_def>,
    pieces: I,
) -> Done<tb_body_id> {
    let material = material.or_default()?;
    Ok(world.spawn_shapes(def.get()?.body()?, pieces.map(|piece| material.dress(piece)))?.to_bits())
}

fn vectors(points: Array<tb_vec2>, count: usize) -> Done<Vec<Vec2>> {
    Ok(points.items(count)?.map(tb_vec2::get).collect())
}

/// Adds a body of the convex polygons that fill an outline. It may be concave and touch itself, but not cross itself.
/// The geometry of `material` is ignored.
#[unsafe(no_mangle)]
extern "C" fn tb_world_spawn_outline(
    world: Handle<tb_world>,
    def: Def<tb_body_def>,
    material: OptionalDef<tb_shape_def>,
    points: Array<tb_vec2>,
    point_count: usize,
    body: Optional<tb_body_id>,
) -> tb_result {
    world.write(|world| body.put(spawn_pieces(world, def, material, Shape::outline(&vectors(points, point_count)?)?)?))
}

/// As `tb_world_spawn_outline`, less some holes. `points` holds the outline and then each hole, and `hole_starts` the
/// index in `points` at which each hole starts, in ascending order.
#[unsafe(no_mangle)]
extern "C" fn tb_world_spawn_outline_with_holes(
    world: Handle<tb_world>,
    def: Def<tb_body_def>,
    material: OptionalDef<tb_shape_def>,
    points: Array<tb_vec2>,
    point_count: usize,
    hole_starts: Array<u32>,
    hole_count: usize,
    body: Optional<tb_body_id>,
) -> tb_result {
    world.write(|world| {
        let points = vectors(points, point_count)?;
        let (mut rings, mut start) = (Vec::new(), 0);
        for end in hole_starts.items(hole_count)?.map(|start| start as usize).chain([points.len()]) {
            let Some(ring) = points.get(start..end) else {
                return fail(TB_ERROR_INVALID, "hole_starts must ascend, and none may exceed point_count");
            };
            rings.push(ring);
            start = end;
        }
        body.put(spawn_pieces(world, def, material, Shape::outline_with_holes(rings[0], &rings[1..])?)?)
    })
}

/// Adds a body of the segments from each point to the next, and if it is `closed`, from the last back to the first.
/// The geometry of `material` is ignored.
#[unsafe(no_mangle)]
extern "C" fn tb_world_spawn_chain(
    world: Handle<tb_world>,
    def: Def<tb_body_def>,
    material: OptionalDef<tb_shape_def>,
    points: Array<tb_vec2>,
    point_count: usize,
    closed: tb_bool,
    body: Optional<tb_body_id>,
) -> tb_result {
    world.write(|world| {
        let points = vectors(points, point_count)?;
        body.put(match closed {
            0 => spawn_pieces(world, def, material, Shape::chain(&points)?)?,
            _ => spawn_pieces(world, def, material, Shape::chain_loop(&points)?)?,
        })
    })
}

/// Removes a body, its shapes and its joints.
#[unsafe(no_mangle)]
extern "C" fn tb_world_despawn(world: Handle<tb_world>, body: tb_body_id) -> tb_result {
    world.write(|world| Ok(world.despawn(body_id(body))?))
}

/// Every body, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_bodies(
    world: Shared<tb_world>,
    bodies: Buffer<tb_body_id>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| bodies.fill(capacity, count, world.bodies().map(|body| body.id().to_bits())))
}

fn read(world: Shared<tb_world>, body: tb_body_id, work: impl FnOnce(BodyRef) -> Done) -> tb_result {
    world.read(|world| work(world.body(body_id(body))?))
}

fn try_change(world: Handle<tb_world>, body: tb_body_id, work: impl FnOnce(BodyMut) -> Result<(), Error>) -> tb_result {
    world.write(|world| Ok(work(world.body_mut(body_id(body))?)?))
}

fn change(world: Handle<tb_world>, body: tb_body_id, work: impl FnOnce(BodyMut)) -> tb_result {
    world.write(|world| Ok(world.body_mut(body_id(body)).map(work)?))
}

/// Reads a body.
#[unsafe(no_mangle)]
extern "C" fn tb_body_get_info(
    world: Shared<tb_world>,
    body: tb_body_id,
    info: Fill<tb_body_info>,
    size: usize,
) -> tb_result {
    read(world, body, |body| info.put(size, body.into()))
}

/// Its shapes, in the order they were added.
#[unsafe(no_mangle)]
extern "C" fn tb_body_shapes(
    world: Shared<tb_world>,
    body: tb_body_id,
    shapes: Buffer<tb_shape_id>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    read(world, body, |body| shapes.fill(capacity, count, body.shapes().map(|shape| shape.id().to_bits())))
}

/// Where its origin is.
#[unsafe(no_mangle)]
extern "C" fn tb_body_position(world: Shared<tb_world>, body: tb_body_id, position: Out<tb_vec2>) -> tb_result {
    read(world, body, |body| position.put(body.position()))
}

/// The velocity of its centre of mass.
#[unsafe(no_mangle)]
extern "C" fn tb_body_velocity(world: Shared<tb_world>, body: tb_body_id, velocity: Out<tb_vec2>) -> tb_result {
    read(world, body, |body| velocity.put(body.velocity()))
}

/// The velocity of the part of it that is at `point` in the world.
#[unsafe(no_mangle)]
extern "C" fn tb_body_velocity_at(
    world: Shared<tb_world>,
    body: tb_body_id,
    point: tb_vec2,
    velocity: Out<tb_vec2>,
) -> tb_result {
    read(world, body, |body| velocity.put(body.velocity_at(point.get())))
}

/// Where a point of its own frame is in the world.
#[unsafe(no_mangle)]
extern "C" fn tb_body_to_world(
    world: Shared<tb_world>,
    body: tb_body_id,
    local: tb_vec2,
    point: Out<tb_vec2>,
) -> tb_result {
    read(world, body, |body| point.put(body.to_world(local.get())))
}

/// Where a point of the world is in its own frame.
#[unsafe(no_mangle)]
extern "C" fn tb_body_to_local(
    world: Shared<tb_world>,
    body: tb_body_id,
    point: tb_vec2,
    local: Out<tb_vec2>,
) -> tb_result {
    read(world, body, |body| local.put(body.to_local(point.get())))
}

/// Changes what moves it. One that becomes static stops.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_kind(world: Handle<tb_world>, body: tb_body_id, kind: tb_body_kind) -> tb_result {
    world.write(|world| Ok(world.body_mut(body_id(body))?.set_kind(to_kind(kind)?)?))
}

/// Sets the velocity of its centre of mass, held to 400 m/s.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_velocity(world: Handle<tb_world>, body: tb_body_id, velocity: tb_vec2) -> tb_result {
    change(world, body, |mut body| body.set_velocity(velocity.get()))
}

/// Sets its anticlockwise spin, in radians a second.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_spin(world: Handle<tb_world>, body: tb_body_id, spin: tb_fx) -> tb_result {
    change(world, body, |mut body| body.set_spin(fx(spin)))
}

/// Changes its velocity at once, by `impulse / mass`.
#[unsafe(no_mangle)]
extern "C" fn tb_body_apply_impulse(world: Handle<tb_world>, body: tb_body_id, impulse: tb_vec2) -> tb_result {
    change(world, body, |mut body| body.apply_impulse(impulse.get()))
}

/// Applies an impulse at a point of the world, which also turns it.
#[unsafe(no_mangle)]
extern "C" fn tb_body_apply_impulse_at(
    world: Handle<tb_world>,
    body: tb_body_id,
    impulse: tb_vec2,
    point: tb_vec2,
) -> tb_result {
    change(world, body, |mut body| body.apply_impulse_at(impulse.get(), point.get()))
}

/// Changes its spin at once, by `impulse / inertia`.
#[unsafe(no_mangle)]
extern "C" fn tb_body_apply_angular_impulse(world: Handle<tb_world>, body: tb_body_id, impulse: tb_fx) -> tb_result {
    change(world, body, |mut body| body.apply_angular_impulse(fx(impulse)))
}

/// Adds a force at its centre of mass, for the next step only.
#[unsafe(no_mangle)]
extern "C" fn tb_body_apply_force(world: Handle<tb_world>, body: tb_body_id, force: tb_vec2) -> tb_result {
    change(world, body, |mut body| body.apply_force(force.get()))
}

/// Adds a force at a point of the world, for the next step only.
#[unsafe(no_mangle)]
extern "C" fn tb_body_apply_force_at(
    world: Handle<tb_world>,
    body: tb_body_id,
    force: tb_vec2,
    point: tb_vec2,
) -> tb_result {
    change(world, body, |mut body| body.apply_force_at(force.get(), point.get()))
}

/// Adds a torque, for the next step only.
#[unsafe(no_mangle)]
extern "C" fn tb_body_apply_torque(world: Handle<tb_world>, body: tb_body_id, torque: tb_fx) -> tb_result {
    change(world, body, |mut body| body.apply_torque(fx(torque)))
}

/// Wakes it, and all that it touches.
#[unsafe(no_mangle)]
extern "C" fn tb_body_wake(world: Handle<tb_world>, body: tb_body_id) -> tb_result {
    change(world, body, |mut body| body.wake())
}

/// Moves its origin at once, through anything in the way. It keeps its velocity.
#[unsafe(no_mangle)]
extern "C" fn tb_body_teleport(
    world: Handle<tb_world>,
    body: tb_body_id,
    position: tb_vec2,
    angle: tb_angle,
) -> tb_result {
    try_change(world, body, |mut body| body.teleport(position.get(), math::angle(angle)))
}

/// Replaces its tag.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_tag(world: Handle<tb_world>, body: tb_body_id, tag: u64) -> tb_result {
    change(world, body, |mut body| body.set_tag(tag))
}

/// Sets its mass. With zero, that is the sum over its shapes again.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_mass(world: Handle<tb_world>, body: tb_body_id, mass: tb_fx) -> tb_result {
    try_change(world, body, |mut body| body.set_mass(nonzero(mass)))
}

/// Sets how fast its velocity and its spin decay.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_damping(
    world: Handle<tb_world>,
    body: tb_body_id,
    linear: tb_fx,
    angular: tb_fx,
) -> tb_result {
    try_change(world, body, |mut body| body.set_damping(fx(linear), fx(angular)))
}

/// Sets its factor on gravity.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_gravity_scale(world: Handle<tb_world>, body: tb_body_id, scale: tb_fx) -> tb_result {
    try_change(world, body, |mut body| body.set_gravity_scale(fx(scale)))
}

/// Keeps it from turning, or lets it turn. Locking stops any spin.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_rotation_locked(world: Handle<tb_world>, body: tb_body_id, locked: tb_bool) -> tb_result {
    change(world, body, |mut body| body.set_rotation_locked(locked != 0))
}

/// Whether it is guarded against passing through other dynamic bodies.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_fast(world: Handle<tb_world>, body: tb_body_id, fast: tb_bool) -> tb_result {
    change(world, body, |mut body| body.set_fast(fast != 0))
}

/// Holds it in place for hit-stop, or lets it go. It keeps its velocity.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_frozen(world: Handle<tb_world>, body: tb_body_id, frozen: tb_bool) -> tb_result {
    change(world, body, |mut body| body.set_frozen(frozen != 0))
}

/// Lets a dynamic body fall through the one-way shapes that it stands on.
#[unsafe(no_mangle)]
extern "C" fn tb_body_drop_through(world: Handle<tb_world>, body: tb_body_id) -> tb_result {
    change(world, body, |mut body| body.drop_through())
}

#[test]
fn the_defaults_are_those_of_rust() {
    assert_eq!(tb_body_def::default().body().unwrap(), Body::default());
}
