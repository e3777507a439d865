//! The non-blocking socket under both UDP transports.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::pktinfo::PacketInfo;
use super::route::Route;

/// How many errors and unwanted datagrams one call skips before it yields, so that a flood cannot hold up a frame.
const MAX_SKIPPED: usize = 256;

/// Binds the first of `addresses` that can be bound, as [`UdpSocket::bind`] does, but an IPv6 socket is dual-stack
/// whatever the system's default.
#[cfg(any(unix, windows))]
pub(super) fn bind(addresses: impl ToSocketAddrs) -> io::Result<UdpSocket> {
    let bind_one = |address: SocketAddr| {
        let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
        if address.is_ipv6()
            && let Err(error) = socket.set_only_v6(false)
        {
            tracing::warn!(%address, %error, "this system has no dual-stack sockets, so IPv4 will not arrive");
        }
        socket.bind(&address.into())?;
        Ok(socket.into())
    };
    let none = Err(io::Error::new(ErrorKind::InvalidInput, "the name resolves to no address"));
    addresses.to_socket_addrs()?.fold(none, |bound, address| bound.or_else(|_| bind_one(address)))
}

#[cfg(not(any(unix, windows)))]
pub(super) fn bind(addresses: impl ToSocketAddrs) -> io::Result<UdpSocket> {
    UdpSocket::bind(addresses)
}

/// A socket that never blocks, reaches IPv4 addresses also when it is dual-stack, and sends along a [`Route`].
#[derive(Debug)]
pub(super) struct Socket {
    socket: UdpSocket,
    ipv6: bool,
    /// Only a socket that is bound to the wildcard address has a choice of local address.
    packet_info: Option<PacketInfo>,
}

impl Socket {
    pub(super) fn new(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        let enable = || {
            PacketInfo::enable(&socket)
                .inspect_err(|error| tracing::warn!(%address, %error, "the system will choose the address of answers"))
                .ok()
        };
        let packet_info = address.ip().to_canonical().is_unspecified().then(enable).flatten();
        Ok(Self { socket, ipv6: address.is_ipv6(), packet_info })
    }

    /// Whether every route is an IPv4 address and a port, with no local address.
    pub(super) fn is_plain_ipv4(&self) -> bool {
        !self.ipv6 && self.packet_info.is_none()
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// If the route's local address cannot be sent from, because it has vanished or was a broadcast address, this sends
    /// from the system's choice and takes the address out of the route.
    pub(super) fn send(&self, route: &mut Route, datagram: &[u8]) -> io::Result<()> {
        let to = match route.remote {
            SocketAddr::V4(address) if self.ipv6 => (address.ip().to_ipv6_mapped(), address.port()).into(),
            address => address,
        };
        if let (Some(packet_info), Some(local)) = (&self.packet_info, route.local) {
            // The error for a bad local address differs between systems and families, so any but a full buffer counts.
            match packet_info.send(&self.socket, local.to_canonical(), to, datagram) {
                Err(error) if error.kind() != ErrorKind::WouldBlock => {}
                sent => return sent,
            }
        }
        self.socket.send_to(datagram, to)?;
        if let Some(local) = route.local.take() {
            tracing::debug!(%local, remote = %route.remote, "a local address can no longer be sent from");
        }
        Ok(())
    }

    /// Takes the next datagram for which `admit` gives an id, and returns that id and the length.
    ///
    /// Most errors concern one datagram: an oversized one on Windows, or an ICMP report of an earlier send. Their codes
    /// differ between systems, so all are skipped, and one is returned only if every read fails.
    pub(super) fn receive<Id>(
        &self,
        buffer: &mut [u8],
        mut admit: impl FnMut(Route, &[u8]) -> Option<Id>,
    ) -> io::Result<Option<(Id, usize)>> {
        let mut errors = 0;
        for _ in 0..MAX_SKIPPED {
            match self.read(buffer) {
                Ok((route, len)) => {
                    if let Some(id) = admit(route, &buffer[..len]) {
                        return Ok(Some((id, len)));
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if errors + 1 == MAX_SKIPPED => return Err(error),
                Err(_) => errors += 1,
            }
        }
        Ok(None)
    }

    fn read(&self, buffer: &mut [u8]) -> io::Result<(Route, usize)> {
        match &self.packet_info {
            Some(packet_info) => packet_info.receive(&self.socket, buffer),
            None => self.socket.recv_from(buffer).map(|(len, from)| (Route::to(from), len)),
        }
    }
}
