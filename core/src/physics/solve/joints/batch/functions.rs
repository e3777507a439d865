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

/// The cosine and the sine of the bits of each `Angle`, with `UNIT_BITS`. They are within 5e-8, and exact at quarter turns.
///
/// An angle is folded into the first octant, where minimax polynomials in its share `t` of the octant take over. The
/// polynomials take turns at each step, which gives the CPU several chains of instructions to work on.
#[inline(always)]
pub(super) fn cos_sin<L: Lanes, const N: usize>(angles: [L; N]) -> [[L; 2]; N] {
    /// The magnitudes of the coefficients of `t⁶` and `t⁷`, down to those of `1` and `t`. Their signs alternate.
    const TERMS: [[i32; 2]; 4] =
        [[342_712, 38_525], [17_019_254, 2_673_482], [331_168_278, 86_699_679], [ONE, 843_314_845]];
    let (mut shares, mut squares, mut sums) = (angles, angles, [[L::splat(0); 2]; N]);
    for i in 0..N {
        shares[i] = magnitude(angles[i].shift_left(2));
        squares[i] = times_positive(shares[i], shares[i], 32);
    }
    for i in 0..N {
        // The highest terms are so small that 15 bits of the square will do.
        let short = squares[i].add(L::splat(1 << 14)).shift_right(15);
        let highest = both!(|part| short.mul_low(L::splat(TERMS[0][part] >> [3, 0][part])).shift_right([12, 15][part]));
        sums[i] = both!(|part| L::splat(TERMS[1][part]).sub(highest[part]));
    }
    for terms in &TERMS[2..] {
        for i in 0..N {
            sums[i] = both!(|part| L::splat(terms[part]).sub(times_positive(squares[i], sums[i][part], UNIT_BITS)));
        }
    }
    for i in 0..N {
        let (angle, cos, sin) = (angles[i], sums[i][0], times_positive(sums[i][1], shares[i], 31));
        let (doubled, quarter) = (magnitude(angle.shift_left(1)), L::splat(1 << 30));
        let (x, y) = (doubled.if_above(quarter, sin, cos), doubled.if_above(quarter, cos, sin));
        sums[i] = [magnitude(angle).if_above(quarter, negate(x), x), L::splat(0).if_above(angle, negate(y), y)];
    }
    sums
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

/// The effective mass, with `RATIO_BITS`, for a response with `TURN_BITS`.
///
/// It is within 2e-4 of itself. A mass only sets how fast the passes converge, and not what they converge to, so that is
/// enough, and every product fits 32 bits.
#[inline(always)]
pub(super) fn reciprocal<L: Lanes>(response: L) -> L {
    const X_BITS: u32 = 14;
    const Y_BITS: u32 = 15;
    let (x, [factor]) = normalise::<L, 8, 1>(response.max(L::splat(MIN_RESPONSE)), [L::splat(1)]);
    let x = x.shift_right(UNIT_BITS - X_BITS);
    // With `x` from 1 to 2, this line is within 1/17, and each of Newton's steps squares the error.
    let mut y = L::splat((24 << Y_BITS) / 17).sub(x.mul_low(L::splat((8 << Y_BITS) / 17)).shift_right(X_BITS));
    for _ in 0..2 {
        let gain = L::splat(2 << (X_BITS + Y_BITS)).sub(x.mul_low(y)).shift_right(X_BITS);
        y = y.mul_low(gain).shift_right(Y_BITS);
    }
    y.mul_low(factor).shift_right(UNIT_BITS + Y_BITS - TURN_BITS - RATIO_BITS)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Unit;
    use crate::{Angle, Rng};

    /// Of any magnitude.
    fn sample(rng: &mut Rng) -> i32 {
        rng.next_u32() as i32 >> rng.below(32)
    }

    fn distance([x, y]: [i32; 2], unit: Unit) -> u32 {
        x.abs_diff(unit.x).max(y.abs_diff(unit.y))
    }

    #[test]
    fn sines_match_the_table_and_mirror_exactly() {
        let mut rng = Rng::new(1);
        for angle in (0..100_000).map(|_| sample(&mut rng).wrapping_add((rng.below(8) << 29) as i32)) {
            let [[cos, sin], below, behind] = cos_sin([angle, angle.wrapping_neg(), i32::MIN.wrapping_sub(angle)]);
            let most = if angle << 2 == 0 { 0 } else { 54 };
            assert!(distance([cos, sin], Unit::from_angle(Angle::from_bits(angle as u32))) <= most, "{angle}");
            assert_eq!((below, behind), ([cos, -sin], [-cos, sin]));
        }
    }

    #[test]
    fn reciprocals_match_division() {
        let mut rng = Rng::new(2);
        for response in (0..100_000).map(|_| sample(&mut rng)) {
            let exact = (1 << (TURN_BITS + RATIO_BITS)) / i64::from(Ord::max(response, MIN_RESPONSE));
            assert!((i64::from(reciprocal(response)) - exact).abs() <= exact / 5_000 + 1, "{response}");
        }
    }

    #[test]
    fn directions_match_division_and_mirror_exactly() {
        let mut rng = Rng::new(3);
        for [x, y] in (0..100_000).map(|_| [(); 2].map(|()| sample(&mut rng))) {
            let (found, exact) = (direction([x, y]), Unit::along(x.into(), y.into()).map_or(Unit::X, |(unit, _)| unit));
            assert!(distance(found, exact) <= 8, "{x} {y}");
            assert_eq!(direction([x, y.wrapping_neg()]), [found[0], -found[1]]);
        }
    }
}
