//! Ready-made kinds for what is in a [`World`]: its bodies, their shapes and its projectiles.

mod bodies;
mod projectiles;

pub use bodies::{SeenBody, SeenShape};
pub use projectiles::SeenProjectile;
pub(super) use projectiles::extrapolate;

use core::ops::Range;

use super::schema::Motion;
use super::{Field, Kind, Scene};
use crate::{Capacity, Error, Fx, Vec2, World, fx, vec2};

/// The order of the world's kinds, which come after the game's.
const BODIES: usize = 0;
const SHAPES: usize = 1;
const PROJECTILES: usize = 2;

/// How finely a [`Schema::world`](super::Schema::world) sends things. Narrower ranges take fewer bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Detail {
    min: Vec2,
    max: Vec2,
    precision: Fx,
    threshold: Fx,
    max_speed: Fx,
    angle_bits: u32,
}

impl Detail {
    /// Anything that a world can hold, to a centimetre and a tenth of a degree.
    pub const fn new() -> Self {
        Self {
            min: vec2!(-1_000_000, -1_000_000),
            max: vec2!(1_000_000, 1_000_000),
            precision: fx!(0.01),
            threshold: Fx::ZERO,
            max_speed: fx!(400),
            angle_bits: 12,
        }
    }

    /// The corners of where things can be. One that is outside shows on the edge.
    pub const fn area(self, min: Vec2, max: Vec2) -> Self {
        Self { min, max, ..self }
    }

    /// The step of positions, in metres. Those of velocities and accelerations follow from it.
    pub const fn precision(self, precision: Fx) -> Self {
        Self { precision, ..self }
    }

    /// How far off a viewer's position may be on either axis before it is corrected. It is at least the precision.
    pub const fn threshold(self, threshold: Fx) -> Self {
        Self { threshold, ..self }
    }

    /// The highest speed on either axis, 400 m/s by default. Anything faster is corrected in every update.
    pub const fn max_speed(self, max_speed: Fx) -> Self {
        Self { max_speed, ..self }
    }

    /// The bits of an angle, from 1 to 32. The default is 12; the far end of a long beam wants more.
    pub const fn angle_bits(self, angle_bits: u32) -> Self {
        Self { angle_bits, ..self }
    }

    fn position(self) -> [Field; 2] {
        let threshold = self.threshold.max(self.precision);
        [(self.min.x, self.max.x), (self.min.y, self.max.y)]
            .map(|(min, max)| Field::new(min, max, self.precision).threshold(threshold))
    }

    /// In turns.
    fn angle_step(self) -> Fx {
        Fx::from_bits(Fx::ONE.to_bits().checked_shr(self.angle_bits).unwrap_or(0))
    }
}

impl Default for Detail {
    fn default() -> Self {
        Self::new()
    }
}

/// A field within `±limit`, whose step is as near to `step` as 32 bits allow.
fn signed(limit: Fx, step: Fx) -> Field {
    Field::new(-limit, limit, step.max(Fx::from_bits(limit.to_bits() >> 31) + Fx::EPSILON))
}

/// A `u32` as the value of a [`Field::word`].
fn word(value: u32) -> Fx {
    Fx::from_bits(value.into())
}

fn to_u32(value: Fx) -> u32 {
    value.to_bits() as u32
}

fn split(value: u64) -> [Fx; 2] {
    [word(value as u32), word((value >> 32) as u32)]
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub(super) fn each_kind(
    capacity: Capacity,
    detail: Detail,
    mut visit: impl FnMut(&Kind, Motion) -> Result<(), Error>,
) -> Result<(), Error> {
    // There are few bodies, and the players are among them.
    visit(&Kind::new(capacity.bodies, &bodies::body_fields(detail)).priority(4), Motion::Rates)?;
    visit(&Kind::new(capacity.shapes, &bodies::SHAPE_FIELDS), Motion::Rates)?;
    visit(&Kind::new(capacity.projectiles, &projectiles::fields(detail)), Motion::Projectile)
}

/// An object's slot, its generation, where it is, and its values.
type ObjectValues<const N: usize> = (u32, u32, Vec2, [Fx; N]);

impl Scene<'_> {
    /// Starts an update, and brings the scene's bodies, shapes and projectiles in line with `world`. `frame` is the
    /// game's. Objects of every kind follow their courses as the world steps, so a hit-stop holds them.
    pub fn capture(&mut self, world: &World, frame: u32, paused: bool) -> Result<(), Error> {
        let Capacity { bodies, shapes, projectiles, .. } = world.capacity();
        let room = |kind: usize| self.layout.world().get(kind).map(|section| section.capacity);
        if room(BODIES) < Some(bodies) || room(SHAPES) < Some(shapes) || room(PROJECTILES) < Some(projectiles) {
            return Err(Error::Invalid("the scene has no room for this world; use Schema::world with its capacity"));
        }
        self.begin(frame, world.tick_rate(), paused)?;
        self.header.step = world.steps() as u32;
        self.sync_kind(BODIES, world.bodies().filter(|body| body.is_enabled()).map(bodies::body_values));
        self.sync_kind(SHAPES, bodies::shape_values(world));
        self.sync_kind(
            PROJECTILES,
            world.projectiles().map(|each| projectiles::projectile_values(each, world.steps())),
        );
        Ok(())
    }

    /// Makes a kind hold just `objects`, which come in order of slot, and expires the slots between them.
    fn sync_kind<const N: usize>(&mut self, kind: usize, objects: impl Iterator<Item = ObjectValues<N>>) {
        let kind = self.layout.own().len() + kind;
        let Range { start: first, end } = self.layout.sections[kind].slots();
        let mut next = first;
        for (index, generation, place, values) in objects {
            debug_assert!((next..end).contains(&(first + index)));
            self.expire(next..first + index);
            self.put(kind, index, generation, &values, Some(place));
            next = first + index + 1;
        }
        self.expire(next..end);
    }
}
