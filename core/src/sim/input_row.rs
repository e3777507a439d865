//! Builds the inputs of one frame, in their canonical encoding.

use core::ops::Range;

use serde::{Serialize, de::DeserializeOwned};

use super::input::{BORROWED_COMMAND_BYTES, COMMAND_HEADER_BYTES, command_header, command_ranges, copy_prefix};
use super::{Input, InputLayout, Inputs, MAX_INPUT_BYTES, MAX_SEATS, SimError};
use crate::codec;

const INLINE_BYTES: usize = MAX_SEATS / 8 + MAX_SEATS * MAX_INPUT_BYTES + BORROWED_COMMAND_BYTES;

/// Builds one frame's [`Inputs`].
///
/// It does not allocate while its commands, with 3 bytes more for each, come to at most 4,288 bytes: one of the
/// largest size, or 64 bytes from every seat. Without the feature `alloc`, more are refused.
#[derive(Clone, Debug)]
pub struct InputRow {
    layout: InputLayout,
    /// The fixed part, the commands of taken seats by rising seat, and then those of empty seats, which wait there
    /// outside the [`Inputs`] in case the seat is taken.
    bytes: RowBytes,
}

impl InputRow {
    /// A row in which every seat is empty.
    pub fn new(layout: InputLayout) -> Self {
        Self { layout, bytes: RowBytes::zeroed(layout.fixed_bytes()) }
    }

    /// A row with `seats[i]` in seat `i`. Seats past the end of the slice are empty.
    pub fn from_seats<I: Input>(layout: InputLayout, seats: &[Option<I>]) -> Result<Self, SimError> {
        let mut row = Self::new(layout);
        for (seat, input) in seats.iter().enumerate() {
            row.set(seat, input.map(I::to_bytes).as_ref().map(AsRef::as_ref))?;
        }
        Ok(row)
    }

    /// Puts an encoded input in a seat, cut or padded with zeros to the layout's size, or empties the seat.
    pub fn set(&mut self, seat: usize, input: Option<&[u8]>) -> Result<(), SimError> {
        self.check_seat(seat)?;
        let (was_taken, row) = (self.is_taken(seat), self.bytes.as_mut_slice());
        let bytes = &mut row[self.layout.input_range(seat)];
        bytes.fill(0);
        copy_prefix(bytes, input.unwrap_or_default());
        if was_taken != input.is_some() {
            row[seat / 8] ^= 1 << (seat % 8);
            if let Some(entry) = self.find_command(seat) {
                self.bytes.as_mut_slice()[entry.start..].rotate_left(entry.len());
                self.sort_last_command(seat, entry.len());
            }
        }
        Ok(())
    }

    /// Gives a seat an encoded command, or takes its command away. It counts only while the seat has an input.
    pub fn set_command_bytes(&mut self, seat: usize, command: Option<&[u8]>) -> Result<(), SimError> {
        self.check_seat(seat)?;
        match command {
            Some(command) => self.make_room(seat, command.len())?.copy_from_slice(command),
            None => self.remove_command(seat),
        }
        Ok(())
    }

    /// Gives a seat a command. It counts only while the seat has an input. A command that would not be read back as it
    /// is, is refused with [`SimError::Field`].
    pub fn set_command<C: Serialize + DeserializeOwned>(&mut self, seat: usize, command: &C) -> Result<(), SimError> {
        // The cause comes first: a tag that is written as text also makes a command too large.
        codec::round_trip("command", command)?;
        self.check_seat(seat)?;
        // Measured and then written in place, so that no buffer for the largest command is on the stack.
        let len = codec::write("command", command, &mut [])?;
        codec::write("command", command, self.make_room(seat, len)?)?;
        Ok(())
    }

    /// The row as it stands.
    pub fn inputs(&self) -> Inputs<'_> {
        let row = self.bytes.as_slice();
        let waiting = command_ranges(self.layout, row).find(|(seat, _)| !self.is_taken(*seat));
        Inputs::from_valid_bytes(self.layout, &row[..waiting.map_or(row.len(), |(_, entry)| entry.start)])
    }

    fn check_seat(&self, seat: usize) -> Result<(), SimError> {
        SimError::check_range("seat", seat, 0..=self.layout.seats() - 1)
    }

    fn is_taken(&self, seat: usize) -> bool {
        self.layout.is_taken(self.bytes.as_slice(), seat)
    }

    fn find_command(&self, seat: usize) -> Option<Range<usize>> {
        command_ranges(self.layout, self.bytes.as_slice()).find(|entry| entry.0 == seat).map(|entry| entry.1)
    }

    fn remove_command(&mut self, seat: usize) {
        if let Some(entry) = self.find_command(seat) {
            let row = self.bytes.as_mut_slice();
            row.copy_within(entry.end.., entry.start);
            let len = row.len() - entry.len();
            self.bytes.resize(len);
        }
    }

    /// Replaces a seat's command with one of `len` bytes, for the caller to fill. A refusal changes nothing.
    fn make_room(&mut self, seat: usize, len: usize) -> Result<&mut [u8], SimError> {
        self.layout.check_command(len)?;
        let end = self.bytes.as_slice().len() - self.find_command(seat).map_or(0, |entry| entry.len());
        let entry_len = COMMAND_HEADER_BYTES + len;
        #[cfg(not(feature = "alloc"))]
        self.layout.check_borrowed(end + entry_len)?;
        self.remove_command(seat);
        self.bytes.resize(end + entry_len);
        self.bytes.as_mut_slice()[end..][..COMMAND_HEADER_BYTES].copy_from_slice(&command_header(seat, len));
        let start = self.sort_last_command(seat, entry_len);
        Ok(&mut self.bytes.as_mut_slice()[start + COMMAND_HEADER_BYTES..][..len])
    }

    /// One step of an insertion sort: moves `seat`'s entry from the end to its place, and returns where that starts.
    fn sort_last_command(&mut self, seat: usize, entry_len: usize) -> usize {
        let (row, order) = (self.bytes.as_slice(), |seat| (!self.is_taken(seat), seat));
        let next = command_ranges(self.layout, row).find(|entry| order(entry.0) >= order(seat));
        let start = next.expect("the seat's own entry is last").1.start;
        self.bytes.as_mut_slice()[start..].rotate_right(entry_len);
        start
    }
}

/// Bytes that move to the heap for good when they outgrow [`INLINE_BYTES`].
#[derive(Clone, Debug)]
struct RowBytes {
    inline: [u8; INLINE_BYTES],
    len: usize,
    /// Empty until then.
    #[cfg(feature = "alloc")]
    spilled: alloc::vec::Vec<u8>,
}

impl RowBytes {
    fn zeroed(len: usize) -> Self {
        Self {
            inline: [0; _],
            len,
            #[cfg(feature = "alloc")]
            spilled: alloc::vec::Vec::new(),
        }
    }

    fn as_slice(&self) -> &[u8] {
        #[cfg(feature = "alloc")]
        if !self.spilled.is_empty() {
            return &self.spilled;
        }
        &self.inline[..self.len]
    }

    fn as_mut_slice(&mut self) -> &mut [u8] {
        #[cfg(feature = "alloc")]
        if !self.spilled.is_empty() {
            return &mut self.spilled;
        }
        &mut self.inline[..self.len]
    }

    /// New bytes may hold anything.
    fn resize(&mut self, len: usize) {
        debug_assert!(len > 0, "a row has a byte for its taken seats");
        #[cfg(feature = "alloc")]
        if len > INLINE_BYTES || !self.spilled.is_empty() {
            if self.spilled.is_empty() {
                self.spilled.extend_from_slice(&self.inline[..self.len]);
            }
            self.spilled.resize(len, 0);
        }
        self.len = len;
    }
}
