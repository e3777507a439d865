//! Power series over fractions: Q128 in a `u128`, so from 0 up to 1.
//!
//! An `Fx` has 63 significant bits, and an exponent multiplies the error of a logarithm by up to 2^31. So a result
//! that is right to its last bit needs about 100 bits on the way.

/// `a * b / 2^128`, rounded down, and then short by at most 2.
pub(super) const fn mul(a: u128, b: u128) -> u128 {
    let (a_high, a_low, b_high, b_low) = (a >> 64, a as u64 as u128, b >> 64, b as u64 as u128);
    a_high * b_high + ((a_high * b_low) >> 64) + ((a_low * b_high) >> 64)
}

/// `1 / n!`, for `n` from 2.
const INVERSE_FACTORIALS: [u128; 18] = {
    let (mut table, mut n) = ([u128::MAX; 18], 2);
    while n < table.len() {
        table[n] = table[n - 1] / n as u128;
        n += 1;
    }
    table
};

/// `1 / (2n + 3)`.
const INVERSE_ODDS: [u128; 40] = {
    let (mut table, mut n) = ([0; 40], 0);
    while n < table.len() {
        table[n] = u128::MAX / (2 * n as u128 + 3);
        n += 1;
    }
    table
};

/// `e^x - 1 = x + x^2/2! + ...`, for `x` up to 1/32. The first dropped term is below 2^-88.
pub(super) fn exp_minus_one(x: u128) -> u128 {
    x + mul(x, INVERSE_FACTORIALS[2..12].iter().rfold(0, |tail, factor| mul(x, factor + tail)))
}

/// `(sin x, 1 - cos x)`, for `x` up to π/4. The first dropped term is `x^18 / 18!`, which is below 2^-58.
pub(super) fn sin_versine(x: u128) -> (u128, u128) {
    let square = mul(x, x);
    // x^2/n! - x^4/(n + 2)! + ...
    let from = |n: usize| INVERSE_FACTORIALS[n..].iter().step_by(2).rfold(0, |tail, factor| mul(square, factor - tail));
    (x - mul(x, from(3)), from(2))
}

/// `ln(a / b)`, for `b <= a <= 2b` and `a` below 2^63.
///
/// It is `2 (z + z^3/3 + z^5/5 + ...)` with `z = (a - b) / (a + b)`, summed to `terms` terms after the first.
pub(super) const fn ln_ratio(a: u64, b: u64, mut terms: usize) -> u128 {
    debug_assert!(b <= a && a <= 2 * b && a >> 63 == 0);
    // Long division, with digits of 64 bits.
    let (top, bottom) = (((a - b) as u128) << 64, (a + b) as u128);
    let z = ((top / bottom) << 64) + ((top % bottom) << 64) / bottom;
    let (square, mut tail) = (mul(z, z), 0);
    while terms > 0 {
        terms -= 1;
        tail = mul(square, INVERSE_ODDS[terms] + tail);
    }
    2 * (z + mul(z, tail))
}
