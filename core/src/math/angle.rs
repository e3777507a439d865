//! Binary angles, with sine and cosine from a table and the arctangent from its series.

use core::fmt;
use core::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::fx::operator;
use super::{Fx, Vec2, round, series};

/// An anticlockwise angle, held as a 32-bit fraction of a turn so that it wraps exactly.
///
/// Sine, cosine and arctangent are within 1e-8, and exact at quarter turns. Text formats read and write degrees.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Angle(u32);

/// 2π x 2^60.
const TAU_Q60: i64 = 0x6487_ED51_10B4_611A;
/// 2^64 / 2π.
const TURNS_PER_RADIAN_Q64: i64 = 0x28BE_60DB_9391_054A;

impl Angle {
    /// Along +x.
    pub const ZERO: Self = Self(0);
    /// A quarter turn: along +y.
    pub const QUARTER: Self = Self(1 << 30);
    /// Half a turn.
    pub const HALF: Self = Self(1 << 31);

    /// The angle of `bits / 2^32` turns.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The fraction of a turn, times 2^32.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The signed bits: half a turn is `i32::MIN`.
    pub(crate) const fn signed(self) -> i64 {
        self.0 as i32 as i64
    }

    /// An angle given in turns.
    pub const fn from_turns(turns: Fx) -> Self {
        Self(turns.to_bits() as u32)
    }

    /// `numerator / denominator` of a turn.
    pub const fn from_ratio(numerator: i32, denominator: i32) -> Self {
        Self::from_turns(Fx::from_ratio(numerator, denominator))
    }

    /// An angle given in degrees.
    pub const fn from_degrees(degrees: Fx) -> Self {
        Self(round::div_wide(degrees.to_bits() as i128, 360) as u32)
    }

    /// An angle given in radians.
    pub const fn from_radians(radians: Fx) -> Self {
        Self(round::mul_shift(radians.to_bits(), TURNS_PER_RADIAN_Q64, 64) as u32)
    }

    /// In turns, from -0.5 up to 0.5.
    pub const fn to_turns(self) -> Fx {
        Fx::raw(self.signed())
    }

    /// In degrees, from -180 up to 180.
    pub const fn to_degrees(self) -> Fx {
        Fx::raw(self.signed() * 360)
    }

    /// In radians, from -π up to π.
    pub const fn to_radians(self) -> Fx {
        Fx::raw(round::mul_shift(self.signed(), TAU_Q60, 60))
    }

    /// The sine.
    pub fn sin(self) -> Fx {
        self.direction().y
    }

    /// The cosine.
    pub fn cos(self) -> Fx {
        self.direction().x
    }

    /// The tangent, within 0.6 of a [step](Fx::EPSILON) however steep. A quarter turn gives [`Fx::MAX`], and minus a
    /// quarter [`Fx::MIN`].
    pub fn tan(self) -> Fx {
        let (upper, quarter) = (self.signed().abs(), i64::from(Self::QUARTER.0));
        let first = upper.min(2 * quarter - upper);
        // Near a quarter turn the cosine is tiny, and the table's 32 bits of it would leave few of the quotient right.
        let turns = first.min(quarter - first) as u128;
        let (sin, versine) = series::sin_versine(series::mul(fixed::consts::FRAC_PI_4.to_bits(), turns << 98) << 1);
        let (sin, cos) = (sin >> 1, (1 << 127) - (versine >> 1));
        let (rise, run) = if 2 * first <= quarter { (sin, cos) } else { (cos, sin) };
        let run = run >> Fx::FRACTION_BITS;
        let size = (rise + run / 2).checked_div(run).map_or(Fx::MAX, |bits| Fx::saturate(bits as i128));
        if (self.signed() < 0) == (first == upper) { -size } else { size }
    }

    /// The unit vector `(cos, sin)`.
    #[inline]
    pub fn direction(self) -> Vec2 {
        // Folding into the first octant makes every mirror image exact.
        let upper = self.signed().abs();
        let first = upper.min(i64::from(Self::HALF.0) - upper);
        let rest = i64::from(Self::QUARTER.0) - first;
        let (cos, sin) = octant_cos_sin(first.min(rest));
        let (x, y) = if first <= rest { (cos, sin) } else { (sin, cos) };
        Vec2::raw(if first == upper { x } else { -x }, if self.signed() < 0 { -y } else { y })
    }

    /// The direction of the vector `(x, y)`. That of the zero vector is zero.
    pub fn atan2(y: Fx, x: Fx) -> Self {
        let (rise, run) = (i128::from(y.abs().to_bits()), i128::from(x.abs().to_bits()));
        let first = if rise <= run { octant_atan(rise, run) } else { Self::QUARTER - octant_atan(run, rise) };
        let upper = if x < Fx::ZERO { Self::HALF - first } else { first };
        if y < Fx::ZERO { -upper } else { upper }
    }

    /// The angle that is the fraction `t` of the shorter way to `other`.
    pub fn lerp(self, other: Self, t: Fx) -> Self {
        self + (other - self) * t
    }

    /// Turned the shorter way toward `target` by `max_radians`, within 7.4e-10, but not past it. A target that is
    /// exactly opposite is approached clockwise. A negative step is taken as zero.
    pub fn move_towards(self, target: Self, max_radians: Fx) -> Self {
        let step = i64::from(Self::from_radians(max_radians.clamp(Fx::ZERO, Fx::PI)).0);
        self + Self((target - self).signed().clamp(-step, step) as u32)
    }
}

impl Fx {
    /// The angle within a quarter turn of zero that has this sine, within 7.4e-10 radians. A value past ±1 is taken as
    /// ±1.
    pub fn asin(self) -> Angle {
        let sin = self.clamp(-Self::ONE, Self::ONE);
        Angle::atan2(Self::raw(sin.to_bits() << 30), Self::raw(other_leg(sin)))
    }

    /// The angle from zero to half a turn that has this cosine, within 7.4e-10 radians. A value past ±1 is taken as ±1.
    ///
    /// That of -1 is [`Angle::HALF`], which reads as -180°.
    pub fn acos(self) -> Angle {
        Angle::QUARTER - self.asin()
    }
}

/// `sqrt(1 - leg^2)` in Q62, for a leg within ±1. The square is exact, since near 1 the root magnifies any rounding.
pub(super) fn other_leg(leg: Fx) -> i64 {
    debug_assert!(leg.abs() <= Fx::ONE);
    (((1 << 64) - i128::from(leg.to_bits()).pow(2)) << 60).isqrt() as i64
}

/// The table below has an entry every `2^TABLE_STEP_BITS` of 2^32 turns.
const TABLE_STEP_BITS: u32 = 21;

/// `(cos, sin)` in Q32 over an eighth of a turn, summed from their Taylor series at compile time.
static OCTANT: [(i64, i64); 257] = {
    let mut table = [(0, 0); 257];
    let mut entry = 0;
    while entry < table.len() {
        let x = round::mul_shift((entry as i64) << TABLE_STEP_BITS, TAU_Q60, 32);
        let (mut sums, mut term, mut power) = ([0; 2], 1 << 60, 0);
        while term != 0 {
            sums[power % 2] += if power % 4 < 2 { term } else { -term };
            power += 1;
            term = round::mul_shift(term, x, 60) / power as i64;
        }
        table[entry] = (round::shift(sums[0], 28), round::shift(sums[1], 28));
        entry += 1;
    }
    table
};

/// `(cos, sin)` in Q32 of an angle in the first octant.
///
/// With `a` the nearest table entry and `d` the remainder, `cos(a + d) = cos a - d sin a - d^2/2 cos a`, and likewise
/// for the sine. `|d|` is at most 0.0016 rad, so the dropped term `d^3 / 6` is below 7e-10.
#[inline]
fn octant_cos_sin(turns: i64) -> (i64, i64) {
    debug_assert!((0..=1 << 29).contains(&turns));
    let entry = (turns + (1 << (TABLE_STEP_BITS - 1))) >> TABLE_STEP_BITS;
    let (cos, sin) = OCTANT[entry as usize];
    let rest = round::shift((turns - (entry << TABLE_STEP_BITS)) * (TAU_Q60 >> 28), 32);
    let half_square = (rest * rest) >> 33;
    (cos - round::shift(sin * rest + cos * half_square, 32), sin + round::shift(cos * rest - sin * half_square, 32))
}

/// The arctangent of `rise / run`, for `0 <= rise <= run`.
fn octant_atan(rise: i128, run: i128) -> Angle {
    const BITS: u32 = 60;
    debug_assert!((0..=run).contains(&rise));
    if rise == 0 {
        return Angle::ZERO;
    }
    // atan(t) = 1/8 turn + atan((t - 1) / (t + 1)) keeps the series' argument within 0.43.
    let (base, rise, run) =
        if rise * 5 > run * 2 { (Angle(1 << 29), rise - run, rise + run) } else { (Angle::ZERO, rise, run) };
    let t = round::div_wide(rise << BITS, run) as i64;
    let square = round::mul_shift(t, t, BITS);
    // atan(t) = t (1 - t^2/3 + t^4/5 - ...), by Horner's rule in Q60. The first dropped term is below 5e-12.
    let series =
        (0..13).rev().fold(0, |tail, term| (1 << BITS) / (2 * term + 1) - round::mul_shift(square, tail, BITS));
    let radians = round::mul_shift(t, series, BITS);
    base + Angle(round::mul_shift(radians, TURNS_PER_RADIAN_Q64, BITS + 32) as u32)
}

operator!(Angle, Angle, Add add, AddAssign add_assign, |a, b| Angle(a.0.wrapping_add(b.0)));
operator!(Angle, Angle, Sub sub, SubAssign sub_assign, |a, b| Angle(a.0.wrapping_sub(b.0)));
operator!(Angle, i32, Mul mul, MulAssign mul_assign, |a, b| Angle(a.0.wrapping_mul(b as u32)));
operator!(Angle, Fx, Mul mul, MulAssign mul_assign, |a, b| Angle::from_turns(a.to_turns() * b));

impl Neg for Angle {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl fmt::Debug for Angle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}°", self.to_degrees())
    }
}

impl Serialize for Angle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.to_degrees().serialize(serializer)
        } else {
            Bits(self.0 as i32).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Angle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Fx::deserialize(deserializer).map(Self::from_degrees)
        } else {
            Bits::deserialize(deserializer).map(|bits| Self(bits.0 as u32))
        }
    }
}

/// Signed, so that small angles either way are short as varints.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Angle")]
struct Bits(i32);
