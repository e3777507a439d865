//! Light projectiles beside the rigid bodies: points, discs and beams that follow a formula, and are cast against shapes.
//!
//! `flight` is their part of the step. `grid` and `coarse_paths` spare it most of them, and `reading` is the public view.

mod coarse_paths;
pub(crate) mod flight;
pub(crate) mod grid;
pub(crate) mod reading;
