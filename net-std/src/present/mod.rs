//! What a game draws from: one interface to sessions and clients, smoothed pictures, and a thread to run them on.

mod monitor;
mod participant;
mod presenter;
mod runner;

pub use monitor::{Monitor, Reading};
pub use participant::Participant;
pub use presenter::{Picture, Presenter};
pub use runner::{Observer, Published, Runner, RunnerError};
