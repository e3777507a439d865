//! The one form that every shape takes inside: a convex core of 1 to 8 points, with a radius around it.

use bytemuck::Zeroable;

use super::outline::corners;
use super::{Bounds, Geometry, MAX_POLYGON_POINTS, Points};
use crate::math::Unit;
use crate::storage::record;
use crate::{Error, Fx, Vec2, fx};

pub(super) const MIN_RADIUS: Fx = fx!(0.01);
pub(super) const MIN_CAPSULE_LENGTH: Fx = fx!(0.001);
/// Below the shortest link of a chain, so that turning a link cannot round it to less.
const MIN_SEGMENT_LENGTH: Fx = fx!(0.0005);
const MAX_OFFSET: Fx = fx!(1_000_000);

/// What kind of core a hull has, as far as that spares the narrow phase work.
pub(super) mod form {
    /// A point, or a polygon that is no rectangle.
    pub(in super::super) const OTHER: u32 = 0;
    /// A line or a rectangle.
    pub(in super::super) const RECTANGLE: u32 = 1;
    /// The same, with its first edge along x, so that `half` describes it.
    pub(in super::super) const UPRIGHT: u32 = 2;
}

record! {
    struct Hull {
        /// The middle of the core's bounding box, in the body's frame.
        center: Vec2,
        /// Half of that box's size.
        half: Vec2,
        radius: Fx,
        /// The furthest that the core reaches from `center`.
        reach: Fx,
        /// Half the shape's width where it is thinnest.
        min_extent: Fx,
        count: u32,
        /// A [`form`].
        form: u32,
        /// Anticlockwise, from `center`.
        points: [Vec2; MAX_POLYGON_POINTS],
        /// Outward, for the edge from each point to the next.
        normals: [Unit; MAX_POLYGON_POINTS],
    }
}

type Corners = heapless::Vec<Vec2, MAX_POLYGON_POINTS>;

impl Hull {
    /// Checks `geometry`, which may be up to `max_size` across. A hull's own `geometry()` gives the same hull again.
    pub(crate) fn new(geometry: &Geometry, max_size: Fx) -> Result<Self, Error> {
        let radii = MIN_RADIUS..=max_size / 2;
        match *geometry {
            Geometry::Circle { center, radius } => {
                Error::check_length("circle radius", radius, radii)?;
                Self::around(&[center], radius, max_size)
            }
            Geometry::Capsule { a, b, radius } => {
                Error::check_length("capsule radius", radius, radii)?;
                Error::check_length("capsule length", a.distance(b), MIN_CAPSULE_LENGTH..=max_size)?;
                Self::around(&[a, b], radius, max_size)
            }
            Geometry::Segment { a, b } => {
                Error::check_length("segment length", a.distance(b), MIN_SEGMENT_LENGTH..=max_size)?;
                Self::around(&[a, b], Fx::ZERO, max_size)
            }
            Geometry::Rect { half } => {
                Error::check_length("rectangle half width", half.x, radii.clone())?;
                Error::check_length("rectangle half height", half.y, radii)?;
                Self::around(&corners(half), Fx::ZERO, max_size)
            }
            Geometry::Polygon { points } => Self::polygon(&points, Fx::ZERO, max_size),
            Geometry::RoundedPolygon { points, radius } => {
                Error::check_length("corner radius", radius, Fx::ZERO..=max_size / 2)?;
                Self::polygon(&points, radius, max_size)
            }
        }
    }

    fn polygon(points: &Points, radius: Fx, max_size: Fx) -> Result<Self, Error> {
        let hint = "; split a larger outline into convex parts";
        let most = Fx::from_int(MAX_POLYGON_POINTS as i32);
        let given = Fx::from_int(points.given().try_into().unwrap_or(i32::MAX));
        Error::check_hinted("polygon point count", given, fx!(3)..=most, if given > most { hint } else { "" })?;
        let bounds = checked_bounds(points, radius, max_size)?;
        if radius != Fx::ZERO && (bounds.min.x == bounds.max.x || bounds.min.y == bounds.max.y) {
            return Err(Error::Invalid(
                "rounding leaves no polygon inside; use a smaller radius, a capsule or a circle",
            ));
        }
        // However small or thin it is, since an outline needs such pieces to be filled without a crack.
        Self::around(&convex_corners(points)?, radius, max_size)
    }

    /// A capsule along the x axis, or a disc if `length` is zero. Unlike a shape, it may be as thin as a line or a point.
    pub(crate) fn stroke(length: Fx, radius: Fx) -> Self {
        let mut hull = Self { radius, min_extent: radius, count: 1, ..Self::zeroed() };
        if length != Fx::ZERO {
            (hull.half, hull.reach, hull.count) = (Vec2::new(length / 2, Fx::ZERO), length / 2, 2);
            hull.points[..2].copy_from_slice(&[-hull.half, hull.half]);
            hull.normals[..2].copy_from_slice(&[-Unit::Y, Unit::Y]);
            hull.form = form::UPRIGHT;
        }
        hull
    }

    /// A point well inside the shape, from `center`: at least a quarter of `min_extent` from its surface.
    pub(crate) fn interior_point(&self) -> Vec2 {
        self.points[..self.len()].iter().fold(Vec2::ZERO, |sum, &point| sum.plus(point)) / self.len() as i32
    }

    fn around(points: &[Vec2], radius: Fx, max_size: Fx) -> Result<Self, Error> {
        let bounds = checked_bounds(points, radius, max_size)?;
        let center = bounds.min + (bounds.max - bounds.min) / 2;
        let mut hull = Self { center, half: center - bounds.min, radius, count: points.len() as u32, ..Self::zeroed() };
        let mut width = if points.len() > 2 { Fx::MAX } else { Fx::ZERO };
        for (i, &point) in points.iter().enumerate() {
            hull.points[i] = point - center;
            hull.reach = hull.reach.max(hull.points[i].length());
            let (x, y) = (points[(i + 1) % points.len()] - point).bits();
            if let Some((normal, _)) = Unit::along(y, -x) {
                hull.normals[i] = normal;
                width = width.min(points.iter().fold(Fx::ZERO, |most, &other| most.max(normal.dot(point - other))));
            }
        }
        hull.min_extent = width / 2 + radius;
        let [first, second, third, fourth, ..] = hull.normals;
        if hull.count == 2 || (hull.count == 4 && [second, third, fourth] == [first.perp(), -first, -first.perp()]) {
            hull.form = if first == -Unit::Y { form::UPRIGHT } else { form::RECTANGLE };
        }
        Ok(hull)
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        (self.count as usize).min(MAX_POLYGON_POINTS)
    }

    /// The outline, in the body's frame.
    pub(crate) fn geometry(&self) -> Geometry {
        let (a, b, radius) = (self.center + self.points[0], self.center + self.points[1], self.radius);
        match self.len() {
            0 | 1 => Geometry::Circle { center: self.center, radius },
            2 if radius == Fx::ZERO => Geometry::Segment { a, b },
            2 => Geometry::Capsule { a, b, radius },
            len => {
                let points = self.points[..len].iter().map(|&point| self.center + point).collect();
                if radius == Fx::ZERO {
                    Geometry::Polygon { points }
                } else {
                    Geometry::RoundedPolygon { points, radius }
                }
            }
        }
    }

    /// How far it reaches from `center` along a direction in its own frame.
    pub(crate) fn support(&self, direction: Unit) -> Fx {
        self.points[..self.len()].iter().fold(Fx::MIN, |most, &point| most.max(direction.dot(point))) + self.radius
    }

    /// A box around the shape when its middle is at `center` and it is turned by `rotation`.
    #[inline]
    pub(crate) fn bounds(&self, center: Vec2, rotation: Unit) -> Bounds {
        if self.count == 1 {
            return Bounds::point(center).grown(self.radius);
        }
        let (cos, sin) = (rotation.x.abs(), rotation.y.abs());
        let half = Vec2::new(Unit { x: cos, y: sin }.dot(self.half), Unit { x: sin, y: cos }.dot(self.half));
        Bounds::around(center, half).grown(self.radius)
    }
}

/// The box around `points`, unless it is too large or too far out.
fn checked_bounds(points: &[Vec2], radius: Fx, max_size: Fx) -> Result<Bounds, Error> {
    let bounds = points.iter().fold(Bounds::point(points[0]), |bounds, &point| bounds.union(Bounds::point(point)));
    Error::check_length("shape size", bounds.size() + radius * 2, Fx::ZERO..=max_size)?;
    for offset in [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y] {
        Error::check_length("shape offset", offset, -MAX_OFFSET..=MAX_OFFSET)?;
    }
    Ok(bounds)
}

/// The true corners of a convex outline, anticlockwise. Repeated points and points along an edge are left out.
fn convex_corners(points: &[Vec2]) -> Result<Corners, Error> {
    let side = |a: Vec2, b: Vec2, point: Vec2| (b - a).perp().dot_wide(point - a).signum();
    let mut corners: Corners = points.iter().copied().collect();
    let at = |corners: &Corners, i: usize| corners[i % corners.len()];
    let is_needless = |corners: &Corners, i: usize| {
        let (before, point, after) = (at(corners, i + corners.len() - 1), corners[i], at(corners, i + 1));
        side(before, point, after) == 0 && (point - before).dot_wide(after - point) >= 0
    };
    while let Some(i) = (0..corners.len()).find(|&i| is_needless(&corners, i)) {
        corners.remove(i);
    }
    if corners.len() < 3 {
        return Err(Error::Invalid("a polygon's points all lie on one line; use a segment or a capsule"));
    }
    if side(corners[0], corners[1], corners[2]) < 0 {
        corners.reverse();
    }
    for i in 0..corners.len() {
        let (a, b) = (corners[i], at(&corners, i + 1));
        if (2..corners.len()).any(|ahead| side(a, b, at(&corners, i + ahead)) <= 0) {
            return Err(Error::Invalid("a polygon is concave or crosses itself; split it into convex parts"));
        }
    }
    Ok(corners)
}
