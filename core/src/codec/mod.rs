//! A game's own types as bytes and hashes, with errors that name the field.
//!
//! The bytes are postcard's. That crate's own serialiser and deserialiser have no bound on nesting, no notion of a
//! field's path and no order for hash maps, and they skip a field in silence, so they serve only the engine's types.
//!
//! | file | job |
//! |---|---|
//! | `walk` | the serialiser, which hands a value's parts to a visitor |
//! | `sink`, `token`, `order` | that visitor's trait, the leaves that it gets, and which collections are unordered |
//! | `write`, `hash`, `fingerprint` | the sinks that give bytes, a hash, and a hash of the names and types |
//! | `read` | the deserialiser |
//! | `round_trip` | checks that a value's bytes decode to that value |
//! | `coverage` | finds, on each tick, whether a state has parts that no round trip has covered |
//! | `diff` | the fields in which two values differ |
//! | `error` | the path and the cause of a failure |
//! | `stack` | a larger stack for the copies that serde makes of a large value |

mod coverage;
mod diff;
mod error;
mod fingerprint;
mod hash;
mod order;
mod read;
mod round_trip;
mod sink;
pub(crate) mod stack;
mod token;
mod walk;
mod write;

pub(crate) use coverage::Coverage;
pub use diff::Difference;
pub(crate) use error::Cause;
pub use error::FieldError;
pub(crate) use fingerprint::{fingerprint, refuse_floats};
pub(crate) use hash::{checksum, hash_labelled, hash_stable};
pub(crate) use read::{read, read_prefix};
pub(crate) use round_trip::{check_bytes, round_trip};
pub(crate) use write::write;

/// The deepest that a game's state, setup or command may nest. Each field, element, `Some` and newtype is a level, and a
/// `Box` is none.
pub const MAX_NESTING: u32 = 256;

/// The most items, in all of a value's lists and maps, that encode to no bytes. The input's length bounds the others.
const MAX_EMPTY_ITEMS: u32 = 1 << 16;

/// Folds a word into a hash, by Fibonacci hashing and an xor-shift. It is cheap enough to run for every field.
#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash.rotate_left(5) ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 32)
}
