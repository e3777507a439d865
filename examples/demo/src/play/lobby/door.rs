//! The socket during a match. It carries the session's datagrams, and lets a process that was closed come back.
//!
//! Peers go by their seat, so one that returns from another port is, to the session, the same machine restarted. It
//! asks any player to join, and then claims the seat that it was given from each of the others.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use tickback_net::{PeerId, Player, Transport, UdpTransport};

use super::{MAGIC, MAX_DATAGRAMS_PER_POLL, Meeting, Message, Terms, Ticket, send};
use crate::rooms::Carrier;

/// The session's time-out: after this silence a bot has the seat, and another address may take it.
const VACANT_AFTER: Duration = Duration::from_secs(2);

pub(crate) struct Door {
    socket: UdpSocket,
    /// The same socket, for sending.
    out: UdpTransport,
    ticket: Ticket,
    terms: Terms,
    /// `None` is this process.
    seats: Vec<Option<Place>>,
}

struct Place {
    address: SocketAddr,
    silent_for: Duration,
    /// Whether its session has been heard, which shows that it knows our address.
    heard: bool,
}

impl Place {
    fn new(address: SocketAddr) -> Self {
        Self { address: canonical(address), silent_for: Duration::ZERO, heard: false }
    }

    fn is_vacant(&self) -> bool {
        self.silent_for >= VACANT_AFTER
    }
}

/// A dual-stack socket shows IPv4 senders as `::ffff:a.b.c.d`.
fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

impl Door {
    pub(crate) fn new(Meeting { terms, ticket, socket, seats }: Meeting) -> io::Result<Self> {
        let seats = seats.into_iter().map(|address| address.map(Place::new)).collect();
        Ok(Self { out: UdpTransport::from_socket(socket.try_clone()?)?, socket, ticket, terms, seats })
    }

    /// The people, from the first seat on.
    pub(crate) fn players(&self) -> Vec<Player> {
        let player = |(seat, place): (u64, &Option<_>)| match place {
            Some(_) => Player::Remote(PeerId(seat)),
            None => Player::Local,
        };
        (0..).zip(&self.seats).map(player).collect()
    }

    fn find(&mut self, test: impl Fn(usize, &Place) -> bool) -> Option<(usize, &mut Place)> {
        let mut places = self.seats.iter_mut().enumerate().filter_map(|(seat, place)| Some((seat, place.as_mut()?)));
        places.find(|(seat, place)| test(*seat, place))
    }

    /// Gives `from` the first vacant seat that is `wanted`, unless it has a seat already.
    fn admit(&mut self, from: SocketAddr, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        if let Some((seat, _)) = self.find(|_, place| place.address == canonical(from)) {
            return Some(seat);
        }
        let (seat, place) = self.find(|seat, place| place.is_vacant() && wanted(seat))?;
        *place = Place::new(from);
        Some(seat)
    }

    fn welcome(&mut self, from: SocketAddr) -> Message {
        let Some(seat) = self.admit(from, |_| true) else { return Message::Full };
        let seats = self.seats.iter().map(|place| place.as_ref().map(|place| place.address)).collect();
        Message::Welcome { terms: self.terms.clone(), seat, seats }
    }

    fn answer(&mut self, from: SocketAddr, message: Option<Message>) {
        match message {
            Some(Message::Join(ticket)) => {
                let answer = self.ticket.refusal(&ticket).unwrap_or_else(|| self.welcome(from));
                // A caller that cannot be reached is no trouble of the match's.
                _ = send(&self.socket, from, &answer);
            }
            Some(Message::Claim { ticket, seat }) if ticket == self.ticket => _ = self.admit(from, |free| free == seat),
            _ => {}
        }
    }
}

impl Carrier for Door {}

impl Transport for Door {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let place = self.seats.get(to.0 as usize).and_then(Option::as_ref).ok_or(ErrorKind::NotFound)?;
        let to = self.out.add_peer(place.address);
        if !place.heard
            && let Some(seat) = self.seats.iter().position(Option::is_none)
        {
            self.out.send(to, &Message::Claim { ticket: self.ticket.clone(), seat }.to_bytes())?;
        }
        self.out.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            let (len, from) = match self.socket.recv_from(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an earlier send to a closed port here.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => continue,
                received => received?,
            };
            if buffer[..len].starts_with(MAGIC) {
                self.answer(from, Message::from_bytes(&buffer[..len]));
            } else if let Some((seat, place)) = self.find(|_, place| place.address == canonical(from)) {
                (place.silent_for, place.heard) = (Duration::ZERO, true);
                return Ok(Some((PeerId(seat as u64), len)));
            }
        }
        Ok(None)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.seats.iter_mut().flatten().for_each(|place| place.silent_for = place.silent_for.saturating_add(elapsed));
    }
}
