//! Ray casts and shape casts against a world.

use core::cell::{Cell, RefCell};

use super::Scene;
use super::found::{Ranked, Results};
use super::resting::{MAX_RESTING_DEPTH, RestingPlanes};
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

    /// Prepares a cast. For a shape, a first pass of length zero collects the planes that it rests on.
    fn begin_cast<'m>(&self, mover: &'m Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Cast<'m> {
        let mut cast = Cast::new(mover, origin);
        if !mover.is_point() {
            self.cast_each(&cast, filter, |_| Fx::MAX);
        }
        (cast.path, cast.is_collecting) = (Path::new(travel), false);
        cast.resting.get_mut().follow(&cast.path);
        cast
    }

    fn cast_nearest(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        let mut found = Found::<Hit, 1>::new();
        self.cast_each(&self.begin_cast(mover, origin, travel, filter), filter, |hit| {
            found.offer(hit, Hit::rank);
            found[0].distance
        });
        found.first().copied()
    }

    fn cast_all<R: Results<Hit>>(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> R {
        R::gather(|report| {
            self.cast_each(&self.begin_cast(mover, origin, travel, filter), filter, |hit| {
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
    resting: RefCell<RestingPlanes>,
    /// Whether `test` adds to `resting` instead of casting.
    is_collecting: bool,
}

impl<'m> Cast<'m> {
    fn new(mover: &'m Convex, origin: Vec2) -> Self {
        Self {
            mover,
            own: mover.bounds(),
            origin,
            path: Path::new(Vec2::ZERO),
            max_distance: Cell::new(Fx::MAX),
            resting: RefCell::new(RestingPlanes::new()),
            is_collecting: true,
        }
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
        if self.is_collecting {
            return self.resting.borrow_mut().add(mover, &target, MAX_RESTING_DEPTH);
        }
        let Some(impact) = path.after(skipped).cast(mover, &target) else { return };
        let Some(impact) = self.resting.borrow().filter(&path, mover, &target, impact) else { return };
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
