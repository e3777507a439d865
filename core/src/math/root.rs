//! Square roots by Newton's method for the reciprocal, which needs no division.

/// 2^19 / sqrt(i + 1/2) for `i` in `64..256`: within 2^-8 of the root at either end of its interval.
const SEEDS: [u16; 192] = {
    let (mut seeds, mut i) = ([0; 192], 0);
    while i < seeds.len() {
        seeds[i] = ((1_u64 << 39) / (2 * (i as u64 + 64) + 1)).isqrt() as u16;
        i += 1;
    }
    seeds
};

#[inline(always)]
fn high(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}

/// 2^94 / sqrt(`value`), to 59 bits or more, for a value of at least 2^62.
#[inline(always)]
fn reciprocal(value: u64) -> u64 {
    debug_assert!(value >> 62 != 0);
    // Each step is y (3 - x y²) / 2, with x in [1/4, 1) and y in Q62. It doubles the bits that are right.
    let mut root = u64::from(SEEDS[(value >> 56) as usize - 64]) << 47;
    for _ in 0..3 {
        let error = (1_i64 << 61).wrapping_sub(high(high(value, root) << 1, root) as i64);
        root = root.wrapping_add_signed(((i128::from(root as i64 >> 1) * i128::from(error)) >> 61) as i64);
    }
    root
}

/// A positive value, with the reciprocal of its root.
pub(crate) struct Root {
    value: i128,
    /// The value's top 64 bits, once it is moved up by `2 × up` bits to fill 127 or 128.
    top: u64,
    up: u32,
    reciprocal: u64,
}

impl Root {
    #[inline(always)]
    pub(crate) fn new(value: i128) -> Self {
        debug_assert!(value > 0);
        let up = value.leading_zeros() / 2;
        let top = ((value as u128) << (2 * up) >> 64) as u64;
        Self { value, top, up, reciprocal: reciprocal(top) }
    }

    /// `value.isqrt()`.
    #[inline(always)]
    pub(crate) fn floor(&self) -> i128 {
        // From 2^112 on, the estimate may be off by more than one.
        if self.up < 8 {
            return self.value.isqrt();
        }
        // Rounded to nearest, it is the floor or one more.
        let estimate = i128::from(((high(self.top, self.reciprocal) >> (self.up - 3)) + 1) >> 1);
        estimate - i128::from(estimate * estimate > self.value)
    }

    /// `part / sqrt(value)` with 60 fraction bits, for a part that is no larger than the root.
    #[inline(always)]
    pub(crate) fn share(&self, part: i64) -> i64 {
        // The root, moved up by `up` bits, is below 2^64.
        let size = high(part.unsigned_abs() << self.up, self.reciprocal);
        ((size + 2) >> 2) as i64 * part.signum()
    }
}

/// `value.isqrt()`, for a value that is not negative.
#[inline]
pub(crate) fn floor(value: i128) -> i128 {
    if value == 0 { 0 } else { Root::new(value).floor() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::property;

    proptest! {
        #![proptest_config(property::seeded(20_000))]

        #[test]
        fn roots_are_those_of_the_standard_library(bits: u64, down in 1..64_u32, rest: u64) {
            let root = i128::from(bits >> down);
            for value in [root * root, (root * root - 1).max(0), root * root + i128::from(rest) % (2 * root + 1), 1 << (2 * down)] {
                assert_eq!(floor(value), value.isqrt());
            }
            assert!(Root::new((root * root).max(1)).share(-root as i64).abs_diff((-root.signum() as i64) << 60) <= 4);
        }
    }
}
