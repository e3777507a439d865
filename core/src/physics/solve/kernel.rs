//! The stages of solving a batch of contacts, written once over [`Lanes`].
//!
//! These are sequential impulses. A contact has three rows: one along the normal for each point, and one along the tangent
//! for friction. Each row keeps its accumulated impulse, which is clamped to push only, or to the friction cone.
//!
//! A row with direction `d` and lever arms `r_a` and `r_b` (each the cross product of the point's offset with `d`) has the
//! relative speed
//!
//! ```text
//! u = d · (v_b - v_a) + w_b r_b - w_a r_a
//! ```
//!
//! An impulse `p` along it changes that by `K p` (see `Row::set`). So the accumulated impulse that brings `u + bias` to
//! zero is `p - (u + bias) / K`, and only the difference from `p` is applied to the bodies.
//!
//! Speeds and impulses along the normal are the same in a mirror image, so they round ties upward, which costs less.
//!
//! Nothing that is generic over the lanes may be a closure or lack `inline(always)`: it would be compiled without the
//! vector instructions.

use bytemuck::{Pod, Zeroable};

use super::MAX_GAP;
use super::row::{RATIO_BITS, ROW_PARTS, at};
use crate::math::UNIT_BITS;
use crate::math::lanes::{BATCH, BodyVelocity, Column, Lanes, clamp, narrow_limited};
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
    pub(super) row: [[Column; BATCH]; ROW_PARTS],
    pub(super) slots: [Column; 2],
    /// For each point, the separation over the substep's length: the closing speed that would just use it up.
    pub(super) gaps: [Column; 2],
    /// For each point, the largest impulse in this step. Not zero if the point has pushed.
    pub(super) max_impulses: [Column; 2],
    pub(super) impulses: [Column; 3],
    /// The lanes in use.
    pub(super) len: u32,
    /// Zero if no lane has a second point.
    pub(super) has_two: u32,
    /// One if the next batch has the same colour, and so shares no body with this one.
    pub(super) shares_colour_with_next: u32,
    /// Four bits for each lane: the locked axes of its two bodies. See `locks`.
    pub(super) locks: u32,
    padding: [u32; 2],
    /// After the solve, what became of each contact. See `report`.
    pub(super) outcomes: [u8; BATCH],
    /// For each point, how fast it was parting when the step began. Negative if it was closing.
    pub(super) start_speeds: [Column; 2],
}

/// One contact at a time, for restitution.
impl<'a> Contacts<'a, i32, true> {
    pub(super) fn single(batch: &'a mut Batch, lane: usize, bodies: &[BodyVelocity]) -> Self {
        let mut contact = Self::new(batch, lane);
        contact.load_velocities(bodies);
        contact
    }

    /// How fast the two points part, and how fast the surfaces slide.
    pub(super) fn relative_speeds(&self) -> [i32; 3] {
        let [first, second] = self.normal_speeds(self.a, self.b, UNIT_BITS);
        [first, second, self.tangent_speed()]
    }

    /// Applies impulses of either sign, for the two points and then friction.
    pub(super) fn apply(mut self, impulses: [i32; 3], bodies: &mut [BodyVelocity]) {
        self.changes = impulses;
        self.finish(bodies);
    }

    #[inline(always)]
    fn finish(&mut self, bodies: &mut [BodyVelocity]) {
        self.apply_changes();
        self.store_velocities(bodies);
        self.batch.hold_locked_axes(self.lane, bodies);
    }

    /// One rigid Gauss-Seidel step, after which each point closes no faster than its allowance. Returns the largest change
    /// to an impulse.
    ///
    /// Friction is left out unless there is an `extra_load`: a normal impulse that was applied already, and adds to its bound.
    pub(super) fn solve(mut self, allowances: [i32; 2], extra_load: Option<i32>, bodies: &mut [BodyVelocity]) -> i32 {
        let before = [0, 1, 2].map(|row| self.impulse(row));
        self.errors = allowances;
        self.add_normal_speeds();
        self.solve_first();
        self.solve_second();
        self.store_points();
        if let Some(load) = extra_load {
            self.impulses[0] = Ord::min(self.impulses[0] + load, MAX_IMPULSE);
            self.solve_friction();
        }
        self.finish(bodies);
        (0..3).fold(0, |most, row| Ord::max(most, (self.impulse(row) - before[row]).abs()))
    }
}

/// The speculative bound: the closing speed that would just use up a gap in one substep.
#[inline(always)]
fn speculative_bias<L: Lanes>(gap: L, ignore_beyond: i32) -> L {
    let open = L::splat(OPEN_GAP);
    gap.if_above(L::splat(ignore_beyond), open, gap.max(L::splat(0))).shift_left(SPEED_BITS - GAP_BITS)
}

/// An impulse along the normal, from one with `RATIO_BITS` more.
#[inline(always)]
fn normal_impulse<L: Lanes>(wide: L::Wide) -> L {
    L::narrow_up(L::limit(wide, RATIO_BITS), RATIO_BITS)
}

/// Some lanes of a batch, with their bodies' `[x, y, spin]` at hand.
///
/// An unused second point has no mass and so no impulse. Without `TWO` its work is left out, which changes nothing.
pub(super) struct Contacts<'a, L, const TWO: bool> {
    batch: &'a mut Batch,
    lane: usize,
    a: [L; 3],
    b: [L; 3],
    /// For each point: the closing speed that is allowed, and after `add_normal_speeds` how far the point is from that.
    errors: [L; 2],
    /// The points' new impulses.
    impulses: [L; 2],
    /// The impulses that are yet to be applied, for the two points and then friction.
    changes: [L; 3],
}

impl<'a, L: Lanes, const TWO: bool> Contacts<'a, L, TWO> {
    #[inline(always)]
    pub(super) fn new(batch: &'a mut Batch, lane: usize) -> Self {
        let zero = L::splat(0);
        Self { batch, lane, a: [zero; 3], b: [zero; 3], errors: [zero; 2], impulses: [zero; 2], changes: [zero; 3] }
    }

    /// Loads the bodies' velocities.
    #[inline(always)]
    pub(super) fn load_velocities(&mut self, bodies: &[BodyVelocity]) {
        self.a = L::gather(bodies, &self.batch.slots[0], self.lane, false);
        self.b = L::gather(bodies, &self.batch.slots[1], self.lane, false);
    }

    /// Stores them.
    #[inline(always)]
    pub(super) fn store_velocities(&self, bodies: &mut [BodyVelocity]) {
        L::scatter(self.a, bodies, &self.batch.slots[0], self.lane);
        L::scatter(self.b, bodies, &self.batch.slots[1], self.lane);
    }

    #[inline(always)]
    fn get(&self, place: usize) -> L {
        L::load(&self.batch.row[place / BATCH][place % BATCH], self.lane)
    }

    /// `value` times the coefficient at `place`.
    #[inline(always)]
    fn times(&self, value: L, place: usize) -> L::Wide {
        value.mul_column(self.batch.row.as_flattened(), place, self.lane)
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
        L::add_wide(linear, L::sub_wide(self.times(b, at::ARMS_B + row), self.times(a, at::ARMS_A + row)))
    }

    /// How fast the points part, with `bits` fewer fraction bits than the products have.
    #[inline(always)]
    fn normal_speeds(&self, a: [L; 3], b: [L; 3], bits: u32) -> [L; 2] {
        let linear = L::add_wide(self.times(b[0].sub(a[0]), at::NORMAL), self.times(b[1].sub(a[1]), at::NORMAL + 1));
        [
            L::narrow_up(self.with_spins(linear, 0, a[2], b[2]), bits),
            L::narrow_up(self.with_spins(linear, 1, a[2], b[2]), bits),
        ]
    }

    #[inline(always)]
    pub(super) fn store_start_speeds(&mut self) {
        let [first, second] = self.normal_speeds(self.a, self.b, UNIT_BITS);
        first.store(&mut self.batch.start_speeds[0], self.lane);
        if TWO {
            second.store(&mut self.batch.start_speeds[1], self.lane);
        }
    }

    #[inline(always)]
    pub(super) fn warm_start(&mut self) {
        self.changes = [self.impulse(0), self.impulse(1), self.impulse(2)];
    }

    /// A value for each point, times the coefficients at `place` and after it.
    #[inline(always)]
    fn sum_over_points(&self, place: usize, first: L, second: L) -> L::Wide {
        if TWO {
            L::add_wide(self.times(first, place), self.times(second, place + 1))
        } else {
            self.times(first, place)
        }
    }

    /// Aims to close no more than the gaps allow, and to push overlaps out at the spring's rate. See `Softness`.
    #[inline(always)]
    pub(super) fn set_soft_bias(&mut self) {
        self.errors = [self.soft_bias(0), self.soft_bias(1)];
    }

    #[inline(always)]
    fn soft_bias(&self, point: usize) -> L {
        let gap = self.gap(point);
        let push = L::narrow_signed(self.times(gap, at::SOFT_RATE), UNIT_BITS + GAP_BITS - SPEED_BITS, true);
        gap.if_above(L::splat(0), speculative_bias(gap, OPEN_GAP), push.max(L::splat(-MAX_PUSH_OUT)))
    }

    /// Scales the rigid impulses of an overlapping contact down to the spring's. A soft step is usually written
    /// `p - scale (u + bias) / K - (1 - scale) p`, which is `scale` times the rigid result.
    ///
    /// Both points are soft or neither is. A face that has just arrived has gaps of zero but for rounding, and would
    /// spin if that told them apart.
    #[inline(always)]
    pub(super) fn soften(&mut self) {
        let gap = if TWO { self.gap(0).min(self.gap(1)) } else { self.gap(0) };
        for point in 0..1 + usize::from(TWO) {
            let rigid = self.impulses[point];
            let soft = L::narrow_signed(self.times(rigid, at::SOFT_SCALE), UNIT_BITS, false);
            self.impulses[point] = gap.if_above(L::splat(0), rigid, soft);
        }
    }

    /// Loads the velocities, updates the gaps, and aims to close no more than they allow. A gap is held over the substep's
    /// length, so it changes by just the normal speed at which the bodies moved.
    #[inline(always)]
    pub(super) fn load_and_update_gaps(&mut self, bodies: &[BodyVelocity], ignore_beyond: i32) {
        let a = L::gather(bodies, &self.batch.slots[0], self.lane, true);
        let b = L::gather(bodies, &self.batch.slots[1], self.lane, true);
        // With nothing stored in between, the compiler finds each body only once.
        self.load_velocities(bodies);
        let changes = self.normal_speeds(a, b, UNIT_BITS + SPEED_BITS - GAP_BITS);
        for (point, change) in changes.into_iter().enumerate().take(1 + usize::from(TWO)) {
            let gap = clamp(self.gap(point).add(change), MAX_GAP);
            gap.store(&mut self.batch.gaps[point], self.lane);
            self.errors[point] = speculative_bias(gap, ignore_beyond);
        }
    }

    #[inline(always)]
    pub(super) fn add_normal_speeds(&mut self) {
        let speeds = self.normal_speeds(self.a, self.b, UNIT_BITS);
        self.errors = [speeds[0].add(self.errors[0]), speeds[1].add(self.errors[1])];
    }

    /// With `solve_second`, finds the impulses, neither negative, after which no point closes faster than it may.
    ///
    /// With the errors `e`, both points are satisfied by the change `-K⁻¹ e`. Only its second part is computed, and
    /// clamped so that the impulse does not pull. Then each point is solved given the other's change:
    ///
    /// ```text
    /// change_1 = -(e_1 + K_12 guess_2) / K_11        change_2 = -(e_2 + K_12 change_1) / K_22
    /// ```
    ///
    /// That one Gauss-Seidel round reproduces the block's answer when both points push, and finds the one that does
    /// when the other would have to pull.
    #[inline(always)]
    pub(super) fn solve_first(&mut self) {
        let mut decrease = self.times(self.errors[0], at::MASSES);
        if TWO {
            let block = self.sum_over_points(at::BLOCK, self.errors[0], self.errors[1]);
            let guess = L::splat(0).sub(normal_impulse::<L>(block).min(self.impulse(1)));
            decrease = L::add_wide(decrease, self.times(guess, at::COUPLINGS));
        }
        self.impulses[0] = self.clamped_impulse(0, decrease);
    }

    #[inline(always)]
    pub(super) fn solve_second(&mut self) {
        if TWO {
            let change = self.impulses[0].sub(self.impulse(0));
            let decrease =
                L::add_wide(self.times(self.errors[1], at::MASSES + 1), self.times(change, at::COUPLINGS + 1));
            self.impulses[1] = self.clamped_impulse(1, decrease);
        }
    }

    /// A point's accumulated impulse less `decrease`, which has `RATIO_BITS` more, and clamped so that it only pushes.
    #[inline(always)]
    fn clamped_impulse(&self, point: usize, decrease: L::Wide) -> L {
        self.impulse(point).sub(normal_impulse(decrease)).max(L::splat(0)).min(L::splat(MAX_IMPULSE))
    }

    /// Stores the points' new impulses.
    #[inline(always)]
    pub(super) fn store_points(&mut self) {
        self.changes[0] = self.replace_impulse(0);
        if TWO {
            self.changes[1] = self.replace_impulse(1);
        }
    }

    /// Returns the change.
    #[inline(always)]
    fn replace_impulse(&mut self, point: usize) -> L {
        let (impulse, old) = (self.impulses[point], self.impulse(point));
        impulse.store(&mut self.batch.impulses[point], self.lane);
        L::load(&self.batch.max_impulses[point], self.lane)
            .max(impulse)
            .store(&mut self.batch.max_impulses[point], self.lane);
        impulse.sub(old)
    }

    /// How fast the surface of `b` slides along the tangent, over that of `a`.
    #[inline(always)]
    pub(super) fn tangent_speed(&self) -> L {
        let (x, y) = (self.b[0].sub(self.a[0]), self.b[1].sub(self.a[1]));
        let linear = L::sub_wide(self.times(y, at::NORMAL), self.times(x, at::NORMAL + 1));
        L::narrow(self.with_spins(linear, 2, self.a[2], self.b[2]), UNIT_BITS).add(self.get(at::SURFACE))
    }

    /// Solves Coulomb friction: the impulse that stops the sliding, within the coefficient times the points' impulses.
    ///
    /// The points' changes have not reached the bodies yet. What they add to the sliding comes from their couplings, so
    /// that all three rows are applied at once.
    #[inline(always)]
    pub(super) fn solve_friction(&mut self) {
        let coupled = self.sum_over_points(at::FRICTION_COUPLINGS, self.changes[0], self.changes[1]);
        let decrease = L::add_wide(self.times(self.tangent_speed(), at::MASSES + 2), coupled);
        let max_friction = self.times(self.impulses[0].add(self.impulses[1]), at::FRICTION);
        let max_friction = normal_impulse::<L>(max_friction).min(L::splat(MAX_IMPULSE));
        let old = self.impulse(2);
        let new = old.sub(narrow_limited(decrease, RATIO_BITS)).max(L::splat(0).sub(max_friction)).min(max_friction);
        new.store(&mut self.batch.impulses[2], self.lane);
        self.changes[2] = new.sub(old);
    }

    /// Applies `changes` to the velocities.
    #[inline(always)]
    pub(super) fn apply_changes(&mut self) {
        let (a, b) = (self.velocity_change(at::PUSH_A, at::TURNS_A), self.velocity_change(at::PUSH_B, at::TURNS_B));
        for part in 0..3 {
            self.a[part] = clamp(self.a[part].sub(a[part]), MAX_PART);
            self.b[part] = clamp(self.b[part].add(b[part]), MAX_PART);
        }
    }

    /// What `changes` do to the body whose coefficients are at `push` and `turns`.
    #[inline(always)]
    fn velocity_change(&self, push: usize, turns: usize) -> [L; 3] {
        let [first, second, friction] = self.changes;
        let normal = if TWO { first.add(second) } else { first };
        let spin = L::add_wide(self.sum_over_points(turns, first, second), self.times(friction, turns + 2));
        [
            L::narrow(L::sub_wide(self.times(normal, push), self.times(friction, push + 1)), UNIT_BITS),
            L::narrow(L::add_wide(self.times(normal, push + 1), self.times(friction, push)), UNIT_BITS),
            narrow_limited(spin, TURN_BITS),
        ]
    }
}
