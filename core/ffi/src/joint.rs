//! Joints. Any real change wakes a joint's bodies.

use tickback::{Error, Fx, Joint, JointId, JointKind, JointMut, JointRef, Vec2};

use crate::body::body_id;
use crate::glue::{Buffer, Def, Done, Fill, Handle, Optional, Out, Shared, fail, unknown};
use crate::library::*;
use crate::math::{fx, nonzero, tb_bool, tb_fx, tb_vec2};
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// Names a joint, as a `tb_body_id` names a body.
pub(crate) type tb_joint_id = u64;

/// What a joint holds, and what it leaves free. Limits, springs and motors act on what is free.
type tb_joint_kind = u32;
/// A hinge at `anchor`. The angle is free, in radians from where it started.
const TB_JOINT_KIND_REVOLUTE: tb_joint_kind = 0;
/// A slider: `anchor` runs along `axis`. The travel is free, in metres from where it started.
const TB_JOINT_KIND_PRISMATIC: tb_joint_kind = 1;
/// A rod from `anchor` to `anchor_b`. With a spring the length is free; with limits from zero it is a rope.
const TB_JOINT_KIND_DISTANCE: tb_joint_kind = 2;
/// Fixes the bodies together at `anchor`. With a spring the angle is free.
const TB_JOINT_KIND_WELD: tb_joint_kind = 3;
/// An axle at `anchor` that runs along `axis`. Limits and the spring act on the travel, and the motor on the angle.
const TB_JOINT_KIND_WHEEL: tb_joint_kind = 4;
/// Grabs the second body at `anchor`, and pulls that toward `tb_joint_set_target` with up to `max_force`, and its angle
/// toward `rest` with up to `max_torque`. Its spring is 5 Hz unless `hertz` is set. The bodies still collide.
const TB_JOINT_KIND_TARGET: tb_joint_kind = 5;
/// Only keeps its bodies from colliding. `tb_world_set_collision` adds it.
const TB_JOINT_KIND_FILTER: tb_joint_kind = 6;

/// The definition of a joint. Its points and axis are in the world, as the bodies lie when it is added.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct tb_joint_def {
    size: u32,
    /// Default revolute.
    kind: tb_joint_kind,
    /// Where the bodies are joined. For a distance joint, the point on the first.
    anchor: tb_vec2,
    /// A distance joint's point on the second body.
    anchor_b: tb_vec2,
    /// The direction of a prismatic or wheel joint. It turns with the first body.
    axis: tb_vec2,
    /// The least free angle, travel or length, if it `has_limits`.
    lower: tb_fx,
    /// The most.
    upper: tb_fx,
    /// The speed at which the motor drives the second body. At zero it is friction.
    motor_speed: tb_fx,
    /// The motor's most force or torque, or zero for no motor. For a target joint, the most force that it pulls with.
    max_force: tb_fx,
    /// How often the spring swings in a second, from 0.01 to 120, or zero for no spring.
    hertz: tb_fx,
    /// At 0 the spring keeps swinging, and at 1 it just fails to overshoot.
    damping_ratio: tb_fx,
    /// What the spring pulls toward, and a rod's length, if it `has_rest`.
    rest: tb_fx,
    /// The force above which it breaks, or zero for none.
    break_force: tb_fx,
    /// The torque above which it breaks, or zero for none.
    break_torque: tb_fx,
    /// A number of the game's own, reported when it breaks.
    tag: u64,
    /// Whether `lower` and `upper` count.
    has_limits: tb_bool,
    /// Whether `rest` counts. If not, it rests where it starts.
    has_rest: tb_bool,
    /// Lets the two bodies collide with each other.
    collide: tb_bool,
    reserved: u32,
    /// The most torque of a target joint.
    max_torque: tb_fx,
    /// A target joint has no target, and only slows the second body's centre and spin, as a floor does when seen from above.
    is_friction: tb_bool,
    reserved_2: u32,
}

impl tb_joint_def {
    fn joint(&self) -> Done<Joint> {
        let (anchor, axis) = (self.anchor.get(), self.axis.get());
        const _: () = assert!(JointKind::LAST == TB_JOINT_KIND_FILTER, "a new kind needs a constant and an arm here");
        let mut joint = match self.kind {
            TB_JOINT_KIND_REVOLUTE => Joint::revolute(anchor),
            TB_JOINT_KIND_PRISMATIC => Joint::prismatic(anchor, axis),
            TB_JOINT_KIND_DISTANCE => Joint::distance(anchor, self.anchor_b.get()),
            TB_JOINT_KIND_WELD => Joint::weld(anchor),
            TB_JOINT_KIND_WHEEL => Joint::wheel(anchor, axis),
            TB_JOINT_KIND_TARGET if self.is_friction != 0 => Joint::friction(fx(self.max_force), Fx::ZERO),
            TB_JOINT_KIND_TARGET => Joint::target(anchor, fx(self.max_force)),
            TB_JOINT_KIND_FILTER => return fail(TB_ERROR_INVALID, "a filter joint is added by tb_world_set_collision"),
            other => return unknown("tb_joint_kind", other),
        };
        let mut set_if = |wanted: bool, set: &dyn Fn(Joint) -> Joint| joint = if wanted { set(joint) } else { joint };
        set_if(self.has_limits != 0, &|joint| joint.limits(fx(self.lower), fx(self.upper)));
        set_if(self.max_torque != 0, &|joint| joint.max_torque(fx(self.max_torque)));
        set_if(self.max_force != 0 && self.kind != TB_JOINT_KIND_TARGET, &|joint| {
            joint.motor(fx(self.motor_speed), fx(self.max_force))
        });
        set_if(self.hertz != 0, &|joint| joint.spring(fx(self.hertz), fx(self.damping_ratio)));
        set_if(self.has_rest != 0, &|joint| joint.rest(fx(self.rest)));
        set_if(self.break_force != 0, &|joint| joint.break_force(fx(self.break_force)));
        set_if(self.break_torque != 0, &|joint| joint.break_torque(fx(self.break_torque)));
        set_if(self.collide != 0, &Joint::collide);
        Ok(joint.tag(self.tag))
    }
}

/// A joint as it now is.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_joint_info {
    /// The first body.
    a: tb_body_id,
    /// The second body.
    b: tb_body_id,
    /// Where its anchor on the first is in the world.
    anchor_a: tb_vec2,
    /// Where its anchor on the second is.
    anchor_b: tb_vec2,
    /// The force that it put on the second body, averaged over the last step in which it was awake.
    force: tb_vec2,
    /// The same for the torque about the anchor.
    torque: tb_fx,
    /// The free angle, travel or length.
    value: tb_fx,
    tag: u64,
    kind: tb_joint_kind,
    reserved: u32,
    /// The most force of a target joint. Otherwise zero.
    max_force: tb_fx,
    /// The same for torque.
    max_torque: tb_fx,
}

impl From<JointRef<'_>> for tb_joint_info {
    fn from(joint: JointRef) -> Self {
        let ((a, b), anchors): (_, (Vec2, Vec2)) = (joint.bodies(), joint.anchors());
        Self {
            a: a.to_bits(),
            b: b.to_bits(),
            anchor_a: anchors.0.into(),
            anchor_b: anchors.1.into(),
            force: joint.force().into(),
            torque: joint.torque().to_bits(),
            value: joint.value().to_bits(),
            tag: joint.tag(),
            kind: joint.kind() as tb_joint_kind,
            reserved: 0,
            max_force: joint.strength().unwrap_or_default().0.to_bits(),
            max_torque: joint.strength().unwrap_or_default().1.to_bits(),
        }
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_def_init(def: Fill<tb_joint_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Joins two bodies. To pin a body to the world, join it to a static one. Removing either body removes the joint.
#[unsafe(no_mangle)]
extern "C" fn tb_world_add_joint(
    world: Handle<tb_world>,
    a: tb_body_id,
    b: tb_body_id,
    def: Def<tb_joint_def>,
    joint: Optional<tb_joint_id>,
) -> tb_result {
    world.write(|world| joint.put(world.add_joint(body_id(a), body_id(b), def.get()?.joint()?)?.to_bits()))
}

/// Removes a joint, without an event.
#[unsafe(no_mangle)]
extern "C" fn tb_world_remove_joint(world: Handle<tb_world>, joint: tb_joint_id) -> tb_result {
    world.write(|world| Ok(world.remove_joint(JointId::from_bits(joint))?))
}

/// Switches collision between two bodies off, as for a thrown item and its thrower, or back on. While it is off, they
/// have a joint of the kind `TB_JOINT_KIND_FILTER`.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_collision(
    world: Handle<tb_world>,
    a: tb_body_id,
    b: tb_body_id,
    collide: tb_bool,
) -> tb_result {
    world.write(|world| Ok(world.set_collision(body_id(a), body_id(b), collide != 0)?))
}

/// Whether `tb_world_set_collision` has switched it off for two bodies.
#[unsafe(no_mangle)]
extern "C" fn tb_world_is_collision_off(
    world: Shared<tb_world>,
    a: tb_body_id,
    b: tb_body_id,
    is_off: Out<tb_bool>,
) -> tb_result {
    world.read(|world| is_off.put(world.is_collision_off(body_id(a), body_id(b))?))
}

/// Every joint, in order of index.
#[unsafe(no_mangle)]
extern "C" fn tb_world_joints(
    world: Shared<tb_world>,
    joints: Buffer<tb_joint_id>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| joints.fill(capacity, count, world.joints().map(|joint| joint.id().to_bits())))
}

/// Reads a joint.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_get_info(
    world: Shared<tb_world>,
    joint: tb_joint_id,
    info: Fill<tb_joint_info>,
    size: usize,
) -> tb_result {
    world.read(|world| info.put(size, world.joint(JointId::from_bits(joint))?.into()))
}

fn change(world: Handle<tb_world>, joint: tb_joint_id, work: impl FnOnce(JointMut) -> Result<(), Error>) -> tb_result {
    world.write(|world| Ok(work(world.joint_mut(JointId::from_bits(joint))?)?))
}

fn pair(wanted: bool, first: tb_fx, second: tb_fx) -> Option<(Fx, Fx)> {
    wanted.then_some((fx(first), fx(second)))
}

/// Moves a target joint's target to a point of the world. From there it moves with the first body.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_target(world: Handle<tb_world>, joint: tb_joint_id, target: tb_vec2) -> tb_result {
    change(world, joint, |mut joint| joint.set_target(target.get()))
}

/// Sets the most force and torque of a target joint.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_strength(
    world: Handle<tb_world>,
    joint: tb_joint_id,
    max_force: tb_fx,
    max_torque: tb_fx,
) -> tb_result {
    change(world, joint, |mut joint| joint.set_strength(fx(max_force), fx(max_torque)))
}

/// Sets its limits, or takes them away.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_limits(
    world: Handle<tb_world>,
    joint: tb_joint_id,
    has_limits: tb_bool,
    lower: tb_fx,
    upper: tb_fx,
) -> tb_result {
    change(world, joint, |mut joint| joint.set_limits(pair(has_limits != 0, lower, upper)))
}

/// Sets its motor. A `max_force` of zero takes it away.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_motor(
    world: Handle<tb_world>,
    joint: tb_joint_id,
    speed: tb_fx,
    max_force: tb_fx,
) -> tb_result {
    change(world, joint, |mut joint| joint.set_motor(pair(max_force != 0, speed, max_force)))
}

/// Sets its spring. A `hertz` of zero takes it away.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_spring(
    world: Handle<tb_world>,
    joint: tb_joint_id,
    hertz: tb_fx,
    damping_ratio: tb_fx,
) -> tb_result {
    change(world, joint, |mut joint| joint.set_spring(pair(hertz != 0, hertz, damping_ratio)))
}

/// Sets what its spring pulls toward, or a rod's length.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_rest(world: Handle<tb_world>, joint: tb_joint_id, rest: tb_fx) -> tb_result {
    change(world, joint, |mut joint| joint.set_rest(fx(rest)))
}

/// Sets the force above which it breaks. With zero, no force does.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_break_force(world: Handle<tb_world>, joint: tb_joint_id, force: tb_fx) -> tb_result {
    change(world, joint, |mut joint| joint.set_break_force(nonzero(force)))
}

/// Sets the torque above which it breaks. With zero, no torque does.
#[unsafe(no_mangle)]
extern "C" fn tb_joint_set_break_torque(world: Handle<tb_world>, joint: tb_joint_id, torque: tb_fx) -> tb_result {
    change(world, joint, |mut joint| joint.set_break_torque(nonzero(torque)))
}
