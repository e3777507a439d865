//! A transport and its links: the one receive loop and send timer of peers, servers and clients.
//!
//! An update [lets time pass](Endpoint::pass_time), [receives](Endpoint::receive) until nothing is left, and
//! [sends](Endpoint::send).

mod accept;
mod timer;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::time::Duration;

use tracing::warn;

use crate::link::{Arrival, ConnectionId, Handshake, Link, LinkSettings, MAX_DATAGRAM_BYTES, Rejected};
use crate::{Key, NetError, PeerId, PeerProfile, Stats, Transport, limits};
pub(crate) use accept::{Acceptor, Strangers};
pub(crate) use timer::{SendRate, SendTimer};

/// So that a flood cannot hold up a frame; the rest waits in the transport. It is several times what 64 players and
/// 1,024 watchers send in a tick.
const MAX_READS_PER_UPDATE: usize = 4096;
/// After this many failed reads running, the transport is taken to be down until the next update. A socket stays so
/// when a phone has suspended the program, and each read of it is slow.
const MAX_ERRORS_RUNNING: usize = 16;
/// What one link may send of its own accord in an update. A socket's default buffer holds about three times as many.
const MAX_BURST_DATAGRAMS: usize = 32;

/// What an endpoint's owner holds for one other machine.
pub(crate) trait Remote {
    fn link(&self) -> &Link;
    fn link_mut(&mut self) -> &mut Link;

    /// Only so many that are not may be connected at once.
    fn is_admitted(&self) -> bool {
        true
    }
}

impl Remote for Link {
    fn link(&self) -> &Link {
        self
    }

    fn link_mut(&mut self) -> &mut Link {
        self
    }
}

/// A transport whose traffic is counted, and whose errors count as losses.
pub(crate) struct Port<T> {
    pub(crate) transport: T,
    pub(crate) error: Option<io::Error>,
    pub(crate) stats: Stats,
    /// Whether traffic counts towards the rates in `stats`.
    pub(crate) is_playing: bool,
}

impl<T: Transport> Port<T> {
    fn send(&mut self, to: PeerId, datagram: &[u8]) {
        self.stats.sent.count(datagram.len(), self.is_playing);
        if let Err(error) = self.transport.send(to, datagram) {
            self.note(error);
        }
    }

    fn send_on(&mut self, link: &mut Link, to: PeerId, datagram: &[u8]) {
        link.sent.count(datagram.len(), self.is_playing);
        self.send(to, datagram);
    }

    fn note(&mut self, error: io::Error) {
        if self.error.as_ref().is_none_or(|last| last.kind() != error.kind()) {
            warn!(%error, "the transport has failed; this counts as a lost datagram");
        }
        self.error = Some(error);
    }
}

pub(crate) struct Endpoint<T, R> {
    pub(crate) port: Port<T>,
    /// By id, which is the address at which each was first known. The owner may remove any, but must [add](Self::add)
    /// them through the endpoint.
    pub(crate) remotes: BTreeMap<PeerId, R>,
    /// It may still name some that have been removed.
    connections: HashMap<ConnectionId, PeerId>,
    pub(crate) acceptor: Option<Acceptor<R>>,
    /// [`Transport::profile`], kept so that the public methods which add a link need no bound on `T`.
    profile: fn(&T, PeerId) -> PeerProfile,
    reads_left: usize,
    /// How many links were sending bulk in the last update.
    transfers: usize,
}

impl<T, R: Remote> Endpoint<T, R> {
    /// What the handshake with `address` takes, where the settings have `key`.
    pub(crate) fn key_for(&self, address: PeerId, key: Key) -> Key {
        key.combined_with((self.profile)(&self.port.transport, address).secret)
    }

    /// Makes a link to `address`, and keeps what `wrap` makes of it under `id`.
    pub(crate) fn add(
        &mut self,
        id: PeerId,
        address: PeerId,
        mut settings: LinkSettings,
        wrap: impl FnOnce(PeerId, Link) -> R,
    ) -> Result<(), NetError> {
        let profile = (self.profile)(&self.port.transport, address);
        settings.key = settings.key.combined_with(profile.secret);
        if let Some(bytes) = profile.max_datagram_bytes {
            settings.max_datagram_bytes = settings.max_datagram_bytes.min(bytes);
            limits::max_datagram_bytes(settings.max_datagram_bytes)?;
        }
        let is_current = |connection: &ConnectionId, remote: &R| remote.link().connection_id() == *connection;
        self.connections.retain(|connection, id| self.remotes.get(id).is_some_and(|it| is_current(connection, it)));
        let mut connection = ConnectionId::random()?;
        while self.connections.contains_key(&connection) {
            connection = ConnectionId::random()?;
        }
        self.remotes.insert(id, wrap(id, Link::new(address, connection, settings)?));
        self.connections.insert(connection, id);
        Ok(())
    }

    /// Counts a genuine datagram whose payload made no sense.
    pub(crate) fn reject(&mut self, id: PeerId) {
        self.port.stats.rejected += 1;
        self.remotes.get_mut(&id).into_iter().for_each(|remote| remote.link_mut().rejected += 1);
    }
}

impl<T: Transport, R: Remote> Endpoint<T, R> {
    pub(crate) fn new(transport: T, acceptor: Option<Acceptor<R>>) -> Self {
        let port = Port { transport, error: None, stats: Stats::default(), is_playing: false };
        let (remotes, connections) = Default::default();
        Self { port, remotes, connections, acceptor, profile: T::profile, reads_left: 0, transfers: 0 }
    }

    pub(crate) fn pass_time(&mut self, elapsed: Duration) {
        self.port.transport.pass_time(elapsed);
        self.acceptor.iter_mut().for_each(|acceptor| acceptor.responder.pass_time(elapsed));
        self.remotes.values_mut().for_each(|remote| remote.link_mut().pass_time(elapsed, self.transfers));
        self.reads_left = MAX_READS_PER_UPDATE;
    }

    /// The next genuine datagram, and the id of its sender. That link may then have messages.
    pub(crate) fn receive(&mut self) -> Option<(PeerId, Arrival)> {
        // One byte over, so that a datagram that was too large is not mistaken for its beginning.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        let mut errors = 0;
        while errors < MAX_ERRORS_RUNNING {
            self.reads_left = self.reads_left.checked_sub(1)?;
            let (from, len) = match self.port.transport.receive(&mut buffer) {
                Ok(received) => received?,
                // Windows reports an oversized datagram, or an earlier send to a closed port, in place of the next one.
                Err(error) => {
                    self.port.note(error);
                    errors += 1;
                    continue;
                }
            };
            errors = 0;
            self.port.stats.received.count(len, self.port.is_playing);
            let datagram = &buffer[..len.min(buffer.len())];
            let outcome = match Handshake::read(datagram) {
                Some(handshake) => handshake.and_then(|handshake| self.receive_handshake(from, handshake)),
                None => self.receive_on_link(from, datagram).map(Some),
            };
            match outcome {
                Ok(Some(arrival)) => return Some(arrival),
                Ok(None) => {}
                Err(Rejected) => self.port.stats.rejected += 1,
            }
        }
        None
    }

    fn receive_on_link(&mut self, from: PeerId, datagram: &[u8]) -> Result<(PeerId, Arrival), Rejected> {
        let id = ConnectionId::of(datagram).and_then(|connection| self.connections.get(&connection)).copied();
        let Port { stats, is_playing, .. } = &mut self.port;
        if let Some((id, link)) = id.and_then(|id| Some((id, self.remotes.get_mut(&id)?.link_mut()))) {
            let lost = link.lost();
            if let Ok(arrival) = link.receive(from, datagram) {
                link.received.count(datagram.len(), *is_playing);
                if arrival.opening.is_none() {
                    stats.lost = stats.lost.saturating_add(link.lost()).saturating_sub(lost);
                }
                return Ok((id, arrival));
            }
        }
        let blamed = Some(from).filter(|from| self.remotes.contains_key(from)).or(id);
        if let Some(link) = blamed.and_then(|id| self.remotes.get_mut(&id)).map(R::link_mut) {
            link.received.count(datagram.len(), *is_playing);
            link.rejected += 1;
        }
        Err(Rejected)
    }

    /// Sends each remote the payloads that `fill` gives for it, if its link is open. Bulk goes after all of those, so
    /// that no input waits behind it.
    pub(crate) fn send(&mut self, mut fill: impl FnMut(&mut R, &mut Vec<Vec<u8>>)) {
        let mut payloads = Vec::new();
        for remote in self.remotes.values_mut().filter(|remote| remote.link().is_open()) {
            fill(remote, &mut payloads);
            let link = remote.link_mut();
            for payload in payloads.drain(..) {
                if let Some(datagram) = link.seal(&payload) {
                    self.port.send_on(link, link.address(), &datagram);
                }
            }
        }
        self.transfers = 0;
        for link in self.remotes.values_mut().map(R::link_mut) {
            for _ in 0..MAX_BURST_DATAGRAMS {
                let Some((to, datagram)) = link.poll_transmit() else { break };
                self.port.send_on(link, to, &datagram);
            }
            self.transfers += usize::from(link.is_sending_bulk());
        }
    }
}

#[cfg(test)]
mod tests;
