//! Sines, reciprocals and directions in lanes, from products alone. Each keeps mirror images exact.

use crate::math::lanes::{Lanes, clamp, dot};
use crate::math::{UNIT_BITS, both};
use crate::physics::model::formats::TURN_BITS;
use crate::physics::solve::row::RATIO_BITS;

const ONE: i32 = 1 << UNIT_BITS;

#[inline(always)]
pub(super) fn negate<L: Lanes>(value: L) -> L {
    L::splat(0).sub(value)
}

/// `a b / 2^bits`.
#[inline(always)]
pub(super) fn times<L: Lanes>(a: L, b: L, bits: u32) -> L {
    L::narrow(a.mul(b), bits)
}

/// The same where neither is negative.
#[inline(always)]
fn times_positive<L: Lanes>(a: L, b: L, bits: u32) -> L {
    L::narrow_signed(a.mul(b), bits, false)
}

/// The magnitude, and one less for the lowest value.
#[inline(always)]
fn magnitude<L: Lanes>(value: L) -> L {
    let value = value.max(L::splat(-i32::MAX));
    value.max(negate(value))
}

/// A vector turned by the rotation `[cos, sin]`.
#[inline(always)]
pub(super) fn rotate<L: Lanes>([cos, sin]: [L; 2], [x, y]: [L; 2]) -> [L; 2] {
    [L::narrow(L::sub_wide(cos.mul(x), sin.mul(y)), UNIT_BITS), L::narrow(dot(sin, x, cos, y), UNIT_BITS)]
}

/// A vector's parts along a unit vector and across it.
#[inline(always)]
pub(super) fn resolve<L: Lanes>([cos, sin]: [L; 2], [x, y]: [L; 2]) -> [L; 2] {
    [L::narrow(dot(cos, x, sin, y), UNIT_BITS), L::narrow(L::sub_wide(cos.mul(y), sin.mul(x)), UNIT_BITS)]
}

/// The cosine and the sine of the bits of an `Angle`, with `UNIT_BITS`. They are within 4e-8, and exact at quarter turns.
///
/// The angle is folded into the first octant, where minimax polynomials in its share `t` of the octant take over.
#[inline(always)]
pub(super) fn cos_sin<L: Lanes>(angle: L) -> [L; 2] {
    /// The magnitudes of the coefficients of `t`, `t³` and so on, and of `1`, `t²` and so on. Their signs alternate.
    const SIN: [i32; 4] = [843_314_845, 86_699_679, 2_673_482, 38_525];
    const COS: [i32; 4] = [ONE, 331_168_278, 17_019_254, 342_712];
    let t = magnitude(angle.shift_left(2));
    let square = times_positive(t, t, 32);
    let [cos, sin] = both!(|part| {
        let [first, second, third, fourth] = [COS, SIN][part];
        let tail = L::splat(third).sub(times_positive(square, L::splat(fourth), UNIT_BITS));
        let tail = L::splat(second).sub(times_positive(square, tail, UNIT_BITS));
        L::splat(first).sub(times_positive(square, tail, UNIT_BITS))
    });
    let (sin, quarter) = (times_positive(sin, t, 31), L::splat(1 << 30));
    let doubled = magnitude(angle.shift_left(1));
    let (x, y) = (doubled.if_above(quarter, sin, cos), doubled.if_above(quarter, cos, sin));
    [magnitude(angle).if_above(quarter, negate(x), x), L::splat(0).if_above(angle, negate(y), y)]
}

/// A weaker response counts as this, which bounds an effective mass at 32.
pub(super) const MIN_RESPONSE: i32 = 1 << (TURN_BITS - 5);

/// Shifts `size` left until its top bit is next to the sign, and `others` along with it, in steps of `STEP` bits and less.
#[inline(always)]
fn normalise<L: Lanes, const STEP: u32, const N: usize>(mut size: L, mut others: [L; N]) -> (L, [L; N]) {
    let mut bits = STEP;
    while bits > 0 {
        let bound = L::splat(1 << (31 - bits));
        for other in &mut others {
            *other = bound.if_above(size, other.shift_left(bits), *other);
        }
        size = bound.if_above(size, size.shift_left(bits), size);
        bits /= 2;
    }
    (size, others)
}

/// The effective mass, with `RATIO_BITS`, for a response with `TURN_BITS`. It is low by at most 1.3e-5 of itself.
#[inline(always)]
pub(super) fn reciprocal<L: Lanes>(response: L) -> L {
    const SEVENTEENTH: i32 = ONE / 17;
    let (x, [factor]) = normalise::<L, 8, 1>(response.max(L::splat(MIN_RESPONSE)), [L::splat(1)]);
    // With `x` from 1 to 2, this line is within 1/17, and each of Newton's steps squares the error.
    let mut y = L::splat(24 * SEVENTEENTH).sub(times_positive(x, L::splat(8 * SEVENTEENTH), UNIT_BITS));
    for _ in 0..2 {
        let shortfall = L::splat(ONE).sub(times_positive(x, y, UNIT_BITS));
        y = times_positive(y, L::splat(ONE).add(shortfall), UNIT_BITS);
    }
    times_positive(y, factor, 2 * UNIT_BITS - TURN_BITS - RATIO_BITS)
}

/// The direction of a vector, with `UNIT_BITS`. That of zero is along x.
#[inline(always)]
pub(super) fn direction<L: Lanes>(vector: [L; 2]) -> [L; 2] {
    const BITS: u32 = 29;
    const THOUSANDTH: i32 = (1 << BITS) / 1000;
    let [x, y] = both!(|axis| clamp(vector[axis], i32::MAX - 1));
    let size = magnitude(x).max(magnitude(y));
    let (_, [x, y]) = normalise::<L, 16, 2>(size.max(L::splat(1)), [size.if_above(L::splat(0), x, L::splat(1)), y]);
    // The square is from 1/4 to 2. Two lines give its inverse root within 5%, and Newton's steps do the rest.
    let square = L::narrow_signed(dot(x, x, y, y), 32, false);
    let [start, slope] = both!(|i| {
        let [high, low] = [[1381, 2323], [354, 1686]][i];
        square.if_above(L::splat(ONE / 1000 * 707), L::splat(high * THOUSANDTH), L::splat(low * THOUSANDTH))
    });
    let mut root = start.sub(times_positive(square, slope, UNIT_BITS));
    for _ in 0..3 {
        let near_one = times_positive(times_positive(square, root, UNIT_BITS), root, BITS);
        root = times_positive(root, L::splat(3 << BITS).sub(near_one), BITS + 1);
    }
    [times(x, root, BITS + 1), times(y, root, BITS + 1)]
}
