//! A bound on the work when very many bodies lie in one place, where the pairs would grow with the square.
//!
//! An awake shape is *crowded* if it may meet more than 64 awake shapes that are at least half its size. It then keeps only
//! its first 8 contacts with crowded shapes of higher index, which is enough to push the heap apart. Contacts with the
//! level, and with any shape that is not crowded, are always kept. The rule reads exact bounds and nothing outside the heap.
//!
//! Smaller shapes do not count, so a dynamic floor or bucket is not crowded by what it holds.

use super::World;
use super::broad_phase::{Proxy, class};
use super::contact::{Contact, EMBEDDED};
use super::nearby::{Nearby, kind};
use super::shape::SENSOR;
use super::state::State;
use super::tree::{Coarse, Label, Tree};
use crate::storage::BitSet;
use crate::{Angle, Fx, Vec2, fx};

pub(super) const MOST_NEIGHBOURS: usize = 64;
pub(super) const KEPT_CONTACTS: usize = 8;
/// A body with this many `EMBEDDED` contacts leaves a step no faster than `PARTING_SPEED`, or than it came.
const DEEP_CONTACTS: u32 = 3;
const PARTING_SPEED: Fx = fx!(1);
/// How many crowded shapes are sampled, to tell whether trying them in order will find contacts sooner than the tree.
const SAMPLE: usize = 512;

/// For two moving shapes on exactly one point: where to take the second to be, so that they have a way to part. With one
/// way for all, a heap would rise as a tower, each pair adding its push to the speed of those above.
///
/// `seeds` go by slot, and are zero when the pairing starts. They pass from pair to pair within a heap, so the ways depend on
/// the order of its shapes and not on their indices, which spawns elsewhere would shift.
#[cold]
pub(super) fn parting(seeds: &mut [u32], [a, b]: [u32; 2]) -> Vec2 {
    let mix = |seed: u32| (seed ^ seed >> 15).wrapping_mul(0x85EB_CA6B).wrapping_add(0x9E37_79B9);
    let seed = mix(seeds[a as usize]);
    (seeds[a as usize], seeds[b as usize]) = (seed, mix(seeds[b as usize] ^ !seed));
    Angle::from_bits(seed).direction() * fx!(0.001)
}

impl Nearby<'_> {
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
        let wanted = Label::new(kind::AWAKE | kind::CROWDED, own.mask);
        let is_within_bound = |other: u32| {
            count += usize::from(own.may_meet(&proxies[other as usize]) && size(other) >= least);
            count <= MOST_NEIGHBOURS
        };
        let area = Coarse::around(&own.bounds);
        !self.is_listed(shape) && !self.forest.query_while(Tree::Moving, area, |it| it.meets(wanted), is_within_bound)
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

impl World<'_> {
    /// Keeps bodies that are embedded in several others from gaining speed, or carrying their push into the next step. The
    /// solver cannot converge on such a heap, and what it left over would add up to an explosion.
    pub(super) fn calm_embedded_bodies(&mut self) {
        let Self { state, broad_phase, solver, .. } = self;
        let slots_of = |contact: &Contact| [contact.a, contact.b].map(|shape| broad_phase.proxies[shape as usize].slot);
        let slots = solver.slots();
        solver.marks[..slots.end as usize].fill(0);
        for slot in state.contacts.iter().filter(|contact| contact.has(EMBEDDED)).flat_map(slots_of) {
            solver.marks[slot as usize] += 1;
        }
        for contact in state.contacts.iter_mut().filter(|contact| contact.has(EMBEDDED)) {
            if slots_of(contact).iter().all(|&slot| solver.marks[slot as usize] >= DEEP_CONTACTS) {
                contact.impulses = [0; 3];
            }
        }
        for slot in slots {
            if solver.marks[slot as usize] >= DEEP_CONTACTS {
                solver.take_back_gain(slot, PARTING_SPEED);
            }
        }
    }

    /// Forgets which shapes are crowded, and keeps them awake: the push that parts them leaves no speed behind.
    pub(super) fn dismiss_crowd(&mut self) {
        let (nearby, mut cursor) = (&mut self.broad_phase.nearby, 0);
        while let Some(shape) = nearby.crowded.take_next(&mut cursor) {
            nearby.change_kinds(shape, kind::CROWDED, kind::AWAKE);
            self.state.motions[self.broad_phase.proxies[shape as usize].body].still_steps = 0;
        }
    }
}
