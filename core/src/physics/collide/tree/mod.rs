//! Dynamic bounding-volume trees, one for the level and one for all that can move. They are caches: no result depends on
//! their shape.
//!
//! Each is an R-tree: a node has three to eight children, which the lanes test at once, and all shapes lie at one depth.

mod coarse;
mod edit;
mod node;
mod probe;
mod search;
#[cfg(all(test, feature = "alloc"))]
mod tests;

use bytemuck::{Pod, Zeroable, bytes_of};

pub(crate) use self::coarse::{CoarseBounds, Label};
use self::edit::Change;
use self::node::{Child, MAX_LEVELS, MIN_CHILDREN, Node, Place};
pub(crate) use self::probe::{PathProbe, PointProbe, Probe};
use crate::math::lanes::Vector;
use crate::storage::Buf;
use crate::{Error, Memory};

/// Node 0 is never used, so that zeroed memory is two empty trees.
const NIL: u32 = 0;

/// Which tree a shape is in. The level has its own, so that moving bodies never reshape it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tree {
    Level,
    Moving,
}

/// A shape's own copy of what its node holds for it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Leaf {
    child: Child,
    place: Place,
}

/// Both trees.
pub(crate) struct DynamicTrees<'s> {
    /// By shape.
    leaves: Buf<'s, Leaf>,
    nodes: Buf<'s, Node>,
    roots: [u32; 2],
    first_free: u32,
    last_used: u32,
    /// How many moves have stretched a node. It wraps.
    stretches: u32,
    vector: Option<Vector>,
}

/// Every node but a root is a child, and has three or more. So two trees have at most one node more than half their shapes.
fn nodes_for(shapes: usize) -> usize {
    shapes / (MIN_CHILDREN - 1) + 2
}

impl<'s> DynamicTrees<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, shapes: u32) -> Result<Self, Error> {
        let shapes = memory.room(shapes as usize);
        Ok(Self {
            leaves: memory.take(shapes)?,
            nodes: memory.take(nodes_for(shapes))?,
            roots: [NIL; 2],
            first_free: NIL,
            last_used: NIL,
            stretches: 0,
            vector: Vector::detect(),
        })
    }

    pub(crate) fn grow(&mut self, shapes: u32) {
        if shapes as usize > self.leaves.len() {
            self.leaves.grow(shapes as usize);
            self.nodes.resize(nodes_for(self.leaves.len()));
        }
    }

    /// See `World::use_simd`.
    pub(crate) fn use_vectors(&mut self, vector: Option<Vector>) {
        self.vector = vector;
    }

    /// The box that a shape last had in a tree.
    #[inline(always)]
    pub(crate) fn fat_bounds(&self, shape: u32) -> CoarseBounds {
        self.leaves[shape as usize].child.bounds
    }

    /// The label that a shape last had in a tree.
    #[inline(always)]
    pub(crate) fn label(&self, shape: u32) -> Label {
        self.leaves[shape as usize].child.label()
    }

    /// Changes the label of a shape that is in a tree.
    #[inline]
    pub(crate) fn relabel(&mut self, shape: u32, mut label: Label) {
        let leaf = &mut self.leaves[shape as usize];
        if leaf.child.label() == label {
            return;
        }
        leaf.child = Child::new(shape, leaf.child.bounds, label);
        let mut place = leaf.place;
        while place != Place::ROOT {
            let node = &mut self.nodes[place.node() as usize];
            if node.child(place.lane()).label() == label {
                return;
            }
            node.set_label(place.lane(), label);
            (place, label) = (node.place, node.all_labels());
        }
    }

    pub(crate) fn insert(&mut self, tree: Tree, shape: u32, fat_bounds: CoarseBounds, label: Label) {
        self.leaves[shape as usize].child = Child::new(shape, fat_bounds, label);
        self.edit(tree, shape, Change::Insert);
    }

    pub(crate) fn remove(&mut self, tree: Tree, shape: u32) {
        self.edit(tree, shape, Change::Remove);
    }

    /// Gives a shape that is in `tree` a new box. For a short move, it costs a fraction of removing and inserting.
    pub(crate) fn move_leaf(&mut self, tree: Tree, shape: u32, fat_bounds: CoarseBounds) {
        self.leaves[shape as usize].child.bounds = fat_bounds;
        self.edit(tree, shape, Change::Move);
    }

    /// See `World::validate`. `tree_of` says where each shape belongs, and `shapes_in` how many belong in a tree.
    pub(super) fn validate(&self, shapes_in: impl Fn(Tree) -> usize, tree_of: impl Fn(u32) -> Option<Tree>) {
        let mut nodes = 0;
        for tree in [Tree::Level, Tree::Moving] {
            let (root, mut shapes) = (self.roots[tree as usize], 0);
            if root != NIL {
                let Node { place, len, height, .. } = self.nodes[root as usize];
                assert!(place == Place::ROOT, "a root has a parent");
                assert!(len > height.min(1) && (height as usize) < MAX_LEVELS, "a tree is taller than it need be");
                nodes += self.validate_below(root, &mut |shape| {
                    assert!(tree_of(shape) == Some(tree), "shape {shape} is in the wrong tree");
                    shapes += 1;
                });
            }
            assert_eq!(shapes, shapes_in(tree), "a shape is missing from its tree");
        }
        let made = self.last_used as usize;
        let free = core::iter::successors(Some(self.first_free), |&node| Some(self.nodes[node as usize].place.node()));
        let free = free.take_while(|&node| node != NIL).take(made + 1).count();
        assert_eq!(nodes + free, made, "a node is neither in a tree nor free");
    }

    /// Checks a subtree, visits its shapes, and counts its nodes.
    fn validate_below(&self, index: u32, visit: &mut dyn FnMut(u32)) -> usize {
        let (node, mut nodes) = (&self.nodes[index as usize], 1);
        for lane in 0..node.len as usize {
            let child = node.child(lane);
            let (truth, place) = if node.height == 0 {
                visit(child.index());
                let leaf = &self.leaves[child.index() as usize];
                (leaf.child, leaf.place)
            } else {
                let below = &self.nodes[child.index() as usize];
                assert_eq!(below.height + 1, node.height, "a node's height is wrong");
                assert!(below.len as usize >= MIN_CHILDREN, "a node has too few children");
                nodes += self.validate_below(child.index(), visit);
                (self.as_child::<i32>(child.index()), below.place)
            };
            assert!(place == Place::new(index, lane), "a child does not point at its parent");
            assert!(bytes_of(&child) == bytes_of(&truth), "a child's box or label is stale");
        }
        nodes
    }
}
