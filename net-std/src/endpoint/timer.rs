//! When to send a regular datagram: after every so many ticks, so that it leaves with the newest input, or by time if
//! none come.

use std::time::Duration;

/// However slow the ticks, a link is never quiet for longer.
const MAX_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(crate) struct SendRate {
    /// The ticks between two datagrams.
    pub(crate) ticks: u32,
    /// Longer than those take.
    max_wait: Duration,
}

impl SendRate {
    /// The whole number of ticks that comes nearest to `per_second`. Neither rate may be zero.
    pub(crate) fn in_ticks(tick_rate: u32, per_second: u32) -> Self {
        let ticks = ((tick_rate + per_second / 2) / per_second).max(1);
        Self { ticks, max_wait: (Duration::from_secs(1) * (ticks + 1) / tick_rate).min(MAX_WAIT) }
    }

    /// By time alone.
    pub(crate) const fn every(interval: Duration) -> Self {
        Self { ticks: u32::MAX, max_wait: interval }
    }
}

pub(crate) struct SendTimer {
    waited: Duration,
    ticks: u32,
}

impl SendTimer {
    /// A timer that is due.
    pub(crate) const DUE: Self = Self { waited: Duration::MAX, ticks: 0 };

    pub(crate) fn pass(&mut self, elapsed: Duration, ticks: u32) {
        (self.waited, self.ticks) = (self.waited.saturating_add(elapsed), self.ticks.saturating_add(ticks));
    }

    /// Says whether to send now, and if so starts again.
    pub(crate) fn poll(&mut self, rate: SendRate) -> bool {
        let overdue = self.waited.checked_sub(rate.max_wait);
        let is_due = self.ticks >= rate.ticks || overdue.is_some();
        if is_due {
            // Carrying a little over keeps the rate when updates come just short of the interval.
            let carried = overdue.filter(|&overdue| overdue < rate.max_wait && rate.ticks == u32::MAX);
            *self = Self { waited: carried.unwrap_or_default(), ticks: 0 };
        }
        is_due
    }
}
