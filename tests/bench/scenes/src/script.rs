//! What the game does in each frame of a scene. It is seeded, and the same for every engine.

use serde::Serialize;
use tickback::Rng;

use crate::{Engine, FLIGHT_FRAMES, Point, Queries, Scene, TICK_RATE};

const KICK_PERIOD_FRAMES: usize = 10;

/// An impulse on a mover's centre.
pub struct Kick {
    pub mover: usize,
    pub impulse: Point,
}

/// A change of a mover's velocity that was not predicted.
#[derive(Serialize)]
pub struct Nudge {
    pub mover: usize,
    pub velocity: Point,
}

/// A bullet that replaces the last one with its number, if there was one.
pub struct Shot {
    pub number: usize,
    pub from: Point,
    pub velocity: Point,
}

pub struct Ray {
    pub from: Point,
    pub travel: Point,
}

pub struct Frame {
    kicks: Vec<Kick>,
    shots: Vec<Shot>,
    rays: Vec<Ray>,
}

impl Scene {
    /// The first `count` frames. Bullets are fired at an even rate.
    pub fn frames(&self, count: usize) -> Vec<Frame> {
        let (mut rng, mut aim) = (Rng::new(2), Rng::new(3));
        let rays = if let Queries::Casts { count, .. } = self.queries { count } else { 0 };
        let frame = |frame: usize| {
            let kicked = self.movers.iter().enumerate();
            let kicked = kicked.filter(|(_, mover)| mover.kick > 0.0 && frame.is_multiple_of(KICK_PERIOD_FRAMES));
            let [first, end] = [0, 1].map(|next| (frame % FLIGHT_FRAMES + next) * self.bullets / FLIGHT_FRAMES);
            Frame {
                kicks: kicked.map(|(mover, body)| Kick { mover, impulse: scatter(body.kick, &mut rng) }).collect(),
                shots: (first..end).map(|number| shot(number, &mut aim)).collect(),
                rays: (0..rays)
                    .map(|_| Ray { from: scatter(55.0, &mut aim), travel: scatter(15.0, &mut aim) })
                    .collect(),
            }
        };
        (0..count).map(frame).collect()
    }

    /// One for each of `count` rollback frames.
    pub fn nudges(&self, count: usize) -> Vec<Nudge> {
        let mut rng = Rng::new(4);
        let nudge =
            |_| Nudge { mover: rng.below(self.movers.len() as u32) as usize, velocity: [0.3 * rnd(&mut rng), 0.3] };
        (0..count).map(nudge).collect()
    }

    /// Plays a frame: its inputs, a step and the queries. Returns the bullets' hits plus all that the queries measured.
    pub fn tick(&self, engine: &mut dyn Engine, frame: &Frame) -> f32 {
        frame.kicks.iter().for_each(|kick| engine.kick(kick));
        frame.shots.iter().for_each(|shot| engine.fire(shot));
        let hits = engine.step() as f32;
        hits + match self.queries {
            Queries::None => 0.0,
            Queries::Casts { radius, .. } => frame.rays.iter().filter_map(|ray| engine.cast(ray, radius)).sum(),
            Queries::Nearest { range } => {
                let movers = self.movers.iter().enumerate();
                movers.filter_map(|(index, mover)| engine.nearest(index, mover.layer ^ 0b11, range)).sum()
            }
        }
    }
}

/// From -1 up to 1.
pub(crate) fn rnd(rng: &mut Rng) -> f32 {
    rng.signed().to_f32()
}

/// A point of the square that reaches `half` from the origin.
pub(crate) fn scatter(half: f32, rng: &mut Rng) -> Point {
    [(); 2].map(|()| half * rnd(rng))
}

/// From one random point of a square of side 100 to another.
fn shot(number: usize, rng: &mut Rng) -> Shot {
    let [from, to] = [(); 2].map(|()| scatter(50.0, rng));
    Shot {
        number,
        from,
        velocity: [0, 1].map(|axis| (to[axis] - from[axis]) * TICK_RATE as f32 / FLIGHT_FRAMES as f32),
    }
}
