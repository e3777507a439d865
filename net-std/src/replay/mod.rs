//! Replay files: recording, playback, and tracing a desync to its frame and field.
//!
//! A [`Recorder`] writes a match as it goes. [`Replay`] reads one without knowing its game. With the game,
//! [`Playback`] shows any frame, [`verify`] checks the file against a clean run, and [`diff`] compares two files.
//! [`explain`] compares one with the other side's evidence that it holds.

mod compare;
mod crash;
mod file;
mod format;
mod header;
mod playback;
mod reader;
mod recorder;
mod rows;
mod version_1;

use std::io;

pub use compare::{Comparison, Divergence, Verdict, diff, explain, verify};
pub(crate) use crash::SharedWriter;
pub use file::create_file;
pub use format::{FORMAT_VERSION, MAX_FILE_BYTES};
pub use header::{Header, Mismatch};
pub use playback::Playback;
pub use reader::{Ending, Replay};
pub use recorder::Recorder;
pub(crate) use recorder::{clip, portable_state, write_clips};
pub(crate) use rows::Rows;

/// Why a replay could not be written, read or played.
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
    /// The timeline moved on too far between two calls to the recorder, or is another one.
    #[error("the timeline does not hold frame {0}, which the recorder needs next; record after every confirmation")]
    Gap(u32),
}
