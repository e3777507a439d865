//! From a raster to convex pieces: marching squares, then a greedy merge along each row and from each row to the next.
//!
//! Pieces meet only on the lattice's lines, and their corners are samples and crossings. So sampling them gives the raster
//! back, which lets a world's shapes be the only record of the ground.

use super::lattice::{CELL, CHUNK_CELLS, Point, area_around};
use super::raster::{Raster, set_bits};
use crate::MAX_POLYGON_POINTS;

/// A corner of the surface that is within this many units of a straight line is only rounding.
const STRAIGHT: i64 = 2;
/// A bit for each cell of a row.
const CELLS: u64 = !(u64::MAX << CHUNK_CELLS);

/// A convex polygon, anticlockwise, from its chunk's corner.
pub(super) type Piece = heapless::Vec<Point, MAX_POLYGON_POINTS>;

/// Passes on pieces that tile the region. There is at most one for each cell.
pub(super) fn for_each_piece(raster: &Raster, emit: &mut dyn FnMut(&Piece)) {
    // The pieces that end in the row below, and in this one.
    let [mut below, mut level] = [const { heapless::Vec::<Piece, CHUNK_CELLS>::new() }; 2];
    let (mut below, mut level) = (&mut below, &mut level);
    for y in 0..CHUNK_CELLS {
        for_each_in_row(raster, y, |piece| {
            let joined = |(index, lower)| Some((index, join(lower, &piece, 1, y as i64 * CELL)?));
            let grown = below.iter().enumerate().find_map(joined).map(|(index, whole)| {
                below.swap_remove(index);
                whole
            });
            let has_room = level.push(grown.unwrap_or(piece)).is_ok();
            debug_assert!(has_room, "a row has at most a piece for each cell");
        });
        below.iter().for_each(&mut *emit);
        below.clear();
        core::mem::swap(&mut below, &mut level);
    }
    below.iter().for_each(emit);
}

/// Passes on the segments of the region's surface, each with the region on its left.
pub(super) fn for_each_segment(raster: &Raster, emit: &mut dyn FnMut([Point; 2])) {
    for y in 0..CHUNK_CELLS {
        let (full, used) = cells_of_row(raster, y);
        for x in set_bits(used & !full) {
            let sides = sides_of_cell([x, y]);
            let leaving = sides.iter().enumerate().filter(|(_, (from, to))| raster.holds(*from) && !raster.holds(*to));
            for (side, &(from, to)) in leaving {
                let entering = sides.iter().cycle().skip(side + 1).find(|(_, to)| raster.holds(*to));
                let ends =
                    entering.map(|&(outside, inside)| [raster.crossing(from, to), raster.crossing(inside, outside)]);
                ends.filter(|[start, end]| start != end).into_iter().for_each(&mut *emit);
            }
        }
    }
}

/// Twice a polygon's area.
pub(super) fn doubled_area(piece: &Piece) -> i64 {
    (2..piece.len()).map(|index| turn(piece[0], piece[index - 1], piece[index])).sum()
}

/// Whether a point is in a piece or on its border.
pub(super) fn contains(piece: &Piece, point: Point) -> bool {
    let [low, high] = area_around(piece.iter().copied(), 0);
    (0..2).all(|axis| (low[axis]..=high[axis]).contains(&point[axis]))
        && piece.iter().zip(piece.iter().cycle().skip(1)).all(|(&from, &to)| turn(from, to, point) >= 0)
}

/// The cells of a row that have all their corners in the region, and those that have any.
fn cells_of_row(raster: &Raster, y: usize) -> (u64, u64) {
    let (both, either) = (raster.rows[y] & raster.rows[y + 1], raster.rows[y] | raster.rows[y + 1]);
    (both & both >> 1, (either | either >> 1) & CELLS)
}

fn for_each_in_row(raster: &Raster, y: usize, mut emit: impl FnMut(Piece)) {
    let ((full, used), mut growing) = (cells_of_row(raster, y), None::<Piece>);
    // A run of full cells is taken at its first.
    for x in set_bits(used & !(full & full << 1)) {
        let piece = match (full >> x).trailing_ones() as usize {
            0 => cut_cell(raster, [x, y]),
            run => [[x, y], [x + run, y], [x + run, y + 1], [x, y + 1]].map(sample).into(),
        };
        if piece.len() < 3 {
            continue;
        }
        match growing.as_ref().and_then(|left| join(left, &piece, 0, x as i64 * CELL)) {
            Some(whole) => growing = Some(whole),
            None => growing.replace(piece).into_iter().for_each(&mut emit),
        }
    }
    growing.into_iter().for_each(emit);
}

fn sample(place: [usize; 2]) -> Point {
    place.map(|part| part as i64 * CELL)
}

/// Anticlockwise.
fn sides_of_cell([x, y]: [usize; 2]) -> [([usize; 2], [usize; 2]); 4] {
    let [a, b, c, d] = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
    [(a, b), (b, c), (c, d), (d, a)]
}

/// The part of a cell that is in the region. Two opposite corners are joined, so it is always one convex piece.
fn cut_cell(raster: &Raster, cell: [usize; 2]) -> Piece {
    let mut piece = Piece::new();
    let mut push = |point: Point| {
        if !piece.contains(&point) {
            piece.extend([point]);
        }
    };
    for (from, to) in sides_of_cell(cell) {
        match (raster.holds(from), raster.holds(to)) {
            (true, true) => push(sample(from)),
            (true, false) => [sample(from), raster.crossing(from, to)].into_iter().for_each(&mut push),
            (false, true) => push(raster.crossing(to, from)),
            (false, false) => {}
        }
    }
    piece
}

/// Positive if the way from `a` by `b` to `c` turns left.
fn turn(a: Point, b: Point, c: Point) -> i64 {
    (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])
}

fn span(a: Point, b: Point) -> i64 {
    (b[0] - a[0]).abs().max((b[1] - a[1]).abs())
}

fn is_upright(a: Point, b: Point) -> bool {
    a[0] == b[0] || a[1] == b[1]
}

/// Whether a corner can be left out. A seam must stay exactly on its line, or it would lose the samples along it.
fn is_straight(a: Point, b: Point, c: Point) -> bool {
    let is_seam = |a: Point, b: Point| (0..2).any(|axis| a[axis] == b[axis] && a[axis] % CELL == 0);
    turn(a, b, c).abs() <= if is_seam(a, b) || is_seam(b, c) { 0 } else { STRAIGHT * span(a, c) }
}

/// Whether a corner is convex, by enough to stay so when it is rounded to metres.
fn is_convex(a: Point, b: Point, c: Point) -> bool {
    turn(a, b, c) > if is_upright(a, b) || is_upright(b, c) { 0 } else { (span(a, b) + span(b, c)) / 256 }
}

/// The union of two pieces, if they share a whole edge on the line where `axis` is `at`, and it makes a piece.
fn join(one: &Piece, other: &Piece, axis: usize, at: i64) -> Option<Piece> {
    let after = |piece: &Piece, index: usize| if index + 1 == piece.len() { 0 } else { index + 1 };
    let edge = |piece: &Piece| (0..piece.len()).find(|&i| piece[i][axis] == at && piece[after(piece, i)][axis] == at);
    let (own, theirs) = (edge(one)?, edge(other)?);
    if one[own] != other[after(other, theirs)] || one[after(one, own)] != other[theirs] {
        return None;
    }
    // Each piece is walked from the end of the shared edge round to its start, which is where the other's walk begins.
    let mut ring = heapless::Vec::<Point, { 2 * MAX_POLYGON_POINTS }>::new();
    for (piece, mut index) in [(one, own), (other, theirs)] {
        for _ in 1..piece.len() {
            index = after(piece, index);
            ring.extend([piece[index]]);
        }
    }
    let corner = |ring: &[Point], index: usize, test: fn(Point, Point, Point) -> bool| {
        test(
            ring[index.checked_sub(1).unwrap_or(ring.len() - 1)],
            ring[index],
            *ring.get(index + 1).unwrap_or(&ring[0]),
        )
    };
    for junction in [one.len() - 1, 0] {
        if corner(&ring, junction, is_straight) {
            ring.remove(junction);
        } else if !corner(&ring, junction, is_convex) {
            return None;
        }
    }
    let is_piece = ring.len() >= 3 && (0..ring.len()).all(|index| corner(&ring, index, is_convex));
    Piece::from_slice(&ring).ok().filter(|_| is_piece)
}
