//! Which bodies the changes since last time can reach.
//!
//! A change reaches the bodies that a changed shape had a contact with last time, or may have one with now. From each it
//! spreads along joints, and to every awake shape whose swept bounds meet the body's own. That takes in the whole island,
//! so no contact or joint lies between a body that is solved and one that is reused.

use core::cmp::Ordering;

use super::{Reuse, differ};
use crate::physics::BodyKind;
use crate::physics::broad_phase::{BroadPhase, Proxy, class};
use crate::physics::contact::Contact;
use crate::physics::nearby::{Nearby, kind};
use crate::physics::shape::SENSOR;
use crate::physics::solver::Solver;
use crate::physics::state::State;
use crate::physics::tree::{Coarse, Tree};

/// With less than one awake body in this many left, looking further would cost more than reuse could save.
pub(super) const LEAST_SHARE: usize = 8;

/// In `Solver::marks`.
const UNREACHED: u32 = 0;
const SOLVED: u32 = 1;

struct Reach<'a, 's> {
    state: &'a State<'s>,
    solver: &'a mut Solver<'s>,
    proxies: &'a [Proxy],
    /// The slots of the awake bodies that have been reached.
    reached: &'a mut [u32],
    len: usize,
}

/// Marks the awake bodies that no change reaches as reused, and counts them, unless they are too few. `queue` has
/// room for every slot.
pub(super) fn spare_the_rest<'s>(
    reuse: &mut Reuse<'s>,
    state: &State<'s>,
    broad_phase: &mut BroadPhase<'s>,
    solver: &mut Solver<'s>,
    queue: &mut [u32],
) -> Option<u32> {
    let mut awake = 0;
    solver.marks[0] = SOLVED;
    for slot in solver.slots() {
        let is_dynamic = state.bodies[solver.body_in(slot)].kind() == BodyKind::Dynamic;
        solver.marks[slot as usize] = if is_dynamic { UNREACHED } else { SOLVED };
        awake += usize::from(is_dynamic);
    }
    let (most, nearby) = (awake - awake / LEAST_SHARE, &mut broad_phase.nearby);
    let mut reach = Reach { state, solver, proxies: &broad_phase.proxies, reached: queue, len: 0 };
    reuse.changed_bodies.iter().for_each(|body| reach.body(body));
    if reach.len > 0 && reach.len >= most {
        return None;
    }
    reach.start_from_changes(reuse, nearby);
    let mut done = 0;
    while done < reach.len {
        if reach.len >= most {
            return None;
        }
        let body = reach.solver.body_in(reach.reached[done]);
        reach.along_joints(body);
        state.shapes_of(body).for_each(|shape| reach.around(shape, nearby));
        done += 1;
    }
    let spared = awake - reach.len;
    for slot in solver.slots() {
        solver.set_reused(slot, solver.marks[slot as usize] == UNREACHED);
    }
    Some(spared as u32)
}

impl Reach<'_, '_> {
    #[inline(always)]
    fn slot(&mut self, slot: u32) {
        let mark = core::mem::replace(&mut self.solver.marks[slot as usize], SOLVED);
        self.reached[self.len] = slot;
        self.len += usize::from(mark == UNREACHED);
    }

    #[inline]
    fn body(&mut self, body: u32) {
        self.slot(self.solver.slot_of(body));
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
    fn around(&mut self, shape: u32, nearby: &mut Nearby<'_>) {
        let (proxies, own) = (self.proxies, &self.proxies[shape as usize]);
        let mut meet = |other: u32| {
            let other = &proxies[other as usize];
            self.slot(if own.may_meet(other) & !other.has(SENSOR) { other.slot } else { 0 });
        };
        match own.class {
            _ if own.has(SENSOR) => {}
            class::STATIC => nearby.forest.query(Tree::Moving, Coarse::around(&own.bounds), meet),
            _ => nearby.of(shape, own, kind::AWAKE).iter().for_each(|&other| meet(other)),
        }
    }

    fn start_from_changes(&mut self, reuse: &mut Reuse<'_>, nearby: &mut Nearby<'_>) {
        let state = self.state;
        for body in reuse.changed_bodies.iter().filter(|&body| state.bodies.is_alive(body)) {
            self.along_joints(body);
            state.shapes_of(body).for_each(|shape| reuse.changed_shapes.set(shape, true));
        }
        for shape in reuse.changed_shapes.iter() {
            let proxy = &self.proxies[shape as usize];
            match proxy.class {
                class::ABSENT => {}
                class::AWAKE => self.slot(proxy.slot),
                _ => self.around(shape, nearby),
            }
        }
        let [before, after] = reuse.last_time.lists;
        for contact in reuse.list(after) {
            if reuse.changed_shapes.contains(contact.a) | reuse.changed_shapes.contains(contact.b) {
                self.ends(contact);
            }
        }
        if before != reuse.memos[reuse.place].lists[0] {
            self.start_from_contacts(reuse.list(before), &state.contacts);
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
