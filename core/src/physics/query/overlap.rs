//! Overlap tests.

use super::Scene;
use super::found::Results;
use crate::geometry::{Bounds, Convex};
use crate::{Error, Filter, Party, Shape, Vec2};

impl Scene<'_> {
    pub(crate) fn touching_point<R: Results<Party>>(&self, point: Vec2, filter: Filter) -> R {
        self.overlap(Bounds::point(point), filter, |shape| self.touches(shape, &Convex::POINT, point))
    }

    pub(crate) fn touching_box<R: Results<Party>>(&self, corner: Vec2, opposite: Vec2, filter: Filter) -> R {
        let area = Bounds::point(corner).union(Bounds::point(opposite));
        self.overlap(area, filter, |shape| self.touches_box(shape, &area))
    }

    pub(crate) fn touching_shape<R: Results<Party>>(
        &self,
        shape: Shape,
        position: Vec2,
        filter: Filter,
    ) -> Result<R, Error> {
        let probe = shape.to_convex()?;
        Ok(self.overlap(probe.bounds().moved(position), filter, |shape| self.touches(shape, &probe, position)))
    }

    /// The shapes in `area` that `touches` accepts.
    fn overlap<R: Results<Party>>(&self, area: Bounds, filter: Filter, touches: impl Fn(u32) -> bool) -> R {
        R::gather(|report| {
            self.for_each_candidate(&area, filter.layers(), &mut |shape| {
                if filter.sees(self, shape) && touches(shape) {
                    report(self.state.party(shape));
                }
            });
        })
    }

    /// Whether a shape touches `probe`, which is measured from `origin`.
    fn touches(&self, shape: u32, probe: &Convex, origin: Vec2) -> bool {
        let target = self.placed(shape).seen_from(origin);
        if let Some((center, radius)) = probe.as_disc()
            && let Some(vicinity) = target.vicinity(center)
            && vicinity.is_within(radius) != vicinity.is_beyond(radius)
        {
            return vicinity.is_within(radius);
        }
        let target = target.convex();
        target.separation(probe).distance <= target.tolerance(probe)
    }

    fn touches_box(&self, shape: u32, area: &Bounds) -> bool {
        // Only the part near the shape is tested, so that the box may have any size.
        let near = &self.proxy(shape).bounds;
        let min = Vec2::new(area.min.x.max(near.min.x), area.min.y.max(near.min.y));
        let max = Vec2::new(area.max.x.min(near.max.x), area.max.y.min(near.max.y));
        Bounds { min, max } == *near
            || self.touches(shape, &Convex::rect(Bounds { min: Vec2::ZERO, max: max - min }), min)
    }
}
