//! Making room as a world on the heap grows, and reporting when one in borrowed storage has run out.

use super::World;
use super::state::State;
use crate::{Capacity, Error};

/// A world starts with room for this many of each thing, so that a small game's first hit or despawn allocates nothing.
pub(super) const FIRST_ROOM: u32 = 64;

/// How many slots of each pool have been used. Whatever is indexed by a slot needs that much room.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) bodies: u32,
    pub(crate) shapes: u32,
    pub(crate) joints: u32,
    pub(crate) projectiles: u32,
}

impl Extent {
    #[inline]
    pub(crate) fn of(state: &State<'_>) -> Self {
        Self {
            bodies: state.bodies.used(),
            shapes: state.shapes.used(),
            joints: state.joints.used(),
            projectiles: state.projectiles.used(),
        }
    }

    #[inline]
    pub(super) fn max(self, other: Self) -> Self {
        Self {
            bodies: self.bodies.max(other.bodies),
            shapes: self.shapes.max(other.shapes),
            joints: self.joints.max(other.joints),
            projectiles: self.projectiles.max(other.projectiles),
        }
    }
}

impl World<'_> {
    /// Refuses if the world has had to leave something out for want of room, so that its results are not to be trusted.
    ///
    /// That happens when borrowed storage is full; on the heap, only past 8,388,608 contacts, overlaps or events. The
    /// error names the first pool that ran out and the size that it needed, and stays until an earlier state is restored
    /// or another is loaded. A [`Simulation`](crate::Simulation) checks this on every tick.
    pub fn check_room(&self) -> Result<(), Error> {
        self.state.shortage
    }

    pub(super) fn make_first_room(&mut self) {
        let Capacity { bodies, shapes, joints, projectiles, contacts, overlaps, .. } = self.capacity;
        let [bodies, shapes, joints, projectiles] =
            [bodies, shapes, joints, projectiles].map(|most| most.min(FIRST_ROOM));
        let few = |most: u32| most.min(FIRST_ROOM) as usize;
        self.grow(Extent { bodies, shapes, joints, projectiles });
        self.grow_contacts(few(contacts));
        self.solver.grow_slots(few(bodies) + 1);
        self.ring_starts.grow(few(bodies) + 1);
        self.spare_overlaps.grow(few(overlaps));
        self.sweep_scratch.grow(few(self.capacity.touch_room()));
        let State { edits, overlaps: kept_overlaps, events, touches, projectile_events, .. } = &mut self.state;
        edits.grow(few(shapes));
        kept_overlaps.grow(few(overlaps));
        events.grow(few(self.capacity.event_room()));
        touches.grow(few(self.capacity.touch_room()));
        projectile_events.grow(few(self.capacity.projectile_event_room()));
    }

    /// Whether it is on the heap.
    pub(crate) fn grows(&self) -> bool {
        self.spare_contacts.can_grow()
    }

    /// To be called once a pool has been inserted into, before the new slot is used.
    #[inline]
    pub(super) fn follow_pools(&mut self) {
        self.grow(Extent::of(&self.state));
    }

    /// Makes room in everything that is indexed by a slot. Borrowed storage has had room for the capacity all along.
    #[inline]
    pub(crate) fn grow(&mut self, extent: Extent) {
        let extent = extent.max(self.extent);
        if core::mem::replace(&mut self.extent, extent) != extent {
            self.state.grow(extent);
            self.broad_phase.grow(extent);
            self.solver.grow(extent);
            self.radar.grow(extent.projectiles);
            self.to_wake.grow(extent.bodies);
        }
    }

    /// Makes room for `count` contacts, awake and asleep together, or for as many as it can. Says whether it grew.
    pub(crate) fn grow_contacts(&mut self, count: usize) -> bool {
        let before = self.state.contacts.room();
        self.state.contacts.grow(count);
        let room = self.state.contacts.room();
        if room == before {
            return false;
        }
        self.state.sleeping_contacts.grow(room);
        self.spare_contacts.grow(room);
        self.solver.grow_contacts(room);
        true
    }
}
