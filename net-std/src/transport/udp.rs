//! UDP over IPv4 and IPv6.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::{PeerId, Transport, unknown_peer};

/// How many datagrams from strangers one call skips before it yields, so that a flood cannot hold up a frame.
const MAX_SKIPPED: usize = 256;

/// A UDP socket and the addresses of its peers. Datagrams from any other address are dropped.
#[derive(Debug)]
pub struct UdpTransport {
    socket: UdpSocket,
    ipv6: bool,
    peers: Vec<SocketAddr>,
}

impl UdpTransport {
    /// Binds exactly the address given, such as `127.0.0.1:7000` or `[::]:7000`. Port 0 picks a free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::from_socket(UdpSocket::bind(address)?)
    }

    /// Takes over a socket, for example one that a lobby has used to meet the other players.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { ipv6: socket.local_addr()?.is_ipv6(), socket, peers: Vec::new() })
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
        let address = match self.peer_addr(to).ok_or_else(|| unknown_peer(to))? {
            SocketAddr::V4(address) if self.ipv6 => (address.ip().to_ipv6_mapped(), address.port()).into(),
            address => address,
        };
        self.socket.send_to(datagram, address).map(drop)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        for _ in 0..MAX_SKIPPED {
            match self.socket.recv_from(buffer) {
                Ok((len, from)) => {
                    if let Some(peer) = self.find(from) {
                        return Ok(Some((peer, len)));
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an earlier send to a closed port here.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}
