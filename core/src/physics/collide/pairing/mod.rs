//! Turns the last step's contacts into this step's, by merging two sorted sequences: those contacts, and the pairs whose
//! swept bounds overlap now.
//!
//! A pair in both keeps its contact while that is still accurate, and otherwise goes through the narrow phase and inherits
//! the old impulses. An old contact with no pair ends. The order is by shape index, so nothing depends on the trees, and no
//! hash table is needed. `walk` picks the pairs, and this file merges them in.

mod walk;

use core::hint::select_unpredictable;
use core::ops::Range;

use super::active::ActiveSet;
use super::broad_phase::BroadPhase;
use super::clearances::Clearances;
use super::crowd::PartingSeeds;
use super::narrow_phase::{measure, pair, prefetch_shape};
use super::neighbours::kind;
use super::proxy::{Proxy, class};
use super::surfaces;
use crate::Vec2;
use crate::math::lanes::{Vector, with_cpu_features};
use crate::physics::model::contact::{Contact, GHOST, PASSING, pair_key};
use crate::physics::model::shape_record::{GROUP, ONE_WAY};
use crate::physics::model::state::State;
use crate::storage::{Buf, NONE};

/// How many pairs are picked out at a time.
const PAIRS: usize = 64;
/// How far ahead of a pair its shapes are fetched into the CPU's cache.
const PAIRS_AHEAD: usize = 2;
/// After this many contacts in a row have been kept, a run of them is likely enough to look for.
const STREAK: u32 = 12;

/// What an awake shape has contacts with. Sleepers that it touches have been woken.
pub(crate) const ALL_KINDS: u8 = kind::LEVEL | kind::AWAKE;

/// Is told of each contact as it is found, while its data is in the CPU's cache. The solver implements it.
pub(crate) trait ContactSink {
    /// Takes a contact as number `index`. `was` is its number in the last step, if it has not been measured since.
    fn add(
        &mut self,
        index_and_was: (usize, Option<usize>),
        state: &State<'_>,
        contact: &Contact,
        sides: [&Proxy; 2],
        separations: [i32; 2],
    );

    /// As `add` for a run of the last step's contacts. It may stop early, and returns how many it took.
    fn add_run<'a>(
        &mut self,
        index_and_was: (usize, usize),
        run: impl Iterator<Item = (&'a Contact, [&'a Proxy; 2], [i32; 2])>,
    ) -> usize;

    /// Takes a contact whose result is known already as number `index`.
    fn add_reused(&mut self, index: usize, slots: [u32; 2]);

    /// Lets go of the last step's contact number `was`.
    fn release(&mut self, was: usize);
}

/// Which contacts a pass is to find.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The [`kind`]s of shape to pair the awake shapes with.
    pub(crate) kinds: u8,
    /// How much of the room only contacts with the level may take.
    pub(crate) kept_for_level: usize,
    /// The contacts that an earlier run of this step left, from which reused bodies take theirs.
    pub(crate) recalled: &'a [Contact],
    pub(crate) vector: Option<Vector>,
}

/// How many contacts a pass found.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    pub(crate) len: usize,
    /// How many more there was no room for.
    pub(crate) dropped: usize,
}

/// Writes the step's contacts to `next`, and raises the end events of those that are gone.
///
/// It grows nothing, which keeps its loops tight, and leaves the state's contacts alone. So a pass that ran out of room
/// can be run again.
pub(crate) fn find_contacts<'s>(
    state: &mut State<'s>,
    broad_phase: &mut BroadPhase<'s>,
    active: &ActiveSet<'s>,
    seeds: &mut PartingSeeds<'s>,
    next: &mut Buf<'s, Contact>,
    sink: &mut impl ContactSink,
    Request { kinds, kept_for_level, recalled, vector }: Request<'_>,
) -> Tally {
    seeds.reset(active.slot_count());
    let room = state.contacts.room() - state.sleeping_contacts.len() - kept_for_level;
    let BroadPhase { proxies, neighbours, clearances, active_shapes, .. } = broad_phase;
    let mut pass = Pass {
        uses_clearances: core::mem::take(&mut clearances.is_in_use),
        clearances,
        state,
        active,
        sink,
        seeds,
        next,
        len: 0,
        room,
        kept_for_level,
        dropped: 0,
        cursor: 0,
        on_level: NONE,
        on_seam: None,
        streak: 0,
        awake: u32::from(kinds & kind::AWAKE),
        queue: [(0, 0); PAIRS],
        queued: 0,
        vector,
    };
    pass.run(proxies, neighbours, active_shapes, recalled);
    Tally { len: pass.len, dropped: pass.dropped }
}

/// One merge under way.
struct Pass<'a, 's, S> {
    state: &'a mut State<'s>,
    active: &'a ActiveSet<'s>,
    sink: &'a mut S,
    seeds: &'a mut PartingSeeds<'s>,
    clearances: &'a mut Clearances<'s>,
    /// Whether they are worth looking up.
    uses_clearances: bool,
    next: &'a mut Buf<'s, Contact>,
    /// How many of `next` are filled, and how many may be.
    len: usize,
    room: usize,
    /// Further room, which only contacts with the level may take.
    kept_for_level: usize,
    dropped: usize,
    /// The first old contact that has been neither carried over nor ended.
    cursor: usize,
    /// The last shape that was paired with a static or kinematic one.
    on_level: u32,
    /// That shape, if it has had several such pairs, so that it may lie on a seam between them.
    on_seam: Option<u32>,
    /// Contacts kept since a pair was last measured.
    streak: u32,
    /// `kind::AWAKE`, or zero to leave out the pairs of awake shapes.
    awake: u32,
    /// Pairs that wait to be merged in, and how many.
    queue: [(u32, u32); PAIRS],
    queued: usize,
    vector: Option<Vector>,
}

impl<S: ContactSink> Pass<'_, '_, S> {
    /// Looks for ghost collisions among the contacts of the shape `on_seam`, which are the last so far.
    #[inline]
    fn mark_ghost_contacts(&mut self, proxies: &[Proxy]) {
        if let Some(shape) = self.on_seam.take() {
            let own = self.next[..self.len].iter().rev().take_while(|contact| contact.a == shape).count();
            surfaces::mark_ghost_contacts(self.state, &mut self.next[self.len - own..self.len], proxies);
        }
    }

    /// Takes last time's contacts of the reused shapes among `shapes`, which has no other awake and solid ones.
    #[inline(never)]
    fn recall(&mut self, recalled: &mut &[Contact], shapes: Range<u32>, proxies: &[Proxy]) {
        self.mark_ghost_contacts(proxies);
        let run = &recalled[recalled.partition_point(|contact| contact.a < shapes.start)..];
        let len = run.iter().take_while(|contact| contact.a < shapes.end).count();
        *recalled = &run[len..];
        let mut rest = &run[..len];
        loop {
            rest = &rest[self.recall_unchanged(rest, proxies)..];
            let Some(contact) = rest.split_off_first() else { return };
            let slots = [proxies[contact.a as usize].slot, proxies[contact.b as usize].slot];
            // It may be that of a shape which was awake last time and is not now.
            if !self.active.is_reused(slots[0]) {
                continue;
            }
            if self.len == self.room {
                self.dropped += 1;
                return;
            }
            self.end_before(contact.key());
            if self.state.contacts.get(self.cursor).is_some_and(|old| old.key() == contact.key()) {
                self.sink.release(self.cursor);
                self.cursor += 1;
            } else {
                self.clearances.follow_contact(contact);
            }
            self.next[self.len] = *contact;
            self.sink.add_reused(self.len, slots);
            self.len += 1;
        }
    }

    /// Takes the leading contacts of `recalled` whose pairs the last step had too, in one copy, and counts them.
    #[inline(always)]
    fn recall_unchanged(&mut self, recalled: &[Contact], proxies: &[Proxy]) -> usize {
        let (room, mut count) = (self.room - self.len, 0);
        for (contact, old) in recalled.iter().zip(&self.state.contacts[self.cursor..]).take(room) {
            let slots = [proxies[contact.a as usize].slot, proxies[contact.b as usize].slot];
            if (old.a, old.b) != (contact.a, contact.b) || !self.active.is_reused(slots[0]) {
                break;
            }
            self.sink.release(self.cursor + count);
            self.sink.add_reused(self.len + count, slots);
            count += 1;
        }
        self.next[self.len..][..count].copy_from_slice(&recalled[..count]);
        (self.len, self.cursor) = (self.len + count, self.cursor + count);
        count
    }

    /// Merges in `pairs`, which are in order.
    #[inline(never)]
    fn visit_all(&mut self, mut pairs: &[(u32, u32)], proxies: &[Proxy]) {
        let has_joints = self.state.joints.len() > 0;
        let is_plain = self.state.edits.is_empty();
        loop {
            if self.streak >= STREAK && is_plain && self.on_seam.is_none() {
                pairs = &pairs[self.keep_run(pairs, proxies)..];
            }
            let Some(&(a, b)) = pairs.split_off_first() else { return };
            let (own, other) = (&proxies[a as usize], &proxies[b as usize]);
            // Where pairs are being measured, more will be. Their shapes lie anywhere in memory.
            if let Some(&(_, ahead)) = pairs.get(PAIRS_AHEAD).filter(|_| self.streak < STREAK / 3) {
                prefetch_shape(self.state, ahead, &proxies[ahead as usize]);
            }
            if (own.has(GROUP) && own.shares_group(other))
                || (has_joints && self.state.joint_disables_collision(own.body, other.body))
            {
                continue;
            }
            if self.on_seam.is_some_and(|shape| shape != a) {
                self.mark_ghost_contacts(proxies);
            }
            let is_level = other.class != class::AWAKE;
            if is_level & (self.on_level == a) {
                self.on_seam = Some(a);
            }
            self.on_level = select_unpredictable(is_level, a, self.on_level);
            if self.kept_for_level > 0 {
                self.visit_rationed((a, b), own, other, proxies);
            } else {
                self.visit((a, b), own, other, proxies);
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
    fn visit_rationed(&mut self, shapes: (u32, u32), a: &Proxy, b: &Proxy, proxies: &[Proxy]) {
        let (len, room, lent) = (self.len, self.room, usize::from(b.class != class::AWAKE));
        self.room += lent;
        self.visit(shapes, a, b, proxies);
        let taken = lent.min(self.len - len);
        (self.room, self.kept_for_level) = (room + taken, self.kept_for_level - taken);
    }

    /// Carries over the leading pairs for which `visit` would do no more, as for most of a resting heap, and counts
    /// them. It is the same work in a loop with less to check.
    #[inline(never)]
    fn keep_run(&mut self, pairs: &[(u32, u32)], proxies: &[Proxy]) -> usize {
        let before = self.len;
        with_cpu_features(
            self.vector,
            #[inline(always)]
            || self.keep_leading(pairs, proxies),
        );
        self.len - before
    }

    #[inline(always)]
    fn keep_leading(&mut self, pairs: &[(u32, u32)], proxies: &[Proxy]) {
        let has_joints = self.state.joints.len() > 0;
        let contacts = self.state.contacts[self.cursor..].iter().zip(&mut self.next[self.len..self.room]);
        let run = pairs.iter().zip(contacts).map_while(
            #[inline(always)]
            |(&(a, b), (old, next))| {
                let sides = [&proxies[a as usize], &proxies[b as usize]];
                if (old.a, old.b) != (a, b) || sides[1].class != class::AWAKE {
                    return None;
                }
                if has_joints && self.state.joint_disables_collision(sides[0].body, sides[1].body) {
                    return None;
                }
                let separations = old.separations_if_kept(sides[0], sides[1], self.active)?;
                *next = *old;
                Some((old, sides, separations))
            },
        );
        let kept = self.sink.add_run((self.len, self.cursor), run);
        (self.len, self.cursor) = (self.len + kept, self.cursor + kept);
    }

    /// Ends the old contacts that come before the pair `key`, since no pair can now claim them.
    #[inline(always)]
    fn end_before(&mut self, key: u64) {
        while self.state.contacts.get(self.cursor).is_some_and(|old| old.key() < key) {
            self.end_old();
        }
    }

    fn end_old(&mut self) {
        self.state.raise_end(self.state.contacts[self.cursor]);
        self.sink.release(self.cursor);
        self.cursor += 1;
    }

    /// Merges in one pair: keeps its old contact, measures a new one, or leaves it with none.
    #[inline(always)]
    fn visit(&mut self, shapes: (u32, u32), a: &Proxy, b: &Proxy, proxies: &[Proxy]) {
        let key = pair_key(shapes.0, shapes.1);
        debug_assert!(self.next[..self.len].last().is_none_or(|last| last.key() < key), "pairs come in order");
        self.end_before(key);
        let state = &*self.state;
        let mut old = state.contacts.get(self.cursor).filter(|old| old.key() == key);
        let edited = !state.edits.is_empty() && (state.edit_of[shapes.0] != 0 || state.edit_of[shapes.1] != 0);
        if edited && (state.was_removed(shapes.0) || state.was_removed(shapes.1)) {
            old = None;
        }

        if let Some(old) = old
            && !edited
            && let Some(separations) = old.separations_if_kept(a, b, self.active)
        {
            // Measuring it instead might end it, and the result would then depend on the room.
            if self.len == self.room {
                self.dropped += 1;
                return;
            }
            self.next[self.len] = *old;
            self.sink.add((self.len, Some(self.cursor)), state, old, [a, b], separations);
            (self.len, self.cursor, self.streak) = (self.len + 1, self.cursor + 1, self.streak + 1);
            return;
        }
        self.streak = 0;

        let is_on_one_point = a.center == b.center && b.class == class::AWAKE;
        let nudge = if is_on_one_point { self.seeds.next_nudge([a.slot, b.slot]) } else { Vec2::ZERO };
        let Some(mut contact) = measure(state, self.active, shapes, a, b, nudge) else {
            // A pass that runs out of room is run again, and must then see the old contact's pair.
            if b.class == class::AWAKE && old.is_none() && !edited {
                self.clearances.note(shapes, || pair(state, shapes, a, b));
            }
            return;
        };
        if self.len == self.room {
            self.dropped += 1;
            return;
        }
        if let Some(old) = old {
            contact.inherit(old);
            self.sink.release(self.cursor);
            self.cursor += 1;
        } else {
            self.clearances.follow_contact(&contact);
        }
        let (separations, _) = contact.separations_now(a, b);
        if (a.has(ONE_WAY) || b.has(ONE_WAY))
            && surfaces::passes(state, self.active, [a, b], &contact, separations, old)
        {
            contact.flags |= PASSING;
        }
        if b.class == class::AWAKE && surfaces::is_on_inner_seam(state, self.active, proxies, &contact, separations) {
            contact.flags |= GHOST;
        }
        self.sink.add((self.len, None), state, &contact, [a, b], separations);
        self.next[self.len] = contact;
        self.len += 1;
    }
}
