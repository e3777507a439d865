//! Drives the room service's I/O-free core with messages and datagrams, from well-formed and signed to arbitrary.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use arbitrary::Arbitrary;
use tickback_rooms::Limits;
use tickback_rooms::service::{ConnectionId, Event, Outgoing, Path, RelayChoice, Service, Usage};
use tickback_rooms_protocol::{
    Build, Hello, Intent, RELAY_IP, RoomCode, ToPlayer, ToService, VERSION, Welcome, decode, encode,
};
use turn_types::attribute::{ChannelNumber, Data, Lifetime, RequestedTransport, XorPeerAddress};
use turn_types::message::{ALLOCATE, CHANNEL_BIND, CREATE_PERMISSION, REFRESH, SEND};
use turn_types::stun::attribute::{Nonce, Username};
use turn_types::stun::message::{
    BINDING, IntegrityAlgorithm, LongTermKeyCredentials, Message, MessageClass, MessageType, MessageWrite,
    MessageWriteExt, MessageWriteVec,
};

const PLAYERS: usize = 6;
/// The first port that the relay hands out in each room.
const FIRST_PORT: u16 = 20_000;

/// One of the players does something.
#[derive(Arbitrary, Debug)]
pub struct Step(u8, Action);

#[derive(Arbitrary, Debug)]
enum Action {
    /// Connects, and says hello about the room that another player was last in.
    Hello {
        intent: u8,
        seats: u8,
        other: u8,
        is_new_run: bool,
    },
    Say {
        kind: u8,
        to: u8,
    },
    Bytes(Vec<u8>),
    /// Types a room code.
    Type(String),
    Disconnect,
    Wait(u8),
    /// From one of a few ports, to one of a few relay ports. The trailer is put after the signature.
    Stun {
        method: u8,
        port: u8,
        peer: u8,
        extra: Option<Attribute>,
        is_signed: bool,
        trailer: Option<Attribute>,
    },
    Allocate {
        port: u8,
    },
    Channel {
        port: u8,
        channel: u8,
    },
    Datagram(Vec<u8>),
}

/// A STUN attribute of a known type, whose stated length may be false.
#[derive(Arbitrary, Debug)]
struct Attribute {
    kind: u8,
    length: Option<u8>,
    value: Vec<u8>,
}

impl Attribute {
    fn append_to(&self, message: &mut MessageWriteVec) {
        let kind = if self.kind < 0xe0 { u16::from(self.kind % 0x28) } else { 0x8028 };
        let length = self.length.map_or(self.value.len() as u16, u16::from);
        let mut bytes = [&kind.to_be_bytes()[..], &length.to_be_bytes(), &self.value].concat();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        message.push_data(&bytes);
        let length = (message.len() - 20) as u16;
        message.mut_data()[2..4].copy_from_slice(&length.to_be_bytes());
    }
}

#[derive(Default)]
struct Player {
    connection: Option<ConnectionId>,
    run: u8,
    welcome: Option<Welcome>,
    /// Whether the welcome came on the present connection.
    is_welcomed: bool,
}

/// How much got through to another member, or back to its sender.
#[derive(Clone, Copy, Debug, Default)]
pub struct Relayed {
    /// As signals and datagrams.
    pub by_websocket: u32,
    /// As indications and channel data.
    pub by_turn: u32,
}

struct Run {
    service: Service,
    now: Duration,
    players: [Player; PLAYERS],
    nonces: HashMap<Path, String>,
    /// The room whose login last made an allocation on each path.
    allocated: HashMap<Path, RoomCode>,
    relayed: Relayed,
}

/// Panics if the service does, if anything leaves its room, or if anything is left when everyone has gone.
pub fn check(steps: Vec<Step>) -> Relayed {
    let mut limits = Limits::default();
    (limits.rooms, limits.rooms_per_address, limits.connections_per_address) = (4, 3, 4);
    let mut run = Run {
        service: Service::new(limits, RelayChoice::BuiltIn { host: None, port: 1 }, [0; 32]),
        now: Duration::ZERO,
        players: Default::default(),
        nonces: HashMap::new(),
        allocated: HashMap::new(),
        relayed: Relayed::default(),
    };
    for Step(who, action) in steps {
        let who = usize::from(who) % PLAYERS;
        run.act(who, action);
        run.read(who);
    }
    for _ in 0..3 {
        run.now += Duration::from_secs(600);
        run.service.tick(run.now);
    }
    assert_eq!(run.service.usage(), Usage::default());
    run.relayed
}

fn ip(who: usize) -> IpAddr {
    [127, 0, 0, 1 + who as u8 / 3].into()
}

fn path(who: usize, port: u8) -> Path {
    // Mostly the one port, so that requests meet their allocation.
    Path { remote: (ip(who), (who as u16) << 8 | u16::from(port.saturating_sub(240))).into(), local: None }
}

impl Run {
    fn room_of(&self, who: usize) -> Option<RoomCode> {
        self.players[who].welcome.as_ref().map(|it| it.code)
    }

    fn act(&mut self, who: usize, action: Action) {
        match action {
            Action::Hello { intent, seats, other, is_new_run } => {
                let code = self.room_of(usize::from(other) % PLAYERS).unwrap_or(RoomCode::from_bytes([other; 3]));
                let intent = match intent % 6 {
                    0 => Intent::Host { seats: seats % 5, description: String::new() },
                    1 => Intent::QuickMatch(seats % 4),
                    2 => Intent::Watch(code),
                    3 => Intent::Resume(code),
                    _ => Intent::Join(code),
                };
                let player = &mut self.players[who];
                player.run = player.run.wrapping_add(is_new_run.into());
                let ticket = (u128::from(player.run) << 8 | who as u128).to_le_bytes();
                // Its older connection is left open, as after a change of address.
                (player.connection, player.is_welcomed) = (self.service.open(ip(who), self.now), false);
                let build = Build { game: String::new(), version: (who / 5).to_string() };
                self.say(who, &encode(&Hello { version: VERSION, build, name: (who % 2).to_string(), ticket, intent }));
            }
            Action::Say { kind, to } => {
                let to = u32::from(to % 4);
                let (signal, datagram) = (ToService::Signal(to, b"s"), ToService::Datagram(to, b"d"));
                let (ready, unready) = (ToService::Ready(true), ToService::Ready(false));
                let all = [ToService::Ping, ToService::Start, ToService::Leave, ready, unready, signal, datagram];
                self.say(who, &encode(&all[usize::from(kind) % all.len()]));
            }
            Action::Bytes(bytes) => {
                self.players[who].connection =
                    self.players[who].connection.or_else(|| self.service.open(ip(who), self.now));
                self.say(who, &bytes);
            }
            Action::Type(text) => {
                if let Ok(code) = text.parse::<RoomCode>() {
                    assert_eq!(code.to_string().parse(), Ok(code));
                }
            }
            Action::Disconnect => self.disconnect(who),
            Action::Wait(time) => {
                self.now += Duration::from_millis(u64::from(time).pow(4) / 10_000);
                // The others have answered the pings meanwhile.
                for other in (0..PLAYERS).filter(|&other| other != who) {
                    self.players[other].connection.inspect(|&it| self.service.keep_alive(it, self.now));
                }
                self.service.tick(self.now);
            }
            Action::Stun { method, port, peer, extra, is_signed, trailer } => {
                let peer = SocketAddr::from((
                    if peer < 224 { RELAY_IP.into() } else { ip(0) },
                    FIRST_PORT + u16::from(peer % 3),
                ));
                self.stun(who, path(who, port), method, peer, [extra, trailer], is_signed);
            }
            // Once for the nonce, and once with it.
            Action::Allocate { port } => {
                (0..2).for_each(|_| self.stun(who, path(who, port), 0, (RELAY_IP, 0).into(), [None, None], true));
            }
            Action::Channel { port, channel } => self.datagram(who, path(who, port), &[0x40, channel % 3, 0, 1, 7]),
            Action::Datagram(bytes) => self.datagram(who, path(who, 0), &bytes),
        }
    }

    fn say(&mut self, who: usize, bytes: &[u8]) {
        self.players[who].connection.inspect(|&it| self.service.receive(it, bytes, self.now));
    }

    fn disconnect(&mut self, who: usize) {
        self.players[who].is_welcomed = false;
        self.players[who].connection.take().inspect(|&it| self.service.closed(it, self.now));
    }

    /// Reads everything that followed from the actor's step.
    fn read(&mut self, actor: usize) {
        while let Some(event) = self.service.poll_event() {
            let (Event::Writable(connection) | Event::Abort(connection)) = event;
            let Some(who) = self.players.iter().position(|it| it.connection == Some(connection)) else { continue };
            while let Some(outgoing) = self.service.poll_outgoing(connection) {
                let Outgoing::Message(bytes) = outgoing else { continue };
                match decode(&bytes).expect("the service's messages decode") {
                    ToPlayer::Welcome(welcome) => {
                        let mut seats: Vec<_> = welcome.members.iter().filter_map(|it| it.seat).collect();
                        seats.sort();
                        assert!(seats.is_sorted_by(|a, b| a < b) && seats.last() < Some(&welcome.seats), "{welcome:?}");
                        (self.players[who].welcome, self.players[who].is_welcomed) = (Some(welcome), true);
                    }
                    ToPlayer::Signal(from, _) | ToPlayer::Datagram(from, _) => {
                        let sender = self.players[actor].welcome.as_ref().filter(|_| self.players[actor].is_welcomed);
                        assert_eq!(sender.map(|it| (it.code, it.you)), self.room_of(who).zip(Some(from)));
                        self.relayed.by_websocket += 1;
                    }
                    ToPlayer::Refused(_) => {}
                    other => assert!(self.players[who].is_welcomed, "{other:?} before a welcome"),
                }
            }
            if matches!(event, Event::Abort(_)) {
                self.disconnect(who);
            }
        }
    }

    fn stun(
        &mut self,
        who: usize,
        from: Path,
        method: u8,
        peer: SocketAddr,
        odd: [Option<Attribute>; 2],
        is_signed: bool,
    ) {
        let method = [ALLOCATE, REFRESH, CREATE_PERMISSION, CHANNEL_BIND, SEND, SEND, BINDING][usize::from(method % 7)];
        let class = if method == SEND { MessageClass::Indication } else { MessageClass::Request };
        let transaction = self.now.as_millis().into();
        let mut message =
            Message::builder(MessageType::from_class_method(class, method), transaction, MessageWriteVec::new());
        message.add_attribute(&RequestedTransport::new(RequestedTransport::UDP)).unwrap();
        message.add_attribute(&Lifetime::new(u32::from(peer.port() % 3) * 1000)).unwrap();
        message.add_attribute(&XorPeerAddress::new(peer, transaction)).unwrap();
        message.add_attribute(&ChannelNumber::new(0x4000 + peer.port() % 2)).unwrap();
        message.add_attribute(&Data::new(b"t")).unwrap();
        let login = self.players[who].welcome.as_ref().map(|it| &it.relay).filter(|_| is_signed);
        if let Some(login) = login {
            message.add_attribute(&Username::new(&login.username).unwrap()).unwrap();
            message.add_attribute(&Nonce::new(self.nonces.get(&from).map_or("", |it| it)).unwrap()).unwrap();
        }
        odd[0].iter().for_each(|it| it.append_to(&mut message));
        if let Some(login) = login {
            let credentials =
                LongTermKeyCredentials::new(login.username.clone(), login.password.clone(), "tickback".into());
            let key = credentials.make_key(IntegrityAlgorithm::Sha1);
            message.add_message_integrity_with_key(&key, IntegrityAlgorithm::Sha1).unwrap();
        }
        odd[1].iter().for_each(|it| it.append_to(&mut message));
        self.datagram(who, from, &message.finish());
    }

    fn datagram(&mut self, who: usize, from: Path, request: &[u8]) {
        let Some((to, bytes)) = self.service.receive_udp(from, request, self.now) else { return };
        let Some(answer) = Message::from_bytes(&bytes).ok().filter(Message::is_response) else {
            assert_eq!(self.allocated[&from], self.allocated[&to]);
            self.relayed.by_turn += 1;
            return;
        };
        assert!(to == from && bytes.len() <= request.len() + 32);
        if let Ok(nonce) = answer.attribute::<Nonce>() {
            self.nonces.insert(from, nonce.nonce().into());
        } else if answer.has_method(ALLOCATE) && answer.has_class(MessageClass::Success) {
            self.allocated.insert(from, self.room_of(who).expect("only a member can allocate"));
        }
    }
}
