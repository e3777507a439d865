//! Adding, changing and removing bodies and shapes. Each call checks everything before it changes anything.

use bytemuck::Zeroable;

use crate::physics::model::body_record::BodyRecord;
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::model::mass::MassData;
use crate::physics::model::shape_record::{FLUID, ShapeRecord};
use crate::storage::NONE;
use crate::{Body, BodyId, BodyKind, Error, Shape, ShapeId, World};

impl World<'_> {
    /// Adds a body with one shape.
    pub fn spawn(&mut self, body: Body, shape: Shape) -> Result<BodyId, Error> {
        self.spawn_compound(body, &[shape])
    }

    /// Adds a body with any number of shapes, up to 16,384 if it can move.
    pub fn spawn_compound(&mut self, body: Body, shapes: &[Shape]) -> Result<BodyId, Error> {
        self.spawn_shapes(body, shapes.iter().copied())
    }

    /// As [`spawn_compound`](Self::spawn_compound), from an iterator such as [`Shape::outline`]. It is cloned to check
    /// every shape before any is added, so each clone must give the same shapes.
    pub fn spawn_shapes(&mut self, body: Body, shapes: impl Iterator<Item = Shape> + Clone) -> Result<BodyId, Error> {
        self.state.bodies.reserve(1)?;
        if body.rewindable {
            self.state.history.reserve()?;
        }
        self.state.shapes.reserve(shapes.clone().take(self.capacity.shapes as usize + 1).count())?;
        let mut record = body.to_record()?;
        shapes.clone().try_for_each(|shape| shape.to_record(body.kind).map(drop))?;
        let records = shapes.filter_map(|shape| shape.to_record(body.kind).ok());
        record.mass_data = MassData::of(&record, records.clone())?;
        let motion = body.to_motion(&record.mass_data)?;

        let index = self.state.bodies.insert(record)?;
        self.follow_pools();
        self.state.motions[index] = motion;
        if body.rewindable {
            self.state.history.add_body(index);
        }
        for record in records {
            let shape = self.state.shapes.insert(record)?;
            self.state.link_shape(index, shape);
        }
        self.follow_pools();
        self.after_body_edit(index);
        Ok(self.state.body_id(index))
    }

    /// Makes sure that [`spawn_shapes`](Self::spawn_shapes) will take all of these bodies, whose shapes are known to be valid.
    #[cfg(feature = "alloc")]
    pub(crate) fn check_spawns(
        &mut self,
        bodies: impl ExactSizeIterator<Item = (Body, impl Iterator<Item = Shape>)>,
    ) -> Result<(), Error> {
        self.state.bodies.reserve(bodies.len())?;
        let (mut shape_count, mut rewindable_count) = (0, 0);
        for (body, shapes) in bodies {
            let records = shapes.inspect(|_| shape_count += 1).filter_map(|shape| shape.to_record(body.kind).ok());
            let records: alloc::vec::Vec<_> = records.collect();
            body.to_motion(&MassData::of(&body.to_record()?, records.iter().copied())?)?;
            rewindable_count += usize::from(body.rewindable);
        }
        self.state.history.reserve_many(rewindable_count)?;
        self.state.shapes.reserve(shape_count)
    }

    /// Removes a body, its shapes and its joints. Contacts and overlaps end in the next step's events.
    pub fn despawn(&mut self, id: BodyId) -> Result<(), Error> {
        let body = self.state.body_index(id)?;
        self.state.keep_former_shapes(body);
        self.state.history.remove_body(body);
        self.before_body_edit(body);
        while let Some(joint) = { self.state.joints_of(body).next() } {
            self.unlink_joint(joint);
        }
        let mut walk = self.state.walk_shapes(body);
        while let Some(shape) = walk.next(&self.state) {
            self.state.shapes.remove(shape);
            self.broad_phase.sync_shape(&self.state, shape);
        }
        self.state.bodies.remove(body);
        self.state.motions[body] = Zeroable::zeroed();
        self.state.forces[body] = Zeroable::zeroed();
        #[cfg(feature = "alloc")]
        self.state.navigation.remove_unit(body);
        self.broad_phase.sync_body(&self.state, body);
        Ok(())
    }

    /// Adds a shape to a body.
    pub fn add_shape(&mut self, id: BodyId, shape: Shape) -> Result<ShapeId, Error> {
        let body = self.state.body_index(id)?;
        self.state.shapes.reserve(1)?;
        let record = shape.to_record(self.state.bodies[body].kind())?;
        let mass_data = self.mass_data_with(&self.state.bodies[body], body, NONE, Some(record))?;
        self.before_shape_edit(body, NONE);
        let index = self.state.shapes.insert(record)?;
        self.state.link_shape(body, index);
        self.follow_pools();
        self.after_shape_edit(body, index, mass_data);
        Ok(self.state.shape_id(index))
    }

    /// Replaces a shape's outline, material, layers and tag. It keeps its id, and what it touches raises no new events.
    pub fn set_shape(&mut self, id: ShapeId, shape: Shape) -> Result<(), Error> {
        let index = self.state.shape_index(id)?;
        let links = self.state.shapes[index].links;
        let record = ShapeRecord { links, ..shape.to_record(self.state.bodies[links.body].kind())? };
        if record == self.state.shapes[index] {
            return Ok(());
        }
        let mass_data = self.mass_data_with(&self.state.bodies[links.body], links.body, index, Some(record))?;
        self.before_shape_edit(links.body, index);
        self.state.shapes[index] = record;
        self.after_shape_edit(links.body, index, mass_data);
        Ok(())
    }

    /// Removes a shape from its body. A dynamic body must be left with some mass.
    pub fn remove_shape(&mut self, id: ShapeId) -> Result<(), Error> {
        let index = self.state.shape_index(id)?;
        let body = self.state.shapes[index].links.body;
        let mass_data = self.mass_data_with(&self.state.bodies[body], body, index, None)?;
        self.before_shape_edit(body, index);
        self.state.unlink_shape(index);
        self.state.shapes.remove(index);
        self.after_shape_edit(body, index, mass_data);
        Ok(())
    }

    /// The mass data of `record` with the shapes of `body`, less one and plus another.
    pub(super) fn mass_data_with(
        &self,
        record: &BodyRecord,
        body: u32,
        without: u32,
        with: Option<ShapeRecord>,
    ) -> Result<MassData, Error> {
        let kept = self.state.shapes_of(body).filter(|&shape| shape != without).map(|shape| self.state.shapes[shape]);
        MassData::of(record, kept.chain(with))
    }

    /// To be called before a change that the body's contacts cannot outlive as they are.
    pub(super) fn before_body_edit(&mut self, body: u32) {
        self.sleep.wake_joined(&mut self.state, &mut self.broad_phase, body);
        let mut walk = self.state.walk_shapes(body);
        while let Some(shape) = walk.next(&self.state) {
            self.note_edit(shape);
        }
    }

    /// A sleeper has no contact with the fluid that holds it up, so it is woken while that is still in place.
    fn note_edit(&mut self, shape: u32) {
        if self.state.shapes[shape].has(FLUID) {
            self.wake_around(shape);
        }
        self.state.note_edit(shape);
    }

    /// To be called after it: rebuilds the body's proxies, and wakes what it may now touch.
    pub(super) fn after_body_edit(&mut self, body: u32) {
        self.broad_phase.sync_body(&self.state, body);
        let mut walk = self.state.walk_shapes(body);
        while let Some(shape) = walk.next(&self.state) {
            self.wake_around(shape);
        }
    }

    fn wake_around(&mut self, shape: u32) {
        self.sleep.wake_around(&mut self.state, &mut self.broad_phase, shape);
    }

    /// A static body's other shapes are left alone, so that editing a large level costs no more than a small one.
    fn before_shape_edit(&mut self, body: u32, shape: u32) {
        self.state.keep_former_shapes(body);
        if self.state.bodies[body].kind() != BodyKind::Static {
            self.before_body_edit(body);
        } else if shape != NONE {
            self.note_edit(shape);
        }
    }

    fn after_shape_edit(&mut self, body: u32, shape: u32, mass_data: MassData) {
        let moves = self.state.bodies[body].kind() != BodyKind::Static;
        if moves {
            self.set_mass_data(body, mass_data);
        }
        self.broad_phase.sync_shape(&self.state, shape);
        if moves { self.after_body_edit(body) } else { self.wake_around(shape) }
    }

    /// Changes a body's mass data. Its origin stays where it is, and moves as it did.
    pub(super) fn set_mass_data(&mut self, body: u32, mass_data: MassData) {
        let old = core::mem::replace(&mut self.state.bodies[body].mass_data, mass_data);
        let motion = &mut self.state.motions[body];
        let center = motion.center;
        motion.place(motion.origin(&old), motion.angle, &mass_data);
        motion.spin = motion.spin.clamp(-mass_data.spin_limit, mass_data.spin_limit);
        let velocity = motion.velocity + (motion.center - center).perp() * motion.spin;
        motion.velocity = self.state.bodies[body].along_free_axes(velocity).clamp_length(MAX_SPEED);
    }
}
