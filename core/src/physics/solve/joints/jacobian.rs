//! The linear algebra of joints: rows of a Jacobian between two bodies, and small blocks of them.
//!
//! Anchors can lie far outside a body, so these numbers need more range than a contact's. They have 32 fraction bits in
//! 64, with 128-bit products. Impulses are in the same unit as a contact's.

use bytemuck::{Pod, Zeroable};

use crate::math::lanes::BodyVelocity;
use crate::math::{UNIT_BITS, Unit, both, round};
use crate::physics::model::formats::{MAX_JOINT_IMPULSE, SPEED_BITS};
use crate::physics::solve::kernel::MAX_PART;

pub(super) const BITS: u32 = 32;
/// The fraction bits of an effective mass, which spans 2^-30 to 2^16.
const MASS_BITS: u32 = 46;
/// A weaker response counts as this, so a very heavy part is corrected slowly instead of overflowing.
const MIN_RESPONSE: i64 = 1 << (BITS - 16);

#[inline(always)]
fn wide(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

#[inline(always)]
fn mul(a: i64, b: i64) -> i64 {
    round::mul_shift(a, b, BITS)
}

/// One row of a Jacobian. Its speed is `direction . (v_b - v_a) + arms[1] * spin_b - arms[0] * spin_a`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Jacobian {
    /// Zero for an angle.
    pub(super) direction: Unit,
    pub(super) arms: [i64; 2],
    /// The spin that a unit impulse gives each body.
    turns: [i64; 2],
    /// The relative velocity of the centres that it gives: `direction`, unless an axis is locked.
    moves: Unit,
}

impl Jacobian {
    /// `angular` is `MassShares::angular`, with `BITS`, and `mobility` is `MassShares::mobility`.
    #[inline(always)]
    pub(super) fn new(direction: Unit, arms: [i64; 2], angular: [i64; 2], mobility: [i32; 2]) -> Self {
        let [x, y] =
            both!(|axis| (i64::from([direction.x, direction.y][axis]) * i64::from(mobility[axis]) / (1 << UNIT_BITS))
                as i32);
        Self { direction, arms, moves: Unit { x, y }, turns: [mul(arms[0], angular[0]), mul(arms[1], angular[1])] }
    }

    /// The speed along this row from a unit impulse along `other`.
    #[inline(always)]
    pub(super) fn response(&self, other: &Self) -> i64 {
        let turning = wide(self.arms[0], other.turns[0]) + wide(self.arms[1], other.turns[1]);
        (self.direction.cosine(other.moves) << (BITS - UNIT_BITS)).wrapping_add(round::shift_wide(turning, BITS) as i64)
    }
}

/// The reciprocal of a response, to 31 bits. Zero where nothing can move.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Mass(i64);

impl Mass {
    #[inline(always)]
    fn of(response: i64) -> Self {
        if response <= 0 {
            return Self(0);
        }
        let response = response.max(MIN_RESPONSE) as u64;
        let spare = response.leading_zeros();
        let reciprocal = (1 << 63) / (response << spare >> 32);
        // The reciprocal is of `response * 2^(spare - 64)`, with 31 fraction bits.
        Self(((u128::from(reciprocal) << (spare + MASS_BITS)) >> 63) as i64)
    }

    /// `speed` times this, held within twice the largest impulse.
    #[inline(always)]
    fn times(self, speed: i64) -> i64 {
        round::mul_shift(self.0, speed, MASS_BITS).clamp(-2 * MAX_JOINT_IMPULSE, 2 * MAX_JOINT_IMPULSE)
    }
}

/// The two bodies' `[x, y, spin]`, with `SPEED_BITS`, and how they share an impulse.
pub(super) struct BodyPair {
    speeds: [[i64; 3]; 2],
    /// See `JointConstraint::linear`.
    shares: [[i32; 2]; 2],
}

impl BodyPair {
    #[inline(always)]
    pub(super) fn load(bodies: &[BodyVelocity], slots: [u32; 2], shares: [[i32; 2]; 2]) -> Self {
        let read = |slot: u32| {
            let [x, y, spin, _] = bodies[slot as usize].now;
            [x.into(), y.into(), spin.into()]
        };
        Self { speeds: [read(slots[0]), read(slots[1])], shares }
    }

    #[inline(always)]
    pub(super) fn store(&self, bodies: &mut [BodyVelocity], slots: [u32; 2]) {
        for (slot, [x, y, spin]) in slots.into_iter().zip(self.speeds) {
            debug_assert!([x, y, spin].iter().all(|&speed| i32::try_from(speed).is_ok()));
            bodies[slot as usize].now = [x as i32, y as i32, spin as i32, 0];
        }
    }

    #[inline(always)]
    pub(super) fn speed(&self, row: &Jacobian) -> i64 {
        let [a, b] = self.speeds;
        let linear = i64::from(row.direction.x) * (b[0] - a[0]) + i64::from(row.direction.y) * (b[1] - a[1]);
        round::shift(linear, UNIT_BITS + SPEED_BITS - BITS)
            + round::shift_wide(wide(row.arms[1], b[2]) - wide(row.arms[0], a[2]), SPEED_BITS) as i64
    }

    /// Applies an impulse along each row.
    #[inline(always)]
    pub(super) fn apply<const N: usize>(&mut self, rows: [&Jacobian; N], impulses: [i64; N]) {
        let linear = both!(|axis| {
            let parts = (0..N).map(|i| wide([rows[i].direction.x, rows[i].direction.y][axis].into(), impulses[i]));
            round::shift_wide(parts.sum(), UNIT_BITS) as i64
        });
        let bounded = |speed: i64| speed.max(-i64::from(MAX_PART)).min(MAX_PART.into());
        self.speeds = both!(|side| {
            let ([x, y, spin], sign) = (self.speeds[side], [-1, 1][side]);
            let push = both!(|axis| round::mul_shift(
                linear[axis],
                self.shares[side][axis].into(),
                UNIT_BITS + BITS - SPEED_BITS
            ));
            let turn = (0..N).map(|i| wide(rows[i].turns[side], impulses[i])).sum();
            let turn = round::shift_wide(turn, 2 * BITS - SPEED_BITS) as i64;
            [bounded(x + sign * push[0]), bounded(y + sign * push[1]), bounded(spin + sign * turn)]
        });
    }
}

/// Up to three rows that are solved at once, by the factors `L D Lᵀ` of their responses.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub(super) rows: [Jacobian; 3],
    masses: [Mass; 3],
    /// Below the diagonal: `L[i][j]` is at `i + j - 1`.
    factors: [i64; 3],
}

impl Block {
    #[inline(always)]
    pub(super) fn set<const N: usize>(&mut self, rows: [Jacobian; N]) {
        self.rows[..N].copy_from_slice(&rows);
        for i in 0..N {
            let mut pivot = rows[i].response(&rows[i]);
            let mut first = 0;
            for j in 0..i {
                let earlier = if j == 1 { mul(first, self.factors[0]) } else { 0 };
                let mutual = rows[i].response(&rows[j]).wrapping_sub(earlier);
                first = mutual;
                self.factors[i + j - 1] = self.masses[j].times(mutual);
                pivot = pivot.wrapping_sub(mul(mutual, self.factors[i + j - 1]));
            }
            self.masses[i] = Mass::of(pivot);
        }
    }

    #[inline(always)]
    pub(super) fn rows<const N: usize>(&self) -> [&Jacobian; N] {
        core::array::from_fn(|i| &self.rows[i])
    }

    /// The impulses that cancel `speeds`.
    #[inline(always)]
    pub(super) fn solve<const N: usize>(&self, mut speeds: [i64; N]) -> [i64; N] {
        for i in 0..N {
            (0..i).for_each(|j| speeds[i] = speeds[i].wrapping_sub(mul(self.factors[i + j - 1], speeds[j])));
        }
        for i in (0..N).rev() {
            speeds[i] = self.masses[i].times(speeds[i]);
            (i + 1..N).for_each(|j| speeds[i] = speeds[i].wrapping_sub(mul(self.factors[i + j - 1], speeds[j])));
        }
        speeds
    }
}

/// A row that a block of up to two leaves free, solved as if the block held.
///
/// An impulse along it comes with those that keep the block still, so a limit or spring on a hinge feels the inertia
/// about the pivot, not that about the centre.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FreeAxis {
    pub(super) row: Jacobian,
    /// The block's impulses that cancel what a unit impulse along the row does to it.
    reactions: [i64; 2],
    /// The impulse along the row that cancels what a unit impulse along each of the block's does to it.
    echoes: [i64; 2],
    mass: Mass,
}

impl FreeAxis {
    /// `held` is how many rows `block` has.
    pub(super) fn new(row: Jacobian, block: &Block, held: usize) -> Self {
        let mutual = block.rows().map(|other| other.response(&row));
        let reactions = match held {
            0 => [0; 2],
            1 => [block.solve([mutual[0]])[0], 0],
            _ => block.solve(mutual),
        };
        let lost = mul(reactions[0], mutual[0]).wrapping_add(mul(reactions[1], mutual[1]));
        let response = row.response(&row);
        let alone = Mass::of(response);
        let echoes = both!(|i| if i < held { alone.times(mutual[i]) } else { 0 });
        Self { row, reactions, echoes, mass: Mass::of(response.wrapping_sub(lost)) }
    }

    /// The part of the block's `impulses` that only balances a load along this row.
    ///
    /// That part must not be softened. A spring sized for a small body's own inertia is far too weak for the reaction
    /// to a motor that swings it on a long arm.
    pub(super) fn balancing(&self, impulses: &[i64]) -> [i64; 2] {
        let load = self
            .echoes
            .iter()
            .zip(impulses)
            .fold(0, |sum: i64, (&echo, &impulse)| sum.wrapping_add(mul(echo, impulse)));
        both!(|i| mul(self.reactions[i], load).clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE))
    }

    /// The speed along the row once the block is solved.
    pub(super) fn speed(&self, ends: &BodyPair, block: &Block) -> i64 {
        let held = (0..2).map(|i| wide(self.reactions[i], ends.speed(&block.rows[i]))).sum();
        (i128::from(ends.speed(&self.row)) - round::shift_wide(held, BITS)).clamp(-(1 << 60), 1 << 60) as i64
    }

    /// The speed that `impulse` gives.
    pub(super) fn speed_from(&self, impulse: i64) -> i64 {
        round::div_wide(i128::from(impulse) << MASS_BITS, self.mass.0.max(1).into()).clamp(-(1 << 60), 1 << 60) as i64
    }

    /// The impulse that cancels `speed`.
    pub(super) fn impulse_for(&self, speed: i64) -> i64 {
        self.mass.times(speed)
    }

    /// Applies `impulse`, and adds the reactions to the block's impulses.
    pub(super) fn apply(&self, ends: &mut BodyPair, block: &Block, held: &mut [i64], impulse: i64) {
        let [first, second] = both!(|i| {
            let new =
                held[i].wrapping_sub(mul(self.reactions[i], impulse)).clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE);
            new - core::mem::replace(&mut held[i], new)
        });
        ends.apply([&self.row, &block.rows[0], &block.rows[1]], [impulse, first, second]);
    }
}
