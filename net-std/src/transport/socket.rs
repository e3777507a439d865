//! What both UDP transports ask of a socket.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

/// How many unwanted results one call skips before it yields, so that a flood cannot hold up a frame.
const MAX_SKIPPED: usize = 256;

/// A socket that never blocks, and that reaches IPv4 addresses also when it is dual-stack.
#[derive(Debug)]
pub(super) struct Socket {
    socket: UdpSocket,
    ipv6: bool,
}

impl Socket {
    pub(super) fn new(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { ipv6: socket.local_addr()?.is_ipv6(), socket })
    }

    pub(super) fn is_ipv6(&self) -> bool {
        self.ipv6
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(super) fn send(&self, to: SocketAddr, datagram: &[u8]) -> io::Result<()> {
        let to = match to {
            SocketAddr::V4(address) if self.ipv6 => (address.ip().to_ipv6_mapped(), address.port()).into(),
            address => address,
        };
        self.socket.send_to(datagram, to).map(drop)
    }

    /// Takes the next datagram whose sender `admit` has a name for, and returns that name and the length.
    pub(super) fn receive<N>(
        &self,
        buffer: &mut [u8],
        admit: impl Fn(SocketAddr) -> Option<N>,
    ) -> io::Result<Option<(N, usize)>> {
        for _ in 0..MAX_SKIPPED {
            match self.socket.recv_from(buffer) {
                Ok((len, from)) => {
                    if let Some(name) = admit(from) {
                        return Ok(Some((name, len)));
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
