//! Rays and moving shapes.

use core::cell::Cell;

use serde::{Deserialize, Serialize};

use super::{Filter, Found};
use crate::geometry::{Convex, Path};
use crate::{Error, Fx, Party, Shape, Vec2, World};

/// A far shape is tested from a point of the path that is a multiple of this, 1,024 m, along it.
const STRIDE: i128 = 1 << (Fx::FRACTION_BITS + 10);

/// Where a query met a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// What it met.
    pub target: Party,
    /// On the target's surface. For a query that starts inside, at the shortest way out.
    pub point: Vec2,
    /// The unit vector out of the target there.
    pub normal: Vec2,
    /// How far the query went, in metres.
    pub distance: Fx,
    /// That distance as a share of the furthest that it could go, from 0 to 1.
    pub fraction: Fx,
}

impl Hit {
    pub(super) fn rank(&self) -> (Fx, u32) {
        (self.distance, self.target.shape.index)
    }
}

impl World<'_> {
    /// The first shape on the line from `origin` to `origin + travel`. Of two as near, the one with the lower index.
    ///
    /// A ray that starts inside a shape hits it at distance zero. One that starts on a surface and leaves it does not.
    pub fn cast_ray(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        self.cast_nearest(&Convex::POINT, origin, travel, filter)
    }

    /// Every shape that [`cast_ray`](Self::cast_ray) could hit, once each, by distance and then by index.
    pub fn cast_ray_all<const N: usize>(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Found<Hit, N> {
        self.cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// As [`cast_ray`](Self::cast_ray), for a shape that moves without turning. Only its outline, offset and angle
    /// count. They are refused if a static body could not have them.
    pub fn cast_shape(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Option<Hit>, Error> {
        Ok(self.cast_nearest(&shape.to_convex()?, origin, travel, filter))
    }

    /// Every shape that [`cast_shape`](Self::cast_shape) could hit, once each, by distance and then by index.
    pub fn cast_shape_all<const N: usize>(
        &self,
        shape: Shape,
        origin: Vec2,
        travel: Vec2,
        filter: Filter,
    ) -> Result<Found<Hit, N>, Error> {
        Ok(self.cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    fn cast_nearest(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        let mut found = Found::<Hit, 1>::new();
        self.cast(mover, origin, travel, filter, |hit| {
            found.offer(hit, Hit::rank);
            found[0].distance
        });
        found.first().copied()
    }

    fn cast_all<const N: usize>(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Found<Hit, N> {
        let mut found = Found::new();
        self.cast(mover, origin, travel, filter, |hit| {
            found.offer(hit, Hit::rank);
            Fx::MAX
        });
        found
    }

    /// Reports hits in no set order. `report` returns the distance beyond which it needs no more.
    fn cast(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter, mut report: impl FnMut(Hit) -> Fx) {
        let (path, own, needed) = (Path::new(travel), mover.bounds(), Cell::new(Fx::MAX));
        let reach = |bounds: &_| path.reaches(origin, &own, bounds).filter(|&at| Fx::saturate(at) <= needed.get());
        let test = |shape: u32| {
            let earliest = reach(&self.broad_phase.proxies[shape as usize].bounds)?;
            let skipped = earliest - earliest % STRIDE;
            let start = path.point(origin, skipped);
            let target = self.convex(shape, start);
            let impact = path.after(skipped).cast(mover, &target)?;
            let moved = path.point(Vec2::ZERO, impact.distance);
            // Rounding at a sharp corner must not put a hit ahead of the box by which it could have been passed over.
            let distance = (skipped + impact.distance).max(earliest);
            Some(Hit {
                target: self.state.party(shape),
                point: start + moved + target.moved(-moved).facing_point(mover, impact.normal),
                normal: impact.normal.to_vec2(),
                distance: Fx::saturate(distance),
                fraction: path.fraction(distance),
            })
        };
        self.nominate(
            |bounds| reach(bounds).is_some(),
            |shape| {
                if let Some(hit) = filter.sees(self, shape).then(|| test(shape)).flatten() {
                    needed.set(report(hit));
                }
            },
        );
    }
}
