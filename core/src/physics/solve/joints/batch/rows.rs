//! Builds a batch's rows, effective masses and biases for the bodies' present poses.
//!
//! Each lane follows its own two bodies, by the speeds that they moved at, so no pose is looked up. With `a` for a row's
//! arms, the response between two rows is `K = Σ a a' / inertia`, and one more between a linear row and itself, in units of
//! the inverse reduced mass.

use super::functions::{cos_sin, direction, negate, reciprocal, resolve, rotate, times};
use super::{ARM_BITS, Group, JointBatch, RATE_BITS, SCALE_BITS, at, role};
use crate::math::lanes::{BATCH, BodyVelocity, Lanes, Work, clamp, dot, narrow_limited};
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::contact::LENGTH_BITS;
use crate::physics::model::formats::{SPEED_BITS, TURN_BITS};
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::solve::bodies::FROM_FX;
use crate::physics::solve::row::RATIO_BITS;
use crate::physics::solve::timing::Timing;

/// The fastest that an error is closed.
const MAX_CLOSING: i32 = (MAX_SPEED.to_bits() >> FROM_FX) as i32;
/// Bounds a spring's bias and the speed that a limit allows. No row is as fast.
pub(super) const MAX_BIAS: i32 = 4 * MAX_CLOSING;
/// Below all that `narrow_limited` saturates at, which differs a little between a value and its negative.
const SATURATED_ARM: i32 = (4 << ARM_BITS) - (2 << (32 - SCALE_BITS));
/// The fraction bits of the length of a substep.
const SUBSTEP_BITS: u32 = 38;

/// Builds the rows of all the batches.
pub(in super::super) struct Rebuild<'a> {
    pub(in super::super) batches: &'a mut [JointBatch],
    /// The bodies, if they have just moved through a substep.
    pub(in super::super) moved: Option<&'a [BodyVelocity]>,
    pub(in super::super) timing: &'a Timing,
}

impl Work for Rebuild<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // There are at most 3,840 substeps in a second, so the rates fit.
        let rate = (self.timing.rate << RATE_BITS) as i32;
        let closing = round::shift(self.timing.joint_closing, UNIT_BITS - RATE_BITS) as i32;
        let substep = round::div(1 << SUBSTEP_BITS, self.timing.rate.into()) as i32;
        // Each stage is one long chain of dependent instructions. In a short loop the CPU overlaps those of several batches.
        for batches in self.batches.chunks_mut(8) {
            if let Some(bodies) = self.moved {
                for_each_group!(batches, |group| group.follow(bodies, substep));
            }
            for_each_group!(batches, |group| group.place(rate, closing));
            for_each_group!(batches, |group| group.factor_first());
            for_each_group!(batches, |group| group.invert_block());
            for_each_group!(batches, |group| group.find_reactions());
            for_each_group!(batches, |group| group.invert_third());
        }
    }
}

/// The speed that covers `length` at `rate`, within `limit`.
#[inline(always)]
fn speed_over<L: Lanes>(length: L, rate: L, limit: i32) -> L {
    clamp(narrow_limited(length.mul(rate), LENGTH_BITS + RATE_BITS - SPEED_BITS), limit)
}

impl<L: Lanes> Group<'_, L> {
    /// Moves the poses through a substep.
    #[inline(always)]
    fn follow(&mut self, bodies: &[BodyVelocity], substep: i32) {
        let ends = both!(|side| L::gather(bodies, &self.columns[at::SLOTS + side], self.lane, true));
        both!(|i| {
            let travel = times(ends[1][i].sub(ends[0][i]), L::splat(substep), SUBSTEP_BITS + SPEED_BITS - LENGTH_BITS);
            self.set(at::SPAN + i, self.get(at::SPAN + i).add(travel));
            let turn = times(ends[i][2], self.get(at::TURN_SCALES + i), SCALE_BITS);
            self.set(at::ANGLES + i, self.get(at::ANGLES + i).add(turn));
        });
    }

    /// Finds the axis, the arms and the errors.
    #[inline(always)]
    fn place(&mut self, rate: i32, closing: i32) {
        let (zero, angles) = (L::splat(0), both!(|side| self.get(at::ANGLES + side)));
        let mut levers = [[zero; 2]; 2];
        if self.any(role::HAS_LEVER) {
            let rotations = cos_sin(angles);
            levers = both!(|side| rotate(rotations[side], both!(|axis| self.get(at::LEVERS + 2 * side + axis))));
        }
        let mut gap = both!(|axis| self.get(at::SPAN + axis).add(levers[1][axis]).sub(levers[0][axis]));
        if self.any(role::HAS_AXIS) {
            let mut axis = [L::splat(1 << UNIT_BITS), zero];
            if self.any(role::SLIDES) {
                let [turned] = cos_sin([angles[0].add(self.get(at::AXIS))]);
                axis = both!(|i| self.pick(role::SLIDES, turned[i], axis[i]));
                // See `kinds::slide`.
                levers[0] = both!(|i| levers[0][i].add(self.only(role::SLIDES, gap[i])));
            }
            if self.any(role::SWINGS) {
                let between = direction(gap);
                axis = both!(|i| self.pick(role::SWINGS, between[i], axis[i]));
            }
            both!(|i| self.set(at::DIRECTION + i, axis[i]));
            (gap, levers) = (resolve(axis, gap), both!(|side| resolve(axis, levers[side])));
        }
        both!(|side| {
            // Only a slider's arm can outgrow its format within a step, and it then stays at the bound.
            let [across, along] = both!(|i| clamp(
                narrow_limited(levers[side][i].mul(self.get(at::ARM_SCALES + side)), SCALE_BITS),
                SATURATED_ARM
            ));
            let [second, third] = self.in_order(negate(along), self.get(at::ANGLE_ARMS + side));
            self.set_arm(0, side, across);
            self.set_arm(1, side, second);
            if self.has_third() {
                self.set_arm(2, side, third);
            }
        });
        let twist = if self.any(role::HAS_AXIS) || self.has_third() {
            times(angles[1].sub(angles[0]).sub(self.get(at::ZERO)), self.get(at::TWIST_SCALE), UNIT_BITS)
        } else {
            zero
        };
        let [second, value] = self.in_order(gap[0], twist);
        let biases = both!(|row| speed_over([gap[1], second][row], L::splat(closing), MAX_CLOSING));
        both!(|row| self.set(at::BIASES + row, biases[row]));
        if self.any(role::HOLDS[2] | role::SPRING) {
            let rate = self.pick(role::SPRING, self.get(at::STIFFNESS), L::splat(closing));
            let bias = speed_over(value.sub(self.get(at::REST)), rate, MAX_BIAS);
            self.set(at::BIASES + 2, self.pick(role::SPRING, bias, clamp(bias, MAX_CLOSING)));
        }
        if self.has_limits() {
            both!(|end| {
                let limit = self.get(at::LIMITS + end);
                let room = if end == 0 { value.sub(limit) } else { limit.sub(value) };
                let allowed = speed_over(room, room.if_above(zero, L::splat(rate), L::splat(closing)), MAX_BIAS);
                let allowed = self.pick(role::LIMITS[end], allowed.max(L::splat(-MAX_CLOSING)), L::splat(MAX_BIAS));
                self.set(at::ALLOWED + end, allowed);
            });
        }
    }

    /// What belongs to the row along the axis and to the angle's, as the second and the third row's, or the other way.
    #[inline(always)]
    pub(super) fn in_order(&self, along: L, angle: L) -> [L; 2] {
        [self.pick(role::HAS_AXIS, angle, along), self.pick(role::HAS_AXIS, along, angle)]
    }

    #[inline(always)]
    pub(super) fn has_third(&self) -> bool {
        self.any(role::HOLDS[2] | role::FREE)
    }

    #[inline(always)]
    pub(super) fn has_limits(&self) -> bool {
        self.any(role::LIMITS[0] | role::LIMITS[1])
    }

    #[inline(always)]
    fn set_arm(&mut self, row: usize, side: usize, arm: L) {
        self.set(at::ARMS + 2 * row + side, arm);
        self.set(at::TURNS + 2 * row + side, times(arm, self.get(at::ANGULAR + side), ARM_BITS));
    }

    /// The speed along one row from a unit impulse along another, with `TURN_BITS`.
    #[inline(always)]
    fn response(&self, row: usize, other: usize) -> L {
        let [a, b] = both!(|side| self.get(at::ARMS + 2 * row + side).mul(self.get(at::TURNS + 2 * other + side)));
        let (turning, one) = (L::narrow(L::add_wide(a, b), ARM_BITS), L::splat(1 << TURN_BITS));
        match row {
            _ if row != other => turning,
            0 => turning.add(one),
            _ => turning.add(self.in_order(one, L::splat(0))[row - 1]),
        }
    }

    /// Starts on the factors `L D Lᵀ` of the first two rows' response. A row that is not held gets no mass.
    #[inline(always)]
    fn factor_first(&mut self) {
        if self.any(role::HOLDS[0]) {
            let mass = self.only(role::HOLDS[0], reciprocal(self.response(0, 0)));
            let mutual = self.response(0, 1);
            let reaction = times(mutual, mass, TURN_BITS);
            self.set(at::BLOCK, mass);
            self.set(at::SECOND_REACTION, reaction);
            self.set(at::SECOND_MASS, self.response(1, 1).sub(times(reaction, mutual, RATIO_BITS)));
        }
    }

    /// Turns the second row's response into its mass, and the factors into the inverse.
    #[inline(always)]
    fn invert_block(&mut self) {
        if self.any(role::HOLDS[0]) {
            let (reaction, mass) = (self.get(at::SECOND_REACTION), reciprocal(self.get(at::SECOND_MASS)));
            let held = self.only(role::HOLDS[1], mass);
            let shared = times(reaction, held, RATIO_BITS);
            self.set(at::SECOND_MASS, mass);
            self.set(at::BLOCK, self.get(at::BLOCK).add(times(reaction, shared, RATIO_BITS)));
            self.set(at::BLOCK + 1, negate(shared));
            self.set(at::BLOCK + 2, held);
        }
    }

    /// Finds the block's part in the third row, and that row's response as if the block held.
    #[inline(always)]
    fn find_reactions(&mut self) {
        if !self.has_third() {
            return;
        }
        let alone = self.response(2, 2);
        if !self.any(role::HOLDS[0]) {
            return self.set(at::MASS, alone);
        }
        let mutual = both!(|row| self.response(row, 2));
        let reactions = both!(|row| narrow_limited(self.block_times(row, mutual), TURN_BITS));
        let mass = self.only(role::FREE, reciprocal(alone));
        both!(|row| {
            self.set(at::REACTIONS + row, reactions[row]);
            self.set(at::ECHOES + row, self.only(role::HOLDS[row], narrow_limited(mutual[row].mul(mass), TURN_BITS)));
        });
        self.set(at::MASS, alone.sub(L::narrow(dot(reactions[0], mutual[0], reactions[1], mutual[1]), RATIO_BITS)));
        if self.any(role::AXLE) {
            self.set(at::AXLE_COUPLING, mutual[1].sub(times(self.get(at::SECOND_REACTION), mutual[0], RATIO_BITS)));
        }
    }

    /// Turns the third row's response into its mass.
    #[inline(always)]
    fn invert_third(&mut self) {
        if self.has_third() {
            self.set(at::MASS, reciprocal(self.get(at::MASS)));
        }
    }

    /// One row of the block's inverse times a vector, with `RATIO_BITS` more than the vector has.
    #[inline(always)]
    pub(super) fn block_times(&self, row: usize, [x, y]: [L; 2]) -> L::Wide {
        dot(self.get(at::BLOCK + row), x, self.get(at::BLOCK + row + 1), y)
    }
}
