//! Making room as a world on the heap grows, and reporting when one in borrowed storage has run out.

use crate::physics::model::extent::{FIRST_ROOM, SlotCounts};
use crate::physics::model::state::State;
use crate::{Capacity, Error, World};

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
        self.grow(SlotCounts { bodies, shapes, joints, projectiles });
        self.grow_contacts(few(contacts));
        self.solver.grow_slots(few(bodies) + 1);
        self.grow_slots(few(bodies) + 1);
        self.sensors.grow(few(overlaps));
        self.flight_scratch.grow(few(self.capacity.piercing_room()));
        let State { edits, overlaps: kept_overlaps, crossings, events, piercings, projectile_events, .. } =
            &mut self.state;
        edits.grow(few(shapes));
        kept_overlaps.grow(few(overlaps));
        crossings.grow(few(overlaps));
        events.grow(few(self.capacity.event_room()));
        piercings.grow(few(self.capacity.piercing_room()));
        projectile_events.grow(few(self.capacity.projectile_event_room()));
    }

    /// Whether it is on the heap.
    pub(crate) fn grows(&self) -> bool {
        self.spare_contacts.can_grow()
    }

    /// To be called once a pool has been inserted into, before the new slot is used.
    #[inline]
    pub(super) fn follow_pools(&mut self) {
        self.grow(SlotCounts::of(&self.state));
    }

    /// Makes room in everything that is indexed by a slot. Borrowed storage has had room for the capacity all along.
    #[inline]
    pub(super) fn grow(&mut self, extent: SlotCounts) {
        let extent = extent.max(self.extent);
        if core::mem::replace(&mut self.extent, extent) != extent {
            self.state.grow(extent);
            self.broad_phase.grow(extent);
            self.solver.grow(extent);
            self.projectile_grid.grow(extent.projectiles);
            self.active.grow(extent);
            self.sleep.grow(extent);
            self.blasted.grow(extent.bodies);
        }
    }

    /// Makes room in the scratch that goes by a step's slots, so that a stage which seldom runs allocates nothing when it
    /// does. The solver grows as it activates bodies.
    #[inline]
    pub(super) fn grow_slots(&mut self, slots: usize) {
        self.active.grow_slots(slots);
        self.parting_seeds.grow_slots(slots);
        self.time_of_impact.grow_slots(slots);
        self.sleep.grow_slots(slots);
        self.reuse.grow_slots(slots);
    }

    /// Makes room for `count` contacts, awake and asleep together, or for as many as it can. Says whether it grew.
    pub(super) fn grow_contacts(&mut self, count: usize) -> bool {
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
