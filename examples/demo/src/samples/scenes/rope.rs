//! A rope joint sets a longest length, and is slack at any other.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Rope;

impl Scene for Rope {
    const HINT: &str =
        "A rope pulls only when it is taut. Lift a weight, and it falls freely until it reaches the end.";

    fn start(world: &mut World) -> Result<Self, Error> {
        let room = room(world)?;
        let (hook, at) = (vec2!(-6, 8), vec2!(-4, 10));
        let ball = world.spawn(Body::dynamic().at(at), Shape::circle(fx!(0.6)))?;
        world.add_joint(room, ball, Joint::rope(hook, at, fx!(3.5)))?;

        let swing = world.spawn(Body::dynamic().at(vec2!(5, 6)), Shape::rect(fx!(2.5), fx!(0.2)))?;
        for end in [vec2!(2.7, 6), vec2!(7.3, 6)] {
            world.add_joint(room, swing, Joint::rope(end + vec2!(0, 5), end, fx!(7)))?;
        }
        world.spawn(Body::dynamic().at(vec2!(5.5, 7)), Shape::rect(fx!(0.6), fx!(0.6)))?;
        Ok(Self)
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.area(Shape::circle(fx!(3.5)), vec2!(-6, 8), GREY);
        Ok(())
    }
}
