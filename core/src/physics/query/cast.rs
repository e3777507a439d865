//! Rays and moving shapes.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::cell::Cell;

use serde::{Deserialize, Serialize};

use super::{Filter, Found, Ranked, Results};
use crate::geometry::{Bounds, Convex, Path};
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

impl World<'_> {
    /// The first shape on the line from `origin` to `origin + travel`. Of two as near, the one with the lower index.
    ///
    /// A ray that starts inside a shape hits it at distance zero. One that starts on a surface and leaves it does not.
    pub fn cast_ray(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        self.cast_nearest(&Convex::POINT, origin, travel, filter)
    }

    /// Every shape that [`cast_ray`](Self::cast_ray) could hit, once each, by distance and then by index.
    #[cfg(feature = "alloc")]
    pub fn cast_ray_vec(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Vec<Hit> {
        self.cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// The first `N` hits of [`cast_ray_vec`](Self::cast_ray_vec), without allocating.
    pub fn cast_ray_all<const N: usize>(&self, origin: Vec2, travel: Vec2, filter: Filter) -> Found<Hit, N> {
        self.cast_all(&Convex::POINT, origin, travel, filter)
    }

    /// As [`cast_ray`](Self::cast_ray), for a shape that moves without turning. Only its outline, offset and angle
    /// count. They are refused if a static body could not have them.
    pub fn cast_shape(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Option<Hit>, Error> {
        Ok(self.cast_nearest(&shape.to_convex()?, origin, travel, filter))
    }

    /// Every shape that [`cast_shape`](Self::cast_shape) could hit, once each, by distance and then by index.
    #[cfg(feature = "alloc")]
    pub fn cast_shape_vec(&self, shape: Shape, origin: Vec2, travel: Vec2, filter: Filter) -> Result<Vec<Hit>, Error> {
        Ok(self.cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    /// The first `N` hits of [`cast_shape_vec`](Self::cast_shape_vec), without allocating.
    pub fn cast_shape_all<const N: usize>(
        &self,
        shape: Shape,
        origin: Vec2,
        travel: Vec2,
        filter: Filter,
    ) -> Result<Found<Hit, N>, Error> {
        Ok(self.cast_all(&shape.to_convex()?, origin, travel, filter))
    }

    /// Tests the live shapes that `sees` accepts.
    pub(in crate::physics) fn sweep_where(
        &self,
        sweep: &Sweep<'_>,
        sees: impl Fn(u32) -> bool,
        mut report: impl FnMut(Hit) -> Fx,
    ) {
        self.nominate(
            |bounds| sweep.reach(bounds).is_some(),
            |shape| {
                if sees(shape) {
                    let bounds = &self.broad_phase.proxies[shape as usize].bounds;
                    sweep.test(
                        bounds,
                        |start| self.state.convex(shape, start),
                        || self.state.party(shape),
                        &mut report,
                    );
                }
            },
        );
    }
}

/// The shapes that a cast can meet: those of the present, or of some past moment.
pub(in crate::physics) trait Scene {
    /// Reports hits in no set order. `report` returns the distance beyond which it needs no more.
    fn sweep(&self, sweep: &Sweep<'_>, filter: Filter, report: impl FnMut(Hit) -> Fx);

    fn cast_nearest(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        let mut found = Found::<Hit, 1>::new();
        self.sweep(&Sweep::new(mover, origin, travel), filter, |hit| {
            found.offer(hit, Hit::rank);
            found[0].distance
        });
        found.first().copied()
    }

    fn cast_all<R: Results<Hit>>(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> R {
        R::gather(|report| {
            self.sweep(&Sweep::new(mover, origin, travel), filter, |hit| {
                report(hit);
                Fx::MAX
            });
        })
    }
}

impl Scene for World<'_> {
    fn sweep(&self, sweep: &Sweep<'_>, filter: Filter, report: impl FnMut(Hit) -> Fx) {
        self.sweep_where(sweep, |shape| filter.sees(self, shape), report);
    }
}

/// One cast under way.
pub(in crate::physics) struct Sweep<'m> {
    mover: &'m Convex,
    /// Around the mover, at the origin.
    own: Bounds,
    origin: Vec2,
    path: Path,
    /// No hit beyond this distance is wanted.
    needed: Cell<Fx>,
}

impl<'m> Sweep<'m> {
    fn new(mover: &'m Convex, origin: Vec2, travel: Vec2) -> Self {
        Self { mover, own: mover.bounds(), origin, path: Path::new(travel), needed: Cell::new(Fx::MAX) }
    }

    /// If a wanted hit may lie within `bounds`, a distance before which it does not.
    #[inline]
    fn reach(&self, bounds: &Bounds) -> Option<i128> {
        self.path.reaches(self.origin, &self.own, bounds).filter(|&at| Fx::saturate(at) <= self.needed.get())
    }

    /// Reports any hit on the shape within `bounds`. `convex` gives its outline, measured from a point near it.
    pub(in crate::physics) fn test(
        &self,
        bounds: &Bounds,
        convex: impl FnOnce(Vec2) -> Convex,
        party: impl FnOnce() -> Party,
        report: impl FnOnce(Hit) -> Fx,
    ) {
        let Self { mover, origin, path, .. } = *self;
        let Some(earliest) = self.reach(bounds) else { return };
        let skipped = earliest - earliest % STRIDE;
        let start = path.point(origin, skipped);
        let target = convex(start);
        let Some(impact) = path.after(skipped).cast(mover, &target) else { return };
        let moved = path.point(Vec2::ZERO, impact.distance);
        // Rounding at a sharp corner must not put a hit ahead of the box by which it could have been passed over.
        let distance = (skipped + impact.distance).max(earliest);
        self.needed.set(report(Hit {
            target: party(),
            point: start + moved + target.moved(-moved).facing_point(mover, impact.normal),
            normal: impact.normal.to_vec2(),
            distance: Fx::saturate(distance),
            fraction: path.fraction(distance),
        }));
    }
}
