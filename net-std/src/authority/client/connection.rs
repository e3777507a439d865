//! A client's connection to its server, which outlasts a match.

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tickback::Simulate;

use super::{Client, ClientSettings};
use crate::authority::server::port::Port;
use crate::authority::server::wire::{Grant, News, Place, Report, Request, Terms};
use crate::link::door::{Answer, CALL_INTERVAL, Caller, Step};
use crate::link::{Channel, Queues, Rejected, Tunnel, encode};
use crate::{Dismissal, NetError, PeerId, Status, Ticket, Transport};

const MAX_RECEIVED_PER_UPDATE: usize = 1024;
/// Between datagrams outside a match.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// A server forgets a tunnel that it hears nothing through. One that is silent for this long before the first terms is
/// given up, and the client calls again.
const REDIAL: Duration = Duration::from_secs(3);
/// More than a greeting and the commands that may be under way.
const REQUEST_BYTES: usize = 16 << 10;

/// A connection to a [`Server`](crate::Server), and not yet a match.
///
/// Call [`update`](Self::update) until it has the [terms](Self::terms), build the simulation from them, and
/// [start](Self::start). After the match, [`Client::into_connection`] leads back here.
pub struct Connection<T> {
    pub(super) port: Port<T>,
    pub(super) server: PeerId,
    pub(super) settings: ClientSettings,
    line: Line,
    /// Those of the server's newest match, until a client takes them.
    pub(super) terms: Option<Box<Terms>>,
    pub(super) place: Option<Place>,
    pub(super) dismissal: Option<Dismissal>,
    since_sent: Duration,
    /// The time since the server was last heard through a tunnel.
    silent_for: Duration,
    is_admitted: bool,
}

enum Line {
    Calling(Box<Caller>),
    Open(Box<Tunnel>),
}

impl Status {
    /// Whether a match that ends so may be followed by another on the same connection.
    pub(super) fn keeps_connection(self) -> bool {
        matches!(self, Self::Finished | Self::Dismissed { reason: Dismissal::Rematch })
    }
}

/// What came for the match.
pub(super) enum Heard<'a> {
    News(News<'a>),
    Grant(Grant),
}

impl<T: Transport> Connection<T> {
    /// Starts to connect. `server` is the server's id on this transport.
    pub fn new(transport: T, server: PeerId, settings: ClientSettings) -> Result<Self, NetError> {
        settings.check()?;
        let line = Line::Calling(Box::new(Caller::new(settings.key, settings.server_key)?));
        let (port, (terms, place, dismissal, silent_for, is_admitted)) = (Port::new(transport), Default::default());
        Ok(Self {
            port,
            server,
            settings,
            line,
            terms,
            place,
            dismissal,
            since_sent: CALL_INTERVAL,
            silent_for,
            is_admitted,
        })
    }

    /// Exchanges datagrams. It fails with [`NetError::NoAnswer`] after the time-out, and with [`NetError::Dismissed`]
    /// if the server turns this client away.
    pub fn update(&mut self, elapsed: Duration) -> Result<(), NetError> {
        self.receive(elapsed, |_| ());
        if let Some(reason) = self.dismissal {
            return Err(NetError::Dismissed(reason));
        }
        if self.has_timed_out() {
            return Err(NetError::NoAnswer(self.server));
        }
        self.idle(&Report::Idle);
        Ok(())
    }

    /// Enters the match with a simulation built from the terms. If it is under way, this client joins it.
    pub fn start<S: Simulate<'static>>(self, sim: S) -> Result<Client<S, T>, NetError> {
        Client::on(self, sim)
    }

    /// Gives up the seat and the connection. If only dropped, it is held on the server like any silent client's.
    pub fn leave(mut self) {
        (0..super::LAST_REPORTS).for_each(|_| self.send(&Report::Leaving));
    }

    /// Lets time pass and reads the datagrams. `hear` gets what is not the connection's own business.
    pub(super) fn receive(&mut self, elapsed: Duration, mut hear: impl FnMut(Heard)) {
        let Self { port, server, settings, line, terms, place, dismissal, since_sent, silent_for, is_admitted } = self;
        port.transport.pass_time(elapsed);
        *since_sent = since_sent.saturating_add(elapsed);
        *silent_for = silent_for.saturating_add(elapsed);
        if let Line::Open(tunnel) = line {
            tunnel.channel.pass_time(elapsed);
        }
        let mut take = |datagram: &[u8], lost: &mut u64| {
            let tunnel = match (&mut *line, Step::read(datagram).transpose()?) {
                (Line::Open(tunnel), None) => tunnel,
                (Line::Calling(caller), Some(step)) => {
                    match caller.hear(step, Queues { outgoing: REQUEST_BYTES, incoming: settings.queue_bytes })? {
                        Answer::CallAgain => {}
                        Answer::Denied(reason) => *dismissal = Some(reason),
                        Answer::Open(mut tunnel) => {
                            let (role, seat, ticket) =
                                (settings.role, settings.seat.map(|seat| seat as u8), settings.ticket);
                            let room = settings.queue_bytes as u32;
                            tunnel.channel.queue(&encode(&Request::Join { role, seat, ticket, room }));
                            *line = Line::Open(tunnel);
                        }
                    }
                    *since_sent = CALL_INTERVAL;
                    return Ok(());
                }
                _ => return Err(Rejected),
            };
            let (opened, lost_before) = (tunnel.open(datagram)?, tunnel.channel.lost());
            let (payload, _) = tunnel.accept(&opened)?;
            *silent_for = Duration::ZERO;
            *lost = lost.saturating_add(tunnel.channel.lost()).saturating_sub(lost_before);
            while let Some(bytes) = tunnel.channel.poll_message() {
                match postcard::from_bytes(&bytes) {
                    Ok(Grant::Terms(new, seat)) => (*terms, *place, *is_admitted) = (Some(new), seat, true),
                    Ok(grant) => hear(Heard::Grant(grant)),
                    Err(_) => *dismissal = Some(Dismissal::Misbehaved),
                }
            }
            match postcard::from_bytes(payload) {
                Ok(News::Dismissed(reason)) => *dismissal = Some(reason),
                Ok(news) => hear(Heard::News(news)),
                Err(_) if payload.is_empty() => {}
                Err(_) => return Err(Rejected),
            }
            Ok(())
        };
        port.receive(MAX_RECEIVED_PER_UPDATE, |port, from, datagram| {
            from == *server && take(datagram, &mut port.stats.lost).is_ok()
        });
        self.port.stats.round_trip = self.channel().map_or(Duration::ZERO, Channel::round_trip);
        if !self.is_admitted
            && self.channel().is_some_and(|channel| channel.silent_for() > REDIAL)
            && let Ok(caller) = Caller::new(self.settings.key, self.settings.server_key)
        {
            self.line = Line::Calling(Box::new(caller));
        }
    }

    /// Sends `report`, or a call, if the last datagram was long enough ago.
    pub(super) fn idle(&mut self, report: &Report) {
        if self.since_sent >= if self.channel().is_some() { IDLE_INTERVAL } else { CALL_INTERVAL } {
            self.send(report);
        }
    }

    pub(super) fn send(&mut self, report: &Report) {
        self.since_sent = Duration::ZERO;
        let datagrams = match &mut self.line {
            Line::Calling(caller) => [(!matches!(report, Report::Leaving)).then(|| caller.call()), None],
            Line::Open(tunnel) => [tunnel.datagram(&encode(report)), tunnel.overflow()],
        };
        datagrams.into_iter().flatten().for_each(|datagram| self.port.send(self.server, &datagram));
    }
}

impl<T> Connection<T> {
    /// The setup and seed of the server's next match, or of the one under way, once they have arrived.
    pub fn terms<Setup: DeserializeOwned>(&self) -> Result<Option<(Setup, u64)>, NetError> {
        let read = |terms: &Terms| match tickback::decode_setup(&terms.setup)? {
            Some(setup) => Ok((setup, terms.seed)),
            None => Err(NetError::UnreadableSetup),
        };
        self.terms.as_deref().map(read).transpose()
    }

    /// A player's seat. It comes with the terms.
    pub fn seat(&self) -> Option<usize> {
        self.place.map(|place| place.seat.into())
    }

    /// What a player needs to [take its seat back](ClientSettings::ticket). It comes with the terms.
    pub fn ticket(&self) -> Option<Ticket> {
        self.place.map(|place| place.ticket)
    }

    /// The transport, for example to look up an address.
    pub fn transport(&self) -> &T {
        &self.port.transport
    }

    /// The transport, for example to change a simulated link's conditions.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.port.transport
    }

    /// The transport's latest error. Errors count as losses, so this is the likely cause of a time-out.
    pub fn transport_error(&self) -> Option<&io::Error> {
        self.port.error.as_ref()
    }

    pub(super) fn channel(&self) -> Option<&Channel> {
        if let Line::Open(tunnel) = &self.line { Some(&tunnel.channel) } else { None }
    }

    /// Says whether there was room.
    pub(super) fn request(&mut self, request: &Request) -> bool {
        if let Line::Open(tunnel) = &mut self.line { tunnel.channel.queue(&encode(request)) } else { false }
    }

    pub(super) fn silent_for(&self) -> Duration {
        self.silent_for
    }

    /// What has put an end to the current match from outside, if anything has.
    pub(super) fn interruption(&self) -> Option<Status> {
        let reason = self.dismissal.or(self.terms.is_some().then_some(Dismissal::Rematch));
        let dismissed = reason.map(|reason| Status::Dismissed { reason });
        dismissed.or(self.has_timed_out().then_some(Status::TimedOut { peer: self.server }))
    }

    fn has_timed_out(&self) -> bool {
        self.silent_for() > self.settings.timeout
    }
}
