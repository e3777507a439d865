//! What a player does in one tick, and the inputs of all seats for one frame.

use core::ops::Range;

use serde::de::DeserializeOwned;

use super::SimError;
use crate::codec;

/// The most seats in a match.
pub const MAX_SEATS: usize = 64;
/// The largest input of one seat.
pub const MAX_INPUT_BYTES: usize = 32;
/// The largest encoded [`Command`](crate::Game::Command).
pub const MAX_COMMAND_BYTES: usize = 4096;
/// What a row spends on each command's seat and length.
pub(super) const COMMAND_HEADER_BYTES: usize = 3;
/// The room for one frame's commands where there is no heap: 64 bytes from every seat, or one of the largest size.
pub(super) const BORROWED_COMMAND_BYTES: usize = MAX_SEATS * (COMMAND_HEADER_BYTES + 64);
const _: () = assert!(BORROWED_COMMAND_BYTES >= COMMAND_HEADER_BYTES + MAX_COMMAND_BYTES);

/// What one player does in one tick, with its fixed-size encoding.
///
/// All-zero bytes must mean "no input": that is what a seat holds until its first input arrives. Games always see an
/// input after a trip through its bytes, so an encoding that rounds cannot cause a desync.
///
/// ```
/// use tickback::{Input, Stick};
///
/// #[derive(Clone, Copy)]
/// struct Pad { stick: Stick, fire: bool }
///
/// impl Input for Pad {
///     type Bytes = [u8; 2];
///     fn to_bytes(self) -> [u8; 2] { [self.stick.to_bits(), self.fire as u8] }
///     fn from_bytes([stick, fire]: [u8; 2]) -> Self { Pad { stick: Stick::from_bits(stick), fire: fire != 0 } }
///     fn predict(self) -> Self { Pad { fire: false, ..self } }
///     fn merge(self, later: Self) -> Self { Pad { fire: self.fire || later.fire, ..later } }
/// }
/// ```
pub trait Input: Copy + 'static {
    /// The encoding: `[u8; N]`, with `N` up to [`MAX_INPUT_BYTES`].
    type Bytes: Default + AsRef<[u8]> + AsMut<[u8]>;

    /// Encodes the input.
    fn to_bytes(self) -> Self::Bytes;

    /// Decodes an input. The bytes come from other machines and from files, so every value must give some input.
    fn from_bytes(bytes: Self::Bytes) -> Self;

    /// The input of a player who does nothing new after this one. It stands in for inputs that have not arrived, and
    /// for ticks with no fresh local sample. The default repeats; clear one-off actions such as a shot.
    fn predict(self) -> Self {
        self
    }

    /// Joins two samples taken within one tick. The default keeps the later; combine buttons so that a tap shorter
    /// than a tick is not lost.
    fn merge(self, later: Self) -> Self {
        later
    }

    /// Decodes from a slice of any length, as if it were cut or padded with zeros to fit.
    fn from_slice(slice: &[u8]) -> Self {
        let mut bytes = Self::Bytes::default();
        copy_prefix(bytes.as_mut(), slice);
        Self::from_bytes(bytes)
    }
}

pub(super) fn copy_prefix(to: &mut [u8], from: &[u8]) {
    let len = to.len().min(from.len());
    to[..len].copy_from_slice(&from[..len]);
}

/// Raw bytes, for hosts that bring their own encoding.
impl<const N: usize> Input for [u8; N]
where
    Self: Default,
{
    type Bytes = Self;

    fn to_bytes(self) -> Self {
        self
    }

    fn from_bytes(bytes: Self) -> Self {
        bytes
    }
}

/// The inputs of every seat for one frame, as bytes. Each seat is empty or holds an input.
///
/// The encoding is one bit a seat, set if it is taken, rounded up to whole bytes; then each seat's input in order.
/// That much is always [`InputLayout::fixed_bytes`] long. The frame's commands follow, if it has any, by rising seat: a
/// byte for the seat plus one, the length as a little-endian `u16`, and the command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inputs<'a> {
    layout: InputLayout,
    row: &'a [u8],
}

/// How many seats a match has and how large each one's input and command are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputLayout {
    seats: u8,
    input_bytes: u8,
    command_bytes: u16,
}

impl InputLayout {
    /// Checks both numbers against [`MAX_SEATS`] and [`MAX_INPUT_BYTES`].
    pub fn new(seats: usize, input_bytes: usize) -> Result<Self, SimError> {
        SimError::check_range("seats", seats, 1..=MAX_SEATS)?;
        SimError::check_range("input bytes", input_bytes, 0..=MAX_INPUT_BYTES)?;
        Ok(Self { seats: seats as u8, input_bytes: input_bytes as u8, command_bytes: 0 })
    }

    /// Lets each seat give one command a frame, of up to [`MAX_COMMAND_BYTES`]. With 0 there are no commands.
    pub fn with_commands(self, command_bytes: usize) -> Result<Self, SimError> {
        SimError::check_range("command bytes", command_bytes, 0..=MAX_COMMAND_BYTES)?;
        Ok(Self { command_bytes: command_bytes as u16, ..self })
    }

    /// The size of the largest command.
    pub fn command_bytes(self) -> usize {
        self.command_bytes.into()
    }

    /// Refuses an encoded command of `len` bytes unless it fits. Only for Tickback's own crates.
    #[doc(hidden)]
    pub fn check_command(self, len: usize) -> Result<(), SimError> {
        let limit = self.command_bytes();
        if limit == 0 || len > limit { Err(SimError::CommandTooLarge { limit }) } else { Ok(()) }
    }

    /// The number of seats.
    pub fn seats(self) -> usize {
        self.seats.into()
    }

    /// The size of one seat's input.
    pub fn input_bytes(self) -> usize {
        self.input_bytes.into()
    }

    /// The size of one frame's [`Inputs`] when it has no commands.
    pub fn fixed_bytes(self) -> usize {
        self.input_range(self.seats()).start
    }

    /// What a [`Timeline`](crate::Timeline) on borrowed storage takes for one frame's [`Inputs`]. Beyond
    /// [`fixed_bytes`](Self::fixed_bytes), that is each seat's largest command and 3 bytes more, up to 4,288 bytes in all.
    pub fn row_bytes(self) -> usize {
        let each = if self.command_bytes == 0 { 0 } else { COMMAND_HEADER_BYTES + self.command_bytes() };
        self.fixed_bytes() + (self.seats() * each).min(BORROWED_COMMAND_BYTES)
    }

    pub(super) fn check(self, given: Self) -> Result<(), SimError> {
        SimError::check_range("seats in the inputs", given.seats(), self.seats()..=self.seats())?;
        SimError::check_range("input bytes", given.input_bytes(), self.input_bytes()..=self.input_bytes())?;
        SimError::check_range("command bytes", given.command_bytes(), self.command_bytes()..=self.command_bytes())
    }

    /// Refuses a row of `len` bytes unless it fits where there is no heap.
    pub(super) fn check_borrowed(self, len: usize) -> Result<(), SimError> {
        let what = "without the heap, one frame's command bytes";
        SimError::check_range(what, len - self.fixed_bytes(), 0..=BORROWED_COMMAND_BYTES)
    }

    pub(super) fn input_range(self, seat: usize) -> Range<usize> {
        let start = self.seats().div_ceil(8) + seat * self.input_bytes();
        start..start + self.input_bytes()
    }

    pub(super) fn is_taken(self, row: &[u8], seat: usize) -> bool {
        seat < self.seats() && row[seat / 8] >> (seat % 8) & 1 == 1
    }
}

impl<'a> Inputs<'a> {
    /// Reads a row that [`as_bytes`](Self::as_bytes) gave. Commands that are cut short, too large, out of order or
    /// from an empty seat are refused.
    pub fn from_bytes(layout: InputLayout, row: &'a [u8]) -> Result<Self, SimError> {
        let (mut end, mut next_seat) = (layout.fixed_bytes(), 0);
        for (seat, entry) in command_ranges(layout, row) {
            if seat < next_seat || !layout.is_taken(row, seat) {
                return Err(SimError::MisplacedCommand { seat });
            }
            layout.check_command(entry.len() - COMMAND_HEADER_BYTES)?;
            (end, next_seat) = (entry.end, seat + 1);
        }
        SimError::check_range("bytes in a frame's inputs", row.len(), end..=end)?;
        Ok(Self { layout, row })
    }

    pub(super) fn from_valid_bytes(layout: InputLayout, row: &'a [u8]) -> Self {
        debug_assert!(Self::from_bytes(layout, row).is_ok());
        Self { layout, row }
    }

    /// The encoded row.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.row
    }

    /// The number of seats and the size of an input.
    pub fn layout(&self) -> InputLayout {
        self.layout
    }

    /// The number of seats, empty ones included.
    pub fn seats(&self) -> usize {
        self.layout.seats()
    }

    /// One seat's bytes, or `None` if it is empty or does not exist.
    pub fn bytes(&self, seat: usize) -> Option<&'a [u8]> {
        self.layout.is_taken(self.row, seat).then(|| &self.row[self.layout.input_range(seat)])
    }

    /// One seat's input, or `None` if it is empty or does not exist.
    pub fn get<I: Input>(&self, seat: usize) -> Option<I> {
        self.bytes(seat).map(I::from_slice)
    }

    /// The encoded command that a seat gives on this frame, if any.
    pub fn command_bytes(&self, seat: usize) -> Option<&'a [u8]> {
        let (_, entry) = command_ranges(self.layout, self.row).find(|entry| entry.0 == seat)?;
        Some(&self.row[entry][COMMAND_HEADER_BYTES..])
    }

    /// The command that a seat gives on this frame, if any. Bytes that are no `C` count as none, on every machine
    /// alike; [`InputRow::set_command`](crate::InputRow::set_command) never writes such bytes.
    pub fn command<C: DeserializeOwned>(&self, seat: usize) -> Option<C> {
        codec::read_prefix("command", self.command_bytes(seat)?).ok()
    }
}

pub(super) fn command_header(seat: usize, len: usize) -> [u8; COMMAND_HEADER_BYTES] {
    debug_assert!(seat < MAX_SEATS && len <= MAX_COMMAND_BYTES);
    let [low, high] = (len as u16).to_le_bytes();
    [seat as u8 + 1, low, high]
}

/// The seat of each command in a row, and where it lies with its header. It stops at the first that has no seat or is
/// cut short.
pub(super) fn command_ranges(layout: InputLayout, row: &[u8]) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut start = layout.fixed_bytes();
    core::iter::from_fn(move || {
        let &[seat, low, high] = row.get(start..)?.first_chunk()?;
        let seat = usize::from(seat.checked_sub(1)?);
        let entry = start..start + COMMAND_HEADER_BYTES + usize::from(u16::from_le_bytes([low, high]));
        start = entry.end;
        (entry.end <= row.len()).then_some((seat, entry))
    })
}
