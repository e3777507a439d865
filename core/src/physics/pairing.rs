//! Turns the last step's contacts into this step's, in order of pair.

use core::hint::select_unpredictable;
use core::ops::Range;

use super::broad_phase::{BroadPhase, Proxy, class};
use super::contact::{Contact, MARGIN, PASSING, TOUCHING, pair_key};
use super::crowd::{self, MOST_NEIGHBOURS};
use super::lanes::prefetch;
use super::nearby::Nearby;
use super::nearby::kind::{self, LEVEL};
use super::shape::{ONE_WAY, SENSOR};
use super::solver::Solver;
use super::state::State;
use super::{Event, EventKind, surfaces};
use crate::geometry::{Feature, Pair, approach};
use crate::storage::{BitSet, Buf, NONE};
use crate::{Fx, Vec2, World, fx};

/// Corners that will pass each other by more than this do not meet.
const GRAZE: Fx = fx!(0.002);
/// How many pairs are picked out at a time.
const PAIRS: usize = 64;
/// After this many contacts in a row have been kept, a run of them is likely enough to look for.
const STREAK: u32 = 12;

/// What an awake shape has contacts with. Sleepers that it touches have been woken.
const ALL: u8 = LEVEL | kind::AWAKE;

/// What a pass found.
#[derive(Clone, Copy)]
struct Tally {
    /// In `spare_contacts`.
    len: usize,
    /// For want of room.
    dropped: usize,
}

impl World<'_> {
    /// Finds the step's contacts, hands them to the solver, and ends those that are gone.
    ///
    /// The pass that does this grows nothing, which keeps its loops tight. If it runs out of room, it is run again.
    pub(super) fn find_contacts(&mut self) {
        let mut tally = self.try_pairing(ALL, 0);
        if tally.dropped > 0 {
            tally = self.pair_with_more_room(tally);
        }
        // Either makes an island's result depend on more than a memo tracks.
        if tally.dropped > 0 || !self.broad_phase.nearby.crowded.is_empty() {
            self.reuse.iter_mut().for_each(|reuse| reuse.spoil());
        }
        self.state.header.dropped_contacts = tally.dropped as u32;
        self.state.contacts.swap_in(&mut self.spare_contacts, tally.len);
        self.solver.adopt_rows();
    }

    #[cold]
    fn pair_with_more_room(&mut self, tally: Tally) -> Tally {
        // Reused contacts that found no room were not counted.
        let awake = if self.cancel_reuse() { self.count_contacts(ALL) } else { tally.len + tally.dropped };
        let needed = awake + self.state.sleeping_contacts.len();
        if self.grow_contacts(needed) {
            self.refit_reuse();
        }
        let room = self.state.contacts.check_room(needed);
        self.state.note_room(room);
        if room.is_ok() {
            self.undo_pairing();
            let tally = self.try_pairing(ALL, 0);
            debug_assert_eq!(tally.dropped, 0, "the contacts were counted");
            return tally;
        }
        // Bodies that sink into each other do less harm than bodies that leave the level.
        let on_level = self.count_contacts(LEVEL);
        self.undo_pairing();
        let free = self.state.contacts.room() - self.state.sleeping_contacts.len();
        let ended = self.end_contacts_between_sleepers(on_level.saturating_sub(free));
        let tally = self.try_pairing(ALL, on_level.min(free + ended));
        Tally { dropped: tally.dropped + ended, ..tally }
    }

    fn count_contacts(&mut self, kinds: u8) -> usize {
        self.undo_pairing();
        let Tally { len, dropped } = self.try_pairing(kinds, 0);
        len + dropped
    }

    /// Nothing raises events before the pairing does.
    fn undo_pairing(&mut self) {
        self.solver.forget_rows();
        self.state.clear_events();
    }

    /// Ends up to `count` of them, and returns how many. They are measured again when their island wakes.
    fn end_contacts_between_sleepers(&mut self, count: usize) -> usize {
        let (state, mut ended) = (&mut self.state, 0);
        for index in (0..state.sleeping_contacts.len()).filter(|_| count > 0) {
            let contact = state.sleeping_contacts[index];
            if ended < count && self.broad_phase.proxies[contact.b as usize].class == class::ASLEEP {
                state.raise_end(contact);
                ended += 1;
            } else {
                state.sleeping_contacts[index - ended] = contact;
            }
        }
        state.sleeping_contacts.truncate(state.sleeping_contacts.len() - ended);
        ended
    }

    /// Finds the contacts with shapes of `kinds`. Of the room that there is, `kept_for_level` is not for the others.
    fn try_pairing(&mut self, kinds: u8, kept_for_level: usize) -> Tally {
        let Self { state, broad_phase, solver, spare_contacts, reuse, .. } = self;
        let slots = solver.slots().end as usize;
        solver.marks[..slots].fill(0);
        let room = state.contacts.room() - state.sleeping_contacts.len() - kept_for_level;
        let mut pass = Pass {
            state,
            solver,
            next: spare_contacts,
            len: 0,
            room,
            kept_for_level,
            dropped: 0,
            cursor: 0,
            on_level: NONE,
            on_seam: None,
            streak: 0,
        };
        pass.run(broad_phase, kinds, reuse.as_ref().map_or(&[][..], |reuse| reuse.recalled_contacts()));
        Tally { len: pass.len, dropped: pass.dropped }
    }
}

impl State<'_> {
    #[inline]
    fn raise_end(&mut self, contact: Contact) {
        if contact.has(TOUCHING) {
            self.raise(Event::bare(EventKind::End, self.former_party(contact.a), self.former_party(contact.b)));
        }
    }
}

struct Pass<'a, 's> {
    state: &'a mut State<'s>,
    solver: &'a mut Solver<'s>,
    next: &'a mut Buf<'s, Contact>,
    len: usize,
    room: usize,
    /// Further room, which only contacts with the level may take.
    kept_for_level: usize,
    dropped: usize,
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
    fn run(&mut self, broad_phase: &mut BroadPhase<'_>, kinds: u8, mut recalled: &[Contact]) {
        let BroadPhase { proxies, nearby, active_shapes, .. } = broad_phase;
        let proxies: &[Proxy] = proxies;
        let (mut pairs, mut len) = ([(0, 0); PAIRS], 0);
        let awake = u32::from(kinds & kind::AWAKE);
        // Where the present run of reused shapes began.
        let mut first_reused = None;
        for a in active_shapes.iter() {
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
            let neighbours = match nearby.all_of(a, MOST_NEIGHBOURS) {
                Some(few) => few,
                None => {
                    self.visit_all(&pairs[..core::mem::take(&mut len)], proxies);
                    self.unless_crowded(nearby, proxies, active_shapes, a, awake)
                }
            };
            for &b in neighbours {
                pairs[len] = (a, b);
                len += usize::from(is_paired((a, b), own, &proxies[b as usize], awake));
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

    /// The neighbours of a shape that has very many. A crowded one has its pairs visited here instead, and gets none.
    #[cold]
    #[inline(never)]
    fn unless_crowded<'n>(
        &mut self,
        nearby: &'n mut Nearby<'_>,
        proxies: &[Proxy],
        active: &BitSet<'_>,
        a: u32,
        awake: u32,
    ) -> &'n [u32] {
        let own = &proxies[a as usize];
        if !nearby.is_crowded(self.state, proxies, active, a) {
            return nearby.of(a, own, ALL | kind::CROWDED);
        }
        nearby.visit_from_crowded(a, proxies, |b| {
            is_paired((a, b), own, &proxies[b as usize], awake) && self.visit_one((a, b), proxies)
        });
        &[]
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
                self.dropped += 1;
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
            if self.kept_for_level > 0 {
                self.visit_rationed((a, b), own, other);
            } else {
                self.visit((a, b), own, other);
            }
        }
    }

    /// Says whether the pair has a contact, be there room for it or not.
    fn visit_one(&mut self, pair: (u32, u32), proxies: &[Proxy]) -> bool {
        let before = self.len + self.dropped;
        self.visit_all(&[pair], proxies);
        self.len + self.dropped > before
    }

    /// As `visit`, but a contact with the level takes its room from what was kept for it.
    #[cold]
    #[inline(never)]
    fn visit_rationed(&mut self, shapes: (u32, u32), a: &Proxy, b: &Proxy) {
        let (len, room, lent) = (self.len, self.room, usize::from(b.class != class::AWAKE));
        self.room += lent;
        self.visit(shapes, a, b);
        let taken = lent.min(self.len - len);
        (self.room, self.kept_for_level) = (room + taken, self.kept_for_level - taken);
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
        self.state.raise_end(self.state.contacts[self.cursor]);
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
            && let Some(separations) = old.still_good(a, b)
        {
            // Measuring it instead might end it, and the result would then depend on the room.
            if self.len == self.room {
                self.dropped += 1;
                return;
            }
            self.next[self.len] = *old;
            self.solver.add((self.len, Some(self.cursor)), state, old, [a, b], separations);
            (self.len, self.cursor, self.streak) = (self.len + 1, self.cursor + 1, self.streak + 1);
            return;
        }
        self.streak = 0;

        let is_on_one_point = a.center == b.center && b.class == class::AWAKE;
        let nudge = if is_on_one_point { crowd::parting(&mut self.solver.marks, [a.slot, b.slot]) } else { Vec2::ZERO };
        let Some(mut contact) = measure(state, self.solver, shapes, a, b, nudge) else { return };
        if self.len == self.room {
            self.dropped += 1;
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

/// Whether `a` is to test the pair. `awake` is `kind::AWAKE`, or zero to leave out the pairs of moving shapes.
#[inline(always)]
fn is_paired((a, b): (u32, u32), own: &Proxy, other: &Proxy, awake: u32) -> bool {
    let owned = u32::from(LEVEL) | (u32::from(a < b) << class::AWAKE) & awake;
    (owned >> other.class & 1 == 1) & !other.has(SENSOR) & own.may_meet(other)
}

/// A new contact, if the shapes are within the margin or their present motion brings them there during the step.
///
/// One that lies ahead is measured where the shapes will meet, so a fast shape is not deflected by what it would miss.
/// `b` is taken to lie `nudge` away from where it does.
#[inline(never)]
pub(super) fn measure(
    state: &State<'_>,
    solver: &Solver<'_>,
    shapes: (u32, u32),
    a: &Proxy,
    b: &Proxy,
    nudge: Vec2,
) -> Option<Contact> {
    [shapes.0, shapes.1].into_iter().for_each(|shape| prefetch(&state.shapes[shape]));
    let (course_a, course_b) = (solver.course(a.slot), solver.course(b.slot));
    let (swung, travel) = (a.swung(course_a.turn) + b.swung(course_b.turn), course_b.travel.minus(course_a.travel));
    let mut pair = pair(state, shapes, a, b);
    pair.offset = pair.offset.plus(nudge);
    let mut found = approach(&pair, travel, Fx::ZERO, MARGIN + swung)?;
    // The normal between corners swings round as they pass, so at speed it must be taken from closer than the margin.
    let is_fast = travel.x.abs() + travel.y.abs() > MARGIN;
    if is_fast && found.manifold.feature == Feature::Corners && found.manifold.deepest().separation > GRAZE + swung {
        found = approach(&pair, travel, Fx::ZERO, GRAZE + swung)?;
    }
    Some(Contact::measure(shapes, a, b, &found.manifold, found.moved.plus(nudge)))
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
