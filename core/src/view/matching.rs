//! Pairs the things of two sets that have equal keys, by nearest neighbour where a key is shared.
//!
//! It takes O(n log n) time, and no memory beyond the list that it is given.

use bytemuck::{Pod, Zeroable};

use crate::{Fx, Vec2};

/// A partner is looked for among those within this many places of the same rank from left to right. That is all of
/// them in a small group, and keeps the work for a large one linear.
const SEARCH_RANKS: usize = 32;

const NEW: u32 = 1;
const SETTLED: u32 = 2;
const PAIRED: u32 = 4;

/// A member of the old set or the new.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    key: u64,
    point: Vec2,
    pub(super) index: u32,
    flags: u32,
}

impl Candidate {
    pub(super) fn old(index: u32, key: u64, point: Vec2) -> Self {
        Self { key, point, index, flags: 0 }
    }

    pub(super) fn new(index: u32, key: u64, point: Vec2) -> Self {
        Self { key, point, index, flags: NEW }
    }

    /// Two that are both settled are never paired.
    pub(super) fn settled_if(self, is_settled: bool) -> Self {
        Self { flags: self.flags | if is_settled { SETTLED } else { 0 }, ..self }
    }

    pub(super) fn is_new(&self) -> bool {
        self.flags & NEW != 0
    }

    pub(super) fn is_paired(&self) -> bool {
        self.flags & PAIRED != 0
    }
}

/// Calls `found` with the old index and the new of each pair, and marks both as paired. It reorders `candidates`.
pub(super) fn pair(candidates: &mut [Candidate], mut found: impl FnMut(u32, u32)) {
    candidates.sort_unstable_by_key(|one| (one.key, one.is_new(), one.point.x, one.point.y, one.index));
    for group in candidates.chunk_by_mut(|a, b| a.key == b.key) {
        let (old, new) = group.split_at_mut(group.partition_point(|one| !one.is_new()));
        // The smaller set chooses, so that one with no counterpart cannot take another's.
        if old.len() <= new.len() {
            pair_nearest(old, new, &mut found);
        } else {
            pair_nearest(new, old, |new, old| found(old, new));
        }
    }
}

fn pair_nearest(few: &mut [Candidate], many: &mut [Candidate], mut found: impl FnMut(u32, u32)) {
    if few.is_empty() {
        return;
    }
    // A formation that moved by more than half its spacing would pair off by one, so the move of its centroid is taken
    // out first. With members missing, the centroids are not comparable.
    let shift = if few.len() == many.len() { centroid(many) - centroid(few) } else { Vec2::ZERO };
    let (few_len, many_len) = (few.len() as u64, many.len() as u64);
    for (rank, one) in (0..).zip(few) {
        let middle = (rank * many_len / few_len) as usize;
        let nearby = middle.saturating_sub(SEARCH_RANKS)..many.len().min(middle + SEARCH_RANKS + 1);
        let free = many[nearby].iter_mut().filter(|other| !other.is_paired() && other.flags & one.flags & SETTLED == 0);
        let expected = one.point + shift;
        if let Some(other) = free.min_by_key(|other| (other.point - expected).length_squared()) {
            one.flags |= PAIRED;
            other.flags |= PAIRED;
            found(one.index, other.index);
        }
    }
}

fn centroid(group: &[Candidate]) -> Vec2 {
    let mean = |part: fn(&Candidate) -> Fx| {
        let sum: i128 = group.iter().map(|one| i128::from(part(one).to_bits())).sum();
        Fx::from_bits((sum / group.len() as i128) as i64)
    };
    Vec2::new(mean(|one| one.point.x), mean(|one| one.point.y))
}
