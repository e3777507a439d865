//! A generational arena. The free list is part of the saved state, so ids come out the same after a rollback.

use core::ops::{Index, IndexMut};

use super::{Memory, Record, Table, Transfer, hash_records, record};
use crate::Error;
use crate::math::lanes::prefetch;

/// The index of nothing.
pub(crate) const NONE: u32 = u32::MAX;

record! {
    struct Slot {
        /// Odd while the slot is alive. It rises on each insertion and each removal.
        generation: u32,
        /// For a dead slot, the next on the free list.
        next_free: u32,
    }
}

record! {
    struct Counts {
        /// The high-water mark: no slot from this one on has been used.
        used: u32,
        alive: u32,
        /// The most recently freed slot, which is the next to be reused.
        first_free: u32,
    }
}

/// Records addressed by index and generation. A dead slot's record is all zeros, so it leaves no trace in the hash.
pub(crate) struct Pool<'s, T> {
    items: Table<'s, T>,
    slots: Table<'s, Slot>,
    counts: Counts,
    capacity: u32,
    what: &'static str,
}

impl<'s, T: Record> Pool<'s, T> {
    const EMPTY: Counts = Counts { used: 0, alive: 0, first_free: NONE };

    /// A pool of `what`, a plural for messages.
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: u32, what: &'static str) -> Result<Self, Error> {
        let (items, slots) = (Table::new(memory, capacity)?, Table::new(memory, capacity)?);
        Ok(Self { items, slots, counts: Self::EMPTY, capacity, what })
    }

    pub(crate) fn len(&self) -> u32 {
        self.counts.alive
    }

    /// Every slot's record.
    pub(crate) fn table(&self) -> &Table<'s, T> {
        &self.items
    }

    /// See [`Table::stamp`]. An import can change a generation and leave the record as it was.
    pub(crate) fn stamps(&self, group: usize) -> [u64; 2] {
        [self.items.stamp(group), self.slots.stamp(group)]
    }

    pub(crate) fn used(&self) -> u32 {
        self.counts.used
    }

    /// Refuses unless `count` more records fit.
    pub(crate) fn reserve(&self, count: usize) -> Result<(), Error> {
        if count > (self.capacity - self.counts.alive) as usize { Err(self.full()) } else { Ok(()) }
    }

    /// Makes room for `slots`, which is within the capacity.
    #[inline]
    pub(crate) fn grow(&mut self, slots: u32) {
        self.items.grow(slots);
        self.slots.grow(slots);
    }

    fn full(&self) -> Error {
        Error::Full { what: self.what, capacity: self.capacity }
    }

    pub(crate) fn insert(&mut self, item: T) -> Result<u32, Error> {
        self.reserve(1)?;
        let index = if self.counts.first_free == NONE { self.counts.used } else { self.counts.first_free };
        if index == self.counts.used {
            self.counts.used += 1;
            self.grow(self.counts.used);
        } else {
            self.counts.first_free = self.slots[index].next_free;
        }
        debug_assert!(!self.is_alive(index), "the free list holds only dead slots");
        self.slots[index] = Slot { generation: self.generation(index).wrapping_add(1), next_free: 0 };
        self.items[index] = item;
        self.counts.alive += 1;
        Ok(index)
    }

    pub(crate) fn remove(&mut self, index: u32) {
        debug_assert!(self.is_alive(index));
        self.slots[index] =
            Slot { generation: self.generation(index).wrapping_add(1), next_free: self.counts.first_free };
        self.items[index] = T::zeroed();
        self.counts.first_free = index;
        self.counts.alive -= 1;
    }

    #[inline]
    pub(crate) fn generation(&self, index: u32) -> u32 {
        self.slots[index].generation
    }

    /// Asks the CPU to bring a slot's generation into its cache.
    #[inline(always)]
    pub(crate) fn prefetch_generation(&self, index: u32) {
        prefetch(&self.slots[index].generation);
    }

    #[inline]
    pub(crate) fn is_alive(&self, index: u32) -> bool {
        index < self.counts.used && self.generation(index) % 2 == 1
    }

    /// The index that an id names, unless the id is stale.
    pub(crate) fn resolve(&self, what: &'static str, index: u32, generation: u32) -> Result<u32, Error> {
        if self.is_alive(index) && self.generation(index) == generation {
            Ok(index)
        } else {
            Err(Error::StaleId { what, index, generation })
        }
    }

    /// The live slots, in order.
    pub(crate) fn indices(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.counts.used).filter(|&index| self.is_alive(index))
    }

    /// The dead slots, in the order in which they will be reused.
    pub(crate) fn free_slots(&self) -> impl Iterator<Item = u32> + Clone {
        let some = |index: u32| (index != NONE).then_some(index);
        core::iter::successors(some(self.counts.first_free), move |&index| some(self.slots[index].next_free))
    }

    /// Empties the pool for loading `used` slots. Each must then be given to `load_alive` or `load_free` exactly once.
    pub(crate) fn begin_load(&mut self, used: u32) -> Result<(), Error> {
        if used > self.capacity {
            return Err(self.full());
        }
        self.grow(used);
        self.items.clear();
        self.slots.clear();
        self.counts = Counts { used, ..Self::EMPTY };
        Ok(())
    }

    fn load_slot(&mut self, index: u32, slot: Slot, alive: bool) -> Result<(), Error> {
        // A slot that is still all zeros has not been loaded. The exception is a dead one whose generation has wrapped
        // to zero and which links to slot 0. If that is listed twice, the count in `end_load` is wrong.
        if index >= self.counts.used || self.slots[index] != (Slot { generation: 0, next_free: 0 }) {
            return Err(Error::Damaged("a slot is out of range or listed twice"));
        }
        if (slot.generation % 2 == 1) != alive {
            return Err(Error::Damaged("a slot's generation does not match its state"));
        }
        self.slots[index] = slot;
        Ok(())
    }

    pub(crate) fn load_alive(&mut self, index: u32, generation: u32, item: T) -> Result<(), Error> {
        self.load_slot(index, Slot { generation, next_free: 0 }, true)?;
        self.items[index] = item;
        self.counts.alive += 1;
        Ok(())
    }

    /// Appends a slot to the free list, whose last slot so far is `previous`.
    pub(crate) fn load_free(&mut self, index: u32, generation: u32, previous: u32) -> Result<(), Error> {
        self.load_slot(index, Slot { generation, next_free: NONE }, false)?;
        if previous == NONE {
            self.counts.first_free = index;
        } else {
            self.slots[previous].next_free = index;
        }
        Ok(())
    }

    /// Refuses unless the free list has exactly the dead slots, and no cycle.
    pub(crate) fn end_load(&self) -> Result<(), Error> {
        let dead = (self.counts.used - self.counts.alive) as usize;
        let sound = self.free_slots().take(dead + 1).filter(|&index| !self.is_alive(index)).count() == dead
            && self.free_slots().nth(dead).is_none();
        if sound { Ok(()) } else { Err(Error::Damaged("a slot is neither alive nor free")) }
    }

    /// See [`Table::copy_from`].
    #[inline]
    pub(crate) fn copy_from(
        &mut self,
        source: &Pool<'_, T>,
        transfer: Transfer,
        on_change: impl FnMut(u32, &T, &T),
    ) -> usize {
        self.counts = source.counts;
        self.items.copy_from(&source.items, transfer, on_change)
            + self.slots.copy_from(&source.slots, transfer, |_, _, _| {})
    }

    pub(crate) fn hash(&mut self) -> u64 {
        hash_records(&[self.items.hash(), self.slots.hash(), hash_records(&[self.counts], 0)], 0)
    }
}

impl<T: Record> Index<u32> for Pool<'_, T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.items[index]
    }
}

/// Counts as a write.
impl<T: Record> IndexMut<u32> for Pool<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.items[index]
    }
}
