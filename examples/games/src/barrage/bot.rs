//! A bot that weighs a few straight moves against the shots around it.

use tickback::{Angle, Fx, ProjectileRef, Stick, Vec2, World, fx};

use super::{Barrage, Pad, Ship, Shot, Tuning};
use crate::Bot;

/// How far round it a bot sees.
const SIGHT: Fx = fx!(3);
/// How far ahead it thinks, in seconds.
const HORIZON: Fx = fx!(0.3);
/// The room that it likes to leave beside a shot.
const BERTH: Fx = fx!(0.55);
/// What a shot straight through the core costs, in metres from where the bot would like to be.
const DREAD: i32 = 60;
/// A bot whose best move has this much danger bombs.
const PANIC: Fx = fx!(1.2);
/// Standing still, and eight directions at each of two speeds.
const MOVES: usize = 17;

#[derive(Clone, Copy)]
struct Move {
    pad: Pad,
    velocity: Vec2,
    danger: Fx,
}

impl Move {
    fn new(index: usize, at: Vec2, tuning: &Tuning) -> Self {
        let heading = if index == 0 { Vec2::ZERO } else { Angle::from_ratio(index as i32 % 8, 8).direction() };
        let pad = Pad { stick: Stick::from_vec2(heading), fire: true, focus: index <= 8, bomb: false };
        let wanted = heading * if pad.focus { tuning.focused_speed } else { tuning.speed };
        Self { pad, velocity: (Ship::confine(at + wanted * HORIZON) - at) * (Fx::ONE / HORIZON), danger: Fx::ZERO }
    }
}

/// The point of a shot that is nearest to `at`, as seen from there, and its velocity.
fn nearest_point(shot: ProjectileRef, at: Vec2) -> (Vec2, Vec2) {
    let apart = shot.position() - at;
    if shot.length() == Fx::ZERO {
        return (apart, shot.velocity());
    }
    let along = shot.facing().direction();
    (apart + along * (-apart).dot(along).clamp(Fx::ZERO, shot.length()), Vec2::ZERO)
}

/// From 0 for a pass that is `room` away or further, to 1 for a hit.
fn danger(apart: Vec2, closing: Vec2, room: Fx) -> Fx {
    // A shot that is already leaving is judged a moment from now, so that moving away from it counts for something.
    let soonest = fx!(0.04);
    let seconds = (-apart.dot(closing) / closing.length_squared().max(fx!(0.01))).clamp(soonest, HORIZON);
    let (missed_by, room) = ((apart + closing * seconds).length_squared(), room * room);
    if missed_by >= room {
        return Fx::ZERO;
    }
    let depth = Fx::ONE - missed_by / room;
    depth * depth
}

impl Bot for Barrage {
    fn bot(&self, world: &World, tuning: &Tuning, seat: usize) -> Pad {
        let Some(ship) = self.ships.get(seat) else { return Pad::default() };
        let (Ok(body), Ok(boss)) = (world.body(ship.body), world.body(self.boss.body)) else { return Pad::default() };
        let at = body.position();
        let mut moves: [Move; MOVES] = core::array::from_fn(|index| Move::new(index, at, tuning));
        for shot in world.grazes(at, SIGHT).filter(|shot| shot.kind() != Shot::Dart as u16) {
            let (apart, velocity) = nearest_point(shot, at);
            let room = shot.radius() + if shot.length() == Fx::ZERO { BERTH } else { BERTH * 2 };
            moves.iter_mut().for_each(|each| each.danger += danger(apart, velocity - each.velocity, room));
        }
        // Each seat has a post of its own, under where the boss will be when the darts arrive.
        let beside = Fx::from_int(2 * seat as i32 + 1 - self.ships.len() as i32) * fx!(0.45);
        let lead = boss.position().x + boss.velocity().x * fx!(0.4);
        let post = Vec2::new(lead + beside, Fx::from_int(-9 - 2 * (seat as i32 * 3 % 4)));
        let cost = |each: &Move| each.danger * DREAD + post.distance(at + each.velocity * HORIZON);
        let best = moves.into_iter().min_by_key(cost).unwrap_or(moves[0]);
        Pad { bomb: best.danger > PANIC && ship.shield == 0, ..best.pad }
    }
}
