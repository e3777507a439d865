//! A sparse array over a stream's slots, in pages that exist only once one of their slots has been written.
//!
//! Memory and time therefore follow the slots in use, and not how high their numbers go. That matters most at the
//! viewer, where a datagram chooses the numbers.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::storage::Buf;
use crate::{Error, Memory};

/// Each kind starts on a multiple of this, so that the slots of a page have the same fields.
pub(super) const PAGE_SLOTS: u32 = 16;
const PAGE_LEN: usize = PAGE_SLOTS as usize;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Page {
    first_slot: u32,
    first_record: u32,
    first_cell: u32,
    fields: u32,
}

impl Page {
    fn records(&self) -> Range<usize> {
        self.first_record as usize..self.first_record as usize + PAGE_LEN
    }

    /// Where a slot's record and cells are.
    fn locate(&self, slot: u32) -> (usize, Range<usize>) {
        let offset = slot - self.first_slot;
        let first_cell = (self.first_cell + offset * self.fields) as usize;
        ((self.first_record + offset) as usize, first_cell..first_cell + self.fields as usize)
    }
}

/// A record `R` for each slot, and a cell `C` for each of its fields. Both start as zeros.
pub(super) struct Sparse<'s, R, C> {
    /// The first `pages` are in use, in order of slot. Records and cells lie in the order in which pages were added.
    directory: Buf<'s, Page>,
    pages: usize,
    records: Buf<'s, R>,
    cells: Buf<'s, C>,
    cells_used: usize,
}

impl<'s, R: Pod, C: Pod> Sparse<'s, R, C> {
    /// For up to `slots`, a whole number of pages, that have `cells` in all.
    pub(super) fn new(memory: &mut Memory<'s>, slots: usize, cells: usize) -> Result<Self, Error> {
        debug_assert!(slots.is_multiple_of(PAGE_LEN));
        Ok(Self {
            directory: memory.take_growing(slots / PAGE_LEN)?,
            pages: 0,
            records: memory.take_growing(slots)?,
            cells: memory.take_growing(cells)?,
            cells_used: 0,
        })
    }

    /// How many slots the pages hold.
    pub(super) fn len(&self) -> usize {
        self.pages * PAGE_LEN
    }

    /// A slot's record and cells, if its page exists.
    pub(super) fn get(&self, slot: u32) -> Option<(&R, &[C])> {
        let (record, cells) = self.directory[self.search(slot).ok()?].locate(slot);
        Some((&self.records[record], &self.cells[cells]))
    }

    /// The record and cells of a slot whose kind has `fields`. Its page is added if need be.
    pub(super) fn entry(&mut self, slot: u32, fields: usize) -> (&mut R, &mut [C]) {
        let (record, cells) = self.page(slot, fields).locate(slot);
        (&mut self.records[record], &mut self.cells[cells])
    }

    /// As [`entry`](Self::entry), for all the records of a slot's page.
    pub(super) fn page_entry(&mut self, slot: u32, fields: usize) -> &mut [R] {
        let page = self.page(slot, fields);
        &mut self.records[page.records()]
    }

    /// The first slot and the records of each page that holds any of `slots`, in order.
    pub(super) fn pages(&self, slots: Range<u32>) -> impl Iterator<Item = (u32, &[R])> {
        self.directory[self.span(&slots)].iter().map(|page| (page.first_slot, &self.records[page.records()]))
    }

    /// Each of `slots` whose page exists, in order, with its record and cells.
    pub(super) fn iter(&self, slots: Range<u32>) -> impl Iterator<Item = (u32, &R, &[C])> {
        self.directory[self.span(&slots)].iter().flat_map(move |page| {
            (slots.start.max(page.first_slot)..slots.end.min(page.first_slot + PAGE_SLOTS)).map(move |slot| {
                let (record, cells) = page.locate(slot);
                (slot, &self.records[record], &self.cells[cells])
            })
        })
    }

    /// Visits the record of each of `slots` whose page exists.
    pub(super) fn for_each_mut(&mut self, slots: Range<u32>, mut visit: impl FnMut(&mut R)) {
        for page in &self.directory[self.span(&slots)] {
            for slot in slots.start.max(page.first_slot)..slots.end.min(page.first_slot + PAGE_SLOTS) {
                visit(&mut self.records[page.locate(slot).0]);
            }
        }
    }

    fn search(&self, slot: u32) -> Result<usize, usize> {
        self.directory[..self.pages].binary_search_by_key(&(slot - slot % PAGE_SLOTS), |page| page.first_slot)
    }

    /// The places in the directory of the pages that hold any of `slots`.
    fn span(&self, slots: &Range<u32>) -> Range<usize> {
        if slots.is_empty() {
            return 0..0;
        }
        let start = self.search(slots.start).unwrap_or_else(|index| index);
        start..self.search(slots.end - 1).map_or_else(|index| index, |index| index + 1)
    }

    fn page(&mut self, slot: u32, fields: usize) -> Page {
        let index = self.search(slot).unwrap_or_else(|index| {
            self.insert(index, slot - slot % PAGE_SLOTS, fields);
            index
        });
        debug_assert_eq!(self.directory[index].fields as usize, fields);
        self.directory[index]
    }

    #[cold]
    fn insert(&mut self, index: usize, first_slot: u32, fields: usize) {
        // A schema has under 2^23 slots of at most 32 fields, so each offset fits a u32.
        let page = Page {
            first_slot,
            first_record: self.len() as u32,
            first_cell: self.cells_used as u32,
            fields: fields as u32,
        };
        (self.pages, self.cells_used) = (self.pages + 1, self.cells_used + fields * PAGE_LEN);
        let fits = self.directory.grow(self.pages) && self.records.grow(self.len()) && self.cells.grow(self.cells_used);
        debug_assert!(fits, "borrowed storage has room for every page of the schema");
        self.directory.copy_within(index..self.pages - 1, index + 1);
        self.directory[index] = page;
    }
}
