//! The adapter with stock GGRS sessions, on a simulated link.

mod commands;
mod game;
mod peers;
mod rig;
mod sync_test;
