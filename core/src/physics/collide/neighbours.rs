//! Each active shape's neighbours: the shapes that it may meet.
//!
//! Pairs of awake, solid shapes are found all at once: see `awake_pairs`. For the rest, each active shape keeps a short
//! sorted list of the shapes whose fat bounds meet its own: the level, sleepers and sensors. A list is gathered from the
//! trees when it is first read after the shape got new fat bounds. A shape with too many neighbours has no list, and
//! searches the trees on each step instead.

use bytemuck::{Pod, Zeroable};

use super::awake_pairs::AwakePairs;
use super::proxy::{Proxy, class};
use super::tree::{CoarseBounds, DynamicTrees, Label, Tree};
use crate::physics::model::shape_record::SENSOR;
use crate::storage::{BitSet, Buf};
use crate::{Error, Memory};

/// A list fills 96 bytes.
const MAX_LISTED: usize = 24;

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
    /// Besides `AWAKE` or `CROWDED`: its body is `fast`.
    pub(crate) const FAST: u8 = 1 << 7;

    pub(crate) const LEVEL: u8 = STATIC | KINEMATIC;
}

impl Proxy {
    /// The kinds of shape in its list. Of a sensor and a solid shape that are both active, the solid one lists the other.
    #[inline(always)]
    fn listed_kinds(&self) -> u8 {
        match self.class {
            class::AWAKE | class::KINEMATIC if self.has(SENSOR) => kind::STATIC | kind::ASLEEP,
            class::AWAKE => kind::LEVEL | kind::ASLEEP | kind::SENSOR,
            class::KINEMATIC => kind::ASLEEP | kind::SENSOR,
            _ => 0,
        }
    }

    /// The kinds of shape that have it in their lists.
    #[inline(always)]
    fn listing_kinds(&self) -> u8 {
        let awake = kind::AWAKE | kind::CROWDED;
        match self.class {
            _ if self.has(SENSOR) => awake | kind::KINEMATIC,
            class::STATIC => awake | kind::SENSOR,
            class::KINEMATIC => awake,
            class::ASLEEP => awake | kind::KINEMATIC | kind::SENSOR,
            _ => 0,
        }
    }
}

/// What there is in a shape's list. It is kept apart, since for most shapes no more is read.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Summary {
    len: u8,
    /// A superset of the kinds.
    kinds: u8,
}

impl Summary {
    /// The list must be gathered.
    const STALE: Self = Self { len: u8::MAX, kinds: u8::MAX };
    /// There are too many to list, so ask the trees.
    const UNLISTED: Self = Self { len: u8::MAX - 1, kinds: u8::MAX };

    #[inline(always)]
    fn listed(self) -> Option<usize> {
        Some(self.len.into()).filter(|&len| len <= MAX_LISTED)
    }
}

/// The trees, the lists drawn from them, and the awake pairs.
pub(crate) struct Neighbours<'s> {
    pub(crate) trees: DynamicTrees<'s>,
    pub(super) awake: AwakePairs<'s>,
    /// By shape, and ascending. Some may have moved away, changed their kind or been removed.
    lists: Buf<'s, [u32; MAX_LISTED]>,
    summaries: Buf<'s, Summary>,
    /// Shapes that may be missing from the lists around them.
    arrived: BitSet<'s>,
    /// What the last search found.
    pub(super) found: Buf<'s, u32>,
    /// The shapes whose kind is `CROWDED`.
    pub(crate) crowded: BitSet<'s>,
}

impl<'s> Neighbours<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, shapes: u32) -> Result<Self, Error> {
        Ok(Self {
            trees: DynamicTrees::new(memory, shapes)?,
            awake: AwakePairs::new(memory, shapes)?,
            lists: memory.take_growing(shapes as usize)?,
            summaries: memory.take_growing(shapes as usize)?,
            arrived: BitSet::new(memory, shapes)?,
            found: memory.take_growing(shapes as usize + 1)?,
            crowded: BitSet::new(memory, shapes)?,
        })
    }

    pub(super) fn grow(&mut self, shapes: u32) {
        self.trees.grow(shapes);
        self.awake.grow(shapes);
        self.lists.grow(shapes as usize);
        self.summaries.grow(shapes as usize);
        self.arrived.grow(shapes);
        self.found.grow(shapes as usize + 1);
        self.crowded.grow(shapes);
    }

    /// In ascending order, a superset of the shapes of `kinds` that an active `shape` [may meet](Proxy::may_meet).
    #[inline]
    pub(crate) fn of(&mut self, shape: u32, own: &Proxy, kinds: u8) -> &[u32] {
        self.with_crowded(shape, own, kinds).0
    }

    /// As `of`, with the set of crowded shapes, which a caller cannot borrow while it holds the neighbours.
    #[inline]
    pub(super) fn with_crowded(&mut self, shape: u32, own: &Proxy, kinds: u8) -> (&[u32], &BitSet<'s>) {
        let len = if kinds & !own.listed_kinds() == 0 { self.listed(shape, own) } else { None };
        let neighbours = match len {
            Some(len) => &self.lists[shape as usize][..len],
            None => {
                let len = self.search(shape, own, kinds);
                &self.found[..len]
            }
        };
        (neighbours, &self.crowded)
    }

    /// Offers `visit` a superset of the awake, solid shapes that `shape` may meet, in no set order, until it returns false.
    /// Says whether it got to the end. It is for use before the solve.
    #[inline]
    pub(crate) fn visit_awake(&self, shape: u32, own: &Proxy, mut visit: impl FnMut(u32) -> bool) -> bool {
        if own.is_awake_solid() && self.awake.is_complete() {
            return self.awake.earlier(shape).all(&mut visit) && self.awake.later(shape).all(visit);
        }
        let wanted = Label::new(kind::AWAKE | kind::CROWDED, own.mask, own.body);
        self.trees.query_while(Tree::Moving, CoarseBounds::around(&own.bounds), |label| label.meets(wanted), visit)
    }

    /// In ascending order, a superset of the level's shapes that an awake, solid shape may meet.
    #[inline]
    pub(super) fn level_of(&mut self, shape: u32, own: &Proxy) -> (&[u32], &AwakePairs<'s>) {
        if self.summaries[shape as usize] == Summary::UNLISTED {
            // They may have become few enough.
            self.summaries[shape as usize] = Summary::STALE;
        }
        let level = match self.listed(shape, own) {
            Some(len) => &self.lists[shape as usize][..len],
            None => {
                let len = self.search(shape, own, kind::LEVEL);
                &self.found[..len]
            }
        };
        (level, &self.awake)
    }

    /// Searches for all that an awake, solid shape may have a contact with. It gives up past `most`.
    pub(super) fn search_to_pair(&mut self, shape: u32, own: &Proxy, most: usize) -> Option<&[u32]> {
        let kinds = kind::LEVEL | kind::AWAKE | kind::CROWDED;
        self.gather(shape, own, CoarseBounds::around(&own.bounds), kinds, most).map(|len| &self.found[..len])
    }

    /// The length of a shape's list, if it has one.
    #[inline(always)]
    fn listed(&mut self, shape: u32, own: &Proxy) -> Option<usize> {
        debug_assert!(self.arrived.is_empty(), "the lists are read once the arrivals have been announced");
        if self.summaries[shape as usize] == Summary::STALE {
            self.relist(shape, own);
        }
        self.summaries[shape as usize].listed()
    }

    #[inline(never)]
    fn relist(&mut self, shape: u32, own: &Proxy) {
        let len = self.gather(shape, own, self.trees.fat_bounds(shape), own.listed_kinds(), MAX_LISTED);
        self.summaries[shape as usize] = len.map_or(Summary::UNLISTED, |len| {
            let mut kinds = 0;
            for (listed, &found) in self.lists[shape as usize].iter_mut().zip(&self.found[..len]) {
                (*listed, kinds) = (found, kinds | self.trees.label(found).kinds);
            }
            Summary { len: len as u8, kinds }
        });
    }

    /// False if an active shape is known to have none of `kinds` within its fat bounds. They must be kinds that it lists.
    #[inline(always)]
    pub(crate) fn may_be_near(&self, shape: u32, kinds: u8) -> bool {
        self.summaries[shape as usize].kinds & kinds != 0
    }

    /// Leaves what `of` would give in `found` and counts it.
    #[inline(never)]
    pub(super) fn search(&mut self, shape: u32, own: &Proxy, kinds: u8) -> usize {
        self.gather(shape, own, CoarseBounds::around(&own.bounds), kinds, usize::MAX).unwrap_or(0)
    }

    /// Fills `found` with the shapes of `kinds` in `area` that `own` may collide with, in ascending order, and counts them.
    /// It gives up past `most`.
    #[inline(never)]
    fn gather(&mut self, shape: u32, own: &Proxy, area: CoarseBounds, kinds: u8, most: usize) -> Option<usize> {
        let (found, mut len): (&mut [u32], _) = (&mut self.found, 0);
        let wanted = Label::new(kinds, own.mask, own.body);
        let is_whole = [Tree::Moving, Tree::Level].into_iter().all(|tree| {
            let keep = |other: u32| {
                found[len] = other;
                len += usize::from(other != shape);
                len <= most
            };
            self.trees.query_while(tree, area, |label| label.meets(wanted), keep)
        });
        is_whole.then(|| {
            found[..len].sort_unstable();
            len
        })
    }

    pub(super) fn change_kinds(&mut self, shape: u32, without: u8, with: u8) {
        self.trees.relabel(shape, self.trees.label(shape).without(without).with(with));
    }

    /// Follows a shape that has new fat bounds, or a new class, body or layers.
    #[inline]
    pub(super) fn note_change(&mut self, shape: u32, proxy: &Proxy) {
        self.summaries[shape as usize] = Summary::STALE;
        self.arrived.set(shape, proxy.listing_kinds() != 0);
    }

    /// Adds the shapes that have changed to the lists around them. It is put off until lists are to be read, so that an
    /// island which falls asleep does not search itself.
    pub(crate) fn announce_arrivals(&mut self, proxies: &[Proxy]) {
        let mut cursor = 0;
        while let Some(shape) = self.arrived.take_next(&mut cursor) {
            let own = &proxies[shape as usize];
            let (wanted, trees) = (Label::new(own.listing_kinds(), own.mask, own.body), &self.trees);
            let introduce = |owner: u32| {
                let is_near = |other: u32| trees.fat_bounds(other).overlaps(trees.fat_bounds(owner));
                let summary = &mut self.summaries[owner as usize];
                if let Some(len) = summary.listed() {
                    let (len, kinds) = (insert(&mut self.lists[owner as usize], len, shape, is_near), summary.kinds);
                    *summary = len.map_or(Summary::STALE, |len| Summary { len: len as u8, kinds: kinds | own.kinds() });
                }
                true
            };
            trees.query_while(Tree::Moving, trees.fat_bounds(shape), |label| label.meets(wanted), introduce);
        }
    }

    /// See `World::validate`. An active shape's list must hold all that a search of the trees would find.
    pub(super) fn validate(&self, shape: u32, proxies: &[Proxy]) {
        let (own, summary) = (&proxies[shape as usize], self.summaries[shape as usize]);
        let Some(listed) = summary.listed().map(|len| &self.lists[shape as usize][..len]) else { return };
        assert!(listed.is_sorted_by(|a, b| a < b), "shape {shape}'s neighbours are out of order");
        for tree in [Tree::Level, Tree::Moving] {
            self.trees.query(tree, self.trees.fat_bounds(shape), |other| {
                let near = Proxy { bounds: own.bounds, ..proxies[other as usize] };
                let is_due = near.kinds() & own.listed_kinds() != 0 && own.may_meet(&near);
                let is_known =
                    listed.contains(&other) && summary.kinds & near.kinds() != 0 || self.arrived.contains(other);
                assert!(!is_due || is_known, "shape {shape} does not list its neighbour {other}");
            });
        }
    }
}

/// Adds `newcomer` to the first `len` of `list`, and drops those that are no longer near. Returns the length, unless it is full.
fn insert(list: &mut [u32; MAX_LISTED], len: usize, newcomer: u32, is_near: impl Fn(u32) -> bool) -> Option<usize> {
    if list[..len].contains(&newcomer) {
        return Some(len);
    }
    let mut kept = 0;
    for i in 0..len {
        list[kept] = list[i];
        kept += usize::from(is_near(list[i]));
    }
    (kept < MAX_LISTED).then(|| {
        let place = list[..kept].partition_point(|&other| other < newcomer);
        list.copy_within(place..kept, place + 1);
        list[place] = newcomer;
        kept + 1
    })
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
            neighbours.trees.insert(Tree::Moving, shape, CoarseBounds::around(&bounds), label);
        }
        let own = Proxy { bounds, body: 7, mask: 1, ..Proxy::zeroed() };
        assert_eq!(neighbours.of(999, &own, kind::AWAKE), [400]);
    }
}
