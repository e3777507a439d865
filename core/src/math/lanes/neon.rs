//! [`Lanes`] in NEON: four values in a register, with products split into the low and the high two.
#![expect(unsafe_code, reason = "vector intrinsics")]

use core::arch::aarch64::*;

use bytemuck::{cast, cast_mut, cast_ref};

use super::{BodyVelocity, Column, Lanes, Work};

/// This module is compiled only for CPUs that have NEON.
#[derive(Clone, Copy)]
pub(crate) struct Vector(());

impl Vector {
    pub(crate) fn detect() -> Option<Self> {
        Some(Self(()))
    }

    pub(crate) fn run(self, work: impl Work) {
        work.run::<Neon>();
    }
}

pub(super) fn prefetch(_: &u8) {}

#[derive(Clone, Copy)]
struct Neon(int32x4_t);

macro_rules! neon {
    ($body:expr) => {
        // SAFETY: the target has NEON, and none of these intrinsics touches memory.
        unsafe { $body }
    };
}

impl Lanes for Neon {
    const WIDTH: usize = 4;
    type Wide = [int64x2_t; 2];

    #[inline(always)]
    fn splat(value: i32) -> Self {
        neon!(Self(vdupq_n_s32(value)))
    }
    #[inline(always)]
    fn load(column: &Column, lane: usize) -> Self {
        Self(cast_ref::<_, [int32x4_t; 2]>(column)[lane / Self::WIDTH])
    }
    #[inline(always)]
    fn store(self, column: &mut Column, lane: usize) {
        cast_mut::<_, [int32x4_t; 2]>(column)[lane / Self::WIDTH] = self.0;
    }
    #[inline(always)]
    fn gather(bodies: &[BodyVelocity], slots: &Column, lane: usize, moved: bool) -> [Self; 3] {
        let ends = [0, 1, 2, 3].map(|offset| i32::gather(bodies, slots, lane + offset, moved));
        [0, 1, 2].map(|part| Self(cast(ends.map(|end| end[part]))))
    }
    #[inline(always)]
    fn scatter(values: [Self; 3], bodies: &mut [BodyVelocity], slots: &Column, lane: usize) {
        let values = values.map(|part| cast::<_, [i32; 4]>(part.0));
        (0..Self::WIDTH).for_each(|offset| i32::scatter(values.map(|part| part[offset]), bodies, slots, lane + offset));
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        neon!(Self(vaddq_s32(self.0, other.0)))
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        neon!(Self(vsubq_s32(self.0, other.0)))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        neon!(Self(vminq_s32(self.0, other.0)))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        neon!(Self(vmaxq_s32(self.0, other.0)))
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        neon!(Self(vshlq_s32(self.0, vdupq_n_s32(bits as i32))))
    }
    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        neon!(Self(vbslq_s32(vcgtq_s32(self.0, other.0), then.0, otherwise.0)))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        neon!(Self(vandq_s32(self.0, other.0)))
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        neon!(Self(vshlq_s32(self.0, vdupq_n_s32(-(bits as i32)))))
    }
    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        neon!(Self(vmulq_s32(self.0, other.0)))
    }
    #[inline(always)]
    fn least(self) -> i32 {
        neon!(vminvq_s32(self.0))
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self::Wide {
        neon!([vmull_s32(vget_low_s32(self.0), vget_low_s32(other.0)), vmull_high_s32(self.0, other.0)])
    }
    #[inline(always)]
    fn add_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        neon!([vaddq_s64(a[0], b[0]), vaddq_s64(a[1], b[1])])
    }
    #[inline(always)]
    fn sub_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        neon!([vsubq_s64(a[0], b[0]), vsubq_s64(a[1], b[1])])
    }
    #[inline(always)]
    fn narrow(wide: Self::Wide, bits: u32) -> Self {
        // Taking one off a negative value first makes the rounding shift break ties away from zero.
        let [low, high] =
            wide.map(|part| neon!(vrshlq_s64(vsraq_n_s64::<63>(part, part), vdupq_n_s64(-i64::from(bits)))));
        neon!(Self(vmovn_high_s64(vmovn_s64(low), high)))
    }
    #[inline(always)]
    fn limit(wide: Self::Wide, bits: u32) -> Self::Wide {
        let most: i32 = 1 << (bits - 2);
        // The bounds on the lower words let every value through.
        let (low, high) = (cast([i32::MIN, -most, i32::MIN, -most]), cast([i32::MAX, most - 1, i32::MAX, most - 1]));
        wide.map(|part| cast(neon!(vminq_s32(vmaxq_s32(cast(part), low), high))))
    }
}
