//! [`Fx`], the public scalar: Q32 in an `i64`, with saturating operators and its text and binary forms.

use core::fmt;
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};
use core::str::FromStr;

use bytemuck::{Pod, Zeroable};
use fixed::types::I32F32;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::round;

/// A number with 32 whole and 32 fraction bits: about ±2.1 billion, in steps of 2.3e-10.
///
/// No operation panics or wraps. Results saturate at [`Fx::MIN`] and [`Fx::MAX`], and round to nearest with ties away
/// from zero, so `(-a) * b == -(a * b)`. Dividing by zero saturates, except that `0 / 0` is zero. `%` is exact and has
/// the sign of its left side, and `a % 0` is zero.
///
/// Text formats read and write it as a decimal, binary formats as its bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fx(I32F32);

/// An [`Fx`] constant, parsed at compile time: `fx!(9.81)`.
#[macro_export]
macro_rules! fx {
    ($value:literal) => {
        const { $crate::Fx::from_literal(::core::stringify!($value)) }
    };
}

impl Fx {
    /// The number of fraction bits.
    pub const FRACTION_BITS: u32 = 32;
    /// 0.
    pub const ZERO: Self = Self::from_bits(0);
    /// The smallest positive value.
    pub const EPSILON: Self = Self::from_bits(1);
    /// 0.5.
    pub const HALF: Self = fx!(0.5);
    /// 1.
    pub const ONE: Self = Self::from_int(1);
    /// π.
    pub const PI: Self = Self(I32F32::PI);
    /// The largest value.
    pub const MAX: Self = Self::from_bits(i64::MAX);
    /// The smallest value, which is exactly `-Fx::MAX`.
    pub const MIN: Self = Self::from_bits(-i64::MAX);

    /// The value `bits / 2^32`.
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        Self::raw(if bits == i64::MIN { -i64::MAX } else { bits })
    }

    /// As `from_bits`, without excluding `i64::MIN`. It cannot assert that, since `Record::to_le` passes swapped bytes.
    #[inline(always)]
    pub(crate) const fn raw(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The value times 2^32.
    #[inline(always)]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// Narrows Q32 bits to `MIN..=MAX`.
    #[inline]
    pub(crate) const fn saturate(bits: i128) -> Self {
        if bits as i64 as i128 == bits && bits as i64 != i64::MIN {
            Self::raw(bits as i64)
        } else {
            Self::furthest(bits < 0)
        }
    }

    /// What a result saturates at. That is rare, so a predicted branch costs less than selecting it.
    #[cold]
    #[inline]
    const fn furthest(is_negative: bool) -> Self {
        if is_negative { Self::MIN } else { Self::MAX }
    }

    /// A whole number.
    #[inline]
    pub const fn from_int(value: i32) -> Self {
        Self::from_bits((value as i64) << Self::FRACTION_BITS)
    }

    /// `numerator / denominator`.
    pub const fn from_ratio(numerator: i32, denominator: i32) -> Self {
        Self::ratio(numerator as i64, denominator as i64)
    }

    #[inline]
    const fn ratio(numerator: i64, denominator: i64) -> Self {
        Self::quotient((numerator as i128) << Self::FRACTION_BITS, denominator)
    }

    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        match text.as_bytes() {
            // When another macro wrote the literal, `stringify!` puts a space after its sign.
            [b'-', b' ' | b'\n', ..] => Self::raw(-Self::from_literal(text.split_at(2).1).to_bits()),
            _ => Self::from_bits(I32F32::lit(text).to_bits()),
        }
    }

    #[inline]
    pub(super) const fn quotient(numerator: i128, denominator: i64) -> Self {
        if denominator == 0 {
            return Self::raw(numerator.signum() as i64 * i64::MAX);
        }
        // Most quotients need only the CPU's own division. Below 2^62, the rounding term cannot overflow.
        if numerator.unsigned_abs() < 1 << 62 && denominator.unsigned_abs() < 1 << 62 {
            return Self::raw(round::div(numerator as i64 * denominator.signum(), denominator.abs()));
        }
        Self::saturate(round::div_wide(numerator * denominator.signum() as i128, denominator.unsigned_abs() as i128))
    }

    /// What is left of `dividend` bits after taking whole `divisor`s toward zero, or zero if the divisor is.
    #[inline]
    pub(super) const fn remainder(dividend: i64, divisor: i64) -> Self {
        match dividend.checked_rem(divisor) {
            Some(rest) => Self::raw(rest),
            None => Self::ZERO,
        }
    }

    /// The value wrapped into `0..divisor.abs()`, exactly. It differs from `%` for a negative value. Wrapping by zero
    /// gives zero.
    pub const fn rem_euclid(self, divisor: Self) -> Self {
        match self.to_bits().checked_rem_euclid(divisor.to_bits()) {
            Some(rest) => Self::raw(rest),
            None => Self::ZERO,
        }
    }

    /// Rounded down to a whole number, exactly. Below -2,147,483,647 it saturates.
    pub const fn floor(self) -> Self {
        Self::from_int(self.floor_to_int())
    }

    /// Rounded up to a whole number, exactly. Above 2,147,483,647 it saturates.
    pub const fn ceil(self) -> Self {
        Self::raw(-Self::raw(self.to_bits().saturating_neg()).floor().to_bits())
    }

    /// The part after the point, exactly. Like a float's, it has the value's sign: that of -1.25 is -0.25. For the
    /// distance above the [floor](Self::floor), use [`rem_euclid`](Self::rem_euclid).
    pub const fn fract(self) -> Self {
        Self::remainder(self.to_bits(), Self::ONE.to_bits())
    }

    /// The largest whole number that is not above the value.
    pub const fn floor_to_int(self) -> i32 {
        (self.to_bits() >> Self::FRACTION_BITS) as i32
    }

    /// The nearest whole number within `±i32::MAX`, ties away from zero.
    pub fn round_to_int(self) -> i32 {
        let limit = i128::from(i32::MAX);
        round::shift_wide(self.to_bits().into(), Self::FRACTION_BITS).clamp(-limit, limit) as i32
    }

    /// The magnitude.
    #[inline]
    pub const fn abs(self) -> Self {
        // Subtracting the top bit saturates `i64::MIN`. `saturating_abs` would compile to an unpredictable branch.
        let size = self.to_bits().unsigned_abs();
        Self::raw((size - (size >> 63)) as i64)
    }

    /// -1, 0 or 1.
    pub const fn signum(self) -> Self {
        Self::from_int(self.to_bits().signum() as i32)
    }

    /// The value, held within `low..=high`. If the bounds cross, `high`.
    #[inline]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// The square root, rounded down. The root of a negative value is zero.
    pub const fn sqrt(self) -> Self {
        if self.to_bits() <= 0 {
            return Self::ZERO;
        }
        Self::raw(((self.to_bits() as u128) << Self::FRACTION_BITS).isqrt() as i64)
    }

    /// The value that is the fraction `t` of the way to `other`.
    pub fn lerp(self, other: Self, t: Self) -> Self {
        self + (other - self) * t
    }

    /// Moved toward `target` by `max_step`, exactly, but not past it. A negative step is taken as zero.
    pub fn move_towards(self, target: Self, max_step: Self) -> Self {
        let step = max_step.max(Self::ZERO);
        target.clamp(self - step, self + step)
    }
}

impl From<i32> for Fx {
    fn from(value: i32) -> Self {
        Self::from_int(value)
    }
}

impl Neg for Fx {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::raw(self.to_bits().saturating_neg())
    }
}

/// Implements an operator and its assigning form.
macro_rules! operator {
    ($lhs:ty, $rhs:ty, $trait:ident $method:ident, $assign_trait:ident $assign:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $trait<$rhs> for $lhs {
            type Output = Self;
            #[inline]
            fn $method(self, $b: $rhs) -> Self {
                let $a = self;
                $body
            }
        }
        impl $assign_trait<$rhs> for $lhs {
            #[inline]
            fn $assign(&mut self, other: $rhs) {
                *self = $trait::$method(*self, other);
            }
        }
    };
}
pub(super) use operator;

operator!(Fx, Fx, Add add, AddAssign add_assign, |a, b| match a.to_bits().checked_add(b.to_bits()) {
    Some(sum) if sum != i64::MIN => Fx::raw(sum),
    _ => Fx::furthest(a.to_bits() < 0 || b.to_bits() < 0),
});
operator!(Fx, Fx, Sub sub, SubAssign sub_assign, |a, b| match a.to_bits().checked_sub(b.to_bits()) {
    Some(difference) if difference != i64::MIN => Fx::raw(difference),
    _ => Fx::furthest(a < b),
});
operator!(Fx, Fx, Mul mul, MulAssign mul_assign, |a, b| {
    Fx::saturate(round::shift_wide(i128::from(a.to_bits()) * i128::from(b.to_bits()), Fx::FRACTION_BITS))
});
operator!(Fx, Fx, Div div, DivAssign div_assign, |a, b| {
    Fx::ratio(a.to_bits(), b.to_bits())
});
operator!(Fx, Fx, Rem rem, RemAssign rem_assign, |a, b| Fx::remainder(a.to_bits(), b.to_bits()));

impl Sum for Fx {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ZERO, Add::add)
    }
}

/// Without a precision, prints the shortest decimal that parses back to the same bits.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not a decimal number within the range of [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a decimal number within ±2147483647: {0}")]
pub struct ParseFxError(fixed::ParseFixedError);

impl FromStr for Fx {
    type Err = ParseFxError;
    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        text.trim().parse::<I32F32>().map(|value| Self::from_bits(value.to_bits())).map_err(ParseFxError)
    }
}

/// Writes a decimal as a string, because a text format's own numbers are floats and would lose bits.
impl Serialize for Fx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_newtype_struct("Fx", &self.to_bits())
        }
    }
}

impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(DecimalVisitor)
        } else {
            deserializer.deserialize_newtype_struct("Fx", BitsVisitor)
        }
    }
}

struct BitsVisitor;

impl<'de> de::Visitor<'de> for BitsVisitor {
    type Value = Fx;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bits of a fixed-point number")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Fx, D::Error> {
        i64::deserialize(deserializer).map(Fx::from_bits)
    }
}

struct DecimalVisitor;

impl DecimalVisitor {
    fn convert<E: de::Error>(value: impl fixed::traits::ToFixed + fmt::Display + Copy) -> Result<Fx, E> {
        I32F32::checked_from_num(value)
            .map(|value| Fx::from_bits(value.to_bits()))
            .ok_or_else(|| E::custom(format_args!("{value} is not a number within ±2147483647")))
    }
}

impl de::Visitor<'_> for DecimalVisitor {
    type Value = Fx;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a decimal number")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Fx, E> {
        Self::convert(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Fx, E> {
        Self::convert(value)
    }

    #[expect(clippy::disallowed_types, reason = "text parsers hand over decimals as correctly rounded floats")]
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Fx, E> {
        Self::convert(value)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fx, E> {
        text.parse().map_err(E::custom)
    }
}
