//! How long a group has been running, which tells a machine that it was stopped or cannot keep up.
//!
//! A machine cannot see either by itself: on most systems its clock does not count a sleep, and engines clamp the time
//! of a slow frame. So each counts the time for which it has been updated promptly, and moves that count forward to
//! what the other members report. Being moved forward again and again is lag. Having a lower count than another
//! group is having been stopped. Time spent waiting for others counts, so a bad link is neither.

use std::time::Duration;

use serde::{Deserialize, Serialize};

const UNIT: Duration = Duration::from_millis(32);
/// A gap between updates counts in full up to two thirds of what the others can predict, and no further than this.
const MAX_COUNTED_GAP: Duration = Duration::from_millis(200);
const MIN_COUNTED_GAP: Duration = Duration::from_millis(60);
/// A machine that runs at this share of the others' speed, in percent, makes up most of the rest with shorter ticks.
const MIN_SPEED_PERCENT: u32 = 85;
/// The lag at which a machine gives up its seats, and the most that one hitch adds. So it takes three hitches.
const LAG_LIMIT: Duration = Duration::from_millis(1500);
const MAX_LAG_STEP: Duration = Duration::from_millis(700);
/// A follower asks for its seats below the first of these, and never has more than the second: two seconds of recovery.
const STEADY_LAG: Duration = Duration::from_millis(150);
const MAX_FOLLOWER_LAG: Duration = Duration::from_millis(450);
/// Another group must be this far ahead for ours to count as stopped, or by the second if ours has more players to
/// throw out of their game. A share of the time spent apart is added, since no two clocks run alike.
const STOPPED_MARGINS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];
const DRIFT_DIVISOR: u32 = 16;

/// In [`UNIT`]s, rounded down.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct ClockReading(u32);

pub(super) struct GroupClock {
    time: Duration,
    /// A leaky bucket of the time by which this machine has been moved forward.
    lag: Duration,
    max_gap: Duration,
}

impl GroupClock {
    /// The others predict `frames` of `period` each before they wait.
    pub(super) fn new(period: Duration, frames: u32) -> Self {
        let max_gap = (period * frames * 2 / 3).clamp(MIN_COUNTED_GAP, MAX_COUNTED_GAP).max(2 * period);
        Self { time: Duration::ZERO, lag: Duration::ZERO, max_gap }
    }

    pub(super) fn reading(&self) -> ClockReading {
        ClockReading((self.time.as_millis() / UNIT.as_millis()).try_into().unwrap_or(u32::MAX))
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        let counted = elapsed.min(self.max_gap);
        self.time = self.time.saturating_add(counted);
        self.lag = self.lag.saturating_sub(counted * (100 - MIN_SPEED_PERCENT) / 100);
    }

    /// Takes the reading of a machine that has the same timeline.
    pub(super) fn receive(&mut self, theirs: ClockReading, is_follower: bool) {
        let behind = (UNIT * theirs.0).saturating_sub(self.time);
        self.time += behind;
        self.lag += (behind * MIN_SPEED_PERCENT / 100).min(MAX_LAG_STEP);
        if is_follower {
            self.lag = self.lag.min(MAX_FOLLOWER_LAG);
        }
    }

    /// Takes over the time of a group whose timeline this machine has taken.
    pub(super) fn set(&mut self, theirs: ClockReading) {
        (self.time, self.lag) = (UNIT * theirs.0, self.lag.min(MAX_FOLLOWER_LAG));
    }

    pub(super) fn cannot_keep_up(&self) -> bool {
        self.lag > LAG_LIMIT
    }

    pub(super) fn is_steady(&self) -> bool {
        self.lag < STEADY_LAG
    }

    /// Whether a group that we have played apart from for `apart` went on while we stood still.
    pub(super) fn is_behind(&self, theirs: ClockReading, apart: Duration, is_larger: bool) -> bool {
        (UNIT * theirs.0).saturating_sub(self.time) > STOPPED_MARGINS[usize::from(is_larger)] + apart / DRIFT_DIVISOR
    }
}
