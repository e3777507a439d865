//! Containers that grow on the heap, and know what changed since they were last copied or hashed.
//!
//! Every write draws a fresh *stamp* from a counter that never rolls back, so within one world a stamp names one
//! content for ever. Equal stamps mean equal bytes, so a copy or a hash skips them, and saved copies can share them.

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

pub(crate) use bitset::BitSet;
pub(crate) use list::{List, MAX_LIST_LEN};
pub(crate) use memory::Buf;
pub use memory::Memory;
pub(crate) use pages::Pages;
pub(crate) use pool::{NONE, Pool};
pub(crate) use queue::Queue;
pub(crate) use record::{Record, hash_records, record};
pub(crate) use table::{STAMPED_RECORDS, Shadows, Table};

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
