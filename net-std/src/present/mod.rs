//! What a game draws from: one interface to sessions and clients, smoothed pictures, a thread to run them on, and
//! the kill-cam.

mod kill_cam;
mod kill_cam_source;
mod monitor;
mod participant;
mod presenter;
mod runner;

pub use kill_cam::KillCam;
pub use kill_cam_source::KillCamSource;
pub use monitor::{Monitor, Reading};
pub use participant::Participant;
pub use presenter::{Picture, Presenter};
pub use runner::{Observer, Published, Runner, RunnerError};
