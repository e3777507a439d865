//! One drawn thing: its poses at two ticks, and how far from them it is drawn.

use bytemuck::{Pod, Zeroable};

use super::Drawn;
use crate::{Angle, BodyId, Fx, Vec2, fx};

/// An offset this short is dropped, so that a fade ends on the exact pose.
const UNSEEN: Fx = fx!(0.00001);

#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pose {
    pub(super) position: Vec2,
    pub(super) angle: Angle,
    padding: u32,
}

impl Pose {
    pub(super) fn new(position: Vec2, angle: Angle) -> Self {
        Self { position, angle, padding: 0 }
    }

    pub(super) fn lerp(self, other: Self, share: Fx) -> Self {
        Self::new(self.position.lerp(other.position, share), self.angle.lerp(other.angle, share))
    }

    pub(super) fn plus(self, offset: Self) -> Self {
        Self::new(self.position + offset.position, self.angle + offset.angle)
    }

    pub(super) fn minus(self, other: Self) -> Self {
        Self::new(self.position - other.position, self.angle - other.angle)
    }

    /// This offset with only `share` of it left.
    pub(super) fn faded(self, share: Fx) -> Self {
        let left = Self::default().lerp(self, share);
        let parts = [left.position.x, left.position.y, left.angle.to_turns()];
        if parts.iter().all(|part| part.abs() < UNSEEN) { Self::default() } else { left }
    }
}

/// Nothing is blended across a change of name.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Name {
    pub(super) id: u64,
    pub(super) tag: u64,
    pub(super) teleports: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Track {
    pub(super) name: Name,
    pub(super) from: Pose,
    pub(super) to: Pose,
    pub(super) offset: Pose,
    velocity: Vec2,
    live: u64,
}

impl Track {
    pub(super) fn new(name: Name, from: Pose, to: Pose, velocity: Vec2) -> Self {
        Self { name, from, to, offset: Pose::default(), velocity, live: 1 }
    }

    pub(super) fn with_offset(self, offset: Pose) -> Self {
        Self { offset, ..self }
    }

    pub(super) fn is_live(&self) -> bool {
        self.live != 0
    }

    /// Whether it is drawn in one place, whatever the share and the fade.
    pub(super) fn is_at_rest(&self) -> bool {
        self.from == self.to && self.offset == Pose::default()
    }

    /// Where the simulation has it, `share` of the way between the two ticks.
    pub(super) fn simulated(&self, share: Fx) -> Pose {
        self.from.lerp(self.to, share)
    }

    pub(super) fn shown(&self, share: Fx, fade: Fx) -> Pose {
        if self.is_at_rest() { self.to } else { self.simulated(share).plus(self.offset.faded(fade)) }
    }

    pub(super) fn drawn(&self, Pose { position, angle, .. }: Pose) -> Drawn {
        Drawn { id: BodyId::from_bits(self.name.id), tag: self.name.tag, position, angle, velocity: self.velocity }
    }
}
