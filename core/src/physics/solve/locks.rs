//! Bodies with a locked axis, in the contact solver.
//!
//! Such a body has infinite mass along that axis, and its contacts' rows say so. The kernel has no such notion: it moves
//! the body rightly along the free axis, and wrongly along the locked one. So the batches that hold one run a lane at a
//! time, and each lane clears what it did to locked axes. No other batch pays for this.

use super::kernel::Batch;
use super::passes::{Pass, run_lane};
use super::row::at;
use super::{MAX_GAP, Solver};
use crate::math::both;
use crate::math::lanes::{BATCH, BodyVelocity};
use crate::physics::model::formats::TURN_BITS;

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

    /// A lock bears an overlap that no push can undo. Pushing all the same would build up a load, and friction with it. So
    /// where neither body gives along the normal, this takes out the part of the overlap that turning cannot undo either,
    /// and the part of the impulses that turns nothing.
    fn ease_if_jammed(&mut self, lane: usize) {
        let get = |place: usize| i64::from(self.row.as_flattened()[place].0[lane]);
        let gives = |side: usize| {
            let push = both!(|axis| get([at::PUSH_A, at::PUSH_B][side] + axis).abs());
            let is_free = |axis: &usize| self.locks >> (4 * lane + 2 * side + axis) & 1 == 0;
            (0..2).filter(is_free).any(|axis| push[axis] * 32 > push[0] + push[1])
        };
        if self.locks >> (4 * lane) & 15 == 0 || gives(0) || gives(1) {
            return;
        }
        // For each point, the spin that it gives the body that turns the more.
        let [of_a, of_b] = [at::TURNS_A, at::TURNS_B].map(|place| both!(|point| get(place + point)));
        let size = |turns: [i64; 2]| turns[0].abs().max(turns[1].abs());
        let turns = if size(of_a) > size(of_b) { of_a } else { of_b };
        let [gaps, impulses] =
            [&self.gaps[..], &self.impulses].map(|rows| both!(|point| i64::from(rows[point].0[lane])));
        let (gaps, impulses) = if size(turns) < 1 << (TURN_BITS - 6) {
            (gaps.map(|gap| gap.max(0)), [0; 2])
        } else if turns[0].signum() * turns[1].signum() < 0 {
            // Pushes in this proportion cancel, and this mean of the gaps is the same however the body turns.
            let weights = [turns[1].abs(), turns[0].abs()];
            let overlap = ((gaps[0] * weights[0] + gaps[1] * weights[1]) / (weights[0] + weights[1])).min(0);
            let kept =
                |point: usize| (impulses[point] - impulses[1 - point] * weights[point] / weights[1 - point]).max(0);
            (gaps.map(|gap| (gap - overlap).min(MAX_GAP.into())), both!(|point| kept(point)))
        } else {
            return;
        };
        for point in 0..2 {
            (self.gaps[point].0[lane], self.impulses[point].0[lane]) = (gaps[point] as i32, impulses[point] as i32);
        }
    }
}

impl Solver<'_> {
    /// Sets `Batch::locks`, once the batches are filled.
    #[cold]
    pub(super) fn mark_locked_lanes(&mut self) {
        for batch in &mut self.batches[..self.batch_count] {
            for (lane, side) in (0..BATCH).flat_map(|lane| [(lane, 0), (lane, 1)]) {
                let axes = self.dampings[batch.slots[side].0[lane] as usize].locked_axes;
                batch.locks |= u32::from(axes) << (4 * lane + 2 * side);
            }
            (0..BATCH).for_each(|lane| batch.ease_if_jammed(lane));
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
