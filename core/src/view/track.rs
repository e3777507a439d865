//! A track: one drawn body or value, with its poses at two ticks and its smoothing offset.

use bytemuck::{Pod, Zeroable};

use super::{Drawn, Feel};
use crate::{Angle, BodyId, Fx, Vec2, fx};

/// An offset this short is dropped, so that a fade ends on the exact pose.
const MIN_OFFSET: Fx = fx!(0.00001);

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

    pub(super) fn lerp(self, other: Self, alpha: Fx) -> Self {
        Self::new(self.position.lerp(other.position, alpha), self.angle.lerp(other.angle, alpha))
    }

    pub(super) fn plus(self, offset: Self) -> Self {
        Self::new(self.position + offset.position, self.angle + offset.angle)
    }

    pub(super) fn minus(self, other: Self) -> Self {
        Self::new(self.position - other.position, self.angle - other.angle)
    }

    /// This offset times `alpha`, or zero once that is too small to see.
    pub(super) fn faded(self, alpha: Fx) -> Self {
        if self == Self::default() {
            return self;
        }
        let left = Self::default().lerp(self, alpha);
        let parts = [left.position.x, left.position.y, left.angle.to_turns()];
        if parts.iter().all(|part| part.abs() < MIN_OFFSET) { Self::default() } else { left }
    }
}

/// How a body, value or projectile is drawn over two ticks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Motion {
    pub(super) from: Pose,
    pub(super) to: Pose,
    /// What is left of earlier corrections. It is added to the interpolated pose.
    pub(super) offset: Pose,
}

impl Motion {
    pub(super) fn new(from: Pose, to: Pose) -> Self {
        Self { from, to, offset: Pose::default() }
    }

    /// Whether it is drawn in one place, whatever the interpolation factor and the fade.
    pub(super) fn is_at_rest(&self) -> bool {
        self.from == self.to && self.offset == Pose::default()
    }

    /// Where the simulation has it, `alpha` of the way between the two ticks.
    pub(super) fn simulated(&self, alpha: Fx) -> Pose {
        self.from.lerp(self.to, alpha)
    }

    pub(super) fn shown(&self, alpha: Fx, fade: Fx) -> Pose {
        if self.is_at_rest() { self.to } else { self.simulated(alpha).plus(self.offset.faded(fade)) }
    }

    /// The smoothing law: the next picture's offset is what `fade` leaves of this one, plus the new `correction`.
    pub(super) fn next_offset(&self, feel: Feel, fade: Fx, correction: Pose) -> Pose {
        if feel.smooths() { self.offset.faded(fade).plus(correction) } else { Pose::default() }
    }
}

/// Identifies what a track follows. Nothing is interpolated or smoothed across a change of key, as on a teleport.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TrackKey {
    pub(super) id: u64,
    pub(super) tag: u64,
    pub(super) teleports: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Track {
    pub(super) key: TrackKey,
    pub(super) motion: Motion,
    velocity: Vec2,
    live: u64,
}

impl Track {
    pub(super) fn new(key: TrackKey, from: Pose, to: Pose, velocity: Vec2) -> Self {
        Self { key, motion: Motion::new(from, to), velocity, live: 1 }
    }

    pub(super) fn with_offset(self, offset: Pose) -> Self {
        Self { motion: Motion { offset, ..self.motion }, ..self }
    }

    pub(super) fn is_live(&self) -> bool {
        self.live != 0
    }

    pub(super) fn drawn(&self, Pose { position, angle, .. }: Pose) -> Drawn {
        Drawn { id: BodyId::from_bits(self.key.id), tag: self.key.tag, position, angle, velocity: self.velocity }
    }
}
