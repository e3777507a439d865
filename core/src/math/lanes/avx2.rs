//! [`Lanes`] in AVX2: eight values in a register, with products split into the even and the odd lanes.
#![expect(unsafe_code, reason = "vector intrinsics")]

use core::arch::x86_64::*;

use bytemuck::cast;

use super::{BATCH, BodyVelocity, Column, Lanes, Work};

cpufeatures::new!(detected, "avx2", "bmi1", "bmi2");

/// Proof that this CPU has AVX2, and the bit instructions that came with it.
#[derive(Clone, Copy)]
pub(crate) struct Vector(());

impl Vector {
    pub(crate) fn detect() -> Option<Self> {
        detected::get().then_some(Self(()))
    }

    #[inline(always)]
    pub(crate) fn run(self, work: impl Work) {
        // SAFETY: a `Vector` exists only where the CPU has these features.
        unsafe { run(work) }
    }
}

#[inline(always)]
pub(super) fn prefetch(byte: &u8) {
    // SAFETY: every x86-64 CPU has SSE.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(core::ptr::from_ref(byte).cast()) }
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
fn run(work: impl Work) {
    work.run::<Avx2>();
}

#[inline]
#[target_feature(enable = "avx2")]
fn hide(mut value: __m256i) -> __m256i {
    // SAFETY: there is no instruction in it.
    unsafe { core::arch::asm!("/* {0} */", inout(ymm_reg) value, options(nomem, nostack, preserves_flags)) };
    value
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

macro_rules! avx2 {
    ($body:expr) => {
        // SAFETY: `Avx2` is private to this module, which uses it only under `run`, so the CPU has AVX2. None of these
        // intrinsics touches memory.
        unsafe { $body }
    };
}

impl Lanes for Avx2 {
    const WIDTH: usize = 8;
    type Wide = [__m256i; 2];

    #[inline(always)]
    fn splat(value: i32) -> Self {
        avx2!(Self(_mm256_set1_epi32(value)))
    }
    #[inline(always)]
    fn load(column: &Column, _: usize) -> Self {
        Self(cast(*column))
    }
    #[inline(always)]
    fn store(self, column: &mut Column, _: usize) {
        *column = cast(self.0);
    }
    #[inline(always)]
    fn gather(bodies: &[BodyVelocity], slots: &Column, _: usize, moved: bool) -> [Self; 3] {
        let ([b0, b1, b2, b3, b4, b5, b6, b7], mask) = (slots.0, slot_mask(bodies));
        let bodies = &bodies[..=mask];
        let half = |slot: i32| {
            let body = &bodies[slot as u32 as usize & mask];
            cast::<_, __m128i>(if moved { body.moved } else { body.now })
        };
        avx2!({
            let (r0, r1) = (_mm256_set_m128i(half(b4), half(b0)), _mm256_set_m128i(half(b5), half(b1)));
            let (r2, r3) = (_mm256_set_m128i(half(b6), half(b2)), _mm256_set_m128i(half(b7), half(b3)));
            let (xy01, xy23) = (_mm256_unpacklo_epi32(r0, r1), _mm256_unpacklo_epi32(r2, r3));
            let spin = _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(r0, r1), _mm256_unpackhi_epi32(r2, r3));
            [Self(_mm256_unpacklo_epi64(xy01, xy23)), Self(_mm256_unpackhi_epi64(xy01, xy23)), Self(spin)]
        })
    }
    #[inline(always)]
    fn scatter([x, y, spin]: [Self; 3], bodies: &mut [BodyVelocity], slots: &Column, _: usize) {
        let rows = avx2!({
            let zero = _mm256_setzero_si256();
            let (xy01, xy23) = (_mm256_unpacklo_epi32(x.0, y.0), _mm256_unpackhi_epi32(x.0, y.0));
            let (spin01, spin23) = (_mm256_unpacklo_epi32(spin.0, zero), _mm256_unpackhi_epi32(spin.0, zero));
            [
                _mm256_unpacklo_epi64(xy01, spin01),
                _mm256_unpackhi_epi64(xy01, spin01),
                _mm256_unpacklo_epi64(xy23, spin23),
                _mm256_unpackhi_epi64(xy23, spin23),
            ]
        });
        let (slots, mask) = (slots.0, slot_mask(bodies));
        let bodies = &mut bodies[..=mask];
        for (i, row) in rows.into_iter().enumerate() {
            let (low, high) = avx2!((_mm256_castsi256_si128(row), _mm256_extracti128_si256::<1>(row)));
            bodies[slots[i] as u32 as usize & mask].now = cast(low);
            bodies[slots[i + 4] as u32 as usize & mask].now = cast(high);
        }
    }
    #[inline(always)]
    fn transpose(rows: [&Column; BATCH], columns: &mut [Column; BATCH]) {
        // Each register takes the same half of two rows that are four apart, so that no shuffle crosses its middle.
        for half in 0..2 {
            let part = |row: usize| cast::<_, [__m128i; 2]>(*rows[row])[half];
            avx2!({
                let (r0, r1) = (_mm256_set_m128i(part(4), part(0)), _mm256_set_m128i(part(5), part(1)));
                let (r2, r3) = (_mm256_set_m128i(part(6), part(2)), _mm256_set_m128i(part(7), part(3)));
                let (low01, low23) = (_mm256_unpacklo_epi32(r0, r1), _mm256_unpacklo_epi32(r2, r3));
                let (high01, high23) = (_mm256_unpackhi_epi32(r0, r1), _mm256_unpackhi_epi32(r2, r3));
                columns[4 * half] = cast(_mm256_unpacklo_epi64(low01, low23));
                columns[4 * half + 1] = cast(_mm256_unpackhi_epi64(low01, low23));
                columns[4 * half + 2] = cast(_mm256_unpacklo_epi64(high01, high23));
                columns[4 * half + 3] = cast(_mm256_unpackhi_epi64(high01, high23));
            });
        }
    }
    #[inline(always)]
    fn pick_bits<const N: usize>(table: &[u32; N], places: &[u32; BATCH]) -> u8 {
        let (places, last) = (cast(*places), const { (N - 1) as u16 as i32 });
        let words = avx2!(_mm256_and_si256(_mm256_srli_epi32::<5>(places), _mm256_set1_epi32(last)));
        // SAFETY: the CPU has AVX2, and the mask keeps each word's index below `N`.
        let words = unsafe { _mm256_i32gather_epi32::<4>(table.as_ptr().cast(), words) };
        avx2!({
            let to_top = _mm256_andnot_si256(places, _mm256_set1_epi32(31));
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sllv_epi32(words, to_top))) as u8
        })
    }
    #[inline(always)]
    fn opaque(self) -> Self {
        avx2!(Self(hide(self.0)))
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx2!(Self(_mm256_add_epi32(self.0, other.0)))
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        avx2!(Self(_mm256_sub_epi32(self.0, other.0)))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        avx2!(Self(_mm256_min_epi32(self.0, other.0)))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        avx2!(Self(_mm256_max_epi32(self.0, other.0)))
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        avx2!(Self(_mm256_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32))))
    }
    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        avx2!(Self(_mm256_blendv_epi8(otherwise.0, then.0, _mm256_cmpgt_epi32(self.0, other.0))))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        avx2!(Self(_mm256_and_si256(self.0, other.0)))
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        avx2!(Self(_mm256_srav_epi32(self.0, _mm256_set1_epi32(bits as i32))))
    }
    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        avx2!(Self(_mm256_mullo_epi32(self.0, other.0)))
    }
    #[inline(always)]
    fn bits_above(self, other: Self) -> u32 {
        avx2!(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(self.0, other.0))) as u32)
    }
    #[inline(always)]
    fn least(self) -> i32 {
        avx2!({
            let four = _mm_min_epi32(_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            let two = _mm_min_epi32(four, _mm_shuffle_epi32::<0b01_00_11_10>(four));
            _mm_cvtsi128_si32(_mm_min_epi32(two, _mm_shuffle_epi32::<0b10_11_00_01>(two)))
        })
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self::Wide {
        const ODD_TO_EVEN: i32 = 0b11_11_01_01;
        avx2!([
            _mm256_mul_epi32(self.0, other.0),
            _mm256_mul_epi32(_mm256_shuffle_epi32::<ODD_TO_EVEN>(self.0), _mm256_shuffle_epi32::<ODD_TO_EVEN>(other.0)),
        ])
    }
    #[inline(always)]
    fn mul_column(self, columns: &[Column], place: usize, _: usize) -> Self::Wide {
        const ODD_TO_EVEN: i32 = 0b11_11_01_01;
        // A load that starts one value later has the odd lanes in the even places, which spares a shuffle.
        let Some(&odd) = bytemuck::cast_slice::<_, i32>(&columns[place..])[1..].first_chunk::<BATCH>() else {
            return self.mul(Self::load(&columns[place], 0));
        };
        avx2!([
            _mm256_mul_epi32(self.0, cast(columns[place])),
            _mm256_mul_epi32(_mm256_shuffle_epi32::<ODD_TO_EVEN>(self.0), cast(odd)),
        ])
    }
    #[inline(always)]
    fn add_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        avx2!([_mm256_add_epi64(a[0], b[0]), _mm256_add_epi64(a[1], b[1])])
    }
    #[inline(always)]
    fn sub_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        avx2!([_mm256_sub_epi64(a[0], b[0]), _mm256_sub_epi64(a[1], b[1])])
    }
    #[inline(always)]
    fn narrow([even, odd]: Self::Wide, bits: u32) -> Self {
        let signs =
            avx2!([_mm256_cmpgt_epi64(_mm256_setzero_si256(), even), _mm256_cmpgt_epi64(_mm256_setzero_si256(), odd)]);
        Self::narrow_signed(Self::add_wide([even, odd], signs), bits, false)
    }
    #[inline(always)]
    fn narrow_signed(wide: Self::Wide, bits: u32, negative: bool) -> Self {
        avx2!({
            let [even, odd] = Self::add_wide(wide, [_mm256_set1_epi64x((1 << (bits - 1)) - i64::from(negative)); 2]);
            let low = _mm256_srl_epi64(even, _mm_cvtsi32_si128(bits as i32));
            let high = _mm256_sll_epi64(odd, _mm_cvtsi32_si128(32 - bits as i32));
            Self(_mm256_blend_epi32::<0b1010_1010>(low, high))
        })
    }
    #[inline(always)]
    fn narrow_up(wide: Self::Wide, bits: u32) -> Self {
        Self::narrow_signed(wide, bits, false)
    }
    #[inline(always)]
    fn limit([even, odd]: Self::Wide, bits: u32) -> Self::Wide {
        let most: i64 = 1 << (bits - 2);
        avx2!({
            // The bounds on the lower words let every value through.
            let (low, high) =
                (_mm256_set1_epi64x(-most << 32 | 0x8000_0000), _mm256_set1_epi64x((most - 1) << 32 | 0x7FFF_FFFF));
            [_mm256_min_epi32(_mm256_max_epi32(even, low), high), _mm256_min_epi32(_mm256_max_epi32(odd, low), high)]
        })
    }
}

/// There are a power of two of `bodies`, so this changes no slot. It spares a bounds check for each.
#[inline(always)]
fn slot_mask(bodies: &[BodyVelocity]) -> usize {
    bodies.len().saturating_sub(1)
}
