//! The world: bodies, shapes, contacts, and the step that advances them.
//!
//! [`state`] holds everything that the future depends on. The broad phase and the solver hold only caches and scratch.

pub(crate) mod body;
mod body_mut;
mod broad_phase;
mod capacity;
pub(crate) mod contact;
pub(crate) mod event;
mod ids;
mod limits;
pub(crate) mod mass;
mod pairing;
mod refs;
mod settings;
mod shape;
mod sleep;
mod solver;
mod spawn;
pub(crate) mod state;
mod step;
mod tree;
mod world;

pub use body::{Body, BodyKind};
pub use body_mut::BodyMut;
pub use capacity::Capacity;
pub use event::{Event, EventKind, Party};
pub use ids::{BodyId, ShapeId};
pub use refs::{BodyRef, ShapeRef};
pub use settings::Settings;
pub use shape::Shape;
pub use world::World;
