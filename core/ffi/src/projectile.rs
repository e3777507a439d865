//! Projectiles: bullets and beams that fly on a formula and push nothing. Make room with `tb_capacity`.
#![expect(clippy::disallowed_types, reason = "floats are converted here, at the edge")]

use tickback::view::DrawnProjectile;
use tickback::{Angle, BodyId, Fx, Projectile, ProjectileEvent, ProjectileId, ProjectileRef, Vec2};

use crate::body::body_id;
use crate::glue::{Buffer, Def, Defs, Fill, Handle, Optional, Out, Shared};
use crate::library::*;
use crate::math::{angle, fx, tb_angle, tb_bool, tb_fx, tb_vec2};
use crate::query::tb_hit;
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// Names a projectile, as a `tb_body_id` names a body.
type tb_projectile_id = u64;

/// The definition of a projectile. It expires on the first solid shape that it hits, unless it pierces or bounces.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_projectile_def {
    size: u32,
    /// The way that it points at first. A beam lies along it.
    facing: tb_angle,
    /// Where it starts.
    position: tb_vec2,
    /// Up to 400 m/s.
    velocity: tb_vec2,
    /// Up to 1,000 m/s². The world's gravity does not apply unless it is given here.
    acceleration: tb_vec2,
    /// How fast the velocity, the acceleration and the facing all turn anticlockwise, in rad/s.
    turn_rate: tb_fx,
    /// How fast the facing alone turns.
    spin: tb_fx,
    /// How fast the spin grows.
    spin_acceleration: tb_fx,
    /// From 0.001 to 50 m; for a beam, half its width. Default 0.05.
    radius: tb_fx,
    /// Above zero, it is a beam of this length, up to 1,000 m.
    beam: tb_fx,
    /// The body that fired it, which it never hits, or zero.
    owner: tb_body_id,
    /// The age at which it expires, from 1 to 1,000,000 steps. Default 600.
    lifetime: u32,
    /// It hits only shapes in these layers. Default all.
    mask: u32,
    /// It flies on through shapes in these layers.
    pierce: u32,
    /// It bounces off shapes in these layers. A beam cannot.
    bounce: u32,
    /// It hits sensors too.
    with_sensors: tb_bool,
    /// A word of the game's own, such as an amount of damage.
    word: u32,
    /// A number of the game's own that says what sort of projectile it is.
    kind: u16,
    /// For drawing: higher orders go on top.
    order: i16,
    reserved: u32,
}

impl Default for tb_projectile_def {
    fn default() -> Self {
        Projectile::default().into()
    }
}

impl From<Projectile> for tb_projectile_def {
    /// A definition shows its fields only by serialising them. A test below holds this to their order.
    fn from(projectile: Projectile) -> Self {
        type Course = ([Vec2; 3], Fx, Angle, [Fx; 4]);
        type Rules = ([u32; 4], bool, Option<BodyId>, u16, i16, u32);
        let fields = postcard::to_slice(&projectile, &mut [0; 256]).and_then(|bytes| postcard::from_bytes(bytes));
        let (course, rules): (Course, Rules) = fields.expect("a projectile has these fields");
        let [position, velocity, acceleration] = course.0.map(Into::into);
        let [spin, spin_acceleration, radius, beam] = course.3.map(Fx::to_bits);
        let ([lifetime, mask, pierce, bounce], with_sensors, owner, kind, order, word) = rules;
        Self {
            size: 0,
            facing: course.2.to_bits(),
            position,
            velocity,
            acceleration,
            turn_rate: course.1.to_bits(),
            spin,
            spin_acceleration,
            radius,
            beam,
            owner: owner.map_or(0, BodyId::to_bits),
            lifetime,
            mask,
            pierce,
            bounce,
            with_sensors: with_sensors.into(),
            word,
            kind,
            order,
            reserved: 0,
        }
    }
}

impl From<tb_projectile_def> for Projectile {
    fn from(def: tb_projectile_def) -> Self {
        let projectile = (Self::new(def.position.get(), def.velocity.get()).acceleration(def.acceleration.get()))
            .turn_rate(fx(def.turn_rate))
            .facing(angle(def.facing))
            .spin(fx(def.spin))
            .spin_acceleration(fx(def.spin_acceleration))
            .radius(fx(def.radius))
            .beam(fx(def.beam))
            .lifetime(def.lifetime)
            .mask(def.mask)
            .pierce(def.pierce)
            .bounce(def.bounce)
            .kind(def.kind)
            .order(def.order)
            .word(def.word);
        let projectile = if def.owner != 0 { projectile.owner(body_id(def.owner)) } else { projectile };
        if def.with_sensors != 0 { projectile.with_sensors() } else { projectile }
    }
}

/// Where and how to draw a projectile, in floats that must not feed back into a tick.
#[repr(C)]
pub struct tb_projectile_pose {
    id: tb_projectile_id,
    /// Its centre, or where a beam starts.
    x: f64,
    y: f64,
    /// Its facing.
    radians: f64,
    radius: f64,
    /// A beam's length, or zero.
    length: f64,
    /// Steps since it was fired.
    age: f64,
    word: u32,
    kind: u32,
    spare: [u64; 4],
}

impl From<ProjectileRef<'_>> for tb_projectile_pose {
    fn from(one: ProjectileRef) -> Self {
        let (id, position) = (one.id().to_bits(), one.position());
        let [x, y, radians, radius, length] =
            [position.x, position.y, one.facing().to_radians(), one.radius(), one.length()].map(Fx::to_f64);
        Self {
            id,
            x,
            y,
            radians,
            radius,
            length,
            age: one.age().into(),
            word: one.word(),
            kind: one.kind().into(),
            spare: [0; _],
        }
    }
}

impl From<DrawnProjectile> for tb_projectile_pose {
    fn from(DrawnProjectile { id, position, facing, radius, length, age, word, kind, .. }: DrawnProjectile) -> Self {
        let [x, y, radians, radius, length, age] =
            [position.x, position.y, facing.to_radians(), radius, length, age].map(Fx::to_f64);
        Self { id: id.to_bits(), x, y, radians, radius, length, age, word, kind: kind.into(), spare: [0; _] }
    }
}

/// A projectile hit something, or expired, or both.
#[repr(C)]
struct tb_projectile_event {
    id: tb_projectile_id,
    /// The body that fired it, or zero.
    owner: tb_body_id,
    /// Where it was.
    position: tb_vec2,
    /// Its velocity there, before any bounce.
    velocity: tb_vec2,
    /// What it hit, if it `has_hit`. The fraction is of the step.
    hit: tb_hit,
    has_hit: tb_bool,
    /// Whether this was its end.
    expired: tb_bool,
    word: u32,
    kind: u32,
    spare: [u64; 2],
}

impl From<ProjectileEvent> for tb_projectile_event {
    fn from(event: ProjectileEvent) -> Self {
        Self {
            id: event.id.to_bits(),
            owner: event.owner.map_or(0, BodyId::to_bits),
            position: event.position.into(),
            velocity: event.velocity.into(),
            hit: event.hit.map(Into::into).unwrap_or_default(),
            has_hit: event.hit.is_some().into(),
            expired: event.expired.into(),
            word: event.word,
            kind: event.kind.into(),
            spare: [0; _],
        }
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_projectile_def_init(def: Fill<tb_projectile_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Adds a projectile, which first moves in the next step.
#[unsafe(no_mangle)]
extern "C" fn tb_world_fire(
    world: Handle<tb_world>,
    def: Def<tb_projectile_def>,
    projectile: Optional<tb_projectile_id>,
) -> tb_result {
    world.write(|world| projectile.put(world.fire(def.get()?.into())?.to_bits()))
}

/// Puts a projectile on a new course, with any other change. It keeps its id and its age.
#[unsafe(no_mangle)]
extern "C" fn tb_world_steer(
    world: Handle<tb_world>,
    projectile: tb_projectile_id,
    def: Def<tb_projectile_def>,
) -> tb_result {
    world.write(|world| Ok(world.steer(ProjectileId::from_bits(projectile), def.get()?.into())?))
}

/// Replaces a projectile with others.
#[unsafe(no_mangle)]
extern "C" fn tb_world_split(
    world: Handle<tb_world>,
    projectile: tb_projectile_id,
    children: Defs<tb_projectile_def>,
    child_count: usize,
) -> tb_result {
    world.write(|world| {
        Ok(world.split(ProjectileId::from_bits(projectile), children.each(child_count, |def| Ok(def.into()))?)?)
    })
}

/// Removes a projectile, with no event.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cancel(world: Handle<tb_world>, projectile: tb_projectile_id) -> tb_result {
    world.write(|world| Ok(world.cancel(ProjectileId::from_bits(projectile))?))
}

/// Cancels the projectiles that touch a disc and can hit one of these layers, and says how many those were.
#[unsafe(no_mangle)]
extern "C" fn tb_world_cancel_within(
    world: Handle<tb_world>,
    center: tb_vec2,
    radius: tb_fx,
    layers: u32,
    cancelled: Optional<u32>,
) -> tb_result {
    world.write(|world| cancelled.put(world.cancel_within(center.get(), fx(radius), |one| one.mask() & layers != 0)))
}

/// The projectiles that touch a disc, or did on their way in the last step, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_grazes(
    world: Shared<tb_world>,
    center: tb_vec2,
    radius: tb_fx,
    projectiles: Buffer<tb_projectile_id>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        projectiles.fill(capacity, count, world.grazes(center.get(), fx(radius)).map(|one| one.id().to_bits()))
    })
}

/// Every projectile, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_projectiles(
    world: Shared<tb_world>,
    projectiles: Buffer<tb_projectile_id>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| projectiles.fill(capacity, count, world.projectiles().map(|one| one.id().to_bits())))
}

/// The pose of every projectile, from the lowest `order` to the highest.
#[unsafe(no_mangle)]
extern "C" fn tb_world_projectile_poses(
    world: Shared<tb_world>,
    poses: Buffer<tb_projectile_pose>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| {
        let mut all: Vec<_> = world.projectiles().collect();
        all.sort_by_key(ProjectileRef::order);
        poses.fill(capacity, count, all)
    })
}

/// The hits and expiries of the last step: by the projectile's index, then by time.
#[unsafe(no_mangle)]
extern "C" fn tb_world_projectile_events(
    world: Shared<tb_world>,
    events: Buffer<tb_projectile_event>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| events.fill(capacity, count, world.projectile_events()))
}

/// The definition that would fire a projectile as it now is: to read it, or to change it and steer.
#[unsafe(no_mangle)]
extern "C" fn tb_projectile_get_def(
    world: Shared<tb_world>,
    projectile: tb_projectile_id,
    def: Fill<tb_projectile_def>,
    size: usize,
) -> tb_result {
    world.read(|world| def.put_def(size, world.projectile(ProjectileId::from_bits(projectile))?.def().into()))
}

/// Steps since it was fired.
#[unsafe(no_mangle)]
extern "C" fn tb_projectile_age(world: Shared<tb_world>, projectile: tb_projectile_id, age: Out<u32>) -> tb_result {
    world.read(|world| age.put(world.projectile(ProjectileId::from_bits(projectile))?.age()))
}

#[test]
fn every_field_of_a_definition_survives_the_trip_to_c_and_back() {
    let [a, b, c, d, e] = [1, 2, 3, 4, 5].map(Fx::from_int);
    let course = Projectile::new(Vec2::new(a, b), Vec2::new(b, c)).acceleration(Vec2::new(c, d)).facing(Angle::HALF);
    let sized = course.turn_rate(a).spin(b).spin_acceleration(c).radius(d).beam(e);
    let whole =
        sized.lifetime(6).mask(7).pierce(8).bounce(9).with_sensors().owner(body_id(10)).kind(11).order(-12).word(13);
    assert_eq!(Projectile::from(tb_projectile_def::from(whole)), whole);
}
