//! Cutting a concave outline into convex pieces.
//!
//! A corner whose triangle holds no other point is an *ear*, and every simple outline has one. Each piece starts as the
//! ear with the shortest cut, and takes in the ears next to it for as long as it stays convex.

use super::hull::MIN_EDGE;
use super::{Bounds, MAX_POLYGON_POINTS, Points};
use crate::{Error, Fx, Vec2, fx};

/// The most points that a concave outline can have.
pub const MAX_OUTLINE_POINTS: usize = 512;
const MAX_COORDINATE: Fx = fx!(1_000_000);
/// Pieces smaller than this are too small to be shapes.
const MIN_PIECE: Fx = fx!(0.015);

type Piece = heapless::Vec<Vec2, MAX_POLYGON_POINTS>;

/// The convex pieces of an outline.
#[derive(Clone)]
pub(crate) struct Pieces<'a> {
    points: &'a [Vec2],
    /// What is left to cut, anticlockwise.
    ring: heapless::Vec<u16, MAX_OUTLINE_POINTS>,
}

/// Twice the triangle's area, positive if it runs anticlockwise.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> i128 {
    (b - a).perp().dot_wide(c - a)
}

/// Twice the area of an anticlockwise outline.
fn area(mut corners: impl Iterator<Item = Vec2>) -> i128 {
    let first = corners.next().unwrap_or_default();
    corners.fold((0, first), |(sum, last), corner| (sum + turn(first, last, corner), corner)).0
}

fn edges_meet([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    let bounds = |from, to| Bounds::point(from).union(Bounds::point(to));
    let straddles = |a, b, c, d| turn(a, b, c).signum() * turn(a, b, d).signum() <= 0;
    bounds(a, b).overlaps(&bounds(c, d)) && straddles(a, b, c, d) && straddles(c, d, a, b)
}

/// Whether a piece is under 1 to 2 mm thick, or a speck.
fn is_sliver(piece: &[Vec2]) -> bool {
    let size = piece.iter().flat_map(|a| piece.iter().map(|b| a.distance(*b))).max().unwrap_or_default();
    size < MIN_PIECE || area(piece.iter().copied()) < 2 * i128::from(size.to_bits()) * i128::from(MIN_EDGE.to_bits())
}

impl<'a> Pieces<'a> {
    pub(crate) fn new(points: &'a [Vec2]) -> Result<Self, Error> {
        let count = points.len().try_into().unwrap_or(u32::MAX);
        Error::check_count("outline point count", count, 3..=MAX_OUTLINE_POINTS as u32)?;
        for part in points.iter().flat_map(|point| [point.x, point.y]) {
            Error::check_length("outline coordinate", part, -MAX_COORDINATE..=MAX_COORDINATE)?;
        }
        let is_new = |&i: &usize| points[i] != points[(i + 1) % points.len()];
        let mut pieces = Self { points, ring: (0..points.len()).filter(is_new).map(|i| i as u16).collect() };
        if (2..pieces.ring.len()).all(|i| turn(pieces.at(0), pieces.at(1), pieces.at(i)) == 0) {
            return Err(Error::Invalid("an outline's points all lie on one line; use a chain"));
        }
        pieces.check_edges()?;
        if area((0..pieces.ring.len()).map(|i| pieces.at(i))) < 0 {
            pieces.ring.reverse();
        }
        if pieces.clone().next().is_none() {
            return Err(Error::Invalid("an outline is under 2 mm thick or 15 mm across; lengths are metres"));
        }
        Ok(pieces)
    }

    fn check_edges(&self) -> Result<(), Error> {
        let (len, edge) = (self.ring.len(), |i| [self.at(i), self.at(i + 1)]);
        for i in 0..len {
            Error::check_length("outline edge length", self.at(i).distance(self.at(i + 1)), MIN_EDGE..=Fx::MAX)?;
            // An edge that doubles back on its neighbour also meets the edge after that.
            let mut apart = i + 2..len - usize::from(i == 0);
            if let Some(j) = apart.find(|&j| edges_meet(edge(i), edge(j))) {
                return Err(Error::SelfCrossing { first: self.at(i), second: self.at(j) });
            }
        }
        Ok(())
    }

    fn at(&self, place: usize) -> Vec2 {
        self.points[usize::from(self.ring[place % self.ring.len()])]
    }

    /// A corner, between its neighbours.
    fn corner(&self, place: usize) -> [Vec2; 3] {
        [self.at(place + self.ring.len() - 1), self.at(place), self.at(place + 1)]
    }

    fn is_ear(&self, place: usize) -> bool {
        let [a, b, c] = self.corner(place);
        let is_inside = |point| turn(c, a, point) >= 0 && turn(a, b, point) >= 0 && turn(b, c, point) >= 0;
        turn(a, b, c) > 0 && !(2..self.ring.len() - 1).any(|ahead| is_inside(self.at(place + ahead)))
    }

    fn drop_straight_corners(&mut self) {
        for place in (0..self.ring.len()).rev() {
            let [a, b, c] = self.corner(place);
            if turn(a, b, c) == 0 {
                self.ring.remove(place);
            }
        }
    }

    fn shortest_ear(&self) -> Option<usize> {
        let mut best = (i128::MAX, None);
        for place in 0..self.ring.len() {
            let [a, _, c] = self.corner(place);
            let cut = (c - a).dot_wide(c - a);
            if cut < best.0 && self.is_ear(place) {
                best = (cut, Some(place));
            }
        }
        best.1
    }

    fn cut_piece(&mut self) -> Option<Piece> {
        self.drop_straight_corners();
        let ear = self.shortest_ear()?;
        let mut piece: Piece = self.corner(ear).into_iter().collect();
        self.ring.remove(ear);
        // From here on the piece's last point leads the ring, and its first point ends it.
        self.ring.rotate_left(ear);
        while !piece.is_full() && self.ring.len() > 2 {
            let (end, last) = (self.ring.len() - 1, piece.len() - 1);
            let fits = |new| turn(piece[last - 1], piece[last], new) >= 0 && turn(new, piece[0], piece[1]) >= 0;
            if fits(self.at(1)) && self.is_ear(0) {
                piece.push(self.at(1)).ok()?;
                self.ring.remove(0);
            } else if fits(self.at(end - 1)) && self.is_ear(end) {
                piece.insert(0, self.at(end - 1)).ok()?;
                self.ring.pop();
            } else {
                break;
            }
        }
        Some(piece)
    }
}

impl Iterator for Pieces<'_> {
    type Item = Points;

    fn next(&mut self) -> Option<Points> {
        core::iter::from_fn(|| self.cut_piece()).find(|piece| !is_sliver(piece)).map(|piece| Points::new(&piece))
    }
}
