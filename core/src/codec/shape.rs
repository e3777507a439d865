//! What a value is made of, apart from its numbers.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::walk::{Done, Kind, Named, Sink, Step, Token, walk};
use super::{Cause, FieldError, mix};

/// A hash of what each piece of a value's encoding means: the type of the piece, and the name and position of every
/// field, variant and newtype that leads to it. Bytes that a changed type misreads give a value of another shape.
///
/// It follows the value and not the type, so a change to a part that the bytes do not hold, such as a new last variant,
/// leaves it alone. Saved states hold it, so it must never change.
pub(crate) fn shape(root: &str, value: &impl Serialize) -> Result<u32, FieldError> {
    let mut shape = Shape { sum: 0 };
    walk::<dyn Sink, _>(&mut shape, root, value).map(|()| (shape.sum >> 32) as u32)
}

/// A place is a hash of a path without the indices of lists and maps. With a sum over those, their order cannot matter.
struct Shape {
    sum: u64,
}

impl Sink for Shape {
    fn token(&mut self, place: u64, kind: Kind, _: Token) -> Done {
        if kind != Kind::Content {
            self.sum = self.sum.wrapping_add(mix(place, kind as u64));
        }
        Ok(())
    }

    fn open(&mut self, place: u64, named: Named) -> u64 {
        named.variant.map_or(place, |(index, name)| xxh3_64_with_seed(name.as_bytes(), mix(place, index.into())))
    }

    fn enter(&mut self, place: u64, step: Step, _: &'static str) -> u64 {
        match step {
            Step::Field(index, name) => xxh3_64_with_seed(name.as_bytes(), mix(place, index as u64)),
            Step::Newtype(name) => xxh3_64_with_seed(name.as_bytes(), place),
            Step::Position(index) | Step::Element(index) => mix(place, index as u64),
            Step::Item(_) | Step::Key(_) | Step::Content => mix(place, u64::MAX),
            Step::Value(_) => mix(place, u64::MAX - 1),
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
