//! Work that an island, a group of bodies joined by contacts and joints, can be spared: while it is at rest, and when a
//! step is taken again with nothing about it changed.

mod resting;
pub(crate) mod reuse;
pub(crate) mod sleep;
mod stillness;
