//! The one UDP socket, with its public address (by STUN) and its allocation on the relay (by TURN).

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use is::Candidate;
use tickback_rooms_protocol::RELAY_IP;
use tracing::dispatcher::with_default;
use tracing::{Dispatch, debug, info};
use turn_client_proto::api::{Transmit, TurnConfig, TurnPollRet, TurnRecvRet};
use turn_client_proto::prelude::*;
use turn_client_proto::stun::Instant as TurnInstant;
use turn_client_proto::stun::types::TransportType::Udp;
use turn_client_proto::stun::types::attribute::XorMappedAddress;
use turn_client_proto::stun::types::message::{BINDING, Message, MessageWriteVec, TransactionId};
use turn_client_proto::stun::types::prelude::*;
use turn_client_proto::types::TurnCredentials;
use turn_client_proto::udp::TurnClientUdp;

use crate::platform::RelayServer;

/// The wait for an answer to a query doubles from the first to the second. The second is also the time between
/// queries, which keep the router's mapping open.
const QUERY_INTERVALS: (Duration, Duration) = (Duration::from_millis(200), Duration::from_secs(10));
/// Datagrams that are for the port itself, and errors, that one call to `receive` gets through.
const MAX_SKIPPED: usize = 256;

/// A datagram from a member, or from anyone who has found the port.
pub(super) struct Arrival {
    pub(super) from: SocketAddr,
    /// The relayed address at which it arrived, unless it came directly.
    pub(super) relayed: Option<SocketAddr>,
    pub(super) bytes: Vec<u8>,
}

pub(super) struct Port {
    socket: UdpSocket,
    server: SocketAddr,
    credentials: TurnCredentials,
    relay_only: bool,
    /// The socket's address on the interface that leads to the server.
    local: SocketAddr,
    /// Where the server last saw it.
    public: Option<SocketAddr>,
    query: Option<(TransactionId, Vec<u8>)>,
    next_query: Instant,
    query_interval: Duration,
    turn: Option<TurnClientUdp>,
    epoch: Instant,
}

/// A server on loopback is reached from loopback, so that nothing listens any further.
fn bind_towards(server: SocketAddr) -> io::Result<UdpSocket> {
    let ip: IpAddr = match (server.is_ipv4(), server.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    UdpSocket::bind((ip, 0))
}

/// Connecting a UDP socket sends nothing, and makes the system choose an interface.
fn interface_towards(server: SocketAddr) -> io::Result<IpAddr> {
    let probe = bind_towards(server)?;
    probe.connect(server)?;
    Ok(probe.local_addr()?.ip())
}

/// The TURN library logs most calls at `INFO`, which would bury a player's log.
fn quietly<T>(call: impl FnOnce() -> T) -> T {
    with_default(&Dispatch::none(), call)
}

impl Port {
    pub(super) fn open(server: SocketAddr, login: &RelayServer, relay_only: bool) -> io::Result<Self> {
        let (socket, now) = (bind_towards(server)?, Instant::now());
        socket.set_nonblocking(true)?;
        Ok(Self {
            local: SocketAddr::new(interface_towards(server)?, socket.local_addr()?.port()),
            socket,
            server,
            credentials: TurnCredentials::new(&login.username, &login.password),
            relay_only,
            public: None,
            query: None,
            next_query: now,
            query_interval: QUERY_INTERVALS.0,
            turn: None,
            epoch: now,
        })
    }

    /// For the next allocation.
    pub(super) fn set_login(&mut self, login: &RelayServer) {
        self.credentials = TurnCredentials::new(&login.username, &login.password);
    }

    /// Finds this machine's addresses again, since a new link is often needed because they have changed.
    pub(super) fn refresh(&mut self) {
        self.local.set_ip(interface_towards(self.server).unwrap_or(self.local.ip()));
        (self.next_query, self.query_interval) = (Instant::now(), QUERY_INTERVALS.0);
    }

    pub(super) fn local(&self) -> SocketAddr {
        self.local
    }

    pub(super) fn relayed(&self) -> Option<SocketAddr> {
        Some(self.turn.as_ref()?.relayed_addresses().next()?.1)
    }

    /// The addresses at which this machine may be reached, as far as they are known.
    pub(super) fn candidates(&self) -> impl Iterator<Item = Candidate> {
        let host = Candidate::host(self.local, "udp").ok();
        let public = self.public.filter(|&public| public != self.local);
        let public = public.and_then(|public| Candidate::server_reflexive(public, self.local, "udp").ok());
        let relayed = self.relayed().and_then(|relayed| Candidate::relayed(relayed, self.local, "udp").ok());
        host.into_iter().chain(public).filter(|_| !self.relay_only).chain(relayed)
    }

    fn turn_now(&self) -> TurnInstant {
        TurnInstant::ZERO + self.epoch.elapsed()
    }

    pub(super) fn update(&mut self, now: Instant) {
        if now >= self.next_query {
            let (_, query) = self.query.get_or_insert_with(|| {
                let request = Message::builder_request(BINDING, MessageWriteVec::new());
                (request.transaction_id(), request.finish())
            });
            _ = self.socket.send_to(query, self.server);
            self.next_query = now + self.query_interval;
            self.query_interval = (self.query_interval * 2).min(QUERY_INTERVALS.1);
        }
        let now = self.turn_now();
        let Some(turn) = &mut self.turn else { return };
        let (events, is_closed) = quietly(|| {
            let events: Vec<_> = std::iter::from_fn(|| turn.poll_event()).collect();
            let is_closed = matches!(turn.poll(now), TurnPollRet::Closed);
            while let Some(transmit) = turn.poll_transmit(now) {
                _ = self.socket.send_to(&transmit.data, self.server);
            }
            (events, is_closed)
        });
        events.iter().for_each(|event| debug!(?event, "the relay has answered"));
        if is_closed {
            info!("this machine has no place on the relay");
            self.turn = None;
        }
    }

    /// Sends from the local address `source`, which may be the relayed one. A failure is a loss.
    pub(super) fn send(&mut self, source: SocketAddr, to: SocketAddr, bytes: &[u8]) {
        let (now, is_virtual) = (self.turn_now(), to.ip() == RELAY_IP);
        if source == self.local {
            // A member could otherwise have this machine send to its own services.
            let is_reachable = !is_virtual && (self.local.ip().is_loopback() || !to.ip().to_canonical().is_loopback());
            if is_reachable && !self.relay_only {
                _ = self.socket.send_to(bytes, to);
            }
        } else if self.relayed() == Some(source)
            && (source.ip() == RELAY_IP) == is_virtual
            && let Some(turn) = &mut self.turn
        {
            if !turn.have_permission(Udp, to.ip()) {
                _ = quietly(|| turn.create_permission(Udp, to.ip(), now));
            } else if let Ok(Some(transmit)) = quietly(|| turn.send_to(Udp, to, bytes, now)) {
                _ = self.socket.send_to(&transmit.data.build(), self.server);
            }
        }
    }

    /// Shortens the relay's header, from 36 bytes to 4, for an address that will be sent to a lot.
    pub(super) fn bind_channel(&mut self, to: SocketAddr) {
        let now = self.turn_now();
        self.turn.iter_mut().for_each(|turn| _ = quietly(|| turn.bind_channel(Udp, to, now)));
    }

    pub(super) fn receive(&mut self) -> Option<Arrival> {
        let mut buffer = [0; 2048];
        for _ in 0..MAX_SKIPPED {
            let arrival = match self.socket.recv_from(&mut buffer) {
                Ok((len, from)) if from == self.server => self.receive_from_server(&buffer[..len]),
                Ok((len, from)) if !self.relay_only => {
                    Some(Arrival { from, relayed: None, bytes: buffer[..len].into() })
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports an earlier send to a closed port in place of the next datagram.
                _ => None,
            };
            if arrival.is_some() {
                return arrival;
            }
        }
        None
    }

    fn receive_from_server(&mut self, bytes: &[u8]) -> Option<Arrival> {
        if let Some(&(id, _)) = self.query.as_ref()
            && let Some(answer) = Message::from_bytes(bytes).ok().filter(|answer| answer.transaction_id() == id)
        {
            self.set_public(answer.attribute::<XorMappedAddress>().ok()?.addr(id));
            return None;
        }
        let (now, relayed, turn) = (self.turn_now(), self.relayed(), self.turn.as_mut()?);
        match quietly(|| turn.recv(Transmit::new(bytes, Udp, self.server, turn.local_addr()), now)) {
            TurnRecvRet::PeerData(data) => Some(Arrival { from: data.peer, relayed, bytes: data.data().into() }),
            _ => None,
        }
    }

    /// The server knows an allocation by the address that it comes from, so a new address needs a new one.
    fn set_public(&mut self, public: SocketAddr) {
        (self.query, self.query_interval) = (None, QUERY_INTERVALS.0);
        self.next_query = Instant::now() + QUERY_INTERVALS.1;
        if self.public.replace(public) != Some(public) || self.turn.is_none() {
            debug!(%public, "the relay has named this machine's public address");
            let mut config = TurnConfig::new(self.credentials.clone());
            let (first, longest) = (QUERY_INTERVALS.0, 8 * QUERY_INTERVALS.0);
            config.set_request_retransmits(first, longest, 10, longest);
            self.turn = Some(quietly(|| TurnClientUdp::allocate(self.local, self.server, config)));
        }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        // Requests are spaced out, and there will be no later chance.
        let later = self.turn_now() + Duration::from_secs(1);
        if let Some(turn) = &mut self.turn
            && let Some(transmit) = quietly(|| turn.delete(later).ok().and_then(|()| turn.poll_transmit(later)))
        {
            _ = self.socket.send_to(&transmit.data, self.server);
        }
    }
}
