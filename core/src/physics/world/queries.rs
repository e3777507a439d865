//! The public queries, which forward to [`Scene`].

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::geometry::Convex;
use crate::physics::collide::sensors;
use crate::physics::query::Scene;
use crate::physics::query::cast::Castable;
use crate::{Angle, BodyId, Contact, Error, Filter, Found, Fx, Hit, Party, Past, Shape, ShapeId, Vec2, World};

impl World<'_> {
    #[inline]
    pub(in crate::physics) fn scene(&self) -> Scene<'_> {
        Scene { state: &self.state, broad_phase: &self.broad_phase }
    }

    /// The first shape on the line from `origin` to `origin + travel`. Of two as near, the one with the lower index.
    ///
    /// A ray that starts inside a shape hits it at distance zero. One that starts on a surface and leaves it does not.
    pub fn cast_ray(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        self.scene().cast_nearest(&Convex::POINT, origin, travel, filter)
    }

    /// Every shape that [`cast_ray`](Self::cast_ray) could hit, once each, by distance and then by index.
    #[cfg(feature = "alloc")]
    pub fn cast_ray_vec(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Vec<Hit> {
        self.scene().cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// The first `N` hits of [`cast_ray_vec`](Self::cast_ray_vec), without allocating.
    pub fn cast_ray_all<const N: usize>(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Found<Hit, N> {
        self.scene().cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// As [`cast_ray`](Self::cast_ray), for a shape that moves without turning. Only its outline, offset and angle
    /// count. They are refused if a static body could not have them.
    ///
    /// A shape that rests on a surface, touching it or up to 7.5 mm inside it, hits that surface only by heading into
    /// it. That includes other shapes which continue the surface, such as the next tiles of a floor.
    pub fn cast_shape(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Option<Hit>, Error> {
        Ok(self.scene().cast_nearest(&shape.to_convex()?, origin, travel, filter))
    }

    /// Every shape that [`cast_shape`](Self::cast_shape) could hit, once each, by distance and then by index.
    #[cfg(feature = "alloc")]
    pub fn cast_shape_vec(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Vec<Hit>, Error> {
        Ok(self.scene().cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    /// The first `N` hits of [`cast_shape_vec`](Self::cast_shape_vec), without allocating.
    pub fn cast_shape_all<const N: usize>(
        &self,
        shape: Shape,
        origin: Vec2,
        travel: Vec2,
        filter: Filter,
    ) -> Result<Found<Hit, N>, Error> {
        Ok(self.scene().cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    /// Every shape that holds `point` or has it on its surface, in order of index.
    #[cfg(feature = "alloc")]
    pub fn overlap_point_vec(&self, point: Vec2, filter: Filter) -> Vec<Party> {
        self.scene().touching_point(point, filter)
    }

    /// The first `N` shapes of [`overlap_point_vec`](Self::overlap_point_vec), without allocating.
    pub fn overlap_point<const N: usize>(&self, point: Vec2, filter: Filter) -> Found<Party, N> {
        self.scene().touching_point(point, filter)
    }

    /// Every shape whose outline touches the upright box between two opposite corners, in order of index.
    #[cfg(feature = "alloc")]
    pub fn overlap_box_vec(&self, corner: Vec2, opposite: Vec2, filter: Filter) -> Vec<Party> {
        self.scene().touching_box(corner, opposite, filter)
    }

    /// The first `N` shapes of [`overlap_box_vec`](Self::overlap_box_vec), without allocating.
    pub fn overlap_box<const N: usize>(&self, corner: Vec2, opposite: Vec2, filter: Filter) -> Found<Party, N> {
        self.scene().touching_box(corner, opposite, filter)
    }

    /// Every shape that touches `shape` when it is at `position`, in order of index. Only its outline, offset and angle
    /// count. They are refused if a static body could not have them.
    #[cfg(feature = "alloc")]
    pub fn overlap_shape_vec(&self, shape: Shape, position: Vec2, filter: Filter) -> Result<Vec<Party>, Error> {
        self.scene().touching_shape(shape, position, filter)
    }

    /// The first `N` shapes of [`overlap_shape_vec`](Self::overlap_shape_vec), without allocating.
    pub fn overlap_shape<const N: usize>(
        &self,
        shape: Shape,
        position: Vec2,
        filter: Filter,
    ) -> Result<Found<Party, N>, Error> {
        self.scene().touching_shape(shape, position, filter)
    }

    /// The shape nearest to `point`, if any is within `range`, which is held to 10,000 km. Of two as near, the one with
    /// the lower index. A shape that holds the point is at distance zero.
    pub fn nearest(&self, point: Vec2, range: Fx, filter: Filter) -> Option<Hit> {
        self.scene().nearest(point, range, filter)
    }

    /// What a body touched in the last step, in order of the other shape's index and then its own.
    ///
    /// Only a pair with a dynamic body has a contact. It lasts while the bodies sleep.
    #[cfg(feature = "alloc")]
    pub fn contacts_vec(&self, body: BodyId) -> Result<Vec<Contact>, Error> {
        Ok(self.scene().contacts(self.state.body_index(body)?))
    }

    /// The first `N` of [`contacts_vec`](Self::contacts_vec), without allocating.
    pub fn contacts<const N: usize>(&self, body: BodyId) -> Result<Found<Contact, N>, Error> {
        Ok(self.scene().contacts(self.state.body_index(body)?))
    }

    /// The contact that a dynamic body stands on, if any: the most level one, on a slope of up to 50°.
    ///
    /// Down is where gravity pulls the body, or -y if it does not.
    pub fn ground(&self, body: BodyId) -> Result<Option<Contact>, Error> {
        let pull = self.gravity() * self.body(body)?.gravity_scale();
        self.ground_toward(
            body,
            if pull == Vec2::ZERO { -Vec2::Y } else { pull },
            Angle::from_degrees(Fx::from_int(50)),
        )
    }

    /// As [`ground`](Self::ground), for any direction and steepest slope. With `down` to one side, it finds a wall.
    pub fn ground_toward(&self, body: BodyId, down: Vec2, max_slope: Angle) -> Result<Option<Contact>, Error> {
        self.scene().ground(self.state.body_index(body)?, down, max_slope)
    }

    /// The force with which a body was squeezed from opposite sides in the last step, in newtons.
    ///
    /// It is zero for a body that is pushed from one side alone, however hard, and for one under a load it is that load's
    /// weight.
    pub fn crush_force(&self, body: BodyId) -> Result<Fx, Error> {
        Ok(self.scene().crush_force(self.state.body_index(body)?))
    }

    /// The shapes that were inside a sensor after the last step and still exist, in order of index.
    pub fn visitors(&self, sensor: ShapeId) -> Result<impl Iterator<Item = ShapeId>, Error> {
        let (state, sensor) = (&self.state, self.state.shape_index(sensor)?);
        let from = &state.overlaps[state.overlaps.partition_point(|overlap| overlap.sensor < sensor)..];
        let own = from.iter().take_while(move |overlap| overlap.sensor == sensor);
        Ok(own.filter(|&&overlap| !sensors::was_removed(state, overlap)).map(|overlap| state.shape_id(overlap.visitor)))
    }

    /// The world as it was `fraction` of the way, from 0 to 1, from when it had taken `step` steps to the next.
    ///
    /// Bodies move between two steps as a [`View`](crate::view::View) draws them: in a straight line, unless they
    /// spawned or teleported, in which case they are already at the later pose. A moment in the future, or further
    /// back than [`Capacity::history`](crate::Capacity::history) allows, is refused.
    pub fn past(&self, step: u64, fraction: Fx) -> Result<Past<'_>, Error> {
        self.scene().past(step, fraction)
    }

    /// Takes the rewindable bodies as they now are for the history of the present step.
    ///
    /// [`step`](Self::step) ends with this. Call it again if bodies were then moved, added, reshaped or removed before
    /// they were drawn.
    #[inline]
    pub fn record_poses(&mut self) {
        self.state.record_poses();
    }
}
