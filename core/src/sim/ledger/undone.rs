//! The events that rollbacks have undone, in a sorted array for binary search.
//!
//! A match leaves a tombstone. It always takes the first live event of a key and frame, so the tombstones are a prefix
//! of that run, and one search skips them however many events share the key.

use super::visit;
use crate::sim::slots::Slots;

#[derive(Clone, Copy)]
pub(in crate::sim) struct UndoneEvent {
    key: u64,
    frame: u32,
    order: u64,
    /// Its node in the slab, or `TOMBSTONE`.
    node: u32,
}

const TOMBSTONE: u32 = u32::MAX;

impl UndoneEvent {
    pub(in crate::sim) const NONE: Self = Self::new(0, 0, 0, TOMBSTONE);

    pub(super) const fn new(key: u64, frame: u32, order: u64, node: u32) -> Self {
        Self { key, frame, order, node }
    }

    fn is_live(&self) -> bool {
        visit();
        self.node != TOMBSTONE
    }
}

pub(super) struct UndoneEvents<'s> {
    /// The first `len` are in use, by rising key, frame and order.
    sorted: Slots<'s, UndoneEvent>,
    len: usize,
}

impl<'s> UndoneEvents<'s> {
    pub(super) fn new(sorted: Slots<'s, UndoneEvent>) -> Self {
        Self { sorted, len: 0 }
    }

    /// Adds events, and drops the tombstones. Each live event has a node of the slab, so borrowed room as long as the
    /// slab always holds them.
    pub(super) fn extend(&mut self, new: impl Iterator<Item = UndoneEvent>) {
        self.retain(UndoneEvent::is_live);
        for event in new {
            self.sorted.grow(self.len + 1, || UndoneEvent::NONE);
            self.sorted[self.len] = event;
            self.len += 1;
        }
        self.sorted[..self.len].sort_unstable_by_key(|event| {
            visit();
            (event.key, event.frame, event.order)
        });
    }

    /// Removes the event with this key that is nearest to `frame`, and of those the first emitted. Returns its node.
    pub(super) fn take_match(&mut self, key: u64, frame: u32, tolerance: u32) -> Option<u32> {
        let at_distance = |distance| {
            let frames = [frame.checked_sub(distance), frame.checked_add(distance).filter(|_| distance > 0)];
            let found = frames.into_iter().filter_map(|frame| self.first_live(key, frame?));
            found.min_by_key(|&index| self.sorted[index].order)
        };
        let index = (0..=tolerance).filter(|_| self.len > 0).find_map(at_distance)?;
        Some(core::mem::replace(&mut self.sorted[index].node, TOMBSTONE))
    }

    fn first_live(&self, key: u64, frame: u32) -> Option<usize> {
        let sorted = &self.sorted[..self.len];
        let index = sorted.partition_point(|event| (event.key, event.frame, event.is_live()) < (key, frame, true));
        sorted.get(index).filter(|event| (event.key, event.frame) == (key, frame)).map(|_| index)
    }

    /// Removes the events of the frames before `frame`, and returns their nodes in order of emission.
    pub(super) fn expire(&mut self, frame: u32) -> impl Iterator<Item = u32> {
        self.retain(UndoneEvent::is_live);
        let expired = self.retain(|event| event.frame >= frame);
        expired.sort_unstable_by_key(|event| event.order);
        expired.iter().map(|event| event.node)
    }

    /// Keeps those that are `wanted`, still sorted, and returns the rest.
    fn retain(&mut self, wanted: impl Fn(&UndoneEvent) -> bool) -> &mut [UndoneEvent] {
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
