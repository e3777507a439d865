//! Why a map was refused, and where.

use std::fmt::Display;

pub(crate) type Result<T> = std::result::Result<T, ImportError>;

/// Why a map was refused. The message names the file, and then the level, layer or object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ImportError {
    kind: ImportErrorKind,
    message: String,
}

/// The kinds of [`ImportError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// The map, or a file that it refers to, cannot be read.
    Unreadable,
    /// A file is damaged, or holds a shape that the engine refuses.
    Invalid,
    /// The map is sound, but uses something that cannot be imported.
    Unsupported,
    /// The map is past a limit of size or nesting.
    TooLarge,
    /// The scale is out of range, or a [`Select`](crate::Select) names something that the map does not have.
    BadOption,
}

impl ImportError {
    /// What kind of trouble it is.
    pub fn kind(&self) -> ImportErrorKind {
        self.kind
    }
}

impl ImportErrorKind {
    pub(crate) fn error(self, message: impl Display) -> ImportError {
        ImportError { kind: self, message: message.to_string() }
    }
}

pub(crate) fn invalid(message: impl Display) -> ImportError {
    ImportErrorKind::Invalid.error(message)
}

pub(crate) fn unsupported(message: impl Display) -> ImportError {
    ImportErrorKind::Unsupported.error(message)
}

/// Runs `work`, and puts `place` before the message of its error.
pub(crate) fn within<T>(place: impl Display, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.kind.error(format_args!("{place}: {error}")))
}
