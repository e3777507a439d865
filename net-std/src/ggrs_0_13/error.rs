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
    /// An input or a command was given for a player of another machine, or on a spectator.
    #[error("player handle {0} is not played on this machine")]
    NotLocal(usize),
    /// Commands were queued faster than they go out for too long.
    #[error("player handle {handle} already has {limit} commands waiting; they go out with Adapter::add_local_input")]
    #[non_exhaustive]
    TooManyCommands {
        /// Which player.
        handle: usize,
        /// The most that may wait.
        limit: usize,
    },
    /// The adapter holds the commands of another session.
    #[error("this adapter has carried the commands of another session; make a new one for each")]
    Reused,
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
    /// GGRS went back to a frame that it had confirmed, and would soon panic. The match cannot go on.
    #[error("GGRS went back to the confirmed frame {frame}: the peers disagree on when a player left")]
    #[non_exhaustive]
    DisputedDisconnect {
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
