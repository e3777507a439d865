//! The numbers that say how a match went.

use std::time::Duration;

use crate::PeerId;

/// What IP, UDP and a link layer add to each datagram, roughly.
const HEADER_BYTES: u64 = 50;

/// One machine's figures, from its first frame to its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Frames played, not counting those played again.
    pub frames: u32,
    /// The time that they took.
    pub play_time: Duration,
    /// How often a prediction was wrong.
    pub rollbacks: u64,
    /// Frames played again, in total.
    pub resimulated_frames: u64,
    /// The deepest rollback, in frames.
    pub max_rollback: u32,
    /// The depth of the latest rollback, in frames.
    pub last_rollback: u32,
    /// Frames that had to wait because the prediction window was full, or in lockstep for an input.
    pub stalls: u64,
    /// What was sent, to all peers together.
    pub sent: Traffic,
    /// What was received.
    pub received: Traffic,
    /// Datagrams dropped as damaged, repeated, malformed, or from a stranger or another match.
    pub rejected: u64,
    /// The peers' datagrams that never came, or came damaged.
    pub lost: u64,
    /// The present round trip to the slowest peer.
    pub round_trip: Duration,
}

impl Stats {
    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.rate(self.frames.into())
    }

    /// Bytes sent each second, counting 50 header bytes a datagram.
    pub fn up_bytes_per_s(&self) -> f64 {
        self.rate(self.sent.with_headers())
    }

    /// Bytes received each second, counting 50 header bytes a datagram.
    pub fn down_bytes_per_s(&self) -> f64 {
        self.rate(self.received.with_headers())
    }

    pub(crate) fn count_rollback(&mut self, frames: u32) {
        if frames > 0 {
            self.rollbacks += 1;
            self.resimulated_frames += u64::from(frames);
            (self.max_rollback, self.last_rollback) = (self.max_rollback.max(frames), frames);
        }
    }

    fn rate(&self, count: u64) -> f64 {
        if self.play_time.is_zero() { 0.0 } else { count as f64 / self.play_time.as_secs_f64() }
    }
}

/// Datagrams in one direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// How many.
    pub datagrams: u64,
    /// Their payloads, in total.
    pub bytes: u64,
    /// The largest payload, including those before and after play.
    pub largest: usize,
}

impl Traffic {
    pub(crate) fn count(&mut self, len: usize, playing: bool) {
        self.largest = self.largest.max(len);
        if playing {
            self.datagrams += 1;
            self.bytes += len as u64;
        }
    }

    pub(crate) fn with_headers(&self) -> u64 {
        self.bytes + self.datagrams * HEADER_BYTES
    }
}

/// The link to one other machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Which machine: the id that it was listed or invited under.
    pub peer: PeerId,
    /// Its id on the transport now. That differs once it has moved to another address.
    pub address: PeerId,
    /// Whether it is in this machine's roster.
    pub playing: bool,
    /// The smoothed round trip, without the time that datagrams wait to be sent.
    pub round_trip: Duration,
    /// The time since its last datagram. Above a few tenths of a second, show that the match is waiting for it.
    pub silent_for: Duration,
    /// Its datagrams that never came, or came damaged.
    pub lost: u64,
}

/// How far a large message has come, such as the snapshot to join from or a large setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Download {
    /// What has arrived.
    pub received_bytes: usize,
    /// The size of the whole.
    pub total_bytes: usize,
}
