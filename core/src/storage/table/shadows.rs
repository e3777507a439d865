//! Shadow copies of one table, one for each recent step. Bringing a copy up to date reports the records that differ,
//! which is how step reuse finds what a rollback changed.

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use super::sync::SyncTarget;
use super::{CHUNK, GROUP, Header, Table, UNSHARED_RECORDS, Version};
use crate::Error;
#[cfg(feature = "alloc")]
use crate::storage::sharing::PageRef;
use crate::storage::{Buf, Memory, Pages, Record};

/// On the heap, the copies share unchanged pages with each other and with the snapshots.
pub(crate) struct Shadows<'s, T> {
    headers: Buf<'s, Header>,
    groups: Pages<'s, Version>,
    chunks: Pages<'s, Version>,
    items: Pages<'s, T>,
    /// By page, and then by group.
    #[cfg(feature = "alloc")]
    shared: Vec<PageRef<super::Group<T>>>,
}

impl<'s, T: Record> Shadows<'s, T> {
    /// Room for `pages` copies of a table that uses up to `len` records.
    pub(crate) fn new(memory: &mut Memory<'s>, pages: usize, len: u32) -> Result<Self, Error> {
        let all = (len as usize).div_ceil(CHUNK);
        let (chunks, groups) = (memory.room(all).max(all.min(UNSHARED_RECORDS / CHUNK)), all.div_ceil(GROUP));
        Ok(Self {
            headers: memory.take(pages)?,
            groups: Pages::new(memory, pages, groups)?,
            chunks: Pages::new(memory, pages, chunks)?,
            items: Pages::new(memory, pages, chunks * CHUNK)?,
            #[cfg(feature = "alloc")]
            shared: vec![None; if chunks < all { pages * groups } else { 0 }],
        })
    }

    /// Makes `page` equal to `table`. `on_change` sees each record's index, old value and new value in the chunks that
    /// differ.
    #[inline]
    pub(crate) fn follow(&mut self, page: usize, table: &Table<'_, T>, on_change: impl FnMut(u32, &T, &T)) {
        let groups = &mut self.groups[page];
        let target = SyncTarget {
            #[cfg(feature = "alloc")]
            shared: self.shared.get_mut(page * groups.len()..).unwrap_or_default(),
            header: &mut self.headers[page],
            groups,
            chunks: &mut self.chunks[page],
            items: &mut self.items[page],
        };
        target.sync_from(table, on_change);
    }
}
