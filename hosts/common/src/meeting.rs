//! Everything before the first frame: finding the other machines, and agreeing on a setup and a seed.

use std::time::Duration;

use tickback::script::Value;
use tickback_net::replay::Replay;
use tickback_net::{Lobby, SessionSettings, SimulatedLink};
use tickback_online::Room;

use crate::fault::{Fallible, Fault};
use crate::networked::{EVIDENCE_FRAMES, Networked};
#[cfg(feature = "servers")]
use crate::server;
use crate::{Company, Mode, Options, local, replay};
use crate::{Hosted, Setup, Sim};

pub enum Request {
    Offline,
    Host,
    Join(String),
    Watch(String),
    #[cfg(feature = "servers")]
    Serve {
        address: String,
        password: String,
    },
    #[cfg(feature = "servers")]
    Call {
        address: String,
        password: String,
    },
    Replay(Vec<u8>),
}

pub enum Meeting {
    Requested(Request),
    Room(Box<Room>),
    Lobby {
        lobby: Box<Lobby<SimulatedLink<Room>>>,
        has_proposed: bool,
    },
    #[cfg(feature = "servers")]
    Calling(Box<server::Call>),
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
    #[cfg(feature = "servers")]
    Client(Box<server::Call>),
    #[cfg(feature = "servers")]
    Server(Box<tickback_net::UdpListener>, Option<tickback_net::Key>),
    Replay(Box<Replay>),
}

pub(crate) fn company_of(room: &Room) -> Company {
    let player = |seat| room.members().find(|member| member.seat == Some(seat));
    Company {
        code: room.code().map(|code| code.to_string()).unwrap_or_default(),
        players: (0..room.players().len()).map(player).collect(),
        local_seats: room.seat().into_iter().collect(),
        has_started: room.has_started(),
        can_start: room.is_host() && !room.has_started(),
    }
}

impl Meeting {
    fn open<G: Hosted>(request: Request, options: &Options) -> Fallible<Self> {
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
            #[cfg(feature = "servers")]
            Request::Serve { address, password } => {
                let listener =
                    tickback_net::UdpListener::bind(address.trim()).map_err(|error| Fault::from(error).at(&address))?;
                own(Way::Server(Box::new(listener), server::key(&password)))
            }
            #[cfg(feature = "servers")]
            Request::Call { address, password } => Self::Calling(Box::new(
                server::call(address.trim(), &password, options).map_err(|fault| fault.at(&address))?,
            )),
            Request::Replay(bytes) => {
                let replay = Box::new(Replay::from_bytes(&bytes)?);
                if replay.header().game != G::NAME {
                    return Err(Fault(format!(
                        "the replay is of \"{}\", and not from this package",
                        replay.header().game
                    )));
                }
                let setup = Value::from_bytes(&replay.header().setup)?;
                Self::Agreed(Terms { setup, seed: replay.header().seed, way: Way::Replay(replay) })
            }
        })
    }

    pub(crate) fn update<G: Hosted>(self, options: &Options, elapsed: Duration) -> Fallible<Self> {
        Ok(match self {
            Self::Requested(request) => Self::open::<G>(request, options)?,
            Self::Room(mut room) => {
                room.update(elapsed)?;
                if !room.has_started() {
                    return Ok(Self::Room(room));
                }
                let (players, is_seated) = (room.players(), room.seat().is_some());
                let open = if is_seated { Lobby::new } else { Lobby::spectate };
                let link = SimulatedLink::new(*room, options.link(), options.seed)?;
                let lobby = open(
                    &players,
                    link,
                    SessionSettings::new().input_delay(options.input_delay).evidence_frames(EVIDENCE_FRAMES),
                )?;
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
            #[cfg(feature = "servers")]
            Self::Calling(mut connection) => {
                connection.update(elapsed).map_err(|error| {
                    Fault::from(error).at("the server cannot be joined at that address with that password")
                })?;
                match connection.terms()? {
                    Some((setup, seed)) => Self::Agreed(Terms { setup, seed, way: Way::Client(connection) }),
                    None => Self::Calling(connection),
                }
            }
            Self::Agreed(_) => self,
        })
    }

    pub(crate) fn company(&self, options: &Options) -> Company {
        let seated = |local_seats| Company { local_seats, ..Company::default() };
        match self {
            Self::Room(room) => company_of(room),
            Self::Lobby { lobby, .. } | Self::Agreed(Terms { way: Way::Peers(lobby), .. }) => {
                company_of(lobby.transport().inner())
            }
            #[cfg(feature = "servers")]
            Self::Agreed(Terms { way: Way::Client(connection), .. }) => seated(connection.seat().into_iter().collect()),
            Self::Agreed(Terms { way: Way::Offline, .. }) => seated((0..options.local_players).collect()),
            _ => Company::default(),
        }
    }
}

impl Terms {
    pub(crate) fn start<G: Hosted>(self, assets: G::Assets, options: &Options) -> Fallible<Box<dyn Mode<G>>> {
        let Self { setup, seed, way } = self;
        let sim = || Sim::new(assets.clone(), setup.clone(), seed);
        Ok(match way {
            Way::Offline if options.is_sync_test => Box::new(local::Tested::new(assets, options)?),
            Way::Offline => Box::new(local::Offline::new(sim, options)?),
            Way::Peers(lobby) => Box::new(Networked::new(lobby.start(sim()?)?, options)?),
            #[cfg(feature = "servers")]
            Way::Client(connection) => Box::new(Networked::new(connection.start(sim()?)?, options)?),
            #[cfg(feature = "servers")]
            Way::Server(listener, key) => Box::new(server::Serving::new(sim()?, *listener, key, options)?),
            Way::Replay(replay) => Box::new(replay::Replaying::new(*replay, assets, options)?),
        })
    }
}
