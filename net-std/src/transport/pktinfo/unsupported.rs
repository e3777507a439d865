//! Systems without packet info, on which the routing table always chooses the local address.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, UdpSocket};

use crate::transport::route::Route;

#[derive(Debug)]
pub(in crate::transport) enum PacketInfo {}

impl PacketInfo {
    pub(in crate::transport) fn enable(_: &UdpSocket) -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(in crate::transport) fn send(&self, _: &UdpSocket, _: IpAddr, _: SocketAddr, _: &[u8]) -> io::Result<()> {
        match *self {}
    }

    pub(in crate::transport) fn receive(&self, _: &UdpSocket, _: &mut [u8]) -> io::Result<(Route, usize)> {
        match *self {}
    }
}
