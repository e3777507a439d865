//! Keeps a player just far enough ahead of the server that its inputs come in time, or a spectator just far enough
//! behind that it always has a frame to play. All times are in frames.
//!
//! The clock stands at `now + offset`. Each sample is the offset that would just have sufficed for one datagram. It does
//! not depend on where the clock stood, so steering by the worst recent sample cannot oscillate, however long the
//! round trip.
//!
//! A jump of the clock is a jump or a freeze of the picture. So a sample that is far beyond the clock counts for little,
//! as a spike of delay that is over by the time it is heard of, until all samples for a while have been like it.

use std::collections::VecDeque;

/// The worst sample of this many seconds sets the clock. That is long enough to have met a lost datagram at 5% loss.
const MEMORY_SECONDS: f64 = 5.0;
/// Kept in hand beyond the worst sample.
const MARGIN_SECONDS: f64 = 0.012;
/// The clock runs fast or slow by the first share to gain safety, and by the second to give up what it does not need.
const STRETCH: [f64; 2] = [0.1, 0.03];
/// It jumps if it is out by more seconds than these, in the same two directions.
const JUMP_SECONDS: [f64; 2] = [0.05, 0.25];
/// Samples must call for a jump to safety for this long to be believed.
const PERSISTENT_SECONDS: f64 = 0.4;
/// When this many samples running all call for a jump back, the earlier ones are of a world that has passed.
const CONVINCING: usize = 10;
/// Samples beyond this many displace the oldest.
const MAX_SAMPLES: usize = 2048;

/// The side of the server that is safe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Ahead,
    Behind,
}

pub(super) struct Clock {
    /// 1 ahead and -1 behind. Offsets are held times this, so that more is always safer.
    sign: f64,
    tick_rate: f64,
    now: f64,
    offset: f64,
    position: f64,
    /// Each with the time when it was taken.
    samples: VecDeque<(f64, f64)>,
    /// Since when every sample has called for a jump, and the least of them.
    outliers: Option<(f64, f64)>,
}

impl Clock {
    /// A clock that stands at `position`, and takes that for its first sample.
    pub(super) fn new(side: Side, tick_rate: u32, position: f64) -> Self {
        let sign = if side == Side::Ahead { 1.0 } else { -1.0 };
        let offset = sign * position;
        let samples = [(0.0, offset)].into();
        Self { sign, tick_rate: tick_rate.into(), now: 0.0, offset, position, samples, outliers: None }
    }

    pub(super) fn now(&self) -> f64 {
        self.now
    }

    /// It never goes back.
    pub(super) fn position(&self) -> f64 {
        self.position
    }

    /// Notes that standing at `position` at the time `at` would just have sufficed.
    pub(super) fn sample(&mut self, position: f64, at: f64) {
        let (offset, limit) = (self.sign * (position - at), self.offset + JUMP_SECONDS[0] * self.tick_rate);
        let (since, least) = self.outliers.unwrap_or((self.now, offset));
        self.outliers = (offset > limit).then_some((since, least.min(offset)));
        if let Some((_, least)) = self.outliers.take_if(|_| self.now - since >= PERSISTENT_SECONDS * self.tick_rate) {
            self.offset = self.offset.max(least);
        }
        self.samples.push_back((self.now, offset.min(limit).max(self.offset.min(offset))));
        let horizon = self.now - MEMORY_SECONDS * self.tick_rate;
        while self.samples.len() > MAX_SAMPLES || self.samples.front().is_some_and(|(taken, _)| *taken < horizon) {
            self.samples.pop_front();
        }
        let older = self.samples.len().saturating_sub(CONVINCING);
        if self.worst(0) - self.worst(older) > JUMP_SECONDS[1] * self.tick_rate {
            self.samples.drain(..older);
        }
    }

    /// Moves a clock that is ahead to `position` at once.
    pub(super) fn jump_to(&mut self, position: f64) {
        self.offset = self.offset.max(position - self.now);
        self.samples.push_back((self.now, self.offset));
    }

    /// Lets `frames` of time pass, and moves the clock, though not past `limit`.
    pub(super) fn advance(&mut self, frames: f64, limit: f64) {
        self.now += frames;
        let error = self.worst(0) + MARGIN_SECONDS * self.tick_rate - self.offset;
        let most = match error {
            0.0.. => STRETCH[0] * frames,
            _ if -error > JUMP_SECONDS[1] * self.tick_rate => -error,
            _ => STRETCH[1] * frames,
        };
        self.offset += error.clamp(-most, most);
        self.position = self.position.max(limit.min(self.now + self.sign * self.offset));
    }

    fn worst(&self, from: usize) -> f64 {
        self.samples.range(from..).map(|(_, offset)| *offset).fold(f64::MIN, f64::max)
    }
}
