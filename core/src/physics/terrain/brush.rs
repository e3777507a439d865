//! A shape in a terrain's units, to be scanned into the chunks that it touches.

use super::lattice::{Area, Lattice, Point, area_around, scaled};
use super::raster::Raster;
use crate::geometry::Hull;
use crate::math::Unit;
use crate::{Fx, MAX_POLYGON_POINTS, Vec2};

/// Rounding can open a crack of this many units between two shapes that abut, which must not swallow a sample.
const SLACK: i64 = 1;
/// More than slack and rounding together can move what is painted, in units.
const ROUNDING: i64 = 8;

/// A convex core, with a radius around it.
#[derive(Clone)]
pub(super) struct Brush {
    core: heapless::Vec<Point, MAX_POLYGON_POINTS>,
    radius: i64,
    pub(super) area: Area,
}

impl Brush {
    /// `hull` grown by `margin`. `place` takes its points to the frame of the terrain's body.
    pub(super) fn new(lattice: &Lattice, hull: &Hull, margin: Fx, place: impl Fn(Vec2) -> Vec2) -> Self {
        let points = hull.points[..hull.len()].iter();
        let core: heapless::Vec<_, _> = points.map(|&point| lattice.to_units(place(hull.center + point))).collect();
        let radius = lattice.length_in_units(hull.radius + margin);
        Self { area: area_around(core.iter().copied(), radius + SLACK), core, radius }
    }

    /// Bounds on `x` for what it paints from the height `bottom` to `top`, unless that is nothing.
    pub(super) fn span_between(&self, bottom: i64, top: i64) -> Option<[i64; 2]> {
        let margin = self.radius + ROUNDING;
        let (bottom, top) = (bottom - margin, top + margin);
        let edges = self.core.iter().zip(self.core.iter().cycle().skip(1));
        let edges = edges.map(|(&from, &to)| if from[1] <= to[1] { [from, to] } else { [to, from] });
        let clipped = edges.filter(|[low, high]| low[1] <= top && high[1] >= bottom).flat_map(|[low, high]| {
            let at = |y: i64| low[0] + scaled(high[0] - low[0], y - low[1], high[1] - low[1]);
            [if low[1] < bottom { at(bottom) } else { low[0] }, if high[1] > top { at(top) } else { high[0] }]
        });
        clipped.map(|x| [x - margin, x + margin]).reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
    }

    pub(super) fn paint(&self, raster: &mut Raster) {
        if !raster.touches(self.area) {
            return;
        }
        if self.core.len() > 2 {
            raster.add_polygon(&self.core, SLACK);
        }
        if self.radius == 0 {
            return;
        }
        for (&from, &to) in self.core.iter().zip(self.core.iter().cycle().skip(1)) {
            raster.add_disc(from, self.radius);
            if let Some((normal, _)) = Unit::along(to[1] - from[1], from[0] - to[0]) {
                let out = [normal.x, normal.y].map(|part| scaled(part.into(), self.radius, Unit::X.x.into()));
                let moved = |[x, y]: Point| [x + out[0], y + out[1]];
                raster.add_polygon(&[from, moved(from), moved(to), to], SLACK);
            }
        }
    }
}
