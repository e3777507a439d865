//! Tells a renderer which chunks to draw again, by comparing contents. A log of edits would be wrong after a rollback.

use alloc::vec::Vec;

use super::Terrain;
use super::chunk_hash::chunk_hash;
use super::ground::hash_of;
use super::lattice::{Area, area_around};
use crate::storage::STAMPED_RECORDS;
use crate::{Error, Vec2, World};

/// Remembers a [`Terrain`] as it was last drawn. It belongs to the renderer, and not in the game's state.
#[derive(Clone, Debug, Default)]
pub struct TerrainTracker {
    /// What it last looked at, and where that was.
    subject: Option<(Terrain, Vec2)>,
    /// The serial number of the world that `stamps` are from.
    world: usize,
    /// By group of shapes.
    stamps: Vec<u64>,
    /// By shape: its bounds and hash, if it is a piece.
    pieces: Vec<Option<(Area, u64)>>,
    /// By chunk: its hash when it was last reported.
    hashes: Vec<u64>,
    changed: Vec<u32>,
}

impl TerrainTracker {
    /// A tracker that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The chunks that differ from when this was last called, in order, whether by edits, a rollback or a load.
    ///
    /// It gives every chunk the first time, and for a terrain that has moved or is another one. The world may be another
    /// each time. For the same world, it reads only the shapes that have been written since, and the chunks that they
    /// touch.
    pub fn changed(&mut self, world: &World<'_>, terrain: &Terrain) -> Result<&[u32], Error> {
        let (ground, shapes) = (terrain.ground(world)?, &world.state.shapes);
        self.changed.clear();
        let is_new = self.subject != Some((*terrain, ground.origin));
        if is_new {
            *self = Self { subject: Some((*terrain, ground.origin)), ..Self::new() };
            self.hashes.resize(ground.lattice.chunk_count() as usize, 0);
        }
        if core::mem::replace(&mut self.world, world.serial) != world.serial {
            self.stamps.fill(u64::MAX);
        }
        let groups = self.stamps.len().max((shapes.used() as usize).div_ceil(STAMPED_RECORDS));
        self.stamps.resize(groups, u64::MAX);
        self.pieces.resize(groups * STAMPED_RECORDS, None);
        for (group, seen) in self.pieces.chunks_mut(STAMPED_RECORDS).enumerate() {
            let stamp = shapes.table().stamp(group);
            if core::mem::replace(&mut self.stamps[group], stamp) == stamp {
                continue;
            }
            for (shape, seen) in ((group * STAMPED_RECORDS) as u32..).zip(seen) {
                let piece = shapes.is_alive(shape).then(|| ground.piece_of(&shapes[shape])).flatten();
                let new = piece.map(|(chunk, piece)| {
                    let [left, bottom] = ground.lattice.corner_of(chunk);
                    (area_around(piece.iter().map(|[x, y]| [x + left, y + bottom]), 0), hash_of(&piece))
                });
                let old = core::mem::replace(seen, new);
                if old != new {
                    // A piece on a border also shapes the outline of the chunk beyond.
                    let areas = [old, new].into_iter().flatten();
                    self.changed.extend(areas.flat_map(|(area, _)| ground.lattice.chunks_touching(area)));
                }
            }
        }
        self.changed.sort_unstable();
        self.changed.dedup();
        self.changed.retain(|&chunk| {
            let hash = chunk_hash(&ground, world, chunk);
            core::mem::replace(&mut self.hashes[chunk as usize], hash) != hash
        });
        if is_new {
            self.changed.clear();
            self.changed.extend(0..ground.lattice.chunk_count());
        }
        Ok(&self.changed)
    }
}
