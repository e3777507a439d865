//! The memos of the last few steps: what each read, and what the pairing and the solver made of it.

use bytemuck::{Pod, Zeroable};

use crate::physics::model::body_record::{BodyRecord, Forces, Motion};
use crate::physics::model::contact::Contact;
use crate::physics::model::extent::{FIRST_ROOM, SlotCounts};
use crate::physics::model::joint_record::{JointImpulse, JointRecord};
use crate::physics::model::settings::SettingsRecord;
use crate::physics::model::shape_record::ShapeRecord;
use crate::physics::model::state::State;
use crate::physics::solve::report::ContactReport;
use crate::storage::{BitSet, Buf, Pages, Shadows};
use crate::{Capacity, Error, Memory, Party};

/// The head of one step's memo. Its records lie at the same place in the cache's other arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Memo {
    settings: SettingsRecord,
    step: u64,
    /// The lists of contacts before the step and after it.
    pub(super) lists: [u32; 2],
    /// Zero if the memo is blank, or its step was `spoiled`.
    usable: u64,
}

/// A list of contacts. One step's result is mostly the next one's start, so memos share them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ListHead {
    stamp: u64,
    contacts: u32,
    /// How many reports the step that left these contacts made.
    reports: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct JointResult {
    joint_impulse: JointImpulse,
    /// Zero if the joint had nothing to move.
    solved: u64,
}

/// The state as each memo's step found it.
struct Inputs<'s> {
    bodies: Shadows<'s, BodyRecord>,
    motions: Shadows<'s, Motion>,
    forces: Shadows<'s, Forces>,
    shapes: Shadows<'s, ShapeRecord>,
    edit_of: Shadows<'s, u32>,
    joints: Shadows<'s, JointRecord>,
    joint_impulses: Shadows<'s, JointImpulse>,
}

/// What a `StepCache` has room for. One that is outgrown is replaced, at the cost of its memos.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    slots: SlotCounts,
    contacts: usize,
    /// Bodies that have ever moved.
    movers: u32,
}

impl Room {
    pub(super) fn of(capacity: Capacity) -> Self {
        let Capacity { bodies, shapes, joints, contacts, .. } = capacity;
        Self {
            slots: SlotCounts { bodies, shapes, joints, projectiles: 0 },
            contacts: contacts as usize,
            movers: bodies,
        }
    }
}

pub(super) struct StepCache<'s> {
    room: Room,
    /// A step's is the one at its number, modulo their count.
    memos: Buf<'s, Memo>,
    inputs: Inputs<'s>,
    /// By body: its place in `motions`, or zero if it has never moved. So a large level takes no room there.
    columns: Buf<'s, u32>,
    /// How many bodies have asked for a column.
    movers: u32,
    /// By memo, and then by column or joint.
    motions: Pages<'s, Motion>,
    joints: Pages<'s, JointResult>,
    /// By list of contacts. There are two for each memo, and two more for the memo that is being replaced.
    heads: Buf<'s, ListHead>,
    contacts: Pages<'s, Contact>,
    reports: Pages<'s, ContactReport>,
    /// What differs from the last run of this step.
    pub(super) changed_bodies: BitSet<'s>,
    pub(super) changed_shapes: BitSet<'s>,
    /// During a step: its memo's place, that memo as it was, and how many of its reports have been read.
    place: usize,
    pub(super) last_time: Memo,
    reports_read: usize,
    /// In this step, an island's result may depend on more than a memo tracks.
    spoiled: bool,
}

impl<'s> StepCache<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, room: Room, steps: usize) -> Result<Self, Error> {
        let Room { slots: SlotCounts { bodies, shapes, joints, .. }, contacts, movers } = room;
        let (mut changed_bodies, mut changed_shapes) = (BitSet::new(memory, bodies)?, BitSet::new(memory, shapes)?);
        changed_bodies.grow(bodies);
        changed_shapes.grow(shapes);
        let lists = 2 * steps + 2;
        Ok(Self {
            room,
            memos: memory.take(steps)?,
            inputs: Inputs {
                bodies: Shadows::new(memory, steps, bodies)?,
                motions: Shadows::new(memory, steps, bodies)?,
                forces: Shadows::new(memory, steps, bodies)?,
                shapes: Shadows::new(memory, steps, shapes)?,
                edit_of: Shadows::new(memory, steps, shapes)?,
                joints: Shadows::new(memory, steps, joints)?,
                joint_impulses: Shadows::new(memory, steps, joints)?,
            },
            columns: memory.take(bodies as usize)?,
            movers: 0,
            motions: Pages::new(memory, steps, movers as usize + 1)?,
            joints: Pages::new(memory, steps, joints as usize)?,
            heads: memory.take(lists)?,
            contacts: Pages::new(memory, lists, contacts)?,
            reports: Pages::new(memory, lists, contacts)?,
            changed_bodies,
            changed_shapes,
            place: 0,
            last_time: Memo::zeroed(),
            reports_read: 0,
            spoiled: false,
        })
    }

    /// The room that a new cache should have, if this one has too little for `slots`, `contacts` and `active` bodies.
    #[inline]
    pub(super) fn outgrown(&self, slots: SlotCounts, contacts: usize, active: u32) -> Option<Room> {
        let (room, slots, movers) = (&self.room, SlotCounts { projectiles: 0, ..slots }, self.movers.max(active));
        if room.slots.max(slots) == room.slots && room.contacts >= contacts && room.movers >= movers {
            return None;
        }
        let movers = (2 * movers).max(room.movers).max(FIRST_ROOM).min(slots.bodies);
        let [bodies, shapes, joints, movers] =
            [slots.bodies, slots.shapes, slots.joints, movers].map(u32::next_power_of_two);
        Some(Room { slots: SlotCounts { bodies, shapes, joints, projectiles: 0 }, contacts, movers })
    }

    /// A blank cache with `room` in place of this one, unless its storage is borrowed.
    pub(super) fn regrown(self, room: Room) -> Option<Self> {
        let (steps, can_grow) = (self.memos.len(), self.memos.can_grow());
        // First, so that the old and the new are never both held.
        #[cfg(feature = "alloc")]
        drop(self);
        Memory::growing().filter(|_| can_grow).and_then(|mut heap| Self::new(&mut heap, room, steps).ok())
    }

    /// Starts the step's memo afresh. Its old lists stay as they are until the step is over.
    pub(super) fn open(&mut self, state: &State<'_>) {
        self.place = (state.header.steps % self.memos.len() as u64) as usize;
        // A bit for each list that some memo holds, so that the lowest clear bit is a free list.
        let held = self.memos.iter().flat_map(|memo| memo.lists).fold(0, |held: u64, list| held | 1 << list);
        let known = self.heads.iter().position(|head| head.stamp == state.contacts.stamp());
        let before = known.map_or(held.trailing_ones(), |list| list as u32);
        if known.is_none() {
            self.store(before, state);
        }
        let after = (held | 1 << before).trailing_ones();
        // No list of the state ever has this stamp.
        self.heads[after as usize] = ListHead { stamp: u64::MAX, contacts: 0, reports: 0 };
        let memo =
            Memo { settings: state.header.settings, step: state.header.steps, lists: [before, after], usable: 0 };
        (self.last_time, self.reports_read) = (core::mem::replace(&mut self.memos[self.place], memo), 0);
        self.spoiled = false;
    }

    fn store(&mut self, list: u32, state: &State<'_>) {
        self.contacts[list as usize][..state.contacts.len()].copy_from_slice(&state.contacts);
        let head = &mut self.heads[list as usize];
        (head.stamp, head.contacts) = (state.contacts.stamp(), state.contacts.len() as u32);
    }

    pub(super) fn list(&self, list: u32) -> &[Contact] {
        &self.contacts[list as usize][..self.heads[list as usize].contacts as usize]
    }

    /// Copies what the step reads into the memo.
    pub(super) fn keep_inputs(&mut self, state: &State<'_>) {
        let Self { inputs, place, .. } = self;
        inputs.bodies.follow(*place, state.bodies.table(), |_, _, _| ());
        inputs.motions.follow(*place, &state.motions, |_, _, _| ());
        inputs.forces.follow(*place, &state.forces, |_, _, _| ());
        inputs.joints.follow(*place, state.joints.table(), |_, _, _| ());
        inputs.joint_impulses.follow(*place, &state.joint_impulses, |_, _, _| ());
        inputs.shapes.follow(*place, state.shapes.table(), |_, _, _| ());
        inputs.edit_of.follow(*place, &state.edit_of, |_, _, _| ());
    }

    /// As `keep_inputs`, and notes what differs from last time.
    pub(super) fn compare_inputs(&mut self, state: &State<'_>) {
        let Self { inputs, changed_bodies, changed_shapes, place, .. } = self;
        let Inputs { bodies, motions, forces, shapes, edit_of, joints, joint_impulses } = inputs;
        let mut mark = |body: u32, differs: bool| {
            if differs {
                changed_bodies.set(body, true);
            }
        };
        bodies.follow(*place, state.bodies.table(), |body, old, new| mark(body, old.simulated() != new.simulated()));
        motions.follow(*place, &state.motions, |body, old, new| mark(body, differ(old, new)));
        forces.follow(*place, &state.forces, |body, old, new| mark(body, differ(old, new)));
        // A free slot's record is all zeros, and no joint has one body at both ends.
        let mut mark_ends = |joint: &JointRecord, differs: bool| {
            joint.bodies.into_iter().for_each(|body| mark(body, differs && joint.bodies[0] != joint.bodies[1]));
        };
        joints.follow(*place, state.joints.table(), |_, old, new| {
            [old, new].into_iter().for_each(|joint| mark_ends(joint, old != new));
        });
        joint_impulses.follow(*place, &state.joint_impulses, |joint, old, new| {
            mark_ends(&state.joints[joint], old.impulses != new.impulses);
        });
        let mut mark = |shape: u32, differs: bool| {
            if differs {
                changed_shapes.set(shape, true);
            }
        };
        shapes.follow(*place, state.shapes.table(), |shape, old, new| mark(shape, old != new));
        edit_of.follow(*place, &state.edit_of, |shape, old, _| mark(shape, *old != 0));
        state.edits.iter().for_each(|&edit| mark(Party::from(edit).shape.index, true));
    }

    /// To be asked before `open`.
    pub(super) fn has_memo_of(&self, step: u64) -> bool {
        let memo = &self.memos[(step % self.memos.len() as u64) as usize];
        memo.usable != 0 && memo.step == step
    }

    /// Whether the memo that `open` replaced was of this very step, and can be trusted.
    pub(super) fn is_repeat(&self, state: &State<'_>) -> bool {
        let Memo { settings, step, usable, .. } = self.last_time;
        usable != 0 && step == state.header.steps && settings == state.header.settings
    }

    /// Whether the step starts from the very list of contacts that it started from last time.
    pub(super) fn has_same_contacts(&self) -> bool {
        self.last_time.lists[0] == self.memos[self.place].lists[0]
    }

    /// Keeps this step's memo from being used.
    pub(super) fn spoil(&mut self) {
        self.spoiled = true;
    }

    /// What the step had to report of a contact last time. Pairs must be asked for in order.
    #[inline]
    pub(super) fn recalled_report(&mut self, pair: u64) -> Option<ContactReport> {
        let list = self.last_time.lists[1] as usize;
        let reports = &self.reports[list][..self.heads[list].reports as usize];
        while reports.get(self.reports_read)?.pair < pair {
            self.reports_read += 1;
        }
        Some(reports[self.reports_read]).filter(|report| report.pair == pair)
    }

    pub(super) fn keep_report(&mut self, report: ContactReport) {
        let list = self.memos[self.place].lists[1] as usize;
        self.reports[list][self.heads[list].reports as usize] = report;
        self.heads[list].reports += 1;
    }

    /// Keeps the contacts as the solver has left them.
    pub(super) fn keep_contacts(&mut self, state: &State<'_>) {
        self.store(self.memos[self.place].lists[1], state);
        self.memos[self.place].usable = (!self.spoiled).into();
    }

    /// The memo's motion for `body`, after the solve.
    #[inline(always)]
    pub(super) fn motion(&mut self, body: u32) -> &mut Motion {
        let column = &mut self.columns[body as usize];
        if *column == 0 {
            // A body that finds no column left uses the spare one, and the next step replaces all the memos.
            self.movers += 1;
            *column = if self.movers <= self.room.movers { self.movers } else { 0 };
        }
        &mut self.motions[self.place][*column as usize]
    }

    /// Keeps a joint's `joint_impulse`, unless the joint is `reused`. Returns what the memo then holds.
    #[inline]
    pub(super) fn joint_impulse(
        &mut self,
        joint: u32,
        reused: bool,
        joint_impulse: Option<JointImpulse>,
    ) -> Option<JointImpulse> {
        let result = &mut self.joints[self.place][joint as usize];
        if !reused {
            *result = JointResult {
                joint_impulse: joint_impulse.unwrap_or(JointImpulse::zeroed()),
                solved: joint_impulse.is_some().into(),
            };
        }
        (result.solved != 0).then_some(result.joint_impulse)
    }
}

/// `a != b`, without a branch for each field.
#[inline(always)]
pub(super) fn differ<T: Pod>(a: &T, b: &T) -> bool {
    let [a, b] = [a, b].map(|record| bytemuck::cast_slice::<T, u32>(core::slice::from_ref(record)));
    a.iter().zip(b).fold(0, |any, (a, b)| any | (a ^ b)) != 0
}
