//! A list that is copied and hashed whole, when it has changed at all.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

#[cfg(feature = "alloc")]
use super::sharing::{Held, Sharing, Supply};
use super::{Buf, Memory, Record, Transfer, hash_records};
use crate::Error;

/// No list grows past this.
pub(crate) const MAX_LIST_LEN: usize = 1 << 23;
/// A saved copy on the heap shares a list that is larger than this.
const UNSHARED_BYTES: usize = 64 << 10;

pub(crate) struct List<'s, T> {
    items: Buf<'s, T>,
    len: usize,
    stamp: u64,
    clock: u64,
    hash: Option<u64>,
    /// What it holds, as a plural for messages.
    what: &'static str,
    /// Pushes that found no room since it was last cleared.
    refused: usize,
    /// A saved copy's items, if they are too many for `items`.
    #[cfg(feature = "alloc")]
    shared: Held<Vec<T>>,
    #[cfg(feature = "alloc")]
    sharing: Sharing<Vec<T>>,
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
            sharing: Sharing::new(Supply::new()),
        })
    }

    #[inline(always)]
    fn touch(&mut self) {
        self.clock += 1;
        self.stamp = self.clock;
        self.hash = None;
    }

    /// Names the present content, within one world.
    pub(crate) fn stamp(&self) -> u64 {
        self.stamp
    }

    /// As the slice's, without asking where the items are.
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
        let (what, needed, capacity) = (self.what, len.try_into().unwrap_or(u32::MAX), self.limit() as u32);
        if needed <= capacity { Ok(()) } else { Err(Error::OutOfRoom { what, needed, capacity }) }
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
        core::mem::swap(&mut self.items, other);
        self.len = len;
        self.touch();
    }

    /// Becomes equal to `source`, which is within its limit, and returns the bytes copied.
    pub(crate) fn copy_from(&mut self, source: &List<'_, T>, transfer: Transfer) -> usize {
        // A saved copy grows along with the world's list and not with what that holds, so that it need not grow later.
        let unshared = source.items.len().min(UNSHARED_BYTES / size_of::<T>());
        if transfer.is_save() && self.items.len() < unshared {
            self.items.resize(unshared);
        }
        self.refused = 0;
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
