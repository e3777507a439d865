//! Insertion, removal and movement, after Guttman's R-tree.
//!
//! A shape goes down through the children whose perimeters grow least. A full node splits where the surface area heuristic
//! is least, and one with too few children is dissolved and its children inserted again. A shape that moves stays in its
//! node, whose box is refitted, but a share of those that stretch it are inserted again. So each edit costs a few walks
//! between a leaf and the root, and the tree is never rebuilt.

use bytemuck::Zeroable;

use super::node::{Child, MAX_CHILDREN, MAX_LEVELS, MIN_CHILDREN, Node, Place};
use super::{CoarseBounds, DynamicTrees, NIL, Tree};
use crate::math::lanes::{Lanes, Work, dispatch};

/// Of the moves that stretch a node a little, one in this many is inserted again. It is prime, so as not to keep step with
/// a group of shapes that move in turn.
const REINSERT_PERIOD: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Insert,
    Remove,
    Move,
}

struct Edit<'t, 's> {
    trees: &'t mut DynamicTrees<'s>,
    tree: Tree,
    shape: u32,
    change: Change,
}

/// Children that wait to be inserted, each with the height of the node that it belongs in. Those of dissolved nodes are at
/// most two from each level.
type Orphans = heapless::Vec<(Child, u32), { (MIN_CHILDREN - 1) * MAX_LEVELS + 1 }>;

fn add_orphan(orphans: &mut Orphans, child: Child, height: u32) {
    let pushed = orphans.push((child, height));
    debug_assert!(pushed.is_ok(), "the depth is bounded");
}

impl Work for Edit<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { trees, tree, shape, change } = self;
        let leaf = trees.leaves[shape as usize];
        if change == Change::Move && trees.may_stay(leaf.place, leaf.child.bounds) {
            return trees.refit_bounds::<L>(leaf.place, leaf.child.bounds);
        }
        let mut orphans = Orphans::new();
        if change != Change::Remove {
            add_orphan(&mut orphans, leaf.child, 0);
        }
        if change != Change::Insert {
            trees.detach::<L>(tree, leaf.place, &mut orphans);
        }
        while let Some((child, height)) = orphans.pop() {
            trees.attach::<L>(tree, child, height);
        }
    }
}

impl DynamicTrees<'_> {
    /// Brings `tree` into line with the shape's `Leaf`.
    #[inline(never)]
    pub(super) fn edit(&mut self, tree: Tree, shape: u32, change: Change) {
        dispatch(self.vector, Edit { trees: self, tree, shape, change });
    }

    #[inline(always)]
    fn node(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    /// What a node's parent should hold for it.
    #[inline(always)]
    pub(super) fn as_child<L: Lanes>(&self, index: u32) -> Child {
        let node = &self.nodes[index as usize];
        Child::new(index, node.all_bounds::<L>(), node.all_labels())
    }

    /// Whether the shape at `place` keeps it when its box becomes `bounds`.
    #[inline(always)]
    fn may_stay(&mut self, place: Place, bounds: CoarseBounds) -> bool {
        let above = self.node(place.node()).place;
        if above == Place::ROOT {
            return true;
        }
        let around = self.node(above.node()).bounds(above.lane());
        self.stretches = self.stretches.wrapping_add(u32::from(!around.contains(bounds)));
        around.contains(bounds) | around.overlaps(bounds) & !self.stretches.is_multiple_of(REINSERT_PERIOD)
    }

    /// Sets the box at `place`, and refits those above as far as any changes.
    #[inline(always)]
    fn refit_bounds<L: Lanes>(&mut self, mut place: Place, mut bounds: CoarseBounds) {
        while place != Place::ROOT {
            let node = self.node(place.node());
            if node.bounds(place.lane()).0 == bounds.0 {
                return;
            }
            node.set_bounds(place.lane(), bounds);
            (place, bounds) = (node.place, node.all_bounds::<L>());
        }
    }

    /// Refits the boxes and labels above a node as far as any changes.
    #[inline(always)]
    fn refit_above<L: Lanes>(&mut self, mut index: u32) {
        while self.node(index).place != Place::ROOT {
            let (place, child) = (self.node(index).place, self.as_child::<L>(index));
            let parent = self.node(place.node());
            let old = parent.child(place.lane());
            if (old.bounds.0 == child.bounds.0) & (old.label() == child.label()) {
                return;
            }
            parent.set_child(place.lane(), &child);
            index = place.node();
        }
    }

    /// An empty root. `nodes_for` sees that there is always one to take.
    fn take_node(&mut self, height: u32) -> u32 {
        let mut index = self.first_free;
        if index == NIL {
            self.last_used += 1;
            index = self.last_used;
        } else {
            self.first_free = self.node(index).place.node();
        }
        let node = self.node(index);
        node.clear();
        (node.place, node.height) = (Place::ROOT, height);
        index
    }

    fn free_node(&mut self, index: u32) {
        self.node(index).place = Place::new(self.first_free, 0);
        self.first_free = index;
    }

    #[inline(always)]
    fn adopt(&mut self, place: Place, child: &Child) {
        let node = self.node(place.node());
        node.set_child(place.lane(), child);
        match node.height {
            0 => self.leaves[child.index() as usize].place = place,
            _ => self.node(child.index()).place = place,
        }
    }

    #[inline(always)]
    fn push(&mut self, index: u32, child: &Child) {
        let lane = self.node(index).len as usize;
        self.node(index).len += 1;
        self.adopt(Place::new(index, lane), child);
    }

    /// Puts `child` into a node of `height`.
    #[inline(always)]
    fn attach<L: Lanes>(&mut self, tree: Tree, mut child: Child, height: u32) {
        if self.roots[tree as usize] == NIL {
            self.roots[tree as usize] = self.take_node(0);
        }
        let mut index = self.roots[tree as usize];
        while self.node(index).height > height {
            let node = self.node(index);
            let lane = node.best_for::<L>(child.bounds);
            let old = node.child(lane);
            index = old.index();
            node.set_child(lane, &Child::new(index, old.bounds.union(child.bounds), old.label().union(child.label())));
        }
        while self.node(index).len as usize == MAX_CHILDREN {
            let sibling = self.split(index, &child);
            let (place, rest) = (self.node(index).place, self.as_child::<L>(index));
            child = self.as_child::<L>(sibling);
            if place == Place::ROOT {
                let height = self.node(index).height + 1;
                index = self.take_node(height);
                self.roots[tree as usize] = index;
                self.push(index, &rest);
            } else {
                index = place.node();
                self.node(index).set_child(place.lane(), &rest);
            }
        }
        self.push(index, &child);
    }

    /// Takes out the child at `place`, and dissolves each node that is then too small into `orphans`.
    #[inline(always)]
    fn detach<L: Lanes>(&mut self, tree: Tree, mut place: Place, orphans: &mut Orphans) {
        loop {
            let index = place.node();
            let last = self.node(index).pop();
            if place.lane() < self.node(index).len as usize {
                self.adopt(place, &last);
            }
            let node = self.node(index);
            place = node.place;
            if place == Place::ROOT {
                // A root of one node gives way to it, and a root of no shapes to nothing.
                if node.len == node.height.min(1) {
                    let heir = if node.len == 0 { NIL } else { node.index(0) };
                    (self.roots[tree as usize], self.node(heir).place) = (heir, Place::ROOT);
                    self.free_node(index);
                }
                return;
            }
            if node.len as usize >= MIN_CHILDREN {
                return self.refit_above::<L>(index);
            }
            (0..MIN_CHILDREN - 1).for_each(|lane| add_orphan(orphans, node.child(lane), node.height));
            self.free_node(index);
        }
    }

    /// Shares a full node's children and `extra` between it and a new node, which it returns.
    #[inline(never)]
    fn split(&mut self, index: u32, extra: &Child) -> u32 {
        let (node, mut children) = (self.node(index), [*extra; MAX_CHILDREN + 1]);
        (0..MAX_CHILDREN).for_each(|lane| children[lane] = node.child(lane));
        node.clear();
        let height = node.height;
        let sibling = self.take_node(height);
        let (order, cut) = best_cut(&children);
        for (rank, &which) in order.iter().enumerate() {
            self.push(if rank < cut { index } else { sibling }, &children[usize::from(which)]);
        }
        sibling
    }
}

/// An order of `children` along one axis, and the place to cut it that gives the two sides the least perimeter.
fn best_cut<const N: usize>(children: &[Child; N]) -> ([u8; N], usize) {
    let mut best = (i64::MAX, [0; N], MIN_CHILDREN);
    for axis in 0..2 {
        // Sorted by counting, which has no branches to mispredict. The index in the low bits makes the keys distinct.
        let middle = |bounds: CoarseBounds| (bounds.0[axis] >> 1) - (bounds.0[axis + 2] >> 1);
        let keys: [i32; N] = core::array::from_fn(|i| middle(children[i].bounds) & -16 | i as i32);
        let mut order = [0; N];
        for (key, i) in keys.iter().zip(0..) {
            order[keys.iter().filter(|&other| other < key).count()] = i;
        }
        let bounds = |rank: usize| children[usize::from(order[rank])].bounds;
        let (mut before, mut after) = (bounds(0), [CoarseBounds::zeroed(); N]);
        after[N - 1] = bounds(N - 1);
        (MIN_CHILDREN..N - 1).rev().for_each(|rank| after[rank] = after[rank + 1].union(bounds(rank)));
        for (cut, after) in after.iter().enumerate().take(N - MIN_CHILDREN + 1).skip(1) {
            before = before.union(bounds(cut - 1));
            let cost = before.half_perimeter() + after.half_perimeter();
            if cut >= MIN_CHILDREN && cost < best.0 {
                best = (cost, order, cut);
            }
        }
    }
    (best.1, best.2)
}
