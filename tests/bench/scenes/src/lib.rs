//! The scenes, each described once in terms that every engine can build, and Tickback playing them.

mod engine;
mod layouts;
mod ours;
mod scene;
mod script;

pub use engine::{Engine, Memory, ROLLBACK_DEPTH, SLOTS};
pub use layouts::ALL;
pub use ours::Tickback;
pub use scene::*;
pub use script::{Frame, Kick, Nudge, Ray, Shot};
