//! How much of each pool has been used.

use super::state::State;

/// A world starts with room for this many of each thing, so that a small game's first hit or despawn allocates nothing.
pub(crate) const FIRST_ROOM: u32 = 64;

/// How many slots of each pool have been used. Whatever is indexed by a slot needs that much room.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SlotCounts {
    pub(crate) bodies: u32,
    pub(crate) shapes: u32,
    pub(crate) joints: u32,
    pub(crate) projectiles: u32,
}

impl SlotCounts {
    #[inline]
    pub(crate) fn of(state: &State<'_>) -> Self {
        Self {
            bodies: state.bodies.used(),
            shapes: state.shapes.used(),
            joints: state.joints.used(),
            projectiles: state.projectiles.used(),
        }
    }

    #[inline]
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            bodies: self.bodies.max(other.bodies),
            shapes: self.shapes.max(other.shapes),
            joints: self.joints.max(other.joints),
            projectiles: self.projectiles.max(other.projectiles),
        }
    }
}
