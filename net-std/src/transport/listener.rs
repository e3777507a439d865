//! UDP for a server, which must receive from addresses that it has never seen.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::address_book::{AddressBook, ipv4_address};
use super::route::Route;
use super::socket::{self, Socket};
use super::{PeerId, Transport, unknown_peer};

/// A UDP socket for a [`Server`](crate::Server): it receives from anyone, and its memory does not grow with their number.
///
/// Bound to every address, it answers each client from the address that the client last sent to.
#[derive(Debug)]
pub struct UdpListener {
    socket: Socket,
    /// Empty if the ids say all that there is to a route.
    senders: AddressBook,
}

impl UdpListener {
    /// Binds exactly the address given, such as `127.0.0.1:7000`. `[::]:7000` takes both IPv6 and IPv4, and port 0 picks
    /// a free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::from_socket(socket::bind(address)?)
    }

    /// Takes over a socket, for example one with larger buffers.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        let socket = Socket::new(socket)?;
        let senders = if socket.is_plain_ipv4() { AddressBook::default() } else { AddressBook::preallocated() };
        Ok(Self { socket, senders })
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// The address of a client.
    pub fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        ipv4_address(peer).or_else(|| Some(self.senders.get(peer)?.remote))
    }
}

impl Transport for UdpListener {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        match self.senders.get_mut(to) {
            Some(route) => self.socket.send(route, datagram),
            None => self.socket.send(&mut Route::to(ipv4_address(to).ok_or_else(|| unknown_peer(to))?), datagram),
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.socket.receive(buffer, |route, _| {
            let id = self.senders.id(route.remote);
            if route.local.is_some() || ipv4_address(id).is_none() {
                self.senders.insert(id, route);
            }
            Some(id)
        })
    }
}
