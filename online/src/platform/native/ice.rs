//! Links over plain UDP. Each has an ICE agent, which tries every pair of the two machines' addresses and nominates the
//! best that works.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use is::stun::{StunMessage, StunPacket};
use is::{Candidate, CandidateKind, IceAgent, IceAgentEvent, IceCreds, Protocol};
use serde::{Deserialize, Serialize};
use tickback_rooms_protocol::{MemberId, decode, encode};
use tracing::warn;

use super::port::{Arrival, Port};
use super::{in_background, resolve};
use crate::Path;
use crate::platform::{LinkId, Links, RelayServer};

/// Of one link, in each direction.
const MAX_ADDRESSES: usize = 16;
/// An agent sends at most one check each time it is woken.
const CHECKS_PER_UPDATE: usize = 4;
/// Datagrams that are not frames, that one call to `receive` gets through.
const MAX_SKIPPED: usize = 256;

#[derive(Serialize, Deserialize)]
enum Signal {
    Credentials { ufrag: String, pass: String },
    Host(SocketAddr),
    Public(SocketAddr),
    Relayed(SocketAddr),
}

struct Link {
    agent: IceAgent,
    /// The local candidates that the other end has been told of.
    offered: Vec<SocketAddr>,
    remote_candidates: usize,
    /// Where checks with the link's password have come from.
    sources: Vec<SocketAddr>,
    /// The nominated pair, as source and destination. It is kept when the agent gives up, since the route judges that.
    pair: Option<(SocketAddr, SocketAddr, Path)>,
}

enum PortState {
    Opening(Receiver<io::Result<Port>>),
    Open(Box<Port>),
    Failed,
}

pub(crate) struct PlatformLinks {
    relay: RelayServer,
    relay_only: bool,
    port: PortState,
    links: BTreeMap<LinkId, Link>,
    signals: VecDeque<(LinkId, Vec<u8>)>,
}

fn open_port(relay: RelayServer, relay_only: bool) -> PortState {
    PortState::Opening(in_background(move || {
        let none = Err(io::Error::other("the relay's name has no address"));
        let servers = resolve(&relay.host, relay.port)?.into_iter();
        servers.fold(none, |port, server| port.or_else(|_| Port::open(server, &relay, relay_only)))
    }))
}

impl Link {
    /// Sends the agent's datagrams, and takes its news.
    fn drain(&mut self, port: &mut Port) {
        while let Some(transmit) = self.agent.poll_transmit() {
            port.send(transmit.source, transmit.destination, &transmit.contents);
        }
        while let Some(event) = self.agent.poll_event() {
            match event {
                IceAgentEvent::DiscoveredRecv { source, .. } => self.sources.push(source),
                IceAgentEvent::NominatedSend { source, destination, .. } => {
                    let is_relay = |it: Candidate| it.kind() == CandidateKind::Relayed && it.addr() == destination;
                    let is_relayed_here = port.relayed() == Some(source);
                    if is_relayed_here {
                        port.bind_channel(destination);
                    }
                    let is_relayed = is_relayed_here || self.agent.remote_candidates().any(is_relay);
                    self.pair = Some((source, destination, if is_relayed { Path::Relay } else { Path::Direct }));
                }
                _ => {}
            }
        }
    }
}

impl Links for PlatformLinks {
    const KIND: u8 = 0;

    fn new(relay: RelayServer, relay_only: bool) -> Self {
        let (port, (links, signals)) = (open_port(relay.clone(), relay_only), Default::default());
        Self { relay, relay_only, port, links, signals }
    }

    fn set_relay(&mut self, relay: RelayServer) {
        if let PortState::Open(port) = &mut self.port {
            port.set_login(&relay);
        }
        self.relay = relay;
    }

    fn open(&mut self, link: LinkId, is_caller: bool) {
        match &mut self.port {
            PortState::Opening(_) => {}
            PortState::Open(port) => port.refresh(),
            PortState::Failed => self.port = open_port(self.relay.clone(), self.relay_only),
        }
        let mut agent = IceAgent::new(IceCreds::new());
        agent.set_controlling(is_caller);
        let IceCreds { ufrag, pass } = agent.local_credentials().clone();
        self.signals.push_back((link, encode(&Signal::Credentials { ufrag, pass })));
        let (offered, remote_candidates, sources, pair) = Default::default();
        self.links.insert(link, Link { agent, offered, remote_candidates, sources, pair });
    }

    fn close(&mut self, link: LinkId) {
        self.links.remove(&link);
    }

    fn receive_signal(&mut self, link: LinkId, signal: &[u8]) {
        let Some((link, signal)) = self.links.get_mut(&link).zip(decode(signal)) else { return };
        let candidate = match signal {
            // The agent writes both into datagrams of a fixed size.
            Signal::Credentials { ufrag, pass } if ufrag.len().max(pass.len()) > 64 => return,
            Signal::Credentials { ufrag, pass } => return link.agent.set_remote_credentials(IceCreds { ufrag, pass }),
            Signal::Host(address) => Candidate::host(address, "udp"),
            Signal::Public(address) => Candidate::server_reflexive(address, address, "udp"),
            Signal::Relayed(address) => Candidate::relayed(address, address, "udp"),
        };
        if let Some(candidate) = candidate.ok().filter(|_| link.remote_candidates < MAX_ADDRESSES) {
            link.remote_candidates += 1;
            link.agent.add_remote_candidate(candidate);
        }
    }

    fn poll_signal(&mut self) -> Option<(LinkId, Vec<u8>)> {
        self.signals.pop_front()
    }

    fn update(&mut self) {
        if let PortState::Opening(opened) = &self.port {
            self.port = match opened.try_recv() {
                Ok(Ok(port)) => PortState::Open(port.into()),
                Err(TryRecvError::Empty) => return,
                failure => {
                    warn!(error = ?failure.ok().and_then(Result::err), "there is no UDP socket; using the WebSocket");
                    PortState::Failed
                }
            };
        }
        let (PortState::Open(port), now) = (&mut self.port, Instant::now()) else { return };
        let candidates: Vec<_> = port.candidates().collect();
        for (&id, link) in &mut self.links {
            for candidate in &candidates {
                let address = candidate.addr();
                if !link.offered.contains(&address) && link.offered.len() < MAX_ADDRESSES {
                    link.offered.push(address);
                    link.agent.add_local_candidate(candidate.clone());
                    let signal = match candidate.kind() {
                        CandidateKind::Host => Signal::Host(address),
                        CandidateKind::Relayed => Signal::Relayed(address),
                        _ => Signal::Public(address),
                    };
                    self.signals.push_back((id, encode(&signal)));
                }
            }
            (0..CHECKS_PER_UPDATE).for_each(|_| link.agent.handle_timeout(now));
            link.drain(port);
        }
        port.update(now);
    }

    fn send(&mut self, link: LinkId, frame: &[u8]) {
        if let (PortState::Open(port), Some(&Link { pair: Some((source, to, _)), .. })) =
            (&mut self.port, self.links.get(&link))
        {
            port.send(source, to, frame);
        }
    }

    fn receive(&mut self) -> Option<(MemberId, Vec<u8>)> {
        let PortState::Open(port) = &mut self.port else { return None };
        for _ in 0..MAX_SKIPPED {
            let Arrival { from, relayed, bytes } = port.receive()?;
            if bytes.first().is_some_and(|first| first & 0x80 != 0) {
                if let Some((id, _)) = self.links.iter().rfind(|(_, link)| link.sources.contains(&from)) {
                    return Some((id.member, bytes));
                }
            } else if let Ok(message) = StunMessage::parse(&bytes)
                && let Some(link) = self.links.values_mut().find(|link| link.agent.accepts_message(&message))
                && (link.sources.len() < MAX_ADDRESSES || link.sources.contains(&from))
            {
                let destination = relayed.unwrap_or(port.local());
                let packet = StunPacket { proto: Protocol::Udp, source: from, destination, message };
                link.agent.handle_packet(Instant::now(), packet);
                link.drain(port);
            }
        }
        None
    }

    fn path(&self, link: LinkId) -> Option<Path> {
        self.links.get(&link)?.pair.map(|(_, _, path)| path)
    }
}
