//! A ring buffer in a [`Table`], so that a save copies only the chunks written since the last.

use core::ops::Index;

use super::{MAX_LIST_LEN, Memory, Record, Table, Transfer, check_room, hash_records};
use crate::Error;

#[derive(Clone, Copy, Default)]
struct Ring {
    first: u32,
    len: u32,
    /// The length at which positions wrap. It doubles when the ring is full, and returns to zero when that is empty.
    size: u32,
    /// The sum of the items' hashes, which does not depend on where they lie.
    hash: u64,
}

pub(crate) struct Queue<'s, T> {
    items: Table<'s, T>,
    ring: Ring,
    /// The size in borrowed storage. A ring on the heap stops at this size before it grows further, so that a state
    /// with no more items can be restored into borrowed storage.
    room: u32,
    limit: u32,
    what: &'static str,
}

impl<'s, T: Record> Queue<'s, T> {
    /// A queue of `what`, a plural for messages, with `room` for that many if it cannot grow.
    pub(crate) fn new(memory: &mut Memory<'s>, room: u32, what: &'static str) -> Result<Self, Error> {
        let limit = if memory.grows() { MAX_LIST_LEN as u32 } else { room };
        Ok(Self { items: Table::new(memory, room)?, ring: Ring::default(), room, limit, what })
    }

    pub(crate) fn len(&self) -> u32 {
        self.ring.len
    }

    /// Zero if it is empty.
    pub(crate) fn hash(&self) -> u64 {
        self.ring.hash
    }

    /// Refuses unless it could hold `needed` items.
    pub(crate) fn check_room(&self, needed: u32) -> Result<(), Error> {
        check_room(self.what, needed, self.limit)
    }

    /// Refuses unless it could become a copy of `source`.
    pub(crate) fn check_room_for(&self, source: &Queue<'_, T>) -> Result<(), Error> {
        self.check_room(source.len())
    }

    /// Where in the table the item number `index` lies, counted from the oldest.
    fn position(&self, index: u32) -> u32 {
        let position = self.ring.first + index;
        if position < self.ring.size { position } else { position - self.ring.size }
    }

    /// The items from number `index` on, oldest first.
    pub(crate) fn iter_from(&self, index: u32) -> impl Iterator<Item = &T> + Clone {
        (index..self.len()).map(|index| &self[index])
    }

    /// As for a slice: the number of leading items for which `holds` is true.
    pub(crate) fn partition_point(&self, holds: impl Fn(&T) -> bool) -> u32 {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if holds(&self[middle]) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// Appends an item, for which there [is room](Self::check_room).
    pub(crate) fn push(&mut self, item: T) {
        debug_assert!(self.len() < self.limit);
        let Ring { first, len, size, .. } = self.ring;
        if len == size {
            self.ring.size = (2 * size).clamp(1, if size < self.room { self.room } else { self.limit });
            self.items.grow(self.ring.size);
            // The oldest items, which reached to the old end, move up to the new one.
            let shift = if first == 0 { 0 } else { self.ring.size - size };
            (first..size)
                .rev()
                .take_while(|_| shift > 0)
                .for_each(|position| self.items[position + shift] = self.items[position]);
            self.ring.first += shift;
        }
        let position = self.position(len);
        self.items[position] = item;
        (self.ring.len, self.ring.hash) = (len + 1, self.ring.hash.wrapping_add(hash_records(&[item], 0)));
    }

    pub(crate) fn set(&mut self, index: u32, item: T) {
        debug_assert!(index < self.len());
        let position = self.position(index);
        let [old, new] = [core::mem::replace(&mut self.items[position], item), item].map(|it| hash_records(&[it], 0));
        self.ring.hash = self.ring.hash.wrapping_sub(old).wrapping_add(new);
    }

    /// Keeps only the items from number `start` up to `end`.
    pub(crate) fn keep(&mut self, start: u32, end: u32) {
        debug_assert!(start <= end && end <= self.len());
        let gone = (0..start).chain(end..self.len());
        let hash = gone.fold(self.ring.hash, |hash, index| hash.wrapping_sub(hash_records(&[self[index]], 0)));
        let ring = Ring { first: self.position(start), len: end - start, hash, ..self.ring };
        self.ring = if ring.len == 0 { Ring::default() } else { ring };
        if self.ring.len <= self.room && self.room < self.ring.size {
            self.shrink_to_room();
        }
    }

    /// Repacks the ring to the size `room`. Whether a state fits borrowed storage must not depend on what it once held.
    fn shrink_to_room(&mut self) {
        let Ring { first, len, size, .. } = self.ring;
        // The oldest items move down: to the start, or to the new end if the newer ones have wrapped round.
        let oldest = len.min(size - first);
        let target = if oldest == len { 0 } else { self.room - oldest };
        (0..oldest).for_each(|index| self.items[target + index] = self.items[first + index]);
        (self.ring.first, self.ring.size) = (target, self.room);
    }

    /// Becomes equal to `source`, for which it has room, and returns the bytes copied.
    pub(crate) fn copy_from(&mut self, source: &Queue<'_, T>, transfer: Transfer) -> usize {
        self.ring = source.ring;
        if !transfer.is_save() {
            self.items.grow(self.ring.size);
        }
        self.items.copy_from(&source.items, transfer, |_, _, _| {})
    }
}

/// From the oldest.
impl<T: Record> Index<u32> for Queue<'_, T> {
    type Output = T;
    fn index(&self, index: u32) -> &T {
        debug_assert!(index < self.len());
        &self.items[self.position(index)]
    }
}
