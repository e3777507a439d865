//! Integer shifts and divisions that round to nearest, ties away from zero, so that `f(-x) == -f(x)`.
//!
//! A plain arithmetic shift rounds toward minus infinity, which would make bodies drift down and to the left. The
//! shifts here add half a unit first, less one for a negative value (`value >> 63` is then -1).

/// `value / 2^bits`, for `bits` in `1..63` and `|value| < 2^63 - 2^bits`.
#[inline(always)]
pub(crate) const fn shift(value: i64, bits: u32) -> i64 {
    (value + (1 << (bits - 1)) + (value >> 63)) >> bits
}

/// `value / 2^bits`, for `bits` in `1..127` and `|value| < 2^127 - 2^bits`.
#[inline(always)]
pub(crate) const fn shift_wide(value: i128, bits: u32) -> i128 {
    (value + (1 << (bits - 1)) + (value >> 127)) >> bits
}

/// `value * 2^exponent`, where the exponent may have either sign and the result fits.
#[inline(always)]
pub(crate) const fn scale(value: i64, exponent: i32) -> i64 {
    debug_assert!(exponent <= 0 || value << exponent >> exponent == value, "a left shift lost bits");
    if exponent >= 0 { value << exponent } else { shift(value, exponent.unsigned_abs()) }
}

/// The low 64 bits of `a * b / 2^bits`. Callers either bound the result, or want it to wrap, as for an angle.
#[inline(always)]
pub(crate) const fn mul_shift(a: i64, b: i64, bits: u32) -> i64 {
    shift_wide(a as i128 * b as i128, bits) as i64
}

/// `value * fraction / 2^64`.
#[inline(always)]
pub(crate) const fn mul_fraction(value: i64, fraction: u64) -> i64 {
    let (product, sign) = (value.unsigned_abs() as u128 * fraction as u128, value >> 63);
    (((product >> 64) as u64 + (product as u64 >> 63)) as i64 ^ sign) - sign
}

/// `numerator / denominator`, for a positive denominator.
#[inline(always)]
pub(crate) const fn div(numerator: i64, denominator: i64) -> i64 {
    let sign = numerator >> 63;
    (numerator + (((denominator >> 1) ^ sign) - sign)) / denominator
}

/// `numerator / denominator`, for a positive denominator.
#[inline]
pub(crate) const fn div_wide(numerator: i128, denominator: i128) -> i128 {
    (numerator + numerator.signum() * (denominator / 2)) / denominator
}

/// The number of bits in `value`'s magnitude.
#[inline(always)]
pub(crate) const fn bit_length(value: i64) -> i32 {
    (i64::BITS - value.unsigned_abs().leading_zeros()) as i32
}
