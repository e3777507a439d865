//! A projectile's definition, and the record that it becomes.

use serde::{Deserialize, Serialize};

use super::trajectory::Trajectory;
use crate::physics::model::limits;
use crate::physics::model::limits::{MAX_GRAVITY, MAX_MOVING_SIZE, MAX_SPEED, MAX_SPIN};
use crate::storage::record;
use crate::{Angle, BodyId, Error, Fx, ProjectileId, ShapeId, Vec2, fx};

/// Over four hours at 60 Hz.
pub(crate) const MAX_LIFETIME_STEPS: u32 = 1_000_000;
const MIN_RADIUS: Fx = fx!(0.001);
const MAX_BEAM_LENGTH: Fx = fx!(1_000);
const MAX_SPIN_ACCELERATION: Fx = fx!(1_000);

/// The definition of a projectile, checked when it is fired. In a text format, any field may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Projectile {
    position: Vec2,
    velocity: Vec2,
    acceleration: Vec2,
    turn_rate: Fx,
    facing: Angle,
    spin: Fx,
    spin_acceleration: Fx,
    radius: Fx,
    length: Fx,
    lifetime: u32,
    mask: u32,
    pierce: u32,
    bounce: u32,
    sensors: bool,
    owner: Option<BodyId>,
    kind: u16,
    order: i16,
    word: u32,
}

impl Projectile {
    /// A disc of radius 0.05 that flies straight for 600 steps, and expires on the first solid shape that it hits.
    pub const fn new(position: Vec2, velocity: Vec2) -> Self {
        Self {
            position,
            velocity,
            acceleration: Vec2::ZERO,
            turn_rate: Fx::ZERO,
            facing: Angle::ZERO,
            spin: Fx::ZERO,
            spin_acceleration: Fx::ZERO,
            radius: fx!(0.05),
            length: Fx::ZERO,
            lifetime: 600,
            mask: u32::MAX,
            pierce: 0,
            bounce: 0,
            sensors: false,
            owner: None,
            kind: 0,
            order: 0,
            word: 0,
        }
    }

    /// Where it starts, within ±1,000,000 m. It expires if it leaves that range.
    pub const fn at(self, position: Vec2) -> Self {
        Self { position, ..self }
    }

    /// The starting velocity, up to 400 m/s.
    pub const fn velocity(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// Up to 1,000 m/s². The world's gravity does not apply unless it is given here.
    pub const fn acceleration(self, acceleration: Vec2) -> Self {
        Self { acceleration, ..self }
    }

    /// How fast the velocity, the acceleration and the facing all turn anticlockwise, within ±200 rad/s.
    pub const fn turn_rate(self, turn_rate: Fx) -> Self {
        Self { turn_rate, ..self }
    }

    /// The way that it points at first. A beam lies along it.
    pub const fn facing(self, facing: Angle) -> Self {
        Self { facing, ..self }
    }

    /// How fast the facing alone turns, within ±200 rad/s.
    pub const fn spin(self, spin: Fx) -> Self {
        Self { spin, ..self }
    }

    /// How fast the spin grows, within ±1,000 rad/s².
    pub const fn spin_acceleration(self, spin_acceleration: Fx) -> Self {
        Self { spin_acceleration, ..self }
    }

    /// From 0.001 to 50 m. For a beam, half its width.
    pub const fn radius(self, radius: Fx) -> Self {
        Self { radius, ..self }
    }

    /// Makes it a beam that reaches `length` from its position along its facing, up to 1,000 m.
    pub const fn beam(self, length: Fx) -> Self {
        Self { length, ..self }
    }

    /// The age at which it expires, from 1 to 1,000,000 steps.
    pub const fn lifetime(self, steps: u32) -> Self {
        Self { lifetime: steps, ..self }
    }

    /// Hits only shapes that are in one of these layers. The shapes' own masks play no part.
    pub const fn mask(self, layers: u32) -> Self {
        Self { mask: layers, ..self }
    }

    /// Flies on through shapes in these layers, with one hit each time that it comes to touch one.
    pub const fn pierce(self, layers: u32) -> Self {
        Self { pierce: layers, ..self }
    }

    /// Bounces off shapes in these layers, even those that it would pierce. A beam cannot bounce.
    pub const fn bounce(self, layers: u32) -> Self {
        Self { bounce: layers, ..self }
    }

    /// Hits sensors too.
    pub const fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// The body that fired it, which it never hits.
    pub const fn owner(self, body: BodyId) -> Self {
        Self { owner: Some(body), ..self }
    }

    /// A number of the game's own that says what sort of projectile it is.
    pub const fn kind(self, kind: u16) -> Self {
        Self { kind, ..self }
    }

    /// For drawing: higher orders go on top.
    pub const fn order(self, order: i16) -> Self {
        Self { order, ..self }
    }

    /// A word of the game's own, such as an animation or an amount of damage.
    pub const fn word(self, word: u32) -> Self {
        Self { word, ..self }
    }

    fn check(&self) -> Result<(), Error> {
        // Most vectors are well within their limit, which shows without a root.
        let length = |vector: Vec2, limit: Fx| {
            Some(vector.x.abs() + vector.y.abs()).filter(|&sum| sum <= limit).unwrap_or_else(|| vector.length())
        };
        limits::check_position(self.position)?;
        limits::check_speed("projectile speed", length(self.velocity, MAX_SPEED))?;
        let acceleration = length(self.acceleration, MAX_GRAVITY);
        Error::check_hinted("acceleration", acceleration, Fx::ZERO..=MAX_GRAVITY, "; it is in m/s², not pixels")?;
        Error::check_hinted("turn rate", self.turn_rate, -MAX_SPIN..=MAX_SPIN, "; it is in radians a second")?;
        Error::check_hinted("spin", self.spin, -MAX_SPIN..=MAX_SPIN, "; spin is in radians a second")?;
        let most = MAX_SPIN_ACCELERATION;
        Error::check_range("spin acceleration", self.spin_acceleration, -most..=most)?;
        Error::check_length("projectile radius", self.radius, MIN_RADIUS..=MAX_MOVING_SIZE * Fx::HALF)?;
        Error::check_length("beam length", self.length, Fx::ZERO..=MAX_BEAM_LENGTH)?;
        Error::check_count("lifetime in steps", self.lifetime, 1..=MAX_LIFETIME_STEPS)?;
        if self.length != Fx::ZERO && self.bounce != 0 {
            return Err(Error::Invalid("a beam cannot bounce; fire another from the point that it hits"));
        }
        Ok(())
    }

    /// Checks it, and gives the record of one that takes this course at step `start`, when it is `age` steps old.
    pub(crate) fn to_record(self, start: u64, age: u32, tick_rate: u32) -> Result<ProjectileRecord, Error> {
        self.check()?;
        let Self { position: origin, velocity, acceleration, turn_rate, facing, spin, spin_acceleration, .. } = self;
        let Self { radius, length, lifetime, mask, pierce, bounce, kind, word, .. } = self;
        Ok(ProjectileRecord {
            trajectory: Trajectory {
                origin,
                velocity,
                acceleration,
                turn_rate,
                spin,
                spin_acceleration,
                start,
                facing,
                tick_rate,
            },
            radius,
            length,
            owner: self.owner.unwrap_or_default().to_bits(),
            age_at_start: age,
            lifetime,
            mask,
            pierce,
            bounce,
            word,
            sensors: self.sensors.into(),
            kind,
            order: self.order as u16,
        })
    }
}

impl Default for Projectile {
    fn default() -> Self {
        Self::new(Vec2::ZERO, Vec2::ZERO)
    }
}

record! {
    /// Written only when a projectile is fired, steered or bounced.
    struct ProjectileRecord {
        trajectory: Trajectory,
        radius: Fx,
        length: Fx,
        /// The bits of an id, which are zero for none.
        owner: u64,
        age_at_start: u32,
        lifetime: u32,
        mask: u32,
        pierce: u32,
        bounce: u32,
        word: u32,
        sensors: u32,
        kind: u16,
        order: u16,
    }
}

impl ProjectileRecord {
    pub(crate) fn is_alive(&self) -> bool {
        self.lifetime != 0
    }

    #[inline]
    pub(crate) fn age(&self, step: u64) -> u32 {
        self.age_at_start.wrapping_add(step.wrapping_sub(self.trajectory.start) as u32)
    }

    /// Whether `step` is the last of its lifetime.
    #[inline]
    pub(crate) fn expires_in(&self, step: u64) -> bool {
        self.age(step) + 1 >= self.lifetime
    }

    pub(crate) fn owner(&self) -> Option<BodyId> {
        (self.owner != 0).then(|| BodyId::from_bits(self.owner))
    }

    /// The definition that gave this record.
    pub(crate) fn to_def(self) -> Projectile {
        let Trajectory { origin: position, velocity, acceleration, turn_rate, facing, spin, spin_acceleration, .. } =
            self.trajectory;
        let Self { radius, length, lifetime, mask, pierce, bounce, kind, word, .. } = self;
        Projectile {
            position,
            velocity,
            acceleration,
            turn_rate,
            facing,
            spin,
            spin_acceleration,
            radius,
            length,
            lifetime,
            mask,
            pierce,
            bounce,
            sensors: self.sensors != 0,
            owner: self.owner(),
            kind,
            order: self.order as i16,
            word,
        }
    }

    /// The same flight, on a course that starts at `step`. What has grown past its limit is held to it.
    pub(crate) fn restarted(&self, step: u64, tick_rate: u32) -> Self {
        let (trajectory, seconds) = (&self.trajectory, self.trajectory.seconds(step));
        let trajectory = Trajectory {
            origin: trajectory.position(seconds),
            velocity: trajectory.velocity_at(seconds).clamp_length(MAX_SPEED),
            acceleration: trajectory.acceleration_at(seconds).clamp_length(MAX_GRAVITY),
            spin: trajectory.spin_at(seconds).clamp(-MAX_SPIN, MAX_SPIN),
            facing: trajectory.facing_at(seconds),
            start: step,
            tick_rate,
            ..*trajectory
        };
        Self { trajectory, age_at_start: self.age(step), ..*self }
    }
}

record! {
    /// A projectile touched a shape that it pierces in the last step. Both are the bits of ids, which may be stale.
    struct Piercing {
        projectile: u64,
        shape: u64,
    }
}

impl Piercing {
    /// The order of touches.
    #[inline]
    pub(crate) fn key(&self) -> (u32, u32) {
        (ProjectileId::from_bits(self.projectile).index, ShapeId::from_bits(self.shape).index)
    }
}
