//! The `play` command: a window on a session, against bots or other processes, or on a server's client.

pub(crate) mod canvas;
mod line;
mod lobby;
mod overlay;
pub(crate) mod particles;
mod room;
pub(crate) mod solids;
mod table;
pub(crate) mod window;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tickback::{EventReport, Game, SIMULATION_REVISION, Simulation};
use tickback_net::{Connection, NetError, Player, Role, SimulatedLink, UdpTransport};

use crate::Verdict;
use crate::cli::{Mode, PlayArgs};
use crate::games::{Example, Task};
use crate::serve::{check_humans, choose_seed, listen};
use canvas::{INK, banner};
use line::Wire;
use lobby::{Guest, Host, Lobby, Progress, Terms, Ticket};
use room::Stage;
use table::Table;
#[cfg(test)]
pub(crate) use table::tests::assert_shows_only_confirmed;

/// A game's controls and drawing.
pub(crate) trait View<G: Game>: Default {
    /// Reads the keyboard and mouse for the local player. Called once for each picture, with the `view` last drawn.
    fn input(&mut self, sim: &Simulation<G>, view: &tickback::view::View<G>, seat: usize) -> G::Input;
    /// Hands over, one by one, the commands that the player has given through [`input`](Self::input).
    fn command(&mut self) -> Option<G::Command> {
        None
    }
    /// Forgets what belongs to the moment last shown, as when a replay jumps.
    fn reset(&mut self) {
        *self = Self::default();
    }
    /// Takes news of one of the game's events.
    fn hear(&mut self, report: EventReport<G::Event>);
    fn draw(&mut self, moment: &Moment<G>);
}

/// What one picture shows.
pub(crate) struct Moment<'a, G: Game> {
    /// For what does not move: the level, the assets, the rules.
    pub(crate) sim: &'a Simulation<'static, G>,
    /// For what does.
    pub(crate) view: &'a tickback::view::View<'static, G>,
    /// For scores and results: the newest state that no rollback can change.
    pub(crate) confirmed: &'a G,
    /// The local player's seat.
    pub(crate) seat: usize,
    /// What the player can do once the match is over.
    pub(crate) what_next: &'static str,
    pub(crate) players: &'a [Player],
}

impl<G: Game> Moment<'_, G> {
    /// A word for who is in a seat.
    pub(crate) fn who(&self, seat: usize) -> &'static str {
        match self.players.get(seat) {
            Some(Player::Local) => "you",
            Some(Player::Remote(_)) => "peer",
            _ => "bot",
        }
    }
}

impl Task for PlayArgs {
    fn run<G: Example>(self) -> Result<Verdict> {
        ensure!(self.link.mode::<G>() != Mode::Ggrs, "--mode ggrs is only for `match`; play with --mode rollback");
        // Building a match tries the rules and the link, so that a bad argument is reported before a window opens.
        let offline = Table::<G>::against_bots(&self)?;
        let way = Way::open(offline, &self)?;
        window::open(format!("Tickback {}", G::NAME), async move {
            match way.wait(&self).await? {
                Some(table) => table.play(&self).await,
                None => Ok(Verdict::Passed),
            }
        })
    }
}

/// How the window comes by its match.
enum Way<G: Example> {
    Ready(Box<Table<G>>),
    /// An address to join may be a peer's or a server's, so both are called, and whichever answers is taken.
    Waiting(Box<dyn Lobby>, Option<Box<Connection<Wire>>>),
    Room(Stage<G>),
}

impl<G: Example> Way<G> {
    fn open(offline: Table<G>, args: &PlayArgs) -> Result<Self> {
        if let Some(settings) = args.rooms.settings::<G>() {
            return Ok(Self::Room(Stage::open(settings, args)?));
        }
        let game = format!("{} (build {}, simulation revision {SIMULATION_REVISION})", G::NAME, G::BUILD);
        let ticket = Ticket::new(game, args.link.key());
        if let Some(host) = &args.join {
            let guest = Guest::open(args.bind, ticket, host)?;
            let connection = call_server(&guest, args)?;
            return Ok(Self::Waiting(Box::new(guest), Some(Box::new(connection))));
        }
        if !args.host {
            ensure!(args.bind.is_none(), "--bind needs --host or --join");
            return Ok(Self::Ready(Box::new(offline)));
        }
        let setup = G::setup(&args.picks, args.goal);
        check_humans(args.humans, G::seats(&setup))?;
        if args.link.mode::<G>() == Mode::Server {
            let listener = listen(args.bind)?;
            return Ok(Self::Ready(Box::new(Table::hosting(
                Some(listener.local_addr()?.to_string()),
                listener,
                args,
            )?)));
        }
        let terms = Terms { setup: postcard::to_allocvec(&setup)?, seed: choose_seed(args.seed) };
        Ok(Self::Waiting(Box::new(Host::open(args.bind, ticket, terms, usize::from(args.humans) - 1)?), None))
    }

    /// Shows the lobby until there is a match, or the player gives up.
    async fn wait(self, args: &PlayArgs) -> Result<Option<Table<G>>> {
        let (mut lobby, mut server) = match self {
            Self::Ready(table) => return Ok(Some(*table)),
            Self::Room(stage) => return stage.wait(args).await,
            Self::Waiting(lobby, server) => (lobby, server),
        };
        let (opened, mut last_update) = (Instant::now(), Instant::now());
        while window::next_picture().await {
            let elapsed = std::mem::replace(&mut last_update, Instant::now()).elapsed();
            if let Some(mut connection) = server.take() {
                server = match connection.update(elapsed) {
                    Err(NetError::NoAnswer(_)) => None,
                    Err(error) => return Err(error).context("cannot join"),
                    Ok(()) if !matches!(connection.terms::<G::Setup>(), Ok(None)) => {
                        return Table::joining(*connection, args).map(Some);
                    }
                    Ok(()) => Some(connection),
                };
            }
            match lobby.poll(opened.elapsed())? {
                Progress::Waiting(news) => banner("Lobby", INK, &news),
                Progress::Met(meeting) => {
                    ensure!(!args.spectate, "--spectate needs a server, and that address is a peer's");
                    return Table::after(meeting, args).map(Some);
                }
            }
        }
        Ok(None)
    }
}

fn call_server(guest: &Guest, args: &PlayArgs) -> Result<Connection<Wire>> {
    let (socket, address) = guest.second_socket()?;
    let mut udp = UdpTransport::from_socket(socket)?;
    let (server, role) = (udp.add_peer(address), if args.spectate { Role::Spectator } else { Role::Player });
    let wire = SimulatedLink::new(Box::new(udp) as _, args.link.conditions(), choose_seed(None))?;
    Ok(Connection::new(wire, server, args.link.client_settings().role(role).timeout(lobby::HOST_TIMEOUT))?)
}
