//! How many bytes a viewer may be sent.

use super::header::{HEADER_BYTES, MAX_DATAGRAM_BYTES};
use crate::Error;

/// Any one update or announcement fits a datagram of this size.
const MIN_DATAGRAM_BYTES: u32 = 256;
/// A header, and the end of an empty list of announcements and of updates.
pub(super) const EMPTY_BYTES: u32 = HEADER_BYTES as u32 + 1;

/// How many bytes a [`Sender`](super::Sender) may spend. What an update leaves is saved for later ones, up to one
/// datagram's worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Budget {
    pub(super) per_update: u32,
    pub(super) overhead: u32,
    pub(super) datagram: u32,
}

impl Budget {
    /// `bytes` for each call of [`Sender::send`](super::Sender::send): bytes a second, divided by updates a second.
    /// It must be at least 24 more than the overhead.
    pub const fn per_update(bytes: u32) -> Self {
        Self { per_update: bytes, overhead: 0, datagram: MAX_DATAGRAM_BYTES as u32 }
    }

    /// Charges each datagram for `bytes` more than its length, up to 1,200: the headers of IP, UDP and the transport.
    pub const fn overhead(self, bytes: u32) -> Self {
        Self { overhead: bytes, ..self }
    }

    /// Keeps each datagram within `bytes`, from 256 to 1,200, to leave room for a transport's header and tag.
    pub const fn datagram(self, bytes: u32) -> Self {
        Self { datagram: bytes, ..self }
    }

    pub(super) fn check(self) -> Result<(), Error> {
        let most = MAX_DATAGRAM_BYTES as u32;
        Error::check_count("a stream's datagram size", self.datagram, MIN_DATAGRAM_BYTES..=most)?;
        Error::check_count("a stream's overhead", self.overhead, 0..=most)?;
        // Every update sends at least an empty datagram. That must leave a byte to save, or no object would ever fit.
        Error::check_count("a stream's bytes per update", self.per_update, self.overhead + EMPTY_BYTES + 1..=u32::MAX)
    }
}
