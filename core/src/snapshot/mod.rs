//! Saving, restoring, hashing and serialising a world.
//!
//! A state has two forms. A *slot* is an in-memory copy of the records, fast enough to save on every frame. *Portable
//! bytes* are a versioned encoding in public units, for files and the network.
//!
//! | file | job |
//! |---|---|
//! | `slot` | saves and restores, and the checksum |
//! | `portable`, `load` | writing portable bytes, and reading and validating them |
//! | `envelope` | their header and CRC |
//! | `delta` | portable bytes as a difference from earlier ones |
//! | `bits` | the bit-level codes of deltas and of the viewer stream |

pub(crate) mod bits;
mod delta;
pub(crate) mod envelope;
mod load;
#[cfg(feature = "alloc")]
mod navigation;
mod portable;
mod slot;

pub use delta::Delta;
pub use slot::Snapshot;
