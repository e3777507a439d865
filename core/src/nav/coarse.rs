//! Vectors with 16 fraction bits, in metres or in cells. Products of two fit an `i64`, which makes them several times
//! faster than [`Vec2`].

use core::ops::{Add, Sub};

use crate::{Fx, Grid, Vec2};

pub(crate) const BITS: u32 = 16;
pub(crate) const ONE: i64 = 1 << BITS;

pub(crate) fn coarse(value: Fx) -> i64 {
    value.to_bits() >> (Fx::FRACTION_BITS - BITS)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Coarse {
    pub(crate) x: i64,
    pub(crate) y: i64,
}

impl Coarse {
    pub(crate) const ZERO: Self = Self { x: 0, y: 0 };

    #[inline]
    pub(crate) fn of(vector: Vec2) -> Self {
        Self { x: coarse(vector.x), y: coarse(vector.y) }
    }

    #[inline]
    pub(crate) fn to_vec2(self) -> Vec2 {
        Vec2::raw(self.x << (Fx::FRACTION_BITS - BITS), self.y << (Fx::FRACTION_BITS - BITS))
    }

    /// With 32 fraction bits.
    #[inline]
    pub(crate) fn dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    /// With 32 fraction bits. It is positive if `other` is to the left.
    #[inline]
    pub(crate) fn cross(self, other: Self) -> i64 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub(crate) fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline]
    pub(crate) fn times(self, factor: i64) -> Self {
        Self { x: self.x * factor / ONE, y: self.y * factor / ONE }
    }

    /// The larger of its parts' sizes.
    #[inline]
    pub(crate) fn extent(self) -> i64 {
        self.x.abs().max(self.y.abs())
    }

    /// For parts of up to 2^46.
    #[inline]
    pub(crate) fn length(self) -> i64 {
        let down = (self.extent().leading_zeros() as i32 - 33).min(0).unsigned_abs();
        let short = Self { x: self.x >> down, y: self.y >> down };
        ((short.dot(short) as u64).isqrt() as i64) << down
    }

    /// Shortened, if need be, to `limit`.
    #[inline]
    pub(crate) fn at_most(self, limit: i64) -> Self {
        if self.extent() <= limit && self.dot(self) <= limit * limit {
            self
        } else {
            self.over(self.length()).times(limit)
        }
    }

    /// The unit vector in its direction, given its `length`. Zero stays zero.
    #[inline]
    pub(crate) fn over(self, length: i64) -> Self {
        let length = length.max(1);
        Self { x: (self.x << BITS) / length, y: (self.y << BITS) / length }
    }
}

impl Add for Coarse {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Coarse {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Grid<'_> {
    /// A length in cells, rounded down, and held to 2^20 of them, which is far outside any grid.
    #[inline]
    pub(crate) fn in_cells(&self, length: Fx) -> i64 {
        let size = self.cell_size().to_bits();
        let (whole, rest) = (length.to_bits().div_euclid(size), length.to_bits().rem_euclid(size));
        // A cell is under 2^46 raw, so the rest can be shifted.
        (whole.clamp(-1 << 20, 1 << 20) << BITS) + (rest << BITS) / size
    }

    /// A point of the world, in cells from the corner.
    #[inline]
    pub(crate) fn to_cells(self, point: Vec2) -> Coarse {
        let offset = point - self.corner();
        Coarse { x: self.in_cells(offset.x), y: self.in_cells(offset.y) }
    }

    #[inline]
    pub(crate) fn to_world(self, cells: Coarse) -> Vec2 {
        self.corner() + cells.to_vec2() * self.cell_size()
    }
}
