//! A game's own types as bytes and hashes, with errors that name the field.
//!
//! The bytes are postcard's. That crate's own serialiser and deserialiser have no bound on nesting, no notion of a
//! field's path and no order for hash maps, and they skip a field in silence, so they serve only the engine's types.
//!
//! | file | job |
//! |---|---|
//! | `walk` | the one serialiser, which hands a value's parts to a sink |
//! | `write`, `hash`, `shape` | the sinks that give bytes, a hash, and a hash of the layout |
//! | `read` | the deserialiser |
//! | `round_trip` | proof that a value's bytes give that value back |
//! | `watch` | finds, on each tick, whether a state has parts that no round trip has covered |
//! | `diff` | the fields in which two values differ |
//! | `stack` | room for the copies that serde makes of a large value |

mod diff;
mod error;
mod hash;
mod read;
mod round_trip;
mod shape;
pub(crate) mod stack;
mod walk;
mod watch;
mod write;

pub use diff::Difference;
pub(crate) use error::Cause;
pub use error::FieldError;
pub(crate) use hash::{checksum, hash_labelled, hash_stable};
pub(crate) use read::{read, read_prefix};
pub(crate) use round_trip::{check_bytes, round_trip};
pub(crate) use shape::{refuse_floats, shape};
pub(crate) use watch::Watch;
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
