//! A bound on the work when very many bodies lie in one place, where the pairs would grow with the square.
//!
//! An awake shape is *crowded* if it may meet more than 64 awake shapes that are at least half its size. It then keeps only
//! its first 8 contacts with crowded shapes of higher index, which is enough to push the heap apart. Contacts with the
//! level, and with any shape that is not crowded, are always kept. The rule reads exact bounds and nothing outside the heap.
//!
//! Smaller shapes do not count, so a dynamic floor or bucket is not crowded by what it holds.

use super::broad_phase::BroadPhase;
use super::neighbours::{Neighbours, kind};
use super::proxy::{Proxy, class};
use crate::physics::model::shape_record::SENSOR;
use crate::physics::model::state::State;
use crate::storage::{BitSet, Buf};
use crate::{Angle, Capacity, Error, Memory, Vec2, fx};

pub(super) const MOST_NEIGHBOURS: usize = 64;
pub(super) const KEPT_CONTACTS: usize = 8;
/// How many crowded shapes are sampled, to tell whether trying them in order will find contacts sooner than the tree.
const SAMPLE: usize = 512;

/// Directions in which to part two moving shapes that lie on exactly one point. With one direction for all, a heap would
/// rise as a tower, each pair adding its push to the speed of those above.
///
/// The seeds go by slot and start each step at zero. They pass from pair to pair within a heap, so the directions depend
/// on the order of its shapes and not on their indices, which spawns elsewhere would shift.
pub(crate) struct PartingSeeds<'s>(Buf<'s, u32>);

impl<'s> PartingSeeds<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        memory.take_growing(capacity.slots()).map(Self)
    }

    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.0.grow(slots);
    }

    pub(super) fn reset(&mut self, slots: usize) {
        self.0[..slots].fill(0);
    }

    /// Where to take the second shape to be, relative to the first.
    #[cold]
    pub(super) fn next_nudge(&mut self, [a, b]: [u32; 2]) -> Vec2 {
        let mix = |seed: u32| (seed ^ seed >> 15).wrapping_mul(0x85EB_CA6B).wrapping_add(0x9E37_79B9);
        let seeds: &mut [u32] = &mut self.0;
        let seed = mix(seeds[a as usize]);
        (seeds[a as usize], seeds[b as usize]) = (seed, mix(seeds[b as usize] ^ !seed));
        Angle::from_bits(seed).direction() * fx!(0.001)
    }
}

impl Neighbours<'_> {
    /// Whether an awake, solid shape is crowded. The first that is has all the others marked too, for the rest of the step.
    pub(super) fn is_crowded(&mut self, state: &State<'_>, proxies: &[Proxy], active: &BitSet<'_>, shape: u32) -> bool {
        if self.crowded.is_empty() && self.has_too_many(state, proxies, shape) {
            for other in active.iter() {
                let proxy = &proxies[other as usize];
                if proxy.class == class::AWAKE && !proxy.has(SENSOR) && self.has_too_many(state, proxies, other) {
                    self.crowded.set(other, true);
                    self.change_kinds(other, kind::AWAKE, kind::CROWDED);
                }
            }
        }
        self.crowded.contains(shape)
    }

    fn has_too_many(&self, state: &State<'_>, proxies: &[Proxy], shape: u32) -> bool {
        let size = |shape: u32| state.shapes[shape].hull.reach + state.shapes[shape].hull.radius;
        let (own, least, mut count) = (&proxies[shape as usize], size(shape) / 2, 0);
        let is_within_bound = |other: u32| {
            count += usize::from(own.may_meet(&proxies[other as usize]) && size(other) >= least);
            count <= MOST_NEIGHBOURS
        };
        !self.visit_awake(shape, own, is_within_bound)
    }

    /// Offers `visit` a superset of the shapes that a crowded one may have a contact with, in ascending order. It returns
    /// whether there was a contact. Crowded shapes are offered only until enough have had one.
    pub(super) fn visit_from_crowded(&mut self, shape: u32, proxies: &[Proxy], mut visit: impl FnMut(u32) -> bool) {
        let (own, sure) = (&proxies[shape as usize], kind::LEVEL | kind::AWAKE);
        let sample = self.crowded.iter_from(shape + 1).take(SAMPLE);
        let is_dense = sample.filter(|&other| own.may_meet(&proxies[other as usize])).nth(KEPT_CONTACTS).is_some();
        let len = self.search(shape, own, if is_dense { sure } else { sure | kind::CROWDED });
        let mut scanned = self.crowded.iter_from(shape + 1).take_while(|_| is_dense).peekable();
        let (mut found, mut kept) = (self.found[..len].iter().copied().peekable(), 0);
        loop {
            let is_next = |&other: &u32| kept < KEPT_CONTACTS && found.peek().is_none_or(|&first| other < first);
            let Some(other) = scanned.next_if(is_next).or_else(|| found.next()) else { return };
            let is_optional = self.crowded.contains(other);
            if !is_optional || kept < KEPT_CONTACTS {
                kept += usize::from(visit(other) & is_optional);
            }
        }
    }
}

/// Forgets which shapes are crowded, and keeps them awake: the push that parts them leaves no speed behind.
pub(crate) fn clear_crowded(state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>) {
    let (neighbours, mut cursor) = (&mut broad_phase.neighbours, 0);
    while let Some(shape) = neighbours.crowded.take_next(&mut cursor) {
        neighbours.change_kinds(shape, kind::CROWDED, kind::AWAKE);
        state.motions[broad_phase.proxies[shape as usize].body].still_steps = 0;
    }
}
