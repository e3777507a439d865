//! Changing a body. Any real change wakes it.

use tickback::{BodyMut, Error};

use crate::body::{body_id, tb_body_kind, to_kind};
use crate::glue::Handle;
use crate::library::*;
use crate::math::{self, fx, nonzero, tb_angle, tb_bool, tb_fx, tb_vec2};
use crate::shape::tb_body_id;
use crate::world::tb_world;

fn try_change(world: Handle<tb_world>, body: tb_body_id, work: impl FnOnce(BodyMut) -> Result<(), Error>) -> tb_result {
    world.write(|world| Ok(work(world.body_mut(body_id(body))?)?))
}

fn change(world: Handle<tb_world>, body: tb_body_id, work: impl FnOnce(BodyMut)) -> tb_result {
    world.write(|world| Ok(world.body_mut(body_id(body)).map(work)?))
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

/// Sets the velocity and spin with which the next step takes a kinematic body to this pose. It keeps them, so call this on
/// every tick.
#[unsafe(no_mangle)]
extern "C" fn tb_body_move_to(
    world: Handle<tb_world>,
    body: tb_body_id,
    position: tb_vec2,
    angle: tb_angle,
) -> tb_result {
    try_change(world, body, |mut body| body.move_to(position.get(), math::angle(angle)))
}

/// Takes it out of play, or puts it back. A disabled body keeps its id, shapes, pose and velocity. It does not move, its
/// joints do nothing, and no contact, sensor, query or projectile sees it.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_enabled(world: Handle<tb_world>, body: tb_body_id, enabled: tb_bool) -> tb_result {
    change(world, body, |mut body| body.set_enabled(enabled != 0))
}

/// Keeps it from moving along the world's axes, or lets it. Locking an axis stops any motion along it.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_axes_locked(
    world: Handle<tb_world>,
    body: tb_body_id,
    lock_x: tb_bool,
    lock_y: tb_bool,
) -> tb_result {
    change(world, body, |mut body| body.set_axes_locked(lock_x != 0, lock_y != 0))
}

/// Sets its centre of mass, in its own frame. Unless it `is_given`, that is the centre of its shapes again.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_center_of_mass(
    world: Handle<tb_world>,
    body: tb_body_id,
    is_given: tb_bool,
    center: tb_vec2,
) -> tb_result {
    try_change(world, body, |mut body| body.set_center_of_mass((is_given != 0).then_some(center.get())))
}

/// Sets its inertia to its mass times the square of `radius`. With zero, it is that of its shapes again.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_gyration_radius(world: Handle<tb_world>, body: tb_body_id, radius: tb_fx) -> tb_result {
    try_change(world, body, |mut body| body.set_gyration_radius(nonzero(radius)))
}

/// Sets a dynamic body's inertia, as the radius of gyration that gives it at the present mass.
#[unsafe(no_mangle)]
extern "C" fn tb_body_set_inertia(world: Handle<tb_world>, body: tb_body_id, inertia: tb_fx) -> tb_result {
    try_change(world, body, |mut body| body.set_inertia(fx(inertia)))
}
