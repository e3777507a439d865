//! Limits on what a game spawns, and the sizes of borrowed storage.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::storage::MAX_LIST_LEN;

const MAX_OBJECTS: u32 = 1 << 20;
const MAX_PAIRS: u32 = MAX_LIST_LEN as u32;
const MAX_REWINDABLE: u32 = 4_096;
const MAX_REWIND_STEPS: u32 = 512;
/// Two seconds at 60 Hz, and half a second at 240.
const DEFAULT_REWIND_STEPS: u32 = 120;

/// Limits on what may be spawned in a world. Peers must agree on them.
///
/// On the heap, a world starts small and grows, so a limit costs nothing, and what the engine derives (contacts, overlaps,
/// events) has none. In borrowed [`Memory`](crate::Memory), all the room is taken when the world is built.
///
/// The most that can be asked for is 1,048,576 bodies, shapes, joints or projectiles, and 8,388,608 of the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capacity {
    pub(crate) bodies: u32,
    pub(crate) shapes: u32,
    pub(crate) contacts: u32,
    pub(crate) joints: u32,
    pub(crate) overlaps: u32,
    pub(crate) projectiles: u32,
    events: Option<u32>,
    pub(crate) rewindable: u32,
    pub(crate) rewind_steps: u32,
}

impl Capacity {
    /// No limit but the engine's own, with a [history](Self::history) of 120 steps. It is for worlds on the heap.
    pub const fn new() -> Self {
        Self::bodies(MAX_OBJECTS).projectiles(MAX_OBJECTS).history(MAX_REWINDABLE, DEFAULT_REWIND_STEPS)
    }

    /// Up to `bodies`, as many joints and twice as many shapes, with no projectiles and no history. Borrowed storage gets
    /// room for twice as many sensor overlaps, and four times as many contacts (at least 64).
    pub const fn bodies(bodies: u32) -> Self {
        let contacts = if bodies < 16 { 64 } else { bodies.saturating_mul(4) };
        let shapes = if bodies < MAX_OBJECTS / 2 { bodies * 2 } else { MAX_OBJECTS };
        Self {
            bodies,
            shapes,
            contacts,
            joints: bodies,
            overlaps: shapes,
            projectiles: 0,
            events: None,
            rewindable: 0,
            rewind_steps: 0,
        }
    }

    /// Up to `shapes` over all bodies.
    pub const fn shapes(self, shapes: u32) -> Self {
        Self { shapes, ..self }
    }

    /// In borrowed storage, room for `contacts` pairs of shapes that touch or nearly do. See
    /// [`World::check_room`](crate::World::check_room).
    pub const fn contacts(self, contacts: u32) -> Self {
        Self { contacts, ..self }
    }

    /// Up to `joints`.
    pub const fn joints(self, joints: u32) -> Self {
        Self { joints, ..self }
    }

    /// In borrowed storage, room for `overlaps` pairs of a sensor and a shape inside it, and for as many that characters
    /// cross between two steps. A crossing with a moving shape also counts as a pair for one step.
    pub const fn overlaps(self, overlaps: u32) -> Self {
        Self { overlaps, ..self }
    }

    /// Up to `projectiles`. Borrowed storage gets room for them to be piercing twice as many shapes, and 64 more.
    pub const fn projectiles(self, projectiles: u32) -> Self {
        Self { projectiles, ..self }
    }

    /// In borrowed storage, room for `events` in one step, and for as many of projectiles. By default there is room for
    /// the most that bodies can raise, and for two for each projectile and 64 more.
    pub const fn events(self, events: u32) -> Self {
        Self { events: Some(events), ..self }
    }

    /// Up to `bodies` that are [rewindable](crate::Body::rewindable), at most 4,096, and how many `steps`
    /// [`World::past`](crate::World::past) can go back, at most 512. Borrowed storage gets room for four replaced or
    /// removed shapes for each body.
    pub const fn history(self, bodies: u32, steps: u32) -> Self {
        Self { rewindable: bodies, rewind_steps: steps, ..self }
    }

    /// For an array that goes by a step's slots: one for each body, and slot 0.
    pub(crate) fn slots(self) -> usize {
        self.bodies as usize + 1
    }

    pub(crate) fn event_room(self) -> u32 {
        // Each old pair can end, each new one can raise two events, and each joint can break.
        self.events.unwrap_or(((self.contacts + self.overlaps) * 3 + self.joints).min(MAX_PAIRS))
    }

    /// For the pairs of a projectile and a shape that it is piercing.
    pub(crate) fn piercing_room(self) -> u32 {
        if self.projectiles == 0 { 0 } else { self.projectiles * 2 + 64 }
    }

    pub(crate) fn projectile_event_room(self) -> u32 {
        self.events.filter(|_| self.projectiles > 0).unwrap_or(self.piercing_room())
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        Error::check_count("body capacity", self.bodies, 1..=MAX_OBJECTS)?;
        Error::check_count("shape capacity", self.shapes, 1..=MAX_OBJECTS)?;
        Error::check_count("contact capacity", self.contacts, 0..=MAX_PAIRS)?;
        Error::check_count("joint capacity", self.joints, 0..=MAX_OBJECTS)?;
        Error::check_count("projectile capacity", self.projectiles, 0..=MAX_OBJECTS)?;
        Error::check_count("overlap capacity", self.overlaps, 0..=MAX_PAIRS)?;
        Error::check_count("rewindable body capacity", self.rewindable, 0..=MAX_REWINDABLE)?;
        Error::check_count("steps of history", self.rewind_steps, 0..=MAX_REWIND_STEPS)?;
        Error::check_count("event capacity", self.events.unwrap_or(0), 0..=MAX_PAIRS)
    }
}

impl Default for Capacity {
    fn default() -> Self {
        Self::new()
    }
}
