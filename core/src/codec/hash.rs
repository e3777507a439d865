//! Hashes that are the same on every machine, whatever the order of a map. They allocate nothing.
//!
//! The encoding goes through xxh3. Each entry of a map or a hash set is hashed on its own, and the sum of those hashes
//! stands for the entries: addition commutes, so no sorting is needed.

use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use super::order::Order;
use super::sink::{Container, Done, Group, Sink, Step};
use super::token::{Kind, Token};
use super::walk::walk;
use super::{Cause, FieldError, MAX_NESTING};

/// The hash of `prefix` and then of a game's state. It cannot fail: a part that cannot be serialised adds its path
/// instead, and the parts after it still count.
pub(crate) fn checksum(prefix: &impl Serialize, state: &impl Serialize) -> u64 {
    let mut hasher = Hasher::new(Mode::Checksum);
    let walked = walk::<dyn Sink, _>(&mut hasher, "", prefix).and(walk::<dyn Sink, _>(&mut hasher, "", state));
    debug_assert!(walked.is_ok(), "a checksum goes on past every fault");
    hasher.stream.digest()
}

/// The hash of a value that is never decoded, and so may use any part of serde. Replays hold it, so for a value that
/// postcard writes in full and in a fixed order, it must stay xxh3 of those bytes.
pub(crate) fn hash_stable(root: &str, value: &impl Serialize) -> Result<u64, FieldError> {
    let mut hasher = Hasher::new(Mode::Bytes);
    walk::<dyn Sink, _>(&mut hasher, root, value)?;
    if hasher.is_plain { Ok(hasher.stream.digest()) } else { hash_labelled(root, value) }
}

/// A hash that covers names and types too. Without them, two variants of an untagged enum can give the same bytes, as
/// the JSON numbers 1 and -1 do.
pub(crate) fn hash_labelled(root: &str, value: &impl Serialize) -> Result<u64, FieldError> {
    let mut hasher = Hasher::new(Mode::Labelled);
    walk::<dyn Sink, _>(&mut hasher, root, value).map(|()| hasher.stream.digest())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Of a state: it goes on past every error.
    Checksum,
    /// Of the encoding alone.
    Bytes,
    /// Of the encoding, with the names and types of its parts.
    Labelled,
}

struct Hasher {
    mode: Mode,
    stream: Xxh3Default,
    /// The hash so far of the innermost open entry.
    entry: u64,
    open_groups: u32,
    /// Whether all that was hashed is exactly postcard's bytes: there was no unordered collection and no error.
    is_plain: bool,
}

impl Hasher {
    fn new(mode: Mode) -> Self {
        Self { mode, stream: Xxh3Default::new(), entry: 0, open_groups: 0, is_plain: true }
    }

    fn add(&mut self, bytes: &[u8]) {
        if self.open_groups == 0 {
            self.stream.update(bytes);
        } else {
            self.entry = xxh3_64_with_seed(bytes, self.entry);
        }
    }

    /// Adds a name. The depth goes in too, to show where a list of unknown length ends.
    fn label(&mut self, depth: u64, name: &str) {
        if self.mode == Mode::Labelled {
            self.add(&xxh3_64_with_seed(name.as_bytes(), depth).to_le_bytes());
        }
    }
}

/// The context is the depth.
impl Sink for Hasher {
    fn token(&mut self, _: u64, kind: Kind, token: Token) -> Done {
        if self.mode == Mode::Labelled && kind != Kind::Content {
            self.add(&[kind as u8]);
        }
        self.add(token.bytes(&mut [0; _]));
        Ok(())
    }

    fn open(&mut self, depth: u64, container: Container) -> u64 {
        if let Some((_, variant)) = container.variant {
            self.label(depth, variant);
        }
        depth
    }

    fn enter(&mut self, depth: u64, step: Step, _: &'static str) -> u64 {
        self.label(depth, if let Step::Field(_, name) | Step::Newtype(name) = step { name } else { "" });
        depth + 1
    }

    fn begin_group(&mut self, _: Order) -> Option<Group> {
        self.is_plain = false;
        self.open_groups += 1;
        Some(Group { outer: core::mem::take(&mut self.entry), sum: 0 })
    }

    fn end_entry(&mut self, group: &mut Group) {
        group.sum = group.sum.wrapping_add(core::mem::take(&mut self.entry));
    }

    fn end_group(&mut self, group: Group) {
        self.open_groups -= 1;
        self.entry = group.outer;
        self.add(&group.sum.to_le_bytes());
    }

    fn on_error(&mut self, error: FieldError) -> Done {
        if self.mode != Mode::Checksum && error.cause() == Cause::Unwritable {
            return Err(error);
        }
        self.is_plain = false;
        self.add(error.path().as_bytes());
        Ok(())
    }

    /// Assets are trusted and must be hashed in full, so they have no limit. A state past the limit has already failed
    /// its tick.
    fn max_depth(&self) -> u32 {
        if self.mode == Mode::Checksum { MAX_NESTING } else { u32::MAX }
    }
}
