//! The path of one move, and the sensor crossings along it.

use crate::geometry::{Bounds, Path};
use crate::math::Unit;
use crate::physics::collide::{crossings, sensors};
use crate::physics::model::contact::Overlap;
use crate::physics::model::crossing::Side;
use crate::physics::model::shape_record::SENSOR;
use crate::{Found, Fx, Vec2, World, fx};

const MAX_POINTS: usize = 16;
/// How many pairs one search of the trees collects. A move that touches more searches again.
const BATCH: usize = 16;
/// More than the rounding of both `Convex::separation` and a manifold, for shapes of up to 100 m.
const BARE_TOUCH: Fx = fx!(0.000002);

/// The polyline that a body's origin follows in one move.
pub(super) struct Trail {
    /// Never empty.
    points: heapless::Vec<Vec2, MAX_POINTS>,
}

impl Trail {
    pub(super) fn new(start: Vec2) -> Self {
        Self { points: heapless::Vec::from_array([start]) }
    }

    /// Adds a point. When full, it first drops the vertex that spans the least area with its neighbours (Visvalingam).
    pub(super) fn push(&mut self, point: Vec2) {
        let points = &mut self.points;
        if points.last() == Some(&point) {
            return;
        }
        if points.is_full() {
            let area = |&i: &usize| (points[i] - points[i - 1]).perp().dot_wide(points[i + 1] - points[i]).abs();
            let flattest = (1..MAX_POINTS - 1).min_by_key(area);
            points.remove(flattest.unwrap_or(1));
        }
        let pushed = points.push(point);
        debug_assert!(pushed.is_ok(), "the removal leaves room");
    }

    /// Records what the sensors of `body` cross on this path, and the sensors that its solid shapes cross. The body must
    /// still be at the start.
    pub(super) fn record_crossings(&self, world: &mut World<'_>, body: u32) {
        if world.scene().broad_phase.sensors == 0 || self.points.len() == 1 {
            return;
        }
        let mut shapes = world.state.walk_shapes(body);
        while let Some(shape) = shapes.next(&world.state) {
            let mut first_index = 0;
            loop {
                let batch = self.touched(world, shape, first_index);
                for &(other, pair, entry, exit) in &batch {
                    crossings::record(&mut world.state, pair, entry, exit);
                    first_index = other + 1;
                }
                if batch.len() < BATCH {
                    break;
                }
            }
        }
    }

    /// The shapes from `first_index` on that `shape` newly touches on this path, where one of the two is a sensor.
    /// Each comes with the arguments of [`crossings::record`].
    fn touched(&self, world: &World<'_>, shape: u32, first_index: u32) -> Found<(u32, Overlap, Side, Side), BATCH> {
        let (start, end) = (self.points[0], self.points[self.points.len() - 1]);
        let mut own = *world.scene().proxy(shape);
        let at_start = own.bounds;
        let extend = |bounds: Bounds, &point: &Vec2| bounds.union(at_start.swept(point - start));
        own.bounds = self.points.iter().fold(at_start, extend);

        let (outline, mut found) = (world.state.convex(shape, start), Found::<(u32, _, _, _), BATCH>::new());
        let mut visit = |other: u32| {
            let proxy = world.scene().proxy(other);
            let is_in_batch = other >= first_index && found.get(BATCH - 1).is_none_or(|last| other < last.0);
            if !is_in_batch || own.has(SENSOR) == proxy.has(SENSOR) || !own.may_meet(proxy) {
                return;
            }
            let (sensor, visitor) = if own.has(SENSOR) { (shape, other) } else { (other, shape) };
            let pair = Overlap { sensor, visitor };
            // The step raises its `Exit`, if there is one.
            if sensors::was_inside(&world.state, pair) {
                return;
            }
            let target_from = |origin: Vec2| world.state.convex(other, origin);
            let cast = |leg: &[Vec2]| Path::new(leg[1] - leg[0]).cast(&outline, &target_from(leg[0]));
            let Some(impact) = self.points.windows(2).find_map(cast) else { return };
            // Both normals point from `other` to `shape`, and a `Side` from the sensor to the visitor.
            let side = |normal: Unit| Side::of(if own.has(SENSOR) { -normal } else { normal });
            let at_end = target_from(end).separation(&outline);
            // The step's test may round a bare touch the other way. Left to that test or the next move, it enters once.
            if at_end.distance.abs() <= BARE_TOUCH && at_end.normal.cosine(impact.normal) > 0 {
                return;
            }
            // It was put there by a spawn or a teleport, and crossed nothing. A large sensor has thousands of these.
            if at_end.distance < Fx::ZERO && target_from(start).separation(&outline).distance < -BARE_TOUCH {
                return;
            }
            let (entry, exit) = match at_end.distance > Fx::ZERO {
                true => (Side::NONE, side(at_end.normal)),
                false => (side(impact.normal), Side::NONE),
            };
            found.offer((other, pair, entry, exit), |item| item.0);
        };
        world.scene().for_each_candidate(&own.bounds, own.mask, &mut visit);
        found
    }
}
