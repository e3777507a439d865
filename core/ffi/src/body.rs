//! Bodies: spawning and reading them.

use tickback::{Body, BodyId, BodyKind, BodyRef, Fx, Shape, Vec2};

use crate::glue::{Array, Buffer, Def, Defs, Done, Fill, Handle, Optional, OptionalDef, Out, Shared, fail, unknown};
use crate::library::*;
use crate::math::{self, fx, nonzero, tb_angle, tb_bool, tb_fx, tb_vec2};
use crate::shape::{NO_CORNERS, tb_body_id, tb_shape_def, tb_shape_id};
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
    /// In its own frame, in place of that of its shapes, if it `has_center_of_mass`.
    center_of_mass: tb_vec2,
    /// Its inertia is its mass times the square of this. From a sixteenth of its reach to 100 m, or zero for its shapes'.
    gyration_radius: tb_fx,
    /// Whether `center_of_mass` counts.
    has_center_of_mass: tb_bool,
    /// Keeps it from moving along the world's x axis.
    lock_x: tb_bool,
    /// The same for y.
    lock_y: tb_bool,
    /// Starts it out of play: see `tb_body_set_enabled`.
    disabled: tb_bool,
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
            center_of_mass: tb_vec2::default(),
            gyration_radius: 0,
            has_center_of_mass: 0,
            lock_x: 0,
            lock_y: 0,
            disabled: 0,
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
        let body = nonzero(self.gyration_radius).map_or(body, |radius| body.gyration_radius(radius));
        let flags: [(tb_bool, &dyn Fn(Body) -> Body); _] = [
            (self.has_center_of_mass, &|body| body.center_of_mass(self.center_of_mass.get())),
            (self.lock_rotation, &Body::lock_rotation),
            (self.lock_x, &Body::lock_x),
            (self.lock_y, &Body::lock_y),
            (self.rewindable, &Body::rewindable),
            (self.fast, &Body::fast),
            (self.disabled, &Body::disabled),
        ];
        Ok(flags.into_iter().filter(|&(flag, _)| flag != 0).fold(body, |body, (_, set)| set(body)))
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
    lock_x: tb_bool,
    lock_y: tb_bool,
    disabled: tb_bool,
    reserved: u32,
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
            lock_x: body.locked_axes().0.into(),
            lock_y: body.locked_axes().1.into(),
            disabled: (!body.is_enabled()).into(),
            reserved: 0,
        }
    }
}

pub(crate) const fn body_id(bits: tb_body_id) -> BodyId {
    BodyId::from_bits(bits)
}

pub(crate) fn to_kind(kind: tb_body_kind) -> Done<BodyKind> {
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
    if material.corner_radius != 0 {
        return fail(TB_ERROR_INVALID, NO_CORNERS);
    }
    let material = material.dress(Shape::circle(Fx::ONE))?;
    Ok(world.spawn_shapes(def.get()?.body()?, pieces.map(|piece| material.with_geometry(piece.geometry())))?.to_bits())
}

pub(crate) fn vectors(points: Array<tb_vec2>, count: usize) -> Done<Vec<Vec2>> {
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

#[test]
fn the_defaults_are_those_of_rust() {
    assert_eq!(tb_body_def::default().body().unwrap(), Body::default());
}
