//! Conversions to and from floats, for drawing and for raw input. They never belong inside a tick.
#![expect(clippy::disallowed_types, reason = "these are the conversions")]

use fixed::types::I32F32;

use super::{Fx, Vec2};

impl Fx {
    /// The nearest value. Saturates, and takes NaN as zero.
    pub fn from_f64(value: f64) -> Self {
        if value.is_nan() { Self::ZERO } else { Self::from_bits(I32F32::saturating_from_num(value).to_bits()) }
    }

    /// The nearest value. Saturates, and takes NaN as zero.
    pub fn from_f32(value: f32) -> Self {
        Self::from_f64(value.into())
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        I32F32::from_bits(self.to_bits()).to_num()
    }

    /// The nearest float.
    pub fn to_f32(self) -> f32 {
        I32F32::from_bits(self.to_bits()).to_num()
    }
}

impl Vec2 {
    /// The nearest floats, as `[x, y]`.
    pub fn to_f32(self) -> [f32; 2] {
        [self.x.to_f32(), self.y.to_f32()]
    }
}
