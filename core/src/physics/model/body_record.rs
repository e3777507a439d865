//! The records that a body becomes, split by how often they change so that a save copies little.

use super::limits::MAX_POSITION;
use super::mass::MassData;
use crate::math::Unit;
use crate::storage::record;
use crate::{Angle, Body, BodyKind, Fx, Vec2, fx};

/// The body cannot turn.
pub(crate) const LOCKED: u16 = 1;
/// See `Body::fast`.
pub(crate) const FAST: u16 = 2;
/// See `BodyMut::set_frozen`.
pub(crate) const FROZEN: u16 = 4;
/// See `Body::rewindable`.
pub(crate) const REWINDABLE: u16 = 8;
/// Its centre cannot move along the world's x axis, or its y axis.
pub(crate) const LOCKED_X: u16 = 16;
pub(crate) const LOCKED_Y: u16 = 32;
/// See `BodyMut::set_enabled`.
pub(crate) const DISABLED: u16 = 64;
/// `MassData::center`, or `MassData::gyration`, is the game's and not derived from the shapes.
pub(crate) const GIVEN_CENTER: u16 = 128;
pub(crate) const GIVEN_GYRATION: u16 = 256;

/// What one character needs to know of another, in `Motion::character`. Each move sets exactly one of the first three.
pub(crate) mod character {
    use crate::BodyKind;

    /// It stands on something other than a character, or is seen from above.
    pub(crate) const STANDING: u16 = 1;
    /// It stands on a character.
    pub(crate) const RIDING: u16 = 2;
    pub(crate) const AIRBORNE: u16 = 4;
    /// A character under it has raised it since its own last move.
    pub(crate) const LIFTED: u16 = 8;

    /// Whether a body of this `kind` can have these `flags`.
    pub(crate) fn is_valid(flags: u16, kind: BodyKind) -> bool {
        flags == 0 || kind == BodyKind::Kinematic && matches!(flags & !LIFTED, STANDING | RIDING | AIRBORNE)
    }
}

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
        /// A `BodyKind`.
        kind: u16,
        flags: u16,
        first_shape: u32,
        last_shape: u32,
        /// Its joints are listed from the highest index down.
        first_joint: u32,
        /// How often it has been teleported, so that views and past casts do not blend across one. It wraps.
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

    /// Bit 0 if its x axis is locked, and bit 1 for y.
    #[inline(always)]
    pub(crate) fn locked_axes(&self) -> u16 {
        self.flags / LOCKED_X % 4
    }

    /// A velocity or a shift, without its parts along locked axes.
    #[inline(always)]
    pub(crate) fn along_free_axes(&self, vector: Vec2) -> Vec2 {
        let part = |lock: u16, part: Fx| if self.has(lock) { Fx::ZERO } else { part };
        Vec2::new(part(LOCKED_X, vector.x), part(LOCKED_Y, vector.y))
    }

    /// The mass that contacts and joints see: zero for a body that they cannot move.
    #[inline]
    pub(crate) fn movable_mass(&self) -> Fx {
        if self.has(FROZEN) { Fx::ZERO } else { self.mass_data.mass }
    }

    /// The record without what only bookkeeping reads. Any other field may change a step's result.
    #[inline]
    pub(crate) fn simulated(self) -> Self {
        Self { tag: 0, first_shape: 0, last_shape: 0, first_joint: 0, teleports: 0, ..self }
    }

    /// The record without what only integration reads. A change to any other field outdates the body's proxies, and the
    /// contacts' cached rows.
    #[inline]
    pub(crate) fn collided(self) -> Self {
        Self { linear_damping: Fx::ZERO, angular_damping: Fx::ZERO, gravity_scale: Fx::ZERO, ..self.simulated() }
    }

    /// A new record from a definition, with this one's shapes and joints, and what follows from them. Of the mass data,
    /// only what the definition gives is new.
    pub(crate) fn redefined(self, new: Self) -> Self {
        let Self { mut mass_data, first_shape, last_shape, first_joint, teleports, .. } = self;
        if new.has(GIVEN_CENTER) {
            mass_data.center = new.mass_data.center;
        }
        if new.has(GIVEN_GYRATION) {
            mass_data.gyration = new.mass_data.gyration;
        }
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
            lock_x: self.has(LOCKED_X),
            lock_y: self.has(LOCKED_Y),
            disabled: self.has(DISABLED),
            center_of_mass: self.has(GIVEN_CENTER).then_some(self.mass_data.center),
            gyration_radius: self.has(GIVEN_GYRATION).then_some(self.mass_data.gyration),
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
        /// How long it has been nearly still, packed as `island::stillness` says. Zero restarts the wait for sleep.
        still_steps: u32,
        /// Zero while awake. A sleeping island is a ring, and this is one more than the next body's index.
        next_asleep: u32,
        /// Steps for which it still drops through the one-way shapes that it is at.
        drop_steps: u16,
        /// For a kinematic body that a `Character` moves, its [`character`] flags. Otherwise zero.
        character: u16,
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

    /// Clamps the body's origin to the world's limits.
    #[inline(always)]
    pub(crate) fn keep_in_world(&mut self, mass_data: &MassData) {
        // No body's centre is 256 m from its origin.
        let ((x, y), safe) = (self.center.bits(), (MAX_POSITION - fx!(256)).to_bits() as u64);
        if x.unsigned_abs().max(y.unsigned_abs()) > safe {
            *self = self.clamped_to_world(mass_data);
        }
    }

    /// It works on a copy, so that the caller's can stay in registers.
    #[cold]
    fn clamped_to_world(mut self, mass_data: &MassData) -> Self {
        let (origin, keep) = (self.origin(mass_data), |part: Fx| part.clamp(-MAX_POSITION, MAX_POSITION));
        self.place(Vec2::new(keep(origin.x), keep(origin.y)), self.angle, mass_data);
        self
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
