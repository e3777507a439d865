//! A hull transformed into a query's frame, and the signed distance between two of them by separating axes.
//!
//! Unlike a manifold, nothing here depends on the order of a hull's points, so a mirrored question gets the exactly
//! mirrored answer. Coordinates stay below 2^25 m.

use core::hint::select_unpredictable;

use super::hull::{MIN_CAPSULE_LENGTH, MIN_RADIUS};
use super::{Bounds, Geometry, Hull, MAX_POLYGON_POINTS};
use crate::math::{UNIT_BITS, Unit, round};
use crate::{Fx, Vec2};

/// A convex core of 1 to 8 points, with a radius around it.
#[derive(Clone, Copy)]
pub(crate) struct Convex {
    points: [Vec2; MAX_POLYGON_POINTS],
    normals: [Unit; MAX_POLYGON_POINTS],
    len: usize,
    pub(super) radius: Fx,
    /// A bound on the error of a projection. Normals have 30 fraction bits, so it grows by 2^-27 for each metre of size.
    rounding: Fx,
}

/// The signed distance between two shapes, and the axis of greatest separation.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// Negative for an overlap.
    pub(crate) distance: Fx,
    /// From the first shape toward the second.
    pub(crate) normal: Unit,
}

/// 2^-25 m: the rounding bound of a point.
const MIN_ROUNDING: Fx = Fx::raw(1 << 7);

/// The greatest `direction.dot(point)`. Rounding keeps their order, so only the greatest is rounded.
#[inline(always)]
fn support(points: &[Vec2], direction: Unit) -> Fx {
    let (cos, sin) = (i128::from(direction.x), i128::from(direction.y));
    let dot = |point: &Vec2| cos * i128::from(point.x.to_bits()) + sin * i128::from(point.y.to_bits());
    Fx::raw(round::shift_wide(points.iter().map(dot).max().unwrap_or(0), UNIT_BITS) as i64)
}

impl Convex {
    /// The origin alone.
    pub(crate) const POINT: Self = Self {
        points: [Vec2::ZERO; MAX_POLYGON_POINTS],
        normals: [Unit::Y; MAX_POLYGON_POINTS],
        len: 1,
        radius: Fx::ZERO,
        rounding: MIN_ROUNDING,
    };

    /// `hull` turned by `rotation`. `locate` takes a point from the body's frame to the query's.
    pub(crate) fn new(hull: &Hull, rotation: Unit, locate: impl Fn(Vec2) -> Vec2) -> Self {
        // Whole metres, because `reach` may differ by a bit between mirror images.
        let rounding = MIN_ROUNDING + Fx::EPSILON * 32 * hull.reach.round_to_int();
        let mut convex = Self { len: hull.len(), radius: hull.radius, rounding, ..Self::POINT };
        for i in 0..convex.len {
            convex.points[i] = locate(hull.center.plus(hull.points[i]));
            convex.normals[i] = rotation.turn(hull.normals[i]);
        }
        convex
    }

    /// What `new` makes of a centred circle, a rectangle or a capsule, without building its hull. `None` for anything else,
    /// or for a size that `Hull::new` might refuse.
    #[inline(always)]
    pub(crate) fn plain(geometry: &Geometry, max_size: Fx) -> Option<Self> {
        let fits = |half: Fx| half >= MIN_RADIUS && half + half <= max_size;
        match *geometry {
            Geometry::Circle { center, radius } if center == Vec2::ZERO && fits(radius) => {
                Some(Self { radius, ..Self::POINT })
            }
            Geometry::Rect { half } if fits(half.x) && fits(half.y) => {
                let rounding = MIN_ROUNDING + Fx::EPSILON * 32 * half.length().round_to_int();
                Some(Self { rounding, ..Self::rect(Bounds::around(Vec2::ZERO, half)) })
            }
            Geometry::Capsule { a, b, radius }
                if radius >= MIN_RADIUS
                    && Bounds::point(a).union(Bounds::point(b)).size() >= MIN_CAPSULE_LENGTH
                    && fits((a.x.abs() + a.y.abs() + b.x.abs() + b.y.abs()) + radius) =>
            {
                let (x, y) = b.minus(a).bits();
                let (normal, length) = Unit::along(y, -x)?;
                let rounding = MIN_ROUNDING + Fx::EPSILON * 32 * Fx::raw(length / 2).round_to_int();
                let mut convex = Self { len: 2, radius, rounding, ..Self::POINT };
                convex.points[..2].copy_from_slice(&[a, b]);
                convex.normals[..2].copy_from_slice(&[normal, -normal]);
                Some(convex)
            }
            _ => None,
        }
    }

    pub(crate) fn rect(Bounds { min, max }: Bounds) -> Self {
        let mut convex = Self { len: 4, ..Self::POINT };
        convex.points[..4].copy_from_slice(&[min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]);
        convex.normals[..4].copy_from_slice(&[-Unit::Y, Unit::X, Unit::Y, -Unit::X]);
        convex
    }

    /// The triangle of the origin and two tips, or the line to the second if they are in line with it.
    pub(crate) fn fan([first, second]: [Vec2; 2]) -> Self {
        let corners: &[Vec2] = match first.perp().dot_wide(second).signum() {
            1 => &[Vec2::ZERO, first, second],
            -1 => &[Vec2::ZERO, second, first],
            _ if second == Vec2::ZERO => return Self::POINT,
            _ => &[Vec2::ZERO, second],
        };
        let rounding = MIN_ROUNDING + Fx::EPSILON * 32 * (second.x.abs() + second.y.abs()).round_to_int();
        let mut convex = Self { len: corners.len(), rounding, ..Self::POINT };
        for (i, &corner) in corners.iter().enumerate() {
            let (x, y) = corners[(i + 1) % corners.len()].minus(corner).bits();
            (convex.points[i], convex.normals[i]) = (corner, Unit::along(y, -x).map_or(Unit::Y, |(normal, _)| normal));
        }
        convex
    }

    pub(crate) fn moved(mut self, by: Vec2) -> Self {
        self.points[..self.len].iter_mut().for_each(|point| *point = point.plus(by));
        self
    }

    pub(crate) fn grown(self, margin: Fx) -> Self {
        Self { radius: self.radius + margin, ..self }
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        let around = |bounds: Bounds, &point| bounds.union(Bounds::point(point));
        self.points()[1..].iter().fold(Bounds::point(self.points[0]), around).grown(self.radius)
    }

    /// Whether it is a bare point, as the mover of a ray cast is.
    pub(crate) fn is_point(&self) -> bool {
        self.len == 1 && self.radius == Fx::ZERO
    }

    /// Its centre and radius, if it is a disc or a bare point.
    #[inline(always)]
    pub(crate) fn as_disc(&self) -> Option<(Vec2, Fx)> {
        (self.len == 1).then_some((self.points[0], self.radius))
    }

    pub(crate) fn points(&self) -> &[Vec2] {
        &self.points[..self.len]
    }

    fn normals(&self) -> &[Unit] {
        &self.normals[..if self.len > 1 { self.len } else { 0 }]
    }

    /// The support function: the greatest projection of the core on `direction`.
    #[inline(always)]
    fn support(&self, direction: Unit) -> Fx {
        support(self.points(), direction)
    }

    /// Distances between the two that are smaller than this cannot be told from zero.
    pub(crate) fn tolerance(&self, other: &Self) -> Fx {
        self.rounding + other.rounding
    }

    /// Visits those faces of both whose normals, pointing from `self` toward `other`, are `wanted`. Each comes as the
    /// [`clearance`](Self::clearance) along it. A core reaches furthest along a face's normal at that face's ends, so its
    /// other points are passed over.
    #[inline(always)]
    pub(super) fn for_each_face(&self, other: &Self, wanted: impl Fn(Unit) -> bool, mut visit: impl FnMut(Separation)) {
        for (own, other, sign) in [(self, other, 1), (other, self, -1)] {
            let signed = |normal: Unit| Unit { x: sign * normal.x, y: sign * normal.y };
            let mut faces = own.normals().iter().rev().fold(0, |all, &face| all << 1 | u32::from(wanted(signed(face))));
            while faces != 0 {
                let i = faces.trailing_zeros() as usize % MAX_POLYGON_POINTS;
                faces &= faces - 1;
                let ends = [own.points[i], own.points[if i + 1 < own.len { i + 1 } else { 0 }]];
                let distance =
                    -other.support(-own.normals[i]) - support(&ends, own.normals[i]) - own.radius - other.radius;
                visit(Separation { distance, normal: signed(own.normals[i]) });
            }
        }
    }

    /// For a two-point core, the two axes along it, which its face normals do not cover.
    pub(super) fn end_normals(&self) -> impl Iterator<Item = Unit> {
        self.normals[..if self.len == 2 { 2 } else { 0 }].iter().map(|normal| normal.perp())
    }

    /// The gap from `self` to `other` when both are projected on `axis`. Negative if the projections overlap.
    pub(crate) fn clearance(&self, other: &Self, axis: Unit) -> Fx {
        -other.support(-axis) - self.support(axis) - self.radius - other.radius
    }

    /// Every vector from a vertex of `self` to one of `other`. Their Minkowski difference has its vertices among these.
    pub(super) fn corner_offsets(&self, other: &Self) -> impl Iterator<Item = Vec2> {
        self.points().iter().flat_map(|&own| other.points().iter().map(move |theirs| theirs.minus(own)))
    }

    /// The distance is the greatest clearance over all axes, and the best axis is either a face's normal or the line
    /// between the nearest two corners. Of equal faces, the one that points most upward wins.
    pub(crate) fn separation(&self, other: &Self) -> Separation {
        let along = |normal| Separation { distance: self.clearance(other, normal), normal };
        let mut face = None::<Separation>;
        self.for_each_face(
            other,
            |_| true,
            |found| {
                if face.is_none_or(|best| (found.distance, found.normal.y) >= (best.distance, best.normal.y)) {
                    face = Some(found);
                }
            },
        );
        // Where no face parts the cores, they overlap, and the shortest way out is through a face.
        if let Some(face) = face
            && self.len.max(other.len) > 2
            && face.distance + self.radius + other.radius < Fx::ZERO
        {
            return face;
        }
        let nearest = self.corner_offsets(other).min_by_key(|offset| offset.dot_wide(*offset));
        let corner = nearest.map(Vec2::bits).and_then(|(x, y)| Unit::along(x, y)).map(|(normal, _)| along(normal));
        match (face, corner) {
            (Some(face), Some(corner)) if corner.distance > face.distance + self.tolerance(other) => corner,
            _ => face.or(corner).unwrap_or_else(|| along(Unit::Y)),
        }
    }

    /// The support in `direction`, and the interval along `across` that is covered by the vertex or face there.
    #[inline(always)]
    fn support_span(&self, direction: Unit, across: Unit, tolerance: Fx) -> (Fx, [Fx; 2]) {
        let (mut heights, mut support, mut span) = ([Fx::ZERO; MAX_POLYGON_POINTS], Fx::MIN, [Fx::MAX, Fx::MIN]);
        for (height, &point) in heights.iter_mut().zip(self.points()) {
            *height = direction.dot(point);
            support = support.max(*height);
        }
        for (&height, &point) in heights.iter().zip(self.points()) {
            let (place, is_on) = (across.dot(point), height >= support - tolerance);
            span = select_unpredictable(is_on, [span[0].min(place), span[1].max(place)], span);
        }
        (support, span)
    }

    /// Whether what the two turn toward each other along `normal` lies opposite, rather than off to one side.
    pub(super) fn is_abreast(&self, other: &Self, normal: Unit) -> bool {
        let (across, tolerance) = (normal.perp(), self.tolerance(other));
        let ((_, own), (_, theirs)) =
            (self.support_span(normal, across, tolerance), other.support_span(-normal, across, tolerance));
        own[0] <= theirs[1] && theirs[0] <= own[1]
    }

    /// The witness point on this surface for a contact with `normal`. For two parallel faces, the middle of their overlap.
    pub(crate) fn facing_point(&self, other: &Self, normal: Unit) -> Vec2 {
        let (across, tolerance) = (normal.perp(), self.tolerance(other));
        let ((support, own), (_, theirs)) =
            (self.support_span(normal, across, tolerance), other.support_span(-normal, across, tolerance));
        let twice = theirs[0].clamp(own[0], own[1]) + theirs[1].clamp(own[0], own[1]);
        normal.times(support + self.radius).plus(across.times(Fx::raw(round::shift(twice.to_bits(), 1))))
    }

    /// The normal of the face that points most nearly along `direction`, unless the core is a point.
    pub(crate) fn nearest_face(&self, direction: Unit) -> Option<Unit> {
        self.normals().iter().copied().max_by_key(|normal| (normal.cosine(direction), normal.y))
    }

    /// Of the flat faces that pass through `point`, the one that points most nearly `up`, or else along `toward`.
    pub(crate) fn face_at(&self, point: Vec2, up: Unit, toward: Unit) -> Option<Unit> {
        let is_on = |&normal: &Unit| self.support(normal) + self.radius - normal.dot(point) <= self.rounding * 64;
        self.normals().iter().copied().filter(is_on).max_by_key(|normal| (normal.cosine(up), normal.cosine(toward)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{fx, property};

    proptest! {
        #![proptest_config(property::seeded(2_000))]

        #[test]
        fn a_plain_outline_is_that_of_its_hull(parts: [i64; 5], down in 15..42_u32) {
            let [ax, ay, bx, by, radius] = parts.map(|part| Fx::from_bits(part >> down));
            let (a, b, center) = (Vec2::new(ax, ay), Vec2::new(bx, by), Vec2::ZERO);
            for geometry in [Geometry::Circle { center, radius }, Geometry::Rect { half: a }, Geometry::Capsule { a, b, radius }] {
                let Some(plain) = Convex::plain(&geometry, fx!(10_000)) else { continue };
                let built = Convex::new(&Hull::new(&geometry, fx!(10_000)).unwrap(), Unit::X, |point| point);
                assert_eq!((plain.points(), plain.normals()), (built.points(), built.normals()));
                assert_eq!((plain.radius, plain.rounding), (built.radius, built.rounding));
            }
        }
    }
}
