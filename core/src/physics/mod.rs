//! The world: bodies, shapes, contacts, and the step that advances them.
//!
//! [`state`] holds everything that the future depends on. The broad phase and the solver hold only caches and scratch.

pub(crate) mod body;
mod body_map;
mod body_mut;
mod broad_phase;
mod capacity;
mod character;
pub(crate) mod contact;
mod crowd;
mod draw;
pub(crate) mod event;
pub(crate) mod growth;
mod history;
mod ids;
pub(crate) mod joint;
mod joints;
mod lanes;
mod level;
mod limits;
pub(crate) mod mass;
mod nearby;
mod pairing;
pub(crate) mod projectile;
mod query;
mod refs;
mod reuse;
pub(crate) mod sensors;
mod settings;
mod shape;
mod sleep;
mod solver;
mod spawn;
pub(crate) mod state;
mod step;
mod surfaces;
mod tree;
mod tunnelling;
mod world;

pub use body::{Body, BodyKind};
pub use body_map::BodyMap;
pub use body_mut::BodyMut;
pub use capacity::Capacity;
pub use character::{Character, Movement, Mover, Surface};
pub use draw::{Figure, Ink};
pub use event::{Event, EventKind, Party};
pub use history::Past;
pub use ids::{BodyId, JointId, ProjectileId, ShapeId};
pub use joint::{Joint, JointKind};
pub use joints::{JointMut, JointRef};
#[cfg(feature = "alloc")]
pub use level::PrefabBuf;
pub use level::{Part, Prefab, deserialize_checked};
pub use projectile::{Projectile, ProjectileEvent, ProjectileRef};
pub use query::{Filter, Found, FoundIter, Gap, Hit};
pub use refs::{BodyRef, ShapeRef};
pub use settings::Settings;
pub use shape::Shape;
pub use world::World;
