//! Shapes and the pure functions on them. Everything works on differences, so results do not depend on position.

mod bounds;
mod chain;
mod closest_approach;
mod concave;
mod convex;
mod facet;
mod hull;
mod intersection;
mod manifold;
mod mass;
mod outline;
mod polyline;
mod quick_cast;
mod ray;
mod separating_axis;
mod sweep;

pub(crate) use bounds::Bounds;
pub(crate) use chain::Links;
pub(crate) use closest_approach::{TOUCHING_GAP, closest_approach};
pub(crate) use concave::Pieces;
pub(crate) use convex::{Convex, Separation};
pub(crate) use facet::{Approach, Placed, Vicinity};
pub(crate) use hull::Hull;
pub(crate) use manifold::{Feature, Manifold, Pair};
pub(crate) use outline::corners;
pub use outline::{Geometry, MAX_POLYGON_POINTS, Points};
pub use polyline::MAX_OUTLINE_POINTS;
pub(crate) use quick_cast::QuickCast;
pub(crate) use ray::{Impact, Path};
pub(crate) use sweep::{Movement, SweptHit, SweptPair, manhattan, rotation_by};

use crate::{Fx, fx};

/// Gaps and overlaps smaller than this count as touching.
pub(crate) const SLOP: Fx = fx!(0.005);
