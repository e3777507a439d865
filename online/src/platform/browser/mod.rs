//! A page's carriers: the browser's own WebSocket, and its WebRTC data channels.
//!
//! The browser calls back between the game's updates, and goes on doing so while a hidden tab makes none. So each
//! callback only adds to a bounded queue.

mod events;
mod link;
mod links;
mod signal;
mod socket;
mod stats;

pub(crate) use links::PlatformLinks;
pub(crate) use socket::PlatformSocket;
