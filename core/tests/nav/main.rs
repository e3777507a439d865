//! The world's grid: flow fields, smoothed paths, crowds and sight, against references that are worked out in floats.
#![allow(clippy::disallowed_types)]

mod crowds;
mod flow;
mod maps;
mod sight;
mod state;
