//! How much a world can hold.

use serde::{Deserialize, Serialize};

use crate::Error;

const MAX_OBJECTS: u32 = 1 << 20;
const MAX_PAIRS: u32 = 1 << 23;
const MAX_REWINDABLE: u32 = 4_096;
const MAX_REWIND_STEPS: u32 = 512;

/// How much a world can hold. It is fixed when the world is built, and peers must agree on it.
///
/// Unused room costs memory but no time. The limits are 1,048,576 bodies, shapes, joints or projectiles, and 8,388,608
/// of the rest.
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
    /// Room for `bodies`, as many joints, twice as many shapes and sensor overlaps, and four times as many contacts
    /// (at least 64).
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

    /// Room for `shapes` over all bodies.
    pub const fn shapes(self, shapes: u32) -> Self {
        Self { shapes, ..self }
    }

    /// Room for `contacts` pairs of shapes that touch or nearly do. A step with more drops the pairs with the highest
    /// shape indices, and counts them in [`World::dropped_contacts`](crate::World::dropped_contacts).
    pub const fn contacts(self, contacts: u32) -> Self {
        Self { contacts, ..self }
    }

    /// Room for `joints`.
    pub const fn joints(self, joints: u32) -> Self {
        Self { joints, ..self }
    }

    /// Room for `overlaps` pairs of a sensor and a shape inside it. A step with more does not notice the rest, and
    /// counts them as dropped contacts.
    pub const fn overlaps(self, overlaps: u32) -> Self {
        Self { overlaps, ..self }
    }

    /// Room for `projectiles`. By default there is none.
    pub const fn projectiles(self, projectiles: u32) -> Self {
        Self { projectiles, ..self }
    }

    /// Room for `events` in one step, and for as many of projectiles. By default there is room for the most that bodies
    /// can raise, and for two for each projectile and 64 more. A step with more counts the rest in
    /// [`World::dropped_events`](crate::World::dropped_events).
    pub const fn events(self, events: u32) -> Self {
        Self { events: Some(events), ..self }
    }

    /// Room for up to 4,096 [rewindable](crate::Body::rewindable) `bodies`, and for
    /// [`World::past`](crate::World::past) to go back up to 512 `steps`. By default there is none.
    pub const fn history(self, bodies: u32, steps: u32) -> Self {
        Self { rewindable: bodies, rewind_steps: steps, ..self }
    }

    pub(crate) fn event_room(self) -> u32 {
        // Each old pair can end, each new one can raise two events, and each joint can break.
        self.events.unwrap_or((self.contacts + self.overlaps) * 3 + self.joints)
    }

    /// For the pairs of a projectile and a shape that it is piercing.
    pub(crate) fn touch_room(self) -> u32 {
        if self.projectiles == 0 { 0 } else { self.projectiles * 2 + 64 }
    }

    pub(crate) fn projectile_event_room(self) -> u32 {
        self.events.filter(|_| self.projectiles > 0).unwrap_or(self.touch_room())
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
