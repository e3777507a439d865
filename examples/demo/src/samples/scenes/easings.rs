//! Easing curves, here moving a lift.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Easings {
    lift: BodyId,
    curve: u8,
    ticks: i32,
}

const TRIP_TICKS: i32 = 120;
const REST_TICKS: i32 = 30;

impl Scene for Easings {
    const HINT: &str =
        "The lift follows the curve up and down again, and moves on to the next. Space skips to the next curve.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let lift =
            world.spawn(Body::kinematic().at(Vec2::new(fx!(7), height(Fx::ZERO))), Shape::rect(fx!(2.5), fx!(0.2)))?;
        world.spawn(Body::dynamic().at(vec2!(7, 3.7)), Shape::rect(fx!(0.5), fx!(0.5)))?;
        Ok(Self { lift, curve: 1, ticks: 0 })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        self.ticks += 1;
        if controls.pressed || self.ticks == 2 * (TRIP_TICKS + REST_TICKS) {
            self.curve = (self.curve + 1) % Ease::ALL.len() as u8;
            self.ticks = 0;
        }
        let target = Vec2::new(fx!(7), height(self.ease().apply(self.time())));
        world.body_mut(self.lift)?.move_to(target, Angle::ZERO)?;
        world.step();
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        let point = |time: Fx| Vec2::new(time * 12 - fx!(10), height(self.ease().apply(time)));
        for step in 0..100 {
            pen.line(point(Fx::from_ratio(step, 100)), point(Fx::from_ratio(step + 1, 100)), GREEN);
        }
        pen.area(Shape::circle(fx!(0.2)), point(self.time()), YELLOW);
        pen.label(vec2!(-4, 11), format!("Ease::{:?}", self.ease()));
        Ok(())
    }
}

impl Easings {
    fn ease(&self) -> Ease {
        Ease::ALL[usize::from(self.curve)]
    }

    /// Runs from 0 to 1 and back, with a rest at each end.
    fn time(&self) -> Fx {
        let from_top = (self.ticks - TRIP_TICKS - REST_TICKS).abs() - REST_TICKS / 2;
        (1 - Fx::from_ratio(from_top, TRIP_TICKS)).clamp(Fx::ZERO, Fx::ONE)
    }
}

fn height(share: Fx) -> Fx {
    fx!(3).lerp(fx!(8), share)
}
