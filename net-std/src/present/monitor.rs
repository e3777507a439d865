//! Live statistics: the last few seconds of a match, for an overlay or a log.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Stats;

/// Rates are taken over this many readings: two seconds.
const RATE_READINGS: usize = 40;

/// The worst of one [interval](Monitor::INTERVAL).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The deepest rollback, in frames.
    pub rollback: u32,
    /// The largest [correction](tickback::view::ViewStats::correction), in metres.
    pub correction: f32,
}

/// What was counted in one interval.
#[derive(Clone, Copy, Debug, Default)]
struct Interval {
    reading: Reading,
    time: Duration,
    up_bytes: u64,
    down_bytes: u64,
    received: u64,
    lost: u64,
}

/// Turns the running totals of [`Stats`] into current rates and a rolling history. A
/// [`Presenter`](crate::Presenter) keeps one.
#[derive(Debug)]
pub struct Monitor {
    /// From the oldest on, and always [`READINGS`](Self::READINGS) long.
    closed: VecDeque<Interval>,
    open: Interval,
    /// How far the open interval has come. Unlike its `time`, this carries over, so the history scrolls evenly.
    phase: Duration,
    last: Stats,
}

impl Monitor {
    /// The time that one [`Reading`] covers.
    pub const INTERVAL: Duration = Duration::from_millis(50);
    /// How many are kept: six seconds' worth.
    pub const READINGS: usize = 120;

    /// A monitor that has seen nothing.
    pub fn new() -> Self {
        let closed = vec![Interval::default(); Self::READINGS].into();
        Self { closed, open: Interval::default(), phase: Duration::ZERO, last: Stats::default() }
    }

    /// Takes a session's totals after an update, the correction that the view then found, and the update's time.
    pub fn record(&mut self, stats: &Stats, correction: f32, elapsed: Duration) {
        let (open, last) = (&mut self.open, &self.last);
        let grown = |total: fn(&Stats) -> u64| total(stats).saturating_sub(total(last));
        if grown(|stats| stats.rollbacks) > 0 {
            open.reading.rollback = open.reading.rollback.max(stats.last_rollback);
        }
        open.reading.correction = open.reading.correction.max(correction);
        open.time = open.time.saturating_add(elapsed);
        open.up_bytes += grown(|stats| stats.sent.with_headers());
        open.down_bytes += grown(|stats| stats.received.with_headers());
        open.received += grown(|stats| stats.received.datagrams);
        open.lost += grown(|stats| stats.lost);
        self.last = *stats;

        self.phase = self.phase.saturating_add(elapsed).min(Self::INTERVAL * Self::READINGS as u32);
        while let Some(rest) = self.phase.checked_sub(Self::INTERVAL) {
            self.phase = rest;
            self.closed.pop_front();
            self.closed.push_back(std::mem::take(&mut self.open));
        }
    }

    /// The history, from the oldest reading to the newest. It starts as zeros.
    pub fn readings(&self) -> impl ExactSizeIterator<Item = Reading> + Clone {
        self.closed.iter().map(|interval| interval.reading)
    }

    /// The latest round trip to the slowest peer.
    pub fn round_trip(&self) -> Duration {
        self.last.round_trip
    }

    /// The share of the peers' datagrams that did not arrive in the last two seconds, from 0 to 1.
    pub fn loss(&self) -> f64 {
        self.ratio(|interval| interval.lost, |interval| (interval.lost + interval.received) as f64)
    }

    /// As [`Stats::up_bytes_per_s`], over the last two seconds.
    pub fn up_bytes_per_s(&self) -> f64 {
        self.ratio(|interval| interval.up_bytes, |interval| interval.time.as_secs_f64())
    }

    /// As [`Stats::down_bytes_per_s`], over the last two seconds.
    pub fn down_bytes_per_s(&self) -> f64 {
        self.ratio(|interval| interval.down_bytes, |interval| interval.time.as_secs_f64())
    }

    fn ratio(&self, count: fn(&Interval) -> u64, per: fn(&Interval) -> f64) -> f64 {
        let recent = || self.closed.iter().rev().take(RATE_READINGS);
        let whole: f64 = recent().map(per).sum();
        if whole > 0.0 { recent().map(count).sum::<u64>() as f64 / whole } else { 0.0 }
    }
}

impl Default for Monitor {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Monitor {
    fn clone(&self) -> Self {
        Self { closed: self.closed.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.closed.clone_from(&source.closed);
        (self.open, self.phase, self.last) = (source.open, source.phase, source.last);
    }
}
