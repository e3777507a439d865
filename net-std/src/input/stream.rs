//! Rows on the wire: a stream of bytes that is encoded once, however many machines read it, and that can be cut
//! anywhere. A peer's own moves travel so, and a server's rows to its clients.
//!
//! Waiting to find an input lost would cost a round trip, so every byte goes out in two datagrams running, and in
//! more while few bytes are unacknowledged. Beyond that, only what is reported missing is sent again. While the
//! link is overloaded, only the very newest bytes are repeated.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::{InputLayout, Inputs};

use super::{RowCodec, RowLog, Unreadable};
use crate::link::{Link, Rejected};

/// Unacknowledged bytes are repeated while a datagram holds no more than this.
const REPEATED_BYTES: u64 = 192;
/// The same on an overloaded link. A route that has grown longer looks overloaded too, and needs its losses made good.
/// This is less than a datagram's headers, so a real queue still drains.
const OVERLOADED_REPEATED_BYTES: u64 = 32;
/// The most missing bytes that are sent again in one round trip. This fixed window bounds the queue that they can cause.
const RESENT_BYTES: u64 = 8 << 10;
/// The most that a payload holds beside its segment.
const ENVELOPE_BYTES: usize = 100;
/// The most bytes that wait to be read, in order or out of it. Thirty seconds of the largest inputs at 60 Hz are 4.7 MB.
const MAX_WAITING_BYTES: usize = 8 << 20;
/// What an entry of [`IncomingRows::early`] is charged on top of its bytes.
const ENTRY_BYTES: usize = 64;

#[derive(Serialize, Deserialize)]
pub(crate) struct Segment {
    offset: u64,
    bytes: Vec<u8>,
}

/// How much of a stream has arrived.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Receipt {
    /// All before this offset,
    have: u64,
    /// and there are gaps in this many bytes after it. Asking for one gap in each round trip would never catch up.
    missing: u64,
}

pub(crate) struct OutgoingRows {
    codec: RowCodec,
    /// The offset of the first of `bytes`.
    first: u64,
    bytes: VecDeque<u8>,
}

impl OutgoingRows {
    pub(crate) fn new(layout: InputLayout) -> Self {
        Self { codec: RowCodec::new(layout), first: 0, bytes: VecDeque::new() }
    }

    pub(crate) fn push(&mut self, inputs: Inputs) {
        let mut encoded = Vec::new();
        self.codec.write(inputs, &mut encoded);
        self.bytes.extend(encoded);
    }

    pub(crate) fn end(&self) -> u64 {
        self.first + self.bytes.len() as u64
    }

    /// What the next row will be a difference from.
    pub(crate) fn last(&self) -> Inputs<'_> {
        self.codec.last()
    }

    pub(crate) fn discard_before(&mut self, offset: u64) {
        self.first += self.bytes.drain(..(offset.clamp(self.first, self.end()) - self.first) as usize).len() as u64;
    }

    /// Adds what is still held of `range`, in segments of up to `size` bytes.
    fn cut(&self, range: Range<u64>, size: usize, segments: &mut Vec<Segment>) {
        let (start, end) = (range.start.max(self.first), range.end.min(self.end()));
        segments.extend((start..end).step_by(size).map(|offset| {
            let held = (offset - self.first) as usize..(end.min(offset + size as u64) - self.first) as usize;
            Segment { offset, bytes: self.bytes.range(held).copied().collect() }
        }));
    }
}

/// What one reader has of an [`OutgoingRows`].
#[derive(Default)]
pub(crate) struct Cursor {
    receipt: Receipt,
    /// What was new in the last datagram.
    last_sent: Range<u64>,
    /// The link's time before which a large gap is not filled again.
    resend_at: Duration,
}

impl Cursor {
    pub(crate) fn at_end(rows: &OutgoingRows) -> Self {
        let end = rows.end();
        Self { receipt: Receipt { have: end, missing: 0 }, last_sent: end..end, resend_at: Duration::ZERO }
    }

    /// The reader has all before this offset.
    pub(crate) fn offset(&self) -> u64 {
        self.receipt.have
    }

    pub(crate) fn acknowledge(&mut self, receipt: Receipt, rows: &OutgoingRows) {
        if receipt.have >= self.receipt.have {
            self.receipt = Receipt { have: receipt.have.min(rows.end()), missing: receipt.missing.min(RESENT_BYTES) };
        }
    }

    /// Whether the reader needs what has been discarded.
    pub(crate) fn has_fallen_behind(&self, rows: &OutgoingRows) -> bool {
        self.receipt.have < rows.first
    }

    /// What to send now, a datagram's worth each: the newest bytes, and those reported missing. There is always a
    /// segment, since even an empty one shows by its offset whether the reader has missed something. It gets only
    /// that unless it `is_present`.
    pub(crate) fn advance(&mut self, rows: &OutgoingRows, link: &Link, is_present: bool) -> Vec<Segment> {
        let (Receipt { have, missing }, end) = (self.receipt, rows.end());
        let (repeated, redundant) = if link.is_overloaded() {
            (OVERLOADED_REPEATED_BYTES, self.last_sent.end)
        } else {
            (REPEATED_BYTES, self.last_sent.start)
        };
        let from = have.max(redundant.min(end.saturating_sub(repeated)));
        self.last_sent = self.last_sent.end..end;
        let (size, mut segments) = (link.max_payload_bytes() - ENVELOPE_BYTES, Vec::new());
        if is_present {
            rows.cut(from..end, size, &mut segments);
            let gap = have..from.min(have + missing);
            let is_due = gap.end - gap.start <= repeated || link.now() >= self.resend_at;
            if is_due && !gap.is_empty() && !self.has_fallen_behind(rows) {
                rows.cut(gap, size, &mut segments);
                self.resend_at = link.now().saturating_add(link.round_trip());
            }
        }
        segments.extend(segments.is_empty().then(|| Segment { offset: end, bytes: Vec::new() }));
        segments
    }
}

/// A stream as it arrives, in any order.
pub(crate) struct IncomingRows {
    codec: RowCodec,
    /// The frame of the first row in `unread`.
    frame: u32,
    unread: Vec<u8>,
    /// The offset at which `unread` ends.
    have: u64,
    early: BTreeMap<u64, Vec<u8>>,
    early_bytes: usize,
}

impl IncomingRows {
    /// Starts with the row of `frame`, which lies at `offset`.
    pub(crate) fn new(codec: RowCodec, frame: u32, offset: u64) -> Self {
        Self { codec, frame, unread: Vec::new(), have: offset, early: BTreeMap::new(), early_bytes: 0 }
    }

    /// The last row that was read, less its commands.
    pub(crate) fn last(&self) -> Inputs<'_> {
        self.codec.last()
    }

    pub(crate) fn receipt(&self) -> Receipt {
        Receipt { have: self.have, missing: self.early.last_key_value().map_or(0, |(offset, _)| offset - self.have) }
    }

    pub(crate) fn receive(&mut self, Segment { offset, bytes }: Segment) {
        let is_new = self.early.get(&offset).is_none_or(|known| known.len() < bytes.len());
        let waiting = if offset > self.have { self.early_bytes } else { self.unread.len() };
        if is_new && waiting < MAX_WAITING_BYTES && offset.checked_add(bytes.len() as u64).is_some() {
            self.early_bytes += ENTRY_BYTES + bytes.len();
            self.early_bytes -= self.early.insert(offset, bytes).map_or(0, |old| ENTRY_BYTES + old.len());
        }
        while let Some(entry) = self.early.first_entry().filter(|entry| *entry.key() <= self.have) {
            let (offset, bytes) = entry.remove_entry();
            self.early_bytes -= ENTRY_BYTES + bytes.len();
            let new = usize::try_from(self.have - offset).ok().and_then(|known| bytes.get(known..)).unwrap_or_default();
            self.unread.extend(new);
            self.have += new.len() as u64;
        }
    }

    /// Moves the rows that have arrived whole to `log`, up to the frame `limit`.
    pub(crate) fn read(&mut self, log: &mut RowLog, limit: u32) -> Result<(), Rejected> {
        let (mut rest, mut outcome) = (&self.unread[..], Ok(()));
        while self.frame < limit && !rest.is_empty() {
            match self.codec.read(&mut rest) {
                Ok(row) => log.insert(self.frame, row),
                Err(error) => {
                    outcome = if error == Unreadable::CutShort { Ok(()) } else { Err(Rejected) };
                    break;
                }
            }
            self.frame += 1;
        }
        self.unread.drain(..self.unread.len() - rest.len());
        outcome
    }
}
