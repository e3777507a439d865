//! How far a client has come in one of the server's matches, the one numbered `round`.

use tickback::{Inputs, SimError, Simulate};

use super::clock::Clock;
use crate::game::History;
use crate::input::{IncomingRows, RowCodec, RowLog};

pub(super) enum Phase {
    /// It has no terms yet.
    Connecting,
    /// It has built the match, and said so.
    Loaded {
        round: u32,
    },
    /// It collects the server's rows, while the state that they follow is on its way.
    Downloading {
        round: u32,
        rows: IncomingRows,
    },
    /// It plays the rows as fast as it may.
    CatchingUp {
        round: u32,
        rows: IncomingRows,
    },
    Running {
        round: u32,
        rows: IncomingRows,
        clock: Clock,
    },
}

/// The transitions.
impl Phase {
    /// Starts on the server's rows at `frame`, which lies at `offset` in their stream and follows the row `last`. A
    /// client that has fallen too far behind starts again so.
    pub(super) fn subscribe<S: Simulate<'static>>(
        &mut self,
        frame: u32,
        offset: u64,
        last: &[u8],
        history: &mut History<S>,
    ) -> Result<(), SimError> {
        let Some(round) = self.round() else { return Ok(()) };
        let codec = RowCodec::after(Inputs::from_bytes(history.timeline.sim().layout(), last)?);
        history.log = RowLog::starting_at(frame);
        *self = Self::Downloading { round, rows: IncomingRows::new(codec, frame, offset) };
        Ok(())
    }

    pub(super) fn on_state(&mut self) {
        self.replace(|phase| match phase {
            Self::Downloading { round, rows } => Self::CatchingUp { round, rows },
            other => other,
        });
    }

    /// Goes from catching up to running, or with no clock back.
    pub(super) fn set_clock(&mut self, clock: Option<Clock>) {
        self.replace(|phase| match (phase, clock) {
            (Self::CatchingUp { round, rows }, Some(clock)) => Self::Running { round, rows, clock },
            (Self::Running { round, rows, .. }, None) => Self::CatchingUp { round, rows },
            (other, _) => other,
        });
    }

    fn replace(&mut self, next: impl FnOnce(Self) -> Self) {
        *self = next(std::mem::replace(self, Self::Connecting));
    }
}

impl Phase {
    pub(super) fn round(&self) -> Option<u32> {
        match *self {
            Self::Connecting => None,
            Self::Loaded { round }
            | Self::Downloading { round, .. }
            | Self::CatchingUp { round, .. }
            | Self::Running { round, .. } => Some(round),
        }
    }

    /// Whether the timeline is one that the server's rows follow.
    pub(super) fn has_state(&self) -> bool {
        matches!(self, Self::CatchingUp { .. } | Self::Running { .. })
    }

    pub(super) fn rows(&self) -> Option<&IncomingRows> {
        match self {
            Self::Downloading { rows, .. } | Self::CatchingUp { rows, .. } | Self::Running { rows, .. } => Some(rows),
            Self::Connecting | Self::Loaded { .. } => None,
        }
    }

    pub(super) fn rows_mut(&mut self) -> Option<&mut IncomingRows> {
        match self {
            Self::Downloading { rows, .. } | Self::CatchingUp { rows, .. } | Self::Running { rows, .. } => Some(rows),
            Self::Connecting | Self::Loaded { .. } => None,
        }
    }

    pub(super) fn clock(&self) -> Option<&Clock> {
        if let Self::Running { clock, .. } = self { Some(clock) } else { None }
    }
}
