//! Everything that a world's future depends on. A world holds one, and so does each snapshot.

use bytemuck::Zeroable;

use super::body::{BodyRecord, Forces, Motion};
use super::contact::{Contact, Overlap, TOUCHING};
use super::event::{EventRecord, PartyRecord};
use super::extent::SlotCounts;
use super::history::History;
use super::joint::{JointImpulse, JointRecord};
use super::projectile::definition::{Piercing, ProjectileRecord};
use super::projectile::event::ProjectileEventRecord;
use super::settings::SettingsRecord;
use super::shape::ShapeRecord;
use crate::storage::Transfer;
use crate::storage::{List, Pool, Table, hash_records, record};
use crate::{BodyId, BodyKind, Capacity, Error, Event, EventKind, JointId, Memory, Party, ProjectileId, ShapeId};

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
    pub(crate) joints: Pool<'s, JointRecord>,
    /// By joint.
    pub(crate) joint_impulses: Table<'s, JointImpulse>,
    pub(crate) events: List<'s, EventRecord>,
    pub(crate) projectiles: Pool<'s, ProjectileRecord>,
    /// By projectile, then by shape.
    pub(crate) piercings: List<'s, Piercing>,
    pub(crate) projectile_events: List<'s, ProjectileEventRecord>,
    pub(crate) history: History<'s>,
    /// The first pool that ran out of room. It is saved, but neither hashed nor written.
    pub(crate) shortage: Result<(), Error>,
}

/// A record that a copy has changed in a way that caches care about.
pub(crate) enum Changed {
    Body(u32),
    /// Whether a body sleeps.
    Sleep(u32),
    Pose(u32),
    Shape(u32),
    Projectile {
        index: u32,
        alive: bool,
    },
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
            joints: Pool::new(memory, capacity.joints, "joints")?,
            joint_impulses: Table::new(memory, capacity.joints)?,
            events: List::new(memory, capacity.event_room(), "events")?,
            projectiles: Pool::new(memory, capacity.projectiles, "projectiles")?,
            piercings: List::new(memory, capacity.piercing_room(), "pierced shapes")?,
            projectile_events: List::new(memory, capacity.projectile_event_room(), "projectile events")?,
            history: History::new(memory, capacity)?,
            shortage: Ok(()),
        })
    }

    /// Makes room in the pools, and in the tables that go by their slots.
    pub(crate) fn grow(&mut self, extent: SlotCounts) {
        self.bodies.grow(extent.bodies);
        self.motions.grow(extent.bodies);
        self.forces.grow(extent.bodies);
        self.shapes.grow(extent.shapes);
        self.edit_of.grow(extent.shapes);
        self.joints.grow(extent.joints);
        self.joint_impulses.grow(extent.joints);
        self.projectiles.grow(extent.projectiles);
    }

    /// Forgets the last step's events.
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
        self.sleeping_contacts.check_room(source.contacts.len() + source.sleeping_contacts.len())?;
        self.overlaps.check_room(source.overlaps.len())?;
        self.events.check_room(source.events.len())?;
        self.piercings.check_room(source.piercings.len())?;
        self.projectile_events.check_room(source.projectile_events.len())?;
        self.history.check_room_for(&source.history)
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
            joints,
            joint_impulses,
            events,
            projectiles,
            piercings,
            projectile_events,
            history,
            shortage,
        } = self;
        (*header, *shortage) = (source.header, source.shortage);
        size_of::<Header>()
            + bodies.copy_from(&source.bodies, transfer, |index, old, new| {
                if (old.kind, old.flags, old.mass_data) != (new.kind, new.flags, new.mass_data) {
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
            joints,
            joint_impulses,
            events,
            projectiles,
            piercings,
            projectile_events,
            history,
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
            joints.hash(),
            joint_impulses.hash(),
            events.hash(),
            projectiles.hash(),
            piercings.hash(),
            projectile_events.hash(),
            history.hash(),
        ];
        hash_records(&parts, 0)
    }

    pub(crate) fn body_id(&self, index: u32) -> BodyId {
        BodyId { index, generation: self.bodies.generation(index) }
    }

    pub(crate) fn shape_id(&self, index: u32) -> ShapeId {
        ShapeId { index, generation: self.shapes.generation(index) }
    }

    #[inline]
    pub(crate) fn projectile_id(&self, index: u32) -> ProjectileId {
        ProjectileId { index, generation: self.projectiles.generation(index) }
    }

    pub(crate) fn projectile_index(&self, id: ProjectileId) -> Result<u32, Error> {
        self.projectiles.resolve("projectile", id.index, id.generation)
    }

    pub(crate) fn joint_id(&self, index: u32) -> JointId {
        JointId { index, generation: self.joints.generation(index) }
    }

    pub(crate) fn joint_index(&self, id: JointId) -> Result<u32, Error> {
        self.joints.resolve("joint", id.index, id.generation)
    }

    pub(crate) fn body_index(&self, id: BodyId) -> Result<u32, Error> {
        self.bodies.resolve("body", id.index, id.generation)
    }

    pub(crate) fn shape_index(&self, id: ShapeId) -> Result<u32, Error> {
        self.shapes.resolve("shape", id.index, id.generation)
    }

    pub(crate) fn party(&self, shape: u32) -> Party {
        let record = &self.shapes[shape];
        let body = record.links.body;
        Party {
            body: self.body_id(body),
            shape: self.shape_id(shape),
            body_tag: self.bodies[body].tag,
            shape_tag: record.tag,
        }
    }

    /// The shape as it was at the last step, if it has been changed or removed since.
    #[inline]
    pub(crate) fn edit(&self, shape: u32) -> Option<Party> {
        self.edit_of[shape].checked_sub(1).map(|place| self.edits[place as usize].into())
    }

    /// The name under which a shape's contacts from the last step end.
    pub(crate) fn former_party(&self, shape: u32) -> Party {
        if self.was_removed(shape) { self.edit(shape) } else { None }.unwrap_or_else(|| self.party(shape))
    }

    /// Whether the shape that had this slot at the last step is gone.
    #[inline]
    pub(crate) fn was_removed(&self, shape: u32) -> bool {
        self.edit(shape).is_some_and(|former| former.shape != self.shape_id(shape))
    }

    /// Records that a live shape is about to change or go.
    pub(crate) fn note_edit(&mut self, shape: u32) {
        // A sleeper can rest only on its own island, which its caller wakes, and on bodies that are not dynamic.
        if self.header.sleepers > 0 && self.bodies[self.shapes[shape].links.body].kind() != BodyKind::Dynamic {
            self.header.wake_pending = 1;
        }
        // There is room for one edit for each slot.
        if self.edit_of[shape] == 0 && self.edits.push(self.party(shape).into()) {
            self.edit_of[shape] = self.edits.len() as u32;
        }
    }

    pub(crate) fn clear_edits(&mut self) {
        for edit in self.edits.iter() {
            self.edit_of[Party::from(*edit).shape.index] = 0;
        }
        self.edits.clear();
    }

    /// Forgets the last step's events of bodies, and what it had no room for.
    pub(crate) fn clear_events(&mut self) {
        self.events.clear();
        (self.header.dropped_contacts, self.header.dropped_events) = (0, 0);
    }

    /// Raises the end event of a contact that is gone, if it had begun.
    #[inline]
    pub(crate) fn raise_end(&mut self, contact: Contact) {
        if contact.has(TOUCHING) {
            self.raise(Event::bare(EventKind::End, self.former_party(contact.a), self.former_party(contact.b)));
        }
    }

    pub(crate) fn raise(&mut self, event: Event) {
        if !self.events.push(event.into()) {
            self.header.dropped_events = self.header.dropped_events.saturating_add(1);
        }
    }
}
