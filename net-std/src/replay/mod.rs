//! Replay files: recording, playback, and tracing a desync to its frame and field.
//!
//! A [`Recorder`] writes a match as it goes. [`Replay`] reads one without knowing its game. With the game,
//! [`Playback`] shows any frame or lets the user take over from it, [`verify`] checks the file against a clean run, and [`diff`] compares two files.
//! [`explain`] compares one with the other side's evidence that it holds. A [`Save`] is a replay of one frame, from
//! which a match goes on later.

mod compare;
mod crash;
mod cursor;
mod excerpt;
mod file;
mod format;
mod header;
mod playback;
mod reader;
mod recent;
mod recorder;
mod rows;
mod save;
mod save_file;
mod take_over;
mod version_1;

use std::io;

pub use compare::{Comparison, Divergence, Verdict, diff, explain, verify};
pub(crate) use crash::SharedWriter;
pub(crate) use cursor::Cursor;
pub use file::create_file;
pub use format::{FORMAT_VERSION, MAX_FILE_BYTES};
pub use header::{Header, Mismatch};
pub use playback::Playback;
pub use reader::{Ending, Replay};
pub(crate) use recent::{Recent, RecentLink, Recents, lock};
pub use recorder::Recorder;
pub(crate) use recorder::{clip, portable_state, write_clips};
pub(crate) use rows::Rows;
pub use save::Save;

/// Why a replay or a save could not be written, read or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The game refused the setup or a keyframe, or a frame was out of range.
    #[error(transparent)]
    Sim(#[from] tickback::SimError),
    /// The file does not start like a replay.
    #[error("this is not a Tickback replay")]
    NotAReplay,
    /// The file comes from a later release.
    #[error("the replay has format version {found}, and this release reads up to {supported}; upgrade Tickback")]
    #[non_exhaustive]
    NewerFormat {
        /// The version in the file.
        found: u16,
        /// The latest version that this release reads.
        supported: u16,
    },
    /// Nothing in the file can be played.
    #[error("the replay is unusable: {0}")]
    Unusable(&'static str),
    /// A size limit was reached.
    #[error("{what} is larger than the limit of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// What was too large.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// The replay is of another game.
    #[error("the replay is of the game {found:?}, not {expected:?}")]
    #[non_exhaustive]
    OtherGame {
        /// The game in the header.
        found: String,
        /// The game that was to play it.
        expected: &'static str,
    },
    /// Two replays cannot be compared, because different results are to be expected.
    #[error("the replays cannot be compared: {0}")]
    Incomparable(Mismatch),
    /// A file holds no match that could be resumed.
    #[error("the match cannot be resumed: {0}")]
    CannotResume(&'static str),
    /// A save would not play on as it did when it was made.
    #[error("the match cannot be resumed: it was {0}")]
    OtherBuild(Mismatch),
    /// A machine was told to save before the match had begun, or before its state had come.
    #[error("there is nothing to save: this machine does not have the match's state yet")]
    NothingToSave,
    /// The timeline moved on too far between two calls to the recorder, or is another one.
    #[error("the timeline does not hold frame {0}, which the recorder needs next; record after every confirmation")]
    Gap(u32),
    /// A playback was told to retry while it showed the recording.
    #[error("there is nothing to retry; take over the replay first")]
    NotTakenOver,
    /// A kill-cam was told to play before it was given a match.
    #[error("the kill-cam follows no match; call follow, record or record_tick first")]
    NotFollowing,
    /// A kill-cam was given a match that its own simulation cannot play.
    #[error("the kill-cam was made for other assets or another setup than its match has; make a new one")]
    OtherMatch,
    /// A kill-cam's speed makes no sense.
    #[error("the kill-cam's speed is {found}, outside 0 to {max}")]
    #[non_exhaustive]
    Speed {
        /// The speed given.
        found: f32,
        /// The most that would do.
        max: f32,
    },
}
