//! `play --rooms`: from a room code to a match.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tickback::Simulation;
use tickback_net::{Connection, Lobby, Player, Role};
use tickback_online::{OnlineSettings, Room};

use super::canvas::{INK, banner};
use super::line::Wire;
use super::table::{Table, wire};
use super::window;
use crate::cli::{Mode, PlayArgs};
use crate::games::Example;
use crate::output::say;
use crate::rooms::{describe_paths, enter};
use crate::serve::{check_humans, choose_seed};

/// The descriptions by which a host says how its room plays. A quick match has none, and plays the game's own way.
const WITH_SERVER: &str = "server";
const BETWEEN_PEERS: &str = "peers";

pub(super) enum Stage<G: Example> {
    Gathering(Box<Room>),
    Agreeing(Box<Lobby<Wire>>),
    Calling(Box<Connection<Wire>>),
    Seated(Box<Table<G>>),
}

impl<G: Example> Stage<G> {
    /// Waits for the service's answer, so that a wrong code is reported before a window opens.
    pub(super) fn open(mut settings: OnlineSettings, args: &PlayArgs) -> Result<Self> {
        ensure!(args.bind.is_none(), "--bind does not go with --rooms, which finds its own way");
        let (mode, seats) = (args.link.mode::<G>(), G::seats(&G::setup(&args.picks, args.goal)));
        check_humans(args.humans, seats)?;
        settings.name = args.name.clone().unwrap_or_default();
        settings.description = if mode == Mode::Server { WITH_SERVER } else { BETWEEN_PEERS }.into();
        let room = enter(match &args.join {
            Some(code) if args.spectate => Room::watch(settings, code)?,
            Some(code) => Room::join(settings, code)?,
            None if args.host => Room::host(settings, seats)?,
            None => {
                ensure!(
                    mode == G::MODE,
                    "a quick match is played in the game's own mode; use --host to choose another"
                );
                Room::quick_match(settings, args.humans.into())?
            }
        })?;
        room.code().filter(|_| args.join.is_none()).into_iter().for_each(|code| say!("The room code is {code}"));
        Ok(Self::Gathering(Box::new(room)))
    }

    /// Shows the room until there is a match, or the player gives up.
    pub(super) async fn wait(mut self, args: &PlayArgs) -> Result<Option<Table<G>>> {
        let mut last_update = Instant::now();
        while window::next_picture().await {
            self = match self.update(std::mem::replace(&mut last_update, Instant::now()).elapsed(), args)? {
                Self::Seated(table) => return Ok(Some(*table)),
                waiting => waiting,
            };
            let (title, detail) = self.news(args);
            banner(&title, INK, &detail);
        }
        Ok(None)
    }

    fn update(self, elapsed: Duration, args: &PlayArgs) -> Result<Self> {
        Ok(match self {
            Self::Gathering(mut room) => {
                room.update(elapsed)?;
                ensure!(args.join.is_none() || room.has_started() || !room.is_host(), "the host has left the room");
                if args.host && room.is_host() && missing(&room, args) == 0 {
                    room.start()?;
                }
                if room.has_started() { Self::connect(*room, args)? } else { Self::Gathering(room) }
            }
            Self::Agreeing(mut lobby) => {
                lobby.update(elapsed).context("cannot join")?;
                let Some((setup, seed)) = lobby.terms()? else { return Ok(Self::Agreeing(lobby)) };
                let session = lobby.start(Simulation::new(args.assets.load::<G>()?, setup, seed)?)?;
                Self::Seated(Box::new(Table::with_session(session)?))
            }
            Self::Calling(mut connection) => {
                connection.update(elapsed).context("cannot join")?;
                match connection.terms::<G::Setup>() {
                    Ok(None) => Self::Calling(connection),
                    _ => Self::Seated(Box::new(Table::joining(*connection, args)?)),
                }
            }
            seated @ Self::Seated(_) => seated,
        })
    }

    fn connect(room: Room, args: &PlayArgs) -> Result<Self> {
        let has_server = match room.description() {
            Some(WITH_SERVER) => true,
            Some(BETWEEN_PEERS) => false,
            _ => G::MODE == Mode::Server,
        };
        let (players, host) = (room.players(), room.host_id().context("the room has no host")?);
        if has_server && room.is_host() {
            ensure!(args.join.is_none(), "this room's server ran in the program that was closed; host a new room");
            let place = room.code().map(|code| format!("room {code}"));
            return Ok(Self::Seated(Box::new(Table::hosting(place, room, args)?)));
        }
        let wire = wire(room, choose_seed(None), args)?;
        if has_server {
            let role = if args.spectate { Role::Spectator } else { Role::Player };
            return Ok(Self::Calling(Box::new(Connection::new(wire, host, args.link.client_settings().role(role))?)));
        }
        let open = if args.spectate { Lobby::spectate } else { Lobby::new };
        let mut lobby = open(&players, wire, args.link.settings::<G>())?;
        // One who joins into the first seat has come in mid-match, and is given the terms by the others.
        if lobby.is_host() && args.join.is_none() {
            lobby.propose(&G::setup(&args.picks, args.goal), choose_seed(args.seed))?;
        }
        Ok(Self::Agreeing(Box::new(lobby)))
    }

    /// A title and a line for the window.
    fn news(&self, args: &PlayArgs) -> (String, String) {
        let Self::Gathering(room) = self else { return ("Connecting".into(), "Waiting for the host's rules".into()) };
        let title = room.code().map(|code| format!("Room {code}")).unwrap_or_default();
        let detail = match (room.service_error(), &args.join) {
            (Some(_), _) => "The room service is out of reach; trying again".into(),
            (None, Some(_)) => "Waiting for the host to begin".into(),
            (None, None) if args.host => format!("Waiting for {} more to join with this code", missing(room, args)),
            (None, None) => format!("Looking for {} more to play with", missing(room, args)),
        };
        (title, detail)
    }
}

fn missing(room: &Room, args: &PlayArgs) -> usize {
    usize::from(args.humans).saturating_sub(room.players().iter().filter(|&&it| it != Player::Empty).count())
}

/// The room's code, and how the players are reached, if `wire` is a room. A client reaches only the host.
pub(super) fn caption(wire: &Wire, is_client: bool) -> Option<String> {
    let room = wire.inner().room()?;
    let others = room.members().filter(|it| if is_client { room.host_id() == Some(it.id) } else { it.seat.is_some() });
    let paths = describe_paths(others.filter_map(|member| member.path));
    Some(format!("Room {}{}{paths}", room.code()?, if paths.is_empty() { "" } else { ": " }))
}
