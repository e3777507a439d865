//! Converts a lane's impulses back to wide numbers as the step ends.

use super::{JointBatch, at, role};
use crate::math::lanes::BATCH;
use crate::physics::model::contact::LENGTH_BITS;
use crate::physics::model::formats::{JOINT_IMPULSES, MAX_JOINT_IMPULSE};
use crate::physics::solve::bodies::FROM_FX;
use crate::physics::solve::joints::constraint::{LOWER, MOTOR, SPRING, UPPER};

impl JointBatch {
    /// A lane's last impulses and its totals, as `JointConstraint` has them.
    #[inline(always)]
    pub(in super::super) fn outcome(&self, lane: usize) -> ([i64; JOINT_IMPULSES], [i64; 3]) {
        let lane = lane % BATCH;
        let get = |place: usize| i64::from(self.columns[place].0[lane]);
        let has = |role: i32| self.columns[at::ROLES].0[lane] & role != 0;
        // The twist's scale is π/2 times the length that the angle's row is scaled by.
        let angle_bits = (get(at::TWIST_SCALE) | 1).ilog2() + FROM_FX - LENGTH_BITS;
        let angle = |impulse: i64| (impulse << angle_bits).clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE);
        let (first, second, third) = (get(at::IMPULSES), get(at::IMPULSES + 1), get(at::IMPULSES + 2));
        let (mut stored, mut free_bits) = ([0; JOINT_IMPULSES], FROM_FX);
        if has(role::HAS_AXIS) {
            // A joint with an axis holds the first row or the third, and never both.
            stored[0] = (first + third) << FROM_FX;
            (stored[1], stored[MOTOR]) = if has(role::AXLE) { (0, angle(second)) } else { (angle(second), 0) };
        } else {
            (stored[0], stored[1], stored[2]) = (second << FROM_FX, first << FROM_FX, angle(third));
            free_bits = angle_bits;
        }
        if has(role::FREE) {
            let limit = get(at::LIMIT_IMPULSE) << free_bits;
            (stored[LOWER], stored[UPPER]) = (limit.max(0), -limit.min(0));
            stored[SPRING] = get(at::SPRING_IMPULSE) << free_bits;
            stored[MOTOR] += get(at::MOTOR_IMPULSE) << free_bits;
        }
        let [x, y, turning] = &self.totals;
        (stored, [x[lane] << FROM_FX, y[lane] << FROM_FX, turning[lane] << angle_bits])
    }
}
