//! One match on the server: its timeline, its clock, and the stream of the rows that it has played.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;
use tickback::{InputRow, SimError, Simulate, Timeline};

use super::ServerSettings;
use super::broadcast::Broadcast;
use super::seat::{Moment, Seat};
use crate::authority::protocol::{Place, ServerState, Stage, Terms};
use crate::endpoint::{SendRate, SendTimer};
use crate::game::{Greeting, History};
use crate::input::{OutgoingRows, Seats};
use crate::{NetError, Refusal, limits};

/// The clients' clocks run on through a hitch, so the server catches up, but not by so much that it spirals.
const MAX_BACKLOG: Duration = Duration::from_millis(500);
/// A client that is further behind than this is sent a snapshot.
const KEPT_SECONDS: usize = 30;

/// The server's side of the latest desync.
pub(super) struct Clip {
    pub(super) bytes: Vec<u8>,
    pub(super) frames: RangeInclusive<u32>,
    pub(super) age: Duration,
}

pub(super) struct Round<S: Simulate<'static>> {
    pub(super) history: History<S>,
    pub(super) terms: Terms,
    pub(super) rows: OutgoingRows,
    /// Where each row that is kept ends in that stream.
    row_ends: VecDeque<u64>,
    pub(super) broadcast: Option<Broadcast<S>>,
    /// The most spectators and viewers together.
    pub(super) watchers: usize,
    pub(super) stage: Stage,
    /// How long the stage has lasted. While waiting, how long there have been enough players.
    pub(super) waited: Duration,
    pub(super) send_rate: SendRate,
    pub(super) send_timer: SendTimer,
    pub(super) since_snapshot: Duration,
    pub(super) clip: Option<Clip>,
    /// Why the latest client to be refused was.
    pub(super) refusal: Option<Refusal>,
    tick_rate: u32,
    /// The time-out of a seat, in ticks.
    patience: u32,
    backlog: Duration,
    /// The time that each of the last two updates covered.
    strides: [Duration; 2],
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
        let (setup, rules) = (tickback::encode_setup(setup)?, settings.rules(tick_rate));
        SimError::check_range("bytes in the setup", setup.len(), 0..=settings.queue_bytes / 2)?;
        let mut timeline = Timeline::new(sim, settings.timeline(tick_rate))?;
        rules.end.map_or(Ok(()), |end| timeline.end_at(end))?;
        Ok(Self {
            terms: Terms { round, setup, seed, rules, greeting: Greeting::new(&mut timeline, rules, Seats::NONE)? },
            rows: OutgoingRows::new(layout),
            row_ends: VecDeque::new(),
            broadcast: None,
            watchers: settings.spectators,
            stage: Stage::Waiting,
            waited: Duration::ZERO,
            send_rate: SendRate::in_ticks(tick_rate, settings.send_rate),
            send_timer: SendTimer::DUE,
            since_snapshot: Duration::MAX,
            clip: None,
            refusal: None,
            tick_rate,
            patience: (settings.timeout * tick_rate).as_secs() as u32,
            backlog: Duration::ZERO,
            strides: [Duration::ZERO; 2],
            history: History::new(timeline, Seats::NONE, rules.check_interval),
        })
    }

    pub(super) fn seats(&self) -> usize {
        self.history.timeline.sim().layout().seats()
    }

    pub(super) fn new_seat(&self, place: Place) -> Seat {
        Seat::new(place, self.tick_rate, self.patience)
    }

    /// The clock while an update receives, which it does before its time has passed.
    ///
    /// A datagram came at some moment since the last update. Taking the earliest would hide from a client that its
    /// inputs are drifting towards their ticks until they miss them, so it is the latest. A hitch is left out, since
    /// what came during one is still in time.
    pub(super) fn now(&self) -> Moment {
        let stride = self.strides[0].min(self.strides[1]);
        let fraction = self.backlog.min(self.period()).saturating_add(stride).div_duration_f64(self.period());
        Moment { frame: self.history.confirmed(), fraction, reach: self.tick_rate.max(8) }
    }

    pub(super) fn state(&self, seat: Option<&mut Seat>) -> ServerState {
        let (frame, checkpoint) = (self.history.confirmed(), self.history.audit.newest());
        ServerState { stage: self.stage, frame, checkpoint, inputs: seat.map(|seat| seat.report(frame)) }
    }

    pub(super) fn enter(&mut self, stage: Stage) {
        (self.stage, self.waited, self.send_timer) = (stage, Duration::ZERO, SendTimer::DUE);
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.waited = self.waited.saturating_add(elapsed);
        self.strides = [self.strides[1], elapsed.min(self.period())];
        self.send_timer.pass(elapsed, 0);
        self.clip.iter_mut().for_each(|clip| clip.age = clip.age.saturating_add(elapsed));
        self.since_snapshot = self.since_snapshot.saturating_add(elapsed);
        self.history.stopwatch.pass_time(elapsed, self.stage == Stage::Running);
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
        self.send_timer.pass(Duration::ZERO, 1);
        let (frame, mut row) = (self.history.confirmed(), InputRow::new(self.history.timeline.sim().layout()));
        for seat in seats {
            seat.play::<S::Input>(frame, &mut row)?;
        }
        self.history.advance(row.inputs())?;
        self.history.timeline.confirm(self.history.timeline.frame())?;
        self.history.commit(frame);
        self.rows.push(row.inputs());
        if self.row_ends.len() == KEPT_SECONDS * self.tick_rate as usize {
            self.rows.discard_before(self.row_ends.pop_front().unwrap_or(0));
        }
        self.row_ends.push_back(self.rows.end());
        Ok(())
    }

    fn period(&self) -> Duration {
        Duration::from_secs(1) / self.tick_rate
    }
}
