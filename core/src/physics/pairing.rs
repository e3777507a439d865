//! Turns the last step's contacts into this step's, in order of pair.

use core::hint::select_unpredictable;
use core::ops::Range;

use super::broad_phase::{BroadPhase, Proxy, class};
use super::contact::{Contact, MARGIN, PASSING, TOUCHING, pair_key};
use super::lanes::prefetch;
use super::shape::{ONE_WAY, SENSOR};
use super::solver::Solver;
use super::state::State;
use super::{Event, EventKind, surfaces};
use crate::geometry::{Feature, Pair, approach};
use crate::storage::{Buf, NONE};
use crate::{Fx, World, fx};

/// Corners that will pass each other by more than this do not meet.
const GRAZE: Fx = fx!(0.002);
/// How many pairs are picked out at a time.
const PAIRS: usize = 64;
/// After this many contacts in a row have been kept, a run of them is likely enough to look for.
const STREAK: u32 = 12;

impl World<'_> {
    /// Finds the step's contacts, hands them to the solver, and ends those that are gone.
    pub(super) fn find_contacts(&mut self) {
        let Self { state, broad_phase, solver, spare_contacts, reuse, .. } = self;
        let room = state.contacts.capacity() - state.sleeping_contacts.len();
        let mut pass = Pass {
            state,
            solver,
            next: spare_contacts,
            len: 0,
            room,
            cursor: 0,
            on_level: NONE,
            on_seam: None,
            streak: 0,
        };
        let recalled = reuse.as_ref().map_or(&[][..], |reuse| reuse.recalled_contacts());
        pass.run(broad_phase, recalled);
        let len = pass.len;
        if state.header.dropped_contacts > 0 && !recalled.is_empty() {
            // A full pool ties the islands together, so this step must do without reuse. Nothing raised events before.
            reuse.iter_mut().for_each(|reuse| reuse.cancel());
            solver.slots().for_each(|slot| solver.set_reused(slot, false));
            solver.forget_rows();
            state.clear_events();
            return self.find_contacts();
        }
        state.contacts.swap_in(spare_contacts, len);
        solver.adopt_rows();
    }
}

struct Pass<'a, 's> {
    state: &'a mut State<'s>,
    solver: &'a mut Solver<'s>,
    next: &'a mut Buf<'s, Contact>,
    len: usize,
    room: usize,
    /// The first old contact that has been neither carried over nor ended.
    cursor: usize,
    /// The last shape that was paired with the level, and the same if that was not its first such pair.
    on_level: u32,
    on_seam: Option<u32>,
    /// Contacts kept since a pair was last measured.
    streak: u32,
}

impl Pass<'_, '_> {
    /// Pairs are picked out in bulk and without branches, which neighbours that come in any order would defeat.
    fn run(&mut self, broad_phase: &mut BroadPhase<'_>, mut recalled: &[Contact]) {
        let proxies: &[Proxy] = &broad_phase.proxies;
        let (mut pairs, mut len) = ([(0, 0); PAIRS], 0);
        // Where the present run of reused shapes began.
        let mut first_reused = None;
        for a in broad_phase.active_shapes.iter() {
            let own = &proxies[a as usize];
            if own.class != class::AWAKE || own.has(SENSOR) {
                continue;
            }
            if self.solver.is_reused(own.slot) {
                first_reused.get_or_insert(a);
                continue;
            }
            if let Some(first) = first_reused.take() {
                self.visit_all(&pairs[..core::mem::take(&mut len)], proxies);
                self.recall(&mut recalled, first..a, proxies);
            }
            for &b in broad_phase.nearby.of(a) {
                let other = &proxies[b as usize];
                // Sleepers that are touched have been woken by now.
                let owners = 1 << class::STATIC | 1 << class::KINEMATIC | u32::from(a < b) << class::AWAKE;
                pairs[len] = (a, b);
                len += usize::from((owners >> other.class & 1 == 1) & !other.has(SENSOR) & own.may_meet(other));
                if len == PAIRS {
                    self.visit_all(&pairs, proxies);
                    len = 0;
                }
            }
        }
        self.visit_all(&pairs[..len], proxies);
        if let Some(first) = first_reused {
            self.recall(&mut recalled, first..NONE, proxies);
        }
        self.end_before(u64::MAX);
        self.bury_seams(proxies);
    }

    /// Deals with the contacts of the shape `on_seam`, which are the last so far.
    #[inline]
    fn bury_seams(&mut self, proxies: &[Proxy]) {
        if let Some(shape) = self.on_seam.take() {
            let own = self.next[..self.len].iter().rev().take_while(|contact| contact.a == shape).count();
            surfaces::bury_seams(&mut self.next[self.len - own..self.len], proxies);
        }
    }

    /// Takes last time's contacts of the reused shapes among `shapes`, which has no other awake and solid ones.
    #[inline(never)]
    fn recall(&mut self, recalled: &mut &[Contact], shapes: Range<u32>, proxies: &[Proxy]) {
        self.bury_seams(proxies);
        let run = &recalled[recalled.partition_point(|contact| contact.a < shapes.start)..];
        let len = run.iter().take_while(|contact| contact.a < shapes.end).count();
        *recalled = &run[len..];
        for contact in &run[..len] {
            let slots = [proxies[contact.a as usize].slot, proxies[contact.b as usize].slot];
            // It may be that of a shape which was awake last time and is not now.
            if !self.solver.is_reused(slots[0]) {
                continue;
            }
            if self.len == self.room {
                self.state.header.dropped_contacts = 1;
                return;
            }
            self.end_before(contact.key());
            if self.state.contacts.get(self.cursor).is_some_and(|old| old.key() == contact.key()) {
                self.solver.release(self.cursor);
                self.cursor += 1;
            }
            self.next[self.len] = *contact;
            self.solver.add_reused(self.len, slots);
            self.len += 1;
        }
    }

    #[inline(never)]
    fn visit_all(&mut self, mut pairs: &[(u32, u32)], proxies: &[Proxy]) {
        let has_joints = self.state.joints.len() > 0;
        let is_plain = !has_joints && self.state.edits.is_empty();
        loop {
            if self.streak >= STREAK && is_plain && self.on_seam.is_none() {
                pairs = &pairs[self.keep_run(pairs, proxies)..];
            }
            let Some(&(a, b)) = pairs.split_off_first() else { return };
            let (own, other) = (&proxies[a as usize], &proxies[b as usize]);
            if has_joints && self.state.keeps_apart(own.body, other.body) {
                continue;
            }
            if self.on_seam.is_some_and(|shape| shape != a) {
                self.bury_seams(proxies);
            }
            let is_level = other.class != class::AWAKE;
            if is_level & (self.on_level == a) {
                self.on_seam = Some(a);
            }
            self.on_level = select_unpredictable(is_level, a, self.on_level);
            self.visit((a, b), own, other);
        }
    }

    /// Carries over the leading pairs for which `visit` would do no more, as for most of a resting heap, and counts
    /// them. It is the same work in a loop with less to check.
    #[inline(never)]
    fn keep_run(&mut self, pairs: &[(u32, u32)], proxies: &[Proxy]) -> usize {
        let contacts = self.state.contacts[self.cursor..].iter().zip(&mut self.next[self.len..self.room]);
        let run = pairs.iter().zip(contacts).map_while(|(&(a, b), (old, next))| {
            let sides = [&proxies[a as usize], &proxies[b as usize]];
            if (old.a, old.b) != (a, b) || sides[1].class != class::AWAKE {
                return None;
            }
            let separations = old.still_good(sides[0], sides[1])?;
            *next = *old;
            Some((old, sides, separations))
        });
        let kept = self.solver.add_run((self.len, self.cursor), run);
        (self.len, self.cursor) = (self.len + kept, self.cursor + kept);
        kept
    }

    #[inline(always)]
    fn end_before(&mut self, key: u64) {
        while self.state.contacts.get(self.cursor).is_some_and(|old| old.key() < key) {
            self.end_old();
        }
    }

    fn end_old(&mut self) {
        let old = &self.state.contacts[self.cursor];
        if old.has(TOUCHING) {
            self.state.raise(Event::bare(
                EventKind::End,
                self.state.former_party(old.a),
                self.state.former_party(old.b),
            ));
        }
        self.solver.release(self.cursor);
        self.cursor += 1;
    }

    #[inline(always)]
    fn visit(&mut self, shapes: (u32, u32), a: &Proxy, b: &Proxy) {
        let key = pair_key(shapes.0, shapes.1);
        self.end_before(key);
        let state = &*self.state;
        let mut old = state.contacts.get(self.cursor).filter(|old| old.key() == key);
        let edited = !state.edits.is_empty() && (state.edit_of[shapes.0] != 0 || state.edit_of[shapes.1] != 0);
        if edited && (state.was_removed(shapes.0) || state.was_removed(shapes.1)) {
            old = None;
        }

        if let Some(old) = old
            && !edited
            && self.len < self.room
            && let Some(separations) = old.still_good(a, b)
        {
            self.next[self.len] = *old;
            self.solver.add((self.len, Some(self.cursor)), state, old, [a, b], separations);
            (self.len, self.cursor, self.streak) = (self.len + 1, self.cursor + 1, self.streak + 1);
            return;
        }
        self.streak = 0;

        let Some(mut contact) = measure(state, self.solver, shapes, a, b) else { return };
        if self.len == self.room {
            self.state.header.dropped_contacts = state.header.dropped_contacts.saturating_add(1);
            return;
        }
        if let Some(old) = old {
            contact.inherit(old);
            self.solver.release(self.cursor);
            self.cursor += 1;
        }
        let (separations, _) = contact.separations_now(a, b);
        if (a.has(ONE_WAY) || b.has(ONE_WAY))
            && surfaces::passes(state, self.solver, [a, b], &contact, separations, old)
        {
            contact.flags |= PASSING;
        }
        self.solver.add((self.len, None), state, &contact, [a, b], separations);
        self.next[self.len] = contact;
        self.len += 1;
    }
}

/// A new contact, if the shapes are within the margin or their present motion brings them there during the step.
///
/// One that lies ahead is measured where the shapes will meet, so a fast shape is not deflected by what it would miss.
#[inline(never)]
pub(super) fn measure(
    state: &State<'_>,
    solver: &Solver<'_>,
    shapes: (u32, u32),
    a: &Proxy,
    b: &Proxy,
) -> Option<Contact> {
    [shapes.0, shapes.1].into_iter().for_each(|shape| prefetch(&state.shapes[shape]));
    let (course_a, course_b) = (solver.course(a.slot), solver.course(b.slot));
    let (swung, travel) = (a.swung(course_a.turn) + b.swung(course_b.turn), course_b.travel.minus(course_a.travel));
    let pair = pair(state, shapes, a, b);
    let mut found = approach(&pair, travel, Fx::ZERO, MARGIN + swung)?;
    // The normal between corners swings round as they pass, so at speed it must be taken from closer than the margin.
    let is_fast = travel.x.abs() + travel.y.abs() > MARGIN;
    if is_fast && found.manifold.feature == Feature::Corners && found.manifold.deepest().separation > GRAZE + swung {
        found = approach(&pair, travel, Fx::ZERO, GRAZE + swung)?;
    }
    Some(Contact::measure(shapes, a, b, &found.manifold, found.moved))
}

/// The two shapes as they lie.
#[inline(always)]
pub(super) fn pair<'a>(state: &'a State<'_>, shapes: (u32, u32), a: &Proxy, b: &Proxy) -> Pair<'a> {
    Pair {
        a: &state.shapes[shapes.0].hull,
        b: &state.shapes[shapes.1].hull,
        rotation_a: a.rotation,
        rotation_b: b.rotation,
        offset: b.center.minus(a.center),
    }
}
