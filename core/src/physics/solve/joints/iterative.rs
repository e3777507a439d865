//! Sequential impulses for one joint of any kind.
//!
//! The held rows are solved as one block, and are a stiff spring: see `Softness`. The spring, the motor and the limits go
//! first, each as if the block held.

use super::constraint::{JointConstraint, LOWER, MOTOR, SPRING, UPPER};
use super::jacobian::{BodyPair, FreeAxis};
use crate::math::lanes::BodyVelocity;
use crate::math::{UNIT_BITS, round};
use crate::physics::model::formats::MAX_JOINT_IMPULSE;
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::solve::timing::{Softness, Timing};

impl JointConstraint {
    /// The impulses along the free row and the motor's.
    #[inline(always)]
    fn free_impulses(&self) -> [i64; 2] {
        [self.impulses[SPRING] + self.impulses[LOWER] - self.impulses[UPPER], self.impulses[MOTOR]]
    }

    pub(super) fn warm_start(&self, bodies: &mut [BodyVelocity]) {
        let mut ends = BodyPair::load(bodies, self.slots, self.linear);
        if self.has_free_rows() {
            ends.apply([&self.free.along.row, &self.free.driven.row], self.free_impulses());
        }
        let [first, second, third, ..] = self.impulses;
        match self.held {
            1 => ends.apply(self.block.rows(), [first]),
            2 => ends.apply(self.block.rows(), [first, second]),
            3 => ends.apply(self.block.rows(), [first, second, third]),
            _ => {}
        }
        ends.store(bodies, self.slots);
    }

    /// With `push`, errors are closed softly. Without, only their growth is stopped.
    pub(super) fn solve(&mut self, bodies: &mut [BodyVelocity], timing: &Timing, push: Option<Softness>) {
        let ends = &mut BodyPair::load(bodies, self.slots, self.linear);
        if self.is_target() {
            self.solve_target(ends, timing, push.is_none());
            return ends.store(bodies, self.slots);
        }
        if self.has_free_rows() {
            self.solve_free(ends, timing, push);
        }
        match self.held {
            1 => self.solve_block::<1>(ends, timing, push),
            2 => self.solve_block::<2>(ends, timing, push),
            3 => self.solve_block::<3>(ends, timing, push),
            _ => {}
        }
        ends.store(bodies, self.slots);
    }

    fn solve_block<const N: usize>(&mut self, ends: &mut BodyPair, timing: &Timing, push: Option<Softness>) {
        let mut speeds: [i64; N] = core::array::from_fn(|i| ends.speed(&self.block.rows[i]));
        if push.is_some() {
            (0..N).for_each(|i| speeds[i] += closing(self.errors[i], timing));
        }
        let (drops, bounded) =
            (self.block.solve(speeds), |impulse: i64| impulse.clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE));
        let rigid: [i64; N] = core::array::from_fn(|i| bounded(self.impulses[i].wrapping_sub(drops[i])));
        let [first, second] =
            if self.has_free_rows() && push.is_some() { self.free.along.balancing(&rigid) } else { [0; 2] };
        let changes: [i64; N] = core::array::from_fn(|i| {
            let firm = [first, second, 0][i];
            let new = bounded(firm + soften(rigid[i] - firm, push));
            new - core::mem::replace(&mut self.impulses[i], new)
        });
        ends.apply(self.block.rows(), changes);
    }

    fn solve_free(&mut self, ends: &mut BodyPair, timing: &Timing, push: Option<Softness>) {
        let (free, rate) = (self.free, i64::from(timing.rate));
        // Solving a spring again after the move would only damp it.
        if self.uses(SPRING) && push.is_some() {
            // Scaled before the mass is applied, because a soft spring's rigid impulse is far out of range.
            let pull = round::mul_shift((free.value - free.rest).to_bits(), free.spring.rate.into(), UNIT_BITS);
            let speed = soften(
                free.along.speed(ends, &self.block) + pull.saturating_mul(rate).clamp(-(1 << 60), 1 << 60),
                Some(free.spring),
            );
            let new = soften(self.impulses[SPRING], Some(free.spring)) - free.along.impulse_for(speed);
            self.set_impulse(ends, SPRING, &free.along, 1, new.clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE));
        }
        if self.uses(MOTOR) {
            let excess = free.driven.speed(ends, &self.block) - self.motor_target(timing);
            let new = self.impulses[MOTOR] - free.driven.impulse_for(excess);
            self.set_impulse(ends, MOTOR, &free.driven, 1, new.clamp(-free.motor_impulse, free.motor_impulse));
        }
        for (place, sign) in [(LOWER, 1), (UPPER, -1)] {
            if self.uses(place) {
                // A speculative limit: the room may be used up within the substep, and no faster.
                let room = self.room(place);
                let push = push.filter(|_| room <= 0);
                let bias = push.map_or(self.allowed_speed(place, timing), |_| closing(room, timing));
                let new =
                    self.impulses[place] - free.along.impulse_for(sign * free.along.speed(ends, &self.block) + bias);
                self.set_impulse(ends, place, &free.along, sign, soften(new.clamp(0, MAX_JOINT_IMPULSE), push));
            }
        }
    }

    fn set_impulse(&mut self, ends: &mut BodyPair, place: usize, row: &FreeAxis, sign: i64, new: i64) {
        let change = new - core::mem::replace(&mut self.impulses[place], new);
        if change != 0 {
            row.apply(ends, &self.block, &mut self.impulses, sign * change);
        }
    }

    /// Adds the substep's impulses to the totals.
    pub(super) fn add_to_totals(&mut self) {
        for place in 0..usize::from(self.held) {
            self.add_to_total(self.block.rows[place].direction, self.impulses[place]);
        }
        if self.has_free_rows() {
            let [along, driven] = self.free_impulses();
            self.add_to_total(self.free.along.row.direction, along);
            self.add_to_total(self.free.driven.row.direction, driven);
        }
    }
}

/// The speed at which a joint closes `error`, held within the speed limit.
#[inline(always)]
pub(super) fn closing(error: i64, timing: &Timing) -> i64 {
    let most = MAX_SPEED.to_bits();
    round::mul_shift(error.clamp(-most, most), timing.joint_closing, UNIT_BITS).clamp(-most, most)
}

#[inline(always)]
fn soften(rigid: i64, softness: Option<Softness>) -> i64 {
    softness.map_or(rigid, |softness| round::mul_shift(rigid, softness.scale.into(), UNIT_BITS))
}
