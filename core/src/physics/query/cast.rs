//! Ray casts and shape casts against a world.

use super::Scene;
use super::found::{Ranked, Results};
use super::resting::{MAX_RESTING_DEPTH, RestingPlanes};
use crate::geometry::{Approach, Bounds, Convex, Impact, Path, Placed, SLOP};
use crate::physics::collide::tree::PathProbe;
use crate::{Filter, Fx, Hit, Party, Vec2, fx};

/// A distant shape is tested from a multiple of this along the path, which keeps `Convex` coordinates small.
const REBASE_STEP: Fx = fx!(1_024);

impl Scene<'_> {
    /// The first shape on a ray, of those that `filter` sees and `accept` takes.
    pub(super) fn cast_ray_where(
        &self,
        origin: Vec2,
        travel: Vec2,
        filter: Filter,
        accept: &dyn Fn(u32) -> bool,
    ) -> Option<Hit> {
        let mut cast = Cast::new(&Convex::POINT, origin, travel, None);
        self.cast_where(&mut cast, filter, accept);
        cast.first
    }

    /// Where a ray meets one live shape.
    pub(super) fn cast_ray_at(&self, shape: u32, origin: Vec2, travel: Vec2) -> Option<Hit> {
        let mut cast = Cast::new(&Convex::POINT, origin, travel, None);
        cast.aim();
        cast.test(&self.proxy(shape).bounds, &self.placed(shape), || self.state.party(shape));
        cast.first
    }

    /// Runs a cast against the live shapes that `filter` sees and `accept` takes.
    #[inline]
    pub(super) fn cast_where(&self, cast: &mut Cast<'_>, filter: Filter, accept: impl Fn(u32) -> bool) {
        let trees = &self.broad_phase.neighbours.trees;
        let travel = if cast.pass == Pass::Collect { Vec2::ZERO } else { cast.travel };
        let probe = PathProbe::new(trees, &cast.own, cast.origin, travel);
        trees.nearest_first(&probe, filter.layers(), cast.max_fraction, &mut |shape| {
            self.prefetch(shape);
            cast.aim();
            self.prefetch_body(shape);
            if filter.sees(self, shape) && accept(shape) {
                cast.test(&self.proxy(shape).bounds, &self.placed(shape), || self.state.party(shape));
            }
            cast.max_fraction
        });
    }
}

/// The shapes that a cast can meet: those of the present, or of some past moment.
pub(crate) trait Castable {
    /// Tests, in no set order, every shape that the cast may want.
    fn cast_each(&self, cast: &mut Cast<'_>, filter: Filter);

    /// Collects the planes that the mover rests on, and then casts it.
    fn cast_resting(&self, cast: &mut Cast<'_>, filter: Filter) {
        (cast.pass, cast.max_fraction, cast.first) = (Pass::Collect, Fx::ONE, None);
        if !cast.mover.is_point() {
            self.cast_each(cast, filter);
            cast.aim();
            cast.resting.follow(&cast.path);
        }
        cast.pass = Pass::Final;
        self.cast_each(cast, filter);
    }

    fn cast_nearest(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> Option<Hit> {
        let mut cast = Cast::new(mover, origin, travel, None);
        self.cast_each(&mut cast, filter);
        if cast.pass == Pass::Collect {
            self.cast_resting(&mut cast, filter);
        }
        cast.first
    }

    fn cast_all<R: Results<Hit>>(&self, mover: &Convex, origin: Vec2, travel: Vec2, filter: Filter) -> R {
        R::gather(|report| self.cast_resting(&mut Cast::new(mover, origin, travel, Some(report)), filter))
    }
}

impl Castable for Scene<'_> {
    fn cast_each(&self, cast: &mut Cast<'_>, filter: Filter) {
        self.cast_where(cast, filter, |_| true);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Casts a shape as if it rested on nothing, as most do. If it does rest, this stops and gives way to `Collect`.
    Hopeful,
    /// Adds to `resting` instead of casting.
    Collect,
    Final,
}

/// One cast in progress.
pub(crate) struct Cast<'m> {
    mover: &'m Convex,
    /// The mover's bounds, relative to `origin`.
    own: Bounds,
    origin: Vec2,
    travel: Vec2,
    /// The path of `travel`, or of length zero until `aim` is called.
    path: Path,
    pass: Pass,
    resting: RestingPlanes,
    /// Where every hit goes, if all are wanted. Otherwise `first` keeps the best so far.
    report: Option<&'m mut dyn FnMut(Hit)>,
    first: Option<Hit>,
    /// No hit beyond this share of the path is wanted, and none at all if it is negative.
    max_fraction: Fx,
}

impl<'m> Cast<'m> {
    #[inline]
    fn new(mover: &'m Convex, origin: Vec2, travel: Vec2, report: Option<&'m mut dyn FnMut(Hit)>) -> Self {
        Self {
            mover,
            own: mover.bounds(),
            origin,
            travel,
            path: Path::new(Vec2::ZERO),
            pass: if mover.is_point() { Pass::Final } else { Pass::Hopeful },
            resting: RestingPlanes::new(),
            report,
            first: None,
            max_fraction: Fx::ONE,
        }
    }

    /// Works out the path. That is put off until there is a shape to test: many casts have none, and the rest do it while
    /// they wait for the shape's records.
    #[inline(always)]
    pub(super) fn aim(&mut self) {
        if self.path.length == 0 {
            self.path = Path::new(self.travel);
        }
    }

    /// Takes any hit on `target`, which lies within `bounds`. Both are in the world's frame. It must be aimed.
    #[inline]
    pub(super) fn test(&mut self, bounds: &Bounds, target: &Placed<'_>, party: impl FnOnce() -> Party) {
        let (distance, normal, point) = match self.shortcut(bounds, target) {
            Approach::Misses => return,
            Approach::Meets { distance, facet } if self.resting.is_empty() => {
                let moved = self.path.point(Vec2::ZERO, distance);
                (distance, facet.normal, self.origin + facet.facing_point(self.mover.points()[0], moved))
            }
            _ => match self.meet(bounds, target) {
                Some((Impact { distance, normal }, point)) => (distance, normal, point),
                None => return,
            },
        };
        let (normal, fraction) = (normal.to_vec2(), self.path.fraction(distance));
        let hit = Hit { target: party(), point, normal, distance: Fx::saturate(distance), fraction };
        if let Some(report) = &mut self.report {
            report(hit);
        } else if self.first.as_ref().is_none_or(|first| hit.rank() < first.rank()) {
            // Distances that saturate are equal, and the shape's index decides.
            let limit = if hit.distance == Fx::MAX { Fx::ONE } else { fraction };
            (self.first, self.max_fraction) = (Some(hit), self.max_fraction.min(limit));
        }
    }

    /// Whether the mover's bounds overlap `bounds` where it starts. If not, it is too far from the shape to rest on it.
    #[inline(always)]
    fn starts_in(&self, bounds: &Bounds) -> bool {
        self.own.moved(self.origin).overlaps(bounds)
    }

    /// For a ray or a disc, and a shape that is not far off.
    #[inline(always)]
    fn shortcut(&self, bounds: &Bounds, target: &Placed<'_>) -> Approach {
        let is_near = bounds.grown(REBASE_STEP).overlaps(&Bounds::point(self.origin));
        let Some((center, radius)) = self.mover.as_disc().filter(|_| is_near && self.pass != Pass::Collect) else {
            return Approach::Unsure;
        };
        let target = target.seen_from(self.origin);
        if self.own.offset(self.origin).meets(bounds) {
            let Some(vicinity) = target.vicinity(center) else { return Approach::Unsure };
            if !vicinity.is_beyond(radius + SLOP) {
                let facet = target.facet(vicinity, center).filter(|_| vicinity.is_within(radius - MAX_RESTING_DEPTH));
                return facet.map_or(Approach::Unsure, |facet| Approach::Meets { distance: 0, facet });
            }
        }
        target.approach(&self.path, center, radius)
    }

    /// The impact and its point, for any mover.
    #[inline(never)]
    fn meet(&mut self, bounds: &Bounds, target: &Placed<'_>) -> Option<(Impact, Vec2)> {
        let (mover, origin, path, starts_in) = (self.mover, self.origin, self.path, self.starts_in(bounds));
        if self.pass == Pass::Collect {
            if starts_in {
                self.resting.add(mover, &target.seen_from(origin).convex(), MAX_RESTING_DEPTH);
            }
            return None;
        }
        let earliest = path.first_reach(origin, &self.own, bounds)?;
        if self.first.as_ref().is_some_and(|first| Fx::saturate(earliest) > first.distance) {
            return None;
        }
        let skipped = earliest - earliest % i128::from(REBASE_STEP.to_bits());
        let (start, rest) = (path.point(origin, skipped), path.after(skipped));
        let target = target.seen_from(start).convex();
        let impact = if starts_in || skipped > 0 {
            let apart = target.separation(mover);
            if starts_in && self.pass == Pass::Hopeful && RestingPlanes::rests(apart, MAX_RESTING_DEPTH) {
                (self.pass, self.max_fraction) = (Pass::Collect, -Fx::ONE);
                return None;
            }
            rest.cast_from(mover, &target, apart)?
        } else {
            rest.cast_from_outside(mover, &target)?
        };
        let impact = self.resting.filter(&path, mover, &target, impact)?;
        let moved = path.point(Vec2::ZERO, impact.distance);
        let point = start + moved + target.moved(-moved).facing_point(mover, impact.normal);
        // Rounding at a sharp corner must not put a hit outside `bounds`, or culling would depend on the visiting order.
        let distance = path.first_within(origin, &self.own, bounds, (skipped + impact.distance).max(earliest))?;
        Some((Impact { distance, ..impact }, point))
    }
}
