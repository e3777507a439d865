//! Shapes and the pure functions on them. Everything works on differences, so results do not depend on position.

mod bounds;
mod cast;
mod hull;
mod manifold;
mod mass;
mod outline;

pub(crate) use bounds::Bounds;
pub(crate) use cast::approach;
pub(crate) use hull::Hull;
pub(crate) use manifold::{Feature, Manifold, Pair};
pub use outline::{Geometry, MAX_POLYGON_POINTS, Points};

use crate::{Fx, fx};

/// Gaps and overlaps smaller than this count as touching.
pub(crate) const SLOP: Fx = fx!(0.005);
