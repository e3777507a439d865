//! Ways to carry datagrams between peers.

mod address_book;
mod host;
mod listener;
mod memory;
mod pktinfo;
mod route;
mod simulated;
mod socket;
mod udp;

use std::{io, time::Duration};

use crate::PeerId;
pub use host::HostTransport;
pub use listener::UdpListener;
pub use memory::{MemoryNetwork, MemoryTransport};
pub use simulated::{LinkConditions, SimulatedLink};
pub use udp::UdpTransport;

/// Every datagram of an open connection starts with a connection id of this size, whose first byte is not zero. It is
/// constant for one sender and receiver, so it shows whose datagram comes from a new address.
pub(crate) const CONNECTION_ID_BYTES: usize = 4;
/// The least length of a datagram of an open connection.
pub(crate) const MIN_CONNECTED_BYTES: usize = 22;

/// Carries datagrams, which may be lost, repeated or reordered. No call may block.
pub trait Transport {
    /// Sends one datagram. A session treats an error as a loss, and keeps the latest for the caller to see.
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()>;

    /// Copies the next waiting datagram into `buffer`, cut to fit, and returns its sender and the length copied.
    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>>;

    /// Says how much time has passed since the last call, so that a transport needs no clock of its own.
    fn pass_time(&mut self, _elapsed: Duration) {}
}

impl<T: Transport + ?Sized> Transport for Box<T> {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        (**self).send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        (**self).receive(buffer)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        (**self).pass_time(elapsed);
    }
}

fn unknown_peer(peer: PeerId) -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, format!("{peer} is not known to this transport"))
}
