//! A shape's proxy: its pose and bounds in the world, derived from the state.

use bytemuck::{Pod, Zeroable};

use super::active::Sweep;
use crate::geometry::{Bounds, Movement, rotation_by};
use crate::math::Unit;
use crate::physics::model::shape::SENSOR;
use crate::{Angle, Fx, Vec2};

/// Among a proxy's flags: contacts cannot move its body.
pub(crate) const IMMOVABLE: u32 = 1 << 31;
/// Among a proxy's flags: its body is `fast`, like a bullet in Box2D.
pub(crate) const FAST_BODY: u32 = 1 << 30;

/// Among a proxy's flags: its core fills its own bounding box, as that of a disc, a rectangle or an upright capsule does.
pub(super) const FILLS_BOX: u32 = 1 << 29;
/// Among a proxy's flags: its middle is its body's centre of mass.
pub(super) const CENTRED: u32 = 1 << 28;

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
    /// Around the shape and half the speculative distance. During a step, around its whole sweep.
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
    /// During a step, the body's slot in the `ActiveSet`. Zero for one that is static or asleep.
    pub(crate) slot: u32,
    /// The shape's flags, and those above.
    pub(crate) flags: u32,
    /// The hull's middle.
    pub(crate) center: Vec2,
    pub(crate) rotation: Unit,
}

impl Proxy {
    /// The furthest that the shape advances in any direction while its body turns by `turn` radians, either way.
    #[inline(always)]
    pub(crate) fn swing(&self, turn: Fx) -> Fx {
        let arc = (i128::from(turn.to_bits().abs()) * i128::from(self.swing_radius.to_bits())) >> Fx::FRACTION_BITS;
        debug_assert!(i64::try_from(arc).is_ok(), "turns are at most a few hundred radians, and radii 300 m");
        Fx::raw(arc as i64).min(self.max_swing)
    }

    /// The sweep's turn, or zero for a disc that turns about its own centre.
    #[inline(always)]
    pub(crate) fn effective_turn(&self, sweep: &Sweep) -> Fx {
        if self.swing_radius == Fx::ZERO { Fx::ZERO } else { sweep.turn }
    }

    /// How the shape moves when its body takes `sweep`.
    #[inline]
    pub(crate) fn movement(&self, sweep: &Sweep) -> Movement {
        Movement { arm: self.center.minus(self.anchor), travel: sweep.travel, turn: self.effective_turn(sweep) }
    }

    /// The proxy with its pose at `fraction` of `sweep`, which may be negative. Its bounds and `angle` stay as they are.
    pub(crate) fn advanced(&self, sweep: &Sweep, fraction: Fx) -> Self {
        let Movement { arm, travel, turn } = self.movement(sweep);
        let (anchor, rotation) = (self.anchor.plus(travel * fraction), rotation_by(turn * fraction));
        Self { anchor, center: anchor.plus(rotation.rotate(arm)), rotation: rotation.turn(self.rotation), ..*self }
    }

    /// Whether it is static or kinematic.
    #[inline(always)]
    pub(crate) fn is_level(&self) -> bool {
        matches!(self.class, class::STATIC | class::KINEMATIC)
    }

    /// Whether anything can have a contact with it.
    #[inline(always)]
    pub(crate) fn can_collide(&self) -> bool {
        !self.has(SENSOR) && self.mask != 0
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
