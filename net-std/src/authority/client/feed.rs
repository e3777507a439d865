//! The server's tape as it arrives, in any order, and the rows of inputs that it spells.

use std::collections::{BTreeMap, VecDeque};

use crate::authority::server::patch::{self, Unreadable};
use crate::link::Rejected;

/// Rows kept behind the confirmed frame, so that a repair can go on from an older one without waiting for them again.
const KEPT_ROWS: u32 = 256;
/// Rows decoded ahead of it.
const READ_ROWS: u32 = 512;
/// The most bytes that wait, in order or out of it. Thirty seconds of the largest inputs at 60 Hz are 4.7 MB.
const MAX_WAITING_BYTES: usize = 8 << 20;
/// What an entry in `early` is charged on top of its bytes.
const ENTRY_BYTES: usize = 64;

pub(super) struct Feed {
    /// The row before frame `first`, and then a row for each frame.
    rows: VecDeque<Box<[u8]>>,
    first: u32,
    unread: Vec<u8>,
    /// The offset at which `unread` ends.
    have: u64,
    early: BTreeMap<u64, Vec<u8>>,
    early_bytes: usize,
}

impl Feed {
    /// Starts at `frame`, whose patch lies at `offset` and applies to `row`.
    pub(super) fn new(frame: u32, offset: u64, row: Vec<u8>) -> Self {
        let (unread, early, early_bytes) = Default::default();
        Self { rows: [row.into()].into(), first: frame, unread, have: offset, early, early_bytes }
    }

    /// The first frame whose row is not known.
    pub(super) fn end(&self) -> u32 {
        self.first + (self.rows.len() - 1) as u32
    }

    pub(super) fn row(&self, frame: u32) -> Option<&[u8]> {
        self.row_before(frame.checked_add(1)?)
    }

    pub(super) fn row_before(&self, frame: u32) -> Option<&[u8]> {
        Some(self.rows.get(frame.checked_sub(self.first)? as usize)?)
    }

    /// How much of the tape has come, and how far the gaps after that reach. Asking for one gap in each round trip
    /// would never catch up after an outage.
    pub(super) fn progress(&self) -> (u64, u64) {
        (self.have, self.early.last_key_value().map_or(0, |(offset, _)| offset - self.have))
    }

    pub(super) fn hear(&mut self, offset: u64, bytes: &[u8]) {
        let is_new = self.early.get(&offset).is_none_or(|known| known.len() < bytes.len());
        let waiting = if offset > self.have { self.early_bytes } else { self.unread.len() };
        if is_new && waiting < MAX_WAITING_BYTES && offset.checked_add(bytes.len() as u64).is_some() {
            self.early_bytes += ENTRY_BYTES + bytes.len();
            self.early_bytes -= self.early.insert(offset, bytes.to_vec()).map_or(0, |old| ENTRY_BYTES + old.len());
        }
        while let Some(entry) = self.early.first_entry().filter(|entry| *entry.key() <= self.have) {
            let (offset, bytes) = entry.remove_entry();
            self.early_bytes -= ENTRY_BYTES + bytes.len();
            let new = usize::try_from(self.have - offset).ok().and_then(|known| bytes.get(known..)).unwrap_or_default();
            self.unread.extend(new);
            self.have += new.len() as u64;
        }
    }

    /// Decodes the patches that have arrived whole, and forgets rows that are long confirmed.
    pub(super) fn read(&mut self, confirmed: u32) -> Result<(), Rejected> {
        let mut rest = &self.unread[..];
        while self.end() < confirmed.saturating_add(READ_ROWS) && !rest.is_empty() {
            let mut row = self.rows.back().cloned().unwrap_or_default();
            rest = match patch::read(rest, &mut row) {
                Ok(rest) => rest,
                Err(Unreadable::CutShort) => break,
                Err(Unreadable::Malformed) => return Err(Rejected),
            };
            self.rows.push_back(row);
        }
        self.unread.drain(..self.unread.len() - rest.len());
        while self.first < confirmed.saturating_sub(KEPT_ROWS) && self.rows.len() > 1 {
            self.rows.pop_front();
            self.first += 1;
        }
        Ok(())
    }
}
