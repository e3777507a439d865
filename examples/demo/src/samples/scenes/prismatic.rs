//! Sliders: a body that moves along one line and never turns.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Prismatic;

impl Scene for Prismatic {
    const HINT: &str =
        "Each slider keeps to its rail, between limits. Pull the sprung one down and let go to launch the ball.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        let at = vec2!(-6, 6);
        let sled = world.spawn(Body::dynamic().at(at), Shape::rect(fx!(0.8), fx!(0.5)))?;
        world.add_joint(room, sled, Joint::prismatic(at, vec2!(0.8, 0.6)).limits(fx!(-4), fx!(4)))?;

        let at = vec2!(6, 4);
        let plunger = world.spawn(Body::dynamic().at(at), Shape::rect(fx!(1.5), fx!(0.3)))?;
        let spring = Joint::prismatic(at, Vec2::Y).limits(fx!(-3), fx!(1)).spring(fx!(1.2), fx!(0.1));
        world.add_joint(room, plunger, spring)?;
        world.spawn(Body::dynamic().at(vec2!(6, 9)), Shape::circle(fx!(0.5)))?;
        Ok(Self)
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.line(vec2!(-9.2, 3.6), vec2!(-2.8, 8.4), GREY);
        pen.line(vec2!(6, 1), vec2!(6, 5), GREY);
        Ok(())
    }
}
