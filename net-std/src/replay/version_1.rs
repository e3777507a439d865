//! Reads the rows of format version 1, in which every seat has a padded slot for a command.

use tickback::{InputLayout, InputRow, Inputs};

use super::rows::Rows;

/// The largest command size in a header of this version.
pub(super) const MAX_COMMAND_BYTES: usize = 64;

/// A slot is a byte, 0 for no command or else its length plus one, and then the command. As in the release that wrote
/// them, one with an impossible length or in an empty seat counts as none.
pub(super) fn read_rows(layout: InputLayout, packed: &[u8]) -> Option<Rows> {
    let slot_bytes = layout.command_bytes() + usize::from(layout.command_bytes() > 0);
    let stored_bytes = layout.fixed_bytes() + layout.seats() * slot_bytes;
    let (mut row, mut rows) = (InputRow::new(layout), Rows::default());
    for stored in unpack(packed, stored_bytes)?.chunks_exact(stored_bytes) {
        let (fixed, slots) = stored.split_at(layout.fixed_bytes());
        let inputs = Inputs::from_bytes(layout, fixed).ok()?;
        for seat in 0..layout.seats() {
            let slot = slots[seat * slot_bytes..][..slot_bytes].split_first();
            let command = slot.and_then(|(len, bytes)| bytes.get(..usize::from(len.checked_sub(1)?)));
            row.set(seat, inputs.bytes(seat)).and_then(|()| row.set_command_bytes(seat, command)).ok()?;
        }
        rows.push(row.inputs());
    }
    Some(rows)
}

/// Each group of eight bytes is stored as a mask of those that differ from the row before, followed by just those. The
/// row before the first counts as zeros. The result is at most eight times as long.
fn unpack(packed: &[u8], row_bytes: usize) -> Option<Vec<u8>> {
    let mut packed = packed.iter().copied();
    let mut rows = Vec::new();
    while let Some(mask) = packed.next() {
        for bit in 0..(row_bytes - rows.len() % row_bytes).min(8) {
            let above = rows.len().checked_sub(row_bytes).map_or(0, |above| rows[above]);
            rows.push(if mask >> bit & 1 == 1 { packed.next()? } else { above });
        }
    }
    rows.len().is_multiple_of(row_bytes).then_some(rows)
}
