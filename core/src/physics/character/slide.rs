//! Collide and slide, with depenetration, stepping and ground snapping. Nothing here changes the world.

use super::Mover;
use super::obstacles::{Collision, Obstacles, SKIN, STOP_GAP};
use super::trail::Trail;
use crate::math::Unit;
use crate::{Fx, Vec2, fx};

/// The most hits that a slide handles in one place, and the most iterations of depenetration.
const MAX_PLANES: usize = 8;
/// Hits closer together than this count as being in one place.
const MIN_PROGRESS: Fx = fx!(0.001);
/// Enough for the longest move, 400 m/s at 20 Hz, along links of 2 cm. A denser chain is simplified when it is made.
const MAX_ITERATIONS: usize = 1_024;
/// For a wall, a ceiling and the dynamic bodies that one move pushes.
const MAX_HITS: usize = 2 + MAX_PLANES;
/// `1 / sin²` of the narrowest wedge, 14°, that depenetration leaves in one iteration. Parallel faces crush instead.
const MAX_STRETCH: Fx = fx!(16);
/// A surface counts as a ceiling, not a wall, if its normal points further down than this.
const CEILING_NORMAL_Y: Fx = fx!(-0.5);

pub(super) fn is_ceiling(mover: &Mover, hit: &Collision) -> bool {
    !mover.top_down && hit.normal.to_vec2().y < CEILING_NORMAL_Y
}

/// `vector` without any component into the plane with `normal`.
fn clip(vector: Vec2, normal: Unit) -> Vec2 {
    vector - normal.times(normal.dot(vector).min(Fx::ZERO))
}

/// Whether the horizontal part `x` heads into a surface.
fn opposes(x: Fx, normal: Unit) -> bool {
    x.to_bits().signum() * i64::from(normal.x.signum()) < 0
}

/// One move in progress.
pub(super) struct Slide<'a, 's> {
    pub(super) obstacles: Obstacles<'a, 's>,
    pub(super) mover: &'a Mover,
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    /// While it walks, the `y` of the ground contact relative to `position`. `None` in the air and from above.
    pub(super) ground_height: Option<Fx>,
    /// The ground that it last met.
    pub(super) ground: Option<Collision>,
    /// The other hits to report, in order: each dynamic shape, and the last wall and ceiling.
    pub(super) hits: heapless::Vec<Collision, MAX_HITS>,
    /// If a ceiling stopped its walk up a slope, how fast that would have to rise to let it on. Otherwise zero.
    pub(super) blocked_climb: Fx,
    /// The path so far, up to the last hit.
    pub(super) trail: Trail,
}

impl Slide<'_, '_> {
    fn is_floor(&self, normal: Unit) -> bool {
        !self.mover.top_down && self.obstacles.is_walkable(normal)
    }

    /// The lowest `y` of the inflated outline, relative to the origin.
    fn bottom(&self) -> Fx {
        self.obstacles.outline.bounds().min.y
    }

    /// Whether the character can stand on a hit of a sweep from `position`. A round one can stand on the edge of a step,
    /// although the contact normal there is steep.
    fn can_stand(&self, position: Vec2, hit: &Collision) -> bool {
        let height = hit.point.y - (position.y + hit.moved.y + self.bottom());
        self.is_floor(hit.normal) || hit.normal.y > 0 && self.is_floor(hit.face) && height <= self.mover.step_height
    }

    fn stand_on(&mut self, hit: Collision) {
        self.ground_height = Some(hit.point.y - self.position.y);
        self.ground = Some(hit);
    }

    /// Moves by `travel`, sliding along at most one obstacle. It does not step, change velocity or report hits.
    pub(super) fn displace(&mut self, obstacles: Obstacles<'_, '_>, mut travel: Vec2) {
        for _ in 0..2 {
            if travel == Vec2::ZERO {
                return;
            }
            let hit = obstacles.sweep(self.position, travel);
            self.position += hit.map_or(travel, |hit| hit.moved);
            travel = hit.map_or(Vec2::ZERO, |hit| clip(travel - hit.moved, hit.normal));
        }
    }

    /// Moves out of overlapping shapes, deepest first. Returns whether it is still more than a skin inside one.
    pub(super) fn depenetrate(&mut self) -> bool {
        for _ in 0..MAX_PLANES {
            let deepest;
            (deepest, self.obstacles.is_touching) = self.obstacles.deepest(self.position);
            let Some(separation) = deepest else { return false };
            let (depth, normal) = (STOP_GAP - separation.distance, separation.normal.to_vec2());
            // Straight up out of a floor, so that it does not creep down a slope.
            let way_out = if self.is_floor(separation.normal) { Vec2::Y * (depth / normal.y) } else { normal * depth };
            let Some(hit) = self.obstacles.sweep(self.position, way_out) else {
                self.position += way_out;
                continue;
            };
            self.position += hit.moved;
            // In a wedge, sliding along the far side undoes only part of the overlap, so the slide is stretched to match.
            let (rest, tangent) = (way_out - hit.moved, clip(way_out - hit.moved, hit.normal));
            let (needed, gained) = (normal.dot(rest), normal.dot(tangent));
            if gained > Fx::ZERO {
                self.displace(self.obstacles, tangent * (needed / gained).min(MAX_STRETCH));
            }
        }
        self.obstacles.deepest(self.position).0.is_some_and(|separation| separation.distance < -SKIN * 2)
    }

    /// Moves along `travel`, redirecting the remainder at each hit.
    pub(super) fn slide(&mut self, mut travel: Vec2) {
        // The velocity that the game asked for, and the travel that it gives in what is left of the tick.
        let (velocity, mut wanted) = (self.velocity, travel);
        let (mut planes, mut place) = (heapless::Vec::<Unit, MAX_PLANES>::new(), self.position);
        for _ in 0..MAX_ITERATIONS {
            if travel == Vec2::ZERO || self.hits.is_full() {
                return;
            }
            self.trail.push(self.position);
            let Some(hit) = self.obstacles.sweep(self.position, travel) else {
                self.position += travel;
                return;
            };
            let lands =
                self.ground_height.is_none() && self.velocity.y <= Fx::ZERO && self.can_stand(self.position, &hit);
            self.position += hit.moved;
            wanted *= (travel - hit.moved).length() / travel.length();
            travel -= hit.moved;
            // A curve of short links takes an iteration for each, so only hits without progress are limited.
            if self.position.distance(place) >= MIN_PROGRESS {
                place = self.position;
                planes.clear();
            }
            if planes.push(hit.normal).is_err() {
                return;
            }
            if self.is_floor(hit.normal) || lands {
                travel = self.follow_ground(hit, travel.x);
            } else if let Some(ground_height) = self.ground_height {
                self.trail.push(self.position);
                travel = self.step_up(ground_height, travel.x).unwrap_or_else(|| self.stop_at(hit, travel));
            } else {
                self.record_hit(hit);
                (self.velocity, travel) = self.deflect(&planes, velocity, wanted);
            }
        }
    }

    /// The remaining travel after a hit on ground: `run` horizontally, and up the slope if it rises.
    fn follow_ground(&mut self, hit: Collision, run: Fx) -> Vec2 {
        self.stand_on(hit);
        let normal = hit.normal.to_vec2();
        let climbs = self.is_floor(hit.normal) && opposes(run, hit.normal);
        Vec2::new(run, if climbs { -run * normal.x / normal.y } else { Fx::ZERO })
    }

    fn stop_at(&mut self, hit: Collision, travel: Vec2) -> Vec2 {
        self.record_hit(hit);
        if is_ceiling(self.mover, &hit) && travel.y > Fx::ZERO && travel.x != Fx::ZERO {
            // The solver rests a load inside the skin, so it has to rise by that much as well.
            let clearing_speed = SKIN * self.obstacles.world.tick_rate() as i32;
            self.blocked_climb = (self.velocity.x * (travel.y / travel.x)).abs() + clearing_speed;
        }
        self.velocity.x = Fx::ZERO;
        Vec2::ZERO
    }

    fn record_hit(&mut self, hit: Collision) {
        let Self { obstacles, mover, hits, .. } = self;
        let is_other_kind = |old: &Collision| is_ceiling(mover, old) != is_ceiling(mover, &hit);
        hits.retain(|old| old.shape != hit.shape && (obstacles.is_dynamic(old.shape) || is_other_kind(old)));
        let pushed = hits.push(hit);
        debug_assert!(pushed.is_ok(), "an iteration of `slide` starts only while there is room");
    }

    /// The velocity and remaining travel in the air or from above, against the `planes` that were hit in this place.
    ///
    /// This projects the `wanted` travel on the cone that the planes leave free. In 2D the result lies along one of the
    /// planes, or is zero if sliding along each would enter another. Clipping the already clipped travel instead would
    /// carry the character through an obtuse corner and up the far wall, against its input, to return on the next tick.
    fn deflect(&self, planes: &[Unit], velocity: Vec2, wanted: Vec2) -> (Vec2, Vec2) {
        let along = |&normal: &Unit| {
            if self.mover.top_down || normal.y <= 0 {
                return (clip(velocity, normal), clip(wanted, normal));
            }
            // Pressing against a steep slope neither climbs it nor slows the fall.
            let without_push =
                |vector: Vec2| if opposes(vector.x, normal) { Vec2::new(Fx::ZERO, vector.y) } else { vector };
            (without_push(velocity), clip(without_push(wanted), normal))
        };
        // The margin, 1 µm, is for the rounding of `clip`.
        let is_free = |&(_, travel): &(Vec2, Vec2)| planes.iter().all(|plane| plane.dot(travel) >= -STOP_GAP / 100);
        planes.iter().rev().map(along).find(is_free).unwrap_or((Vec2::ZERO, Vec2::ZERO))
    }

    /// Casts up, across and down, and moves if that ends on ground at most a step higher. Returns the remaining travel.
    fn step_up(&mut self, ground_height: Fx, run: Fx) -> Option<Vec2> {
        let go = |from, travel| self.obstacles.sweep(from, travel).map_or(travel, |hit| hit.moved);
        let highest = self.position.y + ground_height.max(self.bottom()) + self.mover.step_height + STOP_GAP * 10;
        let lift = go(self.position, Vec2::Y * (self.mover.step_height + STOP_GAP * 10));
        let across = go(self.position + lift, Vec2::X * run);
        let above = self.position + lift + across;
        if across.x.abs() < STOP_GAP {
            return None;
        }
        match self.obstacles.sweep(above, -lift) {
            Some(hit) if hit.point.y > highest || !self.can_stand(above, &hit) => return None,
            Some(hit) => {
                self.position = above + hit.moved;
                self.stand_on(hit);
            }
            None => self.position = above - lift,
        }
        Some(Vec2::X * (run - across.x))
    }

    /// Moves down onto ground within `reach`. If there is none, the character stays put and is airborne.
    pub(super) fn snap_to_ground(&mut self, reach: Fx) {
        self.ground = None;
        let Some(hit) = self.obstacles.sweep(self.position, -Vec2::Y * reach) else { return };
        let below = self.position + hit.moved;
        let support = if self.can_stand(self.position, &hit) { Some(hit) } else { self.wedge_support(below, hit) };
        if let Some(support) = support {
            self.position = below;
            self.stand_on(self.firmer_ground(&support).unwrap_or(support));
        }
    }

    /// If `support` is a character, other ground that is just as close. Otherwise a neighbour further down a slope, or
    /// beside a ledge, would carry this character off.
    fn firmer_ground(&self, support: &Collision) -> Option<Collision> {
        if !self.obstacles.is_character(support.shape) {
            return None;
        }
        let other = self.obstacles.without_body_of(support.shape).sweep(self.position, -Vec2::Y * SKIN / 4)?;
        (!self.obstacles.is_character(other.shape) && self.can_stand(self.position, &other)).then_some(other)
    }

    /// The ground of a character on a `steep` surface that it cannot slide down: the floor at its foot, or a level
    /// stand-in if it is wedged against an opposing surface.
    fn wedge_support(&self, position: Vec2, steep: Collision) -> Option<Collision> {
        let downhill = clip(-Vec2::Y, steep.normal).normalize() * SKIN;
        let other = self.obstacles.sweep(position, downhill)?;
        if self.is_floor(other.normal) {
            return Some(other);
        }
        opposes(downhill.x, other.normal).then_some(Collision { normal: Unit::Y, face: Unit::Y, ..steep })
    }
}
