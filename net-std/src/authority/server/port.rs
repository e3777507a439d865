//! A transport whose traffic is counted, and whose errors count as losses.

use std::io;

use crate::link::MAX_DATAGRAM_BYTES;
use crate::{PeerId, Stats, Transport};

pub(crate) struct Port<T> {
    pub(crate) transport: T,
    pub(crate) error: Option<io::Error>,
    pub(crate) stats: Stats,
    /// Whether traffic counts towards the rates in `stats`.
    pub(crate) playing: bool,
}

impl<T: Transport> Port<T> {
    pub(crate) fn new(transport: T) -> Self {
        Self { transport, error: None, stats: Stats::default(), playing: false }
    }

    pub(crate) fn send(&mut self, to: PeerId, datagram: &[u8]) {
        self.stats.sent.count(datagram.len(), self.playing);
        self.error = self.transport.send(to, datagram).err().or(self.error.take());
    }

    /// Hands on up to `limit` waiting datagrams, so that a flood cannot hold up a frame. The rest wait in the transport.
    /// `take` says whether a datagram was good.
    pub(crate) fn receive(&mut self, limit: usize, mut take: impl FnMut(&mut Self, PeerId, &[u8]) -> bool) {
        // One byte over, so that a datagram that was too large is not mistaken for its beginning.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        for _ in 0..limit {
            match self.transport.receive(&mut buffer) {
                Ok(Some((from, len))) => {
                    self.stats.received.count(len, self.playing);
                    let is_good = len <= MAX_DATAGRAM_BYTES && take(self, from, &buffer[..len]);
                    self.stats.rejected += u64::from(!is_good);
                }
                Ok(None) => break,
                // Windows reports an oversized datagram, or an earlier send to a closed port, in place of the next one.
                Err(error) => self.error = Some(error),
            }
        }
    }
}
