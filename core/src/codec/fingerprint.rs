//! Checks of a value's types rather than its numbers: a fingerprint of its schema, and a search for floats.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sink::{Container, Done, Sink, Step};
use super::token::{Kind, Token};
use super::walk::walk;
use super::{Cause, FieldError, mix};

/// A hash of what each piece of a value's encoding means: the type of the piece, and the name and position of every
/// field, variant and newtype that leads to it. Bytes that a changed type misreads give another fingerprint.
///
/// It follows the value and not the type, so a change to a part that the bytes do not hold, such as a new last variant,
/// leaves it alone. Saved states hold it, so it must never change.
pub(crate) fn fingerprint(root: &str, value: &impl Serialize) -> Result<u32, FieldError> {
    let mut fingerprint = Fingerprint { sum: 0 };
    walk::<dyn Sink, _>(&mut fingerprint, root, value).map(|()| (fingerprint.sum >> 32) as u32)
}

/// The context is a hash of the path, without the indices of lists and maps. The sum makes their order irrelevant.
struct Fingerprint {
    sum: u64,
}

impl Sink for Fingerprint {
    fn token(&mut self, context: u64, kind: Kind, _: Token) -> Done {
        if kind != Kind::Content {
            self.sum = self.sum.wrapping_add(mix(context, kind as u64));
        }
        Ok(())
    }

    fn open(&mut self, context: u64, container: Container) -> u64 {
        container
            .variant
            .map_or(context, |(index, name)| xxh3_64_with_seed(name.as_bytes(), mix(context, index.into())))
    }

    fn enter(&mut self, context: u64, step: Step, _: &'static str) -> u64 {
        match step {
            Step::Field(index, name) => xxh3_64_with_seed(name.as_bytes(), mix(context, index as u64)),
            Step::Newtype(name) => xxh3_64_with_seed(name.as_bytes(), context),
            Step::Position(index) | Step::Element(index) => mix(context, index as u64),
            Step::Item(_) | Step::Key(_) | Step::Content => mix(context, u64::MAX),
            Step::Value(_) => mix(context, u64::MAX - 1),
        }
    }
}

/// Fails at the first float in a value.
pub(crate) fn refuse_floats(root: &str, value: &impl Serialize) -> Done {
    walk::<dyn Sink, _>(&mut NoFloats, root, value)
}

struct NoFloats;

impl Sink for NoFloats {
    fn token(&mut self, _: u64, kind: Kind, _: Token) -> Done {
        if matches!(kind, Kind::F32 | Kind::F64) { Err(Cause::Float.into()) } else { Ok(()) }
    }
}
