//! Deterministic fixed-point 2D physics with exact snapshots and rollback, for `no_std`.
//!
//! Start with [`World`] for physics alone, or with [`Game`] for a whole game that a [`Timeline`] can roll back. The
//! `tickback-net` crate plays such a game over a network.
//!
//! Each layer uses only those above it:
//!
//! | layer | main types |
//! |---|---|
//! | maths | [`Fx`], [`Vec2`], [`Angle`], [`Rng`] |
//! | storage | [`Memory`] |
//! | geometry | [`Geometry`] |
//! | paths | [`Grid`], [`Path`] |
//! | physics | [`World`], [`Body`], [`Shape`], [`Joint`], [`Event`], [`Filter`], [`Character`], [`Projectile`], [`Terrain`], [`Unit`] |
//! | snapshots | [`Snapshot`], [`Delta`] |
//! | a game's own types | [`Difference`], [`FieldError`] |
//! | a script's state | [`script`] |
//! | simulation | [`Game`], [`Simulation`], [`Timeline`], [`SyncTest`], [`Preview`] |
//! | viewers | [`stream`] |
//! | presentation | [`view`] |
//!
//! Both features are on by default. Without `alloc`, everything is built in a [`Memory`] that the caller lends. `std`
//! lets a large state be built and decoded on a spare stack, and does nothing on a target with no operating system.
#![no_std]
#![deny(clippy::float_arithmetic)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod codec;
mod error;
mod geometry;
mod math;
mod nav;
mod physics;
#[cfg(test)]
#[path = "../tests/support/property.rs"]
mod property;
#[cfg(feature = "alloc")]
pub mod script;
mod sim;
mod snapshot;
mod storage;
pub mod stream;
pub mod view;

pub use codec::{Difference, FieldError, MAX_NESTING};
pub use error::Error;
pub use geometry::{Geometry, MAX_OUTLINE_POINTS, MAX_POLYGON_POINTS, Points};
pub use math::{Angle, Ease, Fx, ParseFxError, Rng, Vec2};
pub use nav::{Cell, Grid, Path, PathNode};
pub use physics::*;
pub use sim::*;
pub use snapshot::{Delta, Snapshot};
pub use storage::Memory;

/// Rises whenever any simulated result changes. Peers must have the same one.
pub const SIMULATION_REVISION: u32 = 2;
