//! Rolling resistance brings a ball to rest.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct RollingResistance;

const RESISTANCES: [Fx; 3] = [fx!(0.4), fx!(0.2), fx!(0.1)];
const START_X: Fx = fx!(-10);
const SPEED: Fx = fx!(5);

impl Scene for RollingResistance {
    const HINT: &str = "Three balls start at 5 m/s. Each stops at its green mark, where theory says that it should.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for (lane, resistance) in (0..).zip(RESISTANCES) {
            world.spawn(Body::fixed().at(Vec2::Y * height(lane)), Shape::rect(fx!(12), fx!(0.1)))?;
            let at = Vec2::new(START_X, height(lane) + fx!(0.6));
            let rolling = Body::dynamic().at(at).velocity(Vec2::X * SPEED).spin(-SPEED * 2);
            world.spawn(rolling, Shape::circle(fx!(0.5)).rolling_resistance(resistance))?;
        }
        Ok(Self)
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        for (lane, resistance) in (0..).zip(RESISTANCES) {
            let slowing = resistance * world.gravity().length() * 2 / 3;
            let stop = Vec2::new(START_X + SPEED * SPEED / (2 * slowing), height(lane));
            pen.arrow(stop + vec2!(0, 2.1), vec2!(0, -0.9), GREEN);
            pen.label(stop + vec2!(0.8, 1.8), format!("{resistance:.1}"));
        }
        Ok(())
    }
}

fn height(lane: i32) -> Fx {
    fx!(1.5) + fx!(3.5) * lane
}
