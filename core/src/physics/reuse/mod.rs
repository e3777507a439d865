//! Remembering the last few steps, so that one which is taken again costs only what has changed.
//!
//! A *memo* holds what a step read, once sleepers had been woken, and what pairing and the solver made of it. An island's
//! result depends only on itself and on what it touches. So the bodies that no change reaches take their contacts,
//! motions and strains from the memo. All else in the step runs as usual, for every body.

mod reach;
mod trial;

use bytemuck::{Pod, Zeroable};

pub(super) use self::trial::Trial;
use super::body::{BodyRecord, Load, Motion};
use super::contact::Contact;
use super::growth::{Extent, FIRST_ROOM};
use super::joint::{JointRecord, Strain};
use super::settings::Rules;
use super::shape::ShapeRecord;
use super::state::State;
use super::{Capacity, World};
use crate::storage::{BitSet, Buf, Memory, Pages, Shadows};
use crate::{Error, Fx, Vec2};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Memo {
    rules: Rules,
    step: u64,
    /// The lists of contacts before the step and after it.
    lists: [u32; 2],
    /// Zero if the memo is blank, or its step was `spoiled`.
    sound: u64,
}

/// A list of contacts. One step's result is mostly the next one's start, so memos share them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ListHead {
    stamp: u64,
    contacts: u32,
    /// Of the step that left these contacts.
    news: u32,
}

/// What a step has to report of a contact.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct News {
    pub(super) pair: u64,
    pub(super) point: Vec2,
    pub(super) speed: Fx,
    /// One if it began or ceased to touch.
    pub(super) changed: u32,
    pub(super) hit: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct JointResult {
    strain: Strain,
    /// Zero if the joint had nothing to move.
    solved: u64,
}

/// The state as each memo's step found it.
struct Inputs<'s> {
    bodies: Shadows<'s, BodyRecord>,
    motions: Shadows<'s, Motion>,
    loads: Shadows<'s, Load>,
    shapes: Shadows<'s, ShapeRecord>,
    edit_of: Shadows<'s, u32>,
    joints: Shadows<'s, JointRecord>,
    strains: Shadows<'s, Strain>,
}

/// What a `Reuse` has room for. One that is outgrown is replaced, at the cost of its memos.
#[derive(Clone, Copy, Default)]
struct Room {
    slots: Extent,
    contacts: usize,
    /// Bodies that have ever moved.
    movers: u32,
}

impl Room {
    fn of(capacity: Capacity) -> Self {
        let Capacity { bodies, shapes, joints, contacts, .. } = capacity;
        Self { slots: Extent { bodies, shapes, joints, projectiles: 0 }, contacts: contacts as usize, movers: bodies }
    }
}

pub(crate) struct Reuse<'s> {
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
    heads: Buf<'s, ListHead>,
    contacts: Pages<'s, Contact>,
    news: Pages<'s, News>,
    changed_bodies: BitSet<'s>,
    changed_shapes: BitSet<'s>,
    /// During a step: its memo's place, that memo as it was, and how much of its news has been passed.
    place: usize,
    last_time: Memo,
    news_read: usize,
    /// In this step, an island's result may depend on more than a memo tracks.
    spoiled: bool,
    /// In the last step.
    reused_bodies: u32,
    /// If the last step found nothing to reuse, the number of the next, where the changes will only have spread.
    hopeless: Option<u64>,
}

impl Capacity {
    /// The bytes that [`World::reuse_steps_in`] needs. See [`world_bytes`](Self::world_bytes).
    pub fn reuse_bytes(self, steps: u32) -> usize {
        let is_valid = self.check().is_ok() && steps <= World::MAX_REUSE_STEPS;
        if is_valid { Memory::measure(|memory| Reuse::new(memory, Room::of(self), steps as usize)) } else { 0 }
    }
}

impl<'s> World<'s> {
    /// The most steps that a world can remember for reuse. A later release may raise it.
    // Each memo holds on to two lists of contacts, and a word has a bit for each of them and two more.
    pub const MAX_REUSE_STEPS: u32 = 31;

    /// Remembers the last `steps`, up to 31, or none for zero. When a restore leads to one of them being taken again,
    /// the islands that nothing has changed take their result from last time. No result changes.
    ///
    /// It takes about twice the memory of as many snapshots. Sessions switch it on themselves.
    #[cfg(feature = "alloc")]
    pub fn reuse_steps(&mut self, steps: u32) -> Result<(), Error> {
        self.reuse_steps_in(&mut Memory::heap(), steps)
    }

    /// As `reuse_steps`, in `memory`. A world on the heap gives borrowed memos up once its room for contacts outgrows them.
    pub fn reuse_steps_in(&mut self, memory: &mut Memory<'s>, steps: u32) -> Result<(), Error> {
        Error::check_count("steps to reuse", steps, 0..=Self::MAX_REUSE_STEPS)?;
        let reuse = if steps == 0 {
            None
        } else {
            memory.require("reuse of this many steps", self.capacity.reuse_bytes(steps))?;
            let room = if memory.grows() { Room::default() } else { Room::of(self.capacity) };
            Some(Reuse::new(memory, room, steps as usize)?)
        };
        (self.reuse, self.reuse_trial) = (reuse, Trial::default());
        self.fit_reuse();
        Ok(())
    }

    /// How many bodies took an earlier result in the last step, which differs between machines. Only for Tickback's own
    /// tests.
    #[doc(hidden)]
    pub fn reused_bodies(&self) -> u32 {
        self.reuse.as_ref().map_or(0, |reuse| reuse.reused_bodies)
    }

    /// Opens the step's memo, and tells the solver which bodies to leave alone.
    pub(super) fn recall(&mut self) {
        self.reuse_trial.begin_step(&mut self.reuse);
        self.fit_reuse();
        let Self { state, broad_phase, solver, ring_starts, reuse: Some(reuse), reuse_trial: trial, .. } = self else {
            return;
        };
        reuse.open(state);
        let Memo { rules, step, sound, .. } = reuse.last_time;
        let is_again = sound != 0 && step == state.header.steps && rules == state.header.rules;
        let compare = is_again && reuse.hopeless != Some(step);
        reuse.follow_inputs(state, compare);
        let spared = compare.then(|| reach::spare_the_rest(reuse, state, broad_phase, solver, ring_starts)).flatten();
        reuse.reused_bodies = spared.unwrap_or(0);
        if is_again {
            trial.count(reuse.reused_bodies, solver.slots().len() as u32);
        }
        reuse.hopeless = (is_again && spared.is_none()).then_some(step.wrapping_add(1));
        reuse.changed_bodies.clear();
        reuse.changed_shapes.clear();
    }

    /// Replaces memos that the world has outgrown with blank ones, or gives them up if their storage is borrowed. Says
    /// whether it did either.
    #[inline]
    fn fit_reuse(&mut self) -> bool {
        let Some(Reuse { room, movers, memos, .. }) = &self.reuse else { return false };
        let (slots, contacts) = (Extent { projectiles: 0, ..self.extent }, self.state.contacts.room());
        let movers = (*movers).max(self.solver.slots().len() as u32);
        if room.slots.max(slots) == room.slots && room.contacts >= contacts && room.movers >= movers {
            return false;
        }
        let (steps, can_grow) = (memos.len(), memos.can_grow());
        let movers = (2 * movers).max(room.movers).max(FIRST_ROOM).min(slots.bodies);
        let [bodies, shapes, joints, movers] =
            [slots.bodies, slots.shapes, slots.joints, movers].map(u32::next_power_of_two);
        let room = Room { slots: Extent { bodies, shapes, joints, projectiles: 0 }, contacts, movers };
        self.reuse = None;
        self.reuse =
            Memory::growing().filter(|_| can_grow).and_then(|mut heap| Reuse::new(&mut heap, room, steps).ok());
        true
    }

    /// To be called when the room for contacts has grown during the pairing.
    pub(super) fn refit_reuse(&mut self) {
        if self.fit_reuse()
            && let Some(reuse) = &mut self.reuse
        {
            reuse.open(&self.state);
            reuse.follow_inputs(&self.state, false);
        }
    }

    /// Does without reuse in this step, and says whether there was any.
    pub(super) fn cancel_reuse(&mut self) -> bool {
        self.solver.slots().for_each(|slot| self.solver.set_reused(slot, false));
        self.reuse.as_mut().is_some_and(|reuse| core::mem::take(&mut reuse.reused_bodies) > 0)
    }
}

impl<'s> Reuse<'s> {
    fn new(memory: &mut Memory<'s>, room: Room, steps: usize) -> Result<Self, Error> {
        let Room { slots: Extent { bodies, shapes, joints, .. }, contacts, movers } = room;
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
                loads: Shadows::new(memory, steps, bodies)?,
                shapes: Shadows::new(memory, steps, shapes)?,
                edit_of: Shadows::new(memory, steps, shapes)?,
                joints: Shadows::new(memory, steps, joints)?,
                strains: Shadows::new(memory, steps, joints)?,
            },
            columns: memory.take(bodies as usize)?,
            movers: 0,
            motions: Pages::new(memory, steps, movers as usize + 1)?,
            joints: Pages::new(memory, steps, joints as usize)?,
            heads: memory.take(lists)?,
            contacts: Pages::new(memory, lists, contacts)?,
            news: Pages::new(memory, lists, contacts)?,
            changed_bodies,
            changed_shapes,
            place: 0,
            last_time: Memo::zeroed(),
            news_read: 0,
            spoiled: false,
            reused_bodies: 0,
            hopeless: None,
        })
    }

    /// Starts the step's memo afresh. Its old lists stay as they are until the step is over.
    fn open(&mut self, state: &State<'_>) {
        self.place = (state.header.steps % self.memos.len() as u64) as usize;
        let held = self.memos.iter().flat_map(|memo| memo.lists).fold(0, |held: u64, list| held | 1 << list);
        let known = self.heads.iter().position(|head| head.stamp == state.contacts.stamp());
        let before = known.map_or(held.trailing_ones(), |list| list as u32);
        if known.is_none() {
            self.store(before, state);
        }
        let after = (held | 1 << before).trailing_ones();
        // No list of the state ever has this stamp.
        self.heads[after as usize] = ListHead { stamp: u64::MAX, contacts: 0, news: 0 };
        let memo = Memo { rules: state.header.rules, step: state.header.steps, lists: [before, after], sound: 0 };
        (self.last_time, self.news_read) = (core::mem::replace(&mut self.memos[self.place], memo), 0);
        self.spoiled = false;
    }

    fn store(&mut self, list: u32, state: &State<'_>) {
        self.contacts[list as usize][..state.contacts.len()].copy_from_slice(&state.contacts);
        let head = &mut self.heads[list as usize];
        (head.stamp, head.contacts) = (state.contacts.stamp(), state.contacts.len() as u32);
    }

    fn list(&self, list: u32) -> &[Contact] {
        &self.contacts[list as usize][..self.heads[list as usize].contacts as usize]
    }

    /// Copies what the step reads into the memo. With `compare`, it notes what differs from last time.
    fn follow_inputs(&mut self, state: &State<'_>, compare: bool) {
        let Self { inputs, changed_bodies: bodies, changed_shapes: shapes, place, .. } = self;
        let mut mark = |body: u32, differs: bool| {
            if differs {
                bodies.set(body, true);
            }
        };
        // Tags and the heads of lists are not read by the parts of a step that are reused.
        let read = |body: &BodyRecord| {
            (body.bulk, body.kind, body.flags, body.linear_damping, body.angular_damping, body.gravity_scale)
        };
        inputs
            .bodies
            .follow(*place, state.bodies.table(), |body, old, new| mark(body, compare && read(old) != read(new)));
        inputs.motions.follow(*place, &state.motions, |body, old, new| mark(body, compare && differ(old, new)));
        inputs.loads.follow(*place, &state.loads, |body, old, new| mark(body, compare && differ(old, new)));
        // A free slot's record is all zeros, and no joint has one body at both ends.
        let mut mark_ends = |joint: &JointRecord, differs: bool| {
            joint.bodies.into_iter().for_each(|body| mark(body, differs && joint.bodies[0] != joint.bodies[1]));
        };
        inputs.joints.follow(*place, state.joints.table(), |_, old, new| {
            [old, new].into_iter().for_each(|joint| mark_ends(joint, compare && old != new));
        });
        inputs.strains.follow(*place, &state.strains, |joint, old, new| {
            mark_ends(&state.joints[joint], compare && old.impulses != new.impulses);
        });
        let mut mark = |shape: u32, differs: bool| {
            if compare && differs {
                shapes.set(shape, true);
            }
        };
        inputs.shapes.follow(*place, state.shapes.table(), |shape, old, new| mark(shape, old != new));
        inputs.edit_of.follow(*place, &state.edit_of, |shape, old, _| mark(shape, *old != 0));
        state.edits.iter().for_each(|&edit| mark(super::Party::from(edit).shape.index, true));
    }

    /// The contacts that the step left last time, if any of them are to be used.
    pub(super) fn recalled_contacts(&self) -> &[Contact] {
        if self.reused_bodies == 0 { &[] } else { self.list(self.last_time.lists[1]) }
    }

    /// Keeps this step's memo from being used.
    pub(super) fn spoil(&mut self) {
        self.spoiled = true;
    }

    /// What the step had to report of a contact last time. Pairs must be asked for in order.
    #[inline]
    pub(super) fn recalled_news(&mut self, pair: u64) -> Option<News> {
        let list = self.last_time.lists[1] as usize;
        let news = &self.news[list][..self.heads[list].news as usize];
        while news.get(self.news_read)?.pair < pair {
            self.news_read += 1;
        }
        Some(news[self.news_read]).filter(|news| news.pair == pair)
    }

    pub(super) fn keep_news(&mut self, news: News) {
        let list = self.memos[self.place].lists[1] as usize;
        self.news[list][self.heads[list].news as usize] = news;
        self.heads[list].news += 1;
    }

    /// Keeps the contacts as the solver has left them.
    pub(super) fn keep_contacts(&mut self, state: &State<'_>) {
        self.store(self.memos[self.place].lists[1], state);
        self.memos[self.place].sound = (!self.spoiled).into();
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

    /// Keeps a joint's `strain`, unless the joint is `reused`. Returns what the memo then holds.
    #[inline]
    pub(super) fn strain(&mut self, joint: u32, reused: bool, strain: Option<Strain>) -> Option<Strain> {
        let result = &mut self.joints[self.place][joint as usize];
        if !reused {
            *result = JointResult { strain: strain.unwrap_or(Strain::zeroed()), solved: strain.is_some().into() };
        }
        (result.solved != 0).then_some(result.strain)
    }
}

/// `a != b`, without a branch for each field.
#[inline(always)]
fn differ<T: Pod>(a: &T, b: &T) -> bool {
    let [a, b] = [a, b].map(|record| bytemuck::cast_slice::<T, u32>(core::slice::from_ref(record)));
    a.iter().zip(b).fold(0, |any, (a, b)| any | (a ^ b)) != 0
}
