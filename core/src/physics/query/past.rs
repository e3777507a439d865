//! Casts against the recorded poses and shapes of recent steps, for lag compensation.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Scene;
use super::cast::{Cast, Castable};
use crate::geometry::{Convex, Placed};
use crate::math::Unit;
use crate::physics::model::body_record::REWINDABLE;
use crate::physics::model::contact::SPECULATIVE_DISTANCE;
use crate::physics::model::history::Pose;
use crate::physics::model::shape_record::ShapeRecord;
use crate::{Angle, BodyId, Error, Filter, Found, Fx, Hit, Party, Shape, Vec2};

/// A world at a recent moment, from [`World::past`](crate::World::past).
///
/// [Rewindable](crate::Body::rewindable) bodies have the poses and shapes that they had then, even those that have
/// been despawned since, whose ids are now stale. All other bodies are as they are now.
#[derive(Clone, Copy, Debug)]
pub struct Past<'w> {
    scene: Scene<'w>,
    /// The first whole step at or after the moment. It says which bodies there are.
    step: u64,
    /// How far the moment is from the step before to that one: above 0, and up to 1.
    fraction: Fx,
}

impl<'w> Scene<'w> {
    /// See `World::past`.
    pub(crate) fn past(self, step: u64, fraction: Fx) -> Result<Past<'w>, Error> {
        Error::check_range("fraction of a step", fraction, Fx::ZERO..=Fx::ONE)?;
        let whole = (i128::from(self.state.header.steps) - i128::from(step)).clamp(i32::MIN.into(), i32::MAX.into());
        let (back, limit) = (Fx::from_int(whole as i32) - fraction, self.state.history.window);
        let hint = if back < Fx::ZERO { "; that moment is in the future" } else { "; the history is not that long" };
        Error::check_hinted("rewind in steps", back, Fx::ZERO..=Fx::from_int(limit as i32), hint)?;
        let (step, fraction) = if fraction == Fx::ZERO { (step, Fx::ONE) } else { (step + 1, fraction) };
        Ok(Past { scene: self, step, fraction })
    }
}

impl Past<'_> {
    /// Where a rewindable body's origin was and how it was turned, if it was in the world.
    pub fn pose(&self, body: BodyId) -> Option<(Vec2, Angle)> {
        self.scene.state.history.pose(self.step, body).map(|pose| self.interpolate(pose))
    }

    /// As [`World::cast_ray`](crate::World::cast_ray).
    pub fn cast_ray(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        self.cast_nearest(&Convex::POINT, origin, travel, filter)
    }

    /// As [`World::cast_ray_vec`](crate::World::cast_ray_vec).
    #[cfg(feature = "alloc")]
    pub fn cast_ray_vec(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Vec<Hit> {
        self.cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// As [`World::cast_ray_all`](crate::World::cast_ray_all).
    pub fn cast_ray_all<const N: usize>(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Found<Hit, N> {
        self.cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// As [`World::cast_shape`](crate::World::cast_shape).
    pub fn cast_shape(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Option<Hit>, Error> {
        Ok(self.cast_nearest(&shape.to_convex()?, origin, travel, filter))
    }

    /// As [`World::cast_shape_vec`](crate::World::cast_shape_vec).
    #[cfg(feature = "alloc")]
    pub fn cast_shape_vec(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Vec<Hit>, Error> {
        Ok(self.cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    /// As [`World::cast_shape_all`](crate::World::cast_shape_all).
    pub fn cast_shape_all<const N: usize>(
        &self,
        shape: Shape,
        origin: Vec2,
        travel: Vec2,
        filter: Filter,
    ) -> Result<Found<Hit, N>, Error> {
        Ok(self.cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    /// A body's pose at this moment, between its pose at the step before and `to`.
    fn interpolate(&self, to: &Pose) -> (Vec2, Angle) {
        let from = (self.fraction < Fx::ONE).then(|| self.scene.state.history.pose(self.step - 1, to.body())).flatten();
        let from = from.filter(|from| from.teleports == to.teleports).unwrap_or(to);
        (from.position.lerp(to.position, self.fraction), from.angle.lerp(to.angle, self.fraction))
    }

    /// Visits the shapes that a body had at this step: the copies kept at its next edit, or else its present ones.
    fn for_each_shape(&self, body: BodyId, mut visit: impl FnMut(Party, &ShapeRecord)) {
        let state = self.scene.state;
        let mut own = state.history.formers_since(self.step).filter(|former| former.body() == body).peekable();
        if let Some(until) = own.peek().map(|former| former.until) {
            own.take_while(|former| former.until == until).for_each(|former| visit(former.party.into(), &former.shape));
        } else if let Some(index) = state.body_index(body).ok().filter(|&index| state.bodies[index].has(REWINDABLE)) {
            state.shapes_of(index).for_each(|shape| visit(state.party(shape), &state.shapes[shape]));
        }
    }
}

impl Castable for Past<'_> {
    fn cast_each(&self, cast: &mut Cast<'_>, filter: Filter) {
        let state = self.scene.state;
        self.scene.cast_where(cast, filter, |shape| !state.bodies[state.shapes[shape].links.body].has(REWINDABLE));
        cast.aim();
        for pose in state.history.row(self.step) {
            let (position, angle) = self.interpolate(pose);
            let rotation = Unit::from_angle(angle);
            let locate = |point: Vec2| position.plus(rotation.rotate(point));
            self.for_each_shape(pose.body(), |party, shape| {
                if filter.admits(shape.layers, shape.flags, party.body) {
                    let (hull, center) = (&shape.hull, locate(shape.hull.center));
                    let bounds = hull.bounds(center, rotation).grown(SPECULATIVE_DISTANCE / 2);
                    cast.test(&bounds, &Placed::new(hull, rotation, &Vec2::ZERO, &position, center), || party);
                }
            });
        }
    }
}
