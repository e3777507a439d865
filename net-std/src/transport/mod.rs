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

    /// What a connection to `peer` must go by, beside the settings. It is asked when the connection is set up.
    fn profile(&self, _peer: PeerId) -> PeerProfile {
        PeerProfile::default()
    }

    /// For a transport that knows who belongs to the match. A lobby or a session acts on each change as the game would,
    /// by [`invite`](crate::Session::invite) and [`add_spectator`](crate::Session::add_spectator).
    fn poll_member_change(&mut self) -> Option<MemberChange> {
        None
    }
}

/// What a [`Transport`] knows of the way to one machine. Start from the default, which asks for nothing.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct PeerProfile {
    /// Random bytes that only the two machines were given. They are combined with the [`Key`](crate::Key), so that
    /// connecting takes both.
    pub secret: [u8; 16],
    /// The largest datagram that gets through, if that may be less than the settings'.
    pub max_datagram_bytes: Option<usize>,
}

/// From [`Transport::poll_member_change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemberChange {
    /// A machine has come for this seat, or is back. It gets the seat once that is free. Saying it twice does no harm.
    Player(PeerId, usize),
    /// A machine has come to watch.
    Spectator(PeerId),
    /// A machine is out of reach, until it is reported again. No new match waits for it.
    Gone(PeerId),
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

    fn profile(&self, peer: PeerId) -> PeerProfile {
        (**self).profile(peer)
    }

    fn poll_member_change(&mut self) -> Option<MemberChange> {
        (**self).poll_member_change()
    }
}

fn unknown_peer(peer: PeerId) -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, format!("{peer} is not known to this transport"))
}
