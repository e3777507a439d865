//! A vector with a single stamp: any write makes the next save copy it whole, and the next checksum hash it whole.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

#[cfg(feature = "alloc")]
use super::sharing::{LockedPagePool, PagePool, PageRef};
use super::{Buf, Memory, Record, Transfer, check_room, hash_records};
use crate::Error;

/// No list grows past this.
pub(crate) const MAX_LIST_LEN: usize = 1 << 23;
/// A snapshot on the heap keeps a list up to this size in its own buffer, and a larger one in a shared page.
const UNSHARED_BYTES: usize = 64 << 10;

pub(crate) struct List<'s, T> {
    items: Buf<'s, T>,
    len: usize,
    /// The version of the present content. A restore brings back an older one.
    stamp: u64,
    /// The last stamp issued. It never goes back.
    clock: u64,
    /// Cached until the next write.
    hash: Option<u64>,
    /// What it holds, as a plural for messages.
    what: &'static str,
    /// Pushes that found no room since it was last cleared.
    refused: usize,
    /// A saved copy's items, if they are too many for `items`.
    #[cfg(feature = "alloc")]
    shared: PageRef<Vec<T>>,
    #[cfg(feature = "alloc")]
    sharing: LockedPagePool<Vec<T>>,
}

impl<'s, T: Record> List<'s, T> {
    /// A list of `what`, with `room` for that many if it cannot grow.
    pub(crate) fn new(memory: &mut Memory<'s>, room: u32, what: &'static str) -> Result<Self, Error> {
        Ok(Self {
            items: memory.take_growing(room as usize)?,
            len: 0,
            stamp: 0,
            clock: 0,
            hash: None,
            what,
            refused: 0,
            #[cfg(feature = "alloc")]
            shared: None,
            #[cfg(feature = "alloc")]
            sharing: LockedPagePool::new(PagePool::new()),
        })
    }

    #[inline(always)]
    fn touch(&mut self) {
        self.clock += 1;
        self.stamp = self.clock;
        self.hash = None;
    }

    /// The version of the present content. Stamps of different worlds cannot be compared.
    pub(crate) fn stamp(&self) -> u64 {
        self.stamp
    }

    /// Cheaper than the slice's `len`, which first checks for a shared page.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many items there is room for without growing.
    pub(crate) fn room(&self) -> usize {
        self.items.len()
    }

    /// The most items that it could ever hold.
    pub(crate) fn limit(&self) -> usize {
        if self.items.can_grow() { MAX_LIST_LEN } else { self.items.len() }
    }

    /// Refuses unless it could hold `len` items.
    pub(crate) fn check_room(&self, len: usize) -> Result<(), Error> {
        check_room(self.what, len.try_into().unwrap_or(u32::MAX), self.limit() as u32)
    }

    /// Refuses if any push has been refused since it was last cleared.
    pub(crate) fn check_complete(&self) -> Result<(), Error> {
        self.check_room(self.len.saturating_add(self.refused))
    }

    /// Makes room for `len` items, or as many as it can, and says whether that is all.
    #[inline]
    pub(crate) fn grow(&mut self, len: usize) -> bool {
        self.items.grow(len.min(self.limit())) && len <= self.items.len()
    }

    /// Appends `item` if there is room or it can be made, and says whether there was.
    #[inline]
    #[must_use]
    pub(crate) fn push(&mut self, item: T) -> bool {
        if self.len == self.items.len() && !self.grow(self.len + 1) {
            self.refused = self.refused.saturating_add(1);
            return false;
        }
        self.items[self.len] = item;
        self.len += 1;
        self.touch();
        true
    }

    /// Appends `item`, or counts it as refused, so that [`check_complete`](Self::check_complete) can report the total.
    pub(crate) fn push_or_count(&mut self, item: T) {
        let _ = self.push(item);
    }

    pub(crate) fn clear(&mut self) {
        self.refused = 0;
        self.truncate(0);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        if len < self.len {
            self.len = len;
            self.touch();
        }
    }

    /// Becomes a copy of `items`, which are within its limit.
    pub(crate) fn assign(&mut self, items: &[T]) {
        self.items.grow(items.len());
        self.items[..items.len()].copy_from_slice(items);
        self.len = items.len();
        self.touch();
    }

    /// Takes the first `len` items of `other`, which has the same room, by trading buffers.
    pub(crate) fn swap_in(&mut self, other: &mut Buf<'s, T>, len: usize) {
        debug_assert_eq!(self.items.len(), other.len());
        debug_assert!(len <= other.len());
        core::mem::swap(&mut self.items, other);
        self.len = len;
        self.touch();
    }

    /// Becomes equal to `source`, which is within its limit, and returns the bytes copied.
    pub(crate) fn copy_from(&mut self, source: &List<'_, T>, transfer: Transfer) -> usize {
        // A snapshot grows with the room of the world's list, not its length, so it allocates only when the world did.
        let unshared = source.items.len().min(UNSHARED_BYTES / size_of::<T>());
        if transfer.is_save() && self.items.len() < unshared {
            self.items.resize(unshared);
        }
        self.refused = 0;
        debug_assert!(transfer != Transfer::Restore || source.stamp <= self.clock, "the stamp is another list's");
        let is_equal = match transfer {
            Transfer::Save | Transfer::Restore => self.stamp == source.stamp,
            Transfer::Import => bytemuck::cast_slice::<T, u8>(self) == bytemuck::cast_slice::<T, u8>(source),
            Transfer::FirstSave => false,
        };
        if is_equal {
            return 0;
        }
        let copied = self.take_items(source, transfer);
        match transfer {
            Transfer::Import => self.touch(),
            _ => self.stamp = source.stamp,
        }
        (self.len, self.hash) = (source.len, source.hash);
        copied
    }

    /// Copies the items into its own buffer or, for a snapshot of a large list, takes a shared page of them.
    fn take_items(&mut self, source: &List<'_, T>, transfer: Transfer) -> usize {
        let bytes = size_of_val::<[T]>(source);
        if !transfer.is_save() {
            self.items.grow(source.len);
        }
        #[cfg(feature = "alloc")]
        {
            self.shared.take_if(|_| transfer == Transfer::FirstSave);
            if source.len > self.items.len() {
                let room = source.items.len();
                let update = |page: &mut Vec<T>| {
                    page.clear();
                    page.reserve_exact(room);
                    page.extend_from_slice(source);
                    bytes
                };
                return source.sharing.lock().save(
                    (0, source.stamp),
                    &mut self.shared,
                    || Vec::with_capacity(room),
                    update,
                );
            }
            if self.shared.is_some() {
                source.sharing.lock().release(self.shared.take());
            }
        }
        self.items[..source.len].copy_from_slice(source);
        bytes
    }

    pub(crate) fn hash(&mut self) -> u64 {
        let hash = self.hash.unwrap_or_else(|| hash_records(self, 0));
        *self.hash.insert(hash)
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        #[cfg(feature = "alloc")]
        if self.len > self.items.len()
            && let Some(page) = &self.shared
        {
            return &page.content;
        }
        &self.items[..self.len]
    }
}

/// Counts as a write.
impl<T: Record> DerefMut for List<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.touch();
        &mut self.items[..self.len]
    }
}
