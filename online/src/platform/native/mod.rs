//! Sockets of the operating system. Only looking up a name and dialling block, and each does so on a short thread.

mod ice;
mod port;
mod socket;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{Receiver, channel};

pub(crate) use ice::PlatformLinks;
pub(crate) use socket::PlatformSocket;

/// Runs `work` on a thread. If none can be started, the receiver is disconnected.
fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = channel();
    _ = std::thread::Builder::new().name("tickback-dial".into()).spawn(move || _ = sender.send(work()));
    receiver
}

/// IPv4 comes first, since two players can meet directly only in a family that both have.
fn resolve(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let mut addresses: Vec<_> = (host, port).to_socket_addrs()?.collect();
    addresses.sort_by_key(SocketAddr::is_ipv6);
    Ok(addresses)
}
