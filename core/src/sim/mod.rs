//! Games, and the rollback mechanism that runs them.
//!
//! A [`Timeline`] keeps saved frames, inputs and events for anything that implements [`Simulate`]. A [`Simulation`]
//! implements it for a [`Game`].

mod error;
mod input;
mod ledger;
mod slots;
mod stick;
mod timeline;

pub use error::SimError;
pub use input::{Input, InputLayout, InputRow, Inputs, MAX_INPUT_BYTES, MAX_SEATS};
pub use ledger::{EventReport, EventSink, EventStatus};
pub use stick::{Stick, StickQuantiser};
#[cfg(feature = "alloc")]
pub use timeline::TimelineSettings;
pub use timeline::{Simulate, Timeline, TimelineRoom};
