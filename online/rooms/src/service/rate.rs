//! Token buckets, kept as the time at which each will be full again (the generic cell rate algorithm).

use std::cell::Cell;
use std::time::Duration;

/// `burst` tokens at once, and then `count` in each `period`.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    burst: u32,
    count: u32,
    period: Duration,
}

impl Rate {
    pub(super) const fn per_second(count: u32, burst: u32) -> Self {
        Self { burst, count, period: Duration::from_secs(1) }
    }

    pub(super) const fn per_minute(count: u32, burst: u32) -> Self {
        Self { burst, count, period: Duration::from_secs(60) }
    }

    fn time_for(self, tokens: u32) -> Option<Duration> {
        (self.period * tokens).checked_div(self.count)
    }
}

/// Starts full.
#[derive(Clone, Default)]
pub(super) struct Bucket {
    full_at: Cell<Duration>,
}

impl Bucket {
    pub(super) fn has(&self, rate: Rate, tokens: u32, now: Duration) -> bool {
        self.after_taking(rate, tokens, now).is_some()
    }

    /// Takes all of `tokens`, or none if there are too few.
    pub(super) fn take(&self, rate: Rate, tokens: u32, now: Duration) -> bool {
        self.after_taking(rate, tokens, now).map(|full_at| self.full_at.set(full_at)).is_some()
    }

    pub(super) fn is_full(&self, now: Duration) -> bool {
        self.full_at.get() <= now
    }

    fn after_taking(&self, rate: Rate, tokens: u32, now: Duration) -> Option<Duration> {
        let full_at = self.full_at.get().max(now) + rate.time_for(tokens)?;
        (full_at <= now + rate.time_for(rate.burst)?).then_some(full_at)
    }
}
