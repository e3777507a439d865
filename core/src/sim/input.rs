//! What a player does in one tick, and the inputs of all seats for one frame.

use serde::{Serialize, de::DeserializeOwned};

use super::SimError;
use crate::codec;

/// The most seats in a match.
pub const MAX_SEATS: usize = 64;
/// The largest input of one seat.
pub const MAX_INPUT_BYTES: usize = 32;
/// The largest encoded [`Command`](crate::Game::Command).
pub const MAX_COMMAND_BYTES: usize = 64;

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

fn copy_prefix(to: &mut [u8], from: &[u8]) {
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
/// If the layout has commands, each seat's follows: 0 for none or else its length plus one, then its bytes, padded.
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
    command_bytes: u8,
}

impl InputLayout {
    /// Checks both numbers against [`MAX_SEATS`] and [`MAX_INPUT_BYTES`].
    pub fn new(seats: usize, input_bytes: usize) -> Result<Self, SimError> {
        SimError::check_range("seats", seats, 1..=MAX_SEATS)?;
        SimError::check_range("input bytes", input_bytes, 0..=MAX_INPUT_BYTES)?;
        Ok(Self { seats: seats as u8, input_bytes: input_bytes as u8, command_bytes: 0 })
    }

    /// Gives each seat room for one command a frame, of up to [`MAX_COMMAND_BYTES`]. With 0 there are no commands.
    pub fn with_commands(self, command_bytes: usize) -> Result<Self, SimError> {
        SimError::check_range("command bytes", command_bytes, 0..=MAX_COMMAND_BYTES)?;
        Ok(Self { command_bytes: command_bytes as u8, ..self })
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

    /// The size of one frame's [`Inputs`].
    pub fn row_bytes(self) -> usize {
        self.command_offset(self.seats())
    }

    pub(super) fn check(self, given: Self) -> Result<(), SimError> {
        SimError::check_range("seats in the inputs", given.seats(), self.seats()..=self.seats())?;
        SimError::check_range("input bytes", given.input_bytes(), self.input_bytes()..=self.input_bytes())?;
        SimError::check_range("command bytes", given.command_bytes(), self.command_bytes()..=self.command_bytes())
    }

    fn offset(self, seat: usize) -> usize {
        self.seats().div_ceil(8) + seat * self.input_bytes()
    }

    fn command_offset(self, seat: usize) -> usize {
        self.offset(self.seats()) + seat * (self.command_bytes() + usize::from(self.command_bytes > 0))
    }

    fn command_slot(self, seat: usize) -> core::ops::Range<usize> {
        self.command_offset(seat)..self.command_offset(seat + 1)
    }
}

impl<'a> Inputs<'a> {
    /// Reads a row that [`as_bytes`](Self::as_bytes) gave.
    pub fn from_bytes(layout: InputLayout, row: &'a [u8]) -> Result<Self, SimError> {
        SimError::check_range("bytes in a frame's inputs", row.len(), layout.row_bytes()..=layout.row_bytes())?;
        Ok(Self { layout, row })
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
        let taken = seat < self.seats() && self.row[seat / 8] >> (seat % 8) & 1 == 1;
        taken.then(|| &self.row[self.layout.offset(seat)..self.layout.offset(seat + 1)])
    }

    /// One seat's input, or `None` if it is empty or does not exist.
    pub fn get<I: Input>(&self, seat: usize) -> Option<I> {
        self.bytes(seat).map(I::from_slice)
    }

    /// The encoded command that a seat gives on this frame, if any.
    pub fn command_bytes(&self, seat: usize) -> Option<&'a [u8]> {
        self.bytes(seat)?;
        let (len, bytes) = self.row[self.layout.command_slot(seat)].split_first()?;
        bytes.get(..usize::from(len.checked_sub(1)?))
    }

    /// The command that a seat gives on this frame, if any. Bytes that are no `C` count as none, on every machine
    /// alike; [`InputRow::set_command`] never writes such bytes.
    pub fn command<C: DeserializeOwned>(&self, seat: usize) -> Option<C> {
        codec::read_prefix("command", self.command_bytes(seat)?).ok()
    }
}

/// Builds one frame's [`Inputs`] without allocating.
#[derive(Clone, Debug)]
pub struct InputRow {
    layout: InputLayout,
    row: [u8; MAX_SEATS / 8 + MAX_SEATS * (MAX_INPUT_BYTES + 1 + MAX_COMMAND_BYTES)],
}

impl InputRow {
    /// A row in which every seat is empty.
    pub fn new(layout: InputLayout) -> Self {
        Self { layout, row: [0; _] }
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
        SimError::check_range("seat", seat, 0..=self.layout.seats() - 1)?;
        let bytes = &mut self.row[self.layout.offset(seat)..self.layout.offset(seat + 1)];
        bytes.fill(0);
        copy_prefix(bytes, input.unwrap_or_default());
        self.row[seat / 8] &= !(1 << (seat % 8));
        self.row[seat / 8] |= u8::from(input.is_some()) << (seat % 8);
        Ok(())
    }

    /// Gives a seat an encoded command, or takes its command away. It counts only while the seat has an input.
    pub fn set_command_bytes(&mut self, seat: usize, command: Option<&[u8]>) -> Result<(), SimError> {
        SimError::check_range("seat", seat, 0..=self.layout.seats() - 1)?;
        command.map_or(Ok(()), |command| self.layout.check_command(command.len()))?;
        let slot = &mut self.row[self.layout.command_slot(seat)];
        slot.fill(0);
        if let Some(command) = command {
            slot[0] = command.len() as u8 + 1;
            copy_prefix(&mut slot[1..], command);
        }
        Ok(())
    }

    /// Gives a seat a command. It counts only while the seat has an input. A command that would not be read back as it
    /// is, is refused with [`SimError::Field`].
    pub fn set_command<C: Serialize + DeserializeOwned>(&mut self, seat: usize, command: &C) -> Result<(), SimError> {
        let mut bytes = [0; MAX_COMMAND_BYTES];
        let len = codec::write("command", command, &mut bytes)?;
        // The cause comes first: a tag that is written as text also makes a command too large.
        codec::round_trip("command", command)?;
        self.layout.check_command(len)?;
        self.set_command_bytes(seat, Some(&bytes[..len]))
    }

    /// The row as it stands.
    pub fn inputs(&self) -> Inputs<'_> {
        Inputs { layout: self.layout, row: &self.row[..self.layout.row_bytes()] }
    }
}
