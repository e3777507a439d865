//! The connections to the other machines, which outlast a match: who holds which seat, the host's terms, and the
//! traffic at the set rate.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tickback::{MAX_SEATS, SimError};
use tracing::warn;

use super::SessionSettings;
use super::peer::{Inbox, Peer};
use super::wire::{Group, Message, Packet, PeerState, Terms};
use crate::endpoint::{Acceptor, Endpoint, SendRate};
use crate::input::{OutgoingRows, Seats};
use crate::link::{LinkSettings, QueueLimits, Responder, encode};
use crate::{Download, Key, MemberChange, NetError, PeerId, Player, Transport};

const MAX_SPECTATORS: usize = 64;
/// To a machine that plays in another group, or not at all.
const IDLE_RATE: SendRate = SendRate::every(Duration::from_millis(200));
/// A spectator that has been silent for this long is sent nothing until it speaks again.
const SPECTATOR_SILENCE: Duration = Duration::from_secs(1);

pub(super) struct Mesh<T> {
    pub(super) endpoint: Endpoint<T, Peer>,
    pub(super) settings: SessionSettings,
    pub(super) own: Seats,
    /// They outlast their peers, so that a machine that is invited again does not fall back to the match's key.
    keys: BTreeMap<PeerId, Key>,
    /// The machine that each seat was last given to.
    holders: BTreeMap<usize, PeerId>,
    /// Those whom the transport has given a seat that is still in play.
    newcomers: BTreeMap<usize, PeerId>,
    /// Those who were thrown out, and whom the transport cannot bring back.
    pub(super) banned: BTreeSet<PeerId>,
    /// The seats that have passed from one machine to another since the last quorum was formed.
    pub(super) substituted: Seats,
    pub(super) round: u32,
    pub(super) terms: Option<Terms>,
    /// The terms are this program's own proposal.
    pub(super) has_proposed: bool,
    /// The match has a result. Whoever comes now is left in its lobby until the next.
    pub(super) is_over: bool,
}

impl<T> Mesh<T> {
    /// A spectator is the one to call, so that one who never comes is sent nothing.
    fn add(&mut self, id: PeerId, calls: bool) -> Result<(), NetError> {
        let SessionSettings { key, max_datagram_bytes, queue_bytes, .. } = self.settings;
        let settings = LinkSettings {
            key: *self.keys.get(&id).unwrap_or(&key),
            call_precedence: calls.then_some(self.own.lowest() as u8),
            remote_key: None,
            max_datagram_bytes,
            queues: QueueLimits { outgoing: queue_bytes, incoming: queue_bytes },
            read_interval: Duration::ZERO,
        };
        self.endpoint.add(id, id, settings, Peer::new)
    }

    pub(super) fn set_key(&mut self, id: PeerId, key: Key) {
        self.keys.insert(id, key);
        let key = self.endpoint.key_for(id, key);
        self.peer_mut(id).into_iter().for_each(|peer| peer.link.set_key(key));
    }

    /// Gives a seat to a machine, unless the seat or the machine is among those `in_play`.
    pub(super) fn invite(&mut self, id: PeerId, seat: usize, in_play: Seats) -> Result<(), NetError> {
        SimError::check_range("seat", seat, 0..=MAX_SEATS - 1)?;
        let (seats, held) = (Seats::from_iter([seat]), self.peer(id).map(|peer| peer.seats));
        if held.is_some_and(|held| held.has(seat)) {
            return Ok(());
        }
        if let Some(taken) = ((in_play | self.own) & (seats | held.unwrap_or_default())).iter().next() {
            return Err(NetError::SeatTaken(taken));
        }
        if held.is_none() {
            self.add(id, true)?;
        }
        self.retain(|peer| peer.seats != seats);
        for peer in self.peers_mut().filter(|peer| peer.id == id || peer.seats.has(seat)) {
            peer.seats = if peer.id == id { peer.seats | seats } else { peer.seats - seats };
            peer.standing.accepted = None;
        }
        if self.holders.insert(seat, id).is_some_and(|last| last != id) {
            self.substituted = self.substituted | seats;
        }
        Ok(())
    }

    pub(super) fn add_spectator(&mut self, id: PeerId) -> Result<(), NetError> {
        if self.peer(id).is_none() {
            let spectators = self.peers().filter(|peer| peer.seats.is_empty()).count();
            SimError::check_range("spectators", spectators + 1, 0..=MAX_SPECTATORS)?;
            self.add(id, false)?;
        }
        Ok(())
    }

    /// Forgets a machine, whether it has a link or is still waiting for its seat.
    pub(super) fn remove(&mut self, id: PeerId) {
        self.newcomers.retain(|_, newcomer| *newcomer != id);
        self.retain(|peer| peer.id != id);
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Peer) -> bool) {
        self.endpoint.remotes.retain(|_, peer| keep(peer));
    }

    pub(super) fn peer(&self, id: PeerId) -> Option<&Peer> {
        self.endpoint.remotes.get(&id)
    }

    pub(super) fn peer_mut(&mut self, id: PeerId) -> Option<&mut Peer> {
        self.endpoint.remotes.get_mut(&id)
    }

    pub(super) fn peers(&self) -> impl Iterator<Item = &Peer> + Clone {
        self.endpoint.remotes.values()
    }

    pub(super) fn peers_mut(&mut self) -> impl Iterator<Item = &mut Peer> {
        self.endpoint.remotes.values_mut()
    }

    pub(super) fn members(&self, roster: Seats) -> impl Iterator<Item = &Peer> + Clone {
        self.peers().filter(move |peer| roster.includes(peer.seats))
    }

    pub(super) fn members_mut(&mut self, roster: Seats) -> impl Iterator<Item = &mut Peer> {
        self.peers_mut().filter(move |peer| roster.includes(peer.seats))
    }

    /// The seats of the other machines that pass `test`.
    pub(super) fn seats_where(&self, test: impl Fn(&Peer) -> bool) -> Seats {
        self.peers().filter(|peer| test(peer)).map(|peer| peer.seats).collect()
    }

    /// Every seat that has a machine.
    pub(super) fn seats(&self) -> Seats {
        self.own | self.seats_where(|_| true)
    }

    pub(super) fn player(&self, seat: usize) -> Player {
        let remote = self.peers().find(|peer| peer.seats.has(seat)).map(|peer| Player::Remote(peer.id));
        if self.own.has(seat) { Player::Local } else { remote.unwrap_or(Player::Empty) }
    }

    /// The group that `peer` plays in, if it has said so lately and we are not in it.
    pub(super) fn other_group(&self, peer: &Peer) -> Option<Group> {
        let is_fresh = peer.reported.state_age < self.settings.timeout;
        peer.group(self.round).filter(|group| is_fresh && (group.view.roster & self.own).is_empty())
    }

    /// The seats in `roster` that datagrams do not get through to both ways. While there are any, joining would not last.
    pub(super) fn unreached(&self, roster: Seats) -> Seats {
        let period = self.settings.timeout * 3 / 4;
        roster - self.seats_where(|peer| peer.is_accepted() && peer.link.answered_within(period))
    }

    /// How often the members of `roster` are sent our moves.
    pub(super) fn play_rate(&self, roster: Seats, tick_rate: u32) -> SendRate {
        SendRate::in_ticks(tick_rate, self.settings.send_rate_among(self.members(roster).count()))
    }

    pub(super) fn is_transferring(&self) -> bool {
        self.peers().any(|peer| peer.link.is_transferring())
    }

    pub(super) fn download(&self) -> Option<Download> {
        self.peers().filter_map(|peer| peer.link.download()).max_by_key(|download| download.total_bytes)
    }

    pub(super) fn enter_round(&mut self, round: u32) {
        (self.round, self.terms, self.has_proposed, self.is_over) = (round, None, false, false);
        self.peers_mut().for_each(|peer| (peer.standing, peer.member) = Default::default());
    }

    /// A host that has come or restarted between two matches counts from the first. Until its match begins, it moves
    /// its proposal to the round that the others are waiting in.
    pub(super) fn renumber_proposal(&mut self) {
        let waiting_in = |peer: &Peer| match peer.reported.state? {
            (round, PeerState::Lobby { has_terms: false }) if peer.reported.greeting.is_none() => Some(round),
            _ => None,
        };
        let round = self.members(self.seats()).filter_map(waiting_in).max();
        if let Some(round) = round.filter(|&round| self.has_proposed && round > self.round) {
            let terms = self.terms.take();
            self.enter_round(round);
            (self.terms, self.has_proposed) = (terms, true);
        }
    }

    /// Whether we have waited, and called, for as long as the settings allow.
    pub(super) fn has_given_up_on(&self, peer: &Peer) -> bool {
        peer.link.failed_calls() > self.settings.connect_attempts
            || peer.link.silent_for() > self.settings.connect_timeout
    }

    /// The part of `elapsed` that the others can be blamed for. Through a longer gap this program slept, and was not
    /// there to be spoken to.
    pub(super) fn awake_part(&self, elapsed: Duration) -> Duration {
        elapsed.min(self.settings.timeout / 2)
    }
}

impl<T: Transport> Mesh<T> {
    pub(super) fn new(players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        settings.check(None)?;
        SimError::check_range("players", players.len(), 1..=MAX_SEATS)?;
        let own = (0..players.len()).filter(|&seat| players[seat] == Player::Local).collect();
        let endpoint = Endpoint::new(transport, Some(Acceptor { responder: Responder::new(None)?, strangers: None }));
        let (keys, holders, newcomers, banned, substituted, round, terms, has_proposed, is_over) = Default::default();
        let mut mesh = Self {
            endpoint,
            settings,
            own,
            keys,
            holders,
            newcomers,
            banned,
            substituted,
            round,
            terms,
            has_proposed,
            is_over,
        };
        for (seat, player) in players.iter().enumerate() {
            if let Player::Remote(id) = player {
                mesh.invite(*id, seat, Seats::NONE)?;
            }
        }
        Ok(mesh)
    }

    /// Takes in those whom the transport has admitted to a match of `seats` seats.
    pub(super) fn admit_newcomers(&mut self, seats: usize, in_play: Seats) {
        while let Some(change) = self.endpoint.port.transport.poll_member_change() {
            match change {
                MemberChange::Player(id, _) | MemberChange::Spectator(id) if self.banned.contains(&id) => {}
                MemberChange::Player(id, seat) if seat < seats => {
                    self.peer_mut(id).into_iter().for_each(|peer| peer.is_gone = false);
                    self.newcomers.insert(seat, id);
                }
                MemberChange::Player(id, seat) => warn!(peer = id.0, seat, "the match has no such seat for a newcomer"),
                MemberChange::Spectator(id) => {
                    if let Err(error) = self.add_spectator(id) {
                        warn!(peer = id.0, %error, "a spectator is not added");
                    }
                }
                MemberChange::Gone(id) => {
                    self.newcomers.retain(|_, newcomer| *newcomer != id);
                    self.retain(|peer| peer.id != id || !peer.seats.is_empty());
                    self.peer_mut(id).into_iter().for_each(|peer| peer.is_gone = true);
                }
            }
        }
        let mut newcomers = std::mem::take(&mut self.newcomers);
        newcomers.retain(|&seat, &mut id| self.invite(id, seat, in_play).is_err());
        self.newcomers = newcomers;
    }

    /// Lets time pass, and fills the peers' inboxes afresh.
    pub(super) fn receive(&mut self, elapsed: Duration) {
        self.endpoint.pass_time(elapsed);
        let (awake, round) = (self.awake_part(elapsed), self.round);
        for peer in self.peers_mut() {
            peer.timer.pass(elapsed, 0);
            peer.reported.state_age = peer.reported.state_age.saturating_add(elapsed);
            peer.member.silent_for = peer.member.silent_for.saturating_add(awake);
            peer.inbox = Inbox::default();
        }
        while let Some((id, arrival)) = self.endpoint.receive() {
            if self.peer_mut(id).is_some_and(|peer| peer.receive(arrival, round).is_err()) {
                self.endpoint.reject(id);
            }
        }
        self.share_terms();
    }

    /// Any machine that has the terms passes them on, so that a late joiner need not reach the host.
    fn share_terms(&mut self) {
        let Some(terms) = self.terms.as_ref().filter(|_| !self.is_over) else { return };
        for peer in self.endpoint.remotes.values_mut().filter(|peer| !peer.standing.sent_terms) {
            if let Some((round, PeerState::Lobby { has_terms })) = peer.reported.state
                && (round, has_terms) < (self.round, true)
            {
                peer.standing.sent_terms = peer.queue(self.round, &Message::Terms(terms.clone()));
            }
        }
    }

    /// Sends what is due after `ticks`. `state_for` gives our state as told to a machine, and whether that one needs
    /// the full `rate`. Members are also sent what they lack of our `moves`.
    pub(super) fn send(
        &mut self,
        rate: SendRate,
        ticks: u32,
        moves: Option<&OutgoingRows>,
        state_for: impl Fn(&Peer) -> (PeerState, bool),
    ) {
        let (round, is_over) = (self.round, self.is_over);
        self.endpoint.send(|peer, payloads| {
            let is_too_late = is_over && peer.is_new_to(round);
            let (state, needs_full_rate) = if is_too_late { (PeerState::Over, false) } else { state_for(peer) };
            let is_away = peer.seats.is_empty() && peer.link.silent_for() > SPECTATOR_SILENCE;
            peer.timer.pass(Duration::ZERO, ticks);
            if is_away || !peer.timer.poll(if needs_full_rate || peer.link.is_busy() { rate } else { IDLE_RATE }) {
                return;
            }
            let packet = |moves| encode(&Packet { round, state, moves });
            match (state, moves, &peer.member.incoming) {
                (PeerState::Playing { .. }, Some(moves), Some(incoming)) => {
                    let segments = peer.member.cursor.advance(moves, &peer.link, true);
                    payloads.extend(segments.into_iter().map(|segment| packet(Some((incoming.receipt(), segment)))));
                }
                _ => payloads.push(packet(None)),
            }
        });
    }
}
