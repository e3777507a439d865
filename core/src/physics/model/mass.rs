//! A body's mass data: the mass, centre, inertia and size that its shapes add up to.

use bytemuck::Zeroable;

use super::body_record::{BodyRecord, GIVEN_CENTER, GIVEN_GYRATION, LOCKED};
use super::formats::TURN_BITS;
use super::limits::{
    MAX_MASS, MAX_MOVING_SIZE, MAX_SHAPES_PER_MOVING_BODY, MAX_SPEED, MAX_SPIN, MIN_MASS, MIN_MOVING_SIZE,
};
use super::shape_record::{SENSOR, ShapeRecord};
use crate::geometry::{Bounds, Hull};
use crate::math::{Unit, round};
use crate::storage::record;
use crate::{BodyKind, Error, Fx, Vec2, fx};

const MIN_RADIUS: Fx = fx!(0.01);
/// The diagonal of the largest moving body. Only a centre of mass outside the body can be further from a part of it.
const MAX_RADIUS: Fx = fx!(142);
/// The radius of gyration is at least the radius over this, which bounds `MassData::inverse_inertia` at 1,024.
const MAX_RADIUS_TO_GYRATION: i32 = 16;

record! {
    /// Derived from a body's kind, flags, given mass and shapes, but for a centre or a radius of gyration that the body
    /// was given. All else is zero for a static body.
    struct MassData {
        /// The centre of mass in the body's frame. The origin, unless it is given or the body is dynamic.
        center: Vec2,
        /// Zero unless the body is dynamic.
        mass: Fx,
        /// Inertia is `mass * gyration^2`, which can overflow an `Fx`.
        gyration: Fx,
        /// The furthest that any shape reaches from `center`, or a given `gyration` if that is more.
        radius: Fx,
        /// The spin at which its rim reaches the top speed, or the top spin. Zero if its rotation is locked.
        spin_limit: Fx,
        /// `2^spin_exponent` is the radius rounded up to a power of two, from -6 to 8. See `formats`.
        spin_exponent: i32,
        /// `(2^spin_exponent / gyration)^2` with `TURN_BITS`, or zero if contacts cannot turn the body. See `formats`.
        inverse_inertia: i32,
    }
}

impl MassData {
    /// The mass data that `body` would have with `shapes`, unless that is outside the limits. Their order does not matter.
    pub(crate) fn of(body: &BodyRecord, shapes: impl Iterator<Item = ShapeRecord> + Clone) -> Result<Self, Error> {
        let mut mass_data = Self::zeroed();
        if body.has(GIVEN_CENTER) {
            mass_data.center = body.mass_data.center;
        }
        if body.has(GIVEN_GYRATION) {
            mass_data.gyration = body.mass_data.gyration;
        }
        if body.kind() == BodyKind::Static {
            return Ok(mass_data);
        }
        check_extent(shapes.clone())?;
        if body.kind() == BodyKind::Dynamic {
            mass_data.sum_masses(body, shapes.clone())?;
        }
        mass_data.radius = shapes.fold(MIN_RADIUS, |radius, shape| radius.max(furthest(&shape.hull, mass_data.center)));
        if body.has(GIVEN_CENTER) {
            Error::check_length("a body's reach from its centre of mass", mass_data.radius, Fx::ZERO..=MAX_RADIUS)?;
        }
        if body.has(GIVEN_GYRATION) && body.kind() == BodyKind::Dynamic {
            let range = mass_data.radius / MAX_RADIUS_TO_GYRATION..=MAX_MOVING_SIZE;
            let hint = "; it is sqrt(inertia / mass), and at least a sixteenth of the body's reach";
            Error::check_hinted("radius of gyration", mass_data.gyration, range, hint)?;
            mass_data.radius = mass_data.radius.max(mass_data.gyration);
        }
        mass_data.spin_exponent = round::bit_length(mass_data.radius.to_bits() - 1) - Fx::FRACTION_BITS as i32;
        debug_assert!((-6..=8).contains(&mass_data.spin_exponent), "the size was checked");
        if !body.has(LOCKED) {
            mass_data.spin_limit = MAX_SPIN.min(MAX_SPEED / mass_data.radius);
        }
        if body.kind() == BodyKind::Dynamic {
            mass_data.gyration = mass_data.gyration.clamp(mass_data.radius / MAX_RADIUS_TO_GYRATION, mass_data.radius);
            let ratio = Fx::raw(round::scale(Fx::ONE.to_bits(), mass_data.spin_exponent)) / mass_data.gyration;
            let turn = round::shift((ratio * ratio).to_bits(), Fx::FRACTION_BITS - TURN_BITS);
            debug_assert!(turn <= 1_025 << TURN_BITS, "the radius of gyration was clamped");
            mass_data.inverse_inertia = if body.has(LOCKED) { 0 } else { turn as i32 };
        }
        Ok(mass_data)
    }

    /// Sets the mass, the centre as the weighted mean of the centroids, and the inertia by the parallel axis theorem:
    /// `gyration²` is the weighted mean of each shape's own, plus its centroid's squared distance from the centre.
    fn sum_masses(
        &mut self,
        body: &BodyRecord,
        shapes: impl Iterator<Item = ShapeRecord> + Clone,
    ) -> Result<(), Error> {
        let parts = shapes.filter(|shape| !shape.has(SENSOR)).map(|shape| {
            let spread = shape.hull.spread();
            (shape.material.density * spread.area, spread)
        });
        let natural: Fx = parts.clone().map(|(mass, _)| mass).sum();
        self.mass = if body.given_mass == Fx::ZERO { natural } else { body.given_mass };
        let hint = "; a dynamic body needs a given mass, or shapes whose area and density make one";
        Error::check_hinted("mass", self.mass, MIN_MASS..=MAX_MASS, hint)?;

        // Weightless shapes share a given mass equally.
        let parts =
            parts.map(|(mass, spread)| (if natural == Fx::ZERO { 1 } else { i128::from(mass.to_bits()) }, spread));
        let total: i128 = parts.clone().map(|(weight, _)| weight).sum();
        let mean = |sum: i128| Fx::raw(round::div_wide(sum, total.max(1)) as i64);
        let weighted = |weight: i128, value: Fx| weight * i128::from(value.to_bits());
        let (x, y) = parts.clone().fold((0, 0), |(x, y), (weight, spread)| {
            (x + weighted(weight, spread.centroid.x), y + weighted(weight, spread.centroid.y))
        });
        let center = if body.has(GIVEN_CENTER) { self.center } else { Vec2::new(mean(x), mean(y)) };
        let spread = parts.map(|(weight, spread)| {
            weighted(weight, spread.gyration_squared + (spread.centroid - center).length_squared())
        });
        self.center = center;
        if !body.has(GIVEN_GYRATION) {
            self.gyration = mean(spread.sum()).sqrt();
        }
        Ok(())
    }

    /// The change of spin that an angular impulse makes.
    pub(crate) fn spin_from(&self, angular_impulse: Fx) -> Fx {
        match self.inverse_inertia {
            0 => Fx::ZERO,
            // Dividing by the larger factor first keeps the middle result from saturating.
            _ if self.gyration < Fx::ONE => angular_impulse / self.mass / self.gyration / self.gyration,
            _ => angular_impulse / self.gyration / self.gyration / self.mass,
        }
    }
}

/// Refuses too many shapes, or shapes that lie too far apart or too far from the origin.
fn check_extent(shapes: impl Iterator<Item = ShapeRecord> + Clone) -> Result<(), Error> {
    let count = shapes.clone().count().try_into().unwrap_or(u32::MAX);
    Error::check_count("a moving body's shape count", count, 0..=MAX_SHAPES_PER_MOVING_BODY)?;
    let Some(bounds) = shapes.map(|shape| shape.hull.bounds(shape.hull.center, Unit::X)).reduce(Bounds::union) else {
        return Ok(());
    };
    // A shape's box may be one bit wider or narrower than the shape.
    let size = bounds.size() + if bounds.size() < Fx::ONE { Fx::EPSILON } else { -Fx::EPSILON };
    Error::check_length("a moving body's size", size, MIN_MOVING_SIZE..=MAX_MOVING_SIZE)?;
    let reach = (-bounds.min.x).max(-bounds.min.y).max(bounds.max.x).max(bounds.max.y);
    Error::check_length("a moving body's reach from its origin", reach, Fx::ZERO..=MAX_MOVING_SIZE)
}

fn furthest(hull: &Hull, from: Vec2) -> Fx {
    let distances = hull.points[..hull.len()].iter().map(|&point| (hull.center + point).distance(from));
    distances.max().unwrap_or(Fx::ZERO) + hull.radius
}
