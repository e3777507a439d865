//! The event ledger. Each resimulation of a frame emits its events again, and this deduplicates them, so that the host
//! hears of each once as predicted, and once as confirmed or cancelled.
//!
//! An event is *open* until its frame is confirmed, and then *closed* until it is polled. It is *announced* once it has
//! been reported as predicted. A rollback moves the announced events of the frames that it undoes to the *undone* set.
//! A later emission with the same key, within `TOLERANCE_FRAMES`, matches the nearest of those and reopens it. An
//! undone event is cancelled only when every frame that could match it is confirmed: any sooner, and a second rollback
//! could bring back an event that was already reported as cancelled.
//!
//! Entries live in `slab`, on intrusive lists, so emitting, closing and reporting one are O(1). Matching is a binary
//! search in `undone`. No call walks the closed events, so a backlog costs no time. `report` has the public types.

mod report;
mod slab;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod undone;

use super::slots::Slots;
use crate::Error;
pub use report::{EventReport, EventSink, EventStatus};
pub(super) use slab::Node;
use slab::{List, Slab};
pub(super) use undone::UndoneEvent;
use undone::UndoneEvents;

/// An event that a rollback moves by up to this many frames is still the same event.
const TOLERANCE_FRAMES: u32 = 3;
/// The most events that a ledger on the heap holds, so that a host that stops polling gets an error before the system
/// runs out of memory.
pub(super) const MAX_EVENTS: usize = 1 << 24;

struct Entry<E> {
    id: u64,
    key: u64,
    frame: u32,
    /// Counts emissions, so that undone events are matched and cancelled in the order in which they were last emitted.
    order: u64,
    announced: bool,
    cancelled: bool,
    event: E,
}

pub(super) struct Ledger<'s, E> {
    slab: Slab<'s, E>,
    /// In order of emission, and so by rising frame.
    open: List,
    /// A cursor into `open`: every event before it has been announced.
    to_announce: Option<u32>,
    closed: List,
    undone: UndoneEvents<'s>,
    emitted: u64,
    /// Emissions of the frame being played that found no room.
    refused: u32,
    /// Set until the first poll, since the host may never poll. With this many events held, a new one evicts the oldest
    /// closed one.
    unpolled_limit: Option<usize>,
    dropped: u64,
}

impl<'s, E: Clone> Ledger<'s, E> {
    /// Borrowed `nodes` and `undone` must be equally long.
    pub(super) fn new(nodes: Slots<'s, Node<E>>, undone: Slots<'s, UndoneEvent>) -> Self {
        Self {
            slab: Slab::new(nodes),
            open: List::EMPTY,
            to_announce: None,
            closed: List::EMPTY,
            undone: UndoneEvents::new(undone),
            emitted: 0,
            refused: 0,
            unpolled_limit: None,
            dropped: 0,
        }
    }

    /// Holds no more than `events`, or than there is room for, for as long as nobody has polled.
    pub(super) fn limit_unpolled(&mut self, events: usize) {
        self.unpolled_limit = Some(events.min(self.slab.capacity()));
    }

    pub(super) fn dropped(&self) -> u64 {
        self.dropped
    }

    pub(super) fn emit(&mut self, frame: u32, key: u64, event: E) {
        debug_assert!(self.open.last().is_none_or(|last| self.slab[last].frame <= frame));
        self.emitted += 1;
        let order = self.emitted;
        let node = if let Some(node) = self.undone.take_match(key, frame, TOLERANCE_FRAMES) {
            let entry = &mut self.slab[node];
            debug_assert!(entry.key == key && entry.announced, "the undone set and the slab agree");
            (entry.frame, entry.order, entry.event) = (frame, order, event);
            node
        } else {
            self.evict_unpolled();
            let entry = Entry { id: order, key, frame, order, announced: false, cancelled: false, event };
            let Some(node) = self.slab.insert(entry) else {
                self.refused = self.refused.saturating_add(1);
                return;
            };
            self.to_announce.get_or_insert(node);
            node
        };
        self.slab.push_back(&mut self.open, node);
    }

    fn evict_unpolled(&mut self) {
        if self.unpolled_limit.is_some_and(|limit| self.slab.len() >= limit)
            && let Some(oldest) = self.closed.first()
        {
            self.slab.unlink(&mut self.closed, oldest);
            self.slab.remove(oldest);
            self.dropped += 1;
        }
    }

    /// Whether there was room for all that the frame being played has emitted.
    pub(super) fn check_room(&self) -> Result<(), Error> {
        let (what, capacity) = ("pending events in the timeline", self.slab.capacity() as u32);
        match self.refused {
            0 => Ok(()),
            refused => Err(Error::OutOfRoom { what, needed: capacity.saturating_add(refused), capacity }),
        }
    }

    /// Undoes the events of the frames from `frame` on.
    pub(super) fn undo_from(&mut self, frame: u32) {
        self.refused = 0;
        let (slab, open, to_announce) = (&mut self.slab, &mut self.open, &mut self.to_announce);
        self.undone.extend(core::iter::from_fn(|| {
            loop {
                let node = open.last().filter(|&last| slab[last].frame >= frame)?;
                slab.unlink(open, node);
                to_announce.take_if(|next| *next == node);
                let Entry { key, frame, order, announced, .. } = slab[node];
                if announced {
                    return Some(UndoneEvent::new(key, frame, order, node));
                }
                // The host never saw this event, so there is nothing to cancel.
                slab.remove(node);
            }
        }));
    }

    /// Closes the events that no frame from `confirmed` on can change. With `is_last`, no such frame will be played.
    pub(super) fn confirm(&mut self, confirmed: u32, is_last: bool) {
        let before = if is_last { u32::MAX } else { confirmed.saturating_sub(TOLERANCE_FRAMES) };
        for node in self.undone.expire(before) {
            debug_assert!(self.slab[node].announced, "only an announced event can be cancelled");
            self.slab[node].cancelled = true;
            self.slab.push_back(&mut self.closed, node);
        }
        while let Some(node) = self.open.first().filter(|&first| self.slab[first].frame < confirmed) {
            if self.to_announce == Some(node) {
                self.to_announce = self.slab.next(node);
            }
            self.slab.unlink(&mut self.open, node);
            self.slab.push_back(&mut self.closed, node);
        }
    }

    /// The next report, on a timeline that will play frame `now` next.
    pub(super) fn poll(&mut self, now: u32) -> Option<EventReport<E>> {
        self.unpolled_limit = None;
        if let Some(node) = self.closed.first() {
            if !self.slab[node].announced {
                return Some(self.slab[node].announce(now));
            }
            self.slab.unlink(&mut self.closed, node);
            let entry = self.slab.remove(node)?;
            let status = if entry.cancelled { EventStatus::Cancelled } else { EventStatus::Confirmed };
            return Some(entry.report(status, now));
        }
        // Events of frame `now` are those of a tick that panicked.
        while let Some(node) = self.to_announce.filter(|&node| self.slab[node].frame < now) {
            self.to_announce = self.slab.next(node);
            if !self.slab[node].announced {
                return Some(self.slab[node].announce(now));
            }
        }
        None
    }
}

impl<E: Clone> Entry<E> {
    fn announce(&mut self, now: u32) -> EventReport<E> {
        self.announced = true;
        self.report(EventStatus::Predicted, now)
    }

    fn report(&self, status: EventStatus, now: u32) -> EventReport<E> {
        let age = now.saturating_sub(self.frame + 1);
        EventReport { id: self.id, key: self.key, status, frame: self.frame, age, event: self.event.clone() }
    }
}

/// Marks one visit to an event. The tests count them, to check how the cost grows.
#[inline(always)]
fn visit() {
    #[cfg(all(test, feature = "alloc"))]
    tests::VISITS.set(tests::VISITS.get() + 1);
}
