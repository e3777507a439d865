//! The connections to the other machines, which outlast a match: who holds which seat, the host's terms, and the
//! traffic at the set rate.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use tickback::{MAX_SEATS, SimError};

use super::moves::SEGMENT_BYTES;
use super::peer::{Inbox, Peer};
use super::roster::Seats;
use super::wire::{Live, Message, Stance, Terms};
use super::{Player, SessionSettings, Stats};
use crate::link::{MAX_DATAGRAM_BYTES, MAX_PAYLOAD_BYTES, Rejected, encode};
use crate::{Key, NetError, PeerId, Transport};

/// So that a flood cannot hold up a frame. The rest waits in the transport.
const MAX_RECEIVED_PER_UPDATE: usize = 1024;
/// Datagrams of pieces alone, to one machine in one update.
const MAX_OVERFLOW: usize = 8;
const MAX_SPECTATORS: usize = 64;
const CALL_INTERVAL: Duration = Duration::from_millis(100);
/// Between datagrams to a machine that plays in another group, or not at all.
const IDLE_INTERVAL: Duration = Duration::from_millis(200);
/// A spectator that has been silent for this long is sent nothing until it speaks again.
const SPECTATOR_SILENCE: Duration = Duration::from_secs(1);

// The rest of a `Live` takes less than 100 bytes.
const _: () = assert!(SEGMENT_BYTES + 100 <= MAX_PAYLOAD_BYTES);

/// How often datagrams go to the machines that we play with, and to those with messages under way.
#[derive(Clone, Copy)]
pub(super) struct Rhythm {
    pub(super) interval: Duration,
    /// How long a due datagram may wait for the next tick, whose input it can then carry.
    pub(super) patience: Duration,
    pub(super) ticked: bool,
}

impl Rhythm {
    pub(super) fn every(interval: Duration) -> Self {
        Self { interval, patience: Duration::ZERO, ticked: false }
    }

    fn spend(self, credit: &mut Duration) -> bool {
        // At a datagram a tick, a tick that comes a little early still gets its own.
        let early = if self.interval <= self.patience { self.interval } else { Duration::ZERO };
        let due = *credit >= if self.ticked { self.interval - early } else { self.interval + self.patience };
        if due {
            *credit = credit.saturating_sub(self.interval).min((self.interval - early) / 2);
        }
        due
    }
}

pub(super) struct Mesh<T> {
    pub(super) transport: T,
    pub(super) settings: SessionSettings,
    pub(super) own: Seats,
    pub(super) peers: Vec<Peer>,
    /// They outlast their peers, so that a machine that is invited again does not fall back to the match's key.
    keys: BTreeMap<PeerId, Key>,
    pub(super) round: u32,
    pub(super) terms: Option<Terms>,
    pub(super) error: Option<io::Error>,
    pub(super) stats: Stats,
    /// Whether traffic counts towards the rates in `stats`.
    pub(super) playing: bool,
}

impl<T> Mesh<T> {
    pub(super) fn new(players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        settings.check()?;
        SimError::check_range("players", players.len(), 1..=MAX_SEATS)?;
        let own = (0..players.len()).filter(|&seat| players[seat] == Player::Local).collect();
        let (peers, keys, round, terms, error, stats, playing) = Default::default();
        let mut mesh = Self { transport, settings, own, peers, keys, round, terms, error, stats, playing };
        for (seat, player) in players.iter().enumerate() {
            if let Player::Remote(id) = player {
                mesh.invite(*id, seat, Seats::NONE)?;
            }
        }
        Ok(mesh)
    }

    fn new_peer(&self, id: PeerId) -> Result<Peer, NetError> {
        Peer::new(id, *self.keys.get(&id).unwrap_or(&self.settings.key), self.settings.queue_bytes)
    }

    pub(super) fn set_key(&mut self, id: PeerId, key: Key) {
        self.keys.insert(id, key);
        self.peers.iter_mut().filter(|peer| peer.id == id).for_each(|peer| peer.link.set_key(key));
    }

    /// Gives a seat to a machine, unless the seat or the machine is among those `in_play`.
    pub(super) fn invite(&mut self, id: PeerId, seat: usize, in_play: Seats) -> Result<(), NetError> {
        SimError::check_range("seat", seat, 0..=MAX_SEATS - 1)?;
        let seats = Seats::from_iter([seat]);
        let held = self.peers.iter().find(|peer| peer.id == id).map(|peer| peer.seats);
        if held.is_some_and(|held| held.has(seat)) {
            return Ok(());
        }
        if let Some(taken) = ((in_play | self.own) & (seats | held.unwrap_or_default())).iter().next() {
            return Err(NetError::SeatTaken(taken));
        }
        let newcomer = held.is_none().then(|| self.new_peer(id)).transpose()?;
        self.peers.retain(|peer| peer.seats != seats);
        self.peers.extend(newcomer);
        for peer in self.peers.iter_mut().filter(|peer| peer.id == id || peer.seats.has(seat)) {
            peer.seats = if peer.id == id { peer.seats | seats } else { peer.seats - seats };
            peer.standing.accepted = None;
        }
        Ok(())
    }

    pub(super) fn add_spectator(&mut self, id: PeerId) -> Result<(), NetError> {
        if self.peers.iter().all(|peer| peer.id != id) {
            let spectators = self.peers.iter().filter(|peer| peer.seats.is_empty()).count();
            SimError::check_range("spectators", spectators + 1, 0..=MAX_SPECTATORS)?;
            self.peers.push(self.new_peer(id)?);
        }
        Ok(())
    }

    /// The seats of the other machines that pass `test`.
    pub(super) fn seats_where(&self, test: impl Fn(&Peer) -> bool) -> Seats {
        self.peers.iter().filter(|peer| test(peer)).map(|peer| peer.seats).collect()
    }

    /// Every seat that has a machine.
    pub(super) fn seats(&self) -> Seats {
        self.own | self.seats_where(|_| true)
    }

    pub(super) fn members(&self, roster: Seats) -> impl Iterator<Item = &Peer> + Clone {
        self.peers.iter().filter(move |peer| roster.includes(peer.seats))
    }

    pub(super) fn members_mut(&mut self, roster: Seats) -> impl Iterator<Item = &mut Peer> {
        self.peers.iter_mut().filter(move |peer| roster.includes(peer.seats))
    }

    pub(super) fn player(&self, seat: usize) -> Player {
        let remote = self.peers.iter().find(|peer| peer.seats.has(seat)).map(|peer| Player::Remote(peer.id));
        if self.own.has(seat) { Player::Local } else { remote.unwrap_or(Player::Empty) }
    }

    pub(super) fn enter_round(&mut self, round: u32) {
        (self.round, self.terms) = (round, None);
        self.peers.iter_mut().for_each(|peer| (peer.standing, peer.member) = Default::default());
    }

    /// Whether we have waited, and called, for as long as the settings allow.
    pub(super) fn has_given_up_on(&self, peer: &Peer) -> bool {
        let out_of_calls = !peer.link.is_open() && peer.calls > self.settings.connect_attempts;
        out_of_calls || peer.link.silent_for() > self.settings.connect_timeout
    }
}

impl<T: Transport> Mesh<T> {
    /// Lets time pass, and fills the peers' inboxes afresh.
    pub(super) fn receive(&mut self, elapsed: Duration) {
        self.transport.pass_time(elapsed);
        for peer in &mut self.peers {
            peer.link.pass_time(elapsed);
            peer.credit = peer.credit.saturating_add(elapsed);
            peer.member.silent_for = peer.member.silent_for.saturating_add(elapsed);
            peer.inbox = Inbox::default();
        }
        // One byte over, so that a datagram that was too large is not mistaken for its beginning.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        for _ in 0..MAX_RECEIVED_PER_UPDATE {
            let received = self.transport.receive(&mut buffer).map_err(|error| self.error = Some(error));
            let Ok(Some((from, len))) = received else { break };
            self.stats.received.count(len, self.playing);
            self.stats.rejected += u64::from(self.route(from, &buffer[..len.min(buffer.len())]).is_err());
        }
        self.share_terms();
    }

    fn route(&mut self, from: PeerId, datagram: &[u8]) -> Result<(), Rejected> {
        let peer = self.peers.iter_mut().find(|peer| peer.id == from).ok_or(Rejected)?;
        let lost = peer.link.lost();
        let taken = peer.receive(datagram, self.round);
        if !peer.inbox.restarted {
            self.stats.lost = self.stats.lost.saturating_add(peer.link.lost()).saturating_sub(lost);
        }
        taken
    }

    /// Any machine that has the terms passes them on, so that a late joiner need not reach the host.
    fn share_terms(&mut self) {
        let Some(terms) = &self.terms else { return };
        for peer in self.peers.iter_mut().filter(|peer| !peer.standing.sent_terms) {
            if let Some((round, Stance::Lobby { has_terms })) = peer.said.stance
                && (round, has_terms) < (self.round, true)
            {
                peer.standing.sent_terms = peer.tell(self.round, &Message::Terms(terms.clone()));
            }
        }
    }

    /// Sends what is due. `stance` gives our stance towards a machine, and whether it needs the full rate.
    pub(super) fn send(&mut self, rhythm: Rhythm, stance: impl Fn(&Peer) -> (Stance, bool)) {
        for peer in &mut self.peers {
            let mut datagrams = Vec::new();
            let waits_for_call = peer.seats.is_empty();
            let calls = !peer.link.is_open() && !waits_for_call && Rhythm::every(CALL_INTERVAL).spend(&mut peer.credit);
            peer.calls = peer.calls.saturating_add(calls.into());
            if calls || peer.link.owes_hello() {
                datagrams.push(peer.link.hello());
            }
            let (stance, engaged) = stance(peer);
            let rhythm = if engaged || peer.link.is_busy() { rhythm } else { Rhythm::every(IDLE_INTERVAL) };
            let is_away = waits_for_call && peer.link.silent_for() > SPECTATOR_SILENCE;
            if peer.link.is_open() && !is_away && rhythm.spend(&mut peer.credit) {
                for payload in payloads(self.round, stance, peer) {
                    datagrams.extend(peer.link.datagram(&payload));
                }
            }
            datagrams.extend(std::iter::from_fn(|| peer.link.overflow()).take(MAX_OVERFLOW));
            for datagram in datagrams {
                self.stats.sent.count(datagram.len(), self.playing);
                self.error = self.transport.send(peer.id, &datagram).err().or(self.error.take());
            }
        }
    }
}

/// One payload, unless the moves that a member has not acknowledged need more.
fn payloads(round: u32, stance: Stance, peer: &Peer) -> Vec<Vec<u8>> {
    let live = |segment| encode(&Live { round, stance, segment });
    match stance {
        Stance::Playing { progress: Some(_), .. } => peer.member.stream.segments().map(Some).map(live).collect(),
        _ => vec![live(None)],
    }
}
