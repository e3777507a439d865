//! The ranges that sessions, servers and clients share.

use std::time::Duration;

use tickback::SimError;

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

pub(crate) fn input_delay(frames: u32) -> Result<(), SimError> {
    SimError::check_range("input delay", frames as usize, 0..=16)
}

pub(crate) fn check_interval(frames: u32) -> Result<(), SimError> {
    SimError::check_range("check interval", frames as usize, 1..=3600)
}

/// Wider than a world's range, since a [`Simulate`](tickback::Simulate) need not have a world.
pub(crate) fn tick_rate(per_second: u32) -> Result<(), SimError> {
    SimError::check_range("tick rate", per_second as usize, 1..=1000)
}
