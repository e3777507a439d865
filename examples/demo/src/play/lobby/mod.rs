//! How processes meet before a match. Guests keep asking the host to join; when enough have, the host answers each
//! with the setup, a seat and the others' addresses. It all goes over the socket that the match then uses, so the
//! addresses are the ones that reach it. Once the match is on, each player's [`Door`] answers in the host's place.

mod door;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tickback_net::Key;

use crate::cli::{Bind, DEFAULT_PORT};
pub(crate) use door::Door;

/// Sets the lobby's datagrams apart from a session's.
const MAGIC: &[u8] = b"tickback-lobby-3";
const ASK_INTERVAL: Duration = Duration::from_millis(100);
/// A guest that has not asked for this long has left.
const GUEST_TIMEOUT: Duration = Duration::from_secs(3);
/// Long enough to start the guest first and the host second.
pub(super) const HOST_TIMEOUT: Duration = Duration::from_secs(30);
/// So that a flood cannot freeze the window.
const MAX_DATAGRAMS_PER_POLL: usize = 256;

#[derive(Serialize, Deserialize)]
enum Message {
    Join(Ticket),
    Wait {
        missing: usize,
    },
    /// No seat is free, though one whose player has only just gone soon will be.
    Full,
    Refuse {
        reason: String,
    },
    /// In `seats`, `None` is the sender.
    Welcome {
        terms: Terms,
        seat: usize,
        seats: Vec<Option<SocketAddr>>,
    },
    /// The sender was welcomed into this seat by another player.
    Claim {
        ticket: Ticket,
        seat: usize,
    },
}

impl Message {
    fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, MAGIC.to_vec()).expect("a message is plain data")
    }

    fn from_bytes(datagram: &[u8]) -> Option<Self> {
        postcard::from_bytes(datagram.strip_prefix(MAGIC)?).ok()
    }
}

/// What processes must have in common to play together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ticket {
    game: String,
    fingerprint: u16,
}

impl Ticket {
    pub(crate) fn new(game: String, key: Key) -> Self {
        Self { game, fingerprint: key.fingerprint() }
    }

    fn refusal(&self, shown: &Self) -> Option<Message> {
        let reason = match shown.fingerprint == self.fingerprint {
            true => format!("it plays {}", self.game),
            false => "its --key is another".into(),
        };
        (shown != self).then_some(Message::Refuse { reason })
    }
}

/// What the host decides for everyone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The game's setup, in postcard.
    pub(crate) setup: Vec<u8>,
    pub(crate) seed: u64,
}

/// The outcome of a lobby.
#[derive(Debug)]
pub(crate) struct Meeting {
    pub(crate) terms: Terms,
    ticket: Ticket,
    socket: UdpSocket,
    /// Where each seat's player is, from seat 0, the host's. `None` is this process.
    pub(crate) seats: Vec<Option<SocketAddr>>,
}

pub(crate) enum Progress {
    /// Not yet, with a line that says why.
    Waiting(String),
    Met(Meeting),
}

pub(crate) trait Lobby {
    /// Handles what has arrived, without blocking. `now` is the time since the lobby opened.
    fn poll(&mut self, now: Duration) -> Result<Progress>;
}

fn open_socket(address: SocketAddr) -> Result<UdpSocket> {
    let socket = UdpSocket::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn send(socket: &UdpSocket, to: SocketAddr, message: &Message) -> Result<()> {
    socket.send_to(&message.to_bytes(), to)?;
    Ok(())
}

/// The waiting datagrams, with `None` for any that is not the lobby's.
fn receive(socket: &UdpSocket) -> Vec<(SocketAddr, Option<Message>)> {
    let mut buffer = [0; 2048];
    let next = || {
        let (len, from) = socket.recv_from(&mut buffer).ok()?;
        Some((from, Message::from_bytes(&buffer[..len])))
    };
    std::iter::from_fn(next).take(MAX_DATAGRAMS_PER_POLL).collect()
}

pub(crate) struct Host {
    socket: UdpSocket,
    ticket: Ticket,
    terms: Terms,
    wanted: usize,
    guests: Vec<Visitor>,
}

struct Visitor {
    address: SocketAddr,
    last_heard: Duration,
    /// Whether its session has been heard, which shows that the welcome reached it.
    playing: bool,
}

impl Host {
    /// Listens for `guests` processes that have the same `ticket`.
    pub(crate) fn open(bind: Option<Bind>, ticket: Ticket, terms: Terms, guests: usize) -> Result<Self> {
        let Bind { ip, port } = bind.unwrap_or(Bind { ip: Ipv4Addr::LOCALHOST.into(), port: None });
        let socket = open_socket((ip, port.unwrap_or(DEFAULT_PORT)).into())?;
        Ok(Self { socket, ticket, terms, wanted: guests, guests: Vec::new() })
    }

    pub(crate) fn address(&self) -> Result<SocketAddr> {
        Ok(self.socket.local_addr()?)
    }

    fn missing(&self) -> usize {
        self.wanted - self.guests.len()
    }

    fn seats(&self) -> Vec<Option<SocketAddr>> {
        [None].into_iter().chain(self.guests.iter().map(|guest| Some(guest.address))).collect()
    }

    fn answer(&mut self, from: SocketAddr, now: Duration) -> Message {
        let index = self.guests.iter().position(|guest| guest.address == from).unwrap_or(self.guests.len());
        if index == self.wanted {
            return Message::Full;
        }
        let visitor = Visitor { address: from, last_heard: now, playing: false };
        match self.guests.get_mut(index) {
            Some(known) => known.last_heard = now,
            None => self.guests.push(visitor),
        }
        match self.missing() {
            0 => Message::Welcome { terms: self.terms.clone(), seat: index + 1, seats: self.seats() },
            missing => Message::Wait { missing },
        }
    }
}

impl Lobby for Host {
    fn poll(&mut self, now: Duration) -> Result<Progress> {
        let is_gone = |guest: &Visitor| now.saturating_sub(guest.last_heard) > GUEST_TIMEOUT;
        if self.missing() > 0 {
            self.guests.retain(|guest| !is_gone(guest));
        }
        for (from, message) in receive(&self.socket) {
            if let Some(Message::Join(ticket)) = message {
                let answer = self.ticket.refusal(&ticket).unwrap_or_else(|| self.answer(from, now));
                // One guest that cannot be reached is no reason to close the lobby.
                _ = send(&self.socket, from, &answer);
            } else if let Some(guest) = self.guests.iter_mut().find(|guest| guest.address == from) {
                guest.playing = true;
            }
        }
        if self.missing() > 0 {
            return Ok(Progress::Waiting(format!("Waiting for {} more to join {}", self.missing(), self.address()?)));
        }
        if !self.guests.iter().all(|guest| guest.playing || is_gone(guest)) {
            return Ok(Progress::Waiting("Everyone is here".into()));
        }
        let (terms, ticket) = (self.terms.clone(), self.ticket.clone());
        Ok(Progress::Met(Meeting { terms, ticket, socket: self.socket.try_clone()?, seats: self.seats() }))
    }
}

pub(crate) struct Guest {
    socket: UdpSocket,
    host: SocketAddr,
    ticket: Ticket,
    full_since: Option<Duration>,
    next_ask: Duration,
    last_heard: Duration,
    news: String,
}

impl Guest {
    pub(crate) fn open(bind: Option<Bind>, ticket: Ticket, host: &str) -> Result<Self> {
        let host = resolve(host.trim(), bind.is_some_and(|bind| bind.ip.is_ipv6()))?;
        let (loopback, everywhere): (IpAddr, _) = match host {
            SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), "0.0.0.0"),
            SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), "::"),
        };
        let Bind { ip, port } = bind.unwrap_or(Bind { ip: loopback, port: None });
        let reachable = ip.is_ipv6() == host.is_ipv6() && (host.ip().is_loopback() || !ip.is_loopback());
        ensure!(reachable, "{host} cannot be reached from {ip}; use --bind {everywhere}");
        let socket = open_socket((ip, port.unwrap_or(0)).into())?;
        Ok(Self {
            socket,
            host,
            ticket,
            full_since: None,
            next_ask: Duration::ZERO,
            last_heard: Duration::ZERO,
            news: format!("Calling {host}"),
        })
    }

    /// Another socket that reaches the same address, in case a server is there, and that address.
    pub(crate) fn second_socket(&self) -> Result<(UdpSocket, SocketAddr)> {
        Ok((open_socket((self.socket.local_addr()?.ip(), 0).into())?, self.host))
    }

    fn meeting(&self, terms: Terms, seat: usize, seats: Vec<Option<SocketAddr>>) -> Result<Meeting> {
        // What the host sees on its loopback is on the host's machine.
        let locate = |guest: SocketAddr| match guest.ip().to_canonical() {
            ip if ip.is_loopback() && !self.host.ip().is_loopback() => SocketAddr::new(self.host.ip(), guest.port()),
            ip => SocketAddr::new(ip, guest.port()),
        };
        let mut seats: Vec<_> = seats.into_iter().map(|at| Some(at.map_or(self.host, locate))).collect();
        *seats.get_mut(seat).context("the host gave a seat that its match does not have")? = None;
        Ok(Meeting { terms, ticket: self.ticket.clone(), socket: self.socket.try_clone()?, seats })
    }
}

impl Lobby for Guest {
    fn poll(&mut self, now: Duration) -> Result<Progress> {
        for (_, message) in receive(&self.socket).into_iter().filter(|(from, _)| *from == self.host) {
            match message {
                Some(Message::Welcome { terms, seat, seats }) => {
                    return self.meeting(terms, seat, seats).map(Progress::Met);
                }
                Some(Message::Refuse { reason }) => {
                    bail!("the host cannot take a player of {}: {}", self.ticket.game, reason.escape_debug())
                }
                Some(Message::Wait { missing }) => {
                    (self.last_heard, self.news) = (now, format!("The host is waiting for {missing} more"));
                }
                Some(Message::Full) => {
                    let waited = now.saturating_sub(*self.full_since.get_or_insert(now));
                    ensure!(waited < GUEST_TIMEOUT, "the match at {} is full", self.host);
                    (self.last_heard, self.news) = (now, "Waiting for a free seat".into());
                }
                Some(Message::Join(_) | Message::Claim { .. }) | None => {}
            }
        }
        ensure!(
            now.saturating_sub(self.last_heard) < HOST_TIMEOUT,
            "no host or server answered at {} for {HOST_TIMEOUT:?}",
            self.host
        );
        if now >= self.next_ask {
            self.next_ask = now + ASK_INTERVAL;
            let join = Message::Join(self.ticket.clone());
            send(&self.socket, self.host, &join).with_context(|| format!("cannot send to {}", self.host))?;
        }
        Ok(Progress::Waiting(self.news.clone()))
    }
}

/// Reads a name or an IP address, with or without a port. Of a name's addresses it prefers the family asked for.
fn resolve(text: &str, ipv6: bool) -> Result<SocketAddr> {
    let bare = text.trim_matches(['[', ']']);
    let has_port = text.contains(':') && bare.parse::<IpAddr>().is_err();
    let found = if has_port { text.to_socket_addrs() } else { (bare, DEFAULT_PORT).to_socket_addrs() };
    let best = found.map(|addresses| addresses.min_by_key(|address| address.is_ipv6() != ipv6));
    best.with_context(|| format!("cannot find the host {text:?}"))?.with_context(|| format!("{text:?} has no address"))
}

#[cfg(test)]
mod tests {
    use tickback_net::{PeerId, Transport};

    use super::*;

    fn terms() -> Terms {
        Terms { setup: vec![4, 2], seed: 9 }
    }

    fn host(guests: usize) -> Host {
        Host::open(
            Some(Bind { ip: Ipv4Addr::LOCALHOST.into(), port: Some(0) }),
            Ticket::new("sumo".into(), Key::default()),
            terms(),
            guests,
        )
        .unwrap()
    }

    fn guest(of: &Host, game: &str) -> Guest {
        caller(of.address().unwrap(), game)
    }

    fn caller(of: SocketAddr, game: &str) -> Guest {
        Guest::open(None, Ticket::new(game.into(), Key::default()), &format!(" {of} ")).unwrap()
    }

    /// Gives what is already sent the time to cross the loopback, then polls.
    fn poll(lobby: &mut impl Lobby, seconds: u64) -> Result<Progress> {
        std::thread::sleep(Duration::from_millis(10));
        lobby.poll(Duration::from_secs(seconds))
    }

    fn ask(guest: &mut Guest, host: &mut Host, seconds: u64) -> Result<Progress> {
        poll(guest, seconds)?;
        poll(host, seconds)?;
        poll(guest, seconds)
    }

    fn met(progress: Result<Progress>) -> Meeting {
        match progress.unwrap() {
            Progress::Met(meeting) => meeting,
            Progress::Waiting(why) => panic!("still waiting: {why}"),
        }
    }

    #[test]
    fn everyone_gets_the_hosts_terms_and_the_others_addresses() {
        let mut host = host(2);
        let [mut first, mut second] = [guest(&host, "sumo"), guest(&host, "sumo")];
        assert!(matches!(ask(&mut first, &mut host, 0), Ok(Progress::Waiting(news)) if news.contains("1 more")));
        let second = met(ask(&mut second, &mut host, 0));
        let first = met(ask(&mut first, &mut host, 1));
        // A welcome can be lost, so the host stays until it has heard each guest's session.
        for guest in [&first, &second] {
            assert!(matches!(poll(&mut host, 1), Ok(Progress::Waiting(_))));
            guest.socket.send_to(b"session", host.address().unwrap()).unwrap();
        }
        let meetings = [met(poll(&mut host, 1)), first, second];
        for (seat, meeting) in meetings.iter().enumerate() {
            let others = (0..3).map(|other| (other != seat).then(|| meetings[other].socket.local_addr().unwrap()));
            assert_eq!((&meeting.terms, &meeting.seats), (&terms(), &others.collect()));
        }
    }

    #[test]
    fn a_guest_who_leaves_frees_the_seat() {
        let mut host = host(2);
        ask(&mut guest(&host, "sumo"), &mut host, 0).unwrap();
        assert!(
            matches!(ask(&mut guest(&host, "sumo"), &mut host, 9), Ok(Progress::Waiting(news)) if news.contains("1 more"))
        );
    }

    #[test]
    fn a_guest_is_told_why_it_cannot_play() {
        let mut host = host(1);
        let why = |progress: Result<Progress>| progress.err().expect("a refusal").to_string();
        assert!(why(ask(&mut guest(&host, "chess"), &mut host, 0)).contains("it plays sumo"));
        let mut stranger =
            Guest { ticket: Ticket::new("sumo".into(), Key::from_phrase("guess")), ..guest(&host, "sumo") };
        assert!(why(ask(&mut stranger, &mut host, 0)).contains("--key"));
        let _seated = met(ask(&mut guest(&host, "sumo"), &mut host, 0));
        let mut late = guest(&host, "sumo");
        ask(&mut late, &mut host, 0).unwrap();
        assert!(why(ask(&mut late, &mut host, 3)).contains("full"));
        assert!(why(poll(&mut guest(&host, "sumo"), 31)).contains("no host or server answered"));
    }

    /// The next session datagram that gets through a door.
    fn hear(door: &mut Door) -> Option<(PeerId, Vec<u8>)> {
        std::thread::sleep(Duration::from_millis(10));
        let mut buffer = [0; 1200];
        door.receive(&mut buffer).unwrap().map(|(from, len)| (from, buffer[..len].to_vec()))
    }

    #[test]
    fn a_process_that_was_closed_gets_its_seat_back_from_a_new_address() {
        let sockets = [(); 3].map(|()| open_socket((Ipv4Addr::LOCALHOST, 0).into()).unwrap());
        let addresses = sockets.each_ref().map(|socket| socket.local_addr().unwrap());
        let [mut host, mut other] = [0, 2].map(|own| {
            let seats = (0..3).map(|seat| (seat != own).then_some(addresses[seat])).collect();
            let (ticket, socket) = (Ticket::new("sumo".into(), Key::default()), sockets[own].try_clone().unwrap());
            Door::new(Meeting { terms: terms(), ticket, socket, seats }).unwrap()
        });
        let call = |guest: &mut Guest, host: &mut Door, seconds| {
            poll(guest, seconds)?;
            assert_eq!(hear(host), None);
            poll(guest, seconds)
        };
        let mut back = caller(addresses[0], "sumo");
        assert!(matches!(call(&mut back, &mut host, 0), Ok(Progress::Waiting(news)) if news.contains("free seat")));

        // Seat 1 stays silent, while the other two hear each other.
        [&mut host, &mut other].into_iter().for_each(|door| door.pass_time(Duration::from_secs(2)));
        host.send(PeerId(2), b"here").unwrap();
        other.send(PeerId(0), b"here").unwrap();
        assert!(hear(&mut host).is_some() && hear(&mut other).is_some());
        assert!(call(&mut caller(addresses[0], "chess"), &mut host, 0).is_err());
        let meeting = met(call(&mut back, &mut host, 1));
        assert_eq!(
            (&meeting.terms, &meeting.seats[..]),
            (&terms(), &[Some(addresses[0]), None, Some(addresses[2])][..])
        );

        // A seat whose player is heard cannot be claimed.
        send(&back.socket, addresses[2], &Message::Claim { ticket: back.ticket.clone(), seat: 0 }).unwrap();
        let mut back = Door::new(meeting).unwrap();
        for (seat, door) in [(0, &mut host), (2, &mut other)] {
            back.send(PeerId(seat), b"ping").unwrap();
            assert_eq!(hear(door), Some((PeerId(1), b"ping".to_vec())));
            door.send(PeerId(1), b"pong").unwrap();
            assert_eq!(hear(&mut back), Some((PeerId(seat), b"pong".to_vec())));
        }
    }

    #[test]
    fn an_address_may_leave_out_the_port() {
        let cases =
            [("127.0.0.1", "127.0.0.1:7777"), ("::1", "[::1]:7777"), ("[::1]", "[::1]:7777"), ("[::1]:9", "[::1]:9")];
        for (typed, meant) in cases {
            assert_eq!(resolve(typed, false).unwrap().to_string(), meant);
        }
    }
}
