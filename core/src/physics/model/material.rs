//! What a shape is made of: how two solids' friction and restitution mix, and the fluid that fills a region.

use bytemuck::Contiguous;
use serde::{Deserialize, Serialize};

use super::limits::{MAX_DENSITY, check_speed};
use crate::storage::record;
use crate::{Error, Fx, Vec2};

/// A rule for a contact's friction or restitution, from those of its two shapes.
///
/// A shape's rule wins over a shape that has none. Of two rules, the later in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Contiguous)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[repr(u32)]
pub enum Mix {
    /// `sqrt(a * b)`, which is what friction does without a rule.
    GeometricMean = 1,
    /// `(a + b) / 2`.
    Average,
    /// The smaller.
    Min,
    /// `a * b`.
    Multiply,
    /// The larger, which is what restitution does without a rule.
    Max,
}

impl Mix {
    /// For values from 0 to 10 that have `bits` fraction bits, at most 24.
    #[inline]
    pub(crate) fn apply(self, a: i64, b: i64, bits: u32) -> i64 {
        match self {
            Self::GeometricMean if a == b => a,
            Self::GeometricMean => (a * b).isqrt(),
            Self::Average => (a + b) / 2,
            Self::Min => a.min(b),
            Self::Multiply => (a * b) >> bits,
            Self::Max => a.max(b),
        }
    }
}

/// What fills a region of water or wind. See [`Shape::fluid`](crate::Shape::fluid).
///
/// In a text format, `density` and `flow` may be left out, for zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fluid {
    /// Kilograms a square metre, as for a shape. A body is lifted by the weight of the fluid that it displaces.
    #[serde(default)]
    pub density: Fx,
    /// Newtons on each square metre of a body that is in the fluid, for each m/s by which it is slower or faster.
    pub drag: Fx,
    /// Its velocity, in the frame of the region's body.
    #[serde(default)]
    pub flow: Vec2,
}

impl Fluid {
    /// Still water, in which shapes of a lower density float. Its drag is twice its density.
    pub const fn water(density: Fx) -> Self {
        Self { density, drag: Fx::from_bits(density.to_bits().saturating_mul(2)), flow: Vec2::ZERO }
    }

    /// Weightless air. Its drag is 1, so a shape of density 1 gains 63% of the velocity in a second, and a denser one less.
    pub const fn wind(velocity: Vec2) -> Self {
        Self { density: Fx::ZERO, drag: Fx::ONE, flow: velocity }
    }

    /// Sets the [`drag`](field@Self::drag), from 0 to 2,000,000,000.
    pub const fn drag(self, drag: Fx) -> Self {
        Self { drag, ..self }
    }

    /// Sets the [`flow`](field@Self::flow), up to 400 m/s, as for a river.
    pub const fn flow(self, flow: Vec2) -> Self {
        Self { flow, ..self }
    }
}

/// Friction is below 16, and restitution and rolling resistance below 2.
const FRICTION_BITS: u32 = 36;
const SHARE_BITS: u32 = 33;

record! {
    /// The numbers of a solid or of a fluid; the shape's flags say which. They are packed, so that rolling resistance and
    /// fluids add nothing to the snapshots of a world that has none.
    struct Material {
        density: Fx,
        /// Of a solid: its friction and its restitution, with the low and the high bits of its rolling resistance above
        /// them. Of a fluid: its drag and the y of its flow.
        words: [u64; 2],
        /// Of a fluid, the x of its flow.
        surface_speed: Fx,
    }
}

impl Material {
    /// `shares` are the restitution and the rolling resistance.
    pub(crate) fn solid(density: Fx, friction: Fx, shares: [Fx; 2], surface_speed: Fx) -> Result<Self, Error> {
        Error::check_range("density", density, Fx::ZERO..=MAX_DENSITY)?;
        Error::check_range("friction", friction, Fx::ZERO..=Fx::from_int(10))?;
        Error::check_range("restitution", shares[0], Fx::ZERO..=Fx::ONE)?;
        Error::check_range("rolling resistance", shares[1], Fx::ZERO..=Fx::ONE)?;
        check_speed("surface speed", surface_speed)?;
        let [restitution, rolling] = shares.map(|share| share.to_bits() as u64);
        let words = [
            friction.to_bits() as u64 | rolling << FRICTION_BITS,
            restitution | rolling >> (u64::BITS - FRICTION_BITS) << SHARE_BITS,
        ];
        Ok(Self { density, words, surface_speed })
    }

    pub(crate) fn of_fluid(Fluid { density, drag, flow }: Fluid) -> Result<Self, Error> {
        Error::check_range("fluid density", density, Fx::ZERO..=MAX_DENSITY)?;
        Error::check_range("fluid drag", drag, Fx::ZERO..=MAX_DENSITY * 2)?;
        check_speed("fluid flow", flow.length())?;
        Ok(Self { density, words: [drag, flow.y].map(|value| value.to_bits() as u64), surface_speed: flow.x })
    }

    #[inline(always)]
    pub(crate) fn friction(&self) -> Fx {
        Fx::raw((self.words[0] % (1 << FRICTION_BITS)) as i64)
    }

    #[inline(always)]
    pub(crate) fn restitution(&self) -> Fx {
        Fx::raw((self.words[1] % (1 << SHARE_BITS)) as i64)
    }

    pub(crate) fn rolling_resistance(&self) -> Fx {
        Fx::raw((self.words[0] >> FRICTION_BITS | self.words[1] >> SHARE_BITS << (u64::BITS - FRICTION_BITS)) as i64)
    }

    pub(crate) fn fluid(&self) -> Fluid {
        let [drag, y] = self.words.map(|word| Fx::raw(word as i64));
        Fluid { density: self.density, drag, flow: Vec2::new(self.surface_speed, y) }
    }
}
