//! The seeded random generator.

use serde::{Deserialize, Serialize};

use super::{Angle, Fx};

/// A small random generator (SplitMix64) whose whole state serialises. It is not for secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng {
    state: u64,
}

impl Rng {
    /// A generator whose sequence is fixed by `seed`.
    pub const fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// 64 random bits.
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// 32 random bits.
    pub fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// A whole number in `0..bound`, or zero if the bound is zero.
    pub fn below(&mut self, bound: u32) -> u32 {
        // Multiply-shift range reduction. With 64 random bits its bias is below 2^-32, so there is no rejection loop.
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// A value in `0..1`.
    pub fn unit(&mut self) -> Fx {
        Fx::from_bits(self.next_u32().into())
    }

    /// A value in `-1..1`.
    pub fn signed(&mut self) -> Fx {
        Fx::from_bits(self.next_u64() as i64 >> 31)
    }

    /// A value from `low` to `high`.
    pub fn range(&mut self, low: Fx, high: Fx) -> Fx {
        low.lerp(high, self.unit())
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: Fx) -> bool {
        self.unit() < probability
    }

    /// Any angle.
    pub fn angle(&mut self) -> Angle {
        Angle::from_bits(self.next_u32())
    }
}
