//! One match in the window: its session, its picture and its overlay.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use macroquad::prelude::*;
use tickback::Simulation;
use tickback::view::Feel;
use tickback_games::bot_input;
use tickback_net::{MemoryNetwork, Player, Presenter, Session, SimulatedLink, Status, Transport};

use super::canvas::{Align, FAINT_INK, INK, banner, use_layout, write};
use super::lobby::{Door, Meeting};
use super::overlay::Overlay;
use super::{Moment, View, choose_seed, window};
use crate::Verdict;
use crate::bot_match::trouble;
use crate::cli::PlayArgs;
use crate::games::Example;

/// Against bots, a longer wait for a picture pauses the match, where a real peer would give up on it.
const LONGEST_OFFLINE_STEP: Duration = Duration::from_millis(250);

/// A longer silence is explained on screen.
const HICCUP: Duration = Duration::from_millis(600);

type Machine<G> = Session<Simulation<'static, G>, SimulatedLink<Box<dyn Transport>>>;

pub(super) struct Table<G: Example> {
    session: Machine<G>,
    /// With no other people, the bots play from a second session in this process, so that the simulated link and
    /// the aids have something to work on.
    bots: Option<Machine<G>>,
    presenter: Presenter<G>,
    /// The people, with a bot's seat as empty.
    players: Vec<Player>,
    /// The seats that are played over the link.
    remotes: Vec<usize>,
    seat: usize,
    view: G::View,
}

fn machine<G: Example>(
    sim: Simulation<'static, G>,
    players: &[Player],
    transport: impl Transport + 'static,
    args: &PlayArgs,
) -> Result<Machine<G>> {
    let seed = players.iter().position(|&player| player == Player::Local).unwrap_or(0) as u64;
    let link = SimulatedLink::new(Box::new(transport) as Box<dyn Transport>, args.link.conditions(), seed)?;
    Ok(Session::new(sim, players, link, args.link.settings())?)
}

impl<G: Example> Table<G> {
    pub(super) fn against_bots(args: &PlayArgs) -> Result<Self> {
        let (setup, seed) = (G::setup(&args.picks, args.goal), choose_seed(args));
        let assets = args.assets.load::<G>()?;
        let sim = || Simulation::new(assets.clone(), setup.clone(), seed);
        let seating = |first, rest| -> Vec<_> {
            (0..G::seats(&setup)).map(|seat| if seat == 0 { first } else { rest }).collect()
        };
        let network = MemoryNetwork::new();
        let (near, far) = (network.join(), network.join());
        let (ours, theirs) =
            (seating(Player::Local, Player::Remote(far.id())), seating(Player::Remote(near.id()), Player::Local));
        let table = Self::new(sim()?, ours, near, args)?;
        let bots = Some(machine(sim()?, &theirs, far, args)?);
        Ok(Self { bots, players: seating(Player::Local, Player::Empty), ..table })
    }

    pub(super) fn after(meeting: Meeting, args: &PlayArgs) -> Result<Self> {
        let setup = postcard::from_bytes(&meeting.terms.setup).context("cannot read the host's setup")?;
        let sim = Simulation::new(args.assets.load::<G>()?, setup, meeting.terms.seed)?;
        let door = Door::new(meeting)?;
        Self::new(sim, door.players(), door, args)
    }

    /// Seats `players` from the first seat on, and leaves the rest to the game's bots.
    fn new(
        sim: Simulation<'static, G>,
        mut players: Vec<Player>,
        transport: impl Transport + 'static,
        args: &PlayArgs,
    ) -> Result<Self> {
        players.resize(G::seats(sim.setup()), Player::Empty);
        let Some(seat) = players.iter().position(|&player| player == Player::Local) else {
            bail!("the host gave a seat that its match does not have");
        };
        let remotes = (0..players.len()).filter(|&seat| matches!(players[seat], Player::Remote(_))).collect();
        let presenter = Presenter::new(&sim, Feel::new())?;
        let session = machine(sim, &players, transport, args)?;
        Ok(Self { session, bots: None, presenter, players, remotes, seat, view: G::View::default() })
    }

    pub(super) async fn play(mut self, args: &PlayArgs) -> Result<Verdict> {
        let (mut overlay, mut last_update) = (Overlay::new(&args.link), Instant::now());
        while window::next_picture().await {
            if self.bots.is_some() && is_key_pressed(KeyCode::R) {
                self = Self::against_bots(args)?;
            }
            overlay.read_keys(&self.remotes);
            self.obey(&overlay, args)?;
            let now = Instant::now();
            self.update(now - last_update)?;
            last_update = now;
            self.draw();
            overlay.draw(&self.presenter.picture().monitor, &self.remotes);
        }
        let verdict = trouble(self.session.status(), self.session.refusal()).map_or(Verdict::Passed, Verdict::Failed);
        self.say_goodbye()?;
        let (frames, checksum) = (self.session.confirmed(), self.session.checksum());
        println!(
            "{frames} frames confirmed, {} rollbacks, last checksum {checksum:016x}",
            self.session.stats().rollbacks
        );
        Ok(verdict)
    }

    /// Spares the others the wait for a time-out.
    fn say_goodbye(&mut self) -> Result<()> {
        const STEP: Duration = Duration::from_millis(10);
        self.session.leave();
        while self.bots.is_none() && !self.session.update(STEP)?.is_over() {
            std::thread::sleep(STEP);
        }
        Ok(())
    }

    fn obey(&mut self, overlay: &Overlay, args: &PlayArgs) -> Result<()> {
        self.presenter.set_feel(overlay.feel(&self.remotes));
        let conditions = overlay.conditions().corruption(args.link.corrupt / 100.0);
        let mut machines = self.bots.iter_mut().chain([&mut self.session]);
        Ok(machines.try_for_each(|machine| machine.transport_mut().set_conditions(conditions))?)
    }

    fn update(&mut self, mut elapsed: Duration) -> Result<()> {
        if let Some(bots) = &mut self.bots {
            elapsed = elapsed.min(LONGEST_OFFLINE_STEP);
            bots.update_with(elapsed, |seat, sim| bot_input(sim, seat))?;
            while bots.poll_event().is_some() {}
        }
        self.session.set_input(self.seat, self.view.input(self.session.sim(), self.seat))?;
        self.session.update(elapsed)?;
        if self.bots.is_none() {
            self.players = (0..self.players.len()).map(|seat| self.session.player(seat)).collect();
        }
        self.presenter.update(&self.session, elapsed)?;
        while let Some(report) = self.session.poll_event() {
            self.view.hear(report);
        }
        Ok(())
    }

    fn draw(&mut self) {
        let (sim, status, view) = (self.session.sim(), self.session.status(), &self.presenter.picture().view);
        let what_next = if self.bots.is_some() { "R restarts, Esc quits" } else { "Esc quits" };
        self.view.draw(&Moment { sim, view, seat: self.seat, what_next, players: &self.players });

        write(what_next, use_layout() - 24.0, 15.0, Align::Right, FAINT_INK);
        if let Some(trouble) = trouble(status, self.session.refusal()) {
            banner("The match has stopped", INK, &trouble);
        } else if status == Status::Connecting {
            banner("Connecting", INK, "Waiting until everyone has heard from everyone");
        } else if status == Status::Joining {
            banner("Rejoining", INK, "Catching up with the others");
        } else if status == Status::Playing && self.session.peers().any(|peer| peer.playing && peer.silent_for > HICCUP)
        {
            banner("Waiting", INK, "A player has gone quiet, and a bot will soon take over");
        }
    }
}
