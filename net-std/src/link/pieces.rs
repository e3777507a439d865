//! Messages of any size, as a stream of numbered pieces that are sent until acknowledged. In the stream each message
//! follows its four-byte length.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

const PIECE_BYTES: usize = 1024;
/// The most that a piece's index and length encode to.
const PIECE_OVERHEAD: usize = 12;
/// Pieces in flight: the width of [`Ack::later`].
const WINDOW: usize = 64;
/// A piece this small rides in every datagram until acknowledged, which costs less than waiting to find it lost.
const SMALL_BYTES: usize = 128;
const LENGTH_BYTES: usize = size_of::<u32>();
/// Each acknowledgement goes out this often, in case one is lost.
const ACK_REPEATS: u8 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Piece<'a> {
    index: u64,
    bytes: &'a [u8],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ack {
    /// The first piece that is missing.
    next: u64,
    /// Bit `n` is set if piece `next + n` has arrived.
    later: u64,
}

struct InFlight {
    bytes: Vec<u8>,
    sent_at: Option<Duration>,
    arrived: bool,
}

impl InFlight {
    fn is_due(&self, resend_before: Duration) -> bool {
        !self.arrived && self.sent_at.is_none_or(|at| at < resend_before)
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    /// The index of the first piece in `window`.
    first: u64,
    window: VecDeque<InFlight>,
    uncut: VecDeque<u8>,
}

impl Outbox {
    pub(super) fn len(&self) -> usize {
        self.uncut.len() + self.window.iter().map(|piece| piece.bytes.len()).sum::<usize>()
    }

    pub(super) fn push(&mut self, message: &[u8], limit: usize) -> bool {
        let fits = self.len() + LENGTH_BYTES + message.len() <= limit;
        if fits {
            self.uncut.extend((message.len() as u32).to_le_bytes());
            self.uncut.extend(message);
        }
        fits
    }

    pub(super) fn acknowledge(&mut self, ack: Ack) {
        for (index, piece) in (self.first..).zip(&mut self.window) {
            piece.arrived |= index.checked_sub(ack.next).is_none_or(|bit| bit < 64 && ack.later >> bit & 1 == 1);
        }
        while self.window.pop_front_if(|piece| piece.arrived).is_some() {
            self.first += 1;
        }
        if self.window.is_empty() && self.uncut.is_empty() {
            self.uncut.shrink_to(PIECE_BYTES);
        }
    }

    /// Whether more is due than should wait for the next regular datagram.
    pub(super) fn has_bulk(&self, resend_before: Duration) -> bool {
        (self.uncut.len() > SMALL_BYTES && self.window.len() < WINDOW)
            || self.window.iter().any(|piece| piece.bytes.len() > SMALL_BYTES && piece.is_due(resend_before))
    }

    /// The due pieces that fit in `room` bytes, oldest first. They count as sent.
    pub(super) fn take_due(
        &mut self,
        mut room: usize,
        now: Duration,
        resend_before: Duration,
        repeat_small: bool,
    ) -> Vec<Piece<'_>> {
        if room > 0 && self.window.len() < WINDOW && !self.uncut.is_empty() {
            let bytes = self.uncut.drain(..self.uncut.len().min(PIECE_BYTES)).collect();
            self.window.push_back(InFlight { bytes, sent_at: None, arrived: false });
        }
        let mut pieces = Vec::new();
        for (index, piece) in (self.first..).zip(&mut self.window) {
            let repeat = repeat_small && !piece.arrived && piece.bytes.len() <= SMALL_BYTES;
            if let Some(left) = room.checked_sub(piece.bytes.len() + PIECE_OVERHEAD)
                && (repeat || piece.is_due(resend_before))
            {
                (room, piece.sent_at) = (left, Some(now));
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
    pub(super) fn push(&mut self, piece: Piece) {
        self.acks_owed = ACK_REPEATS;
        if (self.next..self.next + WINDOW as u64).contains(&piece.index) {
            self.early.insert(piece.index, piece.bytes.to_vec());
        }
        while let Some(bytes) = self.early.remove(&self.next) {
            self.stream.extend(bytes);
            self.next += 1;
        }
    }

    /// The next whole message. One of more than `limit` bytes is passed over.
    pub(super) fn pop(&mut self, limit: usize) -> Option<Vec<u8>> {
        loop {
            self.skip -= self.stream.drain(..self.skip.min(self.stream.len())).len();
            let available = self.stream.len().checked_sub(LENGTH_BYTES)?;
            let len = u32::from_le_bytes(std::array::from_fn(|index| self.stream[index])) as usize;
            if len > limit {
                self.skip = len.saturating_add(LENGTH_BYTES);
            } else if len <= available {
                let message = self.stream.drain(..LENGTH_BYTES + len).skip(LENGTH_BYTES).collect();
                if self.stream.is_empty() {
                    self.stream.shrink_to(PIECE_BYTES);
                }
                return Some(message);
            } else {
                return None;
            }
        }
    }

    pub(super) fn owes_ack(&self) -> bool {
        self.acks_owed > 0
    }

    pub(super) fn ack(&mut self) -> Option<Ack> {
        self.acks_owed = self.acks_owed.checked_sub(1)?;
        Some(Ack { next: self.next, later: self.early.keys().map(|index| 1 << (index - self.next)).sum() })
    }
}
