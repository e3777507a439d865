//! Level geometry that takes many shapes: concave outlines, chains, and whole bodies read from a file.

mod checked;
mod part;
mod prefab;

pub use checked::deserialize_checked;
pub use part::Part;
pub use prefab::Prefab;
#[cfg(feature = "alloc")]
pub use prefab::PrefabBuf;

use crate::geometry::Pieces;
use crate::{Error, Geometry, Shape, Vec2};

impl Shape {
    /// The convex polygons that fill an outline of 3 to 512 points, for [`spawn_shapes`](crate::World::spawn_shapes).
    ///
    /// It may be concave, run either way and repeat its first point, but not cross or touch itself. Slivers under 2 mm
    /// thick may be left out.
    pub fn outline(points: &[Vec2]) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        Ok(Pieces::new(points)?.map(|points| Self::new(Geometry::Polygon { points })))
    }

    /// The segments from each point to the next, for [`spawn_shapes`](crate::World::spawn_shapes). Repeated points are skipped.
    pub fn chain(points: &[Vec2]) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        links(points, false)
    }

    /// As [`chain`](Self::chain), with a segment from the last point back to the first. It is hollow.
    pub fn chain_loop(points: &[Vec2]) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        links(points, true)
    }
}

fn links(points: &[Vec2], looped: bool) -> Result<impl Iterator<Item = Shape> + Clone, Error> {
    let ends = points.iter().skip(1).chain(points.first().filter(|_| looped));
    let links = points.iter().zip(ends).filter(|(a, b)| a != b).map(|(&a, &b)| Shape::segment(a, b));
    match (looped, links.clone().take(3).count()) {
        (false, 0) => Err(Error::Invalid("a chain needs at least 2 different points")),
        (true, 0..3) => Err(Error::Invalid("a loop needs at least 3 different points")),
        _ => Ok(links),
    }
}
