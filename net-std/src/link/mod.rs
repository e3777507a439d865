//! One connection's datagrams: who is at the other end, whether a datagram is genuine and new, how long it took,
//! and messages too large or too important for one datagram.
//!
//! A link does no I/O, reads no clock and draws no random number. It knows nothing of what its payloads mean.

mod handshake;
mod meter;
mod pieces;
mod seal;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use handshake::Handshake;
pub(crate) use handshake::Nonce;
use meter::{Echo, Meter};
use pieces::{Ack, Inbox, Outbox, Piece};
pub use seal::Key;
use seal::TAG_BYTES;

/// No datagram is larger, so that none is fragmented on any usual path.
pub const MAX_DATAGRAM_BYTES: usize = 1200;
/// The most that a [`Head`] without pieces encodes to.
const HEAD_BYTES: usize = 36;
pub(crate) const MAX_PAYLOAD_BYTES: usize = MAX_DATAGRAM_BYTES - HEAD_BYTES - TAG_BYTES;
/// A new program at the other end takes over only once the old one has been silent for this long.
const TAKEOVER_SILENCE: Duration = Duration::from_millis(500);
/// Pieces wait while the other end has been silent for this long.
const PIECE_SILENCE: Duration = Duration::from_secs(1);

/// The start of a datagram. The payload follows it, and then the tag.
#[derive(Serialize, Deserialize)]
enum Head<'a> {
    Hello {
        from: Nonce,
        to: Option<Nonce>,
    },
    Data {
        number: u64,
        echo: Echo,
        ack: Option<Ack>,
        #[serde(borrow)]
        pieces: Vec<Piece<'a>>,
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
    meter: Meter,
    outbox: Outbox,
    inbox: Inbox,
    queue_bytes: usize,
    now: Duration,
    heard_at: Duration,
}

impl Link {
    /// `nonce` must differ from that of every other link under `key`. At most `queue_bytes` of messages wait in each
    /// direction.
    pub(crate) fn new(key: Key, nonce: Nonce, queue_bytes: usize) -> Self {
        let (meter, outbox, inbox, now) = Default::default();
        Self { key, handshake: Handshake::new(nonce), meter, outbox, inbox, queue_bytes, now, heard_at: now }
    }

    pub(crate) fn pass_time(&mut self, elapsed: Duration) {
        self.now = self.now.saturating_add(elapsed);
    }

    pub(crate) fn is_open(&self) -> bool {
        self.handshake.remote().is_some()
    }

    pub(crate) fn silent_for(&self) -> Duration {
        self.now - self.heard_at
    }

    /// Whether datagrams have got through both ways within `period`.
    pub(crate) fn answered_within(&self, period: Duration) -> bool {
        self.meter.answered().is_some_and(|sent_at| self.now - sent_at < period)
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.meter.round_trip()
    }

    /// How many of the other end's datagrams have not come.
    pub(crate) fn lost(&self) -> u64 {
        self.meter.lost()
    }

    /// Whether every queued message has been acknowledged.
    pub(crate) fn is_flushed(&self) -> bool {
        self.outbox.len() == 0
    }

    /// Whether messages are under way in either direction.
    pub(crate) fn is_busy(&self) -> bool {
        self.silent_for() < PIECE_SILENCE && (!self.is_flushed() || self.inbox.owes_ack())
    }

    /// Queues a message to arrive once, whole and in order, and says whether there was room.
    pub(crate) fn queue(&mut self, message: &[u8]) -> bool {
        self.outbox.push(message, self.queue_bytes)
    }

    /// The next whole message. Call it after each [`receive`](Self::receive) until it gives `None`.
    pub(crate) fn poll_message(&mut self) -> Option<Vec<u8>> {
        self.inbox.pop(self.queue_bytes)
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
        let Ok((Head::Data { number, echo, ack, pieces }, payload)) = postcard::take_from_bytes(body) else {
            return Err(Rejected);
        };
        let restarted = self.open_to(from)?;
        let newest = self.meter.arrive(number, echo, self.now)?;
        self.heard_at = self.now;
        ack.into_iter().for_each(|ack| self.outbox.acknowledge(ack));
        pieces.into_iter().for_each(|piece| self.inbox.push(piece));
        Ok(Arrival { payload, newest, restarted })
    }

    /// Makes `remote` the other end, and says whether it replaces another.
    fn open_to(&mut self, remote: Nonce) -> Result<bool, Rejected> {
        let replaces = match self.handshake.remote() {
            Some(known) if known == remote => return Ok(false),
            Some(_) if self.silent_for() < TAKEOVER_SILENCE => return Err(Rejected),
            known => known.is_some(),
        };
        if replaces {
            (self.meter, self.outbox, self.inbox) = Default::default();
        }
        self.handshake.accept(remote);
        self.heard_at = self.now;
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
        (self.is_busy() && self.outbox.has_bulk(self.resend_before())).then(|| self.build(&[], false))?
    }

    fn resend_before(&self) -> Duration {
        self.now.saturating_sub(self.meter.resend_after())
    }

    fn build(&mut self, payload: &[u8], repeat_small: bool) -> Option<Vec<u8>> {
        let nonces = [self.handshake.own(), self.handshake.remote()?];
        let room = MAX_PAYLOAD_BYTES.checked_sub(payload.len())?;
        let room = if self.is_busy() { room } else { 0 };
        let pieces = self.outbox.take_due(room, self.now, self.resend_before(), repeat_small);
        let (number, echo) = self.meter.depart(self.now);
        let mut body = encode(&Head::Data { number, echo, ack: self.inbox.ack(), pieces });
        body.extend(payload);
        Some(self.key.seal(Some(nonces), body))
    }
}

/// The postcard bytes of one of the protocol's own types, all of which it can encode.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}

#[cfg(test)]
mod tests;
