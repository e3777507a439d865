//! The nearest-shape query: a walk that goes nearest first, and shrinks its range to each shape that it finds.

use super::Scene;
use crate::geometry::{Bounds, Convex};
use crate::math::Unit;
use crate::physics::collide::tree::PointProbe;
use crate::{Filter, Fx, Hit, Vec2};

/// Further than any two shapes can be from each other.
const MAX_RANGE: Fx = Fx::from_int(10_000_000);

/// The point of a shape that is nearest to another point.
#[derive(Clone, Copy)]
struct Closest {
    distance: Fx,
    surface: Vec2,
    normal: Unit,
}

impl Scene<'_> {
    /// See `World::nearest`.
    pub(crate) fn nearest(&self, point: Vec2, range: Fx, filter: Filter) -> Option<Hit> {
        let range = range.clamp(Fx::ZERO, MAX_RANGE);
        let (mut best, mut rank) = (None, (range, u32::MAX));
        // A shape's box has a margin that is far more than rounding, so a culled shape could not have been the nearest.
        self.broad_phase.neighbours.trees.nearest_first(
            &PointProbe::new(point),
            filter.layers(),
            range,
            &mut |shape| {
                if filter.sees(self, shape)
                    && let Some(closest) = self.closest(shape, point, rank.0)
                    && (closest.distance, shape) < rank
                {
                    (best, rank) = (Some(closest), (closest.distance, shape));
                }
                rank.0
            },
        );
        let (Closest { distance, surface, normal }, target) = (best?, self.state.party(rank.1));
        Some(Hit { target, point: surface, normal: normal.to_vec2(), distance, fraction: distance / range })
    }

    /// It may give `None` for a shape that is further than `range`.
    #[inline(always)]
    fn closest(&self, shape: u32, point: Vec2, range: Fx) -> Option<Closest> {
        let (proxy, target) = (self.proxy(shape), self.placed(shape));
        if !proxy.bounds.grown(range).overlaps(&Bounds::point(point)) {
            return None;
        }
        let (target, offset) = (target.seen_from(proxy.center), point.minus(proxy.center));
        let vicinity = target.vicinity(offset);
        if vicinity.is_some_and(|vicinity| vicinity.is_beyond(range)) {
            return None;
        }
        let (separation, surface) = match vicinity.and_then(|vicinity| target.facet(vicinity, offset)) {
            Some(facet) => (facet.separation(offset, Fx::ZERO), facet.facing_point(offset, Vec2::ZERO)),
            None => {
                let (target, probe) = (target.convex(), Convex::POINT.moved(offset));
                let separation = target.separation(&probe);
                (separation, target.facing_point(&probe, separation.normal))
            }
        };
        let distance = if separation.distance > Fx::ZERO { surface.distance(offset) } else { Fx::ZERO };
        Some(Closest { distance, surface: proxy.center.plus(surface), normal: separation.normal })
    }
}
