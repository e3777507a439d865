//! UDP over IPv4 and IPv6.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::socket::Socket;
use super::{PeerId, Transport, unknown_peer};

/// A UDP socket and the addresses of its peers. Datagrams from any other address are dropped.
#[derive(Debug)]
pub struct UdpTransport {
    socket: Socket,
    peers: Vec<SocketAddr>,
}

impl UdpTransport {
    /// Binds exactly the address given, such as `127.0.0.1:7000` or `[::]:7000`. Port 0 picks a free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::from_socket(UdpSocket::bind(address)?)
    }

    /// Takes over a socket, for example one that a lobby has used to meet the other players.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        Ok(Self { socket: Socket::new(socket)?, peers: Vec::new() })
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Accepts datagrams from an address and returns its id. Adding it again gives the same id.
    pub fn add_peer(&mut self, address: SocketAddr) -> PeerId {
        self.find(address).unwrap_or_else(|| {
            self.peers.push(address);
            PeerId(self.peers.len() as u64 - 1)
        })
    }

    /// The address of a peer.
    pub fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        self.peers.get(usize::try_from(peer.0).ok()?).copied()
    }

    // A dual-stack socket shows IPv4 senders as `::ffff:a.b.c.d`.
    fn find(&self, address: SocketAddr) -> Option<PeerId> {
        let canonical = |address: &SocketAddr| (address.ip().to_canonical(), address.port());
        self.peers.iter().position(|peer| canonical(peer) == canonical(&address)).map(|index| PeerId(index as u64))
    }
}

impl Transport for UdpTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.socket.send(self.peer_addr(to).ok_or_else(|| unknown_peer(to))?, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.socket.receive(buffer, |from| self.find(from))
    }
}
