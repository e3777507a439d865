//! SIMD for the solver's kernels: a small set of integer operations on several *lanes* at once.
//!
//! A kernel is written once over [`Lanes`], as [`Work`]. It runs eight lanes wide with AVX2, four with NEON or
//! WebAssembly's `simd128`, and else one lane at a time as `i32`, whose implementation here defines what the others must give, bit for bit.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"), path = "neon.rs")]
#[cfg_attr(
    all(target_arch = "wasm32", any(target_feature = "simd128", target_feature = "bulk-memory")),
    path = "simd128.rs"
)]
mod vector;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::vector::Vector;

/// Contacts in a batch.
pub(crate) const BATCH: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u8; 64]);

/// One number for each contact of a batch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Column(pub(crate) [i32; BATCH]);

/// A body's velocity as the kernels gather it, in one 32-byte load. Each half is `[x, y, spin, unused]`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct BodyVelocity {
    pub(crate) now: [i32; 4],
    /// What the body moved at during the latest substep.
    pub(crate) moved: [i32; 4],
}

/// Work that is written once for any lanes.
pub(crate) trait Work {
    /// Must be `inline(always)`, or it would be compiled without the vector instructions.
    fn run<L: Lanes>(self);
}

/// Asks the CPU to bring `value` into its cache, where there is an instruction for that.
#[inline(always)]
pub(crate) fn prefetch<T: Pod>(value: &T) {
    let (bytes, line) = (bytemuck::bytes_of(value), size_of::<CacheLine>());
    let last = bytes.last().filter(|_| align_of::<T>() < size_of::<T>().min(line));
    bytes.iter().step_by(line).chain(last).for_each(vector::prefetch);
}

/// Does `work` in vector lanes if there are any, and else one lane at a time.
#[inline(always)]
pub(crate) fn dispatch(vector: Option<Vector>, work: impl Work) {
    match vector {
        Some(vector) => vector.run(work),
        None => work.run::<i32>(),
    }
}

/// Does scalar `work` with the instructions that came with the vector lanes: wide copies, and cheaper shifts and products.
/// It and all that it calls must be `inline(always)` to gain.
#[inline(always)]
pub(crate) fn with_cpu_features(vector: Option<Vector>, work: impl FnOnce()) {
    struct Scalar<F>(F);
    impl<F: FnOnce()> Work for Scalar<F> {
        #[inline(always)]
        fn run<L: Lanes>(self) {
            self.0();
        }
    }
    dispatch(vector.filter(|_| cfg!(target_arch = "x86_64")), Scalar(work));
}

/// `WIDTH` 32-bit values side by side. Everything wraps, so that all forms agree on any input.
pub(crate) trait Lanes: Copy {
    const WIDTH: usize;
    /// As many 64-bit values.
    type Wide: Copy;

    fn splat(value: i32) -> Self;
    /// Reads `WIDTH` values from `lane` on.
    fn load(column: &Column, lane: usize) -> Self;
    fn store(self, column: &mut Column, lane: usize);
    /// Reads `[x, y, spin]` of the bodies that `slots` names: their `moved` half, or else `now`.
    fn gather(bodies: &[BodyVelocity], slots: &Column, lane: usize, moved: bool) -> [Self; 3];
    fn scatter(values: [Self; 3], bodies: &mut [BodyVelocity], slots: &Column, lane: usize);
    /// Turns eight rows into eight columns.
    #[inline(always)]
    fn transpose(rows: [&Column; BATCH], columns: &mut [Column; BATCH]) {
        for (lane, row) in rows.into_iter().enumerate() {
            columns.iter_mut().zip(row.0).for_each(|(column, value)| column.0[lane] = value);
        }
    }
    /// The eight bits of `table` that `places` name. `N` is a power of two, and the places wrap.
    #[inline(always)]
    fn pick_bits<const N: usize>(table: &[u32; N], places: &[u32; BATCH]) -> u8 {
        let bit = |place: u32| (table[(place / u32::BITS) as usize % N] >> (place % u32::BITS) & 1) as u8;
        places.iter().rev().fold(0, |bits, &place| bits * 2 + bit(place))
    }

    /// The same values, with their origin hidden from the compiler. It emulates a product if it has already widened one of
    /// the factors for another product, before a branch.
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    /// `then` where `self > other`, and `otherwise` elsewhere.
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self;
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        lane_by_lane(self, other, |a, b| a & b)
    }
    /// Rounds toward minus infinity.
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        lane_by_lane(self, self, |a, _| a >> bits)
    }
    /// The low 32 bits of the product.
    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        lane_by_lane(self, other, i32::wrapping_mul)
    }
    /// Bit `i` says whether `self > other` in lane `i`.
    #[inline(always)]
    fn bits_above(self, other: Self) -> u32 {
        let (a, b) = (spill(self), spill(other));
        (0..Self::WIDTH).fold(0, |bits, lane| bits | u32::from(a.0[lane] > b.0[lane]) << lane)
    }
    /// The minimum over the lanes.
    #[inline(always)]
    fn least(self) -> i32 {
        spill(self).0[..Self::WIDTH].iter().fold(i32::MAX, |least, &value| Ord::min(least, value))
    }

    fn mul(self, other: Self) -> Self::Wide;
    /// The product with what `load` reads from the column at `place`.
    #[inline(always)]
    fn mul_column(self, columns: &[Column], place: usize, lane: usize) -> Self::Wide {
        self.mul(Self::load(&columns[place], lane))
    }
    fn add_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn sub_wide(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    /// `wide / 2^bits`, rounded with ties away from zero, for `bits` in `2..=32`.
    fn narrow(wide: Self::Wide, bits: u32) -> Self;
    /// The same for less work, when the sign is known. A lane that has the other sign may be off by one.
    #[inline(always)]
    fn narrow_signed(wide: Self::Wide, bits: u32, _negative: bool) -> Self {
        Self::narrow(wide, bits)
    }
    /// As `narrow` for less work, with ties upward, for `|wide| < 2^62`. It suits values that mirroring leaves alone.
    #[inline(always)]
    fn narrow_up(wide: Self::Wide, bits: u32) -> Self {
        // Adding 2^62 makes every lane positive.
        let lifted = Self::add_wide(wide, Self::splat(i32::MIN).mul(Self::splat(i32::MIN)));
        Self::narrow_signed(lifted, bits, false).sub(Self::splat((1_i64 << (62 - bits)) as i32))
    }
    /// Clamps the upper word so that `narrow(_, bits)` gives at most 2^30 either way.
    fn limit(wide: Self::Wide, bits: u32) -> Self::Wide;
}

impl Lanes for i32 {
    const WIDTH: usize = 1;
    type Wide = i64;

    #[inline(always)]
    fn splat(value: i32) -> Self {
        value
    }
    #[inline(always)]
    fn load(column: &Column, lane: usize) -> Self {
        column.0[lane]
    }
    #[inline(always)]
    fn store(self, column: &mut Column, lane: usize) {
        column.0[lane] = self;
    }
    #[inline(always)]
    fn gather(bodies: &[BodyVelocity], slots: &Column, lane: usize, moved: bool) -> [Self; 3] {
        let body = &bodies[slots.0[lane] as usize];
        let [x, y, spin, _] = if moved { body.moved } else { body.now };
        [x, y, spin]
    }
    #[inline(always)]
    fn scatter([x, y, spin]: [Self; 3], bodies: &mut [BodyVelocity], slots: &Column, lane: usize) {
        bodies[slots.0[lane] as usize].now = [x, y, spin, 0];
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Ord::min(self, other)
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Ord::max(self, other)
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        self << bits
    }
    #[inline(always)]
    fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self > other { then } else { otherwise }
    }
    #[inline(always)]
    fn mul(self, other: Self) -> i64 {
        i64::from(self) * i64::from(other)
    }
    #[inline(always)]
    fn add_wide(a: i64, b: i64) -> i64 {
        a.wrapping_add(b)
    }
    #[inline(always)]
    fn sub_wide(a: i64, b: i64) -> i64 {
        a.wrapping_sub(b)
    }
    #[inline(always)]
    fn narrow(wide: i64, bits: u32) -> Self {
        (wide.wrapping_add((1 << (bits - 1)) + (wide >> 63)) >> bits) as i32
    }
    #[inline(always)]
    fn narrow_up(wide: i64, bits: u32) -> Self {
        (wide.wrapping_add(1 << (bits - 1)) >> bits) as i32
    }
    #[inline(always)]
    fn limit(wide: i64, bits: u32) -> i64 {
        let most = 1 << (bits - 2);
        (wide >> 32).clamp(-most, most - 1) << 32 | wide & 0xFFFF_FFFF
    }
}

/// `lanes` in the first `WIDTH` places of a column.
#[inline(always)]
fn spill<L: Lanes>(lanes: L) -> Column {
    let mut column = Column::zeroed();
    lanes.store(&mut column, 0);
    column
}

/// An operation for which a back end has no instruction of its own.
#[inline(always)]
fn lane_by_lane<L: Lanes>(a: L, b: L, operation: impl Fn(i32, i32) -> i32) -> L {
    let (mut a, b) = (spill(a), spill(b));
    (0..L::WIDTH).for_each(|lane| a.0[lane] = operation(a.0[lane], b.0[lane]));
    L::load(&a, 0)
}

/// `value` within ±`limit`.
#[inline(always)]
pub(crate) fn clamp<L: Lanes>(value: L, limit: i32) -> L {
    value.max(L::splat(-limit)).min(L::splat(limit))
}

/// `a b + c d`, unrounded.
#[inline(always)]
pub(crate) fn dot<L: Lanes>(a: L, b: L, c: L, d: L) -> L::Wide {
    L::add_wide(a.mul(b), c.mul(d))
}

/// As [`Lanes::narrow`], but saturating near ±2^30 instead of wrapping.
#[inline(always)]
pub(crate) fn narrow_limited<L: Lanes>(wide: L::Wide, bits: u32) -> L {
    L::narrow(L::limit(wide, bits), bits)
}
