//! Reading a projectile.

use core::fmt;

use crate::geometry::{Convex, Path};
use crate::physics::model::projectile::definition::ProjectileRecord;
use crate::physics::model::projectile::trajectory::Trajectory;
use crate::physics::model::state::State;
use crate::{Angle, BodyId, Fx, Projectile, ProjectileId, Vec2};

/// A live projectile. Its motion is worked out from its course on each call.
#[derive(Clone, Copy)]
pub struct ProjectileRef<'w> {
    id: ProjectileId,
    record: &'w ProjectileRecord,
    step: u64,
}

impl<'w> ProjectileRef<'w> {
    #[inline]
    pub(crate) fn new(state: &'w State<'_>, index: u32) -> Self {
        Self { id: state.projectile_id(index), record: &state.projectiles[index], step: state.header.steps }
    }

    #[inline]
    pub(crate) fn trajectory(&self) -> &'w Trajectory {
        &self.record.trajectory
    }

    #[inline]
    fn seconds(&self) -> Fx {
        self.trajectory().seconds(self.step)
    }

    /// Its id.
    pub fn id(&self) -> ProjectileId {
        self.id
    }

    /// Its centre, or where a beam starts.
    #[inline]
    pub fn position(&self) -> Vec2 {
        self.trajectory().position(self.seconds())
    }

    /// Its velocity.
    pub fn velocity(&self) -> Vec2 {
        self.trajectory().velocity_at(self.seconds())
    }

    /// The way that it points.
    pub fn facing(&self) -> Angle {
        self.trajectory().facing_at(self.seconds())
    }

    /// Steps since it was fired.
    pub fn age(&self) -> u32 {
        self.record.age(self.step)
    }

    /// See [`Projectile::lifetime`].
    pub fn lifetime(&self) -> u32 {
        self.record.lifetime
    }

    /// See [`Projectile::radius`].
    pub fn radius(&self) -> Fx {
        self.record.radius
    }

    /// A beam's length, or zero.
    pub fn length(&self) -> Fx {
        self.record.length
    }

    /// See [`Projectile::mask`].
    pub fn mask(&self) -> u32 {
        self.record.mask
    }

    /// See [`Projectile::owner`].
    pub fn owner(&self) -> Option<BodyId> {
        self.record.owner()
    }

    /// See [`Projectile::kind`].
    pub fn kind(&self) -> u16 {
        self.record.kind
    }

    /// See [`Projectile::order`].
    pub fn order(&self) -> i16 {
        self.record.order as i16
    }

    /// See [`Projectile::word`].
    pub fn word(&self) -> u32 {
        self.record.word
    }

    /// The definition that would fire it as it now is. Speed and spin that have grown past their limits are held to
    /// them.
    pub fn def(&self) -> Projectile {
        self.record.restarted(self.step, self.trajectory().tick_rate).to_def()
    }

    /// Whether it touches a disc now or, with `swept`, did so on its present course during the last step.
    pub(crate) fn touches(&self, center: Vec2, radius: Fx, swept: bool) -> bool {
        let (trajectory, end) = (self.trajectory(), self.seconds());
        let start = if swept { trajectory.seconds(self.step.wrapping_sub(1)).max(Fx::ZERO) } else { end };
        let (from, to) = (trajectory.position(start), trajectory.position(end));
        let reach = radius + self.record.radius + self.record.length;
        let is_clear = |center: Fx, from: Fx, to: Fx| center < from.min(to) - reach || center > from.max(to) + reach;
        if is_clear(center.x, from.x, to.x) || is_clear(center.y, from.y, to.y) {
            return false;
        }
        let disc = Convex::POINT.moved(center - from).grown(radius);
        Path::new(to - from).cast(&self.record.outline(start, end), &disc).is_some()
    }
}

impl fmt::Debug for ProjectileRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProjectileRef")
            .field("id", &self.id)
            .field("position", &self.position())
            .finish_non_exhaustive()
    }
}
