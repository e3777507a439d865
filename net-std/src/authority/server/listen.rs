//! What the server does with each datagram: handshakes, admission, greetings, inputs and commands.

use std::collections::BTreeMap;

use tickback::Simulate;

use super::guest::Guest;
use super::port::Port;
use super::round::Round;
use super::seat::Seat;
use super::wire::{Place, Report, Request, Stage};
use super::{Dismissal, Role, ServerSettings, Ticket};
use crate::link::door::{Door, Step, random};
use crate::link::{Nonce, Queues, Rejected, TAKEOVER_SILENCE};
use crate::p2p::roster::Seats;
use crate::{Notice, PeerId, Refusal, Transport};

/// Room for connections that are being admitted or shown out, beyond the players and watchers.
const HALLWAY: usize = 64;
/// The largest request, which is a greeting.
const REQUEST_BYTES: usize = 4 << 10;

/// All of a server but its transport.
pub(super) struct House<S: Simulate<'static>> {
    pub(super) settings: ServerSettings,
    pub(super) door: Door,
    pub(super) guests: BTreeMap<PeerId, Guest>,
    pub(super) round: Round<S>,
    pub(super) refusal: Option<Refusal>,
    pub(super) closed: bool,
}

impl<S: Simulate<'static>> House<S> {
    pub(super) fn hear(&mut self, port: &mut Port<impl Transport>, from: PeerId, bytes: &[u8]) -> Result<(), Rejected> {
        let answer = match Step::read(bytes).transpose()? {
            Some(Step::Knock { version, nonce, .. }) => self.door.answer_knock(from, version, nonce).datagram(),
            Some(Step::Hello { nonce, cookie, proof, noise }) => {
                self.door.check(from, nonce, cookie)?;
                if self.door.is_proof(proof, nonce, cookie) {
                    self.hear_hello(from, nonce, noise)?
                } else {
                    Step::Denied { nonce, reason: Dismissal::WrongKey }.datagram()
                }
            }
            Some(_) => return Err(Rejected),
            None => {
                let guest = self.guests.get_mut(&from).ok_or(Rejected)?;
                guest.received.count(bytes.len(), port.playing);
                let lost = guest.tunnel.channel.lost();
                let heard = self.hear_guest(from, bytes);
                if let Some(guest) = self.guests.get_mut(&from) {
                    guest.rejected += u64::from(heard.is_err());
                    port.stats.lost = port.stats.lost.saturating_add(guest.tunnel.channel.lost()).saturating_sub(lost);
                }
                return heard;
            }
        };
        port.send(from, &answer);
        Ok(())
    }

    fn hear_hello(&mut self, from: PeerId, nonce: Nonce, noise: &[u8]) -> Result<Vec<u8>, Rejected> {
        let deny = |reason| Ok(Step::Denied { nonce, reason }.datagram());
        match self.guests.get(&from) {
            Some(guest) if guest.nonce == nonce => return guest.welcome.clone().ok_or(Rejected),
            Some(guest) if guest.silent_for() < TAKEOVER_SILENCE => return Err(Rejected),
            _ if self.closed => return deny(Dismissal::Closed),
            // The caller tries again, and the hallway soon clears.
            None if self.guests.values().filter(|guest| guest.role.is_none()).count() >= HALLWAY => {
                return Err(Rejected);
            }
            _ => {}
        }
        let queues = Queues { outgoing: self.settings.queue_bytes, incoming: REQUEST_BYTES };
        let Ok((tunnel, welcome)) = self.door.open(noise, queues) else { return deny(Dismissal::WrongKey) };
        // A program that restarts at the same address finds its seat waiting.
        let seat = self.guests.remove(&from).and_then(|old| old.seat).map(|seat| Seat::new(seat.place));
        self.guests.insert(from, Guest::new(tunnel, nonce, welcome.clone(), seat));
        Ok(welcome)
    }

    fn hear_guest(&mut self, from: PeerId, datagram: &[u8]) -> Result<(), Rejected> {
        let guest = self.guests.get_mut(&from).ok_or(Rejected)?;
        // Only genuine, new datagrams count against the rate, or anyone could spend it for the client.
        let opened = guest.tunnel.open(datagram)?;
        if guest.dismissed.is_some() || !guest.spend() {
            return Err(Rejected);
        }
        guest.welcome = None;
        let (payload, newest) = guest.tunnel.accept(&opened)?;
        while let Some(bytes) = self.present(from).and_then(|guest| guest.tunnel.channel.poll_message()) {
            let request = postcard::from_bytes(&bytes).map_err(|_| Dismissal::Misbehaved);
            if let Err(reason) = request.and_then(|request| self.hear_request(from, request)) {
                self.dismiss(from, reason);
            }
        }
        match payload {
            [] => Ok(()),
            _ => self.hear_report(from, postcard::from_bytes(payload).map_err(|_| Rejected)?, newest),
        }
    }

    fn hear_report(&mut self, from: PeerId, report: Report, newest: bool) -> Result<(), Rejected> {
        let (guest, round) = (self.guests.get_mut(&from).ok_or(Rejected)?, &self.round);
        match report {
            Report::Leaving => guest.dismiss(Dismissal::Removed),
            Report::Play { round: theirs, progress, moves } if theirs == round.terms.round && guest.visit.greeted => {
                if newest && progress.starts > 0 {
                    (guest.visit.progress, guest.visit.done) = (Some(progress), progress.done);
                    guest.visit.cursor.iter_mut().for_each(|cursor| cursor.hear(progress, &round.tape));
                }
                if let Some(moves) = moves.filter(|_| round.stage == Stage::Running) {
                    let input_bytes = round.history.timeline.sim().layout().input_bytes();
                    guest.seat.as_mut().ok_or(Rejected)?.hear(&moves, input_bytes, round.now())?;
                }
            }
            Report::Watch { round: theirs, ack, focus, done }
                if theirs == round.terms.round && guest.visit.has_terms =>
            {
                if guest.role != Some(Role::Viewer) {
                    return Err(Rejected);
                }
                (guest.visit.greeted, guest.visit.done) = (true, done);
                if let Some(sender) = &mut guest.visit.sender {
                    focus.into_iter().for_each(|(point, radius)| sender.focus(point, radius));
                    sender.acknowledge(&ack).map_err(|_| Rejected)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn hear_request(&mut self, from: PeerId, request: Request) -> Result<(), Dismissal> {
        let (Some(guest), round) = (self.guests.get_mut(&from), &mut self.round) else { return Ok(()) };
        match request {
            Request::Join { role, seat, ticket, room } if guest.role.is_none() => {
                guest.room = room as usize;
                self.admit(from, role, seat, ticket)
            }
            Request::Greeting { round: theirs, .. } | Request::Command { round: theirs, .. }
                if theirs < round.terms.round =>
            {
                Ok(())
            }
            Request::Greeting { greeting, .. } if guest.visit.has_terms && !guest.visit.greeted => {
                if let Err(refusal) = round.terms.greeting.check(&greeting, from, Seats::NONE) {
                    round.history.notices.push(Notice::Refused { peer: from });
                    self.refusal = Some(refusal);
                    return Err(Dismissal::Removed);
                }
                guest.visit.greeted = true;
                Ok(())
            }
            Request::Command { frame, bytes, .. } if guest.visit.greeted => {
                let fits = round.history.timeline.sim().layout().check_command(bytes.len()).is_ok();
                let seat = guest.seat.as_mut().filter(|_| fits).ok_or(Dismissal::Misbehaved)?;
                seat.queue_command(frame, bytes, round.now()).map_err(|Rejected| Dismissal::Misbehaved)
            }
            _ => Err(Dismissal::Misbehaved),
        }
    }

    fn admit(&mut self, peer: PeerId, role: Role, wish: Option<u8>, ticket: Option<Ticket>) -> Result<(), Dismissal> {
        let held = self.present(peer).and_then(|guest| guest.seat.take()).map(|seat| seat.place);
        let place = match role {
            Role::Player => Some(match ticket.and_then(|ticket| self.redeem(ticket)) {
                Some(place) => place,
                None => held.filter(|_| wish.is_none()).map_or_else(|| self.free_place(wish), Ok)?,
            }),
            _ => {
                let watches = |guest: &&Guest| guest.role.is_some_and(|role| role != Role::Player);
                if self.guests.values().filter(watches).count() >= self.settings.spectators {
                    return Err(Dismissal::Full);
                }
                None
            }
        };
        if let Some(guest) = self.present(peer) {
            (guest.role, guest.seat) = (Some(role), place.map(Seat::new));
        }
        Ok(())
    }

    /// Takes a seat from the connection that has it.
    fn redeem(&mut self, ticket: Ticket) -> Option<Place> {
        self.guests.values_mut().find_map(|guest| {
            let seat = guest.seat.take_if(|seat| seat.place.ticket == ticket)?;
            guest.dismiss(Dismissal::Superseded);
            Some(seat.place)
        })
    }

    /// The seat wished for, or with no wish the lowest, if nobody holds it.
    pub(super) fn free_place(&self, wish: Option<u8>) -> Result<Place, Dismissal> {
        let held: Seats =
            self.guests.values().filter_map(|guest| Some(usize::from(guest.seat.as_ref()?.place.seat))).collect();
        let mut free = (0..self.round.seats() as u8).filter(|&seat| !held.has(seat.into()));
        let seat = free.find(|&seat| wish.is_none_or(|wish| wish == seat)).ok_or(Dismissal::Full)?;
        Ok(Place { seat, ticket: Ticket::from_bytes(random().map_err(|_| Dismissal::Closed)?) })
    }

    pub(super) fn present(&mut self, peer: PeerId) -> Option<&mut Guest> {
        self.guests.get_mut(&peer).filter(|guest| guest.dismissed.is_none())
    }

    pub(super) fn dismiss(&mut self, peer: PeerId, reason: Dismissal) {
        self.present(peer).into_iter().for_each(|guest| guest.dismiss(reason));
    }
}
