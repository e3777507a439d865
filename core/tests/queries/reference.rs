//! Brute-force geometry in floats, by another method than the engine's: edge-to-edge distances, and bisection.

use tickback::{Geometry, ShapeId, Vec2, World};

use crate::scenes::floats;

pub(crate) type Point = [f64; 2];

#[derive(Clone)]
pub(crate) struct Outline {
    pub(crate) points: Vec<Point>,
    pub(crate) radius: f64,
}

pub(crate) fn side(a: Point, b: Point, p: Point) -> f64 {
    (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])
}

fn to_edge(p: Point, a: Point, b: Point) -> f64 {
    let (x, y) = (b[0] - a[0], b[1] - a[1]);
    let t = (((p[0] - a[0]) * x + (p[1] - a[1]) * y) / (x * x + y * y).max(1e-300)).clamp(0.0, 1.0);
    (a[0] + t * x - p[0]).hypot(a[1] + t * y - p[1])
}

impl Outline {
    pub(crate) fn of(geometry: Geometry) -> Self {
        let (points, radius) = match geometry {
            Geometry::Circle { center, radius } => (vec![center], radius.to_f64()),
            Geometry::Capsule { a, b, radius } => (vec![a, b], radius.to_f64()),
            Geometry::Segment { a, b } => (vec![a, b], 0.0),
            Geometry::Polygon { points } => (points.to_vec(), 0.0),
            other => panic!("{other:?}"),
        };
        Self::new(&points, radius)
    }

    pub(crate) fn new(points: &[Vec2], radius: f64) -> Self {
        Self { points: points.iter().copied().map(floats).collect(), radius }
    }

    pub(crate) fn moved(&self, [x, y]: Point) -> Self {
        Self { points: self.points.iter().map(|p| [p[0] + x, p[1] + y]).collect(), ..*self }
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        self.points.iter().copied().zip(self.points.iter().copied().cycle().skip(1))
    }

    /// By counting crossings, so it may be concave.
    pub(crate) fn holds(&self, p: Point) -> bool {
        let crosses =
            |&(a, b): &(Point, Point)| (a[1] > p[1]) != (b[1] > p[1]) && (side(a, b, p) > 0.0) == (b[1] > a[1]);
        self.points.len() > 2 && self.edges().filter(crosses).count() % 2 == 1
    }

    pub(crate) fn to_rim(&self, p: Point) -> f64 {
        self.edges().map(|(a, b)| to_edge(p, a, b)).fold(f64::MAX, f64::min)
    }

    /// Zero or less for an overlap.
    pub(crate) fn distance(&self, other: &Self) -> f64 {
        let cross = |(a, b), (c, d)| side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0;
        let meet = self.edges().any(|own| other.edges().any(|theirs| cross(own, theirs)))
            || self.holds(other.points[0])
            || other.holds(self.points[0]);
        let rims = self.points.iter().map(|&p| other.to_rim(p)).chain(other.points.iter().map(|&p| self.to_rim(p)));
        (if meet { 0.0 } else { rims.fold(f64::MAX, f64::min) }) - self.radius - other.radius
    }

    /// The share of `travel` at which it first meets `other`. The distance is convex along the path.
    pub(crate) fn cast(&self, [x, y]: Point, other: &Self) -> Option<f64> {
        let distance = |t: f64| self.moved([x * t, y * t]).distance(other);
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..70 {
            let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
            if distance(left) <= distance(right) { high = right } else { low = left }
        }
        let (mut clear, mut touching) = (0.0, high);
        if distance(touching) > 1e-9 {
            return None;
        }
        for _ in 0..40 {
            let middle = (clear + touching) / 2.0;
            if distance(middle) > 1e-9 { clear = middle } else { touching = middle }
        }
        Some(touching)
    }
}

/// Every shape as it lies, in order of index.
pub(crate) fn outlines(world: &World) -> Vec<(ShapeId, Outline)> {
    let mut all = Vec::new();
    for body in world.bodies() {
        let ((sin, cos), origin) = (body.angle().to_radians().to_f64().sin_cos(), floats(body.position()));
        for shape in body.shapes() {
            let mut outline = Outline::of(shape.geometry());
            outline.points.iter_mut().for_each(|p| *p = [p[0] * cos - p[1] * sin, p[0] * sin + p[1] * cos]);
            all.push((shape.id(), outline.moved(origin)));
        }
    }
    all.sort_by_key(|(id, _)| id.index());
    all
}
