//! Dynamic bounding-volume trees, one for the level and one for all that can move. They are caches: no result depends on
//! their shape.
//!
//! A leaf goes beside the node whose perimeter grows least, and AVL rotations keep the heights of siblings within one.

use bytemuck::{Pod, Zeroable};

use crate::geometry::Bounds;
use crate::math::both;
use crate::storage::Buf;
use crate::{Error, Fx, Memory, Vec2};

/// Coarse boxes count in 1/512 m, which spans the world in 32 bits.
const COARSE_SHIFT: u32 = 23;
/// Subtrees differ in height by at most one, so a million leaves are under 30 deep.
const MAX_DEPTH: usize = 48;
/// Node 0 is never used, so that zeroed memory is two empty trees.
const NIL: u32 = 0;

/// A box rounded outward, as `[min x, min y, -max x, -max y]`, so that a union is four minima.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CoarseBounds([i32; 4]);

impl CoarseBounds {
    #[inline(always)]
    pub(crate) fn around(bounds: &Bounds) -> Self {
        let ((x0, y0), (x1, y1)) = (bounds.min.bits(), bounds.max.bits());
        let limit = i64::from(i32::MAX);
        let coarse = |edge: i64| (edge >> COARSE_SHIFT).clamp(-limit, limit) as i32;
        Self([coarse(x0), coarse(y0), coarse(-x1), coarse(-y1)])
    }

    /// As `around`, for the bounds of a shape, which are always within range.
    #[inline(always)]
    pub(crate) fn within_world(bounds: &Bounds) -> Self {
        let ((x0, y0), (x1, y1)) = (bounds.min.bits(), bounds.max.bits());
        let coarse = |edge: i64| {
            debug_assert!(i32::try_from(edge >> COARSE_SHIFT).is_ok(), "shapes lie within 2^22 m of the origin");
            (edge >> COARSE_SHIFT) as i32
        };
        Self([coarse(x0), coarse(y0), coarse(-x1), coarse(-y1)])
    }

    #[inline(always)]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let [x0, y0, x1, y1] = other.0;
        self.contains(Self([-x1, -y1, -x0, -y0]))
    }

    #[inline(always)]
    pub(crate) fn contains(self, other: Self) -> bool {
        (0..4).fold(true, |all, i| all & (self.0[i] <= other.0[i]))
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|i| self.0[i].min(other.0[i])))
    }

    #[inline(always)]
    pub(crate) fn to_bounds(self) -> Bounds {
        let [x0, y0, x1, y1] = self.0.map(|edge| i64::from(edge) << COARSE_SHIFT);
        Bounds { min: Vec2::raw(x0, y0), max: Vec2::raw(-x1, -y1) }
    }

    /// A length in the unit of `half_perimeter`.
    #[inline(always)]
    pub(crate) fn length(length: Fx) -> i64 {
        length.to_bits() >> COARSE_SHIFT
    }

    /// Width plus height: the cost of a box in the surface area heuristic.
    #[inline(always)]
    pub(crate) fn half_perimeter(self) -> i64 {
        -self.0.iter().map(|&edge| i64::from(edge)).sum::<i64>()
    }
}

/// What sort of shape a leaf is, and for a branch the union of its leaves', so that a search can pass over subtrees.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Label {
    /// See `neighbours::kind`.
    pub(crate) kinds: u8,
    /// The two halves of the 32 layers, folded together.
    layers: [u8; 2],
    /// The body that all its shapes are on, or `SEVERAL_BODIES`. Without it, each shape of a body made of thousands would
    /// find its siblings on every step.
    body: [u8; 4],
}

const SEVERAL_BODIES: [u8; 4] = [u8::MAX; 4];

impl Label {
    #[inline(always)]
    pub(crate) fn new(kinds: u8, layers: u32, body: u32) -> Self {
        Self { kinds, layers: ((layers | layers >> 16) as u16).to_ne_bytes(), body: body.to_ne_bytes() }
    }

    /// Whether it shares a kind and a layer with one shape's label, and has some shape on another body.
    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        (self.kinds & other.kinds != 0)
            & (u16::from_ne_bytes(self.layers) & u16::from_ne_bytes(other.layers) != 0)
            & (self.body != other.body)
    }

    #[inline(always)]
    pub(crate) fn with(self, kinds: u8) -> Self {
        Self { kinds: self.kinds | kinds, ..self }
    }

    #[inline(always)]
    pub(crate) fn without(self, kinds: u8) -> Self {
        Self { kinds: self.kinds & !kinds, ..self }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self {
            kinds: self.kinds | other.kinds,
            layers: both!(|half| self.layers[half] | other.layers[half]),
            body: if self.body == other.body { self.body } else { SEVERAL_BODIES },
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    fat_bounds: CoarseBounds,
    /// For a free branch, the next free one.
    parent: u32,
    children: [u32; 2],
    /// Zero for a leaf.
    height: u8,
    label: Label,
}

/// Which tree a shape is in. The level has its own, so that moving bodies never reshape it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tree {
    Level,
    Moving,
}

/// Both trees. Shape `i` is always leaf `i + 1`, and the branches come after the leaves.
pub(crate) struct DynamicTrees<'s> {
    nodes: Buf<'s, Node>,
    roots: [u32; 2],
    first_free: u32,
    first_unused: u32,
    /// How many shapes there is room for.
    leaves: u32,
}

impl<'s> DynamicTrees<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, shapes: u32) -> Result<Self, Error> {
        let leaves = memory.room(shapes as usize) as u32;
        let nodes = memory.take(2 * leaves as usize + 1)?;
        Ok(Self { nodes, roots: [NIL; 2], first_free: NIL, first_unused: leaves + 1, leaves })
    }

    /// Makes room for `shapes` leaves, by moving the branches up.
    pub(crate) fn grow(&mut self, shapes: u32) {
        if shapes <= self.leaves {
            return;
        }
        let (old, new) = (self.leaves, shapes.next_power_of_two());
        let moved = |index: u32| if index > old { index + new - old } else { index };
        self.nodes.resize(2 * new as usize + 1);
        let used = &mut self.nodes[..self.first_unused as usize];
        used.iter_mut().for_each(|node| (node.parent, node.children) = (moved(node.parent), node.children.map(moved)));
        let branches = old as usize + 1..self.first_unused as usize;
        self.nodes.copy_within(branches.clone(), new as usize + 1);
        bytemuck::fill_zeroes(&mut self.nodes[branches]);
        (self.roots, self.first_free) = (self.roots.map(moved), moved(self.first_free));
        (self.first_unused, self.leaves) = (moved(self.first_unused), new);
    }

    #[inline(always)]
    fn node(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    /// The box under which a shape was last inserted.
    #[inline(always)]
    pub(crate) fn fat_bounds(&self, shape: u32) -> CoarseBounds {
        self.nodes[shape as usize + 1].fat_bounds
    }

    /// The label that a shape last had in a tree.
    #[inline(always)]
    pub(crate) fn label(&self, shape: u32) -> Label {
        self.nodes[shape as usize + 1].label
    }

    /// Changes the label of a shape that is in a tree.
    #[inline]
    pub(crate) fn relabel(&mut self, shape: u32, mut label: Label) {
        let mut index = shape + 1;
        while core::mem::replace(&mut self.node(index).label, label) != label {
            index = self.node(index).parent;
            if index == NIL {
                return;
            }
            let [left, right] = self.node(index).children.map(|child| self.nodes[child as usize].label);
            label = left.union(right);
        }
    }

    pub(crate) fn insert(&mut self, tree: Tree, shape: u32, fat_bounds: CoarseBounds, label: Label) {
        let leaf = shape + 1;
        *self.node(leaf) = Node { fat_bounds, label, ..Node::zeroed() };
        let mut sibling = self.roots[tree as usize];
        if sibling == NIL {
            self.roots[tree as usize] = leaf;
            return;
        }
        while self.node(sibling).height > 0 {
            let children = self.node(sibling).children;
            // The child that grows least, and of two that do not grow, the smaller.
            let cost = both!(|side| {
                let own = self.nodes[children[side] as usize].fat_bounds;
                own.union(fat_bounds).half_perimeter() * 9 - own.half_perimeter() * 8
            });
            sibling = children[usize::from(cost[1] < cost[0])];
        }
        let branch = self.take_branch();
        self.replace(tree, sibling, branch);
        self.node(branch).height = 0;
        self.adopt(branch, 0, sibling);
        self.adopt(branch, 1, leaf);
        self.repair(tree, branch);
    }

    pub(crate) fn remove(&mut self, tree: Tree, shape: u32) {
        let leaf = shape + 1;
        let branch = self.node(leaf).parent;
        if branch == NIL {
            self.roots[tree as usize] = NIL;
            return;
        }
        let Node { children, parent, .. } = *self.node(branch);
        self.replace(tree, branch, children[usize::from(children[0] == leaf)]);
        self.node(branch).parent = self.first_free;
        self.first_free = branch;
        self.repair(tree, parent);
    }

    /// A tree has fewer branches than leaves, so there is always one to take.
    fn take_branch(&mut self) -> u32 {
        if self.first_free == NIL {
            self.first_unused += 1;
            return self.first_unused - 1;
        }
        let branch = self.first_free;
        self.first_free = self.node(branch).parent;
        branch
    }

    #[inline(always)]
    fn adopt(&mut self, parent: u32, side: usize, child: u32) {
        self.node(parent).children[side] = child;
        self.node(child).parent = parent;
    }

    /// Hangs `new` where `old` hangs.
    #[inline]
    fn replace(&mut self, tree: Tree, old: u32, new: u32) {
        let parent = self.node(old).parent;
        if parent == NIL {
            self.roots[tree as usize] = new;
            self.node(new).parent = NIL;
        } else {
            let side = usize::from(self.node(parent).children[1] == old);
            self.adopt(parent, side, new);
        }
    }

    /// Recomputes a branch from its children, and says whether it changed.
    #[inline(always)]
    fn refit(&mut self, branch: u32) -> bool {
        let [left, right] = self.node(branch).children.map(|child| self.nodes[child as usize]);
        let (fat_bounds, height) = (left.fat_bounds.union(right.fat_bounds), left.height.max(right.height) + 1);
        let (label, node) = (left.label.union(right.label), self.node(branch));
        let changed = node.fat_bounds.0 != fat_bounds.0 || node.height != height || node.label != label;
        (node.fat_bounds, node.height, node.label) = (fat_bounds, height, label);
        changed
    }

    /// Refits and rebalances from `branch` upward, as far as anything changes.
    fn repair(&mut self, tree: Tree, mut branch: u32) {
        while branch != NIL {
            let children = self.node(branch).children;
            let heights = children.map(|child| self.nodes[child as usize].height);
            if heights[0].abs_diff(heights[1]) > 1 {
                branch = self.rotate(tree, branch, usize::from(heights[1] > heights[0]));
            } else if !self.refit(branch) {
                return;
            }
            branch = self.node(branch).parent;
        }
    }

    /// Lifts the child on the `tall` side above `branch`, which takes that child's shorter subtree. Returns the child.
    fn rotate(&mut self, tree: Tree, branch: u32, tall: usize) -> u32 {
        let children = self.node(branch).children;
        let (lifted, kept) = (children[tall], self.node(children[1 - tall]).fat_bounds);
        let grandchildren = self.node(lifted).children;
        let cost = grandchildren.map(|index| {
            let node = &self.nodes[index as usize];
            (node.height, node.fat_bounds.union(kept).half_perimeter())
        });
        let given = usize::from(cost[1] < cost[0]);
        self.replace(tree, branch, lifted);
        self.adopt(branch, tall, grandchildren[given]);
        self.adopt(lifted, given, branch);
        self.refit(branch);
        self.refit(lifted);
        lifted
    }

    /// See `World::validate`. `tree_of` says where each shape belongs, and `shapes_in` how many belong in a tree.
    pub(super) fn validate(&self, shapes_in: impl Fn(Tree) -> usize, tree_of: impl Fn(u32) -> Option<Tree>) {
        let mut branches = 0;
        for tree in [Tree::Level, Tree::Moving] {
            let (root, mut leaves) = (self.roots[tree as usize], 0);
            assert!(root == NIL || self.nodes[root as usize].parent == NIL, "a root has a parent");
            let check_branch = |node: &Node| {
                if node.height > 0 {
                    let [left, right] = node.children.map(|child| &self.nodes[child as usize]);
                    let is_parent = |child: &Node| core::ptr::eq(&self.nodes[child.parent as usize], node);
                    assert!(is_parent(left) && is_parent(right), "a node does not point at its parent");
                    assert_eq!(node.height, left.height.max(right.height) + 1, "a branch's height is stale");
                    assert!(left.height.abs_diff(right.height) <= 1, "a branch is out of balance");
                    assert_eq!(node.fat_bounds.0, left.fat_bounds.union(right.fat_bounds).0, "a branch's box is stale");
                    assert!(node.label == left.label.union(right.label), "a branch's label is stale");
                    branches += 1;
                }
                true
            };
            self.walk(tree, check_branch, |shape| {
                assert!(tree_of(shape) == Some(tree), "shape {shape} is in the wrong tree");
                leaves += 1;
                true
            });
            assert_eq!(leaves, shapes_in(tree), "a shape is missing from its tree");
        }
        let made = (self.first_unused - self.leaves - 1) as usize;
        let free = core::iter::successors(Some(self.first_free), |&branch| Some(self.nodes[branch as usize].parent));
        let free = free.take_while(|&branch| branch != NIL).take(made + 1).count();
        assert_eq!(branches + free, made, "a branch is neither in a tree nor free");
    }

    /// Visits the leaves that `enter` accepts along with every node above them, until `visit` returns false. Says whether
    /// it got to the end.
    #[inline(always)]
    fn walk(&self, tree: Tree, mut enter: impl FnMut(&Node) -> bool, mut visit: impl FnMut(u32) -> bool) -> bool {
        let nodes: &[Node] = &self.nodes;
        let mut stack = [NIL; MAX_DEPTH];
        stack[0] = self.roots[tree as usize];
        let mut len = usize::from(stack[0] != NIL && enter(&nodes[stack[0] as usize]));
        while len > 0 {
            len -= 1;
            let node = &nodes[stack[len] as usize];
            if node.height == 0 {
                if !visit(stack[len] - 1) {
                    return false;
                }
                continue;
            }
            debug_assert!(len + 2 <= MAX_DEPTH, "the tree is balanced");
            for child in node.children {
                stack[len] = child;
                len += usize::from(enter(&nodes[child as usize]));
            }
        }
        true
    }

    /// Visits the shapes of `tree` that `enter` accepts, along with every box around them, in no set order.
    #[inline]
    pub(crate) fn search(&self, tree: Tree, mut enter: impl FnMut(CoarseBounds) -> bool, mut visit: impl FnMut(u32)) {
        let go_on = |shape: u32| {
            visit(shape);
            true
        };
        self.walk(tree, |node| enter(node.fat_bounds), go_on);
    }

    /// Visits the shapes of `tree` whose boxes overlap `area`, in no set order.
    #[inline]
    pub(crate) fn query(&self, tree: Tree, area: CoarseBounds, visit: impl FnMut(u32)) {
        self.search(tree, |fat_bounds| fat_bounds.overlaps(area), visit);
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
        self.walk(tree, |node| node.fat_bounds.overlaps(area) & accept(node.label), visit)
    }
}
