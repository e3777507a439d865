//! Read-only views of a body and of a shape.

use core::fmt;

use super::body_record::{BodyRecord, DISABLED, FAST, FROZEN, LOCKED, LOCKED_X, LOCKED_Y, Motion, REWINDABLE};
use super::shape_record::{FLUID, ONE_WAY, SENSOR, ShapeRecord};
use super::state::State;
use crate::{Angle, Body, BodyId, BodyKind, Fluid, Fx, Geometry, JointRef, Mix, Shape, ShapeId, Vec2};

/// A body in a world.
#[derive(Clone, Copy)]
pub struct BodyRef<'w> {
    state: &'w State<'w>,
    index: u32,
}

impl State<'_> {
    /// The body in a slot, if there is one.
    pub(crate) fn body_at(&self, index: u32) -> Option<BodyRef<'_>> {
        self.bodies.is_alive(index).then(|| BodyRef::new(self, index))
    }
}

impl<'w> BodyRef<'w> {
    pub(crate) fn new(state: &'w State<'w>, index: u32) -> Self {
        Self { state, index }
    }

    fn record(self) -> &'w BodyRecord {
        &self.state.bodies[self.index]
    }

    fn motion(self) -> &'w Motion {
        &self.state.motions[self.index]
    }

    /// Its id.
    pub fn id(self) -> BodyId {
        self.state.body_id(self.index)
    }

    /// What moves it.
    pub fn kind(self) -> BodyKind {
        self.record().kind()
    }

    /// See [`Body::tag`].
    pub fn tag(self) -> u64 {
        self.record().tag
    }

    /// Where its origin is.
    pub fn position(self) -> Vec2 {
        self.motion().origin(&self.record().mass_data)
    }

    /// How it is turned.
    pub fn angle(self) -> Angle {
        self.motion().angle
    }

    /// Where its centre of mass is. That is the origin, unless it is dynamic or was given another.
    pub fn center_of_mass(self) -> Vec2 {
        self.motion().center
    }

    /// The velocity of its centre of mass.
    pub fn velocity(self) -> Vec2 {
        self.motion().velocity
    }

    /// The velocity of the part of it that is at `point` in the world.
    pub fn velocity_at(self, point: Vec2) -> Vec2 {
        self.velocity() + (point - self.center_of_mass()).perp() * self.spin()
    }

    /// Anticlockwise, in radians a second.
    pub fn spin(self) -> Fx {
        self.motion().spin
    }

    /// In kilograms. Zero unless it is dynamic.
    pub fn mass(self) -> Fx {
        self.record().mass_data.mass
    }

    /// The distance from its centre at which all its mass would give the same inertia, which is `mass * radius^2`.
    /// It is at least a sixteenth of the body's reach.
    pub fn gyration_radius(self) -> Fx {
        self.record().mass_data.gyration
    }

    /// About its centre of mass, in kg·m². Zero unless it is dynamic.
    pub fn inertia(self) -> Fx {
        self.mass() * self.gyration_radius() * self.gyration_radius()
    }

    /// See [`Body::lock_x`]: x, then y.
    pub fn locked_axes(self) -> (bool, bool) {
        (self.record().has(LOCKED_X), self.record().has(LOCKED_Y))
    }

    /// See [`BodyMut::set_enabled`](crate::BodyMut::set_enabled).
    pub fn is_enabled(self) -> bool {
        !self.record().has(DISABLED)
    }

    /// See [`Body::damping`]: linear, then angular.
    pub fn damping(self) -> (Fx, Fx) {
        (self.record().linear_damping, self.record().angular_damping)
    }

    /// See [`Body::gravity_scale`].
    pub fn gravity_scale(self) -> Fx {
        self.record().gravity_scale
    }

    /// See [`Body::lock_rotation`].
    pub fn is_rotation_locked(self) -> bool {
        self.record().has(LOCKED)
    }

    /// See [`Body::fast`].
    pub fn is_fast(self) -> bool {
        self.record().has(FAST)
    }

    /// See [`BodyMut::set_frozen`](crate::BodyMut::set_frozen).
    pub fn is_frozen(self) -> bool {
        self.record().has(FROZEN)
    }

    /// See [`Body::rewindable`].
    pub fn is_rewindable(self) -> bool {
        self.record().has(REWINDABLE)
    }

    /// How many times it has been teleported. A renderer should not blend across a change in this.
    pub fn teleports(self) -> u64 {
        self.record().teleports
    }

    /// The joints that hold it, from the highest index down.
    pub fn joints(self) -> impl Iterator<Item = JointRef<'w>> {
        self.state.joints_of(self.index).map(move |joint| JointRef::new(self.state, joint))
    }

    /// See [`Settings::sleep`](crate::Settings::sleep).
    pub fn is_asleep(self) -> bool {
        self.motion().is_asleep()
    }

    /// Where a point of the body's own frame is in the world.
    pub fn to_world(self, local: Vec2) -> Vec2 {
        self.position() + local.rotate(self.angle())
    }

    /// Where a point of the world is in the body's own frame.
    pub fn to_local(self, point: Vec2) -> Vec2 {
        (point - self.position()).rotate(-self.angle())
    }

    /// The definition that would spawn it as it now is.
    pub fn def(self) -> Body {
        self.record().to_def(self.motion())
    }

    /// Its shapes, in the order they were added.
    pub fn shapes(self) -> impl Iterator<Item = ShapeRef<'w>> {
        self.state.shapes_of(self.index).map(move |shape| ShapeRef::new(self.state, shape))
    }
}

impl fmt::Debug for BodyRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BodyRef").field(&self.id()).field(&self.def()).finish()
    }
}

/// A shape in a world.
#[derive(Clone, Copy)]
pub struct ShapeRef<'w> {
    state: &'w State<'w>,
    index: u32,
}

impl<'w> ShapeRef<'w> {
    pub(crate) fn new(state: &'w State<'w>, index: u32) -> Self {
        Self { state, index }
    }

    fn record(self) -> &'w ShapeRecord {
        &self.state.shapes[self.index]
    }

    /// Its id.
    pub fn id(self) -> ShapeId {
        self.state.shape_id(self.index)
    }

    /// The body that it is on.
    pub fn body(self) -> BodyId {
        self.state.body_id(self.record().links.body)
    }

    /// See [`Shape::tag`].
    pub fn tag(self) -> u64 {
        self.record().tag
    }

    /// Its outline in the body's frame.
    pub fn geometry(self) -> Geometry {
        self.record().hull.geometry()
    }

    /// See [`Shape::density`].
    pub fn density(self) -> Fx {
        self.def().density
    }

    /// See [`Shape::friction`].
    pub fn friction(self) -> Fx {
        self.def().friction
    }

    /// See [`Shape::restitution`].
    pub fn restitution(self) -> Fx {
        self.def().restitution
    }

    /// See [`Shape::friction_mix`] and [`Shape::restitution_mix`], in that order.
    pub fn mixes(self) -> (Option<Mix>, Option<Mix>) {
        let Shape { friction_mix, restitution_mix, .. } = self.def();
        (friction_mix, restitution_mix)
    }

    /// See [`Shape::rolling_resistance`].
    pub fn rolling_resistance(self) -> Fx {
        self.def().rolling_resistance
    }

    /// See [`Shape::group`].
    pub fn group(self) -> u16 {
        self.def().group
    }

    /// See [`Shape::fluid`].
    pub fn fluid(self) -> Option<Fluid> {
        self.record().has(FLUID).then(|| self.record().material.fluid())
    }

    /// See [`Shape::layers`]: the layers that it is in, then its mask.
    pub fn layers(self) -> (u32, u32) {
        (self.record().layers, self.record().mask)
    }

    /// See [`Shape::sensor`].
    pub fn is_sensor(self) -> bool {
        self.record().has(SENSOR)
    }

    /// See [`Shape::one_way`].
    pub fn is_one_way(self) -> bool {
        self.record().has(ONE_WAY)
    }

    /// See [`Shape::surface_speed`].
    pub fn surface_speed(self) -> Fx {
        self.def().surface_speed
    }

    /// Its definition, to change and pass to [`World::set_shape`](crate::World::set_shape).
    pub fn def(self) -> Shape {
        self.record().to_def()
    }
}

impl fmt::Debug for ShapeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ShapeRef").field(&self.id()).field(&self.def()).finish()
    }
}
