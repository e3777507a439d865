//! Finds the chunks that some brushes reach, a row at a time, so that an edit does not pay for the air between them.

use super::brush::Brush;
use super::lattice::{Area, CHUNK, Lattice, MAX_CHUNKS};
use super::raster::set_bits;

/// Passes on each of an edit's brushes. Without an allocator there is nowhere to list them.
pub(super) type Brushes<'a> = &'a dyn Fn(&mut dyn FnMut(&Brush));

/// At least the chunks that `brushes` paint in, once each and in order. `area` holds them all.
pub(super) fn chunks_reached(
    lattice: Lattice,
    [low, high]: Area,
    brushes: Brushes<'_>,
) -> impl Iterator<Item = u32> + Clone {
    lattice.places_touching(1, low[1], high[1]).flat_map(move |row| {
        let (bottom, mut columns) = (i64::from(row) * CHUNK, [0_u64; MAX_CHUNKS.div_ceil(64)]);
        brushes(&mut |brush| {
            if let Some([left, right]) = brush.span_between(bottom, bottom + CHUNK) {
                for column in lattice.places_touching(0, left, right) {
                    columns[column as usize / 64] |= 1 << (column % 64);
                }
            }
        });
        let firsts = (row * lattice.chunks[0]..).step_by(64);
        firsts.zip(columns).flat_map(|(first, bits)| set_bits(bits).map(move |bit| first + bit as u32))
    })
}
