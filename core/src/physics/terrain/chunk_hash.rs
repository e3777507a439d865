//! Hashes all that a chunk's drawing depends on: its pieces, where its neighbours' pieces touch it, and its place in the world.

use super::ground::{Ground, hash_of};
use super::lattice::{CHUNK, Point, area_around};
use super::mesh::Piece;
use crate::World;
use crate::storage::hash_records;

/// The pieces' parts are summed, since the order in which they are found depends on the tree's history.
pub(super) fn chunk_hash(ground: &Ground, world: &World<'_>, chunk: u32) -> u64 {
    let ([left, bottom], mut sum) = (ground.lattice.corner_of(chunk), 0_u64);
    ground.for_each_with_border(world, chunk, |own, piece| {
        let [x, y] = ground.lattice.corner_of(own);
        sum = sum.wrapping_add(if own == chunk {
            hash_of(piece)
        } else {
            hash_of_contact(piece, [x - left, y - bottom])
        });
    });
    // An odd factor keeps zero, and keeps different sums apart.
    sum.wrapping_mul(hash_records(&[ground.origin.x.to_bits(), ground.origin.y.to_bits()], 0) | 1)
}

/// Hashes the segment or point where a piece touches a chunk, or gives zero. Its own chunk is `offset` from that one.
fn hash_of_contact(piece: &Piece, offset: Point) -> u64 {
    let is_on_border = |point: &Point| (0..2).all(|axis| (0..=CHUNK).contains(&(point[axis] + offset[axis])));
    let [low, high] = area_around(piece.iter().copied().filter(is_on_border), 0);
    let hash = |point: Point, seed| hash_records(&[point, offset], seed);
    match low.cmp(&high) {
        // Ends that abut cancel, so it does not matter how the neighbour's ground is cut up along the border.
        core::cmp::Ordering::Less => hash(high, 0).wrapping_sub(hash(low, 0)),
        core::cmp::Ordering::Equal => hash(low, 1),
        core::cmp::Ordering::Greater => 0,
    }
}
