//! Transports, and sessions in real time. Those on a virtual clock are in the workspace's `tests` crate.

mod fuzz;
mod monitor;
mod runner;
mod session;
mod transport;
