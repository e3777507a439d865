//! Tests between two shapes that are in no world, such as a hit box and a hurt box.

use serde::{Deserialize, Serialize};

use super::resting::{MAX_RESTING_DEPTH, RestingPlanes};
use crate::geometry::{Convex, Path};
use crate::physics::model::limits::check_position;
use crate::{Angle, Error, Fx, Shape, Vec2};

/// How far a shape is from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    /// In metres. Negative for an overlap: the shortest move that would part them.
    pub distance: Fx,
    /// On the other shape's surface.
    pub point: Vec2,
    /// The unit vector out of the other shape there.
    pub normal: Vec2,
}

/// Both outlines, measured from the first one's position.
fn relative_outlines(
    own: Shape,
    position: Vec2,
    other: Shape,
    other_position: Vec2,
) -> Result<(Convex, Convex), Error> {
    check_position(position)?;
    check_position(other_position)?;
    Ok((own.to_convex()?, other.to_convex()?.moved(other_position - position)))
}

/// These tests read only outlines, offsets and angles, and refuse those and positions that a static body could not have.
impl Shape {
    /// Whether this shape at `position` touches `other` at `other_position`.
    pub fn overlaps(self, position: Vec2, other: Self, other_position: Vec2) -> Result<bool, Error> {
        let (own, other) = relative_outlines(self, position, other, other_position)?;
        Ok(other.separation(&own).distance <= other.tolerance(&own))
    }

    /// How far this shape at `position` is from `other` at `other_position`.
    pub fn gap(self, position: Vec2, other: Self, other_position: Vec2) -> Result<Gap, Error> {
        let (own, other) = relative_outlines(self, position, other, other_position)?;
        let separation = other.separation(&own);
        let point = position + other.facing_point(&own, separation.normal);
        Ok(Gap { distance: separation.distance, point, normal: separation.normal.to_vec2() })
    }

    /// How far this shape can go from `position` along `travel` before it meets `other`, if it does. The rules are those
    /// of [`World::cast_shape`](crate::World::cast_shape), and the distance is never negative.
    pub fn cast(self, position: Vec2, travel: Vec2, other: Self, other_position: Vec2) -> Result<Option<Gap>, Error> {
        let ((own, other), path) = (relative_outlines(self, position, other, other_position)?, Path::new(travel));
        let mut resting = RestingPlanes::new();
        resting.add(&own, &other, MAX_RESTING_DEPTH);
        resting.follow(&path);
        let impact = path.cast(&own, &other).and_then(|impact| resting.filter(&path, &own, &other, impact));
        Ok(impact.map(|impact| {
            let moved = path.point(Vec2::ZERO, impact.distance);
            let point = position + moved + other.moved(-moved).facing_point(&own, impact.normal);
            Gap { distance: Fx::saturate(impact.distance), point, normal: impact.normal.to_vec2() }
        }))
    }

    /// The shape reflected left to right about its body's origin, with its offset, angle, surface speed and flow.
    pub fn mirrored(self) -> Self {
        let reflected = self.with_geometry(self.geometry().mirrored()).at(Vec2::ZERO).rotated(Angle::ZERO);
        let fluid = self.fluid.map(|fluid| fluid.flow(Vec2::new(-fluid.flow.x, fluid.flow.y)));
        Self { fluid, ..reflected.surface_speed(-self.surface_speed) }
    }
}
