//! A region within one chunk, sampled for marching squares: which samples it holds, and exactly where its surface crosses
//! the lattice's edges between them.
//!
//! Figures are scanned along both axes. What they add is a union or a maximum, so their order does not matter.

use super::lattice::{Area, CELL, CELL_BITS, CHUNK, CHUNK_CELLS, Lattice, Point, area_around, scaled};

const LINES: usize = CHUNK_CELLS + 1;
/// The least that the surface keeps from a sample outside it, in units. It is more than meshing may move the surface by.
const CLEARANCE: i64 = 8;
const UP: usize = 0;
const DOWN: usize = 1;

pub(super) struct Raster {
    /// The chunk's lowest corner.
    corner: Point,
    /// The terrain's extent, from `corner`. Nothing is added outside it.
    extent: Area,
    /// A bit for each sample, by row.
    pub(super) rows: [u64; LINES],
    /// By axis, line and edge: how far the region reaches `UP` the edge from its start, and `DOWN` from its end. It is
    /// exact on an edge that has one end in the region, as measured from that end.
    reaches: [[[[u16; 2]; CHUNK_CELLS]; LINES]; 2],
}

impl Raster {
    pub(super) fn new(lattice: &Lattice, chunk: u32) -> Self {
        let corner = lattice.corner_of(chunk);
        Self::blank(corner, lattice.extent.map(|[x, y]| [x - corner[0], y - corner[1]]))
    }

    fn blank(corner: Point, extent: Area) -> Self {
        Self { corner, extent, rows: [0; LINES], reaches: [[[[0; 2]; CHUNK_CELLS]; LINES]; 2] }
    }

    pub(super) fn touches(&self, [low, high]: Area) -> bool {
        (0..2).all(|axis| high[axis] >= self.corner[axis] && low[axis] <= self.corner[axis] + CHUNK)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.rows == [0; LINES] && self.reaches.as_flattened().iter().all(|line| *line == [[0; 2]; CHUNK_CELLS])
    }

    pub(super) fn holds(&self, [x, y]: [usize; 2]) -> bool {
        self.rows[y] >> x & 1 != 0
    }

    /// Where the surface crosses the edge from a sample in the region to its neighbour outside, from the chunk's corner.
    /// It stops short of that neighbour, which is therefore still outside when the result is sampled again.
    pub(super) fn crossing(&self, inside: [usize; 2], outside: [usize; 2]) -> Point {
        let axis = usize::from(inside[0] == outside[0]);
        let reaches = self.reaches[axis][inside[1 - axis]][inside[axis].min(outside[axis])];
        let reach = |way: usize| i64::from(reaches[way]).min(CELL - CLEARANCE);
        let mut point = inside.map(|part| part as i64 * CELL);
        point[axis] += if inside[axis] < outside[axis] { reach(UP) } else { -reach(DOWN) };
        point
    }

    /// Adds a convex polygon. It also takes the samples that it misses by up to `slack` along x.
    pub(super) fn add_polygon(&mut self, points: &[Point], slack: i64) {
        let area = area_around(points.iter().copied(), 0);
        for (axis, across) in [(0, 1), (1, 0)] {
            // Each line meets both sides of the polygon, which are walked from its lowest corner.
            let lowest = points.iter().position(|point| point[across] == area[0][across]).unwrap_or(0);
            let mut sides = [1, points.len() - 1].map(|step| Side { points, from: lowest, step });
            for line in self.lines_within(across, area[0][across], area[1][across]) {
                let height = self.corner[across] + line as i64 * CELL;
                let (one, other) = (sides[0].advance_to(height, axis), sides[1].advance_to(height, axis));
                self.add_span(axis, line, [one.min(other), one.max(other)], slack);
            }
        }
    }

    pub(super) fn add_disc(&mut self, center: Point, radius: i64) {
        for (axis, across) in [(0, 1), (1, 0)] {
            for line in self.lines_within(across, center[across] - radius, center[across] + radius) {
                let height = self.corner[across] + line as i64 * CELL - center[across];
                let square = i128::from(radius - height) * i128::from(radius + height);
                let half = u64::try_from(square).map_or_else(|_| square.isqrt() as i64, |small| small.isqrt() as i64);
                self.add_span(axis, line, [center[axis] - half, center[axis] + half], 0);
            }
        }
    }

    /// The chunk's lines that lie in the terrain, and from `low` to `high` on `axis`.
    fn lines_within(&self, axis: usize, low: i64, high: i64) -> core::ops::Range<usize> {
        let low = (low - self.corner[axis]).max(self.extent[0][axis]);
        samples_within(low, (high - self.corner[axis]).min(self.extent[1][axis]))
    }

    #[inline]
    fn add_span(&mut self, axis: usize, line: usize, [low, high]: [i64; 2], slack: i64) {
        let low = (low - self.corner[axis]).max(self.extent[0][axis]);
        let high = (high - self.corner[axis]).min(self.extent[1][axis]);
        if low > high {
            return;
        }
        let samples = samples_within(low - slack, high + slack);
        if axis == 0 && !samples.is_empty() {
            self.rows[line] |= (1 << samples.end) - (1 << samples.start);
        }
        // An end that is exactly on a sample counts for the edge that the span covers.
        let (first, last) = (low >> CELL_BITS, (high - 1) >> CELL_BITS);
        for (edge, way, reach) in [(first, DOWN, (first + 1) * CELL - low), (last, UP, high - last * CELL)] {
            if low < high && (0..CHUNK_CELLS as i64).contains(&edge) {
                let most = &mut self.reaches[axis][line][edge as usize][way];
                *most = (*most).max(reach as u16);
            }
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.rows.iter_mut().zip(other.rows).for_each(|(row, more)| *row |= more);
        let reaches = self.reaches.as_flattened_mut().as_flattened_mut().as_flattened_mut();
        let others = other.reaches.as_flattened().as_flattened().as_flattened();
        reaches.iter_mut().zip(others).for_each(|(reach, other)| *reach = (*reach).max(*other));
    }

    /// As `subtract`, for a region that is then added to another. That one may hold samples that `cut` took from this, and
    /// would inherit their reaches.
    pub(super) fn keep_out_of(&mut self, cut: &Self) {
        self.subtract(cut);
        for (y, &row) in cut.rows.iter().enumerate() {
            for (axis, line, place) in set_bits(row).flat_map(|x| [(0, y, x), (1, x, y)]) {
                let edges = &mut self.reaches[axis][line];
                if place < CHUNK_CELLS {
                    edges[place][UP] = 0;
                }
                if place > 0 {
                    edges[place - 1][DOWN] = 0;
                }
            }
        }
    }

    pub(super) fn subtract(&mut self, cut: &Self) {
        let before = self.rows;
        self.rows.iter_mut().zip(cut.rows).for_each(|(row, gone)| *row &= !gone);
        for y in 0..LINES {
            let row = self.rows[y];
            let changes =
                [(row ^ row >> 1) & !(u64::MAX << CHUNK_CELLS), self.rows.get(y + 1).map_or(0, |up| row ^ up)];
            for (axis, changes) in changes.into_iter().enumerate() {
                for x in set_bits(changes) {
                    let (way, outside) =
                        if self.holds([x, y]) { (UP, [x + 1 - axis, y + axis]) } else { (DOWN, [x, y]) };
                    let (line, edge) = if axis == 0 { (y, x) } else { (x, y) };
                    let (reach, cut_reaches) =
                        (&mut self.reaches[axis][line][edge][way], cut.reaches[axis][line][edge]);
                    if before[outside[1]] >> outside[0] & 1 != 0 {
                        *reach = CELL as u16;
                    }
                    // A cut that lies wholly under the surface is too thin to show.
                    if cut.holds(outside) || cut_reaches[way] >= *reach {
                        *reach = (*reach).min(CELL as u16 - cut_reaches[1 - way]);
                    }
                }
            }
        }
    }
}

/// A walk up one side of a convex polygon.
struct Side<'a> {
    points: &'a [Point],
    from: usize,
    /// From one corner to the next, modulo their count.
    step: usize,
}

impl Side<'_> {
    /// Where it is on `axis` at `height` on the other. Two polygons agree on an edge that they share.
    #[inline]
    fn advance_to(&mut self, height: i64, axis: usize) -> i64 {
        let (across, count) = (1 - axis, self.points.len());
        for _ in 0..count {
            let next = self.from + self.step - if self.from + self.step < count { 0 } else { count };
            let (from, to) = (self.points[self.from], self.points[next]);
            if from[across] < to[across] && height <= to[across] {
                let run = to[axis] - from[axis];
                return from[axis]
                    + if run == 0 { 0 } else { scaled(run, height - from[across], to[across] - from[across]) };
            }
            self.from = next;
        }
        // The polygon has no height.
        self.points[self.from][axis]
    }
}

/// Those of a line's samples that are from `low` to `high`.
#[inline]
fn samples_within(low: i64, high: i64) -> core::ops::Range<usize> {
    let place = |at: i64| (at >> CELL_BITS).clamp(0, LINES as i64) as usize;
    place(low + CELL - 1)..place(high + CELL)
}

pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
