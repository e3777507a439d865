//! The room service for Tickback games: room codes, quick match, STUN and a relay.
//!
//! It is usually run as the `tickback-rooms` program. A test, or a program of your own, can run one on a thread:
//!
//! ```
//! use tickback_rooms::Config;
//!
//! let service = tickback_rooms::spawn(Config::new(([127, 0, 0, 1], 0).into()))?;
//! println!("ws://{}", service.address());
//! # std::io::Result::Ok(())
//! ```

#[cfg(feature = "server")]
mod server;
#[doc(hidden)]
pub mod service;

#[cfg(feature = "server")]
pub use server::{Config, Running, spawn};
pub use service::{Limits, OutsideTurn};
