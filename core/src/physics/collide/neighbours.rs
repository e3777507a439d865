//! Each moving shape's neighbours: the shapes whose fat bounds meet its own.
//!
//! Where Box2D keeps one set of pairs, each shape here keeps a short sorted list, so that walking the shapes in order gives
//! the pairs in order. A list changes only when a shape gets new fat bounds. A shape with too many neighbours has no list,
//! and searches the trees on each step instead.

use bytemuck::{Pod, Zeroable};

use super::proxy::{Proxy, class};
use super::tree::{CoarseBounds, DynamicTrees, Label, Tree};
use crate::storage::{BitSet, Buf};
use crate::{Error, Memory};

/// With the length, a list fills 96 bytes.
const MAX_LISTED: usize = 23;
/// In place of a count: there are too many to list, so ask the trees.
const UNLISTED: u32 = u32::MAX;

/// What a search can ask for, as bits of a [`Label`]. A shape has exactly one of the first six.
pub(crate) mod kind {
    use super::class;

    pub(crate) const STATIC: u8 = 1 << class::STATIC;
    pub(crate) const KINEMATIC: u8 = 1 << class::KINEMATIC;
    pub(crate) const ASLEEP: u8 = 1 << class::ASLEEP;
    pub(crate) const AWAKE: u8 = 1 << class::AWAKE;
    /// In place of its class.
    pub(crate) const SENSOR: u8 = 1 << 5;
    /// In place of `AWAKE`, during part of a step. See `crowd`.
    pub(crate) const CROWDED: u8 = 1 << 6;
    /// It has a list, and must be told of new neighbours.
    pub(in crate::physics::collide) const LISTED: u8 = 1 << 7;

    pub(crate) const LEVEL: u8 = STATIC | KINEMATIC;
    pub(crate) const SOLID: u8 = LEVEL | ASLEEP | AWAKE | CROWDED;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct NeighbourList {
    len: u32,
    /// Ascending. Some may have moved away or been removed.
    shapes: [u32; MAX_LISTED],
}

/// The trees, and the lists drawn from them.
pub(crate) struct Neighbours<'s> {
    pub(crate) trees: DynamicTrees<'s>,
    lists: Buf<'s, NeighbourList>,
    /// What the last search found.
    pub(super) found: Buf<'s, u32>,
    /// The shapes whose kind is `CROWDED`.
    pub(crate) crowded: BitSet<'s>,
}

impl<'s> Neighbours<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, shapes: u32) -> Result<Self, Error> {
        Ok(Self {
            trees: DynamicTrees::new(memory, shapes)?,
            lists: memory.take_growing(shapes as usize)?,
            found: memory.take_growing(shapes as usize + 1)?,
            crowded: BitSet::new(memory, shapes)?,
        })
    }

    pub(super) fn grow(&mut self, shapes: u32) {
        self.trees.grow(shapes);
        self.lists.grow(shapes as usize);
        self.found.grow(shapes as usize + 1);
        self.crowded.grow(shapes);
    }

    /// In ascending order, a superset of the shapes of `kinds` that a moving `shape` [may meet](Proxy::may_meet).
    #[inline]
    pub(crate) fn of(&mut self, shape: u32, own: &Proxy, kinds: u8) -> &[u32] {
        self.with_crowded(shape, own, kinds).0
    }

    /// As `of`, with the set of crowded shapes, which a caller cannot borrow while it holds the neighbours.
    #[inline]
    pub(super) fn with_crowded(&mut self, shape: u32, own: &Proxy, kinds: u8) -> (&[u32], &BitSet<'s>) {
        let neighbours = match self.lists[shape as usize].len {
            UNLISTED => {
                let len = self.search(shape, own, kinds);
                &self.found[..len]
            }
            len => &self.lists[shape as usize].shapes[..len as usize],
        };
        (neighbours, &self.crowded)
    }

    /// As `of` for every kind, unless that is more than `most`. The shape gets a list again if one will do.
    #[inline]
    pub(super) fn all_of(&mut self, shape: u32, most: usize) -> Option<&[u32]> {
        match self.lists[shape as usize].len {
            UNLISTED => self.relist(shape, most).map(|len| &self.found[..len]),
            len => Some(&self.lists[shape as usize].shapes[..len as usize]),
        }
    }

    pub(super) fn is_listed(&self, shape: u32) -> bool {
        self.lists[shape as usize].len != UNLISTED
    }

    /// Searches for all of an unlisted shape's neighbours into `found`, and lists them if they have become few enough.
    #[inline(never)]
    fn relist(&mut self, shape: u32, most: usize) -> Option<usize> {
        if self.crowded.contains(shape) {
            return None;
        }
        let len = self.gather(shape, self.trees.fat_bounds(shape), |_| true, most)?;
        if len <= MAX_LISTED {
            self.store(shape, len);
            self.change_kinds(shape, 0, kind::LISTED);
        }
        Some(len)
    }

    /// Leaves what `of` would give in `found` and counts it.
    #[inline(never)]
    pub(super) fn search(&mut self, shape: u32, own: &Proxy, kinds: u8) -> usize {
        let wanted = Label::new(kinds, own.mask, own.body);
        self.gather(shape, CoarseBounds::around(&own.bounds), |label| label.meets(wanted), usize::MAX).unwrap_or(0)
    }

    /// Fills `found` with the other shapes in `area`, in ascending order, and counts them. It gives up past `most`.
    #[inline(always)]
    fn gather(&mut self, shape: u32, area: CoarseBounds, accept: impl Fn(Label) -> bool, most: usize) -> Option<usize> {
        let (found, mut len): (&mut [u32], _) = (&mut self.found, 0);
        let is_whole = [Tree::Moving, Tree::Level].into_iter().all(|tree| {
            self.trees.query_while(tree, area, &accept, |other| {
                found[len] = other;
                len += usize::from(other != shape);
                len <= most
            })
        });
        is_whole.then(|| {
            found[..len].sort_unstable();
            len
        })
    }

    /// Makes the first `len` of `found` the shape's list.
    fn store(&mut self, shape: u32, len: usize) {
        let list = &mut self.lists[shape as usize];
        list.shapes[..len].copy_from_slice(&self.found[..len]);
        list.len = len as u32;
    }

    /// Follows a change of class, layers or flags that leaves a shape where it is in its tree.
    #[inline]
    pub(super) fn relabel(&mut self, shape: u32, label: Label) {
        self.trees.relabel(shape, label.with(self.trees.label(shape).kinds & kind::LISTED));
    }

    pub(super) fn change_kinds(&mut self, shape: u32, without: u8, with: u8) {
        self.trees.relabel(shape, self.trees.label(shape).without(without).with(with));
    }

    /// Puts a shape that is in no tree into one, and tells those of its new neighbours that keep a list.
    pub(super) fn enter(&mut self, tree: Tree, shape: u32, fat_bounds: CoarseBounds, label: Label) {
        let all = if tree == Tree::Moving { self.gather(shape, fat_bounds, |_| true, MAX_LISTED) } else { None };
        match all {
            Some(len) => self.store(shape, len),
            None => self.lists[shape as usize].len = UNLISTED,
        }
        let is_listed = |label: Label| label.kinds & kind::LISTED != 0;
        for i in 0..all.or_else(|| self.gather(shape, fat_bounds, is_listed, usize::MAX)).unwrap_or(0) {
            self.introduce(self.found[i], shape);
        }
        let listed = if all.is_some() { kind::LISTED } else { 0 };
        self.trees.insert(tree, shape, fat_bounds, label.without(kind::LISTED).with(listed));
    }

    /// See `World::validate`. A moving shape's list must hold all that a search of the trees would find.
    pub(super) fn validate(&self, shape: u32) {
        let is_listed = self.trees.label(shape).kinds & kind::LISTED != 0;
        assert_eq!(is_listed, self.is_listed(shape), "shape {shape}'s label is wrong about its list");
        let list = &self.lists[shape as usize];
        let Some(listed) = list.shapes.get(..list.len as usize) else { return };
        assert!(listed.is_sorted_by(|a, b| a < b), "shape {shape}'s neighbours are out of order");
        for tree in [Tree::Level, Tree::Moving] {
            self.trees.query(tree, self.trees.fat_bounds(shape), |other| {
                assert!(other == shape || listed.contains(&other), "shape {shape} does not list its neighbour {other}");
            });
        }
    }

    /// Adds `newcomer` to the list of `owner`, which gives up its list if that is full.
    fn introduce(&mut self, owner: u32, newcomer: u32) {
        let list = &mut self.lists[owner as usize];
        if list.len == UNLISTED || list.shapes[..list.len as usize].contains(&newcomer) {
            return;
        }
        // Those that have moved away are dropped on the way.
        let fat_bounds = self.trees.fat_bounds(owner);
        let mut len = 0;
        for i in 0..list.len as usize {
            list.shapes[len] = list.shapes[i];
            len += usize::from(self.trees.fat_bounds(list.shapes[i]).overlaps(fat_bounds));
        }
        if len == MAX_LISTED {
            list.len = UNLISTED;
            return self.change_kinds(owner, kind::LISTED, 0);
        }
        let place = list.shapes[..len].partition_point(|&other| other < newcomer);
        list.shapes.copy_within(place..len, place + 1);
        list.shapes[place] = newcomer;
        list.len = len as u32 + 1;
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::geometry::Bounds;
    use crate::{Vec2, vec2};

    #[test]
    fn a_search_passes_over_the_shapes_of_its_own_body() {
        let mut neighbours = Neighbours::new(&mut Memory::growing().unwrap(), 1_000).unwrap();
        neighbours.grow(1_000);
        let bounds = Bounds::around(Vec2::ZERO, vec2!(1, 1));
        for shape in 0..1_000 {
            let label = Label::new(kind::AWAKE, 1, if shape == 400 { 8 } else { 7 });
            neighbours.enter(Tree::Moving, shape, CoarseBounds::around(&bounds), label);
        }
        let own = Proxy { bounds, body: 7, mask: 1, ..Proxy::zeroed() };
        assert_eq!(neighbours.of(999, &own, kind::AWAKE), [400]);
    }
}
