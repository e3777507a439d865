//! A read-only view of a joint.

use core::fmt;

use super::joint::Coordinate;
use super::joint_record::JointRecord;
use super::state::State;
use crate::{BodyId, Fx, JointId, JointKind, Vec2};

/// A joint in a world.
#[derive(Clone, Copy)]
pub struct JointRef<'w> {
    state: &'w State<'w>,
    index: u32,
}

impl<'w> JointRef<'w> {
    pub(crate) fn new(state: &'w State<'w>, index: u32) -> Self {
        Self { state, index }
    }

    fn record(self) -> &'w JointRecord {
        &self.state.joints[self.index]
    }

    /// Its id.
    pub fn id(self) -> JointId {
        self.state.joint_id(self.index)
    }

    /// What it holds.
    pub fn kind(self) -> JointKind {
        self.record().params().kind
    }

    /// See [`Joint::tag`](crate::Joint::tag).
    pub fn tag(self) -> u64 {
        self.record().tag
    }

    /// Its two bodies.
    pub fn bodies(self) -> (BodyId, BodyId) {
        self.record().bodies.map(|body| self.state.body_id(body)).into()
    }

    /// Where its anchor on each body is in the world. That of a target joint on its first body is the target.
    pub fn anchors(self) -> (Vec2, Vec2) {
        let JointRecord { bodies, frame, .. } = self.record();
        [0, 1]
            .map(|i| self.state.motions[bodies[i]].locate(frame.anchors[i], &self.state.bodies[bodies[i]].mass_data))
            .into()
    }

    /// The angle, travel or length that its limits and spring act on. See [`JointKind`].
    pub fn value(self) -> Fx {
        let (frame, [a, b]) = (self.record().frame, self.record().bodies.map(|body| self.state.motions[body].angle));
        let (on_a, on_b) = self.anchors();
        match self.kind().freedom().free {
            Coordinate::Angle => (b - a - frame.angle).to_radians(),
            Coordinate::Travel => (on_b - on_a).dot((a + frame.axis).direction()),
            Coordinate::Length => on_a.distance(on_b),
        }
    }

    /// The force that it put on the second body, averaged over the last step in which it was awake.
    pub fn force(self) -> Vec2 {
        self.state.joint_impulses[self.index].force
    }

    /// As [`force`](Self::force), for the torque about the anchor.
    pub fn torque(self) -> Fx {
        self.state.joint_impulses[self.index].torque
    }

    /// See [`Joint::limits`](crate::Joint::limits).
    pub fn limits(self) -> Option<(Fx, Fx)> {
        self.record().params().limits.filter(|_| self.kind() != JointKind::Target).map(Into::into)
    }

    /// The largest force and torque, if it is a [target](crate::Joint::target) or friction joint.
    pub fn strength(self) -> Option<(Fx, Fx)> {
        self.record().params().limits.filter(|_| self.kind() == JointKind::Target).map(Into::into)
    }

    /// See [`Joint::motor`](crate::Joint::motor).
    pub fn motor(self) -> Option<(Fx, Fx)> {
        self.record().params().motor.map(Into::into)
    }

    /// See [`Joint::spring`](crate::Joint::spring).
    pub fn spring(self) -> Option<(Fx, Fx)> {
        self.record().params().spring.map(Into::into)
    }

    /// See [`Joint::rest`](crate::Joint::rest).
    pub fn rest(self) -> Fx {
        self.record().rest
    }
}

impl fmt::Debug for JointRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JointRef").field(&self.id()).field(&self.record().params()).finish()
    }
}
