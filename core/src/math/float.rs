//! Conversions to and from floats, for drawing and for raw input. They never belong inside a tick.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "these are the conversions")]

use super::{Fx, Vec2};

/// A power of two, so that scaling by it is exact.
const ONE: f64 = Fx::ONE.to_bits() as f64;

impl Fx {
    /// The nearest value. Saturates, and takes NaN as zero.
    #[inline]
    pub fn from_f64(value: f64) -> Self {
        // No step rounds, so every CPU agrees. A tie goes to the even value.
        let whole = (value * ONE) as i64;
        let rest = value * ONE - whole as f64;
        let is_away = (rest.abs() > 0.5) | (rest.abs() == 0.5) & (whole & 1 == 1);
        Self::from_bits(whole.saturating_add(i64::from(is_away) * (1 - 2 * i64::from(rest < 0.0))))
    }

    /// The nearest value. Saturates, and takes NaN as zero.
    #[inline]
    pub fn from_f32(value: f32) -> Self {
        Self::from_f64(value.into())
    }

    /// The nearest float.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.to_bits() as f64 / ONE
    }

    /// The nearest float.
    #[inline]
    pub fn to_f32(self) -> f32 {
        self.to_bits() as f32 / ONE as f32
    }
}

impl Vec2 {
    /// The nearest floats, as `[x, y]`.
    pub fn to_f32(self) -> [f32; 2] {
        [self.x.to_f32(), self.y.to_f32()]
    }
}

#[cfg(test)]
mod tests {
    use fixed::types::I32F32;
    use proptest::prelude::*;

    use super::*;
    use crate::property;

    proptest! {
        #![proptest_config(property::seeded(5_000))]

        #[test]
        fn conversions_round_as_the_fixed_crate_does(bits: i64, down in 0..64_u32) {
            let value = Fx::from_bits(bits >> down);
            let reference = I32F32::from_bits(value.to_bits());
            assert_eq!((value.to_f32(), value.to_f64()), (reference.to_num(), reference.to_num()));
            for float in [value.to_f64() / 4.0, value.to_f64() * 3.0, f64::from_bits(bits as u64), f64::INFINITY, f64::NAN] {
                let expected = if float.is_nan() { 0 } else { I32F32::saturating_from_num(float).to_bits() };
                assert_eq!(Fx::from_f64(float), Fx::from_bits(expected));
            }
        }
    }
}
