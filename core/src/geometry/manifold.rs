//! Where two hulls touch, or come closest.
//!
//! The separating axis test finds the reference face, and the other hull's incident edge is clipped against it. Where two
//! corners are nearer than that, the normal runs between them.
//!
//! The work is done in the first hull's frame, in integers scaled so that the pair just fits 29 bits. Precision is
//! therefore relative to the pair's size, and every product fits 64 bits.

use super::{Hull, MAX_POLYGON_POINTS, SLOP};
use crate::math::{Unit, round};
use crate::{Fx, Vec2};

const LOCAL_BITS: i32 = 29;

/// Two hulls, as they lie.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(crate) a: &'a Hull,
    pub(crate) b: &'a Hull,
    pub(crate) rotation_a: Unit,
    pub(crate) rotation_b: Unit,
    /// From the middle of `a` to that of `b`.
    pub(crate) offset: Vec2,
}

/// What the normal belongs to: a face of `a`, a face of `b`, or the line between a corner of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    FaceA,
    FaceB,
    Corners,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    /// On the surface of `a`, from its middle, along the world's axes.
    pub(crate) on_a: Vec2,
    /// Negative for an overlap.
    pub(crate) separation: Fx,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Manifold {
    /// From `a` to `b`.
    pub(crate) normal: Unit,
    pub(crate) feature: Feature,
    /// Two, or the same one twice.
    pub(crate) points: [Point; 2],
    pub(crate) has_two: bool,
    /// How far the deepest point is from the nearer end of the face. Zero between corners.
    pub(crate) inset: Fx,
    /// The sum of the hulls' radii, with which they curve away from each other round a corner.
    pub(crate) radii: Fx,
}

impl Manifold {
    #[inline]
    pub(crate) fn deepest(&self) -> Point {
        self.points[usize::from(self.points[1].separation < self.points[0].separation)]
    }
}

impl Pair<'_> {
    /// The manifold, or nothing where a quick test shows the hulls to be more than `within` apart.
    #[inline]
    pub(crate) fn manifold(&self, within: Fx) -> Option<Manifold> {
        match (self.a.count, self.b.count) {
            (1, 1) => self.discs(within),
            (1, _) => self.flipped().in_frame_of_a(within).map(|manifold| self.flip(manifold)),
            _ => self.in_frame_of_a(within),
        }
    }

    fn flipped(&self) -> Self {
        Self { a: self.b, b: self.a, rotation_a: self.rotation_b, rotation_b: self.rotation_a, offset: -self.offset }
    }

    /// Turns a one-point manifold of the flipped pair into one of this pair.
    fn flip(&self, manifold: Manifold) -> Manifold {
        let normal = -manifold.normal;
        let point = Point { on_a: normal.times(self.a.radius), separation: manifold.points[0].separation };
        let feature = if manifold.feature == Feature::FaceA { Feature::FaceB } else { Feature::Corners };
        Manifold { normal, feature, points: [point; 2], ..manifold }
    }

    fn discs(&self, within: Fx) -> Option<Manifold> {
        let radii = self.a.radius + self.b.radius;
        if self.offset.dot_wide(self.offset) > i128::from((radii + within).to_bits()).pow(2) {
            return None;
        }
        let (x, y) = self.offset.bits();
        let (normal, distance) = Unit::along(x, y).unwrap_or((Unit::Y, 0));
        let point = Point { on_a: normal.times(self.a.radius), separation: Fx::raw(distance) - radii };
        Some(Manifold { normal, feature: Feature::Corners, points: [point; 2], has_two: false, inset: Fx::ZERO, radii })
    }

    fn in_frame_of_a(&self, within: Fx) -> Option<Manifold> {
        let (x, y) = self.offset.bits();
        let radii = self.a.radius.to_bits() + self.b.radius.to_bits();
        let span = self.a.reach.to_bits() + self.b.reach.to_bits() + radii + x.abs() + y.abs();
        let shift = (round::bit_length(span) - LOCAL_BITS).max(1) as u32;
        let limit = (within.to_bits().saturating_add(radii) >> shift) + 1;
        let origin = Local::narrow(self.offset, shift).turned(self.rotation_a.inverse());

        // Filled in place, since returning the arrays would copy them.
        let (mut points_a, mut points_b, mut normals_b) = Default::default();
        let a = Core { points: narrowed(self.a, shift, &mut points_a), normals: &self.a.normals };
        let found = if self.b.count == 1 {
            core_and_point(&a, origin, limit)?
        } else {
            let turn = self.rotation_a.inverse().turn(self.rotation_b);
            let points = narrowed(self.b, shift, &mut points_b);
            points.iter_mut().for_each(|point| *point = point.turned(turn).plus(origin));
            let best_of_a = Some(a.best_face(points)).filter(|&(_, distance)| distance <= limit)?;
            let normals: &mut [Unit; _] = &mut normals_b;
            (0..points.len()).for_each(|i| normals[i] = turn.turn(self.b.normals[i]));
            two_cores(&a, &Core { points, normals }, best_of_a, limit, (SLOP.to_bits() / 10) >> shift)?
        };

        let normal = self.rotation_a.turn(found.normal);
        let skin = normal.times(self.a.radius);
        let widen = |(on_core, distance): (Local, i64)| {
            let Local { x, y } = on_core.turned(self.rotation_a);
            Point {
                on_a: Vec2::raw(x << shift, y << shift).plus(skin),
                separation: Fx::raw((distance << shift) - radii),
            }
        };
        let first = widen(found.first);
        let points = [first, found.second.map_or(first, widen)];
        let (inset, radii) = (Fx::raw(found.inset << shift), Fx::raw(radii));
        Some(Manifold { normal, feature: found.feature, points, has_two: found.second.is_some(), inset, radii })
    }
}

/// A point in the frame of `a`, in the pair's scale.
#[derive(Clone, Copy, Default)]
struct Local {
    x: i64,
    y: i64,
}

impl Local {
    #[inline(always)]
    fn narrow(vector: Vec2, shift: u32) -> Self {
        Self { x: round::shift(vector.x.to_bits(), shift), y: round::shift(vector.y.to_bits(), shift) }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }

    #[inline(always)]
    fn turned(self, rotation: Unit) -> Self {
        Self { x: rotation.inverse().project(self.x, self.y), y: rotation.inverse().perp().project(self.x, self.y) }
    }

    /// How far this point lies from `origin` in `direction`.
    #[inline(always)]
    fn beyond(self, origin: Self, direction: Unit) -> i64 {
        direction.project(self.x - origin.x, self.y - origin.y)
    }

    /// The unrounded height in `direction`, with the direction's fraction bits.
    #[inline(always)]
    fn height(self, direction: Unit) -> i64 {
        i64::from(direction.x) * self.x + i64::from(direction.y) * self.y
    }
}

/// A hull's core in the pair's frame.
struct Core<'a> {
    points: &'a [Local],
    normals: &'a [Unit; MAX_POLYGON_POINTS],
}

#[derive(Clone, Copy)]
struct Edge {
    start: Local,
    end: Local,
    normal: Unit,
}

#[inline(always)]
fn narrowed<'a>(hull: &Hull, shift: u32, room: &'a mut [Local; MAX_POLYGON_POINTS]) -> &'a mut [Local] {
    let points = &mut room[..hull.len()];
    points.iter_mut().zip(&hull.points).for_each(|(local, &point)| *local = Local::narrow(point, shift));
    points
}

impl Core<'_> {
    #[inline(always)]
    fn edge(&self, i: usize) -> Edge {
        Edge {
            start: self.points[i],
            end: self.points[if i + 1 == self.points.len() { 0 } else { i + 1 }],
            normal: self.normals[i],
        }
    }

    /// The edge that `others` lie furthest outside of, and how far the nearest of them is.
    #[inline(always)]
    fn best_face(&self, others: &[Local]) -> (Edge, i64) {
        let (mut best, mut most) = (0, i64::MIN);
        for i in 0..self.points.len() {
            let lowest = others.iter().fold(i64::MAX, |lowest, other| lowest.min(other.height(self.normals[i])));
            let distance = lowest - self.points[i].height(self.normals[i]);
            if distance > most {
                (best, most) = (i, distance);
            }
        }
        (self.edge(best), round::shift(most, crate::math::UNIT_BITS))
    }

    /// The edge that most nearly faces against `normal`.
    #[inline(always)]
    fn facing(&self, normal: Unit) -> Edge {
        self.edge((0..self.points.len()).min_by_key(|&i| self.normals[i].cosine(normal)).unwrap_or(0))
    }
}

/// A manifold between cores: points on the core of `a`, each with its distance.
struct Found {
    normal: Unit,
    feature: Feature,
    first: (Local, i64),
    second: Option<(Local, i64)>,
    inset: i64,
}

/// The manifold of a corner of `a` and one of `b`. If they coincide, `fallback` is the normal.
#[inline]
fn corners(a: Local, b: Local, fallback: Unit) -> Found {
    let (normal, distance) = Unit::along(b.x - a.x, b.y - a.y).unwrap_or((fallback, 0));
    Found { normal, feature: Feature::Corners, first: (a, distance), second: None, inset: 0 }
}

fn distance_squared(a: Local, b: Local) -> i64 {
    (b.x - a.x).pow(2) + (b.y - a.y).pow(2)
}

#[inline]
fn core_and_point(core: &Core, point: Local, limit: i64) -> Option<Found> {
    let (face, distance) = core.best_face(&[point]);
    if distance > limit {
        return None;
    }
    let tangent = face.normal.perp();
    let insets = [point.beyond(face.start, tangent), face.end.beyond(point, tangent)];
    // A line has no inside, so a point in line with it must still be tested against its ends.
    if (distance > 0 || core.points.len() == 2) && insets[0].min(insets[1]) < 0 {
        let corner = if insets[0] < 0 { face.start } else { face.end };
        return (distance_squared(corner, point) <= limit.saturating_mul(limit))
            .then(|| corners(corner, point, face.normal));
    }
    let foot = point.plus(Local { x: -distance, y: 0 }.turned(face.normal));
    let inset = insets[0].min(insets[1]).max(0);
    Some(Found { normal: face.normal, feature: Feature::FaceA, first: (foot, distance), second: None, inset })
}

#[inline]
fn two_cores(a: &Core, b: &Core, (face_a, distance_a): (Edge, i64), limit: i64, tolerance: i64) -> Option<Found> {
    let (face_b, distance_b) = b.best_face(a.points);
    if distance_b > limit {
        return None;
    }
    // Near ties go to `b`, which is the static shape when there is one.
    let on_a = distance_a > distance_b + tolerance;
    let (face, other, distance) = if on_a {
        (face_a, b.facing(face_a.normal), distance_a)
    } else {
        (face_b, a.facing(face_b.normal), distance_b)
    };
    let normal = if on_a { face.normal } else { -face.normal };
    let between = |own, theirs| if on_a { corners(own, theirs, normal) } else { corners(theirs, own, normal) };

    let length = face.end.beyond(face.start, face.normal.perp()).max(0);
    let [low, high] = clip(face, length, other);
    let deepest = if low.x <= high.x { low } else { high };
    // Corners that are almost face to face count as a face, unless the clipping would cut off the nearest point.
    if distance >= -tolerance
        && let Some((own, theirs)) = nearest_corners(face, other)
        && (distance_squared(own, theirs) > (distance.max(0) + tolerance).pow(2)
            || (distance > tolerance && deepest.x > distance + 2 * tolerance))
    {
        return Some(between(own, theirs));
    }
    // Of two equally deep points, the one nearer to an end counts, so that a mirrored pair gives the same.
    let inset_of = |point: Local| point.y.min(length - point.y);
    let inset = if low.x == high.x { inset_of(low).min(inset_of(high)) } else { inset_of(deepest) };
    let point = |Local { x: height, y: along }| {
        (face.start.plus(Local { x: if on_a { 0 } else { height }, y: along }.turned(face.normal)), height)
    };
    let (first, second) = if (high.y - low.y).abs() <= tolerance {
        (point(deepest), None)
    } else if on_a {
        (point(low), Some(point(high)))
    } else {
        (point(high), Some(point(low)))
    };
    Some(Found { normal, feature: if on_a { Feature::FaceA } else { Feature::FaceB }, first, second, inset })
}

/// An end of each edge, if no other points of the two edges are closer than these.
#[inline]
fn nearest_corners(face: Edge, other: Edge) -> Option<(Local, Local)> {
    let ends = |edge: Edge| [(edge.start, -edge.normal.perp()), (edge.end, edge.normal.perp())];
    ends(face).into_iter().find_map(|(own, out)| {
        let is_nearest =
            |&(theirs, their_out): &(Local, Unit)| theirs.beyond(own, out) >= 0 && own.beyond(theirs, their_out) >= 0;
        ends(other).into_iter().find(is_nearest).map(|(theirs, _)| (own, theirs))
    })
}

/// The ends of the part of `other` that lies over `face`, each as `x` above the face and `y` along it, in order.
#[inline]
fn clip(face: Edge, length: i64, other: Edge) -> [Local; 2] {
    let tangent = face.normal.perp();
    let over = |point: Local| Local { x: point.beyond(face.start, face.normal), y: point.beyond(face.start, tangent) };
    let (low, high) = (over(other.end), over(other.start));
    [(low, high), (high, low)].map(|(end, far)| {
        let along = end.y.clamp(0, length);
        let (cut, run) = ((along - end.y).abs(), (far.y - end.y).abs());
        let rise = if cut == 0 || run == 0 { 0 } else { round::div((far.x - end.x) * cut.min(run), run) };
        Local { x: end.x + rise, y: along }
    })
}
