//! What projectiles did during a step.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use crate::physics::model::event::PartyRecord;
use crate::storage::record;
use crate::{BodyId, Fx, Hit, ProjectileId, Vec2};

/// A projectile hit something, or expired, or both. It holds what a game needs of one that is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProjectileEvent {
    /// The projectile.
    pub id: ProjectileId,
    /// Its [`kind`](crate::Projectile::kind).
    pub kind: u16,
    /// Its [`word`](crate::Projectile::word).
    pub word: u32,
    /// Its [`owner`](crate::Projectile::owner).
    pub owner: Option<BodyId>,
    /// Where it was.
    pub position: Vec2,
    /// Its velocity there, before any bounce.
    pub velocity: Vec2,
    /// What it hit. The fraction is of the step, and the distance is how far it had flown in the step.
    pub hit: Option<Hit>,
    /// Whether this was its end. With no hit, it reached its lifetime or the edge of the world.
    pub expired: bool,
}

const HIT: u16 = 1;
const EXPIRED: u16 = 2;

record! {
    struct ProjectileEventRecord {
        id: u64,
        owner: u64,
        word: u32,
        kind: u16,
        flags: u16,
        position: Vec2,
        velocity: Vec2,
        target: PartyRecord,
        point: Vec2,
        normal: Vec2,
        distance: Fx,
        fraction: Fx,
    }
}

impl From<ProjectileEvent> for ProjectileEventRecord {
    #[inline]
    fn from(ProjectileEvent { id, kind, word, owner, position, velocity, hit, expired }: ProjectileEvent) -> Self {
        let (id, owner) = (id.to_bits(), owner.unwrap_or_default().to_bits());
        let flags = u16::from(hit.is_some()) * HIT + u16::from(expired) * EXPIRED;
        let bare = Self { id, owner, word, kind, flags, position, velocity, ..Self::zeroed() };
        hit.map_or(bare, |Hit { target, point, normal, distance, fraction }| Self {
            target: target.into(),
            point,
            normal,
            distance,
            fraction,
            ..bare
        })
    }
}

impl From<ProjectileEventRecord> for ProjectileEvent {
    #[inline]
    fn from(record: ProjectileEventRecord) -> Self {
        let ProjectileEventRecord { word, kind, flags, position, velocity, point, normal, distance, fraction, .. } =
            record;
        Self {
            id: ProjectileId::from_bits(record.id),
            kind,
            word,
            owner: (record.owner != 0).then(|| BodyId::from_bits(record.owner)),
            position,
            velocity,
            hit: (flags & HIT != 0).then(|| Hit { target: record.target.into(), point, normal, distance, fraction }),
            expired: flags & EXPIRED != 0,
        }
    }
}
