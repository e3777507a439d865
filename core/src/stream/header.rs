//! The fixed-size parts of the format: the start of each datagram, and the viewer's acknowledgement.

use crate::snapshot::bits::{BitReader, BitWriter};
use crate::{Error, Fx};

/// No datagram of a stream, a session or a server is longer, so that none is fragmented on any usual path.
pub const MAX_DATAGRAM_BYTES: usize = 1200;
/// The length of an acknowledgement.
pub const ACK_BYTES: usize = 16;
pub(super) const HEADER_BYTES: usize = 22;
const VERSION: u16 = 2;

/// What every datagram says about the moment that it describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Which match.
    pub match_id: u32,
    /// The game's frame.
    pub frame: u32,
    /// Whether the game stands still.
    pub paused: bool,
    /// Steps a second, never zero.
    pub(super) rate: u8,
    /// The low bits of the world's step count, which is the clock that extrapolation follows.
    pub(super) step: u32,
    /// The hash of the schema.
    pub(super) schema: u32,
    /// Numbers the datagrams of one sender, from 1.
    pub(super) sequence: u32,
}

impl Header {
    /// Reads the start of a datagram, for example to learn that a new match has begun.
    pub fn read(datagram: &[u8]) -> Result<Self, Error> {
        if !(HEADER_BYTES..=MAX_DATAGRAM_BYTES).contains(&datagram.len()) {
            return Err(Error::Damaged("a stream's datagram has 22 to 1,200 bytes"));
        }
        let mut bits = BitReader::new(datagram);
        let (version, paused, rate) = (bits.take(7)? as u16, bits.flag()?, bits.take(8)? as u8);
        let mut word = || bits.take(32).map(|word| word as u32);
        let (match_id, frame, step, schema, sequence) = (word()?, word()?, word()?, word()?, word()?);
        if version > VERSION {
            return Err(Error::NewerFormat { found: version, supported: VERSION });
        }
        if version < VERSION || rate == 0 || sequence == 0 {
            return Err(Error::Damaged("they do not start like a datagram of this release's stream"));
        }
        Ok(Self { match_id, frame, paused, rate, step, schema, sequence })
    }

    pub(super) fn write(&self, bits: &mut BitWriter) {
        bits.put(VERSION.into(), 7);
        bits.flag(self.paused);
        bits.put(self.rate.into(), 8);
        for word in [self.match_id, self.frame, self.step, self.schema, self.sequence] {
            bits.put(word.into(), 32);
        }
    }

    /// Negative if the game has gone back to before `step`.
    pub(super) fn steps_since(&self, step: u32) -> Fx {
        Fx::from_int(self.step.wrapping_sub(step) as i32)
    }
}

/// A selective acknowledgement: which of the latest 64 datagrams a viewer has.
#[derive(Clone, Copy)]
pub(super) struct Ack {
    pub(super) match_id: u32,
    /// The highest sequence number received, or zero.
    pub(super) newest: u32,
    /// Bit `n` stands for `newest - n`.
    received: u64,
}

impl Ack {
    pub(super) fn new(match_id: u32) -> Self {
        Self { match_id, newest: 0, received: 0 }
    }

    /// Marks a datagram as received. Returns false for a duplicate, and for one too old to tell.
    pub(super) fn insert(&mut self, sequence: u32) -> bool {
        if sequence > self.newest {
            self.received = self.received.checked_shl(sequence - self.newest).unwrap_or(0);
            self.newest = sequence;
        }
        let new = 1u64.checked_shl(self.newest - sequence).unwrap_or(0) & !self.received;
        self.received |= new;
        new != 0
    }

    pub(super) fn sequences(self) -> impl Iterator<Item = u32> {
        (0..u64::BITS.min(self.newest))
            .filter(move |age| self.received >> age & 1 != 0)
            .map(move |age| self.newest - age)
    }

    pub(super) fn to_bytes(self) -> [u8; ACK_BYTES] {
        (u128::from(self.match_id) | u128::from(self.newest) << 32 | u128::from(self.received) << 64).to_le_bytes()
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, Error> {
        let bytes = bytes.try_into().map_err(|_| Error::Damaged("a stream's acknowledgement has 16 bytes"))?;
        let all = u128::from_le_bytes(bytes);
        Ok(Self { match_id: all as u32, newest: (all >> 32) as u32, received: (all >> 64) as u64 })
    }
}
