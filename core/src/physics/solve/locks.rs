//! Bodies with a locked axis, in the contact solver.
//!
//! Such a body has infinite mass along that axis, and its contacts' rows say so. The kernel has no such notion: it moves
//! the body rightly along the free axis, and wrongly along the locked one. So the batches that hold one run a lane at a
//! time, and each lane clears what it did to locked axes. No other batch pays for this.

use super::Solver;
use super::kernel::Batch;
use super::passes::{Pass, run_lane};
use crate::math::lanes::{BATCH, BodyVelocity};

/// `axes` is as `BodyRecord::locked_axes`.
fn clear<T: Default>(parts: &mut [T; 4], axes: u32) {
    (0..2).filter(|axis| axes >> axis & 1 == 1).for_each(|axis| parts[axis] = T::default());
}

impl Batch {
    /// To be called once a lane has changed its bodies' velocities.
    #[inline]
    pub(super) fn hold_locked_axes(&self, lane: usize, bodies: &mut [BodyVelocity]) {
        for side in (0..2).take_while(|_| self.locks != 0) {
            clear(&mut bodies[self.slots[side].0[lane] as usize].now, self.locks >> (4 * lane + 2 * side));
        }
    }
}

impl Solver<'_> {
    /// Sets `Batch::locks`.
    #[cold]
    pub(super) fn mark_locked_lanes(&mut self) {
        for batch in &mut self.batches[..self.batch_count] {
            for (lane, side) in (0..BATCH).flat_map(|lane| [(lane, 0), (lane, 1)]) {
                let axes = self.dampings[batch.slots[side].0[lane] as usize].locked_axes;
                batch.locks |= u32::from(axes) << (4 * lane + 2 * side);
            }
        }
    }

    /// As `run`, in a step that has such bodies.
    #[cold]
    pub(super) fn run_with_locks(&mut self, pass: impl Pass) {
        let mut start = 0;
        for index in 0..self.batch_count {
            if self.batches[index].locks != 0 {
                self.run_batches(pass, core::mem::replace(&mut start, index + 1)..index);
                let batch = &mut self.batches[index];
                for lane in 0..batch.len as usize {
                    run_lane(pass, batch, lane, &mut self.speeds);
                    batch.hold_locked_axes(lane, &mut self.speeds);
                }
            }
        }
        self.run_batches(pass, start..self.batch_count);
    }

    /// After the solve, takes back what the corrections of whole groups of bodies did to locked axes.
    #[inline]
    pub(crate) fn hold_locked_axes(&mut self) {
        for slot in (1..self.slot_count).take_while(|_| self.any_locked) {
            let axes = self.dampings[slot].locked_axes.into();
            clear(&mut self.speeds[slot].now, axes);
            clear(&mut self.integrators[slot].sums, axes);
        }
    }
}
