//! The pairs of awake, solid shapes that are near each other: a Verlet list, as in molecular dynamics.
//!
//! All the pairs are found at once, by `sweep_and_prune`, between boxes that leave each shape a *skin* of room. They hold
//! until some shape leaves its box. Where most shapes move fast there is no skin, and the pairs are found on every step.
//! So the cost does not grow with speed, and a restore adds one search at most.

use core::ops::Range;

use super::active::ActiveSet;
use super::proxy::{Proxy, class};
use super::sweep_and_prune::{GridBox, Item, SweepAndPrune, counts_to_starts};
use crate::math::lanes::Vector;
use crate::physics::model::extent::FIRST_ROOM;
use crate::storage::{BitSet, Buf};
use crate::{Error, Fx, Memory, Vec2};

/// The room for pairs. Discs of one size that are packed as tightly as can be have four for each.
const PAIRS_PER_SHAPE: usize = 16;
/// A skin allows for up to this many steps of a shape's present motion. For fewer than the least, none is worth having.
const MOST_LEAD_STEPS: i64 = 8;
const LEAST_LEAD_STEPS: i64 = 3;

pub(super) struct AwakePairs<'s> {
    /// By *rank*: the shapes in ascending order. Rank 0 stands for every other shape, and has no pairs.
    items: Buf<'s, Item>,
    /// How many ranks there are.
    len: usize,
    /// By shape.
    ranks: Buf<'s, u32>,
    search: SweepAndPrune<'s>,
    /// The pairs as they are found. Then their shapes, in order.
    found: Buf<'s, [u32; 2]>,
    /// The pairs' ranks, in order of the higher.
    by_higher: Buf<'s, [u32; 2]>,
    /// By rank, where its runs end in `found` and in `by_higher`.
    ends: [Buf<'s, u32>; 2],
    /// Whether every shape that takes part has a rank and is within its box.
    is_current: bool,
    /// False if there were too many pairs to list, or the search was skipped.
    is_complete: bool,
    is_skipped: bool,
    /// What the next skins allow for.
    lead_steps: i32,
}

impl Proxy {
    /// Whether it can be in an awake pair.
    #[inline(always)]
    pub(super) fn is_awake_solid(&self) -> bool {
        self.class == class::AWAKE && self.can_collide()
    }
}

impl<'s> AwakePairs<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, shapes: u32) -> Result<Self, Error> {
        let shapes = shapes as usize;
        let ranks = memory.room(shapes) + 1;
        let mut items: Buf<'s, Item> = memory.take(ranks)?;
        items.iter_mut().take(1).for_each(|nothing| nothing.area = GridBox::EVERYWHERE);
        Ok(Self {
            items,
            len: 1,
            ranks: memory.take_growing(shapes)?,
            search: SweepAndPrune::new(memory, shapes)?,
            found: memory.take_growing(PAIRS_PER_SHAPE * shapes)?,
            by_higher: memory.take_growing(PAIRS_PER_SHAPE * shapes)?,
            ends: [memory.take(ranks)?, memory.take(ranks)?],
            is_current: false,
            is_complete: false,
            is_skipped: false,
            lead_steps: 0,
        })
    }

    pub(super) fn grow(&mut self, shapes: u32) {
        self.ranks.grow(shapes as usize);
        self.grow_ranks(shapes.min(FIRST_ROOM) as usize);
    }

    /// Makes room for `count` shapes to take part.
    #[cold]
    fn grow_ranks(&mut self, count: usize) {
        let count = count.next_power_of_two();
        self.items.resize(count + 1);
        self.ends.iter_mut().for_each(|ends| ends.resize(count + 1));
        self.search.grow(count);
        self.found.resize(PAIRS_PER_SHAPE * count);
        self.by_higher.resize(PAIRS_PER_SHAPE * count);
    }

    /// Follows a shape that has begun or ceased to take part, or changed what it collides with.
    pub(super) fn forget(&mut self, shape: u32) {
        (self.ranks[shape as usize], self.is_current) = (0, false);
    }

    /// Follows the bounds that an active shape has for this step.
    #[inline(always)]
    pub(super) fn follow(&mut self, shape: u32, proxy: &Proxy) {
        self.is_current = self.is_current
            && self.items[self.ranks[shape as usize] as usize].area.contains(GridBox::of(&proxy.bounds));
    }

    /// Finds the pairs again unless they still hold. Every active shape must have been followed.
    pub(super) fn update(
        &mut self,
        proxies: &[Proxy],
        shapes: &BitSet<'_>,
        active: &ActiveSet<'_>,
        vector: Option<Vector>,
    ) {
        self.is_current &= !core::mem::take(&mut self.is_skipped);
        while !self.is_current {
            let had_skin = self.lead_steps > 0;
            self.rank_shapes(proxies, shapes, active);
            let count = self.search.find(&self.items[1..self.len], &mut self.found, vector);
            if count.is_none_or(|count| count > self.found.len() / 2) {
                self.lead_steps = 0;
            }
            self.sort(count.unwrap_or(0));
            // The pairs may fit without the skins.
            (self.is_complete, self.is_current) = (count.is_some(), count.is_some() || !had_skin);
        }
    }

    /// In place of `update`, when few shapes will ask for their pairs. Unless the pairs still hold, it lists none, which
    /// sends those few to the trees.
    pub(super) fn skip_search(&mut self, proxies: &[Proxy], shapes: &BitSet<'_>, active: &ActiveSet<'_>) {
        if !self.is_current {
            self.rank_shapes(proxies, shapes, active);
            self.sort(0);
            // The ranks then hold however the shapes move.
            self.items[..self.len].iter_mut().for_each(|item| item.area = GridBox::EVERYWHERE);
            (self.is_current, self.is_complete, self.is_skipped) = (true, false, true);
        }
    }

    /// Gives each shape its rank and its box, and sizes the next skins so that the mean shape's adds about a quarter.
    #[inline(never)]
    fn rank_shapes(&mut self, proxies: &[Proxy], shapes: &BitSet<'_>, active: &ActiveSet<'_>) {
        // The sums drop 16 bits, so that millions of terms of up to 1,000 m fit.
        let (mut sizes, mut travels, mut len) = (0, 0, 1);
        for shape in shapes.iter() {
            let proxy = &proxies[shape as usize];
            if !proxy.is_awake_solid() {
                continue;
            }
            let (mut bounds, sweep) = (proxy.bounds, active.sweep(proxy.slot));
            let ((width, height), (x, y)) = (bounds.max.minus(bounds.min).bits(), sweep.travel.bits());
            let size = width + height;
            (sizes, travels) = (sizes + (size >> 16), travels + ((x.abs() + y.abs()) >> 16));
            if self.lead_steps > 0 {
                // Travels are under 40 m and turns 10 radians, so nothing saturates.
                let ahead = |each: Fx| Fx::raw(each.to_bits() * i64::from(self.lead_steps));
                let lead = |travel: Fx| Fx::raw(ahead(travel).to_bits().max(-size).min(size));
                let skin = Fx::raw((proxy.min_extent.to_bits() >> 3) + proxy.swing(ahead(sweep.turn)).to_bits());
                bounds = bounds.swept(Vec2::new(lead(sweep.travel.x), lead(sweep.travel.y))).grown(skin);
            }
            if len == self.items.len() {
                self.grow_ranks(len);
            }
            let Proxy { body, layers, mask, .. } = *proxy;
            self.items[len] = Item { area: GridBox::of(&bounds), shape, body, layers, mask };
            self.ranks[shape as usize] = len as u32;
            len += 1;
        }
        let steps = (sizes / (8 * travels + 1)).min(MOST_LEAD_STEPS);
        (self.len, self.lead_steps) = (len, if steps < LEAST_LEAD_STEPS { 0 } else { steps as i32 });
    }

    /// Puts the first `count` of `found` in order, by a counting sort on the higher rank and then one on the lower.
    #[inline(never)]
    fn sort(&mut self, count: usize) {
        let [lower_ends, higher_ends] = &mut self.ends;
        let (lower_ends, higher_ends) = (&mut lower_ends[..self.len], &mut higher_ends[..self.len]);
        lower_ends.fill(0);
        higher_ends.fill(0);
        // The search numbers the items from rank 1.
        let found = self.found[..count].iter().map(|&[lower, higher]| [lower + 1, higher + 1]);
        for [lower, higher] in found.clone() {
            lower_ends[lower as usize] += 1;
            higher_ends[higher as usize] += 1;
        }
        counts_to_starts(lower_ends);
        counts_to_starts(higher_ends);
        let by_higher = &mut self.by_higher[..count];
        for pair in found {
            let place = &mut higher_ends[pair[1] as usize];
            by_higher[*place as usize] = pair;
            *place += 1;
        }
        let (sorted, items): (&mut [_], &[Item]) = (&mut self.found, &self.items);
        for &[lower, higher] in &*by_higher {
            let place = &mut lower_ends[lower as usize];
            sorted[*place as usize] = [items[lower as usize].shape, items[higher as usize].shape];
            *place += 1;
        }
    }

    /// Whether the pairs are all there.
    #[inline(always)]
    pub(super) fn is_complete(&self) -> bool {
        debug_assert!(self.is_current, "the pairs are read between their update and the solve");
        self.is_complete
    }

    /// The pairs in order, each with its lower shape first.
    #[inline(always)]
    pub(super) fn sorted(&self) -> &[[u32; 2]] {
        &self.found[..self.ends[0][self.len - 1] as usize]
    }

    /// The awake, solid shapes in order, for `rank` from 1 on: each with its part of `sorted`, and how many pairs it is in.
    #[inline(always)]
    pub(super) fn ranked(&self, rank: usize) -> Option<(u32, Range<usize>, usize)> {
        let shape = self.items[..self.len].get(rank)?.shape;
        let [later, earlier] = self.ends.each_ref().map(|ends| ends[rank - 1] as usize..ends[rank] as usize);
        let count = later.end - later.start + earlier.end - earlier.start;
        Some((shape, later, count))
    }

    #[inline(always)]
    fn run(&self, side: usize, shape: u32) -> Range<usize> {
        let (rank, ends) = (self.ranks[shape as usize] as usize, &self.ends[side]);
        ends[rank.saturating_sub(1)] as usize..ends[rank] as usize
    }

    /// The shapes of higher index that are paired with `shape`, in ascending order.
    #[inline(always)]
    pub(super) fn later(&self, shape: u32) -> impl Iterator<Item = u32> {
        self.found[self.run(0, shape)].iter().map(|&[_, higher]| higher)
    }

    /// Those of lower index, in no set order.
    #[inline(always)]
    pub(super) fn earlier(&self, shape: u32) -> impl Iterator<Item = u32> {
        self.by_higher[self.run(1, shape)].iter().map(|&[lower, _]| self.items[lower as usize].shape)
    }

    /// See `World::validate`. `nearby` offers a superset of the shapes whose bounds meet those of a proxy.
    pub(super) fn validate(&self, proxies: &[Proxy], nearby: impl Fn(&Proxy, &mut dyn FnMut(u32))) {
        let item = |shape: u32| &self.items[self.ranks[shape as usize] as usize];
        let is_inside = |shape: u32| item(shape).area.contains(GridBox::of(&proxies[shape as usize].bounds));
        for (proxy, shape) in proxies.iter().zip(0..) {
            if !proxy.is_awake_solid() {
                assert_eq!(self.ranks[shape as usize], 0, "shape {shape} has a rank, but takes no part");
                continue;
            }
            if !self.is_current {
                continue;
            }
            let Item { shape: own, body, layers, mask, .. } = *item(shape);
            assert!(self.ranks[shape as usize] != 0 && own == shape, "shape {shape}'s rank is stale");
            assert_eq!([body, layers, mask], [proxy.body, proxy.layers, proxy.mask], "shape {shape}'s item is stale");
            assert!(self.later(shape).is_sorted_by(|a, b| a < b), "shape {shape}'s pairs are out of order");
            if self.is_complete && is_inside(shape) {
                nearby(proxy, &mut |other| {
                    let near = &proxies[other as usize];
                    if other > shape && near.is_awake_solid() && proxy.may_meet(near) && is_inside(other) {
                        let is_paired =
                            self.later(shape).any(|it| it == other) && self.earlier(other).any(|it| it == shape);
                        assert!(is_paired, "shapes {shape} and {other} are not paired");
                    }
                });
            }
        }
    }
}
