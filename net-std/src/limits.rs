//! The ranges that sessions, servers and clients share.

use std::time::Duration;

use tickback::SimError;
use tickback::stream::MAX_DATAGRAM_BYTES;

/// The least that the largest datagram may be set to. It holds any handshake, and a viewer's smallest update.
pub(crate) const MIN_DATAGRAM_BYTES: usize = 400;
const MAX_INPUT_DELAY: u32 = 16;
const MAX_CHECK_INTERVAL: u32 = 3600;
pub(crate) const MAX_EVIDENCE_FRAMES: u32 = 1024;

/// A setting in frames. A default stands for a length of time, so it grows with the tick rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frames {
    Exactly(u32),
    /// As long as this many take at 60 Hz, but no fewer.
    At60Hz(u32),
}

impl Frames {
    /// The number that was given, for checking its range.
    pub(crate) fn given(self) -> u32 {
        let (Self::Exactly(frames) | Self::At60Hz(frames)) = self;
        frames
    }

    /// A default never exceeds `max`.
    pub(crate) fn at(self, tick_rate: u32, max: u32) -> u32 {
        match self {
            Self::Exactly(frames) => frames,
            Self::At60Hz(frames) => ((frames * tick_rate + 30) / 60).clamp(frames, max),
        }
    }

    pub(crate) fn input_delay(self, tick_rate: u32) -> u32 {
        self.at(tick_rate, MAX_INPUT_DELAY)
    }

    pub(crate) fn check_interval(self, tick_rate: u32) -> u32 {
        self.at(tick_rate, MAX_CHECK_INTERVAL)
    }
}

/// Refuses a time below `min_ms` or above an hour.
pub(crate) fn time(what: &'static str, time: Duration, min_ms: usize) -> Result<(), SimError> {
    SimError::check_range(what, time.as_millis().try_into().unwrap_or(usize::MAX), min_ms..=3_600_000)
}

pub(crate) fn timeout(timeout: Duration) -> Result<(), SimError> {
    time("time-out in ms", timeout, 500)
}

pub(crate) fn load_timeout(timeout: Duration) -> Result<(), SimError> {
    time("load time-out in ms", timeout, 100)
}

pub(crate) fn queue_bytes(bytes: usize) -> Result<(), SimError> {
    SimError::check_range("queue bytes", bytes, 4 << 10..=1 << 30)
}

pub(crate) fn max_datagram_bytes(bytes: usize) -> Result<(), SimError> {
    SimError::check_range("bytes in the largest datagram", bytes, MIN_DATAGRAM_BYTES..=MAX_DATAGRAM_BYTES)
}

pub(crate) fn input_delay(frames: u32) -> Result<(), SimError> {
    SimError::check_range("input delay", frames as usize, 0..=MAX_INPUT_DELAY as usize)
}

pub(crate) fn check_interval(frames: u32) -> Result<(), SimError> {
    SimError::check_range("check interval", frames as usize, 1..=MAX_CHECK_INTERVAL as usize)
}

/// Wider than a world's range, since a [`Simulate`](tickback::Simulate) need not have a world.
pub(crate) fn tick_rate(per_second: u32) -> Result<(), SimError> {
    SimError::check_range("tick rate", per_second as usize, 1..=1000)
}
