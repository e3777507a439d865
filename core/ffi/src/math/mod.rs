//! Fixed-point numbers. Calls that return their result cannot fail. A step is the least difference, 2^-32.
#![expect(clippy::disallowed_types, reason = "floats are converted here, at the edge")]

mod ease;
mod plane;
mod random;

use tickback::{Angle, Fx, Vec2};

use crate::glue::{Failure, Out, Text, TextBuffer, call, fail};
use crate::library::*;

/// Zero is false, and anything else is true. The library writes 0 or 1.
pub type tb_bool = u32;

/// A number times 2^32: about ±2.1 billion, in steps of 2.3e-10. Results saturate at ±`INT64_MAX`, and round to
/// nearest with ties away from zero.
pub type tb_fx = i64;

/// An anticlockwise fraction of a turn, times 2^32. Add and subtract angles as they are: they wrap exactly.
pub(crate) type tb_angle = u32;

/// A point or vector.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct tb_vec2 {
    /// To the right.
    x: tb_fx,
    /// Upward.
    y: tb_fx,
}

pub(crate) const fn fx(bits: tb_fx) -> Fx {
    Fx::from_bits(bits)
}

pub(crate) const fn angle(bits: tb_angle) -> Angle {
    Angle::from_bits(bits)
}

/// For a field in which zero means none.
pub(crate) fn nonzero(bits: tb_fx) -> Option<Fx> {
    (bits != 0).then_some(fx(bits))
}

impl tb_vec2 {
    pub(crate) const fn get(self) -> Vec2 {
        Vec2::new(fx(self.x), fx(self.y))
    }
}

impl From<Vec2> for tb_vec2 {
    fn from(vector: Vec2) -> Self {
        Self { x: vector.x.to_bits(), y: vector.y.to_bits() }
    }
}

/// The nearest number. NaN, and anything out of range, is refused. Use it for constants and raw input, never on a
/// result of float arithmetic within a tick.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_from_double(value: f64, result: Out<tb_fx>) -> tb_result {
    call(|| match value.abs() {
        ..2_147_483_648.0 => result.put(Fx::from_f64(value).to_bits()),
        _ if value.is_nan() => fail(TB_ERROR_INVALID, "NaN is not a number"),
        _ => fail(TB_ERROR_OUT_OF_RANGE, format!("{value:e} is outside ±2147483648")),
    })
}

/// The number nearest to a decimal such as "-9.81".
#[unsafe(no_mangle)]
extern "C" fn tb_fx_parse(text: Text, result: Out<tb_fx>) -> tb_result {
    call(|| {
        let value = text.get("text")?.parse::<Fx>().map_err(|error| Failure::new(TB_ERROR_INVALID, error))?;
        result.put(value.to_bits())
    })
}

/// The shortest decimal that parses back to the same bits.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_format(value: tb_fx, text: TextBuffer, capacity: usize, count: Out<usize>) -> tb_result {
    call(|| text.fill(capacity, count, fx(value)))
}

/// The nearest double, which is exact within ±2,097,152.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_to_double(value: tb_fx) -> f64 {
    fx(value).to_f64()
}

/// `numerator / denominator`.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_from_ratio(numerator: i32, denominator: i32) -> tb_fx {
    Fx::from_ratio(numerator, denominator).to_bits()
}

/// `a + b`.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_add(a: tb_fx, b: tb_fx) -> tb_fx {
    (fx(a) + fx(b)).to_bits()
}

/// `a - b`.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_sub(a: tb_fx, b: tb_fx) -> tb_fx {
    (fx(a) - fx(b)).to_bits()
}

/// `a * b`.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_mul(a: tb_fx, b: tb_fx) -> tb_fx {
    (fx(a) * fx(b)).to_bits()
}

/// `a / b`. Dividing by zero saturates, except that 0 / 0 is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_div(a: tb_fx, b: tb_fx) -> tb_fx {
    (fx(a) / fx(b)).to_bits()
}

/// The square root, rounded down. That of a negative value is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_sqrt(value: tb_fx) -> tb_fx {
    fx(value).sqrt().to_bits()
}

/// The remainder of `a / b`, exactly, with the sign of `a`. It is zero if `b` is.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_rem(a: tb_fx, b: tb_fx) -> tb_fx {
    (fx(a) % fx(b)).to_bits()
}

/// `a` wrapped into the range from 0 up to the magnitude of `b`, exactly. It is zero if `b` is.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_rem_euclid(a: tb_fx, b: tb_fx) -> tb_fx {
    fx(a).rem_euclid(fx(b)).to_bits()
}

/// Rounded down to a whole number.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_floor(value: tb_fx) -> tb_fx {
    fx(value).floor().to_bits()
}

/// Rounded up to a whole number.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_ceil(value: tb_fx) -> tb_fx {
    fx(value).ceil().to_bits()
}

/// The part after the point, with the value's sign: that of -1.25 is -0.25.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_fract(value: tb_fx) -> tb_fx {
    fx(value).fract().to_bits()
}

/// e to this power, within 0.51 of a step.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_exp(value: tb_fx) -> tb_fx {
    fx(value).exp().to_bits()
}

/// The natural logarithm, within 0.51 of a step. That of zero or less is `-INT64_MAX`.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_ln(value: tb_fx) -> tb_fx {
    fx(value).ln().to_bits()
}

/// The value to a power, within 0.51 of a step. Anything to the power of zero is 1, and zero to a negative power
/// saturates. A negative value to a power that is not whole is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_pow(value: tb_fx, exponent: tb_fx) -> tb_fx {
    fx(value).pow(fx(exponent)).to_bits()
}

/// Moved toward `target` by `max_step`, but not past it. A negative step is taken as zero.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_move_towards(value: tb_fx, target: tb_fx, max_step: tb_fx) -> tb_fx {
    fx(value).move_towards(fx(target), fx(max_step)).to_bits()
}
