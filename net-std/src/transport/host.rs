//! A server's transport that also carries a player in the same process.

use std::io;
use std::time::Duration;

use super::{MemoryNetwork, MemoryTransport, PeerId, PeerProfile, Transport};

/// Lets a player host: the [`Server`](crate::Server) runs on this, and that player's [`Client`](crate::Client) reaches it
/// through memory, on any thread.
#[derive(Debug)]
pub struct HostTransport<T> {
    remote: T,
    local: MemoryTransport,
    /// The id of the host's player on `local`.
    player: PeerId,
}

impl<T> HostTransport<T> {
    /// What the server calls the host's player. The wrapped transport must not use this id.
    pub const PLAYER: PeerId = PeerId(u64::MAX);

    /// Wraps the transport on which the others arrive. It also returns what the host's client needs: a transport, and
    /// the server's id on it.
    pub fn new(remote: T) -> (Self, MemoryTransport, PeerId) {
        let network = MemoryNetwork::new();
        let (local, player) = (network.join(), network.join());
        let server = local.id();
        (Self { remote, local, player: player.id() }, player, server)
    }

    /// The wrapped transport.
    pub fn inner(&self) -> &T {
        &self.remote
    }

    /// The wrapped transport, for example to add an address.
    pub fn inner_mut(&mut self) -> &mut T {
        &mut self.remote
    }
}

impl<T: Transport> Transport for HostTransport<T> {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        if to == Self::PLAYER { self.local.send(self.player, datagram) } else { self.remote.send(to, datagram) }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        match self.local.receive(buffer)? {
            Some((_, len)) => Ok(Some((Self::PLAYER, len))),
            None => self.remote.receive(buffer),
        }
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.remote.pass_time(elapsed);
    }

    fn profile(&self, peer: PeerId) -> PeerProfile {
        if peer == Self::PLAYER { PeerProfile::default() } else { self.remote.profile(peer) }
    }
}
