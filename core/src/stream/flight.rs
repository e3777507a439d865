//! What became of the datagrams that a sender sent, and so what its viewer is known to hold.
//!
//! There is no timer. A datagram is lost once the viewer has acknowledged one from a later update but not it. Those of
//! one update leave together, so their order of arrival says nothing.

use bytemuck::{Pod, Zeroable};

use super::header::Ack;
use super::scene::Slot;
use crate::storage::Buf;
use crate::{Error, Memory};

/// Datagrams remembered. An older one counts as lost.
const REMEMBERED: u32 = 1024;
/// With this many unanswered, the sender only marks time, so that it does not forget what is still on its way.
const MAX_UNANSWERED: u32 = REMEMBERED / 2;

pub(super) enum Fate {
    Unknown,
    Received,
    Lost,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Flight {
    /// The sequence number of the last datagram of the update before.
    after: u32,
    received: u32,
}

pub(super) struct Flights<'s> {
    ring: Buf<'s, Flight>,
    /// The latest sequence number used.
    pub(super) latest: u32,
    /// The highest that was acknowledged.
    answered: u32,
    /// Any up to this one is lost unless it was acknowledged.
    overtaken: u32,
}

impl<'s> Flights<'s> {
    pub(super) fn new(memory: &mut Memory<'s>) -> Result<Self, Error> {
        Ok(Self { ring: memory.take(REMEMBERED as usize)?, latest: 0, answered: 0, overtaken: 0 })
    }

    /// Notes the next datagram, of the update that began when `after` was the latest.
    pub(super) fn launch(&mut self, after: u32) {
        self.latest += 1;
        self.ring[(self.latest % REMEMBERED) as usize] = Flight { after, received: 0 };
    }

    pub(super) fn is_congested(&self) -> bool {
        self.latest - self.answered >= MAX_UNANSWERED
    }

    pub(super) fn acknowledge(&mut self, ack: Ack) -> Result<(), Error> {
        if ack.newest > self.latest {
            return Err(Error::Damaged("they acknowledge a datagram that was never sent"));
        }
        self.answered = self.answered.max(ack.newest);
        for sequence in ack.sequences().filter(|sequence| self.latest - sequence < REMEMBERED) {
            let flight = &mut self.ring[(sequence % REMEMBERED) as usize];
            flight.received = 1;
            self.overtaken = self.overtaken.max(flight.after);
        }
        Ok(())
    }

    /// Zero stands for no datagram, whose fate stays unknown.
    pub(super) fn fate(&self, sequence: u32) -> Fate {
        match sequence {
            0 => Fate::Unknown,
            _ if self.latest - sequence >= REMEMBERED => Fate::Lost,
            _ if self.ring[(sequence % REMEMBERED) as usize].received != 0 => Fate::Received,
            _ if sequence <= self.overtaken => Fate::Lost,
            _ => Fate::Unknown,
        }
    }
}

/// A version of a slot, and the datagram that carries it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parcel {
    version: u32,
    sequence: u32,
}

/// What one viewer has been told about one slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Track {
    /// The viewer holds this version or a later one.
    pub(super) acked: u32,
    latest: Parcel,
    /// The oldest on its way. An object that changes in every update never has its latest acknowledged in time.
    oldest: Parcel,
    /// Grows with each update that the slot waits.
    pub(super) urgency: u32,
    /// Zero if the viewer is known to show nothing here.
    shown: u32,
}

impl Track {
    /// Takes in the news, and says whether the slot must be sent.
    pub(super) fn is_due(&mut self, slot: &Slot, flights: &Flights) -> bool {
        match flights.fate(self.oldest.sequence) {
            Fate::Received => (self.acked, self.oldest.sequence) = (self.oldest.version, 0),
            Fate::Lost => self.oldest.sequence = 0,
            Fate::Unknown => {}
        }
        match flights.fate(self.latest.sequence) {
            Fate::Received => (self.acked, self.latest.sequence, self.oldest.sequence) = (self.latest.version, 0, 0),
            Fate::Lost => self.latest = Parcel { version: self.acked, sequence: 0 },
            Fate::Unknown => {}
        }
        if !slot.is_alive() && (self.shown == 0 || self.acked == slot.version) {
            let latest = Parcel { version: slot.version, sequence: 0 };
            *self = Self { acked: slot.version, latest, ..Self::zeroed() };
        }
        self.latest.version != slot.version
    }

    pub(super) fn mark_sent(&mut self, slot: &Slot, sequence: u32) {
        (self.latest, self.urgency, self.shown) = (Parcel { version: slot.version, sequence }, 0, 1);
        if self.oldest.sequence == 0 {
            self.oldest = self.latest;
        }
    }
}
