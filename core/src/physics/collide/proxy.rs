//! A shape's proxy: its pose and bounds in the world, derived from the state.

use bytemuck::{Pod, Zeroable};

use crate::geometry::Bounds;
use crate::math::Unit;
use crate::{Angle, Fx, Vec2};

/// Among a proxy's flags: contacts cannot move its body.
pub(crate) const IMMOVABLE: u32 = 1 << 31;
/// Among a proxy's flags, within `stop_tunnelling`: it has a `SUNK` contact.
pub(crate) const PRESSED: u32 = 1 << 30;

/// How a shape's body moves, for now.
pub(crate) mod class {
    pub(crate) const ABSENT: u32 = 0;
    pub(crate) const STATIC: u32 = 1;
    pub(crate) const KINEMATIC: u32 = 2;
    pub(crate) const ASLEEP: u32 = 3;
    pub(crate) const AWAKE: u32 = 4;
}

/// Where a shape is, and what else a pair test reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Proxy {
    /// Around the shape and half the contact margin. During a step, around all that it is expected to cover.
    pub(crate) bounds: Bounds,
    pub(crate) class: u32,
    pub(crate) body: u32,
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    /// What lever arms are measured from: the body's centre, or the shape's own middle if it is static.
    pub(crate) anchor: Vec2,
    /// The furthest that the shape's core moves for each radian that the body turns, rounded up.
    pub(crate) swing_radius: Fx,
    /// The most that any turn adds to how far the shape reaches in one direction.
    pub(crate) max_swing: Fx,
    /// See `Hull::min_extent`.
    pub(crate) min_extent: Fx,
    pub(crate) angle: Angle,
    pub(crate) spin_exponent: i32,
    /// During a step, the body's place in the solver. Zero for one that is static or asleep.
    pub(crate) slot: u32,
    /// The shape's flags, and `IMMOVABLE`.
    pub(crate) flags: u32,
    /// The hull's middle.
    pub(crate) center: Vec2,
    pub(crate) rotation: Unit,
}

impl Proxy {
    /// The furthest that the shape advances when its body turns by up to `turn` radians, which is not negative.
    #[inline(always)]
    pub(crate) fn swing(&self, turn: Fx) -> Fx {
        Fx::raw(((i128::from(turn.to_bits()) * i128::from(self.swing_radius.to_bits())) >> Fx::FRACTION_BITS) as i64)
            .min(self.max_swing)
    }

    #[inline(always)]
    pub(crate) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether the two are close enough to test, on different bodies, and in each other's masks.
    #[inline(always)]
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        self.bounds.meets(&other.bounds)
            & (self.body != other.body)
            & (self.layers & other.mask != 0)
            & (other.layers & self.mask != 0)
    }
}
