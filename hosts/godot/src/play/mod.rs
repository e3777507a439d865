//! A match's life: meeting the other machines, building the stage, and playing in one of the modes.

mod desync;
mod driver;
mod local;
mod measure;
mod meeting;
mod networked;
mod replay;
mod server;

pub use driver::Driver;
pub use measure::measure_rollback;
pub use meeting::{Meeting, Request};

use std::io::Write;
use std::time::Duration;

use tickback::EventReport;
use tickback::script::Value;
use tickback::view::{Feel, View};
use tickback_net::replay::{Header, Recorder, create_file};
use tickback_net::{LinkConditions, Monitor};
use tickback_online::OnlineSettings;

use crate::fault::{Fallible, Fault};
use crate::pad::Pad;
use crate::stage::{Setup, Sim};
use crate::state::{Event, State};

/// This machine's choices for one match.
#[derive(Clone)]
pub struct Options {
    /// From [`Setup::pack`]. It counts where this machine is the host.
    pub setup: Value,
    pub seed: u64,
    pub local_players: usize,
    pub server_waits_for: usize,
    pub input_delay: u32,
    pub feel: Feel,
    pub bad_link: Option<LinkConditions>,
    pub is_sync_test: bool,
    pub record_path: Option<String>,
    pub online: OnlineSettings,
}

impl Options {
    fn seats(&self) -> usize {
        Setup::unpack(&self.setup).0
    }

    fn link(&self) -> LinkConditions {
        self.bad_link.unwrap_or_default()
    }

    fn recorder(&self, sim: &Sim) -> Fallible<Option<Recorder<Box<dyn Write + Send>>>> {
        let Some(path) = &self.record_path else { return Ok(None) };
        let (file, _moved_aside) = create_file(path).map_err(|error| Fault::from(error).at(path))?;
        Ok(Some(Recorder::new(Header::of(sim)?, Box::new(file))))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Idle,
    Waiting,
    Playing,
    Finished,
    Failed,
}

/// What the match's node turns into signals.
pub enum News {
    RoomChanged,
    Loading(Value),
    Started,
    Finished,
    Failed(String),
    Desynced(String),
    Warned(String),
    SeatTaken(usize),
    SeatEmptied(usize),
    Event(EventReport<Event>),
}

/// Who is in the match.
#[derive(Clone, Default, PartialEq)]
pub struct Company {
    pub code: String,
    /// By seat, and `None` for an empty one. Only a room knows names.
    pub names: Vec<Option<String>>,
    pub local_seats: Vec<usize>,
    /// Whether this is the host of a room that has not started.
    pub can_start: bool,
}

/// The time since the last picture.
#[derive(Clone, Copy)]
pub struct Elapsed {
    /// By the wall, for a match with other machines.
    pub real: Duration,
    /// By Godot, which stops in a pause and follows `Engine.time_scale`.
    pub scaled: Duration,
}

/// What a mode is given for one picture.
pub struct Picture<'p> {
    elapsed: Elapsed,
    /// The input of the first, second or later player at this machine.
    pads: &'p dyn Fn(usize) -> Pad,
    news: &'p mut Vec<News>,
}

/// One way to play.
pub trait Mode {
    fn update(&mut self, picture: &mut Picture) -> Fallible<Progress>;
    fn sim(&self) -> &Sim;
    fn view(&self) -> &View<'static, State>;

    /// Of the newest frame that is final.
    fn checksum(&mut self) -> u64;

    fn company(&self) -> Company {
        Company::default()
    }

    fn monitor(&self) -> Option<&Monitor> {
        None
    }

    fn send_command(&mut self, _seat: usize, _command: &Value) -> Fallible {
        Err(Fault::new("nobody plays at this machine"))
    }

    fn seek(&mut self, _frame: u32) -> Fallible {
        Err(Fault::new("only a replay can seek"))
    }

    /// Says goodbye. It runs no tick.
    fn leave(&mut self) {}

    /// The way to another match with the same machines, if it has one.
    fn rematch(self: Box<Self>) -> Option<Meeting> {
        None
    }
}

/// Counts off ticks for a mode that has no session to do it.
#[derive(Default)]
struct Metronome {
    ticks: f64,
}

impl Metronome {
    /// The ticks that are due, up to a quarter of a second's.
    fn advance(&mut self, elapsed: Duration, tick_rate: u32) -> u32 {
        self.ticks += elapsed.as_secs_f64().min(0.25) * f64::from(tick_rate);
        let due = self.ticks.floor();
        self.ticks -= due;
        due as u32
    }

    fn fraction(&self) -> f32 {
        self.ticks as f32
    }
}
