//! What outlines and chains share: limits, exact orientation, distance to a segment, and Douglas-Peucker simplification.

use crate::math::Unit;
use crate::{Error, Fx, Vec2, fx};

/// The most points that a chain can have, or an outline with all of its holes.
pub const MAX_OUTLINE_POINTS: usize = 1 << 20;
/// The furthest that simplification moves a line.
pub(super) const MAX_TOLERANCE: Fx = fx!(0.001);
/// Under 2^52 raw, so the difference of two coordinates fits 53 bits.
const MAX_COORDINATE: Fx = fx!(1_000_000);

/// Refuses points that are too far out for the exact predicates.
pub(super) fn check_coordinates(field: &'static str, points: &[Vec2]) -> Result<(), Error> {
    let mut coordinates = points.iter().flat_map(|point| [point.x, point.y]);
    coordinates.try_for_each(|value| Error::check_length(field, value, -MAX_COORDINATE..=MAX_COORDINATE))
}

/// Twice the triangle's signed area, exactly, with 64 fraction bits. Positive if it runs anticlockwise.
#[inline]
pub(super) fn orientation(a: Vec2, b: Vec2, c: Vec2) -> i128 {
    b.minus(a).perp().dot_wide(c.minus(a))
}

/// The square of a length, exactly, with 64 fraction bits.
#[inline]
pub(super) fn squared(length: Fx) -> i128 {
    i128::from(length.to_bits()).pow(2)
}

/// The square of the distance between two points, exactly, with 64 fraction bits.
#[inline]
pub(super) fn distance_squared(a: Vec2, b: Vec2) -> i128 {
    b.minus(a).dot_wide(b.minus(a))
}

/// A line segment, prepared for measuring many distances. They are good to 2^-30 of the distance from its start.
pub(super) struct Segment {
    start: Vec2,
    pub(super) direction: Unit,
    length: Fx,
}

impl Segment {
    pub(super) fn new(start: Vec2, end: Vec2) -> Self {
        let (x, y) = end.minus(start).bits();
        let (direction, length) = Unit::along(x, y).unwrap_or((Unit::X, 0));
        Self { start, direction, length: Fx::raw(length) }
    }

    /// The distance from the infinite line.
    #[inline]
    pub(super) fn height(&self, point: Vec2) -> Fx {
        self.direction.perp().dot(point.minus(self.start)).abs()
    }

    /// With 64 fraction bits.
    #[inline]
    pub(super) fn distance_squared(&self, point: Vec2) -> i128 {
        let along = self.direction.dot(point.minus(self.start));
        squared(self.height(point)) + squared(along - along.clamp(Fx::ZERO, self.length))
    }
}

/// Douglas-Peucker simplification, which gives the indices of the points to keep in order, and needs no heap.
///
/// A range is split at the point furthest from its chord until every point is within the tolerance. On a staircase or a
/// spiral those splits are lopsided and would take quadratic time, so a long range that is already deep in the recursion
/// is split within its middle half.
#[derive(Clone)]
pub(super) struct Simplifier {
    /// The last point that was kept.
    start: u32,
    /// The end and recursion depth of each range that is still to do, with the next on top.
    ranges: heapless::Vec<(u32, u8), MAX_DEPTH>,
}

/// Points are not dropped to make a line longer than this, since a shape's size is limited.
const MAX_CHORD: Fx = fx!(5_000);
/// Up to this depth, and in a range up to this long, a split may be anywhere.
const FREE_SPLITS: u8 = 24;
/// `FREE_SPLITS` twice, and between them log(2^21 / 24) / log(4 / 3) = 40 splits within the middle half.
const MAX_DEPTH: usize = 96;

impl Simplifier {
    /// For the points from `first` to `last`. It never gives `first`, and always gives `last`.
    pub(super) fn new(first: u32, last: u32) -> Self {
        Self { start: first, ranges: [(last, 0)].into_iter().collect() }
    }

    pub(super) fn next(&mut self, point: impl Fn(u32) -> Vec2, tolerance: Fx) -> Option<u32> {
        loop {
            let (end, depth) = self.ranges.last_mut()?;
            let Some(split) = split(self.start, *end, *depth, &point, tolerance) else {
                self.start = self.ranges.pop()?.0;
                return Some(self.start);
            };
            *depth += 1;
            let first_half = (split, *depth);
            let pushed = self.ranges.push(first_half);
            debug_assert!(pushed.is_ok());
            pushed.ok()?;
        }
    }
}

/// Where to split a range, unless its chord will do.
fn split(start: u32, end: u32, depth: u8, point: impl Fn(u32) -> Vec2, tolerance: Fx) -> Option<u32> {
    let len = end - start;
    if len < 2 {
        return None;
    }
    let chord = Segment::new(point(start), point(end));
    if chord.length > MAX_CHORD {
        return Some(start + len / 2);
    }
    let margin = if depth < FREE_SPLITS || len <= u32::from(FREE_SPLITS) { 0 } else { len / 4 };
    let (mut worst, mut best) = (0, (-1, start));
    for index in start + 1..end {
        let distance = chord.distance_squared(point(index));
        worst = worst.max(distance);
        if distance > best.0 && (start + margin..=end - margin).contains(&index) {
            best = (distance, index);
        }
    }
    (worst > squared(tolerance)).then_some(best.1)
}
