//! The recent confirmed inputs. The logs of a group's members are prefixes of each other, and a log may run ahead of
//! its timeline with rows that another machine confirmed.

use std::collections::VecDeque;

use tickback::{InputLayout, Inputs};

use super::wire::Rows;
use crate::replay::{pack, unpack};

/// Rows kept behind the timeline, for members and joiners whose logs are shorter.
pub(super) const KEPT_FRAMES: u32 = 512;
/// Rows that may wait to be played: two minutes at 60 Hz.
const MAX_BACKLOG: usize = 7200;

pub(super) struct Log {
    layout: InputLayout,
    first: u32,
    rows: VecDeque<Box<[u8]>>,
}

impl Log {
    pub(super) fn new(layout: InputLayout, first: u32) -> Self {
        Self { layout, first, rows: VecDeque::new() }
    }

    pub(super) fn end(&self) -> u32 {
        self.first.saturating_add(self.rows.len() as u32)
    }

    pub(super) fn get(&self, frame: u32) -> Option<Inputs<'_>> {
        Inputs::from_bytes(self.layout, self.rows.get(frame.checked_sub(self.first)? as usize)?).ok()
    }

    /// Notes that the timeline has confirmed `frame` with these inputs.
    pub(super) fn confirm(&mut self, frame: u32, inputs: Inputs) {
        if frame == self.end() {
            self.rows.push_back(inputs.as_bytes().into());
        }
        if frame - self.first >= KEPT_FRAMES {
            self.rows.pop_front();
            self.first += 1;
        }
    }

    /// The rows of the frames from `first` up to `end`, if they are still held.
    pub(super) fn between(&self, first: u32, end: u32) -> Option<Rows> {
        let (skipped, len) = (first.checked_sub(self.first)? as usize, end.checked_sub(first)? as usize);
        let rows: Vec<u8> = self.rows.iter().skip(skipped).take(len).flatten().copied().collect();
        Some(Rows { first, packed: pack(&rows, self.layout.row_bytes()) })
    }

    /// Adds the rows that are new, or gives `None` if they do not follow on or are too many.
    pub(super) fn extend(&mut self, rows: &Rows) -> Option<()> {
        let (known, row_bytes) = (self.end().checked_sub(rows.first)? as usize, self.layout.row_bytes());
        let bytes = unpack(&rows.packed, row_bytes)?;
        let new = bytes.chunks_exact(row_bytes).skip(known);
        (self.rows.len() + new.len() <= KEPT_FRAMES as usize + MAX_BACKLOG)
            .then(|| self.rows.extend(new.map(Box::from)))
    }
}
