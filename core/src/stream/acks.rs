//! Acknowledgement tracking and loss detection at the sender, and from those, which version of each slot the viewer
//! has.
//!
//! There is no retransmission timer. A datagram is lost once the viewer has acknowledged one from a later update but
//! not it. Those of one update leave together, so their order of arrival says nothing.

use bytemuck::{Pod, Zeroable};

use super::header::Ack;
use super::scene::Slot;
use crate::storage::Buf;
use crate::{Error, Memory};

/// How many sent datagrams are remembered. An older one counts as lost.
const SENT_HISTORY: u32 = 1024;
/// With this many unacknowledged, the sender sends only empty datagrams, so that it does not forget those in flight.
const MAX_IN_FLIGHT: u32 = SENT_HISTORY / 2;

pub(super) enum Status {
    Unknown,
    Received,
    Lost,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SentDatagram {
    /// The sequence number of the last datagram of the update before.
    previous_update_end: u32,
    received: u32,
}

/// The latest `SENT_HISTORY` datagrams, in a ring indexed by sequence number.
pub(super) struct SentDatagrams<'s> {
    ring: Buf<'s, SentDatagram>,
    /// The latest sequence number used.
    pub(super) latest: u32,
    /// The highest sequence number acknowledged.
    largest_acked: u32,
    /// Any up to this one is lost unless it was acknowledged.
    lost_through: u32,
}

impl<'s> SentDatagrams<'s> {
    pub(super) fn new(memory: &mut Memory<'s>) -> Result<Self, Error> {
        Ok(Self { ring: memory.take(SENT_HISTORY as usize)?, latest: 0, largest_acked: 0, lost_through: 0 })
    }

    /// Records the next datagram. `previous_update_end` is what `latest` was when its update began.
    pub(super) fn push(&mut self, previous_update_end: u32) {
        self.latest += 1;
        self.ring[(self.latest % SENT_HISTORY) as usize] = SentDatagram { previous_update_end, received: 0 };
    }

    pub(super) fn is_congested(&self) -> bool {
        self.latest - self.largest_acked >= MAX_IN_FLIGHT
    }

    pub(super) fn acknowledge(&mut self, ack: Ack) -> Result<(), Error> {
        if ack.newest > self.latest {
            return Err(Error::Damaged("they acknowledge a datagram that was never sent"));
        }
        self.largest_acked = self.largest_acked.max(ack.newest);
        for sequence in ack.sequences().filter(|sequence| self.latest - sequence < SENT_HISTORY) {
            let datagram = &mut self.ring[(sequence % SENT_HISTORY) as usize];
            datagram.received = 1;
            self.lost_through = self.lost_through.max(datagram.previous_update_end);
        }
        Ok(())
    }

    /// Zero stands for no datagram, whose status stays unknown.
    pub(super) fn status(&self, sequence: u32) -> Status {
        match sequence {
            0 => Status::Unknown,
            _ if self.latest - sequence >= SENT_HISTORY => Status::Lost,
            _ if self.ring[(sequence % SENT_HISTORY) as usize].received != 0 => Status::Received,
            _ if sequence <= self.lost_through => Status::Lost,
            _ => Status::Unknown,
        }
    }
}

/// A version of a slot, and the datagram that carries it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SentVersion {
    version: u32,
    sequence: u32,
}

/// Which versions of one slot a viewer has acknowledged, and which are in flight.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SlotAcks {
    /// The viewer holds this version or a later one.
    pub(super) acked: u32,
    /// The newest version sent. Its sequence number is zero once it is acknowledged or lost.
    latest: SentVersion,
    /// The oldest in flight. An object that changes in every update replaces `latest` before that is acknowledged, so
    /// without this, `acked` would never advance.
    oldest: SentVersion,
    /// A priority accumulator: it grows with each update that the slot waits, and is reset when the slot is sent.
    pub(super) priority: u32,
    /// Zero if the viewer is known to show nothing here.
    shown: u32,
}

impl SlotAcks {
    /// Applies the acknowledgements and losses so far, and says whether the slot must be sent.
    pub(super) fn is_due(&mut self, slot: &Slot, sent: &SentDatagrams) -> bool {
        match sent.status(self.oldest.sequence) {
            Status::Received => (self.acked, self.oldest.sequence) = (self.oldest.version, 0),
            Status::Lost => self.oldest.sequence = 0,
            Status::Unknown => {}
        }
        match sent.status(self.latest.sequence) {
            Status::Received => (self.acked, self.latest.sequence, self.oldest.sequence) = (self.latest.version, 0, 0),
            Status::Lost => self.latest = SentVersion { version: self.acked, sequence: 0 },
            Status::Unknown => {}
        }
        if !slot.is_alive() && (self.shown == 0 || self.acked == slot.version) {
            let latest = SentVersion { version: slot.version, sequence: 0 };
            *self = Self { acked: slot.version, latest, ..Self::zeroed() };
        }
        self.latest.version != slot.version
    }

    pub(super) fn mark_sent(&mut self, slot: &Slot, sequence: u32) {
        (self.latest, self.priority, self.shown) = (SentVersion { version: slot.version, sequence }, 0, 1);
        if self.oldest.sequence == 0 {
            self.oldest = self.latest;
        }
    }
}
