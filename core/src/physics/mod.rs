//! The physics. Each folder imports only from those above it:
//!
//! | folder | job |
//! |---|---|
//! | `model` | definitions, records and limits, and the `State` that holds all that the future depends on |
//! | `collide` | broad phase, contacts, sensors, time of impact |
//! | `solve` | integration, and the contact and joint solvers |
//! | `island` | sleep, and reuse of steps that are taken again |
//! | `query` | rays, casts, overlaps, past poses |
//! | `projectile` | light projectiles |
//! | `units` | steering and sight, on the world's grid |
//! | `world` | [`World`]: it owns the parts, `step` calls them in order, and the public API forwards to them |
//! | `character`, `level`, `terrain` | built on `World`; `character` and `terrain` also reach into its trees and pools |
//!
//! Start at `world/step.rs`. A stage is handed what it reads and writes, so its signature says what it may touch.
//!
//! The head of `model/joint.rs` says how to add a kind of joint, and that of `model/body.rs` how to add a field to a body.

mod character;
mod collide;
mod island;
mod level;
pub(crate) mod model;
mod projectile;
mod query;
mod solve;
mod terrain;
#[cfg(feature = "alloc")]
pub(crate) mod units;
mod world;

pub use character::{Character, Movement, Mover, Surface};
#[cfg(feature = "alloc")]
pub use level::{FieldValue, Level, LevelBody, LevelEntity, LevelFields, PrefabBuf};
pub use level::{Part, Prefab, deserialize_checked};
pub use model::body::{Body, BodyKind};
pub use model::capacity::Capacity;
pub use model::event::{Event, EventKind, Hit, Party};
pub use model::ids::{BodyId, JointId, ProjectileId, ShapeId};
pub use model::joint::{Joint, JointKind};
pub use model::joint_ref::JointRef;
pub use model::material::{Fluid, Mix};
#[cfg(feature = "alloc")]
pub use model::navigation::Sight;
pub use model::projectile::definition::Projectile;
pub use model::projectile::event::ProjectileEvent;
pub use model::refs::{BodyRef, ShapeRef};
pub use model::settings::Settings;
pub use model::shape::Shape;
#[cfg(feature = "alloc")]
pub use model::unit::{Progress, Unit, UnitState};
pub use projectile::reading::ProjectileRef;
pub use query::contacts::{Contact, ContactPoint};
pub use query::explosion::{Blast, Explosion};
pub use query::filter::Filter;
pub use query::found::{Found, FoundIter};
pub use query::pair::Gap;
pub use query::past::Past;
pub use terrain::Terrain;
#[cfg(feature = "alloc")]
pub use terrain::TerrainTracker;
pub use world::World;
pub use world::body_map::BodyMap;
pub use world::body_mut::BodyMut;
pub use world::draw::{Figure, Ink};
#[cfg(feature = "alloc")]
pub use world::grid::Flow;
pub use world::joints::JointMut;
