//! The input delay of lockstep, which follows the connection.
//!
//! A move must reach every member before its frame is due there. The delay is computed from what the links measure, and
//! not from the stalls that it causes, so the machines' delays do not feed back into each other. Stretching the ticks
//! keeps the machines on the same frame at the same moment, which makes half the round trip the right share even when
//! the two directions differ.

use std::collections::VecDeque;
use std::time::Duration;

/// A second at 60 Hz. A [`Preview`](tickback::Preview) of the inputs that are held back takes up to 64.
const MAX_FRAMES: u32 = 60;
/// The machines' clocks may differ by this many frames before they are corrected.
const CLOCK_MARGIN_FRAMES: f32 = 1.0;
/// The latest datagrams are about this many times the mean jitter later than the average one.
const JITTER_ALLOWANCE: f32 = 1.5;
/// The share of moves that may come late through loss. The wait that one causes is made up afterwards.
const LATE_SHARE: f32 = 0.005;
/// An outage looks like heavy loss for a while, and no delay would have hidden it.
const MAX_REPEATS: f32 = 4.0;
/// The delay rises to what has been needed for all of this time, so one late datagram or hitch does not move it.
const RISE_AFTER: Duration = Duration::from_millis(500);
/// It falls to the most that was needed in this time, if that saves more than a frame and an eighth of the delay.
const FALL_AFTER: Duration = Duration::from_secs(8);
const DEAD_BAND_DIVISOR: u32 = 8;

/// What is known of the way to one member.
#[derive(Clone, Copy)]
pub(super) struct PathQuality {
    pub(super) round_trip: Duration,
    pub(super) jitter: Duration,
    /// The share of our latest datagrams that it has not had.
    pub(super) loss: f32,
}

impl PathQuality {
    /// The frames that a move needs to get there, when one datagram goes every `batch` ticks of `period`.
    fn frames(self, period: Duration, batch: u32) -> f32 {
        let transit = (self.round_trip / 2 + self.jitter.mul_f32(JITTER_ALLOWANCE)).div_duration_f32(period);
        // Each datagram repeats what is unacknowledged, so with n repeats a move is late with a chance of loss^(n + 1).
        // A fraction of a repeat still shortens the wait, and keeps the delay from jumping by a whole batch.
        let repeats = (LATE_SHARE.ln() / self.loss.clamp(LATE_SHARE, 0.5).ln() - 1.0).min(MAX_REPEATS);
        transit + (batch - 1) as f32 + repeats * batch as f32
    }
}

/// Filters the delay that each tick finds necessary into one that rarely changes.
#[derive(Default)]
pub(super) struct AutoDelay {
    /// What the latest ticks needed, the newest last.
    needs: VecDeque<u32>,
    frames: u32,
}

impl AutoDelay {
    /// Takes one tick's measurements, and gives the delay to aim for.
    pub(super) fn update(&mut self, paths: impl Iterator<Item = PathQuality>, tick_rate: u32, batch: u32) -> u32 {
        let period = Duration::from_secs(1) / tick_rate;
        let ticks = |time: Duration| time.div_duration_f32(period).ceil() as usize;
        let slowest = paths.map(|path| path.frames(period, batch)).fold(0.0, f32::max);
        let need = ((slowest + CLOCK_MARGIN_FRAMES).ceil() as u32).min(MAX_FRAMES);
        if self.needs.len() == ticks(FALL_AFTER) {
            self.needs.pop_front();
        }
        self.needs.push_back(need);
        let sustained = self.needs.iter().rev().take(ticks(RISE_AFTER)).fold(need, |least, &it| least.min(it));
        let peak = self.needs.iter().fold(need, |most, &it| most.max(it));
        if sustained > self.frames {
            self.frames = sustained;
        } else if peak + 1 + self.frames / DEAD_BAND_DIVISOR < self.frames {
            self.frames = peak;
        }
        self.frames
    }
}
