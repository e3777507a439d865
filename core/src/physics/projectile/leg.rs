//! One straight leg of a projectile's flight, and where it meets a shape: in closed form, or by time of impact if the
//! shape turns.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{Bounds, Convex, Hull, Movement, Pair, Path, SweptPair};
use crate::math::Unit;
use crate::physics::collide::active::Sweep;
use crate::physics::collide::proxy::Proxy;
use crate::physics::collide::surfaces::faces_up;
use crate::physics::model::projectile::definition::ProjectileRecord;
use crate::physics::model::shape_record::ONE_WAY;
use crate::physics::model::state::State;
use crate::{Fx, Vec2, fx};

/// A shape whose rotation moves it less than this in a step is taken as it is turned at the end.
const NEGLIGIBLE_SWING: Fx = fx!(0.002);
/// A projectile hits from between half this distance and all of it. A point can never overlap a segment.
const TOUCH: Fx = fx!(0.000_2);

/// A straight flight to the end of the step: all of the step, or what is left after a bounce.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub(super) from: Vec2,
    pub(super) to: Vec2,
    /// The share of the step that it takes.
    pub(super) share: Fx,
    /// The course's time at the start of the step and at its end.
    pub(super) seconds: [Fx; 2],
    /// What bounces have added to the course's velocity.
    pub(super) kick: Vec2,
    /// How far the projectile flew in the step's earlier legs.
    pub(super) flown: Fx,
    pub(super) bounces: u32,
}

impl Leg {
    #[inline(always)]
    pub(super) fn area(&self, record: &ProjectileRecord) -> Bounds {
        let own = Bounds::point(self.from);
        let own = match record.tips(self.seconds[0], self.seconds[1]) {
            Some([first, last]) => own.swept(first).union(own.swept(last)),
            None => own,
        };
        own.swept(self.to.minus(self.from)).grown(record.radius)
    }
}

/// Where a leg meets a shape.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Strike {
    /// Of the leg.
    pub(super) fraction: Fx,
    pub(super) point: Vec2,
    pub(super) normal: Unit,
    pub(super) shape: u64,
}

impl ProjectileRecord {
    /// What it covers around its own position between two times. A beam that turns covers a triangle.
    #[inline]
    pub(super) fn outline(&self, start: Fx, end: Fx) -> Convex {
        self.tips(start, end).map_or(Convex::POINT, Convex::fan).grown(self.radius)
    }

    #[inline(always)]
    fn tips(&self, start: Fx, end: Fx) -> Option<[Vec2; 2]> {
        let tip = |seconds| self.trajectory.facing_at(seconds).direction() * self.length;
        (self.length != Fx::ZERO).then(|| [tip(start), tip(end)])
    }
}

/// Where a leg first meets a shape, which sees it begin at `start`.
#[inline]
pub(super) fn cast(
    state: &State<'_>,
    record: &ProjectileRecord,
    leg: &Leg,
    start: Vec2,
    shape: u32,
    proxy: &Proxy,
) -> Option<Strike> {
    let (path, target) = (Path::new(leg.to.minus(start)), state.convex(shape, start));
    let mover = record.outline(leg.seconds[0], leg.seconds[1]);
    let one_way = proxy.has(ONE_WAY);
    let impact = if one_way || proxy.layers & record.bounce != 0 {
        let apart = target.separation(&mover);
        let is_through = one_way && apart.distance < -target.tolerance(&mover);
        path.cast_allowing_overlap(&mover, &target, apart).filter(|_| !is_through)
    } else {
        path.cast(&mover, &target)
    }?;
    let moved = path.point(Vec2::ZERO, impact.distance);
    let point = target.moved(-moved).facing_point(&mover, impact.normal);
    Some(Strike {
        fraction: path.fraction(impact.distance),
        point: start + moved + point,
        normal: impact.normal,
        shape: shape.into(),
    })
}

/// Whether a shape turns too far in this step for a cast in closed form.
#[inline(always)]
pub(super) fn is_turning(proxy: &Proxy, sweep: &Sweep) -> bool {
    proxy.swing(sweep.turn) > NEGLIGIBLE_SWING
}

/// As `cast`, by time of impact, for a shape that turns. `proxy` is where `sweep` has left the shape.
#[inline(never)]
pub(super) fn cast_turning(
    state: &State<'_>,
    record: &ProjectileRecord,
    leg: &Leg,
    shape: u32,
    proxy: &Proxy,
    sweep: &Sweep,
) -> Option<Strike> {
    let hull = &state.shapes[shape].hull;
    let (start, sweep) = (proxy.advanced(sweep, -leg.share), sweep.times(leg.share));
    let (length, [begin, end]) = (record.length, leg.seconds);
    let [first, last] = [end.lerp(begin, leg.share), end].map(|seconds| record.trajectory.facing_at(seconds));
    let (mover, facing) = (Hull::stroke(length, record.radius), Unit::from_angle(first));
    let arm = facing.times(length / 2);
    let offset = leg.from.plus(arm).minus(start.center);
    let turn = if length == Fx::ZERO { Fx::ZERO } else { (last - first).to_radians() };
    let own = Movement { arm, travel: leg.to.minus(leg.from), turn };
    let swept = SweptPair {
        start: Pair { a: hull, b: &mover, rotation_a: start.rotation, rotation_b: facing, offset },
        motions: [start.movement(&sweep), own],
    };
    let mut hit = swept.time_of_impact(TOUCH / 2, TOUCH)?;
    // What has just bounced, or is passing through a one-way shape, starts in touch and must be free to leave.
    if hit.fraction == Fx::ZERO && (proxy.layers & record.bounce != 0 || proxy.has(ONE_WAY)) {
        if proxy.has(ONE_WAY) && hit.separation < -TOUCH {
            return None;
        }
        hit = swept.time_of_closing(hit.separation)?;
    }
    let (there, manifold) = (start.advanced(&sweep, hit.fraction), hit.manifold);
    let is_solid = !proxy.has(ONE_WAY) || faces_up(there.rotation, manifold.normal);
    // As in `cast`, the point moves on with the shape's centre to the end of the step.
    let point = there.center.plus(manifold.deepest_on_a()) + sweep.travel * (Fx::ONE - hit.fraction);
    is_solid.then_some(Strike { fraction: hit.fraction, point, normal: manifold.normal, shape: shape.into() })
}
