//! Binds TCP and UDP to one port.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};

use socket2::{Domain, Socket, Type};

/// Each way, for each connection. Left to itself the system lets a slow reader hold megabytes of stale datagrams.
const TCP_BUFFER_BYTES: usize = 32 << 10;
/// Each way, for the one socket that all players share. The system may allow less.
const UDP_BUFFER_BYTES: usize = 2 << 20;
/// A port that the system finds free for TCP may be taken for UDP.
const FREE_PORT_TRIES: u32 = 32;

pub(super) fn bind(address: SocketAddr, with_udp: bool) -> io::Result<(TcpListener, Option<UdpSocket>)> {
    let explain = |protocol: &str, error: io::Error| {
        io::Error::new(error.kind(), format!("cannot listen on {protocol} {address}: {error}"))
    };
    let mut tries = if address.port() == 0 { FREE_PORT_TRIES } else { 1 };
    loop {
        let listener = tcp(address).map_err(|error| explain("TCP", error))?;
        tries -= 1;
        match with_udp.then(|| udp(listener.local_addr()?)).transpose() {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse && tries > 0 => {}
            result => return Ok((listener, result.map_err(|error| explain("UDP", error))?)),
        }
    }
}

fn socket(address: SocketAddr, kind: Type, buffer_bytes: usize) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    // These are wishes: some systems refuse a large buffer, or IPv4 on an IPv6 socket.
    let _ = socket.set_recv_buffer_size(buffer_bytes);
    let _ = socket.set_send_buffer_size(buffer_bytes);
    if address.is_ipv6() {
        let _ = socket.set_only_v6(false);
    }
    Ok(socket)
}

fn tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = socket(address, Type::STREAM, TCP_BUFFER_BYTES)?;
    // Lets a restarted service have its port at once. On Windows it would let another program take the port.
    socket.set_reuse_address(cfg!(unix))?;
    socket.bind(&address.into())?;
    socket.listen(1024)?;
    Ok(socket.into())
}

fn udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = socket(address, Type::DGRAM, UDP_BUFFER_BYTES)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}
