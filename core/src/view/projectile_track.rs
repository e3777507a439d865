//! One drawn projectile, and how it is read from two frames.

use bytemuck::{Pod, Zeroable, bytes_of};
use xxhash_rust::xxh3::xxh3_64;

use super::track::{Motion, Pose};
use crate::physics::model::state::State;
use crate::{Angle, BodyId, Fx, ProjectileId, Vec2, fx};

/// Projectiles are compared by where they are heading this many seconds on, since those just fired are all in one place.
const LOOK_AHEAD_S: Fx = fx!(0.25);

/// Where to draw a projectile, and what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawnProjectile {
    /// The projectile. After a rollback, the same id may name another.
    pub id: ProjectileId,
    /// Its centre, or where a beam starts.
    pub position: Vec2,
    /// The way that it points.
    pub facing: Angle,
    /// Its simulated velocity, for trails.
    pub velocity: Vec2,
    /// Steps since it was fired, with a fraction, for animation.
    pub age: Fx,
    /// See [`Projectile::lifetime`](crate::Projectile::lifetime).
    pub lifetime: u32,
    /// See [`Projectile::radius`](crate::Projectile::radius).
    pub radius: Fx,
    /// A beam's length, or zero.
    pub length: Fx,
    /// See [`Projectile::owner`](crate::Projectile::owner).
    pub owner: Option<BodyId>,
    /// See [`Projectile::kind`](crate::Projectile::kind).
    pub kind: u16,
    /// See [`Projectile::word`](crate::Projectile::word).
    pub word: u32,
}

/// One projectile over the two ticks. A free slot has a lifetime of zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ProjectileTrack {
    pub(super) motion: Motion,
    pub(super) id: u64,
    /// See [`fingerprint`].
    pub(super) fingerprint: u64,
    /// The step on which it was last fired, steered or bounced.
    pub(super) trajectory_start: u64,
    owner: u64,
    velocity: Vec2,
    radius: Fx,
    length: Fx,
    age: u32,
    lifetime: u32,
    word: u32,
    kind: u32,
}

impl ProjectileTrack {
    /// The live projectile at `index` of `later`, from `first_step` on and with no offset. `pose_before` gives its
    /// pose on that step, if it existed.
    pub(super) fn read(
        later: &State,
        index: u32,
        first_step: u64,
        pose_before: impl FnOnce(ProjectileId) -> Option<Pose>,
    ) -> Self {
        let (record, id, last_step) = (&later.projectiles[index], later.projectile_id(index), later.header.steps);
        let trajectory = &record.trajectory;
        // A trajectory that began between the ticks, as after a bounce, does not say where the projectile came from.
        let from = match trajectory.start > first_step {
            true => pose_before(id).unwrap_or_else(|| pose(later, index, trajectory.start)),
            false => pose(later, index, first_step),
        };
        Self {
            motion: Motion::new(from, pose(later, index, last_step)),
            id: id.to_bits(),
            fingerprint: fingerprint(later, index),
            trajectory_start: trajectory.start,
            owner: record.owner,
            velocity: trajectory.velocity_at(trajectory.seconds(last_step)),
            radius: record.radius,
            length: record.length,
            age: record.age(last_step),
            lifetime: record.lifetime,
            word: record.word,
            kind: record.kind.into(),
        }
    }

    /// The same, when both frames are at hand.
    pub(super) fn between([earlier, later]: [&State; 2], index: u32) -> Self {
        let step = earlier.header.steps;
        Self::read(later, index, step, |id| Some(pose(earlier, earlier.projectile_index(id).ok()?, step)))
    }

    pub(super) fn is_live(&self) -> bool {
        self.lifetime != 0
    }

    /// A hash of what the shots of one volley share: the step of their firing, their owner, kind and word.
    pub(super) fn volley(&self, last_step: u64) -> u64 {
        let fired = last_step.wrapping_sub(self.age.into());
        xxh3_64(bytes_of(&[fired, self.owner, self.kind.into(), self.word.into()]))
    }

    /// What tells it from the rest of its volley. Beams from one place differ only in their far ends.
    pub(super) fn landmark(&self) -> Vec2 {
        let Pose { position, angle, .. } = self.motion.to;
        let reach = if self.length == Fx::ZERO { Vec2::ZERO } else { angle.direction() * self.length };
        position + reach + self.velocity * LOOK_AHEAD_S
    }

    /// An upper bound on how far `offset` moves any part of it.
    pub(super) fn displacement(&self, offset: Pose) -> Fx {
        offset.position.length() + self.length * offset.angle.to_radians().abs()
    }

    /// `steps_to_come` is how many steps the moment shown is short of the later tick.
    pub(super) fn drawn(&self, pose: Pose, steps_to_come: Fx) -> DrawnProjectile {
        DrawnProjectile {
            id: ProjectileId::from_bits(self.id),
            position: pose.position,
            facing: pose.angle,
            velocity: self.velocity,
            age: (Fx::from_int(self.age as i32) - steps_to_come).max(Fx::ZERO),
            lifetime: self.lifetime,
            radius: self.radius,
            length: self.length,
            owner: (self.owner != 0).then(|| BodyId::from_bits(self.owner)),
            kind: self.kind as u16,
            word: self.word,
        }
    }
}

/// A hash of a projectile's whole record, which holds no id and changes only when its course does.
pub(super) fn fingerprint(state: &State, index: u32) -> u64 {
    xxh3_64(bytes_of(&state.projectiles[index]))
}

fn pose(state: &State, index: u32, step: u64) -> Pose {
    let trajectory = &state.projectiles[index].trajectory;
    let seconds = trajectory.seconds(step);
    Pose::new(trajectory.position(seconds), trajectory.facing_at(seconds))
}
