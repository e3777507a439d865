//! Area, centroid and spread of a hull.

use super::{Hull, MAX_POLYGON_POINTS};
use crate::math::{Unit, round};
use crate::{Fx, Vec2};

/// How a shape's area is laid out.
pub(crate) struct Spread {
    pub(crate) area: Fx,
    /// In the body's frame, unless a function says otherwise.
    pub(crate) centroid: Vec2,
    /// The squared radius of gyration about the centroid.
    pub(crate) gyration_squared: Fx,
}

/// Fourth powers of lengths would overflow or vanish, so a spread is worked out on a copy that is about a metre across.
#[derive(Clone, Copy)]
pub(super) struct Scale(i32);

impl Scale {
    pub(super) fn of(hull: &Hull) -> Self {
        Self(round::bit_length((hull.reach + hull.radius).to_bits()) - Fx::FRACTION_BITS as i32)
    }

    fn apply(self, value: Fx, power: i32) -> Fx {
        Fx::from_bits(round::scale(value.to_bits(), self.0 * power))
    }

    pub(super) fn shrink(self, length: Fx) -> Fx {
        self.apply(length, -1)
    }

    pub(super) fn shrink_point(self, point: Vec2) -> Vec2 {
        Vec2::new(self.shrink(point.x), self.shrink(point.y))
    }

    /// From the copy's spread to the real one.
    pub(super) fn restore(self, Spread { area, centroid, gyration_squared }: Spread) -> Spread {
        Spread {
            area: self.apply(area, 2),
            centroid: Vec2::new(self.apply(centroid.x, 1), self.apply(centroid.y, 1)),
            gyration_squared: self.apply(gyration_squared, 2),
        }
    }
}

impl Hull {
    pub(crate) fn spread(&self) -> Spread {
        let scale = Scale::of(self);
        let (points, radius) = (self.points.map(|point| scale.shrink_point(point)), scale.shrink(self.radius));
        let spread = scale.restore(match self.len() {
            len @ 3.. if self.radius == Fx::ZERO => polygon(&points[..len]),
            len @ 3.. => rounded_polygon(&points[..len], &self.normals[..len], radius),
            len => rounded_line(points[0].distance(points[len.saturating_sub(1)]), radius),
        });
        Spread { centroid: self.center + spread.centroid, ..spread }
    }
}

/// The polygon through the ends of the straight sides, and at each corner the segment of a disc that lies beyond it.
fn rounded_polygon(points: &[Vec2], normals: &[Unit], radius: Fx) -> Spread {
    let corners = || (0..points.len()).map(|i| (points[i], normals[(i + points.len() - 1) % points.len()], normals[i]));
    let ends: heapless::Vec<Vec2, { 2 * MAX_POLYGON_POINTS }> =
        corners().flat_map(|(point, from, to)| [from, to].map(|normal| point + normal.times(radius))).collect();
    let inner = polygon(&ends);
    let (mut area, mut first) = (inner.area, inner.centroid * inner.area);
    let mut second = (inner.gyration_squared + inner.centroid.length_squared()) * inner.area;
    for (point, from, to) in corners() {
        // About the disc's centre, a segment of angle θ has the area r² (θ - sin θ) / 2, the first moment
        // (2/3) r³ sin³(θ/2) and the second moment r⁴ (θ/4 - sin θ (2 + cos θ) / 12).
        let (from, to, square) = (from.to_vec2(), to.to_vec2(), radius * radius);
        let (sin, cos, chord) = (from.cross(to), from.dot(to), to - from);
        let angle = Vec2::new(cos, sin).angle().to_radians().abs();
        let own_area = square * (angle - sin) / 2;
        let moment = -chord.perp() * (chord.length_squared() * square * radius / 12);
        area += own_area;
        first += point * own_area + moment;
        second += point.length_squared() * own_area
            + point.dot(moment) * 2
            + square * square * (angle / 4 - sin * (cos + Fx::ONE * 2) / 12);
    }
    let centroid = (first / area).clamp_length(Fx::ONE);
    Spread { area, centroid, gyration_squared: (second / area - centroid.length_squared()).clamp(Fx::ZERO, Fx::ONE) }
}

/// Sums the triangles from the origin to each edge, by signed area.
pub(super) fn polygon(points: &[Vec2]) -> Spread {
    let (mut twice_area, mut first, mut second) = (Fx::ZERO, Vec2::ZERO, Fx::ZERO);
    for (&a, &b) in points.iter().zip(points.iter().cycle().skip(1)) {
        let weight = a.cross(b);
        twice_area += weight;
        first += (a + b) * weight;
        second += (a.dot(a) + a.dot(b) + b.dot(b)) * weight;
    }
    // A sliver's area is mostly rounding, and so are these quotients. Clamped to the polygon's size, their error times the
    // sliver's mass is of the order of that rounding.
    let twice_area = twice_area.max(Fx::EPSILON);
    let centroid = (first / (twice_area * 3)).clamp_length(Fx::ONE);
    let gyration_squared = (second / (twice_area * 6) - centroid.length_squared()).clamp(Fx::ZERO, Fx::ONE);
    Spread { area: twice_area / 2, centroid, gyration_squared }
}

/// A capsule, or its limits: a disc or a line.
fn rounded_line(length: Fx, radius: Fx) -> Spread {
    let (band, disc) = (length * radius * 2, Fx::PI * radius * radius);
    let band_spread = (length * length + radius * radius * 4) / 12;
    // Each half disc has its centroid 4r/3π beyond the end of the band.
    let disc_spread = radius * radius / 2 + length * length / 4 + length * radius * 4 / (Fx::PI * 3);
    let area = band + disc;
    let gyration_squared = band_spread.lerp(disc_spread, disc / area);
    Spread { area, centroid: Vec2::ZERO, gyration_squared }
}
