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
}

impl Pace {
    /// `tick_rate` must not be zero.
    pub(super) fn new(tick_rate: u32) -> Self {
        Self { period: Duration::from_secs(1) / tick_rate, frames_ahead: 0, backlog: Duration::ZERO }
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.backlog = self.backlog.saturating_add(elapsed).min(MAX_BACKLOG.max(2 * self.period));
    }

    pub(super) fn is_due(&self) -> bool {
        self.backlog >= self.tick_length()
    }

    pub(super) fn ticked(&mut self, frames_ahead: i32) {
        self.backlog = self.backlog.saturating_sub(self.tick_length());
        self.frames_ahead = frames_ahead;
    }

    /// A peer that waits because it leads gives up the time. One that waits on a late datagram makes it up after.
    pub(super) fn stalled(&mut self) {
        if self.frames_ahead > 0 {
            self.backlog = self.backlog.min(self.tick_length());
        }
    }

    pub(super) fn fraction(&self) -> f32 {
        self.backlog.div_duration_f32(self.tick_length()).min(1.0)
    }

    fn tick_length(&self) -> Duration {
        let percent = 100 + self.frames_ahead.saturating_mul(PERCENT_PER_FRAME).clamp(-MAX_PERCENT, MAX_PERCENT);
        self.period * percent as u32 / 100
    }
}
