//! The results of a query that can have many.

use core::ops::Deref;

use crate::{Fx, Hit, Party, ShapeId};

/// A result with a place in its query's order. No two results of one query have the same: a past cast can meet two
/// shapes that have held one slot in turn, and their generations tell them apart.
pub(crate) trait Ranked {
    type Rank: Ord;

    fn rank(&self) -> Self::Rank;
}

impl Ranked for Hit {
    type Rank = (Fx, ShapeId);

    fn rank(&self) -> (Fx, ShapeId) {
        (self.distance, self.target.shape)
    }
}

impl Ranked for Party {
    type Rank = ShapeId;

    fn rank(&self) -> ShapeId {
        self.shape
    }
}

/// A list that a query fills. The trees give results in no set order, and the list puts them in order of rank.
pub(crate) trait Results<T> {
    /// Runs `search`, which reports each result once.
    fn gather(search: impl FnOnce(&mut dyn FnMut(T))) -> Self;
}

impl<T: Ranked, const N: usize> Results<T> for Found<T, N> {
    fn gather(search: impl FnOnce(&mut dyn FnMut(T))) -> Self {
        let mut found = Self::new();
        search(&mut |item| found.offer(item, T::rank));
        found
    }
}

#[cfg(feature = "alloc")]
impl<T: Ranked> Results<T> for alloc::vec::Vec<T> {
    fn gather(search: impl FnOnce(&mut dyn FnMut(T))) -> Self {
        let mut all = Self::new();
        search(&mut |item| all.push(item));
        all.sort_unstable_by_key(T::rank);
        debug_assert!(all.is_sorted_by(|a, b| a.rank() < b.rank()), "a tie would show the trees' history");
        all
    }
}

/// The first `N` results of a query, in its order. It reads as a slice, and does not borrow the world.
///
/// It needs no allocator. Where a cut list would be a bug, use the query's `_vec` form, which returns every result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found<T, const N: usize> {
    items: heapless::Vec<T, N>,
    dropped: u32,
}

impl<T, const N: usize> Found<T, N> {
    pub(crate) fn new() -> Self {
        Self { items: heapless::Vec::new(), dropped: 0 }
    }

    /// How many later results there was no room for.
    pub fn dropped(&self) -> u32 {
        self.dropped
    }

    /// Keeps `item` if its rank is among the `N` lowest so far.
    pub(crate) fn offer<K: Ord>(&mut self, item: T, rank: impl Fn(&T) -> K) {
        let own = rank(&item);
        let place = self.items.partition_point(|other| rank(other) < own);
        self.dropped += u32::from(self.items.is_full());
        if place < N {
            self.items.truncate(N - 1);
            let inserted = self.items.insert(place, item);
            debug_assert!(inserted.is_ok(), "the truncation leaves room");
        }
    }
}

impl<T, const N: usize> Deref for Found<T, N> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, const N: usize> IntoIterator for Found<T, N> {
    type Item = T;
    type IntoIter = FoundIter<T, N>;
    fn into_iter(self) -> Self::IntoIter {
        FoundIter(self.items.into_iter())
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a Found<T, N> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

/// The results in a [`Found`], by value.
#[derive(Clone, Debug)]
pub struct FoundIter<T, const N: usize>(heapless::vec::IntoIter<T, N, usize>);

impl<T, const N: usize> Iterator for FoundIter<T, N> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}
