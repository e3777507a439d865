//! The commonest joint, a plain hinge near its bodies, in the contact solver's narrow numbers.
//!
//! It solves the same equations as the general rows with far less work, which matters for ropes and ragdolls.

use bytemuck::{Pod, Zeroable};

use super::kernel::MAX_PART;
use super::lanes::Speeds;
use super::row::Shares;
use super::timing::{Softness, Timing};
use super::{MAX_IMPULSE, SPEED_BITS, TURN_BITS};
use crate::math::{UNIT_BITS, Unit, both, round};
use crate::physics::limits::MAX_SPEED;
use crate::{Fx, Vec2};

/// The fraction bits of a lever arm over `2^spin_exponent`.
const ARM_BITS: u32 = 28;
/// Arms up to this keep every product within 64 bits.
const MAX_ARM: i64 = 2 << ARM_BITS;
/// The most that turning may add to the response at the pivot, with `TURN_BITS`.
const MAX_TURNING: i64 = 256 << TURN_BITS;
const FROM_FX: u32 = Fx::FRACTION_BITS - SPEED_BITS;

/// Pairs are by body, and then by axis.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pin {
    /// From each centre to the pivot, in the body's frame.
    levers: [[i32; 2]; 2],
    /// What turns an arm into a length, as a power of two.
    exponents: [i32; 2],
    /// See `Shares`.
    linear: [i32; 2],
    angular: [i32; 2],
    /// The lever arm of a push along each axis, and the spin that a unit of it gives, with `TURN_BITS`.
    arms: [[i32; 2]; 2],
    turns: [[i32; 2]; 2],
    /// The inverse of the response, with `UNIT_BITS`.
    masses: [[i32; 2]; 2],
    biases: [i32; 2],
    impulses: [i32; 2],
}

impl Pin {
    /// The hinge with these levers and impulses, unless the levers are too long.
    #[inline]
    pub(super) fn new(levers: [Vec2; 2], spin_exponents: [i32; 2], shares: Shares, impulses: [i64; 2]) -> Option<Self> {
        let exponents = both!(|side| spin_exponents[side] + (Fx::FRACTION_BITS - ARM_BITS) as i32);
        let levers = both!(|side| both!(|axis| round::scale(
            [levers[side].x, levers[side].y][axis].to_bits(),
            -exponents[side]
        )));
        let is_short = both!(|side| {
            let reach = levers[side][0].abs() + levers[side][1].abs();
            reach <= MAX_ARM && (((reach * reach) >> ARM_BITS) * shares.angular[side]) >> ARM_BITS <= MAX_TURNING
        });
        (is_short == [true; 2]).then(|| Self {
            levers: both!(|side| both!(|axis| levers[side][axis] as i32)),
            exponents,
            linear: both!(|side| shares.linear[side] as i32),
            angular: both!(|side| shares.angular[side] as i32),
            impulses: both!(|axis| bounded(round::shift(impulses[axis], FROM_FX), MAX_IMPULSE)),
            ..Self::zeroed()
        })
    }

    /// With the general rows' fraction bits.
    #[inline(always)]
    pub(super) fn impulses(&self) -> [i64; 2] {
        both!(|axis| i64::from(self.impulses[axis]) << FROM_FX)
    }

    /// Follows the bodies to new rotations, with `span` from the first centre to the second.
    #[inline(always)]
    pub(super) fn rebuild(&mut self, rotations: [Unit; 2], span: Vec2, timing: &Timing) {
        let levers = both!(|side| {
            let (back, [x, y]) = (rotations[side].inverse(), self.levers[side]);
            [back.project(x.into(), y.into()), back.perp().project(x.into(), y.into())]
        });
        self.biases = both!(|axis| {
            let lengths = both!(|side| round::scale(levers[side][axis], self.exponents[side]));
            let gap = ([span.x, span.y][axis].to_bits() + lengths[1] - lengths[0])
                .clamp(-MAX_SPEED.to_bits(), MAX_SPEED.to_bits());
            let speed = round::mul_shift(gap, timing.joint_closing, UNIT_BITS + FROM_FX);
            bounded(speed, (MAX_SPEED.to_bits() >> FROM_FX) as i32)
        });
        self.arms = both!(|side| [-levers[side][1] as i32, levers[side][0] as i32]);
        self.turns =
            both!(|side| both!(|axis| round::shift(mul(self.arms[side][axis], self.angular[side]), ARM_BITS) as i32));

        let turning = |i: usize, j: usize| {
            round::shift(mul(self.arms[0][i], self.turns[0][j]) + mul(self.arms[1][i], self.turns[1][j]), ARM_BITS)
        };
        let (xx, xy, yy) = (turning(0, 0) + (1 << TURN_BITS), turning(0, 1), turning(1, 1) + (1 << TURN_BITS));
        // The determinant is at least one, and no entry of the inverse is more than that.
        const SPARE_BITS: u32 = 10;
        let inverse = (1 << 62) / ((xx * yy - xy * xy) >> SPARE_BITS).max(1 << (2 * TURN_BITS - SPARE_BITS)) as u64;
        let mass = |entry: i64| round::shift(entry * inverse as i64, 62 + SPARE_BITS - TURN_BITS - UNIT_BITS) as i32;
        self.masses = [[mass(yy), mass(-xy)], [mass(-xy), mass(xx)]];
    }

    #[inline(always)]
    pub(super) fn warm_start(&self, bodies: &mut [Speeds], slots: [u32; 2]) {
        self.apply(bodies, slots, self.impulses);
    }

    /// With `push`, the gap is closed softly. Without, only its growth is stopped.
    #[inline(always)]
    pub(super) fn solve(&mut self, bodies: &mut [Speeds], slots: [u32; 2], push: Option<Softness>) {
        let [a, b] = both!(|side| bodies[slots[side] as usize].now);
        let errors = both!(|axis| {
            let turning = round::shift(mul(self.arms[1][axis], b[2]) - mul(self.arms[0][axis], a[2]), ARM_BITS);
            turning + i64::from(b[axis] - a[axis] + push.map_or(0, |_| self.biases[axis]))
        });
        let old = self.impulses;
        self.impulses = both!(|axis| {
            let [x, y] = self.masses[axis];
            let change = round::shift(i64::from(x) * errors[0] + i64::from(y) * errors[1], UNIT_BITS);
            let rigid = bounded(i64::from(old[axis]) - change, MAX_IMPULSE);
            push.map_or(rigid, |push| round::shift(mul(rigid, push.scale), UNIT_BITS) as i32)
        });
        self.apply(bodies, slots, both!(|axis| self.impulses[axis] - old[axis]));
    }

    #[inline(always)]
    fn apply(&self, bodies: &mut [Speeds], slots: [u32; 2], [x, y]: [i32; 2]) {
        both!(|side| {
            let (speeds, sign) = (&mut bodies[slots[side] as usize].now, [-1, 1][side]);
            let spin = round::shift(mul(self.turns[side][0], x) + mul(self.turns[side][1], y), TURN_BITS);
            let push = both!(|axis| round::shift(mul([x, y][axis], self.linear[side]), UNIT_BITS));
            for (speed, change) in speeds.iter_mut().zip([push[0], push[1], spin]) {
                *speed = bounded(i64::from(*speed) + sign * change, MAX_PART);
            }
        });
    }
}

#[inline(always)]
fn mul(a: i32, b: i32) -> i64 {
    i64::from(a) * i64::from(b)
}

#[inline(always)]
fn bounded(value: i64, limit: i32) -> i32 {
    value.max(-i64::from(limit)).min(limit.into()) as i32
}
