//! Rays and moving shapes.

use core::cell::Cell;

use super::Scene;
use super::found::Ranked;
use super::found::Results;
use crate::geometry::{Bounds, Convex, Path};
use crate::{Filter, Found, Fx, Hit, Party, Vec2};

/// A far shape is tested from a point of the path that is a multiple of this, 1,024 m, along it.
const STRIDE: i128 = 1 << (Fx::FRACTION_BITS + 10);

impl Scene<'_> {
    /// Tests the live shapes that `sees` accepts.
    pub(crate) fn cast_where(&self, cast: &Cast<'_>, sees: impl Fn(u32) -> bool, mut report: impl FnMut(Hit) -> Fx) {
        self.nominate(
            |bounds| cast.reach(bounds).is_some(),
            |shape| {
                if sees(shape) {
                    let bounds = &self.broad_phase.proxies[shape as usize].bounds;
                    cast.test(bounds, |start| self.state.convex(shape, start), || self.state.party(shape), &mut report);
                }
            },
        );
    }
}

/// The shapes that a cast can meet: those of the present, or of some past moment.
pub(crate) trait Castable {
    /// Reports hits in no set order. `report` returns the distance beyond which it needs no more.
    fn cast_each(&self, cast: &Cast<'_>, filter: Filter, report: impl FnMut(Hit) -> Fx);

    fn cast_nearest(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        let mut found = Found::<Hit, 1>::new();
        self.cast_each(&Cast::new(mover, origin, travel), filter, |hit| {
            found.offer(hit, Hit::rank);
            found[0].distance
        });
        found.first().copied()
    }

    fn cast_all<R: Results<Hit>>(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> R {
        R::gather(|report| {
            self.cast_each(&Cast::new(mover, origin, travel), filter, |hit| {
                report(hit);
                Fx::MAX
            });
        })
    }
}

impl Castable for Scene<'_> {
    fn cast_each(&self, cast: &Cast<'_>, filter: Filter, report: impl FnMut(Hit) -> Fx) {
        self.cast_where(cast, |shape| filter.sees(self, shape), report);
    }
}

/// One cast under way.
pub(crate) struct Cast<'m> {
    mover: &'m Convex,
    /// Around the mover, at the origin.
    own: Bounds,
    origin: Vec2,
    path: Path,
    /// No hit beyond this distance is wanted.
    needed: Cell<Fx>,
}

impl<'m> Cast<'m> {
    fn new(mover: &'m Convex, origin: Vec2, travel: Vec2) -> Self {
        Self { mover, own: mover.bounds(), origin, path: Path::new(travel), needed: Cell::new(Fx::MAX) }
    }

    /// If a wanted hit may lie within `bounds`, a distance before which it does not.
    #[inline]
    fn reach(&self, bounds: &Bounds) -> Option<i128> {
        self.path.reaches(self.origin, &self.own, bounds).filter(|&at| Fx::saturate(at) <= self.needed.get())
    }

    /// Reports any hit on the shape within `bounds`. `convex` gives its outline, measured from a point near it.
    pub(crate) fn test(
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
