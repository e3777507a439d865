//! UDP for a server, which must hear from addresses that it has never seen.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use super::socket::Socket;
use super::{PeerId, Transport, unknown_peer};

/// An IPv4 sender's id is its address and port, and so is below this. An IPv6 sender's is a hash with this bit set.
const HASHED: u64 = 1 << 48;
/// An IPv6 address is forgotten when between one and two times this many others have spoken since it did.
const REMEMBERED: usize = 7168;

/// A UDP socket for a [`Server`](crate::Server): it hears anyone, and its memory does not grow with their number.
#[derive(Debug)]
pub struct UdpListener {
    socket: Socket,
    hasher: RandomState,
    /// The latest IPv6 senders, and those before them.
    senders: [HashMap<PeerId, SocketAddr>; 2],
}

impl UdpListener {
    /// Binds exactly the address given, such as `127.0.0.1:7000` or `[::]:7000`. Port 0 picks a free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::from_socket(UdpSocket::bind(address)?)
    }

    /// Takes over a socket, for example one with larger buffers.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        let socket = Socket::new(socket)?;
        let senders = [(); 2].map(|()| HashMap::with_capacity(if socket.is_ipv6() { REMEMBERED } else { 0 }));
        Ok(Self { socket, hasher: RandomState::new(), senders })
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// The address of a client.
    pub fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        match peer.0 {
            id @ ..HASHED => Some((Ipv4Addr::from_bits((id >> 16) as u32), id as u16).into()),
            _ => self.senders.iter().find_map(|senders| senders.get(&peer)).copied(),
        }
    }

    fn name(&mut self, address: SocketAddr) -> PeerId {
        // A dual-stack socket shows IPv4 senders as `::ffff:a.b.c.d`.
        if let IpAddr::V4(ip) = address.ip().to_canonical() {
            return PeerId(u64::from(ip.to_bits()) << 16 | u64::from(address.port()));
        }
        if self.senders[0].len() == REMEMBERED {
            self.senders.swap(0, 1);
            self.senders[0].clear();
        }
        // The top bit stays clear, for ids such as that of a host's own player.
        let id = PeerId(self.hasher.hash_one((address.ip(), address.port())) >> 1 | HASHED);
        self.senders[0].insert(id, address);
        id
    }
}

impl Transport for UdpListener {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.socket.send(self.peer_addr(to).ok_or_else(|| unknown_peer(to))?, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.socket.receive(buffer, Some)?.map(|(from, len)| (self.name(from), len)))
    }
}
