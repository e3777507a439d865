//! The contact solver's inner passes, written once over [`Lanes`].
//!
//! Nothing here may be a closure or lack `inline(always)`: it would be compiled without the vector instructions.

use bytemuck::{Pod, Zeroable};

use super::lanes::{BATCH, Column, Lanes, Speeds, Work, clamp, dot, narrow_limited};
use super::row::{RATIO_BITS, ROW_PARTS, at};
use super::{GAP_BITS, MAX_GAP, MAX_IMPULSE, SPEED_BITS, TURN_BITS};
use crate::math::UNIT_BITS;

/// Between contacts speeds stay within this, so that a relative speed plus a bias fits 32 bits.
pub(super) const MAX_PART: i32 = 1_200 << SPEED_BITS;
/// The fastest that an overlap is pushed out.
const MAX_PUSH_OUT: i32 = 3 << SPEED_BITS;
/// A gap at least this large allows any closing speed.
pub(super) const OPEN_GAP: i32 = 2_000 << GAP_BITS;

/// Up to eight contacts. Unused lanes are all zeros, and name the unmoving body in slot 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    pub(super) slots: [Column; 2],
    pub(super) row: [[Column; BATCH]; ROW_PARTS],
    /// For each point, the separation over the substep's length: the closing speed that would just use it up.
    pub(super) gaps: [Column; 2],
    pub(super) impulses: [Column; 3],
    /// For each point, the largest impulse so far.
    pub(super) peaks: [Column; 2],
    /// For each point, the speed along the normal when the step began.
    pub(super) arrivals: [Column; 2],
    /// The lanes in use.
    pub(super) len: u32,
    /// Zero if no lane has a second point.
    pub(super) has_two: u32,
    padding: [u32; 6],
}

#[derive(Clone, Copy)]
pub(super) enum Pass {
    /// Records the arrival speeds.
    Measure,
    /// Applies the last impulses again.
    WarmStart,
    /// Solves with a soft push out of overlap.
    Solve,
    /// Updates the gaps after the bodies have moved, and solves without the push so that it leaves no speed behind.
    /// Gaps wider than `ignore_beyond` do not slow anything.
    Relax { ignore_beyond: i32 },
}

/// A pass over batches in order. Lanes run in order too, unless they run at once.
pub(super) struct ContactPass<'a> {
    pub(super) pass: Pass,
    pub(super) batches: &'a mut [Batch],
    pub(super) bodies: &'a mut [Speeds],
}

impl Work for ContactPass<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for batch in self.batches {
            let mut lane = 0;
            while lane < BATCH.min(batch.len as usize) {
                if batch.has_two == 0 {
                    Contacts::<L, false>::open(batch, lane, self.bodies).run(self.pass, self.bodies);
                } else {
                    Contacts::<L, true>::open(batch, lane, self.bodies).run(self.pass, self.bodies);
                }
                lane += L::WIDTH;
            }
        }
    }
}

/// Solves one contact for the given speeds along the normal, where there are any.
pub(super) fn bounce(
    batch: &mut Batch,
    lane: usize,
    bodies: &mut [Speeds],
    speeds: [Option<i32>; 2],
    ignore_beyond: i32,
) {
    let mut contact = Contacts::<i32, true>::open(batch, lane, bodies);
    let biases = [0, 1].map(|i| speeds[i].map_or(allowance(contact.gap(i), ignore_beyond), |speed| -speed));
    let impulses = contact.rigid_impulses(biases);
    let push = contact.apply_points(impulses);
    contact.apply_linear(push, 0);
    contact.close(bodies);
}

/// The closing speed that a gap allows.
#[inline(always)]
fn allowance<L: Lanes>(gap: L, ignore_beyond: i32) -> L {
    let open = L::splat(OPEN_GAP);
    gap.if_above(L::splat(ignore_beyond), open, gap.max(L::splat(0))).shift_left(SPEED_BITS - GAP_BITS)
}

/// Some lanes of a batch, with their bodies' `[x, y, spin]` at hand.
///
/// An unused second point has no mass and so no impulse. Without `TWO` its work is left out, which changes nothing.
struct Contacts<'a, L, const TWO: bool> {
    batch: &'a mut Batch,
    lane: usize,
    a: [L; 3],
    b: [L; 3],
}

impl<'a, L: Lanes, const TWO: bool> Contacts<'a, L, TWO> {
    #[inline(always)]
    fn open(batch: &'a mut Batch, lane: usize, bodies: &[Speeds]) -> Self {
        let (a, b) = (L::gather(bodies, &batch.slots[0], lane, false), L::gather(bodies, &batch.slots[1], lane, false));
        Self { batch, lane, a, b }
    }

    #[inline(always)]
    fn run(mut self, pass: Pass, bodies: &mut [Speeds]) {
        match pass {
            Pass::Measure => return self.measure(),
            Pass::WarmStart => self.warm_start(),
            Pass::Solve => self.solve(),
            Pass::Relax { ignore_beyond } => self.relax(bodies, ignore_beyond),
        }
        self.close(bodies);
    }

    #[inline(always)]
    fn close(self, bodies: &mut [Speeds]) {
        L::scatter(self.a, bodies, &self.batch.slots[0], self.lane);
        L::scatter(self.b, bodies, &self.batch.slots[1], self.lane);
    }

    #[inline(always)]
    fn get(&self, place: usize) -> L {
        L::load(&self.batch.row[place / BATCH][place % BATCH], self.lane)
    }

    #[inline(always)]
    fn gap(&self, point: usize) -> L {
        L::load(&self.batch.gaps[point], self.lane)
    }

    #[inline(always)]
    fn impulse(&self, row: usize) -> L {
        L::load(&self.batch.impulses[row], self.lane)
    }

    /// Adds to `linear` what the spins of `a` and `b` contribute to the relative speed at a row.
    #[inline(always)]
    fn with_spins(&self, linear: L::Wide, row: usize, a: L, b: L) -> L::Wide {
        L::add_wide(linear, L::sub_wide(b.mul(self.get(at::ARMS_B + row)), a.mul(self.get(at::ARMS_A + row))))
    }

    /// How fast the points part, with `bits` fewer fraction bits than the products have.
    #[inline(always)]
    fn parting(&self, a: [L; 3], b: [L; 3], bits: u32) -> [L; 2] {
        let linear = dot(b[0].sub(a[0]), self.get(at::NORMAL), b[1].sub(a[1]), self.get(at::NORMAL + 1));
        [
            L::narrow(self.with_spins(linear, 0, a[2], b[2]), bits),
            L::narrow(self.with_spins(linear, 1, a[2], b[2]), bits),
        ]
    }

    #[inline(always)]
    fn measure(&mut self) {
        let [first, second] = self.parting(self.a, self.b, UNIT_BITS);
        first.store(&mut self.batch.arrivals[0], self.lane);
        if TWO {
            second.store(&mut self.batch.arrivals[1], self.lane);
        }
    }

    #[inline(always)]
    fn warm_start(&mut self) {
        let (first, second, friction) = (self.impulse(0), self.impulse(1), self.impulse(2));
        let (a, b) = (self.weigh(at::TURNS_A, first, second), self.weigh(at::TURNS_B, first, second));
        self.apply_spins(
            L::add_wide(a, friction.mul(self.get(at::TURNS_A + 2))),
            L::add_wide(b, friction.mul(self.get(at::TURNS_B + 2))),
        );
        self.apply_linear(first.add(second), friction);
    }

    /// A value for each point, times the coefficients at `place` and after it.
    #[inline(always)]
    fn weigh(&self, place: usize, first: L, second: L) -> L::Wide {
        if TWO { dot(first, self.get(place), second, self.get(place + 1)) } else { first.mul(self.get(place)) }
    }

    #[inline(always)]
    fn solve(&mut self) {
        let [first, second] = self.rigid_impulses([self.soft_bias(0), self.soft_bias(1)]);
        self.finish([self.softened(0, first), if TWO { self.softened(1, second) } else { second }]);
    }

    #[inline(always)]
    fn soft_bias(&self, point: usize) -> L {
        let gap = self.gap(point);
        let push = L::narrow(gap.mul(self.get(at::SOFT_RATE)), UNIT_BITS + GAP_BITS - SPEED_BITS);
        gap.if_above(L::splat(0), allowance(gap, OPEN_GAP), push.max(L::splat(-MAX_PUSH_OUT)))
    }

    #[inline(always)]
    fn softened(&self, point: usize, rigid: L) -> L {
        self.gap(point).if_above(L::splat(0), rigid, L::narrow(rigid.mul(self.get(at::SOFT_SCALE)), UNIT_BITS))
    }

    #[inline(always)]
    fn relax(&mut self, bodies: &[Speeds], ignore_beyond: i32) {
        let a = L::gather(bodies, &self.batch.slots[0], self.lane, true);
        let b = L::gather(bodies, &self.batch.slots[1], self.lane, true);
        let [first, second] = self.parting(a, b, UNIT_BITS + SPEED_BITS - GAP_BITS);
        let gaps = [clamp(self.gap(0).add(first), MAX_GAP), clamp(self.gap(1).add(second), MAX_GAP)];
        gaps[0].store(&mut self.batch.gaps[0], self.lane);
        if TWO {
            gaps[1].store(&mut self.batch.gaps[1], self.lane);
        }
        self.finish(self.rigid_impulses([allowance(gaps[0], ignore_beyond), allowance(gaps[1], ignore_beyond)]));
    }

    /// The impulses, neither negative, after which no point closes faster than its bias allows.
    ///
    /// The 2 x 2 solve gives the second impulse. One Gauss-Seidel round from there reproduces the block's answer when
    /// both points push, and finds the one that does when the other would have to pull.
    #[inline(always)]
    fn rigid_impulses(&self, biases: [L; 2]) -> [L; 2] {
        let (zero, most) = (L::splat(0), L::splat(MAX_IMPULSE));
        let parting = self.parting(self.a, self.b, UNIT_BITS);
        let errors = [parting[0].add(biases[0]), parting[1].add(biases[1])];
        let old = [self.impulse(0), self.impulse(1)];

        if !TWO {
            let drop = narrow_limited(errors[0].mul(self.get(at::MASSES)), RATIO_BITS);
            return [old[0].sub(drop).max(zero).min(most), zero];
        }
        let block = self.weigh(at::BLOCK, errors[0], errors[1]);
        let guess = zero.sub(narrow_limited::<L>(block, RATIO_BITS).min(old[1]));
        let drop = dot(errors[0], self.get(at::MASSES), guess, self.get(at::COUPLINGS));
        let first = old[0].sub(narrow_limited(drop, RATIO_BITS)).max(zero).min(most);
        let drop = dot(errors[1], self.get(at::MASSES + 1), first.sub(old[0]), self.get(at::COUPLINGS + 1));
        [first, old[1].sub(narrow_limited(drop, RATIO_BITS)).max(zero).min(most)]
    }

    /// Moves to the new impulses at the points, then solves friction within what they allow.
    #[inline(always)]
    fn finish(&mut self, impulses: [L; 2]) {
        let push = self.apply_points(impulses);
        // The push is along the normal, so its linear part does not change the sliding speed and can wait.
        let (x, y) = (self.b[0].sub(self.a[0]), self.b[1].sub(self.a[1]));
        let linear = L::sub_wide(y.mul(self.get(at::NORMAL)), x.mul(self.get(at::NORMAL + 1)));
        let sliding = L::narrow(self.with_spins(linear, 2, self.a[2], self.b[2]), UNIT_BITS).add(self.get(at::SURFACE));
        let grip = impulses[0].add(impulses[1]).mul(self.get(at::FRICTION));
        let grip = narrow_limited::<L>(grip, RATIO_BITS).min(L::splat(MAX_IMPULSE));
        let old = self.impulse(2);
        let new =
            old.sub(L::narrow(sliding.mul(self.get(at::MASSES + 2)), RATIO_BITS)).max(L::splat(0).sub(grip)).min(grip);
        new.store(&mut self.batch.impulses[2], self.lane);
        let drag = new.sub(old);
        self.apply_spins(drag.mul(self.get(at::TURNS_A + 2)), drag.mul(self.get(at::TURNS_B + 2)));
        self.apply_linear(push, drag);
    }

    /// Stores the points' new impulses and applies the change to the spins. Returns the total change.
    #[inline(always)]
    fn apply_points(&mut self, impulses: [L; 2]) -> L {
        let first = self.replace_impulse(0, impulses[0]);
        let second = if TWO { self.replace_impulse(1, impulses[1]) } else { L::splat(0) };
        self.apply_spins(self.weigh(at::TURNS_A, first, second), self.weigh(at::TURNS_B, first, second));
        first.add(second)
    }

    /// Returns the change.
    #[inline(always)]
    fn replace_impulse(&mut self, point: usize, impulse: L) -> L {
        let change = impulse.sub(self.impulse(point));
        impulse.store(&mut self.batch.impulses[point], self.lane);
        L::load(&self.batch.peaks[point], self.lane).max(impulse).store(&mut self.batch.peaks[point], self.lane);
        change
    }

    #[inline(always)]
    fn apply_spins(&mut self, a: L::Wide, b: L::Wide) {
        self.a[2] = clamp(self.a[2].sub(narrow_limited(a, TURN_BITS)), MAX_PART);
        self.b[2] = clamp(self.b[2].add(narrow_limited(b, TURN_BITS)), MAX_PART);
    }

    /// Applies `push` along the normal and `drag` along the tangent.
    #[inline(always)]
    fn apply_linear(&mut self, push: L, drag: L) {
        let (a, b) = (self.linear_change(at::PUSH_A, push, drag), self.linear_change(at::PUSH_B, push, drag));
        for axis in 0..2 {
            self.a[axis] = clamp(self.a[axis].sub(a[axis]), MAX_PART);
            self.b[axis] = clamp(self.b[axis].add(b[axis]), MAX_PART);
        }
    }

    #[inline(always)]
    fn linear_change(&self, place: usize, push: L, drag: L) -> [L; 2] {
        let (x, y) = (self.get(place), self.get(place + 1));
        [L::narrow(L::sub_wide(push.mul(x), drag.mul(y)), UNIT_BITS), L::narrow(dot(push, y, drag, x), UNIT_BITS)]
    }
}
