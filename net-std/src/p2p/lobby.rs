//! The connections before a match and between two: the host's setup reaches everyone while they load.

use std::time::Duration;

use serde::{Serialize, de::DeserializeOwned};
use tickback::{MAX_SEATS, SimError, Simulate};
use tracing::info;

use super::mesh::Mesh;
use super::peer::Peer;
use super::wire::{Message, PeerState, Terms};
use super::{Session, SessionSettings};
use crate::endpoint::SendRate;
use crate::game::decode_setup;
use crate::replay::Save;
use crate::{Download, Key, NetError, PeerId, Player, Transport};

const SEND_RATE: SendRate = SendRate::every(Duration::from_millis(50));

/// Machines that are connected, and not in a match.
///
/// The host [proposes](Self::propose) a setup and a seed. Every machine calls [`update`](Self::update) until it has
/// these [terms](Self::terms), builds its simulation from them, and [starts](Self::start). After the match,
/// [`Session::into_lobby`] leads back here.
pub struct Lobby<T> {
    mesh: Mesh<T>,
    /// The host's choice and its age, until it is known that the others have no terms already.
    proposal: Option<(Terms, Duration)>,
    /// The setup and seed of the match that this machine would resume.
    offer: Option<(Vec<u8>, u64)>,
}

impl<T: Transport> Lobby<T> {
    /// Starts to connect. `players` lists the seats from the first, and at least one must be local.
    pub fn new(players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        if !players.contains(&Player::Local) {
            return Err(NetError::NoLocalPlayer);
        }
        Ok(Self::on(Mesh::new(players, transport, settings)?))
    }

    /// Starts to connect as a spectator. At least one of the players must [add](Self::add_spectator) this machine.
    pub fn spectate(players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        let mesh = Mesh::new(players, transport, settings)?;
        if !mesh.own.is_empty() || mesh.peers().next().is_none() {
            return Err(NetError::SpectatorSeats);
        }
        Ok(Self::on(mesh))
    }

    /// Whether this machine holds the lowest seat that is taken, and so decides the terms.
    pub fn is_host(&self) -> bool {
        self.mesh.own.has(self.mesh.seats().lowest())
    }

    /// As the host, chooses the next match's setup and seed. The seats that are taken now will start it.
    ///
    /// They become the [terms](Self::terms) once the other players have been heard, or after the time-out. A host
    /// that was restarted during a match is given that match's terms instead.
    pub fn propose(&mut self, setup: &impl Serialize, seed: u64) -> Result<(), NetError> {
        if !self.can_propose() {
            return Err(NetError::CannotPropose);
        }
        let setup = tickback::encode_setup(setup)?;
        self.check_setup(&setup)?;
        self.take_proposal(setup, seed);
        Ok(())
    }

    /// As any player, asks for the setup and seed of a saved match. They become the [terms](Self::terms), unless the
    /// host has proposed others first. Once there are terms, [start](Self::start) with the simulation that is
    /// [loaded](Save::load) from the save; the others start as ever, and are sent its state.
    pub fn resume(&mut self, save: &Save) -> Result<(), NetError> {
        if self.mesh.own.is_empty() {
            return Err(NetError::NoLocalPlayer);
        }
        self.check_setup(&save.header().setup)?;
        self.offer = Some((save.header().setup.clone(), save.header().seed));
        self.pass_on_offer();
        Ok(())
    }

    fn check_setup(&self, setup: &[u8]) -> Result<(), SimError> {
        SimError::check_range("bytes in the setup", setup.len(), 0..=self.mesh.settings.queue_bytes / 2)
    }

    fn can_propose(&self) -> bool {
        self.is_host() && self.mesh.terms.is_none() && self.proposal.is_none()
    }

    fn take_proposal(&mut self, setup: Vec<u8>, seed: u64) {
        if self.can_propose() && self.check_setup(&setup).is_ok() {
            self.proposal = Some((Terms { setup, seed, roster: self.mesh.seats() }, Duration::ZERO));
            self.settle_proposal(Duration::ZERO);
        }
    }

    /// Proposes our offer as the host, or sends it to the host once that is in its lobby to read it.
    fn pass_on_offer(&mut self) {
        let Some((setup, seed)) = self.offer.as_ref().filter(|_| self.mesh.terms.is_none()) else { return };
        let (round, lowest, seed) = (self.mesh.round, self.mesh.seats().lowest(), *seed);
        let is_waiting = |peer: &Peer| matches!(peer.reported.state, Some((_, PeerState::Lobby { has_terms: false })));
        if self.can_propose() {
            self.take_proposal(setup.clone(), seed);
        } else if let Some(host) = self.mesh.peers_mut().find(|peer| peer.seats.has(lowest) && is_waiting(peer))
            && !host.standing.sent_offer
        {
            host.standing.sent_offer = host.queue(round, &Message::Offer { setup: setup.clone(), seed });
        }
    }

    fn settle_proposal(&mut self, elapsed: Duration) {
        let Some((_, age)) = &mut self.proposal else { return };
        *age = age.saturating_add(elapsed);
        let (round, mesh) = (self.mesh.round, &mut self.mesh);
        let may_have_terms =
            |(theirs, state)| theirs >= round && !matches!(state, PeerState::Lobby { has_terms: false });
        // Large terms take a while to come from a machine that is in a match.
        let patience = |peer: &Peer| match peer.reported.state {
            _ if peer.is_gone => Duration::ZERO,
            Some(reported) if !may_have_terms(reported) => Duration::ZERO,
            Some(_) if peer.link.is_transferring() => Duration::MAX,
            // Only when it is back in its lobby will it say which round comes next.
            Some((_, PeerState::Over)) if peer.reported.state_age < mesh.settings.timeout => Duration::MAX,
            Some((_, state)) if state.group().is_some() => mesh.settings.connect_timeout,
            _ => mesh.settings.timeout,
        };
        if mesh.terms.is_some() || mesh.members(mesh.seats()).all(|peer| *age >= patience(peer)) {
            let proposed = self.proposal.take().map(|(terms, _)| terms);
            if let Some(terms) = proposed.filter(|_| mesh.terms.is_none()) {
                let roster = terms.roster - mesh.seats_where(|peer| peer.is_gone);
                (mesh.terms, mesh.has_proposed) = (Some(Terms { roster, ..terms }), true);
            }
        }
    }

    /// The host's setup and seed, once they have arrived.
    pub fn terms<Setup: DeserializeOwned>(&self) -> Result<Option<(Setup, u64)>, NetError> {
        self.mesh.terms.as_ref().map(|terms| Ok((decode_setup(&terms.setup)?, terms.seed))).transpose()
    }

    /// Exchanges datagrams. While it is called, the others wait for this machine to load. A machine that has left is
    /// forgotten.
    ///
    /// It fails with [`NetError::NoAnswer`] while the terms are missing and the host is past the connect time-out. To
    /// go on under the next host, [remove](Self::remove_peer) that one.
    pub fn update(&mut self, elapsed: Duration) -> Result<(), NetError> {
        let mesh = &mut self.mesh;
        mesh.receive(elapsed);
        mesh.admit_newcomers(MAX_SEATS, mesh.own);
        let players = mesh.peers_mut().filter(|peer| !peer.seats.is_empty());
        for (round, message) in players.flat_map(|peer| std::mem::take(&mut peer.inbox.messages)).collect::<Vec<_>>() {
            match message {
                Message::Terms(terms) if (round, true) > (self.mesh.round, self.mesh.terms.is_some()) => {
                    info!(round, seed = terms.seed, "the terms have arrived");
                    self.mesh.enter_round(round);
                    self.mesh.terms = Some(terms);
                }
                Message::Offer { setup, seed } => self.take_proposal(setup, seed),
                _ => {}
            }
        }
        self.mesh.retain(|peer| !peer.has_quit());
        self.pass_on_offer();
        self.settle_proposal(elapsed);
        let mesh = &mut self.mesh;
        mesh.renumber_proposal();
        let state = PeerState::Lobby { has_terms: mesh.terms.is_some() };
        mesh.send(SEND_RATE, 0, None, |_| (state, true));

        let host = mesh.peers().find(|peer| peer.seats.has(mesh.seats().lowest()));
        let lost = host.filter(|host| mesh.terms.is_none() && mesh.has_given_up_on(host));
        lost.map_or(Ok(()), |host| Err(NetError::NoAnswer(host.id)))
    }

    /// Enters the match with a simulation built from the terms. It begins when every machine has done so. If it is
    /// already under way, this machine joins it.
    pub fn start<S: Simulate<'static>>(mut self, sim: S) -> Result<Session<S, T>, NetError> {
        self.settle_proposal(Duration::MAX);
        Session::on(self.mesh, sim)
    }
}

impl<T> Lobby<T> {
    pub(super) fn on(mesh: Mesh<T>) -> Self {
        Self { mesh, proposal: None, offer: None }
    }

    /// Who holds a seat.
    pub fn player(&self, seat: usize) -> Player {
        self.mesh.player(seat)
    }

    /// How far the terms have come, while large ones are arriving.
    pub fn download(&self) -> Option<Download> {
        self.mesh.download()
    }

    /// Gives a seat to another machine. Every machine must do the same.
    pub fn invite(&mut self, peer: PeerId, seat: usize) -> Result<(), NetError> {
        self.mesh.invite(peer, seat, self.mesh.own)
    }

    /// As [`Session::add_spectator`].
    pub fn add_spectator(&mut self, peer: PeerId) -> Result<(), NetError> {
        self.mesh.add_spectator(peer)
    }

    /// As [`Session::set_peer_key`].
    pub fn set_peer_key(&mut self, peer: PeerId, key: Key) {
        self.mesh.set_key(peer, key);
    }

    /// Forgets a machine, and frees its seats.
    pub fn remove_peer(&mut self, peer: PeerId) {
        self.mesh.remove(peer);
    }

    /// The transport, for example to look up an address.
    pub fn transport(&self) -> &T {
        &self.mesh.endpoint.port.transport
    }

    /// The transport, for example to add an address.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.mesh.endpoint.port.transport
    }
}
