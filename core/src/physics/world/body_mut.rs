//! Changing a body during play.

use bytemuck::Zeroable;

use crate::physics::model::body_record::{BodyRecord, DISABLED, Motion, character};
use crate::physics::model::limits;
use crate::physics::model::limits::{MAX_MOVING_SIZE, MAX_SPEED};
use crate::storage::NONE;
use crate::{Angle, Body, BodyKind, BodyRef, Error, Fx, Vec2, World, fx};

/// A body in a world, to be changed. Any real change wakes it.
///
/// Velocities and spins past the limits are clamped. A static body ignores them, and only a dynamic body takes forces
/// and impulses. Nothing moves it along a locked axis but a teleport.
#[derive(Debug)]
pub struct BodyMut<'w, 's> {
    pub(super) world: &'w mut World<'s>,
    pub(super) index: u32,
}

impl BodyMut<'_, '_> {
    /// Reads the body.
    pub fn get(&self) -> BodyRef<'_> {
        BodyRef::new(&self.world.state, self.index)
    }

    fn record(&self) -> &BodyRecord {
        &self.world.state.bodies[self.index]
    }

    fn motion(&self) -> &Motion {
        &self.world.state.motions[self.index]
    }

    fn is_dynamic(&self) -> bool {
        self.record().kind() == BodyKind::Dynamic
    }

    fn set_speeds(&mut self, velocity: Vec2, spin: Fx) {
        let limit = self.record().mass_data.spin_limit;
        let speeds = (self.record().along_free_axes(velocity).clamp_length(MAX_SPEED), spin.clamp(-limit, limit));
        if self.record().kind() != BodyKind::Static && speeds != (self.motion().velocity, self.motion().spin) {
            self.world.wake(self.index);
            let motion = &mut self.world.state.motions[self.index];
            (motion.velocity, motion.spin) = speeds;
        }
    }

    /// Sets the velocity of the centre of mass.
    pub fn set_velocity(&mut self, velocity: Vec2) {
        self.set_speeds(velocity, self.motion().spin);
    }

    /// Sets the anticlockwise spin, in radians a second.
    pub fn set_spin(&mut self, spin: Fx) {
        self.set_speeds(self.motion().velocity, spin);
    }

    /// Sets the velocity and spin with which the next step takes a kinematic body to this pose, so that it pushes and
    /// carries what is in its way. It turns the short way round.
    ///
    /// The body keeps that velocity, so call this on every tick, with the same pose to make it stop. A pose that is
    /// further than the limits on speed and spin allow is refused: [`teleport`](Self::teleport) there.
    pub fn move_to(&mut self, position: Vec2, angle: Angle) -> Result<(), Error> {
        if self.record().kind() != BodyKind::Kinematic {
            return Err(Error::Invalid(
                "only a kinematic body can be moved to a pose; pull a dynamic one with a target joint",
            ));
        }
        limits::check_position(position)?;
        let (now, mut then, rate) = (*self.motion(), *self.motion(), self.world.tick_rate() as i32);
        then.place(position, angle, &self.record().mass_data);
        let (velocity, spin) = ((then.center - now.center) * rate, (angle - now.angle).to_radians() * rate);
        let (limit, hint) =
            (self.record().mass_data.spin_limit, "; the pose is too far for one step, so teleport there");
        Error::check_hinted("speed", velocity.length(), Fx::ZERO..=MAX_SPEED, hint)?;
        Error::check_hinted("spin", spin, -limit..=limit, hint)?;
        if self.record().along_free_axes(velocity).distance(velocity) > fx!(0.001) {
            return Err(Error::Invalid("the pose is off the body's locked axis"));
        }
        self.set_speeds(velocity, spin);
        Ok(())
    }

    pub(super) fn kick(&mut self, impulse: Vec2, angular_impulse: Fx) {
        if self.is_dynamic() {
            let (mass_data, motion) = (&self.record().mass_data, self.motion());
            // Shortened first, so that a huge impulse keeps its direction.
            let change = impulse.clamp_length(mass_data.mass * MAX_SPEED * 4) / mass_data.mass;
            self.set_speeds(motion.velocity + change, motion.spin + mass_data.spin_from(angular_impulse));
        }
    }

    /// Changes the velocity at once, by `impulse / mass`.
    pub fn apply_impulse(&mut self, impulse: Vec2) {
        self.kick(impulse, Fx::ZERO);
    }

    /// Applies an impulse at a point of the world, which also turns the body.
    pub fn apply_impulse_at(&mut self, impulse: Vec2, point: Vec2) {
        self.kick(impulse, (point - self.motion().center).cross(impulse));
    }

    /// Changes the spin at once, by `impulse / inertia`.
    pub fn apply_angular_impulse(&mut self, impulse: Fx) {
        self.kick(Vec2::ZERO, impulse);
    }

    fn push(&mut self, force: Vec2, torque: Fx) {
        if self.is_dynamic() && !self.record().has(DISABLED) && (force != Vec2::ZERO || torque != Fx::ZERO) {
            self.world.wake(self.index);
            let load = &mut self.world.state.forces[self.index];
            load.force += force;
            load.torque += torque;
        }
    }

    /// Adds a force at the centre of mass, for the next step only.
    pub fn apply_force(&mut self, force: Vec2) {
        self.push(force, Fx::ZERO);
    }

    /// Adds a force at a point of the world, for the next step only.
    pub fn apply_force_at(&mut self, force: Vec2, point: Vec2) {
        self.push(force, (point - self.motion().center).cross(force));
    }

    /// Adds a torque, for the next step only.
    pub fn apply_torque(&mut self, torque: Fx) {
        self.push(Vec2::ZERO, torque);
    }

    /// Wakes the body's island.
    pub fn wake(&mut self) {
        self.world.wake(self.index);
    }

    /// See [`Body::tag`].
    pub fn set_tag(&mut self, tag: u64) {
        self.world.state.bodies[self.index].tag = tag;
    }

    /// Moves the body's origin at once, through anything in the way. It keeps its velocity.
    pub fn teleport(&mut self, position: Vec2, angle: Angle) -> Result<(), Error> {
        if self.relocate(position, angle)? {
            let count = &mut self.world.state.bodies[self.index].teleports;
            *count = count.wrapping_add(1);
            self.world.state.motions[self.index].character &= !character::LIFTED;
        }
        Ok(())
    }

    /// A teleport that is drawn as motion. Says whether the body moved.
    pub(crate) fn relocate(&mut self, position: Vec2, angle: Angle) -> Result<bool, Error> {
        limits::check_position(position)?;
        let mut moved = *self.motion();
        moved.place(position, angle, &self.record().mass_data);
        let moves = moved != *self.motion();
        if moves {
            self.world.before_body_edit(self.index);
            let state = &mut self.world.state;
            state.motions[self.index].place(position, angle, &state.bodies[self.index].mass_data);
            self.world.after_body_edit(self.index);
        }
        Ok(moves)
    }

    /// Changes what moves the body. One that becomes static stops.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        let state = &self.world.state;
        if kind != BodyKind::Static && self.record().kind() == BodyKind::Static {
            state
                .shapes_of(self.index)
                .try_for_each(|shape| state.shapes[shape].to_def().to_hull(MAX_MOVING_SIZE).map(drop))?;
        }
        self.redefine(|body| Body { kind, ..body })
    }

    /// See [`Body::mass`]. With `None`, the mass is the sum over the shapes again.
    pub fn set_mass(&mut self, mass: Option<Fx>) -> Result<(), Error> {
        self.redefine(|body| Body { mass, ..body })
    }

    /// See [`Body::center_of_mass`]. With `None`, it is that of the shapes again. The body stays where it is.
    pub fn set_center_of_mass(&mut self, center_of_mass: Option<Vec2>) -> Result<(), Error> {
        self.redefine(|body| Body { center_of_mass, ..body })
    }

    /// See [`Body::gyration_radius`]. With `None`, the inertia is that of the shapes again.
    pub fn set_gyration_radius(&mut self, gyration_radius: Option<Fx>) -> Result<(), Error> {
        self.redefine(|body| Body { gyration_radius, ..body })
    }

    /// Sets a dynamic body's inertia in kg·m², as the [radius of gyration](Body::gyration_radius) that gives it at the
    /// present mass. It then changes in proportion to the mass.
    pub fn set_inertia(&mut self, inertia: Fx) -> Result<(), Error> {
        if !self.is_dynamic() {
            return Err(Error::Invalid("only a dynamic body has an inertia"));
        }
        Error::check_range("inertia", inertia, Fx::EPSILON..=Fx::MAX)?;
        self.set_gyration_radius(Some(inertia.sqrt() / self.record().mass_data.mass.sqrt()))
    }

    /// See [`Body::lock_x`]. Locking an axis stops any motion along it.
    pub fn set_axes_locked(&mut self, lock_x: bool, lock_y: bool) {
        self.set_flag(|body| Body { lock_x, lock_y, ..body });
    }

    /// Takes the body out of play, or puts it back, as for a player who waits to respawn.
    ///
    /// A disabled body keeps its id, shapes, pose and velocity, and can be read and changed. It does not move, its joints
    /// do nothing, and no contact, sensor, query, projectile or view sees it. What it touched ends in the next step's events.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled != self.get().is_enabled() {
            self.set_flag(|body| Body { disabled: !enabled, ..body });
            self.world.state.follow_enabling(self.index);
        }
    }

    /// See [`Body::damping`].
    pub fn set_damping(&mut self, linear: Fx, angular: Fx) -> Result<(), Error> {
        self.redefine(|body| body.damping(linear, angular))
    }

    /// See [`Body::gravity_scale`].
    pub fn set_gravity_scale(&mut self, gravity_scale: Fx) -> Result<(), Error> {
        self.redefine(|body| body.gravity_scale(gravity_scale))
    }

    /// See [`Body::lock_rotation`]. Locking stops any spin.
    pub fn set_rotation_locked(&mut self, lock_rotation: bool) {
        self.set_flag(|body| Body { lock_rotation, ..body });
    }

    /// See [`Body::fast`].
    pub fn set_fast(&mut self, fast: bool) {
        self.set_flag(|body| Body { fast, ..body });
    }

    /// Holds the body in place for hit-stop, as if it had infinite mass, or lets it go. It keeps its velocity and what
    /// it touches. Impulses add to that velocity meanwhile; forces are lost.
    pub fn set_frozen(&mut self, frozen: bool) {
        self.set_flag(|body| Body { frozen, ..body });
    }

    fn set_flag(&mut self, change: impl FnOnce(Body) -> Body) {
        // A flag changes nothing that is checked.
        let _ = self.redefine(change);
    }

    /// Lets a dynamic body fall through the one-way shapes that it stands on. Those further down still catch it.
    pub fn drop_through(&mut self) {
        if self.is_dynamic() && !self.record().has(DISABLED) {
            self.world.before_body_edit(self.index);
            let state = &mut self.world.state;
            state.motions[self.index].drop_steps = state.header.settings.steps_to_drop();
        }
    }

    /// Replaces the part of the definition that is not motion, under the checks of a spawn.
    fn redefine(&mut self, change: impl FnOnce(Body) -> Body) -> Result<(), Error> {
        let (old, body) = (*self.record(), self.index);
        let def = change(old.to_def(self.motion())).velocity(Vec2::ZERO).spin(Fx::ZERO);
        let record = old.redefined(def.to_record()?);
        if record == old {
            return Ok(());
        }
        if record.collided() == old.collided() {
            self.world.wake(body);
            self.world.state.bodies[body] = record;
            return Ok(());
        }
        let mass_data = self.world.mass_data_with(&record, body, NONE, None)?;
        self.world.before_body_edit(body);
        self.world.state.bodies[body] = BodyRecord { mass_data: old.mass_data, ..record };
        self.world.set_mass_data(body, mass_data);
        if !self.is_dynamic() || record.has(DISABLED) {
            self.world.state.forces[body] = Zeroable::zeroed();
            self.world.state.motions[body].drop_steps = 0;
        }
        if record.kind() != BodyKind::Kinematic {
            self.world.state.motions[body].character = 0;
        }
        if record.kind() == BodyKind::Static {
            self.world.state.motions[body].velocity = Vec2::ZERO;
        }
        self.world.after_body_edit(body);
        Ok(())
    }
}
