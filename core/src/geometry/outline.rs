//! A shape's outline as users write it.

use core::fmt;
use core::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Angle, Fx, Vec2};

/// The most corners that one polygon can have.
pub const MAX_POLYGON_POINTS: usize = 8;

/// The outline of a shape, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Geometry {
    /// A disc.
    Circle {
        /// The middle.
        #[serde(default)]
        center: Vec2,
        /// The radius.
        radius: Fx,
    },
    /// Everything within `radius` of the line from `a` to `b`.
    Capsule {
        /// The middle of one cap.
        a: Vec2,
        /// The middle of the other cap.
        b: Vec2,
        /// The radius.
        radius: Fx,
    },
    /// A line with no thickness and no mass, solid from both sides.
    Segment {
        /// One end.
        a: Vec2,
        /// The other end.
        b: Vec2,
    },
    /// A rectangle around the origin. A world reports it back as a polygon.
    Rect {
        /// Half the width and half the height.
        half: Vec2,
    },
    /// A convex polygon.
    Polygon {
        /// The corners, in either winding. A world reports them anticlockwise.
        points: Points,
    },
    /// Everything within `radius` of a convex polygon. With a radius of zero, a world reports it back as a polygon.
    RoundedPolygon {
        /// The corners of the polygon inside, as for [`Polygon`](Self::Polygon).
        points: Points,
        /// The radius.
        radius: Fx,
    },
}

impl Geometry {
    /// The outline turned by `angle` about the origin, then moved by `offset`.
    pub fn transformed(self, offset: Vec2, angle: Angle) -> Self {
        self.map_points(|point| offset + point.rotate(angle))
    }

    /// The outline reflected left to right about the origin.
    pub fn mirrored(self) -> Self {
        self.map_points(|point| Vec2::new(-point.x, point.y))
    }

    fn map_points(self, map: impl Fn(Vec2) -> Vec2) -> Self {
        match self {
            Self::Circle { center, radius } => Self::Circle { center: map(center), radius },
            Self::Capsule { a, b, radius } => Self::Capsule { a: map(a), b: map(b), radius },
            Self::Segment { a, b } => Self::Segment { a: map(a), b: map(b) },
            Self::Rect { half } => Self::Polygon { points: Points::new(&corners(half).map(map)) },
            Self::Polygon { points } => Self::Polygon { points: points.map(map) },
            Self::RoundedPolygon { points, radius } => Self::RoundedPolygon { points: points.map(map), radius },
        }
    }
}

/// A rectangle's corners, anticlockwise.
pub(crate) fn corners(half: Vec2) -> [Vec2; 4] {
    [-half, Vec2::new(half.x, -half.y), half, Vec2::new(-half.x, half.y)]
}

/// A polygon's corners. It reads as a slice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Points {
    items: [Vec2; MAX_POLYGON_POINTS],
    /// How many were given, which may be too many to hold.
    given: u32,
}

impl Points {
    /// Copies `points`. More than [`MAX_POLYGON_POINTS`] are refused when the shape is used.
    pub fn new(points: &[Vec2]) -> Self {
        points.iter().copied().collect()
    }

    fn map(mut self, map: impl Fn(Vec2) -> Vec2) -> Self {
        let len = self.len();
        self.items[..len].iter_mut().for_each(|point| *point = map(*point));
        self
    }

    pub(super) fn given(&self) -> u32 {
        self.given
    }
}

impl FromIterator<Vec2> for Points {
    fn from_iter<I: IntoIterator<Item = Vec2>>(points: I) -> Self {
        let mut all = Self { items: [Vec2::ZERO; MAX_POLYGON_POINTS], given: 0 };
        for point in points {
            if let Some(slot) = all.items.get_mut(all.given as usize) {
                *slot = point;
            }
            all.given = all.given.saturating_add(1);
        }
        all
    }
}

impl Deref for Points {
    type Target = [Vec2];
    fn deref(&self) -> &[Vec2] {
        &self.items[..MAX_POLYGON_POINTS.min(self.given as usize)]
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.given as usize > MAX_POLYGON_POINTS {
            return Err(serde::ser::Error::custom("a polygon has more than 8 points"));
        }
        (**self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Points;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "a list of at most {MAX_POLYGON_POINTS} points")
            }

            fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut list: A) -> Result<Points, A::Error> {
                let read = core::iter::from_fn(|| list.next_element::<Vec2>().transpose());
                let points = read.take(MAX_POLYGON_POINTS + 1).collect::<Result<Points, _>>()?;
                if points.given as usize > MAX_POLYGON_POINTS {
                    return Err(serde::de::Error::invalid_length(points.given as usize, &self));
                }
                Ok(points)
            }
        }
        deserializer.deserialize_seq(Visitor)
    }
}
