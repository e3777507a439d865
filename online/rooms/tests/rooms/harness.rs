//! The service with a clock that the test moves.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use tickback_rooms::Limits;
use tickback_rooms::service::{ConnectionId, Event, Outgoing, RelayChoice, Service, TICK};
use tickback_rooms_protocol::{
    Build, Hello, Intent, MemberId, Refusal, RoomCode, ToPlayer, ToService, VERSION, Welcome, decode, encode,
};

pub(crate) fn ip(n: u32) -> IpAddr {
    IpAddr::from((0x7f00_0000 + n).to_be_bytes())
}

pub(crate) fn host(seats: u8) -> Intent {
    Intent::Host { seats, description: "dunes".into() }
}

pub(crate) fn hello(name: &str, ticket: u128, intent: Intent) -> Hello {
    let build = Build { game: "arena".into(), version: "1".into() };
    Hello { version: VERSION, build, name: name.into(), ticket: ticket.to_le_bytes(), intent }
}

#[derive(Debug)]
pub(crate) struct Player {
    pub(crate) connection: ConnectionId,
    pub(crate) ip: IpAddr,
    pub(crate) hello: Hello,
    pub(crate) welcome: Welcome,
}

impl Player {
    pub(crate) fn id(&self) -> MemberId {
        self.welcome.you
    }

    pub(crate) fn code(&self) -> RoomCode {
        self.welcome.code
    }

    pub(crate) fn seat(&self) -> Option<u8> {
        self.welcome.members.iter().find(|it| it.id == self.id()).unwrap().seat
    }
}

pub(crate) struct Bench {
    pub(crate) service: Service,
    pub(crate) now: Duration,
    /// These answer pings.
    pub(crate) awake: BTreeSet<ConnectionId>,
    pub(crate) aborted: BTreeSet<ConnectionId>,
    arrivals: u32,
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(change: impl FnOnce(&mut Limits)) -> Self {
        let mut limits = Limits::default();
        change(&mut limits);
        let service = Service::new(limits, RelayChoice::BuiltIn { host: None, port: 7780 }, [7; 32]);
        Self { service, now: Duration::ZERO, awake: BTreeSet::new(), aborted: BTreeSet::new(), arrivals: 0 }
    }

    pub(crate) fn wait(&mut self, seconds: f64) {
        let end = self.now + Duration::from_secs_f64(seconds);
        while self.now < end {
            self.now = end.min(self.now + TICK);
            self.awake.iter().for_each(|&it| self.service.keep_alive(it, self.now));
            self.service.tick(self.now);
            while let Some(event) = self.service.poll_event() {
                if let Event::Abort(connection) = event {
                    self.aborted.insert(connection);
                }
            }
        }
    }

    /// The connection, and the answer to its first message. A refused one is closed.
    pub(crate) fn open_with(&mut self, ip: IpAddr, bytes: &[u8]) -> Result<(ConnectionId, Welcome), Refusal> {
        let connection = self.service.open(ip, self.now).expect("the socket was dropped");
        self.service.receive(connection, bytes, self.now);
        let Some(Outgoing::Message(answer)) = self.service.poll_outgoing(connection) else { panic!("no answer") };
        match decode(&answer).unwrap() {
            ToPlayer::Welcome(welcome) => {
                self.awake.insert(connection);
                Ok((connection, welcome))
            }
            ToPlayer::Refused(refusal) => {
                assert_eq!(self.service.poll_outgoing(connection), Some(Outgoing::Close));
                self.service.closed(connection, self.now);
                Err(refusal)
            }
            other => panic!("{other:?}"),
        }
    }

    pub(crate) fn greet(&mut self, ip: IpAddr, hello: Hello) -> Result<Player, Refusal> {
        let (connection, welcome) = self.open_with(ip, &encode(&hello))?;
        Ok(Player { connection, ip, hello, welcome })
    }

    /// With a new ticket.
    pub(crate) fn arrive_as(&mut self, name: &str, ip: IpAddr, intent: Intent) -> Result<Player, Refusal> {
        self.arrivals += 1;
        self.greet(ip, hello(name, (1 << 64) + u128::from(self.arrivals), intent))
    }

    /// With a new ticket, name and address.
    pub(crate) fn arrive(&mut self, intent: Intent) -> Result<Player, Refusal> {
        self.arrive_as(&format!("player {}", self.arrivals), ip(0x10_0000 + self.arrivals), intent)
    }

    pub(crate) fn resume(&mut self, player: &Player) -> Result<Player, Refusal> {
        self.greet(player.ip, Hello { intent: Intent::Resume(player.code()), ..player.hello.clone() })
    }

    /// A room with its first `N` seats taken, and nothing left to read.
    pub(crate) fn lobby<const N: usize>(&mut self, seats: u8) -> [Player; N] {
        let mut code = None;
        let players = std::array::from_fn(|_| {
            let player = self.arrive(code.map_or(host(seats), Intent::Join)).unwrap();
            code = Some(player.code());
            player
        });
        players.iter().for_each(|it| drop(self.read(it)));
        players
    }

    pub(crate) fn started<const N: usize>(&mut self, seats: u8) -> [Player; N] {
        let players = self.lobby(seats);
        self.send(&players[0], ToService::Start);
        players.iter().for_each(|it| assert_eq!(self.read(it), ["started by 0"]));
        players
    }

    pub(crate) fn send(&mut self, player: &Player, message: ToService) {
        self.service.receive(player.connection, &encode(&message), self.now);
    }

    pub(crate) fn disconnect(&mut self, player: &Player) {
        self.service.closed(player.connection, self.now);
    }

    /// What the player has been sent, in short, leaving out pings.
    pub(crate) fn read(&mut self, player: &Player) -> Vec<String> {
        let outgoing = std::iter::from_fn(|| self.service.poll_outgoing(player.connection));
        let describe = |outgoing| match outgoing {
            Outgoing::Message(bytes) => Some(summary(decode(&bytes).unwrap())),
            Outgoing::Ping => None,
            Outgoing::Close => Some("close".into()),
        };
        outgoing.filter_map(describe).collect()
    }
}

fn summary(message: ToPlayer) -> String {
    match message {
        ToPlayer::Member(it) => {
            let place = it.seat.map_or("watches".into(), |seat| format!("in seat {seat}"));
            let flags = [(it.is_ready, ", ready"), (!it.is_connected, ", away"), (it.restarts > 0, ", restarted")];
            format!("{} {place}{}", it.id, flags.iter().filter(|it| it.0).map(|it| it.1).collect::<String>())
        }
        ToPlayer::Left(id) => format!("{id} left"),
        ToPlayer::Started(id) => format!("started by {id}"),
        ToPlayer::Signal(id, bytes) => format!("signal from {id}: {}", bytes.escape_ascii()),
        ToPlayer::Datagram(id, bytes) => format!("datagram from {id}: {}", String::from_utf8_lossy(bytes)),
        other => format!("{other:?}"),
    }
}
