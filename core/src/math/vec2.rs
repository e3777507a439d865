//! The 2D vector.

use core::fmt;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::fx::operator;
use super::{Angle, Fx, root, round};

/// A point or vector. Its operations saturate and round like those of [`Fx`], each rounding once.
///
/// Text formats also read it as `[x, y]`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Vec2 {
    /// To the right.
    pub x: Fx,
    /// Upward.
    pub y: Fx,
}

/// A [`Vec2`] constant, parsed at compile time: `vec2!(0, -9.81)`.
#[macro_export]
macro_rules! vec2 {
    ($x:literal, $y:literal) => {
        $crate::Vec2::new($crate::fx!($x), $crate::fx!($y))
    };
}

impl Vec2 {
    /// `(0, 0)`.
    pub const ZERO: Self = vec2!(0, 0);
    /// `(1, 0)`.
    pub const X: Self = vec2!(1, 0);
    /// `(0, 1)`.
    pub const Y: Self = vec2!(0, 1);

    /// The vector `(x, y)`.
    #[inline(always)]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub(crate) const fn raw(x: i64, y: i64) -> Self {
        Self::new(Fx::raw(x), Fx::raw(y))
    }

    #[inline(always)]
    pub(crate) const fn bits(self) -> (i64, i64) {
        (self.x.to_bits(), self.y.to_bits())
    }

    /// The sum without saturation, for values within the world's limits.
    #[inline(always)]
    pub(crate) const fn plus(self, other: Self) -> Self {
        Self::raw(self.x.to_bits() + other.x.to_bits(), self.y.to_bits() + other.y.to_bits())
    }

    /// The difference without saturation, for values within the world's limits.
    #[inline(always)]
    pub(crate) const fn minus(self, other: Self) -> Self {
        Self::raw(self.x.to_bits() - other.x.to_bits(), self.y.to_bits() - other.y.to_bits())
    }

    /// The exact dot product, with 64 fraction bits.
    #[inline]
    pub(crate) fn dot_wide(self, other: Self) -> i128 {
        let product = |a: Fx, b: Fx| i128::from(a.to_bits()) * i128::from(b.to_bits());
        product(self.x, other.x).saturating_add(product(self.y, other.y))
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        // The cap leaves room to add the rounding term, and is far above where the result saturates.
        Fx::saturate(round::shift_wide(self.dot_wide(other).min(1 << 126), Fx::FRACTION_BITS))
    }

    /// The cross product: positive when `other` lies anticlockwise of `self`.
    #[inline]
    pub fn cross(self, other: Self) -> Fx {
        self.perp().dot(other)
    }

    /// Turned a quarter turn anticlockwise.
    #[inline]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The squared length, which saturates for lengths past 46,340.
    pub fn length_squared(self) -> Fx {
        self.dot(self)
    }

    /// The length, rounded down.
    pub fn length(self) -> Fx {
        Fx::saturate(root::floor(self.dot_wide(self)))
    }

    /// The distance to `other`.
    pub fn distance(self, other: Self) -> Fx {
        (other - self).length()
    }

    /// The unit vector in this direction. The zero vector stays zero.
    pub fn normalize(self) -> Self {
        let (x, y) = self.unit_parts(Fx::FRACTION_BITS);
        Self::raw(x, y)
    }

    /// The parts of the unit vector, with up to 62 fraction bits.
    #[inline]
    fn unit_parts(self, bits: u32) -> (i64, i64) {
        if self == Self::ZERO {
            return (0, 0);
        }
        // Scaled up first, so that a tiny vector's length is not rounded coarsely.
        let (x, y) = self.bits();
        let up = (62 - round::bit_length(x).max(round::bit_length(y))).max(0);
        let large = Self::raw(x << up, y << up);
        let length = large.dot_wide(large).isqrt();
        let part = |value: Fx| round::div_wide(i128::from(value.to_bits()) << bits, length) as i64;
        (part(large.x), part(large.y))
    }

    /// The part that lies along `onto`, which may have any length. That along the zero vector is zero.
    ///
    /// Each coordinate is within one [step](Fx::EPSILON) plus 4e-18 of the vector's length, and exact along an axis.
    pub fn project(self, onto: Self) -> Self {
        let (x, y) = self.along(onto, 1);
        Self::new(Fx::saturate(x), Fx::saturate(y))
    }

    /// Bounced off a surface with this `normal`, which may have any length. A zero normal changes nothing.
    ///
    /// Its error is that of [`project`](Self::project).
    pub fn reflect(self, normal: Self) -> Self {
        let (x, y) = self.along(normal, 2);
        let less = |part: Fx, bits: i128| Fx::saturate(i128::from(part.to_bits()) - bits);
        Self::new(less(self.x, x), less(self.y, y))
    }

    /// The bits of once or twice the part along `direction`, before saturation.
    fn along(self, direction: Self, times: i128) -> (i128, i128) {
        const BITS: u32 = 62;
        let (x, y) = direction.unit_parts(BITS);
        // A length is below 2^63.5 bits, so twice its product with a unit vector is below 2^127.
        let length = round::shift_wide(self.dot_wide(Self::raw(x, y)) * times, BITS);
        let part = |unit: i64| round::shift_wide(length * i128::from(unit), BITS);
        (part(x), part(y))
    }

    /// Shortened, if need be, to at most `limit`.
    pub fn clamp_length(self, limit: Fx) -> Self {
        let limit = i128::from(limit.to_bits().max(0));
        let square = self.dot_wide(self);
        if square <= limit * limit {
            return self;
        }
        // The length rounds up and the parts toward zero, so the result never exceeds the limit.
        let length = (square - 1).isqrt() + 1;
        let part = |value: Fx| (i128::from(value.to_bits()) * limit / length) as i64;
        Self::raw(part(self.x), part(self.y))
    }

    /// Turned anticlockwise by `angle`.
    pub fn rotate(self, angle: Angle) -> Self {
        let Self { x: cos, y: sin } = angle.direction();
        Self::new(self.dot(Self::new(cos, -sin)), self.dot(Self::new(sin, cos)))
    }

    /// The direction. That of the zero vector is zero.
    pub fn angle(self) -> Angle {
        Angle::atan2(self.y, self.x)
    }

    /// The anticlockwise angle from this direction to `other`'s.
    pub fn angle_to(self, other: Self) -> Angle {
        other.angle() - self.angle()
    }

    /// The point that is the fraction `t` of the way to `other`.
    pub fn lerp(self, other: Self, t: Fx) -> Self {
        self + (other - self) * t
    }

    /// Moved straight toward `target` by at most `max_step`, and exactly onto it once it is that near. A negative step
    /// is taken as zero.
    ///
    /// Each coordinate is within two [steps](Fx::EPSILON), unless `target - self` saturates.
    pub fn move_towards(self, target: Self, max_step: Fx) -> Self {
        self + (target - self).clamp_length(max_step)
    }
}

operator!(Vec2, Vec2, Add add, AddAssign add_assign, |a, b| Vec2::new(a.x + b.x, a.y + b.y));
operator!(Vec2, Vec2, Sub sub, SubAssign sub_assign, |a, b| Vec2::new(a.x - b.x, a.y - b.y));
operator!(Vec2, Fx, Mul mul, MulAssign mul_assign, |a, b| Vec2::new(a.x * b, a.y * b));
operator!(Vec2, Fx, Div div, DivAssign div_assign, |a, b| Vec2::new(a.x / b, a.y / b));
operator!(Vec2, i32, Mul mul, MulAssign mul_assign, |a, b| Vec2::new(a.x * b, a.y * b));
operator!(Vec2, i32, Div div, DivAssign div_assign, |a, b| Vec2::new(a.x / b, a.y / b));

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl fmt::Debug for Vec2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

#[derive(Deserialize)]
#[serde(remote = "Vec2", rename = "Vec2", deny_unknown_fields)]
struct Fields {
    x: Fx,
    y: Fx,
}

impl<'de> Deserialize<'de> for Vec2 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_struct("Vec2", &["x", "y"], TextVisitor)
        } else {
            Fields::deserialize(deserializer)
        }
    }
}

/// Reads `[x, y]` or `{ x, y }`, and refuses a third number. TOML ignores the rest of a list, so `[0, 9,5]`, typed with
/// a decimal comma, would otherwise read as `[0, 9]`.
struct TextVisitor;

impl<'de> de::Visitor<'de> for TextVisitor {
    type Value = Vec2;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a point, as [x, y]")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut numbers: A) -> Result<Vec2, A::Error> {
        let mut next = |index| numbers.next_element()?.ok_or_else(|| de::Error::invalid_length(index, &self));
        let point = Vec2::new(next(0)?, next(1)?);
        match numbers.next_element::<de::IgnoredAny>()? {
            Some(_) => Err(de::Error::custom("a point has more than 2 numbers; write decimals with a dot")),
            None => Ok(point),
        }
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Vec2, A::Error> {
        Fields::deserialize(de::value::MapAccessDeserializer::new(fields))
    }
}
