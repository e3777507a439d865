//! Hosts or joins a room, lets a bot play sumo in it, and reports in lines of JSON. The same in a program and a page.

use std::error::Error;
use std::time::Duration;

use serde_json::json;
use tickback::Simulation;
use tickback_games::bot_input;
use tickback_games::sumo::{Rules, Sumo, Tuning};
use tickback_net::{Lobby, Session, SessionSettings};
use tickback_online::{OnlineSettings, Room};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Match = Session<Simulation<'static, Sumo>, Room>;

const SEED: u64 = 7;
const REPORT_INTERVAL: Duration = Duration::from_millis(250);

enum Stage {
    Room(Box<Room>),
    Lobby(Box<Lobby<Room>>),
    Match(Box<Match>),
}

pub struct Player {
    /// `None` once the match is over.
    stage: Option<Stage>,
    frames: u32,
    /// Since the player asked for its room.
    time: Duration,
    reported_at: Duration,
    reported_status: String,
    report: fn(&str),
}

impl Player {
    /// `orders` is JSON: the service's `url`, the match's length in `frames`, `relayOnly`, and a `code` unless it hosts.
    pub fn new(orders: &str, report: fn(&str)) -> Result<Self> {
        let orders: serde_json::Value = serde_json::from_str(orders)?;
        let mut settings = OnlineSettings::new::<Sumo>(orders["url"].as_str().ok_or("the orders have no url")?);
        settings.relay_only = orders["relayOnly"] == true;
        let mut room = match orders["code"].as_str() {
            Some(code) => Room::join(settings, code)?,
            None => Room::host(settings, 2)?,
        };
        room.set_ready(true);
        Ok(Self {
            stage: Some(Stage::Room(Box::new(room))),
            frames: orders["frames"].as_u64().ok_or("the orders have no frames")?.try_into()?,
            time: Duration::ZERO,
            reported_at: Duration::ZERO,
            reported_status: String::new(),
            report,
        })
    }

    /// Takes the time since before [`new`](Self::new), and returns whether to go on.
    pub fn update(&mut self, time: Duration) -> Result<bool> {
        let elapsed = time.saturating_sub(self.time);
        self.time += elapsed;
        self.stage = match self.stage.take() {
            Some(Stage::Room(room)) => Some(self.wait(room, elapsed)?),
            Some(Stage::Lobby(lobby)) => Some(agree(lobby, elapsed)?),
            Some(Stage::Match(session)) => self.play(session, elapsed)?,
            None => None,
        };
        Ok(self.stage.is_some())
    }

    fn wait(&mut self, mut room: Box<Room>, elapsed: Duration) -> Result<Stage> {
        room.update(elapsed)?;
        if let Some(code) = room.code().filter(|_| self.is_report_due("Waiting")) {
            (self.report)(&json!({ "code": code.to_string() }).to_string());
        }
        if !room.has_started() {
            return Ok(Stage::Room(room));
        }
        let mut lobby = room.into_lobby(SessionSettings::new().end_at(self.frames))?;
        if lobby.is_host() {
            lobby.propose(&Rules::new(2), SEED)?;
        }
        Ok(Stage::Lobby(Box::new(lobby)))
    }

    fn play(&mut self, mut session: Box<Match>, elapsed: Duration) -> Result<Option<Stage>> {
        session.update_with(elapsed, |seat, sim| bot_input(sim, seat))?;
        while let Some(notice) = session.poll_notice() {
            (self.report)(&json!({ "notice": format!("{notice:?}") }).to_string());
        }
        let status = format!("{:?}", session.status());
        if self.is_report_due(&status) {
            let path = session.transport().members().find(|member| !member.is_local).and_then(|rival| rival.path);
            let sample = json!({
                "seconds": self.time.as_secs_f64(),
                "status": status,
                "path": path.map(|path| format!("{path:?}")),
                "frame": session.frame(),
                "rollbacks": session.stats().rollbacks,
                "confirmed": session.confirmed(),
                "checksum": format!("{:016x}", session.checksum()),
            });
            (self.report)(&sample.to_string());
        }
        Ok((!session.status().is_over()).then_some(Stage::Match(session)))
    }

    fn is_report_due(&mut self, status: &str) -> bool {
        let is_due = status != self.reported_status || self.time >= self.reported_at + REPORT_INTERVAL;
        if is_due {
            (self.reported_at, self.reported_status) = (self.time, status.to_owned());
        }
        is_due
    }
}

fn agree(mut lobby: Box<Lobby<Room>>, elapsed: Duration) -> Result<Stage> {
    lobby.update(elapsed)?;
    Ok(match lobby.terms::<Rules>()? {
        Some((rules, seed)) => Stage::Match(Box::new(lobby.start(Simulation::new(Tuning::default(), rules, seed)?)?)),
        None => Stage::Lobby(lobby),
    })
}
