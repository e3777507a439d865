//! Which field of a value cannot be stored, and why.

use core::fmt::{self, Display, Write};

use super::{MAX_EMPTY_ITEMS, MAX_NESTING};

/// A field of a game's state, setup, command or assets that Tickback cannot use. It prints the field, the cause and the
/// cure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FieldError {
    // Together these stay under the 128 bytes from which Clippy objects to an error in a user's `Result`.
    path: Text<68>,
    /// The field's type, or the message of its own `Serialize` or `Deserialize`.
    detail: Text<47>,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    UnknownLength,
    Skipped,
    SelfDescribing,
    /// A field is written but not read, or read but not written.
    OneWay,
    TooDeep,
    TooLarge,
    TooManyEmptyItems,
    TooLong,
    Float,
    /// The bytes are not those of the type.
    Malformed,
    /// The bytes decode, to another value.
    Altered,
    /// The type's own `Serialize` failed.
    Unwritable,
    /// The type's own `Deserialize` failed.
    Rejected,
}

impl FieldError {
    /// Where the field is, such as `game.chests[2].loot`. The middle of a long path is cut to `…`.
    pub fn path(&self) -> &str {
        self.path.as_str()
    }

    pub(crate) fn cause(&self) -> Cause {
        self.cause
    }

    /// Puts a step in front of the path. Paths are built as an error returns, so they cost nothing until one does.
    #[cold]
    pub(crate) fn within(mut self, step: impl Display) -> Self {
        /// The start of a path names the game's field, and the end the part at fault.
        const KEPT_END_BYTES: usize = 32;
        let whole = Text::<255>::of(format_args!("{step}{}", self.path()));
        let whole = whole.as_str();
        self.path = if whole.len() <= self.path.bytes.len() {
            Text::of(whole)
        } else {
            let start = &whole[..whole.floor_char_boundary(self.path.bytes.len() - KEPT_END_BYTES - '…'.len_utf8())];
            let end = &whole[whole.ceil_char_boundary(whole.len() - KEPT_END_BYTES)..];
            Text::of(format_args!("{}…{end}", start.trim_end_matches('…')))
        };
        self
    }

    /// Names the type at fault, without its modules, unless a type further in has been named.
    #[cold]
    pub(super) fn of_type(mut self, type_name: &str) -> Self {
        // A type that serde's derive made up would mean nothing to the reader.
        if self.detail.len == 0 && !type_name.contains("::__") {
            let words = type_name.trim_start_matches('&').split_inclusive(['<', ' ', '(', '[', '&']);
            words.for_each(|word| self.detail.push(word.rsplit("::").next().unwrap_or(word)));
        }
        self
    }
}

impl From<Cause> for FieldError {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self { path: Text::EMPTY, detail: Text::EMPTY, cause }
    }
}

impl Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.path())?;
        if self.detail.len > 0 {
            write!(f, " ({})", self.detail.as_str())?;
        }
        f.write_str(match self.cause {
            Cause::UnknownLength => {
                " cannot be stored: it uses #[serde(flatten)], or is a list or map that does not give its length first; \
                 use a plain field or a collection"
            }
            Cause::Skipped => " cannot be stored: the bytes have no way to show #[serde(skip_serializing_if)]; remove it",
            Cause::SelfDescribing => {
                " cannot be read back: it needs a self-describing format, as #[serde(untagged)], #[serde(tag)] and JSON \
                 values do; use a plain enum or struct"
            }
            Cause::OneWay => {
                " is only written or only read, as with #[serde(skip_serializing)] or #[serde(skip_deserializing)]; do \
                 both or neither"
            }
            Cause::TooDeep => return write!(f, " is nested too deeply; the limit is {MAX_NESTING} levels"),
            Cause::TooLarge => " is too large to decode on the stack, with what it is nested in; keep its bulk in a Vec",
            Cause::TooManyEmptyItems => return write!(f, " has more than {MAX_EMPTY_ITEMS} items that hold no data"),
            Cause::TooLong => " encodes to more than 1 MiB, which needs the feature `alloc`",
            Cause::Float => " is a float, and results of floats can differ between machines; use Fx or an integer",
            Cause::Malformed => " cannot be read back: its Deserialize does not read what its Serialize writes",
            Cause::Altered => " is read back as another value than was written",
            Cause::Unwritable => " cannot be stored: its own Serialize refuses",
            Cause::Rejected => " cannot be read back: its own Deserialize refuses",
        })
    }
}

impl fmt::Debug for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for FieldError {}

impl serde::ser::Error for FieldError {
    fn custom<T: Display>(message: T) -> Self {
        Self { detail: Text::of(message), ..Cause::Unwritable.into() }
    }
}

impl serde::de::Error for FieldError {
    fn custom<T: Display>(message: T) -> Self {
        Self { detail: Text::of(message), ..Cause::Rejected.into() }
    }
}

/// Text that is cut to `N` bytes, at most 255. Unlike a `heapless::String` it is `Copy`, as `SimError` must be.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Text<const N: usize> {
    bytes: [u8; N],
    len: u8,
}

impl<const N: usize> Text<N> {
    const EMPTY: Self = Self { bytes: [0; N], len: 0 };

    fn of(shown: impl Display) -> Self {
        const { assert!(N <= u8::MAX as usize) };
        let mut text = Self::EMPTY;
        // Only a faulty `Display` can fail, and what it wrote is still worth showing.
        let _ = write!(text, "{shown}");
        text
    }

    /// Appends what fits. A message may quote untrusted bytes, so control characters become spaces.
    fn push(&mut self, piece: &str) {
        for letter in piece.chars().map(|letter| if letter.is_control() { ' ' } else { letter }) {
            let Some(room) = self.bytes[usize::from(self.len)..].get_mut(..letter.len_utf8()) else { break };
            self.len += letter.encode_utf8(room).len() as u8;
        }
    }

    fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default()
    }
}

impl<const N: usize> Write for Text<N> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.push(piece);
        Ok(())
    }
}
