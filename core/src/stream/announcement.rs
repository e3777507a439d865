//! Brief events that travel beside the state, on a reliable ordered channel or an unreliable one: their wire format,
//! the sender's retransmission queue, and the receiver's reorder buffer.

use bytemuck::{Pod, Zeroable};

use super::Header;
use super::acks::{SentDatagrams, Status};
use crate::snapshot::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::storage::Buf;
use crate::{Error, Memory};

/// The longest [`Announcement`].
pub const MAX_ANNOUNCEMENT_BYTES: usize = 64;
/// The send window: how many announcements a sender keeps, counted from the oldest that is still pending.
pub(super) const WINDOW: u32 = 256;
/// An unreliable announcement that has found no room in this many updates is dropped.
const MAX_UNRELIABLE_WAIT: u8 = 4;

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

/// An announcement as the queues store it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Message {
    bytes: [u8; MAX_ANNOUNCEMENT_BYTES],
    frame: u32,
    /// The datagram that is carrying it, or zero.
    sequence: u32,
    /// Its sequence number among the reliable ones.
    number: u16,
    len: u8,
    reliable: u8,
    /// One until it is acknowledged, dropped or delivered, or if it is unreliable, sent.
    pending: u8,
    /// Updates for which it has been due.
    waited: u8,
    padding: [u8; 2],
}

impl Message {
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
        let mut message =
            Self { frame, number, len: len as u8, reliable: reliable.into(), pending: 1, ..Self::zeroed() };
        for byte in &mut message.bytes[..len as usize] {
            *byte = bits.take(8)? as u8;
        }
        Ok(message)
    }
}

pub(super) fn read(bits: &mut BitReader, header: &Header, mut visit: impl FnMut(&Message)) -> Result<(), Error> {
    while bits.flag()? {
        visit(&Message::read(bits, header)?);
    }
    Ok(())
}

/// The send window, as a ring. An announcement is addressed by its offset from the oldest.
pub(super) struct Outbox<'s> {
    messages: Buf<'s, Message>,
    /// A priority accumulator for each, as for objects.
    priorities: Buf<'s, u32>,
    oldest: u32,
    len: u32,
    next_number: u16,
}

impl<'s> Outbox<'s> {
    pub(super) fn new(memory: &mut Memory<'s>) -> Result<Self, Error> {
        let (messages, priorities) = (memory.take(WINDOW as usize)?, memory.take(WINDOW as usize)?);
        Ok(Self { messages, priorities, oldest: 0, len: 0, next_number: 0 })
    }

    fn index(&self, offset: u32) -> usize {
        ((self.oldest + offset) % WINDOW) as usize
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
        let mut message =
            Message { frame, number: self.next_number, len: len as u8, reliable, pending: 1, ..Message::zeroed() };
        message.bytes[..bytes.len()].copy_from_slice(bytes);
        (self.messages[index], self.priorities[index]) = (message, 0);
        self.next_number = self.next_number.wrapping_add(reliable.into());
        self.len += 1;
        Ok(())
    }

    /// Applies acknowledgements and losses, drops stale unreliable announcements, and slides the window.
    pub(super) fn retire(&mut self, sent: &SentDatagrams) {
        for offset in 0..self.len {
            let index = self.index(offset);
            let message = &mut self.messages[index];
            match sent.status(message.sequence) {
                Status::Received => message.pending = 0,
                Status::Lost => message.sequence = 0,
                Status::Unknown if message.reliable == 0 && message.waited >= MAX_UNRELIABLE_WAIT => {
                    message.pending = 0
                }
                Status::Unknown => {}
            }
        }
        while self.len > 0 && self.messages[self.index(0)].pending == 0 {
            (self.oldest, self.len) = ((self.oldest + 1) % WINDOW, self.len - 1);
        }
    }

    /// Adds `weight` to the priority of each that waits to be sent, and gives `due` its offset and priority.
    pub(super) fn accumulate_priority(&mut self, weight: u32, mut due: impl FnMut(u32, u32)) {
        for offset in 0..self.len {
            let index = self.index(offset);
            let (message, priority) = (&mut self.messages[index], &mut self.priorities[index]);
            if message.pending != 0 && message.sequence == 0 {
                (message.waited, *priority) = (message.waited.saturating_add(1), priority.saturating_add(weight));
                due(offset, *priority);
            }
        }
    }

    pub(super) fn write(&self, bits: &mut BitWriter, header: &Header, offsets: impl Iterator<Item = u32>) {
        for offset in offsets {
            bits.flag(true);
            self.messages[self.index(offset)].write(bits, header);
        }
        bits.flag(false);
    }

    /// A reliable one keeps its priority in case it is lost, since it blocks those after it.
    pub(super) fn mark_sent(&mut self, offset: u32, sequence: u32) {
        debug_assert!(offset < self.len);
        let index = self.index(offset);
        let message = &mut self.messages[index];
        (message.sequence, message.pending) = (sequence, message.reliable);
    }
}

/// The reorder buffer: reliable announcements wait here for the earlier ones.
pub(super) struct Inbox<'s> {
    messages: Buf<'s, Message>,
    next: u16,
}

impl<'s> Inbox<'s> {
    pub(super) fn new(memory: &mut Memory<'s>) -> Result<Self, Error> {
        Ok(Self { messages: memory.take(WINDOW as usize)?, next: 0 })
    }

    pub(super) fn accept(&mut self, message: &Message, deliver: &mut impl FnMut(Announcement)) {
        let index = |number: u16| usize::from(number) % WINDOW as usize;
        if message.reliable == 0 {
            return deliver(message.announcement());
        }
        // Anything outside the window is a repeat: 64 datagrams cannot span enough for the numbers to wrap.
        if u32::from(message.number.wrapping_sub(self.next)) < WINDOW {
            self.messages[index(message.number)] = *message;
        }
        while let ready @ Message { pending: 1, .. } = &mut self.messages[index(self.next)] {
            (ready.pending, self.next) = (0, self.next.wrapping_add(1));
            deliver(ready.announcement());
        }
    }
}
