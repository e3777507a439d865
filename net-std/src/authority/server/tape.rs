//! The inputs that the server has used, as one stream of patches that all clients read, and each client's place in it.

use std::collections::VecDeque;
use std::ops::Range;

use super::patch;
use super::wire::{PATCH_BYTES, Progress};

/// Every byte goes out in two datagrams running. Beyond that, unacknowledged bytes are repeated while a datagram holds
/// no more than this, and otherwise only once they are reported missing.
const REPEATED_BYTES: u64 = 192;
/// The most missing bytes that are sent again at a time.
const RESENT_BYTES: u64 = 8 * PATCH_BYTES as u64;

pub(super) struct Tape {
    /// The offset of the first of `bytes`.
    first: u64,
    bytes: VecDeque<u8>,
    /// The length of each patch in `bytes`.
    lengths: VecDeque<usize>,
    kept_frames: usize,
    row: Vec<u8>,
}

impl Tape {
    pub(super) fn new(row_bytes: usize, kept_frames: usize) -> Self {
        Self { first: 0, bytes: VecDeque::new(), lengths: VecDeque::new(), kept_frames, row: vec![0; row_bytes] }
    }

    pub(super) fn push(&mut self, row: &[u8]) {
        let mut new = Vec::new();
        patch::write(&self.row, row, &mut new);
        self.row.copy_from_slice(row);
        if self.lengths.len() == self.kept_frames {
            self.first += self.bytes.drain(..self.lengths.pop_front().unwrap_or(0)).len() as u64;
        }
        self.lengths.push_back(new.len());
        self.bytes.extend(new);
    }

    pub(super) fn end(&self) -> u64 {
        self.first + self.bytes.len() as u64
    }

    /// The newest frame's inputs.
    pub(super) fn row(&self) -> &[u8] {
        &self.row
    }

    /// What is still held of `range`, a datagram's worth at a time, each with its offset.
    pub(super) fn segments(&self, range: Range<u64>) -> impl Iterator<Item = (u64, Vec<u8>)> {
        let (start, end) = (range.start.max(self.first), range.end.min(self.end()));
        (start..end).step_by(PATCH_BYTES).map(move |offset| {
            let held = (offset - self.first) as usize..(end.min(offset + PATCH_BYTES as u64) - self.first) as usize;
            (offset, self.bytes.range(held).copied().collect())
        })
    }
}

/// What one client has of the tape.
pub(super) struct Cursor {
    have: u64,
    missing: u64,
    /// What was new in the last datagram.
    last_sent: Range<u64>,
}

impl Cursor {
    pub(super) fn at_end(tape: &Tape) -> Self {
        Self { have: tape.end(), missing: 0, last_sent: tape.end()..tape.end() }
    }

    pub(super) fn hear(&mut self, progress: Progress, tape: &Tape) {
        (self.have, self.missing) = (progress.have.min(tape.end()), progress.missing.min(RESENT_BYTES));
    }

    /// Whether it needs what the tape no longer holds.
    pub(super) fn has_fallen_off(&self, tape: &Tape) -> bool {
        self.have < tape.first
    }

    /// What to send now: the newest bytes, and those reported missing.
    pub(super) fn advance(&mut self, tape: &Tape) -> [Range<u64>; 2] {
        let end = tape.end();
        let from = self.have.max(self.last_sent.start.min(end.saturating_sub(REPEATED_BYTES)));
        self.last_sent = self.last_sent.end..end;
        let gap = if self.has_fallen_off(tape) { 0..0 } else { self.have..from.min(self.have + self.missing) };
        [from..end, gap]
    }
}
