//! Turns elapsed time into fixed ticks, stretching them slightly to keep the peers' clocks together.

use std::time::Duration;

/// Time beyond this is forgotten, so that a long hitch cannot start a spiral of catching up.
const MAX_BACKLOG: Duration = Duration::from_millis(250);
/// Each frame of lead over the other peers lengthens a tick by this many percent.
const PERCENT_PER_FRAME: i32 = 2;
const MAX_PERCENT: i32 = 10;

pub(super) struct Pace {
    period: Duration,
    frames_ahead: i32,
    backlog: Duration,
    stalled: bool,
}

impl Pace {
    /// `tick_rate` must not be zero.
    pub(super) fn new(tick_rate: u32) -> Self {
        Self { period: Duration::from_secs(1) / tick_rate, frames_ahead: 0, backlog: Duration::ZERO, stalled: false }
    }

    pub(super) fn period(&self) -> Duration {
        self.period
    }

    /// Gives up the time spent waiting, which everyone else spent too.
    pub(super) fn restart(&mut self) {
        (self.frames_ahead, self.backlog) = (0, self.backlog.min(self.period));
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.backlog = self.backlog.saturating_add(elapsed).min(MAX_BACKLOG.max(2 * self.period));
    }

    pub(super) fn is_due(&self) -> bool {
        self.backlog >= self.tick_length()
    }

    pub(super) fn ticked(&mut self, frames_ahead: i32) {
        self.backlog = self.backlog.saturating_sub(self.tick_length());
        (self.frames_ahead, self.stalled) = (frames_ahead, false);
    }

    /// A peer that waits because it leads gives up the time. One that waits on a late datagram makes it up after.
    /// Says whether the wait has just begun.
    pub(super) fn stalled(&mut self) -> bool {
        if self.frames_ahead > 0 {
            self.backlog = self.backlog.min(self.tick_length());
        }
        !std::mem::replace(&mut self.stalled, true)
    }

    pub(super) fn fraction(&self) -> f32 {
        self.backlog.div_duration_f32(self.tick_length()).min(1.0)
    }

    fn tick_length(&self) -> Duration {
        let percent = 100 + self.frames_ahead.saturating_mul(PERCENT_PER_FRAME).clamp(-MAX_PERCENT, MAX_PERCENT);
        self.period * percent as u32 / 100
    }
}

/// How far we run ahead of one peer. Each side sees the other's frame late by the time in transit, so half the
/// difference between what the two see is the true lead.
#[derive(Default)]
pub(super) struct Lead {
    ours: Option<f32>,
    theirs: Option<f32>,
}

impl Lead {
    /// A report counts in these parts of a frame.
    const PARTS: f32 = 4.0;
    const UNKNOWN: i16 = i16::MIN;
    /// The weight of each new sample.
    const SMOOTHING: f32 = 1.0 / 8.0;

    pub(super) fn receive(&mut self, our_frame: u32, their_frame: u32, their_report: i16) {
        let sample = (i64::from(our_frame) - i64::from(their_frame)) as f32;
        self.ours = Some(self.ours.map_or(sample, |mean| mean + (sample - mean) * Self::SMOOTHING));
        self.theirs = (their_report != Self::UNKNOWN).then(|| f32::from(their_report) / Self::PARTS);
    }

    /// How far ahead we seem to ourselves.
    pub(super) fn report(&self) -> i16 {
        self.ours.map_or(Self::UNKNOWN, |ours| (ours * Self::PARTS).round() as i16)
    }

    pub(super) fn frames_ahead(&self) -> i32 {
        self.ours.zip(self.theirs).map_or(0, |(ours, theirs)| ((ours - theirs) / 2.0) as i32)
    }
}
