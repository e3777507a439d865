//! Memoisation of steps, so that one which is taken again after a rollback costs only what has changed.
//!
//! A *memo* holds what a step read, once sleepers had been woken, and what the pairing and the solver made of it. An
//! island's result depends only on itself and on what it touches. So the bodies that no change reaches take their
//! contacts, motions and joint impulses from the memo. All else in the step runs as usual, for every body.
//!
//! `cache` holds the memos, `flood_fill` finds the bodies that a change reaches, and `backoff` switches all this off for a
//! while where it does not pay.

mod backoff;
mod cache;
mod flood_fill;

use self::backoff::Backoff;
use self::cache::{Room, StepCache};
use self::flood_fill::FloodFill;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::model::body_record::Motion;
use crate::physics::model::contact::Contact;
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::joint_record::JointImpulse;
use crate::physics::model::state::State;
use crate::physics::solve::report::ContactReport;
use crate::{Capacity, Error, Memory};

/// The most memos. Each holds on to two lists of contacts, and a word has a bit for each list and two more.
pub(crate) const MAX_STEPS: u32 = 31;

/// A search of the trees for one shape costs about as much as listing the pairs of this many.
const FEW_SHARE: u32 = 6;

/// Every method does nothing, or passes its argument through, while there is no cache.
pub(crate) struct Reuse<'s> {
    cache: Option<StepCache<'s>>,
    backoff: Backoff<'s>,
    flood_fill: FloodFill<'s>,
    /// In the last step.
    reused_bodies: u32,
    /// If the last step found nothing to reuse, the number of the next, where the changes will only have spread.
    skip_step: Option<u64>,
    /// Whether the last step that was taken again reused nearly every body.
    spared_most: bool,
}

impl<'s> Reuse<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let flood_fill = FloodFill::new(memory, capacity)?;
        Ok(Self {
            cache: None,
            backoff: Backoff::default(),
            flood_fill,
            reused_bodies: 0,
            skip_step: None,
            spared_most: false,
        })
    }

    pub(crate) fn grow_slots(&mut self, slots: usize) {
        self.flood_fill.grow_slots(slots);
    }

    /// The borrowed storage that `steps` memos take.
    pub(crate) fn bytes(capacity: Capacity, steps: u32) -> usize {
        Memory::measure(|memory| StepCache::new(memory, Room::of(capacity), steps as usize))
    }

    /// Starts afresh with `steps` memos, which is at most `MAX_STEPS`.
    pub(crate) fn set_steps(&mut self, memory: &mut Memory<'s>, capacity: Capacity, steps: u32) -> Result<(), Error> {
        let room = if memory.grows() { Room::default() } else { Room::of(capacity) };
        self.cache = (steps > 0).then(|| StepCache::new(memory, room, steps as usize)).transpose()?;
        (self.backoff, self.reused_bodies, self.skip_step) = (Backoff::default(), 0, None);
        Ok(())
    }

    pub(crate) fn reused_bodies(&self) -> u32 {
        self.reused_bodies
    }

    /// Replaces memos that the world has outgrown with blank ones, or gives them up if their storage is borrowed. Says
    /// whether it did either.
    #[inline]
    pub(crate) fn fit(&mut self, state: &State<'_>, extent: SlotCounts, active: &ActiveSet<'_>) -> bool {
        let (contacts, active) = (state.contacts.room(), active.slots().len() as u32);
        let Some(room) = self.cache.as_ref().and_then(|cache| cache.outgrown(extent, contacts, active)) else {
            return false;
        };
        self.cache = self.cache.take().and_then(|cache| cache.regrown(room));
        true
    }

    /// A guess at whether the coming step will reuse nearly every body.
    pub(crate) fn expects_to_spare_most(&self, state: &State<'_>) -> bool {
        self.spared_most && self.cache.as_ref().is_some_and(|cache| cache.has_memo_of(state.header.steps))
    }

    /// Opens the step's memo, and marks in `active` the bodies that can take their result from last time.
    pub(crate) fn begin_step(
        &mut self,
        state: &State<'s>,
        extent: SlotCounts,
        broad_phase: &mut BroadPhase<'s>,
        active: &mut ActiveSet<'s>,
    ) {
        self.reused_bodies = 0;
        self.backoff.begin_step(state.header.steps, &mut self.cache);
        self.fit(state, extent, active);
        let Some(cache) = &mut self.cache else { return };
        cache.open(state);
        let (step, is_repeat) = (state.header.steps, cache.is_repeat(state));
        let reused = if is_repeat && self.skip_step != Some(step) {
            cache.compare_inputs(state);
            self.flood_fill.mark_unreached(cache, state, broad_phase, active)
        } else {
            cache.keep_inputs(state);
            None
        };
        self.reused_bodies = reused.unwrap_or(0);
        if is_repeat {
            let moving = active.slots().len() as u32;
            self.backoff.count(self.reused_bodies, moving);
            self.spared_most = self.reused_bodies > moving - moving / FEW_SHARE;
        }
        self.skip_step = (is_repeat && reused.is_none()).then_some(step.wrapping_add(1));
        cache.changed_bodies.clear();
        cache.changed_shapes.clear();
    }

    /// To be called when the room for contacts has grown during the pairing.
    pub(crate) fn refit(&mut self, state: &State<'_>, extent: SlotCounts, active: &ActiveSet<'_>) {
        if self.fit(state, extent, active)
            && let Some(cache) = &mut self.cache
        {
            cache.open(state);
            cache.keep_inputs(state);
        }
    }

    /// Does without reuse in this step, and says whether there was any.
    pub(crate) fn cancel(&mut self, active: &mut ActiveSet<'_>) -> bool {
        active.slots().for_each(|slot| active.set_reused(slot, false));
        core::mem::take(&mut self.reused_bodies) > 0
    }

    /// Keeps this step's memo from being used, because some result depended on more than a memo tracks.
    pub(crate) fn spoil(&mut self) {
        self.cache.iter_mut().for_each(StepCache::spoil);
    }

    /// The contacts that the step left last time, if any of them are to be used.
    pub(crate) fn recalled_contacts(&self) -> &[Contact] {
        self.cache.as_ref().filter(|_| self.reused_bodies > 0).map_or(&[], |cache| cache.list(cache.last_time.lists[1]))
    }

    /// A contact's report: last time's if it `is_reused`, and else what `solved` gives. Pairs must come in order.
    #[inline(always)]
    pub(crate) fn report(
        &mut self,
        pair: u64,
        is_reused: bool,
        solved: impl FnOnce() -> Option<ContactReport>,
    ) -> Option<ContactReport> {
        let news = match &mut self.cache {
            Some(cache) if is_reused => cache.recalled_report(pair),
            _ => solved(),
        }?;
        self.cache.iter_mut().for_each(|cache| cache.keep_report(news));
        Some(news)
    }

    /// Keeps the contacts as the solver has left them.
    pub(crate) fn keep_contacts(&mut self, state: &State<'_>) {
        self.cache.iter_mut().for_each(|cache| cache.keep_contacts(state));
    }

    /// A body's motion after the solve: last time's if it `is_reused`, and else what `solved` gives.
    #[inline(always)]
    pub(crate) fn motion(&mut self, body: u32, is_reused: bool, solved: impl FnOnce() -> Motion) -> Motion {
        match &mut self.cache {
            Some(cache) if is_reused => *cache.motion(body),
            cache => {
                let motion = solved();
                cache.iter_mut().for_each(|cache| *cache.motion(body) = motion);
                motion
            }
        }
    }

    /// A joint's impulse, if it had anything to move: last time's if it `is_reused`, and else `solved`.
    #[inline]
    pub(crate) fn joint_impulse(
        &mut self,
        joint: u32,
        is_reused: bool,
        solved: Option<JointImpulse>,
    ) -> Option<JointImpulse> {
        self.cache.as_mut().map_or(solved, |cache| cache.joint_impulse(joint, is_reused, solved))
    }
}
