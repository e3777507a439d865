//! Time of impact between two hulls that both move and turn, by conservative advancement.
//!
//! Time is the fraction of the sweep, from 0 to 1, so a travel is also a velocity and a turn is also a spin.

use super::{Feature, Hull, Manifold, Pair};
use crate::math::Unit;
use crate::{Angle, Fx, Vec2, fx};

/// A head-on impact takes three or four. Only a long, curved graze takes all of them, and it then counts as an impact.
const MAX_ITERATIONS: u32 = 64;
/// How much deeper an overlap must get to count as closing. It is well above the rounding of a separation.
const MIN_DEEPENING: Fx = fx!(0.000_05);

/// A hull's motion: its pivot moves along a straight line, and it turns about the pivot at a steady rate.
#[derive(Clone, Copy)]
pub(crate) struct Movement {
    /// From the pivot to the hull's middle at the start, along the world's axes.
    pub(crate) arm: Vec2,
    pub(crate) travel: Vec2,
    /// Anticlockwise, in radians. It may be more than a whole turn.
    pub(crate) turn: Fx,
}

/// Two hulls as they start, and how each moves.
#[derive(Clone, Copy)]
pub(crate) struct SweptPair<'a> {
    pub(crate) start: Pair<'a>,
    /// Of `a` and of `b`.
    pub(crate) motions: [Movement; 2],
}

/// When and how two hulls meet.
pub(crate) struct SweptHit {
    pub(crate) fraction: Fx,
    /// Along the manifold's normal. Negative for an overlap.
    pub(crate) separation: Fx,
    pub(crate) manifold: Manifold,
}

/// A separating axis that turns with one hull, `x`, whose own height along it is therefore constant. The other is `y`.
struct Axis<'a> {
    /// From `x` toward `y`.
    normal: Unit,
    /// `y`.
    hull: &'a Hull,
    /// The normal in the frame of `y`.
    local_normal: Unit,
    /// From the middle of `x` to that of `y`.
    offset: Vec2,
    /// The separation that a vertex at the middle of `y` would have.
    height: Fx,
    /// Of `x` and of `y`.
    motions: [&'a Movement; 2],
}

/// A lower bound on one vertex's separation after a further time `s`: `height + rate * s - bend * s^2 / 2`.
struct Parabola {
    height: Fx,
    rate: Fx,
    bend: Fx,
}

/// The rotation by an angle in radians.
#[inline]
pub(crate) fn rotation_by(radians: Fx) -> Unit {
    if radians == Fx::ZERO { Unit::X } else { Unit::from_angle(Angle::from_radians(radians)) }
}

/// An upper bound on a vector's length.
#[inline(always)]
pub(crate) fn manhattan(vector: Vec2) -> Fx {
    vector.x.abs() + vector.y.abs()
}

impl Movement {
    /// The velocity of the point that is `lever` from the pivot.
    pub(crate) fn velocity_at(&self, lever: Vec2) -> Vec2 {
        self.travel.plus(lever.perp() * self.turn)
    }

    /// How far the point that starts `lever` from the pivot has moved at `time`.
    pub(crate) fn displacement(&self, lever: Vec2, time: Fx) -> Vec2 {
        (self.travel * time).plus(rotation_by(self.turn * time).rotate(lever)).minus(lever)
    }
}

impl<'a> SweptPair<'a> {
    /// Whether the hulls move at all as seen from each other.
    #[inline]
    pub(crate) fn has_motion(&self) -> bool {
        let [a, b] = self.motions;
        a.travel != b.travel || a.turn != Fx::ZERO || b.turn != Fx::ZERO
    }

    /// The first time at which the separation is at most `near`. The hulls never get closer than `target`, which is less
    /// than `near`, before that time. If they start within `near`, the time is zero.
    ///
    /// Each iteration takes the manifold's normal as a separating axis, and advances as far as that axis proves safe.
    pub(crate) fn time_of_impact(&self, target: Fx, near: Fx) -> Option<SweptHit> {
        debug_assert!(target < near);
        let [a, b] = self.motions;
        let swing = |motion: Movement, hull: &Hull| {
            if motion.turn == Fx::ZERO { Fx::ZERO } else { motion.turn.abs() * (manhattan(motion.arm) + hull.reach) }
        };
        let top_speed = manhattan(b.travel.minus(a.travel)) + swing(a, self.start.a) + swing(b, self.start.b);
        let (mut fraction, mut pair, mut motions) = (Fx::ZERO, self.start, self.motions);
        for iteration in 1.. {
            let rest = Fx::ONE - fraction;
            let manifold = pair.manifold(near.max(Fx::ZERO) + top_speed * rest)?;
            let axis = Axis::new(&pair, &motions, &manifold);
            let separation = axis.separation();
            let hit = SweptHit { fraction, separation, manifold };
            if separation <= near {
                return Some(hit);
            }
            let advance = axis.safe_advance(rest, target, near)?;
            if iteration == MAX_ITERATIONS {
                return Some(hit);
            }
            fraction += advance;
            (pair, motions) = self.at(fraction);
        }
        None
    }

    /// For hulls that start at `separation`: the first time at which they are noticeably closer than that. Hulls that
    /// start apart stay apart until then.
    pub(crate) fn time_of_closing(&self, separation: Fx) -> Option<SweptHit> {
        let slack = if separation > Fx::EPSILON * 4 { separation / 4 } else { MIN_DEEPENING };
        self.time_of_impact(separation - slack * 2, separation - slack)
    }

    /// The hulls and their motions at `time`.
    #[inline]
    fn at(&self, time: Fx) -> (Pair<'a>, [Movement; 2]) {
        let (mut pair, [a, b]) = (self.start, self.motions);
        let turned = |rotation: &mut Unit, motion: Movement| {
            if motion.turn == Fx::ZERO {
                return motion;
            }
            let turn = rotation_by(motion.turn * time);
            *rotation = turn.turn(*rotation);
            Movement { arm: turn.rotate(motion.arm), ..motion }
        };
        let motions = [turned(&mut pair.rotation_a, a), turned(&mut pair.rotation_b, b)];
        let swung = motions[1].arm.minus(b.arm).minus(motions[0].arm.minus(a.arm));
        pair.offset = pair.offset.plus(b.travel.minus(a.travel) * time).plus(swung);
        (pair, motions)
    }
}

impl Pair<'_> {
    /// A lower bound on the distance between the hulls, which is close to it if they are apart, or `most` if that is less.
    pub(crate) fn gap_up_to(&self, most: Fx) -> Fx {
        const STILL: Movement = Movement { arm: Vec2::ZERO, travel: Vec2::ZERO, turn: Fx::ZERO };
        self.manifold(most).map_or(most, |manifold| Axis::new(self, &[STILL; 2], &manifold).separation().min(most))
    }
}

impl<'a> Axis<'a> {
    #[inline(always)]
    fn new(pair: &Pair<'a>, [a, b]: &'a [Movement; 2], manifold: &Manifold) -> Self {
        let on_a = match manifold.feature {
            Feature::FaceA => true,
            Feature::FaceB => false,
            // Either frame gives a true bound, and the steadier gives the tighter.
            Feature::Corners => a.turn.abs() <= b.turn.abs(),
        };
        let (a, b) = ((pair.a, pair.rotation_a, a), (pair.b, pair.rotation_b, b));
        let ((owner, owner_rotation, x), (hull, rotation, y), normal, offset) =
            if on_a { (a, b, manifold.normal, pair.offset) } else { (b, a, -manifold.normal, -pair.offset) };
        let top = -lowest(owner, -owner_rotation.inverse().turn(normal));
        let height = normal.dot(offset) - top - owner.radius - hull.radius;
        Self { normal, hull, local_normal: rotation.inverse().turn(normal), offset, height, motions: [x, y] }
    }

    #[inline(always)]
    fn separation(&self) -> Fx {
        self.height + lowest(self.hull, self.local_normal)
    }

    /// How much further time is sure to leave every vertex above `target`. `None` if all stay above `near` for all of `rest`.
    ///
    /// Let `r` run from the pivot of `y` to one of its vertices, and `p` from the pivot of `x` to the same vertex. With the
    /// spins `wx` and `wy` and the relative velocity `v` of the pivots, the vertex moves in the frame of `x` with
    ///
    /// ```text
    /// velocity     = v + wy perp(r) - wx perp(p)
    /// acceleration = -2 wx perp(v) - wx^2 p - wy (wy - 2 wx) r
    /// ```
    ///
    /// `|r|` is constant, and `|p|` grows by at most `|v| + |wy| |r|` over the sweep. That bounds the acceleration.
    #[inline(always)]
    fn safe_advance(&self, rest: Fx, target: Fx, near: Fx) -> Option<Fx> {
        let [x, y] = self.motions;
        let (v, wx, wy) = (y.travel.minus(x.travel), x.turn, y.turn);
        let advance = |bound: Parabola| match bound.after(rest) {
            // The bound is concave, so it is lowest at one end of an interval.
            end if end > near => None,
            end if end >= target => Some(rest),
            _ => Some(bound.time_to_reach(target).min(rest)),
        };
        if wx == Fx::ZERO && wy == Fx::ZERO {
            return advance(Parabola { height: self.separation(), rate: self.normal.dot(v), bend: Fx::ZERO });
        }
        let (to_middle, reach) = (x.arm.plus(self.offset), self.hull.reach);
        let most_r = manhattan(y.arm) + reach;
        let most_p = manhattan(to_middle) + reach + manhattan(v) + wy.abs() * most_r;
        let bend = wx.abs() * (manhattan(v) * 2 + wx.abs() * most_p) + (wy * (wy - wx * 2)).abs() * most_r;
        let rate = self.normal.dot(v) + wy * self.normal.dot(y.arm.perp()) - wx * self.normal.dot(to_middle.perp());
        let mut least = None;
        for &point in &self.hull.points[..self.hull.len()] {
            let height = self.height + self.local_normal.dot(point);
            let rate = rate + (wy - wx) * self.local_normal.dot(point.perp());
            if let Some(time) = advance(Parabola { height, rate, bend }) {
                least = Some(time.min(least.unwrap_or(rest)));
            }
        }
        least
    }
}

/// The least height of a hull's core in `direction`, in its own frame.
#[inline(always)]
fn lowest(hull: &Hull, direction: Unit) -> Fx {
    let mut least = direction.dot(hull.points[0]);
    for &point in hull.points.get(1..hull.len()).unwrap_or(&[]) {
        least = least.min(direction.dot(point));
    }
    least
}

impl Parabola {
    #[inline]
    fn after(&self, time: Fx) -> Fx {
        self.height + (self.rate - self.bend / 2 * time) * time
    }

    /// The positive root of `after(s) = level`, for a level below `height` that the bound does reach.
    fn time_to_reach(&self, level: Fx) -> Fx {
        let drop = self.height - level;
        if self.bend == Fx::ZERO {
            return drop / -self.rate;
        }
        // The square of a rate can exceed an `Fx`. Both products are below 2^126.
        let wide = |value: Fx| u128::from(value.to_bits().unsigned_abs());
        let root = Fx::saturate((wide(self.rate).pow(2) + 2 * wide(self.bend) * wide(drop)).isqrt() as i128);
        // Of the two forms of the root, the one that does not cancel.
        if self.rate < Fx::ZERO { drop * 2 / (root - self.rate) } else { (root + self.rate) / self.bend }
    }
}
