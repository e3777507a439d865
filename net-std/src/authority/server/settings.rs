//! What a server is built from.

use std::fmt;
use std::time::Duration;

use tickback::{SimError, TimelineSettings};

use crate::game::MatchRules;
use crate::limits::{self, Frames, MAX_EVIDENCE_FRAMES};
use crate::{Key, MAX_DATAGRAM_BYTES};

/// The settings of a [`Server`](crate::Server), checked when it is built.
///
/// The defaults that count frames are those for 60 Hz or less. At a higher tick rate they grow in proportion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ServerSettings {
    pub(super) key: Key,
    pub(super) secret: Secret,
    pub(super) wait_for: usize,
    pub(super) spectators: usize,
    pub(super) viewer_bytes_per_s: u32,
    pub(super) send_rate: u32,
    pub(super) timeout: Duration,
    pub(super) hold: Duration,
    pub(super) load_timeout: Duration,
    check_interval: Frames,
    end: Option<u32>,
    pub(super) queue_bytes: usize,
    pub(super) max_datagram_bytes: usize,
    evidence_frames: Frames,
    events: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Secret(pub(super) Option<[u8; 32]>);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

impl ServerSettings {
    /// The defaults that each method names.
    pub const fn new() -> Self {
        Self {
            key: Key::NONE,
            secret: Secret(None),
            wait_for: 1,
            spectators: 64,
            viewer_bytes_per_s: 8000,
            send_rate: 20,
            timeout: Duration::from_secs(2),
            hold: Duration::from_secs(30),
            load_timeout: Duration::from_secs(120),
            check_interval: Frames::At60Hz(10),
            end: None,
            queue_bytes: 16 << 20,
            max_datagram_bytes: MAX_DATAGRAM_BYTES,
            evidence_frames: Frames::At60Hz(32),
            events: 1024,
        }
    }

    /// The password that every client must have. By default there is none, and anyone may connect.
    pub const fn key(self, key: Key) -> Self {
        Self { key, ..self }
    }

    /// 32 random bytes that only this server has, from which its [public key](crate::Server::public_key) follows. By
    /// default each server draws its own.
    pub const fn secret(self, secret: [u8; 32]) -> Self {
        Self { secret: Secret(Some(secret)), ..self }
    }

    /// A match begins when this many players have loaded, or all of its seats if it has fewer: 0 to 64. Others that are
    /// loading by then get 5 s more. Default 1.
    pub const fn wait_for(self, players: usize) -> Self {
        Self { wait_for: players, ..self }
    }

    /// The most spectators and viewers together, up to 1,024. Default 64.
    pub const fn spectators(self, spectators: usize) -> Self {
        Self { spectators, ..self }
    }

    /// The bytes a second that each viewer may be sent, counting 50 header bytes a datagram: 4,000 to 1,000,000. Default
    /// 8,000.
    pub const fn viewer_bytes_per_s(self, bytes: u32) -> Self {
        Self { viewer_bytes_per_s: bytes, ..self }
    }

    /// Datagrams a second to each client, 5 to 240, rounded to whole ticks. Default 20.
    pub const fn send_rate(self, per_second: u32) -> Self {
        Self { send_rate: per_second, ..self }
    }

    /// A seat is empty once its inputs have been late for this much longer than they have been in time, 0.5 s to an
    /// hour. Until then they are predicted. Default 2 s.
    pub const fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// A silent client keeps its connection and its claim to its seat for this long, 0.5 s to an hour. Default 30 s.
    pub const fn hold(self, hold: Duration) -> Self {
        Self { hold, ..self }
    }

    /// Dismisses a client that has not built the match this long after it was sent the terms, 0.1 s to an hour.
    /// Default 2 minutes.
    pub const fn load_timeout(self, timeout: Duration) -> Self {
        Self { load_timeout: timeout, ..self }
    }

    /// Clients compare checksums every this many frames, 1 to 3,600. Default 10.
    pub const fn check_interval(self, frames: u32) -> Self {
        Self { check_interval: Frames::Exactly(frames), ..self }
    }

    /// Ends each match at this frame, if the game has not finished by then.
    pub const fn end_at(self, frame: u32) -> Self {
        Self { end: Some(frame), ..self }
    }

    /// The most that may wait to go to one client, 4 KiB to 1 GiB. A snapshot, and twice the setup, must each fit.
    /// Memory is taken only as needed. Default 16 MiB.
    pub const fn queue_bytes(self, bytes: usize) -> Self {
        Self { queue_bytes: bytes, ..self }
    }

    /// The largest datagram to send or be sent, 400 to 1,200 bytes, for a carrier that takes less than the default of
    /// 1,200. A connection uses the lesser of this and its client's.
    pub const fn max_datagram_bytes(self, bytes: usize) -> Self {
        Self { max_datagram_bytes: bytes, ..self }
    }

    /// Frames kept as evidence for a client's desync, up to 1,024. To name the very first bad frame they must cover the
    /// check interval and a round trip. Each costs one snapshot's memory. Default 32.
    pub const fn evidence_frames(self, frames: u32) -> Self {
        Self { evidence_frames: Frames::Exactly(frames), ..self }
    }

    /// Reserves room for this many events that await their last report. The room grows as needed, so this only spares
    /// allocations. Default 1,024.
    pub const fn events(self, events: usize) -> Self {
        Self { events, ..self }
    }

    pub(super) fn check(&self) -> Result<(), SimError> {
        limits::timeout(self.timeout)?;
        limits::time("hold in ms", self.hold, 500)?;
        limits::load_timeout(self.load_timeout)?;
        SimError::check_range("players to wait for", self.wait_for, 0..=tickback::MAX_SEATS)?;
        SimError::check_range("spectators", self.spectators, 0..=1024)?;
        SimError::check_range("bytes a second to a viewer", self.viewer_bytes_per_s as usize, 4000..=1_000_000)?;
        SimError::check_range("send rate", self.send_rate as usize, 5..=240)?;
        limits::queue_bytes(self.queue_bytes)?;
        limits::max_datagram_bytes(self.max_datagram_bytes)?;
        limits::check_interval(self.check_interval.given())
    }

    pub(super) fn rules(&self, tick_rate: u32) -> MatchRules {
        MatchRules { check_interval: self.check_interval.check_interval(tick_rate), end: self.end, repairs: true }
    }

    pub(super) fn timeline(&self, tick_rate: u32) -> TimelineSettings {
        let evidence_frames = self.evidence_frames.at(tick_rate, MAX_EVIDENCE_FRAMES);
        TimelineSettings::new().window(1).evidence_frames(evidence_frames).events(self.events)
    }
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self::new()
    }
}
