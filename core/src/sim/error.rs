//! What simulations and timelines refuse.

use core::ops::RangeInclusive;

use crate::{Error, FieldError};

/// Why a [`Simulation`](crate::Simulation) or a [`Timeline`](crate::Timeline) refused a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// The world, its storage or the game's [`start`](crate::Game::start) refused.
    #[error(transparent)]
    Core(#[from] Error),
    /// A number was outside its limits.
    #[error("{what} {value} is outside {min}..={max}")]
    #[non_exhaustive]
    OutOfRange {
        /// What the number stands for.
        what: &'static str,
        /// The number given.
        value: usize,
        /// The least that would do.
        min: usize,
        /// The most that would do.
        max: usize,
    },
    /// One more unconfirmed frame would overwrite a state that a rollback may need.
    #[error("all {window} frames of the rollback window are unconfirmed; confirm some before advancing")]
    #[non_exhaustive]
    WindowFull {
        /// The most frames that may be unconfirmed.
        window: u32,
    },
    /// A field of a game's state, setup, command or assets cannot be stored, or cannot be read back.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// A [`Simulate`](crate::Simulate) of your own cannot write what this names. A game gives [`Field`](Self::Field).
    #[error("the game's {0} cannot be serialised")]
    Unserializable(&'static str),
    /// A command does not fit the room that the game gives it.
    #[error("the command encodes to more than the game's COMMAND_BYTES of {limit}, which may be at most 4096")]
    #[non_exhaustive]
    CommandTooLarge {
        /// The game's [`COMMAND_BYTES`](crate::Game::COMMAND_BYTES).
        limit: usize,
    },
    /// The bytes of a frame's [`Inputs`](crate::Inputs) hold a command where none can be.
    #[error("a frame's inputs hold a command for seat {seat}, which is empty, repeated or out of order")]
    #[non_exhaustive]
    MisplacedCommand {
        /// The seat that the command names.
        seat: usize,
    },
    /// A [`Simulate`](crate::Simulate) that cannot load portable bytes was given some.
    #[error("this simulation does not implement Simulate::load, which joining and spectating need")]
    CannotLoad,
    /// The bytes are intact, but do not hold this game's state.
    #[error(
        "the bytes do not hold a state of the game \"{expected}\" as this build defines it; they are another game's, or a field was added or removed"
    )]
    #[non_exhaustive]
    OtherGame {
        /// The [`NAME`](crate::Game::NAME) of the game that tried to load them.
        expected: &'static str,
    },
    /// The bytes hold this game's state in another layout.
    #[error("the bytes hold version {found} of the game's state, and this build has STATE_VERSION {expected}")]
    #[non_exhaustive]
    OtherStateVersion {
        /// The version in the bytes.
        found: u32,
        /// The game's [`STATE_VERSION`](crate::Game::STATE_VERSION).
        expected: u32,
    },
    /// The bytes hold this version of the game's state, but were written from other fields, and would be misread.
    #[error(
        "the game's state has changed since these bytes were written, though both have STATE_VERSION {version}: a field \
         or variant was moved, renamed or given another type; undo that, or keep the old name with #[serde(rename)]"
    )]
    #[non_exhaustive]
    OtherStateShape {
        /// The [`STATE_VERSION`](crate::Game::STATE_VERSION) of both.
        version: u32,
    },
}

impl SimError {
    /// Refuses `value` with [`OutOfRange`](Self::OutOfRange) unless it lies in `range`. Only for Tickback's own crates.
    #[doc(hidden)]
    pub fn check_range(what: &'static str, value: usize, range: RangeInclusive<usize>) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Self::OutOfRange { what, value, min: *range.start(), max: *range.end() })
    }
}
