//! A body's definition and its checks.
//!
//! # Adding a field
//!
//! 1. Add it to [`Body`] with a builder, and to [`BodyRecord`] or its flags. The compiler then points at each conversion
//!    between the two. Snapshots, checksums and reuse follow the record by themselves. It points at none of what follows.
//! 2. Check its range in `to_record`, which setters and loading go through too.
//! 3. Read it in `refs.rs`, and change it in `world/body_mut.rs` through `redefine`.
//! 4. Simulate it. Forces, damping and speed limits are in `solve/bodies.rs`. If no contact depends on it, leave it out of
//!    `BodyRecord::collided`, or setting it will also wake the body's neighbours.
//! 5. Portable bytes, and games' own states and assets, hold a `Body` field by field, without names. A body that leaves the
//!    new field at its default must keep its bytes: see `binary_form.rs`. Raise the version in `snapshot/portable.rs` too.
//! 6. Add it to `core/ffi/src/body.rs` and run `core/ffi/generate.py`, and call the new functions in `fuzz/src/world`.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::body_record::{
    BodyRecord, DISABLED, FAST, FROZEN, GIVEN_CENTER, GIVEN_GYRATION, LOCKED, LOCKED_X, LOCKED_Y, Motion, REWINDABLE,
};
use super::limits;
use super::limits::{MAX_DAMPING, MAX_GRAVITY_SCALE, MAX_MASS, MAX_MOVING_SIZE, MAX_SPIN, MIN_MASS};
use super::mass::MassData;
use crate::storage::NONE;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub(crate) lock_x: bool,
    pub(crate) lock_y: bool,
    pub(crate) disabled: bool,
    pub(crate) center_of_mass: Option<Vec2>,
    pub(crate) gyration_radius: Option<Fx>,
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
            lock_x: false,
            lock_y: false,
            disabled: false,
            center_of_mass: None,
            gyration_radius: None,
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

    /// The centre of mass in the body's own frame, in place of that of its shapes. The body turns about it.
    pub const fn center_of_mass(self, center: Vec2) -> Self {
        Self { center_of_mass: Some(center), ..self }
    }

    /// Sets the inertia to `mass * radius^2`, in place of that of the shapes. The radius is from a sixteenth of the
    /// body's reach to 100 m. A larger one makes the body harder to turn.
    pub const fn gyration_radius(self, radius: Fx) -> Self {
        Self { gyration_radius: Some(radius), ..self }
    }

    /// Keeps the centre of mass from moving along the world's x axis, unless the body is teleported.
    pub const fn lock_x(self) -> Self {
        Self { lock_x: true, ..self }
    }

    /// As [`lock_x`](Self::lock_x), for the y axis.
    pub const fn lock_y(self) -> Self {
        Self { lock_y: true, ..self }
    }

    /// Starts the body out of play. See [`BodyMut::set_enabled`](crate::BodyMut::set_enabled).
    pub const fn disabled(self) -> Self {
        Self { disabled: true, ..self }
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
        let Self {
            kind,
            position,
            angle: _,
            velocity,
            spin,
            linear_damping,
            angular_damping,
            gravity_scale,
            mass,
            lock_rotation,
            fast,
            frozen,
            rewindable,
            tag,
            lock_x,
            lock_y,
            disabled,
            center_of_mass,
            gyration_radius,
        } = self;
        limits::check_position(position)?;
        limits::check_speed("speed", velocity.length())?;
        Error::check_hinted("spin", spin, -MAX_SPIN..=MAX_SPIN, "; spin is in radians a second")?;
        Error::check_range("linear damping", linear_damping, Fx::ZERO..=MAX_DAMPING)?;
        Error::check_range("angular damping", angular_damping, Fx::ZERO..=MAX_DAMPING)?;
        Error::check_range("gravity scale", gravity_scale, -MAX_GRAVITY_SCALE..=MAX_GRAVITY_SCALE)?;
        Error::check_range("mass", mass.unwrap_or(Fx::ONE), MIN_MASS..=MAX_MASS)?;
        if kind == BodyKind::Static && (velocity != Vec2::ZERO || spin != Fx::ZERO) {
            return Err(Error::Invalid("a static body cannot have a velocity or spin; make it kinematic"));
        }
        if lock_rotation && spin != Fx::ZERO {
            return Err(Error::Invalid("a body with locked rotation cannot have spin"));
        }
        if (lock_x && velocity.x != Fx::ZERO) || (lock_y && velocity.y != Fx::ZERO) {
            return Err(Error::Invalid("a body cannot have a velocity along a locked axis"));
        }
        let center = center_of_mass.unwrap_or_default();
        let hint = "; it is measured from the body's origin";
        Error::check_hinted("centre of mass", center.length(), Fx::ZERO..=MAX_MOVING_SIZE, hint)?;
        Error::check_length("radius of gyration", gyration_radius.unwrap_or(Fx::ONE), fx!(0.0005)..=MAX_MOVING_SIZE)?;
        Ok(BodyRecord {
            tag,
            given_mass: mass.unwrap_or(Fx::ZERO),
            linear_damping,
            angular_damping,
            gravity_scale,
            kind: kind as u16,
            flags: u16::from(lock_rotation) * LOCKED
                + u16::from(fast) * FAST
                + u16::from(frozen) * FROZEN
                + u16::from(rewindable) * REWINDABLE
                + u16::from(lock_x) * LOCKED_X
                + u16::from(lock_y) * LOCKED_Y
                + u16::from(disabled) * DISABLED
                + u16::from(center_of_mass.is_some()) * GIVEN_CENTER
                + u16::from(gyration_radius.is_some()) * GIVEN_GYRATION,
            first_joint: NONE,
            first_shape: NONE,
            last_shape: NONE,
            mass_data: MassData { center, gyration: gyration_radius.unwrap_or_default(), ..MassData::zeroed() },
            teleports: 0,
        })
    }

    /// The motion that the body starts with, once its mass is known.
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
