//! Saving, restoring, hashing and serialising a world.

pub(crate) mod bits;
mod delta;
pub(crate) mod envelope;
mod load;
mod portable;
mod slot;

pub use delta::Delta;
pub use slot::Snapshot;
