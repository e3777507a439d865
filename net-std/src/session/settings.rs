//! What a session is built from.

use std::time::Duration;

use tickback::{SimError, TimelineSettings};

use crate::{PeerId, adapter::WINDOW_MARGIN};

/// Who plays a seat. Every machine lists the same seats in the same order, each from its own point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// Someone on this machine.
    Local,
    /// Someone on another machine, which may hold several seats.
    Remote(PeerId),
    /// Nobody. The game may put a bot there.
    Empty,
}

/// The settings of a [`Session`](crate::Session), checked when it is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct SessionSettings {
    pub(super) input_delay: u32,
    pub(super) window: u32,
    pub(super) check_interval: u32,
    pub(super) end: Option<u32>,
    pub(super) timeout: Duration,
    pub(super) connect_timeout: Duration,
    evidence_frames: u32,
    events: usize,
}

impl SessionSettings {
    /// The defaults that each method names.
    pub const fn new() -> Self {
        Self {
            input_delay: 2,
            window: 16,
            check_interval: 10,
            end: None,
            timeout: Duration::from_secs(5),
            connect_timeout: Duration::from_secs(30),
            evidence_frames: 48,
            events: 1024,
        }
    }

    /// Frames between a local input and its effect, 0 to 16. Each makes rollbacks one frame shallower. Default 2.
    pub const fn input_delay(self, frames: u32) -> Self {
        Self { input_delay: frames, ..self }
    }

    /// How far to predict before waiting for a peer, 2 to 40 frames. Default 16.
    pub const fn window(self, frames: u32) -> Self {
        Self { window: frames, ..self }
    }

    /// Compares checksums every this many frames, 1 to 3,600. It must be the same on every machine. Default 10.
    pub const fn check_interval(self, frames: u32) -> Self {
        Self { check_interval: frames, ..self }
    }

    /// Ends the match at this frame, if the game has not finished by then. It must be the same on every machine.
    pub const fn end_at(self, frame: u32) -> Self {
        Self { end: Some(frame), ..self }
    }

    /// Gives up on a peer that is silent for this long during play. Default 5 s.
    pub const fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Gives up if play has not begun after this long. Default 30 s.
    pub const fn connect_timeout(self, timeout: Duration) -> Self {
        Self { connect_timeout: timeout, ..self }
    }

    /// Confirmed frames kept as evidence for a desync, up to 1,024. To name the very first bad frame they must cover
    /// the check interval and a round trip. Each costs one snapshot's memory. Default 48.
    pub const fn evidence_frames(self, frames: u32) -> Self {
        Self { evidence_frames: frames, ..self }
    }

    /// The most events that may await their last report, up to 65,536. Default 1,024.
    pub const fn events(self, events: usize) -> Self {
        Self { events, ..self }
    }

    pub(super) fn check(&self) -> Result<(), SimError> {
        // Two windows and two delays must fit GGRS's queue of 128 inputs, or it panics.
        SimError::check_range("input delay", self.input_delay as usize, 0..=16)?;
        SimError::check_range("prediction window", self.window as usize, 2..=40)?;
        SimError::check_range("check interval", self.check_interval as usize, 1..=3600)
    }

    pub(super) fn timeline(&self) -> TimelineSettings {
        TimelineSettings::new().window(self.window + WINDOW_MARGIN).history(self.evidence_frames).events(self.events)
    }
}

impl Default for SessionSettings {
    fn default() -> Self {
        Self::new()
    }
}
