//! Firing, steering, cancelling and finding projectiles.

use crate::physics::model::projectile::definition::ProjectileRecord;
use crate::{Error, Fx, Projectile, ProjectileEvent, ProjectileId, ProjectileRef, Vec2, World, fx};

/// Twice as far as any two points of the world are apart.
const MAX_RANGE: Fx = fx!(6_000_000);

impl World<'_> {
    /// Adds a projectile, which first moves in the next step. A capacity that states its limits must allow for
    /// [them](crate::Capacity::projectiles).
    pub fn fire(&mut self, projectile: Projectile) -> Result<ProjectileId, Error> {
        let index = self.state.projectiles.insert(projectile.to_record(self.steps(), 0, self.tick_rate())?)?;
        self.follow_pools();
        self.projectile_grid.reset(index, true);
        Ok(self.state.projectile_id(index))
    }

    /// Puts a projectile on a new course from now on, with any other change. It keeps its id and its age.
    ///
    /// Start from its [`def`](ProjectileRef::def). If it has outlived the new lifetime, it expires in the
    /// next step.
    pub fn steer(&mut self, id: ProjectileId, projectile: Projectile) -> Result<(), Error> {
        let age = self.projectile(id)?.age();
        self.replace_projectile(id.index, projectile.to_record(self.steps(), age, self.tick_rate())?);
        Ok(())
    }

    /// Replaces a projectile with `children`, or refuses and changes nothing.
    pub fn split(&mut self, id: ProjectileId, children: impl Iterator<Item = Projectile> + Clone) -> Result<(), Error> {
        self.state.projectile_index(id)?;
        for (others, child) in children.clone().enumerate() {
            self.state.projectiles.reserve(others)?;
            child.to_record(0, 0, 0)?;
        }
        self.cancel(id)?;
        children.into_iter().try_for_each(|child| self.fire(child).map(drop))
    }

    /// Removes a projectile, with no event.
    pub fn cancel(&mut self, id: ProjectileId) -> Result<(), Error> {
        self.remove_projectile(self.state.projectile_index(id)?);
        Ok(())
    }

    /// Offers `pick` each projectile that touches a disc, in order of index, and cancels those for which it returns
    /// true. Returns how many those were.
    pub fn cancel_within(&mut self, center: Vec2, radius: Fx, mut pick: impl FnMut(ProjectileRef<'_>) -> bool) -> u32 {
        let (before, radius, mut cursor) = (self.projectile_count(), radius.clamp(Fx::ZERO, MAX_RANGE), 0);
        while let Some(index) = self.projectile_grid.live.next(&mut cursor) {
            let projectile = ProjectileRef::new(&self.state, index);
            if projectile.touches(center, radius, false) && pick(projectile) {
                self.remove_projectile(index);
            }
        }
        before - self.projectile_count()
    }

    /// The live projectiles that touch a disc, or did on their way in the last step, in order of index.
    pub fn grazes(&self, center: Vec2, radius: Fx) -> impl Iterator<Item = ProjectileRef<'_>> {
        let radius = radius.clamp(Fx::ZERO, MAX_RANGE);
        let near = self.projectile_grid.near(self.steps().wrapping_sub(1), center, radius);
        near.map(|index| ProjectileRef::new(&self.state, index)).filter(move |near| near.touches(center, radius, true))
    }

    /// Reads a projectile.
    pub fn projectile(&self, id: ProjectileId) -> Result<ProjectileRef<'_>, Error> {
        Ok(ProjectileRef::new(&self.state, self.state.projectile_index(id)?))
    }

    /// Every projectile, in order of index.
    pub fn projectiles(&self) -> impl Iterator<Item = ProjectileRef<'_>> {
        self.projectile_grid.live.iter().map(|index| ProjectileRef::new(&self.state, index))
    }

    /// The first projectile whose index is above that of `previous`, which may be gone, or else the first of all. It
    /// serves a loop that changes the world as it goes.
    pub fn next_projectile(&self, previous: Option<ProjectileId>) -> Option<ProjectileRef<'_>> {
        let mut cursor = previous.map_or(0, |id| id.index.saturating_add(1));
        self.projectile_grid.live.next(&mut cursor).map(|index| ProjectileRef::new(&self.state, index))
    }

    /// How many projectiles there are.
    pub fn projectile_count(&self) -> u32 {
        self.state.projectiles.len()
    }

    /// The hits and expiries of the last step: by the projectile's index, then by time, then by the shape's index.
    pub fn projectile_events(&self) -> impl ExactSizeIterator<Item = ProjectileEvent> {
        self.state.projectile_events.iter().map(|&event| event.into())
    }

    /// How many [`projectile_events`](Self::projectile_events) there are.
    pub fn projectile_event_count(&self) -> usize {
        self.state.projectile_events.len()
    }

    /// One of [`projectile_events`](Self::projectile_events), for a loop that changes the world as it goes.
    pub fn projectile_event(&self, index: usize) -> Option<ProjectileEvent> {
        self.state.projectile_events.get(index).map(|&event| event.into())
    }

    /// Starts every trajectory again from now, for a new tick rate.
    pub(super) fn restart_trajectories(&mut self) {
        let mut cursor = 0;
        while let Some(index) = self.projectile_grid.live.next(&mut cursor) {
            self.replace_projectile(index, self.state.projectiles[index].restarted(self.steps(), self.tick_rate()));
        }
    }

    fn replace_projectile(&mut self, index: u32, record: ProjectileRecord) {
        self.state.projectiles[index] = record;
        self.projectile_grid.reset(index, true);
    }

    fn remove_projectile(&mut self, index: u32) {
        self.state.projectiles.remove(index);
        self.projectile_grid.reset(index, false);
    }
}
