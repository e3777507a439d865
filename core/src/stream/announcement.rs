//! Brief events that travel beside the state: their queue at each end, and their format.

use bytemuck::{Pod, Zeroable};

use super::Header;
use super::flight::{Fate, Flights};
use crate::snapshot::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::storage::Buf;
use crate::{Error, Memory};

/// The longest [`Announcement`].
pub const MAX_ANNOUNCEMENT_BYTES: usize = 64;
/// How many announcements a sender keeps, counted from the oldest that it is not done with.
pub(super) const WINDOW: u32 = 256;
/// An unreliable announcement that has found no room in this many updates is stale.
const PATIENCE: u8 = 4;

/// How hard a [`Sender`](super::Sender) tries with an announcement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// It arrives exactly once, after the reliable announcements before it.
    Reliable,
    /// It is sent at most once, and dropped if four updates in a row have no room for it.
    Unreliable,
}

/// A brief event, such as a sound or a kill, in the game's own encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Announcement<'a> {
    /// When it happened.
    pub frame: u32,
    /// What happened.
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Letter {
    bytes: [u8; MAX_ANNOUNCEMENT_BYTES],
    frame: u32,
    /// The datagram that is carrying it, or zero.
    sequence: u32,
    /// Counts the reliable ones.
    number: u16,
    len: u8,
    reliable: u8,
    /// Zero once a queue is done with it.
    open: u8,
    /// Updates for which it has been due.
    waited: u8,
    padding: [u8; 2],
}

impl Letter {
    fn announcement(&self) -> Announcement<'_> {
        Announcement { frame: self.frame, bytes: &self.bytes[..self.len.into()] }
    }

    fn write(&self, bits: &mut BitWriter, header: &Header) {
        if bits.flag(self.reliable != 0) {
            bits.put(self.number.into(), 16);
        }
        bits.count(zigzag((header.frame.wrapping_sub(self.frame) as i32).into()));
        bits.count(self.len.into());
        self.announcement().bytes.iter().for_each(|&byte| bits.put(byte.into(), 8));
    }

    fn read(bits: &mut BitReader, header: &Header) -> Result<Self, Error> {
        let reliable = bits.flag()?;
        let number = if reliable { bits.take(16)? as u16 } else { 0 };
        let (frame, len) = (header.frame.wrapping_sub(unzigzag(bits.count()?) as u32), bits.count()?);
        if len > MAX_ANNOUNCEMENT_BYTES as u64 {
            return Err(Error::Damaged("an announcement is longer than 64 bytes"));
        }
        let mut letter = Self { frame, number, len: len as u8, reliable: reliable.into(), open: 1, ..Self::zeroed() };
        for byte in &mut letter.bytes[..len as usize] {
            *byte = bits.take(8)? as u8;
        }
        Ok(letter)
    }
}

pub(super) fn read(bits: &mut BitReader, header: &Header, mut visit: impl FnMut(&Letter)) -> Result<(), Error> {
    while bits.flag()? {
        visit(&Letter::read(bits, header)?);
    }
    Ok(())
}

/// A ring of announcements. Each is known by its place, counted from the oldest.
pub(super) struct Outbox<'s> {
    letters: Buf<'s, Letter>,
    /// How urgent each has become, as for objects.
    urgencies: Buf<'s, u32>,
    oldest: u32,
    len: u32,
    next_number: u16,
}

impl<'s> Outbox<'s> {
    pub(super) fn new(memory: &mut Memory<'s>) -> Result<Self, Error> {
        let (letters, urgencies) = (memory.take(WINDOW as usize)?, memory.take(WINDOW as usize)?);
        Ok(Self { letters, urgencies, oldest: 0, len: 0, next_number: 0 })
    }

    fn index(&self, place: u32) -> usize {
        ((self.oldest + place) % WINDOW) as usize
    }

    pub(super) fn push(&mut self, frame: u32, bytes: &[u8], delivery: Delivery) -> Result<(), Error> {
        let len = bytes.len().try_into().unwrap_or(u32::MAX);
        Error::check_count("an announcement's length in bytes", len, 0..=MAX_ANNOUNCEMENT_BYTES as u32)?;
        if self.len == WINDOW {
            return Err(Error::Invalid(
                "the viewer is 256 announcements behind; announce fewer, raise its budget or drop it",
            ));
        }
        let (index, reliable) = (self.index(self.len), u8::from(delivery == Delivery::Reliable));
        let mut letter =
            Letter { frame, number: self.next_number, len: len as u8, reliable, open: 1, ..Letter::zeroed() };
        letter.bytes[..bytes.len()].copy_from_slice(bytes);
        (self.letters[index], self.urgencies[index]) = (letter, 0);
        self.next_number = self.next_number.wrapping_add(reliable.into());
        self.len += 1;
        Ok(())
    }

    /// Closes what has arrived or gone stale, and frees the room of the oldest.
    pub(super) fn settle(&mut self, flights: &Flights) {
        for place in 0..self.len {
            let index = self.index(place);
            let letter = &mut self.letters[index];
            match flights.fate(letter.sequence) {
                Fate::Received => letter.open = 0,
                Fate::Lost => letter.sequence = 0,
                Fate::Unknown if letter.reliable == 0 && letter.waited >= PATIENCE => letter.open = 0,
                Fate::Unknown => {}
            }
        }
        while self.len > 0 && self.letters[self.index(0)].open == 0 {
            (self.oldest, self.len) = ((self.oldest + 1) % WINDOW, self.len - 1);
        }
    }

    /// Makes those that are due more urgent by `weight`, and gives the place and urgency of each.
    pub(super) fn age(&mut self, weight: u32, mut due: impl FnMut(u32, u32)) {
        for place in 0..self.len {
            let index = self.index(place);
            let (letter, urgency) = (&mut self.letters[index], &mut self.urgencies[index]);
            if letter.open != 0 && letter.sequence == 0 {
                (letter.waited, *urgency) = (letter.waited.saturating_add(1), urgency.saturating_add(weight));
                due(place, *urgency);
            }
        }
    }

    pub(super) fn write(&self, bits: &mut BitWriter, header: &Header, places: impl Iterator<Item = u32>) {
        for place in places {
            bits.flag(true);
            self.letters[self.index(place)].write(bits, header);
        }
        bits.flag(false);
    }

    /// A reliable one keeps its urgency, since those after it wait for it.
    pub(super) fn mark_sent(&mut self, place: u32, sequence: u32) {
        let index = self.index(place);
        let letter = &mut self.letters[index];
        (letter.sequence, letter.open) = (sequence, letter.reliable);
    }
}

/// Holds reliable announcements that have overtaken an earlier one.
pub(super) struct Inbox<'s> {
    letters: Buf<'s, Letter>,
    next: u16,
}

impl<'s> Inbox<'s> {
    pub(super) fn new(memory: &mut Memory<'s>) -> Result<Self, Error> {
        Ok(Self { letters: memory.take(WINDOW as usize)?, next: 0 })
    }

    pub(super) fn accept(&mut self, letter: &Letter, deliver: &mut impl FnMut(Announcement)) {
        let index = |number: u16| usize::from(number) % WINDOW as usize;
        if letter.reliable == 0 {
            return deliver(letter.announcement());
        }
        // Anything outside the window is a repeat: 64 datagrams cannot span enough for the numbers to wrap.
        if u32::from(letter.number.wrapping_sub(self.next)) < WINDOW {
            self.letters[index(letter.number)] = *letter;
        }
        while let ready @ Letter { open: 1, .. } = &mut self.letters[index(self.next)] {
            (ready.open, self.next) = (0, self.next.wrapping_add(1));
            deliver(ready.announcement());
        }
    }
}
