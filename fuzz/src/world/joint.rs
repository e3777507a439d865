//! The calls that add, change and remove joints.

use arbitrary::Arbitrary;
use tickback::{Fx, Joint, JointId, Vec2, World};

use super::call::{Answer, answer, body};
use super::defs::wide;
use crate::values::{Few, Pick, Point, Scale, Share, Signed, Size};

pub(super) fn joint(world: &World, pick: Pick) -> JointId {
    pick.among(world.joints().map(|joint| joint.id()), JointId::from_bits)
}

#[derive(Arbitrary, Debug)]
pub(super) struct JointDef {
    kind: Kind,
    offset: Point,
    traits: Few<Trait, 3>,
}

#[derive(Arbitrary, Debug)]
enum Kind {
    Revolute,
    Prismatic(Point),
    Distance,
    Rope(Size),
    Weld,
    Wheel(Point),
    Target(Scale),
    Friction(Scale, Scale),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) enum Trait {
    Limits(Signed, Share),
    Motor(Signed, Scale),
    Spring(Scale, Share),
    Rest(Signed),
    BreakForce(Scale),
    BreakTorque(Scale),
    Collide,
    Tag(u8),
    MaxTorque(Scale),
}

impl JointDef {
    /// A joint for bodies at `a` and `b`. An anchor far from a moving body would be refused.
    pub(super) fn get(&self, a: Vec2, b: Vec2) -> Joint {
        let offset = self.offset.get() / Fx::from(8);
        let between = a.lerp(b, Fx::HALF) + offset;
        let plain = match self.kind {
            Kind::Revolute => Joint::revolute(between),
            Kind::Prismatic(axis) => Joint::prismatic(between, axis.get()),
            Kind::Distance => Joint::distance(a + offset, b),
            Kind::Rope(length) => Joint::rope(a, b + offset, length.0 * 4),
            Kind::Weld => Joint::weld(between),
            Kind::Wheel(axis) => Joint::wheel(b + offset, axis.get()),
            Kind::Target(force) => Joint::target(b + offset, force.0 * 64),
            Kind::Friction(force, torque) => Joint::friction(force.0, torque.0),
        };
        self.traits.0.iter().fold(plain, |joint, change| match *change {
            Trait::Limits(lower, span) => joint.limits(lower.0 / 2, lower.0 / 2 + span.0),
            Trait::Motor(speed, force) => joint.motor(speed.0, force.0),
            Trait::Spring(hertz, damping) => joint.spring(hertz.0, damping.0),
            Trait::Rest(rest) => joint.rest(rest.0),
            Trait::BreakForce(force) => joint.break_force(force.0),
            Trait::BreakTorque(torque) => joint.break_torque(torque.0),
            Trait::Collide => joint.collide(),
            Trait::Tag(tag) => joint.tag(wide(tag)),
            Trait::MaxTorque(torque) => joint.max_torque(torque.0),
        })
    }
}

#[derive(Arbitrary, Debug)]
pub(super) enum JointCall {
    Add(Pick, Pick, JointDef),
    /// Sets a part, or switches it off.
    Change(Pick, Trait, bool),
    Remove(Pick),
    /// Moves a target by so much.
    Drag(Pick, Point),
    Collision(Pick, Pick, bool),
}

impl JointCall {
    pub(super) fn apply(&self, world: &mut World) -> Answer {
        match *self {
            Self::Add(a, b, ref def) => {
                let (a, b) = (body(world, a), body(world, b));
                let place = |id| world.body(id).map_or(Vec2::ZERO, |body| body.position());
                answer(world.add_joint(a, b, def.get(place(a), place(b))))
            }
            Self::Remove(pick) => answer(world.remove_joint(joint(world, pick))),
            Self::Drag(pick, shift) => {
                let id = joint(world, pick);
                let target = world.joint(id)?.anchors().0 + shift.get();
                answer(world.joint_mut(id)?.set_target(target))
            }
            Self::Collision(a, b, collide) => {
                let (a, b) = (body(world, a), body(world, b));
                world.set_collision(a, b, collide)?;
                assert_eq!(world.is_collision_off(b, a), Ok(!collide));
                answer(Ok(()))
            }
            Self::Change(pick, change, on) => {
                let mut joint = world.joint_mut(joint(world, pick))?;
                answer(match change {
                    Trait::Limits(lower, span) => joint.set_limits(on.then_some((lower.0 / 2, lower.0 / 2 + span.0))),
                    Trait::Motor(speed, force) => joint.set_motor(on.then_some((speed.0, force.0))),
                    Trait::Spring(hertz, damping) => joint.set_spring(on.then_some((hertz.0, damping.0))),
                    Trait::Rest(rest) => joint.set_rest(rest.0),
                    Trait::BreakForce(force) => joint.set_break_force(on.then_some(force.0)),
                    Trait::BreakTorque(torque) => joint.set_break_torque(on.then_some(torque.0)),
                    Trait::MaxTorque(torque) => joint.set_strength(if on { torque.0 } else { Fx::MAX }, torque.0),
                    // These are fixed once the joint is added.
                    Trait::Collide | Trait::Tag(_) => Ok(()),
                })
            }
        }
    }
}
