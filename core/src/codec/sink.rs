//! [`Sink`], the visitor that [`walk`](super::walk::walk) drives, and what it is told about each part of a value.

use core::fmt::{self, Display};

use super::order::Order;
use super::token::{Kind, Token};
use super::{FieldError, MAX_NESTING};

pub(super) type Done = Result<(), FieldError>;

/// One segment of a path, from a value to one of its parts.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Field(usize, &'static str),
    /// Of a tuple struct or a tuple variant.
    Position(usize),
    /// Of a tuple or an array.
    Element(usize),
    /// Of a list.
    Item(usize),
    Key(usize),
    Value(usize),
    Newtype(&'static str),
    /// What a `Some` or a newtype variant holds.
    Content,
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Field(_, name) => write!(f, ".{name}"),
            Self::Position(index) => write!(f, ".{index}"),
            Self::Element(index) | Self::Item(index) => write!(f, "[{index}]"),
            Self::Key(index) => write!(f, "[{index}].key"),
            Self::Value(index) => write!(f, "[{index}].value"),
            Self::Newtype(_) | Self::Content => Ok(()),
        }
    }
}

/// A struct or a variant.
#[derive(Clone, Copy)]
pub(super) struct Container {
    pub(super) type_name: &'static str,
    /// As serde has it, after any renaming.
    pub(super) name: &'static str,
    pub(super) variant: Option<(u32, &'static str)>,
    /// The number of fields, if they have no names. `skip_serializing_if` shows only here.
    pub(super) positions: Option<usize>,
}

/// A sink's state for a collection whose order is not fixed. The walk holds it, so the sink needs no stack of its own.
#[derive(Default)]
pub(super) struct Group {
    /// What the sink needs to resume the enclosing value.
    pub(super) outer: u64,
    /// An accumulator over the entries.
    pub(super) sum: u64,
}

/// Visits the parts of a value. A *context* is a number of the sink's choosing, such as a depth or a hash of the path,
/// which the walk passes from a value down to its parts.
pub(super) trait Sink {
    /// Takes a leaf of the encoding.
    fn token(&mut self, _context: u64, _kind: Kind, _token: Token) -> Done {
        Ok(())
    }

    /// Starts a struct or a variant, and returns the context of its fields.
    fn open(&mut self, context: u64, _container: Container) -> u64 {
        context
    }

    /// Starts a field, an element, a key or a value, and returns its context.
    fn enter(&mut self, context: u64, _step: Step, _type_name: &'static str) -> u64 {
        context
    }

    /// Starts a collection whose order is not fixed. With `Some`, `end_entry` follows each entry, and then `end_group`.
    fn begin_group(&mut self, _order: Order) -> Option<Group> {
        None
    }

    fn end_entry(&mut self, _group: &mut Group) {}

    fn end_group(&mut self, _group: Group) {}

    /// Whether the walk may pass over arrays and lists of plain numbers.
    fn skips_numbers(&self) -> bool {
        false
    }

    /// Handles a part that cannot be serialised. With `Ok`, the walk goes on with the rest of the value.
    fn on_error(&mut self, error: FieldError) -> Done {
        Err(error)
    }

    fn max_depth(&self) -> u32 {
        MAX_NESTING
    }
}
