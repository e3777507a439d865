//! An array that tracks changes at three levels: a stamp for each chunk of 8 records, for each group of 8 chunks, and
//! for the whole. Copies and hashes descend only where stamps differ.
//!
//! `sync` is that copy, and `shadows` keeps copies from earlier steps to compare against.

mod shadows;
mod sync;

#[cfg(feature = "alloc")]
use alloc::{sync::Arc, vec::Vec};
use core::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

pub(crate) use self::shadows::Shadows;
use self::sync::SyncTarget;
#[cfg(feature = "alloc")]
use super::sharing::{LockedPagePool, PagePool, PageRef};
use super::{Buf, Memory, Record, Transfer, hash_records};
use crate::Error;

/// Records in a chunk.
const CHUNK: usize = 8;
/// Chunks in a group, which is also what saved copies share.
const GROUP: usize = 8;
/// Records in a group, for [`Table::stamp`].
pub(crate) const STAMPED_RECORDS: usize = GROUP * CHUNK;
/// A snapshot on the heap keeps this many records in its own buffer, and the rest in shared pages. So a small world's
/// saves take no lock, and do not allocate once it has grown.
const UNSHARED_RECORDS: usize = 4 * GROUP * CHUNK;

/// The stamp of a chunk, a group or a table, and its cached hash.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Version {
    /// Zero for what has never been written.
    stamp: u64,
    /// The stamp at which `hash` was computed. The hash is stale if this is not `stamp`.
    hashed_stamp: u64,
    hash: u64,
}

impl Version {
    fn hash_with(&mut self, hash: impl FnOnce() -> u64) -> u64 {
        if self.hashed_stamp != self.stamp {
            (self.hashed_stamp, self.hash) = (self.stamp, hash());
        }
        self.hash
    }
}

/// The version and the extent of a whole table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Its stamp is that of the last write.
    version: Version,
    /// No chunk from this one on has been written.
    used_chunks: usize,
    #[cfg(target_pointer_width = "32")]
    padding: u32,
}

/// A shared page: one group of a snapshot, past its `UNSHARED_RECORDS`.
#[cfg(feature = "alloc")]
#[repr(C, align(64))]
struct Group<T> {
    chunks: [Version; GROUP],
    items: [T; GROUP * CHUNK],
}

/// Records that start as all zeros. All-zero chunks add nothing to the hash, so its length does not affect it.
///
/// A world's table is all in `items`. So is a snapshot's in borrowed storage, but on the heap it continues in `shared`.
pub(crate) struct Table<'s, T> {
    items: Buf<'s, T>,
    /// One for each `CHUNK` of `items`.
    chunks: Buf<'s, Version>,
    groups: Buf<'s, Version>,
    header: Header,
    /// The last stamp issued. It never goes back.
    clock: u64,
    /// A snapshot's pages, indexed by group.
    #[cfg(feature = "alloc")]
    shared: Vec<PageRef<Group<T>>>,
    #[cfg(feature = "alloc")]
    sharing: LockedPagePool<Group<T>>,
}

impl<'s, T: Record> Table<'s, T> {
    /// A table that may come to have `most` records.
    pub(crate) fn new(memory: &mut Memory<'s>, most: u32) -> Result<Self, Error> {
        let chunks = (most as usize).div_ceil(CHUNK);
        Ok(Self {
            items: memory.take_growing(chunks * CHUNK)?,
            chunks: memory.take_growing(chunks)?,
            groups: memory.take_growing(chunks.div_ceil(GROUP))?,
            header: Header::zeroed(),
            clock: 0,
            #[cfg(feature = "alloc")]
            shared: Vec::new(),
            #[cfg(feature = "alloc")]
            sharing: LockedPagePool::new(PagePool::new()),
        })
    }

    /// Makes room to write `len` records, if it is on the heap.
    #[inline]
    pub(crate) fn grow(&mut self, len: u32) {
        if len as usize > self.items.len() {
            let len = (len as usize).next_power_of_two().max(CHUNK);
            self.resize(len, len.div_ceil(GROUP * CHUNK));
        }
    }

    fn resize(&mut self, items: usize, groups: usize) {
        self.items.resize(items);
        self.chunks.resize(items / CHUNK);
        self.groups.resize(groups);
    }

    #[inline(always)]
    fn touch(&mut self, chunk: usize) {
        self.clock += 1;
        self.chunks[chunk].stamp = self.clock;
        self.groups[chunk / GROUP].stamp = self.clock;
        self.header.version.stamp = self.clock;
        self.header.used_chunks = self.header.used_chunks.max(chunk + 1);
    }

    /// A group's chunks and records. Those that are missing at the end have never been written.
    #[inline(always)]
    fn group(&self, group: usize) -> (&[Version], &[T]) {
        #[cfg(feature = "alloc")]
        if let Some(Some(page)) = self.shared.get(group) {
            return (&page.content.chunks, &page.content.items);
        }
        let [start, end] = [group, group + 1].map(|group| (group * GROUP).min(self.chunks.len()));
        (&self.chunks[start..end], &self.items[start * CHUNK..end * CHUNK])
    }

    /// The version of a group's content. Stamps of different worlds cannot be compared.
    pub(crate) fn stamp(&self, group: usize) -> u64 {
        self.groups.get(group).map_or(0, |version| version.stamp)
    }

    /// Every record from this one on is zero. It depends on the table's past, so no result may.
    #[cfg(feature = "alloc")]
    pub(crate) fn written_len(&self) -> u32 {
        (self.header.used_chunks * CHUNK) as u32
    }

    /// The `len` records from `start` on, of a world's table.
    pub(crate) fn slice(&self, start: u32, len: u32) -> &[T] {
        &self.items[start as usize..][..len as usize]
    }

    /// Sets every record of a world's table to zero.
    pub(crate) fn clear(&mut self) {
        for chunk in 0..self.header.used_chunks.min(self.chunks.len()) {
            self.items[chunk * CHUNK..][..CHUNK].fill(T::zeroed());
            self.touch(chunk);
        }
    }

    /// Becomes equal to `source`, which was made for as many records, and returns the bytes copied.
    /// `on_change` sees each record's index, old value and new value in the chunks that are copied.
    #[inline]
    pub(crate) fn copy_from(
        &mut self,
        source: &Table<'_, T>,
        transfer: Transfer,
        on_change: impl FnMut(u32, &T, &T),
    ) -> usize {
        debug_assert!(
            transfer != Transfer::Restore || source.header.version.stamp <= self.clock,
            "the stamps are another table's"
        );
        if transfer.is_save() {
            self.prepare_save(source, transfer);
        } else {
            self.grow((source.header.used_chunks * CHUNK) as u32);
        }
        if transfer == Transfer::Import {
            return self.import(source, on_change);
        }
        let target = SyncTarget {
            header: &mut self.header,
            groups: &mut self.groups,
            chunks: &mut self.chunks,
            items: &mut self.items,
            #[cfg(feature = "alloc")]
            shared: &mut self.shared,
        };
        target.sync_from(source, on_change)
    }

    /// Forgets another world's stamps, and grows with the room of the world's table rather than its contents, so that a
    /// snapshot allocates only when the world did.
    #[inline]
    fn prepare_save(&mut self, source: &Table<'_, T>, transfer: Transfer) {
        if transfer == Transfer::FirstSave {
            let chunks = self.header.used_chunks.min(self.chunks.len());
            bytemuck::fill_zeroes(&mut self.items[..chunks * CHUNK]);
            bytemuck::fill_zeroes(&mut self.chunks[..chunks]);
            bytemuck::fill_zeroes(&mut self.groups[..self.header.used_chunks.div_ceil(GROUP)]);
            self.header = Header::zeroed();
            #[cfg(feature = "alloc")]
            self.shared.fill(None);
        }
        let (items, groups) = (source.items.len().min(UNSHARED_RECORDS), source.groups.len());
        if self.items.can_grow() && (self.items.len() < items || self.groups.len() < groups) {
            self.resize(items, groups);
            #[cfg(feature = "alloc")]
            if source.items.len() > UNSHARED_RECORDS {
                self.shared.resize(self.groups.len(), None);
            }
        }
    }

    /// Copies by comparing bytes, since the source's stamps are foreign. Equal chunks keep their stamps, so snapshots
    /// go on sharing them.
    fn import(&mut self, source: &Table<'_, T>, mut on_change: impl FnMut(u32, &T, &T)) -> usize {
        let (zeros, mut copied) = ([T::zeroed(); CHUNK], 0);
        for chunk in 0..self.header.used_chunks.max(source.header.used_chunks).min(self.chunks.len()) {
            let from = source.group(chunk / GROUP).1.as_chunks::<CHUNK>().0.get(chunk % GROUP).unwrap_or(&zeros);
            let to = &mut self.items[chunk * CHUNK..][..CHUNK];
            if bytemuck::cast_slice::<T, u8>(to) != bytemuck::cast_slice::<T, u8>(from) {
                (0..CHUNK).for_each(|i| on_change((chunk * CHUNK + i) as u32, &to[i], &from[i]));
                to.copy_from_slice(from);
                copied += size_of_val(from);
                self.touch(chunk);
            }
        }
        copied
    }

    /// The sum of the chunks' hashes, each seeded with its index. Only chunks written since the last call are hashed.
    pub(crate) fn hash(&mut self) -> u64 {
        let mut whole = self.header.version;
        whole.hash_with(|| {
            (0..self.header.used_chunks.div_ceil(GROUP)).fold(0, |sum: u64, group| {
                let Version { stamp, hashed_stamp, .. } = self.groups[group];
                if hashed_stamp != stamp {
                    self.groups[group] = Version { stamp, hashed_stamp: stamp, hash: self.hash_group(group) };
                }
                sum.wrapping_add(self.groups[group].hash)
            })
        });
        self.header.version = whole;
        whole.hash
    }

    #[inline(never)]
    fn hash_group(&mut self, group: usize) -> u64 {
        #[cfg(feature = "alloc")]
        if let Some(Some(page)) = self.shared.get_mut(group) {
            // A shared page is read-only, so its chunks' hashes cannot be cached.
            return match Arc::get_mut(page) {
                Some(page) => hash_chunks(group, &mut page.content.chunks, &page.content.items),
                None => hash_chunks(group, &mut { page.content.chunks }, &page.content.items),
            };
        }
        let (start, end) = (group * GROUP, ((group + 1) * GROUP).min(self.chunks.len()));
        hash_chunks(group, &mut self.chunks[start..end], &self.items[start * CHUNK..])
    }

    /// A record past `items`: one of a saved copy's shared groups, or one that was never written.
    #[cfg(feature = "alloc")]
    #[cold]
    #[inline(never)]
    fn shared_or_zero(&self, index: usize) -> &T {
        static ZEROS: [u64; 64] = [0; 64];
        const { assert!(size_of::<T>() <= size_of::<[u64; 64]>()) };
        match self.shared.get(index / (GROUP * CHUNK)) {
            Some(Some(page)) => &page.content.items[index % (GROUP * CHUNK)],
            _ => bytemuck::from_bytes(&bytemuck::bytes_of(&ZEROS)[..size_of::<T>()]),
        }
    }
}

fn hash_chunks<T: Record>(group: usize, chunks: &mut [Version], items: &[T]) -> u64 {
    let places = (group * GROUP) as u64..;
    chunks.iter_mut().zip(items.chunks(CHUNK)).zip(places).fold(0, |sum: u64, ((version, records), place)| {
        sum.wrapping_add(version.hash_with(|| {
            let is_empty = bytemuck::cast_slice::<T, u8>(records).iter().all(|&byte| byte == 0);
            if is_empty { 0 } else { hash_records(records, place) }
        }))
    })
}

impl<T: Record> Index<u32> for Table<'_, T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        // A world's table never gets here, so to a step this is the bounds check that it would have had anyway.
        #[cfg(feature = "alloc")]
        if index as usize >= self.items.len() {
            return self.shared_or_zero(index as usize);
        }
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
