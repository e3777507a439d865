//! Games, and the rollback mechanism that runs them.
//!
//! A [`Timeline`] keeps saved frames, inputs and events for anything that implements [`Simulate`]. A [`Simulation`]
//! implements it for a [`Game`].

mod error;
mod game;
mod input;
mod ledger;
mod preview;
mod simulation;
mod slots;
mod stick;
mod sync_test;
mod timeline;

pub use error::SimError;
pub use game::{Game, Seat, Start, Tick};
pub use input::{Input, InputLayout, InputRow, Inputs, MAX_COMMAND_BYTES, MAX_INPUT_BYTES, MAX_SEATS};
pub use ledger::{EventReport, EventSink, EventStatus};
pub use preview::Preview;
pub use simulation::{SavedState, Simulation};
pub use stick::{Stick, StickQuantizer};
pub use sync_test::{Restore, SyncError, SyncTest};
#[cfg(feature = "alloc")]
pub use timeline::TimelineSettings;
pub use timeline::{Identity, Simulate, Timeline, TimelineRoom};
