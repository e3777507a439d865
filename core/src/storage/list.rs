//! A bounded list that is copied and hashed whole, when it has changed at all.

use core::ops::{Deref, DerefMut};

use super::{Buf, Memory, Record, Stamps, hash_records};
use crate::Error;

pub(crate) struct List<'s, T> {
    items: Buf<'s, T>,
    len: usize,
    stamp: u64,
    clock: u64,
    hash: Option<u64>,
}

impl<'s, T: Record> List<'s, T> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: u32) -> Result<Self, Error> {
        Ok(Self { items: memory.take(capacity as usize)?, len: 0, stamp: 0, clock: 0, hash: None })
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

    pub(crate) fn capacity(&self) -> usize {
        self.items.len()
    }

    /// Appends `item` if there is room, and says whether there was.
    #[inline]
    #[must_use]
    pub(crate) fn push(&mut self, item: T) -> bool {
        let Some(slot) = self.items.get_mut(self.len) else { return false };
        *slot = item;
        self.len += 1;
        self.touch();
        true
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        if len < self.len {
            self.len = len;
            self.touch();
        }
    }

    /// Becomes a copy of `items`, which fit.
    pub(crate) fn assign(&mut self, items: &[T]) {
        self.items[..items.len()].copy_from_slice(items);
        self.len = items.len();
        self.touch();
    }

    /// Takes the first `len` items of `other`, which has the same capacity, by trading buffers.
    pub(crate) fn swap_in(&mut self, other: &mut Buf<'s, T>, len: usize) {
        core::mem::swap(&mut self.items, other);
        self.len = len;
        self.touch();
    }

    /// Becomes equal to `source`, which has the same capacity, and returns the bytes copied.
    pub(crate) fn copy_from(&mut self, source: &List<'_, T>, stamps: Stamps) -> usize {
        if stamps == Stamps::Shared && self.stamp == source.stamp {
            return 0;
        }
        self.items[..source.len].copy_from_slice(source);
        self.len = source.len;
        match stamps {
            Stamps::Renew => self.touch(),
            _ => self.stamp = source.stamp,
        }
        self.hash = source.hash;
        size_of_val::<[T]>(source)
    }

    pub(crate) fn hash(&mut self) -> u64 {
        *self.hash.get_or_insert_with(|| hash_records(&self.items[..self.len], 0))
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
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
