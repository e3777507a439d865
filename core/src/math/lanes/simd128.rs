//! [`Lanes`] in WebAssembly's `simd128`: four values in a register, with products split into the low and the high two.
//!
//! A module cannot ask whether its runtime has these instructions: one that lacks them refuses the whole module. Every
//! current browser has them, so they are left out only of builds for the first version of WebAssembly.

use core::arch::wasm32::*;

use bytemuck::{cast, cast_mut, cast_ref};

use super::{BATCH, BodyVelocity, Column, Lanes, Work};

#[derive(Clone, Copy)]
pub(crate) struct Vector(());

impl Vector {
    pub(crate) fn detect() -> Option<Self> {
        Some(Self(()))
    }

    #[inline(always)]
    pub(crate) fn run(self, work: impl Work) {
        run(work);
    }
}

#[target_feature(enable = "simd128")]
fn run(work: impl Work) {
    work.run::<Simd128>();
}

pub(super) fn prefetch(_: &u8) {}

#[derive(Clone, Copy)]
struct Simd128(v128);

/// Turns four rows into four columns.
#[inline(always)]
fn transpose([r0, r1, r2, r3]: [v128; 4]) -> [v128; 4] {
    let (low01, low23) = (i32x4_shuffle::<0, 4, 1, 5>(r0, r1), i32x4_shuffle::<0, 4, 1, 5>(r2, r3));
    let (high01, high23) = (i32x4_shuffle::<2, 6, 3, 7>(r0, r1), i32x4_shuffle::<2, 6, 3, 7>(r2, r3));
    [
        i64x2_shuffle::<0, 2>(low01, low23),
        i64x2_shuffle::<1, 3>(low01, low23),
        i64x2_shuffle::<0, 2>(high01, high23),
        i64x2_shuffle::<1, 3>(high01, high23),
    ]
}

#[inline(always)]
fn four_slots(slots: &Column, lane: usize) -> [u32; 4] {
    cast_ref::<_, [[u32; 4]; 2]>(slots)[lane / Simd128::WIDTH]
}

impl Lanes for Simd128 {
    const WIDTH: usize = 4;
    type Wide = [v128; 2];

    #[inline(always)]
    fn splat(value: i32) -> Self {
        Self(i32x4_splat(value))
    }
    #[inline(always)]
    fn load(column: &Column, lane: usize) -> Self {
        Self(cast_ref::<_, [v128; 2]>(column)[lane / Self::WIDTH])
    }
    #[inline(always)]
    fn store(self, column: &mut Column, lane: usize) {
        cast_mut::<_, [v128; 2]>(column)[lane / Self::WIDTH] = self.0;
    }
    #[inline(always)]
    fn gather(bodies: &[BodyVelocity], slots: &Column, lane: usize, moved: bool) -> [Self; 3] {
        let half = |slot: u32| cast_ref::<_, [v128; 2]>(&bodies[slot as usize])[usize::from(moved)];
        let [a, b, c, d] = four_slots(slots, lane);
        let [x, y, spin, _] = transpose([half(a), half(b), half(c), half(d)]);
        [Self(x), Self(y), Self(spin)]
    }
    #[inline(always)]
    fn scatter([x, y, spin]: [Self; 3], bodies: &mut [BodyVelocity], slots: &Column, lane: usize) {
        let (rows, slots) = (transpose([x.0, y.0, spin.0, i32x4_splat(0)]), four_slots(slots, lane));
        for offset in 0..Self::WIDTH {
            bodies[slots[offset] as usize].now = cast(rows[offset]);
        }
    }
    #[inline(always)]
    fn transpose(rows: [&Column; BATCH], columns: &mut [Column; BATCH]) {
        for (first_row, first_column) in [(0, 0), (0, 4), (4, 0), (4, 4)] {
            let part = |row: usize| Self::load(rows[first_row + row], first_column).0;
            for (offset, part) in transpose([part(0), part(1), part(2), part(3)]).into_iter().enumerate() {
                Self(part).store(&mut columns[first_column + offset], first_row);
            }
        }
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(i32x4_add(self.0, other.0))
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(i32x4_sub(self.0, other.0))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(i32x4_min(self.0, other.0))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(i32x4_max(self.0, other.0))
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(i32x4_shl(self.0, bits))
    }
    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(v128_bitselect(then.0, otherwise.0, i32x4_gt(self.0, other.0)))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(v128_and(self.0, other.0))
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(i32x4_shr(self.0, bits))
    }
    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        Self(i32x4_mul(self.0, other.0))
    }
    #[inline(always)]
    fn bits_above(self, other: Self) -> u32 {
        i32x4_bitmask(i32x4_gt(self.0, other.0)).into()
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self::Wide {
        [i64x2_extmul_low_i32x4(self.0, other.0), i64x2_extmul_high_i32x4(self.0, other.0)]
    }
    #[inline(always)]
    fn add_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        [i64x2_add(a[0], b[0]), i64x2_add(a[1], b[1])]
    }
    #[inline(always)]
    fn sub_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        [i64x2_sub(a[0], b[0]), i64x2_sub(a[1], b[1])]
    }
    #[inline(always)]
    fn narrow([low, high]: Self::Wide, bits: u32) -> Self {
        Self::narrow_signed(Self::sub_wide([low, high], [u64x2_shr(low, 63), u64x2_shr(high, 63)]), bits, false)
    }
    #[inline(always)]
    fn narrow_signed(wide: Self::Wide, bits: u32, negative: bool) -> Self {
        let [low, high] = Self::add_wide(wide, [i64x2_splat((1 << (bits - 1)) - i64::from(negative)); 2]);
        // The bits that a signed shift would fill are dropped, and x86 has only the unsigned one.
        Self(i32x4_shuffle::<0, 2, 4, 6>(u64x2_shr(low, bits), u64x2_shr(high, bits)))
    }
    #[inline(always)]
    fn limit([low, high]: Self::Wide, bits: u32) -> Self::Wide {
        let most: i32 = 1 << (bits - 2);
        // The bounds on the lower words let every value through.
        let (floor, ceiling) = (i32x4(i32::MIN, -most, i32::MIN, -most), i32x4(i32::MAX, most - 1, i32::MAX, most - 1));
        [i32x4_min(i32x4_max(low, floor), ceiling), i32x4_min(i32x4_max(high, floor), ceiling)]
    }
}
