//! Level geometry that takes many shapes: concave outlines, chains, and whole bodies read from a file.

mod checked;
#[cfg(feature = "alloc")]
mod contents;
#[cfg(feature = "alloc")]
mod fields;
mod part;
mod part_serde;
mod prefab;

pub use checked::deserialize_checked;
#[cfg(feature = "alloc")]
pub use contents::{Level, LevelBody, LevelEntity};
#[cfg(feature = "alloc")]
pub use fields::{FieldValue, LevelFields};
pub use part::Part;
pub use prefab::Prefab;
#[cfg(feature = "alloc")]
pub use prefab::PrefabBuf;

use super::model::limits::MAX_STATIC_SIZE;
use crate::geometry::{Links, Pieces};
use crate::{Error, Geometry, Points, Shape, Vec2};

impl Shape {
    /// The convex polygons that fill an outline, for [`spawn_shapes`](crate::World::spawn_shapes).
    ///
    /// It may be concave, run either way, repeat points, touch itself and reach holes by bridges, but not cross itself.
    /// Detail under 1 mm may be smoothed away. Up to 512 points need no allocator, and up to
    /// [`MAX_OUTLINE_POINTS`](crate::MAX_OUTLINE_POINTS) are cut on the heap.
    pub fn outline(points: &[Vec2]) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        Ok(Pieces::new(core::iter::once(points), MAX_STATIC_SIZE)?.map(piece))
    }

    /// As [`outline`](Self::outline), less some holes. Each may run either way, and touch the outline and the others.
    pub fn outline_with_holes<'a, H: AsRef<[Vec2]>>(
        points: &'a [Vec2],
        holes: &'a [H],
    ) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        let rings = core::iter::once(points).chain(holes.iter().map(H::as_ref));
        Ok(Pieces::new(rings, MAX_STATIC_SIZE)?.map(piece))
    }

    /// The segments from each point to the next, for [`spawn_shapes`](crate::World::spawn_shapes).
    ///
    /// Repeated points are skipped. If any others are under 2 cm apart, detail under 1 mm is smoothed away too.
    pub fn chain(points: &[Vec2]) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        Ok(Links::new(points, false)?.map(link))
    }

    /// As [`chain`](Self::chain), with a segment from the last point back to the first. It is hollow.
    pub fn chain_loop(points: &[Vec2]) -> Result<impl Iterator<Item = Self> + Clone, Error> {
        Ok(Links::new(points, true)?.map(link))
    }
}

fn piece(points: Points) -> Shape {
    Shape::new(Geometry::Polygon { points })
}

fn link([a, b]: [Vec2; 2]) -> Shape {
    Shape::segment(a, b)
}
