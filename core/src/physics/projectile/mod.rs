//! Light projectiles beside the rigid bodies: points, discs and beams that follow a formula, and are cast against shapes.
//!
//! `flight` is their part of the step, and `leg` its exact casts. `grid` and `coarse_paths` spare it most of those, and
//! `reading` is the public view.

mod coarse_paths;
pub(crate) mod flight;
pub(crate) mod grid;
mod leg;
pub(crate) mod reading;
