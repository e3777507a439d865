//! One connection's datagrams: who is at the other end, whether a datagram is genuine and new, how long it took,
//! and messages too large or too important for one datagram.
//!
//! A [`Link`] joins two peers under a shared key. A [`Tunnel`] joins a client to a server under keys of their own, and
//! `door` opens one. Both seal a [`Channel`]. They do no I/O, read no clock and know nothing of what their payloads mean.

mod channel;
pub(crate) mod door;
mod handshake;
mod meter;
mod pieces;
mod seal;
mod tunnel;

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use serde::{Deserialize, Serialize};
pub(crate) use tickback::stream::MAX_DATAGRAM_BYTES;

use channel::Cover;
pub(crate) use channel::{Channel, Queues};
use handshake::Handshake;
pub(crate) use handshake::Nonce;
pub use seal::Key;
use seal::TAG_BYTES;
pub(crate) use tunnel::Tunnel;

/// The most that a [`Head`] without pieces encodes to.
const HEAD_BYTES: usize = 36;
pub(crate) const MAX_PAYLOAD_BYTES: usize = MAX_DATAGRAM_BYTES - HEAD_BYTES - TAG_BYTES;
/// A new program at the other end takes over only once the old one has been silent for this long.
pub(crate) const TAKEOVER_SILENCE: Duration = Duration::from_millis(500);

/// The start of a datagram. The payload follows it, and then the tag.
#[derive(Serialize, Deserialize)]
enum Head<'a> {
    Hello {
        from: Nonce,
        to: Option<Nonce>,
    },
    Data {
        number: u64,
        #[serde(borrow)]
        cover: Cover<'a>,
    },
}

/// A datagram was damaged, foreign, repeated or malformed. It has changed nothing.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rejected;

/// What a genuine datagram held.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Arrival<'a> {
    pub(crate) payload: &'a [u8],
    /// No later datagram has overtaken it.
    pub(crate) newest: bool,
    /// It is the first from a new program at the other end. Messages queued for the old one are gone.
    pub(crate) restarted: bool,
}

pub(crate) struct Link {
    key: Key,
    handshake: Handshake,
    channel: Channel,
}

impl Link {
    /// `nonce` must differ from that of every other link under `key`. At most `queue_bytes` of messages wait in each
    /// direction.
    pub(crate) fn new(key: Key, nonce: Nonce, queue_bytes: usize) -> Self {
        let channel = Channel::new(Queues { outgoing: queue_bytes, incoming: queue_bytes });
        Self { key, handshake: Handshake::new(nonce), channel }
    }

    /// Datagrams made with the old key are dropped from now on. What they carried of messages is sent again.
    pub(crate) fn set_key(&mut self, key: Key) {
        self.key = key;
    }

    pub(crate) fn is_open(&self) -> bool {
        self.handshake.remote().is_some()
    }

    pub(crate) fn receive<'a>(&mut self, datagram: &'a [u8]) -> Result<Arrival<'a>, Rejected> {
        let own = self.handshake.own();
        if let Some(body) = self.key.open(None, datagram) {
            let Ok((Head::Hello { from, to }, [])) = postcard::take_from_bytes(body) else { return Err(Rejected) };
            let proven = self.handshake.hear_hello(from, to)?;
            return Ok(Arrival { restarted: proven && self.open_to(from)?, ..Arrival::default() });
        }
        let opened = |from| Some((from, self.key.open(Some([from, own]), datagram)?));
        let (from, body) = self.handshake.senders().find_map(opened).ok_or(Rejected)?;
        let Ok((Head::Data { number, cover }, payload)) = postcard::take_from_bytes(body) else {
            return Err(Rejected);
        };
        let restarted = self.open_to(from)?;
        let newest = self.channel.arrive(number, cover)?;
        Ok(Arrival { payload, newest, restarted })
    }

    /// Makes `remote` the other end, and says whether it replaces another.
    fn open_to(&mut self, remote: Nonce) -> Result<bool, Rejected> {
        let replaces = match self.handshake.remote() {
            Some(known) if known == remote => return Ok(false),
            Some(_) if self.silent_for() < TAKEOVER_SILENCE => return Err(Rejected),
            known => known.is_some(),
        };
        self.channel.open(replaces);
        self.handshake.accept(remote);
        Ok(replaces)
    }

    /// Whether the other end has called, and waits for a [`hello`](Self::hello).
    pub(crate) fn owes_hello(&self) -> bool {
        self.handshake.owes_hello()
    }

    /// A datagram that calls the other end, or answers its call.
    pub(crate) fn hello(&mut self) -> Vec<u8> {
        let head = Head::Hello { from: self.handshake.own(), to: self.handshake.answer() };
        self.key.seal(None, encode(&head))
    }

    /// A datagram with `payload`, and any pieces that are due and fit. `None` until the link is open, or if the payload
    /// exceeds [`MAX_PAYLOAD_BYTES`].
    pub(crate) fn datagram(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        self.build(payload, true)
    }

    /// A datagram of pieces alone, if some are due that [`datagram`](Self::datagram) had no room for.
    pub(crate) fn overflow(&mut self) -> Option<Vec<u8>> {
        self.channel.has_bulk().then(|| self.build(&[], false))?
    }

    fn build(&mut self, payload: &[u8], repeat_small: bool) -> Option<Vec<u8>> {
        let nonces = [self.handshake.own(), self.handshake.remote()?];
        let (number, cover) = self.channel.depart(MAX_PAYLOAD_BYTES.checked_sub(payload.len())?, repeat_small);
        let mut body = encode(&Head::Data { number, cover });
        body.extend(payload);
        Some(self.key.seal(Some(nonces), body))
    }
}

impl Deref for Link {
    type Target = Channel;

    fn deref(&self) -> &Channel {
        &self.channel
    }
}

impl DerefMut for Link {
    fn deref_mut(&mut self) -> &mut Channel {
        &mut self.channel
    }
}

/// The postcard bytes of one of the protocol's own types, all of which it can encode.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}

#[cfg(test)]
mod tests;
