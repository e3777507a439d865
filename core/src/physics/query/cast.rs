//! Ray casts and shape casts against a world.

use core::cell::Cell;

use super::Scene;
use super::found::{Ranked, Results};
use crate::geometry::{Bounds, Convex, Path};
use crate::{Filter, Found, Fx, Hit, Party, Vec2};

/// 1,024 m. A distant shape is tested from a multiple of this along the path, which keeps `Convex` coordinates small.
const REBASE_STEP: i128 = 1 << (Fx::FRACTION_BITS + 10);

impl Scene<'_> {
    /// Runs a cast against the live shapes that `sees` accepts.
    pub(crate) fn cast_where(&self, cast: &Cast<'_>, sees: impl Fn(u32) -> bool, mut report: impl FnMut(Hit) -> Fx) {
        self.for_each_candidate(
            |bounds| cast.first_reach(bounds).is_some(),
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

/// One cast in progress.
pub(crate) struct Cast<'m> {
    mover: &'m Convex,
    /// The mover's bounds, relative to `origin`.
    own: Bounds,
    origin: Vec2,
    path: Path,
    /// No hit beyond this distance is wanted.
    max_distance: Cell<Fx>,
}

impl<'m> Cast<'m> {
    fn new(mover: &'m Convex, origin: Vec2, travel: Vec2) -> Self {
        Self { mover, own: mover.bounds(), origin, path: Path::new(travel), max_distance: Cell::new(Fx::MAX) }
    }

    /// A lower bound on the distance to a hit within `bounds`, or `None` if no wanted hit can lie there.
    #[inline]
    fn first_reach(&self, bounds: &Bounds) -> Option<i128> {
        self.path.first_reach(self.origin, &self.own, bounds).filter(|&at| Fx::saturate(at) <= self.max_distance.get())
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
        let Some(earliest) = self.first_reach(bounds) else { return };
        let skipped = earliest - earliest % REBASE_STEP;
        let start = path.point(origin, skipped);
        let target = convex(start);
        let Some(impact) = path.after(skipped).cast(mover, &target) else { return };
        let moved = path.point(Vec2::ZERO, impact.distance);
        // Rounding at a sharp corner must not put a hit before `earliest`, or culling would depend on the visiting order.
        let distance = (skipped + impact.distance).max(earliest);
        self.max_distance.set(report(Hit {
            target: party(),
            point: start + moved + target.moved(-moved).facing_point(mover, impact.normal),
            normal: impact.normal.to_vec2(),
            distance: Fx::saturate(distance),
            fraction: path.fraction(distance),
        }));
    }
}
