//! Saving, restoring, hashing and serialising a world.

pub(crate) mod envelope;
