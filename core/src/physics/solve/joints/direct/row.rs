//! One scalar constraint of an articulation, whether it comes from a joint or from a contact.
//!
//! Every row obeys `impulse = clamp(base - weight * error)`, where `error` is its speed after the solve less the speed that
//! it should have. Masses and impulses are divided by the articulation's penalty mass `W`, so a rigid row has a weight of
//! one. All have `cholesky::BITS`.

use bytemuck::{Pod, Zeroable};

use super::cholesky::{BITS, Column, ONE, Vector, dot, mul};
use crate::Fx;
use crate::math::round;
use crate::physics::model::formats::SPEED_BITS;

/// `W` is the articulation's load times two to this power. A joint then gives by a few micrometres under the load.
const PENALTY_BITS: u32 = 8;
/// Bounds an error, a base and an impulse. Times an arm, that leaves room for the sum over a body's rows.
pub(super) const MAX_ERROR: i64 = 4_096 << BITS;
/// A row leaves its bound only for an error above this, so that rounding does not change the active set.
const TOLERANCE: i64 = ONE >> 14;
/// A smaller mass or inertia counts as this, to keep the matrix well enough conditioned.
pub(super) const MIN_MASS: i64 = ONE >> 28;

/// `mass / W`.
pub(super) fn scaled_mass(mass: Fx, load: Fx) -> i64 {
    debug_assert!(load > Fx::ZERO);
    let ratio = round::div_wide(i128::from(mass.to_bits()) << (BITS - PENALTY_BITS), load.to_bits().into());
    ratio.clamp(MIN_MASS.into(), ONE.into()) as i64
}

/// `value * 2^exponent`, held within `limit`.
#[inline(always)]
pub(super) fn rescale(value: i128, exponent: i32, limit: i64) -> i64 {
    let value = if exponent >= 0 { value << exponent } else { round::shift_wide(value, exponent.unsigned_abs()) };
    value.clamp((-limit).into(), limit.into()) as i64
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    /// The Jacobian for the second body is `[x, y, arms[1]]`, and that for the first is minus `[x, y, arms[0]]`.
    pub(super) direction: [i64; 2],
    pub(super) arms: [i64; 2],
    pub(super) weight: i64,
    pub(super) base: i64,
    /// Before the solve, and for a row with a `correction` after it.
    pub(super) error: i64,
    /// Minus the speed at which it closes its position error.
    pub(super) correction: i64,
    /// In this substep so far.
    pub(super) impulse: i64,
    /// What an earlier pass of this substep has applied of that.
    pub(super) applied: i64,
    /// The impulse that `damping` goes by.
    pub(super) tension: i64,
    pub(super) max_impulse: i64,
    /// The position error that is not closed, as the bits of an `Fx`. See `joint_rows::rows_of`.
    pub(super) slack: i64,
    /// The two bodies' reduced mass, which is the unit of the iterative solver's impulses.
    pub(super) reduced_mass: i64,
    /// Each body's node, or `NONE` for one that the row does not move.
    pub(super) nodes: [u32; 2],
    /// Its joint's place among the constraints, or its contact's lane counted over all batches.
    pub(super) source: u32,
    /// Which of its source's rows it is.
    pub(super) place: u8,
    /// The row is its source's times two to this power.
    pub(super) exponent: i8,
    /// One if the impulse cannot be negative.
    pub(super) is_one_sided: u8,
    /// Zero while the impulse is between its bounds. Otherwise 1 at the upper and -1 at the lower.
    pub(super) bound: i8,
}

impl Row {
    /// A rigid row with no bounds.
    pub(super) fn new(source: u32, place: usize, nodes: [u32; 2], reduced_mass: i64) -> Self {
        Self { source, place: place as u8, nodes, reduced_mass, weight: ONE, max_impulse: MAX_ERROR, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(super) fn jacobian(&self) -> [Vector; 2] {
        let [x, y] = self.direction;
        [[-x, -y, -self.arms[0]], [x, y, self.arms[1]]]
    }

    /// Its speed, given each body's `[x, y, spin, _]`.
    #[inline(always)]
    pub(super) fn speed(&self, [a, b]: [[i32; 4]; 2]) -> i64 {
        let times = |factor: i64, speed: i32| i128::from(factor) * i128::from(speed);
        let linear = times(self.direction[0], b[0] - a[0]) + times(self.direction[1], b[1] - a[1]);
        rescale(linear + times(self.arms[1], b[2]) - times(self.arms[0], a[2]), -(SPEED_BITS as i32), MAX_ERROR)
    }

    /// How much the solution in `columns` changes its speed.
    #[inline(always)]
    pub(super) fn speed_change(&self, columns: &[Column]) -> i64 {
        let ends = self.nodes.iter().zip(self.jacobian());
        let changes =
            ends.map(|(&node, part)| columns.get(node as usize).map_or(0, |column| dot(&part, &column.value)));
        changes.fold(0, i64::saturating_add).clamp(-4 * MAX_ERROR, 4 * MAX_ERROR)
    }

    /// Adds `Jᵀ impulse` to the right-hand side in `columns`.
    #[inline(always)]
    pub(super) fn add_impulse_to(&self, columns: &mut [Column], impulse: i64) {
        for (&node, part) in self.nodes.iter().zip(self.jacobian()).filter(|_| impulse != 0) {
            let Some(column) = columns.get_mut(node as usize) else { continue };
            column.value = core::array::from_fn(|i| column.value[i].saturating_add(mul(part[i], impulse)));
        }
    }

    /// An impulse of the iterative solver, which has `bits` fraction bits, in this row's unit.
    #[inline(always)]
    pub(super) fn import(&self, impulse: i64, bits: u32) -> i64 {
        let exponent = -(bits as i32) - i32::from(self.exponent);
        rescale(i128::from(impulse) * i128::from(self.reduced_mass), exponent, MAX_ERROR)
    }

    /// Its impulse in the iterative solver's unit, with `bits` fraction bits and held within `limit`.
    #[inline(always)]
    pub(super) fn export(&self, bits: u32, limit: i64) -> i64 {
        let impulse = i128::from(self.impulse) << (bits as i32 + i32::from(self.exponent));
        rescale(round::div_wide(impulse, self.reduced_mass.into()), 0, limit)
    }

    /// Whether it is part of the matrix. One at a bound only adds to the right-hand side.
    #[inline(always)]
    pub(super) fn is_active(&self) -> bool {
        self.bound == 0 && self.weight != 0
    }

    #[inline(always)]
    fn bounds(&self) -> [i64; 2] {
        [if self.is_one_sided == 1 { 0 } else { -self.max_impulse }, self.max_impulse]
    }

    #[inline(always)]
    fn unbounded_impulse(&self, change: i64) -> i64 {
        let error = self.error + change;
        (self.base - if self.weight == ONE { error } else { mul(self.weight, error) }).clamp(-MAX_ERROR, MAX_ERROR)
    }

    /// The impulse once the solve has changed the row's speed by `change`, if it stays at or off its bound.
    #[inline(always)]
    pub(super) fn impulse_after(&self, change: i64) -> i64 {
        if self.bound == 0 { self.unbounded_impulse(change) } else { self.bounds()[usize::from(self.bound > 0)] }
    }

    /// Puts the row at a bound that its impulse has passed, or with `may_release` takes it off one that it no longer
    /// needs. Says whether it did either.
    #[inline(always)]
    pub(super) fn update_bound(&mut self, change: i64, may_release: bool) -> bool {
        let ([lower, upper], impulse, old) = (self.bounds(), self.unbounded_impulse(change), self.bound);
        self.bound = match old {
            0 => i8::from(impulse > upper) - i8::from(impulse < lower),
            _ if !may_release || lower == upper => old,
            1 if impulse < upper - TOLERANCE => 0,
            -1 if impulse > lower + TOLERANCE => 0,
            _ => old,
        };
        self.bound != old
    }
}
