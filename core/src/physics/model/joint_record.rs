//! The records that a joint becomes.

use bytemuck::Contiguous;
use serde::{Deserialize, Serialize};

use super::formats::{JOINT_IMPULSES, MAX_JOINT_IMPULSE};
use super::joint::JointParams;
use super::limits::MAX_POSITION;
use crate::math::both;
use crate::storage::{NONE, record};
use crate::{Angle, Error, Fx, JointKind, Vec2};

record! {
    /// Where a joint is fixed.
    #[derive(Serialize, Deserialize)]
    struct JointFrame {
        /// Each in its body's frame.
        anchors: [Vec2; 2],
        /// In the first body's frame.
        axis: Angle,
        /// The second body's angle less the first's, at the start.
        angle: Angle,
    }
}

record! {
    struct JointRecord {
        bodies: [u32; 2],
        /// For each body, its next joint.
        next: [u32; 2],
        frame: JointFrame,
        kind: u32,
        /// A bit for each of `pairs`, then each of `breaks`, that is in use, and then `COLLIDE` and the others below.
        flags: u32,
        rest: Fx,
        /// Limits, motor and spring.
        pairs: [[Fx; 2]; 3],
        breaks: [Fx; 2],
        tag: u64,
    }
}

const BREAKS: u32 = 3 << 3;
const COLLIDE: u32 = 1 << 5;
/// One of its bodies is disabled. It follows from them, and is kept here so that a step need not read them.
const SUSPENDED: u32 = 1 << 6;
/// These repeat the kind, so that one test tells a joint that is not structural.
const TARGET: u32 = 1 << 7;
const FILTER: u32 = 1 << 8;

impl JointRecord {
    /// A checked record that is on no body's list yet.
    pub(crate) fn new(bodies: [u32; 2], frame: JointFrame, params: JointParams) -> Result<Self, Error> {
        if bodies[0] == bodies[1] {
            return Err(Error::Invalid("a joint needs two different bodies"));
        }
        let reach = frame.anchors.iter().fold(Fx::ZERO, |reach, anchor| reach.max(anchor.length()));
        Error::check_length("joint anchor's distance from its body", reach, Fx::ZERO..=MAX_POSITION * 3)?;
        params.check()?;
        let (pairs, breaks) = ([params.limits, params.motor, params.spring], [params.break_force, params.break_torque]);
        let used = pairs.iter().map(Option::is_some).chain(breaks.iter().map(Option::is_some)).chain([params.collide]);
        Ok(Self {
            bodies,
            next: [NONE; 2],
            frame,
            kind: params.kind as u32,
            flags: used.zip(0..).map(|(used, bit)| u32::from(used) << bit).sum::<u32>()
                | (u32::from(params.kind == JointKind::Target) * TARGET)
                | (u32::from(params.kind == JointKind::Filter) * FILTER),
            rest: params.rest,
            pairs: pairs.map(Option::unwrap_or_default),
            breaks: breaks.map(Option::unwrap_or_default),
            tag: params.tag,
        })
    }

    #[inline]
    pub(crate) fn params(&self) -> JointParams {
        let used = |bit: usize| self.flags >> bit & 1 == 1;
        let pair = |i: usize| used(i).then_some(self.pairs[i]);
        let (limits, motor, spring) = (pair(0), pair(1), pair(2));
        let [break_force, break_torque] = both!(|i| used(3 + i).then_some(self.breaks[i]));
        debug_assert!(self.kind <= JointKind::LAST);
        let (kind, collide) = (JointKind::from_integer(self.kind as u16).unwrap_or_default(), self.collides());
        JointParams { kind, rest: self.rest, limits, motor, spring, break_force, break_torque, collide, tag: self.tag }
    }

    #[inline]
    pub(crate) fn collides(&self) -> bool {
        self.flags & COLLIDE != 0
    }

    #[inline]
    pub(crate) fn is(&self, kind: JointKind) -> bool {
        self.kind == kind as u32
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.flags & SUSPENDED != 0
    }

    pub(crate) fn with_suspension(self, is_suspended: bool) -> Self {
        Self { flags: self.flags & !SUSPENDED | (u32::from(is_suspended) * SUSPENDED), ..self }
    }

    /// Whether it has anything to solve, and so puts its bodies in one island.
    #[inline]
    pub(crate) fn is_solved(&self) -> bool {
        self.flags & (SUSPENDED | FILTER) == 0
    }

    /// Whether it can bear any load, and so makes its bodies links of one mechanism.
    #[inline]
    pub(crate) fn is_structural(&self) -> bool {
        self.flags & (SUSPENDED | FILTER | TARGET) == 0
    }

    #[inline]
    pub(crate) fn can_break(&self) -> bool {
        self.flags & BREAKS != 0
    }

    /// Which of the two bodies `body` is.
    #[inline]
    pub(crate) fn side(&self, body: u32) -> usize {
        usize::from(self.bodies[1] == body)
    }

    #[inline]
    pub(crate) fn other(&self, body: u32) -> u32 {
        self.bodies[1 - self.side(body)]
    }
}

record! {
    /// The part of a joint that a step changes.
    struct JointImpulse {
        /// On the second body, averaged over the last step.
        force: Vec2,
        torque: Fx,
        /// From the last substep. See `solve/joints/constraint.rs` for their order and unit.
        impulses: [i64; JOINT_IMPULSES],
    }
}

impl JointImpulse {
    pub(crate) fn is_in_range(&self) -> bool {
        self.impulses.iter().all(|impulse| impulse.unsigned_abs() <= MAX_JOINT_IMPULSE as u64)
    }
}
