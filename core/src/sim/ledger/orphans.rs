//! The events that rollbacks have undone, as a sorted array that is searched by bisection.
//!
//! Adoption leaves a tombstone. It always takes the first live orphan of a key and frame, so the tombstones are a prefix
//! of that run, and one bisection skips them however many events share the key.

use super::visit;
use crate::sim::slots::Slots;

#[derive(Clone, Copy)]
pub(in crate::sim) struct Orphan {
    key: u64,
    frame: u32,
    order: u64,
    /// Its place in the slab, or `ADOPTED`.
    node: u32,
}

const ADOPTED: u32 = u32::MAX;

impl Orphan {
    pub(in crate::sim) const NONE: Self = Self::new(0, 0, 0, ADOPTED);

    pub(super) const fn new(key: u64, frame: u32, order: u64, node: u32) -> Self {
        Self { key, frame, order, node }
    }

    fn is_live(&self) -> bool {
        visit();
        self.node != ADOPTED
    }
}

pub(super) struct Orphans<'s> {
    /// The first `len` are in use, by rising key, frame and order.
    sorted: Slots<'s, Orphan>,
    len: usize,
}

impl<'s> Orphans<'s> {
    pub(super) fn new(sorted: Slots<'s, Orphan>) -> Self {
        Self { sorted, len: 0 }
    }

    /// Each live orphan has a node of the slab, so borrowed room as long as the slab always holds them.
    pub(super) fn extend(&mut self, new: impl Iterator<Item = Orphan>) {
        self.keep(Orphan::is_live);
        for orphan in new {
            self.sorted.grow(self.len + 1, || Orphan::NONE);
            self.sorted[self.len] = orphan;
            self.len += 1;
        }
        self.sorted[..self.len].sort_unstable_by_key(|orphan| {
            visit();
            (orphan.key, orphan.frame, orphan.order)
        });
    }

    /// Takes the orphan with this key that is nearest to `frame`, and of those the first emitted.
    pub(super) fn adopt(&mut self, key: u64, frame: u32, tolerance: u32) -> Option<u32> {
        let at_distance = |distance| {
            let frames = [frame.checked_sub(distance), frame.checked_add(distance).filter(|_| distance > 0)];
            let found = frames.into_iter().filter_map(|frame| self.first_live(key, frame?));
            found.min_by_key(|&index| self.sorted[index].order)
        };
        let index = (0..=tolerance).filter(|_| self.len > 0).find_map(at_distance)?;
        Some(core::mem::replace(&mut self.sorted[index].node, ADOPTED))
    }

    fn first_live(&self, key: u64, frame: u32) -> Option<usize> {
        let sorted = &self.sorted[..self.len];
        let index = sorted.partition_point(|orphan| (orphan.key, orphan.frame, orphan.is_live()) < (key, frame, true));
        sorted.get(index).filter(|orphan| (orphan.key, orphan.frame) == (key, frame)).map(|_| index)
    }

    /// Takes the orphans of the frames before `frame`, in order of emission.
    pub(super) fn expire(&mut self, frame: u32) -> impl Iterator<Item = u32> {
        self.keep(Orphan::is_live);
        let expired = self.keep(|orphan| orphan.frame >= frame);
        expired.sort_unstable_by_key(|orphan| orphan.order);
        expired.iter().map(|orphan| orphan.node)
    }

    /// Keeps those that are `wanted`, still sorted, and returns the rest.
    fn keep(&mut self, wanted: impl Fn(&Orphan) -> bool) -> &mut [Orphan] {
        let before = core::mem::take(&mut self.len);
        for index in 0..before {
            if wanted(&self.sorted[index]) {
                self.sorted.swap(self.len, index);
                self.len += 1;
            }
        }
        &mut self.sorted[self.len..before]
    }
}
