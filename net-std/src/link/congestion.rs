//! Paces bulk pieces and limits how many are in flight, so that they take only what a path has to spare.
//!
//! Inputs share the path, and a queue delays them, so the signal is delay, as in LEDBAT (RFC 6817) and TCP Vegas: the
//! window shrinks as soon as the round trip stands above the least that has been seen. Loss counts only as far as it
//! exceeds what the path loses anyway, which finds a queue too shallow to show as delay, yet spares a lossy radio link.
//!
//! The window changes once in a *round*, on the evidence of what was sent since it last changed.

use std::time::Duration;

use super::numbering::Echoed;

const FIRST_WINDOW_BYTES: f32 = 3000.0;
/// Below a piece, the pacing alone slows the flow.
const MIN_WINDOW_BYTES: f32 = 200.0;
const MAX_WINDOW_BYTES: f32 = 160_000.0;
/// The queueing delay that is tolerated, beyond what jitter alone makes of the least of a few samples.
const TARGET_DELAY_SECONDS: f32 = 0.025;
const JITTER_ALLOWANCE: f32 = 1.5;
/// A queue this long is costing inputs, whoever has filled it.
const OVERLOAD_DELAY: Duration = Duration::from_millis(300);
/// A delay is blamed on us only if an endpoint's transfers together have more than this waiting in the queue. So a
/// transfer is slowed, but not starved, by jitter or by a longer route.
const TOLERATED_QUEUE_BYTES: f32 = 3000.0;
/// The least round trip is that of the last one to two of these.
const BASE_PERIOD: Duration = Duration::from_secs(30);
/// A round has at least the first of these many samples. To shrink the window it needs one for each step of jitter, up
/// to the second, since the least of a few can be high by chance.
const MIN_SAMPLES: u32 = 3;
const MAX_SAMPLES: u32 = 16;
const JITTER_PER_SAMPLE: Duration = Duration::from_millis(2);
/// Loss is judged over this many pieces, and by how far its share exceeds the usual one.
const LOSS_SAMPLE_PIECES: u32 = 24;
const TOLERATED_LOSS: f32 = 0.12;
const MAX_USUAL_LOSS: f32 = 0.3;
/// Pacing is a little faster than the window, so that the window is what limits.
const PACING_GAIN: f32 = 1.25;
/// The round trip by which a link on one machine or a LAN is paced.
const MIN_PACED_ROUND_TRIP: Duration = Duration::from_millis(10);
/// No burst makes up for more than this much time without an update.
const MAX_BURST: Duration = Duration::from_millis(40);

pub(super) struct Congestion {
    window_bytes: f32,
    /// The window doubles in each round, until the first sign of congestion.
    is_starting: bool,
    /// The bytes that pacing allows now. A piece may overdraw it.
    credit_bytes: f32,
    round: Round,
    /// The least round trip in this period and the last.
    base: [Duration; 2],
    base_began: Duration,
    /// The last round trip, and the mean difference between one and the next, which a queue's slow growth hardly
    /// moves (RFC 3550's jitter).
    last_round_trip: Option<Duration>,
    jitter: Duration,
    loss: LossSample,
    /// The share lost when we are not the cause.
    usual_loss: f32,
}

#[derive(Default)]
struct Round {
    began: Duration,
    samples: u32,
    least_round_trip: Option<Duration>,
    /// A piece has had to wait. If none has, the round says nothing about a larger window.
    was_limited: bool,
}

#[derive(Default)]
struct LossSample {
    began: Duration,
    pieces: u32,
    lost: u32,
    /// The window has just been cut, so what is still lost is not our doing.
    follows_cut: bool,
}

impl Congestion {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            window_bytes: FIRST_WINDOW_BYTES,
            is_starting: true,
            credit_bytes: 0.0,
            round: Round { began: now, ..Round::default() },
            base: [Duration::MAX; 2],
            base_began: now,
            last_round_trip: None,
            jitter: Duration::ZERO,
            loss: LossSample { began: now, follows_cut: true, ..LossSample::default() },
            usual_loss: 0.0,
        }
    }

    /// Starts a transfer after a pause, in which the path may have changed.
    pub(super) fn restart(&mut self, now: Duration) {
        let Self { base, base_began, last_round_trip, jitter, usual_loss, .. } = *self;
        *self = Self { base, base_began, last_round_trip, jitter, usual_loss, ..Self::new(now) };
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration, round_trip: Duration) {
        let round_trips = elapsed.min(MAX_BURST).div_duration_f32(round_trip.max(MIN_PACED_ROUND_TRIP));
        self.credit_bytes = self.credit_bytes.min(0.0) + PACING_GAIN * self.window_bytes * round_trips;
    }

    pub(super) fn jitter(&self) -> Duration {
        self.jitter
    }

    fn base(&self) -> Duration {
        self.base[0].min(self.base[1])
    }

    pub(super) fn is_overloaded(&self, round_trip: Duration) -> bool {
        round_trip.saturating_sub(self.base()) > OVERLOAD_DELAY
    }

    /// Whether a piece that is waiting may go now.
    pub(super) fn allows(&mut self, in_flight_bytes: usize) -> bool {
        let is_allowed = self.credit_bytes >= 0.0 && (in_flight_bytes as f32) < self.window_bytes;
        self.round.was_limited |= !is_allowed;
        is_allowed
    }

    pub(super) fn on_sent(&mut self, bytes: usize) {
        self.credit_bytes -= bytes as f32;
    }

    /// Keeps track of the path, whether or not a transfer is under way.
    pub(super) fn measure(&mut self, echoed: Echoed, now: Duration) {
        let Some(round_trip) = echoed.round_trip else { return };
        if now - self.base_began > BASE_PERIOD {
            (self.base, self.base_began) = ([round_trip, self.base[0]], now);
        }
        self.base[0] = self.base[0].min(round_trip);
        let step = self.last_round_trip.replace(round_trip).unwrap_or(round_trip).abs_diff(round_trip);
        self.jitter = (self.jitter * 15 + step) / 16;
    }

    /// Takes an echo during a transfer. `transfers` is how many of the endpoint's links are sending bulk.
    pub(super) fn on_echo(&mut self, echoed: Echoed, now: Duration, transfers: usize) {
        let Some((round_trip, span)) = echoed.round_trip.zip(echoed.sent_at.checked_sub(self.round.began)) else {
            return;
        };
        // The least of several samples sees through jitter, but not through a queue.
        let least = self.round.least_round_trip.map_or(round_trip, |least| least.min(round_trip));
        (self.round.least_round_trip, self.round.samples) = (Some(least), self.round.samples + 1);
        if self.round.samples < MIN_SAMPLES || span < least / 2 {
            return;
        }
        let (is_overloaded, least, base) = (self.is_overloaded(least), least.as_secs_f32(), self.base().as_secs_f32());
        let (delay, target) = (least - base, TARGET_DELAY_SECONDS + JITTER_ALLOWANCE * self.jitter.as_secs_f32());
        let queued_bytes = || self.window_bytes * delay / least * transfers.max(1) as f32;
        if is_overloaded || (delay > target && queued_bytes() > TOLERATED_QUEUE_BYTES) {
            let needed = MAX_SAMPLES.min(self.jitter.div_duration_f32(JITTER_PER_SAMPLE) as u32);
            if is_overloaded || self.round.samples >= needed {
                // Aiming at an empty queue keeps the least round trip true.
                self.cut((base / least).max(0.5), now);
            }
        } else {
            let growth = if self.is_starting { 2.0 } else { 1.125 };
            self.scale(if self.round.was_limited { growth } else { 1.0 }, now);
        }
    }

    pub(super) fn on_piece_settled(&mut self, sent_at: Duration, has_arrived: bool, now: Duration) {
        if sent_at < self.loss.began {
            return;
        }
        (self.loss.pieces, self.loss.lost) = (self.loss.pieces + 1, self.loss.lost + u32::from(!has_arrived));
        if self.loss.pieces < LOSS_SAMPLE_PIECES {
            return;
        }
        let share = self.loss.lost as f32 / self.loss.pieces as f32;
        if self.loss.follows_cut {
            self.usual_loss = f32::midpoint(self.usual_loss, share).min(MAX_USUAL_LOSS);
        }
        self.loss = LossSample { began: self.loss.began, ..LossSample::default() };
        if share > self.usual_loss + TOLERATED_LOSS {
            self.cut(0.7, now);
        }
    }

    fn cut(&mut self, factor: f32, now: Duration) {
        self.is_starting = false;
        self.loss = LossSample { began: now, follows_cut: true, ..LossSample::default() };
        self.scale(factor, now);
    }

    fn scale(&mut self, factor: f32, now: Duration) {
        self.window_bytes = (self.window_bytes * factor).clamp(MIN_WINDOW_BYTES, MAX_WINDOW_BYTES);
        self.round = Round { began: now, ..Round::default() };
    }
}
