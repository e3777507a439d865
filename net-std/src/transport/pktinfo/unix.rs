//! Packet info on Linux, Android and Apple's systems.
//!
//! `quinn-udp` is not used here. It would also switch on receive coalescing, which joins datagrams for every handle to
//! the socket, and time stamps, and it would forbid fragments and override the socket's traffic class.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;

use nix::libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, sendmsg, setsockopt, sockopt,
};

use crate::transport::route::Route;

/// Aligned for a `cmsghdr`. Packet info takes 40 bytes; the rest is for options that the socket's owner has set.
#[repr(align(8))]
struct ControlBuffer([u8; 256]);

#[derive(Debug)]
pub(in crate::transport) struct PacketInfo;

impl PacketInfo {
    pub(in crate::transport) fn enable(socket: &UdpSocket) -> io::Result<Self> {
        match socket.local_addr()? {
            SocketAddr::V4(_) => setsockopt(socket, sockopt::Ipv4PacketInfo, &true)?,
            // This reports IPv4 datagrams too, with mapped addresses.
            SocketAddr::V6(_) => setsockopt(socket, sockopt::Ipv6RecvPacketInfo, &true)?,
        }
        Ok(Self)
    }

    pub(in crate::transport) fn send(
        &self,
        socket: &UdpSocket,
        from: IpAddr,
        to: SocketAddr,
        datagram: &[u8],
    ) -> io::Result<()> {
        let (parts, to) = ([IoSlice::new(datagram)], SockaddrStorage::from(to));
        let send = |control| sendmsg(socket.as_raw_fd(), &parts, &[control], MsgFlags::empty(), Some(&to));
        // Interface 0 leaves the choice of interface to the routing table.
        match from {
            IpAddr::V4(ip) => send(ControlMessage::Ipv4PacketInfo(&in_pktinfo {
                ipi_ifindex: 0,
                ipi_spec_dst: in_addr { s_addr: ip.to_bits().to_be() },
                ipi_addr: in_addr { s_addr: 0 },
            }))?,
            IpAddr::V6(ip) => send(ControlMessage::Ipv6PacketInfo(&in6_pktinfo {
                ipi6_ifindex: 0,
                ipi6_addr: in6_addr { s6_addr: ip.octets() },
            }))?,
        };
        Ok(())
    }

    pub(in crate::transport) fn receive(&self, socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<(Route, usize)> {
        let (mut parts, mut control) = ([IoSliceMut::new(buffer)], ControlBuffer([0; _]));
        let message =
            recvmsg::<SockaddrStorage>(socket.as_raw_fd(), &mut parts, Some(&mut control.0), MsgFlags::empty())?;
        let remote = message.address.and_then(|address| {
            address.as_sockaddr_in().map(|&v4| v4.into()).or_else(|| address.as_sockaddr_in6().map(|&v6| v6.into()))
        });
        let local = message.cmsgs().into_iter().flatten().find_map(|control| match control {
            ControlMessageOwned::Ipv4PacketInfo(info) => Some(info.ipi_addr.s_addr.to_ne_bytes().into()),
            ControlMessageOwned::Ipv6PacketInfo(info) => Some(info.ipi6_addr.s6_addr.into()),
            _ => None,
        });
        Ok((Route { remote: remote.ok_or(ErrorKind::InvalidData)?, local }, message.bytes))
    }
}
