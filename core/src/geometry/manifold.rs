//! Where two hulls touch, or come closest.
//!
//! The separating axis test finds the reference face, and the other hull's incident edge is clipped against it. Where two
//! corners are nearer than that, the normal runs between them.
//!
//! The work is done in the reference face's axes, in integers scaled so that the pair just fits 29 bits. Precision is
//! therefore relative to the pair's size, and every product fits 64 bits.

use core::hint::select_unpredictable;

use super::hull::form;
use super::separating_axis::{Candidate, Core, Face, Local, Polygon, Rectangle};
use super::{Hull, SLOP};
use crate::math::{Unit, both, round};
use crate::{Fx, Vec2};

const LOCAL_BITS: i32 = 29;
/// Further than any two hulls are apart, with room to add to it. In the bits of an `Fx`.
const MAX_MARGIN: i64 = 1 << 60;
/// The most that rounding adds to the distance from a face, in the pair's scale.
const MAX_ERROR: i64 = 8;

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

/// A point on the surface of `a`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    /// From the middle of `a`, along the normal.
    pub(crate) height: Fx,
    /// The same along `normal.perp()`.
    pub(crate) across: Fx,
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

    /// The deepest point, from the middle of `a`, along the world's axes.
    pub(crate) fn deepest_on_a(&self) -> Vec2 {
        self.normal.rotate(Vec2::new(self.deepest().height, self.deepest().across))
    }
}

impl Pair<'_> {
    /// The manifold, or nothing where a quick test shows the hulls to be more than `within` apart.
    #[inline]
    pub(crate) fn manifold(&self, within: Fx) -> Option<Manifold> {
        self.manifold_unless_clear(Vec2::ZERO, within)
    }

    /// The manifold, or nothing where a quick test shows that the hulls stay more than `margin` apart while `b` moves by
    /// `travel`.
    #[inline(never)]
    pub(crate) fn manifold_unless_clear(&self, travel: Vec2, margin: Fx) -> Option<Manifold> {
        let ((x, y), radii) = (self.offset.bits(), self.a.radius.to_bits() + self.b.radius.to_bits());
        let margin = margin.to_bits().min(MAX_MARGIN) + radii;
        let within = margin + travel.x.to_bits().abs() + travel.y.to_bits().abs();
        if (self.a.count == 1) & (self.b.count == 1) {
            return self.discs(within);
        }
        let span = self.a.reach.to_bits() + self.b.reach.to_bits() + radii + x.abs() + y.abs();
        let shift = (round::bit_length(span) - LOCAL_BITS).max(1) as u32;
        let search = Search { pair: self, travel, shift, margin, limit: (within >> shift) + MAX_ERROR };
        if (self.a.count == 1) | (self.b.count == 1) { search.core_and_disc() } else { search.two_cores() }
    }

    /// `within` is between the centres.
    #[inline(always)]
    fn discs(&self, within: i64) -> Option<Manifold> {
        if self.offset.dot_wide(self.offset) > i128::from(within).pow(2) {
            return None;
        }
        let ((x, y), radii) = (self.offset.bits(), self.a.radius + self.b.radius);
        let (normal, distance) = Unit::along(x, y).unwrap_or((Unit::Y, 0));
        let point = Point { height: self.a.radius, across: Fx::ZERO, separation: Fx::raw(distance) - radii };
        Some(Manifold { normal, feature: Feature::Corners, points: [point; 2], has_two: false, inset: Fx::ZERO, radii })
    }
}

/// The search for one manifold.
struct Search<'a> {
    pair: &'a Pair<'a>,
    travel: Vec2,
    /// From an `Fx` to the pair's scale.
    shift: u32,
    /// Cores that stay further apart than this need no manifold. In the bits of an `Fx`.
    margin: i64,
    /// Nor do those that start further apart than this, in the pair's scale.
    limit: i64,
}

/// The reference face. In its *axes*, x is the height above the face, and y runs along it from its hull's middle.
struct Reference {
    is_on_a: bool,
    /// Outward, along the world's axes.
    normal: Unit,
    /// Where it starts and ends, in y.
    ends: [i64; 2],
    /// The middles of its own hull and of the other, in its axes.
    middles: [Local; 2],
}

/// Evaluates `$then` with `$core` as whichever kind of [`Core`] a hull has.
macro_rules! with_core {
    ($hull:expr, $rotation:expr, $shift:expr, |$core:ident| $then:expr) => {
        if $hull.form == form::OTHER {
            let $core = Polygon::of($hull, $rotation, $shift);
            $then
        } else {
            let $core = Rectangle::of($hull, $rotation, $shift);
            $then
        }
    };
}

impl Search<'_> {
    #[inline(always)]
    fn core_and_disc(&self) -> Option<Manifold> {
        let (pair, is_on_a) = (self.pair, self.pair.b.count == 1);
        let (hull, rotation) = select_unpredictable(is_on_a, (pair.a, pair.rotation_a), (pair.b, pair.rotation_b));
        let Local { x, y } = Local::narrow(pair.offset, self.shift);
        let offset = select_unpredictable(is_on_a, Local { x, y }, Local { x: -x, y: -y });
        let reference = with_core!(hull, rotation, self.shift, |core| {
            let origin = offset.seen_along(core.rotation());
            let best = core.best_face(&Rectangle::POINT, origin, Unit::X, self.limit);
            if best.distance() > self.limit {
                return None;
            }
            Reference::new(is_on_a, core.rotation(), core.face(best), origin)
        });
        let (point, [start, end]) = (reference.middles[1], reference.ends);
        let inset = (point.y - start).min(end - point.y);
        // A line has no inside, so a point in line with it must still be tested against its ends.
        if ((point.x > 0) | (hull.count == 2)) & (inset < 0) {
            let corner = Local { x: 0, y: point.y.clamp(start, end) };
            let is_near = point.minus(corner).dot(point.minus(corner)) <= self.limit.saturating_mul(self.limit);
            return is_near.then(|| self.between_corners(&reference, corner, point));
        }
        Some(self.on_face(&reference, [point; 2], false, inset.max(0)))
    }

    #[inline(always)]
    fn two_cores(&self) -> Option<Manifold> {
        let (pair, shift) = (self.pair, self.shift);
        let tolerance = (SLOP.to_bits() / 10) >> shift;
        let (reference, distance, edge) = with_core!(pair.a, pair.rotation_a, shift, |a| {
            with_core!(pair.b, pair.rotation_b, shift, |b| self.separate(&a, &b, tolerance))
        })?;
        let [low, high] = clip(reference.ends, edge);
        let deepest = select_unpredictable(low.x <= high.x, low, high);
        // Corners that are almost face to face count as a face, unless the clipping would cut off the nearest point.
        if distance >= -tolerance
            && let Some((own, theirs)) = nearest_corners(reference.ends, edge)
            && (theirs.minus(own).dot(theirs.minus(own)) > (distance.max(0) + tolerance).pow(2)
                || (distance > tolerance && deepest.x > distance + 2 * tolerance))
        {
            return Some(self.between_corners(&reference, own, theirs));
        }
        // Of two equally deep points, the one nearer to an end counts, so that a mirrored pair gives the same.
        let inset_of = |point: Local| (point.y - reference.ends[0]).min(reference.ends[1] - point.y);
        let inset = if low.x == high.x { inset_of(low).min(inset_of(high)) } else { inset_of(deepest) };
        let has_two = (high.y - low.y).abs() > tolerance;
        let points = select_unpredictable(reference.is_on_a, [low, high], [high, low]);
        Some(self.on_face(&reference, if has_two { points } else { [deepest; 2] }, has_two, inset))
    }

    /// The reference face, how far the other core lies outside it, and that core's incident edge in its axes.
    #[inline(always)]
    fn separate(&self, a: &impl Core, b: &impl Core, tolerance: i64) -> Option<(Reference, i64, [Local; 2])> {
        let (offset, a_to_b) = (Local::narrow(self.pair.offset, self.shift), b.rotation().inverse().turn(a.rotation()));
        let b_in_a = offset.seen_along(a.rotation());
        let best_a = a.best_face(b, b_in_a, a_to_b, self.limit);
        if best_a.distance() > self.limit {
            return None;
        }
        let a_in_b = offset.seen_along(-b.rotation());
        let best_b = b.best_face(a, a_in_b, a_to_b.inverse(), self.limit);
        if best_b.distance() > self.limit {
            return None;
        }
        // Near ties go to `b`, which is the static shape when there is one.
        if best_a.distance() > best_b.distance() + tolerance {
            self.facing(true, (a, best_a), (b, b_in_a), a_to_b)
        } else {
            self.facing(false, (b, best_b), (a, a_in_b), a_to_b.inverse())
        }
    }

    /// The rest of `separate`, once the reference face is known to be the `best` of `own`.
    #[inline(always)]
    fn facing(
        &self,
        is_on_a: bool,
        (own, best): (&impl Core, Candidate),
        (other, origin): (&impl Core, Local),
        turn: Unit,
    ) -> Option<(Reference, i64, [Local; 2])> {
        let face = own.face(best);
        let reference = Reference::new(is_on_a, own.rotation(), face, origin);
        let gap = (best.distance() - MAX_ERROR) << self.shift;
        if gap > self.margin {
            let parting = if is_on_a { reference.normal } else { -reference.normal }.dot(self.travel);
            if gap + parting.to_bits() > self.margin {
                return None;
            }
        }
        let direction = turn.turn(face.normal);
        let (edge, middle) = (other.incident_edge(direction), reference.middles[1]);
        let edge = both!(|end| {
            let Local { x, y } = edge[end].seen_along(direction);
            Local { x: middle.x + x, y: middle.y + y }
        });
        Some((reference, best.distance(), edge))
    }

    /// The manifold of `points` of the other core, in the face's axes.
    #[inline(always)]
    fn on_face(&self, reference: &Reference, points: [Local; 2], has_two: bool, inset: i64) -> Manifold {
        let points = both!(|i| {
            let foot = Local { x: 0, y: points[i].y };
            self.point(reference.on_core_of_a(foot, points[i]), points[i].x)
        });
        Manifold {
            normal: reference.toward_b(reference.normal),
            feature: if reference.is_on_a { Feature::FaceA } else { Feature::FaceB },
            points,
            has_two,
            inset: Fx::raw(inset << self.shift),
            radii: self.radii(),
        }
    }

    /// The manifold of an end of the face and a corner of the other core. If they coincide, it has the face's normal.
    #[inline(always)]
    fn between_corners(&self, reference: &Reference, own: Local, theirs: Local) -> Manifold {
        let (direction, distance) = Unit::along(theirs.x - own.x, theirs.y - own.y).unwrap_or((Unit::X, 0));
        let point = self.point(reference.on_core_of_a(own, theirs).seen_along(direction), distance);
        Manifold {
            normal: reference.toward_b(reference.normal.turn(direction)),
            feature: Feature::Corners,
            points: [point; 2],
            has_two: false,
            inset: Fx::ZERO,
            radii: self.radii(),
        }
    }

    /// `on_core` is from the middle of `a`, with x along the manifold's normal.
    #[inline(always)]
    fn point(&self, on_core: Local, distance: i64) -> Point {
        Point {
            height: Fx::raw((on_core.x << self.shift) + self.pair.a.radius.to_bits()),
            across: Fx::raw(on_core.y << self.shift),
            separation: Fx::raw((distance << self.shift) - self.radii().to_bits()),
        }
    }

    #[inline(always)]
    fn radii(&self) -> Fx {
        Fx::raw(self.pair.a.radius.to_bits() + self.pair.b.radius.to_bits())
    }
}

impl Reference {
    /// `origin` is the other hull's middle, in the frame that `rotation` turns.
    #[inline(always)]
    fn new(is_on_a: bool, rotation: Unit, Face { normal, height, ends }: Face, origin: Local) -> Self {
        let Local { x, y } = origin.seen_along(normal);
        let middles = [Local { x: -height, y: 0 }, Local { x: x - height, y }];
        Self { is_on_a, normal: rotation.turn(normal), ends, middles }
    }

    /// A direction away from the face, as one from `a` to `b`.
    #[inline(always)]
    fn toward_b(&self, outward: Unit) -> Unit {
        select_unpredictable(self.is_on_a, outward, -outward)
    }

    /// Whichever of a point on the face and one on the other core is on `a`. It is from the middle of `a`, with x toward `b`.
    #[inline(always)]
    fn on_core_of_a(&self, own: Local, theirs: Local) -> Local {
        select_unpredictable(self.is_on_a, own.minus(self.middles[0]), self.middles[1].minus(theirs))
    }
}

/// An end of the face and one of `edge`, if no other points of the two are closer than these.
#[inline(always)]
fn nearest_corners(ends: [i64; 2], edge: [Local; 2]) -> Option<(Local, Local)> {
    let run = edge[1].minus(edge[0]);
    let (own_along, their_along) = (both!(|end| ends[end] * run.y), both!(|end| edge[end].dot(run)));
    // Each must lie beyond the other's end.
    let is_beyond = |end: usize, place: i64, of: i64| if end == 0 { place <= of } else { place >= of };
    let is_nearest = |own: usize, theirs: usize| {
        u32::from(is_beyond(own, edge[theirs].y, ends[own]) & is_beyond(theirs, own_along[own], their_along[theirs]))
    };
    let nearest = is_nearest(0, 0) | is_nearest(0, 1) << 1 | is_nearest(1, 0) << 2 | is_nearest(1, 1) << 3;
    let first = nearest.trailing_zeros() as usize;
    (nearest != 0).then(|| (Local { x: 0, y: ends[first / 2 % 2] }, edge[first % 2]))
}

/// The ends of the part of `edge` that lies over the face, in the face's order.
#[inline(always)]
fn clip([start, end]: [i64; 2], edge: [Local; 2]) -> [Local; 2] {
    both!(|side| {
        let (near, far) = (edge[1 - side], edge[side]);
        let along = near.y.max(start).min(end);
        // Dividing costs less than a branch that skips it for an end that is not cut.
        let (cut, run) = ((along - near.y).abs(), (far.y - near.y).abs());
        Local { x: near.x + round::div((far.x - near.x) * cut.min(run), run.max(1)), y: along }
    })
}
