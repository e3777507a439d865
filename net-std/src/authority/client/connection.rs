//! A client's connection to its server, which outlasts a match.

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tickback::Simulate;
use tracing::{info, warn};

use super::{Client, ClientSettings};
use crate::authority::protocol::{
    CLIENT_QUEUE_BYTES, ClientMessage, ClientPacket, Join, Place, ServerMessage, ServerPacket, Terms, Ticket,
};
use crate::endpoint::{Endpoint, SendRate, SendTimer};
use crate::game::decode_setup;
use crate::link::{Link, LinkSettings, QueueLimits, encode, random};
use crate::{Dismissal, Download, NetError, PeerId, Status, Transport};

/// Outside a match.
const IDLE_RATE: SendRate = SendRate::every(Duration::from_millis(50));
/// An answer takes up to two round trips and this long to show that it is missing.
const ANSWER_ALLOWANCE: Duration = Duration::from_millis(500);

/// A connection to a [`Server`](crate::Server), and not yet a match.
///
/// Call [`update`](Self::update) until it has the [terms](Self::terms), build the simulation from them, and
/// [start](Self::start). After the match, [`Client::into_connection`] leads back here.
pub struct Connection<T> {
    pub(super) endpoint: Endpoint<T, Link>,
    pub(super) server: PeerId,
    pub(super) settings: ClientSettings,
    /// What it asks for after each handshake.
    join: Join,
    state: State,
    /// Those of the server's newest match, until a client takes them.
    pub(super) terms: Option<Box<Terms>>,
    place: Option<Place>,
    pub(super) timer: SendTimer,
}

#[derive(Clone, Copy)]
enum State {
    /// No terms have come yet.
    Joining,
    Admitted,
    Dismissed(Dismissal),
}

impl Status {
    /// Whether a match that ends so may be followed by another on the same connection.
    pub(super) fn keeps_connection(self) -> bool {
        matches!(self, Self::Finished | Self::Dismissed { reason: Dismissal::Rematch })
    }
}

/// What came for the match.
pub(super) enum Received<'a> {
    Packet(ServerPacket<'a>),
    Message(ServerMessage),
}

impl<T: Transport> Connection<T> {
    /// Starts to connect. `server` is the server's id on this transport.
    pub fn new(transport: T, server: PeerId, settings: ClientSettings) -> Result<Self, NetError> {
        settings.check()?;
        let link = LinkSettings {
            key: settings.key,
            call_precedence: Some(0),
            remote_key: settings.server_key,
            max_datagram_bytes: settings.max_datagram_bytes,
            queues: QueueLimits { outgoing: CLIENT_QUEUE_BYTES, incoming: settings.queue_bytes },
            read_interval: Duration::ZERO,
        };
        let mut endpoint = Endpoint::new(transport, None);
        endpoint.add(server, server, link, |_, link| link)?;
        let ClientSettings { role, seat, ticket, queue_bytes, .. } = settings;
        let new_ticket = Ticket::from_bytes(random()?);
        let join = Join { role, seat: seat.map(|seat| seat as u8), ticket, new_ticket, room: queue_bytes as u32 };
        Ok(Self {
            endpoint,
            server,
            settings,
            join,
            state: State::Joining,
            terms: None,
            place: None,
            timer: SendTimer::DUE,
        })
    }

    /// Exchanges datagrams. It fails with [`NetError::NoAnswer`] after the time-out, and with [`NetError::Dismissed`]
    /// if the server turns this client away.
    pub fn update(&mut self, elapsed: Duration) -> Result<(), NetError> {
        self.receive(elapsed, |_| ());
        if let Some(reason) = self.dismissal() {
            return Err(NetError::Dismissed(reason));
        }
        if self.has_timed_out() {
            return Err(NetError::NoAnswer(self.server));
        }
        self.idle(&ClientPacket::Idle);
        Ok(())
    }

    /// Enters the match with a simulation built from the terms. If it is under way, this client joins it.
    pub fn start<S: Simulate<'static>>(self, sim: S) -> Result<Client<S, T>, NetError> {
        Client::on(self, sim)
    }

    /// Gives up the seat and the connection. If only dropped, it is held on the server like any silent client's.
    pub fn leave(mut self) {
        if self.link().is_open() {
            self.send(&ClientPacket::Leaving, super::LAST_REPORTS);
        }
    }

    /// Lets time pass and reads the datagrams. `take` gets what is not the connection's own business.
    pub(super) fn receive(&mut self, elapsed: Duration, mut take: impl FnMut(Received)) {
        self.endpoint.pass_time(elapsed);
        self.timer.pass(elapsed, 0);
        while let Some((server, arrival)) = self.endpoint.receive() {
            if arrival.opening.is_some() {
                self.queue(&ClientMessage::Join(self.join));
                self.timer = SendTimer::DUE;
            }
            while let Some(bytes) = self.link_mut().poll_message() {
                match postcard::from_bytes(&bytes) {
                    Ok(ServerMessage::Terms(terms, place)) => self.admit(terms, place),
                    Ok(message) => take(Received::Message(message)),
                    Err(_) => self.dismiss(Dismissal::Misbehaved),
                }
            }
            match postcard::from_bytes(&arrival.payload) {
                Ok(ServerPacket::Dismissed(reason)) => self.dismiss(reason),
                Ok(packet) => take(Received::Packet(packet)),
                Err(_) if arrival.payload.is_empty() => {}
                Err(_) => self.endpoint.reject(server),
            }
        }
        if let Some(reason) = self.link().denial() {
            self.dismiss(reason);
        }
        self.endpoint.port.stats.round_trip = self.link().round_trip();
    }

    /// Sends `packet` if the last was long enough ago.
    pub(super) fn idle(&mut self, packet: &ClientPacket) {
        let is_due = self.timer.poll(IDLE_RATE);
        self.send(packet, is_due.into());
    }

    /// Sends `packet` as many `times`, which may be none, and then what the link has of its own.
    pub(super) fn send(&mut self, packet: &ClientPacket, times: usize) {
        self.endpoint.send(|_, payloads| payloads.extend((0..times).map(|_| encode(packet))));
    }
}

impl<T> Connection<T> {
    /// The setup and seed of the server's next match, or of the one under way, once they have arrived.
    pub fn terms<Setup: DeserializeOwned>(&self) -> Result<Option<(Setup, u64)>, NetError> {
        self.terms.as_ref().map(|terms| Ok((decode_setup(&terms.setup)?, terms.seed))).transpose()
    }

    /// A player's seat. It comes with the terms.
    pub fn seat(&self) -> Option<usize> {
        self.place.map(|place| place.seat.into())
    }

    /// What a player needs to [take its seat back](ClientSettings::ticket). It comes with the terms.
    pub fn ticket(&self) -> Option<Ticket> {
        self.place.map(|place| place.ticket)
    }

    /// How far the terms have come, while large ones are arriving.
    pub fn download(&self) -> Option<Download> {
        self.link().download()
    }

    /// The transport, for example to look up an address.
    pub fn transport(&self) -> &T {
        &self.endpoint.port.transport
    }

    /// The transport, for example to change a simulated link's conditions.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.endpoint.port.transport
    }

    /// The transport's latest error. Errors count as losses, so this is the likely cause of a time-out.
    pub fn transport_error(&self) -> Option<&io::Error> {
        self.endpoint.port.error.as_ref()
    }

    pub(super) fn link(&self) -> &Link {
        &self.endpoint.remotes[&self.server]
    }

    fn link_mut(&mut self) -> &mut Link {
        self.endpoint.remotes.get_mut(&self.server).expect("a connection never removes its one link")
    }

    /// The link has room for a greeting, and for the commands that a client lets wait.
    pub(super) fn queue(&mut self, message: &ClientMessage) {
        self.link_mut().queue(&encode(message));
    }

    fn admit(&mut self, terms: Box<Terms>, place: Option<Place>) {
        info!(round = terms.round, seat = place.map(|place| place.seat), "the terms have arrived");
        (self.terms, self.place) = (Some(terms), place);
        if matches!(self.state, State::Joining) {
            self.state = State::Admitted;
        }
    }

    fn dismiss(&mut self, reason: Dismissal) {
        if self.dismissal().is_none() {
            info!(%reason, "the connection is closed");
            self.state = State::Dismissed(reason);
        }
    }

    pub(super) fn dismissal(&self) -> Option<Dismissal> {
        if let State::Dismissed(reason) = self.state { Some(reason) } else { None }
    }

    /// What has put an end to the current match from outside, if anything has.
    pub(super) fn interruption(&self) -> Option<Status> {
        let reason = self.dismissal().or(self.terms.is_some().then_some(Dismissal::Rematch));
        let dismissed = reason.map(|reason| Status::Dismissed { reason });
        dismissed.or_else(|| self.has_timed_out().then_some(Status::TimedOut { peer: self.server }))
    }

    /// Once admitted, a client blames the server only for the time in which it was awake to ask.
    fn has_timed_out(&self) -> bool {
        let (link, timeout) = (self.link(), self.settings.timeout);
        let is_silent = link.silent_for() > timeout;
        let limit = if is_silent { timeout } else { timeout.max(2 * link.round_trip() + ANSWER_ALLOWANCE) };
        let has_timed_out = link.unanswered_for() > limit || (is_silent && matches!(self.state, State::Joining));
        if has_timed_out {
            let is_heard = link.silent_for() < timeout / 2;
            warn!(
                cause = if is_heard { "it does not hear this client" } else { "it is silent" },
                "giving up on the server"
            );
        }
        has_timed_out
    }
}
