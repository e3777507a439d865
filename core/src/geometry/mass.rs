//! Area, centroid and spread of a hull.

use super::Hull;
use crate::math::round;
use crate::{Fx, Vec2};

/// How a shape's area is laid out.
pub(crate) struct Spread {
    pub(crate) area: Fx,
    /// In the body's frame.
    pub(crate) centroid: Vec2,
    /// The squared radius of gyration about the centroid.
    pub(crate) gyration_squared: Fx,
}

impl Hull {
    pub(crate) fn spread(&self) -> Spread {
        // Fourth powers of lengths would overflow or vanish, so work on a copy that is about a metre across.
        let exponent = round::bit_length((self.reach + self.radius).to_bits()) - Fx::FRACTION_BITS as i32;
        let scale = |value: Fx, power: i32| Fx::from_bits(round::scale(value.to_bits(), exponent * power));
        let points = self.points.map(|point| Vec2::new(scale(point.x, -1), scale(point.y, -1)));
        let unit = match self.len() {
            len @ 3.. => polygon(&points[..len]),
            len => rounded_line(points[0].distance(points[len.saturating_sub(1)]), scale(self.radius, -1)),
        };
        Spread {
            area: scale(unit.area, 2),
            centroid: self.center + Vec2::new(scale(unit.centroid.x, 1), scale(unit.centroid.y, 1)),
            gyration_squared: scale(unit.gyration_squared, 2),
        }
    }
}

/// Sums the triangles from the origin to each edge, by signed area.
fn polygon(points: &[Vec2]) -> Spread {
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
