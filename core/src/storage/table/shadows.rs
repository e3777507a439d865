//! Copies of one table from several moments, which tell what has changed since each.

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use super::mirror::Mirror;
use super::{CHUNK, GROUP, Head, Table, UNSHARED, Version};
use crate::Error;
#[cfg(feature = "alloc")]
use crate::storage::sharing::Held;
use crate::storage::{Buf, Memory, Pages, Record};

/// On the heap they share what has not changed with each other and with the snapshots, as those do.
pub(crate) struct Shadows<'s, T> {
    heads: Buf<'s, Head>,
    groups: Pages<'s, Version>,
    chunks: Pages<'s, Version>,
    items: Pages<'s, T>,
    /// By page, and then by group.
    #[cfg(feature = "alloc")]
    shared: Vec<Held<super::Group<T>>>,
}

impl<'s, T: Record> Shadows<'s, T> {
    /// Room for `pages` copies of a table that uses up to `len` records.
    pub(crate) fn new(memory: &mut Memory<'s>, pages: usize, len: u32) -> Result<Self, Error> {
        let all = (len as usize).div_ceil(CHUNK);
        let (chunks, groups) = (memory.room(all).max(all.min(UNSHARED / CHUNK)), all.div_ceil(GROUP));
        Ok(Self {
            heads: memory.take(pages)?,
            groups: Pages::new(memory, pages, groups)?,
            chunks: Pages::new(memory, pages, chunks)?,
            items: Pages::new(memory, pages, chunks * CHUNK)?,
            #[cfg(feature = "alloc")]
            shared: vec![None; if chunks < all { pages * groups } else { 0 }],
        })
    }

    /// Makes `page` equal to `table`. `watch` sees each record's index, old value and new value in the chunks that
    /// differ.
    #[inline]
    pub(crate) fn follow(&mut self, page: usize, table: &Table<'_, T>, watch: impl FnMut(u32, &T, &T)) {
        let groups = &mut self.groups[page];
        let mirror = Mirror {
            #[cfg(feature = "alloc")]
            shared: self.shared.get_mut(page * groups.len()..).unwrap_or_default(),
            head: &mut self.heads[page],
            groups,
            chunks: &mut self.chunks[page],
            items: &mut self.items[page],
        };
        mirror.follow(table, watch);
    }
}
