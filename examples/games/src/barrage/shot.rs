//! The sorts of projectile.

use tickback::{Angle, Fx, Projectile, ProjectileId, ProjectileRef, Vec2, World, fx};

use super::{BOSS, SHIPS, WALLS};

/// A projectile's kind, in draw order. Unless it says otherwise, its word picks one of its pattern's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shot {
    /// A ship's. Its word counts the ticks and tells the two barrels apart.
    Dart,
    /// A harmless line that turns into a beam. Its word holds its angle, and in the lowest bit the beam's direction.
    Warning,
    /// A beam that turns, and passes through ships.
    Beam,
    /// Large and slow. It splits into shards.
    Pod,
    /// One of a ring.
    Orb,
    /// One of a spiral, on a curved course.
    Needle,
    /// One of the last act's thousands.
    Petal,
    /// What is left of a pod.
    Shard,
    /// It follows the nearest ship for a while.
    Seeker,
}

impl Shot {
    /// Every sort.
    pub const ALL: [Self; 9] = {
        use Shot::*;
        [Dart, Warning, Beam, Pod, Orb, Needle, Petal, Shard, Seeker]
    };

    /// The sort of a projectile with this `kind`.
    pub fn from_kind(kind: u16) -> Option<Self> {
        Self::ALL.get(usize::from(kind)).copied()
    }

    /// One of this sort, which leaves `from` along `bearing`.
    pub(super) fn aimed(self, from: Vec2, bearing: Angle, speed: Fx) -> Projectile {
        let (radius, mask) = match self {
            Self::Dart => (fx!(0.15), BOSS | WALLS),
            Self::Warning => (fx!(0.3), 0),
            Self::Beam => (fx!(0.3), SHIPS),
            Self::Pod => (fx!(0.55), SHIPS | WALLS),
            Self::Orb | Self::Seeker => (fx!(0.22), SHIPS | WALLS),
            Self::Needle | Self::Shard => (fx!(0.13), SHIPS | WALLS),
            Self::Petal => (fx!(0.09), SHIPS | WALLS),
        };
        let shot = Projectile::new(from, bearing.direction() * speed).facing(bearing).lifetime(900);
        shot.kind(self as u16).order(self as i16).radius(radius).mask(mask)
    }
}

/// Whether it is the boss's, and not a beam: these can be grazed and bombed.
pub(super) fn is_bullet(shot: ProjectileRef) -> bool {
    shot.kind() > Shot::Beam as u16
}

/// A shot for which there is no room is not fired, alike on every peer.
pub(super) fn fire(world: &mut World, shot: Projectile) -> Option<ProjectileId> {
    world.fire(shot).ok()
}
