//! The containers that hold a world's state. They track changes, so that a save, a restore or a checksum costs only as
//! much as has changed.
//!
//! Every write takes a fresh *stamp*: a version number from a counter that a restore does not roll back. Within one
//! world, equal stamps therefore mean equal bytes, so a copy or a hash skips them and snapshots can share them.
//!
//! | file | holds |
//! |---|---|
//! | `memory` | `Buf`, a slice on the heap or in the caller's bytes, from which all the others are built |
//! | `record` | the plain-data trait of all that is stored, and its hash |
//! | `table` | an array with a stamp for each chunk of records |
//! | `pool`, `queue` | a generational arena and a ring buffer, both in tables |
//! | `list` | a vector with one stamp |
//! | `sharing` | the copy-on-write pages of snapshots on the heap |
//! | `bitset`, `pages`, `union_find` | untracked containers for caches and scratch |

mod bitset;
mod list;
mod memory;
mod pages;
mod pool;
mod queue;
mod record;
#[cfg(feature = "alloc")]
mod sharing;
mod table;
mod union_find;

pub(crate) use bitset::{BitSet, BitWalk};
pub(crate) use list::{List, MAX_LIST_LEN};
pub(crate) use memory::Buf;
pub use memory::Memory;
pub(crate) use pages::Pages;
pub(crate) use pool::{NONE, Pool};
pub(crate) use queue::Queue;
pub(crate) use record::{Record, hash_records, record};
pub(crate) use table::{STAMPED_RECORDS, Shadows, Table};
pub(crate) use union_find::{SetNode, find_root};

use crate::Error;

/// Refuses with [`Error::OutOfRoom`] unless `needed` items of `what` fit `capacity`.
fn check_room(what: &'static str, needed: u32, capacity: u32) -> Result<(), Error> {
    if needed <= capacity { Ok(()) } else { Err(Error::OutOfRoom { what, needed, capacity }) }
}

/// Which way a copy goes, and whether both sides drew their stamps from the same counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    /// From a world into a snapshot that it has filled before.
    Save,
    /// From a world into any other snapshot, whose stamps mean nothing to it.
    FirstSave,
    /// Into a world from a snapshot that it filled.
    Restore,
    /// Into a world from any other state. Contents are compared, and what differs counts as a write.
    Import,
}

impl Transfer {
    pub(crate) fn is_save(self) -> bool {
        matches!(self, Self::Save | Self::FirstSave)
    }
}
