//! What the [`State`] keeps track of beside the physics: ids, shapes edited between steps, and events.

use super::contact::{Contact, TOUCHING};
use super::state::State;
use crate::{BodyId, BodyKind, Error, Event, EventKind, JointId, Party, ProjectileId, ShapeId};

impl State<'_> {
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

    /// How an event or a query names a live shape.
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

    /// Adds an event, or counts it as dropped if borrowed storage is full.
    pub(crate) fn raise(&mut self, event: Event) {
        if !self.events.push(event.into()) {
            self.header.dropped_events = self.header.dropped_events.saturating_add(1);
        }
    }
}
