//! The separating axis test: the face of one hull's core that another lies furthest outside of.
//!
//! Each core stays in its own frame, and only directions are turned from one into the other. Lengths are integers, scaled so
//! that the pair just fits 29 bits, so every product with a direction fits 64 bits. Products are summed before they are
//! rounded.
//!
//! A rectangle's width along any direction has a closed form, so boxes and capsules need no loop over their points.

use core::hint::select_unpredictable;

use super::hull::form;
use super::{Hull, MAX_POLYGON_POINTS};
use crate::Vec2;
use crate::math::{UNIT_BITS, Unit, both, round};

/// A point, in the pair's scale.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub(super) x: i64,
    pub(super) y: i64,
}

impl Local {
    #[inline(always)]
    pub(super) fn narrow(vector: Vec2, shift: u32) -> Self {
        Self { x: round::shift(vector.x.to_bits(), shift), y: round::shift(vector.y.to_bits(), shift) }
    }

    /// As `narrow` for less work, rounding down.
    #[inline(always)]
    fn truncate(vector: Vec2, shift: u32) -> Self {
        Self { x: vector.x.to_bits() >> shift, y: vector.y.to_bits() >> shift }
    }

    #[inline(always)]
    pub(super) fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    /// The same point in axes whose x runs along `axis`.
    #[inline(always)]
    pub(super) fn seen_along(self, axis: Unit) -> Self {
        Self { x: axis.project(self.x, self.y), y: axis.perp().project(self.x, self.y) }
    }

    /// The unrounded height in `direction`, with `UNIT_BITS`.
    #[inline(always)]
    fn height(self, direction: Unit) -> i64 {
        i64::from(direction.x) * self.x + i64::from(direction.y) * self.y
    }
}

/// How far another core lies outside a face, with `UNIT_BITS`, and in the lowest bits which face it is. So the greatest of
/// several is the best face, and the first of equals, without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate(i64);

impl Candidate {
    const INDEX_MASK: i64 = MAX_POLYGON_POINTS.next_power_of_two() as i64 - 1;
    const NONE: Self = Self(i64::MIN);

    #[inline(always)]
    fn new(value: i64, index: usize) -> Self {
        Self((value | Self::INDEX_MASK) - index as i64)
    }

    #[inline(always)]
    fn index(self) -> usize {
        (!self.0 & Self::INDEX_MASK) as usize
    }

    #[inline(always)]
    pub(super) fn distance(self) -> i64 {
        round::shift(self.0 & !Self::INDEX_MASK, UNIT_BITS)
    }
}

/// An edge of a core, measured from the hull's middle.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) normal: Unit,
    /// Along the normal.
    pub(super) height: i64,
    /// Where it starts and ends, along `normal.perp()`.
    pub(super) ends: [i64; 2],
}

/// A hull's core in the pair's scale. Directions and points are in the core's frame.
pub(super) trait Core {
    /// From the core's frame to the world's.
    fn rotation(&self) -> Unit;

    /// The least height of the core in `direction`, and in the opposite one, with `UNIT_BITS`.
    fn lowest(&self, direction: Unit) -> [i64; 2];

    /// The face that `other`, whose middle is at `origin`, lies furthest outside of. `turn` leads into the frame of `other`.
    ///
    /// It may stop at any face that is more than `limit` away.
    fn best_face(&self, other: &impl Core, origin: Local, turn: Unit, limit: i64) -> Candidate;

    fn face(&self, best: Candidate) -> Face;

    /// The start and the end of the edge that most nearly faces against `direction`.
    fn incident_edge(&self, direction: Unit) -> [Local; 2];
}

/// A box, or the line in a capsule, or the point in a disc. Its frame is turned so that its first edge runs along x.
pub(super) struct Rectangle {
    rotation: Unit,
    half: Local,
    /// A line has no faces at its ends.
    is_line: bool,
}

impl Rectangle {
    pub(super) const POINT: Self = Self { rotation: Unit::X, half: Local { x: 0, y: 0 }, is_line: true };

    /// The core of a hull whose `form` is not `OTHER`.
    #[inline(always)]
    pub(super) fn of(hull: &Hull, rotation: Unit, shift: u32) -> Self {
        let (first, is_line) = (hull.normals[0], hull.count == 2);
        if hull.form == form::UPRIGHT {
            return Self { rotation, half: Local::narrow(hull.half, shift), is_line };
        }
        let corner = Local::narrow(hull.points[1], shift).seen_along(first.perp());
        // Rounding can put the corner of a very thin rectangle on the wrong side of its middle.
        let half = Local { x: corner.x.max(0), y: if is_line { 0 } else { (-corner.y).max(0) } };
        Self { rotation: rotation.turn(first.perp()), half, is_line }
    }

    /// The best of the faces, anticlockwise from the bottom one, by these values.
    #[inline(always)]
    fn best_of(&self, [bottom, right, top, left]: [i64; 4]) -> Candidate {
        let ends = Candidate::new(right, 1).max(Candidate::new(left, 3));
        let ends = select_unpredictable(self.is_line, Candidate::NONE, ends);
        Candidate::new(bottom, 0).max(Candidate::new(top, 2)).max(ends)
    }
}

impl Core for Rectangle {
    #[inline(always)]
    fn rotation(&self) -> Unit {
        self.rotation
    }

    #[inline(always)]
    fn lowest(&self, direction: Unit) -> [i64; 2] {
        [-(i64::from(direction.x).abs() * self.half.x + i64::from(direction.y).abs() * self.half.y); 2]
    }

    #[inline(always)]
    fn best_face(&self, other: &impl Core, origin: Local, turn: Unit, _: i64) -> Candidate {
        let ([right, left], [top, bottom]) = (other.lowest(turn), other.lowest(turn.perp()));
        self.best_of([
            bottom + ((-origin.y - self.half.y) << UNIT_BITS),
            right + ((origin.x - self.half.x) << UNIT_BITS),
            top + ((origin.y - self.half.y) << UNIT_BITS),
            left + ((-origin.x - self.half.x) << UNIT_BITS),
        ])
    }

    #[inline(always)]
    fn face(&self, best: Candidate) -> Face {
        const ONE: i32 = 1 << UNIT_BITS;
        const NORMALS: [Unit; 4] = [Unit { x: 0, y: -ONE }, Unit::X, Unit::Y, Unit { x: -ONE, y: 0 }];
        let (Local { x, y }, is_end) = (self.half, best.index() % 2 == 1);
        let (height, half_length) = (select_unpredictable(is_end, x, y), select_unpredictable(is_end, y, x));
        Face { normal: NORMALS[best.index() % 4], height, ends: [-half_length, half_length] }
    }

    #[inline(always)]
    fn incident_edge(&self, direction: Unit) -> [Local; 2] {
        const SIGNS: [[i64; 2]; 5] = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]];
        let (x, y) = (i64::from(direction.x) << UNIT_BITS, i64::from(direction.y) << UNIT_BITS);
        let edge = self.best_of([y, -x, -y, x]).index() % 4;
        both!(|end| Local { x: SIGNS[edge + end][0] * self.half.x, y: SIGNS[edge + end][1] * self.half.y })
    }
}

/// Any core of three points or more.
///
/// The search only picks a face, so it truncates where the face and the edge themselves are rounded.
pub(super) struct Polygon<'a> {
    hull: &'a Hull,
    rotation: Unit,
    shift: u32,
}

impl<'a> Polygon<'a> {
    #[inline(always)]
    pub(super) fn of(hull: &'a Hull, rotation: Unit, shift: u32) -> Self {
        debug_assert!(hull.len() >= 3);
        Self { hull, rotation, shift }
    }

    #[inline(always)]
    fn point(&self, index: usize) -> Local {
        Local::truncate(self.hull.points[index], self.shift)
    }

    /// How far `origin` lies outside a face.
    #[inline(always)]
    fn bound(&self, origin: Local, index: usize) -> Candidate {
        Candidate::new(origin.minus(self.point(index)).height(self.hull.normals[index]), index)
    }

    /// How far `other` lies outside a face, given the `bound` for its middle.
    #[inline(always)]
    fn try_face(&self, bound: Candidate, other: &impl Core, turn: Unit) -> Candidate {
        let normal = self.hull.normals[bound.index()];
        let normal = Local { x: normal.x.into(), y: normal.y.into() };
        let [x, y] = both!(|axis| (normal.height([turn.inverse(), turn.inverse().perp()][axis]) >> UNIT_BITS) as i32);
        Candidate(bound.0 + (other.lowest(Unit { x, y })[0] & !Candidate::INDEX_MASK))
    }

    #[inline(always)]
    fn edge(&self, index: usize) -> [Local; 2] {
        let next = select_unpredictable(index + 1 >= self.hull.len(), 0, index + 1);
        both!(|end| Local::narrow(self.hull.points[[index, next][end]], self.shift))
    }
}

impl Core for Polygon<'_> {
    #[inline(always)]
    fn rotation(&self) -> Unit {
        self.rotation
    }

    #[inline(always)]
    fn lowest(&self, direction: Unit) -> [i64; 2] {
        // A triangle needs no loop.
        let height = |index: usize| self.point(index).height(direction);
        let (first, second, third) = (height(0), height(1), height(2));
        let (mut least, mut most) = (first.min(second).min(third), first.max(second).max(third));
        for index in 3..self.hull.len() {
            (least, most) = (least.min(height(index)), most.max(height(index)));
        }
        [least, -most]
    }

    #[inline(always)]
    fn best_face(&self, other: &impl Core, origin: Local, turn: Unit, limit: i64) -> Candidate {
        // A hull's middle lies within it, so it is no nearer to a face than the hull is. The face that it lies furthest
        // outside of is tried first. That one is mostly the best, and rules out most of the others.
        let mut likeliest = Candidate::NONE;
        for index in 0..3 {
            likeliest = likeliest.max(self.bound(origin, index));
        }
        for index in 3..self.hull.len() {
            likeliest = likeliest.max(self.bound(origin, index));
        }
        let mut best = self.try_face(likeliest, other, turn);
        if best.distance() > limit {
            return best;
        }
        for index in (0..self.hull.len()).filter(|&index| index != likeliest.index()) {
            let bound = self.bound(origin, index);
            if bound > best {
                best = best.max(self.try_face(bound, other, turn));
            }
        }
        best
    }

    #[inline(always)]
    fn face(&self, best: Candidate) -> Face {
        let ([start, end], normal) = (self.edge(best.index()), self.hull.normals[best.index()]);
        let (start, end) = (start.seen_along(normal), end.seen_along(normal));
        Face { normal, height: start.x, ends: [start.y, end.y.max(start.y)] }
    }

    #[inline(always)]
    fn incident_edge(&self, direction: Unit) -> [Local; 2] {
        let (mut best, against) = (Candidate::NONE, Local { x: -i64::from(direction.x), y: -i64::from(direction.y) });
        for (index, &normal) in self.hull.normals[..self.hull.len()].iter().enumerate() {
            best = best.max(Candidate::new(against.height(normal), index));
        }
        self.edge(best.index())
    }
}
