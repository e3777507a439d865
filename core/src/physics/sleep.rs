//! Islands that have been still for a while stop being stepped, saved and hashed, until something disturbs them.

use super::body::{BodyRecord, Motion};
use super::broad_phase::{Proxy, class};
use super::contact::Contact;
use super::nearby::kind;
use super::pairing::measure;
use super::settings::Rules;
use super::shape::SENSOR;
use super::tree::{Coarse, Label, Tree};
use super::{BodyKind, World};
use crate::storage::{Buf, List};
use crate::{Fx, Vec2, fx};

/// No part of a still body moves faster than this.
const STILL_SPEED: Fx = fx!(0.05);
/// In `Solver::marks`, on the root of an island that must stay awake.
const RESTLESS: u32 = 1 << 31;

impl Rules {
    /// Half a second.
    fn steps_to_sleep(&self) -> u32 {
        self.tick_rate / 2
    }
}

impl Motion {
    #[inline]
    pub(super) fn count_stillness(&mut self, body: &BodyRecord, rules: &Rules) {
        let still = rules.sleep != 0
            && body.movable_mass() != Fx::ZERO
            && self.drop_steps == 0
            && self.velocity.x.abs().max(self.velocity.y.abs()) + self.spin.abs() * body.bulk.radius < STILL_SPEED;
        self.still_steps = if still { self.still_steps.saturating_add(1).min(rules.steps_to_sleep()) } else { 0 };
    }

    pub(super) fn is_moving(&self) -> bool {
        self.velocity != Vec2::ZERO || self.spin != Fx::ZERO
    }
}

impl World<'_> {
    /// Wakes a body's island, and restarts its wait for sleep.
    pub(super) fn wake(&mut self, mut body: u32) {
        if self.state.motions[body].still_steps != 0 {
            self.state.motions[body].still_steps = 0;
        }
        while self.state.motions[body].is_asleep() {
            let motion = &mut self.state.motions[body];
            let next = core::mem::take(&mut motion.next_asleep) - 1;
            motion.still_steps = 0;
            self.state.header.sleepers -= 1;
            self.state.header.stirred = 1;
            self.broad_phase.sync_body(&self.state, body);
            body = next;
        }
    }

    pub(crate) fn wake_all(&mut self) {
        for body in 0..self.state.bodies.used() {
            self.wake(body);
        }
    }

    /// Wakes the sleepers whose bounds meet those of a shape that has just been placed or changed.
    pub(super) fn wake_around(&mut self, shape: u32) {
        if self.state.header.sleepers == 0 {
            return;
        }
        let (proxies, own) = (&self.broad_phase.proxies, &self.broad_phase.proxies[shape as usize]);
        let may_sleep = |label: Label| label.kinds & (kind::ASLEEP | kind::SENSOR) != 0;
        self.broad_phase.nearby.forest.query_while(Tree::Moving, Coarse::around(&own.bounds), may_sleep, |other| {
            let other = &proxies[other as usize];
            if other.class == class::ASLEEP && own.may_meet(other) {
                self.to_wake.set(other.body, true);
            }
            true
        });
        self.wake_marked();
    }

    /// Wakes `to_wake`, and says whether it had any members.
    pub(super) fn wake_marked(&mut self) -> bool {
        let mut cursor = 0;
        while let Some(body) = self.to_wake.take_next(&mut cursor) {
            self.wake(body);
        }
        cursor > 0
    }

    /// Wakes the islands that rest on something changed or are about to be touched, and takes back their contacts.
    pub(super) fn wake_disturbed(&mut self) {
        if self.state.header.stirred != 0 {
            for contact in self.state.sleeping_contacts.iter().filter(|contact| self.state.edit_of[contact.b] != 0) {
                let own = &self.broad_phase.proxies[contact.a as usize];
                if own.class == class::ASLEEP {
                    self.to_wake.set(own.body, true);
                }
            }
        }
        loop {
            if self.state.header.sleepers > 0 {
                self.mark_touched();
            }
            if !self.wake_marked() {
                break;
            }
            self.enlist_bodies();
        }
        if core::mem::take(&mut self.state.header.stirred) != 0 {
            self.refile_contacts(false);
        }
    }

    fn mark_touched(&mut self) {
        let Self { state, broad_phase, solver, to_wake, .. } = self;
        for body in broad_phase.active_bodies.iter().filter(|&body| state.motions[body].is_moving()) {
            for other in state.joints_of(body).map(|joint| state.joints[joint].other(body)) {
                if state.motions[other].is_asleep() {
                    to_wake.set(other, true);
                }
            }
        }
        let proxies: &[Proxy] = &broad_phase.proxies;
        for shape in broad_phase.active_shapes.iter() {
            let own = &proxies[shape as usize];
            if own.has(SENSOR) || (own.class == class::KINEMATIC && !state.motions[own.body].is_moving()) {
                continue;
            }
            for &sleeper in broad_phase.nearby.of(shape, own, kind::ASLEEP) {
                let other = &proxies[sleeper as usize];
                if other.class == class::ASLEEP
                    && !other.has(SENSOR)
                    && own.may_meet(other)
                    && measure(state, solver, (sleeper, shape), other, own, Vec2::ZERO).is_some()
                {
                    to_wake.set(other.body, true);
                }
            }
        }
    }

    pub(super) fn put_still_islands_to_sleep(&mut self) {
        let Self { state, solver, broad_phase, .. } = self;
        let wait = state.header.rules.steps_to_sleep();
        let is_ready = |body: u32| state.motions[body].still_steps >= wait;
        if state.header.rules.sleep == 0 || !solver.slots().any(|slot| is_ready(solver.body_in(slot))) {
            return;
        }
        for slot in solver.slots() {
            solver.marks[slot as usize] = slot | if is_ready(solver.body_in(slot)) { 0 } else { RESTLESS };
        }
        // A moving kinematic body is never ready, so it keeps what it touches awake.
        let binds = |body: u32| state.bodies[body].kind() == BodyKind::Dynamic || state.motions[body].is_moving();
        for index in 0..state.contacts.len() + solver.joint_count() {
            let [a, b] = match index.checked_sub(state.contacts.len()) {
                None => solver.links[index].slots,
                Some(joint) => solver.joint_slots(joint),
            };
            if [a, b].iter().all(|&slot| slot != 0 && binds(solver.body_in(slot))) {
                unite(&mut solver.marks, a, b);
            }
        }

        // Each ring starts at its island's lowest body, which `ring_starts` finds by the island's root.
        let (before, mut cursor) = (state.header.sleepers, 0);
        self.ring_starts[..solver.slots().end as usize].fill(0);
        while let Some(body) = broad_phase.active_bodies.next(&mut cursor) {
            let slot = solver.slot_of(body);
            let root = find(&mut solver.marks, slot) as usize;
            if solver.marks[root] & RESTLESS != 0 {
                continue;
            }
            let link = body + 1;
            let next = match self.ring_starts[root].checked_sub(1) {
                Some(first) => core::mem::replace(&mut state.motions[first].next_asleep, link),
                None => {
                    self.ring_starts[root] = body + 1;
                    link
                }
            };
            let motion = &mut state.motions[body];
            (motion.velocity, motion.spin, motion.next_asleep) = (Vec2::ZERO, Fx::ZERO, next);
            state.header.sleepers += 1;
            broad_phase.sync_body(state, body);
        }
        if state.header.sleepers != before {
            self.refile_contacts(true);
        }
    }

    /// Moves the contacts of bodies that have fallen asleep, or else of those that have woken, to the other list.
    fn refile_contacts(&mut self, asleep: bool) {
        let Self { state, broad_phase, solver, spare_contacts, .. } = self;
        let leaves = |contact: &Contact| (broad_phase.proxies[contact.a as usize].class == class::ASLEEP) == asleep;
        let (awake, sleeping) = (&mut state.contacts, &mut state.sleeping_contacts);
        let (from, to) = if asleep { (awake, sleeping) } else { (sleeping, awake) };
        if from.iter().any(leaves) {
            transfer(from, to, spare_contacts, leaves);
            solver.forget_rows();
        }
    }
}

/// Merges the contacts that `leaves` picks into `to`. Together the two lists never hold more than one has room for.
fn transfer<'s>(
    from: &mut List<'s, Contact>,
    to: &mut List<'s, Contact>,
    spare: &mut Buf<'s, Contact>,
    leaves: impl Fn(&Contact) -> bool,
) {
    let (mut taken, mut len, mut kept) = (0, 0, 0);
    let source: &mut [Contact] = from;
    for index in 0..source.len() {
        let contact = source[index];
        if !leaves(&contact) {
            source[kept] = contact;
            kept += 1;
            continue;
        }
        while let Some(earlier) = to.get(taken).filter(|other| other.key() < contact.key()) {
            spare[len] = *earlier;
            (taken, len) = (taken + 1, len + 1);
        }
        spare[len] = contact;
        len += 1;
    }
    let rest = &to[taken..];
    spare[len..][..rest.len()].copy_from_slice(rest);
    to.swap_in(spare, len + rest.len());
    from.truncate(kept);
}

/// Union-find with path halving.
fn find(parents: &mut [u32], mut slot: u32) -> u32 {
    while parents[slot as usize] & !RESTLESS != slot {
        parents[slot as usize] = parents[parents[slot as usize] as usize] & !RESTLESS;
        slot = parents[slot as usize];
    }
    slot
}

fn unite(parents: &mut [u32], a: u32, b: u32) {
    let (a, b) = (find(parents, a), find(parents, b));
    let (low, high) = (a.min(b), a.max(b));
    if low != high {
        parents[low as usize] |= parents[high as usize] & RESTLESS;
        parents[high as usize] = low;
    }
}
