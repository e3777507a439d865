//! The `play` command: a window on a session, against bots or other processes.

pub(crate) mod canvas;
mod lobby;
mod overlay;
pub(crate) mod particles;
mod table;
pub(crate) mod window;

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use anyhow::{Result, ensure};
use tickback::{EventReport, Game, SIMULATION_REVISION, Simulation};
use tickback_net::Player;

use crate::Verdict;
use crate::cli::PlayArgs;
use crate::games::{Example, Task};
use canvas::{INK, banner};
use lobby::{Guest, Host, Lobby, Meeting, Progress, Terms, Ticket};
use table::Table;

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
    /// For what does not move: the level, the assets, the score.
    pub(crate) sim: &'a Simulation<'static, G>,
    /// For what does.
    pub(crate) view: &'a tickback::view::View<'static, G>,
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
    let ticket = Ticket::new(game, args.link.key());
    if let Some(host) = &args.join {
        return Ok(Some(Box::new(Guest::open(args.bind, ticket, host)?)));
    }
    if !args.host {
        ensure!(args.bind.is_none(), "--bind needs --host or --join");
        return Ok(None);
    }
    let setup = G::setup(&args.picks, args.goal);
    let (humans, seats) = (usize::from(args.humans), G::seats(&setup));
    ensure!(humans <= seats, "--humans {humans} is more than the match's {seats} seats; raise --players");
    let terms = Terms { setup: postcard::to_allocvec(&setup)?, seed: choose_seed(args) };
    Ok(Some(Box::new(Host::open(args.bind, ticket, terms, humans - 1)?)))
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
