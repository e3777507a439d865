//! Games, and the rollback mechanism that runs them.
//!
//! A [`Timeline`] keeps saved frames, inputs and events for anything that implements [`Simulate`]. A [`Simulation`]
//! implements it for a [`Game`].

mod boxed;
mod error;
mod game;
mod input;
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
pub use input::{Input, InputLayout, InputRow, Inputs, MAX_COMMAND_BYTES, MAX_INPUT_BYTES, MAX_SEATS};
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
