//! A joint's definition and its checks.
//!
//! A new kind of joint goes in three places, and none compiles until it is there:
//!
//! 1. Here: a variant of `JointKind`, its `freedom`, its checks, and a constructor of `Joint`. One that leaves
//!    nothing free still names a coordinate, for `JointRef::value`, and its checks must refuse limits, springs and motors.
//! 2. `solve/joints`: its Jacobian in `kinds.rs`, its roles in `batch/setup.rs`, and its class in `mod.rs`.
//! 3. `core/ffi/src/joint.rs`: its number in C. Then `core/ffi/generate.py` rewrites the header and the C# binding.
//!
//! The fuzzer tries it once it is in `fuzz/src/world/joint.rs`.

use bytemuck::Contiguous;
use serde::{Deserialize, Serialize};

use super::body_record::{BodyRecord, Motion};
use super::formats::MAX_JOINT_ARM;
use super::joint_record::{JointFrame, JointRecord};
use super::limits;
use super::limits::{MAX_SPEED, MAX_SPIN, MAX_STATIC_SIZE};
use crate::math::round;
use crate::{BodyKind, Error, Fx, Vec2, fx};

/// What a joint holds, and what it leaves free. Limits, springs and motors act on what is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Contiguous)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[repr(u16)]
// Saved worlds and the C ABI hold a kind's number, so a new one goes last.
pub enum JointKind {
    /// Holds two points together. The angle is free, in radians from where it started.
    #[default]
    Revolute,
    /// Holds the angle, and a point on a line. The travel along it is free, in metres from where it started.
    Prismatic,
    /// Holds two points a length apart. With limits or a spring the length is free, in metres.
    Distance,
    /// Holds two points and the angle. With a spring the angle is free.
    Weld,
    /// Holds a point on a line. Limits and the spring act on the travel, and the motor on the angle.
    Wheel,
    /// Holds nothing, but acts on a point and on the angle with a bounded force and torque. With a spring it pulls them
    /// toward a target, and without one it is friction.
    Target,
    /// Only keeps its bodies from colliding. See [`World::set_collision`](crate::World::set_collision).
    Filter,
}

/// A way in which a joint can move.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coordinate {
    /// The second body's angle less the first's.
    Angle,
    /// From the first anchor to the second, along the axis.
    Travel,
    /// The distance between the anchors.
    Length,
}

/// What a kind of joint leaves free.
#[derive(Clone, Copy)]
pub(crate) struct Freedom {
    /// What its limits and its spring act on.
    pub(crate) free: Coordinate,
    /// What its motor acts on.
    pub(crate) driven: Coordinate,
}

impl JointKind {
    /// The highest kind's number. Bindings assert on it, since they cannot match this enum exhaustively.
    #[doc(hidden)]
    pub const LAST: u32 = <Self as Contiguous>::MAX_VALUE as u32;

    #[inline]
    pub(crate) fn freedom(self) -> Freedom {
        let (free, driven) = match self {
            Self::Revolute | Self::Weld | Self::Target | Self::Filter => (Coordinate::Angle, Coordinate::Angle),
            Self::Prismatic => (Coordinate::Travel, Coordinate::Travel),
            Self::Distance => (Coordinate::Length, Coordinate::Length),
            Self::Wheel => (Coordinate::Travel, Coordinate::Angle),
        };
        Freedom { free, driven }
    }
}

/// The definition of a joint, checked when it is added. Its points and axis are in the world, as the bodies lie then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joint {
    anchors: [Vec2; 2],
    axis: Vec2,
    rest: Option<Fx>,
    /// The largest force and torque of a target joint.
    strength: Option<[Fx; 2]>,
    /// Whether the anchors are the second body's centre of mass, in place of those above.
    at_center: bool,
    params: JointParams,
}

/// The part of a joint that can change during play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JointParams {
    pub(crate) kind: JointKind,
    pub(crate) rest: Fx,
    /// Lower and upper. For a target joint, the largest force and torque.
    pub(crate) limits: Option<[Fx; 2]>,
    /// Speed and largest force.
    pub(crate) motor: Option<[Fx; 2]>,
    /// Hertz and damping ratio.
    pub(crate) spring: Option<[Fx; 2]>,
    pub(crate) break_force: Option<Fx>,
    pub(crate) break_torque: Option<Fx>,
    pub(crate) collide: bool,
    pub(crate) tag: u64,
}

impl Joint {
    const fn new(kind: JointKind, anchors: [Vec2; 2], axis: Vec2) -> Self {
        let params = JointParams {
            kind,
            rest: Fx::ZERO,
            limits: None,
            motor: None,
            spring: None,
            break_force: None,
            break_torque: None,
            collide: false,
            tag: 0,
        };
        Self { anchors, axis, rest: None, strength: None, at_center: false, params }
    }

    /// A hinge at `pivot`.
    pub const fn revolute(pivot: Vec2) -> Self {
        Self::new(JointKind::Revolute, [pivot; 2], Vec2::X)
    }

    /// A slider: `anchor` on the second body runs along `axis`, which turns with the first.
    pub const fn prismatic(anchor: Vec2, axis: Vec2) -> Self {
        Self::new(JointKind::Prismatic, [anchor; 2], axis)
    }

    /// A rod between a point on each body, as long as they are now apart. Add a [`spring`](Self::spring) to make it one.
    pub const fn distance(on_a: Vec2, on_b: Vec2) -> Self {
        Self::new(JointKind::Distance, [on_a, on_b], Vec2::X)
    }

    /// A distance joint that only keeps the points from parting further than `length`.
    pub const fn rope(on_a: Vec2, on_b: Vec2, length: Fx) -> Self {
        Self::distance(on_a, on_b).limits(Fx::ZERO, length)
    }

    /// Fixes the bodies together at `anchor`.
    pub const fn weld(anchor: Vec2) -> Self {
        Self::new(JointKind::Weld, [anchor; 2], Vec2::X)
    }

    /// An axle at `hub` on the second body, which runs along the first body's suspension `axis`.
    pub const fn wheel(hub: Vec2, axis: Vec2) -> Self {
        Self::new(JointKind::Wheel, [hub; 2], axis)
    }

    /// Grabs the second body at `anchor`, and pulls that point toward a target with up to `max_force`.
    ///
    /// The target starts at the anchor, moves with the first body, and is placed with
    /// [`JointMut::set_target`](crate::JointMut::set_target). The pull is a [`spring`](Self::spring) of 5 Hz that does not
    /// swing. The body dangles from the point, unless the joint has a [`max_torque`](Self::max_torque) with which to pull the
    /// angle toward its [`rest`](Self::rest) value. The two bodies still collide.
    pub const fn target(anchor: Vec2, max_force: Fx) -> Self {
        let joint = Self::new(JointKind::Target, [anchor; 2], Vec2::X);
        Self { strength: Some([max_force, Fx::ZERO]), ..joint }.spring(fx!(5), Fx::ONE).collide()
    }

    /// Slows the second body's centre of mass and its spin, relative to the first body, as a floor does in a game that is
    /// seen from above. It is a target joint with no spring. The two bodies still collide.
    pub const fn friction(max_force: Fx, max_torque: Fx) -> Self {
        let joint = Self::new(JointKind::Target, [Vec2::ZERO; 2], Vec2::X);
        Self { strength: Some([max_force, max_torque]), at_center: true, ..joint }.collide()
    }

    pub(crate) const FILTER: JointParams = Self::new(JointKind::Filter, [Vec2::ZERO; 2], Vec2::X).params;

    /// The largest torque of a [`target`](Self::target) joint.
    pub const fn max_torque(mut self, max_torque: Fx) -> Self {
        self.strength = Some([if let Some([force, _]) = self.strength { force } else { Fx::ZERO }, max_torque]);
        self
    }

    /// The range of the free angle (within ±π), travel or length.
    pub const fn limits(mut self, lower: Fx, upper: Fx) -> Self {
        self.params.limits = Some([lower, upper]);
        self
    }

    /// Drives the second body at `speed` relative to the first, with up to `max_force` (a torque, for an angle). With a
    /// speed of zero it is friction.
    pub const fn motor(mut self, speed: Fx, max_force: Fx) -> Self {
        self.params.motor = Some([speed, max_force]);
        self
    }

    /// Pulls toward the [`rest`](Self::rest) value like a spring that swings `hertz` times a second (0.01 to 120)
    /// whatever the bodies weigh. A `damping_ratio` of 0 keeps swinging, and 1 just fails to overshoot.
    pub const fn spring(mut self, hertz: Fx, damping_ratio: Fx) -> Self {
        self.params.spring = Some([hertz, damping_ratio]);
        self
    }

    /// The value that a spring pulls toward, and a rod's length. By default it is where the joint starts.
    pub const fn rest(mut self, rest: Fx) -> Self {
        self.rest = Some(rest);
        self
    }

    /// The force, averaged over a step, above which the joint breaks and raises
    /// [`EventKind::Break`](crate::EventKind::Break).
    pub const fn break_force(mut self, force: Fx) -> Self {
        self.params.break_force = Some(force);
        self
    }

    /// As [`break_force`](Self::break_force), for torque.
    pub const fn break_torque(mut self, torque: Fx) -> Self {
        self.params.break_torque = Some(torque);
        self
    }

    /// Lets the two bodies collide with each other, which by default they do not.
    pub const fn collide(mut self) -> Self {
        self.params.collide = true;
        self
    }

    /// A number of the game's own, reported when the joint breaks.
    pub const fn tag(mut self, tag: u64) -> Self {
        self.params.tag = tag;
        self
    }

    /// Checks the joint and fixes it to two bodies as they lie.
    pub(crate) fn to_record(
        mut self,
        bodies: [u32; 2],
        ends: [(&BodyRecord, &Motion); 2],
    ) -> Result<JointRecord, Error> {
        if self.axis == Vec2::ZERO {
            return Err(Error::Invalid("a joint's axis is the zero vector"));
        }
        let is_target = self.params.kind == JointKind::Target;
        if let Some([force, torque]) = self.strength {
            self.params.check_takes_limits(self.params.limits.is_some())?;
            self.params.set_strength(force, torque)?;
        }
        if self.at_center {
            self.anchors = [ends[1].1.center; 2];
        }
        let mut anchors = [Vec2::ZERO; 2];
        for (side, ((local, anchor), (body, motion))) in anchors.iter_mut().zip(self.anchors).zip(ends).enumerate() {
            limits::check_position(anchor)?;
            if body.kind() != BodyKind::Static && !(is_target && side == 0) {
                let reach = Fx::raw(round::scale(MAX_JOINT_ARM, body.mass_data.spin_exponent));
                let hint = "; anchors are points in the world, and a distance joint suits a far one";
                Error::check_hinted(
                    "joint anchor's distance from its body",
                    anchor.distance(motion.center),
                    Fx::ZERO..=reach,
                    hint,
                )?;
            }
            *local = motion.rotation.inverse().rotate(anchor - motion.origin(&body.mass_data));
        }
        let [angle_a, angle_b] = ends.map(|(_, motion)| motion.angle);
        let frame = JointFrame { anchors, axis: self.axis.angle() - angle_a, angle: angle_b - angle_a };
        let rest = self.rest.unwrap_or(self.anchors[0].distance(self.anchors[1]));
        JointRecord::new(bodies, frame, JointParams { rest, ..self.params })
    }
}

const TARGET_HAS_NO_LIMITS: Error =
    Error::Invalid("a target joint takes no limits or motor; move its target, or set its strength");

impl JointParams {
    /// Refuses a target joint, if `is_given`, since it keeps its strength where others have their limits.
    pub(crate) fn check_takes_limits(&self, is_given: bool) -> Result<(), Error> {
        if is_given && self.kind == JointKind::Target { Err(TARGET_HAS_NO_LIMITS) } else { Ok(()) }
    }

    pub(crate) fn check_is_target(&self) -> Result<(), Error> {
        match self.kind {
            JointKind::Target => Ok(()),
            _ => Err(Error::Invalid("only a target or friction joint has a target, and a largest force and torque")),
        }
    }

    pub(crate) fn set_strength(&mut self, max_force: Fx, max_torque: Fx) -> Result<(), Error> {
        self.check_is_target().map(|()| self.limits = Some([max_force, max_torque]))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let Freedom { free, driven } = self.kind.freedom();
        let (range, hint) = match free {
            Coordinate::Angle => (-Fx::PI..=Fx::PI, "; angles are radians"),
            Coordinate::Length => (Fx::ZERO..=MAX_STATIC_SIZE, "; lengths are metres"),
            Coordinate::Travel => (-MAX_STATIC_SIZE..=MAX_STATIC_SIZE, "; lengths are metres"),
        };
        Error::check_hinted("joint rest value", self.rest, range.clone(), hint)?;
        if self.kind == JointKind::Target {
            let [force, torque] = self.limits.unwrap_or([Fx::MIN; 2]);
            Error::check_range("largest force", force, Fx::ZERO..=Fx::MAX)?;
            Error::check_range("largest torque", torque, Fx::ZERO..=Fx::MAX)?;
        } else if let Some([lower, upper]) = self.limits {
            Error::check_hinted("joint lower limit", lower, range.clone(), hint)?;
            Error::check_hinted("joint upper limit", upper, lower..=*range.end(), hint)?;
        }
        if let Some([speed, max_force]) = self.motor {
            let most = if driven == Coordinate::Angle { MAX_SPIN } else { MAX_SPEED };
            Error::check_range("motor speed", speed, -most..=most)?;
            Error::check_range("motor force", max_force, Fx::ZERO..=Fx::MAX)?;
        }
        if let Some([hertz, damping_ratio]) = self.spring {
            Error::check_range("spring hertz", hertz, fx!(0.01)..=fx!(120))?;
            Error::check_range("spring damping ratio", damping_ratio, Fx::ZERO..=fx!(100))?;
        }
        Error::check_range("breaking force", self.break_force.unwrap_or_default(), Fx::ZERO..=Fx::MAX)?;
        Error::check_range("breaking torque", self.break_torque.unwrap_or_default(), Fx::ZERO..=Fx::MAX)?;
        match self.kind {
            JointKind::Weld if self.limits.is_some() || self.motor.is_some() => {
                Err(Error::Invalid("a weld takes no limits or motor; use a revolute joint"))
            }
            JointKind::Distance if self.is_rod() && self.motor.is_some() => {
                Err(Error::Invalid("a rod's length is fixed; give it limits or a spring for a motor to work in"))
            }
            JointKind::Distance if self.is_rod() => {
                Error::check_length("rod length", self.rest, fx!(0.01)..=MAX_STATIC_SIZE)
            }
            JointKind::Target if self.motor.is_some() => Err(TARGET_HAS_NO_LIMITS),
            JointKind::Filter if *self != Joint::FILTER => {
                Err(Error::Invalid("a filter joint only switches collision off, and has nothing to set"))
            }
            JointKind::Revolute
            | JointKind::Prismatic
            | JointKind::Distance
            | JointKind::Weld
            | JointKind::Wheel
            | JointKind::Target
            | JointKind::Filter => Ok(()),
        }
    }

    fn is_rod(&self) -> bool {
        self.kind == JointKind::Distance && self.limits.is_none() && self.spring.is_none()
    }
}
