//! An independent TURN client, `turn-client-proto`, with its datagrams in and out as plain bytes.

use std::net::SocketAddr;
use std::time::Duration;

use tickback_rooms_protocol::Relay;
use turn_client_proto::api::{Transmit, TurnClientApi, TurnConfig, TurnEvent, TurnRecvRet};
use turn_client_proto::udp::TurnClientUdp;
use turn_types::{Instant, TransportType::Udp, TurnCredentials};

pub(crate) struct TurnClient {
    client: TurnClientUdp,
    pub(crate) now: Duration,
    pub(crate) relayed: Option<SocketAddr>,
    pub(crate) has_channel: bool,
}

impl TurnClient {
    pub(crate) fn new(local: SocketAddr, server: SocketAddr, relay: &Relay) -> Self {
        let config = TurnConfig::new(TurnCredentials::new(&relay.username, &relay.password));
        let client = TurnClientUdp::allocate(local, server, config);
        Self { client, now: Duration::ZERO, relayed: None, has_channel: false }
    }

    /// The next request for the server.
    pub(crate) fn poll(&mut self) -> Option<Vec<u8>> {
        self.client.poll(Instant::ZERO + self.now);
        self.client.poll_transmit(Instant::ZERO + self.now).map(|it| it.data.to_vec())
    }

    /// Takes a datagram from the server, and returns the peer and the data in it, if any.
    pub(crate) fn receive(&mut self, bytes: &[u8]) -> Option<(SocketAddr, Vec<u8>)> {
        let transmit = Transmit::new(bytes, Udp, self.client.remote_addr(), self.client.local_addr());
        let received = self.client.recv(transmit, Instant::ZERO + self.now);
        while let Some(event) = self.client.poll_event() {
            match event {
                TurnEvent::AllocationCreated(_, address) => self.relayed = Some(address),
                TurnEvent::ChannelCreated(..) => self.has_channel = true,
                TurnEvent::PermissionCreated(..) => {}
                other => panic!("{other:?}"),
            }
        }
        if let TurnRecvRet::PeerData(data) = received { Some((data.peer, data.data().into())) } else { None }
    }

    pub(crate) fn bind_channel(&mut self, peer: SocketAddr) {
        self.client.bind_channel(Udp, peer, Instant::ZERO + self.now).unwrap();
    }

    /// The datagram for the server that carries `data` to `peer`.
    pub(crate) fn wrap(&mut self, peer: SocketAddr, data: &[u8]) -> Vec<u8> {
        self.client.send_to(Udp, peer, data, Instant::ZERO + self.now).unwrap().unwrap().build().data
    }
}
