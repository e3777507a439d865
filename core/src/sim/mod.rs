//! Games, and the rollback mechanism that runs them.
//!
//! A [`Timeline`] keeps saved frames, inputs and events for anything that implements [`Simulate`]. It does what the
//! save, load and advance requests of GGRS ask for. A [`Simulation`] implements `Simulate` for a [`Game`].
//!
//! | file | holds |
//! |---|---|
//! | `game`, `input`, `input_row`, `stick` | what a game implements, and how its inputs are encoded |
//! | `simulation`, `state`, `setup` | a running match, and its state and setup as bytes |
//! | `timeline`, `input_ring`, `ledger` | the ring of saved frames, their inputs, and the deduplication of events across rollbacks |
//! | `sync_test`, `preview` | two users of a timeline: desync detection, and hiding input delay |
//! | `boxed`, `slots` | storage for a game's own types, with or without an allocator |

mod boxed;
mod error;
mod game;
mod input;
mod input_ring;
mod input_row;
mod ledger;
mod preview;
#[cfg(feature = "alloc")]
mod setup;
mod simulation;
mod slots;
mod state;
mod stick;
mod sync_test;
mod timeline;

pub(crate) use boxed::Boxed;
pub use error::SimError;
pub use game::{Game, Seat, Start, Tick};
pub use input::{Input, InputLayout, Inputs, MAX_COMMAND_BYTES, MAX_INPUT_BYTES, MAX_SEATS};
pub use input_row::InputRow;
pub use ledger::{EventReport, EventSink, EventStatus};
pub use preview::Preview;
#[cfg(feature = "alloc")]
pub use setup::{decode_setup, encode_setup};
pub use simulation::{SavedState, Simulation};
pub use stick::{Stick, StickQuantizer};
pub use sync_test::{Restore, SyncError, SyncTest};
#[cfg(feature = "alloc")]
pub use timeline::TimelineSettings;
pub use timeline::{Identity, Simulate, Timeline, TimelineRoom};
