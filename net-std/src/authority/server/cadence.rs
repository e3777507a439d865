//! When to send: after every so many ticks, so that a datagram leaves with the newest input, or by time if none come.

use std::time::Duration;

pub(crate) struct Cadence {
    batch: u32,
    /// Longer than a batch of ticks takes.
    patience: Duration,
    ticks: u32,
    waited: Duration,
}

impl Cadence {
    /// Neither rate may be zero.
    pub(crate) fn new(tick_rate: u32, send_rate: u32) -> Self {
        let batch = ((tick_rate + send_rate / 2) / send_rate).max(1);
        let patience = (Duration::from_secs(1) * (batch + 1) / tick_rate).min(Duration::from_millis(250));
        Self { batch, patience, ticks: 0, waited: patience }
    }

    /// The ticks between two datagrams.
    pub(crate) fn batch(&self) -> u32 {
        self.batch
    }

    /// Makes the next datagram due at once.
    pub(crate) fn hurry(&mut self) {
        self.waited = self.patience;
    }

    /// Says whether to send, after an update that covered `elapsed` and played `ticks`.
    pub(crate) fn is_due(&mut self, elapsed: Duration, ticks: u32) -> bool {
        (self.waited, self.ticks) = (self.waited.saturating_add(elapsed), self.ticks.saturating_add(ticks));
        let due = self.ticks >= self.batch || self.waited >= self.patience;
        if due {
            (self.waited, self.ticks) = (Duration::ZERO, 0);
        }
        due
    }
}
