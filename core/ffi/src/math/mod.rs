//! Fixed-point numbers, angles, vectors and random numbers. Calls that return their result cannot fail.
#![expect(clippy::disallowed_types, reason = "floats are converted here, at the edge")]

use tickback::{Angle, Fx, Rng, Vec2};

use crate::glue::{Done, Failure, InOut, Out, Text, TextBuffer, call, fail};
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

/// A random generator (SplitMix64). Keep it in the game's state. It is not for secrets.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_rng {
    /// Set it to any seed.
    state: u64,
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

/// An angle given in degrees.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_from_degrees(degrees: tb_fx) -> tb_angle {
    Angle::from_degrees(fx(degrees)).to_bits()
}

/// In degrees, from -180 up to 180.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_to_degrees(value: tb_angle) -> tb_fx {
    angle(value).to_degrees().to_bits()
}

/// An angle given in radians.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_from_radians(radians: tb_fx) -> tb_angle {
    Angle::from_radians(fx(radians)).to_bits()
}

/// In radians, from -pi up to pi.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_to_radians(value: tb_angle) -> tb_fx {
    angle(value).to_radians().to_bits()
}

/// The sine, within 1e-8.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_sin(value: tb_angle) -> tb_fx {
    angle(value).sin().to_bits()
}

/// The cosine, within 1e-8.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_cos(value: tb_angle) -> tb_fx {
    angle(value).cos().to_bits()
}

/// The unit vector (cos, sin).
#[unsafe(no_mangle)]
extern "C" fn tb_angle_direction(value: tb_angle) -> tb_vec2 {
    angle(value).direction().into()
}

/// The direction of the vector (x, y). That of the zero vector is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_atan2(y: tb_fx, x: tb_fx) -> tb_angle {
    Angle::atan2(fx(y), fx(x)).to_bits()
}

/// The angle that is the fraction `t` of the shorter way from `a` to `b`.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_lerp(a: tb_angle, b: tb_angle, t: tb_fx) -> tb_angle {
    angle(a).lerp(angle(b), fx(t)).to_bits()
}

/// The dot product, rounded once.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_dot(a: tb_vec2, b: tb_vec2) -> tb_fx {
    a.get().dot(b.get()).to_bits()
}

/// The cross product, rounded once: positive when `b` lies anticlockwise of `a`.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_cross(a: tb_vec2, b: tb_vec2) -> tb_fx {
    a.get().cross(b.get()).to_bits()
}

/// The length, rounded down.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_length(vector: tb_vec2) -> tb_fx {
    vector.get().length().to_bits()
}

/// The unit vector in this direction. The zero vector stays zero.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_normalize(vector: tb_vec2) -> tb_vec2 {
    vector.get().normalize().into()
}

/// Shortened, if need be, to at most `limit`.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_clamp_length(vector: tb_vec2, limit: tb_fx) -> tb_vec2 {
    vector.get().clamp_length(fx(limit)).into()
}

/// Turned anticlockwise.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_rotate(vector: tb_vec2, by: tb_angle) -> tb_vec2 {
    vector.get().rotate(angle(by)).into()
}

fn draw<T>(rng: InOut<tb_rng>, result: Out<T>, draw: impl FnOnce(&mut Rng) -> T) -> tb_result {
    call(|| {
        let mut generator = Rng::new(rng.get()?.state);
        result.put(draw(&mut generator))?;
        rng.put(tb_rng { state: state_of(&generator)? })
    })
}

/// A generator's serialised form is its state, which is also the seed that resumes it.
fn state_of(rng: &Rng) -> Done<u64> {
    let state = postcard::to_slice(rng, &mut [0; 10]).and_then(|bytes| postcard::from_bytes(bytes));
    state.map_err(|error| Failure::new(TB_ERROR_PANIC, error))
}

/// 64 random bits.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_next_u64(rng: InOut<tb_rng>, result: Out<u64>) -> tb_result {
    draw(rng, result, Rng::next_u64)
}

/// A whole number from 0 up to `bound`, or zero if the bound is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_below(rng: InOut<tb_rng>, bound: u32, result: Out<u32>) -> tb_result {
    draw(rng, result, |rng| rng.below(bound))
}

/// A value from `low` to `high`.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_range(rng: InOut<tb_rng>, low: tb_fx, high: tb_fx, result: Out<tb_fx>) -> tb_result {
    draw(rng, result, |rng| rng.range(fx(low), fx(high)).to_bits())
}
