//! Numbers datagrams, to drop repeats and to measure loss and the round trip.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

const HOLD_UNIT: Duration = Duration::from_millis(2);
/// A datagram this far behind the newest is dropped: the width of [`Numbering::seen`].
const REPLAY_WINDOW: u64 = u128::BITS as u64;
/// Recent losses are counted among this many datagrams.
pub(crate) const RECENT_DATAGRAMS: u32 = u128::BITS;
/// How many datagrams' times of sending are remembered while they wait for an echo.
const MAX_UNECHOED: usize = 1024;
/// A sample from across a pause of this program would spoil the mean for seconds.
const MAX_SAMPLE: Duration = Duration::from_secs(2);

/// Names the newest datagram received, and how long ago that was.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Echo {
    #[serde(with = "postcard::fixint::le")]
    low_bits: u16,
    /// In [`HOLD_UNIT`]s. The highest value means too long ago to time.
    hold: u8,
}

/// One of our datagrams that the other end has echoed for the first time.
#[derive(Clone, Copy)]
pub(super) struct Echoed {
    pub(super) sent_at: Duration,
    pub(super) round_trip: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Numbering {
    /// The number of the last datagram sent. The first is 1.
    sent: u64,
    /// When the latest were sent, up to that one.
    unechoed: VecDeque<Duration>,
    newest: u64,
    newest_at: Duration,
    /// Bit `n` is set if `newest - n` has arrived.
    seen: u128,
    arrived: u64,
    /// The smoothed round trip and its mean deviation, as in RFC 6298.
    round_trip: Option<(Duration, Duration)>,
}

impl Numbering {
    pub(super) fn next(&mut self, now: Duration) -> (u64, Echo) {
        if self.unechoed.len() == MAX_UNECHOED {
            self.unechoed.pop_front();
        }
        self.unechoed.push_back(now);
        self.sent += 1;
        let hold = ((now - self.newest_at).as_millis() / HOLD_UNIT.as_millis()).try_into().unwrap_or(u8::MAX);
        (self.sent, Echo { low_bits: self.newest as u16, hold })
    }

    pub(super) fn is_new(&self, number: u64) -> bool {
        number > 0 && self.newest.checked_sub(number).is_none_or(|age| age < REPLAY_WINDOW && self.seen >> age & 1 == 0)
    }

    /// Notes a datagram that [is new](Self::is_new), and says whether it is the newest so far.
    pub(super) fn receive(&mut self, number: u64, now: Duration) -> bool {
        debug_assert!(self.is_new(number));
        let is_newest = number > self.newest;
        if is_newest {
            self.seen = self.seen.checked_shl((number - self.newest).min(REPLAY_WINDOW) as u32).unwrap_or(0);
            (self.newest, self.newest_at) = (number, now);
        }
        self.seen |= 1 << (self.newest - number);
        self.arrived += 1;
        is_newest
    }

    pub(super) fn receive_echo(&mut self, echo: Echo, now: Duration) -> Option<Echoed> {
        let age = usize::from((self.sent as u16).wrapping_sub(echo.low_bits));
        let index = self.unechoed.len().checked_sub(age + 1)?;
        let sent_at = self.unechoed.drain(..=index).next_back()?;
        let sample = (now - sent_at).saturating_sub(HOLD_UNIT * echo.hold.into()).min(MAX_SAMPLE);
        let round_trip = (echo.hold < u8::MAX).then_some(sample);
        if round_trip.is_some() {
            let (mean, deviation) = self.round_trip.unwrap_or((sample, sample / 4));
            self.round_trip = Some(((mean * 7 + sample) / 8, (deviation * 3 + mean.abs_diff(sample)) / 4));
        }
        Some(Echoed { sent_at, round_trip })
    }

    pub(super) fn has_received(&self) -> bool {
        self.arrived > 0
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.round_trip.unwrap_or_default().0
    }

    pub(super) fn deviation(&self) -> Duration {
        self.round_trip.unwrap_or_default().1
    }

    pub(super) fn recent_losses(&self) -> u8 {
        (self.newest.min(RECENT_DATAGRAMS.into()) as u32 - self.seen.count_ones()) as u8
    }

    pub(super) fn lost(&self) -> u64 {
        self.newest - self.arrived
    }
}
