//! The service in virtual time, and then on loopback sockets.

mod flood;
mod harness;
mod limits;
#[cfg(feature = "server")]
mod program;
mod refusals;
mod seating;
#[cfg(feature = "server")]
mod sockets;
mod turn;
mod turn_client;
