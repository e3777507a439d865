//! What a session is built from.

use std::time::Duration;

use tickback::{SimError, TimelineSettings};

use crate::game::MatchRules;
use crate::ggrs_0_13::WINDOW_MARGIN;
use crate::limits::{self, Frames, MAX_EVIDENCE_FRAMES};
use crate::{Key, MAX_DATAGRAM_BYTES};

/// The highest tick rate.
const MAX_SEND_RATE: u32 = 1000;
/// With an automatic delay, the other machines share this many datagrams a second, and each gets at least the second
/// number. A datagram costs about 115 bytes with its headers, so up to four machines stay well within 8,000 B/s.
const SHARED_SEND_RATE: u32 = 48;
const MIN_SHARED_SEND_RATE: u32 = 15;
const DEFAULT_SEND_RATE: u32 = 20;
/// The widest window is two thirds of a second, which bounds the work of a rollback, but never passes what GGRS holds.
const WIDEST_WINDOW: Frames = Frames::At60Hz(40);
const MAX_WINDOW: u32 = 120;

/// What a match does when two machines' states differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnDesync {
    /// Ends with [`Status::Desynced`](crate::Status::Desynced).
    Stop,
    /// Goes on from the state of the group with more seats, or on a tie that with the lowest seat. The others' seats
    /// are empty for about a second, until they have taken that state.
    Repair,
}

/// The settings of a [`Session`](crate::Session), checked when it is built.
///
/// The defaults and presets that count frames are those for 60 Hz or less. At a higher tick rate they grow in
/// proportion, as far as their ranges allow. A number that you set is taken as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct SessionSettings {
    pub(super) input_delay: Frames,
    window: Frames,
    check_interval: Frames,
    end: Option<u32>,
    pub(super) timeout: Duration,
    pub(super) connect_timeout: Duration,
    pub(super) connect_attempts: u32,
    pub(super) load_timeout: Duration,
    pub(super) key: Key,
    pub(super) queue_bytes: usize,
    pub(super) lockstep: bool,
    pub(super) on_desync: OnDesync,
    send_rate: Option<u32>,
    pub(super) max_datagram_bytes: usize,
    evidence_frames: Frames,
    events: usize,
    reuse: bool,
}

impl SessionSettings {
    /// The defaults that each method names.
    pub const fn new() -> Self {
        Self {
            input_delay: Frames::At60Hz(2),
            window: Frames::At60Hz(16),
            check_interval: Frames::At60Hz(10),
            end: None,
            timeout: Duration::from_secs(2),
            connect_timeout: Duration::from_secs(30),
            connect_attempts: u32::MAX,
            load_timeout: Duration::from_secs(120),
            key: Key::NONE,
            queue_bytes: 16 << 20,
            lockstep: false,
            on_desync: OnDesync::Stop,
            send_rate: None,
            max_datagram_bytes: MAX_DATAGRAM_BYTES,
            evidence_frames: Frames::At60Hz(24),
            events: 1024,
            reuse: true,
        }
    }

    /// For metered links and large matches: 12 datagrams a second, with a window of 24 frames.
    pub const fn thrifty() -> Self {
        Self { window: Frames::At60Hz(24), ..Self::new().send_rate(12) }
    }

    /// For fighting games: a datagram on every tick, for the shallowest rollbacks.
    pub const fn low_latency() -> Self {
        Self::new().send_rate(MAX_SEND_RATE)
    }

    /// Never predicts: each frame waits for every input.
    ///
    /// The input delay follows the round trip, jitter and loss of the worst link, up to 60 frames. The other machines
    /// share about 48 datagrams a second, and each gets at least 15.
    ///
    /// An [`input_delay`](Self::input_delay) that you set stays fixed, and a datagram then goes out on every tick. That
    /// delay must cover half the round trip, and two frames more on a lossy link.
    pub const fn lockstep() -> Self {
        Self { lockstep: true, input_delay: Frames::At60Hz(4), ..Self::new().window(2) }
    }

    /// The secret that every machine of the match has from the game's lobby. By default there is none: traffic is
    /// encrypted, but someone on the path can pose as a player. A link can have
    /// [a key of its own](crate::Session::set_peer_key).
    pub const fn key(self, key: Key) -> Self {
        Self { key, ..self }
    }

    /// Datagrams a second to each player, 5 to 1,000, rounded to whole ticks. Default 20, except in
    /// [lockstep](Self::lockstep).
    pub const fn send_rate(self, per_second: u32) -> Self {
        Self { send_rate: Some(per_second), ..self }
    }

    /// The most that may wait to go to one machine, or to be read from it, 4 KiB to 1 GiB. A joiner's snapshot, a
    /// desync's evidence and twice the setup must each fit. Memory is taken only as needed. Default 16 MiB.
    pub const fn queue_bytes(self, bytes: usize) -> Self {
        Self { queue_bytes: bytes, ..self }
    }

    /// The largest datagram to send or be sent, 400 to 1,200 bytes, for a carrier that takes less than the default of
    /// 1,200. A link uses the lesser of its two ends' settings.
    pub const fn max_datagram_bytes(self, bytes: usize) -> Self {
        Self { max_datagram_bytes: bytes, ..self }
    }

    /// What a desync leads to. It must be the same on every machine. Default [`OnDesync::Stop`].
    pub const fn on_desync(self, on_desync: OnDesync) -> Self {
        Self { on_desync, ..self }
    }

    /// Frames between a local input and its effect, 0 to 16. Each makes rollbacks one frame shallower. Default 2,
    /// and in [lockstep](Self::lockstep) automatic.
    pub const fn input_delay(self, frames: u32) -> Self {
        Self { input_delay: Frames::Exactly(frames), ..self }
    }

    /// How far to predict before waiting for a peer, 2 to 40 frames, and in proportion more above 60 Hz, up to 120.
    /// Default 16.
    pub const fn window(self, frames: u32) -> Self {
        Self { window: Frames::Exactly(frames), ..self }
    }

    /// Compares checksums every this many frames, 1 to 3,600. It must be the same on every machine. Default 10.
    pub const fn check_interval(self, frames: u32) -> Self {
        Self { check_interval: Frames::Exactly(frames), ..self }
    }

    /// Ends the match at this frame, if the game has not finished by then. It must be the same on every machine.
    pub const fn end_at(self, frame: u32) -> Self {
        Self { end: Some(frame), ..self }
    }

    /// Goes on without a peer that is silent for this long during play, 0.5 s to an hour. Default 2 s.
    pub const fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Gives up on a peer that is silent for this long before play, or while we join or watch, 0.1 s to an hour. A
    /// snapshot may take longer, as long as it keeps coming. Default 30 s.
    pub const fn connect_timeout(self, timeout: Duration) -> Self {
        Self { connect_timeout: timeout, ..self }
    }

    /// Gives up sooner, on a peer that has answered none of this many calls, 0.1 s apart. At least 1. By default only
    /// the connect time-out applies.
    pub const fn connect_attempts(self, attempts: u32) -> Self {
        Self { connect_attempts: attempts, ..self }
    }

    /// Gives up on a peer that answers, but has not started its session this long after ours, 0.1 s to an hour.
    /// Default 2 minutes.
    pub const fn load_timeout(self, timeout: Duration) -> Self {
        Self { load_timeout: timeout, ..self }
    }

    /// Confirmed frames kept as evidence for a desync, up to 1,024. To name the very first bad frame they must cover
    /// the check interval and a round trip. Each costs one snapshot's memory. Default 24.
    pub const fn evidence_frames(self, frames: u32) -> Self {
        Self { evidence_frames: Frames::Exactly(frames), ..self }
    }

    /// Whether a rollback skips the physics that it has not changed. It takes about two snapshots' memory for each frame
    /// of the window, and a few percent more time where little can be reused. Default on.
    pub const fn reuse(self, reuse: bool) -> Self {
        Self { reuse, ..self }
    }

    /// Reserves room for this many events that await their last report. The room grows as needed, so this only spares
    /// allocations. Default 1,024.
    pub const fn events(self, events: usize) -> Self {
        Self { events, ..self }
    }

    /// Until there is a simulation, the `tick_rate` may be any.
    pub(super) fn check(&self, tick_rate: Option<u32>) -> Result<(), SimError> {
        let widest = tick_rate.map_or(MAX_WINDOW, |rate| WIDEST_WINDOW.at(rate, MAX_WINDOW));
        limits::timeout(self.timeout)?;
        limits::time("connect time-out in ms", self.connect_timeout, 100)?;
        limits::load_timeout(self.load_timeout)?;
        SimError::check_range("connect attempts", self.connect_attempts as usize, 1..=u32::MAX as usize)?;
        SimError::check_range("send rate", self.full_send_rate() as usize, 5..=MAX_SEND_RATE as usize)?;
        limits::queue_bytes(self.queue_bytes)?;
        limits::max_datagram_bytes(self.max_datagram_bytes)?;
        limits::input_delay(self.input_delay.given())?;
        SimError::check_range("prediction window", self.window.given() as usize, 2..=widest as usize)?;
        limits::check_interval(self.check_interval.given())
    }

    pub(super) fn has_automatic_delay(&self) -> bool {
        self.lockstep && !matches!(self.input_delay, Frames::Exactly(_))
    }

    /// Datagrams a second to each machine, where they need not be spared.
    pub(super) fn full_send_rate(&self) -> u32 {
        self.send_rate.unwrap_or(if self.lockstep { MAX_SEND_RATE } else { DEFAULT_SEND_RATE })
    }

    /// Datagrams a second to each of `others` machines during play. Only an automatic delay can allow for fewer.
    pub(super) fn send_rate_among(&self, others: usize) -> u32 {
        match self.send_rate {
            None if self.has_automatic_delay() => (SHARED_SEND_RATE / others.max(1) as u32).max(MIN_SHARED_SEND_RATE),
            _ => self.full_send_rate(),
        }
    }

    pub(super) fn window_at(&self, tick_rate: u32) -> u32 {
        self.window.at(tick_rate, MAX_WINDOW)
    }

    pub(super) fn rules(&self, tick_rate: u32) -> MatchRules {
        let (check_interval, repairs) =
            (self.check_interval.check_interval(tick_rate), self.on_desync == OnDesync::Repair);
        MatchRules { check_interval, end: self.end, repairs }
    }

    pub(super) fn timeline(&self, tick_rate: u32) -> TimelineSettings {
        TimelineSettings::new()
            .window(self.window_at(tick_rate) + WINDOW_MARGIN)
            .reuse(self.reuse && !self.lockstep)
            .evidence_frames(self.evidence_frames.at(tick_rate, MAX_EVIDENCE_FRAMES))
            .events(self.events)
    }
}

impl Default for SessionSettings {
    fn default() -> Self {
        Self::new()
    }
}
