//! The `play` command: a window on a session, against bots or other processes.

pub(crate) mod canvas;
mod lobby;
mod window;

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use macroquad::prelude::*;
use tickback::{EventReport, Game, SIMULATION_REVISION, Simulation};
use tickback_net::{MemoryNetwork, Player, Session, SessionSettings, SimulatedLink, Status, Transport, UdpTransport};

use crate::Verdict;
use crate::bot_match::trouble;
use crate::cli::PlayArgs;
use crate::games::{Example, Task};
use canvas::{Align, FAINT_INK, INK, banner, use_layout, write};
use lobby::{Guest, Host, Lobby, Meeting, Progress, Terms};

/// A game's controls and drawing.
pub(crate) trait View<G: Game>: Default {
    /// Reads the keyboard and mouse for the local player. Called once for each picture.
    fn input(&mut self, sim: &Simulation<G>, seat: usize) -> G::Input;
    /// Takes news of one of the game's events.
    fn hear(&mut self, report: EventReport<G::Event>);
    fn draw(&mut self, moment: &Moment<G>);
}

/// What one picture shows.
pub(crate) struct Moment<'a, G: Game> {
    pub(crate) sim: &'a Simulation<'static, G>,
    /// The local player's seat.
    pub(crate) seat: usize,
    /// Seconds since the last tick.
    pub(crate) since_tick: f32,
    /// What the player can do once the match is over.
    pub(crate) what_next: &'static str,
    players: &'a [Player],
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
        // Building a match tries the rules and the link, so that a bad argument is reported before a window opens.
        let offline = Table::<G>::against_bots(&self)?;
        let lobby = open_lobby::<G>(&self)?;
        window::open(format!("Tickback {}", G::NAME), async move {
            let table = match lobby {
                None => offline,
                Some(lobby) => match wait_in(lobby).await? {
                    Some(meeting) => Table::after(meeting, &self)?,
                    None => return Ok(Verdict::Passed),
                },
            };
            table.play(&self).await
        })
    }
}

fn choose_seed(args: &PlayArgs) -> u64 {
    args.seed.unwrap_or_else(|| RandomState::new().hash_one(()))
}

fn open_lobby<G: Example>(args: &PlayArgs) -> Result<Option<Box<dyn Lobby>>> {
    let game = format!("{} (build {}, simulation revision {SIMULATION_REVISION})", G::NAME, G::BUILD);
    if let Some(host) = &args.join {
        return Ok(Some(Box::new(Guest::open(args.bind, game, host)?)));
    }
    if !args.host {
        ensure!(args.bind.is_none(), "--bind needs --host or --join");
        return Ok(None);
    }
    let setup = G::setup(&args.picks, args.goal);
    let (humans, seats) = (usize::from(args.humans), G::seats(&setup));
    ensure!(humans <= seats, "--humans {humans} is more than the match's {seats} seats; raise --players");
    let terms = Terms { setup: postcard::to_allocvec(&setup)?, seed: choose_seed(args) };
    Ok(Some(Box::new(Host::open(args.bind, game, terms, humans - 1)?)))
}

/// Shows the lobby until everyone has met, or the player gives up.
async fn wait_in(mut lobby: Box<dyn Lobby>) -> Result<Option<Meeting>> {
    let opened = Instant::now();
    while window::next_picture().await {
        match lobby.poll(opened.elapsed())? {
            Progress::Waiting(news) => banner("Lobby", INK, &news),
            Progress::Met(meeting) => return Ok(Some(meeting)),
        }
    }
    Ok(None)
}

/// One match, and the view of it.
struct Table<G: Example> {
    session: Session<Simulation<'static, G>, SimulatedLink<Box<dyn Transport>>>,
    players: Vec<Player>,
    seat: usize,
    view: G::View,
}

impl<G: Example> Table<G> {
    fn against_bots(args: &PlayArgs) -> Result<Self> {
        let sim = Simulation::new(G::Assets::default(), G::setup(&args.picks, args.goal), choose_seed(args))?;
        Self::new(sim, vec![Player::Local], Box::new(MemoryNetwork::new().join()), args)
    }

    fn after(meeting: Meeting, args: &PlayArgs) -> Result<Self> {
        let setup = postcard::from_bytes(&meeting.terms.setup).context("cannot read the host's setup")?;
        let sim = Simulation::new(G::Assets::default(), setup, meeting.terms.seed)?;
        let mut transport = UdpTransport::from_socket(meeting.socket)?;
        let humans =
            meeting.seats.iter().map(|seat| seat.map_or(Player::Local, |at| Player::Remote(transport.add_peer(at))));
        Self::new(sim, humans.collect(), Box::new(transport), args)
    }

    /// Seats `players` from the first seat on, and leaves the rest to the game's bots.
    fn new(
        sim: Simulation<'static, G>,
        mut players: Vec<Player>,
        transport: Box<dyn Transport>,
        args: &PlayArgs,
    ) -> Result<Self> {
        players.resize(G::seats(sim.setup()), Player::Empty);
        let Some(seat) = players.iter().position(|&player| player == Player::Local) else {
            bail!("the host gave a seat that its match does not have");
        };
        let link = SimulatedLink::new(transport, args.link.conditions(), seat as u64)?;
        let session = Session::new(sim, &players, link, SessionSettings::new().input_delay(args.link.input_delay))?;
        Ok(Self { session, players, seat, view: G::View::default() })
    }

    fn is_online(&self) -> bool {
        self.players.iter().any(|player| matches!(player, Player::Remote(_)))
    }

    async fn play(mut self, args: &PlayArgs) -> Result<Verdict> {
        let mut last_update = Instant::now();
        while window::next_picture().await {
            if !self.is_online() && is_key_pressed(KeyCode::R) {
                self = Self::against_bots(args)?;
            }
            let now = Instant::now();
            self.update(now - last_update)?;
            last_update = now;
            self.draw();
        }
        let (frames, checksum) = (self.session.confirmed(), self.session.checksum());
        println!(
            "{frames} frames confirmed, {} rollbacks, last checksum {checksum:016x}",
            self.session.stats().rollbacks
        );
        Ok(trouble(self.session.status()).map_or(Verdict::Passed, Verdict::Failed))
    }

    fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.session.set_input(self.seat, self.view.input(self.session.sim(), self.seat))?;
        self.session.update(elapsed)?;
        while let Some(report) = self.session.poll_event() {
            self.view.hear(report);
        }
        Ok(())
    }

    fn draw(&mut self) {
        let (sim, status, online) = (self.session.sim(), self.session.status(), self.is_online());
        let fraction = if status == Status::Playing { self.session.tick_fraction() } else { 0.0 };
        let what_next = if online { "Esc quits" } else { "R restarts, Esc quits" };
        let since_tick = fraction / sim.world().tick_rate() as f32;
        self.view.draw(&Moment { sim, seat: self.seat, since_tick, what_next, players: &self.players });

        let size = use_layout();
        write(what_next, size - 24.0, 15.0, Align::Right, FAINT_INK);
        if online {
            let stats = self.session.stats();
            let line = format!("{} rollbacks, deepest {} frames", stats.rollbacks, stats.max_rollback);
            write(&line, vec2(24.0, size.y - 24.0), 15.0, Align::Left, FAINT_INK);
        }
        if let Some(trouble) = trouble(status) {
            banner("The match has stopped", INK, &trouble);
        } else if status == Status::Connecting {
            banner("Connecting", INK, "Waiting until everyone has heard from everyone");
        }
    }
}
