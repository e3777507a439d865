//! What the adapter refuses.

use tickback::SimError;

use crate::NetError;

/// Why an [`Adapter`](super::Adapter) refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdapterError {
    /// GGRS refused, or its sync test found two checksums for one frame.
    #[error(transparent)]
    Ggrs(#[from] ggrs::GgrsError),
    /// The timeline refused.
    #[error(transparent)]
    Sim(#[from] SimError),
    /// The timeline could not undo the session's deepest rollback.
    #[error(
        "the timeline's window is {window} frames, and this session needs {needed}: its prediction window or check \
         distance, plus WINDOW_MARGIN"
    )]
    #[non_exhaustive]
    WindowTooSmall {
        /// The timeline's window.
        window: u32,
        /// The least that would do.
        needed: usize,
    },
    /// A player handle has no seat.
    #[error("player handle {0} has no seat; give Adapter::new one for each of the session's players")]
    NoSeat(usize),
    /// Desync detection was switched on where GGRS would never compare anything.
    #[error("GGRS detects no desync with a prediction window of 0, because it saves no frame; change either setting")]
    DetectionInLockstep,
    /// The timeline is not on the session's frame.
    #[error(
        "GGRS plays frame {expected} and the timeline is on frame {found}; start it on the adapter's first frame, \
         let only the adapter advance it, and stop after a tick has failed"
    )]
    #[non_exhaustive]
    OutOfStep {
        /// The session's frame, in the timeline's numbers.
        expected: u32,
        /// The timeline's frame.
        found: u32,
    },
    /// GGRS emptied a seat on a frame that it had confirmed. The match cannot go on.
    #[error("GGRS emptied seat {seat} on the confirmed frame {frame}: the peers disagree on when its player left")]
    #[non_exhaustive]
    DisputedDisconnect {
        /// Which seat.
        seat: usize,
        /// The frame, in the timeline's numbers.
        frame: u32,
    },
}

impl From<AdapterError> for NetError {
    fn from(error: AdapterError) -> Self {
        match error {
            AdapterError::Sim(error) => Self::Sim(error),
            other => Self::Ggrs { message: other.to_string() },
        }
    }
}
