//! The event ledger: turns events that each resimulation emits again into reports that are made once.
//!
//! A rollback *orphans* the events of the frames it undoes. An event emitted later adopts the nearest orphan with its
//! key. An orphan is cancelled only when every frame that could adopt it is confirmed: any sooner, and a second
//! rollback could bring back an event that was already reported as cancelled.

use super::slots::Slots;

/// Takes the events of a frame. Any `FnMut(key, event)` is one.
pub trait EventSink<E> {
    /// Takes one event. [`Tick::emit`](crate::Tick::emit) explains the key.
    fn emit(&mut self, key: u64, event: E);
}

impl<E, F: FnMut(u64, E)> EventSink<E> for F {
    fn emit(&mut self, key: u64, event: E) {
        self(key, event);
    }
}

/// Where an event stands. Each is reported as predicted once, then as confirmed or cancelled once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventStatus {
    /// It happened, but a rollback may yet undo it. Start the sound now.
    Predicted,
    /// It happened on every machine. Award the point now.
    Confirmed,
    /// It did not happen after all. Fade the sound out.
    Cancelled,
}

/// News of one event, from [`Timeline::poll_event`](crate::Timeline::poll_event).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventReport<E> {
    /// The same in both reports of an event, and unique on this timeline. Other machines use other ids.
    pub id: u64,
    /// The key that the game gave.
    pub key: u64,
    /// Where the event stands.
    pub status: EventStatus,
    /// The frame that last emitted it.
    pub frame: u32,
    /// How many frames have been played since that one: how far into a sound to start.
    pub age: u32,
    /// The payload last emitted. In a confirmation it is final.
    pub event: E,
}

impl<E: Clone> EventReport<E> {
    /// The two reports of an event that cannot be rolled back, such as a replay's: predicted, then confirmed. With
    /// them, the code that presents a session's events can present these too.
    pub fn certain(id: u64, key: u64, frame: u32, event: E) -> [Self; 2] {
        [EventStatus::Predicted, EventStatus::Confirmed].map(|status| Self {
            id,
            key,
            status,
            frame,
            age: 0,
            event: event.clone(),
        })
    }
}

pub(super) struct Entry<E> {
    id: u64,
    key: u64,
    frame: u32,
    /// Counts emissions, so that the events of a frame are confirmed in the same order on every machine.
    order: u64,
    orphan: bool,
    announced: bool,
    /// The timeline has been replaced, so no frame can change this entry any more.
    settled: bool,
    event: E,
}

/// How far a timeline has come.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) frame: u32,
    pub(super) confirmed: u32,
    /// No frame will follow the confirmed ones.
    pub(super) ended: bool,
}

pub(super) struct Ledger<'s, E> {
    /// Only the first `len` are in use, with holes where a pass of `poll` has retired an entry.
    entries: Slots<'s, Entry<E>>,
    len: usize,
    /// Where the current pass of `poll` has got to. Any change of history starts a new pass.
    cursor: usize,
    orphans: usize,
    tolerance: u32,
    emitted: u64,
    dropped: u64,
}

impl<'s, E: Clone> Ledger<'s, E> {
    pub(super) fn new(mut entries: Slots<'s, Entry<E>>, tolerance: u32) -> Self {
        entries.fill_with(|| None);
        Self { entries, len: 0, cursor: 0, orphans: 0, tolerance, emitted: 0, dropped: 0 }
    }

    pub(super) fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Closes the holes and makes the next `poll` start from the oldest entry.
    pub(super) fn restart_pass(&mut self) {
        let mut kept = 0;
        for index in 0..self.len {
            if self.entries[index].is_some() {
                self.entries.swap(kept, index);
                kept += 1;
            }
        }
        self.len = kept;
        self.cursor = 0;
    }

    pub(super) fn undo_from(&mut self, frame: u32) {
        self.restart_pass();
        for entry in self.entries[..self.len].iter_mut().flatten() {
            if entry.frame >= frame && !entry.orphan && !entry.settled {
                entry.orphan = true;
                self.orphans += 1;
            }
        }
    }

    /// Cancels the events from `confirmed` on, and makes every entry final.
    pub(super) fn settle(&mut self, confirmed: u32) {
        self.undo_from(confirmed);
        self.entries[..self.len].iter_mut().flatten().for_each(|entry| entry.settled = true);
    }

    pub(super) fn emit(&mut self, frame: u32, key: u64, event: E) {
        self.emitted += 1;
        let order = self.emitted;
        if let Some(entry) = self.nearest_orphan(frame, key) {
            (entry.frame, entry.order, entry.orphan, entry.event) = (frame, order, false, event);
            self.orphans -= 1;
        } else if let Some(free) = self.entries.get_mut(self.len) {
            *free =
                Some(Entry { id: order, key, frame, order, orphan: false, announced: false, settled: false, event });
            self.len += 1;
        } else {
            self.dropped += 1;
        }
    }

    fn nearest_orphan(&mut self, frame: u32, key: u64) -> Option<&mut Entry<E>> {
        if self.orphans == 0 {
            return None;
        }
        (self.entries[..self.len].iter_mut().flatten())
            .filter(|entry| entry.orphan && !entry.settled)
            .filter(|entry| entry.key == key && entry.frame.abs_diff(frame) <= self.tolerance)
            .min_by_key(|entry| (entry.frame.abs_diff(frame), entry.order))
    }

    pub(super) fn poll(&mut self, now: Progress) -> Option<EventReport<E>> {
        if self.cursor == 0 {
            self.entries[..self.len].sort_unstable_by_key(|entry| entry.as_ref().map(|entry| entry.order));
        }
        while self.cursor < self.len {
            let slot = &mut self.entries[self.cursor];
            if let Some(entry) = slot.as_mut().filter(|entry| !entry.announced && !entry.orphan) {
                entry.announced = true;
                return Some(entry.report(EventStatus::Predicted, now));
            }
            self.cursor += 1;
            let Some(entry) = slot.take_if(|entry| entry.is_final(now, self.tolerance)) else { continue };
            self.orphans -= usize::from(entry.orphan);
            // An event that came and went between two polls is no news.
            if entry.announced {
                let status = if entry.orphan { EventStatus::Cancelled } else { EventStatus::Confirmed };
                return Some(entry.report(status, now));
            }
        }
        None
    }
}

impl<E: Clone> Entry<E> {
    fn is_final(&self, now: Progress, tolerance: u32) -> bool {
        let last_frame_that_matters = self.frame.saturating_add(if self.orphan { tolerance } else { 0 });
        self.settled || now.ended || last_frame_that_matters < now.confirmed
    }

    fn report(&self, status: EventStatus, now: Progress) -> EventReport<E> {
        let age = now.frame.saturating_sub(self.frame + 1);
        EventReport { id: self.id, key: self.key, status, frame: self.frame, age, event: self.event.clone() }
    }
}
