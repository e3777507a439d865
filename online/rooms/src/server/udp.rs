//! The UDP port. Each answer leaves from the address that was called, or the caller's router would drop it.

use std::io::{self, IoSliceMut};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use tokio::io::Interest;
use tokio::net::UdpSocket;

use super::shared::Shared;
use crate::service::Path;

const BATCH: usize = 8;
/// The system may join a sender's datagrams into one of up to this size.
const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Udp {
    socket: UdpSocket,
    state: UdpSocketState,
}

impl Udp {
    pub(super) fn new(socket: std::net::UdpSocket) -> io::Result<Self> {
        Ok(Self { state: UdpSocketState::new((&socket).into())?, socket: UdpSocket::from_std(socket)? })
    }

    pub(super) async fn serve(&self, shared: &Shared) {
        let mut storage = vec![0; BATCH * BUFFER_BYTES];
        let mut buffers: Vec<_> = storage.chunks_mut(BUFFER_BYTES).map(IoSliceMut::new).collect();
        let mut received = [RecvMeta::default(); BATCH];
        loop {
            let receive = || self.state.recv((&self.socket).into(), &mut buffers, &mut received);
            // An error is some systems' report that an earlier datagram bounced.
            let count = self.socket.async_io(Interest::READABLE, receive).await.unwrap_or(0);
            for (meta, buffer) in received.iter().zip(&buffers).take(count) {
                let from = Path { remote: meta.addr, local: meta.dst_ip };
                for datagram in buffer[..meta.len].chunks(meta.stride.max(1)) {
                    if let Some((to, bytes)) = shared.with(|service, now| service.receive_udp(from, datagram, now)) {
                        self.send(to, &bytes);
                    }
                }
            }
        }
    }

    /// What cannot be sent at once is lost, as it might be anywhere on its way.
    fn send(&self, to: Path, contents: &[u8]) {
        let transmit = Transmit { destination: to.remote, ecn: None, contents, segment_size: None, src_ip: to.local };
        let _ = self.state.try_send((&self.socket).into(), &transmit);
    }
}
