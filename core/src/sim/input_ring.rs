//! The inputs of a timeline's frames: one row for each of its slots.

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use super::input::command_ranges;
use super::{InputLayout, Inputs, SimError};
use crate::storage::{Buf, Memory};

pub(super) struct InputRing<'s> {
    layout: InputLayout,
    rows: Rows<'s>,
}

enum Rows<'s> {
    /// Every row has [`InputLayout::row_bytes`]. One that is shorter ends with a zero, which starts no command.
    Padded(Buf<'s, u8>),
    /// Every row is as long as its commands make it.
    #[cfg(feature = "alloc")]
    Growing(Vec<Vec<u8>>),
}

impl<'s> InputRing<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, layout: InputLayout, slots: usize) -> Result<Self, SimError> {
        #[cfg(feature = "alloc")]
        if memory.grows() {
            return Ok(Self { layout, rows: Rows::Growing(vec![vec![0; layout.fixed_bytes()]; slots]) });
        }
        Ok(Self { layout, rows: Rows::Padded(memory.take(slots * layout.row_bytes())?) })
    }

    /// A refusal changes nothing.
    pub(super) fn set(&mut self, slot: usize, inputs: Inputs) -> Result<(), SimError> {
        debug_assert_eq!(inputs.layout(), self.layout);
        let (bytes, stride) = (inputs.as_bytes(), self.layout.row_bytes());
        match &mut self.rows {
            Rows::Padded(rows) => {
                self.layout.check_borrowed(bytes.len())?;
                let (row, padding) = rows[slot * stride..][..stride].split_at_mut(bytes.len());
                row.copy_from_slice(bytes);
                padding.iter_mut().take(1).for_each(|end| *end = 0);
            }
            #[cfg(feature = "alloc")]
            Rows::Growing(rows) => {
                let row = &mut rows[slot];
                row.clear();
                // A slot keeps the room for ordinary commands, and gives back what a burst of 256 KiB took.
                row.shrink_to(stride.max(bytes.len()));
                row.reserve_exact(bytes.len());
                row.extend_from_slice(bytes);
            }
        }
        Ok(())
    }

    pub(super) fn get(&self, slot: usize) -> Inputs<'_> {
        let row = match &self.rows {
            Rows::Padded(rows) => {
                let stride = self.layout.row_bytes();
                let row = &rows[slot * stride..][..stride];
                &row[..command_ranges(self.layout, row).last().map_or(self.layout.fixed_bytes(), |entry| entry.1.end)]
            }
            #[cfg(feature = "alloc")]
            Rows::Growing(rows) => &rows[slot],
        };
        Inputs::from_valid_bytes(self.layout, row)
    }
}
