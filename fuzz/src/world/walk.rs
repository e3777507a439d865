//! A character's walk. A `Character` lives in a game's state, not the world's, so each walk starts with a new one.

use std::fmt::Write;

use arbitrary::Arbitrary;
use tickback::{Body, Character, Mover, Vec2, World};

use super::call::{Answer, body};
use super::defs::Outline;
use crate::values::{Bearing, Few, Pick, Point, Push, Scale, Share};

#[derive(Arbitrary, Debug)]
pub(super) struct Walk(Walker, Few<Tuning, 2>, Few<Stride, 4>);

#[derive(Arbitrary, Debug)]
enum Walker {
    New(Outline, Point),
    Old(Pick),
}

#[derive(Arbitrary, Debug)]
enum Tuning {
    MaxSlope(Bearing),
    StepHeight(Share),
    SnapDistance(Share),
    PushForce(Scale),
    Mass(Scale),
    TopDown,
}

#[derive(Arbitrary, Debug)]
struct Stride {
    velocity: Push,
    ticks: u8,
    drop_through: bool,
}

impl Walk {
    pub(super) fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        let mover = self.1.0.iter().fold(Mover::new(), |mover, tuning| match *tuning {
            Tuning::MaxSlope(angle) => mover.max_slope(angle.get()),
            Tuning::StepHeight(height) => mover.step_height(height.0),
            Tuning::SnapDistance(distance) => mover.snap_distance(distance.0),
            Tuning::PushForce(force) => mover.push_force(force.0),
            Tuning::Mass(mass) => mover.mass(mass.0),
            Tuning::TopDown => mover.top_down(),
        });
        let mut character = Character::new(match &self.0 {
            Walker::New(outline, place) => world.spawn(Body::kinematic().at(origin + place.get()), outline.get())?,
            Walker::Old(pick) => body(world, *pick),
        });
        let mut log = format!("{:?}", (character.body(), mover.check()));
        for stride in &self.2.0 {
            let dropped = stride.drop_through && character.drop_through();
            for _ in 0..=stride.ticks % 4 {
                let before = (character, world.checksum());
                let moved = character.advance(world, &mover, stride.velocity.get());
                assert!(moved.is_ok() || before == (character, world.checksum()), "{moved:?} changed something");
                write!(log, "{:?}", (dropped, moved, character.velocity(), character.ground())).unwrap();
                world.step();
            }
        }
        Ok(log)
    }
}
