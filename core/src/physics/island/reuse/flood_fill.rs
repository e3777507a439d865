//! Flood fill from the bodies whose input changed since the step last ran. Only those that it reaches are simulated again.
//!
//! A change reaches the bodies that a changed shape had a contact with last time, or may have one with now. From each it
//! spreads along joints, and to every awake shape whose swept bounds meet the body's own. That takes in the whole island,
//! so no contact or joint lies between a body that is solved and one that is reused.

use core::cmp::Ordering;

use super::cache::{StepCache, differ};
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::neighbours::Neighbours;
use crate::physics::collide::proxy::{Proxy, class};
use crate::physics::collide::tree::{CoarseBounds, Tree};
use crate::physics::model::contact::Contact;
use crate::physics::model::shape_record::SENSOR;
use crate::physics::model::state::State;
use crate::storage::Buf;
use crate::{BodyKind, Capacity, Error, Memory};

/// With less than one awake body in this many left, looking further would cost more than reuse could save.
pub(super) const LEAST_SHARE: usize = 8;

/// In `FloodFill::marks`.
const UNREACHED: u8 = 0;
const SOLVED: u8 = 1;

/// The fill's scratch.
pub(super) struct FloodFill<'s> {
    /// By slot.
    marks: Buf<'s, u8>,
    queue: Buf<'s, u32>,
}

/// One breadth-first fill under way.
struct Reach<'a, 's> {
    state: &'a State<'s>,
    active: &'a ActiveSet<'s>,
    proxies: &'a [Proxy],
    marks: &'a mut [u8],
    /// The slots of the awake bodies that have been reached.
    reached: &'a mut [u32],
    len: usize,
}

impl<'s> FloodFill<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self { marks: memory.take_growing(capacity.slots())?, queue: memory.take_growing(capacity.slots())? })
    }

    pub(super) fn grow_slots(&mut self, slots: usize) {
        self.marks.grow(slots);
        self.queue.grow(slots);
    }

    /// Marks the awake bodies that no change reaches as reused, and counts them, unless they are too few.
    pub(super) fn mark_unreached(
        &mut self,
        cache: &mut StepCache<'s>,
        state: &State<'s>,
        broad_phase: &mut BroadPhase<'s>,
        active: &mut ActiveSet<'s>,
    ) -> Option<u32> {
        let (marks, mut awake): (&mut [u8], _) = (&mut self.marks, 0);
        marks[0] = SOLVED;
        for slot in active.slots() {
            let is_dynamic = state.bodies[active.body_in(slot)].kind() == BodyKind::Dynamic;
            marks[slot as usize] = if is_dynamic { UNREACHED } else { SOLVED };
            awake += usize::from(is_dynamic);
        }
        let (most, neighbours) = (awake - awake / LEAST_SHARE, &mut broad_phase.neighbours);
        let mut reach = Reach { state, active, proxies: &broad_phase.proxies, marks, reached: &mut self.queue, len: 0 };
        cache.changed_bodies.iter().for_each(|body| reach.body(body));
        if reach.len > 0 && reach.len >= most {
            return None;
        }
        reach.start_from_changes(cache, neighbours);
        let mut done = 0;
        while done < reach.len {
            if reach.len >= most {
                return None;
            }
            let body = reach.active.body_in(reach.reached[done]);
            reach.along_joints(body);
            state.shapes_of(body).for_each(|shape| reach.around(shape, neighbours));
            done += 1;
        }
        let spared = awake - reach.len;
        for slot in active.slots() {
            active.set_reused(slot, marks[slot as usize] == UNREACHED);
        }
        Some(spared as u32)
    }
}

impl Reach<'_, '_> {
    /// Queues a slot unless it is marked already. The write is unconditional, to spare a branch.
    #[inline(always)]
    fn slot(&mut self, slot: u32) {
        let mark = core::mem::replace(&mut self.marks[slot as usize], SOLVED);
        self.reached[self.len] = slot;
        self.len += usize::from(mark == UNREACHED);
    }

    #[inline]
    fn body(&mut self, body: u32) {
        self.slot(self.active.slot_of(body));
    }

    #[inline]
    fn ends(&mut self, contact: &Contact) {
        self.slot(self.proxies[contact.a as usize].slot);
        self.slot(self.proxies[contact.b as usize].slot);
    }

    fn along_joints(&mut self, body: u32) {
        let state = self.state;
        state.joints_of(body).for_each(|joint| self.body(state.joints[joint].other(body)));
    }

    /// Reaches the bodies that a live shape may have a contact with.
    fn around(&mut self, shape: u32, neighbours: &mut Neighbours<'_>) {
        let (proxies, own) = (self.proxies, &self.proxies[shape as usize]);
        let mut meet = |other: u32| {
            let other = &proxies[other as usize];
            self.slot(if own.may_meet(other) & !other.has(SENSOR) { other.slot } else { 0 });
        };
        match own.class {
            _ if own.has(SENSOR) => {}
            class::STATIC => neighbours.trees.query(Tree::Moving, CoarseBounds::around(&own.bounds), meet),
            _ => {
                neighbours.visit_awake(shape, own, |other| {
                    meet(other);
                    true
                });
            }
        }
    }

    /// Seeds the fill from the changed bodies, shapes and contacts.
    fn start_from_changes(&mut self, cache: &mut StepCache<'_>, neighbours: &mut Neighbours<'_>) {
        let state = self.state;
        for body in cache.changed_bodies.iter().filter(|&body| state.bodies.is_alive(body)) {
            self.along_joints(body);
            state.shapes_of(body).for_each(|shape| cache.changed_shapes.set(shape, true));
        }
        for shape in cache.changed_shapes.iter() {
            let proxy = &self.proxies[shape as usize];
            match proxy.class {
                class::ABSENT => {}
                class::AWAKE => self.slot(proxy.slot),
                _ => self.around(shape, neighbours),
            }
        }
        let [before, after] = cache.last_time.lists;
        for contact in cache.list(after) {
            if cache.changed_shapes.contains(contact.a) | cache.changed_shapes.contains(contact.b) {
                self.ends(contact);
            }
        }
        if !cache.has_same_contacts() {
            self.start_from_contacts(cache.list(before), &state.contacts);
        }
    }

    /// Reaches the ends of each contact that is not the same in both lists.
    fn start_from_contacts(&mut self, mut old: &[Contact], mut new: &[Contact]) {
        while let ([first, old_rest @ ..], [second, new_rest @ ..]) = (old, new) {
            if !differ(first, second) {
                (old, new) = (old_rest, new_rest);
                continue;
            }
            let earlier;
            (earlier, old, new) = match first.key().cmp(&second.key()) {
                Ordering::Less => (first, old_rest, new),
                Ordering::Equal => (first, old_rest, new_rest),
                Ordering::Greater => (second, old, new_rest),
            };
            self.ends(earlier);
        }
        old.iter().chain(new).for_each(|contact| self.ends(contact));
    }
}
