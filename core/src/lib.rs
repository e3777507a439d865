//! Deterministic fixed-point 2D physics with exact snapshots and rollback.
#![no_std]
#![deny(clippy::float_arithmetic)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod error;
mod geometry;
mod math;
mod physics;
mod sim;
mod snapshot;
mod storage;
pub mod view;

pub use error::Error;
pub use geometry::{Geometry, MAX_OUTLINE_POINTS, MAX_POLYGON_POINTS, Points};
pub use math::{Angle, Fx, ParseFxError, Rng, Vec2};
pub use physics::*;
pub use sim::*;
pub use snapshot::Snapshot;
pub use snapshot::diff::Difference;
pub use storage::Memory;

/// Rises whenever any simulated result changes. Peers must have the same one.
pub const SIMULATION_REVISION: u32 = 1;

#[cfg(doctest)]
#[doc = include_str!("../../docs/queries.md")]
struct QueriesGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/characters.md")]
struct CharactersGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/levels.md")]
struct LevelsGuide;
