//! One match on the server: its timeline, its clock, and the tape of the inputs used.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;
use tickback::{InputRow, SimError, Simulate, Timeline};

use super::ServerSettings;
use super::broadcast::Broadcast;
use super::cadence::Cadence;
use super::seat::{Moment, Seat};
use super::tape::Tape;
use super::wire::{Pulse, Stage, Terms};
use crate::p2p::greeting::Greeting;
use crate::p2p::history::{self, History};
use crate::p2p::roster::Seats;
use crate::p2p::stats::Stopwatch;
use crate::{NetError, SessionSettings, limits};

/// The clients' clocks run on through a hitch, so the server catches up, but not by so much that it spirals.
const MAX_BACKLOG: Duration = Duration::from_millis(500);
/// A client that is further behind than this is sent a snapshot.
const TAPE_SECONDS: usize = 30;

/// The server's side of the latest desync.
pub(super) struct Clip {
    pub(super) bytes: Vec<u8>,
    pub(super) frames: RangeInclusive<u32>,
    pub(super) age: Duration,
}

pub(super) struct Round<S: Simulate<'static>> {
    pub(super) history: History<S>,
    pub(super) terms: Terms,
    pub(super) tape: Tape,
    pub(super) broadcast: Option<Broadcast<S>>,
    pub(super) stage: Stage,
    /// How long the stage has lasted. While waiting, how long there have been enough players.
    pub(super) waited: Duration,
    pub(super) cadence: Cadence,
    pub(super) stopwatch: Stopwatch,
    pub(super) since_snapshot: Duration,
    pub(super) evidence: Option<Clip>,
    tick_rate: u32,
    /// Ticks with no input after which a seat is empty.
    patience: u32,
    backlog: Duration,
}

impl<S: Simulate<'static>> Round<S> {
    pub(super) fn new(
        sim: S,
        (setup, seed): (&impl Serialize, u64),
        round: u32,
        settings: &ServerSettings,
    ) -> Result<Self, NetError> {
        let (tick_rate, layout) = (sim.tick_rate(), sim.layout());
        limits::tick_rate(tick_rate)?;
        let setup = tickback::encode_setup(setup)?;
        SimError::check_range("bytes in the setup", setup.len(), 0..=settings.queue_bytes / 2)?;
        let mut timeline = Timeline::new(sim, settings.timeline())?;
        let (check_interval, end) = (settings.check_interval, settings.end);
        let greeting = prepare(&mut timeline, check_interval, end)?;
        Ok(Self {
            terms: Terms { round, setup, seed, check_interval, end, greeting },
            tape: Tape::new(layout.row_bytes(), TAPE_SECONDS * tick_rate as usize),
            broadcast: None,
            stage: Stage::Waiting,
            waited: Duration::ZERO,
            cadence: Cadence::new(tick_rate, settings.send_rate),
            stopwatch: Stopwatch::new(timeline.frame()),
            since_snapshot: Duration::MAX,
            evidence: None,
            tick_rate,
            patience: (settings.timeout * tick_rate).as_secs() as u32,
            backlog: Duration::ZERO,
            history: History::new(timeline, Seats::NONE, check_interval),
        })
    }

    pub(super) fn seats(&self) -> usize {
        self.history.timeline.sim().layout().seats()
    }

    pub(super) fn now(&self) -> Moment {
        let fraction = self.backlog.div_duration_f64(self.period()).min(1.0);
        Moment { frame: self.history.confirmed(), fraction, reach: self.tick_rate.max(8) }
    }

    pub(super) fn pulse(&self, seat: Option<&mut Seat>) -> Pulse {
        let (frame, checkpoint) = (self.history.confirmed(), self.history.audit.newest());
        Pulse { stage: self.stage, frame, checkpoint, receipt: seat.map(|seat| seat.receipt(frame)) }
    }

    pub(super) fn enter(&mut self, stage: Stage) {
        (self.stage, self.waited) = (stage, Duration::ZERO);
        self.cadence.hurry();
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.waited = self.waited.saturating_add(elapsed);
        self.evidence.iter_mut().for_each(|clip| clip.age = clip.age.saturating_add(elapsed));
        self.since_snapshot = self.since_snapshot.saturating_add(elapsed);
        self.stopwatch.pass_time(elapsed, self.stage == Stage::Running);
        if self.stage == Stage::Running {
            self.backlog = self.backlog.saturating_add(elapsed).min(MAX_BACKLOG.max(2 * self.period()));
        }
    }

    /// Whether a tick is due. It notices the end of the match.
    pub(super) fn is_due(&mut self) -> bool {
        if self.stage == Stage::Running && self.history.timeline.ended() {
            self.history.stop_recording();
            self.enter(Stage::Ended);
        }
        self.stage == Stage::Running && self.backlog >= self.period()
    }

    pub(super) fn tick<'a>(&mut self, seats: impl Iterator<Item = &'a mut Seat>) -> Result<(), SimError> {
        self.backlog = self.backlog.saturating_sub(self.period());
        let timeline = &mut self.history.timeline;
        let (frame, mut row) = (timeline.frame(), InputRow::new(timeline.sim().layout()));
        for seat in seats {
            seat.play::<S::Input>(frame, self.patience, &mut row)?;
        }
        history::advance(timeline, self.history.recorder.as_ref(), row.inputs())?;
        timeline.confirm(timeline.frame())?;
        self.history.commit(frame);
        self.tape.push(row.inputs().as_bytes());
        Ok(())
    }

    fn period(&self) -> Duration {
        Duration::from_secs(1) / self.tick_rate
    }
}

/// Sets where a new timeline ends, and describes it as peers would.
pub(crate) fn prepare<S: Simulate<'static>>(
    timeline: &mut Timeline<'static, S>,
    check_interval: u32,
    end: Option<u32>,
) -> Result<Greeting, SimError> {
    let settings = SessionSettings::new().check_interval(check_interval);
    end.map_or(Ok(()), |end| timeline.end_at(end))?;
    Greeting::new(timeline, &end.map_or(settings, |end| settings.end_at(end)), Seats::NONE)
}
