//! A node of up to eight children, laid out in columns so that the lanes test them all at once.

use bytemuck::{Pod, Zeroable};

use super::coarse::{CoarseBounds, Label, SEVERAL_BODIES};
use crate::math::lanes::{BATCH, Column, Lanes, prefetch};

pub(super) const MAX_CHILDREN: usize = BATCH;
/// Except in a root. It bounds the number of nodes, at half that of the shapes, and the depth.
pub(super) const MIN_CHILDREN: usize = 3;
/// A root has two children or more and any other node three, and 2 × 3^12 is over the 2^20 shapes of a world.
pub(super) const MAX_LEVELS: usize = 12;
/// The low bits of a link hold the child's kinds, and the rest its index.
const KIND_BITS: u32 = u8::BITS;

/// A child as its parent sees it: a shape in a node of height zero, and else another node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Child {
    pub(super) bounds: CoarseBounds,
    layers: u32,
    body: u32,
    link: u32,
}

impl Child {
    /// What a lane past the last child holds. It adds nothing to a union, and is in no layer.
    const NONE: Self = Self { bounds: CoarseBounds([i32::MAX; 4]), layers: 0, body: 0, link: 0 };

    #[inline(always)]
    pub(super) fn new(index: u32, bounds: CoarseBounds, label: Label) -> Self {
        debug_assert!(index.leading_zeros() >= KIND_BITS, "a world has at most 2^20 shapes");
        Self { bounds, layers: label.layers, body: label.body, link: index << KIND_BITS | u32::from(label.kinds) }
    }

    #[inline(always)]
    pub(super) fn index(&self) -> u32 {
        self.link >> KIND_BITS
    }

    #[inline(always)]
    pub(super) fn label(&self) -> Label {
        Label::new(self.link as u8, self.layers, self.body)
    }
}

/// A lane of a node. Zero, in the unused node 0, is the place of a root.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place(u32);

impl Place {
    pub(super) const ROOT: Self = Self(0);

    #[inline(always)]
    pub(super) fn new(node: u32, lane: usize) -> Self {
        Self(node * MAX_CHILDREN as u32 + lane as u32)
    }

    #[inline(always)]
    pub(super) fn node(self) -> u32 {
        self.0 / MAX_CHILDREN as u32
    }

    #[inline(always)]
    pub(super) fn lane(self) -> usize {
        self.0 as usize % MAX_CHILDREN
    }
}

/// Four cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The four parts of each child's [`CoarseBounds`].
    pub(super) edges: [Column; 4],
    pub(super) layers: Column,
    links: Column,
    bodies: Column,
    /// Where it hangs. A free node names the next free one here.
    pub(super) place: Place,
    pub(super) len: u32,
    /// Zero if its children are shapes.
    pub(super) height: u32,
    padding: [u32; 5],
}

impl Node {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        (self.edges, self.len) = (Child::NONE.bounds.0.map(|edge| Column([edge; MAX_CHILDREN])), 0);
        (self.layers, self.links, self.bodies) = Zeroable::zeroed();
    }

    #[inline(always)]
    pub(super) fn index(&self, lane: usize) -> u32 {
        self.links.0[lane] as u32 >> KIND_BITS
    }

    #[inline(always)]
    pub(super) fn bounds(&self, lane: usize) -> CoarseBounds {
        let [a, b, c, d] = &self.edges;
        CoarseBounds([a.0[lane], b.0[lane], c.0[lane], d.0[lane]])
    }

    #[inline(always)]
    pub(super) fn child(&self, lane: usize) -> Child {
        let (layers, body, link) = (self.layers.0[lane] as u32, self.bodies.0[lane] as u32, self.links.0[lane] as u32);
        Child { bounds: self.bounds(lane), layers, body, link }
    }

    #[inline(always)]
    pub(super) fn set_bounds(&mut self, lane: usize, bounds: CoarseBounds) {
        self.edges.iter_mut().zip(bounds.0).for_each(|(column, edge)| column.0[lane] = edge);
    }

    #[inline(always)]
    pub(super) fn set_label(&mut self, lane: usize, label: Label) {
        self.set_link(lane, &Child::new(self.index(lane), Child::NONE.bounds, label));
    }

    #[inline(always)]
    pub(super) fn set_child(&mut self, lane: usize, child: &Child) {
        self.set_bounds(lane, child.bounds);
        self.set_link(lane, child);
    }

    #[inline(always)]
    fn set_link(&mut self, lane: usize, child: &Child) {
        (self.layers.0[lane], self.bodies.0[lane]) = (child.layers as i32, child.body as i32);
        self.links.0[lane] = child.link as i32;
    }

    /// Takes out the last child.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Child {
        self.len -= 1;
        let last = self.child(self.len as usize);
        self.set_child(self.len as usize, &Child::NONE);
        last
    }

    /// Asks for the cache lines that a walk by keys reads.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        [&self.edges[0], &self.edges[2], &self.layers].into_iter().for_each(prefetch);
    }

    /// A bit for each lane that has a child.
    #[inline(always)]
    pub(super) fn occupied(&self) -> u32 {
        (1 << self.len) - 1
    }

    #[inline(always)]
    fn load_edges<L: Lanes>(&self, lane: usize) -> [L; 4] {
        let [a, b, c, d] = &self.edges;
        [L::load(a, lane), L::load(b, lane), L::load(c, lane), L::load(d, lane)]
    }

    /// The union of the children's boxes.
    #[inline(always)]
    pub(super) fn all_bounds<L: Lanes>(&self) -> CoarseBounds {
        let [a, b, c, d] = &self.edges;
        CoarseBounds([least::<L>(a), least::<L>(b), least::<L>(c), least::<L>(d)])
    }

    /// The union of the children's labels.
    #[inline(always)]
    pub(super) fn all_labels(&self) -> Label {
        let any = |column: &Column| column.0.iter().fold(0, |all, bits| all | bits) as u32;
        let (first, len) = (self.bodies.0[0], self.len as i32);
        let others =
            self.bodies.0.iter().zip(0..).fold(0, |all, (body, lane)| all | (body ^ first) & (lane - len) >> 31);
        Label::new(any(&self.links) as u8, any(&self.layers), if others == 0 { first as u32 } else { SEVERAL_BODIES })
    }

    /// A bit for each child whose box overlaps `area`.
    #[inline(always)]
    pub(super) fn overlapping<L: Lanes>(&self, area: CoarseBounds) -> u32 {
        let ([x0, y0, x1, y1], mut apart) = (area.0, 0);
        for lane in (0..MAX_CHILDREN).step_by(L::WIDTH) {
            let [a, b, c, d] = self.load_edges::<L>(lane);
            let beyond = a.bits_above(L::splat(-x1)) | b.bits_above(L::splat(-y1));
            apart |= (beyond | c.bits_above(L::splat(-x0)) | d.bits_above(L::splat(-y0))) << lane;
        }
        self.occupied() & !apart
    }

    /// The lane of the child whose perimeter grows least by taking in `bounds`, and of two that do not grow, the smaller.
    /// Size only breaks that tie: if it counted against growth, small nodes would spread over large ones.
    ///
    /// A cost saturates or wraps for boxes hundreds of kilometres across, which only makes the choice a poor one.
    #[inline(always)]
    pub(super) fn best_for<L: Lanes>(&self, bounds: CoarseBounds) -> usize {
        const MAX_COST: i32 = 1 << 27;
        let ([x0, y0, x1, y1], mut costs) = (bounds.0, Column::zeroed());
        for lane in (0..MAX_CHILDREN).step_by(L::WIDTH) {
            let [a, b, c, d] = self.load_edges::<L>(lane);
            let own = a.add(b).add(c.add(d));
            let joined = a.min(L::splat(x0)).add(b.min(L::splat(y0))).add(c.min(L::splat(x1)).add(d.min(L::splat(y1))));
            let cost = own.sub(joined).min(L::splat(MAX_COST)).shift_left(3);
            let size = L::splat(0).sub(own).max(L::splat(0)).min(L::splat(MAX_COST));
            let cost = cost.if_above(L::splat(0), cost, size.sub(L::splat(MAX_COST)).shift_left(3));
            let lanes = L::load(&LANES, lane);
            L::splat(self.len as i32)
                .if_above(lanes, with_lane(cost, lanes), L::splat(i32::MAX))
                .store(&mut costs, lane);
        }
        least::<L>(&costs) as usize % MAX_CHILDREN
    }
}

pub(super) const LANES: Column = Column([0, 1, 2, 3, 4, 5, 6, 7]);

/// `keys` with the lane's number in place of their low bits, so that the least of them also says where it is.
#[inline(always)]
pub(super) fn with_lane<L: Lanes>(keys: L, lanes: L) -> L {
    keys.and(L::splat(-(MAX_CHILDREN as i32))).add(lanes)
}

#[inline(always)]
pub(super) fn least<L: Lanes>(column: &Column) -> i32 {
    let mut least = L::load(column, 0);
    for lane in (L::WIDTH..MAX_CHILDREN).step_by(L::WIDTH) {
        least = least.min(L::load(column, lane));
    }
    least.least()
}
