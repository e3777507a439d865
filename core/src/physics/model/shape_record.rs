//! The record that a shape becomes.

use bytemuck::Contiguous;

use super::limits::{MAX_MOVING_SIZE, MAX_STATIC_SIZE};
use super::material::Material;
use crate::geometry::Hull;
use crate::storage::{NONE, record};
use crate::{BodyKind, Error, Fx, Mix, Shape};

pub(crate) const SENSOR: u32 = 1;
pub(crate) const ONE_WAY: u32 = 2;
/// Its material is a fluid. It is a sensor too.
pub(crate) const FLUID: u32 = 4;
/// It has rolling resistance.
pub(crate) const RESISTS_ROLLING: u32 = 8;
/// Three bits each, for the number of a `Mix`, or zero for none.
const FRICTION_MIX_SHIFT: u32 = 4;
const RESTITUTION_MIX_SHIFT: u32 = 7;
const GROUP_SHIFT: u32 = 10;
/// The shape's collision group. A proxy keeps flags of its own above it.
pub(crate) const GROUP: u32 = 0xFFFF << GROUP_SHIFT;

record! {
    /// A shape's place in its body's list.
    struct Links {
        body: u32,
        previous: u32,
        next: u32,
    }
}

record! {
    struct ShapeRecord {
        material: Material,
        tag: u64,
        layers: u32,
        mask: u32,
        flags: u32,
        links: Links,
        hull: Hull,
    }
}

impl Shape {
    /// Checks the shape for a body of `kind`, and gives a record that is not yet on any body.
    pub(crate) fn to_record(self, kind: BodyKind) -> Result<ShapeRecord, Error> {
        let hull = self.to_hull(if kind == BodyKind::Static { MAX_STATIC_SIZE } else { MAX_MOVING_SIZE })?;
        let Self { density, friction, restitution, rolling_resistance, surface_speed, layers, mask, tag, .. } = self;
        let solid = Material::solid(density, friction, [restitution, rolling_resistance], surface_speed)?;
        let (material, flags) = match self.fluid {
            Some(fluid) => (Material::of_fluid(fluid)?, SENSOR | FLUID),
            None => (solid, u32::from(rolling_resistance != Fx::ZERO) * RESISTS_ROLLING),
        };
        let number = |rule: Option<Mix>| rule.map_or(0, Mix::into_integer);
        let flags = flags
            | (u32::from(self.sensor) * SENSOR)
            | (u32::from(self.one_way) * ONE_WAY)
            | number(self.friction_mix) << FRICTION_MIX_SHIFT
            | number(self.restitution_mix) << RESTITUTION_MIX_SHIFT
            | u32::from(self.group) << GROUP_SHIFT;
        let links = Links { body: NONE, previous: NONE, next: NONE };
        Ok(ShapeRecord { material, tag, layers, mask, flags, links, hull })
    }
}

impl ShapeRecord {
    /// The definition that gives this record again.
    pub(crate) fn to_def(self) -> Shape {
        let Self { material, layers, mask, tag, flags, .. } = self;
        let shape = Shape {
            layers,
            mask,
            sensor: self.has(SENSOR),
            one_way: self.has(ONE_WAY),
            tag,
            group: ((flags & GROUP) >> GROUP_SHIFT) as u16,
            friction_mix: Mix::from_integer(self.rule(FRICTION_MIX_SHIFT)),
            restitution_mix: Mix::from_integer(self.rule(RESTITUTION_MIX_SHIFT)),
            ..Shape::new(self.hull.geometry())
        };
        if self.has(FLUID) {
            return shape.fluid(material.fluid());
        }
        Shape {
            density: material.density,
            friction: material.friction(),
            restitution: material.restitution(),
            rolling_resistance: material.rolling_resistance(),
            surface_speed: material.surface_speed,
            ..shape
        }
    }

    #[inline]
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    #[inline(always)]
    fn rule(&self, shift: u32) -> u32 {
        self.flags >> shift & 7
    }

    /// The friction and the restitution of a contact between two solids, with `bits` fraction bits, at most 24.
    #[inline(always)]
    pub(crate) fn mixed_with(&self, other: &Self, bits: u32) -> [i64; 2] {
        let narrow = |value: Fx| crate::math::round::shift(value.to_bits(), Fx::FRACTION_BITS - bits);
        let (own, theirs) = (&self.material, &other.material);
        let frictions = (narrow(own.friction()), narrow(theirs.friction()));
        let restitutions = (narrow(own.restitution()), narrow(theirs.restitution()));
        let mix = |rule: Mix, (a, b): (i64, i64)| rule.apply(a, b, bits);
        if (self.flags | other.flags) & 0o77 << FRICTION_MIX_SHIFT == 0 {
            return [mix(Mix::GeometricMean, frictions), mix(Mix::Max, restitutions)];
        }
        let rule = |shift: u32| Mix::from_integer(self.rule(shift).max(other.rule(shift)));
        [
            mix(rule(FRICTION_MIX_SHIFT).unwrap_or(Mix::GeometricMean), frictions),
            mix(rule(RESTITUTION_MIX_SHIFT).unwrap_or(Mix::Max), restitutions),
        ]
    }
}
