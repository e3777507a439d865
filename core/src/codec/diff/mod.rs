//! Names the fields in which two states differ, with nothing from their types but `Serialize`.
//!
//! A value is flattened into leaves, each a path such as `game.wrestlers[2].charge` and a value as text.

mod flatten;

use core::fmt;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use flatten::{Text, for_each_leaf};

/// One field that differs between two states. It prints as `game.wrestlers[2].charge: 0.5 vs 0.52`.
///
/// Paths are cut at 160 bytes and values at 48, with `…` to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    path: Text<160>,
    left: Option<Text<48>>,
    right: Option<Text<48>>,
}

impl Difference {
    /// The first field, in serialisation order, that differs between two values. It needs no allocator.
    pub fn first(left: &impl Serialize, right: &impl Serialize) -> Option<Self> {
        // Two serialisers cannot be run in step, so bisect on the hash of the first `n` leaves.
        let (all_left, all_right) = (digest(left, usize::MAX), digest(right, usize::MAX));
        if all_left == all_right {
            return None;
        }
        let (mut same, mut different) = (0, all_left.0.max(all_right.0));
        while different - same > 1 {
            let middle = same + (different - same) / 2;
            *(if digest(left, middle) == digest(right, middle) { &mut same } else { &mut different }) = middle;
        }
        let (left_leaf, right_leaf) = (nth_leaf(left, same), nth_leaf(right, same));
        let (path, left, right) = match (left_leaf, right_leaf) {
            (Some((path, id, left)), Some((_, other, right))) if id == other => (path, Some(left), Some(right)),
            // Where two hash maps have different keys, the left one's next entry may only come later on the right.
            (Some((path, id, left)), _) if !has_leaf(right, id) => (path, Some(left), None),
            (_, leaf) => leaf.map(|(path, _, right)| (path, None, Some(right)))?,
        };
        Some(Self { path, left, right })
    }

    /// Every field that differs between two values: those of `left` in order, then those that only `right` has.
    #[cfg(feature = "alloc")]
    pub fn all(left: &impl Serialize, right: &impl Serialize) -> alloc::vec::Vec<Self> {
        use alloc::{collections::BTreeMap, vec::Vec};

        let mut unmatched = BTreeMap::new();
        for_each_leaf(right, &mut |leaf| {
            unmatched.insert(leaf.path_hash, (leaf.value_hash, leaf.value.clone()));
        });
        let mut differences = Vec::new();
        for_each_leaf(left, &mut |leaf| {
            let right = unmatched.remove(&leaf.path_hash);
            if right.as_ref().is_none_or(|(hash, _)| *hash != leaf.value_hash) {
                let (left, right) = (Some(leaf.value.clone()), right.map(|(_, text)| text));
                differences.push(Self { path: leaf.path.clone(), left, right });
            }
        });
        for_each_leaf(right, &mut |leaf| {
            if let Some((_, text)) = unmatched.remove(&leaf.path_hash) {
                differences.push(Self { path: leaf.path.clone(), left: None, right: Some(text) });
            }
        });
        differences
    }

    /// Where the field is, such as `game.wrestlers[2].charge`.
    pub fn path(&self) -> &str {
        self.path.as_str().trim_start_matches('.')
    }

    /// Its value in the first state, or `None` if that has no such field.
    pub fn left(&self) -> Option<&str> {
        self.left.as_ref().map(Text::as_str)
    }

    /// Its value in the second state, or `None` if that has no such field.
    pub fn right(&self) -> Option<&str> {
        self.right.as_ref().map(Text::as_str)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} vs {}", self.path(), self.left().unwrap_or("absent"), self.right().unwrap_or("absent"))
    }
}

/// The number and the hash of a value's leaves, up to `limit` of them.
fn digest(value: &impl Serialize, limit: usize) -> (usize, u64) {
    let (mut count, mut hash) = (0, 0);
    for_each_leaf(value, &mut |leaf| {
        if count < limit {
            count += 1;
            hash = xxh3_64_with_seed(bytemuck::bytes_of(&[leaf.path_hash, leaf.value_hash]), hash);
        }
    });
    (count, hash)
}

fn has_leaf(value: &impl Serialize, path_hash: u64) -> bool {
    let mut found = false;
    for_each_leaf(value, &mut |leaf| found |= leaf.path_hash == path_hash);
    found
}

/// The path, the path's hash and the value of leaf number `n`.
fn nth_leaf(value: &impl Serialize, n: usize) -> Option<(Text<160>, u64, Text<48>)> {
    let (mut count, mut found) = (0, None);
    for_each_leaf(value, &mut |leaf| {
        if count == n {
            found = Some((leaf.path.clone(), leaf.path_hash, leaf.value.clone()));
        }
        count += 1;
    });
    found
}
