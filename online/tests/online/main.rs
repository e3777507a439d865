//! Rooms against a real service on loopback, in real time. `tests/routers` puts routers between them.

mod entering;
mod matches;
mod rematches;
mod rig;
