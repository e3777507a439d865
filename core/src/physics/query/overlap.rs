//! Overlap tests and the nearest-shape query.

use super::Scene;
use super::found::{Ranked, Results};
use crate::geometry::{Bounds, Convex};
use crate::{Error, Filter, Found, Fx, Hit, Party, Shape, Vec2};

/// Further than any two shapes can be from each other.
const MAX_RANGE: Fx = Fx::from_int(10_000_000);

/// `bounds` moved to `origin`, which may be anywhere.
fn translated(bounds: Bounds, origin: Vec2) -> Bounds {
    Bounds { min: origin + bounds.min, max: origin + bounds.max }
}

impl Scene<'_> {
    /// See `World::nearest`.
    pub(crate) fn nearest(&self, point: Vec2, range: Fx, filter: Filter) -> Option<Hit> {
        let range = range.clamp(Fx::ZERO, MAX_RANGE);
        let (mut found, max_distance) = (Found::<Hit, 1>::new(), core::cell::Cell::new(range));
        // A shape's box has a margin that is far more than rounding, so a culled shape could not have been the nearest.
        let is_near =
            |bounds: &Bounds| translated(Bounds::point(Vec2::ZERO).grown(max_distance.get()), point).overlaps(bounds);
        self.for_each_candidate(is_near, |shape| {
            if !filter.sees(self, shape) {
                return;
            }
            let center = self.broad_phase.proxies[shape as usize].center;
            let (target, probe) = (self.state.convex(shape, center), Convex::POINT.moved(point - center));
            let separation = target.separation(&probe);
            let surface = center + target.facing_point(&probe, separation.normal);
            let distance = if separation.distance > Fx::ZERO { surface.distance(point) } else { Fx::ZERO };
            if distance <= max_distance.get() {
                let (target, normal) = (self.state.party(shape), separation.normal.to_vec2());
                found.offer(Hit { target, point: surface, normal, distance, fraction: distance / range }, Hit::rank);
                max_distance.set(distance);
            }
        });
        found.first().copied()
    }

    pub(crate) fn touching_point<R: Results<Party>>(&self, point: Vec2, filter: Filter) -> R {
        self.overlap(Bounds::point(point), filter, |_| (Convex::POINT, point))
    }

    pub(crate) fn touching_box<R: Results<Party>>(&self, corner: Vec2, opposite: Vec2, filter: Filter) -> R {
        let area = Bounds::point(corner).union(Bounds::point(opposite));
        // Only the part near each shape is tested, so that the box may have any size.
        self.overlap(area, filter, |near| {
            let min = Vec2::new(area.min.x.max(near.min.x), area.min.y.max(near.min.y));
            let max = Vec2::new(area.max.x.min(near.max.x), area.max.y.min(near.max.y));
            (Convex::rect(Bounds { min: Vec2::ZERO, max: max - min }), min)
        })
    }

    pub(crate) fn touching_shape<R: Results<Party>>(
        &self,
        shape: Shape,
        position: Vec2,
        filter: Filter,
    ) -> Result<R, Error> {
        let probe = shape.to_convex()?;
        Ok(self.overlap(translated(probe.bounds(), position), filter, |_| (probe, position)))
    }

    /// `probe` gives the outline to test a shape against, and its origin, from the box around that shape.
    fn overlap<R: Results<Party>>(&self, area: Bounds, filter: Filter, probe: impl Fn(&Bounds) -> (Convex, Vec2)) -> R {
        let touches = |shape: u32| {
            let (probe, origin) = probe(&self.broad_phase.proxies[shape as usize].bounds);
            let target = self.state.convex(shape, origin);
            target.separation(&probe).distance <= target.tolerance(&probe)
        };
        R::gather(|report| {
            self.for_each_candidate(
                |bounds| bounds.overlaps(&area),
                |shape| {
                    if filter.sees(self, shape) && touches(shape) {
                        report(self.state.party(shape));
                    }
                },
            );
        })
    }
}
