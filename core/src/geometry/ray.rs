//! Ray casts and linear shape casts in closed form.
//!
//! A shape cast is a ray cast against the Minkowski difference of the two shapes: a convex polygon with rounded corners,
//! whose face normals are those of both. The ray is clipped against the faces' half-planes (Cyrus-Beck), then tested
//! against the corners' circles. There is no iteration, so a grazing cast is as exact as any.

use super::convex::{Convex, Separation};
use super::{Bounds, SLOP};
use crate::math::root::{self, Root};
use crate::math::{UNIT_BITS, Unit, both, round};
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

/// `round::div_wide` for a numerator that is not negative, which spares the division its signs.
#[inline(always)]
fn quotient(numerator: i128, denominator: i128) -> i128 {
    debug_assert!(numerator >= 0 && denominator > 0);
    ((numerator + (denominator >> 1)) as u128 / denominator as u128) as i128
}

impl Path {
    #[inline]
    pub(crate) fn new(travel: Vec2) -> Self {
        let (x, y) = travel.bits();
        if x == 0 || y == 0 {
            let direction = if x == y { [1, 0] } else { [x.signum(), y.signum()] };
            return Self { direction: direction.map(|part| part << DIRECTION_BITS), length: (x + y).abs().into() };
        }
        let root = Root::new(travel.dot_wide(travel));
        Self { direction: [root.share(x), root.share(y)], length: root.floor() }
    }

    /// The point at `distance` from `origin`.
    #[inline(always)]
    pub(crate) fn point(&self, origin: Vec2, distance: i128) -> Vec2 {
        let [x, y] = both!(|axis| round::shift_wide(i128::from(self.direction[axis]) * distance, DIRECTION_BITS));
        Vec2::new(Fx::saturate(wide(origin.x) + x), Fx::saturate(wide(origin.y) + y))
    }

    /// The unit vector to its left.
    #[inline(always)]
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

    /// The least and the greatest `lateral` of a core.
    #[inline(always)]
    fn lateral_span(&self, convex: &Convex) -> [Fx; 2] {
        let sides = convex.points().iter().map(|&point| self.lateral(point));
        sides.fold([Fx::MAX, Fx::MIN], |[least, most], side| [least.min(side), most.max(side)])
    }

    /// The share of the path that `distance` is.
    #[inline]
    pub(crate) fn fraction(&self, distance: i128) -> Fx {
        Fx::saturate(quotient(distance << Fx::FRACTION_BITS, self.length.max(1)))
    }

    /// The rate at which the path approaches a plane: `-direction . normal`, with `DIRECTION_BITS`.
    #[inline(always)]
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
        let radius = mover.radius + target.radius;
        let ([own_right, own_left], [right, left]) = (self.lateral_span(mover), self.lateral_span(target));
        let beside = (right - own_left).max(own_right - left) - radius;
        if beside > SLOP {
            return None;
        }
        let face = self.clip(mover, target, beside < -SLOP)?;
        if radius == Fx::ZERO {
            return face;
        }
        // The half-planes meet in sharp corners, which lie outside the rounded ones. A hit there is not on the surface.
        let is_on_surface = |face: &Impact| {
            let there = mover.moved(self.point(Vec2::ZERO, face.distance));
            target.is_abreast(&there, face.normal) || target.separation(&there).distance <= target.tolerance(mover) * 2
        };
        face.filter(is_on_surface).or_else(|| {
            let mut first = None::<Impact>;
            for center in mover.corner_offsets(target) {
                let limit = Self { length: first.map_or(self.length, |first| first.distance), ..*self };
                let both = first.into_iter().chain(limit.cast_circle(center, radius));
                first = both.min_by_key(|impact| (impact.distance, -impact.normal.y));
            }
            first
        })
    }

    /// Clips the path against every face's half-plane. `None` if nothing is left. Otherwise the last plane that it enters,
    /// or `Some(None)` if it starts inside all.
    ///
    /// Planes that it leaves by or runs along are moved out by the tolerance, so that no ray slips between two shapes.
    /// If its line surely `crosses` the shape they are not needed at all, and a shape behind it gives `Some(None)`.
    fn clip(&self, mover: &Convex, target: &Convex, crosses: bool) -> Option<Option<Impact>> {
        let tolerance = target.tolerance(mover);
        // Distances are held as a height over a rate, and compared by cross-multiplying. Only one is ever divided out.
        let (mut entry, mut exit, mut is_clear) = (None::<(Fx, i64, Unit)>, None::<(Fx, i64)>, false);
        let order = |a: (Fx, i64), b: (Fx, i64)| (wide(a.0) * i128::from(b.1)).cmp(&(wide(b.0) * i128::from(a.1)));
        let mut clip = |Separation { distance: height, normal }| {
            let closing = self.closing(normal);
            is_clear |= closing <= PARALLEL && height > tolerance;
            if closing < -PARALLEL {
                let own = (tolerance - height, -closing as i64);
                exit = exit.filter(|&first| order(first, own).is_le()).or(Some(own));
            } else if closing > PARALLEL && height >= Fx::ZERO {
                let own = (height, closing as i64);
                if entry.is_none_or(|last| order(own, (last.0, last.1)).then(normal.y.cmp(&last.2.y)).is_gt()) {
                    entry = Some((own.0, own.1, normal));
                }
            }
        };
        let wanted = |normal: Unit| !crosses | (self.closing(normal) > PARALLEL);
        target.for_each_face(mover, wanted, &mut clip);
        for normal in target.end_normals().chain(mover.end_normals()).filter(|&normal| wanted(normal)) {
            clip(Separation { distance: target.clearance(mover, normal) - tolerance, normal });
        }
        if is_clear {
            return None;
        }
        let Some((height, closing, normal)) = entry else { return Some(None) };
        let distance = quotient(wide(height) << DIRECTION_BITS, closing.into());
        let is_before = |(depth, opening): (Fx, i64)| distance * i128::from(opening) <= wide(depth) << DIRECTION_BITS;
        (distance <= self.length && exit.is_none_or(is_before)).then_some(Some(Impact { distance, normal }))
    }

    /// The distance to a plane from which the mover starts `apart`.
    #[inline]
    pub(super) fn cast_plane(&self, apart: Separation) -> Option<i128> {
        let closing = self.closing(apart.normal);
        let meets = closing > PARALLEL && apart.distance >= Fx::ZERO;
        meets.then(|| quotient(wide(apart.distance) << DIRECTION_BITS, closing)).filter(|&at| at <= self.length)
    }

    /// A ray cast against a circle that the origin is outside of.
    pub(super) fn cast_circle(&self, center: Vec2, radius: Fx) -> Option<Impact> {
        let ([dx, dy], x, y) = (self.direction.map(i128::from), wide(center.x), wide(center.y));
        let (ahead, lateral) =
            (round::shift_wide(x * dx + y * dy, DIRECTION_BITS), round::shift_wide(y * dx - x * dy, DIRECTION_BITS));
        if (ahead <= 0) | (lateral.abs() > wide(radius)) | (ahead - wide(radius) > self.length) {
            return None;
        }
        let distance = (ahead - root::floor(wide(radius).pow(2) - lateral.pow(2))).max(0);
        if distance > self.length {
            return None;
        }
        let (x, y) = self.point(-center, distance).bits();
        Unit::along(x, y).map(|(normal, _)| Impact { distance, normal })
    }
}
