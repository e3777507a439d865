//! Desync detection. Machines compare a running hash of the checksums of confirmed frames.
//!
//! Because each hash covers all earlier ones, only the newest need be sent, a lost one costs nothing, and a difference
//! that heals by itself is still caught. GGRS's own reports are sent once and can be lost.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// More than the frames by which two peers' confirmations can differ: two windows and two input delays.
const KEPT_CHECKPOINTS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) frame: u32,
    #[serde(with = "postcard::fixint::le")]
    hash: u64,
}

impl Checkpoint {
    pub(crate) fn first(frame: u32, checksum: u64) -> Self {
        Self { frame, hash: checksum }
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x} at frame {}", self.hash, self.frame)
    }
}

fn extend(hash: u64, value: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), hash)
}

/// This machine's checkpoints.
pub(crate) struct Audit {
    older: VecDeque<Checkpoint>,
    newest: Checkpoint,
}

impl Audit {
    pub(crate) fn new(first: Checkpoint) -> Self {
        Self { older: VecDeque::new(), newest: first }
    }

    pub(crate) fn add(&mut self, frame: u32, checksum: u64) {
        if self.older.len() == KEPT_CHECKPOINTS {
            self.older.pop_front();
        }
        self.older.push_back(self.newest);
        self.newest = Checkpoint { frame, hash: extend(self.newest.hash, checksum) };
    }

    pub(crate) fn newest(&self) -> Checkpoint {
        self.newest
    }

    /// The first checkpoint at or after `frame`, or failing that the newest.
    pub(crate) fn at(&self, frame: u32) -> Checkpoint {
        *self.older.get(self.older.partition_point(|checkpoint| checkpoint.frame < frame)).unwrap_or(&self.newest)
    }

    pub(crate) fn has_reached(&self, frame: u32) -> bool {
        frame <= self.newest.frame
    }

    fn has_forgotten(&self, frame: u32) -> bool {
        frame < self.older.front().unwrap_or(&self.newest).frame
    }

    /// The frame on which `theirs` differs from ours, if it does and we still know.
    pub(crate) fn mismatch(&self, theirs: Checkpoint) -> Option<u32> {
        let differs = !self.has_forgotten(theirs.frame) && self.at(theirs.frame) != theirs;
        differs.then_some(theirs.frame.min(self.newest.frame))
    }
}

/// How one peer's checkpoints compare with ours.
#[derive(Default)]
pub(crate) struct Comparison {
    /// The newest frame on which the peer is known to agree.
    pub(crate) agreed: Option<u32>,
    /// The oldest checkpoint not yet compared. Always taking the newest would starve a machine that runs behind.
    waiting: Option<Checkpoint>,
}

impl Comparison {
    pub(crate) fn receive(&mut self, theirs: Checkpoint) {
        if Some(theirs.frame) > self.agreed && self.waiting.is_none_or(|waiting| theirs.frame < waiting.frame) {
            self.waiting = Some(theirs);
        }
    }

    /// Compares what it can, and returns the frame of a mismatch. `ended` says that `audit` will grow no further.
    pub(crate) fn mismatch(&mut self, audit: &Audit, ended: bool) -> Option<u32> {
        let theirs = self.waiting.take_if(|theirs| ended || audit.has_reached(theirs.frame))?;
        if audit.at(theirs.frame) == theirs {
            self.agreed = Some(theirs.frame);
        }
        audit.mismatch(theirs)
    }
}
