//! What is solid to a character, and where it would meet it.
//!
//! Every test uses the character's outline grown by a skin, and every move stops a hair short of what it meets. So a
//! slide runs just clear of the surface, and never finds the corners between tiles.

use crate::geometry::{Bounds, Convex, Impact, Path, SLOP, Separation};
use crate::math::{UNIT_BITS, Unit};
use crate::physics::collide::proxy::{Proxy, class};
use crate::physics::model::shape::{ONE_WAY, SENSOR};
use crate::{Fx, Vec2, World, fx};

/// How far a character keeps from everything.
pub(super) const SKIN: Fx = fx!(0.01);
/// How far short a move stops. It is more than the rounding on the largest shape.
pub(super) const HAIR: Fx = fx!(0.0001);

/// Normals with at least this cosine, half a degree, are those of one face.
const HEAD_ON: i64 = (1 << UNIT_BITS) - (1 << (UNIT_BITS - 15));

/// Where a sweep stopped.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) shape: u32,
    pub(super) moved: Vec2,
    pub(super) point: Vec2,
    /// The way that the character is pushed.
    pub(super) normal: Unit,
    /// The same, except on a corner, where it is the normal of the upper face.
    pub(super) face: Unit,
}

/// How one-way shapes treat the character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passage {
    /// They hold it wherever it could stand.
    Clear,
    /// It is part of the way through one, so it must not catch on the corner of the next.
    Inside,
    /// Those at its feet let it go.
    Dropping,
}

/// A character's view of the world.
#[derive(Clone, Copy)]
pub(super) struct Feeler<'a, 's> {
    pub(super) world: &'a World<'s>,
    pub(super) own: &'a Proxy,
    /// With the skin, from the body's origin.
    pub(super) outline: &'a Convex,
    /// The cosine of the steepest ground.
    pub(super) min_rise: Fx,
    pub(super) passage: Passage,
    /// A body that is not there, besides its own.
    pub(super) ignored: u32,
}

impl Feeler<'_, '_> {
    fn proxy(&self, shape: u32) -> &Proxy {
        self.world.scene().proxy(shape)
    }

    pub(super) fn is_one_way(&self, shape: u32) -> bool {
        self.proxy(shape).flags & ONE_WAY != 0
    }

    pub(super) fn is_dynamic(&self, shape: u32) -> bool {
        matches!(self.proxy(shape).class, class::AWAKE | class::ASLEEP)
    }

    pub(super) fn is_gentle(&self, normal: Unit) -> bool {
        normal.to_vec2().y >= self.min_rise
    }

    /// Visits what the character collides with and `may_hold` accepts, measured from `position`, in no set order.
    fn each(
        &self,
        position: Vec2,
        may_hold: impl Fn(&Bounds) -> bool,
        mut visit: impl FnMut(u32, &Convex, Separation),
    ) {
        self.world.scene().nominate(may_hold, |shape| {
            let (own, other) = (self.own, self.proxy(shape));
            let collides = own.layers & other.mask != 0 && other.layers & own.mask != 0 && other.flags & SENSOR == 0;
            if collides && other.body != own.body && other.body != self.ignored {
                let target = self.world.state.convex(shape, position);
                visit(shape, &target, target.separation(self.outline));
            }
        });
    }

    fn each_near(&self, position: Vec2, visit: impl FnMut(u32, &Convex, Separation)) {
        let area = self.outline.moved(position).bounds();
        self.each(position, |bounds| bounds.overlaps(&area), visit);
    }

    /// How deep the skin can be in a one-way shape that the character was on top of before the last step.
    pub(super) fn allowance(&self, shape: u32, position: Vec2) -> Fx {
        let proxy = self.proxy(shape);
        let rise = proxy.rotation.perp().dot(self.world.surface_velocity(proxy.body, position));
        SKIN * 2 + rise.max(Fx::ZERO) / self.world.tick_rate() as i32
    }

    /// Whether a shape that lies `start` from the character stops it with `normal` after it has `moved`.
    fn holds(&self, shape: u32, target: &Convex, position: Vec2, start: Separation, moved: Vec2, normal: Unit) -> bool {
        if !self.is_one_way(shape) {
            return true;
        }
        let (up, allowance) = (self.proxy(shape).rotation.perp(), self.allowance(shape, position));
        let is_above = || {
            let point = target.facing_point(&self.outline.moved(moved), normal);
            target.clearance(self.outline, target.face_at(point, up, normal).unwrap_or(up)) >= -allowance
        };
        up.dot(normal.to_vec2()) >= self.min_rise
            && start.distance >= -allowance
            && match self.passage {
                Passage::Clear => true,
                Passage::Inside => is_above(),
                Passage::Dropping => start.distance > SKIN * 2 && is_above(),
            }
    }

    /// Whether the character is part of the way through a one-way shape.
    pub(super) fn is_passing(&self, position: Vec2) -> bool {
        let mut passing = false;
        self.each_near(position, |shape, _, apart| {
            passing |= self.is_one_way(shape) && apart.distance < -self.allowance(shape, position);
        });
        passing
    }

    /// The first thing in the way. Of two as near, the one that is more like ground.
    pub(super) fn sweep(&self, position: Vec2, travel: Vec2) -> Option<Touch> {
        let (path, own) = (Path::new(travel), self.outline.bounds());
        let rank = |shape: u32, impact: Impact| (impact.distance, -impact.normal.y, shape);
        let mut first = None::<(u32, Impact)>;
        let may_hold = |bounds: &Bounds| path.reaches(position, &own, bounds).is_some();
        self.each(position, may_hold, |shape, target, start| {
            if let Some(impact) = path.cast_leniently(self.outline, target, start)
                && first.is_none_or(|(other, best)| rank(shape, impact) < rank(other, best))
                && self.holds(shape, target, position, start, path.point(Vec2::ZERO, impact.distance), impact.normal)
            {
                first = Some((shape, impact));
            }
        });
        let (shape, Impact { distance, normal }) = first?;
        let there = path.point(position, distance);
        let target = self.world.state.convex(shape, there);
        let point = target.facing_point(self.outline, normal);
        let mut face = target.face_at(point, Unit::Y, normal).unwrap_or(normal);
        if normal.y > 0 && !self.is_gentle(face) && face.cosine(normal) < HEAD_ON {
            face = self.tread_at(there, point, normal).unwrap_or(face);
        }
        let moved = path.point(Vec2::ZERO, (distance - path.run_for(HAIR, normal)).max(0));
        Some(Touch { shape, moved, point: there + point, normal, face })
    }

    /// Ground that starts at a corner which the character touches. The top of a step may be another shape than its side.
    fn tread_at(&self, position: Vec2, corner: Vec2, normal: Unit) -> Option<Unit> {
        let (point, mut tread) = (Convex::POINT.moved(corner), None::<Unit>);
        self.each_near(position, |_, target, _| {
            let face = target.face_at(corner, Unit::Y, normal).filter(|_| target.separation(&point).distance < HAIR);
            tread = tread.into_iter().chain(face).max_by_key(|face| (face.y, face.cosine(normal)));
        });
        tread.filter(|&face| self.is_gentle(face))
    }

    /// The solid shape that reaches deepest into the skin, if any does.
    pub(super) fn deepest(&self, position: Vec2) -> Option<Separation> {
        let rank = |shape: u32, apart: Separation| (apart.distance, -apart.normal.y, shape);
        let mut deepest = None::<(u32, Separation)>;
        self.each_near(position, |shape, target, apart| {
            // A dynamic body comes to rest against the character's true outline, and must not shove it from there.
            let leans = self.is_dynamic(shape) && !self.is_gentle(apart.normal);
            if apart.distance < if leans { -SKIN - SLOP * 4 } else { Fx::ZERO }
                && deepest.is_none_or(|(other, most)| rank(shape, apart) < rank(other, most))
                && self.holds(shape, target, position, apart, Vec2::ZERO, apart.normal)
            {
                deepest = Some((shape, apart));
            }
        });
        deepest.map(|(_, apart)| apart)
    }
}
