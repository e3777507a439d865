//! Online play and replays for [`tickback`] games.
//!
//! - A [`Session`] runs a match between peers: feed it elapsed time and local input, and draw what it holds.
//! - A [`Transport`] carries its datagrams: [`UdpTransport`], [`MemoryTransport`] or your own. [`SimulatedLink`] makes
//!   any of them as bad as you like.
//! - [`adapter`] is the small part that connects GGRS to a [`Timeline`](tickback::Timeline), for people who build
//!   their own [`ggrs::P2PSession`].
//! - [`replay`] records matches, plays them back, and traces a desync to its frame and field.

pub mod adapter;
mod error;
mod transport;

pub use error::NetError;
pub use ggrs;
pub use transport::{LinkConditions, MemoryNetwork, MemoryTransport, PeerId, SimulatedLink, Transport, UdpTransport};
