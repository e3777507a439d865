//! The figures that an editor draws, and what flipping, stretching and turning make of them.

use tickback::{Angle, Fx, Part, Vec2, fx};

/// The corners of the polygon that stands for an ellipse. It lies within 0.5% of the radius from the true curve.
const ELLIPSE_CORNERS: i32 = 32;

#[derive(Clone)]
pub(crate) enum Outline {
    Polygon(Vec<Vec2>),
    Chain(Vec<Vec2>),
    /// All within `radius` of a segment. It is a circle if the ends are equal.
    Round {
        ends: [Vec2; 2],
        radius: Fx,
    },
}

/// An upright rectangle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
}

impl Bounds {
    pub(crate) fn around(points: impl IntoIterator<Item = Vec2>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(|a, b| Self {
            min: Vec2::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
            max: Vec2::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
        })
    }

    pub(crate) fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub(crate) fn center(self) -> Vec2 {
        self.min + self.size() / 2
    }

    pub(crate) fn corners(self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }
}

/// The product of each coordinate with its like.
pub(crate) fn stretch(point: Vec2, by: Vec2) -> Vec2 {
    Vec2::new(point.x * by.x, point.y * by.y)
}

impl Outline {
    /// From the origin to `size`. One with no width or no height is a line.
    pub(crate) fn rect(size: Vec2) -> Self {
        if size.x == Fx::ZERO || size.y == Fx::ZERO {
            return Self::Chain(vec![Vec2::ZERO, size]);
        }
        Self::Polygon(Bounds { min: Vec2::ZERO, max: size }.corners().into())
    }

    pub(crate) fn ellipse(size: Vec2) -> Self {
        Self::Round { ends: [Vec2::X + Vec2::Y; 2], radius: Fx::ONE }.stretched(size / 2)
    }

    pub(crate) fn capsule(size: Vec2) -> Self {
        let radius = size.x.min(size.y) / 2;
        let inset = Vec2::new(radius, radius);
        Self::Round { ends: [inset, size - inset], radius }
    }

    /// With each point passed through `place`, which must keep distances.
    pub(crate) fn moved(&self, place: impl Fn(Vec2) -> Vec2) -> Self {
        self.mapped(place, |radius| radius)
    }

    /// With each point passed through `place`, which must scale every distance as `scale` does.
    pub(crate) fn mapped(&self, place: impl Fn(Vec2) -> Vec2, scale: impl Fn(Fx) -> Fx) -> Self {
        match self {
            Self::Polygon(points) => Self::Polygon(points.iter().copied().map(place).collect()),
            Self::Chain(points) => Self::Chain(points.iter().copied().map(place).collect()),
            Self::Round { ends, radius } => Self::Round { ends: ends.map(place), radius: scale(*radius) },
        }
    }

    pub(crate) fn stretched(&self, by: Vec2) -> Self {
        match *self {
            // A circle that was dragged out with the mouse is often a hair off.
            Self::Round { ends: [a, b], radius } if (by.x - by.y).abs() > by.x.abs() * fx!(0.005) => {
                let (half, start) = (ELLIPSE_CORNERS / 2, if a == b { Angle::ZERO } else { (b - a).perp().angle() });
                let rim = |step| (start + Angle::from_ratio(step, ELLIPSE_CORNERS)).direction() * radius;
                let mut points: Vec<_> = (0..=half).map(|step| a + rim(step)).collect();
                points.extend((half..=ELLIPSE_CORNERS).map(|step| b + rim(step)));
                Self::Polygon(points).stretched(by)
            }
            _ => self.mapped(|point| stretch(point, by), |radius| radius * by.x),
        }
    }

    /// The rectangle that it is, if it is an upright one.
    pub(crate) fn as_rect(&self) -> Option<Bounds> {
        let Self::Polygon(points) = self else { return None };
        let &[a, b, c, d] = points.as_slice() else { return None };
        let runs_round = |b: Vec2, d: Vec2| b == Vec2::new(c.x, a.y) && d == Vec2::new(a.x, c.y);
        Bounds::around([a, c]).filter(|_| a.x != c.x && a.y != c.y && (runs_round(b, d) || runs_round(d, b)))
    }

    /// A point on it, or in it.
    pub(crate) fn anchor(&self) -> Vec2 {
        match self {
            Self::Polygon(points) | Self::Chain(points) => points.first().copied().unwrap_or_default(),
            Self::Round { ends, .. } => ends[0],
        }
    }

    /// Roughly what a copy takes.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Polygon(points) | Self::Chain(points) => 64 + 16 * points.len(),
            Self::Round { .. } => 64,
        }
    }

    pub(crate) fn into_part(self) -> Part<Vec<Vec2>> {
        if let Some(rect) = self.as_rect() {
            return Part::rect(rect.size().x / 2, rect.size().y / 2).at(rect.center());
        }
        match self {
            Self::Polygon(points) => Part::outline(points),
            Self::Chain(points) => Part::chain(points),
            Self::Round { ends: [a, b], radius } if a == b => Part::circle(radius).at(a),
            Self::Round { ends: [a, b], radius } => Part::capsule(a, b, radius),
        }
    }
}
