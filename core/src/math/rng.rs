//! The seeded random generator.

use core::convert::Infallible;

use rand_core::{SeedableRng, TryRng};
use serde::{Deserialize, Serialize};

use super::{Angle, Fx, series};

/// A small random generator (SplitMix64) whose whole state serialises. It is not for secrets.
///
/// It is also a generator of `rand_core` 0.10, so `rand` can draw from it. What `rand` makes of the bits may change
/// with its version and features, and its distributions of floats may differ between machines.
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
        self.below_wide(bound.into()) as u32
    }

    /// Multiply-shift range reduction. Each result's chance is within 2^-64 of even, so there is no rejection loop.
    fn below_wide(&mut self, bound: u128) -> u128 {
        series::mul(u128::from(self.next_u64()) << 64, bound)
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

    /// Puts the items in a random order, with one draw for each but the first. The order depends only on the generator
    /// and the number of items.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        // Fisher-Yates, from the end.
        for last in (1..items.len()).rev() {
            items.swap(last, self.below_wide(last as u128 + 1) as usize);
        }
    }

    /// One of the items, each with a chance within 2^-63 of its share of the weights. A weight is an `Fx` or an `i32`,
    /// and the sum may be of any size.
    ///
    /// It takes one draw. An item that weighs zero or less is never picked; if all do, it draws nothing and gives
    /// `None`.
    pub fn pick_weighted<I, W>(&mut self, items: I, weight: impl Fn(&I::Item) -> W) -> Option<I::Item>
    where
        I: IntoIterator<IntoIter: Clone>,
        W: Into<Fx>,
    {
        let bits = |item: &I::Item| weight(item).into().to_bits().max(0) as u128;
        let mut items = items.into_iter();
        let total: u128 = items.clone().map(|item| bits(&item)).sum();
        let (drawn, mut passed) = ((total > 0).then(|| self.below_wide(total))?, 0);
        items.find(|item| {
            passed += bits(item);
            drawn < passed
        })
    }
}

impl TryRng for Rng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.next_u32())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.next_u64())
    }

    /// One draw for every eight bytes or part of eight, lowest byte first.
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

impl SeedableRng for Rng {
    /// The seed of [`Rng::new`], lowest byte first.
    type Seed = [u8; 8];

    fn from_seed(seed: [u8; 8]) -> Self {
        Self::new(u64::from_le_bytes(seed))
    }

    fn seed_from_u64(seed: u64) -> Self {
        Self::new(seed)
    }
}
