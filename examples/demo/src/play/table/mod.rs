//! One match in the window: its session or client, its picture and its overlay.

#[cfg(test)]
pub(super) mod tests;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use macroquad::prelude::*;
use tickback::Simulation;
use tickback::view::Remote;
use tickback_games::confirmed_game;
use tickback_net::replay::ReplayError;
use tickback_net::{
    Client, Connection, Dismissal, Download, HostTransport, MemoryNetwork, Player, Presenter, Server, Session,
    SimulatedLink, Status,
};

use super::canvas::{Align, FAINT_INK, INK, banner, use_layout, write};
use super::line::{Line, Wire};
use super::lobby::{Door, Meeting};
use super::overlay::Overlay;
use super::{Moment, View, room, window};
use crate::Verdict;
use crate::bot_match::trouble;
use crate::cli::{Mode, PlayArgs};
use crate::commands::{send_command, update_bots};
use crate::games::Example;
use crate::output::say;
use crate::rooms::Carrier;
use crate::saves::{self, FINISHED, afresh};
use crate::serve::{self, Dealer, choose_seed};

/// Against bots, a longer wait for a picture pauses the match, where a real peer would give up on it.
const LONGEST_OFFLINE_STEP: Duration = Duration::from_millis(250);

/// How long the outcome of F5 is shown.
const SAVE_NEWS: Duration = Duration::from_secs(4);

/// A longer silence is explained on screen.
const HICCUP: Duration = Duration::from_millis(600);

pub(super) struct Table<G: Example> {
    line: Line<G>,
    /// With no other people, the bots play from a second session in this process, so that the simulated link and
    /// the aids have something to work on.
    bots: Option<Box<Session<Simulation<'static, G>, Wire>>>,
    /// The server, if it is in this process, and where others can reach it.
    dealer: Option<(Dealer<G, Wire>, Option<String>)>,
    presenter: Presenter<G>,
    /// The people, with a bot's seat as empty.
    players: Vec<Player>,
    /// The seats that are played over the link.
    remotes: Vec<usize>,
    view: G::View,
    /// Whether leaving saves this match. One that follows another must not replace that one's save unasked.
    is_kept: bool,
}

pub(super) fn wire(transport: impl Carrier + 'static, seed: u64, args: &PlayArgs) -> Result<Wire> {
    Ok(SimulatedLink::new(Box::new(transport) as _, args.link.conditions(), seed)?)
}

/// The match that this process's own flags ask for.
fn first_state<G: Example>(args: &PlayArgs) -> Result<Simulation<'static, G>> {
    args.saves.start(args.assets.load::<G>()?, G::setup(&args.picks, args.goal), choose_seed(args.seed))
}

/// Ways to sit down.
impl<G: Example> Table<G> {
    pub(super) fn against_bots(args: &PlayArgs) -> Result<Self> {
        let network = MemoryNetwork::new();
        let (near, far) = (network.join(), network.join());
        if args.link.mode::<G>() == Mode::Server {
            return Self::hosting(None, far, args);
        }
        let sim = first_state::<G>(args)?;
        let (twin, seats) =
            (args.saves.start(sim.assets().clone(), sim.setup().clone(), sim.seed())?, sim.layout().seats());
        let seating = |first, rest| -> Vec<_> { (0..seats).map(|seat| if seat == 0 { first } else { rest }).collect() };
        let (ours, theirs) =
            (seating(Player::Local, Player::Remote(far.id())), seating(Player::Remote(near.id()), Player::Local));
        let table = Self::with_peers(sim, ours, near, args)?;
        let bots = Some(Box::new(Session::new(twin, &theirs, wire(far, 1, args)?, args.link.settings::<G>())?));
        Ok(Self { bots, players: seating(Player::Local, Player::Empty), ..table })
    }

    pub(super) fn after(meeting: Meeting, args: &PlayArgs) -> Result<Self> {
        let setup = postcard::from_bytes(&meeting.terms.setup).context("cannot read the host's setup")?;
        let sim = args.saves.start(args.assets.load::<G>()?, setup, meeting.terms.seed)?;
        let door = Door::new(meeting)?;
        Self::with_peers(sim, door.players(), door, args)
    }

    /// Seats `players` from the first seat on, and leaves the rest to the game's bots.
    fn with_peers(
        sim: Simulation<'static, G>,
        mut players: Vec<Player>,
        transport: impl Carrier + 'static,
        args: &PlayArgs,
    ) -> Result<Self> {
        players.resize(G::seats(sim.setup()), Player::Empty);
        let Some(seat) = players.iter().position(|&player| player == Player::Local) else {
            bail!("the host gave a seat that its match does not have");
        };
        Self::with_session(Session::new(sim, &players, wire(transport, seat as u64, args)?, args.link.settings::<G>())?)
    }

    pub(super) fn with_session(session: Session<Simulation<'static, G>, Wire>) -> Result<Self> {
        let remotes = (0..session.sim().layout().seats()).filter(|&seat| !session.is_local(seat)).collect();
        Self::new(Line::Peer(Box::new(session)), remotes)
    }

    /// Runs a server in this process. With no `address`, nobody else can come.
    pub(super) fn hosting(address: Option<String>, others: impl Carrier + 'static, args: &PlayArgs) -> Result<Self> {
        let (served, humans) = (first_state::<G>(args)?, if address.is_some() { args.humans } else { 1 });
        let (sim, settings) = (afresh(&served)?, serve::settings(&args.link, humans, served.layout().seats())?);
        let (transport, local, server) = HostTransport::new(others);
        let dealer = Dealer::new(Server::new(served, wire(transport, 1, args)?, settings)?, args.seed);
        let client = Client::new(sim, wire(local, 0, args)?, server, args.link.client_settings().seat(0))?;
        Ok(Self { dealer: Some((dealer, address)), ..Self::with_server(client, Some(0))? })
    }

    /// Enters the first match of another program's server.
    pub(super) fn calling(connection: Connection<Wire>, args: &PlayArgs) -> Result<Self> {
        if args.saves.resumed().is_some() {
            connection.leave();
            bail!("this match has a server, so it is the server that needs --resume");
        }
        Self::joining(connection, args)
    }

    /// Enters the match whose terms a connection has.
    fn joining(connection: Connection<Wire>, args: &PlayArgs) -> Result<Self> {
        let other_game = || format!("the server plays another game than {}, or another build of it", G::NAME);
        let build = || {
            let (setup, seed) = connection.terms().ok().flatten().with_context(other_game)?;
            Simulation::new(args.assets.load::<G>()?, setup, seed).with_context(other_game)
        };
        let sim = match build() {
            Ok(sim) => sim,
            Err(error) => {
                connection.leave();
                return Err(error);
            }
        };
        let seat = connection.seat();
        Self::with_server(connection.start(sim)?, seat)
    }

    fn with_server(client: Client<Simulation<'static, G>, Wire>, own: Option<usize>) -> Result<Self> {
        let remotes = (0..client.sim().layout().seats()).filter(|&seat| Some(seat) != own).collect();
        Self::new(Line::Client(Box::new(client)), remotes)
    }

    fn new(line: Line<G>, remotes: Vec<usize>) -> Result<Self> {
        let sim = line.get().sim();
        let (presenter, players) = (Presenter::new(sim, G::feel(0))?, vec![Player::Empty; sim.layout().seats()]);
        Ok(Self {
            line,
            bots: None,
            dealer: None,
            presenter,
            players,
            remotes,
            view: G::View::default(),
            is_kept: true,
        })
    }

    /// Follows the server to its next match, or starts afresh against bots if the player asks.
    fn next(self, args: &PlayArgs) -> Result<Self> {
        match self.line {
            Line::Client(client) if client.has_next_match() => {
                Ok(Self { dealer: self.dealer, is_kept: false, ..Self::joining(client.into_connection(), args)? })
            }
            _ if self.is_alone() && is_key_pressed(KeyCode::R) => {
                Ok(Self { is_kept: false, ..Self::against_bots(args)? })
            }
            _ => Ok(self),
        }
    }
}

impl<G: Example> Table<G> {
    pub(super) async fn play(mut self, args: &PlayArgs) -> Result<Verdict> {
        let is_confirmed = G::feel(0) != G::feel(0).remote(1, Remote::Predicted);
        // Hiding the delay costs a tick for each frame of it, which a game that is made for lockstep cannot afford.
        let mut overlay = Overlay::new(&args.link, is_confirmed && !args.spectate, G::MODE != Mode::Lockstep);
        let mut last_update = Instant::now();
        let mut save_news = None;
        while window::next_picture().await {
            self = self.next(args)?;
            overlay.read_keys(&self.remotes);
            self.obey(&overlay, args)?;
            let now = Instant::now();
            self.read_input()?;
            self.update(now - last_update)?;
            last_update = now;
            self.draw();
            // The overlay has a use of its own for the key.
            if is_key_pressed(KeyCode::F5) && !overlay.is_open() {
                self.is_kept = true;
                save_news = Some((self.save(args).unwrap_or_else(|error| format!("{error:#}")), now));
            }
            if let Some((line, _)) = save_news.as_ref().filter(|(_, since)| now - *since < SAVE_NEWS) {
                write(line, use_layout() - vec2(24.0, 64.0), 15.0, Align::Right, INK);
            }
            overlay.draw(&self.presenter.picture().monitor, &self.remotes);
        }
        let has_closed = self.line.get().status() == Status::Dismissed { reason: Dismissal::Closed };
        let mut verdict = self.trouble().filter(|_| !has_closed).map_or(Verdict::Passed, Verdict::Failed);
        match (args.saves.is_saving() && self.is_kept).then(|| self.save(args)) {
            Some(Ok(line)) => say!("{line}"),
            Some(Err(error)) => verdict = Verdict::Failed(format!("{error:#}")),
            None => {}
        }
        self.say_goodbye()?;
        let line = self.line.get_mut();
        let (frames, checksum) = (line.confirmed(), line.checksum());
        say!("{frames} frames confirmed, {} rollbacks, last checksum {checksum:016x}", line.stats().rollbacks);
        Ok(verdict)
    }

    pub(super) fn sim(&self) -> &Simulation<'static, G> {
        self.line.get().sim()
    }

    /// Saves the match if there is one to go on with, and says what was done.
    fn save(&mut self, args: &PlayArgs) -> Result<String> {
        let line = self.line.get_mut();
        if line.timeline().ended() && line.sim().finished() {
            return Ok(FINISHED.into());
        }
        if matches!(line.status(), Status::Desynced { .. }) {
            return Ok("The match has desynced, so it is not saved".into());
        }
        match saves::take(line) {
            Err(ReplayError::NothingToSave) => Ok("The match has not begun, so it is not saved".into()),
            save => args.saves.write(&save?),
        }
    }

    fn is_alone(&self) -> bool {
        self.bots.is_some() || matches!(self.dealer, Some((_, None)))
    }

    fn seat(&self) -> Option<usize> {
        (0..self.players.len()).find(|&seat| self.line.get().is_local(seat))
    }

    fn trouble(&self) -> Option<String> {
        let status = self.line.get().status();
        trouble(status, self.line.get().refusal()).filter(|_| {
            !matches!(status, Status::Dismissed { reason: Dismissal::Rematch } | Status::Unconfirmed { .. })
        })
    }

    /// Spares the others the wait for a time-out.
    fn say_goodbye(&mut self) -> Result<()> {
        const STEP: Duration = Duration::from_millis(10);
        if self.is_alone() {
            return Ok(());
        }
        self.line.get_mut().leave();
        self.dealer.iter_mut().for_each(|(dealer, _)| dealer.server.close());
        loop {
            let server = self.dealer.as_mut().map(|(dealer, _)| dealer.server.update(STEP)).transpose()?;
            if self.line.get_mut().update(STEP)?.is_over() && server.is_none_or(Status::is_over) {
                return Ok(());
            }
            std::thread::sleep(STEP);
        }
    }

    fn obey(&mut self, overlay: &Overlay, args: &PlayArgs) -> Result<()> {
        self.presenter.set_feel(overlay.feel(G::feel(self.seat().unwrap_or(0)), &self.remotes));
        let conditions = overlay.conditions().corruption(args.link.corrupt / 100.0);
        let bots = self.bots.iter_mut().map(|bots| bots.transport_mut());
        let server = self.dealer.iter_mut().map(|(dealer, _)| dealer.server.transport_mut());
        Ok(bots.chain(server).chain([self.line.wire()]).try_for_each(|wire| wire.set_conditions(conditions))?)
    }

    fn read_input(&mut self) -> Result<()> {
        let (Some(seat), line) = (self.seat(), self.line.get_mut()) else { return Ok(()) };
        line.set_input(seat, self.view.input(line.sim(), &self.presenter.picture().view, seat))?;
        std::iter::from_fn(|| self.view.command()).try_for_each(|command| send_command(line, seat, &command))
    }

    fn update(&mut self, elapsed: Duration) -> Result<()> {
        let elapsed = if self.is_alone() { elapsed.min(LONGEST_OFFLINE_STEP) } else { elapsed };
        if let Some(bots) = &mut self.bots {
            update_bots(&mut **bots, elapsed)?;
            while bots.poll_event().is_some() {}
        }
        if let Some((dealer, _)) = &mut self.dealer {
            dealer.update(elapsed)?;
        }
        let (seat, line) = (self.seat(), self.line.get_mut());
        line.update(elapsed)?;
        if self.bots.is_none() {
            let player = |index| if Some(index) == seat { Player::Local } else { line.player(index) };
            self.players = (0..self.players.len()).map(player).collect();
        }
        self.presenter.update(line, elapsed)?;
        while let Some(report) = line.poll_event() {
            self.view.hear(report);
        }
        Ok(())
    }

    /// Gives what the picture shows, with the game's drawing to show it.
    fn moment(&mut self) -> (Moment<'_, G>, &mut G::View) {
        let (line, view) = (self.line.get(), &self.presenter.picture().view);
        let what_next = match self.line {
            _ if self.is_alone() => "R restarts, Esc quits",
            Line::Client(_) if line.status() == Status::Finished => "The next match is about to begin; Esc quits",
            _ if matches!(line.status(), Status::Unconfirmed { .. }) => {
                "Too many dropped out to confirm the result; Esc quits"
            }
            _ => "Esc quits",
        };
        let (confirmed, seat) = (confirmed_game(line.timeline()), self.seat().unwrap_or(0));
        (Moment { sim: line.sim(), view, confirmed, seat, what_next, players: &self.players }, &mut self.view)
    }

    fn draw(&mut self) {
        let (moment, drawing) = self.moment();
        drawing.draw(&moment);

        write(moment.what_next, use_layout() - 24.0, 15.0, Align::Right, FAINT_INK);
        let served = self.dealer.as_ref().and_then(|(dealer, _)| room::caption(dealer.server.transport(), false));
        if let Some(caption) = served.or(self.line.caption()) {
            write(&caption, use_layout() - vec2(24.0, 44.0), 15.0, Align::Right, FAINT_INK);
        }
        if let Some((title, detail)) = self.news() {
            banner(title, INK, &detail);
        }
    }

    /// Why there is no play, if there is none.
    fn news(&self) -> Option<(&'static str, String)> {
        if let Some(trouble) = self.trouble() {
            return Some(("The match has stopped", trouble));
        }
        match (self.line.get().status(), &self.line, &self.dealer) {
            (Status::Connecting, _, Some((_, Some(address)))) => {
                Some(("Lobby", format!("Waiting for others to join {address}")))
            }
            (Status::Connecting, Line::Client(_), _) => Some(("Connecting", "Waiting for the server to begin".into())),
            (Status::Connecting, ..) => Some(("Connecting", "Waiting until everyone has heard from everyone".into())),
            (Status::Joining, ..) => {
                let percent = |it: Download| format!(": {}%", 100 * it.received_bytes as u64 / it.total_bytes as u64);
                let progress = self.line.get().download().map(percent).unwrap_or_default();
                Some(("Joining", format!("Catching up with the others{progress}")))
            }
            (Status::Playing, ..) => Some(("Waiting", self.line.silence(HICCUP)?.into())),
            _ => None,
        }
    }
}
