//! Everything before the first frame: finding the other machines, and agreeing on a setup and a seed.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::time::Duration;

use tickback::script::Value;
use tickback_net::replay::Replay;
use tickback_net::{ClientSettings, Connection, Key, Lobby, SessionSettings, SimulatedLink, UdpListener, UdpTransport};
use tickback_online::Room;

use super::networked::Networked;
use super::{Company, Mode, Options, local, replay, server};
use crate::fault::{Fallible, Fault};
use crate::stage::{Scene, Setup, Sim};

pub enum Request {
    Offline,
    Host,
    Join(String),
    Watch(String),
    Serve { address: String, password: String },
    Call { address: String, password: String },
    Replay(Vec<u8>),
}

pub enum Meeting {
    Requested(Request),
    Room(Box<Room>),
    Lobby { lobby: Box<Lobby<SimulatedLink<Room>>>, has_proposed: bool },
    Calling(Box<Connection<SimulatedLink<UdpTransport>>>),
    Agreed(Terms),
}

pub struct Terms {
    pub setup: Value,
    seed: u64,
    way: Way,
}

enum Way {
    Offline,
    Peers(Box<Lobby<SimulatedLink<Room>>>),
    Client(Box<Connection<SimulatedLink<UdpTransport>>>),
    Server(Box<UdpListener>, Option<Key>),
    Replay(Box<Replay>),
}

fn key(password: &str) -> Option<Key> {
    (!password.is_empty()).then(|| Key::from_phrase(password))
}

pub(super) fn company_of(room: &Room) -> Company {
    let name = |seat| room.members().find(|member| member.seat == Some(seat)).map(|member| member.name);
    Company {
        code: room.code().map(|code| code.to_string()).unwrap_or_default(),
        names: (0..room.players().len()).map(name).collect(),
        local_seats: room.seat().into_iter().collect(),
        can_start: room.is_host() && !room.has_started(),
    }
}

impl Meeting {
    fn open(request: Request, options: &Options) -> Fallible<Self> {
        let own = |way| Self::Agreed(Terms { setup: options.setup.clone(), seed: options.seed, way });
        let enter = |mut room: Room| {
            room.set_ready(true);
            Self::Room(Box::new(room))
        };
        Ok(match request {
            Request::Offline => own(Way::Offline),
            Request::Host => enter(Room::host(options.online.clone(), options.seats())?),
            Request::Join(code) => enter(Room::join(options.online.clone(), &code)?),
            Request::Watch(code) => enter(Room::watch(options.online.clone(), &code)?),
            Request::Serve { address, password } => {
                let listener = UdpListener::bind(address.trim()).map_err(|error| Fault::from(error).at(&address))?;
                own(Way::Server(Box::new(listener), key(&password)))
            }
            Request::Call { address, password } => {
                Self::call(address.trim(), &password, options).map_err(|fault| fault.at(&address))?
            }
            Request::Replay(bytes) => {
                let replay = Box::new(Replay::from_bytes(&bytes)?);
                let setup = Value::from_bytes(&replay.header().setup).ok().filter(|_| replay.header().game == "godot");
                let setup = setup.ok_or_else(|| Fault::new("the replay was not recorded in Godot"))?;
                Self::Agreed(Terms { setup, seed: replay.header().seed, way: Way::Replay(replay) })
            }
        })
    }

    fn call(address: &str, password: &str, options: &Options) -> Fallible<Self> {
        let server = address.to_socket_addrs()?.min_by_key(|address| address.is_ipv6());
        let server = server.ok_or_else(|| Fault::new("the name has no address"))?;
        let own: IpAddr = match server.ip() {
            loopback if loopback.is_loopback() => loopback,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let mut socket = UdpTransport::bind((own, 0))?;
        let peer = socket.add_peer(server);
        let settings = key(password).into_iter().fold(ClientSettings::new(), ClientSettings::key);
        Ok(Self::Calling(Box::new(Connection::new(
            SimulatedLink::new(socket, options.link(), options.seed)?,
            peer,
            settings,
        )?)))
    }

    pub(super) fn update(self, options: &Options, elapsed: Duration) -> Fallible<Self> {
        Ok(match self {
            Self::Requested(request) => Self::open(request, options)?,
            Self::Room(mut room) => {
                room.update(elapsed)?;
                if !room.has_started() {
                    return Ok(Self::Room(room));
                }
                let (players, is_seated) = (room.players(), room.seat().is_some());
                let open = if is_seated { Lobby::new } else { Lobby::spectate };
                let link = SimulatedLink::new(*room, options.link(), options.seed)?;
                let lobby = open(&players, link, SessionSettings::new().input_delay(options.input_delay))?;
                Self::Lobby { lobby: Box::new(lobby), has_proposed: false }
            }
            Self::Lobby { mut lobby, has_proposed } => {
                let is_host = lobby.is_host();
                if is_host && !has_proposed {
                    // The room's seats count, since whoever is host now may not have opened it.
                    let (seats, setup) = (lobby.transport().inner().players().len(), Setup::unpack(&options.setup).1);
                    lobby.propose(&Setup::pack(seats, setup.clone()), options.seed)?;
                }
                lobby.update(elapsed)?;
                match lobby.terms()? {
                    Some((setup, seed)) => Self::Agreed(Terms { setup, seed, way: Way::Peers(lobby) }),
                    None => Self::Lobby { lobby, has_proposed: is_host },
                }
            }
            Self::Calling(mut connection) => {
                connection.update(elapsed)?;
                match connection.terms()? {
                    Some((setup, seed)) => Self::Agreed(Terms { setup, seed, way: Way::Client(connection) }),
                    None => Self::Calling(connection),
                }
            }
            Self::Agreed(_) => self,
        })
    }

    pub(super) fn company(&self, options: &Options) -> Company {
        let seated = |local_seats| Company { local_seats, ..Company::default() };
        match self {
            Self::Room(room) => company_of(room),
            Self::Lobby { lobby, .. } | Self::Agreed(Terms { way: Way::Peers(lobby), .. }) => {
                company_of(lobby.transport().inner())
            }
            Self::Agreed(Terms { way: Way::Client(connection), .. }) => seated(connection.seat().into_iter().collect()),
            Self::Agreed(Terms { way: Way::Offline, .. }) => seated((0..options.local_players).collect()),
            _ => Company::default(),
        }
    }
}

impl Terms {
    pub(super) fn start(self, scene: Scene, options: &Options) -> Fallible<Box<dyn Mode>> {
        let Self { setup, seed, way } = self;
        let sim = || Sim::new(scene.clone(), setup.clone(), seed);
        Ok(match way {
            Way::Offline if options.is_sync_test => Box::new(local::Tested::new(scene, options)?),
            Way::Offline => Box::new(local::Offline::new(sim, options)?),
            Way::Peers(lobby) => Box::new(Networked::new(lobby.start(sim()?)?, options)?),
            Way::Client(connection) => Box::new(Networked::new(connection.start(sim()?)?, options)?),
            Way::Server(listener, key) => Box::new(server::Serving::new(sim()?, *listener, key, options)?),
            Way::Replay(replay) => Box::new(replay::Replaying::new(*replay, scene, options)?),
        })
    }
}
