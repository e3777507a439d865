//! A terrain's own coordinates: whole *units*, on a lattice of samples that is cut into chunks.
//!
//! The samples lie in the middles of the cells, so that ground which is drawn along cell borders never passes through one.
//! The lattice therefore starts half a cell outside the terrain, and its outermost samples are always empty.

use crate::geometry::Bounds;
use crate::{Error, Fx, Vec2, fx};

pub(super) const CELL_BITS: u32 = 15;
/// Units from one sample to the next.
pub(super) const CELL: i64 = 1 << CELL_BITS;
/// Cells along a chunk's side. A row has one more sample than this, and must fit a `u64`.
pub(super) const CHUNK_CELLS: usize = 32;
/// Units along a chunk's side.
pub(super) const CHUNK: i64 = CELL * CHUNK_CELLS as i64;

/// A unit of the smallest cell is 2,621 of the last bit of an `Fx`, so a point survives the trip to metres and back.
const MIN_CELL_SIZE: Fx = fx!(0.02);
const MAX_CELL_SIZE: Fx = fx!(10);
const MAX_SIZE: Fx = fx!(10_000);
const MAX_CELLS: i32 = 16_384;
/// The most chunks along a side.
pub(super) const MAX_CHUNKS: usize = MAX_CELLS as usize / CHUNK_CELLS + 1;
/// Further out than any shape can be, in metres. It keeps units within 2^43.
const FAR: Fx = fx!(4_000_000);

/// `x` and `y`, in units.
pub(super) type Point = [i64; 2];

/// The lowest and the highest corner of a box.
pub(super) type Area = [Point; 2];

pub(super) fn area_around(points: impl IntoIterator<Item = Point>, margin: i64) -> Area {
    points.into_iter().fold([[i64::MAX; 2], [i64::MIN; 2]], |[low, high], [x, y]| {
        [[low[0].min(x - margin), low[1].min(y - margin)], [high[0].max(x + margin), high[1].max(y + margin)]]
    })
}

/// `a * b / divisor`, to the nearest, for a positive divisor. Most products fit 64 bits, which divide much faster.
#[inline]
pub(super) fn scaled(a: i64, b: i64, divisor: i64) -> i64 {
    match a.checked_mul(b).and_then(|product| product.checked_add(divisor / 2)) {
        Some(product) => product.div_euclid(divisor),
        None => (i128::from(a) * i128::from(b) + i128::from(divisor / 2)).div_euclid(divisor.into()) as i64,
    }
}

/// Converts between units and metres in the frame of the terrain's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lattice {
    cell_size: Fx,
    /// The terrain itself.
    pub(super) extent: Area,
    /// Chunks along x and y.
    pub(super) chunks: [u32; 2],
}

impl Lattice {
    pub(super) fn new(size: Vec2, cell_size: Fx) -> Result<Self, Error> {
        Error::check_length("terrain cell size", cell_size, MIN_CELL_SIZE..=MAX_CELL_SIZE)?;
        let (sizes, hint) = (cell_size..=MAX_SIZE.min(cell_size * MAX_CELLS), "; a side has 1 to 16,384 cells");
        Error::check_hinted("terrain width", size.x, sizes.clone(), hint)?;
        Error::check_hinted("terrain height", size.y, sizes, hint)?;
        let unsized_lattice = Self { cell_size, extent: [[0; 2]; 2], chunks: [0; 2] };
        let extent = [Vec2::ZERO, size].map(|corner| unsized_lattice.to_units(corner));
        Ok(Self { cell_size, extent, chunks: extent[1].map(|end| (end / CHUNK + 1) as u32) })
    }

    pub(super) fn length_in_units(&self, length: Fx) -> i64 {
        scaled(length.clamp(-FAR, FAR).to_bits(), CELL, self.cell_size.to_bits())
    }

    pub(super) fn to_units(self, point: Vec2) -> Point {
        [point.x, point.y].map(|part| self.length_in_units(part) + CELL / 2)
    }

    /// For a point on the lattice.
    pub(super) fn to_metres(self, point: Point) -> Vec2 {
        let [x, y] =
            point.map(|part| (i128::from(part - CELL / 2) * i128::from(self.cell_size.to_bits())) >> CELL_BITS);
        Vec2::raw(x as i64, y as i64)
    }

    /// Square metres, from twice an area in square units.
    pub(super) fn to_square_metres(self, doubled_area: i64) -> Fx {
        // A whole terrain is 2^59 of those, and a side at most 2^46 in the bits of an `Fx`.
        let cell = i128::from(self.cell_size.to_bits());
        let once = (i128::from(doubled_area) * cell) >> (CELL_BITS + 1);
        Fx::saturate((once * cell) >> (CELL_BITS + Fx::FRACTION_BITS))
    }

    pub(super) fn chunk_count(&self) -> u32 {
        self.chunks[0] * self.chunks[1]
    }

    /// A chunk's lowest corner. Chunks are numbered row by row, from the bottom.
    pub(super) fn corner_of(&self, chunk: u32) -> Point {
        [chunk % self.chunks[0], chunk / self.chunks[0]].map(|place| i64::from(place) * CHUNK)
    }

    pub(super) fn bounds_of(&self, chunk: u32) -> Bounds {
        let corner = self.corner_of(chunk);
        Bounds { min: self.to_metres(corner), max: self.to_metres(corner.map(|part| part + CHUNK)) }
    }

    /// The chunk that holds the whole of `area`, if one does.
    pub(super) fn chunk_holding(&self, [low, high]: Area) -> Option<u32> {
        let [column, row] = [0, 1].map(|axis| {
            let place = low[axis].div_euclid(CHUNK);
            u32::try_from(place).ok().filter(|&index| index < self.chunks[axis] && high[axis] <= (place + 1) * CHUNK)
        });
        Some(row? * self.chunks[0] + column?)
    }

    /// The columns or rows of chunks that touch the stretch from `low` to `high` on `axis`.
    pub(super) fn places_touching(&self, axis: usize, low: i64, high: i64) -> core::ops::Range<u32> {
        let place = |at: i64| at.div_euclid(CHUNK).clamp(-1, self.chunks[axis].into());
        place(low - 1).max(0) as u32..((place(high) + 1) as u32).min(self.chunks[axis])
    }

    /// The chunks that `area` touches, in order.
    #[cfg(feature = "alloc")]
    pub(super) fn chunks_touching(&self, [low, high]: Area) -> impl Iterator<Item = u32> + use<> {
        let [columns, rows] = [0, 1].map(|axis| self.places_touching(axis, low[axis], high[axis]));
        let width = self.chunks[0];
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }
}
