//! The ledger's entries, in a slab with intrusive doubly linked lists. An entry keeps its place from its first emission
//! to its last report, so room for `n` events holds any `n`, and nothing is ever compacted.

use core::ops::{Index, IndexMut};

use super::{Entry, MAX_EVENTS, visit};
use crate::sim::slots::Slots;

/// The end of a list.
const NIL: u32 = u32::MAX;

pub(in crate::sim) struct Node<E> {
    /// `None` on the free list, which uses only `next`.
    entry: Option<Entry<E>>,
    previous: u32,
    next: u32,
}

impl<E> Node<E> {
    pub(in crate::sim) const FREE: Self = Self { entry: None, previous: NIL, next: NIL };
}

pub(super) struct List {
    first: u32,
    last: u32,
}

impl List {
    pub(super) const EMPTY: Self = Self { first: NIL, last: NIL };

    pub(super) fn first(&self) -> Option<u32> {
        link(self.first)
    }

    pub(super) fn last(&self) -> Option<u32> {
        link(self.last)
    }
}

fn link(node: u32) -> Option<u32> {
    (node != NIL).then_some(node)
}

pub(super) struct Slab<'s, E> {
    nodes: Slots<'s, Node<E>>,
    /// The head of the free list. When it is empty, the nodes in use are exactly the first `len`.
    free: u32,
    len: usize,
}

impl<'s, E> Slab<'s, E> {
    pub(super) fn new(mut nodes: Slots<'s, Node<E>>) -> Self {
        nodes.fill_with(|| Node::FREE);
        Self { nodes, free: NIL, len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The most entries that it can come to hold.
    pub(super) fn capacity(&self) -> usize {
        self.nodes.max_len().min(MAX_EVENTS)
    }

    /// Stores an entry, in no list, unless there is no room.
    pub(super) fn insert(&mut self, entry: Entry<E>) -> Option<u32> {
        if self.len == self.capacity() {
            return None;
        }
        let node = link(self.free).unwrap_or(self.len as u32);
        self.nodes.grow(node as usize + 1, || Node::FREE);
        let Node { entry: vacant, next, .. } = &mut self.nodes[node as usize];
        debug_assert!(vacant.is_none());
        (*vacant, self.free) = (Some(entry), *next);
        self.len += 1;
        Some(node)
    }

    /// Frees a node that is in no list.
    pub(super) fn remove(&mut self, node: u32) -> Option<Entry<E>> {
        let Node { entry, next, .. } = &mut self.nodes[node as usize];
        debug_assert!(entry.is_some());
        (*next, self.free) = (self.free, node);
        self.len -= 1;
        entry.take()
    }

    pub(super) fn next(&self, node: u32) -> Option<u32> {
        visit();
        link(self.nodes[node as usize].next)
    }

    pub(super) fn push_back(&mut self, list: &mut List, node: u32) {
        let pushed = &mut self.nodes[node as usize];
        (pushed.previous, pushed.next) = (list.last, NIL);
        *list.last().map_or(&mut list.first, |last| &mut self.nodes[last as usize].next) = node;
        list.last = node;
    }

    pub(super) fn unlink(&mut self, list: &mut List, node: u32) {
        let Node { previous, next, .. } = self.nodes[node as usize];
        debug_assert!((previous == NIL) == (list.first == node) && (next == NIL) == (list.last == node));
        *link(previous).map_or(&mut list.first, |previous| &mut self.nodes[previous as usize].next) = next;
        *link(next).map_or(&mut list.last, |next| &mut self.nodes[next as usize].previous) = previous;
    }
}

impl<E> Index<u32> for Slab<'_, E> {
    type Output = Entry<E>;

    fn index(&self, node: u32) -> &Entry<E> {
        visit();
        self.nodes[node as usize].entry.as_ref().expect("the lists and the undone set name only nodes in use")
    }
}

impl<E> IndexMut<u32> for Slab<'_, E> {
    fn index_mut(&mut self, node: u32) -> &mut Entry<E> {
        visit();
        self.nodes[node as usize].entry.as_mut().expect("the lists and the undone set name only nodes in use")
    }
}
