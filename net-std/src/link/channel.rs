//! What a connection does with genuine datagrams, however they are sealed: it numbers and times them, and carries
//! messages too large or too important for one.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Rejected;
use super::meter::{Echo, Meter};
use super::pieces::{Ack, Inbox, Outbox, Piece};

/// Pieces wait while the other end has been silent for this long.
const PIECE_SILENCE: Duration = Duration::from_secs(1);

/// What goes before the payload in each numbered datagram.
#[derive(Serialize, Deserialize)]
pub(super) struct Cover<'a> {
    echo: Echo,
    ack: Option<Ack>,
    #[serde(borrow)]
    pieces: Vec<Piece<'a>>,
}

/// The most bytes of messages that may wait in each direction.
#[derive(Clone, Copy)]
pub(crate) struct Queues {
    pub(crate) outgoing: usize,
    pub(crate) incoming: usize,
}

pub(crate) struct Channel {
    meter: Meter,
    outbox: Outbox,
    inbox: Inbox,
    pub(super) queues: Queues,
    now: Duration,
    heard_at: Duration,
}

impl Channel {
    pub(super) fn new(queues: Queues) -> Self {
        let (meter, outbox, inbox, now) = Default::default();
        Self { meter, outbox, inbox, queues, now, heard_at: now }
    }

    pub(crate) fn pass_time(&mut self, elapsed: Duration) {
        self.now = self.now.saturating_add(elapsed);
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

    /// The bytes of messages that have not been acknowledged.
    pub(crate) fn queued_bytes(&self) -> usize {
        self.outbox.len()
    }

    /// Whether every queued message has been acknowledged.
    pub(crate) fn is_flushed(&self) -> bool {
        self.queued_bytes() == 0
    }

    /// Whether messages are under way in either direction.
    pub(crate) fn is_busy(&self) -> bool {
        self.silent_for() < PIECE_SILENCE && (!self.is_flushed() || self.inbox.owes_ack())
    }

    /// Queues a message to arrive once, whole and in order, and says whether there was room.
    pub(crate) fn queue(&mut self, message: &[u8]) -> bool {
        self.outbox.push(message, self.queues.outgoing)
    }

    /// The next whole message. Call it after each datagram until it gives `None`.
    pub(crate) fn poll_message(&mut self) -> Option<Vec<u8>> {
        self.inbox.pop(self.queues.incoming)
    }

    /// Counts the other end as heard. If it is `another` program, all that concerned the last one is forgotten.
    pub(super) fn open(&mut self, another: bool) {
        if another {
            (self.meter, self.outbox, self.inbox) = Default::default();
        }
        self.heard_at = self.now;
    }

    pub(super) fn is_new(&self, number: u64) -> bool {
        self.meter.is_new(number)
    }

    /// Takes a genuine datagram, and says whether it is the newest so far.
    pub(super) fn arrive(&mut self, number: u64, cover: Cover) -> Result<bool, Rejected> {
        let newest = self.meter.arrive(number, cover.echo, self.now)?;
        self.heard_at = self.now;
        cover.ack.into_iter().for_each(|ack| self.outbox.acknowledge(ack));
        cover.pieces.into_iter().for_each(|piece| self.inbox.push(piece));
        Ok(newest)
    }

    /// Whether more pieces are due than should wait for the next regular datagram.
    pub(super) fn has_bulk(&self) -> bool {
        self.is_busy() && self.outbox.has_bulk(self.resend_before())
    }

    /// The number and cover of the next datagram, with the due pieces that fit in `room` bytes.
    pub(super) fn depart(&mut self, room: usize, repeat_small: bool) -> (u64, Cover<'_>) {
        let room = if self.is_busy() { room } else { 0 };
        let pieces = self.outbox.take_due(room, self.now, self.resend_before(), repeat_small);
        let (number, echo) = self.meter.depart(self.now);
        (number, Cover { echo, ack: self.inbox.ack(), pieces })
    }

    fn resend_before(&self) -> Duration {
        self.now.saturating_sub(self.meter.resend_after())
    }
}
