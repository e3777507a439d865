//! Exact deltas and the viewer stream, through the public API. `--nocapture` prints the figures that the docs give.
#![expect(clippy::disallowed_types, reason = "figures are floats")]

mod announcements;
#[path = "../sim/counting.rs"]
mod counting;
mod deltas;
mod growth;
mod link;
mod objects;
#[path = "../support/property.rs"]
mod property;
mod refusals;
mod scenes;
mod worlds;
