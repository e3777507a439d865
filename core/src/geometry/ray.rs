//! Ray casts and linear shape casts in closed form.
//!
//! A shape cast is a ray cast against the Minkowski difference of the two shapes: a convex polygon with rounded corners,
//! whose face normals are those of both. The ray is clipped against the faces' half-planes (Cyrus-Beck), then tested
//! against the corners' circles. There is no iteration, so a grazing cast is as exact as any.

use super::Bounds;
use super::convex::{Convex, Separation};
use crate::math::{UNIT_BITS, Unit, round};
use crate::{Fx, Vec2};

/// The fraction bits of a direction: enough to aim at a millimetre from the far end of an `Fx`.
const DIRECTION_BITS: u32 = 60;
/// 2^-28, with `DIRECTION_BITS`. A smaller closing rate is within the rounding of a normal, and counts as parallel.
const PARALLEL: i128 = 1 << (DIRECTION_BITS - 28);
/// 2^-10, or 0.06°, with `DIRECTION_BITS`: the error allowed in a direction that is meant to run along a surface.
const GRAZING: i128 = 1 << (DIRECTION_BITS - 10);

/// A ray from the origin. Distances along it are raw `Fx` bits in an `i128`, as a diagonal can exceed the range of `Fx`.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    /// A unit vector, with `DIRECTION_BITS`.
    direction: [i64; 2],
    pub(crate) length: i128,
}

/// The first contact of a cast.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    pub(crate) distance: i128,
    /// Out of the shape.
    pub(crate) normal: Unit,
}

fn wide(value: Fx) -> i128 {
    value.to_bits().into()
}

impl Path {
    pub(crate) fn new(travel: Vec2) -> Self {
        let (x, y) = travel.bits();
        if (x, y) == (0, 0) {
            return Self { direction: [1 << DIRECTION_BITS, 0], length: 0 };
        }
        // Scaled up first, so that a short path's direction is not rounded coarsely.
        let up = 63 - round::bit_length(x.abs() | y.abs());
        let large = [x, y].map(|part| i128::from(part << up));
        let length = (large[0].pow(2) + large[1].pow(2)).isqrt();
        debug_assert!(large.iter().all(|part| part.abs() <= length), "each quotient is at most 2^60, and fits an i64");
        Self {
            direction: large.map(|part| round::div_wide(part << DIRECTION_BITS, length) as i64),
            length: length >> up,
        }
    }

    /// The point at `distance` from `origin`.
    pub(crate) fn point(&self, origin: Vec2, distance: i128) -> Vec2 {
        let part = |from, direction| {
            Fx::saturate(wide(from) + round::shift_wide(i128::from(direction) * distance, DIRECTION_BITS))
        };
        Vec2::new(part(origin.x, self.direction[0]), part(origin.y, self.direction[1]))
    }

    /// The unit vector to its left.
    pub(crate) fn left(&self) -> Unit {
        let [x, y] = self.direction.map(|part| round::shift(part, DIRECTION_BITS - UNIT_BITS));
        debug_assert!(x.abs().max(y.abs()) <= 1 << UNIT_BITS);
        Unit { x: x as i32, y: y as i32 }.perp()
    }

    /// How far to its left `point` is. The point must be within 2^25 m.
    #[inline(always)]
    pub(super) fn lateral(&self, point: Vec2) -> Fx {
        let [dx, dy] = self.direction.map(i128::from);
        Fx::raw(round::shift_wide(wide(point.y) * dx - wide(point.x) * dy, DIRECTION_BITS) as i64)
    }

    /// The share of the path that `distance` is.
    pub(crate) fn fraction(&self, distance: i128) -> Fx {
        Fx::saturate(round::div_wide(distance << Fx::FRACTION_BITS, self.length.max(1)))
    }

    /// The rate at which the path approaches a plane: `-direction . normal`, with `DIRECTION_BITS`.
    fn closing(&self, normal: Unit) -> i128 {
        let [x, y] = self.direction.map(i128::from);
        -round::shift_wide(x * i128::from(normal.x) + y * i128::from(normal.y), UNIT_BITS)
    }

    /// Whether the path heads into a face with `normal`.
    pub(crate) fn enters(&self, normal: Unit) -> bool {
        self.length > 0 && self.closing(normal) > PARALLEL
    }

    /// As `enters`, except for a path at a grazing angle that ends no more than `slop` further in.
    pub(crate) fn sinks_into(&self, normal: Unit, slop: Fx) -> bool {
        self.enters(normal) && (self.closing(normal) > GRAZING || self.length > self.distance_to_close(slop, normal))
    }

    /// How far along the path it takes to come `height` nearer to a face that it enters.
    pub(crate) fn distance_to_close(&self, height: Fx, normal: Unit) -> i128 {
        (wide(height) << DIRECTION_BITS) / self.closing(normal).max(PARALLEL)
    }

    /// A conservative test of the box `own`, moving from `origin`, against `target`: a lower bound on the distance to a
    /// hit, or `None` if there can be none.
    ///
    /// Nothing is rounded before it is compared, so a larger target passes whenever a smaller one does.
    #[inline]
    pub(crate) fn first_reach(&self, origin: Vec2, own: &Bounds, target: &Bounds) -> Option<i128> {
        let span = |origin, own: [Fx; 2], target: [Fx; 2]| {
            [wide(target[0] - own[1]) - wide(origin), wide(target[1] - own[0]) - wide(origin)]
        };
        let x = span(origin.x, [own.min.x, own.max.x], [target.min.x, target.max.x]);
        let y = span(origin.y, [own.min.y, own.max.y], [target.min.y, target.max.y]);
        let least = |span: [i128; 2], factor: i64| span[usize::from(factor < 0)] * i128::from(factor);
        let [dx, dy] = self.direction;
        let beside = least(x, -dy) + least(y, dx) > 0 || least(x, dy) + least(y, -dx) > 0;
        let behind = least(x, -dx) + least(y, -dy) > 0;
        let distance = ((least(x, dx) + least(y, dy)) >> DIRECTION_BITS).max(0);
        (!beside && !behind && distance <= self.length).then_some(distance)
    }

    /// The first distance from `distance` on at which the box `own`, moving from `origin`, overlaps `target`.
    pub(crate) fn first_within(&self, origin: Vec2, own: &Bounds, target: &Bounds, distance: i128) -> Option<i128> {
        let at = |distance: i128| own.moved(self.point(origin, distance));
        let here = at(distance);
        if here.overlaps(target) {
            return Some(distance);
        }
        // How far it must go to close the gap on one axis, with a little to spare for rounding.
        let wait = |direction: i64, gaps: [Fx; 2]| match gaps[usize::from(direction < 0)] {
            gap if gap > Fx::ZERO => ((wide(gap) + 2) << DIRECTION_BITS) / i128::from(direction.abs().max(1)) + 1,
            _ => 0,
        };
        let (up, down) = (target.min - here.max, here.min - target.max);
        let later = distance + wait(self.direction[0], [up.x, down.x]).max(wait(self.direction[1], [up.y, down.y]));
        (later <= self.length && at(later).overlaps(target)).then_some(later)
    }

    /// The rest of the path after `distance`.
    pub(crate) fn after(self, distance: i128) -> Self {
        Self { length: self.length - distance, ..self }
    }

    /// The first meeting of `mover` with `target`. One that starts inside meets it at once. One that starts on the
    /// surface meets it only by heading in.
    pub(crate) fn cast(&self, mover: &Convex, target: &Convex) -> Option<Impact> {
        self.cast_from(mover, target, target.separation(mover))
    }

    /// As `cast`, where `start` is their separation.
    pub(crate) fn cast_from(&self, mover: &Convex, target: &Convex, start: Separation) -> Option<Impact> {
        let tolerance = target.tolerance(mover);
        if start.distance > tolerance {
            return self.cast_from_outside(mover, target);
        }
        // A point on a line is on both of its sides, and leaves it whichever way it goes.
        let is_point_on_segment =
            mover.points().len() + target.points().len() <= 3 && mover.radius + target.radius == Fx::ZERO;
        let meets = start.distance < -tolerance || !is_point_on_segment && self.enters(start.normal);
        meets.then_some(Impact { distance: 0, normal: start.normal })
    }

    /// As `cast`, but a mover that starts inside is free to move along or out. `start` is their separation.
    pub(crate) fn cast_allowing_overlap(&self, mover: &Convex, target: &Convex, start: Separation) -> Option<Impact> {
        if start.distance > target.tolerance(mover) {
            return self.cast_from_outside(mover, target);
        }
        self.enters(start.normal).then_some(Impact { distance: 0, normal: start.normal })
    }

    /// As `cast`, for two that start apart.
    pub(crate) fn cast_from_outside(&self, mover: &Convex, target: &Convex) -> Option<Impact> {
        let face = self.clip(mover, target)?;
        let radius = mover.radius + target.radius;
        if radius == Fx::ZERO {
            return face;
        }
        // The half-planes meet in sharp corners, which lie outside the rounded ones. A hit there is not on the surface.
        let is_on_surface = |face: &Impact| {
            let there = mover.moved(self.point(Vec2::ZERO, face.distance));
            target.separation(&there).distance <= target.tolerance(mover) * 2
        };
        face.filter(is_on_surface).or_else(|| {
            let corners = mover.corner_offsets(target).filter_map(|center| self.cast_circle(center, radius));
            corners.min_by_key(|impact| (impact.distance, -impact.normal.y))
        })
    }

    /// Clips the path against every face's half-plane. `None` if nothing is left. Otherwise the last plane that it enters,
    /// or `Some(None)` if it starts inside all.
    ///
    /// Planes that it leaves by or runs along are moved out by the tolerance, so that no ray slips between two shapes.
    fn clip(&self, mover: &Convex, target: &Convex) -> Option<Option<Impact>> {
        let tolerance = target.tolerance(mover);
        let faces = target.axes(mover).map(|normal| (normal, Fx::ZERO));
        let end_normals = target.end_normals().chain(mover.end_normals()).map(|normal| (normal, tolerance));
        let (mut entry, mut exit) = (None::<Impact>, self.length);
        for (normal, slack) in faces.chain(end_normals) {
            let (height, closing) = (target.clearance(mover, normal) - slack, self.closing(normal));
            if closing <= PARALLEL && height > tolerance {
                return None;
            } else if closing < -PARALLEL {
                exit = exit.min((wide(height - tolerance) << DIRECTION_BITS) / closing);
            } else if closing > PARALLEL && height >= Fx::ZERO {
                let distance = round::div_wide(wide(height) << DIRECTION_BITS, closing);
                if entry.is_none_or(|last| (distance, normal.y) > (last.distance, last.normal.y)) {
                    entry = Some(Impact { distance, normal });
                }
            }
        }
        entry.is_none_or(|entry| entry.distance <= exit).then_some(entry)
    }

    /// The distance to a plane from which the mover starts `apart`.
    #[inline]
    pub(super) fn cast_plane(&self, apart: Separation) -> Option<i128> {
        let closing = self.closing(apart.normal);
        let meets = closing > PARALLEL && apart.distance >= Fx::ZERO;
        meets.then(|| round::div_wide(wide(apart.distance) << DIRECTION_BITS, closing)).filter(|&at| at <= self.length)
    }

    /// A ray cast against a circle that the origin is outside of.
    pub(super) fn cast_circle(&self, center: Vec2, radius: Fx) -> Option<Impact> {
        let ([dx, dy], x, y) = (self.direction.map(i128::from), wide(center.x), wide(center.y));
        let (ahead, lateral) =
            (round::shift_wide(x * dx + y * dy, DIRECTION_BITS), round::shift_wide(y * dx - x * dy, DIRECTION_BITS));
        if ahead <= 0 || lateral.abs() > wide(radius) {
            return None;
        }
        let distance = (ahead - (wide(radius).pow(2) - lateral.pow(2)).isqrt()).max(0);
        let (x, y) = self.point(-center, distance).bits();
        Unit::along(x, y).filter(|_| distance <= self.length).map(|(normal, _)| Impact { distance, normal })
    }
}
