//! The part of one hull that lies inside another, by Sutherland-Hodgman clipping.
//!
//! Round outlines are taken as polygons with a corner every 15°. Those corners do not turn with the hull, so a disc that
//! floats feels no torque.

use super::mass::{Scale, Spread, polygon};
use super::{Hull, MAX_POLYGON_POINTS, Pair};
use crate::math::Unit;
use crate::{Fx, Vec2};

/// The cosines of 0°, 15°, ... 90°, with `UNIT_BITS`.
const COSINES: [i32; 7] = [1 << 30, 1_037_154_959, 929_887_697, 759_250_125, 536_870_912, 277_904_834, 0];
const DIRECTIONS: usize = 4 * (COSINES.len() - 1);

/// Two corners for each edge and one for each direction, and one more for each cut.
type Corners = heapless::Vec<Vec2, { 4 * MAX_POLYGON_POINTS + 2 * DIRECTIONS }>;

/// Anticlockwise from +x.
fn direction(index: usize) -> Unit {
    let (quarters, within) = (index / (DIRECTIONS / 4) % 4, index % (DIRECTIONS / 4));
    let first = Unit { x: COSINES[within], y: COSINES[DIRECTIONS / 4 - within] };
    (0..quarters).fold(first, |turned, _| turned.perp())
}

impl Pair<'_> {
    /// The part of `a` that is inside `b`, with its centroid from the middle of `a` along the world's axes.
    ///
    /// For round shapes the area is right to 0.3% of the whole. The rim of `b` is taken as straight where it is nearest.
    pub(crate) fn intersection(&self) -> Option<Spread> {
        let (own, other, scale) = (self.a, self.b, Scale::of(self.a));
        if own.min_extent == Fx::ZERO || other.min_extent == Fx::ZERO {
            return None;
        }
        let faces = other.normals[..if other.len() > 1 { other.len() } else { 0 }].iter();
        let tangents = other.points[..other.len()].iter().filter_map(|&point| {
            let (x, y) = (-self.offset - self.rotation_b.rotate(point)).bits();
            Unit::along(x, y).map(|(outward, _)| outward)
        });
        let rim = tangents.chain((0..DIRECTIONS).map(direction)).take_while(|_| other.radius != Fx::ZERO);
        let (mut corners, mut whole_area) = (Corners::new(), None);
        for normal in faces.map(|&face| self.rotation_b.turn(face)).chain(rim) {
            let limit = normal.dot(self.offset) + other.support(self.rotation_b.inverse().turn(normal));
            if limit >= own.reach + own.radius {
                continue;
            } else if limit <= -own.reach - own.radius {
                return None;
            }
            if whole_area.is_none() {
                corners = outline(own, self.rotation_a, scale);
                whole_area = Some(polygon(&corners).area);
            }
            corners = cut(&corners, normal, scale.shrink(limit));
            if corners.len() < 3 {
                return None;
            }
        }
        let whole = own.spread();
        let Some(whole_area) = whole_area else {
            return Some(Spread { centroid: self.rotation_a.rotate(whole.centroid - own.center), ..whole });
        };
        // As a share of the true area, which makes up for the polygon's being smaller than a round outline.
        let part = polygon(&corners);
        Some(Spread { area: whole.area * (part.area / whole_area).min(Fx::ONE), ..scale.restore(part) })
    }
}

/// The hull's corners, anticlockwise from its middle and along the world's axes.
fn outline(hull: &Hull, rotation: Unit, scale: Scale) -> Corners {
    let (len, radius) = (hull.len(), scale.shrink(hull.radius));
    let point = |i: usize| rotation.rotate(scale.shrink_point(hull.points[i]));
    if hull.radius == Fx::ZERO {
        return (0..len).map(point).collect();
    } else if len == 1 {
        return (0..DIRECTIONS).map(|index| direction(index).times(radius)).collect();
    }
    let mut corners = Corners::new();
    for i in 0..len {
        let [from, to] = [(i + len - 1) % len, i].map(|face| rotation.turn(hull.normals[face]));
        let is_between =
            |&index: &usize| from.perp().cosine(direction(index)) > 0 && to.perp().cosine(direction(index)) < 0;
        // The arc is at most half a turn, so it is one run of directions if the search starts outside it.
        let outside = (0..DIRECTIONS).find(|index| !is_between(index)).unwrap_or(0);
        let arc = (outside..outside + DIRECTIONS).filter(is_between).map(direction);
        for normal in [from].into_iter().chain(arc).chain([to]) {
            let _ = corners.push(point(i) + normal.times(radius));
        }
    }
    corners
}

/// The part of a convex polygon that is no further than `limit` along `normal`.
fn cut(corners: &[Vec2], normal: Unit, limit: Fx) -> Corners {
    let mut kept = Corners::new();
    for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [over_a, over_b] = [a, b].map(|corner| normal.dot(corner) - limit);
        // Only rounding can make a cut add more than one corner, and then they all but coincide.
        if over_a <= Fx::ZERO {
            let _ = kept.push(a);
        }
        if (over_a <= Fx::ZERO) != (over_b <= Fx::ZERO) {
            let _ = kept.push(a.lerp(b, over_a / (over_a - over_b)));
        }
    }
    kept
}
