//! A body's definition, and the records that it becomes.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::limits;
use super::limits::{MAX_DAMPING, MAX_GRAVITY_SCALE, MAX_MASS, MAX_POSITION, MAX_SPIN, MIN_MASS};
use super::mass::MassData;
use crate::math::Unit;
use crate::storage::{NONE, record};
use crate::{Angle, Error, Fx, Vec2, fx};

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing: it is part of the level, and costs nothing while it is left alone.
    #[default]
    #[serde(alias = "fixed")]
    Static,
    /// Only the velocity that the game gives it. It pushes dynamic bodies and is not pushed back.
    Kinematic,
    /// Gravity, forces and contacts.
    Dynamic,
}

/// The definition of a body, checked when it is spawned. In a text format, any field may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    pub(crate) kind: BodyKind,
    pub(crate) position: Vec2,
    pub(crate) angle: Angle,
    pub(crate) velocity: Vec2,
    pub(crate) spin: Fx,
    pub(crate) linear_damping: Fx,
    pub(crate) angular_damping: Fx,
    pub(crate) gravity_scale: Fx,
    pub(crate) mass: Option<Fx>,
    pub(crate) lock_rotation: bool,
    pub(crate) fast: bool,
    pub(crate) frozen: bool,
    pub(crate) rewindable: bool,
    pub(crate) tag: u64,
}

impl Body {
    /// A body of the given kind, at rest at the origin.
    pub const fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            position: Vec2::ZERO,
            angle: Angle::ZERO,
            velocity: Vec2::ZERO,
            spin: Fx::ZERO,
            linear_damping: Fx::ZERO,
            angular_damping: Fx::ZERO,
            gravity_scale: Fx::ONE,
            mass: None,
            lock_rotation: false,
            fast: false,
            frozen: false,
            rewindable: false,
            tag: 0,
        }
    }

    /// A [`BodyKind::Dynamic`] body.
    pub const fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A [`BodyKind::Kinematic`] body.
    pub const fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A [`BodyKind::Static`] body.
    pub const fn fixed() -> Self {
        Self::new(BodyKind::Static)
    }

    /// Where the body's origin starts, within ±1,000,000 m.
    pub const fn at(self, position: Vec2) -> Self {
        Self { position, ..self }
    }

    /// The starting angle.
    pub const fn angle(self, angle: Angle) -> Self {
        Self { angle, ..self }
    }

    /// The starting velocity of the centre of mass, up to 400 m/s.
    pub const fn velocity(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// The starting anticlockwise spin, up to 200 rad/s and up to 400 m/s at the rim.
    pub const fn spin(self, spin: Fx) -> Self {
        Self { spin, ..self }
    }

    /// How fast velocity and spin decay, each as `exp(-damping * seconds)`. From 0 to 1,000.
    pub const fn damping(self, linear: Fx, angular: Fx) -> Self {
        Self { linear_damping: linear, angular_damping: angular, ..self }
    }

    /// A factor on gravity for this body, within ±100.
    pub const fn gravity_scale(self, gravity_scale: Fx) -> Self {
        Self { gravity_scale, ..self }
    }

    /// The mass, from 0.0001 to 10,000,000 kg, in place of the sum over the shapes. They still say how it is spread.
    pub const fn mass(self, mass: Fx) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Keeps the body from turning.
    pub const fn lock_rotation(self) -> Self {
        Self { lock_rotation: true, ..self }
    }

    /// Guards the body against passing through other dynamic bodies, as every body is guarded against static and
    /// kinematic ones. It costs a little in steps where the body moves far.
    pub const fn fast(self) -> Self {
        Self { fast: true, ..self }
    }

    /// Keeps the body's recent poses, so that [`World::past`](crate::World::past) finds it where it was. The world
    /// needs room for that: see [`Capacity::history`](crate::Capacity::history).
    pub const fn rewindable(self) -> Self {
        Self { rewindable: true, ..self }
    }

    /// A number of the game's own, reported in events. Tags that are never reused (say kind, spawner and sequence) tell
    /// bodies apart across a rollback.
    pub const fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// What moves it.
    pub const fn kind(&self) -> BodyKind {
        self.kind
    }

    /// See [`at`](Self::at).
    pub const fn position(&self) -> Vec2 {
        self.position
    }

    /// Checks all but what depends on the shapes, and gives a record that has none yet.
    pub(crate) fn to_record(self) -> Result<BodyRecord, Error> {
        limits::check_position(self.position)?;
        limits::check_speed("speed", self.velocity.length())?;
        Error::check_hinted("spin", self.spin, -MAX_SPIN..=MAX_SPIN, "; spin is in radians a second")?;
        Error::check_range("linear damping", self.linear_damping, Fx::ZERO..=MAX_DAMPING)?;
        Error::check_range("angular damping", self.angular_damping, Fx::ZERO..=MAX_DAMPING)?;
        Error::check_range("gravity scale", self.gravity_scale, -MAX_GRAVITY_SCALE..=MAX_GRAVITY_SCALE)?;
        Error::check_range("mass", self.mass.unwrap_or(Fx::ONE), MIN_MASS..=MAX_MASS)?;
        if self.kind == BodyKind::Static && (self.velocity != Vec2::ZERO || self.spin != Fx::ZERO) {
            return Err(Error::Invalid("a static body cannot have a velocity or spin; make it kinematic"));
        }
        if self.lock_rotation && self.spin != Fx::ZERO {
            return Err(Error::Invalid("a body with locked rotation cannot have spin"));
        }
        Ok(BodyRecord {
            tag: self.tag,
            given_mass: self.mass.unwrap_or(Fx::ZERO),
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            gravity_scale: self.gravity_scale,
            kind: self.kind as u16,
            flags: u16::from(self.lock_rotation) * LOCKED
                + u16::from(self.fast) * FAST
                + u16::from(self.frozen) * FROZEN
                + u16::from(self.rewindable) * REWINDABLE,
            first_joint: NONE,
            first_shape: NONE,
            last_shape: NONE,
            ..BodyRecord::zeroed()
        })
    }

    /// The motion that the body starts with, once its bulk is known.
    pub(crate) fn to_motion(self, mass_data: &MassData) -> Result<Motion, Error> {
        let limit = mass_data.spin_limit;
        Error::check_hinted("spin", self.spin, -limit..=limit, "; the body's rim may move at 400 m/s at most")?;
        let mut motion = Motion { velocity: self.velocity, spin: self.spin, ..Motion::zeroed() };
        motion.place(self.position, self.angle, mass_data);
        Ok(motion)
    }
}

impl Default for Body {
    fn default() -> Self {
        Self::fixed()
    }
}

/// The body cannot turn.
pub(crate) const LOCKED: u16 = 1;
pub(crate) const FAST: u16 = 2;
pub(crate) const FROZEN: u16 = 4;
pub(crate) const REWINDABLE: u16 = 8;

record! {
    /// The part of a body that changes only when the game changes it.
    struct BodyRecord {
        mass_data: MassData,
        tag: u64,
        /// Zero to take the mass from the shapes.
        given_mass: Fx,
        linear_damping: Fx,
        angular_damping: Fx,
        gravity_scale: Fx,
        kind: u16,
        flags: u16,
        first_shape: u32,
        last_shape: u32,
        /// Its joints are listed from the highest index down.
        first_joint: u32,
        /// Wraps.
        teleports: u64,
    }
}

impl BodyRecord {
    #[inline]
    pub(crate) fn kind(&self) -> BodyKind {
        match self.kind {
            0 => BodyKind::Static,
            1 => BodyKind::Kinematic,
            _ => BodyKind::Dynamic,
        }
    }

    #[inline]
    pub(crate) fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// The mass that contacts and joints see: zero for a body that they cannot move.
    #[inline]
    pub(crate) fn movable_mass(&self) -> Fx {
        if self.has(FROZEN) { Fx::ZERO } else { self.mass_data.mass }
    }

    /// A new record from a definition, with this one's shapes and joints, and what follows from them.
    pub(crate) fn redefined(self, new: Self) -> Self {
        let Self { mass_data, first_shape, last_shape, first_joint, teleports, .. } = self;
        Self { mass_data, first_shape, last_shape, first_joint, teleports, ..new }
    }

    /// The definition that would spawn the body as it now is.
    pub(crate) fn to_def(self, motion: &Motion) -> Body {
        Body {
            kind: self.kind(),
            position: motion.origin(&self.mass_data),
            angle: motion.angle,
            velocity: motion.velocity,
            spin: motion.spin,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            gravity_scale: self.gravity_scale,
            mass: (self.given_mass != Fx::ZERO).then_some(self.given_mass),
            lock_rotation: self.has(LOCKED),
            fast: self.has(FAST),
            frozen: self.has(FROZEN),
            rewindable: self.has(REWINDABLE),
            tag: self.tag,
        }
    }
}

record! {
    /// The part of a body that a step changes.
    struct Motion {
        /// The centre of mass.
        center: Vec2,
        velocity: Vec2,
        spin: Fx,
        /// The cosine and sine of `angle`.
        rotation: Unit,
        angle: Angle,
        /// Steps for which it has been nearly still.
        still_steps: u32,
        /// Zero while awake. A sleeping island is a ring, and this is one more than the next body's index.
        next_asleep: u32,
        /// Steps for which it still drops through the one-way shapes that it is at.
        drop_steps: u32,
    }
}

impl Motion {
    #[inline]
    pub(crate) fn is_asleep(&self) -> bool {
        self.next_asleep != 0
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.velocity != Vec2::ZERO || self.spin != Fx::ZERO
    }

    /// Where a point in the body's frame is in the world.
    #[inline]
    pub(crate) fn locate(&self, local: Vec2, mass_data: &MassData) -> Vec2 {
        if local == mass_data.center {
            self.center
        } else {
            self.center.plus(self.rotation.rotate(local.minus(mass_data.center)))
        }
    }

    pub(crate) fn origin(&self, mass_data: &MassData) -> Vec2 {
        self.locate(Vec2::ZERO, mass_data)
    }

    #[inline]
    pub(crate) fn keep_in_world(&mut self, mass_data: &MassData) {
        // No body's centre is 256 m from its origin.
        if self.center.x.abs().max(self.center.y.abs()) > MAX_POSITION - fx!(256) {
            let (origin, keep) = (self.origin(mass_data), |part: Fx| part.clamp(-MAX_POSITION, MAX_POSITION));
            self.place(Vec2::new(keep(origin.x), keep(origin.y)), self.angle, mass_data);
        }
    }

    /// Puts the body where `origin` will then report exactly `position`.
    pub(crate) fn place(&mut self, position: Vec2, angle: Angle, mass_data: &MassData) {
        self.angle = angle;
        self.rotation = Unit::from_angle(angle);
        self.center = position + self.rotation.rotate(mass_data.center);
    }
}

record! {
    /// The force and torque gathered for the next step.
    struct Forces {
        force: Vec2,
        torque: Fx,
    }
}
