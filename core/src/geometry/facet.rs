//! Shortcuts for a point or a disc against a hull.
//!
//! A rough test in the hull's frame picks the one face or corner that matters, and only that is transformed and measured,
//! with the arithmetic of [`Convex`]. Where the choice is close there is no answer, and the caller asks `Convex`. So a
//! shortcut gives the bits that the long way would, except at the very tip of a rounded end, which the long way meets
//! early by its tolerance.

use super::Hull;
use super::convex::{Convex, Separation};
use super::ray::{Impact, Path};
use crate::math::{UNIT_BITS, Unit, both};
use crate::{Fx, Vec2};

/// Rough lengths have 16 fraction bits.
const ROUGH_SHIFT: u32 = 16;
/// 16 km. Below it, a rough length's square or its product with a `Unit` fits an `i64`.
const MAX_ROUGH: u64 = 1 << 30;

fn rough(length: Fx) -> i64 {
    length.to_bits() >> ROUGH_SHIFT
}

fn rough_pair(vector: Vec2) -> [i64; 2] {
    [rough(vector.x), rough(vector.y)]
}

/// The parts of a rough vector along `axis` and to the left of it.
#[inline(always)]
fn resolve(axis: Unit, [x, y]: [i64; 2]) -> [i64; 2] {
    let (cos, sin) = (i64::from(axis.x), i64::from(axis.y));
    [(cos * x + sin * y) >> UNIT_BITS, (cos * y - sin * x) >> UNIT_BITS]
}

/// A hull in a query's frame, of which nothing is transformed until it is needed.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'h> {
    hull: &'h Hull,
    rotation: Unit,
    /// Where the hull's `center` is.
    center: Vec2,
    /// A point in the body's frame, and where that is.
    pivot: &'h Vec2,
    position: &'h Vec2,
    /// The query's origin in the frame of `position`.
    origin: Vec2,
}

/// The face from a point of the hull to the next, or the corner at one.
#[derive(Clone, Copy)]
enum Part {
    Face(usize),
    Corner(usize),
}

/// The part of a hull that is nearest to a point.
#[derive(Clone, Copy)]
pub(crate) struct Vicinity {
    part: Part,
    /// The square of the rough distance from the core, negated inside it.
    square: i64,
    /// The hull's radius, and a bound on the error of a rough distance.
    radius: i64,
    margin: i64,
}

impl Vicinity {
    /// Whether the point is surely further than `gap` from the surface.
    #[inline(always)]
    pub(crate) fn is_beyond(&self, gap: Fx) -> bool {
        self.square > signed_square(rough(gap) + self.radius + self.margin)
    }

    /// Whether it is surely nearer than that.
    #[inline(always)]
    pub(crate) fn is_within(&self, gap: Fx) -> bool {
        self.square < signed_square(rough(gap) + self.radius - self.margin)
    }
}

#[inline(always)]
fn signed_square(length: i64) -> i64 {
    length.saturating_mul(length.abs())
}

/// A face or corner of a hull, with the normal of a contact there. A corner's two ends are the same.
#[derive(Clone, Copy)]
pub(crate) struct Facet {
    ends: [Vec2; 2],
    radius: Fx,
    pub(crate) normal: Unit,
}

impl Facet {
    #[inline(always)]
    fn support(&self) -> Fx {
        self.normal.dot(self.ends[0]).max(self.normal.dot(self.ends[1])) + self.radius
    }

    /// As [`Convex::separation`], from a disc.
    #[inline(always)]
    pub(crate) fn separation(&self, center: Vec2, radius: Fx) -> Separation {
        Separation { distance: self.normal.dot(center) - self.support() - radius, normal: self.normal }
    }

    /// As [`Convex::facing_point`], for a disc at `center` that has then `moved`.
    #[inline(always)]
    pub(crate) fn facing_point(mut self, center: Vec2, moved: Vec2) -> Vec2 {
        self.ends = both!(|end| self.ends[end].minus(moved));
        let across = self.normal.perp();
        let [a, b] = both!(|end| across.dot(self.ends[end]));
        let place = across.dot(center).max(a.min(b)).min(a.max(b));
        moved + self.normal.times(self.support()).plus(across.times(place))
    }
}

/// What a shortcut makes of a cast.
pub(crate) enum Approach {
    Misses,
    Meets { distance: i128, facet: Facet },
    Unsure,
}

impl<'h> Placed<'h> {
    /// A hull whose body is turned by `rotation` and has its point `pivot` at `position`, which puts its middle at `center`.
    #[inline(always)]
    pub(crate) fn new(hull: &'h Hull, rotation: Unit, pivot: &'h Vec2, position: &'h Vec2, center: Vec2) -> Self {
        Self { hull, rotation, center, pivot, position, origin: Vec2::ZERO }
    }

    /// From the body's frame to the query's. Most of a level is not turned.
    #[inline(always)]
    fn locate(&self, point: Vec2) -> Vec2 {
        let arm = point.minus(*self.pivot);
        self.position.minus(self.origin).plus(if self.rotation == Unit::X { arm } else { self.rotation.rotate(arm) })
    }

    pub(crate) fn convex(&self) -> Convex {
        Convex::new(self.hull, self.rotation, |point| self.locate(point))
    }

    /// The radius, if it is a disc.
    #[inline(always)]
    pub(crate) fn disc_radius(&self) -> Option<Fx> {
        (self.hull.len() == 1).then_some(self.hull.radius)
    }

    /// The same hull, measured from `origin`, which must be within 2^25 m of it.
    #[inline(always)]
    pub(crate) fn seen_from(&self, origin: Vec2) -> Self {
        Placed { center: self.center.minus(origin), origin: self.origin.plus(origin), ..*self }
    }

    /// How far from the end of a face a choice is sure, for something `gap` from the core: 2 mm, and more for large sizes.
    ///
    /// `Convex` prefers a face to a corner that is nearer by under its tolerance, which reaches
    /// `sqrt(6 × tolerance × gap)` past the face's end. This bounds that, and far exceeds the rough arithmetic's error.
    #[inline(always)]
    fn margin(&self, gap: i64) -> i64 {
        (rough(Fx::from_int(8)) + rough(self.hull.reach) + gap) >> 12
    }

    #[inline(always)]
    fn next(&self, index: usize) -> usize {
        if index + 1 < self.hull.len() { index + 1 } else { 0 }
    }

    #[inline(always)]
    fn corner(&self, index: usize) -> Vec2 {
        if self.hull.len() == 1 { self.center } else { self.locate(self.hull.center.plus(self.hull.points[index])) }
    }

    #[inline(always)]
    fn face(&self, index: usize) -> Facet {
        let (ends, normal) = ([self.corner(index), self.corner(self.next(index))], self.hull.normals[index]);
        Facet { ends, radius: self.hull.radius, normal: self.rotation.turn(normal) }
    }

    /// The part that is nearest to `point`, unless that is in doubt.
    #[inline(always)]
    pub(crate) fn vicinity(&self, point: Vec2) -> Option<Vicinity> {
        let (hull, offset) = (self.hull, rough_pair(point.minus(self.center)));
        if offset[0].unsigned_abs() | offset[1].unsigned_abs() >= MAX_ROUGH {
            return None;
        }
        let (len, radius, margin) = (hull.len(), rough(hull.radius), self.margin(offset[0].abs() + offset[1].abs()));
        let found = |part: Part, square: i64| Some(Vicinity { part, square, radius, margin });
        if len == 1 {
            return found(Part::Corner(0), offset[0].pow(2) + offset[1].pow(2));
        }
        let local = resolve(self.rotation, offset);
        let from = |corner: usize| both!(|axis| local[axis] - rough_pair(hull.points[corner])[axis]);
        // The index rides in the low bits of a height.
        let (mut highest, mut second) = (i64::MIN, i64::MIN);
        for face in 0..len {
            let height = resolve(hull.normals[face], from(face))[0] << 3 | face as i64;
            (highest, second) = (highest.max(height), second.max(highest.min(height)));
        }
        let (face, height, second) = ((highest & 7) as usize, highest >> 3, second >> 3);
        let past = |face: usize, corner: usize| resolve(hull.normals[face], from(corner))[1];
        let next = self.next(face);
        let (past_start, past_end) = (past(face, face), past(face, next));
        if (past_start > margin) & (past_end < -margin) {
            let is_sure = (height > margin) | (height - second > margin);
            return found(Part::Face(face), signed_square(height)).filter(|_| is_sure);
        }
        let corner = if past_end < -margin { face } else { next };
        let before = if corner == 0 { len - 1 } else { corner - 1 };
        let [x, y] = from(corner);
        let is_sure = (past(before, corner) > margin) & (past(corner, corner) < -margin);
        found(Part::Corner(corner), x * x + y * y).filter(|_| is_sure)
    }

    /// The facet that `point` faces, given its `vicinity`. There is none for the very centre of a disc.
    #[inline(always)]
    pub(crate) fn facet(&self, vicinity: Vicinity, point: Vec2) -> Option<Facet> {
        match vicinity.part {
            Part::Face(index) => Some(self.face(index)),
            Part::Corner(index) => {
                let corner = self.corner(index);
                let (x, y) = point.minus(corner).bits();
                Unit::along(x, y).map(|(normal, _)| Facet { ends: [corner; 2], radius: self.hull.radius, normal })
            }
        }
    }

    /// Casts a disc that starts clear of the hull.
    #[inline(always)]
    pub(crate) fn approach(&self, path: &Path, center: Vec2, radius: Fx) -> Approach {
        let (hull, radii) = (self.hull, self.hull.radius + radius);
        let (len, width, margin) = (hull.len(), rough(radii), self.margin(rough(radii)));
        let side = rough(path.lateral(self.center.minus(center)));
        if side.abs() > rough(hull.reach) + width + margin {
            return Approach::Misses;
        }
        let mut part = Part::Corner(0);
        if len > 1 {
            // Going anticlockwise, the faces that the path can enter run from its left to its right. With the radii, each
            // is moved out along its normal, and the arcs around the corners join them.
            let left = self.rotation.inverse().turn(path.left());
            let side_of = |corner: usize| side + resolve(left, rough_pair(hull.points[corner]))[0];
            let (mut start, mut least, mut most) = (side_of(0), i64::MAX, i64::MIN);
            let (mut fronts, mut lefts, mut rights, mut crossed, mut near) = (0_u32, 0_u32, 0_u32, 0_u32, 0_u32);
            for face in (0..len).rev() {
                let (end, normal) = (start, hull.normals[face]);
                start = side_of(face);
                let [outward, against] = resolve(left, [normal.x.into(), normal.y.into()]);
                let shift = (outward * width) >> UNIT_BITS;
                (least, most) = (least.min(start), most.max(start));
                fronts = fronts << 1 | u32::from(against > 0);
                lefts = lefts << 1 | u32::from(end + shift > margin);
                rights = rights << 1 | u32::from(start + shift < -margin);
                crossed = crossed << 1 | u32::from((start + shift > margin) & (end + shift < -margin));
                near = near << 1 | u32::from(start.abs() < width - margin);
            }
            if (least > width + margin) | (most < -width - margin) {
                return Approach::Misses;
            }
            // For each corner, the bit of the face that ends there.
            let before = |faces: u32| faces << 1 | faces >> (len - 1) & 1;
            let corners = near & (fronts | before(fronts)) & (rights | !fronts) & before(lefts | !fronts);
            part = match (crossed & fronts, corners) {
                (0, 0) => return Approach::Unsure,
                (0, corners) => Part::Corner(corners.trailing_zeros() as usize),
                (faces, _) => Part::Face(faces.trailing_zeros() as usize),
            };
        }
        let met = match part {
            Part::Face(index) => {
                let facet = self.face(index);
                path.cast_plane(facet.separation(center, radius)).map(|distance| (distance, facet))
            }
            Part::Corner(index) => {
                let corner = self.corner(index);
                let facet = |normal: Unit| Facet { ends: [corner; 2], radius: hull.radius, normal };
                path.cast_circle(corner.minus(center), radii)
                    .map(|Impact { distance, normal }| (distance, facet(normal)))
            }
        };
        met.map_or(Approach::Misses, |(distance, facet)| Approach::Meets { distance, facet })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Geometry, Rng, fx, property};

    fn any_hull(rng: &mut Rng, size: Fx) -> Option<Hull> {
        let mut point = || Vec2::new(rng.signed(), rng.signed()) * size;
        let (a, b, radius) = (point(), point(), point().x.abs());
        let points = (0..8).map(|_| rng.angle().direction() * size).take(3 + a.x.to_bits() as usize % 6).collect();
        let geometry = match rng.below(5) {
            0 => Geometry::Circle { center: a, radius },
            1 => Geometry::Capsule { a, b, radius },
            2 => Geometry::Segment { a, b },
            3 => Geometry::Rect { half: Vec2::new(a.x.abs(), a.y.abs()) },
            _ => Geometry::Polygon { points },
        };
        Hull::new(&geometry, fx!(10_000)).ok()
    }

    proptest! {
        #![proptest_config(property::seeded(100))]

        #[test]
        fn shortcuts_give_the_bits_of_the_long_way(seed: u64, bits in 29..43_u32) {
            let (mut rng, size, mut sure) = (Rng::new(seed), Fx::raw(1 << bits), 0);
            for round in 0..1_000 {
                let Some(hull) = any_hull(&mut rng, size) else { continue };
                let rotation = if round % 5 == 0 { Unit::X } else { Unit::from_angle(rng.angle()) };
                let mut point = || Vec2::new(rng.signed(), rng.signed()) * size;
                let (position, center, radius) = (point() * 2, point(), point().x.max(Fx::ZERO));
                let travel = if round % 7 == 0 { Vec2::X * position.x * 2 } else { position + point() * 2 - center };
                let placed = Placed::new(&hull, rotation, &Vec2::ZERO, &position, position + rotation.rotate(hull.center));
                let (target, mover, path) = (placed.convex(), Convex::POINT.moved(center).grown(radius), Path::new(travel));

                let apart = target.separation(&mover);
                if let Some(vicinity) = placed.vicinity(center) {
                    let facet = placed.facet(vicinity, center).unwrap();
                    assert_eq!((facet.separation(center, radius).distance, facet.normal), (apart.distance, apart.normal));
                    assert_eq!(facet.facing_point(center, Vec2::ZERO), target.facing_point(&mover, apart.normal));
                    assert!(!vicinity.is_beyond(apart.distance + radius) && !vicinity.is_within(apart.distance + radius));
                    sure += 1;
                }
                if apart.distance < fx!(0.005) {
                    continue;
                }
                let impact = path.cast(&mover, &target).map(|impact| (impact.distance, impact.normal));
                match placed.approach(&path, center, radius) {
                    Approach::Misses => assert_eq!(impact, None),
                    Approach::Meets { distance, .. } if target.end_normals().any(|end| impact.unwrap().1 == end) => {
                        assert!(distance.abs_diff(impact.unwrap().0) < 1 << 20);
                    }
                    Approach::Meets { distance, facet } => assert_eq!(impact, Some((distance, facet.normal))),
                    Approach::Unsure => sure -= 1,
                }
            }
            assert!(sure > 700, "only {sure} were sure");
        }
    }
}
