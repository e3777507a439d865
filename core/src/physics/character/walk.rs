//! One move of a character, worked out without changing the world.

use super::Mover;
use super::feel::{Feeler, HAIR, SKIN, Touch};
use crate::math::Unit;
use crate::{Fx, Vec2, fx};

/// The most surfaces that one move meets in one place, or is pushed out of.
const MAX_TOUCHES: usize = 8;
/// A round of a slide that goes less far than this leaves the character in the same place.
const HEADWAY: Fx = fx!(0.001);
/// Enough for the longest move, 400 m/s at 20 Hz, along the shortest links that a chain can have, 2 cm.
const MAX_ROUNDS: usize = 1_024;
/// For a wall, a ceiling and the dynamic bodies that one move pushes.
const MAX_BLOCKS: usize = 2 + MAX_TOUCHES;
/// A surface counts as a ceiling, not a wall, if its normal points further down than this.
const CEILING: Fx = fx!(-0.5);

pub(super) fn is_ceiling(mover: &Mover, touch: &Touch) -> bool {
    !mover.top_down && touch.normal.to_vec2().y < CEILING
}

/// `vector` less any part that heads into a surface.
fn along(vector: Vec2, normal: Unit) -> Vec2 {
    vector - normal.times(normal.dot(vector).min(Fx::ZERO))
}

/// Whether the horizontal part `x` heads into a surface.
fn opposes(x: Fx, normal: Unit) -> bool {
    x.to_bits().signum() * i64::from(normal.x.signum()) < 0
}

pub(super) struct Walk<'a, 's> {
    pub(super) feeler: Feeler<'a, 's>,
    pub(super) mover: &'a Mover,
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    /// While it walks, how far above its origin the ground is, which is negative.
    pub(super) footing: Option<Fx>,
    /// The ground that it last met.
    pub(super) ground: Option<Touch>,
    /// What else stopped or turned it, in order: each dynamic body, and the last wall and ceiling.
    pub(super) blocks: heapless::Vec<Touch, MAX_BLOCKS>,
}

impl Walk<'_, '_> {
    fn is_floor(&self, normal: Unit) -> bool {
        !self.mover.top_down && self.feeler.is_gentle(normal)
    }

    /// How far above the origin the bottom of the skin is.
    fn sole(&self) -> Fx {
        self.feeler.outline.bounds().min.y
    }

    /// Whether the character can stand on what a sweep from `position` met. A round one can on the edge of a step,
    /// though that pushes it sideways.
    fn can_stand(&self, position: Vec2, touch: &Touch) -> bool {
        let height = touch.point.y - (position.y + touch.moved.y + self.sole());
        self.is_floor(touch.normal)
            || touch.normal.y > 0 && self.is_floor(touch.face) && height <= self.mover.step_height
    }

    fn stand_on(&mut self, touch: Touch) {
        self.footing = Some(touch.point.y - self.position.y);
        self.ground = Some(touch);
    }

    /// Moves without a will of its own, sliding along whatever is in the way.
    pub(super) fn shove(&mut self, feeler: Feeler<'_, '_>, mut travel: Vec2) {
        for _ in 0..2 {
            if travel == Vec2::ZERO {
                return;
            }
            let touch = feeler.sweep(self.position, travel);
            self.position += touch.map_or(travel, |touch| touch.moved);
            travel = touch.map_or(Vec2::ZERO, |touch| along(travel - touch.moved, touch.normal));
        }
    }

    /// Gets out of what has moved into it, and says whether it is still caught.
    pub(super) fn escape(&mut self) -> bool {
        for _ in 0..MAX_TOUCHES {
            let Some(apart) = self.feeler.deepest(self.position) else { return false };
            let (depth, normal) = (HAIR - apart.distance, apart.normal.to_vec2());
            // Straight up out of a floor, so that it does not creep down a slope.
            let way_out = if self.is_floor(apart.normal) { Vec2::Y * (depth / normal.y) } else { normal * depth };
            self.shove(self.feeler, way_out);
        }
        self.feeler.deepest(self.position).is_some_and(|apart| apart.distance < -SKIN * 2)
    }

    /// Goes as much of `travel` as it can.
    pub(super) fn slide(&mut self, mut travel: Vec2) {
        let (mut last, mut place, mut touches_here) = (None::<Unit>, self.position, 0);
        for _ in 0..MAX_ROUNDS {
            // A curve of short links takes a round for each, so only rounds that get nowhere count against the move.
            if self.position.distance(place) >= HEADWAY {
                (place, touches_here) = (self.position, 0);
            }
            if travel == Vec2::ZERO || touches_here == MAX_TOUCHES || self.blocks.is_full() {
                return;
            }
            touches_here += 1;
            let Some(touch) = self.feeler.sweep(self.position, travel) else {
                self.position += travel;
                return;
            };
            let lands = self.footing.is_none() && self.velocity.y <= Fx::ZERO && self.can_stand(self.position, &touch);
            self.position += touch.moved;
            travel -= touch.moved;
            if self.is_floor(touch.normal) || lands {
                travel = self.follow_ground(touch, travel.x);
            } else if let Some(footing) = self.footing {
                travel = self.step_up(footing, travel.x).unwrap_or_else(|| self.stop_at(touch));
            } else {
                travel = self.glance_off(touch, travel);
                // Turned back into the last surface: this is a corner.
                if last.is_some_and(|last| last.dot(travel) < -HAIR / 100) {
                    self.velocity = Vec2::ZERO;
                    return;
                }
            }
            last = Some(touch.normal);
        }
    }

    /// What is left of the move on meeting ground. The horizontal speed is kept.
    fn follow_ground(&mut self, touch: Touch, run: Fx) -> Vec2 {
        self.stand_on(touch);
        let normal = touch.normal.to_vec2();
        let climbs = self.is_floor(touch.normal) && opposes(run, touch.normal);
        Vec2::new(run, if climbs { -run * normal.x / normal.y } else { Fx::ZERO })
    }

    fn stop_at(&mut self, touch: Touch) -> Vec2 {
        self.note_block(touch);
        self.velocity.x = Fx::ZERO;
        Vec2::ZERO
    }

    fn note_block(&mut self, touch: Touch) {
        let Self { feeler, mover, blocks, .. } = self;
        blocks.retain(|old| feeler.is_dynamic(old.shape) || is_ceiling(mover, old) != is_ceiling(mover, &touch));
        let pushed = blocks.push(touch);
        debug_assert!(pushed.is_ok(), "a round of `slide` starts only while there is room");
    }

    /// What is left of the move on meeting a wall or a ceiling in the air.
    fn glance_off(&mut self, touch: Touch, travel: Vec2) -> Vec2 {
        self.note_block(touch);
        let normal = touch.normal;
        if self.mover.top_down || normal.y <= 0 {
            self.velocity = along(self.velocity, normal);
            return along(travel, normal);
        }
        // Pressing against a steep slope neither climbs it nor slows the fall.
        let unpressed = |vector: Vec2| if opposes(vector.x, normal) { Vec2::new(Fx::ZERO, vector.y) } else { vector };
        self.velocity = unpressed(self.velocity);
        along(unpressed(travel), normal)
    }

    /// Goes up, across and down, if that ends on ground no more than a step higher. Returns what is left of the move.
    fn step_up(&mut self, footing: Fx, run: Fx) -> Option<Vec2> {
        let go = |from, travel| self.feeler.sweep(from, travel).map_or(travel, |touch| touch.moved);
        let highest = self.position.y + footing.max(self.sole()) + self.mover.step_height + HAIR * 10;
        let lift = go(self.position, Vec2::Y * (self.mover.step_height + HAIR * 10));
        let across = go(self.position + lift, Vec2::X * run);
        let above = self.position + lift + across;
        if across.x.abs() < HAIR {
            return None;
        }
        match self.feeler.sweep(above, -lift) {
            Some(touch) if touch.point.y > highest || !self.can_stand(above, &touch) => return None,
            Some(touch) => {
                self.position = above + touch.moved;
                self.stand_on(touch);
            }
            None => self.position = above - lift,
        }
        Some(Vec2::X * (run - across.x))
    }

    /// Comes down on any ground within `reach`. Otherwise it is in the air.
    pub(super) fn settle(&mut self, reach: Fx) {
        self.ground = None;
        let Some(touch) = self.feeler.sweep(self.position, -Vec2::Y * reach) else { return };
        let below = self.position + touch.moved;
        let support = if self.can_stand(self.position, &touch) { Some(touch) } else { self.wedge(below, touch) };
        if let Some(support) = support {
            self.position = below;
            self.stand_on(support);
        }
    }

    /// What holds the character up if it cannot slide down the steep surface that it rests on.
    fn wedge(&self, position: Vec2, steep: Touch) -> Option<Touch> {
        let downhill = along(-Vec2::Y, steep.normal).normalize() * SKIN;
        let other = self.feeler.sweep(position, downhill)?;
        if self.is_floor(other.normal) {
            return Some(other);
        }
        opposes(downhill.x, other.normal).then_some(Touch { normal: Unit::Y, face: Unit::Y, ..steep })
    }
}
