//! Nothing catches on the seams between tiles, or on a wall that it only just clears.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Seams {
    puck: BodyId,
}

impl Scene for Seams {
    const HINT: &str =
        "The box slides over 24 separate tiles and loses no speed. The ball clears the sides of its shaft by 1 mm.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for column in -12..12 {
            world.spawn(Body::fixed().at(vec2!(0.5, 0.5) + Vec2::X * column), Shape::rect(fx!(0.5), fx!(0.5)))?;
        }
        let ice = Shape::rect(fx!(0.8), fx!(0.4)).friction(fx!(0));
        let puck = world.spawn(Body::dynamic().at(vec2!(-9, 1.4)).velocity(vec2!(6, 0)), ice)?;

        world.spawn(Body::fixed().at(vec2!(0, 4)), Shape::rect(fx!(1.5), fx!(0.2)))?;
        for side in [vec2!(-1.001, 7), vec2!(1.001, 7)] {
            world.spawn(Body::fixed().at(side), Shape::rect(fx!(0.5), fx!(1)))?;
        }
        world.spawn(Body::dynamic().at(vec2!(0, 10.5)), Shape::circle(fx!(0.5)).restitution(fx!(1)))?;
        Ok(Self { puck })
    }

    fn tick(&mut self, world: &mut World, _: Controls) -> Result<(), Error> {
        let mut puck = world.body_mut(self.puck)?;
        let (x, velocity) = (puck.get().position().x, puck.get().velocity());
        if x.abs() > fx!(10.5) && x * velocity.x > Fx::ZERO {
            puck.set_velocity(Vec2::new(-velocity.x, velocity.y));
        }
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let puck = world.body(self.puck)?;
        pen.label(puck.position() + Vec2::Y, format!("{:.3} m/s", puck.velocity().length()));
        Ok(())
    }
}
