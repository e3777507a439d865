//! The public ends of the ledger: the sink that a game emits events into, and the reports that a host polls.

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

/// A report on one event, from [`Timeline::poll_event`](crate::Timeline::poll_event).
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
