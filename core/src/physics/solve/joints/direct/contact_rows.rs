//! The rows of a contact that presses on a light body of an articulation: one for each point, and one for friction.
//!
//! The contact solver cannot bear such a contact, because it sees only the light body's mass. The contact keeps its lane in
//! its batch, which follows its gaps and reports its impulses, but the lane is disarmed so that it moves no body.

use super::cholesky::{BITS, ONE};
use super::row::{MAX_ERROR, Row, rescale};
use super::system::Stage;
use crate::math::lanes::{BATCH, BodyVelocity};
use crate::math::{UNIT_BITS, both};
use crate::physics::model::formats::{GAP_BITS, MAX_IMPULSE, SPEED_BITS};
use crate::physics::solve::kernel::Batch;
use crate::physics::solve::row::{RATIO_BITS, at};

const FRICTION: usize = 2;
/// Friction may pass its cone by two to minus this power of the bound. Each tightening costs a factorization.
const CONE_TOLERANCE_BITS: u32 = 4;
/// An overlap beyond this, about half a millimetre, is pushed out.
const RESTING_DEPTH: i64 = ONE / 8;
/// Each substep pushes out the overlap over this.
const PUSH_OUT_SUBSTEPS: i64 = 16;
/// In metres a second. It is slow, because a corner that is wedged between two links leaves many times as fast.
const MAX_PUSH_OUT: i64 = ONE / 2;

/// One contact in its batch.
pub(super) struct Lane<'a> {
    batch: &'a mut Batch,
    lane: usize,
}

impl<'a> Lane<'a> {
    /// `lane` is counted over all batches.
    #[inline(always)]
    pub(super) fn new(batches: &'a mut [Batch], lane: u32) -> Self {
        Self { batch: &mut batches[lane as usize / BATCH], lane: lane as usize % BATCH }
    }

    #[inline(always)]
    fn get(&self, place: usize) -> i64 {
        self.batch.row.as_flattened()[place].0[self.lane].into()
    }

    pub(super) fn has_restitution(&self) -> bool {
        self.get(at::RESTITUTION) != 0
    }

    /// Its rows, with friction last. `impulses` are the contact's from the last step.
    pub(super) fn rows(
        &self,
        source: u32,
        nodes: [u32; 2],
        reduced_mass: i64,
        impulses: [i32; 3],
    ) -> impl Iterator<Item = Row> {
        let get = |place: usize| self.get(place) << (BITS - UNIT_BITS);
        let [x, y] = both!(|axis| get(at::NORMAL + axis));
        // A point that is not in use has no mass.
        (0..=FRICTION).filter(|&place| self.get(at::MASSES + place) != 0).map(move |place| {
            let mut row = Row::new(source, place, nodes, reduced_mass);
            row.direction = if place == FRICTION { [-y, x] } else { [x, y] };
            row.arms = [get(at::ARMS_A + place), get(at::ARMS_B + place)];
            row.is_one_sided = (place != FRICTION).into();
            row.impulse = row.import(impulses[place].into(), SPEED_BITS);
            row.bound = -i8::from(row.impulse == 0);
            row
        })
    }

    /// Zeroes the batch's copy of every coefficient that turns a speed into an impulse or an impulse into a speed, and of
    /// the restitution. The contact solver's passes then leave the bodies and the points' impulses as they are.
    pub(super) fn disarm(&mut self) {
        let coefficients = self.batch.row.as_flattened_mut();
        for place in (at::PUSH_A..at::FRICTION).chain([at::RESTITUTION]) {
            coefficients[place].0[self.lane] = 0;
        }
        coefficients[at::SOFT_SCALE].0[self.lane] = 1 << UNIT_BITS;
    }

    /// Sets the rows up for a pass. A point may close its gap within the substep, and no faster.
    pub(super) fn aim(&self, rows: &mut [Row], speeds: &[BodyVelocity], stage: Stage) {
        let ends = both!(|side| &speeds[self.batch.slots[side].0[self.lane] as usize]);
        let grip = self.grip(rows);
        for row in rows {
            let place = usize::from(row.place);
            row.applied = if stage == Stage::Solve { 0 } else { row.impulse };
            row.base = if place == FRICTION { row.impulse } else { row.applied };
            let allowed = if place == FRICTION {
                row.max_impulse = grip;
                if grip == 0 {
                    row.bound = -1;
                }
                self.get(at::SURFACE) << (BITS - SPEED_BITS)
            } else {
                let gap = i64::from(self.batch.gaps[place].0[self.lane]) << (BITS - GAP_BITS);
                let depth = if stage == Stage::Solve { (-gap - RESTING_DEPTH).max(0) } else { 0 };
                row.correction = -(depth / PUSH_OUT_SUBSTEPS).min(MAX_PUSH_OUT);
                // The batch's gap is from before the move until the contact solver has relaxed.
                let opened = if stage == Stage::Relax { row.speed(ends.map(|end| end.moved)) } else { 0 };
                (gap + opened).clamp(0, MAX_ERROR)
            };
            row.error = row.speed(ends.map(|end| end.now)) + allowed;
        }
    }

    /// The most friction that the points' impulses allow.
    fn grip(&self, rows: &[Row]) -> i64 {
        let load: i64 = rows.iter().filter(|row| row.is_one_sided == 1).map(|row| row.impulse.max(0)).sum();
        rescale(i128::from(load) * i128::from(self.get(at::FRICTION)), -(RATIO_BITS as i32), MAX_ERROR)
    }

    /// Lowers the friction's bound if the solve has left it outside its cone, and says whether it did.
    pub(super) fn limit_friction(&self, rows: &mut [Row]) -> bool {
        let grip = self.grip(rows);
        let is_outside = |row: &Row| row.is_one_sided == 0 && row.impulse.abs() > grip + (grip >> CONE_TOLERANCE_BITS);
        let Some(friction) = rows.last_mut().filter(|row| is_outside(row)) else { return false };
        (friction.max_impulse, friction.bound) = (grip, friction.impulse.signum() as i8);
        true
    }

    /// Leaves the rows' impulses in the batch.
    pub(super) fn write(&mut self, rows: &[Row]) {
        for row in rows {
            let (place, impulse) = (usize::from(row.place), row.export(SPEED_BITS, MAX_IMPULSE.into()) as i32);
            self.batch.impulses[place].0[self.lane] = if place == FRICTION { impulse } else { impulse.max(0) };
        }
    }
}
