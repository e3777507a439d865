//! The rows of consecutive frames.

use std::collections::VecDeque;

use tickback::Inputs;

use super::Row;

#[derive(Default)]
pub(crate) struct RowLog {
    first: u32,
    rows: VecDeque<Row>,
}

impl RowLog {
    pub(crate) fn starting_at(first: u32) -> Self {
        Self { first, rows: VecDeque::new() }
    }

    /// The frame of the next row.
    pub(crate) fn end(&self) -> u32 {
        self.first.saturating_add(self.rows.len() as u32)
    }

    pub(crate) fn get(&self, frame: u32) -> Option<Inputs<'_>> {
        self.rows.get(frame.checked_sub(self.first)? as usize).map(Row::inputs)
    }

    /// The rows that it holds from `frame` on.
    pub(crate) fn since(&self, frame: u32) -> impl Iterator<Item = Inputs<'_>> {
        self.rows.iter().skip(frame.saturating_sub(self.first) as usize).map(Row::inputs)
    }

    /// Adds the row if its frame is the next. A row never changes, so one that is known already is dropped.
    pub(crate) fn insert(&mut self, frame: u32, row: impl Into<Row>) {
        if frame == self.end() && frame < u32::MAX {
            self.rows.push_back(row.into());
        }
    }

    /// A log that ends before `frame` goes on from there.
    pub(crate) fn discard_before(&mut self, frame: u32) {
        self.rows.drain(..self.rows.len().min(frame.saturating_sub(self.first) as usize));
        self.first = self.first.max(frame);
    }
}
