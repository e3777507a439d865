//! Deterministic fixed-point 2D physics with exact snapshots and rollback.
#![no_std]
#![deny(clippy::float_arithmetic)]
