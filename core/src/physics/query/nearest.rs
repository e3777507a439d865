//! The nearest-shape query: a walk that goes nearest first, and shrinks its range to each shape that it finds.

use super::Scene;
use crate::geometry::{Bounds, Convex, Placed, Separation, Vicinity};
use crate::math::lanes::prefetch;
use crate::physics::collide::tree::PointProbe;
use crate::{Filter, Fx, Hit, Vec2};

/// Further than any two shapes can be from each other.
pub(super) const MAX_RANGE: Fx = Fx::from_int(10_000_000);

impl Scene<'_> {
    /// See `World::nearest`.
    pub(crate) fn nearest(&self, point: Vec2, range: Fx, filter: Filter) -> Option<Hit> {
        let (trees, range) = (&self.broad_phase.neighbours.trees, range.clamp(Fx::ZERO, MAX_RANGE));
        let mut best = (range, u32::MAX);
        // A shape's box has a margin that is far more than rounding, so a culled shape could not have been the nearest.
        trees.nearest_first(&PointProbe::new(point), filter.layers(), range, &mut |shape| {
            prefetch(&self.state.shapes[shape].hull.radius);
            if filter.sees(self, shape)
                && let Some(distance) = self.distance(shape, point, best.0)
            {
                best = best.min((distance, shape));
            }
            best.0
        });
        let (distance, shape) = Some(best).filter(|best| best.1 != u32::MAX)?;
        let center = self.proxy(shape).center;
        let (target, offset) = (self.placed(shape).seen_from(center), point.minus(center));
        let (separation, surface) = closest(&target, offset, target.vicinity(offset));
        let (target, normal) = (self.state.party(shape), separation.normal.to_vec2());
        Some(Hit { target, point: center.plus(surface), normal, distance, fraction: distance / range })
    }

    /// How far a shape is from `point`. It may give `None` for one that is further than `range`.
    #[inline(always)]
    pub(super) fn distance(&self, shape: u32, point: Vec2, range: Fx) -> Option<Fx> {
        let (proxy, target) = (self.proxy(shape), self.placed(shape));
        if !proxy.bounds.grown(range).overlaps(&Bounds::point(point)) {
            return None;
        }
        let (target, offset) = (target.seen_from(proxy.center), point.minus(proxy.center));
        if let Some(radius) = target.disc_radius() {
            return Some((offset.length() - radius).max(Fx::ZERO));
        }
        let vicinity = target.vicinity(offset);
        if vicinity.is_some_and(|vicinity| vicinity.is_beyond(range)) {
            return None;
        }
        let (separation, surface) = closest(&target, offset, vicinity);
        Some(if separation.distance > Fx::ZERO { surface.distance(offset) } else { Fx::ZERO })
    }
}

/// The separation of `point` from `target`, and the nearest point of its surface.
fn closest(target: &Placed<'_>, point: Vec2, vicinity: Option<Vicinity>) -> (Separation, Vec2) {
    if let Some(facet) = vicinity.and_then(|vicinity| target.facet(vicinity, point)) {
        return (facet.separation(point, Fx::ZERO), facet.facing_point(point, Vec2::ZERO));
    }
    let (target, probe) = (target.convex(), Convex::POINT.moved(point));
    let separation = target.separation(&probe);
    (separation, target.facing_point(&probe, separation.normal))
}
