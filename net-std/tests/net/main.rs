//! Transports, and sessions in real time. Those on a virtual clock are in the workspace's `tests` crate.

mod crashes;
mod files;
mod fuzz;
#[path = "../../../core/tests/layers/imports.rs"]
mod imports;
mod layers;
mod losses;
mod mines;
mod monitor;
mod newcomers;
mod profiles;
mod replay_commands;
mod runner;
mod session;
mod transport;
mod udp;
