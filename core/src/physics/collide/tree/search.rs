//! The two walks: through all that overlaps a box, and nearest first.

use bytemuck::Zeroable;

use super::node::{LANES, MAX_CHILDREN, MAX_LEVELS, Node, least, with_lane};
use super::{CoarseBounds, DynamicTrees, Label, NIL, Probe, Tree};
use crate::Fx;
use crate::math::lanes::{Column, Lanes, Work, dispatch};

impl DynamicTrees<'_> {
    /// Visits the shapes of `tree` whose boxes overlap `area`, in no set order.
    #[inline]
    pub(crate) fn query(&self, tree: Tree, area: CoarseBounds, mut visit: impl FnMut(u32)) {
        let go_on = |shape: u32| {
            visit(shape);
            true
        };
        self.query_while(tree, area, |_| true, go_on);
    }

    /// As `query`, for the labels that `accept` takes, and until `visit` returns false. Says whether it got to the end.
    #[inline]
    pub(crate) fn query_while(
        &self,
        tree: Tree,
        area: CoarseBounds,
        accept: impl Fn(Label) -> bool,
        visit: impl FnMut(u32) -> bool,
    ) -> bool {
        let (root, mut is_whole) = (self.roots[tree as usize], true);
        if root != NIL {
            dispatch(self.vector, Overlap { nodes: &self.nodes, root, area, accept, visit, is_whole: &mut is_whole });
        }
        is_whole
    }

    /// Visits the shapes of both trees that are in one of `layers` and within `limit` by `probe`'s measure, roughly nearest
    /// first. `visit` returns the limit from then on, or a negative one to stop.
    #[inline]
    pub(crate) fn nearest_first(&self, probe: &impl Probe, layers: u32, limit: Fx, visit: &mut dyn FnMut(u32) -> Fx) {
        dispatch(self.vector, NearestFirst { nodes: &self.nodes, roots: self.roots, probe, layers, limit, visit });
    }

    /// The box around both trees, unless they are empty.
    pub(super) fn extent(&self) -> Option<CoarseBounds> {
        let roots = self.roots.into_iter().filter(|&root| root != NIL);
        roots.map(|root| self.nodes[root as usize].all_bounds::<i32>()).reduce(CoarseBounds::union)
    }
}

struct Overlap<'t, A, V> {
    nodes: &'t [Node],
    root: u32,
    area: CoarseBounds,
    accept: A,
    visit: V,
    is_whole: &'t mut bool,
}

impl<A: Fn(Label) -> bool, V: FnMut(u32) -> bool> Work for Overlap<'_, A, V> {
    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        // Each level but the lowest leaves at most seven nodes waiting.
        let mut stack = [NIL; (MAX_CHILDREN - 1) * (MAX_LEVELS - 1) + 1];
        let mut len = 1;
        stack[0] = self.root;
        while len > 0 {
            len -= 1;
            let node = &self.nodes[stack[len] as usize];
            let mut lanes = node.overlapping::<L>(self.area);
            if node.height > 0 {
                while let Some(lane) = take_lane(&mut lanes) {
                    stack[len] = node.index(lane);
                    len += usize::from((self.accept)(node.child(lane).label()));
                }
            }
            while let Some(lane) = take_lane(&mut lanes) {
                if (self.accept)(node.child(lane).label()) && !(self.visit)(node.index(lane)) {
                    *self.is_whole = false;
                    return;
                }
            }
        }
    }
}

#[inline(always)]
fn take_lane(lanes: &mut u32) -> Option<usize> {
    let lane = (*lanes != 0).then(|| lanes.trailing_zeros() as usize % MAX_CHILDREN);
    *lanes &= lanes.wrapping_sub(1);
    lane
}

/// A depth-first walk that takes each node's children in the order of their keys.
struct NearestFirst<'t, P> {
    nodes: &'t [Node],
    roots: [u32; 2],
    probe: &'t P,
    layers: u32,
    limit: Fx,
    visit: &'t mut dyn FnMut(u32) -> Fx,
}

/// The key of a child that is missed, or has had its turn.
const DONE: i32 = i32::MAX;

impl<P: Probe> NearestFirst<'_, P> {
    #[inline(always)]
    fn keys<L: Lanes>(&self, node: &Node) -> Column {
        let mut keys = Column::zeroed();
        for lane in (0..MAX_CHILDREN).step_by(L::WIDTH) {
            // With the sign flipped, no shared layer is the least of all values.
            let shared = L::load(&node.layers, lane).and(L::splat(self.layers as i32)).add(L::splat(i32::MIN));
            let least = shared.if_above(L::splat(i32::MIN), L::splat(0), L::splat(DONE));
            let (enter, leave) = self.probe.span::<L>(&node.edges, lane);
            let key = with_lane(enter, L::load(&LANES, lane)).max(least);
            enter.if_above(leave, L::splat(DONE), key).store(&mut keys, lane);
        }
        keys
    }

    /// The greatest key within `limit`.
    #[inline(always)]
    fn last_key(&self) -> i32 {
        if self.limit < Fx::ZERO { -1 } else { self.probe.key(self.limit) | (MAX_CHILDREN as i32 - 1) }
    }
}

impl<P: Probe> Work for NearestFirst<'_, P> {
    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let mut last_key = self.last_key();
        // The nodes above that have children still to be walked, with those children's keys and their own heights.
        // The height is counted here, so that the last of a node's cache lines is never read.
        let mut stack = heapless::Vec::<(Column, &Node, u32), MAX_LEVELS>::new();
        for root in self.roots {
            if root == NIL {
                continue;
            }
            let mut node = &self.nodes[root as usize];
            let (mut keys, mut height) = (self.keys::<L>(node), node.height);
            loop {
                let key = least::<L>(&keys);
                if key > last_key {
                    let Some(above) = stack.pop() else { break };
                    (keys, node, height) = above;
                    continue;
                }
                let mut waiting = 0;
                for lane in (0..MAX_CHILDREN).step_by(L::WIDTH) {
                    let rest = L::load(&keys, lane);
                    let rest = rest.if_above(L::splat(key), rest, L::splat(DONE));
                    waiting |= L::splat(last_key + 1).bits_above(rest);
                    rest.store(&mut keys, lane);
                }
                let index = node.index(key as usize % MAX_CHILDREN);
                if height == 0 {
                    self.limit = (self.visit)(index);
                    last_key = self.last_key();
                    continue;
                }
                // Pushed and cut off again, which needs no branch.
                let len = stack.len() + usize::from(waiting != 0);
                let pushed = stack.push((keys, node, height));
                debug_assert!(pushed.is_ok(), "the depth is bounded");
                stack.truncate(len);
                (node, height) = (&self.nodes[index as usize], height - 1);
                // The lowest nodes are the many, and the ones that have left the cache since the last frame's queries.
                if height == 1 {
                    (0..MAX_CHILDREN).for_each(|lane| self.nodes[node.index(lane) as usize].prefetch());
                }
                keys = self.keys::<L>(node);
            }
        }
    }
}
