//! The frames and the time from which a frame rate follows.

use std::time::Duration;

use crate::Stats;

/// Counts frames and their time, from the first frame to the newest.
pub(crate) struct Stopwatch {
    furthest: u32,
    time: Duration,
}

impl Stopwatch {
    pub(crate) fn new(frame: u32) -> Self {
        Self { furthest: frame, time: Duration::ZERO }
    }

    pub(crate) fn pass_time(&mut self, elapsed: Duration, playing: bool) {
        if playing || !self.time.is_zero() {
            self.time = self.time.saturating_add(elapsed);
        }
    }

    /// Leaves out frames that another machine played.
    pub(crate) fn skip_to(&mut self, frame: u32) {
        self.furthest = frame;
    }

    pub(crate) fn note(&mut self, frame: u32, stats: &mut Stats) {
        if frame > self.furthest {
            (stats.frames, stats.play_time) = (stats.frames.saturating_add(frame - self.furthest), self.time);
            self.furthest = frame;
        }
    }
}
