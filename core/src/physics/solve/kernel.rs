//! The stages of solving a batch of contacts, written once over [`Lanes`].
//!
//! Nothing here may be a closure or lack `inline(always)`: it would be compiled without the vector instructions.

use bytemuck::{Pod, Zeroable};

use super::MAX_GAP;
use super::row::{RATIO_BITS, ROW_PARTS, at};
use crate::math::UNIT_BITS;
use crate::math::lanes::{BATCH, BodyVelocity, Column, Lanes, clamp, dot, narrow_limited};
use crate::physics::model::formats::{GAP_BITS, MAX_IMPULSE, SPEED_BITS, TURN_BITS};

/// Between contacts speeds stay within this, so that a relative speed plus a bias fits 32 bits.
pub(super) const MAX_PART: i32 = 1_200 << SPEED_BITS;
/// The fastest that an overlap is pushed out.
const MAX_PUSH_OUT: i32 = 3 << SPEED_BITS;
/// A gap at least this large allows any closing speed.
pub(super) const OPEN_GAP: i32 = 2_000 << GAP_BITS;

/// Up to eight contacts. Unused lanes are all zeros, and name the unmoving body in slot 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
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
    /// One if the next batch has the same colour, and so shares no body with this one.
    pub(super) has_twin: u32,
    padding: [u32; 5],
}

/// Solves one contact for the given speeds along the normal, where there are any.
pub(super) fn bounce(
    batch: &mut Batch,
    lane: usize,
    bodies: &mut [BodyVelocity],
    speeds: [Option<i32>; 2],
    ignore_beyond: i32,
) {
    let mut contact = Contacts::<i32, true>::new(batch, lane);
    contact.errors = [0, 1].map(|i| speeds[i].map_or(allowance(contact.gap(i), ignore_beyond), |speed| -speed));
    contact.open(bodies);
    contact.add_parting();
    contact.solve_first();
    contact.solve_second();
    contact.apply_points();
    contact.apply_linear();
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
pub(super) struct Contacts<'a, L, const TWO: bool> {
    batch: &'a mut Batch,
    lane: usize,
    a: [L; 3],
    b: [L; 3],
    /// For each point: the closing speed that is allowed, and after `add_parting` how far the point is from that.
    errors: [L; 2],
    /// The points' new impulses.
    impulses: [L; 2],
    /// What is to be applied along the normal and along the tangent.
    push: L,
    drag: L,
}

impl<'a, L: Lanes, const TWO: bool> Contacts<'a, L, TWO> {
    #[inline(always)]
    pub(super) fn new(batch: &'a mut Batch, lane: usize) -> Self {
        let zero = L::splat(0);
        Self { batch, lane, a: [zero; 3], b: [zero; 3], errors: [zero; 2], impulses: [zero; 2], push: zero, drag: zero }
    }

    #[inline(always)]
    pub(super) fn open(&mut self, bodies: &[BodyVelocity]) {
        self.a = L::gather(bodies, &self.batch.slots[0], self.lane, false);
        self.b = L::gather(bodies, &self.batch.slots[1], self.lane, false);
    }

    #[inline(always)]
    pub(super) fn close(&self, bodies: &mut [BodyVelocity]) {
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
    pub(super) fn measure(&mut self) {
        let [first, second] = self.parting(self.a, self.b, UNIT_BITS);
        first.store(&mut self.batch.arrivals[0], self.lane);
        if TWO {
            second.store(&mut self.batch.arrivals[1], self.lane);
        }
    }

    #[inline(always)]
    pub(super) fn warm_start(&mut self) {
        let (first, second, friction) = (self.impulse(0), self.impulse(1), self.impulse(2));
        let (a, b) = (self.weigh(at::TURNS_A, first, second), self.weigh(at::TURNS_B, first, second));
        self.apply_spins(
            L::add_wide(a, friction.mul(self.get(at::TURNS_A + 2))),
            L::add_wide(b, friction.mul(self.get(at::TURNS_B + 2))),
        );
        (self.push, self.drag) = (first.add(second), friction);
        self.apply_linear();
    }

    /// A value for each point, times the coefficients at `place` and after it.
    #[inline(always)]
    fn weigh(&self, place: usize, first: L, second: L) -> L::Wide {
        if TWO { dot(first, self.get(place), second, self.get(place + 1)) } else { first.mul(self.get(place)) }
    }

    #[inline(always)]
    pub(super) fn aim_softly(&mut self) {
        self.errors = [self.soft_bias(0), self.soft_bias(1)];
    }

    #[inline(always)]
    fn soft_bias(&self, point: usize) -> L {
        let gap = self.gap(point);
        let push = L::narrow_signed(gap.mul(self.get(at::SOFT_RATE)), UNIT_BITS + GAP_BITS - SPEED_BITS, true);
        gap.if_above(L::splat(0), allowance(gap, OPEN_GAP), push.max(L::splat(-MAX_PUSH_OUT)))
    }

    #[inline(always)]
    pub(super) fn soften(&mut self) {
        for point in 0..1 + usize::from(TWO) {
            let rigid = self.impulses[point];
            let soft = L::narrow_signed(rigid.mul(self.get(at::SOFT_SCALE)), UNIT_BITS, false);
            self.impulses[point] = self.gap(point).if_above(L::splat(0), rigid, soft);
        }
    }

    /// Updates the gaps, and aims to close no more than they allow.
    #[inline(always)]
    pub(super) fn follow_gaps(&mut self, bodies: &[BodyVelocity], ignore_beyond: i32) {
        let a = L::gather(bodies, &self.batch.slots[0], self.lane, true);
        let b = L::gather(bodies, &self.batch.slots[1], self.lane, true);
        let changes = self.parting(a, b, UNIT_BITS + SPEED_BITS - GAP_BITS);
        for (point, change) in changes.into_iter().enumerate().take(1 + usize::from(TWO)) {
            let gap = clamp(self.gap(point).add(change), MAX_GAP);
            gap.store(&mut self.batch.gaps[point], self.lane);
            self.errors[point] = allowance(gap, ignore_beyond);
        }
    }

    #[inline(always)]
    pub(super) fn add_parting(&mut self) {
        let parting = self.parting(self.a, self.b, UNIT_BITS);
        self.errors = [parting[0].add(self.errors[0]), parting[1].add(self.errors[1])];
    }

    /// With `solve_second`, finds the impulses, neither negative, after which no point closes faster than it may.
    ///
    /// The 2 x 2 solve gives the second impulse. One Gauss-Seidel round from there reproduces the block's answer when
    /// both points push, and finds the one that does when the other would have to pull.
    #[inline(always)]
    pub(super) fn solve_first(&mut self) {
        let mut drop = self.errors[0].mul(self.get(at::MASSES));
        if TWO {
            let block = self.weigh(at::BLOCK, self.errors[0], self.errors[1]);
            let guess = L::splat(0).sub(narrow_limited::<L>(block, RATIO_BITS).min(self.impulse(1)));
            drop = L::add_wide(drop, guess.mul(self.get(at::COUPLINGS)));
        }
        self.impulses[0] = self.lowered(0, drop);
    }

    #[inline(always)]
    pub(super) fn solve_second(&mut self) {
        if TWO {
            let change = self.impulses[0].sub(self.impulse(0));
            let drop = dot(self.errors[1], self.get(at::MASSES + 1), change, self.get(at::COUPLINGS + 1));
            self.impulses[1] = self.lowered(1, drop);
        }
    }

    #[inline(always)]
    fn lowered(&self, point: usize, drop: L::Wide) -> L {
        self.impulse(point).sub(narrow_limited(drop, RATIO_BITS)).max(L::splat(0)).min(L::splat(MAX_IMPULSE))
    }

    /// Stores the points' new impulses and applies the change to the spins. Its linear part does not change the sliding
    /// speed, and can wait.
    #[inline(always)]
    pub(super) fn apply_points(&mut self) {
        let first = self.replace_impulse(0);
        let second = if TWO { self.replace_impulse(1) } else { L::splat(0) };
        self.apply_spins(self.weigh(at::TURNS_A, first, second), self.weigh(at::TURNS_B, first, second));
        self.push = first.add(second);
    }

    /// Returns the change.
    #[inline(always)]
    fn replace_impulse(&mut self, point: usize) -> L {
        let (impulse, old) = (self.impulses[point], self.impulse(point));
        impulse.store(&mut self.batch.impulses[point], self.lane);
        L::load(&self.batch.peaks[point], self.lane).max(impulse).store(&mut self.batch.peaks[point], self.lane);
        impulse.sub(old)
    }

    /// Solves friction within what the points' impulses allow.
    #[inline(always)]
    pub(super) fn solve_friction(&mut self) {
        let (x, y) = (self.b[0].sub(self.a[0]), self.b[1].sub(self.a[1]));
        let linear = L::sub_wide(y.mul(self.get(at::NORMAL)), x.mul(self.get(at::NORMAL + 1)));
        let sliding = L::narrow(self.with_spins(linear, 2, self.a[2], self.b[2]), UNIT_BITS).add(self.get(at::SURFACE));
        let grip = self.impulses[0].add(self.impulses[1]).mul(self.get(at::FRICTION));
        let grip = L::narrow_signed(L::limit(grip, RATIO_BITS), RATIO_BITS, false).min(L::splat(MAX_IMPULSE));
        let old = self.impulse(2);
        let new =
            old.sub(L::narrow(sliding.mul(self.get(at::MASSES + 2)), RATIO_BITS)).max(L::splat(0).sub(grip)).min(grip);
        new.store(&mut self.batch.impulses[2], self.lane);
        self.drag = new.sub(old);
    }

    #[inline(always)]
    pub(super) fn apply_drag(&mut self) {
        self.apply_spins(self.drag.mul(self.get(at::TURNS_A + 2)), self.drag.mul(self.get(at::TURNS_B + 2)));
        self.apply_linear();
    }

    #[inline(always)]
    fn apply_spins(&mut self, a: L::Wide, b: L::Wide) {
        self.a[2] = clamp(self.a[2].sub(narrow_limited(a, TURN_BITS)), MAX_PART);
        self.b[2] = clamp(self.b[2].add(narrow_limited(b, TURN_BITS)), MAX_PART);
    }

    #[inline(always)]
    fn apply_linear(&mut self) {
        let (a, b) = (self.linear_change(at::PUSH_A), self.linear_change(at::PUSH_B));
        for axis in 0..2 {
            self.a[axis] = clamp(self.a[axis].sub(a[axis]), MAX_PART);
            self.b[axis] = clamp(self.b[axis].add(b[axis]), MAX_PART);
        }
    }

    #[inline(always)]
    fn linear_change(&self, place: usize) -> [L; 2] {
        let (push, drag, x, y) = (self.push, self.drag, self.get(place), self.get(place + 1));
        [L::narrow(L::sub_wide(push.mul(x), drag.mul(y)), UNIT_BITS), L::narrow(dot(push, y, drag, x), UNIT_BITS)]
    }
}
