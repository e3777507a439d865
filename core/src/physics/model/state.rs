//! Everything that a world's future depends on. A world holds one, and so does each snapshot.
//!
//! It is plain records of sized integers, in pools, tables and lists that know what has changed. A new field of a record is
//! saved and hashed with no more code. For a new field of [`State`], the compiler points at each function here that must
//! deal with it, and at the portable form in `snapshot/`, because each names every field.

use bytemuck::Zeroable;

use super::body_record::{BodyRecord, Forces, Motion};
use super::contact::{Contact, Overlap};
use super::crossing::Crossing;
use super::event::{EventRecord, PartyRecord};
use super::extent::SlotCounts;
use super::history::History;
use super::joint_record::{JointImpulse, JointRecord};
#[cfg(feature = "alloc")]
use super::navigation::{Navigation, NavigationChange};
use super::projectile::definition::{Piercing, ProjectileRecord};
use super::projectile::event::ProjectileEventRecord;
use super::settings::SettingsRecord;
use super::shape_record::ShapeRecord;
use crate::storage::Transfer;
use crate::storage::{List, Pool, Table, hash_records, record};
use crate::{Capacity, Error, Memory};

record! {
    struct Header {
        settings: SettingsRecord,
        steps: u64,
        /// In the last step.
        dropped_contacts: u32,
        dropped_events: u32,
        /// Bodies that are asleep.
        sleepers: u32,
        /// Not zero if some sleeping contact may have to wake at the next step.
        wake_pending: u32,
    }
}

pub(crate) struct State<'s> {
    pub(crate) header: Header,
    pub(crate) bodies: Pool<'s, BodyRecord>,
    /// By body.
    pub(crate) motions: Table<'s, Motion>,
    /// By body.
    pub(crate) forces: Table<'s, Forces>,
    pub(crate) shapes: Pool<'s, ShapeRecord>,
    /// The shapes that the game has changed or removed since the last step, each as it was then. Their contacts cannot
    /// be reused as they are, and those of a removed one must end under its old name.
    pub(crate) edits: List<'s, PartyRecord>,
    /// By shape: one more than its place in `edits`, or zero.
    pub(crate) edit_of: Table<'s, u32>,
    /// In order of pair.
    pub(crate) contacts: List<'s, Contact>,
    /// In order of pair. Kept apart so that a save does not copy them again.
    pub(crate) sleeping_contacts: List<'s, Contact>,
    /// By sensor, then by visitor.
    pub(crate) overlaps: List<'s, Overlap>,
    /// In order of pair. Each step empties it.
    pub(crate) crossings: List<'s, Crossing>,
    pub(crate) joints: Pool<'s, JointRecord>,
    /// By joint.
    pub(crate) joint_impulses: Table<'s, JointImpulse>,
    pub(crate) events: List<'s, EventRecord>,
    pub(crate) projectiles: Pool<'s, ProjectileRecord>,
    /// By projectile, then by shape.
    pub(crate) piercings: List<'s, Piercing>,
    pub(crate) projectile_events: List<'s, ProjectileEventRecord>,
    pub(crate) history: History<'s>,
    #[cfg(feature = "alloc")]
    pub(crate) navigation: Navigation,
    /// The first pool that ran out of room. It is saved, but neither hashed nor written.
    pub(crate) shortage: Result<(), Error>,
}

/// A record that a copy has changed in a way that caches care about.
pub(crate) enum Changed {
    /// See `BodyRecord::collided`.
    Body(u32),
    /// Whether a body sleeps.
    Sleep(u32),
    Pose(u32),
    Shape(u32),
    Projectile {
        index: u32,
        alive: bool,
    },
    #[cfg(feature = "alloc")]
    Navigation(NavigationChange),
}

impl<'s> State<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            header: Header::zeroed(),
            bodies: Pool::new(memory, capacity.bodies, "bodies")?,
            motions: Table::new(memory, capacity.bodies)?,
            forces: Table::new(memory, capacity.bodies)?,
            shapes: Pool::new(memory, capacity.shapes, "shapes")?,
            edits: List::new(memory, capacity.shapes, "edited shapes")?,
            edit_of: Table::new(memory, capacity.shapes)?,
            contacts: List::new(memory, capacity.contacts, "contacts")?,
            sleeping_contacts: List::new(memory, capacity.contacts, "contacts")?,
            overlaps: List::new(memory, capacity.overlaps, "sensor overlaps")?,
            crossings: List::new(memory, capacity.overlaps, "sensor overlaps")?,
            joints: Pool::new(memory, capacity.joints, "joints")?,
            joint_impulses: Table::new(memory, capacity.joints)?,
            events: List::new(memory, capacity.event_room(), "events")?,
            projectiles: Pool::new(memory, capacity.projectiles, "projectiles")?,
            piercings: List::new(memory, capacity.piercing_room(), "pierced shapes")?,
            projectile_events: List::new(memory, capacity.projectile_event_room(), "projectile events")?,
            history: History::new(memory, capacity)?,
            #[cfg(feature = "alloc")]
            navigation: Navigation::new()?,
            shortage: Ok(()),
        })
    }

    /// Makes room in the pools, and in the tables that go by their slots.
    pub(crate) fn grow(&mut self, extent: SlotCounts) {
        let Self {
            bodies,
            motions,
            forces,
            shapes,
            edit_of,
            joints,
            joint_impulses,
            projectiles,
            // These do not go by slot.
            header: _,
            edits: _,
            contacts: _,
            sleeping_contacts: _,
            overlaps: _,
            crossings: _,
            events: _,
            piercings: _,
            projectile_events: _,
            history: _,
            // Its units have room made as they are added.
            #[cfg(feature = "alloc")]
                navigation: _,
            shortage: _,
        } = self;
        bodies.grow(extent.bodies);
        motions.grow(extent.bodies);
        forces.grow(extent.bodies);
        shapes.grow(extent.shapes);
        edit_of.grow(extent.shapes);
        joints.grow(extent.joints);
        joint_impulses.grow(extent.joints);
        projectiles.grow(extent.projectiles);
    }

    /// Forgets the last step's events, and before the first step records the starting poses.
    pub(crate) fn begin_step(&mut self) {
        self.record_first_poses();
        self.clear_events();
    }

    /// Counts the step, and records the poses of rewindable bodies.
    pub(crate) fn end_step(&mut self) {
        self.clear_edits();
        self.header.steps = self.header.steps.wrapping_add(1);
        self.record_stepped_poses();
        self.note_room(self.events.check_complete().and(self.projectile_events.check_complete()));
    }

    /// Keeps the error, if it is the first.
    pub(crate) fn note_room(&mut self, room: Result<(), Error>) {
        self.shortage = self.shortage.and(room);
    }

    /// Refuses unless what `source` has derived fits. What it has spawned does, since it has the same capacity.
    pub(crate) fn check_room_for(&self, source: &State<'_>) -> Result<(), Error> {
        let State {
            contacts,
            sleeping_contacts,
            overlaps,
            crossings,
            events,
            piercings,
            projectile_events,
            history,
            // These are bounded by the capacity.
            header: _,
            bodies: _,
            motions: _,
            forces: _,
            shapes: _,
            edits: _,
            edit_of: _,
            joints: _,
            joint_impulses: _,
            projectiles: _,
            shortage: _,
            // This is on the heap.
            #[cfg(feature = "alloc")]
                navigation: _,
        } = source;
        self.sleeping_contacts.check_room(contacts.len() + sleeping_contacts.len())?;
        self.overlaps.check_room(overlaps.len())?;
        self.crossings.check_room(crossings.len())?;
        self.events.check_room(events.len())?;
        self.piercings.check_room(piercings.len())?;
        self.projectile_events.check_room(projectile_events.len())?;
        self.history.check_room_for(history)
    }

    /// Becomes equal to `source`, for which it [has room](Self::check_room_for), and returns the bytes copied.
    #[inline]
    pub(crate) fn copy_from(
        &mut self,
        source: &State<'_>,
        transfer: Transfer,
        mut watch: impl FnMut(Changed),
    ) -> usize {
        let Self {
            header,
            bodies,
            motions,
            forces,
            shapes,
            edits,
            edit_of,
            contacts,
            sleeping_contacts,
            overlaps,
            crossings,
            joints,
            joint_impulses,
            events,
            projectiles,
            piercings,
            projectile_events,
            history,
            #[cfg(feature = "alloc")]
            navigation,
            shortage,
        } = self;
        (*header, *shortage) = (source.header, source.shortage);
        let copied = size_of::<Header>();
        #[cfg(feature = "alloc")]
        let copied =
            copied + navigation.copy_from(&source.navigation, transfer, |change| watch(Changed::Navigation(change)));
        copied
            + bodies.copy_from(&source.bodies, transfer, |index, old, new| {
                if old.collided() != new.collided() {
                    watch(Changed::Body(index));
                }
            })
            + motions.copy_from(&source.motions, transfer, |index, old, new| {
                if old.is_asleep() != new.is_asleep() {
                    watch(Changed::Sleep(index));
                } else if (old.center, old.angle) != (new.center, new.angle) {
                    watch(Changed::Pose(index));
                }
            })
            + shapes.copy_from(&source.shapes, transfer, |index, old, new| {
                if old != new {
                    watch(Changed::Shape(index));
                }
            })
            + forces.copy_from(&source.forces, transfer, |_, _, _| {})
            + edit_of.copy_from(&source.edit_of, transfer, |_, _, _| {})
            + edits.copy_from(&source.edits, transfer)
            + contacts.copy_from(&source.contacts, transfer)
            + sleeping_contacts.copy_from(&source.sleeping_contacts, transfer)
            + overlaps.copy_from(&source.overlaps, transfer)
            + crossings.copy_from(&source.crossings, transfer)
            + joints.copy_from(&source.joints, transfer, |_, _, _| {})
            + joint_impulses.copy_from(&source.joint_impulses, transfer, |_, _, _| {})
            + events.copy_from(&source.events, transfer)
            + projectiles.copy_from(&source.projectiles, transfer, |index, old, new| {
                if old != new {
                    watch(Changed::Projectile { index, alive: new.is_alive() });
                }
            })
            + piercings.copy_from(&source.piercings, transfer)
            + projectile_events.copy_from(&source.projectile_events, transfer)
            + history.copy_from(&source.history, transfer)
    }

    pub(crate) fn checksum(&mut self) -> u64 {
        let Self {
            header,
            bodies,
            motions,
            forces,
            shapes,
            edits,
            edit_of: _,
            contacts,
            sleeping_contacts,
            overlaps,
            crossings,
            joints,
            joint_impulses,
            events,
            projectiles,
            piercings,
            projectile_events,
            history,
            #[cfg(feature = "alloc")]
            navigation,
            shortage: _,
        } = self;
        let parts = [
            hash_records(&[*header], 0),
            bodies.hash(),
            motions.hash(),
            forces.hash(),
            shapes.hash(),
            edits.hash(),
            contacts.hash(),
            sleeping_contacts.hash(),
            overlaps.hash(),
            crossings.hash(),
            joints.hash(),
            joint_impulses.hash(),
            events.hash(),
            projectiles.hash(),
            piercings.hash(),
            projectile_events.hash(),
            history.hash(),
        ];
        let hash = hash_records(&parts, 0);
        #[cfg(feature = "alloc")]
        let hash = navigation.hash_into(hash);
        hash
    }
}
