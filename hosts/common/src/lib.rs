//! A match's life, for the packages whose rules are scripts: meeting the other machines, and playing in one of the modes.
//!
//! A package implements [`Hosted`], and updates a [`Driver`] once for each picture.

mod desync;
mod driver;
mod fault;
mod hosted;
mod local;
mod measure;
mod meeting;
mod networked;
mod replay;
#[cfg(feature = "servers")]
mod server;

pub use desync::{body_field, describe};
pub use driver::{Driver, Summary};
pub use fault::{Fallible, Fault};
pub use hosted::{Hosted, Setup, Sim};
pub use measure::measure_rollback;
pub use meeting::{Meeting, Request};

use std::io::Write;
use std::rc::Rc;
use std::time::Duration;

use tickback::EventReport;
use tickback::script::Value;
use tickback::view::{Feel, View};
use tickback_net::replay::{Header, Recorder};
use tickback_net::{LinkConditions, Monitor};
use tickback_online::{Member, OnlineSettings};

/// Where a recording goes.
pub type Output = Box<dyn Write + Send>;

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
    pub open_recording: Option<Rc<dyn Fn() -> Fallible<Output>>>,
    pub online: OnlineSettings,
}

impl Options {
    fn seats(&self) -> usize {
        Setup::unpack(&self.setup).0
    }

    fn link(&self) -> LinkConditions {
        self.bad_link.unwrap_or_default()
    }

    fn recorder<G: Hosted>(&self, sim: &Sim<G>) -> Fallible<Option<Recorder<Output>>> {
        self.open_recording.as_ref().map(|open| Ok(Recorder::new(Header::of(sim)?, open()?))).transpose()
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

/// What a package turns into signals or events.
pub enum News<E> {
    RoomChanged,
    Loading(Value),
    Started,
    Finished,
    Failed(String),
    Desynced(String),
    Warned(String),
    SeatTaken(usize),
    SeatEmptied(usize),
    Event(EventReport<E>),
}

/// Who is in the match.
#[derive(Clone, Default, PartialEq)]
pub struct Company {
    pub code: String,
    /// By seat, and `None` for an empty one. Only a room knows them.
    pub players: Vec<Option<Member>>,
    pub local_seats: Vec<usize>,
    /// Whether this is the host of a room that has not started.
    pub can_start: bool,
    /// Whether the room's seats are fixed.
    pub has_started: bool,
}

/// The time since the last picture.
#[derive(Clone, Copy)]
pub struct Elapsed {
    /// By the wall, for a match with other machines.
    pub real: Duration,
    /// By the game's own clock, which may be paused or slowed.
    pub scaled: Duration,
}

/// What a mode is given for one picture.
pub struct Picture<'p, G: Hosted> {
    elapsed: Elapsed,
    /// The input of the first, second or later player at this machine.
    pads: &'p dyn Fn(usize) -> G::Input,
    news: &'p mut Vec<News<G::Event>>,
}

/// One way to play.
pub trait Mode<G: Hosted> {
    fn update(&mut self, picture: &mut Picture<G>) -> Fallible<Progress>;
    fn sim(&self) -> &Sim<G>;
    fn view(&self) -> &View<'static, G>;

    /// Of the newest frame that is final.
    fn checksum(&mut self) -> u64;

    /// The newest state that no rollback can undo.
    fn confirmed(&self) -> &G {
        self.sim().game()
    }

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

    fn has_rematch(&self) -> bool {
        false
    }

    /// Whether it waits to begin for a player who has left the room since the seats were dealt.
    fn is_stranded(&self) -> bool {
        false
    }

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
