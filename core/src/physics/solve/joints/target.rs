//! Sequential impulses for a target joint: a point and an angle, each with a bound on its impulse.
//!
//! The point's two rows are one block whose impulse is clamped by its length, so the force is the same in any direction.
//! With a spring both are soft: see `Softness`. Without, they only stop the relative motion, which is dry friction.

use super::constraint::{JointConstraint, MOTOR, SPRING};
use super::jacobian::BodyPair;
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::solve::timing::{Softness, Timing};
use crate::{Fx, Vec2};

impl JointConstraint {
    /// `is_relaxing` once the bodies have moved, when solving a spring again would only damp it.
    pub(super) fn solve_target(&mut self, ends: &mut BodyPair, timing: &Timing, is_relaxing: bool) {
        let spring = self.uses(SPRING).then_some(self.free.spring);
        if is_relaxing && spring.is_some() {
            return;
        }
        let Softness { scale, rate } = spring.unwrap_or(Softness { scale: 1 << UNIT_BITS, rate: 0 });
        let soften = |value: i64| round::mul_shift(value, scale.into(), UNIT_BITS);
        // The speed at which the spring closes a unit of error, softened already.
        let stiffness = Fx::raw(soften((i64::from(rate) * i64::from(timing.rate)) << (Fx::FRACTION_BITS - UNIT_BITS)));

        let (angle, most) = (self.free.driven, self.free.motor_impulse);
        let excess = soften(ends.speed(&angle.row)) + (self.free.value * stiffness).to_bits();
        let new = (soften(self.impulses[MOTOR]) - angle.impulse_for(excess)).clamp(-most, most);
        ends.apply([&angle.row], [new - core::mem::replace(&mut self.impulses[MOTOR], new)]);

        // A well damped spring comes no faster than half its force can brake, or a weak one would overshoot all the same.
        // With `Softness`, this test is ζ ≥ 1/2.
        let is_damped = i64::from(rate) * i64::from((1 << UNIT_BITS) - scale) <= i64::from(scale) << UNIT_BITS;
        let braking = (self.free.limits[0] * timing.rate as i32 * self.anchors.gap.length()).sqrt();
        let fastest = if is_damped { Fx::raw(soften(braking.to_bits())).min(MAX_SPEED) } else { MAX_SPEED };
        let pull = (self.anchors.gap * stiffness).clamp_length(fastest).bits();
        let drops = self.block.solve(both!(|i| soften(ends.speed(&self.block.rows[i])) + [pull.0, pull.1][i]));
        let [x, y] = both!(|i| soften(self.impulses[i]).saturating_sub(drops[i]));
        let (x, y) = Vec2::raw(x, y).clamp_length(self.free.limits[0]).bits();
        ends.apply(self.block.rows(), both!(|i| [x, y][i] - core::mem::replace(&mut self.impulses[i], [x, y][i])));
    }
}
