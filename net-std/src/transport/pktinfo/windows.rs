//! Packet info on Windows. There `quinn-udp` leaves receive coalescing off, but forbids fragments.

use std::io::{self, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

use crate::transport::route::Route;

#[derive(Debug)]
pub(in crate::transport) struct PacketInfo(UdpSocketState);

impl PacketInfo {
    pub(in crate::transport) fn enable(socket: &UdpSocket) -> io::Result<Self> {
        UdpSocketState::new(socket.into()).map(Self)
    }

    pub(in crate::transport) fn send(
        &self,
        socket: &UdpSocket,
        from: IpAddr,
        to: SocketAddr,
        datagram: &[u8],
    ) -> io::Result<()> {
        let transmit =
            Transmit { destination: to, ecn: None, contents: datagram, segment_size: None, src_ip: Some(from) };
        self.0.try_send(socket.into(), &transmit)
    }

    pub(in crate::transport) fn receive(&self, socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<(Route, usize)> {
        let mut received = [RecvMeta::default()];
        self.0.recv(socket.into(), &mut [IoSliceMut::new(buffer)], &mut received)?;
        let [RecvMeta { addr, dst_ip, len, stride, .. }] = received;
        debug_assert_eq!(len, stride, "datagrams were coalesced");
        Ok((Route { remote: addr, local: dst_ip }, len))
    }
}
