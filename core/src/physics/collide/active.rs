//! The bodies that take part in a step: the kinematic ones, and the dynamic ones that are awake.
//!
//! Each gets a *slot* for the step, a dense index like that of Box2D's awake set. Slot 0 stands for every body that is
//! static or asleep, so that no stage needs a branch for those.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::math::round;
use crate::physics::model::body_record::Motion;
use crate::physics::model::extent::SlotCounts;
use crate::storage::Buf;
use crate::{Capacity, Error, Fx, Memory, Vec2};

/// A body's motion over the step: until the solve, as its velocity and forces predict it, and afterwards as it was.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sweep {
    /// Of the centre of mass.
    pub(crate) travel: Vec2,
    /// Anticlockwise about the centre of mass, in radians. At the limits of spin and tick rate it reaches 10.
    pub(crate) turn: Fx,
}

impl Sweep {
    /// Replaces the prediction with the motion from `start` to `end`.
    #[inline(always)]
    pub(crate) fn set_actual(&mut self, start: &Motion, end: &Motion, tick_rate: u32) {
        let mut turn = (end.angle - start.angle).to_radians();
        // Angles wrap, so the mean of the two spins tells how many whole turns a fast spinner made as well. A frozen body
        // keeps its spin, but neither turns nor was predicted to.
        let (spins, scale) = (start.spin.to_bits() + end.spin.to_bits(), 2 * i64::from(tick_rate));
        let missing = spins - turn.to_bits() * scale;
        if missing.abs() > Fx::PI.to_bits() * scale && (turn, self.turn) != (Fx::ZERO, Fx::ZERO) {
            turn += Fx::PI * 2 * round::div(missing, 2 * Fx::PI.to_bits() * scale) as i32;
        }
        *self = Self { travel: end.center.minus(start.center), turn };
    }

    /// A part of the sweep.
    pub(crate) fn times(&self, fraction: Fx) -> Self {
        Self { travel: self.travel * fraction, turn: self.turn * fraction }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ActiveBody {
    sweep: Sweep,
    body: u32,
    /// One if its result is copied from an earlier run of this step.
    reused: u32,
}

pub(crate) struct ActiveSet<'s> {
    /// By slot.
    bodies: Buf<'s, ActiveBody>,
    slot_count: usize,
    /// By body. An entry is stale unless its slot points back at the body, so nothing is cleared between steps.
    slot_of: Buf<'s, u32>,
}

impl<'s> ActiveSet<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let bodies = memory.take(memory.room(capacity.slots()).max(1))?;
        Ok(Self { bodies, slot_count: 1, slot_of: memory.take_growing(capacity.bodies as usize)? })
    }

    pub(crate) fn grow(&mut self, extent: SlotCounts) {
        self.slot_of.grow(extent.bodies as usize);
    }

    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.bodies.grow(slots);
    }

    pub(crate) fn clear(&mut self) {
        self.slot_count = 1;
    }

    /// Gives `body` the next slot.
    #[inline(always)]
    pub(crate) fn push(&mut self, body: u32, sweep: Sweep) -> u32 {
        debug_assert_eq!(self.slot_of(body), 0, "a body has one slot");
        let slot = self.slot_count;
        self.slot_count += 1;
        self.bodies.grow(self.slot_count);
        self.bodies[slot] = ActiveBody { sweep, body, reused: 0 };
        self.slot_of[body as usize] = slot as u32;
        slot as u32
    }

    /// The slots that hold a body.
    #[inline(always)]
    pub(crate) fn slots(&self) -> Range<u32> {
        1..self.slot_count as u32
    }

    /// The length of an array that goes by slot, slot 0 included.
    #[inline(always)]
    pub(crate) fn slot_count(&self) -> usize {
        self.slot_count
    }

    /// The body's slot, or zero if it has none in this step.
    #[inline]
    pub(crate) fn slot_of(&self, body: u32) -> u32 {
        let slot = self.slot_of[body as usize];
        if self.slots().contains(&slot) && self.body_in(slot) == body { slot } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn body_in(&self, slot: u32) -> u32 {
        self.bodies[slot as usize].body
    }

    #[inline(always)]
    pub(crate) fn sweep(&self, slot: u32) -> &Sweep {
        &self.bodies[slot as usize].sweep
    }

    #[inline(always)]
    pub(crate) fn sweep_mut(&mut self, slot: u32) -> &mut Sweep {
        debug_assert_ne!(slot, 0, "slot 0 never moves");
        &mut self.bodies[slot as usize].sweep
    }

    pub(crate) fn set_reused(&mut self, slot: u32, reused: bool) {
        self.bodies[slot as usize].reused = reused.into();
    }

    /// Whether the body's result is copied from an earlier run of this step. See `island::reuse`.
    #[inline(always)]
    pub(crate) fn is_reused(&self, slot: u32) -> bool {
        self.bodies[slot as usize].reused != 0
    }

    /// Whether that of a joint between these slots is.
    #[inline(always)]
    pub(crate) fn is_joint_reused(&self, [a, b]: [u32; 2]) -> bool {
        self.is_reused(a) | self.is_reused(b)
    }
}
