//! Deterministic fixed-point 2D physics with exact snapshots and rollback.
#![no_std]
#![deny(clippy::float_arithmetic)]
#![allow(dead_code, unused_imports, unused_macros)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod error;
mod math;
mod sim;
mod snapshot;
mod storage;

pub use error::Error;
pub use math::{Angle, Fx, ParseFxError, Rng, Vec2};
pub use sim::*;
pub use snapshot::diff::Difference;
pub use storage::Memory;

/// Rises whenever any simulated result changes. Peers must have the same one.
pub const SIMULATION_REVISION: u32 = 1;
