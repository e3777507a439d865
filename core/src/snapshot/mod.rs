//! Saving, restoring, hashing and serialising a world.

pub(crate) mod diff;
pub(crate) mod envelope;
