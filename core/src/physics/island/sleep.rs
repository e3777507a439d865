//! Islands that have been still for a while stop being stepped, saved and hashed, until something disturbs them.

use super::resting::{self, IslandNode};
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::narrow_phase::measure;
use crate::physics::collide::neighbours::kind;
use crate::physics::collide::proxy::class;
use crate::physics::collide::tree::{CoarseBounds, Label, Tree};
use crate::physics::model::contact::Contact;
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::shape_record::{FLUID, SENSOR};
use crate::physics::model::state::State;
use crate::physics::solve::Solver;
use crate::storage::{BitSet, Buf, List, NONE, find_root};
use crate::{Capacity, Error, Fx, Memory, Vec2};

/// About how many contacts can be scanned in the time of one bisection.
const BISECTION_STEPS: usize = 32;

pub(crate) struct Sleep<'s> {
    /// By body. Empty between calls.
    to_wake: BitSet<'s>,
    /// By slot.
    nodes: Buf<'s, IslandNode>,
}

/// Wakes a body's island, and restarts its wait for sleep.
pub(crate) fn wake(state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>, mut body: u32) {
    if state.motions[body].still_steps != 0 {
        state.motions[body].still_steps = 0;
    }
    while state.motions[body].is_asleep() {
        let motion = &mut state.motions[body];
        let next = core::mem::take(&mut motion.next_asleep) - 1;
        motion.still_steps = 0;
        state.header.sleepers -= 1;
        state.header.wake_pending = 1;
        broad_phase.sync_body(state, body);
        body = next;
    }
}

impl<'s> Sleep<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self { to_wake: BitSet::new(memory, capacity.bodies)?, nodes: memory.take_growing(capacity.slots())? })
    }

    pub(crate) fn grow(&mut self, extent: SlotCounts) {
        self.to_wake.grow(extent.bodies);
    }

    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.nodes.grow(slots);
    }

    /// Wakes a body, and those at the other ends of its joints.
    pub(crate) fn wake_joined(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>, body: u32) {
        wake(state, broad_phase, body);
        state.joints_of(body).for_each(|joint| self.to_wake.set(state.joints[joint].other(body), true));
        self.wake_marked(state, broad_phase);
    }

    /// Wakes the sleepers whose bounds meet those of a shape that has just been placed or changed.
    pub(crate) fn wake_around(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>, shape: u32) {
        if state.header.sleepers == 0 {
            return;
        }
        let (proxies, own) = (&broad_phase.proxies, &broad_phase.proxies[shape as usize]);
        let may_sleep = |label: Label| label.kinds & (kind::ASLEEP | kind::SENSOR) != 0;
        broad_phase.neighbours.trees.query_while(Tree::Moving, CoarseBounds::around(&own.bounds), may_sleep, |other| {
            let other = &proxies[other as usize];
            if other.class == class::ASLEEP && own.may_meet(other) {
                self.to_wake.set(other.body, true);
            }
            true
        });
        self.wake_marked(state, broad_phase);
    }

    /// Wakes `to_wake`, and says whether it had any members.
    fn wake_marked(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>) -> bool {
        let mut cursor = 0;
        while let Some(body) = self.to_wake.take_next(&mut cursor) {
            wake(state, broad_phase, body);
        }
        cursor > 0
    }

    /// Wakes the islands that rest on something changed or are about to be touched, and takes back their contacts.
    pub(crate) fn wake_disturbed(
        &mut self,
        state: &mut State<'s>,
        broad_phase: &mut BroadPhase<'_>,
        active: &mut ActiveSet<'_>,
        solver: &mut Solver<'_>,
        spare: &mut Buf<'s, Contact>,
    ) {
        if state.header.wake_pending != 0 && !state.edits.is_empty() {
            for contact in state.sleeping_contacts.iter().filter(|contact| state.edit_of[contact.b] != 0) {
                let own = &broad_phase.proxies[contact.a as usize];
                if own.class == class::ASLEEP {
                    self.to_wake.set(own.body, true);
                }
            }
        }
        // Each round looks only around the bodies that the last one woke.
        let mut first_slot = 1;
        loop {
            if state.header.sleepers > 0 {
                self.mark_touched(state, broad_phase, active, first_slot);
            }
            first_slot = active.slot_count() as u32;
            if !self.wake_marked(state, broad_phase) {
                break;
            }
            solver.activate_bodies(state, broad_phase, active);
        }
        if core::mem::take(&mut state.header.wake_pending) != 0 {
            take_back_contacts(state, broad_phase, active, solver, spare);
        }
    }

    /// Marks the sleepers that the bodies from `first_slot` on are about to touch, to pull by a joint, or to move a
    /// fluid around.
    fn mark_touched(
        &mut self,
        state: &State<'_>,
        broad_phase: &mut BroadPhase<'_>,
        active: &ActiveSet<'_>,
        first_slot: u32,
    ) {
        let BroadPhase { proxies, neighbours, .. } = broad_phase;
        neighbours.announce_arrivals(proxies);
        for body in (first_slot..active.slot_count() as u32).map(|slot| active.body_in(slot)) {
            let is_moving = || state.motions[body].is_moving();
            for joint in state.joints_of(body).map(|joint| &state.joints[joint]) {
                if state.motions[joint.other(body)].is_asleep() && joint.is_solved() && is_moving() {
                    self.to_wake.set(joint.other(body), true);
                }
            }
            for shape in state.shapes_of(body) {
                let own = &proxies[shape as usize];
                if !neighbours.may_be_near(shape, kind::ASLEEP)
                    || (own.has(SENSOR) && !(own.has(FLUID) && is_moving()))
                    || (own.class == class::KINEMATIC && !is_moving())
                {
                    continue;
                }
                for &sleeper in neighbours.of(shape, own, kind::ASLEEP) {
                    let other = &proxies[sleeper as usize];
                    if other.class == class::ASLEEP
                        && !other.has(SENSOR)
                        && own.may_meet(other)
                        && (own.has(FLUID)
                            || (state.filter_joint(body, other.body).is_none()
                                && measure(state, active, (sleeper, shape), other, own, Vec2::ZERO).is_some()))
                    {
                        self.to_wake.set(other.body, true);
                    }
                }
            }
        }
    }

    /// Puts to sleep the islands that are at rest.
    pub(crate) fn put_still_islands_to_sleep(
        &mut self,
        state: &mut State<'s>,
        broad_phase: &mut BroadPhase<'_>,
        active: &ActiveSet<'_>,
        solver: &mut Solver<'_>,
        spare: &mut Buf<'s, Contact>,
    ) {
        let nodes: &mut [IslandNode] = &mut self.nodes;
        if state.header.settings.sleep == 0 || !resting::find_islands(nodes, state, active, solver) {
            return;
        }

        // Each ring starts at its island's lowest body, so that it does not depend on the order of slots.
        let (before, mut cursor) = (state.header.sleepers, 0);
        while let Some(body) = broad_phase.active_bodies.next(&mut cursor) {
            let root = find_root(nodes, active.slot_of(body));
            let root = &mut nodes[root as usize];
            if !root.is_at_rest() {
                continue;
            }
            let link = body + 1;
            let next = if root.first_body == NONE {
                root.first_body = body;
                link
            } else {
                core::mem::replace(&mut state.motions[root.first_body].next_asleep, link)
            };
            let motion = &mut state.motions[body];
            (motion.velocity, motion.spin, motion.next_asleep) = (Vec2::ZERO, Fx::ZERO, next);
            state.header.sleepers += 1;
            broad_phase.sync_body(state, body);
        }
        if state.header.sleepers != before {
            let leaves = |contact: &Contact| broad_phase.proxies[contact.a as usize].class == class::ASLEEP;
            let most = state.contacts.len();
            keeping_rows(state, solver, spare, most, |state, spare| {
                transfer(&mut state.contacts, &mut state.sleeping_contacts, spare, leaves, |_| 1)
            });
        }
    }
}

/// Moves the contacts of the bodies that have woken out of the sleepers' list.
fn take_back_contacts(
    state: &mut State<'_>,
    broad_phase: &BroadPhase<'_>,
    active: &ActiveSet<'_>,
    solver: &mut Solver<'_>,
    spare: &mut [Contact],
) {
    let leaves = |contact: &Contact| broad_phase.proxies[contact.a as usize].class != class::ASLEEP;
    // Without edits, only the contacts of active shapes can leave. Among many sleepers, bisection finds those sooner.
    let can_skip = state.edits.is_empty() && active.slot_count() * BISECTION_STEPS < state.sleeping_contacts.len();
    let staying = |rest: &[Contact]| {
        if !can_skip {
            return 1;
        }
        let next_active = broad_phase.active_shapes.next(&mut (rest[0].a + 1)).unwrap_or(NONE);
        rest.partition_point(|contact| contact.a < next_active)
    };
    let most = state.sleeping_contacts.len();
    keeping_rows(state, solver, spare, most, |state, spare| {
        transfer(&mut state.sleeping_contacts, &mut state.contacts, spare, leaves, staying)
    });
}

/// Runs a `transfer` of up to `most` contacts. The awake contacts that stay keep their solver rows if `spare` has room to
/// remember them, so that one island waking or falling asleep costs the others nothing.
fn keeping_rows(
    state: &mut State<'_>,
    solver: &mut Solver<'_>,
    spare: &mut [Contact],
    most: usize,
    transfer: impl FnOnce(&mut State<'_>, &mut [Contact]) -> bool,
) {
    if let Some((before, spare)) = spare.split_at_mut_checked(state.contacts.len())
        && spare.len() >= most
    {
        before.copy_from_slice(&state.contacts);
        if transfer(state, spare) {
            solver.follow_rows(before, &state.contacts);
        }
    } else if transfer(state, spare) {
        solver.forget_rows();
    }
}

/// Merges the contacts that `leaves` picks into `to`, in place, and says whether there were any. Together the two lists
/// never hold more than one has room for. `staying` is given contacts of which the first stays, and counts some that do.
fn transfer(
    from: &mut List<'_, Contact>,
    to: &mut List<'_, Contact>,
    spare: &mut [Contact],
    leaves: impl Fn(&Contact) -> bool,
    staying: impl Fn(&[Contact]) -> usize,
) -> bool {
    let (mut index, mut taken) = (0, 0);
    while index < from.len() {
        let (source, start): (&[Contact], _) = (from, index);
        while source.get(index).is_some_and(|contact| !leaves(contact)) {
            index += staying(&source[index..]);
        }
        let (stays, run) = (start..index, source[index..].iter().take_while(|contact| leaves(contact)).count());
        spare[taken..taken + run].copy_from_slice(&source[index..index + run]);
        if taken > 0 {
            from.copy_within(stays, start - taken);
        }
        (index, taken) = (index + run, taken + run);
    }
    if taken == 0 {
        return false;
    }
    from.truncate(from.len() - taken);

    // From the back, so that each contact moves once.
    let mut end = to.len();
    let has_room = spare[..taken].iter().all(|&contact| to.push(contact));
    debug_assert!(has_room);
    let to: &mut [Contact] = to;
    for (before, contact) in spare[..taken].iter().enumerate().rev() {
        if to[..end].last().is_some_and(|last| last.key() > contact.key()) {
            let place = to[..end].partition_point(|other| other.key() < contact.key());
            to.copy_within(place..end, place + before + 1);
            end = place;
        }
        to[end + before] = *contact;
    }
    true
}
