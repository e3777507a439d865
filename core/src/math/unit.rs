//! Unit vectors in Q30: normals, and rotations as `(cos, sin)` like Box2D's `b2Rot`.
//!
//! A part fits an `i32`, so its product with a Q32 length below 1 m, or with another part, fits an `i64`.

use core::ops::Neg;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Angle, Fx, Vec2, round};

/// The fraction bits of a [`Unit`]'s parts.
pub(crate) const UNIT_BITS: u32 = 30;
const TO_FX: u32 = Fx::FRACTION_BITS - UNIT_BITS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Unit {
    pub(crate) x: i32,
    pub(crate) y: i32,
}

impl Unit {
    pub(crate) const X: Self = Self { x: 1 << UNIT_BITS, y: 0 };
    pub(crate) const Y: Self = Self { x: 0, y: 1 << UNIT_BITS };

    #[inline(always)]
    pub(crate) fn from_angle(angle: Angle) -> Self {
        let (x, y) = angle.direction().bits();
        Self { x: round::shift(x, TO_FX) as i32, y: round::shift(y, TO_FX) as i32 }
    }

    /// The direction and length of `(x, y)`, in any scale with parts below 2^62, unless it is zero.
    #[inline(always)]
    pub(crate) fn along(x: i64, y: i64) -> Option<(Self, i64)> {
        let bits = round::bit_length(x.abs() | y.abs());
        if bits == 0 {
            return None;
        }
        // Scales the larger part to 31 bits: the sum of squares fits a u64, and a tiny vector keeps its precision.
        let up = 31 - bits;
        let (x, y) = (round::scale(x, up), round::scale(y, up));
        let length = (x.unsigned_abs().pow(2) + y.unsigned_abs().pow(2)).isqrt() as i64;
        let part = |value: i64| round::div(value << UNIT_BITS, length) as i32;
        Some((Self { x: part(x), y: part(y) }, round::scale(length, -up)))
    }

    pub(crate) const fn to_vec2(self) -> Vec2 {
        Vec2::raw((self.x as i64) << TO_FX, (self.y as i64) << TO_FX)
    }

    /// Turned a quarter turn anticlockwise.
    #[inline(always)]
    pub(crate) const fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// The opposite rotation.
    #[inline(always)]
    pub(crate) const fn inverse(self) -> Self {
        Self { x: self.x, y: -self.y }
    }

    /// The part along `self` of a vector whose parts are below 2^32, in the vector's scale.
    #[inline(always)]
    pub(crate) const fn project(self, x: i64, y: i64) -> i64 {
        round::shift(self.x as i64 * x + self.y as i64 * y, UNIT_BITS)
    }

    /// The cosine of the angle to `other`.
    #[inline(always)]
    pub(crate) const fn cosine(self, other: Self) -> i64 {
        self.project(other.x as i64, other.y as i64)
    }

    /// The part of `vector` along `self`.
    #[inline(always)]
    pub(crate) const fn dot(self, vector: Vec2) -> Fx {
        let (x, y) = vector.bits();
        Fx::raw(round::shift_wide(self.x as i128 * x as i128 + self.y as i128 * y as i128, UNIT_BITS) as i64)
    }

    /// The vector of `length` along `self`.
    #[inline(always)]
    pub(crate) const fn times(self, length: Fx) -> Vec2 {
        let length = length.to_bits();
        Vec2::raw(
            round::mul_shift(self.x as i64, length, UNIT_BITS),
            round::mul_shift(self.y as i64, length, UNIT_BITS),
        )
    }

    /// `vector` turned by this rotation.
    #[inline(always)]
    pub(crate) const fn rotate(self, vector: Vec2) -> Vec2 {
        Vec2::new(self.inverse().dot(vector), self.inverse().perp().dot(vector))
    }

    /// `other` turned by this rotation.
    #[inline(always)]
    pub(crate) const fn turn(self, other: Self) -> Self {
        Self { x: self.inverse().cosine(other) as i32, y: self.inverse().perp().cosine(other) as i32 }
    }
}

impl Neg for Unit {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}
