//! The commonest joint, a plain hinge near its bodies, in the contact solver's narrow numbers.
//!
//! It solves the same equations as `kinds::revolute` with far less work, and in SIMD lanes, which matters for ropes. With
//! `a` for the pair of lever arms of a body, the response at the pivot is `K = 1 + Σ a aᵀ / inertia`, in units of the inverse
//! reduced mass. A pass sets `λ ← scale (λ - K⁻¹ (ḋ + bias))`: see `Softness`.

use bytemuck::{Pod, Zeroable};

use super::JointPass;
use super::constraint::Pose;
use crate::math::lanes::{BATCH, BodyVelocity, Column, Lanes, Work, clamp, dot, narrow_limited};
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::formats::{MAX_IMPULSE, SPEED_BITS, TURN_BITS};
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::solve::kernel::MAX_PART;
use crate::physics::solve::row::MassShares;
use crate::physics::solve::timing::Timing;
use crate::{Fx, Vec2};

/// The fraction bits of a lever arm over `2^spin_exponent`.
const ARM_BITS: u32 = 28;
/// Arms up to this keep every product within 64 bits.
const MAX_ARM: i64 = 2 << ARM_BITS;
/// The most that turning may add to the response at the pivot, with `TURN_BITS`.
const MAX_TURNING: i64 = 256 << TURN_BITS;
const FROM_FX: u32 = Fx::FRACTION_BITS - SPEED_BITS;

/// A hinge as the step begins. Pairs are by body, and then by axis.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hinge {
    /// From the first centre to the second.
    span: Vec2,
    slots: [u32; 2],
    /// From each centre to the pivot, in the body's frame.
    levers: [[i32; 2]; 2],
    /// What turns an arm into a length, as a power of two.
    exponents: [i32; 2],
    /// See `MassShares`.
    linear: [i32; 2],
    angular: [i32; 2],
    impulses: [i32; 2],
}

impl Hinge {
    /// The hinge with these levers and impulses, unless the levers are too long.
    #[inline]
    pub(super) fn new(
        (slots, span): ([u32; 2], Vec2),
        levers: [Vec2; 2],
        spin_exponents: [i32; 2],
        shares: MassShares,
        impulses: [i64; 2],
    ) -> Option<Self> {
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
            span,
            slots,
            levers: both!(|side| both!(|axis| levers[side][axis] as i32)),
            exponents,
            linear: both!(|side| shares.linear[side] as i32),
            angular: both!(|side| shares.angular[side] as i32),
            impulses: both!(|axis| bounded(round::shift(impulses[axis], FROM_FX), MAX_IMPULSE)),
        })
    }
}

/// Up to eight hinges, laid out as in `Hinge`. Unused lanes are all zeros, and name the unmoving body in slot 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HingeBatch {
    slots: [Column; 2],
    levers: [[Column; 2]; 2],
    exponents: [Column; 2],
    linear: [Column; 2],
    angular: [Column; 2],
    /// The lever arm of a push along each axis, and the spin that a unit of it gives, with `TURN_BITS`.
    arms: [[Column; 2]; 2],
    turns: [[Column; 2]; 2],
    /// `xx`, `xy` and `yy` of the inverse of the response, with `UNIT_BITS`.
    masses: [Column; 3],
    biases: [Column; 2],
    impulses: [Column; 2],
    /// The sum of the impulses over the substeps.
    totals: [[i64; BATCH]; 2],
    spans: [Vec2; BATCH],
    /// The lanes in use.
    len: u32,
    /// Not zero if two lanes share a body that they move, so that they must run in turn.
    pub(super) serial: u32,
    padding: [u32; 6],
}

impl HingeBatch {
    /// Fills `lane`. Lanes are filled in order.
    #[inline]
    pub(super) fn put(&mut self, lane: usize, hinge: &Hinge) {
        if lane == 0 {
            *self = Self::zeroed();
        }
        for i in 0..2 {
            self.slots[i].0[lane] = hinge.slots[i] as i32;
            (self.levers[i][0].0[lane], self.levers[i][1].0[lane]) = hinge.levers[i].into();
            self.exponents[i].0[lane] = hinge.exponents[i];
            (self.linear[i].0[lane], self.angular[i].0[lane]) = (hinge.linear[i], hinge.angular[i]);
            self.impulses[i].0[lane] = hinge.impulses[i];
        }
        (self.spans[lane], self.len) = (hinge.span, lane as u32 + 1);
    }

    /// The last impulses and their totals, with the general rows' fraction bits.
    #[inline(always)]
    pub(super) fn outcome(&self, lane: usize) -> [[i64; 2]; 2] {
        [
            both!(|axis| i64::from(self.impulses[axis].0[lane]) << FROM_FX),
            both!(|axis| self.totals[axis][lane] << FROM_FX),
        ]
    }

    /// Turns the levers, and leaves the response's `xx`, `xy` and `yy` in `masses`, with `TURN_BITS`.
    #[inline(always)]
    fn turn<L: Lanes>(&mut self, lane: usize, rotations: &[[Column; 2]; 2]) {
        let (mut arms, mut turns) = ([[L::splat(0); 2]; 2], [[L::splat(0); 2]; 2]);
        for side in 0..2 {
            let [cos, sin] = both!(|part| L::load(&rotations[side][part], lane));
            let [x, y] = both!(|axis| L::load(&self.levers[side][axis], lane));
            let turned = [L::sub_wide(cos.mul(x), sin.mul(y)), dot(sin, x, cos, y)];
            arms[side] = [L::splat(0).sub(L::narrow(turned[1], UNIT_BITS)), L::narrow(turned[0], UNIT_BITS)];
            turns[side] = both!(|axis| L::narrow(arms[side][axis].mul(L::load(&self.angular[side], lane)), ARM_BITS));
            both!(|axis| arms[side][axis].store(&mut self.arms[side][axis], lane));
            both!(|axis| turns[side][axis].store(&mut self.turns[side][axis], lane));
        }
        for entry in 0..3 {
            let [i, j]: [usize; 2] = [[0, 0], [0, 1], [1, 1]][entry];
            let turning = L::narrow(dot(arms[0][i], turns[0][j], arms[1][i], turns[1][j]), ARM_BITS);
            turning.add(L::splat(if i == j { 1 << TURN_BITS } else { 0 })).store(&mut self.masses[entry], lane);
        }
    }

    /// Follows the bodies to new poses.
    #[inline(always)]
    fn rebuild<L: Lanes>(&mut self, poses: &[Pose], timing: &Timing) {
        let (len, mut rotations) = (BATCH.min(self.len as usize), [[Column::zeroed(); 2]; 2]);
        for lane in 0..len {
            both!(|side| {
                let rotation = poses[self.slots[side].0[lane] as usize].rotation;
                (rotations[side][0].0[lane], rotations[side][1].0[lane]) = (rotation.x, rotation.y);
            });
        }
        let mut lane = 0;
        while lane < len {
            self.turn::<L>(lane, &rotations);
            lane += L::WIDTH;
        }
        for lane in 0..len {
            let [a, b] = both!(|side| poses[self.slots[side].0[lane] as usize].travel);
            let levers = both!(|side| {
                let [minus_y, x] = both!(|axis| i64::from(self.arms[side][axis].0[lane]));
                let exponent = self.exponents[side].0[lane];
                Vec2::raw(round::scale(x, exponent), round::scale(-minus_y, exponent))
            });
            let (x, y) = self.spans[lane].plus(b).minus(a).plus(levers[1]).minus(levers[0]).bits();
            both!(|axis| {
                let gap = [x, y][axis].clamp(-MAX_SPEED.to_bits(), MAX_SPEED.to_bits());
                let speed = round::mul_shift(gap, timing.joint_closing, UNIT_BITS + FROM_FX);
                self.biases[axis].0[lane] = bounded(speed, (MAX_SPEED.to_bits() >> FROM_FX) as i32);
            });

            let [xx, xy, yy] =
                [self.masses[0].0[lane].into(), self.masses[1].0[lane].into(), i64::from(self.masses[2].0[lane])];
            // The determinant is at least one, and no entry of the inverse is more than that.
            const SPARE_BITS: u32 = 10;
            let inverse = (1 << 62) / ((xx * yy - xy * xy) >> SPARE_BITS).max(1 << (2 * TURN_BITS - SPARE_BITS)) as u64;
            for (mass, entry) in self.masses.iter_mut().zip([yy, -xy, xx]) {
                mass.0[lane] = round::shift(entry * inverse as i64, 62 + SPARE_BITS - TURN_BITS - UNIT_BITS) as i32;
            }
        }
    }

    #[inline(always)]
    fn run<L: Lanes>(&mut self, pass: JointPass, bodies: &mut [BodyVelocity]) {
        let mut lane = 0;
        while lane < BATCH.min(self.len as usize) {
            let ends = both!(|side| L::gather(bodies, &self.slots[side], lane, false));
            let old = both!(|axis| L::load(&self.impulses[axis], lane));
            let [x, y] = if let JointPass::WarmStart = pass {
                old
            } else {
                let new = self.solve(lane, pass, ends, old);
                both!(|axis| new[axis].store(&mut self.impulses[axis], lane));
                both!(|axis| new[axis].sub(old[axis]))
            };
            both!(|side| {
                let (linear, turns) = (L::load(&self.linear[side], lane), &self.turns[side]);
                let spin = narrow_limited(dot(L::load(&turns[0], lane), x, L::load(&turns[1], lane), y), TURN_BITS);
                let changes = [L::narrow(x.mul(linear), UNIT_BITS), L::narrow(y.mul(linear), UNIT_BITS), spin];
                let mut end = ends[side];
                for (speed, change) in end.iter_mut().zip(changes) {
                    *speed = clamp(if side == 0 { speed.sub(change) } else { speed.add(change) }, MAX_PART);
                }
                L::scatter(end, bodies, &self.slots[side], lane);
            });
            lane += L::WIDTH;
        }
    }

    /// The new impulses. An error is below `4 MAX_PART` from the spins, two more from the speeds and a bias, so it fits.
    #[inline(always)]
    fn solve<L: Lanes>(&self, lane: usize, pass: JointPass, [a, b]: [[L; 3]; 2], old: [L; 2]) -> [L; 2] {
        let [x, y] = both!(|axis| {
            let turning = both!(|side| L::load(&self.arms[side][axis], lane).mul([a, b][side][2]));
            let error = L::narrow(L::sub_wide(turning[1], turning[0]), ARM_BITS).add(b[axis]).sub(a[axis]);
            if let JointPass::Solve(_) = pass { error.add(L::load(&self.biases[axis], lane)) } else { error }
        });
        both!(|axis| {
            let change = dot(L::load(&self.masses[axis], lane), x, L::load(&self.masses[axis + 1], lane), y);
            let rigid = clamp(old[axis].sub(narrow_limited(change, UNIT_BITS)), MAX_IMPULSE);
            if let JointPass::Solve(push) = pass {
                L::narrow(rigid.mul(L::splat(push.scale)), UNIT_BITS)
            } else {
                rigid
            }
        })
    }
}

/// Builds the hinges' rows for the bodies' present poses.
pub(super) struct HingeRebuild<'a> {
    pub(super) batches: &'a mut [HingeBatch],
    pub(super) poses: &'a [Pose],
    pub(super) timing: &'a Timing,
}

impl Work for HingeRebuild<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for batch in self.batches {
            batch.rebuild::<L>(self.poses, self.timing);
        }
    }
}

/// A pass over batches in order.
pub(super) struct HingePass<'a> {
    pub(super) pass: JointPass,
    pub(super) batches: &'a mut [HingeBatch],
    pub(super) bodies: &'a mut [BodyVelocity],
}

impl Work for HingePass<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for batch in self.batches {
            if batch.serial == 0 {
                batch.run::<L>(self.pass, self.bodies)
            } else {
                batch.run::<i32>(self.pass, self.bodies)
            }
            if let JointPass::Relax = self.pass {
                both!(|axis| (0..BATCH)
                    .for_each(|lane| batch.totals[axis][lane] += i64::from(batch.impulses[axis].0[lane])));
            }
        }
    }
}

#[inline(always)]
fn bounded(value: i64, limit: i32) -> i32 {
    value.max(-i64::from(limit)).min(limit.into()) as i32
}
