//! An array that tracks changes by chunk, and chunks by group, so that unchanged stretches cost nothing.

use core::ops::{Index, IndexMut, Range};

use bytemuck::{Pod, Zeroable};

use super::{Buf, Memory, Pages, Record, hash_records};
use crate::Error;

/// Records in a chunk.
const CHUNK: usize = 8;
/// Chunks in a group.
const GROUP: usize = 32;

/// Whether two containers' stamps were drawn from the same counter, and what becomes of them in a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stamps {
    /// They are comparable: skip what has equal stamps, and copy the stamps too.
    Shared,
    /// They are not. Copy everything, stamps included, so that they are from now on.
    Adopt,
    /// They are not. Copy everything, as writes that draw from the target's own counter.
    Renew,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Version {
    /// Zero for what has never been written.
    stamp: u64,
    /// The stamp that `hash` belongs to.
    hashed: u64,
    hash: u64,
}

/// Records that start as all zeros. All-zero chunks add nothing to the hash, so capacity does not affect it.
pub(crate) struct Table<'s, T> {
    items: Buf<'s, T>,
    chunks: Buf<'s, Version>,
    groups: Buf<'s, Version>,
    /// No group from this one on has been written.
    used_groups: usize,
    clock: u64,
}

impl<'s, T: Record> Table<'s, T> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: u32) -> Result<Self, Error> {
        let chunks = (capacity as usize).div_ceil(CHUNK);
        Ok(Self {
            items: memory.take(chunks * CHUNK)?,
            chunks: memory.take(chunks)?,
            groups: memory.take(chunks.div_ceil(GROUP))?,
            used_groups: 0,
            clock: 0,
        })
    }

    #[inline(always)]
    fn touch(&mut self, chunk: usize) {
        self.clock += 1;
        self.chunks[chunk].stamp = self.clock;
        self.groups[chunk / GROUP].stamp = self.clock;
        self.used_groups = self.used_groups.max(chunk / GROUP + 1);
    }

    fn chunks_of(&self, group: usize) -> Range<usize> {
        group * GROUP..((group + 1) * GROUP).min(self.chunks.len())
    }

    /// The `len` records from `start` on.
    pub(crate) fn slice(&self, start: u32, len: u32) -> &[T] {
        &self.items[start as usize..][..len as usize]
    }

    /// Sets every record to zero.
    pub(crate) fn clear(&mut self) {
        for chunk in 0..(self.used_groups * GROUP).min(self.chunks.len()) {
            self.items[chunk * CHUNK..][..CHUNK].fill(T::zeroed());
            self.touch(chunk);
        }
    }

    /// Becomes equal to `source`, which has the same capacity, and returns the bytes copied.
    /// `watch` sees each record's index, old value and new value in the chunks that are copied.
    #[inline]
    pub(crate) fn copy_from(
        &mut self,
        source: &Table<'_, T>,
        stamps: Stamps,
        mut watch: impl FnMut(u32, &T, &T),
    ) -> usize {
        let mut copied = 0;
        for group in 0..self.used_groups.max(source.used_groups) {
            if stamps == Stamps::Shared && self.groups[group].stamp == source.groups[group].stamp {
                continue;
            }
            for chunk in self.chunks_of(group) {
                let (ours, theirs) = (self.chunks[chunk].stamp, source.chunks[chunk].stamp);
                if ours == theirs && (stamps == Stamps::Shared || ours == 0) {
                    continue;
                }
                let (to, from) = (&mut self.items[chunk * CHUNK..][..CHUNK], &source.items[chunk * CHUNK..][..CHUNK]);
                (0..CHUNK).for_each(|i| watch((chunk * CHUNK + i) as u32, &to[i], &from[i]));
                to.copy_from_slice(from);
                copied += CHUNK * size_of::<T>();
                match stamps {
                    Stamps::Renew => self.touch(chunk),
                    _ => self.chunks[chunk] = source.chunks[chunk],
                }
            }
            if stamps != Stamps::Renew {
                self.groups[group] = source.groups[group];
            }
        }
        if stamps != Stamps::Renew {
            self.used_groups = source.used_groups;
        }
        copied
    }

    /// The sum of the chunks' hashes, each seeded with its place.
    pub(crate) fn hash(&mut self) -> u64 {
        (0..self.used_groups).fold(0, |sum: u64, group| {
            let Version { stamp, hashed, .. } = self.groups[group];
            if hashed != stamp {
                let hash = self.chunks_of(group).fold(0, |sum: u64, chunk| sum.wrapping_add(self.hash_chunk(chunk)));
                self.groups[group] = Version { stamp, hashed: stamp, hash };
            }
            sum.wrapping_add(self.groups[group].hash)
        })
    }

    fn hash_chunk(&mut self, chunk: usize) -> u64 {
        let version = &mut self.chunks[chunk];
        if version.hashed != version.stamp {
            let records = &self.items[chunk * CHUNK..][..CHUNK];
            let empty = bytemuck::cast_slice::<T, u8>(records).iter().all(|&byte| byte == 0);
            version.hash = if empty { 0 } else { hash_records(records, chunk as u64) };
            version.hashed = version.stamp;
        }
        version.hash
    }
}

/// Copies of one table from several moments, which tell what has changed since each.
pub(crate) struct Shadows<'s, T> {
    items: Pages<'s, T>,
    chunks: Pages<'s, u64>,
    groups: Pages<'s, u64>,
}

impl<'s, T: Record> Shadows<'s, T> {
    pub(crate) fn new(memory: &mut Memory<'s>, pages: usize, capacity: u32) -> Result<Self, Error> {
        let chunks = (capacity as usize).div_ceil(CHUNK);
        Ok(Self {
            items: Pages::new(memory, pages, chunks * CHUNK)?,
            chunks: Pages::new(memory, pages, chunks)?,
            groups: Pages::new(memory, pages, chunks.div_ceil(GROUP))?,
        })
    }

    /// Makes `page` equal to `table`. `watch` sees each record's index, old value and new value in the chunks that are
    /// copied.
    #[inline]
    pub(crate) fn follow(&mut self, page: usize, table: &Table<'_, T>, mut watch: impl FnMut(u32, &T, &T)) {
        let (items, chunks) = (&mut self.items[page], &mut self.chunks[page]);
        let is_new = |seen: &mut u64, version: &Version| core::mem::replace(seen, version.stamp) != version.stamp;
        for (group, (seen, version)) in self.groups[page].iter_mut().zip(table.groups.iter()).enumerate() {
            if !is_new(seen, version) {
                continue;
            }
            for chunk in table.chunks_of(group).filter(|&chunk| is_new(&mut chunks[chunk], &table.chunks[chunk])) {
                let (to, from) = (&mut items[chunk * CHUNK..][..CHUNK], &table.items[chunk * CHUNK..][..CHUNK]);
                (0..CHUNK).for_each(|i| watch((chunk * CHUNK + i) as u32, &to[i], &from[i]));
                to.copy_from_slice(from);
            }
        }
    }
}

impl<T> Index<u32> for Table<'_, T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.items[index as usize]
    }
}

/// Counts as a write.
impl<T: Record> IndexMut<u32> for Table<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.touch(index as usize / CHUNK);
        &mut self.items[index as usize]
    }
}
