//! A character's shape casts and overlap tests, filtered by layers and by the rules for one-way shapes.
//!
//! Every test uses the character's outline inflated by `SKIN`, and every cast stops `STOP_GAP` short of its hit. A slide
//! therefore runs just clear of the surface, and has no ghost collisions with the corners between tiles.

use super::stack::Rider;
use crate::geometry::{Bounds, Convex, Impact, Path, SLOP, Separation};
use crate::math::{UNIT_BITS, Unit};
use crate::physics::collide::proxy::{Proxy, class};
use crate::physics::model::shape_record::{ONE_WAY, SENSOR};
use crate::physics::query::resting::{MAX_RESTING_DEPTH, RestingPlanes};
use crate::{Fx, Vec2, World, fx};

/// The skin width: the distance that a character keeps from every obstacle.
pub(super) const SKIN: Fx = fx!(0.01);
/// The gap that a cast leaves, along the hit's normal. It exceeds `Convex::tolerance` for the largest shape.
pub(super) const STOP_GAP: Fx = fx!(0.0001);

/// cos 0.45°, with `UNIT_BITS`. Two normals closer than this belong to the same face.
const SAME_FACE_COS: i64 = (1 << UNIT_BITS) - (1 << (UNIT_BITS - 15));

/// The first hit of a sweep.
#[derive(Clone, Copy)]
pub(super) struct Collision {
    pub(super) shape: u32,
    /// The displacement up to the hit, less `STOP_GAP`.
    pub(super) moved: Vec2,
    /// In world coordinates.
    pub(super) point: Vec2,
    /// The contact normal, from the obstacle to the character.
    pub(super) normal: Unit,
    /// Equal to `normal`, except on a vertex, where it is the normal of the upper adjoining face.
    pub(super) face: Unit,
}

/// How one-way shapes treat the character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OneWayMode {
    /// They block it wherever it could stand on them.
    Solid,
    /// It overlaps one, so only those wholly below it block. Otherwise it would catch on the next tile's corner.
    PassingThrough,
    /// As `PassingThrough`, and those at its feet do not block either.
    Dropping,
}

/// The shapes that block one character.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a, 's> {
    pub(super) world: &'a World<'s>,
    /// The character's solid shape.
    pub(super) own: &'a Proxy,
    /// That shape inflated by `SKIN`, relative to the body's origin.
    pub(super) outline: &'a Convex,
    /// The least `y` of a walkable normal: the cosine of the steepest ground.
    pub(super) min_ground_y: Fx,
    pub(super) one_way: OneWayMode,
    /// The index of a body to skip besides the character's own, or `NONE`.
    pub(super) ignored: u32,
    /// While the character follows its ground, that motion. Characters that the step has moved the same way are skipped,
    /// because they are already at the end of it. Otherwise zero.
    pub(super) carried: Vec2,
    /// Whether the skin may touch or overlap an obstacle. If not, casts need not look for resting planes.
    pub(super) is_touching: bool,
    /// These count as raised by their headroom.
    pub(super) riders: &'a [Rider],
}

/// How far a cast goes before it stops, `STOP_GAP` short of `impact`.
pub(super) fn stopping_distance(path: &Path, impact: Impact) -> i128 {
    (impact.distance - path.distance_to_close(STOP_GAP, impact.normal)).max(0)
}

impl Obstacles<'_, '_> {
    fn proxy(&self, shape: u32) -> &Proxy {
        self.world.scene().proxy(shape)
    }

    pub(super) fn is_one_way(&self, shape: u32) -> bool {
        self.proxy(shape).flags & ONE_WAY != 0
    }

    pub(super) fn is_dynamic(&self, shape: u32) -> bool {
        matches!(self.proxy(shape).class, class::AWAKE | class::ASLEEP)
    }

    pub(super) fn is_character(&self, shape: u32) -> bool {
        self.world.state.motions[self.proxy(shape).body].character != 0
    }

    /// The same obstacles, less the body that `shape` belongs to.
    pub(super) fn without_body_of(&self, shape: u32) -> Self {
        Self { ignored: self.proxy(shape).body, ..*self }
    }

    pub(super) fn is_walkable(&self, normal: Unit) -> bool {
        normal.to_vec2().y >= self.min_ground_y
    }

    pub(super) fn collides_with(&self, shape: u32) -> bool {
        let (own, other) = (self.own, self.proxy(shape));
        let is_carried_along =
            || self.is_character(shape) && self.world.state.motions[other.body].velocity.dot_wide(self.carried) > 0;
        own.layers & other.mask != 0
            && other.layers & own.mask != 0
            && other.flags & SENSOR == 0
            && other.body != own.body
            && other.body != self.ignored
            && !own.shares_group(other)
            && self.world.state.filter_joint(own.body, other.body).is_none()
            && !(self.carried != Vec2::ZERO && is_carried_along())
    }

    /// How far above its true place a shape counts as being.
    fn lift(&self, shape: u32) -> Vec2 {
        let rider = self.riders.iter().find(|rider| rider.body == self.proxy(shape).body);
        Vec2::new(Fx::ZERO, rider.map_or(Fx::ZERO, |rider| rider.headroom))
    }

    /// A shape's outline, relative to `position`.
    fn target(&self, shape: u32, position: Vec2) -> Convex {
        self.world.state.convex(shape, position - self.lift(shape))
    }

    /// Visits each shape that collides with the character and whose bounds overlap `area` and pass `accepts`, in tree
    /// order. Outlines are relative to `position`.
    fn for_each(
        &self,
        position: Vec2,
        area: &Bounds,
        accepts: impl Fn(&Bounds) -> bool,
        mut visit: impl FnMut(u32, &Convex, Separation),
    ) {
        let mut test = |shape: u32| {
            if self.collides_with(shape) {
                let target = self.target(shape, position);
                visit(shape, &target, target.separation(self.outline));
            }
        };
        // The trees hold riders where they really are, so those are tested apart.
        let is_rider = |shape: u32| self.riders.iter().any(|rider| rider.body == self.proxy(shape).body);
        self.world.scene().for_each_candidate(area, self.own.mask, &mut |shape| {
            if !is_rider(shape) && accepts(&self.proxy(shape).bounds) {
                test(shape);
            }
        });
        for shape in self.riders.iter().flat_map(|rider| self.world.state.shapes_of(rider.body)) {
            let bounds = self.proxy(shape).bounds.swept(self.lift(shape));
            if bounds.overlaps(area) && accepts(&bounds) {
                test(shape);
            }
        }
    }

    fn for_each_near(&self, position: Vec2, visit: impl FnMut(u32, &Convex, Separation)) {
        let area = self.outline.moved(position).bounds();
        self.for_each(position, &area, |_| true, visit);
    }

    /// The deepest penetration at which a one-way shape still blocks: a margin, plus how far the last step raised it.
    pub(super) fn one_way_depth(&self, shape: u32, position: Vec2) -> Fx {
        let proxy = self.proxy(shape);
        let rise = proxy.rotation.perp().dot(self.world.surface_velocity(proxy.body, position));
        SKIN * 2 + rise.max(Fx::ZERO) / self.world.tick_rate() as i32
    }

    /// Whether a hit with `normal` counts, after the character has `moved` from `position`, where its separation from the
    /// shape was `start`. Only a one-way shape can fail this.
    fn blocks(
        &self,
        shape: u32,
        target: &Convex,
        position: Vec2,
        start: Separation,
        moved: Vec2,
        normal: Unit,
    ) -> bool {
        if !self.is_one_way(shape) {
            return true;
        }
        let (up, one_way_depth) = (self.proxy(shape).rotation.perp(), self.one_way_depth(shape, position));
        let is_above = || {
            let point = target.facing_point(&self.outline.moved(moved), normal);
            target.clearance(self.outline, target.face_at(point, up, normal).unwrap_or(up)) >= -one_way_depth
        };
        up.dot(normal.to_vec2()) >= self.min_ground_y
            && start.distance >= -one_way_depth
            && match self.one_way {
                OneWayMode::Solid => true,
                OneWayMode::PassingThrough => is_above(),
                OneWayMode::Dropping => start.distance > SKIN * 2 && is_above(),
            }
    }

    /// Whether the character is part of the way through a one-way shape.
    pub(super) fn is_passing(&self, position: Vec2) -> bool {
        let mut passing = false;
        self.for_each_near(position, |shape, _, separation| {
            passing |= self.is_one_way(shape) && separation.distance < -self.one_way_depth(shape, position);
        });
        passing
    }

    /// Visits every hit of a cast along `path`, in tree order.
    pub(super) fn for_each_hit(&self, position: Vec2, path: &Path, mut visit: impl FnMut(u32, Impact)) {
        let (own, mut resting) = (self.outline.bounds(), None);
        let accepts = |bounds: &Bounds| path.first_reach(position, &own, bounds).is_some();
        let area = own.moved(position).union(own.moved(path.point(position, path.length)));
        self.for_each(position, &area, accepts, |shape, target, start| {
            if let Some(impact) = path.cast_allowing_overlap(self.outline, target, start)
                && self.blocks(shape, target, position, start, path.point(Vec2::ZERO, impact.distance), impact.normal)
                && let resting = resting.get_or_insert_with(|| self.resting_planes(position))
                && let Some(impact) = resting.filter(path, self.outline, target, impact)
            {
                visit(shape, impact);
            }
        });
    }

    /// The planes of the surfaces from which the character lacks its `STOP_GAP`: it was placed exactly on one, or is in
    /// a passage with no room to spare. Without them it would catch on the seams of those surfaces.
    fn resting_planes(&self, position: Vec2) -> RestingPlanes {
        let mut planes = RestingPlanes::new();
        if self.is_touching {
            self.for_each_near(position, |shape, target, start| {
                if start.distance <= STOP_GAP / 2
                    && self.blocks(shape, target, position, start, Vec2::ZERO, start.normal)
                {
                    planes.add(self.outline, target, SKIN + MAX_RESTING_DEPTH);
                }
            });
        }
        planes
    }

    /// Casts the character along `travel`. Ties go to the more upward normal, and then to the lower index.
    pub(super) fn sweep(&self, position: Vec2, travel: Vec2) -> Option<Collision> {
        let (path, mut first) = (Path::new(travel), None::<(u32, Impact)>);
        let rank = |shape: u32, impact: Impact| (impact.distance, -impact.normal.y, shape);
        self.for_each_hit(position, &path, |shape, impact| {
            if first.is_none_or(|(other, best)| rank(shape, impact) < rank(other, best)) {
                first = Some((shape, impact));
            }
        });
        let (shape, impact @ Impact { distance, normal }) = first?;
        let there = path.point(position, distance);
        let target = self.target(shape, there);
        let point = target.facing_point(self.outline, normal);
        let mut face = target.face_at(point, Unit::Y, normal).unwrap_or(normal);
        if normal.y > 0 && !self.is_walkable(face) && face.cosine(normal) < SAME_FACE_COS {
            face = self.step_top_at(there, point, normal).unwrap_or(face);
        }
        let moved = path.point(Vec2::ZERO, stopping_distance(&path, impact));
        Some(Collision { shape, moved, point: there + point, normal, face })
    }

    /// The walkable face, of any shape, that passes through `corner`. A step's top and side may be separate shapes.
    fn step_top_at(&self, position: Vec2, corner: Vec2, normal: Unit) -> Option<Unit> {
        let (point, mut top) = (Convex::POINT.moved(corner), None::<Unit>);
        self.for_each_near(position, |_, target, _| {
            let face =
                target.face_at(corner, Unit::Y, normal).filter(|_| target.separation(&point).distance < STOP_GAP);
            top = top.into_iter().chain(face).max_by_key(|face| (face.y, face.cosine(normal)));
        });
        top.filter(|&face| self.is_walkable(face))
    }

    /// The deepest penetration of the skin that the character must move out of, and whether anything touches the skin.
    pub(super) fn deepest(&self, position: Vec2) -> (Option<Separation>, bool) {
        let rank = |shape: u32, separation: Separation| (separation.distance, -separation.normal.y, shape);
        let (mut deepest, mut is_touching) = (None::<(u32, Separation)>, false);
        self.for_each_near(position, |shape, target, separation| {
            if separation.distance > target.tolerance(self.outline)
                || !self.blocks(shape, target, position, separation, Vec2::ZERO, separation.normal)
            {
                return;
            }
            is_touching = true;
            // The solver rests dynamic bodies against the outline without its skin. That must not push the character.
            let is_side_contact = self.is_dynamic(shape) && !self.is_walkable(separation.normal);
            if (!is_side_contact || separation.distance < -SKIN - SLOP * 4)
                && deepest.is_none_or(|(other, most)| rank(shape, separation) < rank(other, most))
            {
                deepest = Some((shape, separation));
            }
        });
        (deepest.map(|(_, separation)| separation), is_touching)
    }
}
