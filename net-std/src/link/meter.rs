//! Numbers datagrams, to drop repeats and to measure loss and the round trip.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Rejected;

const HOLD_UNIT: Duration = Duration::from_millis(2);
/// Stands in for the round trip until one has been measured.
const FIRST_GUESS: Duration = Duration::from_millis(200);
/// How long an acknowledgement may wait for a datagram to carry it.
const ACK_ALLOWANCE: Duration = Duration::from_millis(80);

/// Names the newest datagram heard, and how long ago that was.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Echo {
    low_byte: u8,
    /// In [`HOLD_UNIT`]s. The highest value means too long ago, or never.
    hold: u8,
}

pub(super) struct Meter {
    sent: u64,
    /// By the low byte of the number.
    sent_at: Box<[Option<Duration>; 256]>,
    newest: u64,
    newest_at: Option<Duration>,
    /// Bit `n` is set if `newest - n` has arrived. Anything older is dropped.
    seen: u128,
    arrived: u64,
    round_trip: Option<Duration>,
    answered: Option<Duration>,
}

impl Default for Meter {
    fn default() -> Self {
        let (sent, newest, newest_at, arrived, round_trip, answered) = Default::default();
        Self { sent, sent_at: Box::new([None; _]), newest, newest_at, seen: 1, arrived, round_trip, answered }
    }
}

impl Meter {
    pub(super) fn depart(&mut self, now: Duration) -> (u64, Echo) {
        self.sent += 1;
        self.sent_at[usize::from(self.sent as u8)] = Some(now);
        let hold = self.newest_at.and_then(|at| ((now - at).as_millis() / HOLD_UNIT.as_millis()).try_into().ok());
        (self.sent, Echo { low_byte: self.newest as u8, hold: hold.unwrap_or(u8::MAX) })
    }

    /// Whether [`arrive`](Self::arrive) would take this number.
    pub(super) fn is_new(&self, number: u64) -> bool {
        self.newest.checked_sub(number).is_none_or(|age| age < 128 && self.seen >> age & 1 == 0)
    }

    /// Says whether the datagram is the newest so far.
    pub(super) fn arrive(&mut self, number: u64, echo: Echo, now: Duration) -> Result<bool, Rejected> {
        let shifted = |bits: u128, by: u64| bits.checked_shl(by.min(128) as u32).unwrap_or(0);
        let newest = number > self.newest;
        if newest {
            self.seen = shifted(self.seen, number - self.newest);
            (self.newest, self.newest_at) = (number, Some(now));
            self.time(echo, now);
        }
        let bit = shifted(1, self.newest - number);
        if bit & !self.seen == 0 {
            return Err(Rejected);
        }
        self.seen |= bit;
        self.arrived += 1;
        Ok(newest)
    }

    fn time(&mut self, echo: Echo, now: Duration) {
        let Some(sent_at) = self.sent_at[usize::from(echo.low_byte)].filter(|_| echo.hold < u8::MAX) else { return };
        // A sample from across a pause of this program would spoil the mean for seconds.
        let sample = (now - sent_at).saturating_sub(HOLD_UNIT * echo.hold.into()).min(Duration::from_secs(2));
        self.round_trip = Some(self.round_trip.map_or(sample, |mean| (mean * 7 + sample) / 8));
        self.answered = self.answered.max(Some(sent_at));
    }

    /// When the newest datagram that is known to have arrived was sent.
    pub(super) fn answered(&self) -> Option<Duration> {
        self.answered
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.round_trip.unwrap_or_default()
    }

    pub(super) fn resend_after(&self) -> Duration {
        self.round_trip.unwrap_or(FIRST_GUESS) * 9 / 8 + ACK_ALLOWANCE
    }

    pub(super) fn lost(&self) -> u64 {
        self.newest - self.arrived
    }
}
