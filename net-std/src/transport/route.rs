//! The two addresses of a UDP exchange.

use std::net::{IpAddr, SocketAddr};

/// Where a peer is, and where it believes this machine to be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    pub(super) remote: SocketAddr,
    /// The address that the peer last sent to. Its socket, firewall or NAT drops an answer from any other. With `None`
    /// the system chooses.
    pub(super) local: Option<IpAddr>,
}

impl Route {
    pub(super) fn to(remote: SocketAddr) -> Self {
        Self { remote, local: None }
    }
}

/// What makes two addresses the same sender. A dual-stack socket shows an IPv4 one as `::ffff:a.b.c.d`.
pub(super) fn canonical(address: SocketAddr) -> (IpAddr, u16) {
    (address.ip().to_canonical(), address.port())
}
