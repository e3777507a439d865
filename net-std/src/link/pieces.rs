//! Messages of any size, as a stream of numbered pieces that are sent until acknowledged. In the stream each message
//! follows its four-byte length.
//!
//! There is no retransmission timer. As in RACK (RFC 8985), a piece is lost once a datagram that left later is known to
//! have arrived without it, and a link's regular datagrams serve as the probes.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Download;

/// The most that a piece's index and length encode to.
pub(super) const PIECE_OVERHEAD: usize = 12;
/// Pieces in flight: the width of [`Ack::later`].
const WINDOW: usize = u128::BITS as usize;
/// A piece this small rides in every regular datagram until acknowledged, which costs less than waiting to find it
/// lost. Any larger one is *bulk*, and subject to congestion control.
const SMALL_BYTES: usize = 128;
const LENGTH_BYTES: usize = size_of::<u32>();
/// Each acknowledgement goes out this often, in case one is lost.
const ACK_REPEATS: u8 = 3;
/// What an empty queue keeps of its memory.
const IDLE_CAPACITY: usize = 1024;

#[derive(Serialize, Deserialize)]
pub(super) struct Piece<'a> {
    index: u64,
    bytes: &'a [u8],
}

impl Piece<'_> {
    pub(super) fn bulk_bytes(&self) -> usize {
        bulk_bytes(self.bytes)
    }
}

fn bulk_bytes(piece: &[u8]) -> usize {
    if piece.len() > SMALL_BYTES { piece.len() } else { 0 }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ack {
    /// The first piece that is missing.
    next: u64,
    /// Bit `n` is set if piece `next + n` has arrived.
    later: u128,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Delivery {
    Due,
    InFlight { sent_at: Duration },
    Arrived,
}

struct Outgoing {
    bytes: Vec<u8>,
    delivery: Delivery,
}

/// What one datagram may carry.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Bytes left in the datagram.
    pub(super) room: usize,
    /// The size to cut new pieces to.
    pub(super) piece_bytes: usize,
    /// Congestion control lets one bulk piece go.
    pub(super) bulk: bool,
    /// Small pieces are repeated.
    pub(super) repeats: bool,
}

#[derive(Default)]
pub(super) struct Outbox {
    /// The index of the first piece in `window`.
    first: u64,
    window: VecDeque<Outgoing>,
    uncut: VecDeque<u8>,
}

impl Outbox {
    pub(super) fn is_empty(&self) -> bool {
        self.window.is_empty() && self.uncut.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.uncut.len() + self.window.iter().map(|piece| piece.bytes.len()).sum::<usize>()
    }

    pub(super) fn bulk_in_flight(&self) -> usize {
        let in_flight = self.window.iter().filter(|piece| matches!(piece.delivery, Delivery::InFlight { .. }));
        in_flight.map(|piece| bulk_bytes(&piece.bytes)).sum()
    }

    pub(super) fn push(&mut self, message: &[u8], limit: usize) -> bool {
        let fits = self.len() + LENGTH_BYTES + message.len() <= limit;
        if fits {
            // No limit is above 1 GiB.
            self.uncut.extend((message.len() as u32).to_le_bytes());
            self.uncut.extend(message);
        }
        fits
    }

    /// Takes an acknowledgement, if one came, and gives up the pieces that were sent before `lost_before`. `settled`
    /// is told when each bulk piece was sent, and whether it arrived.
    pub(super) fn settle(&mut self, ack: Option<Ack>, lost_before: Duration, mut settled: impl FnMut(Duration, bool)) {
        let has = |ack: Ack, index: u64| {
            index.checked_sub(ack.next).is_none_or(|bit| bit < WINDOW as u64 && ack.later >> bit & 1 == 1)
        };
        for (index, piece) in (self.first..).zip(&mut self.window) {
            let has_arrived = ack.is_some_and(|ack| has(ack, index));
            if let Delivery::InFlight { sent_at } = piece.delivery
                && (has_arrived || sent_at < lost_before)
            {
                piece.delivery = Delivery::Due;
                if bulk_bytes(&piece.bytes) > 0 {
                    settled(sent_at, has_arrived);
                }
            }
            if has_arrived {
                piece.delivery = Delivery::Arrived;
            }
        }
        while self.window.pop_front_if(|piece| piece.delivery == Delivery::Arrived).is_some() {
            self.first += 1;
        }
        if self.is_empty() {
            self.uncut.shrink_to(IDLE_CAPACITY);
        }
    }

    /// Whether something is due that should not wait for a regular datagram.
    pub(super) fn has_backlog(&self) -> bool {
        (self.uncut.len() > SMALL_BYTES && self.window.len() < WINDOW)
            || self.window.iter().any(|piece| piece.delivery == Delivery::Due)
    }

    /// The pieces for one datagram, oldest first. They count as sent.
    pub(super) fn take(&mut self, mut allowance: Allowance, now: Duration) -> Vec<Piece<'_>> {
        let is_waiting = |piece: &Outgoing| piece.delivery == Delivery::Due && bulk_bytes(&piece.bytes) > 0;
        if !self.uncut.is_empty() && self.window.len() < WINDOW && !self.window.iter().any(is_waiting) {
            let bytes = self.uncut.drain(..self.uncut.len().min(allowance.piece_bytes)).collect();
            self.window.push_back(Outgoing { bytes, delivery: Delivery::Due });
        }
        let mut pieces = Vec::new();
        for (index, piece) in (self.first..).zip(&mut self.window) {
            let is_bulk = bulk_bytes(&piece.bytes) > 0;
            let may_go = match piece.delivery {
                Delivery::Due => !is_bulk || allowance.bulk,
                Delivery::InFlight { .. } => !is_bulk && allowance.repeats,
                Delivery::Arrived => false,
            };
            if let Some(left) = allowance.room.checked_sub(piece.bytes.len() + PIECE_OVERHEAD).filter(|_| may_go) {
                (allowance.room, allowance.bulk) = (left, allowance.bulk && !is_bulk);
                piece.delivery = Delivery::InFlight { sent_at: now };
                pieces.push(Piece { index, bytes: &piece.bytes });
            }
        }
        pieces
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    next: u64,
    early: BTreeMap<u64, Vec<u8>>,
    stream: VecDeque<u8>,
    /// What is left of a message that was too large to keep.
    skip: usize,
    acks_owed: u8,
}

impl Inbox {
    /// Says whether the piece is new.
    pub(super) fn push(&mut self, piece: &Piece) -> bool {
        self.acks_owed = ACK_REPEATS;
        let is_new = (self.next..self.next + WINDOW as u64).contains(&piece.index)
            && self.early.insert(piece.index, piece.bytes.to_vec()).is_none();
        while let Some(bytes) = self.early.remove(&self.next) {
            self.stream.extend(bytes);
            self.next += 1;
        }
        is_new
    }

    /// The next whole message. One of more than `limit` bytes is passed over.
    pub(super) fn pop(&mut self, limit: usize) -> Option<Vec<u8>> {
        loop {
            self.skip -= self.stream.drain(..self.skip.min(self.stream.len())).len();
            let (len, available) = self.front()?;
            if len > limit {
                self.skip = len.saturating_add(LENGTH_BYTES);
            } else if len <= available {
                let message = self.stream.drain(..LENGTH_BYTES + len).skip(LENGTH_BYTES).collect();
                if self.stream.is_empty() {
                    self.stream.shrink_to(IDLE_CAPACITY);
                }
                return Some(message);
            } else {
                return None;
            }
        }
    }

    /// The length of the first message, and how much has arrived in order after that length.
    fn front(&self) -> Option<(usize, usize)> {
        let available = self.stream.len().checked_sub(LENGTH_BYTES)?;
        Some((u32::from_le_bytes(std::array::from_fn(|index| self.stream[index])) as usize, available))
    }

    pub(super) fn download(&self) -> Option<Download> {
        let (total_bytes, in_order) = self.front()?;
        let received_bytes = total_bytes.min(in_order + self.early.values().map(Vec::len).sum::<usize>());
        Some(Download { received_bytes, total_bytes })
    }

    pub(super) fn owes_ack(&self) -> bool {
        self.acks_owed > 0
    }

    pub(super) fn ack(&mut self) -> Option<Ack> {
        self.acks_owed = self.acks_owed.checked_sub(1)?;
        Some(Ack { next: self.next, later: self.early.keys().map(|index| 1 << (index - self.next)).sum() })
    }
}
